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

#[cfg(test)]
mod tests {
    use super::*;

    fn cell(model: &'static str, problem: &'static str, passes: usize) -> CellOutcomes<'static> {
        let jackknife_replicates = Vec::new();
        CellOutcomes {
            problem,
            model,
            attempts: 4,
            live: 4,
            passes,
            has_outputs: true,
            means: None,
            jackknife_replicates,
        }
    }

    #[test]
    fn a_cell_s_own_attempts_have_no_part_in_its_rate() {
        for own_passes in 0..=4 {
            let cells = [
                cell("weak", "hard", own_passes),
                cell("weak", "easy", 2),
                cell("strong", "hard", 1),
                cell("strong", "easy", 4),
            ];
            // The odds are (1.5 / 3.5) · (2.5 / 2.5) / (4.5 / 0.5), or 1 to 21.
            assert!((expected_pass_rates(&cells.each_ref())[0].unwrap() - 1.0 / 22.0).abs() < 1e-12);
            assert_eq!(expected_pass_rates(&cells.each_ref()[..2]), [None; 2]);
        }
    }
}
