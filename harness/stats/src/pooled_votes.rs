//! Pools the votes of units over problems, and gives each share and ratio its interval.

use itertools::Itertools;

use super::cohort::{Cohort, live_version_weight};
use super::interval::{
    Estimate, MAX_VARIANCE, jackknife_variance, kish_version_weight, max_unseen_share, variance_floor, variance_of_mean,
};
use super::left_out::{leave_one_out, with_unseen};
use super::mean;
use super::votes::{UnitShares, Votes};

/// A ratio need not be at its extreme where the unseen share is, so smaller unseen shares are tried too.
const UNSEEN_HALVINGS: i32 = 12;

type ShareOf = fn(&UnitShares) -> f64;

/// A figure whose numerator and denominator are each pooled over problems. A plain share has the denominator 1.
#[derive(Clone, Copy)]
struct RatioOfShares {
    numerator: ShareOf,
    denominator: ShareOf,
}

/// The units of one or more problems. Each problem has equal weight.
pub struct PooledVotes<'a> {
    n: usize,
    version_weight: f64,
    problems: Vec<ProblemVotes<'a>>,
}

struct ProblemVotes<'a> {
    cohort: &'a Cohort<'a>,
    votes: Votes,
    /// The shares without each version in turn. A problem with a single unit has none.
    jackknife_replicates: Option<Vec<UnitShares>>,
    /// The shares under each scenario for the versions that the sample may have missed.
    unseen_scenarios: Vec<UnitShares>,
}

impl<'a> PooledVotes<'a> {
    /// Each cohort must fill a unit of `n`. Returns `None` without cohorts.
    pub fn new(cohorts: &[&'a Cohort<'a>], n: usize) -> Option<Self> {
        if cohorts.is_empty() {
            return None;
        }
        let version_weight = live_version_weight(cohorts);
        let max_unseen = max_unseen_share(version_weight);
        let problems = cohorts.iter().map(|cohort| ProblemVotes::new(cohort, n, max_unseen)).collect();
        Some(Self { n, version_weight, problems })
    }

    pub fn no_majority(&self) -> f64 {
        self.mean(|problem| problem.votes.no_majority)
    }

    pub fn share(&self, share: ShareOf) -> Estimate {
        let ratio = RatioOfShares { numerator: share, denominator: |_| 1.0 };
        self.with_interval(self.observed(share), ratio, self.version_weight)
    }

    /// Returns `None` where the denominator is 0.
    pub fn ratio(&self, numerator: ShareOf, denominator: ShareOf) -> Option<Estimate> {
        let pooled_denominator = self.observed(denominator);
        if pooled_denominator <= 0.0 {
            return None;
        }
        let value = self.observed(numerator) / pooled_denominator;
        // Only defective versions add to the denominator, so they are the sample. Each weighs as much as it fails, so
        // a large fault beside small ones is nearly a sample of one.
        let mut weights = Vec::new();
        for ProblemVotes { cohort, votes, .. } in &self.problems {
            if denominator(&votes.shares) > 0.0 {
                weights.extend(cohort.failure_shares().into_iter().map(|share| share / cohort.live.len() as f64));
            }
        }
        let version_weight = kish_version_weight(weights.into_iter());
        Some(self.with_interval(value, RatioOfShares { numerator, denominator }, version_weight))
    }

    fn with_interval(&self, value: f64, ratio: RatioOfShares, version_weight: f64) -> Estimate {
        let mut estimate = Estimate::of_share(value, self.delta_method_variance(value, ratio), version_weight, self.n);
        // One unseen version sits in many units, and can outweigh every fault that was seen.
        for scenario in 0..self.problems[0].unseen_scenarios.len() {
            let numerator = self.mean(|problem| (ratio.numerator)(&problem.unseen_scenarios[scenario]));
            let denominator = self.mean(|problem| (ratio.denominator)(&problem.unseen_scenarios[scenario]));
            estimate = estimate.including((numerator / denominator).clamp(0.0, 1.0));
        }
        estimate
    }

    /// The variance of the pooled `ratio`, which was observed to be `value`.
    fn delta_method_variance(&self, value: f64, ratio: RatioOfShares) -> f64 {
        let variances = self.problems.iter().map(|problem| problem.residual_variance(value, ratio, self.n));
        variance_of_mean(variances) / self.observed(ratio.denominator).powi(2)
    }

    fn observed(&self, share: ShareOf) -> f64 {
        self.mean(|problem| share(&problem.votes.shares))
    }

    fn mean(&self, figure: impl Fn(&ProblemVotes) -> f64) -> f64 {
        mean(self.problems.iter().map(figure)).expect("there is a problem")
    }
}

impl<'a> ProblemVotes<'a> {
    fn new(cohort: &'a Cohort<'a>, n: usize, max_unseen: f64) -> Self {
        let votes = Votes::count(&cohort.answers, n);
        let defective_share = cohort.defective() as f64 / cohort.live.len() as f64;
        let unseen_scenarios = (0..UNSEEN_HALVINGS)
            .flat_map(|halvings| with_unseen(&votes, defective_share, max_unseen / 2_f64.powi(halvings)))
            .collect();
        Self { cohort, votes, jackknife_replicates: leave_one_out(&cohort.answers, n), unseen_scenarios }
    }

    /// The variance of this problem's numerator − `pooled_value` · denominator.
    fn residual_variance(&self, pooled_value: f64, ratio: RatioOfShares, n: usize) -> f64 {
        let numerator = (ratio.numerator)(&self.votes.shares);
        let denominator = (ratio.denominator)(&self.votes.shares);
        let Some(replicates) = &self.jackknife_replicates else {
            // A single unit shows no spread.
            return MAX_VARIANCE * denominator * denominator;
        };
        let residual = |shares: &UnitShares| (ratio.numerator)(shares) - pooled_value * (ratio.denominator)(shares);
        let residuals = replicates.iter().map(residual).collect_vec();
        let live = self.cohort.live.len();
        let floor = if denominator > 0.0 { variance_floor(numerator / denominator, n, live) } else { 0.0 };
        jackknife_variance(&residuals).max(floor * denominator * denominator)
    }
}
