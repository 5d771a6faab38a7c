//! The run folder: facts in, facts out. Verdicts are derived from these by `measure`.

mod analysis;
mod constants;
mod facts;
mod folder;
mod manifest;
mod matrix;
mod saved;
mod uses;

use serde::Serialize;

pub use analysis::{Choices, numbered_folder, write_analysis};
pub use constants::Constants;
pub use facts::FALLS;
pub use folder::RunFolder;
pub use manifest::{BatteryFacts, FuzzFacts, Manifest, Plan, Provenance, differing};
pub use matrix::{Entry, Matrix, Miss, Rule, tidy};
pub use saved::saved_inputs;
pub use uses::{Practice, USES, Use, WITNESSES, Workshop};

use crate::files::sha256;
use crate::language::Cause;
use crate::substrate;
use crate::value::Value;

const MOST_OUTPUT_BYTES: usize = 1024;
const OUTPUT_PREFIX_BYTES: usize = 200;

#[derive(Default)]
pub struct Record {
    pub versions: Vec<Version>,
    pub inputs: Vec<NotedInput>,
    /// `None` without `--fuzz`.
    pub falls: Option<Vec<Fall>>,
    /// `None` without `--practices`.
    pub workshops: Option<Vec<Workshop>>,
}

/// One attempt.
#[derive(Clone, Debug, Default)]
pub struct Version {
    pub name: String,
    pub problem: String,
    pub tier: Option<u8>,
    pub model: String,
    pub rank: Option<f64>,
    pub language: String,
    pub framing: Option<String>,
    pub sample: u32,
    /// Of its reply, in the generator's money.
    pub generation_cost: Option<f64>,
    /// `None` for a live version. A dead one has no failures or divergences.
    pub cause: Option<Cause>,
    pub inputs: usize,
    pub has_reference: bool,
    /// Whether its target has checks that judge an answer.
    pub is_checked: bool,
    /// `None` unless it passed the battery, and was then fuzzed.
    pub fell_to_the_fuzzer: Option<bool>,
    /// In order of input. With no reference: its answers where the versions split, or one of them breaks a check.
    pub failures: Vec<Failure>,
    pub divergences: Vec<Divergence>,
    /// Inputs on which one substrate answered and the other hit a limit. `None` with one substrate.
    pub limits: Option<usize>,
    /// Inputs that a native backstop decided, where fuel would have been repeatable.
    pub backstops: usize,
    /// Inputs whose answer changed when they were run in another order.
    pub unstable: usize,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub input: usize,
    pub kind: FailureKind,
    /// For a wrong value: equal text means agreement.
    pub output: Option<String>,
    /// For a crash or a time-out: what ended the call.
    pub detail: Option<&'static str>,
    /// The checks that the value breaks.
    pub broken: Vec<String>,
}

/// An input from the fuzzer, on which a version that passed the battery fails.
pub struct Fall {
    pub version: String,
    pub problem: String,
    pub input: Value,
    pub expected: Value,
    pub answer: Result<Value, substrate::Failure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    Wrong,
    Crash,
    Timeout,
}

#[derive(Clone, Debug, Serialize, serde::Deserialize)]
pub struct Divergence {
    pub input: usize,
    pub native: String,
    pub wasm: String,
}

/// An input that a failure or a divergence refers to.
pub struct NotedInput {
    pub problem: String,
    pub input: usize,
    pub arguments: String,
    pub expected: Option<String>,
}

impl FailureKind {
    pub fn of(failure: &substrate::Failure) -> Self {
        if failure.is_timeout() { Self::Timeout } else { Self::Crash }
    }
}

impl Version {
    pub fn is_live(&self) -> bool {
        self.cause.is_none()
    }
}

/// A value as the tables hold it: JSON, or past 1 KB a prefix and a hash.
pub fn output_text(value: &Value) -> String {
    let json = value.to_string();
    if json.len() <= MOST_OUTPUT_BYTES {
        return json;
    }
    format!("{}…sha256:{}", &json[..json.floor_char_boundary(OUTPUT_PREFIX_BYTES)], sha256(&json))
}
