//! Knight and Leveson's test: do versions fail together more often than independent ones would?

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use statrs::function::factorial::ln_factorial;

use super::cohort::Group;
use super::counting::choose;
use super::joint::Units;
use super::votes::Votes;
use super::{LEVEL, NO_REFERENCE, applying, mean};

#[derive(Debug, Default)]
pub struct Independence {
    pub live: usize,
    pub inputs: Option<usize>,
    pub coincident: Option<usize>,
    pub expected: Option<f64>,
    pub z: Option<f64>,
    pub log10_p: Option<f64>,
    pub mean_failures: Option<f64>,
    pub units: BigUint,
    pub units_without_failure: Option<f64>,
    pub mean_unit_failures: Option<f64>,
    pub notes: Vec<String>,
}

impl Independence {
    /// `group` has one problem.
    pub fn new(group: &Group, n: usize, seed: u64) -> Self {
        let cohort = &group.cohorts[0];
        let (answers, live) = (&cohort.answers, cohort.live.len());
        let mut test = Self {
            live,
            inputs: group.first.inputs,
            mean_failures: mean(cohort.live.iter().map(|entry| entry.failures as f64)),
            units: choose(live, n),
            ..Self::default()
        };
        if !cohort.has_reference() {
            return Self { mean_failures: None, notes: vec![NO_REFERENCE.to_owned()], ..test };
        } else if live < 2 {
            test.notes.push("the test needs 2 live versions".to_owned());
            return test;
        }
        let inputs = answers.inputs as f64;
        let together = answers.patterns.iter().filter(|pattern| pattern.failing() > 1);
        let coincident = together.map(|pattern| pattern.inputs).sum();
        let (chance, rest) = two_or_more(&cohort.failure_shares());
        (test.coincident, test.expected) = (Some(coincident), Some(inputs * chance));
        if chance > 0.0 && rest > 0.0 {
            // Near certainty, only the inputs without a coincidence still have digits.
            let excess = match chance < 0.5 {
                true => coincident as f64 - inputs * chance,
                false => inputs * rest - (answers.inputs - coincident) as f64,
            };
            test.z = Some(excess / (inputs * chance * rest).sqrt());
            test.log10_p = Some(ln_upper_tail(answers.inputs, coincident, chance, rest) / std::f64::consts::LN_10);
        }
        let units = (live >= n).then(|| Units::new(answers, n, seed));
        if let Some(units) = &units {
            let count = test.units.to_f64().filter(|count| count.is_finite());
            test.units_without_failure = count.map(|count| (count * units.share_without_failure()).round());
            test.mean_unit_failures = Some(inputs * Votes::count(answers, n).shares.majority_wrong);
        }
        test.notes = applying([
            (chance == 0.0).then(|| "fewer than 2 versions fail, so there is nothing to test".to_owned()),
            (rest == 0.0)
                .then(|| "2 or more versions are bound to fail every input, so there is nothing to test".to_owned()),
            units.is_none().then(|| format!("a unit needs {n} live versions")),
            units.and_then(|units| units.sampling_note("units_without_failure", seed)),
        ]);
        test
    }

    /// `None` where there is nothing to test.
    pub fn is_rejected(&self) -> Option<bool> {
        self.log10_p.map(|log10_p| log10_p <= LEVEL.log10())
    }
}

/// The chances that two or more independent versions fail, and that fewer do. Neither comes from a subtraction,
/// which would lose every digit for rare faults.
fn two_or_more(failure_shares: &[f64]) -> (f64, f64) {
    let (none, one, more) = failure_shares.iter().fold((1.0, 0.0, 0.0), |(none, one, more), fails| {
        (none * (1.0 - fails), one * (1.0 - fails) + none * fails, more + one * fails)
    });
    (more, none + one)
}

/// ln P(X ≥ `count`) for a binomial X. Terms are summed away from the mean, where they shrink.
fn ln_upper_tail(trials: usize, count: usize, chance: f64, rest: f64) -> f64 {
    if count as f64 > trials as f64 * chance || count == trials {
        ln_far_tail(trials, count, chance, rest)
    } else if count == 0 {
        0.0
    } else {
        (-ln_far_tail(trials, trials - count + 1, rest, chance).exp()).ln_1p()
    }
}

/// The same, for a `count` above the mean.
fn ln_far_tail(trials: usize, count: usize, chance: f64, rest: f64) -> f64 {
    let ln = |chance: f64, rest: f64| if chance < 0.5 { chance.ln() } else { (-rest).ln_1p() };
    let fewer = count.min(trials - count);
    let ln_orders = (0..fewer).map(|taken| ((trials - taken) as f64).ln()).sum::<f64>() - ln_factorial(fewer as u64);
    let first = ln_orders + count as f64 * ln(chance, rest) + (trials - count) as f64 * ln(rest, chance);
    let ratios = (count..trials).scan(1.0, |term: &mut f64, hits| {
        *term *= (trials - hits) as f64 / (hits + 1) as f64 * chance / rest;
        Some(*term)
    });
    (first + ratios.take_while(|&term| term > 1e-18).sum::<f64>().ln_1p()).min(0.0)
}
