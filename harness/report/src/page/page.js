// The tables, and the way down from a row to its versions. Data enters the document only as text nodes.
"use strict";

const ROWS_AT_ONCE = 100;
const OPEN_AT_FIRST = 2;
const LONG_TEXT = 60;

const embedded = (id) => JSON.parse(document.getElementById(id).textContent);
const tables = embedded("table-data");
const versions = tables.find((table) => table.name === "versions");
const dialog = document.querySelector("dialog");
const collator = new Intl.Collator("en", { numeric: true });
// The bulk of the file, so it is read when it is first needed.
let accounts;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) node.append(child);
  return node;
}

const textOf = (field) => (Array.isArray(field) ? field[1] : (field ?? ""));
const fieldOf = (table, row, name) => textOf(table.rows[row][table.columns.findIndex((it) => it.name === name)]);
const address = (place) => `#${new URLSearchParams(place)}`;
const everyRow = (table) => [...table.rows.keys()];

// Undefined comes last in either direction, so that it never passes for the least or the greatest.
function order(a, b, direction) {
  if (a === null || b === null) return (a === null) - (b === null);
  return direction * (Array.isArray(a) && Array.isArray(b) ? a[0] - b[0] : collator.compare(textOf(a), textOf(b)));
}

function drawField(field, column, href) {
  const text = field === null ? "–" : textOf(field);
  const className = column.is_numeric ? "numeric" : text.length > LONG_TEXT ? "long" : "";
  const interval = Array.isArray(field) && field[2] !== null ? element("small", {}, field[2]) : [];
  return element("td", { className }, href ? element("a", { href }, text) : text, interval);
}

function drawRow(table, row, href) {
  const fields = table.rows[row].map((field, at) => drawField(field, table.columns[at], at === 0 && href));
  const onclick = () => {
    if (getSelection().isCollapsed) location.hash = href;
  };
  return element("tr", href ? { className: "leads", onclick } : {}, fields);
}

