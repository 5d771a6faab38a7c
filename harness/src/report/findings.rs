//! What `diff` and `fuzz` found, for people and as JSON. The text never says more than that no disagreement was seen.

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::prose::{MOST_CHARS, call, counted, label, visible};
use crate::battery::Breach;
use crate::error::Exit;
use crate::hunt::{Answer, Arena, Finding, Fuzzing, Judging, Sweep, Tally, Way};
use crate::language::Platform;
use crate::record::FailureKind;
use crate::substrate::read_outcome;
use crate::table::word;
use crate::value::Value;

const WHAT_EXACT_FINDS: &str =
    "Exact arithmetic finds cancellation and accumulated rounding. It cannot find a wrong formula.";

#[derive(Serialize)]
pub struct Findings {
    function: String,
    pub findings: Vec<Shown>,
    #[serde(flatten)]
    tally: Tally,
    /// `None` from `diff`.
    pub fuzzing: Option<Fuzzing>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Shown {
    /// The array of arguments.
    input: Json,
    kind: Kind,
    answers: Vec<Given>,
    /// How many of those compared went this way.
    inputs: usize,
    depends_on_order: bool,
    minimal: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Split,
    Rounding,
    BrokenCheck,
    NoAnswer,
}

/// By one file on one substrate.
#[derive(Serialize)]
struct Given {
    file: String,
    substrate: Platform,
    #[serde(flatten)]
    result: Ending,
    broken: Vec<Broken>,
}

#[derive(PartialEq, Serialize)]
struct Ending {
    kind: String,
    /// Null too where there is none, which `kind` tells.
    value: Json,
    detail: Option<String>,
}

#[derive(PartialEq, Serialize)]
struct Broken {
    check: String,
    /// For a relation.
    varied_input: Option<Json>,
    varied_answer: Option<Ending>,
}

impl Findings {
    pub fn new(sweep: Sweep, findings: &[Finding]) -> Self {
        let (arena, left_out) = (sweep.arena, sweep.ways() - findings.len());
        let findings = findings.iter().map(|finding| Shown::new(finding, arena)).collect_vec();
        let obstacles = arena.contenders.iter().filter_map(|contender| {
            Some(format!(
                "{} ran on one substrate only, since {}.",
                contender.entrant.name,
                contender.program.obstacle.as_ref()?
            ))
        });
        let others = [
            (left_out > 0).then(|| format!("Not shown: {}. Mend these first.", counted(left_out, "further way"))),
            (arena.judging != Judging::Exact && findings.iter().any(|finding| finding.kind == Kind::Rounding))
                .then(|| "To let floats differ by rounding, pass --tolerance 1e-9.".to_owned()),
            (arena.judging == Judging::Exact).then(|| WHAT_EXACT_FINDS.to_owned()),
        ];
        let notes =
            not_compared(&sweep.tally).into_iter().chain(obstacles).chain(others.into_iter().flatten()).collect();
        Self { function: arena.problem.signature.function.clone(), findings, tally: sweep.tally, fuzzing: None, notes }
    }

    /// Of two searches.
    pub fn and(mut self, other: Self) -> Self {
        self.findings.extend(other.findings);
        self.notes = self.notes.into_iter().chain(other.notes).rev().unique().collect_vec().into_iter().rev().collect();
        Self { tally: self.tally.and(other.tally), ..self }
    }

    pub fn exit(&self) -> Exit {
        match self.findings.len() {
            0 if self.tally.compared == 0 || self.tally.inconclusive > 0 => Exit::CouldNotFindOut,
            0 => Exit::Done,
            _ => Exit::CheckFailed,
        }
    }

    pub fn json(&self) -> Json {
        let mut all = json!(self);
        all["verdict"] = json!(match self.exit() {
            Exit::Done => "no_disagreement",
            Exit::CheckFailed => "findings",
            _ => "inconclusive",
        });
        all
    }

