// Reads [constraint, valid versions] pairs on stdin, and writes the versions that npm's own semver package accepts.
// npm has no `!=`, so each such term is put to it on its own.

const { readFileSync } = require("node:fs");
const { join } = require("node:path");

const semver = require(join(process.execPath, "../../lib/node_modules/npm/node_modules/semver"));
const EXCLUSION = /!= *(\S+)/g;

function isExcluded(version, pattern) {
  if (semver.valid(pattern)) return semver.eq(version, pattern);
  const bounds = new semver.Range(pattern).set[0];
  return bounds.every((bound) => bound.test(version));
}

function satisfies(version, alternative) {
  const excluded = [...alternative.matchAll(EXCLUSION)].some(([, pattern]) => isExcluded(version, pattern));
  // npm takes a hyphen range only as a whole alternative.
  const rest = alternative.replace(EXCLUSION, "").replace(/\S+ - \S+/g, (range) => new semver.Range(range).range);
  return !excluded && new semver.Range(rest).test(version);
}

const accepted = JSON.parse(readFileSync(0, "utf8")).map(([constraint, versions]) =>
  versions.filter((version) => constraint.split("||").some((alternative) => satisfies(version, alternative))),
);
console.log(JSON.stringify(accepted));
