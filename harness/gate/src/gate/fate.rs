//! What became of each candidate, and the verdict that follows.

use std::collections::BTreeMap;

use nxlab_core::value::Value;
use nxlab_engine::search::Answer;
use serde::{Deserialize, Serialize};

use super::{Candidate, Counterexample};
use crate::Mode;
use crate::evidence::{Agreement, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Build,
    EdgeCases,
    Corpus,
    Battery,
    Invariants,
    Substrates,
    Fuzzing,
}

/// Every check is present. One that didn't run is `None`.
pub type Checks = BTreeMap<Check, Option<Checked>>;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Checked {
    pub passed: bool,
    /// `None` for the build, and for a check that failed.
    pub inputs: Option<usize>,
}

pub struct CandidateResult {
    pub candidate: Candidate,
    pub checks: Checks,
    /// How many inputs it was given, with repeats and without fuzzing.
    pub calls: usize,
    pub standing: Status,
}

pub enum Status {
    Survives,
    Dead(String),
    /// In the tier that this mode adds.
    Fails(Mode, Box<Counterexample>),
    /// A check couldn't run on it, for this reason.
    Unjudged(String),
}

/// Among survivors, where no reference can rule.
pub struct Disagreement {
    pub input: Value,
    /// By the candidate's name.
    pub answers: Vec<(String, Answer)>,
}

#[derive(Default)]
pub struct Selection {
    pub fates: Vec<CandidateResult>,
    /// The distinct ones that every survivor answered.
    pub inputs: usize,
    pub disagreements: Vec<Disagreement>,
    /// Why nobody could be judged.
    pub obstacle: Option<String>,
    pub notes: Vec<String>,
}

impl Check {
    const ALL: [Self; 7] =
        [Self::Build, Self::EdgeCases, Self::Corpus, Self::Battery, Self::Invariants, Self::Substrates, Self::Fuzzing];
}

impl CandidateResult {
    pub fn new(candidate: &Candidate) -> Self {
        let checks = Check::ALL.map(|check| (check, None)).into();
        Self { candidate: candidate.clone(), checks, calls: 0, standing: Status::Survives }
    }

    pub fn survives(&self) -> bool {
        matches!(self.standing, Status::Survives)
    }

    /// A check of no inputs hasn't run.
    pub fn passes(&mut self, check: Check, inputs: Option<usize>) {
        self.checks.insert(check, (inputs != Some(0)).then_some(Checked { passed: true, inputs }));
    }

    pub fn fails(&mut self, check: Check, standing: Status) {
        self.checks.insert(check, Some(Checked { passed: false, inputs: None }));
        self.standing = standing;
    }

    pub fn failed_check(&self) -> Option<Check> {
        self.checks.iter().find(|(_, own)| own.is_some_and(|own| !own.passed)).map(|(check, _)| *check)
    }

    fn fell_in(&self) -> Option<Mode> {
        match self.standing {
            Status::Dead(_) => Some(Mode::Light),
            Status::Fails(tier, _) => Some(tier),
            Status::Survives | Status::Unjudged(_) => None,
        }
    }
}

impl Selection {
    pub fn hindered(obstacle: impl ToString) -> Self {
        Self { obstacle: Some(obstacle.to_string()), ..Self::default() }
    }

    pub fn survivors(&self) -> impl Iterator<Item = &CandidateResult> {
        self.fates.iter().filter(|fate| fate.survives())
    }

    pub fn outcome(&self) -> Outcome {
        if self.survivors().next().is_some() {
            Outcome::Pass
        } else if self.obstacle.is_none() && self.fates.iter().all(|fate| fate.fell_in().is_some()) {
            Outcome::Fail
        } else {
            Outcome::Inconclusive
        }
    }

    /// Where one survivor isn't enough.
    pub fn outcome_for_all(&self) -> Outcome {
        match self.outcome() {
            _ if self.fates.iter().any(|fate| fate.fell_in().is_some()) => Outcome::Fail,
            Outcome::Pass if !self.fates.iter().all(CandidateResult::survives) => Outcome::Inconclusive,
            outcome => outcome,
        }
    }

    /// The tiers that discarded a candidate.
    pub fn catching_tiers(&self) -> Vec<Mode> {
        Mode::ALL.into_iter().filter(|&tier| self.fates.iter().any(|fate| fate.fell_in() == Some(tier))).collect()
    }

    /// Whether the dear tiers bore out the cheap one, and the survivors each other.
    pub fn agreement(&self) -> Option<Agreement> {
        let is_overturned = self.catching_tiers().iter().any(|&tier| tier > Mode::Light);
        Some(match (self.outcome(), is_overturned) {
            (Outcome::Inconclusive | Outcome::Bypass, _) => return None,
            (Outcome::Pass, _) if !self.disagreements.is_empty() => Agreement::No,
            (Outcome::Pass, true) => Agreement::Partial,
            (Outcome::Fail, true) => Agreement::No,
            (_, false) => Agreement::Yes,
        })
    }
}
