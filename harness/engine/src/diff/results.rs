//! What `diff` and `fuzz` found, as values that outlive the search.

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::problem::Problem;
use nxlab_exec::language::Platform;
use nxlab_exec::substrate::read_outcome;
use serde::Serialize;
use serde_json::Value as Json;

use super::notes::UNREPEATABLE;
use super::{DiffNote, FindingTests, ShownAnswer, notes};
use crate::battery::Breach;
use crate::judge::{FindingSignature, Observation};
use crate::search::{
    BuiltVersion, Comparator, Coverage, FindingCollector, FuzzSummary, Guide, InputTally, SearchFinding,
};

pub struct DiffResults {
    /// The name of the function that was compared.
    pub function: String,
    /// Whether the target has a reference, which can say who is wrong. It need not have been compared.
    pub has_reference: bool,
    /// An exact comparison makes one search for each file. Any other makes one in all.
    pub searches: usize,
    /// Within each search, the finding with the smallest input comes first.
    pub findings: Vec<DiffFinding>,
    pub tally: InputTally,
    /// This is `None` unless the fuzzer was asked for.
    pub fuzzing: Option<FuzzSummary>,
    /// There is one for each version, unless the user chose the input.
    pub coverage: Vec<Coverage>,
    pub notes: Vec<DiffNote>,
    pub tests: FindingTests,
    /// Whether a pass needs a call that returned. Random inputs that are all rejected have tested next to nothing.
    pub(super) needs_a_result: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiffVerdict {
    /// No disagreement was seen. That doesn't make any version right.
    Agreement,
    Disagreement,
    /// There is no finding, but no input was compared or some were inconclusive.
    Inconclusive,
}

/// One finding, on the smallest input that was seen to show it.
#[derive(Clone, Debug)]
pub struct DiffFinding {
    /// The array of arguments.
    pub input: Json,
    /// The same as a call, for people to read.
    pub call: String,
    pub kind: FindingKind,
    /// There is one for each version on each substrate that ran the input, with the measured substrate first.
    pub answers: Vec<VersionAnswer>,
    /// How many of the inputs compared showed it.
    pub inputs: usize,
    /// Whether it showed after other calls, and doesn't alone.
    pub depends_on_order: bool,
    /// Whether no simpler input that was tried shows it, and none was left untried.
    pub is_minimal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    /// The answers differ.
    Split,
    /// The answers differ only in the last digits of floats.
    Rounding,
    /// The answers agree, and break a check of the target.
    BrokenCheck,
    /// No version answers an input that the target promises an answer to.
    NoAnswer,
}

/// What one version did on one substrate.
#[derive(Clone, Debug)]
pub struct VersionAnswer {
    /// The version's name, which is its file.
    pub version: String,
    pub substrate: Platform,
    pub answer: ShownAnswer,
    pub broken: Vec<BrokenCheck>,
}

#[derive(Clone, Debug)]
pub struct BrokenCheck {
    pub check: String,
    /// Only a relation has one.
    pub varied: Option<VariedCall>,
}

/// The second call that a relation makes.
#[derive(Clone, Debug)]
pub struct VariedCall {
    pub input: Json,
    pub call: String,
    pub answer: ShownAnswer,
}

impl DiffResults {
    pub fn verdict(&self) -> DiffVerdict {
        if !self.findings.is_empty() {
            DiffVerdict::Disagreement
        } else if self.tally.compared == 0 || self.tally.inconclusive > 0 || self.has_only_raised() {
            DiffVerdict::Inconclusive
        } else {
            DiffVerdict::Agreement
        }
    }

    /// Whether inputs were compared, but no call got as far as a result.
    pub fn has_only_raised(&self) -> bool {
        self.needs_a_result && self.tally.compared > 0 && self.tally.raised == self.tally.compared
    }

    pub(super) fn empty(problem: &Problem) -> Self {
        Self {
            function: problem.signature.function.clone(),
            has_reference: problem.reference().is_some(),
            searches: 0,
            findings: Vec::new(),
            tally: InputTally::default(),
            fuzzing: None,
            coverage: Vec::new(),
            notes: Vec::new(),
            tests: FindingTests::default(),
            needs_a_result: false,
        }
    }

