//! One gate run, as the evidence store holds it.

use std::time::Duration;

use jiff::Timestamp;
use nxlab_core::error::Result;
use serde::{Deserialize, Serialize};

use crate::gate::{Selection, Status};
use crate::{Assessment, Mode, Risk, now};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Pass,
    Fail,
    Inconclusive,
    Bypass,
}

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
    /// A person went against the verdict
    Override,
    /// It failed code that was right
    FalsePositive,
    /// It passed code that was wrong
    FalseNegative,
    /// Takes back the run's earlier marks
    Clear,
}

#[derive(Clone, Serialize)]
pub struct Mark {
    pub mark: MarkKind,
    #[serde(serialize_with = "as_text")]
    pub at: Timestamp,
    pub why: String,
}

#[derive(Clone, Serialize)]
pub struct Run {
    /// From 1, in order of starting.
    pub id: usize,
    #[serde(serialize_with = "as_text")]
    pub at: Timestamp,
    pub target: String,
    /// `None` for a bypass, and for a run that hasn't ended.
    pub seconds: Option<f64>,
    pub mode: Mode,
    pub risk: Risk,
    pub agreement: Option<Agreement>,
    pub outcome: Outcome,
    /// `None` where no model was asked, or its price is unknown.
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
    /// Those in force.
    pub marks: Vec<Mark>,
}

fn as_text<S: serde::Serializer>(time: &Timestamp, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(time)
}

impl Run {
    /// As it stands until it ends.
    pub fn starting(target: &str, mode: Mode, assessment: &Assessment, generator: Option<&str>) -> Result<Self> {
        let Assessment { risk, tier, lambda, .. } = *assessment;
        let (id, seconds, agreement, cost, candidates, survivors, caught_by, refuted, marks) = Default::default();
        let (at, target, generator) = (now()?, target.to_owned(), generator.map(str::to_owned));
        let (outcome, note) = (Outcome::Inconclusive, Some("it has not ended".to_owned()));
        Ok(Self {
            id,
            at,
            target,
            seconds,
            mode,
            risk,
            agreement,
            outcome,
            cost,
            tier,
            lambda,
            generator,
            candidates,
            survivors,
            caught_by,
            note,
            refuted,
            marks,
        })
    }

    pub fn end(&mut self, selection: &Selection, took: Duration) {
        let count = |count: usize| selection.obstacle.is_none().then_some(count);
        (self.outcome, self.agreement) = (selection.outcome(), selection.agreement());
        (self.candidates, self.survivors) = (count(selection.fates.len()), count(selection.survivors().count()));
        self.seconds = Some(took.as_millis() as f64 / 1e3);
        self.caught_by = selection.catching_tiers();
        let refuted = selection.fates.iter().filter(|fate| matches!(fate.standing, Status::Fails(..)));
        self.refuted = refuted.map(|fate| fate.candidate.sha256.clone()).collect();
        self.note = selection.obstacle.as_ref().and_then(|obstacle| obstacle.lines().next().map(str::to_owned));
    }

    pub fn is(&self, kind: MarkKind) -> bool {
        self.marks.iter().any(|mark| mark.mark == kind)
    }
}
