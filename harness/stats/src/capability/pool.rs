//! Pools cells with equal weight, and gives an interval to any weighted sum of their outcomes and rulings.
//!
//! The hours of a policy are such a sum, and so is the difference between two policies. That is what pairs them.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::cell::{CellOutcomes, MemberOutcome, PerFunction};
use crate::counting::power;
use crate::interval::{
    Estimate, MAX_VARIANCE, jackknife_variance, max_unseen_share, max_version_weight, variance_floor, variance_of_mean,
};
use crate::over_problems::{ProblemTerm, mean_over_problems};
use crate::rulings::{max_rulings, rulings_with_unseen};

/// What an interval takes as its sample.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum IntervalOver {
    /// It holds for more versions of the same problems.
    Versions,
    /// It holds for other problems of the same kind.
    Problems,
}

pub struct CellPool<'a> {
    pub cells: Vec<&'a CellOutcomes<'a>>,
    /// The cells that fill a unit, each with its means.
    filled: Vec<(&'a CellOutcomes<'a>, PerFunction)>,
    pub n: usize,
    over: IntervalOver,
}

impl<'a> CellPool<'a> {
    /// The cells must have been counted with units of `n`.
    pub fn new(cells: Vec<&'a CellOutcomes<'a>>, n: usize, over: IntervalOver) -> Self {
        let filled = cells.iter().filter_map(|&cell| Some((cell, cell.means?))).collect();
        Self { cells, filled, n, over }
    }

    /// How many cells fill a unit.
    pub fn filled(&self) -> usize {
        self.filled.len()
    }

    pub fn has_outputs(&self) -> bool {
        self.filled.iter().all(|(cell, _)| cell.has_outputs)
    }

    pub fn pass_at_1(&self) -> Option<Estimate> {
        self.share_of_versions(|cell| cell.passes, |cell| cell.attempts)
    }

    /// The share of the live versions that are defective, also in cells that fill no unit.
    pub fn defective_share(&self) -> Option<Estimate> {
        self.share_of_versions(|cell| cell.live - cell.passes, |cell| cell.live)
    }

    /// The share of the cells that fill no unit. Only other problems could change it, so they are its sample.
    pub fn unfilled_share(&self) -> Option<Estimate> {
        let terms = self.cells.iter().map(|cell| ProblemTerm::new(cell.problem, f64::from(cell.means.is_none())));
        mean_over_problems(terms, 0.0..=1.0)
    }

    /// As everywhere, it pools attempts.
    pub fn dead_rate(&self) -> Option<Estimate> {
        let dead = |cell: &CellOutcomes| cell.attempts - cell.live;
        if self.over == IntervalOver::Problems {
            let terms = self.cells.iter().map(|cell| {
                let attempts = cell.attempts as f64;
                ProblemTerm { problem: cell.problem, value: dead(cell) as f64 / attempts, weight: attempts }
            });
            return mean_over_problems(terms, 0.0..=1.0);
        }
        let attempts: usize = self.cells.iter().map(|cell| cell.attempts).sum();
        (attempts > 0).then(|| Estimate::of_count(self.cells.iter().map(|cell| dead(cell)).sum(), attempts))
    }

    /// Returns `None` where no cell fills a unit, or the sum needs outputs that weren't recorded.
    pub fn weighted_sum(&self, weights: PerFunction) -> Option<Estimate> {
        let needs_outputs = weights.warned != weights.missed || weights.rulings != 0.0;
        if self.filled.is_empty() || (needs_outputs && !self.has_outputs()) {
            return None;
        }
        let range = self.range(weights);
        match self.over {
            IntervalOver::Versions => Some(self.over_versions(weights, range)),
            IntervalOver::Problems => {
                let terms = self.filled.iter();
                let terms = terms.map(|(cell, means)| ProblemTerm::new(cell.problem, means.weighted_by(weights)));
                mean_over_problems(terms, range)
            }
        }
    }

