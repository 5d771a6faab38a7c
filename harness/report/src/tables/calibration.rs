//! `lambda.csv`, `c_res.csv`, `band.csv` and `band_ranges.csv`.

use itertools::Itertools;
use nxlab_core::text::word;
use nxlab_stats::analysis::{Analysis, CALIBRATION};
use nxlab_stats::{Column, Cost, Figures, Hours, PracticeFigures, Version};

use super::Estimates;
use crate::table::{Table, TableBuilder};

pub fn lambda(analysis: &Analysis) -> Table {
    TableBuilder::new("lambda.csv", &analysis.calibration)
        .labels(analysis.matrix, &CALIBRATION, |row| row.cell.first())
        .column("problems", |row| row.cell.figures.problems)
        .column("problems_measured", |row| row.cell.figures.problems_measured)
        .column("live", |row| row.cell.figures.live)
        .estimate("dead_rate", |row| Some(row.cell.figures.dead_rate))
        .estimate("lambda", |row| row.cell.figures.lambda)
        .estimate("defective_share", |row| row.cell.figures.defective_share)
        .estimate("variance", |row| row.cell.figures.variance)
        .column("attempts", |row| row.cell.figures.attempts)
        .estimate("lambda_all", |row| row.cell.figures.lambda_all)
        .interval("lambda_other_problems", |row| row.cell.figures.lambda_other_problems)
        .notes(|row| row.cell.figures.rate_notes())
        .finish()
}

pub fn c_res(analysis: &Analysis) -> Table {
    let constants = &analysis.choices.constants;
    TableBuilder::new("c_res.csv", &analysis.practised)
        .column("practice", |row| row.practice.name())
        .labels(analysis.matrix, &CALIBRATION, |row| row.first)
        .value("caught", |row| row.figures.caught)
        .value("rulings", |row| row.figures.rulings)
        .value("discards", |row| row.figures.discards)
        .estimate("c_res", |row| row.figures.c_res)
        .value("break_even_hours", |row| row.figures.break_even_hours)
        .notes(|row| &row.figures.notes)
        .interval("caught", |row| row.figures.caught)
        .interval("rulings", |row| row.figures.rulings)
        .interval("discards", |row| row.figures.discards)
        .interval("break_even_hours", |row| row.figures.break_even_hours)
        .column("n", |row| row.practice.versions(analysis.choices.n))
        .column("ruling_minutes", |_| constants.ruling_minutes)
        .column("discard_minutes", |_| constants.discard_minutes)
        .column("problems_measured", |row| row.figures.problems)
        .estimate("defective_share", |row| row.figures.defective_share)
        .estimate("fault_coverage", |row| row.figures.fault_coverage)
        .column("tests", |row| row.figures.tests)
        .column("checks", |row| row.figures.checks)
        .column("survivors", |row| row.figures.survivors)
        .column("test_minutes", |_| constants.test_minutes)
        .column("check_minutes", |_| constants.check_minutes)
        .column("mutant_minutes", |_| constants.mutant_minutes)
        .column("generation_cost", |row| row.figures.generation_cost)
        .finish()
}

/// A row of `band.csv`.
struct PayoffRow<'a> {
    first: &'a Version,
    figures: &'a Figures,
    cost: &'a Cost,
    /// The figures of N-version programming.
    voting: &'a PracticeFigures,
}

pub fn band(analysis: &Analysis) -> Table {
    let constants = &analysis.choices.constants;
    // The rows of N-version programming come first, in the same order as the calibration.
    let rows = analysis.calibration.iter().zip(&analysis.practised).map(|(calibrated, practised)| PayoffRow {
        first: calibrated.cell.first(),
        figures: &calibrated.cell.figures,
        cost: &calibrated.cost,
        voting: &practised.figures,
    });
    TableBuilder::new("band.csv", &rows.collect_vec())
        .labels(analysis.matrix, &[Column::Model, Column::Rank, Column::Tier, Column::Language], |row| row.first)
        .column("state", |row| word(row.cost.payoff(constants.fault_hours)))
        .estimate("net_hours", |row| row.cost.net_hours)
        .column("no_fault_free_member", |row| row.cost.no_fault_free_member)
        .column("fault_hours", |_| constants.fault_hours)
        .column("attempts", |row| row.figures.attempts)
        .column("live", |row| row.figures.live)
        .estimate("dead_rate", |row| Some(row.figures.dead_rate))
        .estimate("lambda", |row| row.figures.lambda)
        .estimate("caught", |row| row.voting.caught)
        .estimate("c_res", |row| row.voting.c_res)
        .estimate("break_even_hours", |row| row.voting.break_even_hours)
        .column("n", |_| analysis.choices.n)
        .column("ruling_minutes", |_| constants.ruling_minutes)
        .column("discard_minutes", |_| constants.discard_minutes)
        .notes(|row| &row.voting.notes)
        .finish()
}

pub fn band_ranges(analysis: &Analysis) -> Table {
    let from = |hours: Option<Hours>| Some(hours?.from);
    let to = |hours: Option<Hours>| Some(hours?.to).filter(|to| to.is_finite());
    TableBuilder::new("band_ranges.csv", &analysis.bands)
        .labels(analysis.matrix, &[Column::Tier, Column::Language], |row| row.first)
        .column("ranks", |row| row.band.ranks)
        .column("fault_hours", |_| analysis.choices.constants.fault_hours)
        .column("verdict", |row| word(row.band.verdict))
        .column("shown_from_hours", |row| from(row.band.shown))
        .column("shown_to_hours", |row| to(row.band.shown))
        .column("estimated_from_hours", |row| from(row.band.estimated))
        .column("estimated_to_hours", |row| to(row.band.estimated))
        .column("notes", |row| row.band.note)
        .finish()
}
