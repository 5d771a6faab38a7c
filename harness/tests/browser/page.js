// The report page in Chromium, offline. `page.rs` writes the pages, and starts this.
const assert = require("node:assert/strict");
const { execSync } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const { PAGES, MARKUP } = process.env;
let browser;

before(async () => {
  browser = await chromium.launch({ executablePath: execSync("command -v chromium").toString().trim() });
});
after(() => browser.close());

// Fails if the page asks for anything, or anything in it goes wrong.
function onPage(title, name, options, use) {
  test(title, async () => {
    const page = await browser.newPage({ offline: true, ...options });
    const [url, faults] = [pathToFileURL(`${PAGES}/${name}/report.html`).href, []];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    page.on("request", (it) => it.url().startsWith(url) || it.url().startsWith("data:") || faults.push(it.url()));
    await page.goto(url);
    await use(page);
    assert.equal(await page.evaluate(() => window.attacked), undefined);
    assert.deepEqual([await page.locator("script").count(), await page.locator("img").count()], [3, 5]);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

const part = (page, heading) => page.locator("dialog section", { has: page.getByRole("heading", { name: heading }) });

async function column(table, name) {
  await table.locator("tbody tr").first().waitFor();
  const at = (await table.locator("th").allTextContents()).indexOf(name) + 1;
  const fields = table.locator(`tbody td:nth-child(${at})`);
  return fields.evaluateAll((all) => all.map((it) => it.firstChild.textContent));
}

const filter = (table, name) => table.getByLabel(`Filter by ${name}`, { exact: true });
const subject = (page, text) => page.locator("#subject").getByText(text, { exact: true }).waitFor();
const goTo = (page, place) => page.evaluate((place) => void (location.hash = new URLSearchParams(place)), place);

onPage("a model's markup is text in every part of a version", "replies", {}, async (page) => {
  await page.locator("#table-cells tbody a").click();
  await page.getByRole("link", { name: "twice/model/rust/0" }).click();
  for (const heading of ["Smallest failing inputs", "Extracted code", "Raw reply"]) {
    assert.ok((await part(page, heading).textContent()).includes(MARKUP), heading);
  }
  const first = await part(page, "Smallest failing inputs").locator("dl").first().locator("dd").allTextContents();
  assert.deepEqual(first, ["[0]", '"0"', JSON.stringify(MARKUP)]);
  await page.goBack();
  await page.getByRole("link", { name: "twice/model/rust/1" }).click();
  assert.ok((await part(page, "Compiler's message").textContent()).includes(MARKUP));
  await page.reload();
  await subject(page, "twice/model/rust/1");
  await page.keyboard.press("Escape");
  await page.waitForURL(/#closed$/);
  assert.equal(await page.locator("dialog").isVisible(), false);
});

onPage("a user's labels are text in the findings and the tables", "labels", {}, async (page) => {
  assert.ok((await page.locator("#findings").textContent()).includes(MARKUP.slice(0, 90)));
  assert.deepEqual(await column(page.locator("#table-cells"), MARKUP), ["__proto__"]);
  await page.locator("#table-models tbody a").click();
  await subject(page, `m${MARKUP}`);
});

onPage("figures sort as numbers, with undefined last both ways", "ladder", {}, async (page) => {
  const cells = page.locator("#table-cells");
  await filter(cells, "language").selectOption("rust");
  await filter(cells, "model").selectOption("smollm2-1.7b");
  for (const direction of [1, -1]) {
    await cells.getByRole("button", { name: /^lambda( .)?$/ }).click();
    const shown = await column(cells, "lambda");
    const figures = shown.filter((it) => it !== "–");
    assert.ok(shown.length === 16 && figures.length > 3 && figures.length < 16);
    assert.deepEqual(shown.slice(0, figures.length), figures.toSorted((a, b) => direction * (a - b)));
  }
});

onPage("a cell leads to its own versions, and long tables come in pages", "ladder", {}, async (page) => {
  for (const [name, value] of Object.entries({ problem: "money-split", language: "python", model: "smollm2-360m" })) {
    await filter(page.locator("#table-cells"), name).selectOption(value);
  }
  await page.locator("#table-cells tbody td").nth(3).click();
  await page.locator("dialog table").waitFor();
  const names = [0, 1, 2, 3, 4, 5].map((sample) => `money-split/smollm2-360m/python/${sample}`);
  assert.deepEqual(await column(page.locator("dialog"), "version"), names);
  await page.getByRole("button", { name: "Close" }).click();
  const versions = page.locator("#table-versions");
  await versions.locator("summary").click();
  await versions.getByRole("button", { name: "Next" }).click();
  assert.equal(await versions.getByRole("status").textContent(), "Rows 101 to 200 of 1344");
  assert.equal(await versions.locator("tbody tr").count(), 100);
});

onPage("a filter keeps to its column", "ladder", {}, async (page) => {
  const cells = page.locator("#table-cells");
  await filter(cells, "tier").fill("2");
  assert.deepEqual(new Set(await column(cells, "tier")), new Set(["2"]));
  assert.equal(new Set(await column(cells, "model")).size, 6);
  await filter(cells, "live").fill(">= 5");
  assert.deepEqual(new Set(await column(cells, "live")), new Set(["5", "6"]));
});

onPage("Back finds a list as it was left, and Space scrolls a version", "ladder", {}, async (page) => {
  await page.locator("#table-models").getByRole("link", { name: "smollm2-1.7b" }).click();
  const list = page.locator("dialog");
  await filter(list, "status").selectOption("live");
  await list.getByRole("button", { name: "failures" }).click();
  await list.getByRole("button", { name: "Next" }).click();
  const before = await column(list, "version");
  await list.locator("tbody a").last().click();
  await subject(page, before.at(-1));
  await page.keyboard.press("Space");
  await page.waitForFunction(() => document.querySelector("dialog[open]").scrollTop > 0);
  await page.goBack();
  await subject(page, "smollm2-1.7b");
  assert.deepEqual(await column(list, "version"), before);
  assert.match(await list.getByRole("status").textContent(), /^Rows 101 to/);
  assert.equal(await filter(list, "status").inputValue(), "live");
});

onPage("a link names its version", "ladder", {}, async (page) => {
  await goTo(page, { version: "leap-year/frontier/python/3" });
  await subject(page, "leap-year/frontier/python/3");
  await part(page, "Extracted code").waitFor();
  await goTo(page, { version: "3" });
  await page.getByText("This run has no version of this name.").waitFor();
});

onPage("two versions stand side by side, under their spec", "replies", {}, async (page) => {
  await goTo(page, { version: "twice/model/rust/0" });
  await page.getByRole("button", { name: "Set side by side" }).click();
  await subject(page, "twice/model/rust/0 beside twice/model/rust/1");
  const first = await page.locator(".answers tbody tr").first().locator("td").allTextContents();
  assert.deepEqual(first, ["[0]", '"0"', JSON.stringify(MARKUP), "none: it is dead"]);
  assert.equal(await page.locator(".pair .numbered").count(), 2);
  assert.equal(await page.locator(".spec pre").textContent(), "Double `x`.");
});

onPage("a download is the file that the lab wrote", "ladder", {}, async (page) => {
  for (const [button, file] of [["Download CSV", "models.csv"], ["Download SVG", "plots/capability-band.svg"]]) {
    const started = page.waitForEvent("download");
    await page.getByRole("button", { name: button }).first().click();
    const download = await started;
    assert.ok(file.endsWith(download.suggestedFilename()));
    assert.deepEqual(readFileSync(await download.path()), readFileSync(`${PAGES}/ladder/${file}`));
  }
});

onPage("no number is seen in part", "ladder", { viewport: { width: 1280, height: 800 } }, async (page) => {
  await goTo(page, { list: "versions", "where.model": "smollm2-1.7b" });
  const scroller = page.locator("dialog .scroller");
  for (let left = 0; left < 600; left += 37) {
    const seen = await scroller.evaluate(async (it, left) => {
      it.scrollLeft = left;
      await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
      const [first, ...cells] = it.querySelector("tbody tr").cells;
      const from = first.getBoundingClientRect().right - 1;
      const to = it.getBoundingClientRect().left + it.clientWidth + 1;
      const visible = cells.filter((cell) => cell.matches(".numeric") && cell.checkVisibility({ visibilityProperty: true }));
      return visible.map((cell) => cell.getBoundingClientRect()).map((box) => box.left >= from && box.right <= to);
    }, left);
    assert.ok(seen.length > 0 && seen.every(Boolean), `at ${left}`);
  }
});

onPage("a narrow page never scrolls sideways", "ladder", { viewport: { width: 360, height: 700 } }, async (page) => {
  const overflow = (selector) => page.locator(selector).evaluate((it) => it.scrollWidth - it.clientWidth);
  assert.equal(await overflow("html"), 0);
  await page.locator("#table-cells tbody a").first().click();
  await page.locator("dialog tbody a").first().click();
  await part(page, "Raw reply").waitFor();
  assert.equal(await overflow("dialog"), 0);
});

onPage("a dark page is dark, and its plots load", "ladder", { colorScheme: "dark" }, async (page) => {
  const green = (key) => page.evaluate((key) => +getComputedStyle(document.body)[key].match(/\d+/g)[1], key);
  assert.ok((await green("backgroundColor")) < 60 && (await green("color")) > 200);
  assert.ok(await page.locator("img").evaluateAll((plots) => plots.every((plot) => plot.naturalWidth > 0)));
});
