//! The gate, measured: pure functions of its runs and a clock. docs/health.md defines each measure and signal.

mod opinion;
mod period;
mod proposals;
mod signals;
#[cfg(test)]
mod tests;

use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

pub use opinion::{Consultation, Opinion};
pub use period::{Period, Rate};
pub use proposals::Proposal;
pub use signals::Signal;

use super::evidence::Run;
use super::{Settings, now};
use nxlab_core::error::Result;
use nxlab_core::git;

/// A retrospective looks at this many runs.
pub const WINDOW: usize = 10;

#[derive(Serialize)]
pub struct Health {
    pub last_ten: Period,
    pub all: Period,
    pub signals: Vec<Signal>,
    pub proposals: Vec<Proposal>,
    /// The last ten.
    pub runs: Vec<Run>,
}

fn last<T>(items: &[T], count: usize) -> &[T] {
    &items[items.len().saturating_sub(count)..]
}

fn ids<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Vec<usize> {
    runs.into_iter().map(|run| run.id).collect()
}

impl Health {
    /// `commits` are the times of the latest ones.
    pub fn new(runs: &[Run], settings: &Settings, now: Timestamp, commits: &[Timestamp]) -> Self {
        Self {
            last_ten: Period::of(last(runs, WINDOW)),
            all: Period::of(runs),
            signals: signals::all(runs, now, commits),
            proposals: proposals::all(runs, settings),
            runs: last(runs, WINDOW).to_vec(),
        }
    }

    pub fn of_lab(lab: &Path, runs: &[Run]) -> Result<Self> {
        let times = git::text(lab, git::LOG.into_iter().chain(["-100", "--format=%ct", "--", "."])).unwrap_or_default();
        let commits: Vec<_> =
            times.lines().filter_map(|line| Timestamp::from_second(line.parse().ok()?).ok()).collect();
        Ok(Self::new(runs, &Settings::of_lab(lab)?, now()?, &commits))
    }
}
