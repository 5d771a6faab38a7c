//! Has a share risen beyond sampling noise? A one-sided permutation test that permutes versions only within a stratum.

use itertools::Itertools;
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::counting::choose;
use super::{generator, mean_of_means};

const MIN_PERMUTATIONS: usize = 20_000;
/// How many permutations are expected beyond the threshold. That sets how exactly a p-value near it is known.
const PERMUTATIONS_IN_TAIL: f64 = 200.0;
/// A statistic that falls short of the observed one by less than this part of it is a tie.
const ROUNDING: f64 = 1e-9;

/// Each side holds one value between 0 and 1 for each version. Neither may be empty.
#[derive(Clone, PartialEq, PartialOrd)]
pub struct Stratum {
    pub baseline: Vec<f64>,
    pub run: Vec<f64>,
}

/// How a share differs between a baseline and a run. Each stratum has equal weight.
pub struct Change {
    pub baseline: f64,
    pub run: f64,
    pub p_value: f64,
    pub is_worse: bool,
    /// The smallest rise found to fail. There is none where even the worst run of this size would pass.
    pub detectable: Option<f64>,
    /// The largest rise found to pass. It can be the larger of the two, since it matters where a rise falls.
    pub missable: f64,
}

impl Change {
    /// `threshold` is the largest p-value that counts as worse. Returns `None` without strata.
    pub fn new(strata: &[Stratum], threshold: f64) -> Option<Self> {
        let strata = in_order_of_value(strata);
        let baseline = baseline_mean(&strata)?;
        let run = run_mean(&strata)?;
        let p_value = p_value(&strata, threshold);
        let is_worse = p_value <= threshold;
        let mut rises = TestedRises::simulate(&strata, threshold);
        if is_worse {
            rises.failing.push(run - baseline);
        } else {
            rises.passing.push(run - baseline);
        }
        let detectable = rises.failing.into_iter().reduce(f64::min);
        let missable = rises.passing.into_iter().fold(0.0, f64::max);
        Some(Self { baseline, run, p_value, is_worse, detectable, missable })
    }
}

/// Sorts the values and the strata, so that neither the order of a file's rows nor a problem's name changes a draw.
fn in_order_of_value(strata: &[Stratum]) -> Vec<Stratum> {
    let mut strata = strata.to_vec();
    for stratum in &mut strata {
        stratum.baseline.sort_by(f64::total_cmp);
        stratum.run.sort_by(f64::total_cmp);
    }
    strata.sort_by(|a, b| a.partial_cmp(b).expect("a share is never NaN"));
    strata
}

fn baseline_mean(strata: &[Stratum]) -> Option<f64> {
    mean_of_means(strata.iter().map(|stratum| stratum.baseline.iter().copied()))
}

fn run_mean(strata: &[Stratum]) -> Option<f64> {
    mean_of_means(strata.iter().map(|stratum| stratum.run.iter().copied()))
}

/// A stratum's versions from both sides. The test statistic is the sum of the run's scores over all strata.
struct PooledStratum {
    /// The values are scaled so that the statistic rises with the difference of the means. The run's come first.
    scores: Vec<f64>,
    run_size: usize,
}

impl PooledStratum {
    fn new(Stratum { baseline, run }: &Stratum) -> Self {
        let scale = 1.0 / run.len() as f64 + 1.0 / baseline.len() as f64;
        Self { scores: run.iter().chain(baseline).map(|value| value * scale).collect(), run_size: run.len() }
    }

    /// The sum of the run's scores, for every choice of the run's versions.
    fn all_run_sums(&self) -> impl Iterator<Item = f64> {
        self.scores.iter().combinations(self.run_size).map(|run| run.into_iter().sum())
    }

    /// The sum of the run's scores, for random choices of the run's versions. Each `stream` gives other choices.
    fn sampled_run_sums(mut self, permutations: usize, stream: usize) -> Vec<f64> {
        let mut generator = generator(1, &stream);
        let mut sums = Vec::with_capacity(permutations);
        for _ in 0..permutations {
            let (run, _) = self.scores.partial_shuffle(&mut generator, self.run_size);
            sums.push(run.iter().sum());
        }
        sums
    }
}

/// The p-value is exact where there are few permutations, and otherwise comes from a seeded sample of them.
fn p_value(strata: &[Stratum], threshold: f64) -> f64 {
    let strata = strata.iter().map(PooledStratum::new).filter(|pooled| !pooled.scores.iter().all_equal()).collect_vec();
    let observed: f64 = strata.iter().flat_map(|pooled| &pooled.scores[..pooled.run_size]).sum();
    let cutoff = observed * (1.0 - ROUNDING);
    let sample_size = MIN_PERMUTATIONS.max((PERMUTATIONS_IN_TAIL / threshold) as usize);
    let permutations: BigUint = strata.iter().map(|pooled| choose(pooled.scores.len(), pooled.run_size)).product();
    if permutations.to_usize().is_some_and(|permutations| permutations <= sample_size) {
        exact_p_value(&strata, cutoff)
    } else {
        monte_carlo_p_value(strata, cutoff, sample_size)
    }
}

