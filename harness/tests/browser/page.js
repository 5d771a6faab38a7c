// The report page in Chromium, offline. `showing.rs` writes the pages, and starts this.
const assert = require("node:assert/strict");
const { execSync } = require("node:child_process");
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
  const at = (await table.locator("th").allTextContents()).indexOf(name) + 1;
  return table.locator(`td:nth-child(${at})`).evaluateAll((fields) => fields.map((it) => it.firstChild.textContent));
}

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
  assert.equal(await page.locator("#subject").textContent(), "twice/model/rust/1");
  await page.keyboard.press("Escape");
  await page.waitForURL(/#closed$/);
  assert.equal(await page.locator("dialog").isVisible(), false);
});

onPage("a user's labels are text in the findings and the tables", "labels", {}, async (page) => {
  assert.ok((await page.locator("#findings").textContent()).includes(MARKUP.slice(0, 90)));
  assert.deepEqual(await column(page.locator("#table-cells"), MARKUP), ["__proto__"]);
  await page.locator("#table-models tbody a").click();
  assert.equal(await page.locator("#subject").textContent(), `m${MARKUP}`);
});

onPage("figures sort as numbers, with undefined last both ways", "ladder", {}, async (page) => {
  const cells = page.locator("#table-cells");
  await cells.getByRole("searchbox").fill("RUST 1.7b");
  for (const direction of [1, -1]) {
    await cells.getByRole("button", { name: /^lambda( .)?$/ }).click();
    const shown = await column(cells, "lambda");
    const figures = shown.filter((it) => it !== "–");
    assert.ok(shown.length === 16 && figures.length > 3 && figures.length < 16);
    assert.deepEqual(shown.slice(0, figures.length), figures.toSorted((a, b) => direction * (a - b)));
  }
});

onPage("a cell leads to its own versions, and long tables come in pages", "ladder", {}, async (page) => {
  await page.locator("#table-cells").getByRole("searchbox").fill("money-split python 360m");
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
