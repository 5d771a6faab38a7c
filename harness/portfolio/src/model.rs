//! The model in plain numbers: what a set of practices saves, and what it costs.

use crate::set::{Set, members, only, set_of};

/// The budget is larger by this share, so that 0.1 + 0.2 fits a budget of 0.3.
const BUDGET_ROUNDING: f64 = 1e-12;
/// A gain below this share of all that is at risk is rounding.
const GAIN_ROUNDING: f64 = 1e-11;

#[derive(Clone, Debug)]
pub struct Model {
    /// The hours at risk from each failure mode: its exposure times its impact.
    pub weights: Vec<f64>,
    /// The hours that each setup takes.
    pub setups: Vec<f64>,
    pub practices: Vec<PracticeTerms>,
    pub budget: f64,
}

#[derive(Clone, Debug)]
pub struct PracticeTerms {
    /// The share that the practice catches of each failure mode.
    pub coverage: Vec<f64>,
    pub c_ai: f64,
    pub c_res: f64,
    pub setups: Set,
    /// The practice itself and all its prerequisites.
    pub needs: Set,
}

impl Model {
    pub fn all(&self) -> Set {
        set_of(0..self.practices.len())
    }

    /// The hours that stay at risk, by failure mode.
    pub fn left_by(&self, chosen: Set) -> Vec<f64> {
        let escaping = |mode: usize| -> f64 {
            members(chosen).map(|practice| 1.0 - self.practices[practice].coverage[mode]).product()
        };
        self.weights.iter().enumerate().map(|(mode, weight)| weight * escaping(mode)).collect()
    }

    /// What a practice saves beyond the `others`, by failure mode.
    pub fn marginal_by_mode(&self, practice: usize, others: Set) -> Vec<f64> {
        let left = self.left_by(others & !only(practice));
        left.iter().zip(&self.practices[practice].coverage).map(|(left, coverage)| left * coverage).collect()
    }

    /// What a practice saves beyond the `others`.
    pub fn marginal(&self, practice: usize, others: Set) -> f64 {
        total(self.marginal_by_mode(practice, others))
    }

    pub fn benefit(&self, chosen: Set) -> f64 {
        total(self.weights.iter().zip(self.left_by(chosen)).map(|(weight, left)| weight - left))
    }

    pub fn c_ai(&self, chosen: Set) -> f64 {
        total(members(chosen).map(|practice| self.practices[practice].c_ai))
    }

    pub fn c_res(&self, chosen: Set) -> f64 {
        total(members(chosen).map(|practice| self.practices[practice].c_res))
    }

    pub fn setups_of(&self, chosen: Set) -> Set {
        members(chosen).fold(0, |setups, practice| setups | self.practices[practice].setups)
    }

    pub fn setup_hours(&self, chosen: Set) -> f64 {
        total(members(self.setups_of(chosen)).map(|setup| self.setups[setup]))
    }

    pub fn net(&self, chosen: Set) -> f64 {
        self.benefit(chosen) - self.c_ai(chosen) - self.setup_hours(chosen)
    }

    /// It is negative where the practices don't fit.
    pub fn budget_left(&self, chosen: Set) -> f64 {
        self.budget * (1.0 + BUDGET_ROUNDING) - self.c_res(chosen)
    }

    /// A gain counts only if it exceeds this.
    pub fn tolerance(&self) -> f64 {
        GAIN_ROUNDING * self.weights.iter().sum::<f64>()
    }

    /// The same model, with human hours charged as well as budgeted.
    pub fn charging_c_res(&self) -> Self {
        let mut charged = self.clone();
        for practice in &mut charged.practices {
            practice.c_ai += practice.c_res;
        }
        charged
    }

    /// Adds one practice after another, with its prerequisites, while any fits and gains.
    pub fn greedy(&self) -> Set {
        let mut chosen = 0;
        while let Some(larger) = self.greedy_step(chosen) {
            chosen = larger;
        }
        chosen
    }

    /// Takes the largest marginal benefit per residual hour, and among equals the largest benefit.
    fn greedy_step(&self, chosen: Set) -> Option<Set> {
        let gains = |larger: Set| self.net(larger) > self.net(chosen) + self.tolerance();
        let merit = |larger: Set| {
            let benefit = self.benefit(larger) - self.benefit(chosen);
            (benefit / self.c_res(larger & !chosen), benefit)
        };
        members(self.all() & !chosen)
            .map(|practice| chosen | self.practices[practice].needs)
            .filter(|&larger| self.budget_left(larger) >= 0.0 && gains(larger))
            .reduce(|best, next| if merit(next) > merit(best) { next } else { best })
    }

    /// Orders the practices so that each adds the most to those before it, and follows its prerequisites.
    pub fn ranked(&self, chosen: Set) -> Vec<usize> {
        let mut ranked = Vec::new();
        let mut before = 0;
        while let Some(next) = self.best_to_add(chosen & !before, before) {
            ranked.push(next);
            before |= only(next);
        }
        ranked
    }

    /// The one of `remaining` that adds the most to `before`, among those whose prerequisites are in `before`.
    fn best_to_add(&self, remaining: Set, before: Set) -> Option<usize> {
        members(remaining)
            .filter(|&practice| self.practices[practice].needs & !before == only(practice))
            .reduce(|best, next| if self.marginal(next, before) > self.marginal(best, before) { next } else { best })
    }
}

/// A sum that is 0 without terms, where `Iterator::sum` gives −0.
pub fn total(hours: impl IntoIterator<Item = f64>) -> f64 {
    hours.into_iter().sum::<f64>() + 0.0
}
