//! Counts the losses of one problem's units, for any way to deal its versions to sources of fixed sizes.

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Loss, LossShares};
use crate::answers::{AgreementPattern, Answers, RIGHT};
use crate::counting::{chance_all_from, choose_f64};

/// Each sum waits for its last term, so the processor is kept busy with those of several deals side by side.
pub const DEALS_AT_ONCE: usize = 8;

type ForEachDeal<T> = [T; DEALS_AT_ONCE];

/// Several ways to deal the members to the sources.
pub struct Deals {
    /// By member, the source that it goes to.
    sources: Vec<ForEachDeal<u32>>,
}

pub struct LossCounter {
    n: usize,
    losing_sets: Vec<LosingSet>,
    /// By source, and by how many of its versions are in a set.
    chances: Vec<Vec<ChanceInSet>>,
}

/// A set of versions within which any unit suffers the loss.
struct LosingSet {
    members: Vec<u32>,
    /// The share of the inputs on which that holds.
    weight: f64,
}

/// The chance that a draw from one source lies within a set.
#[derive(Clone, Copy)]
struct ChanceInSet {
    of_version: f64,
    of_unit: f64,
}

impl Deals {
    /// Each deal gives each source as many members as its size, taking them in the order that `order_of` gives.
    pub fn new(sizes: &[usize], order_of: impl Fn(usize) -> Vec<usize>) -> Self {
        let mut sources = vec![[0; DEALS_AT_ONCE]; sizes.iter().sum()];
        for (deal, order) in (0..DEALS_AT_ONCE).map(order_of).enumerate() {
            let mut members = order.into_iter();
            for (source, &size) in (0..).zip(sizes) {
                for member in members.by_ref().take(size) {
                    sources[member][deal] = source;
                }
            }
        }
        Self { sources }
    }

    /// Leaves in `counts` how many of the set's members each source gets.
    fn count(&self, set: &LosingSet, counts: &mut [ForEachDeal<u32>]) {
        counts.fill([0; DEALS_AT_ONCE]);
        for &member in &set.members {
            for (deal, &source) in self.sources[member as usize].iter().enumerate() {
                let count = &mut counts[source as usize][deal];
                // It can't wrap, and a check would cost as much as the sum.
                *count = count.wrapping_add(1);
            }
        }
    }
}

impl LossCounter {
    /// `sizes` are those of the sources.
    pub fn new(sizes: &[usize], answers: &Answers, n: usize, loss: Loss) -> Self {
        let mut inputs_by_set: IndexMap<Vec<u32>, usize> = IndexMap::new();
        for pattern in &answers.patterns {
            for set in failing_together(pattern, loss) {
                if set.len() >= n {
                    *inputs_by_set.entry(set).or_default() += pattern.inputs;
                }
            }
        }
        let losing_sets = inputs_by_set
            .into_iter()
            .map(|(members, inputs)| LosingSet { members, weight: inputs as f64 / answers.inputs as f64 })
            .collect();
        let chances = |&size: &usize| (0..=size).map(|in_set| ChanceInSet::new(in_set, size, n)).collect();
        Self { n, losing_sets, chances: sizes.iter().map(chances).collect() }
    }

    pub fn shares(&self, deals: &Deals) -> ForEachDeal<LossShares> {
        let sources = self.chances.len();
        let mut single = [0.0; DEALS_AT_ONCE];
        let mut mixed = [0.0; DEALS_AT_ONCE];
        let mut counts = vec![[0; DEALS_AT_ONCE]; sources];
        let mut version_chances = vec![[0.0; DEALS_AT_ONCE]; sources];
        let mut partial_sums = version_chances.clone();
        for set in &self.losing_sets {
            deals.count(set, &mut counts);
            for ((in_set, chances), of_version) in counts.iter().zip(&self.chances).zip(&mut version_chances) {
                for deal in 0..DEALS_AT_ONCE {
                    let chance = chances[in_set[deal] as usize];
                    single[deal] += set.weight * chance.of_unit;
                    of_version[deal] = chance.of_version;
                }
            }
            let all_in_set = symmetric_sum(&version_chances, self.n, &mut partial_sums);
            for deal in 0..DEALS_AT_ONCE {
                mixed[deal] += set.weight * all_in_set[deal];
            }
        }
        let choices = choose_f64(sources, self.n);
        std::array::from_fn(|deal| LossShares { single: single[deal] / sources as f64, mixed: mixed[deal] / choices })
    }

    /// The smallest loss that the units of any one source have, in the first of the deals.
    pub fn best_single(&self, deals: &Deals) -> f64 {
        let mut counts = vec![[0; DEALS_AT_ONCE]; self.chances.len()];
        let mut losses = vec![0.0; self.chances.len()];
        for set in &self.losing_sets {
            deals.count(set, &mut counts);
            for (source, loss) in losses.iter_mut().enumerate() {
                *loss += set.weight * self.chances[source][counts[source][0] as usize].of_unit;
            }
        }
        losses.into_iter().fold(1.0, f64::min)
    }
}

impl ChanceInSet {
    fn new(in_set: usize, source_size: usize, n: usize) -> Self {
        Self { of_version: in_set as f64 / source_size as f64, of_unit: chance_all_from(in_set, source_size, n) }
    }
}

/// The elementary symmetric polynomial of the sources' chances. It sums, over every choice of `degree` sources, the
/// chance that one draw from each is in the set.
///
/// `partial_sums` is room to work in. For each source, it holds the last degree's sum over the sources before it.
fn symmetric_sum(
    chances: &[ForEachDeal<f64>],
    degree: usize,
    partial_sums: &mut [ForEachDeal<f64>],
) -> ForEachDeal<f64> {
    partial_sums.fill([1.0; DEALS_AT_ONCE]);
    let mut sum = [1.0; DEALS_AT_ONCE];
    for _ in 0..degree {
        sum = [0.0; DEALS_AT_ONCE];
        for (partial_sum, chance) in partial_sums.iter_mut().zip(chances) {
            let of_lower_degree = std::mem::replace(partial_sum, sum);
            for deal in 0..DEALS_AT_ONCE {
                sum[deal] += of_lower_degree[deal] * chance[deal];
            }
        }
    }
    sum
}

/// The sets of members that fail together in a pattern, in the sense of `loss`.
fn failing_together(pattern: &AgreementPattern, loss: Loss) -> Vec<Vec<u32>> {
    let members_where = |is_member: &dyn Fn(u32) -> bool| {
        pattern.labels.iter().positions(|&label| is_member(label)).map(|member| member as u32).collect()
    };
    match loss {
        Loss::Silent => pattern.shared_labels().map(|shared| members_where(&|label| label == shared)).collect(),
        Loss::AllWrong => vec![members_where(&|label| label != RIGHT)],
    }
}
