//! What became of each candidate, and the verdict that follows.

use std::collections::BTreeMap;

use nxlab_engine::search::Coverage;
use serde::{Deserialize, Serialize};

use super::{Candidate, Counterexample, Disagreement};
use crate::Mode;
use crate::evidence::{Agreement, GateOutcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GateCheck {
    Build,
    EdgeCases,
    Corpus,
    Battery,
    Invariants,
    Substrates,
    Fuzzing,
}

/// Every check is present. One that didn't run is `None`.
pub type CheckResults = BTreeMap<GateCheck, Option<GateCheckResult>>;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct GateCheckResult {
    pub passed: bool,
    /// This is `None` for the build, and for a check that failed.
    pub inputs: Option<usize>,
}

pub struct CandidateResult {
    pub candidate: Candidate,
    pub checks: CheckResults,
    /// How many inputs it was given, with repeats and without fuzzing.
    pub calls: usize,
    pub status: Status,
}

pub enum Status {
    Survives,
    /// There is nothing to run, for this reason.
    Dead(String),
    /// It fails in the tier that this mode adds.
    Fails(Mode, Box<Counterexample>),
    /// A check couldn't run on it, for this reason.
    Unjudged(String),
}

/// The result of one gate run.
#[derive(Default)]
pub struct Selection {
    pub candidates: Vec<CandidateResult>,
    /// The number of distinct inputs that every survivor answered.
    pub inputs: usize,
    pub disagreements: Vec<Disagreement>,
    /// This says why no candidate could be judged, if so.
    pub obstacle: Option<String>,
    /// There is one for each survivor.
    pub coverage: Vec<Coverage>,
    pub notes: Vec<String>,
}

impl GateCheck {
    const ALL: [Self; 7] =
        [Self::Build, Self::EdgeCases, Self::Corpus, Self::Battery, Self::Invariants, Self::Substrates, Self::Fuzzing];
}

impl CandidateResult {
    pub(super) fn new(candidate: &Candidate) -> Self {
        let checks = GateCheck::ALL.map(|check| (check, None)).into();
        Self { candidate: candidate.clone(), checks, calls: 0, status: Status::Survives }
    }

    pub fn survives(&self) -> bool {
        matches!(self.status, Status::Survives)
    }

    pub(crate) fn failed_check(&self) -> Option<GateCheck> {
        let (check, _) = self.checks.iter().find(|(_, result)| result.is_some_and(|result| !result.passed))?;
        Some(*check)
    }

    /// A check of no inputs hasn't run.
    pub(super) fn passes(&mut self, check: GateCheck, inputs: Option<usize>) {
        let result = if inputs == Some(0) { None } else { Some(GateCheckResult { passed: true, inputs }) };
        self.checks.insert(check, result);
    }

    pub(super) fn fails(&mut self, check: GateCheck, status: Status) {
        self.checks.insert(check, Some(GateCheckResult { passed: false, inputs: None }));
        self.status = status;
    }

    pub(super) fn leave_unjudged(&mut self, reason: impl ToString) {
        self.status = Status::Unjudged(reason.to_string());
    }

    fn failed_tier(&self) -> Option<Mode> {
        match self.status {
            Status::Dead(_) => Some(Mode::Light),
            Status::Fails(tier, _) => Some(tier),
            Status::Survives | Status::Unjudged(_) => None,
        }
    }

    fn has_failed(&self) -> bool {
        self.failed_tier().is_some()
    }
}

impl Selection {
    /// The result of a run in which no candidate could be judged.
    pub fn hindered(obstacle: impl ToString) -> Self {
        Self { obstacle: Some(obstacle.to_string()), ..Self::default() }
    }

    pub fn survivors(&self) -> impl Iterator<Item = &CandidateResult> {
        self.candidates.iter().filter(|result| result.survives())
    }

    /// The outcome where one survivor is enough.
    pub fn outcome(&self) -> GateOutcome {
        if self.survivors().next().is_some() {
            GateOutcome::Pass
        } else if self.obstacle.is_none() && self.candidates.iter().all(CandidateResult::has_failed) {
            GateOutcome::Fail
        } else {
            GateOutcome::Inconclusive
        }
    }

    /// The outcome where every candidate must survive.
    pub fn outcome_for_all(&self) -> GateOutcome {
        if self.candidates.iter().any(CandidateResult::has_failed) {
            GateOutcome::Fail
        } else if self.candidates.iter().all(CandidateResult::survives) {
            self.outcome()
        } else {
            GateOutcome::Inconclusive
        }
    }

    /// The tiers that discarded a candidate.
    pub fn catching_tiers(&self) -> Vec<Mode> {
        let discarded_one = |&tier: &Mode| self.candidates.iter().any(|result| result.failed_tier() == Some(tier));
        Mode::ALL.into_iter().filter(discarded_one).collect()
    }

    /// Whether the dear tiers bore out the cheap one, and the survivors each other.
    pub fn agreement(&self) -> Option<Agreement> {
        let is_overturned = self.catching_tiers().iter().any(|&tier| tier > Mode::Light);
        match self.outcome() {
            GateOutcome::Inconclusive | GateOutcome::Bypass => None,
            GateOutcome::Pass if !self.disagreements.is_empty() => Some(Agreement::No),
            GateOutcome::Pass if is_overturned => Some(Agreement::Partial),
            GateOutcome::Fail if is_overturned => Some(Agreement::No),
            GateOutcome::Pass | GateOutcome::Fail => Some(Agreement::Yes),
        }
    }
}
