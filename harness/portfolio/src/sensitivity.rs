//! Solves the model again and again, with every parameter drawn from its interval.

use itertools::Itertools;
use nxlab_stats::generator;
use rand::RngExt;
use rayon::prelude::*;

use crate::optimum::{Optimum, optimum};
use crate::portfolio::HumanHours;
use crate::set::{Set, contains};
use crate::{PortfolioInputs, SourcedNumber};

pub const DRAWS: usize = 400;
/// This many draws lie beyond each end of the middle 95%.
const DRAWS_IN_TAIL: usize = DRAWS / 40;
/// A number that has no interval varies by this share each way.
const DEFAULT_SPREAD: f64 = 0.5;
const MAX_WORK_PER_DRAW: usize = 2_000_000;

pub struct Sensitivity {
    /// For each practice, the share of the draws in which it is chosen.
    pub chosen_shares: Vec<f64>,
    /// The middle 95% of what the advised portfolio nets.
    pub net_hours: [f64; 2],
    /// The number of draws whose optimum was not proved.
    pub approximate: usize,
}

struct SolvedDraw {
    optimum: Optimum,
    advised_net: f64,
}

impl Sensitivity {
    pub fn new(inputs: &PortfolioInputs, advised: Set, hours: HumanHours, seed: u64) -> Self {
        let solve = |draw: usize| {
            let mut generator = generator(seed, &draw);
            let mut model = inputs.model(|quantity| varied(quantity, generator.random_range(-1.0..1.0)));
            if hours == HumanHours::Charged {
                model = model.charging_c_res();
            }
            SolvedDraw { optimum: optimum(&model, MAX_WORK_PER_DRAW), advised_net: model.net(advised) }
        };
        let draws: Vec<SolvedDraw> = (0..DRAWS).into_par_iter().map(solve).collect();
        let chosen_share = |practice: usize| {
            let choosing = draws.iter().filter(|draw| contains(draw.optimum.chosen, practice)).count();
            choosing as f64 / DRAWS as f64
        };
        let nets = draws.iter().map(|draw| draw.advised_net).sorted_by(f64::total_cmp).collect_vec();
        Self {
            chosen_shares: (0..inputs.practices.len()).map(chosen_share).collect(),
            net_hours: [nets[DRAWS_IN_TAIL], nets[DRAWS - 1 - DRAWS_IN_TAIL]],
            approximate: draws.iter().filter(|draw| draw.optimum.ceiling.is_some()).count(),
        }
    }
}

/// An `offset` of −1 gives the lower end, 0 the value and 1 the upper end. Half of the draws so fall on each side, and
/// a lopsided interval doesn't move the middle.
fn varied(quantity: &SourcedNumber, offset: f64) -> f64 {
    let value = quantity.value;
    let [lo, hi] = quantity.interval.unwrap_or([value * (1.0 - DEFAULT_SPREAD), value * (1.0 + DEFAULT_SPREAD)]);
    let distance_to_end = if offset < 0.0 { value - lo } else { hi - value };
    value + offset * distance_to_end
}
