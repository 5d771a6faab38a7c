// A table that can be sorted, filtered by column and paged through. Data enters the document only as text nodes.
/* global shownText, shownInterval */
/* exported element, button, TableView */

const ROWS_AT_ONCE = 100;
const LONG_TEXT = 60;
const MAX_CHARS = 500;
// A column of text with at most this many different values is filtered by choosing one.
const MAX_CHOICES = 30;
const COMPARISONS = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};
const collator = new Intl.Collator("en", { numeric: true });

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) node.append(child);
  return node;
}

function button(text, onclick, properties = {}) {
  return element("button", { type: "button", onclick, ...properties }, text);
}

/** Gives the test of a row that a filter's text stands for. */
function filterTest(column, wanted, rows) {
  if (column.kind !== "text") {
    const [, operator, number] = /^([<>]=?|=?)\s*(.*)$/.exec(wanted);
    const compare = COMPARISONS[operator];
    const isDefined = (fields) => Boolean(fields[column.at]) && number !== "";
    if (compare) return (fields) => isDefined(fields) && compare(Number(fields[column.at]), Number(number));
    const isIt = (fields) => Number(fields[column.at]) === Number(number) || shownText(column, fields) === number;
    return (fields) => isDefined(fields) && isIt(fields);
  }
  // A whole name finds only itself, so that HumanEval/1 doesn't bring HumanEval/10.
  const isWhole = (fields) => fields[column.at] === wanted;
  if (rows.some(isWhole)) return isWhole;
  return (fields) => fields[column.at].toLowerCase().includes(wanted.toLowerCase());
}

/** Undefined comes last in either direction, so that it never passes for the least or the greatest. */
function sorted(rows, column, direction) {
  const at = column.at ?? column.lo;
  const compare = column.kind === "text" ? collator.compare : (a, b) => Number(a) - Number(b);
  const defined = rows.filter((fields) => fields[at] !== "").sort((a, b) => direction * compare(a[at], b[at]));
  return defined.concat(rows.filter((fields) => fields[at] === ""));
}

function drawField(column, fields, href) {
  const whole = shownText(column, fields);
  const interval = shownInterval(column, fields);
  const text = whole.length > MAX_CHARS ? `${whole.slice(0, MAX_CHARS)}…` : whole || (interval ? "" : "–");
  const className = column.kind !== "text" ? "numeric" : text.length > LONG_TEXT ? "long" : "";
  const content = href ? element("a", { href }, text) : text;
  return element("td", { className }, content, interval ? element("small", {}, interval) : []);
}

class TableView {
  /** `leadsTo` gives the address that a row's fields lead to. `tools` go beside the count of rows. */
  constructor(columns, rows, { leadsTo, tools = [] }) {
    Object.assign(this, { columns, rows, leadsTo, first: 0, sortedBy: null, direction: 1 });
    this.headings = columns.map((column) => this.drawHeading(column));
    this.filters = columns.map((column) => this.drawFilter(column));
    this.body = element("tbody", {});
    const filterRow = element("tr", { className: "filters" }, this.filters.map((it) => element("td", {}, it ?? [])));
    const head = element("thead", {}, element("tr", {}, this.headings), filterRow);
    this.grid = element("table", {}, head, this.body);
    this.scroller = element("div", { className: "scroller", tabIndex: 0 }, this.grid);
    this.scroller.onscroll = () => this.hideCutNumbers();
    new ResizeObserver(() => this.hideCutNumbers()).observe(this.scroller);

    this.count = element("span", { className: "faint", role: "status" });
    this.previous = button("Previous", () => this.goTo(this.first - ROWS_AT_ONCE));
    this.next = button("Next", () => this.goTo(this.first + ROWS_AT_ONCE));
    this.more = button("", () => this.scroller.scrollBy(this.scroller.clientWidth / 2, 0), { className: "more" });
    const controls = element("div", { className: "controls" }, this.count, this.previous, this.next, tools, this.more);
    this.node = element("div", {}, controls, this.scroller, this.drawMeanings());
    this.select();
  }

