//! 95% intervals for a share, with versions as the sample. docs/metrics.md gives the method and its coverage.
//!
//! Each end is a quantile of the Beta distribution that fits the sample plus one more version, as extreme as can be.
//! That version stands for the rare, large fault that a small sample usually lacks.
//!
//! Two words recur. A *version's weight* is how far one version can move the share. The *degree* is that of the share as
//! a U-statistic: the number of versions that each of its terms depends on.

mod beta;

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::{mean, mean_of_means};
use beta::beta_quantile;

/// The chance left beyond each end.
const TAIL: f64 = 0.025;
/// The standard normal quantile that leaves [`TAIL`] above it.
pub const Z_CRITICAL: f64 = 1.959_963_984_540_054;
/// No quantity between 0 and 1 has a larger variance.
pub const MAX_VARIANCE: f64 = 0.25;
/// A lower end below this part of the share is given as 0.
const NEGLIGIBLE: f64 = 1e-6;

/// A point estimate, and the ends of its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub lo: f64,
    pub hi: f64,
}

impl Estimate {
    pub fn exactly(value: f64) -> Self {
        Self { value, lo: value, hi: value }
    }

    /// Clopper and Pearson's interval. `total` must be at least 1.
    pub fn of_count(count: usize, total: usize) -> Self {
        Self::of_share(count as f64 / total as f64, MAX_VARIANCE, 1.0 / total as f64, 1)
    }

    /// The interval of a stratified mean. `value` is the mean of the strata's means, and no stratum may be empty.
    pub(crate) fn of_mean(value: f64, strata: &[Vec<f64>], degree: usize) -> Self {
        let variance = variance_of_mean(strata.iter().map(|terms| squared_standard_error(terms, degree)));
        let version_weight = max_version_weight(strata.iter().map(Vec::len));
        Self::of_share(value, variance, version_weight, degree)
    }

    /// The mean of the strata's means, where each term is one version's. Returns `None` without strata.
    pub(crate) fn of_strata(strata: &[Vec<f64>]) -> Option<Self> {
        let value = mean_of_means(strata.iter().map(|terms| terms.iter().copied()))?;
        Some(Self::of_mean(value, strata, 1))
    }

    /// The interval of a share whose estimate has this `variance`.
    pub(crate) fn of_share(value: f64, variance: f64, version_weight: f64, degree: usize) -> Self {
        let share = value.clamp(0.0, 1.0);
        // No share of that degree can vary more, and at this limit a count gets Clopper and Pearson's ends.
        let hoeffding_bound = (degree as f64 * version_weight).min(1.0) * share * (1.0 - share);
        let sample = ShareSample { share, variance: variance.min(hoeffding_bound), version_weight };
        let lo = sample.quantile_with_extra_version(0.0, TAIL);
        let lo = if lo > share * NEGLIGIBLE { lo } else { 0.0 };
        let hi = sample.quantile_with_extra_version(1.0, 1.0 - TAIL);
        Self { value, lo, hi }.including(value)
    }

    /// The same for a mean of terms that lie in `range`.
    pub(crate) fn of_bounded(
        value: f64,
        range: RangeInclusive<f64>,
        variance: f64,
        version_weight: f64,
        degree: usize,
    ) -> Self {
        let (min, max) = range.into_inner();
        let width = max - min;
        if width <= 0.0 {
            return Self::exactly(value);
        }
        let as_a_share = Self::of_share((value - min) / width, variance / (width * width), version_weight, degree);
        Self { value, ..as_a_share.map(|share| min + share * width) }.including(value)
    }

    /// Widens the interval to hold `other`.
    pub(crate) fn including(self, other: f64) -> Self {
        Self { lo: self.lo.min(other), hi: self.hi.max(other), ..self }
    }

    /// Lowers the upper end to `ceiling`, but not below the value.
    pub(crate) fn at_most(self, ceiling: f64) -> Self {
        Self { hi: self.hi.min(ceiling).max(self.value), ..self }
    }

    /// Transforms the value and both ends. The function must never decrease.
    pub fn map(self, monotone: impl Fn(f64) -> f64) -> Self {
        Self { value: monotone(self.value), lo: monotone(self.lo), hi: monotone(self.hi) }
    }

