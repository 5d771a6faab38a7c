// One version, or two side by side. A version here is an entry of its problem's details, with its `name` added.
/* global element, button */
/* exported faint, drawVersion, drawPair */

const faint = (...content) => element("p", { className: "faint" }, content);

function drawPart({ heading, cases, messages, code, text, absent }) {
  const line = ([name, value]) => [element("dt", {}, name), element("dd", {}, value)];
  const body = [
    cases?.map((lines) => element("dl", { className: "case" }, lines.flatMap(line))),
    messages?.map((message) => element("pre", { className: "message" }, message)),
    code && element("pre", { className: "numbered" }, code.split(/(?<=\n)/).map((it) => element("span", {}, it))),
    text && element("pre", {}, text),
    absent && faint(absent),
  ];
  return element("section", {}, element("h3", {}, heading), body.flat().filter(Boolean));
}

function drawSpec(problem, open) {
  const body = problem.spec ? element("pre", {}, problem.spec) : faint("It is not on record in this folder.");
  return element("details", { className: "spec", open }, element("summary", {}, "The problem's spec"), body);
}

/** `setBeside` goes to the pair of this version and the one of the given name. */
function drawChooser(version, others, setBeside) {
  if (others.length === 0) return [];
  const option = (other) => element("option", { value: other.name }, `${other.name} (${other.word})`);
  const choice = element("select", { ariaLabel: "Another version" }, others.map(option));
  // What is wrong with a version shows best beside a right one.
  const contrast = others.find((other) => other.word === (version.word === "right" ? "wrong" : "right"));
  if (contrast) choice.value = contrast.name;
  return element("div", { className: "controls" }, choice, button("Set side by side", () => setBeside(choice.value)));
}

function drawVersion(problem, version, others, setBeside) {
  return [
    element("p", {}, version.verdict),
    drawChooser(version, others, setBeside),
    drawSpec(problem, false),
    version.parts.map(drawPart),
    faint(element("code", {}, "nxlab show RUN VERSION"), " gives all of this uncut, and more inputs."),
  ].flat();
}

/** What a version did on the shared input at this place. */
function answerTo(version, place) {
  const listed = version.answers.find(([at]) => at === place);
  if (listed) return { text: listed[1], className: version.word === "wrong" ? "fails" : "", isListed: true };
  const text = { dead: "none: it is dead", unjudged: "not on record" }[version.word] ?? "right";
  return { text, className: "faint", isListed: false };
}

function drawAnswers(problem, pair) {
  const all = problem.inputs.map((input, place) => ({ input, answers: pair.map((it) => answerTo(it, place)) }));
  const differ = ({ answers: [first, second] }) => first.text !== second.text;
  const rows = all.filter(({ answers }) => answers.some((answer) => answer.isListed));
  const heading = element("h3", {}, "Their answers on the same inputs");
  if (rows.length === 0) {
    return element("section", {}, heading, faint("Neither gave a wrong answer on an input that this page holds."));
  }
  rows.sort((a, b) => differ(b) - differ(a) || a.input.arguments.length - b.input.arguments.length);

  const hasExpected = rows.some(({ input }) => input.expected !== null);
  const names = ["arguments", hasExpected ? "expected" : [], pair.map((version) => version.name)].flat();
  const drawRow = ({ input, answers }) =>
    element(
      "tr",
      {},
      element("td", {}, input.arguments),
      hasExpected ? element("td", {}, input.expected ?? "") : [],
      answers.map(({ text, className }) => element("td", { className }, text)),
    );
  const head = element("thead", {}, element("tr", {}, names.map((name) => element("th", { scope: "col" }, name))));
  const table = element("table", { className: "answers" }, head, element("tbody", {}, rows.map(drawRow)));
  const note = faint(
    "These are among the smallest inputs that the problem's versions fail or disagree on. ",
    "Those on which these two differ come first. They may differ on other inputs too.",
  );
  return element("section", {}, heading, note, element("div", { className: "scroller", tabIndex: 0 }, table));
}

/** `addressOf` gives the address of a version by itself. */
function drawPair(problem, pair, addressOf) {
  const drawSide = (version) => {
    const hasCode = version.parts.some((part) => part.code);
    const parts = version.parts.filter((part) => part.code || part.messages || (!hasCode && !part.cases));
    const name = element("h3", {}, element("a", { href: addressOf(version) }, version.name));
    return element("div", {}, name, element("p", {}, version.verdict), parts.map(drawPart));
  };
  return [drawSpec(problem, true), drawAnswers(problem, pair), element("div", { className: "pair" }, pair.map(drawSide))];
}
