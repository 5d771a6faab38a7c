//! The best portfolio, by branch and bound.
//!
//! Both bounds are knapsacks that may take part of a practice. One counts each practice's benefit over those already
//! chosen, and suits practices that barely overlap. The other counts along a tangent to each failure mode's benefit,
//! and suits those that overlap much. That benefit is concave in the sum of the practices' *hazards*, where a hazard
//! is −ln(1 − coverage).

use crate::knapsack::{KnapsackItem, knapsack_bound};
use crate::model::{Model, PracticeTerms};
use crate::set::{Set, contains, members, only, set_of};

/// The root moves its tangents this many times towards the knapsack's answer, and any other node [`STEPS`] times.
const ROOT_STEPS: usize = 40;
const STEPS: usize = 3;
const STEP_SIZE: f64 = 0.2;
/// This stands in for the infinite hazard of a coverage of 1 where a tangent is placed. Any place gives a true bound.
const MAX_HAZARD: f64 = 30.0;

pub struct Optimum {
    pub chosen: Set,
    /// If the search was cut short, this is a net that no portfolio exceeds.
    pub ceiling: Option<f64>,
}

/// `max_work` limits the search by a count rather than the clock, so that the answer is the same on any machine.
pub fn optimum(model: &Model, max_work: usize) -> Optimum {
    let mut search = BranchAndBound::new(model, max_work);
    search.explore(0, model.all(), vec![0.0; model.weights.len()], ROOT_STEPS);
    let ceiling = search.unexplored_bound;
    Optimum { chosen: search.best_without_idle(), ceiling: search.beats_best(ceiling).then_some(ceiling) }
}

struct BranchAndBound<'a> {
    model: &'a Model,
    /// The hazard of each practice for each failure mode.
    hazards: Vec<Vec<f64>>,
    /// For each practice, the practice itself and those that need it.
    dependents: Vec<Set>,
    /// For each practice, those that it could replace at no loss.
    dominated: Vec<Set>,
    best: Set,
    best_net: f64,
    tolerance: f64,
    work_left: usize,
    /// The highest bound among the nodes that the work didn't reach.
    unexplored_bound: f64,
}

/// A tangent to one failure mode's benefit, as a function of the hazard.
struct Tangent {
    slope: f64,
    /// How far it can rise from a hazard of 0 before it passes the whole benefit.
    max_rise: f64,
}

impl<'a> BranchAndBound<'a> {
    fn new(model: &'a Model, max_work: usize) -> Self {
        let hazards = |practice: &PracticeTerms| practice.coverage.iter().map(|share| -(-share).ln_1p()).collect();
        let dependents: Vec<Set> = members(model.all()).map(|practice| dependents_of(practice, model)).collect();
        let greedy = model.greedy();
        Self {
            model,
            hazards: model.practices.iter().map(hazards).collect(),
            dominated: members(model.all()).map(|practice| dominated_by(practice, model, &dependents)).collect(),
            dependents,
            best: greedy,
            best_net: model.net(greedy),
            tolerance: model.tolerance(),
            work_left: max_work,
            unexplored_bound: f64::NEG_INFINITY,
        }
    }

    fn beats_best(&self, net: f64) -> bool {
        net > self.best_net + self.tolerance
    }

    /// Searches every portfolio that holds `chosen`, and otherwise only practices that are `open`.
    ///
    /// `tangent_points` holds the hazard at which each failure mode's tangent touches.
    fn explore(&mut self, chosen: Set, mut open: Set, mut tangent_points: Vec<f64>, mut steps: usize) {
        let model = self.model;
        let budget = model.budget_left(chosen);
        if budget < 0.0 {
            return;
        }
        let at_risk = model.left_by(chosen);
        let net = model.net(chosen);
        let paid_setups = model.setups_of(chosen);
        if self.beats_best(net) {
            self.best = chosen;
            self.best_net = net;
        }
        // Each turn searches the branch that takes one practice, and goes on as the branch that leaves it out.
        loop {
            let mut items = self.useful_items(open, &at_risk, budget, paid_setups);
            open = set_of(items.iter().map(|item| item.practice));
            self.spend_work(items.len());
            let mut bound = net + knapsack_bound(&mut items, budget);
            let Some(&KnapsackItem { practice: branch_on, .. }) = items.first() else { return };
            for _ in 0..steps {
                if self.beats_best(bound) {
                    bound = bound.min(net + self.tangent_bound(&mut items, &at_risk, budget, &tangent_points));
                    self.move_tangents(&mut tangent_points, &items);
                    self.spend_work(items.len());
                }
            }
            steps = STEPS;
            if !self.beats_best(bound) {
                return;
            }
            if self.work_left == 0 {
                self.unexplored_bound = self.unexplored_bound.max(bound);
                return;
            }
            let added = model.practices[branch_on].needs & !chosen;
            self.explore(chosen | added, open & !added, self.points_after(added, &tangent_points), STEPS);
            open &= !(self.dependents[branch_on] | self.dominated[branch_on]);
        }
    }