// `rows` index the table's, and `leadsTo` gives the address of one.
function drawTable(table, rows, leadsTo) {
  let [first, sortedBy, direction] = [0, null, 1];
  const button = (text, onclick, title = "") => element("button", { type: "button", onclick, title }, text);
  const goTo = (row) => {
    first = row;
    fill();
  };
  const sortBy = (at) => {
    [sortedBy, direction] = [at, at === sortedBy ? -direction : 1];
    goTo(0);
  };
  const headings = table.columns.map(({ name, is_numeric, about }, at) =>
    element("th", { scope: "col", className: is_numeric ? "numeric" : "" }, button(name, () => sortBy(at), about)),
  );
  const label = `Filter ${table.name}`;
  const filter = element("input", { type: "search", placeholder: "Filter", ariaLabel: label, oninput: () => goTo(0) });
  const previous = button("Previous", () => goTo(first - ROWS_AT_ONCE));
  const next = button("Next", () => goTo(first + ROWS_AT_ONCE));
  const [count, body] = [element("span", { className: "faint", role: "status" }), element("tbody", {})];
  const grid = element("table", {}, element("thead", {}, element("tr", {}, headings)), body);
  const scroller = element("div", { className: "scroller", tabIndex: 0 }, grid);

  function fill() {
    const words = filter.value.toLowerCase().split(/\s+/);
    const shown = rows.filter((row) => {
      const text = table.rows[row].map(textOf).join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    if (sortedBy !== null) shown.sort((a, b) => order(table.rows[a][sortedBy], table.rows[b][sortedBy], direction));
    const last = Math.min(first + ROWS_AT_ONCE, shown.length);
    body.replaceChildren(...shown.slice(first, last).map((row) => drawRow(table, row, leadsTo?.(row))));
    headings.forEach((it, at) => (it.ariaSort = at !== sortedBy ? null : direction > 0 ? "ascending" : "descending"));
    count.textContent = shown.length ? `Rows ${first + 1} to ${last} of ${shown.length}` : "No row matches";
    [previous.disabled, next.disabled] = [first === 0, last === shown.length];
    previous.hidden = next.hidden = shown.length <= ROWS_AT_ONCE;
    scroller.scrollTop = 0;
  }

  fill();
  return element("div", {}, element("div", { className: "controls" }, filter, count, previous, next), scroller);
}

const drawVersions = (rows, group) => drawTable(versions, rows, (version) => address({ ...group, version }));

function drawSection(table, at) {
  const summary = element("summary", {}, element("b", {}, table.name), " ", element("span", {}, table.about));
  const section = element("details", { id: `table-${table.name}`, open: at < OPEN_AT_FIRST }, summary);
  const leadsTo = table.members && ((row) => address({ table: table.name, row }));
  const draw = () => {
    if (!section.open || section.children.length > 1) return;
    section.append(table === versions ? drawVersions(everyRow(table), {}) : drawTable(table, everyRow(table), leadsTo));
  };
  section.ontoggle = draw;
  draw();
  return section;
}

function drawPart({ heading, cases, messages, code, text, absent }) {
  const line = ([name, value]) => [element("dt", {}, name), element("dd", {}, value)];
  const body = [
    cases?.map((lines) => element("dl", { className: "case" }, lines.flatMap(line))),
    messages && element("pre", {}, messages.join("\n")),
    code && element("pre", { className: "numbered" }, code.split(/(?<=\n)/).map((it) => element("span", {}, it))),
    text && element("pre", {}, text),
    absent && element("p", { className: "faint" }, absent),
  ];
  return element("section", {}, element("h3", {}, heading), body.flat().filter(Boolean));
}

function drawAccount(version) {
  accounts ??= embedded("account-data");
  const { verdict, parts } = accounts[version];
  const command = element("code", {}, "nxlab show RUN VERSION");
  const hint = element("p", { className: "faint" }, command, " gives all of this uncut, and more inputs.");
  return [element("p", {}, verdict), ...parts.map(drawPart), hint];
}

function show(subject, content, back = []) {
  const close = element("button", { type: "button", onclick: () => dialog.close() }, "Close");
  const heading = element("h2", { id: "subject" }, subject);
  dialog.replaceChildren(element("div", { className: "bar" }, back, close), heading, ...content);
  if (!dialog.open) dialog.showModal();
  close.focus();
  dialog.scrollTop = 0;
}

function nameOf(table, row) {
  const labels = table.labels.map((name) => [name, fieldOf(table, row, name)]).filter(([, text]) => text);
  return labels.map(([name, text]) => (isNaN(text) ? text : `${name} ${text}`)).join(" · ") || "All";
}

// The address holds what is open, so that it can be shared and the browser's Back works.
function follow() {
  const place = new URLSearchParams(location.hash.slice(1));
  const number = (key, list) => (/^\d+$/.test(place.get(key)) && +place.get(key) < list?.length ? +place.get(key) : null);
  const table = tables.find((it) => it.members && it.name === place.get("table"));
  const [row, version] = [number("row", table?.rows), number("version", versions?.rows)];
  const group = row === null ? null : { table: table.name, row };
  const groupName = group && nameOf(table, row);
  if (version !== null) {
    const back = group ? element("a", { href: address(group) }, `← ${groupName}`) : [];
    show(fieldOf(versions, version, "version"), drawAccount(version), back);
  } else if (group) {
    show(groupName, [element("p", { className: "faint" }, versions.about), drawVersions(table.members[row], group)]);
  } else {
    dialog.close();
  }
}

dialog.addEventListener("close", () => {
  // No element has this name, so the page stays where it is.
  if (!dialog.open && location.hash.includes("=")) location.hash = "closed";
});
document.getElementById("tables").append(...tables.map(drawSection));
addEventListener("hashchange", follow);
follow();
