//! Intervals that take problems as the sample, and so hold for other problems of the same kind.

use std::ops::RangeInclusive;

use indexmap::IndexMap;
use itertools::Itertools;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use crate::generator;
use crate::interval::{Estimate, kish_version_weight, percentile_interval};

/// One term of a weighted mean. The terms of one problem rise and fall together.
#[derive(Clone, Copy)]
pub struct ProblemTerm<'a> {
    pub problem: &'a str,
    pub value: f64,
    pub weight: f64,
}

#[derive(Default)]
struct ProblemTotal {
    weighted_sum: f64,
    weight: f64,
}

impl<'a> ProblemTerm<'a> {
    /// A term with the weight 1.
    pub fn new(problem: &'a str, value: f64) -> Self {
        Self { problem, value, weight: 1.0 }
    }
}

/// The weighted mean of the terms, with a cluster-robust interval. Returns `None` without any weight.
///
/// A problem that the sample lacks may lie anywhere in `range`, which is widened to hold those that it has.
pub fn mean_over_problems<'a>(
    terms: impl IntoIterator<Item = ProblemTerm<'a>>,
    range: RangeInclusive<f64>,
) -> Option<Estimate> {
    let mut totals: IndexMap<&str, ProblemTotal> = IndexMap::new();
    for term in terms.into_iter().filter(|term| term.weight > 0.0) {
        let total = totals.entry(term.problem).or_default();
        total.weighted_sum += term.weight * term.value;
        total.weight += term.weight;
    }
    if totals.is_empty() {
        return None;
    }
    let whole_weight: f64 = totals.values().map(|total| total.weight).sum();
    let value = totals.values().map(|total| total.weighted_sum).sum::<f64>() / whole_weight;

    let problems = totals.len() as f64;
    let squares: f64 = totals.values().map(|total| (total.weighted_sum - value * total.weight).powi(2)).sum();
    // A single problem shows no spread.
    let variance =
        if totals.len() == 1 { f64::INFINITY } else { squares / whole_weight.powi(2) * problems / (problems - 1.0) };

    let means = totals.values().map(|total| total.weighted_sum / total.weight);
    let min = means.clone().fold(*range.start(), f64::min);
    let max = means.fold(*range.end(), f64::max);
    let problem_weight = kish_version_weight(totals.values().map(|total| total.weight));
    Some(Estimate::of_bounded(value, min..=max, variance, problem_weight, 1))
}

/// A statistic of some sets of problems, with the percentile interval from resampling each set by itself.
pub fn bootstrap_over_problems<T: Sync>(
    sets: &[&[T]],
    resamples: usize,
    seed: u64,
    statistic: impl Fn(&[Vec<&T>]) -> Option<f64> + Sync,
) -> Option<Estimate> {
    let observed = sets.iter().map(|problems| problems.iter().collect_vec()).collect_vec();
    let replicate = |replicate: usize| {
        let mut generator = generator(seed, &replicate);
        statistic(&observed.iter().map(|problems| resample(problems, &mut generator)).collect_vec())
    };
    let replicates: Vec<f64> = (0..resamples).into_par_iter().filter_map(replicate).collect();
    percentile_interval(statistic(&observed)?, replicates.into_iter())
}

/// Draws as many items as there are, with replacement.
pub(crate) fn resample<T: Copy>(items: &[T], generator: &mut ChaCha8Rng) -> Vec<T> {
    (0..items.len()).filter_map(|_| items.choose(generator).copied()).collect()
}