    /// The sum of independent estimates, by Zou and Donner's method of variance estimates recovery (MOVER), which
    /// keeps each term's skew.
    pub fn plus(self, other: Self) -> Self {
        let in_quadrature = |a: f64, b: f64| (a * a + b * b).sqrt();
        let value = self.value + other.value;
        let lo = value - in_quadrature(self.value - self.lo, other.value - other.lo);
        let hi = value + in_quadrature(self.hi - self.value, other.hi - other.value);
        Self { value, lo: lo.max(self.lo + other.lo), hi }
    }

    pub(crate) fn minus(self, other: Self) -> Self {
        self.plus(other.negated())
    }

    pub(crate) fn negated(self) -> Self {
        Self { value: -self.value, lo: -self.hi, hi: -self.lo }
    }
}

struct ShareSample {
    share: f64,
    variance: f64,
    version_weight: f64,
}

impl ShareSample {
    /// A quantile of the Beta distribution with the mean and variance of this sample plus one version, whose share is
    /// `extreme`.
    fn quantile_with_extra_version(&self, extreme: f64, probability: f64) -> f64 {
        let Self { share, variance, version_weight: weight } = *self;
        if share == extreme {
            return extreme;
        }
        let mean = (share + weight * extreme) / (1.0 + weight);
        let complement = (1.0 - share + weight * (1.0 - extreme)) / (1.0 + weight);
        let extra_variance = (weight * (extreme - share)).powi(2) / (1.0 + weight);
        // The method of moments gives α + β.
        let concentration =
            mean * complement * (1.0 + weight) * (1.0 + 2.0 * weight) / (variance + extra_variance) - 1.0;
        beta_quantile(mean * concentration, complement * concentration, probability)
    }
}

/// The bootstrap's percentile interval. Returns `None` where no resample has the figure.
pub fn percentile_interval(value: f64, replicates: impl Iterator<Item = f64>) -> Option<Estimate> {
    let replicates = replicates.sorted_by(f64::total_cmp).collect_vec();
    let in_each_tail = (replicates.len() as f64 * TAIL) as usize;
    let lo = *replicates.get(in_each_tail)?;
    let hi = replicates[replicates.len() - 1 - in_each_tail];
    Some(Estimate { value, lo, hi }.including(value))
}

/// The largest weight that one version has in a mean of means over strata of these sizes.
pub fn max_version_weight(sizes: impl ExactSizeIterator<Item = usize>) -> f64 {
    let strata = sizes.len();
    let smallest = sizes.min().expect("there is a stratum");
    1.0 / (strata * smallest) as f64
}

/// A version's weight in a sample with unequal `weights`: one over Kish's effective sample size.
pub fn kish_version_weight(weights: impl Iterator<Item = f64>) -> f64 {
    let mut sum = 0.0;
    let mut sum_of_squares = 0.0;
    for weight in weights {
        sum += weight;
        sum_of_squares += weight * weight;
    }
    sum_of_squares / (sum * sum)
}

/// The variance of the mean of independent estimates that have these variances.
pub fn variance_of_mean(variances: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = variances.len() as f64;
    variances.sum::<f64>() / (count * count)
}

/// The variance of an estimate that takes these values when each version in turn is left out.
pub fn jackknife_variance(replicates: &[f64]) -> f64 {
    sum_of_squared_deviations(replicates) * (1.0 - 1.0 / replicates.len() as f64)
}

/// The smallest variance to assume for a share of this `degree`, over this many `versions`.
///
/// Where such a share peaks, as disagreement does at an even split, leaving out any version changes it alike, and the
/// jackknife sees no variance at all.
pub fn variance_floor(share: f64, degree: usize, versions: usize) -> f64 {
    share.min(1.0 - share).powi(2) * (degree * (degree - 1)) as f64 / (versions * (versions - 1)) as f64
}

/// The largest share of a model's versions that a sample could have missed altogether.
pub fn max_unseen_share(version_weight: f64) -> f64 {
    1.0 - TAIL.powf(version_weight)
}

/// The variance of the mean of one stratum. A single term shows no spread, so it gets the largest there is.
fn squared_standard_error(terms: &[f64], degree: usize) -> f64 {
    if terms.len() == 1 {
        return MAX_VARIANCE;
    }
    let size = terms.len() as f64;
    let floor = variance_floor(terms.iter().sum::<f64>() / size, degree, terms.len());
    floor.max(sum_of_squared_deviations(terms) / (size * (size - 1.0)))
}

fn sum_of_squared_deviations(values: &[f64]) -> f64 {
    let mean = mean(values.iter().copied()).unwrap_or_default();
    values.iter().map(|value| (value - mean).powi(2)).sum()
}
