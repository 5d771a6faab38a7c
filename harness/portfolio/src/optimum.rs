//! The best portfolio, by branch and bound.
//!
//! Both bounds are knapsacks that may take part of a practice. One counts each practice's benefit over those already
//! chosen, and suits practices that barely overlap. The other counts along a tangent to each failure mode's benefit,
//! which is concave in the sum of −ln(1 − coverage), and suits those that overlap much.

use super::model::{Model, Set, members, only};

/// How often a node moves its tangents towards the knapsack's own answer, and how far.
const ROOT_STEPS: usize = 40;
const STEPS: usize = 3;
const STRIDE: f64 = 0.2;
/// Stands in for the infinite depth of a coverage of 1 where a tangent is placed. Any place gives a true bound.
const MAX_DEPTH: f64 = 30.0;

pub struct Optimum {
    pub chosen: Set,
    /// Where the search was cut short: a net that no portfolio exceeds.
    pub ceiling: Option<f64>,
}

struct Search<'a> {
    model: &'a Model,
    /// −ln(1 − coverage), by practice and failure mode.
    depths: Vec<Vec<f64>>,
    /// For each practice: itself, and those that need it.
    dependents: Vec<Set>,
    /// For each practice: those that it could replace at no loss.
    inferiors: Vec<Set>,
    best: (Set, f64),
    least_gain: f64,
    work_left: usize,
    /// The highest bound among the nodes that the work didn't reach.
    unexplored: f64,
}

/// A practice that is still open, as the knapsack sees it.
#[derive(Clone, Copy)]
struct Item {
    at: usize,
    cost: f64,
    c_res: f64,
    gain: f64,
    /// How much of it the knapsack takes.
    taken: f64,
}

/// `work` limits the search by a count rather than the clock, so that the answer is the same on any machine.
pub fn optimum(model: &Model, work: usize) -> Optimum {
    let (all, greedy) = (model.all(), model.greedy());
    let those = |is_meant: &dyn Fn(usize) -> bool| members(all).filter(|&at| is_meant(at)).map(only).sum::<Set>();
    let dependents: Vec<Set> = members(all).map(|at| those(&|it| model.practices[it].needs & only(at) != 0)).collect();
    let can_replace = |a: usize, b: usize| {
        let (own, other) = (&model.practices[a], &model.practices[b]);
        (own.needs, dependents[b]) == (only(a), only(b))
            && (own.c_ai <= other.c_ai && own.c_res <= other.c_res && own.setups & !other.setups == 0)
            && own.coverage.iter().zip(&other.coverage).all(|(own, other)| own >= other)
    };
    let mut search = Search {
        depths: model.practices.iter().map(|it| it.coverage.iter().map(|share| -(-share).ln_1p()).collect()).collect(),
        inferiors: members(all).map(|a| those(&|b| can_replace(a, b) && (a < b || !can_replace(b, a)))).collect(),
        dependents,
        model,
        best: (greedy, model.net(greedy)),
        least_gain: model.least_gain(),
        work_left: work,
        unexplored: f64::NEG_INFINITY,
    };
    search.explore(0, all, vec![0.0; model.weights.len()], ROOT_STEPS);
    let Search { best: (mut chosen, net), unexplored, least_gain, dependents, .. } = search;
    // What adds nothing is not advised, though it may cost nothing either.
    let is_idle = |chosen: Set, at: usize| {
        dependents[at] & chosen == only(at) && model.net(chosen & !only(at)) >= net - least_gain
    };
    while let Some(idle) = members(chosen).filter(|&at| is_idle(chosen, at)).last() {
        chosen &= !only(idle);
    }
    Optimum { chosen, ceiling: (unexplored > net + least_gain).then_some(unexplored) }
}