/// The share of all permutations whose statistic reaches `cutoff`.
fn exact_p_value(strata: &[PooledStratum], cutoff: f64) -> f64 {
    let mut statistics = vec![0.0];
    for stratum in strata {
        statistics = stratum.all_run_sums().cartesian_product(statistics).map(|(sum, earlier)| sum + earlier).collect();
    }
    let as_large = statistics.iter().filter(|&&statistic| statistic >= cutoff).count();
    as_large as f64 / statistics.len() as f64
}

/// The share of random permutations whose statistic reaches `cutoff`. The observed one counts among them.
fn monte_carlo_p_value(strata: Vec<PooledStratum>, cutoff: f64, permutations: usize) -> f64 {
    let sums_by_stratum: Vec<Vec<f64>> = strata
        .into_par_iter()
        .enumerate()
        .map(|(position, stratum)| stratum.sampled_run_sums(permutations, position))
        .collect();
    let statistic = |permutation: usize| sums_by_stratum.iter().map(|sums| sums[permutation]).sum::<f64>();
    let as_large = (0..permutations).filter(|&permutation| statistic(permutation) >= cutoff).count();
    (as_large + 1) as f64 / (permutations + 1) as f64
}

/// Rises of the share, by what the test says of them.
#[derive(Default)]
struct TestedRises {
    passing: Vec<f64>,
    failing: Vec<f64>,
}

/// Where one of the run's versions stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct RunPosition {
    stratum: usize,
    version: usize,
}

impl TestedRises {
    /// Starts from a run like the baseline, and breaks its versions one by one, the best first. For each order of
    /// breaking them, it finds the last rise that passes and the first that fails.
    ///
    /// The test's critical value would be 0 for a flawless baseline, although one broken version passes.
    fn simulate(strata: &[Stratum], threshold: f64) -> Self {
        let unchanged = strata.iter().map(with_run_like_baseline).collect_vec();
        let mut rises = Self::default();
        for order in breaking_orders(&unchanged) {
            let after_breaking = |count: usize| with_broken(&unchanged, &order[..count]);
            let counts = (1..=order.len()).collect_vec();
            let max_passing = counts.partition_point(|&count| p_value(&after_breaking(count), threshold) > threshold);
            rises.passing.extend(rise(&after_breaking(max_passing)));
            if max_passing < order.len() {
                rises.failing.extend(rise(&after_breaking(max_passing + 1)));
            }
        }
        rises
    }
}

fn rise(strata: &[Stratum]) -> Option<f64> {
    Some(run_mean(strata)? - baseline_mean(strata)?)
}

/// Replaces the run's values with evenly spaced quantiles of the baseline, which is sorted.
fn with_run_like_baseline(Stratum { baseline, run }: &Stratum) -> Stratum {
    let quantile = |version: usize| baseline[(2 * version + 1) * baseline.len() / (2 * run.len())];
    Stratum { baseline: baseline.clone(), run: (0..run.len()).map(quantile).collect() }
}

/// Gives these versions the worst value that there is.
fn with_broken(strata: &[Stratum], broken: &[RunPosition]) -> Vec<Stratum> {
    let mut strata = strata.to_vec();
    for position in broken {
        strata[position.stratum].run[position.version] = 1.0;
    }
    strata
}

/// Versions break in small strata or in large ones first, and either all over or in one stratum after another.
fn breaking_orders(strata: &[Stratum]) -> Vec<Vec<RunPosition>> {
    let mut unbroken = Vec::new();
    for (stratum, Stratum { run, .. }) in strata.iter().enumerate() {
        unbroken.extend(run.iter().positions(|&value| value < 1.0).map(|version| RunPosition { stratum, version }));
    }
    let mut orders = Vec::new();
    for sign in [1, -1] {
        let size = |position: &RunPosition| sign * strata[position.stratum].run.len() as isize;
        let mut all_over = unbroken.clone();
        all_over.sort_by_key(|position| (size(position), position.version, position.stratum));
        let mut by_stratum = unbroken.clone();
        by_stratum.sort_by_key(|position| (size(position), position.stratum, position.version));
        orders.extend([all_over, by_stratum]);
    }
    orders.into_iter().unique().collect()
}
