//! Solves the model again and again, with every parameter drawn from its interval.

use itertools::Itertools;
use nxlab_stats::generator;
use rand::RngExt;
use rayon::prelude::*;

use super::model::{Set, only};
use super::optimum::optimum;
use super::{Inputs, Quantity};

pub const DRAWS: usize = 400;
/// Each way, for a number that has no interval.
const SPREAD: f64 = 0.5;
const WORK: usize = 2_000_000;

pub struct Sensitivity {
    /// By practice: the share of the draws in which it is chosen.
    pub chosen_shares: Vec<f64>,
    /// The middle 95% of what the advised portfolio nets.
    pub net_hours: [f64; 2],
    /// Draws whose optimum was not proved.
    pub approximate: usize,
}

impl Sensitivity {
    pub fn new(inputs: &Inputs, advised: Set, seed: u64) -> Self {
        let solve = |draw: usize| {
            let mut generator = generator(seed, &draw);
            // Half of the draws fall on each side, so that a lopsided interval doesn't move the middle.
            let model = inputs.model(|&Quantity { value, interval, .. }| {
                let [lo, hi] = interval.unwrap_or([value * (1.0 - SPREAD), value * (1.0 + SPREAD)]);
                let reach: f64 = generator.random_range(-1.0..1.0);
                value + reach * if reach < 0.0 { value - lo } else { hi - value }
            });
            (optimum(&model, WORK), model.net(advised))
        };
        let draws: Vec<_> = (0..DRAWS).into_par_iter().map(solve).collect();
        let share =
            |at: usize| draws.iter().filter(|(best, _)| best.chosen & only(at) != 0).count() as f64 / DRAWS as f64;
        let nets = draws.iter().map(|(_, net)| *net).sorted_by(f64::total_cmp).collect_vec();
        Self {
            chosen_shares: (0..inputs.practices.len()).map(share).collect(),
            net_hours: [nets[DRAWS / 40], nets[DRAWS - 1 - DRAWS / 40]],
            approximate: draws.iter().filter(|(best, _)| best.ceiling.is_some()).count(),
        }
    }
}
