//! Predicts a cell's pass rate without its own attempts.
//!
//! Grouping cells by their own pass rates would make the band by construction, since nothing can be rescued at 0 or 1.

use std::collections::HashMap;

use super::cell::CellOutcomes;

#[derive(Clone, Copy, Default)]
struct Passes {
    passes: usize,
    attempts: usize,
}

impl Passes {
    fn of(cell: &CellOutcomes) -> Self {
        Self { passes: cell.passes, attempts: cell.attempts }
    }

    fn add(&mut self, other: Self) {
        self.passes += other.passes;
        self.attempts += other.attempts;
    }

    fn without(self, other: Self) -> Self {
        Self { passes: self.passes - other.passes, attempts: self.attempts - other.attempts }
    }

    /// Half a pass and half a failure are added, so that the odds are finite.
    fn odds(self) -> Option<f64> {
        let failures = self.attempts - self.passes;
        (self.attempts > 0).then(|| (self.passes as f64 + 0.5) / (failures as f64 + 0.5))
    }
}

/// For each cell, the other models' odds on its problem, times its model's odds ratio against them on other problems.
///
/// A cell has no rate unless its problem has other models, and its model other problems.
pub fn expected_pass_rates(cells: &[&CellOutcomes]) -> Vec<Option<f64>> {
    let mut by_problem: HashMap<&str, Passes> = HashMap::new();
    let mut by_model: HashMap<&str, Passes> = HashMap::new();
    let mut all = Passes::default();
    for cell in cells {
        by_problem.entry(cell.problem).or_default().add(Passes::of(cell));
        by_model.entry(cell.model).or_default().add(Passes::of(cell));
        all.add(Passes::of(cell));
    }
    let expected = |cell: &&CellOutcomes| {
        let others_here = by_problem[cell.problem].without(Passes::of(cell));
        let model_elsewhere = by_model[cell.model].without(Passes::of(cell));
        let others_elsewhere = all.without(by_model[cell.model]).without(others_here);
        let odds = others_here.odds()? * model_elsewhere.odds()? / others_elsewhere.odds()?;
        Some(odds / (1.0 + odds))
    };
    cells.iter().map(expected).collect()
}
