//! The model in plain numbers: what a set of practices saves, and what it costs.

/// Positions as bits.
pub type Set = u64;

/// So that 0.1 + 0.2 fits a budget of 0.3.
const BUDGET_ROUNDING: f64 = 1e-12;
/// A gain below this share of all that is at risk is rounding.
const GAIN_ROUNDING: f64 = 1e-11;

pub fn only(position: usize) -> Set {
    1 << position
}

pub fn members(mut set: Set) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

#[derive(Clone, Debug)]
pub struct Model {
    /// Exposure times impact, by failure mode.
    pub weights: Vec<f64>,
    pub setups: Vec<f64>,
    pub practices: Vec<Practice>,
    pub budget: f64,
}

#[derive(Clone, Debug)]
pub struct Practice {
    /// By failure mode.
    pub coverage: Vec<f64>,
    pub c_ai: f64,
    pub c_res: f64,
    pub setups: Set,
    /// Itself and all its prerequisites.
    pub needs: Set,
}

impl Model {
    pub fn all(&self) -> Set {
        (0..self.practices.len()).map(only).sum()
    }

    /// The hours that stay at risk, by failure mode.
    pub fn left_by(&self, chosen: Set) -> Vec<f64> {
        let escaping = |mode: usize| members(chosen).map(|at| 1.0 - self.practices[at].coverage[mode]).product::<f64>();
        self.weights.iter().enumerate().map(|(mode, weight)| weight * escaping(mode)).collect()
    }

    /// What a practice saves beyond the `others`, by failure mode.
    pub fn added(&self, practice: usize, others: Set) -> Vec<f64> {
        let left = self.left_by(others & !only(practice));
        left.iter().zip(&self.practices[practice].coverage).map(|(left, coverage)| left * coverage).collect()
    }

    pub fn marginal(&self, practice: usize, others: Set) -> f64 {
        total(self.added(practice, others))
    }

    pub fn benefit(&self, chosen: Set) -> f64 {
        total(self.weights.iter().zip(self.left_by(chosen)).map(|(weight, left)| weight - left))
    }

    pub fn c_ai(&self, chosen: Set) -> f64 {
        total(members(chosen).map(|at| self.practices[at].c_ai))
    }

    pub fn c_res(&self, chosen: Set) -> f64 {
        total(members(chosen).map(|at| self.practices[at].c_res))
    }

    pub fn setups_of(&self, chosen: Set) -> Set {
        members(chosen).fold(0, |all, at| all | self.practices[at].setups)
    }

    pub fn setup_hours(&self, chosen: Set) -> f64 {
        total(members(self.setups_of(chosen)).map(|at| self.setups[at]))
    }

    pub fn net(&self, chosen: Set) -> f64 {
        self.benefit(chosen) - self.c_ai(chosen) - self.setup_hours(chosen)
    }

    /// What is left of the budget. Negative where they don't fit.
    pub fn room(&self, chosen: Set) -> f64 {
        self.budget * (1.0 + BUDGET_ROUNDING) - self.c_res(chosen)
    }

    pub fn least_gain(&self) -> f64 {
        GAIN_ROUNDING * self.weights.iter().sum::<f64>()
    }

    /// With human hours charged as well as budgeted.
    pub fn charging_c_res(&self) -> Self {
        let mut charged = self.clone();
        charged.practices.iter_mut().for_each(|practice| practice.c_ai += practice.c_res);
        charged
    }

    /// Takes the most marginal benefit per residual hour, with its prerequisites, while anything fits and gains.
    pub fn greedy(&self) -> Set {
        let mut chosen = 0;
        loop {
            let larger = members(self.all() & !chosen).map(|at| chosen | self.practices[at].needs);
            let better =
                larger.filter(|&set| self.room(set) >= 0.0 && self.net(set) > self.net(chosen) + self.least_gain());
            let merit = |set: Set| {
                let benefit = self.benefit(set) - self.benefit(chosen);
                (benefit / self.c_res(set & !chosen), benefit)
            };
            match better.reduce(|best, next| if merit(next) > merit(best) { next } else { best }) {
                Some(set) => chosen = set,
                None => return chosen,
            }
        }
    }

    /// Each adds the most to those before it, among those whose prerequisites have come.
    pub fn ranked(&self, chosen: Set) -> Vec<usize> {
        let mut before = 0;
        let next = || {
            let ready = members(chosen & !before).filter(|&at| self.practices[at].needs & !before == only(at));
            let best = ready
                .reduce(|best, at| if self.marginal(at, before) > self.marginal(best, before) { at } else { best })?;
            before |= only(best);
            Some(best)
        };
        std::iter::from_fn(next).collect()
    }
}

/// An empty `sum` is −0.
pub fn total(hours: impl IntoIterator<Item = f64>) -> f64 {
    hours.into_iter().sum::<f64>() + 0.0
}
