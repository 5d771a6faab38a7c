//! What each way of taking a version from a change lets through, and how it differs from another on the same changes.

use itertools::Itertools;
use rand::seq::IndexedRandom;

use super::generator;
use super::interval::{Estimate, percentile_interval};

const RESAMPLES: usize = 2000;

/// One change, in one arm of a study.
pub struct Gated {
    pub arm: String,
    pub problem: String,
    /// The change's place in its problem's stream, from 1.
    pub position: usize,
    pub model: String,
    pub language: String,
    pub candidates: usize,
    /// An arm without a gate has no outcome.
    pub outcome: Option<String>,
    pub taken: Option<String>,
    /// The version taken fails no known input.
    pub is_right: bool,
    /// The version taken fails a held-out input.
    pub escaped: bool,
    pub is_a_false_positive: bool,
    pub added_a_check: bool,
}

/// One arm of a study. The intervals of its differences come from a bootstrap that resamples whole problems.
pub struct Escapes<'a> {
    pub arm: &'a str,
    pub changes: Vec<&'a Gated>,
    /// The arm that this one is compared with.
    pub against: Option<&'a str>,
    /// The share of changes that escaped, less that of the other arm.
    pub more_escapes: Option<Estimate>,
    /// The share of changes that are right, less that of the other arm.
    pub more_right: Option<Estimate>,
}

impl<'a> Escapes<'a> {
    /// Every arm must have the same changes, in the same order.
    pub fn new(all: &'a [Gated], arm: &'a str, against: Option<&'a str>, seed: u64) -> Self {
        let changes_in = |arm: &str| all.iter().filter(|change| change.arm == arm).collect_vec();
        let changes = changes_in(arm);
        let others = against.map(changes_in).unwrap_or_default();
        let escapes = paired_differences(&changes, &others, |change| change.escaped);
        let right = paired_differences(&changes, &others, |change| change.is_right);
        Self {
            arm,
            changes,
            against,
            more_escapes: cluster_bootstrap(&escapes, seed),
            more_right: cluster_bootstrap(&right, seed),
        }
    }

    pub fn count(&self, holds: impl Fn(&Gated) -> bool) -> usize {
        self.changes.iter().filter(|change| holds(change)).count()
    }

    /// The share of all changes for which the condition holds. The changes are the sample.
    pub fn share(&self, holds: impl Fn(&Gated) -> bool) -> Option<Estimate> {
        if self.changes.is_empty() {
            return None;
        }
        Some(Estimate::of_count(self.count(holds), self.changes.len()))
    }
}

/// The differences between two arms on the changes to one problem.
#[derive(Default)]
struct PairedDifferences {
    sum: f64,
    pairs: f64,
}

/// For each problem, how much more often the condition holds in `changes` than in `others`.
fn paired_differences(changes: &[&Gated], others: &[&Gated], holds: fn(&Gated) -> bool) -> Vec<PairedDifferences> {
    let mut problems = Vec::new();
    for (_, pairs) in &changes.iter().zip(others).chunk_by(|(change, _)| &change.problem) {
        let mut differences = PairedDifferences::default();
        for (change, other) in pairs {
            differences.sum += f64::from(holds(change)) - f64::from(holds(other));
            differences.pairs += 1.0;
        }
        problems.push(differences);
    }
    problems
}

/// The mean difference, with a percentile interval. Returns `None` for a single problem, which can't be resampled.
fn cluster_bootstrap(problems: &[PairedDifferences], seed: u64) -> Option<Estimate> {
    if problems.len() < 2 {
        return None;
    }
    let mut generator = generator(seed, &"escapes");
    let replicates = (0..RESAMPLES).map(|_| {
        let resample = (0..problems.len()).filter_map(|_| problems.choose(&mut generator));
        mean_difference(resample)
    });
    percentile_interval(mean_difference(problems.iter()), replicates)
}

/// Each change has equal weight.
fn mean_difference<'a>(problems: impl Iterator<Item = &'a PairedDifferences>) -> f64 {
    let mut total = PairedDifferences::default();
    for problem in problems {
        total.sum += problem.sum;
        total.pairs += problem.pairs;
    }
    total.sum / total.pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_is_pooled_over_changes_and_resampled_by_problem() {
        let problems = [PairedDifferences { sum: -3.0, pairs: 3.0 }, PairedDifferences { sum: 0.0, pairs: 1.0 }];
        assert_eq!(cluster_bootstrap(&problems, 1), Some(Estimate { value: -0.75, lo: -1.0, hi: 0.0 }));
        assert_eq!(cluster_bootstrap(&problems[..1], 1), None);
    }
}
