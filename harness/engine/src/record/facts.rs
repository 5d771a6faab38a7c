//! A row of each table of facts. docs/files.md describes the tables. Text that is empty is undefined.

use nxlab_core::text::word;
use nxlab_stats::{Count, Practice, Use};
use serde::{Deserialize, Serialize};

use super::{Divergence, FailureKind, FuzzFailure, InputFailure, PracticeResults};

pub const VERSIONS: &str = "versions.csv";
pub const FAILURES: &str = "failures.csv";
pub const ANSWERS: &str = "answers.csv";
pub const USES: &str = "practices.csv";
pub const DIVERGENCES: &str = "divergences.csv";
pub const INPUTS: &str = "inputs.csv";
pub const FUZZ_FAILURES: &str = "fuzz_failures.csv";
pub const WITNESSES: &str = "practice_inputs.csv";

/// A row of `failures.csv`, or of `answers.csv`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FailureRow {
    pub version: String,
    pub input: usize,
    /// Another program's file may not say. The answer is then taken to be a value.
    pub kind: Option<AnswerKind>,
    /// The value that the version returned. Equal text means agreement.
    pub output: String,
    /// What ended a call that crashed or timed out.
    pub detail: String,
    /// The names of the checks that the value breaks, separated by spaces.
    pub broken: String,
    /// The message of a crash, or the result of a wrong type. It may differ between runs, so the table leaves it out.
    pub message: String,
}

/// The `kind` of a [`FailureRow`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum AnswerKind {
    /// A value that the reference doesn't give.
    Wrong,
    /// A value, where there is no reference to judge it by.
    Value,
    Crash,
    Timeout,
}

/// A row of `divergences.csv`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DivergenceRow {
    pub version: String,
    pub input: Count,
    pub native: String,
    pub wasm: String,
}

/// A row of `inputs.csv`: an input that a failure or a divergence refers to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InputRow {
    pub problem: String,
    pub input: Count,
    pub arguments: String,
    pub expected: String,
}

/// A row of `fuzz_failures.csv`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FuzzFailureRow {
    pub version: String,
    pub problem: String,
    pub arguments: String,
    pub expected: String,
    /// No figure depends on it, so it is not checked in a file.
    pub kind: String,
    pub output: String,
    pub detail: String,
}

/// A row of `practices.csv`: what one practice did on one live version. docs/metrics.md describes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UseRow {
    pub version: String,
    pub practice: Practice,
    pub used: Use,
}

/// A row of `practice_inputs.csv`: an input on which fuzzing split two peers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WitnessRow {
    pub problem: String,
    pub model: String,
    pub language: String,
    pub arguments: String,
}

impl AnswerKind {
    pub(super) fn from_word(word: &str) -> Option<Self> {
        [Self::Wrong, Self::Value, Self::Crash, Self::Timeout].into_iter().find(|kind| kind.word() == word)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Wrong => "wrong",
            Self::Value => "value",
            Self::Crash => "crash",
            Self::Timeout => "timeout",
        }
    }
}

impl FailureRow {
    pub(crate) fn new(version: &str, failure: &InputFailure, has_reference: bool) -> Self {
        let kind = match failure.kind() {
            FailureKind::Wrong if has_reference => AnswerKind::Wrong,
            FailureKind::Wrong => AnswerKind::Value,
            FailureKind::Crash => AnswerKind::Crash,
            FailureKind::Timeout => AnswerKind::Timeout,
        };
        Self {
            version: version.to_owned(),
            input: failure.input,
            kind: Some(kind),
            output: failure.output.as_deref().unwrap_or_default().to_owned(),
            detail: failure.cause.map_or("", |cause| cause.name()).to_owned(),
            broken: failure.broken.join(" "),
            message: failure.cause.and_then(|cause| cause.explanation()).unwrap_or_default(),
        }
    }
}

impl DivergenceRow {
    pub(crate) fn new(version: &str, divergence: &Divergence) -> Self {
        Self {
            version: version.to_owned(),
            input: Count::Of(divergence.input),
            native: divergence.native.clone(),
            wasm: divergence.wasm.clone(),
        }
    }
}

impl FuzzFailureRow {
    pub(super) fn new(failure: &FuzzFailure) -> Self {
        let (kind, output, detail) = match &failure.answer {
            Ok(output) => (FailureKind::Wrong, output.clone(), ""),
            Err(cause) => (FailureKind::of(cause), String::new(), cause.name()),
        };
        Self {
            version: failure.version.clone(),
            problem: failure.problem.clone(),
            arguments: failure.arguments.clone(),
            expected: failure.expected.clone(),
            kind: word(kind),
            output,
            detail: detail.to_owned(),
        }
    }
}

impl WitnessRow {
    pub(super) fn all(results: &PracticeResults) -> impl Iterator<Item = Self> {
        results.witnesses.iter().map(|input| Self {
            problem: results.problem.clone(),
            model: results.model.clone(),
            language: results.language.clone(),
            arguments: input.to_string(),
        })
    }
}
