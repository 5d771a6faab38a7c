//! The library's `diff`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use nxlab_core::error::{Error, Result};
use nxlab_engine::diff::{
    self as engine, DEFAULT_DIFF_INPUTS, DEFAULT_SEARCH_SECONDS, DiffFinding, DiffRequest, MAX_SEARCH_SECONDS,
    SearchKind, ShownKind, VersionAnswer,
};
use nxlab_engine::experiment::DEFAULT_SEED;
use nxlab_engine::search::Coverage;
use nxlab_exec::language::Platform;
use nxlab_exec::machine::Machine;
use nxlab_report::findings::{note_text, unreached_text};

use crate::options::{BOTH_SUBSTRATES, Substrate, collecting_warnings, platforms};

/// Which files to compare, and how. Start from [`DiffOptions::new`], and set the fields that should differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DiffOptions {
    /// The implementations: `.rs`, `.py` or `.js` files. One alone is compared across substrates.
    pub files: Vec<PathBuf>,
    /// The function to compare, where the files define several.
    pub function: Option<String>,
    /// A target's folder or a built-in's name, which gives the types, bounds, edge cases and checks.
    pub target: Option<PathBuf>,
    /// The types, where the files declare none, in Python's syntax: `(n: int, s: str) -> str`.
    pub signature: Option<String>,
    /// Floats within this share of each other, or of 1, agree. By default it is the target's, or else none.
    pub tolerance: Option<f64>,
    /// How many random inputs to draw. By default it is 10,000.
    pub inputs: usize,
    /// The search stops after this long, even with inputs left. By default it is 60.
    pub seconds: u64,
    /// Another seed gives other inputs.
    pub seed: u64,
    /// Both by default. Then, among several files, a script that differs only on Wasm gets a warning.
    pub substrates: Vec<Substrate>,
    /// How many files are built and run at once. By default it is one for each core.
    pub jobs: Option<NonZeroUsize>,
}

impl DiffOptions {
    /// The defaults of `nxlab diff FILE...`.
    pub fn new(files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self {
            files: files.into_iter().map(Into::into).collect(),
            function: None,
            target: None,
            signature: None,
            tolerance: None,
            inputs: DEFAULT_DIFF_INPUTS as usize,
            seconds: DEFAULT_SEARCH_SECONDS,
            seed: DEFAULT_SEED,
            substrates: BOTH_SUBSTRATES.to_vec(),
            jobs: None,
        }
    }

    fn request(&self) -> Result<DiffRequest> {
        if let Some(share) = self.tolerance.filter(|share| !(0.0..1.0).contains(share)) {
            let advice = "give a number from 0 to below 1, such as 1e-9";
            return Err(Error::input("tolerance", format!("it can't be {share}"), advice));
        }
        if !(1..=MAX_SEARCH_SECONDS).contains(&self.seconds) {
            let advice = format!("give a number from 1 to {MAX_SEARCH_SECONDS}");
            return Err(Error::input("seconds", format!("it can't be {}", self.seconds), advice));
        }
        if self.signature.is_some() && self.target.is_some() {
            return Err(Error::input("signature", "the target gives the types already", "set only one of the two"));
        }
        Ok(DiffRequest {
            function: self.function.clone(),
            target: self.target.clone(),
            signature: self.signature.clone(),
            tolerance: self.tolerance,
            search: SearchKind::Random { inputs: self.inputs },
            seed: self.seed,
            seconds: self.seconds,
            platforms: if self.substrates == BOTH_SUBSTRATES { None } else { Some(platforms(&self.substrates)?) },
            machine: Machine { jobs: self.jobs, ..Machine::default() },
            ..DiffRequest::new(self.files.clone())
        })
    }
}

/// What a comparison found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diff {
    pub verdict: DiffVerdict,
    /// One for each way in which the files disagree, with the smallest input first.
    pub findings: Vec<Finding>,
    /// How many inputs were compared.
    pub inputs: usize,
    /// What qualifies the verdict, such as inputs that could not be compared, and lines that never ran.
    pub warnings: Vec<String>,
}

/// Whether the files disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DiffVerdict {
    /// They agree on every input that was compared. They may still be wrong alike.
    NoDisagreement,
    /// There is at least one finding.
    Findings,
    /// There is no finding, but nothing could be compared. That is no pass.
    Inconclusive,
}

/// An input on which the files disagree, or break a check of the target.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The arguments as a JSON array, shrunk as far as the search could.
    pub input: String,
    /// One for each file on each substrate that ran the input.
    pub answers: Vec<Answer>,
}

/// What one file did on one input.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// The file's path, as it was given.
    pub version: String,
    pub substrate: Substrate,
    pub outcome: Outcome,
    /// The arguments that the call changed, as a JSON object, if it changed any.
    pub leaves: Option<String>,
    /// The names of the target's checks that its value breaks.
    pub broken: Vec<String>,
}

/// How a call ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Outcome {
    /// It returned this, as JSON.
    Value(String),
    /// It gave no value of the declared type. The text is its message, or what ended it.
    Crash(String),
    /// It ran out of time.
    Timeout,
}

pub fn diff(options: &DiffOptions) -> Result<Diff> {
    let request = options.request()?;
    let (results, mut warnings) = collecting_warnings(|listener| engine::diff(&request, listener))?;
    warnings.extend(results.notes.iter().map(note_text));
    if results.verdict() == engine::DiffVerdict::Agreement {
        let unreached: Vec<_> = results.coverage.iter().flat_map(Coverage::unreached).collect();
        warnings.extend(unreached_text(&unreached).map(|lines| format!("Never ran: {lines}.")));
    }
    let verdict = match results.verdict() {
        engine::DiffVerdict::Agreement => DiffVerdict::NoDisagreement,
        engine::DiffVerdict::Disagreement => DiffVerdict::Findings,
        engine::DiffVerdict::Inconclusive => DiffVerdict::Inconclusive,
    };
    let findings = results.findings.into_iter().map(finding).collect();
    Ok(Diff { verdict, findings, inputs: results.tally.compared, warnings })
}

fn finding(found: DiffFinding) -> Finding {
    Finding { input: found.input.to_string(), answers: found.answers.into_iter().map(answer).collect() }
}

fn answer(given: VersionAnswer) -> Answer {
    let substrate = match given.substrate {
        Platform::Native => Substrate::Native,
        Platform::Wasm => Substrate::Wasm,
    };
    let outcome = match given.answer.kind {
        ShownKind::Value => Outcome::Value(given.answer.value.to_string()),
        ShownKind::Timeout => Outcome::Timeout,
        ShownKind::Crash => Outcome::Crash(given.answer.detail.unwrap_or_default()),
    };
    let leaves = given.answer.leaves.map(|arguments| arguments.to_string());
    let broken = given.broken.into_iter().map(|broken| broken.check).collect();
    Answer { version: given.version, substrate, outcome, leaves, broken }
}
