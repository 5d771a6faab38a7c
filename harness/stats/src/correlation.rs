//! Spearman's rank correlation, and its interval.

use itertools::Itertools;
use statrs::statistics::{Data, OrderStatistics, RankTieBreaker, Statistics};

use super::interval::{Estimate, Z_CRITICAL};

/// Ties get their mean rank. Returns `None` below three pairs, or where either side is constant.
pub fn spearman(pairs: &[(f64, f64)]) -> Option<f64> {
    let (xs, ys): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
    if pairs.len() < 3 || xs.iter().all_equal() || ys.iter().all_equal() {
        return None;
    }
    let x_ranks = Data::new(xs).ranks(RankTieBreaker::Average);
    let y_ranks = Data::new(ys).ranks(RankTieBreaker::Average);
    let covariance = x_ranks.iter().covariance(y_ranks.iter());
    let deviations = (x_ranks.iter().variance() * y_ranks.iter().variance()).sqrt();
    Some((covariance / deviations).clamp(-1.0, 1.0))
}

/// The interval comes from Fisher's transformation, with Bonett and Wright's variance.
pub fn spearman_with_interval(pairs: &[(f64, f64)]) -> Option<Estimate> {
    let value = spearman(pairs)?;
    if pairs.len() <= 3 {
        return Some(Estimate { value, lo: -1.0, hi: 1.0 });
    }
    let size = pairs.len() as f64;
    // A perfect ranking would have no width, so it is taken as one with a pair of neighbours swapped.
    let nearly_perfect = 1.0 - 12.0 / (size * (size * size - 1.0));
    let rho = value.clamp(-nearly_perfect, nearly_perfect);
    let fisher_z = rho.atanh();
    let standard_error = ((1.0 + rho * rho / 2.0) / (size - 3.0)).sqrt();
    let margin = Z_CRITICAL * standard_error;
    Some(Estimate { value, lo: (fisher_z - margin).tanh(), hi: (fisher_z + margin).tanh() }.including(value))
}
