//! Quantiles of the Beta distribution. They are found by bisection, since statrs's inverse can loop for ever on the
//! extreme shapes of rare faults.

use std::cell::RefCell;
use std::collections::HashMap;

use statrs::function::beta::beta_reg;

use super::Z_CRITICAL;

/// Where both shapes are past this, the distribution is as good as normal.
const NORMAL_SHAPE: f64 = 1e4;
/// Past this, `beta_reg` loses digits, and the distribution only changes scale.
const MAX_SHAPE: f64 = 1e7;
const SMALLEST_QUANTILE: f64 = 1e-30;
const HALVINGS: usize = 52;
/// After this many halvings, the distribution function is nearly straight between the two ends.
const HALVINGS_BEFORE_SECANTS: usize = 10;
const MAX_SECANTS: usize = 8;
const MAX_REMEMBERED: usize = 14_000;

thread_local! {
    /// Quantiles by the bits of their arguments. Small groups often have the same counts, and so the same intervals.
    static REMEMBERED: RefCell<HashMap<[u64; 3], f64>> = RefCell::default();
}

pub fn beta_quantile(alpha: f64, beta: f64, probability: f64) -> f64 {
    if alpha.min(beta) > NORMAL_SHAPE {
        let mean = alpha / (alpha + beta);
        let standard_deviation = (mean * (1.0 - mean) / (alpha + beta + 1.0)).sqrt();
        return mean + Z_CRITICAL.copysign(probability - 0.5) * standard_deviation;
    }
    if alpha > beta {
        return 1.0 - beta_quantile(beta, alpha, 1.0 - probability);
    }
    if beta > MAX_SHAPE {
        return beta_quantile(alpha, MAX_SHAPE, probability) * (alpha + MAX_SHAPE) / (alpha + beta);
    }
    REMEMBERED.with_borrow_mut(|remembered| {
        if remembered.len() >= MAX_REMEMBERED {
            remembered.clear();
        }
        let key = [alpha, beta, probability].map(f64::to_bits);
        *remembered.entry(key).or_insert_with(|| Search::new(alpha, beta, probability).bisect())
    })
}

/// A bisection that skips each evaluation whose outcome is already sure, and so ends on the very same float.
struct Search {
    alpha: f64,
    beta: f64,
    probability: f64,
    /// This is far more than rounding can move the distribution function.
    margin: f64,
    /// The largest point that is known to fall short of the probability by more than the margin.
    surely_below: f64,
    surely_above: f64,
}

impl Search {
    /// `beta` must be the larger shape.
    fn new(alpha: f64, beta: f64, probability: f64) -> Self {
        let margin = 1e-13 * (beta + 10.0);
        Self { alpha, beta, probability, margin, surely_below: 0.0, surely_above: f64::INFINITY }
    }

    fn bisect(mut self) -> f64 {
        let mut below = SMALLEST_QUANTILE;
        let mut above = 1.0;
        for halving in 0..HALVINGS {
            if halving == HALVINGS_BEFORE_SECANTS {
                self.close_in(below, above);
            }
            let geometric_mean = (below * above).sqrt();
            if self.is_below(geometric_mean) {
                below = geometric_mean;
            } else {
                above = geometric_mean;
            }
        }
        above
    }

    fn is_below(&mut self, point: f64) -> bool {
        point <= self.surely_below || (point < self.surely_above && self.excess(point) < 0.0)
    }

    /// Looks for a sure point just to each side of the quantile, by the secant method. If that strays, the bisection
    /// only has more to evaluate.
    fn close_in(&mut self, below: f64, above: f64) {
        let mut last_point = below;
        let mut last_excess = self.excess(below);
        let mut point = above;
        for _ in 0..MAX_SECANTS {
            let excess = self.excess(point);
            let slope = (excess - last_excess) / (point - last_point);
            if excess.abs() < self.margin {
                for wanted in [-2.0 * self.margin, 2.0 * self.margin] {
                    let beside = point + (wanted - excess) / slope;
                    if (below..above).contains(&beside) {
                        self.excess(beside);
                    }
                }
                return;
            }
            last_point = point;
            last_excess = excess;
            point -= excess / slope;
            if !(below..above).contains(&point) {
                return;
            }
        }
    }

    /// How far the distribution function at this point is above the probability. It notes what that makes sure.
    fn excess(&mut self, point: f64) -> f64 {
        let excess = beta_reg(self.alpha, self.beta, point) - self.probability;
        if excess < -self.margin {
            self.surely_below = self.surely_below.max(point);
        }
        if excess > self.margin {
            self.surely_above = self.surely_above.min(point);
        }
        excess
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn skipping_evaluations_changes_no_bit_of_a_quantile() {
        let mut generator = crate::generator(1, &"shapes");
        for _ in 0..20_000 {
            let alpha = 10_f64.powf(generator.random_range(-9.0..NORMAL_SHAPE.log10()));
            let beta = alpha.max(10_f64.powf(generator.random_range(-2.0..MAX_SHAPE.log10())));
            for probability in [0.025, 0.975] {
                let never_sure = Search { margin: f64::INFINITY, ..Search::new(alpha, beta, probability) };
                assert_eq!(Search::new(alpha, beta, probability).bisect(), never_sure.bisect(), "{alpha} {beta}");
            }
        }
    }
}
