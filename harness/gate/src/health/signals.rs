//! What calls for a look at once, without waiting for the tenth run.
//!
//! Each rule returns the IDs of the runs that raise its signal, and none if it is not raised.

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::{WINDOW, ids, last};
use crate::evidence::{Agreement, GateOutcome, GateRun, MarkKind};

const MIN_STREAK: usize = 3;
const MAX_OVERRIDES_PERCENT: usize = 30;
const AGREEMENT_WINDOW: usize = 5;
const MAX_SILENCE: SignedDuration = SignedDuration::from_hours(48);
/// The first commit this soon after a run is taken to be the one that it gated.
const COMMIT_GRACE: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SignalKind {
    OverridesInARow,
    OverrideRate,
    SlowRun,
    ChecksDisagree,
    GateUnused,
    EscapedFault,
}

#[derive(Serialize)]
pub struct HealthSignal {
    pub signal: SignalKind,
    pub text: &'static str,
    /// The IDs of the runs that raise it.
    pub runs: Vec<usize>,
}

impl HealthSignal {
    fn new(signal: SignalKind, runs: Vec<usize>) -> Self {
        let text = match signal {
            SignalKind::OverridesInARow => "three overrides in a row",
            SignalKind::OverrideRate => "overrides above 30% of the recent runs",
            SignalKind::SlowRun => "a run took over twice its time target",
            SignalKind::ChecksDisagree => "the checks disagreed in over half of the last five runs",
            SignalKind::GateUnused => "no gate run for 48 hours while commits go on",
            SignalKind::EscapedFault => "a fault escaped",
        };
        Self { signal, text, runs }
    }
}

/// Returns the signals that are raised. `commits` are the times of the lab's latest commits.
pub fn all(runs: &[GateRun], now: Timestamp, commits: &[Timestamp]) -> Vec<HealthSignal> {
    let recent = last(runs, WINDOW);
    let mut signals = vec![
        HealthSignal::new(SignalKind::OverridesInARow, override_streaks(runs, recent)),
        HealthSignal::new(SignalKind::OverrideRate, frequent_overrides(recent)),
        HealthSignal::new(SignalKind::SlowRun, slow_runs(recent)),
        HealthSignal::new(SignalKind::ChecksDisagree, frequent_disagreements(runs)),
        HealthSignal::new(SignalKind::GateUnused, last_run_before_silence(runs, now, commits)),
        HealthSignal::new(SignalKind::EscapedFault, escaped_faults(runs, recent)),
    ];
    signals.retain(|signal| !signal.runs.is_empty());
    signals
}

/// Marks come late, often on runs that have left the window. So a mark is recent if its run is, or if it was made
/// since the window began. Times are in whole seconds, so one of the same second counts.
fn has_recent_mark(run: &GateRun, kind: MarkKind, recent: &[GateRun]) -> bool {
    let window_start = &recent[0];
    run.marks.iter().any(|mark| mark.mark == kind && (run.id >= window_start.id || mark.at >= window_start.at))
}

fn override_streaks(runs: &[GateRun], recent: &[GateRun]) -> Vec<usize> {
    let mut in_streaks = Vec::new();
    for streak in runs.split(|run| !run.is_marked(MarkKind::Override)) {
        if streak.len() >= MIN_STREAK && streak.iter().any(|run| has_recent_mark(run, MarkKind::Override, recent)) {
            in_streaks.extend(ids(streak));
        }
    }
    in_streaks
}

fn frequent_overrides(recent: &[GateRun]) -> Vec<usize> {
    let overridden = ids(recent.iter().filter(|run| run.is_marked(MarkKind::Override)));
    if 100 * overridden.len() > MAX_OVERRIDES_PERCENT * recent.len() { overridden } else { Vec::new() }
}

fn slow_runs(recent: &[GateRun]) -> Vec<usize> {
    ids(recent.iter().filter(|run| run.seconds.is_some_and(|seconds| seconds > 2.0 * run.mode.target_seconds())))
}

fn frequent_disagreements(runs: &[GateRun]) -> Vec<usize> {
    let latest = last(runs, AGREEMENT_WINDOW);
    let disagreeing =
        ids(latest.iter().filter(|run| matches!(run.agreement, Some(Agreement::Partial | Agreement::No))));
    if 2 * disagreeing.len() > AGREEMENT_WINDOW { disagreeing } else { Vec::new() }
}

fn last_run_before_silence(runs: &[GateRun], now: Timestamp, commits: &[Timestamp]) -> Vec<usize> {
    let Some(latest) = runs.iter().rfind(|run| run.outcome != GateOutcome::Bypass) else {
        return Vec::new();
    };
    let is_silent = now.duration_since(latest.at) >= MAX_SILENCE;
    let later_commits = commits.iter().filter(|&&commit| commit >= latest.at).collect_vec();
    let has_ungated_commit = match later_commits[..] {
        [] => false,
        [commit] => commit.duration_since(latest.at) > COMMIT_GRACE,
        _ => true,
    };
    if is_silent && has_ungated_commit { vec![latest.id] } else { Vec::new() }
}

fn escaped_faults(runs: &[GateRun], recent: &[GateRun]) -> Vec<usize> {
    ids(runs.iter().filter(|run| has_recent_mark(run, MarkKind::FalseNegative, recent)))
}