    /// `replay` is the command that takes a finding's input.
    pub fn text(&self, replay: &str) -> String {
        let compared = counted(self.tally.compared, "input");
        let headline = match (self.exit(), self.tally.compared) {
            (Exit::Done, _) => format!("no disagreement in {compared}."),
            (Exit::CheckFailed, _) => format!("{} in {compared}.", counted(self.findings.len(), "finding")),
            (_, 0) => "inconclusive: no input could be compared.".to_owned(),
            _ => format!("inconclusive: only {compared} could be compared, with no finding."),
        };
        let fuzzing = self.fuzzing.iter().map(|Fuzzing { steered_by, executions, corpus, corpus_inputs }| {
            let search = match steered_by {
                0 => "The search was at random".to_owned(),
                _ => format!(
                    "The fuzzer made {} on {}",
                    counted(*executions as usize, "call"),
                    counted(*steered_by, "Rust file")
                ),
            };
            format!("{search}. The corpus holds {}, in {corpus}", counted(*corpus_inputs, "input"))
        });
        let last = [format!("{}: {headline}", label(&self.function, 100))]
            .into_iter()
            .chain(self.notes.clone())
            .chain(fuzzing)
            .join("\n");
        let findings =
            self.findings.iter().zip(1..).map(|(finding, number)| finding.text(number, &self.function, replay));
        findings.chain([last]).join("\n\n")
    }
}

fn not_compared(tally: &Tally) -> Vec<String> {
    let unanswered = tally.unanswered.as_ref().map(|input| label(&visible(&input.to_json()), 200)).unwrap_or_default();
    let reasons = [
        (tally.nobody_answers, format!("on which every file fails, such as {unanswered}")),
        (tally.unopposed, "with one answer and nothing to set it against".to_owned()),
        (tally.too_slow, "for which the time ran out".to_owned()),
        (tally.inconclusive, format!("on which {}", label(tally.why_inconclusive.as_deref().unwrap_or_default(), 200))),
    ];
    let reasons = reasons.into_iter().filter(|(count, _)| *count > 0);
    reasons.map(|(count, reason)| format!("Not compared: {} {reason}.", counted(count, "input"))).collect()
}

impl Shown {
    fn new(finding: &Finding, arena: &Arena) -> Self {
        let broken = |Breach { check, varied }: &Breach| Broken {
            check: check.clone(),
            varied_input: varied.as_ref().map(|(input, _)| input.to_json()),
            varied_answer: varied.as_ref().map(|(_, outcome)| Ending::of(&read_outcome(outcome, arena.problem))),
        };
        let answers = arena.contenders.iter().zip(&finding.round.said).flat_map(|(contender, said)| {
            let file = || contender.entrant.name.clone();
            // Where fuel runs out on Wasm, nothing runs natively.
            let has_one = said.on_wasm.is_none() && contender.program.twin.is_some();
            let substrate = if has_one { Platform::Wasm } else { contender.program.platform };
            let measured = Given {
                file: file(),
                substrate,
                result: Ending::of(&said.measured),
                broken: said.breaches.iter().map(broken).collect(),
            };
            let on_wasm = said.on_wasm.as_ref().map(Ending::of);
            [measured].into_iter().chain(on_wasm.map(|result| Given {
                file: file(),
                substrate: Platform::Wasm,
                result,
                broken: Vec::new(),
            }))
        });
        let kind = match finding.way {
            Way::Split { only_by_rounding: true, .. } => Kind::Rounding,
            Way::Split { .. } => Kind::Split,
            Way::Breach(_) => Kind::BrokenCheck,
            Way::NobodyAnswers { .. } => Kind::NoAnswer,
        };
        let Finding { inputs, depends_on_order, is_minimal: minimal, .. } = *finding;
        Self {
            input: finding.round.input.to_json(),
            kind,
            answers: answers.collect(),
            inputs,
            depends_on_order,
            minimal,
        }
    }

    fn text(&self, number: usize, function: &str, replay: &str) -> String {
        let what = match self.kind {
            Kind::Split => "the answers differ",
            Kind::Rounding => "the answers differ in their last digits",
            Kind::BrokenCheck => "a check of the target is broken",
            Kind::NoAnswer => "no file answers this valid input",
        };
        let mut lines = vec![format!("{number}. {}: {what}", call(function, &self.input))];
        let speakers = self.answers.iter().chunk_by(|given| &given.file);
        let speakers = speakers.into_iter().flat_map(|(file, own)| {
            let own = own.collect_vec();
            // The substrates word a crash differently.
            let is_of_one_mind = own.iter().map(|given| (&given.result.kind, &given.result.value)).all_equal();
            let name = move |given: &Given| {
                if is_of_one_mind {
                    label(file, 100)
                } else {
                    format!("{} ({})", label(file, 100), given.substrate.name())
                }
            };
            own.into_iter().take(if is_of_one_mind { 1 } else { 2 }).map(move |given| (name(given), given))
        });
        let speakers = speakers.collect_vec();
        let sides = speakers.iter().map(|(_, given)| given.text(function)).unique();
        let names = |said: &str| {
            speakers.iter().filter(|(_, given)| given.text(function) == said).map(|(name, _)| name).join(", ")
        };
        let sides = sides.map(|said| (names(&said), said)).collect_vec();
        let width = sides.iter().map(|(names, _)| names.chars().count()).max().unwrap_or(0);
        lines.extend(sides.iter().map(|(names, said)| format!("     {names:width$}  {said}")));
        let input = visible(&self.input);
        let how = match (self.depends_on_order, shlex::try_quote(&input)) {
            (false, Ok(quoted)) if quoted.len() <= MOST_CHARS => format!("To replay it: {replay} --input {quoted}"),
            (false, _) => "--json gives the whole input.".to_owned(),
            (true, _) => "It depends on the order of calls, and doesn't show alone: a file keeps state.".to_owned(),
        };
        lines.push(format!("   Seen on {}. {how}", counted(self.inputs, "input")));
        lines.join("\n")
    }
}

impl Given {
    fn text(&self, function: &str) -> String {
        let broken =
            self.broken.iter().map(|broken| match broken.varied_input.as_ref().zip(broken.varied_answer.as_ref()) {
                Some((input, answer)) => {
                    format!("breaks {}, as {} gives {}", broken.check, call(function, input), answer.text())
                }
                None => format!("breaks {}", broken.check),
            });
        [self.result.text()].into_iter().chain(broken).join("; ")
    }
}

impl Ending {
    fn of(answer: &Answer) -> Self {
        Self {
            kind: answer.as_ref().map_or_else(|failure| word(FailureKind::of(failure)), |_| "value".to_owned()),
            value: answer.as_ref().map_or(Json::Null, Value::to_json),
            detail: answer.as_ref().err().map(|failure| failure.message().unwrap_or(failure.name()).to_owned()),
        }
    }

    fn text(&self) -> String {
        label(
            &self.detail.as_ref().map_or_else(|| visible(&self.value), |detail| format!("{} ({detail})", self.kind)),
            MOST_CHARS,
        )
    }
}
