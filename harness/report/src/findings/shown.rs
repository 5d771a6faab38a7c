//! One finding, with who said what.

use itertools::Itertools;
use nxlab_core::text::visible;
use nxlab_core::text::word;
use nxlab_core::value::Value;
use nxlab_engine::battery::Breach;
use nxlab_engine::record::FailureKind;
use nxlab_engine::search::{Answer, Comparator, Finding, FindingSignature};
use nxlab_exec::language::Platform;
use nxlab_exec::substrate::{Failure, read_outcome};
use serde::Serialize;
use serde_json::Value as Json;

use crate::prose::{MAX_CHARS, call, counted, label, printable};

#[derive(Serialize)]
pub struct Shown {
    /// The array of arguments.
    pub input: Json,
    pub kind: Kind,
    answers: Vec<Given>,
    /// How many of those compared went this way.
    inputs: usize,
    pub depends_on_order: bool,
    minimal: bool,
    /// The command that makes it a check. `None` without a target's folder.
    pub promote: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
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
pub struct Ending {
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

impl Shown {
    pub fn new(finding: &Finding, comparator: &Comparator) -> Self {
        let broken = |Breach { check, varied }: &Breach| Broken {
            check: check.clone(),
            varied_input: varied.as_ref().map(|(input, _)| input.to_json()),
            varied_answer: varied.as_ref().map(|(_, outcome)| Ending::of(&read_outcome(outcome, comparator.problem))),
        };
        let answers = comparator.contenders.iter().zip(&finding.round.said).flat_map(|(contender, said)| {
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
            FindingSignature::Split { only_by_rounding: true, .. } => Kind::Rounding,
            FindingSignature::Split { .. } => Kind::Split,
            FindingSignature::Breach(_) => Kind::BrokenCheck,
            FindingSignature::NobodyAnswers { .. } => Kind::NoAnswer,
        };
        let Finding { inputs, depends_on_order, is_minimal: minimal, .. } = *finding;
        Self {
            input: finding.round.input.to_json(),
            kind,
            answers: answers.collect(),
            inputs,
            depends_on_order,
            minimal,
            promote: None,
        }
    }

    /// Without a reference: one file gives no value, breaks a check, or differs from itself.
    pub fn shows_who_is_wrong(&self) -> bool {
        let is_at_fault = |given: &Given| given.result.detail.is_some() || !given.broken.is_empty();
        let diverges = |(a, b): (&Given, &Given)| a.file == b.file && a.result != b.result;
        self.answers.iter().any(is_at_fault) || self.answers.iter().tuple_windows().any(diverges)
    }

    pub fn text(&self, number: usize, function: &str, replay: &str) -> String {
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
            (false, Ok(quoted)) if quoted.len() <= MAX_CHARS => format!("To replay it: {replay} --input {quoted}"),
            (false, _) => "--json gives the whole input.".to_owned(),
            (true, _) => "It depends on the order of calls, and doesn't show alone: a file keeps state.".to_owned(),
        };
        lines.push(format!("   Seen on {}. {how}", counted(self.inputs, "input")));
        lines.extend(self.promote.clone().map(|command| format!("   To keep it: {}", printable(command))));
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
    pub fn of(answer: &Answer) -> Self {
        Self {
            kind: answer.as_ref().map_or_else(|failure| word(FailureKind::of(failure)), |_| "value".to_owned()),
            value: answer.as_ref().map_or(Json::Null, Value::to_json),
            detail: answer.as_ref().err().map(|failure| match failure {
                Failure::WrongType => {
                    "the result is not of the declared type, or is an integer past 64 bits".to_owned()
                }
                _ => failure.message().unwrap_or(failure.name()).to_owned(),
            }),
        }
    }

    pub fn text(&self) -> String {
        label(
            &self.detail.as_ref().map_or_else(|| visible(&self.value), |detail| format!("{} ({detail})", self.kind)),
            MAX_CHARS,
        )
    }
}
