//! 95% intervals for a share, with versions as the sample. docs/intervals.md gives the method and its coverage.
//!
//! Each end is a quantile of the Beta distribution that fits the sample plus one more version, as extreme as can be.
//! That version stands for the rare, large fault that a small sample usually lacks.

use itertools::Itertools;
use statrs::function::beta::beta_reg;

use super::{mean, scatter};

/// The chance left beyond each end.
pub const TAIL: f64 = 0.025;
/// The normal quantile that leaves [`TAIL`].
pub const NORMAL_REACH: f64 = 1.959_963_984_540_054;
/// Of anything between 0 and 1.
pub const MAX_VARIANCE: f64 = 0.25;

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

    /// Clopper and Pearson's interval. `total` is at least 1.
    pub fn of_count(count: usize, total: usize) -> Self {
        Self::of_share(count as f64 / total as f64, MAX_VARIANCE, 1.0 / total as f64, 1)
    }

    /// `value` is the mean of the strata's means, and none of them is empty. `order` is as in [`Self::of_share`].
    pub fn of_mean(value: f64, strata: &[Vec<f64>], order: usize) -> Self {
        let variance = |terms: &Vec<f64>| match terms.len() as f64 {
            1.0 => MAX_VARIANCE,
            size => {
                let least = least_variance(terms.iter().sum::<f64>() / size, order, terms.len());
                least.max(scatter(terms) / (size * (size - 1.0)))
            }
        };
        Self::of_share(value, variance_of_mean(strata.iter().map(variance)), step(strata.iter().map(Vec::len)), order)
    }

    /// `None` without strata.
    pub fn of_strata(strata: &[Vec<f64>]) -> Option<Self> {
        Some(Self::of_mean(mean(strata.iter().filter_map(|values| mean(values.iter().copied())))?, strata, 1))
    }

    /// `step` is the weight of one version, and `order` how many versions each term of the share depends on.
    pub fn of_share(value: f64, variance: f64, step: f64, order: usize) -> Self {
        let share = value.clamp(0.0, 1.0);
        // No share of that order can vary more (Hoeffding), and at this limit a count gets Clopper and Pearson's ends.
        let variance = variance.min((order as f64 * step).min(1.0) * share * (1.0 - share));
        let end = |extreme: f64, chance: f64| {
            if share == extreme {
                return extreme;
            }
            let centre = (share + step * extreme) / (1.0 + step);
            let rest = (1.0 - share + step * (1.0 - extreme)) / (1.0 + step);
            let pull = (step * (extreme - share)).powi(2) / (1.0 + step);
            let weight = centre * rest * (1.0 + step) * (1.0 + 2.0 * step) / (variance + pull) - 1.0;
            beta_quantile(centre * weight, rest * weight, chance)
        };
        let lo = Some(end(0.0, TAIL)).filter(|&lo| lo > share * 1e-6).unwrap_or(0.0);
        Self { value, lo, hi: end(1.0, 1.0 - TAIL) }.including(value)
    }

    pub fn including(self, other: f64) -> Self {
        Self { lo: self.lo.min(other), hi: self.hi.max(other), ..self }
    }

    pub fn at_most(self, ceiling: f64) -> Self {
        Self { hi: self.hi.min(ceiling).max(self.value), ..self }
    }

    /// `rising` never falls.
    pub fn map(self, rising: impl Fn(f64) -> f64) -> Self {
        Self { value: rising(self.value), lo: rising(self.lo), hi: rising(self.hi) }
    }

    /// Zou and Donner's method of variance estimates recovery, which keeps each term's skew.
    pub fn plus(self, other: Self) -> Self {
        let value = self.value + other.value;
        let length = |a: f64, b: f64| (a * a + b * b).sqrt();
        let lo = value - length(self.value - self.lo, other.value - other.lo);
        let hi = value + length(self.hi - self.value, other.hi - other.value);
        Self { value, lo: lo.max(self.lo + other.lo), hi }
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(Self { value: -other.value, lo: -other.hi, hi: -other.lo })
    }
}

/// `None` where no resample has the figure.
pub fn percentiles(value: f64, draws: impl Iterator<Item = f64>) -> Option<Estimate> {
    let draws = draws.sorted_by(f64::total_cmp).collect_vec();
    let beyond = (draws.len() as f64 * TAIL) as usize;
    Some(Estimate { value, lo: *draws.get(beyond)?, hi: draws[draws.len() - 1 - beyond] }.including(value))
}

/// The most weight that one version has in a mean of means over strata of these sizes.
pub fn step(sizes: impl ExactSizeIterator<Item = usize>) -> f64 {
    1.0 / (sizes.len() * sizes.min().expect("there is a stratum")) as f64
}

/// Of the mean of independent estimates with these variances.
pub fn variance_of_mean(variances: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = variances.len() as f64;
    variances.sum::<f64>() / (count * count)
}

/// Of an estimate that takes these values when each version in turn is left out.
pub fn jackknife(left_out: &[f64]) -> f64 {
    scatter(left_out) * (1.0 - 1.0 / left_out.len() as f64)
}

/// Of a share whose terms each depend on `order` of `size` versions. Where such a share peaks, as disagreement does
/// at an even split, leaving out any version changes it alike, and the jackknife sees no variance at all.
pub fn least_variance(share: f64, order: usize, size: usize) -> f64 {
    share.min(1.0 - share).powi(2) * (order * (order - 1)) as f64 / (size * (size - 1)) as f64
}

/// The largest share of versions that a sample with this step could have missed altogether.
pub fn unseen_share(step: f64) -> f64 {
    1.0 - TAIL.powf(step)
}

/// By bisection, since statrs's own inverse can loop for ever on the extreme shapes that rare faults give.
fn beta_quantile(a: f64, b: f64, chance: f64) -> f64 {
    // Past this, `beta_reg` loses digits, and the distribution only changes scale.
    const LARGE: f64 = 1e7;
    if a.min(b) > 1e4 {
        let centre = a / (a + b);
        return centre + NORMAL_REACH.copysign(chance - 0.5) * (centre * (1.0 - centre) / (a + b + 1.0)).sqrt();
    } else if a > b {
        return 1.0 - beta_quantile(b, a, 1.0 - chance);
    } else if b > LARGE {
        return beta_quantile(a, LARGE, chance) * (a + LARGE) / (a + b);
    }
    let (mut below, mut above) = (1e-30_f64, 1.0);
    for _ in 0..52 {
        let middle = (below * above).sqrt();
        *if beta_reg(a, b, middle) < chance { &mut below } else { &mut above } = middle;
    }
    above
}
