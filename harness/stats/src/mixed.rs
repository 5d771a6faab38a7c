//! Units whose members each come from another source, against units from one source, on the same problems.
//!
//! A permutation test, which reassigns a problem's versions to its sources at random, judges the difference.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use itertools::Itertools;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::answers::{AgreementPattern, Answers, RIGHT};
use super::counting::{chance_all_from, choose_f64};
use super::{LEVEL, generator, mean_of_means};
use crate::Version;

const PERMUTATIONS: usize = 999;
/// Differences that are closer than this part of the two losses count as ties.
const ROUNDING: f64 = 1e-9;

/// How a unit can let a failure through.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Loss {
    Silent,
    /// Every member fails, in any way. It needs no outputs, and is never below `silent`.
    AllWrong,
}

/// The live versions of one problem that may be mixed, by source.
pub struct Sources<'a>(pub Vec<Vec<&'a Version>>);

/// The losses of one set of sources, as observed and with its versions permuted.
pub struct Mixing<'a> {
    pub problem: &'a str,
    versions: usize,
    observed: LossShares,
    best_single: f64,
    /// `single` − `mixed`, for each permutation.
    permuted_differences: Vec<f64>,
}

/// The share of (unit, input) that suffer the loss, for each kind of unit.
#[derive(Clone, Copy)]
struct LossShares {
    single: f64,
    mixed: f64,
}

pub struct Contrast {
    pub problems: usize,
    pub versions: usize,
    pub single: f64,
    pub mixed: f64,
    /// The loss of the source that did best on each problem, which is known only afterwards.
    pub best_single: f64,
    /// The chance of a drop this large if sources didn't matter. There is none if every permutation gives the same drop.
    pub p_value: Option<f64>,
}

impl<'a> Sources<'a> {
    /// Keeps the sources that can fill a unit alone, if there are enough of them to fill a mixed one. Both kinds of unit
    /// then draw on the same versions, so that a strong source can't flatter either.
    pub fn for_units_of(&self, n: usize) -> Option<Self> {
        let mut sources = self.0.iter().filter(|source| source.len() >= n).cloned().collect_vec();
        for source in &mut sources {
            source.sort_by_key(|version| &version.name);
        }
        sources.sort_by_key(|source| &source[0].name);
        (sources.len() >= n).then_some(Self(sources))
    }

    /// `self` must come from [`Self::for_units_of`]. Returns `None` where `loss` needs outputs that are missing.
    pub fn mix(&self, n: usize, loss: Loss, seed: u64) -> Option<Mixing<'a>> {
        let versions = self.0.concat();
        let first = versions[0];
        if loss == Loss::Silent && !first.has_outputs {
            return None;
        }
        let counter = LossCounter::new(self, &Answers::new(&versions), n, loss);
        let permuted_difference = |permutation: usize| {
            let mut order = (0..versions.len()).collect_vec();
            order.shuffle(&mut generator(seed, &format_args!("{} {permutation}", first.name)));
            let shares = counter.shares(&self.assign(&order));
            shares.single - shares.mixed
        };
        let observed = self.assign(&(0..versions.len()).collect_vec());
        Some(Mixing {
            problem: &first.problem,
            versions: versions.len(),
            observed: counter.shares(&observed),
            best_single: counter.best_single(&observed),
            permuted_differences: (0..PERMUTATIONS).into_par_iter().map(permuted_difference).collect(),
        })
    }

    /// Gives each source as many members as it has versions, taking them in this `order`.
    fn assign(&self, order: &[usize]) -> Vec<FixedBitSet> {
        let mut members = order.iter().copied();
        self.0.iter().map(|source| member_set(order.len(), members.by_ref().take(source.len()))).collect()
    }
}

impl Contrast {
    /// Each problem has equal weight. Returns `None` without a mixing.
    pub fn new(mixings: &[&Mixing]) -> Option<Self> {
        let mut by_problem: BTreeMap<&str, Vec<&Mixing>> = BTreeMap::new();
        for &mixing in mixings {
            by_problem.entry(mixing.problem).or_default().push(mixing);
        }
        let pooled = |figure: &dyn Fn(&Mixing) -> f64| {
            mean_of_means(by_problem.values().map(|mixings| mixings.iter().map(|mixing| figure(mixing))))
        };
        let single = pooled(&|mixing| mixing.observed.single)?;
        let mixed = pooled(&|mixing| mixing.observed.mixed)?;
        let null_differences = (0..PERMUTATIONS)
            .filter_map(|permutation| pooled(&|mixing| mixing.permuted_differences[permutation]))
            .collect_vec();
        Some(Self {
            problems: by_problem.len(),
            versions: mixings.iter().map(|mixing| mixing.versions).sum(),
            single,
            mixed,
            best_single: pooled(&|mixing| mixing.best_single)?,
            p_value: permutation_p_value(LossShares { single, mixed }, &null_differences),
        })
    }

