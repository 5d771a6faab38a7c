//! The measures of a stretch of runs.

use std::cmp::Ordering;

use itertools::Itertools;
use nxlab_stats::{Estimate, mean};
use serde::Serialize;

use super::ids;
use crate::Mode;
use crate::evidence::{MarkKind, Outcome, Run};

/// "Always" takes at least this many runs.
const MIN_FOR_ALWAYS: usize = 3;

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
    pub modes: Vec<Expense>,
    /// The runs whose mode was below what their risk called for.
    pub too_light: Vec<usize>,
    pub too_heavy: Vec<usize>,
    pub fitted: usize,
    pub over_blocked: Vec<String>,
    pub under_blocked: Vec<String>,
}

/// All that may be null is so where `of` is 0.
#[derive(Serialize)]
pub struct Rate {
    pub count: usize,
    pub of: usize,
    pub rate: Option<f64>,
    pub lo: Option<f64>,
    pub hi: Option<f64>,
    /// To stay under.
    pub target: f64,
    pub met: Option<bool>,
    /// The interval lies on both sides of the target, or there is none.
    pub too_few: bool,
}

/// Of the runs in one mode that reached a verdict.
#[derive(Serialize)]
pub struct Expense {
    pub mode: Mode,
    pub runs: usize,
    pub mean_seconds: Option<f64>,
    pub most_seconds: Option<f64>,
    pub target_seconds: f64,
    pub over_target: Vec<usize>,
    /// Summed over the runs that have one, whatever their outcome.
    pub cost: Option<f64>,
    pub priced_runs: usize,
}

impl Rate {
    fn of(runs: &[&Run], kind: MarkKind, percent: usize) -> Self {
        let (count, of, target) = (runs.iter().filter(|run| run.is(kind)).count(), runs.len(), percent as f64 / 100.0);
        let estimate = (of > 0).then(|| Estimate::of_count(count, of));
        Self {
            count,
            of,
            rate: estimate.map(|it| it.value),
            lo: estimate.map(|it| it.lo),
            hi: estimate.map(|it| it.hi),
            target,
            met: (of > 0).then_some(100 * count < percent * of),
            too_few: estimate.is_none_or(|it| it.lo < target && target <= it.hi),
        }
    }

    pub fn estimate(&self) -> Option<Estimate> {
        Some(Estimate { value: self.rate?, lo: self.lo?, hi: self.hi? })
    }
}

impl Expense {
    fn of(runs: &[Run], mode: Mode) -> Self {
        let own = || runs.iter().filter(move |run| run.mode == mode);
        // A run that ends for want of a toolchain says nothing of what the checks take.
        let decided = own().filter(|run| matches!(run.outcome, Outcome::Pass | Outcome::Fail)).collect_vec();
        let (seconds, costs) =
            (|| decided.iter().filter_map(|run| run.seconds), own().filter_map(|run| run.cost).collect_vec());
        Self {
            mode,
            runs: decided.len(),
            mean_seconds: mean(seconds()),
            most_seconds: seconds().max_by(f64::total_cmp),
            target_seconds: mode.target_seconds(),
            over_target: ids(decided.iter().copied().filter(|run| run.seconds > Some(mode.target_seconds()))),
            cost: (!costs.is_empty()).then(|| costs.iter().sum()),
            priced_runs: costs.len(),
        }
    }
}

impl Period {
    pub fn of(runs: &[Run]) -> Self {
        let with = |outcome| runs.iter().filter(|run| run.outcome == outcome).collect_vec();
        let (passed, failed) = (with(Outcome::Pass), with(Outcome::Fail));
        let fit = |order| {
            ids(runs.iter().filter(|run| run.outcome != Outcome::Bypass && run.mode.cmp(&run.risk.mode()) == order))
        };
        Self {
            runs: runs.len(),
            pass: passed.len(),
            fail: failed.len(),
            inconclusive: with(Outcome::Inconclusive).len(),
            bypass: with(Outcome::Bypass).len(),
            overrides: Rate::of(&runs.iter().collect_vec(), MarkKind::Override, 15),
            false_positives: Rate::of(&failed, MarkKind::FalsePositive, 20),
            false_negatives: Rate::of(&passed, MarkKind::FalseNegative, 5),
            modes: Mode::ALL.map(|mode| Expense::of(runs, mode)).into(),
            too_light: fit(Ordering::Less),
            too_heavy: fit(Ordering::Greater),
            fitted: fit(Ordering::Equal).len(),
            over_blocked: always(&failed, |run| run.is(MarkKind::FalsePositive) || run.is(MarkKind::Override)),
            under_blocked: always(&passed, |run| run.is(MarkKind::FalseNegative)),
        }
    }
}

/// The targets all of whose runs among these were wrong.
fn always(runs: &[&Run], was_wrong: fn(&Run) -> bool) -> Vec<String> {
    let by_target = runs.iter().into_group_map_by(|run| &run.target).into_iter();
    let wrong = by_target.filter(|(_, own)| own.len() >= MIN_FOR_ALWAYS && own.iter().all(|run| was_wrong(run)));
    wrong.map(|(target, _)| target.clone()).sorted().collect()
}
