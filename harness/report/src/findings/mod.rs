//! What `diff` and `fuzz` found, for people and as JSON. The text never says more than that no disagreement was seen.

mod shown;

use std::path::Path;

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value as Json, json};

pub use shown::Ending;
use shown::{Kind, Shown};

use super::prose::{counted, label};
use crate::promotion::promotion;
use nxlab_core::problem::Problem;
use nxlab_core::text::visible;
use nxlab_engine::search::{Finding, FindingCollector, Fuzzing, Judging, Tally};

const WHAT_EXACT_FINDS: &str =
    "Exact arithmetic finds cancellation and accumulated rounding. It cannot find a wrong formula.";

#[derive(Serialize)]
pub struct Findings {
    function: String,
    findings: Vec<Shown>,
    #[serde(flatten)]
    tally: Tally,
    /// `None` from `diff`.
    pub fuzzing: Option<Fuzzing>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiffVerdict {
    Agreement,
    Disagreement,
    Inconclusive,
}

impl Findings {
    pub fn new(sweep: FindingCollector, findings: &[Finding]) -> Self {
        let (comparator, left_out) = (sweep.comparator, sweep.ways() - findings.len());
        let findings = findings.iter().map(|finding| Shown::new(finding, comparator)).collect_vec();
        let obstacles = comparator.contenders.iter().filter_map(|contender| {
            Some(format!(
                "{} ran on one substrate only, since {}.",
                contender.entrant.name,
                contender.program.obstacle.as_ref()?
            ))
        });
        let others = [
            (left_out > 0).then(|| format!("Not shown: {}. Mend these first.", counted(left_out, "further way"))),
            (comparator.judging != Judging::Exact && findings.iter().any(|finding| finding.kind == Kind::Rounding))
                .then(|| "To let floats differ by rounding, pass --tolerance 1e-9.".to_owned()),
            (comparator.judging == Judging::Exact).then(|| WHAT_EXACT_FINDS.to_owned()),
        ];
        let notes =
            not_compared(&sweep.tally).into_iter().chain(obstacles).chain(others.into_iter().flatten()).collect();
        Self {
            function: comparator.problem.signature.function.clone(),
            findings,
            tally: sweep.tally,
            fuzzing: None,
            notes,
        }
    }

    /// Of two searches.
    pub fn and(mut self, other: Self) -> Self {
        self.findings.extend(other.findings);
        self.notes = self.notes.into_iter().chain(other.notes).rev().unique().collect_vec().into_iter().rev().collect();
        Self { tally: self.tally.and(other.tally), ..self }
    }

    /// Gives each finding the command that adds it to the corpus in `folder`. `command` found it in the user's `files`.
    pub fn offer_promotion(
        &mut self,
        folder: &Path,
        problem: &Problem,
        files: &[&str],
        function: Option<&str>,
        command: &str,
    ) {
        for finding in self.findings.iter_mut().filter(|finding| !finding.depends_on_order) {
            let needs_an_answer = problem.reference().is_none() && !finding.shows_who_is_wrong();
            let why = format!("found by {command}");
            finding.promote = Some(promotion(folder, &finding.input, &why, files, function, needs_an_answer));
        }
    }

    pub fn verdict(&self) -> DiffVerdict {
        match self.findings.len() {
            0 if self.tally.compared == 0 || self.tally.inconclusive > 0 => DiffVerdict::Inconclusive,
            0 => DiffVerdict::Agreement,
            _ => DiffVerdict::Disagreement,
        }
    }

    pub fn json(&self) -> Json {
        let mut all = json!(self);
        all["verdict"] = json!(match self.verdict() {
            DiffVerdict::Agreement => "no_disagreement",
            DiffVerdict::Disagreement => "findings",
            _ => "inconclusive",
        });
        all
    }

    /// `replay` is the command that takes a finding's input.
    pub fn text(&self, replay: &str) -> String {
        let compared = counted(self.tally.compared, "input");
        let headline = match (self.verdict(), self.tally.compared) {
            (DiffVerdict::Agreement, _) => format!("no disagreement in {compared}."),
            (DiffVerdict::Disagreement, _) => format!("{} in {compared}.", counted(self.findings.len(), "finding")),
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
    let unanswered = tally.unanswered.as_ref().map(|round| {
        let endings = round.said.iter().map(|said| Ending::of(&said.measured).text()).unique().join("; ");
        format!("{}: {}", label(&visible(&round.input.to_json()), 200), label(&endings, 200))
    });
    let unanswered = unanswered.unwrap_or_default();
    let reasons = [
        (tally.nobody_answers, format!("on which every file fails, such as {unanswered}")),
        (tally.unopposed, "with one answer and nothing to set it against".to_owned()),
        (tally.too_slow, "for which the time ran out".to_owned()),
        (tally.inconclusive, format!("on which {}", label(tally.why_inconclusive.as_deref().unwrap_or_default(), 200))),
    ];
    let reasons = reasons.into_iter().filter(|(count, _)| *count > 0);
    reasons.map(|(count, reason)| format!("Not compared: {} {reason}.", counted(count, "input"))).collect()
}
