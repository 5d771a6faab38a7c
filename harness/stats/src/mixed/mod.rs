//! Units whose members each come from another source, against units from one source, on the same problems.
//!
//! A permutation test, which reassigns a problem's versions to its sources at random, judges the difference.

mod losses;

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::answers::Answers;
use super::{LEVEL, generator, mean_of_means};
use crate::Version;
use losses::{DEALS_AT_ONCE, Deals, LossCounter};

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

    /// Gives a mixing for each size of unit and loss, or `None` where the loss needs outputs that are missing. They
    /// share their permutations. `self` must come from [`Self::for_units_of`], for the largest size.
    pub fn mix_each(&self, kinds: &[(usize, Loss)], seed: u64) -> Vec<Option<Mixing<'a>>> {
        let versions = self.0.concat();
        let first = versions[0];
        let sizes = self.0.iter().map(Vec::len).collect_vec();
        let answers = Answers::new(&versions);
        let counters = kinds.iter().map(|&(n, loss)| LossCounter::new(&sizes, &answers, n, loss)).collect_vec();

        let in_order = || (0..versions.len()).collect_vec();
        let shuffled = |permutation: usize| {
            let mut order = in_order();
            order.shuffle(&mut generator(seed, &format_args!("{} {permutation}", first.name)));
            order
        };
        let count_block = |block: usize| {
            let deals = Deals::new(&sizes, |deal| shuffled(block * DEALS_AT_ONCE + deal));
            counters.iter().map(|counter| counter.shares(&deals)).collect_vec()
        };
        let blocks: Vec<_> = (0..PERMUTATIONS.div_ceil(DEALS_AT_ONCE)).into_par_iter().map(count_block).collect();

        let observed = Deals::new(&sizes, |_| in_order());
        let mixing = |kind: usize| {
            let (_, loss) = kinds[kind];
            if loss == Loss::Silent && !first.has_outputs {
                return None;
            }
            let permuted = blocks.iter().flat_map(|block| block[kind]).take(PERMUTATIONS);
            Some(Mixing {
                problem: &first.problem,
                versions: versions.len(),
                observed: counters[kind].shares(&observed)[0],
                best_single: counters[kind].best_single(&observed),
                permuted_differences: permuted.map(|shares| shares.single - shares.mixed).collect(),
            })
        };
        (0..kinds.len()).map(mixing).collect()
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
