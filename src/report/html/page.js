// A click on a subformula lights up, in the timeline and in the graph, the states of each interval on which the
// explanation gives its truth value. A second click puts the light out.
document.addEventListener("click", (event) => {
  const claim = event.target.closest(".claim");
  if (!claim) return;
  const result = claim.closest(".result");
  const button = claim.querySelector("button");
  const wasLit = button.getAttribute("aria-pressed") === "true";
  for (const lit of result.querySelectorAll("[data-lit]")) delete lit.dataset.lit;
  for (const other of result.querySelectorAll(".claim button")) other.setAttribute("aria-pressed", "false");
  if (wasLit) return;

  const rows = result.querySelectorAll("tr.time, tr.state, tr.variable, tr.input, tr.atom");
  const same = [...result.querySelectorAll(".claim")].filter(
    (other) => other.querySelector("button").textContent === button.textContent,
  );
  // The clicked claim comes last, so that its colour wins where intervals overlap.
  for (const each of [...same, claim]) {
    each.querySelector("button").setAttribute("aria-pressed", "true");
    const intervals = JSON.parse(each.dataset.intervals);
    for (const column of result.querySelectorAll("tr.time td")) {
      if (!intervals.some(([start, end]) => start <= column.dataset.to && column.dataset.from <= end)) continue;
      const cells = [...rows].map((row) => row.cells[column.cellIndex]);
      const nodes = result.querySelectorAll(`.node[data-node="${column.dataset.node}"]`);
      for (const element of [...cells, ...nodes]) element.dataset.lit = each.dataset.truth;
    }
  }
});
