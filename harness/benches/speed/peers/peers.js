// Runs the versions in versions.json through a bare loop, or each in a node process with JSON both ways.
// Prints the CPU seconds, without reading the cases.

const { execFileSync } = require("node:child_process");
const { readFileSync } = require("node:fs");

const lines = (name) => readFileSync(name, "utf8").trim().split("\n");
const answerTexts = lines("answers.jsonl");
const [inputs, answers] = [lines("inputs.jsonl"), answerTexts].map((texts) => texts.map((text) => JSON.parse(text)));

function bare(code) {
  const version = new Function(`${code}; return merge_intervals;`)();
  const same = (a, b) => a.length === b.length && a.every((pair, at) => pair[0] === b[at][0] && pair[1] === b[at][1]);
  return inputs.every(([intervals], at) => same(version(intervals.map((pair) => [pair[0], pair[1]])), answers[at]));
}

function json(code) {
  const driver = `${code}
    const inputs = JSON.parse(fs.readFileSync(0, "utf8"));
    const call = (input) => { try { return { value: merge_intervals(...input) }; } catch { return {}; } };
    process.stdout.write(JSON.stringify(inputs.map(call)));`;
  const printed = execFileSync(process.execPath, ["-e", driver], { input: JSON.stringify(inputs), maxBuffer: 2 ** 30 });
  const results = JSON.parse(printed);
  return answerTexts.every((answer, at) => JSON.stringify(results[at].value) === answer);
}

/** Its own and its children's, which Linux counts in hundredths. */
function cpuSeconds() {
  const fields = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ");
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / 100;
}

const versions = JSON.parse(readFileSync("versions.json", "utf8"));
const start = cpuSeconds();
if (!versions.every({ bare, json }[process.argv[2]])) throw new Error("a version failed");
console.log(String(cpuSeconds() - start));
