// Unpacks the page's data when it is first needed, and rounds its figures as the terminal does.
// The lab joins this file, table.js, version.js and page.js into one script.
/* exported tables, versions, unpack, rowsOf, problemOf, shownText, shownInterval */
"use strict";

const tables = JSON.parse(document.getElementById("table-data").textContent);
const versions = tables.find((table) => table.name === "versions");
const unpackedProblems = new Map();

/** Gives a response whose body is the unpacked file. */
function unpack(packed) {
  const binary = atob(packed);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

/** The rows under the header. Each is a list of texts, in which undefined is empty. */
function rowsOf(table) {
  table.rows ??= unpack(table.csv)
    .text()
    .then((text) => parseCsv(text).slice(1));
  return table.rows;
}

// The lab wrote this CSV itself, so every line ends with a line feed, and every quote is closed.
function parseCsv(text) {
  const field = /(?:"([^"]*(?:""[^"]*)*)"|([^,\n]*))([,\n])/y;
  const rows = [];
  let row = [];
  for (let found; (found = field.exec(text)); ) {
    row.push(withoutGuard(found[2] ?? found[1].replaceAll('""', '"')));
    if (found[3] === "\n") {
      rows.push(row);
      row = [];
    }
  }
  return rows;
}

// Text that a spreadsheet would take for a formula has an apostrophe before it.
function withoutGuard(text) {
  const isGuarded = text[0] === "'" && /^'+[=+\-@\t\r]/.test(text) && !/^'+[+-](\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text);
  return isGuarded ? text.slice(1) : text;
}

/** The details of the problem of one row of the versions. They are null if the page had no room for them. */
async function problemOf(row) {
  const rows = await rowsOf(versions);
  const at = versions.columns.find((column) => column.name === "problem").at;
  const name = rows[row][at];
  if (!unpackedProblems.has(name)) {
    // The problems are in the order in which the versions first name them.
    const place = [...new Set(rows.map((fields) => fields[at]))].indexOf(name);
    const packed = document.getElementById("problem-data").textContent.split(",")[place];
    unpackedProblems.set(name, packed ? unpack(packed).json() : null);
  }
  return unpackedProblems.get(name);
}

function digits(figure, significant) {
  const size = Math.abs(figure);
  if (size === 0 || size === 1) return String(figure);
  if (size < 0.0001) return figure.toExponential(significant - 1);
  return figure.toFixed(Math.max(0, significant - 1 - Math.floor(Math.log10(size))));
}

/** A figure has three digits, so that a rare failure never reads as 0, nor a rare escape as 1. */
function shownText(column, fields) {
  const written = fields[column.at] ?? "";
  if (column.kind !== "figure" || written === "") return written;
  const figure = Number(written);
  const short = figure > 0.9995 && figure < 1 ? ">0.999" : digits(figure, 3);
  return written.length <= short.length ? written : short;
}

/** Two digits, rounded outwards, so that it never looks narrower than it is. It is empty where there is none. */
function shownInterval(column, fields) {
  const lo = fields[column.lo];
  const hi = fields[column.hi];
  if (!lo) return "";
  const outwards = (end, round) => {
    const unit = end === 0 ? 1 : 10 ** (Math.floor(Math.log10(Math.abs(end))) - 1);
    return digits(round(end / unit) * unit, 2);
  };
  const from = outwards(Number(lo), (end) => Math.floor(end + 1e-9));
  const to = hi ? outwards(Number(hi), (end) => Math.ceil(end - 1e-9)) : "∞";
  return Number(lo) < 0 ? `${from} to ${to}` : `${from}–${to}`;
}
