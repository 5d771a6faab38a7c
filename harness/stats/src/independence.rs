//! Knight and Leveson's test: do versions fail together more often than independent ones would?

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::answers::Answers;
use super::binomial::Binomial;
use super::cohort::{Cohort, Group};
use super::counting::choose;
use super::joint::Units;
use super::votes::Votes;
use super::{LEVEL, NO_REFERENCE, mean};

/// A row of `independence.csv`.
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
    /// `group` must have one problem.
    pub fn new(group: &Group, n: usize, seed: u64) -> Self {
        let cohort = &group.cohorts[0];
        let live = cohort.live.len();
        let mut test = Self { live, inputs: group.first.inputs, units: choose(live, n), ..Self::default() };
        if !cohort.has_reference() {
            test.notes.push(NO_REFERENCE.to_owned());
            return test;
        }
        test.mean_failures = mean(cohort.live.iter().map(|version| version.failures as f64));
        if live < 2 {
            test.notes.push("the test needs 2 live versions".to_owned());
            return test;
        }
        test.test_coincident_failures(cohort);
        if live >= n {
            test.count_unit_failures(&cohort.answers, n, seed);
        } else {
            test.notes.push(format!("a unit needs {n} live versions"));
        }
        test
    }

    /// Whether the test rejects independence. Returns `None` where there is nothing to test.
    pub fn is_rejected(&self) -> Option<bool> {
        self.log10_p.map(|log10_p| log10_p <= LEVEL.log10())
    }

    fn test_coincident_failures(&mut self, cohort: &Cohort) {
        let patterns = cohort.answers.patterns.iter();
        let coincident = patterns.filter(|pattern| pattern.failing() > 1).map(|pattern| pattern.inputs).sum();
        let null = null_distribution(cohort);
        self.coincident = Some(coincident);
        self.expected = Some(null.mean());
        if null.p > 0.0 && null.q > 0.0 {
            self.z = Some(null.z_score(coincident));
            self.log10_p = Some(null.ln_upper_tail(coincident) / std::f64::consts::LN_10);
        }
        if null.p == 0.0 {
            self.notes.push("fewer than 2 versions fail, so there is nothing to test".to_owned());
        }
        if null.q == 0.0 {
            self.notes.push("2 or more versions are bound to fail every input, so there is nothing to test".to_owned());
        }
    }

    fn count_unit_failures(&mut self, answers: &Answers, n: usize, seed: u64) {
        let units = Units::new(answers, n, seed);
        if let Some(count) = self.units.to_f64()
            && count.is_finite()
        {
            self.units_without_failure = Some((count * units.share_without_failure()).round());
        }
        self.mean_unit_failures = Some(answers.inputs as f64 * Votes::count(answers, n).shares.majority_wrong);
        self.notes.extend(units.sampling_note("units_without_failure", seed));
    }
}

/// The distribution of the number of inputs that two or more versions fail, if versions fail independently.
fn null_distribution(cohort: &Cohort) -> Binomial {
    // These are the chances that so many of the versions so far fail an input. None is found by subtracting the others
    // from 1, which would lose every digit for rare faults.
    let mut none = 1.0;
    let mut one = 0.0;
    let mut two_or_more = 0.0;
    for fails in cohort.failure_shares() {
        two_or_more += one * fails;
        one = one * (1.0 - fails) + none * fails;
        none *= 1.0 - fails;
    }
    Binomial { version_results: cohort.answers.inputs, p: two_or_more, q: none + one }
}
