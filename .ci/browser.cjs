// The test that .ci/browser runs: writes reports for gallery models, opens them, and clicks.
const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const [binary, screenshots] = process.argv.slice(2).map((argument) => path.resolve(argument));
const root = path.dirname(__dirname);
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "hscheck-"));

/** Opens the report of `hscheck check`, tests what every report must have, and then runs `test` on it. */
async function withReport(browser, name, args, test = async () => {}) {
  const file = path.join(scratch, `${name}.html`);
  const check = spawnSync(binary, ["check", ...args, "--json", "--report", file], { cwd: root, encoding: "utf8" });
  const { results } = JSON.parse(check.stdout);
  assert.ok(results, check.stdout);

  const page = await browser.newPage({ viewport: { width: 1000, height: 800 }, offline: true });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(`loads ${request.url()}`));
  await page.goto(pathToFileURL(file).href);

  assert.deepEqual(await page.locator(".verdicts th").allTextContents(), results.map((result) => result.name));
  for (const [index, result] of results.entries()) {
    if (!result.counterexample && !result.witness) continue;
    const section = page.locator(`#result-${index}`);
    assert.equal(await section.locator(".claim").count(), result.explanation?.length ?? 0);
    assert.ok((await section.locator(".graph .node.on-run").count()) > 0, `${result.name} has no run in its graph`);
  }
  await test(page);
  if (screenshots) await page.screenshot({ path: path.join(screenshots, `${name}.png`), fullPage: true });
  assert.deepEqual(faults, []);
  await page.close();
  console.log(`ok ${name}`);
}

async function clickingLightsUpASubformula(page) {
  const section = page.locator("#result-1");
  const claim = section.locator(".claim", { has: page.getByRole("button", { name: "<E>^10 true", exact: true }) });
  const time = (position) => section.locator(".time td").nth(position);

  const [bar, first, last] = await Promise.all([claim.locator(".bar"), time(1), time(11)].map((it) => it.boundingBox()));
  assert.ok(Math.abs(bar.x - first.x) < 2 && Math.abs(bar.x + bar.width - last.x - last.width) < 2, "the bar spans [1,11]");

  const shade = () => time(5).evaluate((cell) => getComputedStyle(cell).boxShadow);
  const unlit = await shade();
  await claim.getByRole("button").click();
  assert.notEqual(await shade(), unlit);
  const lit = await section.locator('.time td[data-lit="true"]').allTextContents();
  assert.deepEqual(lit.map(Number), [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
  assert.equal(await section.locator(".node[data-lit]").count(), 4);
  // More than ten states of twelve.
  const holding = await section.locator(".map td.true").evaluateAll((cells) => cells.map((cell) => cell.title));
  assert.deepEqual(holding, ["true on [0,10]", "true on [0,11]", "true on [1,11]"]);

  await claim.getByRole("button").click();
  assert.equal(await page.locator("[data-lit], .map").count(), 0);
  await claim.getByRole("button").press("Enter");
  assert.equal(await claim.getByRole("button").getAttribute("aria-pressed"), "true");
}

async function theBlameIsInView(page) {
  const bar = await page.locator(".bar.blame").first().boundingBox();
  assert.ok(bar.x > 0 && bar.x + bar.width < page.viewportSize().width);
}

async function main() {
  const flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: flags });
  try {
    await withReport(browser, "scheduler", ["kripke/scheduler.kripke", "specs/scheduler.itl"], clickingLightsUpASubformula);
    for (const name of ["pathfinder_broken", "gas_burner_broken"]) {
      await withReport(browser, name, [`kripke/${name}.smv`, `specs/${name}.itl`], theBlameIsInView);
    }

    const markup = "<img src=x>&amp;";
    fs.writeFileSync(path.join(scratch, "markup.kripke"), `init "${markup}"\n"${markup}" {"${markup}"} -> "${markup}"`);
    await withReport(browser, "markup", [path.join(scratch, "markup.kripke"), "-f", `!"${markup}"`], async (page) => {
      assert.equal(await page.locator("img").count(), 0);
      assert.equal(await page.locator(".state td").textContent(), markup);
    });
  } finally {
    await browser.close();
    fs.rmSync(scratch, { recursive: true });
  }
}

main();