    /// The `open` practices, without those that can't help here. Benefits only fall as more are chosen, so those can't
    /// help further down either.
    fn useful_items(&self, mut open: Set, at_risk: &[f64], budget: f64, paid_setups: Set) -> Vec<KnapsackItem> {
        let model = self.model;
        let mut items = Vec::with_capacity(open.count_ones() as usize);
        for practice in members(open) {
            let PracticeTerms { ref coverage, c_ai, c_res, .. } = model.practices[practice];
            let benefit: f64 = at_risk.iter().zip(coverage).map(|(hours, share)| hours * share).sum();
            let gain = benefit - c_ai;
            let has_no_open_dependent = self.dependents[practice] & open == only(practice);
            if c_res > budget || (gain <= 0.0 && has_no_open_dependent) {
                open &= !self.dependents[practice];
            }
            items.push(KnapsackItem { practice, cost: c_ai, c_res, gain, taken: 0.0 });
        }
        items.retain(|item| contains(open, item.practice));
        // A setup is spread over all that could use it, so it is never charged more than once.
        for setup in members(model.setups_of(open) & !paid_setups) {
            let uses_setup = |item: &KnapsackItem| contains(model.practices[item.practice].setups, setup);
            let users = items.iter().filter(|item| uses_setup(item)).count();
            let hours_each = model.setups[setup] / users as f64;
            for item in items.iter_mut().filter(|item| uses_setup(item)) {
                item.cost += hours_each;
                item.gain -= hours_each;
            }
        }
        items
    }

    /// Replaces each item's gain with what it gains along the tangents, and fills the knapsack again.
    fn tangent_bound(&self, items: &mut [KnapsackItem], at_risk: &[f64], budget: f64, tangent_points: &[f64]) -> f64 {
        let tangents: Vec<Tangent> =
            at_risk.iter().zip(tangent_points).map(|(&hours, &hazard)| Tangent::new(hours, hazard)).collect();
        for item in items.iter_mut() {
            let hazards = &self.hazards[item.practice];
            let rise: f64 = tangents.iter().zip(hazards).map(|(tangent, &hazard)| tangent.rise_over(hazard)).sum();
            item.gain = rise - item.cost;
        }
        let intercepts: f64 = at_risk.iter().zip(&tangents).map(|(hours, tangent)| hours - tangent.max_rise).sum();
        intercepts + knapsack_bound(items, budget)
    }

    /// Moves each point a step towards the hazard of what the knapsack took.
    fn move_tangents(&self, tangent_points: &mut [f64], items: &[KnapsackItem]) {
        for (mode, point) in tangent_points.iter_mut().enumerate() {
            let taken = items.iter().take_while(|item| item.taken > 0.0);
            let hazard: f64 = taken.map(|item| item.taken * self.hazards[item.practice][mode].min(MAX_HAZARD)).sum();
            *point += STEP_SIZE * (hazard.min(MAX_HAZARD) - *point).clamp(-1.0, 1.0);
        }
    }

    /// The same points, measured from a portfolio that also holds the `added` practices.
    fn points_after(&self, added: Set, tangent_points: &[f64]) -> Vec<f64> {
        let added_hazard = |mode: usize| members(added).map(|practice| self.hazards[practice][mode]).sum::<f64>();
        tangent_points.iter().enumerate().map(|(mode, point)| (point - added_hazard(mode)).max(0.0)).collect()
    }

    /// Sorting costs about as much for each item as 16 failure modes do.
    fn spend_work(&mut self, items: usize) {
        self.work_left = self.work_left.saturating_sub((items + 4) * (self.model.weights.len() + 16));
    }

    /// What adds nothing is not advised, though it may cost nothing either.
    fn best_without_idle(&self) -> Set {
        let is_idle = |practice: usize, chosen: Set| {
            let has_no_dependent = self.dependents[practice] & chosen == only(practice);
            has_no_dependent && self.model.net(chosen & !only(practice)) >= self.best_net - self.tolerance
        };
        let mut chosen = self.best;
        while let Some(idle) = members(chosen).filter(|&practice| is_idle(practice, chosen)).last() {
            chosen &= !only(idle);
        }
        chosen
    }
}

impl Tangent {
    /// The tangent to `at_risk` · (1 − exp(−x)) at x = `hazard`.
    fn new(at_risk: f64, hazard: f64) -> Self {
        let slope = at_risk * (-hazard).exp();
        Self { slope, max_rise: slope * (1.0 + hazard) }
    }

