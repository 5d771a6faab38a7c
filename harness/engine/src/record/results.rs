//! What a run found, as it holds it in memory. The rows that grow with the battery are on disk.

use std::rc::Rc;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use nxlab_core::files::sha256;
use nxlab_core::problem::Signature;
use nxlab_core::spill::SpillFile;
use nxlab_core::value::Value;
use nxlab_exec::language::Cause;
use nxlab_exec::substrate;
use nxlab_stats::{Miss, Practice, Use};
use serde::{Deserialize, Serialize};

use super::{DivergenceRow, FailingExample, FailureRow, InputRow, SampleVerdict, SpilledPart};
use crate::judge::Fault;

const MAX_OUTPUT_BYTES: usize = 1024;
const OUTPUT_PREFIX_BYTES: usize = 200;

pub struct Record {
    /// Holds the rows of the tables that grow with the battery.
    pub(super) spill: Arc<SpillFile>,
    pub versions: Vec<VersionRecord>,
    pub input_rows: Vec<SpilledPart<InputRow>>,
    /// It is `None` without `--fuzz`.
    pub fuzz_failures: Option<Vec<FuzzFailure>>,
    /// It is `None` without `--practices`.
    pub practice_results: Option<Vec<PracticeResults>>,
}

/// What a run found of one version.
#[derive(Clone, Debug, Default)]
pub struct VersionRecord {
    pub name: String,
    pub problem: String,
    pub tier: Option<u8>,
    pub model: String,
    pub rank: Option<f64>,
    pub language: String,
    pub framing: Option<String>,
    pub sample: u32,
    /// What its reply cost, in the generator's money.
    pub generation_cost: Option<f64>,
    /// It is `None` for a live version. A dead one has no failures or divergences.
    pub cause: Option<Cause>,
    /// It is known only for a version that died because it rarely returns.
    pub time_outs_before_death: Option<usize>,
    pub inputs: usize,
    pub has_reference: bool,
    /// Whether its target has checks that judge an answer.
    pub is_checked: bool,
    /// It is `None` unless the version passed the battery, and was then fuzzed.
    pub failed_under_fuzzing: Option<bool>,
    pub failures: Failures,
    pub failure_rows: Vec<SpilledPart<FailureRow>>,
    pub smallest_failures: Vec<FailingExample>,
    pub divergences: usize,
    pub divergence_rows: Vec<SpilledPart<DivergenceRow>>,
    pub smallest_divergences: Vec<FailingExample>,
    /// The message of its first panic or exception.
    pub first_panic: Option<String>,
    /// On how many inputs one substrate answered and the other hit a limit. It is `None` with one substrate.
    pub limits: Option<usize>,
    /// How many answers changed when the inputs were run in another order. A benchmark's are run only once.
    pub unstable: Option<usize>,
    /// Only a benchmark's sample has this.
    pub verdict: Option<SampleVerdict>,
    pub notes: Vec<String>,
}

/// What is known of a version's failures without their rows. With no reference, these are its answers where the
/// versions split, or one of them breaks a check.
#[derive(Clone, Debug, Default)]
pub struct Failures {
    pub count: usize,
    pub time_outs: usize,
    /// At how many it imports a package that it can't have.
    pub missing_packages: usize,
    pub breaking_a_check: usize,
    /// How many come with the message of a crash, or with a result of the wrong type.
    pub with_a_message: usize,
    /// How many a native backstop decided, where fuel would have been repeatable.
    pub backstops: usize,
    /// Whether any is a crash or a time-out, or breaks an invariant or a relation.
    pub fail_a_property_test: bool,
    /// The failures among the written inputs and the next batch's worth, which is where practices choose their tests.
    pub early: FixedBitSet,
    pub early_time_outs: FixedBitSet,
    /// There is one for each way in which its problem's versions split.
    pub misses: Vec<Miss>,
}

/// One version's failure on one input.
#[derive(Clone, Debug)]
pub struct InputFailure<'a> {
    pub input: usize,
    /// The text of a wrong value. Equal text means agreement.
    pub output: Option<Rc<str>>,
    /// What ended a call that crashed or timed out.
    pub cause: Option<&'a substrate::Failure>,
    /// The checks that the value breaks.
    pub broken: &'a [String],
}

/// An input from the fuzzer, on which a version that passed the battery fails.
pub struct FuzzFailure {
    pub version: String,
    pub problem: String,
    /// This and the answers are JSON, as the tables hold it.
    pub arguments: String,
    pub expected: String,
    pub answer: Result<String, substrate::Failure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    Wrong,
    Crash,
    Timeout,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Divergence {
    pub input: usize,
    pub native: String,
    pub wasm: String,
}

/// What the practices did for one problem, model and language.
pub struct PracticeResults {
    pub problem: String,
    pub model: String,
    pub language: String,
    /// Each use comes with its version's name.
    pub uses: Vec<(String, Practice, Use)>,
    /// The inputs on which fuzzing split two peers.
    pub witnesses: Vec<serde_json::Value>,
    /// How long each practice takes for one function.
    pub seconds: Vec<(Practice, f64)>,
}

impl Record {
    pub fn new(spill: SpillFile) -> Self {
        Self {
            spill: spill.into(),
            versions: Vec::new(),
            input_rows: Vec::new(),
            fuzz_failures: None,
            practice_results: None,
        }
    }
}

impl Failures {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Adds the failures of another batch, which has no `misses` of its own.
    pub fn add(&mut self, more: &Self) {
        self.count += more.count;
        self.time_outs += more.time_outs;
        self.missing_packages += more.missing_packages;
        self.breaking_a_check += more.breaking_a_check;
        self.with_a_message += more.with_a_message;
        self.backstops += more.backstops;
        self.fail_a_property_test |= more.fail_a_property_test;
        self.early.union_with(&more.early);
        self.early_time_outs.union_with(&more.early_time_outs);
    }
}

impl InputFailure<'_> {
    pub fn kind(&self) -> FailureKind {
        self.cause.map_or(FailureKind::Wrong, FailureKind::of)
    }
}

impl FailureKind {
    pub fn of(failure: &substrate::Failure) -> Self {
        if Fault::of_failure(failure) == Fault::Timeout { Self::Timeout } else { Self::Crash }
    }
}

impl VersionRecord {
    pub fn is_live(&self) -> bool {
        self.cause.is_none()
    }
}

/// A value as the tables hold it: JSON, or past 1 KB a prefix and a hash.
pub fn output_text(answer: &Value, signature: &Signature) -> String {
    let json = signature.answer_json(answer).to_string();
    if json.len() <= MAX_OUTPUT_BYTES {
        return json;
    }
    format!("{}…sha256:{}", &json[..json.floor_char_boundary(OUTPUT_PREFIX_BYTES)], sha256(&json))
}
