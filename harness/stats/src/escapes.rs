//! What each way of taking a version from a change lets through, and how it differs from another on the same changes.

use itertools::Itertools;
use rand::seq::IndexedRandom;

use super::generator;
use super::interval::{Estimate, percentiles};

const RESAMPLES: usize = 2000;

/// One change, in one arm of a study.
pub struct Gated {
    pub arm: String,
    pub problem: String,
    /// In its problem's stream, from 1.
    pub position: usize,
    pub model: String,
    pub language: String,
    pub candidates: usize,
    /// `None` without a gate.
    pub outcome: Option<String>,
    pub taken: Option<String>,
    /// The version taken fails no known input.
    pub is_right: bool,
    /// The version taken fails a held-out input.
    pub escaped: bool,
    pub is_a_false_positive: bool,
    pub added_a_check: bool,
}

pub struct Escapes<'a> {
    pub arm: &'a str,
    pub changes: Vec<&'a Gated>,
    pub against: Option<&'a str>,
    /// In the share of changes, less that of the other arm. The intervals are over resampled problems.
    pub more_escapes: Option<Estimate>,
    pub more_right: Option<Estimate>,
}

impl<'a> Escapes<'a> {
    /// Every arm has the same changes, in the same order.
    pub fn new(all: &'a [Gated], arm: &'a str, against: Option<&'a str>, seed: u64) -> Self {
        let of = |arm: &str| all.iter().filter(|change| change.arm == arm).collect_vec();
        let (changes, others) = (of(arm), against.map(of).unwrap_or_default());
        let more = |holds: fn(&Gated) -> bool| {
            let pairs = changes
                .iter()
                .zip(&others)
                .map(|(own, other)| (&own.problem, f64::from(i8::from(holds(own)) - i8::from(holds(other)))));
            let problems = pairs.chunk_by(|(problem, _)| *problem);
            let problems = problems
                .into_iter()
                .map(|(_, own)| own.fold((0.0, 0.0), |(sum, count), (_, it)| (sum + it, count + 1.0)));
            over_problems(&problems.collect_vec(), seed)
        };
        Self { more_escapes: more(|it| it.escaped), more_right: more(|it| it.is_right), arm, changes, against }
    }

    pub fn count(&self, holds: impl Fn(&Gated) -> bool) -> usize {
        self.changes.iter().filter(|change| holds(change)).count()
    }

    /// Of all changes, which are the sample.
    pub fn share(&self, holds: impl Fn(&Gated) -> bool) -> Option<Estimate> {
        (!self.changes.is_empty()).then(|| Estimate::of_count(self.count(holds), self.changes.len()))
    }
}

/// Each problem gives a sum and a count. One alone can't be resampled.
fn over_problems(problems: &[(f64, f64)], seed: u64) -> Option<Estimate> {
    let ratio = |own: &mut dyn Iterator<Item = &(f64, f64)>| {
        let (sum, count) = own.fold((0.0, 0.0), |all, one| (all.0 + one.0, all.1 + one.1));
        sum / count
    };
    let mut random = generator(seed, &"escapes");
    let draws = (0..RESAMPLES).map(|_| ratio(&mut problems.iter().filter_map(|_| problems.choose(&mut random))));
    (problems.len() > 1).then(|| percentiles(ratio(&mut problems.iter()), draws))?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_is_pooled_over_changes_and_resampled_by_problem() {
        let Estimate { value, lo, hi } = over_problems(&[(-3.0, 3.0), (0.0, 1.0)], 1).unwrap();
        assert_eq!((value, lo, hi), (-0.75, -1.0, 0.0));
        assert_eq!(over_problems(&[(-3.0, 3.0)], 1), None);
    }
}
