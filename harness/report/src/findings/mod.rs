//! What `diff` and `fuzz` found, for people and as JSON. The text never says more than that no disagreement was seen.

mod coverage;
mod finding;
mod junit;
mod notes;
mod since;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_engine::diff::{DiffFinding, DiffResults, DiffVerdict, WrittenTests};
use nxlab_engine::search::FuzzSummary;
use serde_json::{Value as Json, json};

use crate::promotion::Promotion;
use crate::prose::{counted, label};
pub use coverage::{coverage_json, coverage_notes, ending_of_a_pass, unreached_text};
use finding::{finding_json, finding_text};
pub use notes::note_text;
use notes::{never_varied, uncompared_json};
pub use since::SinceReport;

pub struct DiffReport<'a> {
    pub results: &'a DiffResults,
    /// This command replays a finding, once it is given the input.
    pub replay_command: &'a str,
    /// With a target's folder, each finding comes with the command that adds it to the corpus there.
    pub target_folder: Option<&'a Path>,
    /// These are the files as the user named them.
    pub files: &'a [PathBuf],
    /// This is the function, if the user named one.
    pub function: Option<&'a str>,
}

impl DiffReport<'_> {
    pub fn json(&self) -> Json {
        let results = self.results;
        let findings = results.findings.iter().map(|finding| finding_json(finding, self.promotion(finding)));
        json!({
            "function": results.function,
            "findings": findings.collect_vec(),
            "inputs": results.tally.compared,
            "raised": results.tally.raised,
            "not_compared": results.notes.iter().filter_map(uncompared_json).collect_vec(),
            "never_varied": results.notes.iter().filter_map(never_varied).unique().collect_vec(),
            "nobody_answers": results.tally.nobody_answers,
            "unopposed": results.tally.unopposed,
            "too_slow": results.tally.too_slow,
            "inconclusive": results.tally.inconclusive,
            "why_inconclusive": results.tally.why_inconclusive,
            "coverage": coverage_json(&results.coverage),
            "fuzzing": results.fuzzing,
            "notes": self.notes(),
            "verdict": verdict_word(results.verdict()),
        })
    }

    pub fn text(&self) -> String {
        let results = self.results;
        let mut paragraphs = Vec::new();
        for (finding, number) in results.findings.iter().zip(1..) {
            let promotion = self.promotion(finding);
            paragraphs.push(finding_text(finding, number, self.replay_command, promotion));
        }
        let mut summary = vec![format!("{}: {}", label(&results.function, 100), self.headline())];
        if results.verdict() == DiffVerdict::Agreement {
            summary.extend(coverage_notes(&results.coverage));
        }
        summary.extend(self.notes());
        summary.extend(results.fuzzing.as_ref().map(fuzzing_text));
        paragraphs.push(summary.join("\n"));
        paragraphs.join("\n\n")
    }

    fn headline(&self) -> String {
        let results = self.results;
        let compared = counted(results.tally.compared, "input");
        match results.verdict() {
            DiffVerdict::Agreement => format!("no disagreement in {compared}{}", ending_of_a_pass(&results.coverage)),
            DiffVerdict::Disagreement => format!("{} in {compared}.", counted(results.findings.len(), "finding")),
            DiffVerdict::Inconclusive if results.tally.compared == 0 => {
                "inconclusive: no input could be compared.".to_owned()
            }
            DiffVerdict::Inconclusive if results.has_only_raised() => format!(
                "inconclusive: no call returned, since every file raised on each of {compared}.\n  \
                 help: show a valid call in its docstring or a test, or narrow the inputs with the bounds of a --target"
            ),
            DiffVerdict::Inconclusive => format!("inconclusive: only {compared} could be compared, with no finding."),
        }
    }

    /// Where several searches give the same note, only the last is kept.
    fn notes(&self) -> Vec<String> {
        let mut notes = self.results.notes.iter().map(note_text).collect_vec();
        if self.results.searches > 1 {
            notes = notes.into_iter().rev().unique().collect();
            notes.reverse();
        }
        notes
    }

    /// A finding that doesn't show alone can't be a check.
    fn promotion(&self, finding: &DiffFinding) -> Option<String> {
        if finding.depends_on_order {
            return None;
        }
        let promotion = Promotion {
            target: self.target_folder?,
            input: &finding.input,
            why: if self.results.fuzzing.is_some() { "found by fuzz" } else { "found by diff" },
            files: &self.files.iter().filter_map(|path| path.to_str()).collect_vec(),
            function: self.function,
            needs_an_answer: !self.results.has_reference && !finding.shows_who_is_wrong(),
        };
        Some(promotion.command())
    }
}

fn verdict_word(verdict: DiffVerdict) -> &'static str {
    match verdict {
        DiffVerdict::Agreement => "no_disagreement",
        DiffVerdict::Disagreement => "findings",
        DiffVerdict::Inconclusive => "inconclusive",
    }
}

pub fn written_tests_text(written: &WrittenTests) -> String {
    let path = written.path.display();
    let summary = match written.tests {
        0 => format!("There is no test to write, so {path} was not made."),
        count => format!("Wrote {} to {path}.", counted(count, "test")),
    };
    written.left_out.iter().chain([&summary]).join("\n")
}

fn fuzzing_text(summary: &FuzzSummary) -> String {
    let search = if summary.steered_by == 0 {
        "No coverage steered the search".to_owned()
    } else {
        let calls = counted(summary.executions as usize, "call");
        format!("The coverage of {} steered the search, over {calls}", counted(summary.steered_by, "file"))
    };
    format!("{search}. The corpus holds {}, in {}", counted(summary.corpus_inputs, "input"), summary.corpus)
}