impl Search<'_> {
    /// Every portfolio that holds `chosen`, and otherwise only practices that are `open`.
    fn explore(&mut self, chosen: Set, mut open: Set, mut tangents: Vec<f64>, mut steps: usize) {
        let (model, room) = (self.model, self.model.room(chosen));
        if room < 0.0 {
            return;
        }
        let (left, net, paid) = (model.left_by(chosen), model.net(chosen), model.setups_of(chosen));
        if net > self.best.1 + self.least_gain {
            self.best = (chosen, net);
        }
        loop {
            let mut items = self.items(&mut open, &left, room, paid);
            let mut bound = net + knapsack(&mut items, room);
            let Some(&Item { at: pick, .. }) = items.first() else { return };
            for _ in 0..std::mem::replace(&mut steps, STEPS) {
                if bound > self.best.1 + self.least_gain {
                    bound = bound.min(net + self.tangent_bound(&mut items, &left, room, &mut tangents));
                }
            }
            if bound <= self.best.1 + self.least_gain {
                return;
            } else if self.work_left == 0 {
                self.unexplored = self.unexplored.max(bound);
                return;
            }
            let added = model.practices[pick].needs & !chosen;
            let depth = |mode: usize| members(added).map(|at| self.depths[at][mode]).sum::<f64>();
            let shifted = tangents.iter().enumerate().map(|(mode, tangent)| (tangent - depth(mode)).max(0.0)).collect();
            self.explore(chosen | added, open & !added, shifted, STEPS);
            open &= !(self.dependents[pick] | self.inferiors[pick]);
        }
    }

    /// First closes the practices that can't help here: benefits only fall as more are chosen.
    fn items(&mut self, open: &mut Set, left: &[f64], room: f64, paid: Set) -> Vec<Item> {
        let (model, mut items) = (self.model, Vec::with_capacity(open.count_ones() as usize));
        for at in members(*open) {
            let practice = &model.practices[at];
            let gain =
                left.iter().zip(&practice.coverage).map(|(left, share)| left * share).sum::<f64>() - practice.c_ai;
            if practice.c_res > room || (gain <= 0.0 && self.dependents[at] & *open == only(at)) {
                *open &= !self.dependents[at];
            }
            items.push(Item { at, cost: practice.c_ai, c_res: practice.c_res, gain, taken: 0.0 });
        }
        items.retain(|item| *open & only(item.at) != 0);
        // Spread over all that could use it, a setup is never charged more than once.
        for setup in members(model.setups_of(*open) & !paid) {
            let uses_it = |item: &Item| model.practices[item.at].setups & only(setup) != 0;
            let share = model.setups[setup] / items.iter().filter(|item| uses_it(item)).count() as f64;
            for item in items.iter_mut().filter(|item| uses_it(item)) {
                (item.cost, item.gain) = (item.cost + share, item.gain - share);
            }
        }
        self.spend(items.len());
        items
    }

    fn tangent_bound(&mut self, items: &mut [Item], left: &[f64], room: f64, tangents: &mut [f64]) -> f64 {
        // Each tangent's slope, and the most that it can rise before it passes the whole benefit.
        let lines = left.iter().zip(&*tangents).map(|(left, depth)| (left * (-depth).exp(), depth));
        let lines: Vec<(f64, f64)> = lines.map(|(slope, depth)| (slope, slope * (1.0 + depth))).collect();
        for item in items.iter_mut() {
            // `min` also settles 0 × ∞.
            let rises =
                lines.iter().zip(&self.depths[item.at]).map(|((slope, rise), depth)| (slope * depth).min(*rise));
            item.gain = rises.sum::<f64>() - item.cost;
        }
        let intercepts: f64 = left.iter().zip(&lines).map(|(left, (_, rise))| left - rise).sum();
        let bound = intercepts + knapsack(items, room);
        let taken = items.iter().take_while(|item| item.taken > 0.0);
        for (mode, tangent) in tangents.iter_mut().enumerate() {
            let depth: f64 = taken.clone().map(|item| item.taken * self.depths[item.at][mode].min(MAX_DEPTH)).sum();
            *tangent += STRIDE * (depth.min(MAX_DEPTH) - *tangent).clamp(-1.0, 1.0);
        }
        self.spend(items.len());
        bound
    }

    /// Sorting costs about as much for each item as 16 failure modes do.
    fn spend(&mut self, items: usize) {
        self.work_left = self.work_left.saturating_sub((items + 4) * (self.model.weights.len() + 16));
    }
}

