//! The figures that depend on all inputs jointly, and so have no closed form: units are visited one by one.

use itertools::Itertools;
use num_traits::ToPrimitive;
use rayon::prelude::*;

use super::answers::{Answers, RIGHT};
use super::counting::choose;
use super::generator;

const MAX_UNITS: usize = 100_000;
/// Partitions are numbered afresh before their table outgrows the processor's cache.
const MAX_KEYS: usize = 1 << 12;

/// All the units of one problem, or a sample of them.
pub struct Units {
    pub members: Vec<Vec<usize>>,
    is_sample: bool,
    /// For each version, its label in every pattern.
    labels: Vec<Vec<u32>>,
}

impl Units {
    /// `n` is at most the number of live versions.
    pub fn new(answers: &Answers, n: usize, seed: u64) -> Self {
        let live = answers.live;
        let is_sample = choose(live, n).to_usize().is_none_or(|units| units > MAX_UNITS);
        let members = if is_sample {
            let mut generator = generator(seed, &"units");
            (0..MAX_UNITS).map(|_| rand::seq::index::sample(&mut generator, live, n).into_vec()).collect()
        } else {
            (0..live).combinations(n).collect()
        };
        let labels = |member| answers.patterns.iter().map(|pattern| pattern.labels[member]).collect();
        Self { members, is_sample, labels: (0..live).map(labels).collect() }
    }

    pub fn sampling_note(&self, figure: &str, seed: u64) -> Option<String> {
        self.is_sample.then(|| format!("{figure} is estimated from {MAX_UNITS} sampled units, with seed {seed}"))
    }

    /// The share of units that lose no vote.
    pub fn share_without_failure(&self) -> f64 {
        let never_loses = |unit: &&Vec<usize>| {
            let mut right = vec![0_u32; self.labels[0].len()];
            for &member in *unit {
                // Wrapping sums are vectorised, and these can't wrap.
                let votes = right.iter_mut().zip(&self.labels[member]);
                votes.for_each(|(right, &label)| *right = right.wrapping_add(u32::from(label == RIGHT)));
            }
            right.into_iter().min().is_none_or(|fewest| 2 * fewest as usize > unit.len())
        };
        self.members.par_iter().filter(never_loses).count() as f64 / self.members.len() as f64
    }

    /// For each unit, the number of distinct partitions into which its members split.
    pub fn rulings(&self) -> Vec<usize> {
        self.members.par_iter().map(|unit| self.partitions(unit)).collect()
    }

    /// A partition's key has a digit for each member: the seat of the first member that agrees with it.
    fn partitions(&self, unit: &[usize]) -> usize {
        let patterns = self.labels[0].len();
        let (mut keys, mut digits, mut bound) = (vec![0_u32; patterns], vec![0_u32; patterns], 1);
        for (seat, &member) in unit.iter().enumerate().skip(1) {
            if bound * (seat + 1) > MAX_KEYS {
                bound = renumber(&mut keys, bound);
            }
            digits.fill(seat as u32);
            for (earlier, &other) in unit[..seat].iter().enumerate().rev() {
                for ((digit, own), others) in digits.iter_mut().zip(&self.labels[member]).zip(&self.labels[other]) {
                    *digit = if own == others { earlier as u32 } else { *digit };
                }
            }
            let base = seat as u32 + 1;
            keys.iter_mut().zip(&digits).for_each(|(key, &digit)| *key = key.wrapping_mul(base).wrapping_add(digit));
            bound *= seat + 1;
        }
        let mut is_seen = vec![false; bound];
        keys.iter().for_each(|&key| is_seen[key as usize] = true);
        // Key 0 is unanimity, on which nobody rules.
        is_seen[1..].iter().filter(|&&is_seen| is_seen).count()
    }
}

/// Closes the gaps between keys, keeps 0 as it is, and returns their new bound.
fn renumber(keys: &mut [u32], bound: usize) -> usize {
    let (mut numbers, mut next) = (vec![None; bound], 1..);
    numbers[0] = Some(0);
    for key in keys {
        *key = *numbers[*key as usize].get_or_insert_with(|| next.next().expect("the numbers don't end"));
    }
    next.start as usize
}