  drawHeading(column) {
    const sort = () => {
      this.direction = column === this.sortedBy ? -this.direction : 1;
      this.sortedBy = column;
      this.select();
    };
    const className = column.kind === "text" ? "" : "numeric";
    return element("th", { scope: "col", className }, button(column.name, sort, { title: column.about }));
  }

  /** A column that has nothing but an interval has no filter. */
  drawFilter(column) {
    if (column.at === null) return null;
    const properties = { ariaLabel: `Filter by ${column.name}`, oninput: () => this.select() };
    if (column.kind !== "text") {
      const title = "A number, or a comparison such as >0.5";
      return element("input", { ...properties, type: "search", placeholder: "filter", title });
    }
    const values = [...new Set(this.rows.map((fields) => fields[column.at]))].filter(Boolean);
    if (values.length > MAX_CHOICES || values.some((value) => value.length > LONG_TEXT)) {
      return element("input", { ...properties, type: "search", placeholder: "filter" });
    }
    const options = values.sort(collator.compare).map((value) => element("option", { value }, value));
    return element("select", properties, element("option", { value: "" }, "all"), options);
  }

  drawMeanings() {
    const entry = (column) => [element("dt", {}, column.name), element("dd", {}, column.about)];
    const list = element("dl", { className: "meanings" }, this.columns.flatMap(entry));
    return element("details", { className: "columns" }, element("summary", {}, "What the columns mean"), list);
  }

  drawRow(fields) {
    const href = this.leadsTo?.(fields);
    const cells = this.columns.map((column, at) => drawField(column, fields, at === 0 && href));
    const onclick = () => {
      if (getSelection().isCollapsed) location.hash = href;
    };
    return element("tr", href ? { className: "leads", onclick } : {}, cells);
  }

  /** Applies the filters and the order, and goes to the first page. */
  select() {
    this.selected = this.rows;
    this.columns.forEach((column, at) => {
      const wanted = this.filters[at]?.value.trim();
      if (wanted) this.selected = this.selected.filter(filterTest(column, wanted, this.rows));
      const order = this.direction > 0 ? "ascending" : "descending";
      this.headings[at].ariaSort = column === this.sortedBy ? order : null;
    });
    if (this.sortedBy) this.selected = sorted(this.selected, this.sortedBy, this.direction);
    this.goTo(0);
  }

  goTo(first) {
    const total = this.selected.length;
    const last = Math.min(first + ROWS_AT_ONCE, total);
    this.first = first;
    this.body.replaceChildren(...this.selected.slice(first, last).map((fields) => this.drawRow(fields)));
    this.count.textContent = total ? `Rows ${first + 1} to ${last} of ${total}` : "No row matches";
    this.previous.disabled = first === 0;
    this.next.disabled = last === total;
    this.previous.hidden = this.next.hidden = total <= ROWS_AT_ONCE;
    this.scroller.scrollTop = 0;
    this.hideCutNumbers();
  }

  /** Part of a number reads as another number, so a column of them shows only while all of it is in view. */
  hideCutNumbers() {
    const boxes = this.headings.map((heading) => heading.getBoundingClientRect());
    const view = this.scroller.getBoundingClientRect();
    const isFirstFixed = getComputedStyle(this.headings[0]).left === "0px";
    const left = isFirstFixed ? boxes[0].right : view.left;
    const right = view.left + this.scroller.clientWidth;
    const isCut = boxes.map((box, at) => (box.left < left - 1 && !(at === 0 && isFirstFixed)) || box.right > right + 1);
    for (const row of this.body.rows) {
      for (const cell of row.cells) cell.classList.toggle("cut", isCut[cell.cellIndex]);
    }
    const beyond = boxes.filter((box) => box.right > right + 1).length;
    this.more.textContent = `${beyond} more ${beyond === 1 ? "column" : "columns"} →`;
    this.more.style.visibility = beyond ? "visible" : "hidden";
  }
}