    /// Whether mixed units do better beyond sampling noise.
    pub fn favours_mixing(&self) -> Option<bool> {
        self.p_value.map(|p_value| p_value <= LEVEL)
    }
}

/// The one-sided p-value, which counts the observed assignment as one of the permutations.
fn permutation_p_value(observed: LossShares, null_differences: &[f64]) -> Option<f64> {
    let difference = observed.single - observed.mixed;
    let tolerance = ROUNDING * (observed.single + observed.mixed);
    let varies = null_differences.iter().any(|null| (null - difference).abs() > tolerance);
    if !varies {
        return None;
    }
    let as_large = null_differences.iter().filter(|&&null| null >= difference - tolerance).count();
    Some((as_large + 1) as f64 / (PERMUTATIONS + 1) as f64)
}

/// A set of versions within which any unit suffers the loss.
struct LosingSet {
    members: FixedBitSet,
    /// The share of the inputs on which that holds.
    weight: f64,
}

/// Counts the losses of one problem for any assignment of its versions to sources of fixed sizes.
struct LossCounter {
    n: usize,
    losing_sets: Vec<LosingSet>,
    /// By source, and by how many of its versions are in a set: the share of the source's units that lie in the set.
    units_within: Vec<Vec<f64>>,
}

impl LossCounter {
    fn new(sources: &Sources, answers: &Answers, n: usize, loss: Loss) -> Self {
        let mut inputs_by_set: IndexMap<FixedBitSet, usize> = IndexMap::new();
        for pattern in &answers.patterns {
            for set in failing_together(pattern, loss) {
                if set.count_ones(..) >= n {
                    *inputs_by_set.entry(set).or_default() += pattern.inputs;
                }
            }
        }
        let losing_sets = inputs_by_set
            .into_iter()
            .map(|(members, inputs)| LosingSet { members, weight: inputs as f64 / answers.inputs as f64 })
            .collect();
        let units_within = |size: usize| (0..=size).map(|in_set| chance_all_from(in_set, size, n)).collect();
        Self { n, losing_sets, units_within: sources.0.iter().map(|source| units_within(source.len())).collect() }
    }

    fn shares(&self, sources: &[FixedBitSet]) -> LossShares {
        let n = self.n;
        let mut single = 0.0;
        let mut mixed = 0.0;
        // The elementary symmetric polynomials of the sources' chances. Entry k sums, over every choice of k sources,
        // the chance that one draw from each is in the set.
        let mut symmetric_sums = vec![0.0; n + 1];
        for set in &self.losing_sets {
            symmetric_sums.fill(0.0);
            symmetric_sums[0] = 1.0;
            for (source, units_within) in sources.iter().zip(&self.units_within) {
                let source_size = units_within.len() - 1;
                let in_set = set.members.intersection_count(source);
                let chance = in_set as f64 / source_size as f64;
                single += set.weight * units_within[in_set];
                for k in (1..=n).rev() {
                    symmetric_sums[k] += symmetric_sums[k - 1] * chance;
                }
            }
            mixed += set.weight * symmetric_sums[n];
        }
        LossShares { single: single / sources.len() as f64, mixed: mixed / choose_f64(sources.len(), n) }
    }

    /// The smallest loss that the units of any one source have.
    fn best_single(&self, sources: &[FixedBitSet]) -> f64 {
        let mut best = 1.0_f64;
        for (source, units_within) in sources.iter().zip(&self.units_within) {
            let loss_in = |set: &LosingSet| set.weight * units_within[set.members.intersection_count(source)];
            best = best.min(self.losing_sets.iter().map(loss_in).sum());
        }
        best
    }
}

/// The sets of members that fail together in a pattern, in the sense of `loss`.
fn failing_together(pattern: &AgreementPattern, loss: Loss) -> Vec<FixedBitSet> {
    let labels = &pattern.labels;
    match loss {
        Loss::Silent => pattern
            .shared_labels()
            .map(|shared| member_set(labels.len(), labels.iter().positions(|&label| label == shared)))
            .collect(),
        Loss::AllWrong => vec![member_set(labels.len(), labels.iter().positions(|&label| label != RIGHT))],
    }
}

fn member_set(versions: usize, members: impl Iterator<Item = usize>) -> FixedBitSet {
    let mut set = FixedBitSet::with_capacity(versions);
    set.extend(members);
    set
}
