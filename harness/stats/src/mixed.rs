//! Units whose members each come from another source, against units from one source, on the same problems.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use itertools::Itertools;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::answers::{Answers, RIGHT};
use super::counting::{all_from, orders};
use super::{LEVEL, generator, mean};
use crate::Version;

const PERMUTATIONS: usize = 999;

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

/// One set of sources, as observed and with its versions dealt out at random.
pub struct Mixing<'a> {
    pub problem: &'a str,
    versions: usize,
    observed: Shares,
    best_single: f64,
    /// `single` − `mixed`, for each deal.
    dealt: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Shares {
    single: f64,
    mixed: f64,
}

pub struct Contrast {
    pub problems: usize,
    pub versions: usize,
    pub single: f64,
    pub mixed: f64,
    /// Of the source that did best on each problem, which is known only afterwards.
    pub best_single: f64,
    /// The chance of a drop this large if sources didn't matter. `None` where every deal gives the same drop.
    pub p_value: Option<f64>,
}

impl<'a> Sources<'a> {
    /// Those that can fill a unit alone, if there are enough to fill a mixed one. Both kinds then draw on the same
    /// versions, so that a strong source can't flatter either.
    pub fn for_units_of(&self, n: usize) -> Option<Self> {
        let by_name =
            |source: &Vec<&'a Version>| source.iter().copied().sorted_by_key(|entry| &entry.name).collect_vec();
        let large = self.0.iter().filter(|source| source.len() >= n).map(by_name);
        let sources = large.sorted_by_key(|source| &source[0].name).collect_vec();
        (sources.len() >= n).then_some(Self(sources))
    }

    /// `self` comes from [`Self::for_units_of`]. `None` where `loss` needs outputs that are missing.
    pub fn mix(&self, n: usize, loss: Loss, seed: u64) -> Option<Mixing<'a>> {
        let versions = self.0.concat();
        let first = Some(versions[0]).filter(|first| first.has_outputs || loss == Loss::AllWrong)?;
        let losing = losing_sets(&Answers::new(&versions), n, loss);
        let alone = |source: &Vec<_>| (0..=source.len()).map(|hits| all_from(hits, source.len(), n)).collect_vec();
        let alone = self.0.iter().map(alone).collect_vec();
        let sources = |order: &[usize]| {
            let mut rest = order.iter().copied();
            self.0.iter().map(|source| set_of(versions.len(), rest.by_ref().take(source.len()))).collect_vec()
        };
        let dealt = (0..PERMUTATIONS).into_par_iter().map(|deal| {
            let mut order = (0..versions.len()).collect_vec();
            order.shuffle(&mut generator(seed, &format_args!("{} {deal}", first.name)));
            let Shares { single, mixed } = shares(&losing, &sources(&order), &alone, n);
            single - mixed
        });
        let real = sources(&(0..versions.len()).collect_vec());
        let own = |(source, alone): (&FixedBitSet, &Vec<f64>)| {
            losing.iter().map(|(set, weight)| weight * alone[set.intersection_count(source)]).sum::<f64>()
        };
        Some(Mixing {
            problem: &first.problem,
            versions: versions.len(),
            observed: shares(&losing, &real, &alone, n),
            best_single: real.iter().zip(&alone).map(own).fold(1.0, f64::min),
            dealt: dealt.collect(),
        })
    }
}

impl Contrast {
    /// Whether mixed units do better beyond sampling noise.
    pub fn favours_mixing(&self) -> Option<bool> {
        self.p_value.map(|p_value| p_value <= LEVEL)
    }

    /// Each problem has equal weight. `None` without a mixing.
    pub fn new(mixings: &[&Mixing]) -> Option<Self> {
        let problems = mixings.iter().into_group_map_by(|mixing| mixing.problem);
        let problems = problems.into_iter().sorted_by_key(|(problem, _)| *problem).map(|(_, own)| own).collect_vec();
        let pooled = |of: &dyn Fn(&Mixing) -> f64| {
            mean(problems.iter().filter_map(|own| mean(own.iter().map(|mixing| of(mixing)))))
        };
        let (single, mixed) = (pooled(&|it| it.observed.single)?, pooled(&|it| it.observed.mixed)?);
        let drops = (0..PERMUTATIONS).filter_map(|deal| pooled(&|mixing| mixing.dealt[deal])).collect_vec();
        let (drop, rounding) = (single - mixed, 1e-9 * (single + mixed));
        let as_large = drops.iter().filter(|&&dealt| dealt >= drop - rounding).count();
        let varies = drops.iter().any(|dealt| (dealt - drop).abs() > rounding);
        Some(Self {
            problems: problems.len(),
            versions: mixings.iter().map(|mixing| mixing.versions).sum(),
            single,
            mixed,
            best_single: pooled(&|mixing| mixing.best_single)?,
            p_value: varies.then(|| (as_large + 1) as f64 / (PERMUTATIONS + 1) as f64),
        })
    }
}

fn set_of(versions: usize, members: impl Iterator<Item = usize>) -> FixedBitSet {
    let mut set = FixedBitSet::with_capacity(versions);
    set.extend(members);
    set
}

/// Each set of versions within which any unit suffers the loss, and the share of inputs on which it does.
fn losing_sets(answers: &Answers, n: usize, loss: Loss) -> Vec<(FixedBitSet, f64)> {
    let mut sets: IndexMap<FixedBitSet, usize> = IndexMap::new();
    for pattern in &answers.patterns {
        let with = |is_in: &dyn Fn(u32) -> bool| set_of(answers.live, pattern.labels.iter().positions(|&it| is_in(it)));
        let found = match loss {
            Loss::Silent => pattern.shared_labels().map(|shared| with(&|label| label == shared)).collect(),
            Loss::AllWrong => vec![with(&|label| label != RIGHT)],
        };
        for set in found.into_iter().filter(|set| set.count_ones(..) >= n) {
            *sets.entry(set).or_default() += pattern.inputs;
        }
    }
    sets.into_iter().map(|(set, inputs)| (set, inputs as f64 / answers.inputs as f64)).collect()
}

/// `alone` gives, for each source and count of its versions in a set, the share of its own units inside that set.
fn shares(losing: &[(FixedBitSet, f64)], sources: &[FixedBitSet], alone: &[Vec<f64>], n: usize) -> Shares {
    let (mut single, mut mixed) = (0.0, 0.0);
    // Over every choice of 0, 1, … n sources, the summed chances that one draw from each is in the set.
    let mut choices = vec![0.0; n + 1];
    for (set, weight) in losing {
        choices.fill(0.0);
        choices[0] = 1.0;
        for (source, alone) in sources.iter().zip(alone) {
            let hits = set.intersection_count(source);
            let chance = hits as f64 / (alone.len() - 1) as f64;
            single += weight * alone[hits];
            (1..=n).rev().for_each(|taken| choices[taken] += choices[taken - 1] * chance);
        }
        mixed += weight * choices[n];
    }
    Shares { single: single / sources.len() as f64, mixed: mixed / orders(sources.len(), n) }
}
