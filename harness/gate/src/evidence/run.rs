//! One gate run, as the evidence store holds it.

use std::time::Duration;

use jiff::Timestamp;
use nxlab_core::error::Result;
use serde::{Deserialize, Serialize};

use crate::clock::now;
use crate::gate::{Selection, Status};
use crate::{Assessment, Mode, Risk};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GateOutcome {
    Pass,
    Fail,
    Inconclusive,
    Bypass,
}

/// Whether the dear tiers bore out the cheap one, and the survivors each other.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Agreement {
    Yes,
    Partial,
    No,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MarkKind {
    /// A person went against the verdict.
    Override,
    /// The gate failed code that was right.
    FalsePositive,
    /// The gate passed code that was wrong.
    FalseNegative,
    /// This takes back the run's earlier marks.
    Clear,
}

/// What a person later learned of a run.
#[derive(Clone, Serialize)]
pub struct Mark {
    pub mark: MarkKind,
    #[serde(serialize_with = "as_text")]
    pub at: Timestamp,
    pub why: String,
}

#[derive(Clone, Serialize)]
pub struct GateRun {
    /// Runs are numbered from 1, in order of starting. One that hasn't been saved has 0.
    pub id: usize,
    #[serde(serialize_with = "as_text")]
    pub at: Timestamp,
    pub target: String,
    /// A bypass has no time, and nor has a run that hasn't ended.
    pub seconds: Option<f64>,
    pub mode: Mode,
    pub risk: Risk,
    pub agreement: Option<Agreement>,
    pub outcome: GateOutcome,
    /// There is no cost where no model was asked, or its price is unknown.
    pub cost: Option<f64>,
    pub tier: Option<u8>,
    pub lambda: Option<f64>,
    pub generator: Option<String>,
    pub candidates: Option<usize>,
    pub survivors: Option<usize>,
    /// The tiers that discarded a candidate, each named for the mode that adds it.
    pub caught_by: Vec<Mode>,
    pub note: Option<String>,
    /// The hashes of the candidates that had a counterexample.
    #[serde(skip)]
    pub refuted: Vec<String>,
    /// The marks that have not been cleared.
    pub marks: Vec<Mark>,
}

fn as_text<S: serde::Serializer>(time: &Timestamp, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(time)
}

impl GateRun {
    /// Returns the run as it stands until it ends, which is inconclusive.
    pub fn starting(target: &str, mode: Mode, assessment: &Assessment, generator: Option<&str>) -> Result<Self> {
        Ok(Self {
            id: 0,
            at: now()?,
            target: target.to_owned(),
            seconds: None,
            mode,
            risk: assessment.risk,
            agreement: None,
            outcome: GateOutcome::Inconclusive,
            cost: None,
            tier: assessment.tier,
            lambda: assessment.lambda,
            generator: generator.map(str::to_owned),
            candidates: None,
            survivors: None,
            caught_by: Vec::new(),
            note: Some("it has not ended".to_owned()),
            refuted: Vec::new(),
            marks: Vec::new(),
        })
    }

    /// Fills in how a starting run ended. Where nobody could be judged, the candidates are not counted.
    pub fn end(&mut self, selection: &Selection, took: Duration) {
        self.outcome = selection.outcome();
        self.agreement = selection.agreement();
        self.seconds = Some(took.as_millis() as f64 / 1e3);
        self.caught_by = selection.catching_tiers();
        let refuted = selection.candidates.iter().filter(|result| matches!(result.status, Status::Fails(..)));
        self.refuted = refuted.map(|result| result.candidate.sha256.clone()).collect();
        match &selection.obstacle {
            Some(obstacle) => self.note = obstacle.lines().next().map(str::to_owned),
            None => {
                self.note = None;
                self.candidates = Some(selection.candidates.len());
                self.survivors = Some(selection.survivors().count());
            }
        }
    }

    pub(crate) fn is_marked(&self, kind: MarkKind) -> bool {
        self.marks.iter().any(|mark| mark.mark == kind)
    }
}