    fn share_of_versions(
        &self,
        count: fn(&CellOutcomes) -> usize,
        total: fn(&CellOutcomes) -> usize,
    ) -> Option<Estimate> {
        let cells = self.cells.iter().filter(|cell| total(cell) > 0);
        match self.over {
            IntervalOver::Versions => {
                let indicators =
                    |cell: &&CellOutcomes| (0..total(cell)).map(|at| f64::from(at < count(cell))).collect();
                Estimate::of_strata(&cells.map(indicators).collect_vec())
            }
            IntervalOver::Problems => {
                let terms = cells.map(|cell| ProblemTerm::new(cell.problem, count(cell) as f64 / total(cell) as f64));
                mean_over_problems(terms, 0.0..=1.0)
            }
        }
    }

    fn mean(&self, figure: impl Fn(PerFunction) -> f64) -> f64 {
        self.filled.iter().map(|&(_, means)| figure(means)).sum::<f64>() / self.filled.len() as f64
    }

    /// The values that the sum can take for one unit and member.
    fn range(&self, weights: PerFunction) -> RangeInclusive<f64> {
        let of_rulings = weights.rulings * max_rulings(self.mean(|means| means.rulings), self.n);
        let min = weights.by_outcome().into_iter().fold(f64::INFINITY, f64::min);
        let max = weights.by_outcome().into_iter().fold(f64::NEG_INFINITY, f64::max);
        min + of_rulings.min(0.0)..=max + of_rulings.max(0.0)
    }

    fn over_versions(&self, weights: PerFunction, range: RangeInclusive<f64>) -> Estimate {
        let value = self.mean(|means| means.weighted_by(weights));
        let width = range.end() - range.start();
        let variances = self.filled.iter().map(|&(cell, means)| self.cell_variance(cell, means, weights, width));
        let version_weight = max_version_weight(self.filled.iter().map(|(cell, _)| cell.live));
        let mut estimate =
            Estimate::of_bounded(value, range.clone(), variance_of_mean(variances), version_weight, self.n);
        for outcome in MemberOutcome::ALL {
            let with_unseen = self.with_unseen(weights, outcome, max_unseen_share(version_weight));
            estimate = estimate.including(with_unseen.clamp(*range.start(), *range.end()));
        }
        estimate
    }

    /// `width` is that of the sum's range.
    fn cell_variance(&self, cell: &CellOutcomes, means: PerFunction, weights: PerFunction, width: f64) -> f64 {
        if cell.jackknife_replicates.is_empty() {
            // A single unit shows no spread.
            return MAX_VARIANCE * width * width;
        }
        let replicates = cell.jackknife_replicates.iter().map(|means| means.weighted_by(weights)).collect_vec();
        let floors = means.by_outcome().map(|share| variance_floor(share, self.n, cell.live));
        jackknife_variance(&replicates).max(floors.into_iter().fold(0.0, f64::max) * width * width)
    }

    /// The sum if the share `unseen` of all versions were of a kind that the sample lacks, and that ends in `outcome`.
    ///
    /// As a peer, such a version also decides what becomes of a defective member. It can't change a right one.
    fn with_unseen(&self, weights: PerFunction, outcome: MemberOutcome, unseen: f64) -> f64 {
        let is_fault_free = outcome == MemberOutcome::Right;
        let beside_it = if is_fault_free { MemberOutcome::Rescued } else { outcome };
        let weight_of = |outcome| PerFunction::only(outcome).weighted_by(weights);

        let right = self.mean(|means| means.right);
        let of_defective = self.mean(|means| means.weighted_by(PerFunction { right: 0.0, rulings: 0.0, ..weights }));
        let no_unseen_peer = power(1.0 - unseen, self.n - 1);
        let of_seen = right * weights.right
            + no_unseen_peer * of_defective
            + (1.0 - no_unseen_peer) * (1.0 - right) * weight_of(beside_it);

        // A version that is caught splits its units, and one that is missed doesn't.
        let seen_rulings = self.mean(|means| means.rulings);
        let rulings = match outcome {
            MemberOutcome::Right | MemberOutcome::Missed => seen_rulings,
            MemberOutcome::Rescued => seen_rulings.max(unseen),
            MemberOutcome::Warned => rulings_with_unseen(seen_rulings, unseen, self.n),
        };
        (1.0 - unseen) * of_seen + unseen * weight_of(outcome) + rulings * weights.rulings
    }
}
