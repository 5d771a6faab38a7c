//! The figures that depend on all inputs jointly, and so have no closed form: units are visited one by one.

use itertools::Itertools;
use num_traits::ToPrimitive;
use rayon::prelude::*;

use super::answers::{Answers, RIGHT};
use super::counting::choose;
use super::generator;

/// Where a problem has more units than this, this many are sampled.
const MAX_UNITS: usize = 100_000;
/// Partitions are numbered afresh before their table outgrows the processor's cache.
const MAX_KEYS: usize = 1 << 12;

/// All the units of one problem, or a sample of them.
pub struct Units {
    /// The members of each unit.
    pub members: Vec<Vec<usize>>,
    is_sample: bool,
    /// For each version, its label in every pattern.
    labels: Vec<Vec<u32>>,
}

impl Units {
    /// `n` must be at most the number of live versions.
    pub fn new(answers: &Answers, n: usize, seed: u64) -> Self {
        let live = answers.live;
        let is_sample = choose(live, n).to_usize().is_none_or(|units| units > MAX_UNITS);
        let members = if is_sample {
            let mut generator = generator(seed, &"units");
            (0..MAX_UNITS).map(|_| rand::seq::index::sample(&mut generator, live, n).into_vec()).collect()
        } else {
            (0..live).combinations(n).collect()
        };
        let labels_of = |member: usize| answers.patterns.iter().map(|pattern| pattern.labels[member]).collect();
        Self { members, is_sample, labels: (0..live).map(labels_of).collect() }
    }

    /// Says that `figure` comes from a sample, if it does.
    pub fn sampling_note(&self, figure: &str, seed: u64) -> Option<String> {
        self.is_sample.then(|| format!("{figure} is estimated from {MAX_UNITS} sampled units, with seed {seed}"))
    }

    /// The share of units that lose no vote.
    pub fn share_without_failure(&self) -> f64 {
        let without_failure = self.members.par_iter().filter(|unit| self.wins_every_vote(unit)).count();
        without_failure as f64 / self.members.len() as f64
    }

    /// For each unit, the number of distinct partitions into which its members split.
    pub fn rulings(&self) -> Vec<usize> {
        self.members.par_iter().map(|unit| self.count_partitions(unit)).collect()
    }

    fn patterns(&self) -> usize {
        self.labels[0].len()
    }

    fn wins_every_vote(&self, unit: &[usize]) -> bool {
        let mut right_votes = vec![0_u32; self.patterns()];
        for &member in unit {
            for (votes, &label) in right_votes.iter_mut().zip(&self.labels[member]) {
                // Wrapping sums are vectorised, and these can't wrap.
                *votes = votes.wrapping_add(u32::from(label == RIGHT));
            }
        }
        right_votes.into_iter().min().is_none_or(|fewest| 2 * fewest as usize > unit.len())
    }

    /// Gives each pattern a key, which is equal for the patterns that split the unit alike, and counts the keys.
    ///
    /// A key has a digit for each member: the position in the unit of the first member that agrees with it.
    fn count_partitions(&self, unit: &[usize]) -> usize {
        let mut keys = vec![0_u32; self.patterns()];
        let mut digits = vec![0_u32; self.patterns()];
        // Every key is below this.
        let mut key_bound = 1;
        for (position, &member) in unit.iter().enumerate().skip(1) {
            let base = position + 1;
            if key_bound * base > MAX_KEYS {
                key_bound = renumber(&mut keys, key_bound);
            }
            digits.fill(position as u32);
            for (earlier_position, &earlier) in unit[..position].iter().enumerate().rev() {
                let label_pairs = self.labels[member].iter().zip(&self.labels[earlier]);
                for (digit, (label, earlier_label)) in digits.iter_mut().zip(label_pairs) {
                    // A store without a branch is vectorised.
                    *digit = if label == earlier_label { earlier_position as u32 } else { *digit };
                }
            }
            for (key, &digit) in keys.iter_mut().zip(&digits) {
                *key = key.wrapping_mul(base as u32).wrapping_add(digit);
            }
            key_bound *= base;
        }
        let mut is_seen = vec![false; key_bound];
        for &key in &keys {
            is_seen[key as usize] = true;
        }
        // Key 0 is unanimity, on which nobody rules.
        is_seen[1..].iter().filter(|&&is_seen| is_seen).count()
    }
}

/// Closes the gaps between keys, keeps 0 as it is, and returns their new bound.
fn renumber(keys: &mut [u32], key_bound: usize) -> usize {
    let mut new_keys = vec![None; key_bound];
    new_keys[0] = Some(0);
    let mut last_key = 0;
    for key in keys {
        *key = *new_keys[*key as usize].get_or_insert_with(|| {
            last_key += 1;
            last_key
        });
    }
    last_key as usize + 1
}
