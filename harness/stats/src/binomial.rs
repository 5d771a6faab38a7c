//! The binomial distribution, computed so that it keeps its digits where a success is very rare or nearly certain.

use statrs::function::factorial::ln_factorial;

/// A term of a tail that is smaller than this share of the first one adds nothing.
const NEGLIGIBLE: f64 = 1e-18;

#[derive(Clone, Copy)]
pub struct Binomial {
    pub version_results: usize,
    /// The chance of a success.
    pub p: f64,
    /// The chance of a failure. It is given apart, since 1 − `p` would lose its digits where it is small.
    pub q: f64,
}

impl Binomial {
    pub fn mean(self) -> f64 {
        self.version_results as f64 * self.p
    }

    /// How many standard deviations `successes` lies above the mean.
    pub fn z_score(self, successes: usize) -> f64 {
        // Near certainty, only the count of failures still has digits.
        let excess = if self.p < 0.5 {
            successes as f64 - self.mean()
        } else {
            self.of_failures().mean() - (self.version_results - successes) as f64
        };
        excess / (self.mean() * self.q).sqrt()
    }

    /// ln P(X ≥ `successes`). Terms are summed away from the mean, where they shrink.
    pub fn ln_upper_tail(self, successes: usize) -> f64 {
        if successes as f64 > self.mean() || successes == self.version_results {
            return self.ln_tail_above_mean(successes);
        }
        if successes == 0 {
            return 0.0;
        }
        let lower_tail = self.of_failures().ln_tail_above_mean(self.version_results - successes + 1).exp();
        (-lower_tail).ln_1p()
    }

    /// ln P(X ≥ `successes`), where `successes` is above the mean.
    fn ln_tail_above_mean(self, successes: usize) -> f64 {
        // Each later term is relative to the first.
        let mut term = 1.0;
        let mut later_terms = 0.0_f64;
        for count in successes..self.version_results {
            term *= (self.version_results - count) as f64 / (count + 1) as f64 * self.p / self.q;
            if term <= NEGLIGIBLE {
                break;
            }
            later_terms += term;
        }
        (self.ln_pmf(successes) + later_terms.ln_1p()).min(0.0)
    }

    /// ln P(X = `successes`).
    fn ln_pmf(self, successes: usize) -> f64 {
        let failures = self.version_results - successes;
        let fewer = successes.min(failures);
        let ln_falling_factorial: f64 = (0..fewer).map(|taken| ((self.version_results - taken) as f64).ln()).sum();
        let ln_choose = ln_falling_factorial - ln_factorial(fewer as u64);
        ln_choose + successes as f64 * self.ln_p() + failures as f64 * self.of_failures().ln_p()
    }

    fn ln_p(self) -> f64 {
        if self.p < 0.5 { self.p.ln() } else { (-self.q).ln_1p() }
    }

    /// The distribution of the number of failures.
    fn of_failures(self) -> Self {
        Self { version_results: self.version_results, p: self.q, q: self.p }
    }
}
