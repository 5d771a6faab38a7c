// Lays out the tables and the downloads, and opens what the address names: a list of versions, one, or a pair.
/* global tables, versions, unpack, rowsOf, problemOf, element, button, TableView, faint, drawVersion, drawPair */

const OPEN_AT_FIRST = 2;
// In an address, a key that starts so names a column whose value the listed versions share.
const LABEL = "where.";

const dialog = document.querySelector("dialog");
// Each list that has been opened, by its address, so that going back finds it as it was left.
const lists = new Map();
let openList = null;

const address = (entries) => `#${new URLSearchParams(entries)}`;
const placeOf = (table, name) => table.columns.find((column) => column.name === name)?.at;

function download(name, href) {
  element("a", { download: name, href }).click();
}

function drawDownloadOfPlot(figure) {
  const save = () => download(`${figure.dataset.name}.svg`, figure.querySelector("img").src);
  figure.after(element("div", { className: "controls" }, button("Download SVG", save)));
}

function drawDownloadOfTable(table) {
  const save = async () => download(`${table.name}.csv`, URL.createObjectURL(await unpack(table.csv).blob()));
  return button("Download CSV", save);
}

/** `group` is the part of an address that names a list. */
function drawVersions(rows, group, tools) {
  const nameAt = placeOf(versions, "version");
  const leadsTo = (fields) => address([...group, ["version", fields[nameAt]]]);
  const isUsed = (column) => column.name === "failures" || rows.some((fields) => fields[column.at]);
  return new TableView(versions.columns.filter(isUsed), rows, { leadsTo, tools });
}

function addressOfGroup(table, fields) {
  const labels = table.labels.map((name) => [LABEL + name, fields[placeOf(table, name)] ?? ""]);
  return address([["list", "versions"], ...labels]);
}

async function drawTable(table) {
  if (table.csv === null) return faint(`It is too large for this page. ${table.name}.csv in the run's folder has it.`);
  const rows = await rowsOf(table);
  const tools = drawDownloadOfTable(table);
  if (table === versions) return drawVersions(rows, [], tools).node;
  const leadsTo = table.labels && versions.csv ? (fields) => addressOfGroup(table, fields) : null;
  return new TableView(table.columns, rows, { leadsTo, tools }).node;
}

function drawSection(table, at) {
  const hint = table === versions ? " Choose a row to open it." : table.labels ? " Choose a row for its versions." : "";
  const summary = element("summary", {}, element("b", {}, table.name), " ", element("span", {}, table.about + hint));
  const section = element("details", { id: `table-${table.name}`, open: at < OPEN_AT_FIRST }, summary);
  section.addEventListener("toggle", async () => section.append(await drawTable(table)), { once: true });
  return section;
}

function nameOfGroup(group) {
  const labels = group.filter(([key, text]) => key.startsWith(LABEL) && text);
  return labels.map(([key, text]) => (isNaN(text) ? text : `${key.slice(LABEL.length)} ${text}`)).join(" · ") || "All";
}

function listView(group, rows) {
  const key = address(group);
  if (!lists.has(key)) {
    const labels = group.filter(([name]) => name.startsWith(LABEL));
    const wanted = labels.map(([name, text]) => [placeOf(versions, name.slice(LABEL.length)), text]);
    const members = rows.filter((fields) => wanted.every(([at, text]) => (fields[at] ?? "") === text));
    if (members.length === 0) return { subject: nameOfGroup(group), content: [faint("This run has no such versions.")] };
    lists.set(key, { view: drawVersions(members, group), top: 0, left: 0 });
  }
  const list = lists.get(key);
  return { subject: nameOfGroup(group), content: [list.view.node], list };
}

async function versionView(group, rows, name, besideName) {
  const nameAt = placeOf(versions, "version");
  const row = rows.findIndex((fields) => fields[nameAt] === name);
  if (row < 0) return { subject: name, content: [faint("This run has no version of this name.")] };
  const problem = await problemOf(row);
  if (!problem) {
    return { subject: name, content: [faint("The page had no room for it. `nxlab show RUN VERSION` shows it.")] };
  }
  const all = problem.versions.map((it) => ({ ...it, name: rows[it.row][nameAt] })).sort((a, b) => a.row - b.row);
  const version = all.find((it) => it.row === row);
  const addressOf = (it) => address([...group, ["version", it.name]]);
  if (besideName === null) {
    const setBeside = (other) => (location.hash = address([...group, ["version", name], ["beside", other]]));
    return { subject: name, content: drawVersion(problem, version, all.filter((it) => it !== version), setBeside) };
  }
  const other = all.find((it) => it.name === besideName);
  const content = other ? drawPair(problem, [version, other], addressOf) : [faint("Its problem has no such version.")];
  return { subject: `${name} beside ${besideName}`, content };
}

function rememberScrolling() {
  if (!openList || !dialog.open) return;
  openList.top = openList.view.scroller.scrollTop;
  openList.left = openList.view.scroller.scrollLeft;
}

function show({ subject, content, list }, back) {
  rememberScrolling();
  const bar = element("div", { className: "bar" }, back, button("Close", () => dialog.close()));
  dialog.replaceChildren(bar, element("h2", { id: "subject" }, subject), ...content);
  if (!dialog.open) dialog.showModal();
  // With the focus on a button, Space would press it and not scroll.
  dialog.focus();
  dialog.scrollTop = 0;
  openList = list;
  list?.view.scroller.scrollTo(list.left, list.top);
}

// The address holds what is open by name, so that it can be shared, and the browser's Back works.
async function follow() {
  const hash = location.hash;
  const place = new URLSearchParams(hash.slice(1));
  const group = [...place].filter(([key]) => key === "list" || key.startsWith(LABEL));
  const name = place.get("version");
  if (!versions?.csv || (name === null && group.length === 0)) {
    dialog.close();
    return;
  }
  const rows = await rowsOf(versions);
  const view = name === null ? listView(group, rows) : await versionView(group, rows, name, place.get("beside"));
  const isFromAList = name !== null && group.length > 0;
  const back = isFromAList ? element("a", { href: address(group) }, `← ${nameOfGroup(group)}`) : [];
  // The reader may have moved on while the data was unpacked.
  if (location.hash === hash) show(view, back);
}

dialog.addEventListener("close", () => {
  // No element has this name, so the page stays where it is.
  if (!dialog.open && location.hash.includes("=")) location.hash = "closed";
});
document.querySelectorAll("figure").forEach(drawDownloadOfPlot);
document.getElementById("tables").append(...tables.map(drawSection));
addEventListener("hashchange", follow);
follow();
