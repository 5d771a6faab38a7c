//! Measures the gate itself. docs/gate.md defines each measure and signal.
//!
//! The measures are pure functions of the runs and a clock. The `workflow` module reads those from a lab.

mod opinion;
mod period;
mod proposals;
mod signals;
#[cfg(test)]
mod tests;
mod workflow;

use jiff::Timestamp;
use serde::Serialize;

pub use opinion::Opinion;
pub use period::{ModeExpense, Period, Rate};
pub use proposals::Proposal;
pub use signals::{HealthSignal, SignalKind};
pub use workflow::{HealthReport, HealthRequest, HealthUpdate, MarkReport, MarkRequest, after_run, mark_run, review};

use crate::GateSettings;
use crate::evidence::GateRun;

/// A retrospective looks at this many runs.
const WINDOW: usize = 10;

#[derive(Serialize)]
pub struct Health {
    pub last_ten: Period,
    pub all: Period,
    pub signals: Vec<HealthSignal>,
    pub proposals: Vec<Proposal>,
    /// Only the last ten runs are listed.
    pub runs: Vec<GateRun>,
}

impl Health {
    /// `commits` are the times of the lab's latest commits.
    fn new(runs: &[GateRun], settings: &GateSettings, now: Timestamp, commits: &[Timestamp]) -> Self {
        let recent = last(runs, WINDOW);
        Self {
            last_ten: Period::of(recent),
            all: Period::of(runs),
            signals: signals::all(runs, now, commits),
            proposals: proposals::all(runs, settings),
            runs: recent.to_vec(),
        }
    }
}

/// Returns the last `count` runs, or all of them if there are fewer.
fn last(runs: &[GateRun], count: usize) -> &[GateRun] {
    &runs[runs.len().saturating_sub(count)..]
}

fn ids<'a>(runs: impl IntoIterator<Item = &'a GateRun>) -> Vec<usize> {
    runs.into_iter().map(|run| run.id).collect()
}
