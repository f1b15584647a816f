// A click on a subformula lights up its interval, in the timeline and in the graph, and opens a map of all the
// intervals of the run on which it holds. A second click undoes both.
document.addEventListener("click", (event) => {
  const claim = event.target.closest(".claim");
  if (!claim) return;
  const result = claim.closest(".result");
  const button = claim.querySelector("button");
  const wasLit = button.getAttribute("aria-pressed") === "true";
  for (const lit of result.querySelectorAll("[data-lit]")) delete lit.dataset.lit;
  for (const row of result.querySelectorAll(".map")) row.remove();
  for (const other of result.querySelectorAll(".claim button")) other.setAttribute("aria-pressed", "false");
  if (wasLit) return;

  button.setAttribute("aria-pressed", "true");
  const columns = [...result.querySelectorAll("tr.time td")];
  if (claim.dataset.interval) lightInterval(result, columns, claim.dataset.truth, JSON.parse(claim.dataset.interval));
  if (claim.dataset.holdsOn) openMap(claim, columns, Number(claim.dataset.mapped), JSON.parse(claim.dataset.holdsOn));
});

// What is wider than the page starts out scrolled to the interval that matters.
for (const result of document.querySelectorAll(".result")) {
  const bar = result.querySelector(".bar.blame, .bar.interval");
  if (!bar) continue;
  const timeline = result.querySelector(".scroll");
  const overflow = bar.getBoundingClientRect().right - timeline.getBoundingClientRect().right;
  const before = bar.getBoundingClientRect().left - timeline.querySelector("th").getBoundingClientRect().right;
  timeline.scrollLeft = Math.min(overflow + 8, before - 8);
}

// A wide graph shrinks to fit the page, but not past being legible. A click gives its full size.
for (const graph of document.querySelectorAll(".graph")) {
  graph.style.minWidth = `${0.5 * graph.getAttribute("width")}px`;
  graph.addEventListener("click", () => graph.classList.toggle("full"));
}

function lightInterval(result, columns, truth, [start, end]) {
  const rows = [...result.querySelectorAll("tr.time, tr.state, tr.variable, tr.input")];
  for (const column of columns.filter(({ dataset }) => start <= dataset.to && dataset.from <= end)) {
    const nodes = result.querySelectorAll(`.node[data-node="${column.dataset.node}"]`);
    for (const element of [...rows.map((row) => row.cells[column.cellIndex]), ...nodes]) element.dataset.lit = truth;
  }
}

// A row for each start, in which the cell under each end is filled if the subformula holds from the one to the other.
function openMap(claim, columns, mapped, intervals) {
  const holding = new Set(intervals.map(String));
  const positions = columns.map(({ dataset }) => (dataset.from === dataset.to ? Number(dataset.from) : Infinity));
  const rows = positions.filter((start) => start < mapped).map((start, index) => {
    const row = Object.assign(document.createElement("tr"), { className: "map" });
    const label = index === 0 ? `true (green) up to each column, from ${start}` : `from ${start}`;
    row.append(Object.assign(document.createElement("th"), { textContent: label }));
    for (const end of positions) {
      const cell = row.insertCell();
      if (end < start || end >= mapped) continue;
      cell.className = holding.has(`${start},${end}`);
      cell.title = `${cell.className} on [${start},${end}]`;
    }
    return row;
  });
  claim.after(...rows);
}