    fn rise_over(&self, hazard: f64) -> f64 {
        // `min` also settles 0 × ∞.
        (self.slope * hazard).min(self.max_rise)
    }
}

fn dependents_of(practice: usize, model: &Model) -> Set {
    set_of(members(model.all()).filter(|&other| contains(model.practices[other].needs, practice)))
}

/// The practices that this one could replace. Of two that could replace each other, the earlier dominates.
fn dominated_by(practice: usize, model: &Model, dependents: &[Set]) -> Set {
    let can_replace = |a: usize, b: usize| {
        let has_no_prerequisite = model.practices[a].needs == only(a);
        let has_no_dependent = dependents[b] == only(b);
        has_no_prerequisite && has_no_dependent && is_no_worse(&model.practices[a], &model.practices[b])
    };
    let dominates = |other: usize| can_replace(practice, other) && (practice < other || !can_replace(other, practice));
    set_of(members(model.all()).filter(|&other| dominates(other)))
}

fn is_no_worse(a: &PracticeTerms, b: &PracticeTerms) -> bool {
    let costs_no_more = a.c_ai <= b.c_ai && a.c_res <= b.c_res && a.setups & !b.setups == 0;
    costs_no_more && a.coverage.iter().zip(&b.coverage).all(|(a, b)| a >= b)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    /// Round numbers make ties, and 0 and 1 are the edges of a coverage.
    fn share() -> impl Strategy<Value = f64> {
        let tenths = (1..10).prop_map(|tenths| f64::from(tenths) / 10.0);
        prop_oneof![2 => Just(0.0), 1 => Just(1.0), 3 => tenths, 4 => 0.0..1.0]
    }

    #[derive(Debug)]
    struct DrawnPractice {
        /// Its `needs` and `coverage` have yet to be cut to fit a model.
        terms: PracticeTerms,
        copies_the_last: bool,
    }

    fn practices() -> impl Strategy<Value = DrawnPractice> {
        // The intersection of random bits is a sparse set.
        let needs = any::<[u16; 3]>().prop_map(|[a, b, c]| Set::from(a & b & c));
        let setups = any::<[u8; 2]>().prop_map(|[a, b]| Set::from(a & b & 0b111));
        let parts = (vec(share(), 4), share(), share(), needs, setups, prop::bool::weighted(0.2));
        parts.prop_map(|(coverage, c_ai, c_res, needs, setups, copies_the_last)| DrawnPractice {
            terms: PracticeTerms { coverage, c_ai: c_ai / 2.0, c_res, setups, needs },
            copies_the_last,
        })
    }

    fn models() -> impl Strategy<Value = Model> {
        let parts = (vec(share(), 1..5), vec(share(), 3), vec(practices(), 1..11), 0..40);
        parts.prop_map(|(weights, setups, drawn, budget_tenths)| Model {
            practices: fitted(drawn, weights.len()),
            weights: weights.iter().map(|weight| weight * 9.0).collect(),
            setups,
            budget: f64::from(budget_tenths) / 10.0,
        })
    }

    /// A practice needs only earlier ones, so there is no cycle.
    fn fitted(drawn: Vec<DrawnPractice>, modes: usize) -> Vec<PracticeTerms> {
        let mut practices: Vec<PracticeTerms> = Vec::new();
        for (position, DrawnPractice { mut terms, copies_the_last }) in drawn.into_iter().enumerate() {
            let prerequisites = members(terms.needs & set_of(0..position));
            let needs = prerequisites.fold(only(position), |needs, other| needs | practices[other].needs);
            if copies_the_last && let Some(last) = practices.last() {
                terms = last.clone();
            }
            terms.coverage.truncate(modes);
            practices.push(PracticeTerms { needs, ..terms });
        }
        practices
    }

    fn is_allowed(model: &Model, set: Set) -> bool {
        let has_prerequisites = members(set).all(|practice| model.practices[practice].needs & !set == 0);
        has_prerequisites && model.c_res(set) <= model.budget + 1e-13
    }

    proptest! {
        #![proptest_config(nxlab_testing::seeded(2000))]

        #[test]
        fn no_portfolio_beats_the_optimum_or_the_ceiling_of_a_short_search(model in models()) {
            let allowed = (0..=model.all()).filter(|&set| is_allowed(&model, set));
            let best = allowed.map(|set| model.net(set)).fold(0.0, f64::max);
            let whole = optimum(&model, usize::MAX);
            let short = optimum(&model, 500);
            prop_assert!([whole.chosen, short.chosen, model.greedy()].iter().all(|&set| is_allowed(&model, set)));
            prop_assert!(whole.ceiling.is_none() && (model.net(whole.chosen) - best).abs() < 1e-8);
            prop_assert!(short.ceiling.unwrap_or(model.net(short.chosen)) > best - 1e-8);
        }
    }
}