    pub(super) fn of_search(collector: &FindingCollector, found: Vec<SearchFinding>) -> Result<Self> {
        let comparator = collector.comparator;
        let left_out = collector.distinct_findings() - found.len();
        let mut tally = collector.tally.clone();
        let mut findings = Vec::new();
        let mut notes = notes::on_the_inputs(collector);
        for finding in found {
            if !finding.is_chance(comparator)? {
                findings.push(finding);
                continue;
            }
            tally.compared -= finding.inputs;
            tally.inconclusive += finding.inputs;
            tally.why_inconclusive.get_or_insert(UNREPEATABLE.to_owned());
            notes.push(notes::on_chance(&finding, collector));
        }
        let tests = FindingTests::new(&findings, comparator);
        let has_only_effects = findings.iter().any(|finding| differ_only_in_effects(finding, comparator));
        let findings = findings.iter().map(|finding| DiffFinding::new(finding, comparator)).collect_vec();
        if has_only_effects {
            notes.push(DiffNote::OnlyEffectsDiffer);
        }
        for version in &comparator.versions {
            if let Some(reason) = version.program.obstacle.clone() {
                notes.push(DiffNote::OneSubstrate { version: version.name().to_owned(), reason });
            }
        }
        if left_out > 0 {
            notes.push(DiffNote::FindingsLeftOut { count: left_out });
        }
        if comparator.judge.policy.last_peer_is_exact {
            notes.push(DiffNote::ExactArithmetic);
        } else if findings.iter().any(|finding| finding.kind == FindingKind::Rounding) {
            notes.push(DiffNote::ToleranceWouldHelp);
        }
        Ok(Self { searches: 1, findings, tally, notes, tests, ..Self::empty(comparator.problem()) })
    }

    pub(super) fn add_what_it_reached(&mut self, guide: &Guide) {
        self.coverage = guide.coverage();
        if self.findings.is_empty() && guide.has_avoided_slow_sizes() {
            self.notes.push(DiffNote::SlowSizesAvoided);
        }
    }

    /// Adds the results of a further search.
    pub(super) fn add(&mut self, other: Self) {
        self.searches += other.searches;
        self.findings.extend(other.findings);
        self.tally.add(other.tally);
        self.coverage.extend(other.coverage);
        self.notes.extend(other.notes);
        self.tests.add(other.tests);
        if self.fuzzing.is_none() {
            self.fuzzing = other.fuzzing;
        }
    }
}

fn differ_only_in_effects(finding: &SearchFinding, comparator: &Comparator) -> bool {
    let answers = finding.comparison.observations.iter().map(|observation| observation.measured.as_ref().ok());
    let Some(answers) = answers.collect::<Option<Vec<_>>>() else { return false };
    let equality = comparator.problem().equality;
    let mut pairs = answers.iter().tuple_windows();
    pairs.clone().all(|(a, b)| equality.equal(a.result(), b.result())) && pairs.any(|(a, b)| !equality.equal(a, b))
}

impl DiffFinding {
    /// Whether it needs no reference to say who is wrong: a version gives no value, breaks a check, or differs from
    /// itself.
    pub fn shows_who_is_wrong(&self) -> bool {
        let one_fails = self.answers.iter().any(|given| given.answer.is_a_failure() || !given.broken.is_empty());
        let mut neighbours = self.answers.iter().tuple_windows();
        one_fails || neighbours.any(|(a, b)| a.version == b.version && a.answer.value != b.answer.value)
    }

    fn new(finding: &SearchFinding, comparator: &Comparator) -> Self {
        let kind = match finding.signature {
            FindingSignature::Split { only_by_rounding: true, .. } => FindingKind::Rounding,
            FindingSignature::Split { .. } => FindingKind::Split,
            FindingSignature::Breach(_) => FindingKind::BrokenCheck,
            FindingSignature::NobodyAnswers { .. } => FindingKind::NoAnswer,
        };
        let mut answers = Vec::new();
        for (version, observation) in comparator.versions.iter().zip(&finding.comparison.observations) {
            answers.extend(answers_of(version, observation, comparator.problem()));
        }
        let signature = &comparator.problem().signature;
        Self {
            input: signature.input_json(&finding.comparison.input),
            call: signature.call_text(&finding.comparison.input),
            kind,
            answers,
            inputs: finding.inputs,
            depends_on_order: finding.depends_on_order,
            is_minimal: finding.is_minimal,
        }
    }
}

/// One version's answer on each substrate that ran the input.
fn answers_of(version: &BuiltVersion, observation: &Observation, problem: &Problem) -> Vec<VersionAnswer> {
    // Where fuel runs out on Wasm, nothing runs natively.
    let ran_only_on_wasm = observation.on_wasm.is_none() && version.program.on_wasm.is_some();
    let mut answers = vec![VersionAnswer {
        version: version.name().to_owned(),
        substrate: if ran_only_on_wasm { Platform::Wasm } else { version.program.platform },
        answer: ShownAnswer::new(&observation.measured, &problem.signature),
        broken: observation.breaches.iter().map(|breach| BrokenCheck::new(breach, problem)).collect(),
    }];
    if let Some(on_wasm) = &observation.on_wasm {
        answers.push(VersionAnswer {
            version: version.name().to_owned(),
            substrate: Platform::Wasm,
            answer: ShownAnswer::new(on_wasm, &problem.signature),
            broken: Vec::new(),
        });
    }
    answers
}

impl BrokenCheck {
    fn new(breach: &Breach, problem: &Problem) -> Self {
        let varied = breach.varied.as_ref().map(|(input, outcome)| VariedCall {
            input: problem.signature.input_json(input),
            call: problem.signature.call_text(input),
            answer: ShownAnswer::new(&read_outcome(outcome, problem), &problem.signature),
        });
        Self { check: breach.check.clone(), varied }
    }
}
