//! The measures of a stretch of runs.

use std::cmp::Ordering;

use itertools::Itertools;
use nxlab_stats::{Estimate, mean};
use serde::Serialize;

use super::ids;
use crate::Mode;
use crate::evidence::{GateOutcome, GateRun, MarkKind};

/// "Always" takes at least this many runs.
const MIN_FOR_ALWAYS: usize = 3;
const TARGET_OVERRIDES_PERCENT: usize = 15;
const TARGET_FALSE_POSITIVES_PERCENT: usize = 20;
const TARGET_FALSE_NEGATIVES_PERCENT: usize = 5;

#[derive(Serialize)]
pub struct Period {
    pub runs: usize,
    pub pass: usize,
    pub fail: usize,
    pub inconclusive: usize,
    pub bypass: usize,
    pub overrides: Rate,
    pub false_positives: Rate,
    pub false_negatives: Rate,
    /// Every mode is listed, from the lightest up.
    pub modes: Vec<ModeExpense>,
    /// The IDs of the runs whose mode was below what their risk called for.
    pub too_light: Vec<usize>,
    /// The IDs of the runs whose mode was above it.
    pub too_heavy: Vec<usize>,
    /// How many runs had the mode that their risk called for.
    pub fitted: usize,
    /// The targets whose every failure was marked as a false positive or overridden.
    pub over_blocked: Vec<String>,
    /// The targets whose every pass was marked as a false negative.
    pub under_blocked: Vec<String>,
}

/// The share of some runs that have a mark. Each optional field is `None` where `of` is 0.
#[derive(Serialize)]
pub struct Rate {
    pub count: usize,
    pub of: usize,
    pub rate: Option<f64>,
    pub lo: Option<f64>,
    pub hi: Option<f64>,
    /// The rate should stay under this.
    pub target: f64,
    pub met: Option<bool>,
    /// The interval lies on both sides of the target, or there is none.
    pub too_few: bool,
}

/// The time and the money that the runs in one mode took. The count and the times are of those that reached a verdict.
#[derive(Serialize)]
pub struct ModeExpense {
    pub mode: Mode,
    pub runs: usize,
    pub mean_seconds: Option<f64>,
    #[serde(rename = "most_seconds")]
    pub max_seconds: Option<f64>,
    pub target_seconds: f64,
    /// The IDs of the runs that took longer than the target.
    pub over_target: Vec<usize>,
    /// The cost is summed over the runs that have one, whatever their outcome.
    pub cost: Option<f64>,
    pub priced_runs: usize,
}

impl Rate {
    fn of(runs: &[&GateRun], kind: MarkKind, target_percent: usize) -> Self {
        let count = runs.iter().filter(|run| run.is_marked(kind)).count();
        let total = runs.len();
        let target = target_percent as f64 / 100.0;
        if total == 0 {
            return Self { count, of: total, rate: None, lo: None, hi: None, target, met: None, too_few: true };
        }
        let estimate = Estimate::of_count(count, total);
        Self {
            count,
            of: total,
            rate: Some(estimate.value),
            lo: Some(estimate.lo),
            hi: Some(estimate.hi),
            target,
            met: Some(100 * count < target_percent * total),
            too_few: estimate.lo < target && target <= estimate.hi,
        }
    }

    pub(crate) fn estimate(&self) -> Option<Estimate> {
        Some(Estimate { value: self.rate?, lo: self.lo?, hi: self.hi? })
    }
}

impl ModeExpense {
    pub(super) fn of(runs: &[GateRun], mode: Mode) -> Self {
        let in_mode = runs.iter().filter(|run| run.mode == mode).collect_vec();
        // A run that ends for want of a toolchain says nothing of what the checks take.
        let decided = in_mode
            .iter()
            .copied()
            .filter(|run| matches!(run.outcome, GateOutcome::Pass | GateOutcome::Fail))
            .collect_vec();
        let seconds = decided.iter().filter_map(|run| run.seconds).collect_vec();
        let costs = in_mode.iter().filter_map(|run| run.cost).collect_vec();
        let target_seconds = mode.target_seconds();
        let is_slow = |run: &&GateRun| run.seconds.is_some_and(|seconds| seconds > target_seconds);
        Self {
            mode,
            runs: decided.len(),
            mean_seconds: mean(seconds.iter().copied()),
            max_seconds: seconds.iter().copied().max_by(f64::total_cmp),
            target_seconds,
            over_target: ids(decided.iter().copied().filter(is_slow)),
            cost: if costs.is_empty() { None } else { Some(costs.iter().sum()) },
            priced_runs: costs.len(),
        }
    }
}

impl Period {
    pub(super) fn of(runs: &[GateRun]) -> Self {
        let all = runs.iter().collect_vec();
        let passed = with_outcome(runs, GateOutcome::Pass);
        let failed = with_outcome(runs, GateOutcome::Fail);
        Self {
            runs: runs.len(),
            pass: passed.len(),
            fail: failed.len(),
            inconclusive: with_outcome(runs, GateOutcome::Inconclusive).len(),
            bypass: with_outcome(runs, GateOutcome::Bypass).len(),
            overrides: Rate::of(&all, MarkKind::Override, TARGET_OVERRIDES_PERCENT),
            false_positives: Rate::of(&failed, MarkKind::FalsePositive, TARGET_FALSE_POSITIVES_PERCENT),
            false_negatives: Rate::of(&passed, MarkKind::FalseNegative, TARGET_FALSE_NEGATIVES_PERCENT),
            modes: Mode::ALL.map(|mode| ModeExpense::of(runs, mode)).into(),
            too_light: with_mode_against_risk(runs, Ordering::Less),
            too_heavy: with_mode_against_risk(runs, Ordering::Greater),
            fitted: with_mode_against_risk(runs, Ordering::Equal).len(),
            over_blocked: targets_always_marked(&failed, &[MarkKind::FalsePositive, MarkKind::Override]),
            under_blocked: targets_always_marked(&passed, &[MarkKind::FalseNegative]),
        }
    }
}

fn with_outcome(runs: &[GateRun], outcome: GateOutcome) -> Vec<&GateRun> {
    runs.iter().filter(|run| run.outcome == outcome).collect()
}

/// Returns the IDs of the runs whose mode compares in this way with the one that their risk called for. A bypass ran
/// no mode.
fn with_mode_against_risk(runs: &[GateRun], ordering: Ordering) -> Vec<usize> {
    ids(runs.iter().filter(|run| run.outcome != GateOutcome::Bypass && run.mode.cmp(&run.risk.mode()) == ordering))
}

/// Returns, in order of name, the targets each of whose runs among these has one of the marks.
fn targets_always_marked(runs: &[&GateRun], kinds: &[MarkKind]) -> Vec<String> {
    let is_marked = |run: &GateRun| kinds.iter().any(|&kind| run.is_marked(kind));
    let mut targets = Vec::new();
    for (target, target_runs) in runs.iter().copied().into_group_map_by(|run| &run.target) {
        if target_runs.len() >= MIN_FOR_ALWAYS && target_runs.into_iter().all(is_marked) {
            targets.push(target.clone());
        }
    }
    targets.sort();
    targets
}