/// A bound on the gain within `room`. Leaves the items in order of gain per hour.
fn knapsack(items: &mut [Item], room: f64) -> f64 {
    let merit = |item: &Item| if item.gain > 0.0 { item.gain / item.c_res } else { item.gain };
    items.sort_unstable_by(|a, b| merit(b).total_cmp(&merit(a)).then(a.at.cmp(&b.at)));
    let (mut rest, mut gain, mut smallest) = (room, 0.0_f64, f64::INFINITY);
    for item in items.iter_mut() {
        item.taken = if item.gain <= 0.0 {
            0.0
        } else if item.c_res <= rest {
            1.0
        } else {
            rest / item.c_res
        };
        (rest, gain) = ((rest - item.taken * item.c_res).max(0.0), gain + item.taken * item.gain);
        smallest = smallest.min(item.c_res);
    }
    // Among practices that are much alike, only so many whole ones fit.
    let most = (room / smallest + 1e-9).floor();
    if most < items.len() as f64 && most * smallest < room {
        let mut gains: Vec<f64> = items.iter().map(|item| item.gain.max(0.0)).collect();
        gains.select_nth_unstable_by(most as usize, |a, b| b.total_cmp(a));
        return gain.min(gains[..most as usize].iter().sum());
    }
    gain
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::model::Practice;

    /// Round numbers make ties, and 0 and 1 are the edges of a coverage.
    fn share() -> impl Strategy<Value = f64> {
        prop_oneof![2 => Just(0.0), 1 => Just(1.0), 3 => (1..10).prop_map(|tenths| f64::from(tenths) / 10.0), 4 => 0.0..1.0]
    }

    fn models() -> impl Strategy<Value = Model> {
        let practice =
            (vec(share(), 4), share(), share(), any::<[u16; 3]>(), any::<[u8; 2]>(), prop::bool::weighted(0.2));
        (vec(share(), 1..5), vec(share(), 3), vec(practice, 1..11), 0..40).prop_map(
            |(weights, setups, drawn, budget)| {
                let mut practices: Vec<Practice> = Vec::new();
                for (at, (coverage, c_ai, c_res, [a, b, c], [d, e], is_a_copy)) in drawn.into_iter().enumerate() {
                    let needs = members(Set::from(a & b & c) & (only(at) - 1))
                        .fold(only(at), |all, it| all | practices[it].needs);
                    let (coverage, setups) = (coverage[..weights.len()].to_vec(), Set::from(d & e & 7));
                    let own = Practice { coverage, c_ai: c_ai / 2.0, c_res, setups, needs };
                    practices
                        .push(Practice { needs, ..practices.last().filter(|_| is_a_copy).cloned().unwrap_or(own) });
                }
                Model {
                    weights: weights.iter().map(|it| it * 9.0).collect(),
                    setups,
                    practices,
                    budget: f64::from(budget) / 10.0,
                }
            },
        )
    }

    fn is_allowed(model: &Model, set: Set) -> bool {
        model.c_res(set) <= model.budget + 1e-13 && members(set).all(|at| model.practices[at].needs & !set == 0)
    }

    proptest! {
        #![proptest_config(nxlab_testing::seeded(2000))]

        #[test]
        fn no_portfolio_beats_the_optimum_or_the_ceiling_of_a_short_search(model in models()) {
            let allowed = (0..=model.all()).filter(|&set| is_allowed(&model, set));
            let best = allowed.map(|set| model.net(set)).fold(0.0, f64::max);
            let (whole, short) = (optimum(&model, usize::MAX), optimum(&model, 500));
            prop_assert!([whole.chosen, short.chosen, model.greedy()].iter().all(|&set| is_allowed(&model, set)));
            prop_assert!(whole.ceiling.is_none() && (model.net(whole.chosen) - best).abs() < 1e-8);
            prop_assert!(short.ceiling.unwrap_or(model.net(short.chosen)) > best - 1e-8);
        }
    }
}
