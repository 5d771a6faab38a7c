//! `cells.csv`, `models.csv` and `unit_size.csv`.

use itertools::Itertools;
use nxlab_stats::analysis::{Analysis, Cell};
use nxlab_stats::{Column, Estimate, Figures, pass_at};

use super::Estimates;
use crate::table::{Table, TableBuilder};

/// A column's name, and where its figure is found.
type Figure = (&'static str, fn(&Figures) -> Option<Estimate>);

const RATES: [Figure; 6] = [
    ("dead_rate", |figures| Some(figures.dead_rate)),
    ("lambda", |figures| figures.lambda),
    ("lambda_all", |figures| figures.lambda_all),
    ("defective_share", |figures| figures.defective_share),
    ("variance", |figures| figures.variance),
    ("disagreement", |figures| figures.disagreement),
];
const FLAGGED: Figure = ("flagged", |figures| figures.voting.flagged);
const VOTES: [Figure; 6] = [
    ("majority_wrong", |figures| figures.voting.majority_wrong),
    ("silent", |figures| figures.voting.silent),
    ("catch_rate", |figures| figures.voting.catch_rate),
    ("false_alarm", |figures| figures.voting.false_alarm),
    ("coverage", |figures| figures.voting.coverage),
    ("caught", |figures| figures.voting.caught),
];
const OTHER_PROBLEMS: [Figure; 2] = [
    ("lambda_other_problems", |figures| figures.lambda_other_problems),
    ("lambda_all_other_problems", |figures| figures.lambda_all_other_problems),
];

/// The user's extra columns come last, where each has one value in every cell.
pub fn cells(analysis: &Analysis) -> Table {
    let table = figures("cells.csv", analysis, &analysis.cells, &analysis.by);
    let mut extra_columns = Vec::new();
    for column in analysis.matrix.extra_columns() {
        let has_one_value = |cell: &Cell| cell.group.attempts().map(|version| version.field(column)).all_equal();
        if !table.has(analysis.matrix.name_of(column)) && analysis.cells.iter().all(has_one_value) {
            extra_columns.push(column);
        }
    }
    table.labels(analysis.matrix, &extra_columns, |cell| cell.first()).finish()
}

pub fn models(analysis: &Analysis) -> Table {
    figures("models.csv", analysis, &analysis.models, &[Column::Model, Column::Rank]).finish()
}

/// The columns up to `notes` keep their places, for scripts that count them.
fn figures<'a, 'b>(
    name: &str,
    analysis: &Analysis,
    cells: &'a [Cell<'b>],
    by: &[Column],
) -> TableBuilder<'a, Cell<'b>> {
    let is_pooled = !by.contains(&Column::Problem);
    let mut table = TableBuilder::new(name, cells).labels(analysis.matrix, by, |cell| cell.first());
    if is_pooled {
        table = table.column("problems", |cell| cell.figures.problems);
        table = table.column("problems_measured", |cell| cell.figures.problems_measured);
    }
    table = table.column("attempts", |cell| cell.figures.attempts);
    table = table.column("live", |cell| cell.figures.live);
    table = with_values(table, &RATES);
    table = table.column("n", |cell| cell.figures.voting.n);
    table = with_values(table, &[FLAGGED]);
    table = table.column("no_majority", |cell| cell.figures.voting.no_majority);
    table = with_values(table, &VOTES);
    table = table.notes(|cell| cell.figures.notes());

    let mut with_intervals = [&RATES[..], &[FLAGGED], &VOTES].concat();
    if is_pooled {
        with_intervals.extend(OTHER_PROBLEMS);
    }
    for (name, figure) in with_intervals {
        table = table.interval(name, |cell| figure(&cell.figures));
    }
    for &k in &analysis.choices.constants.k {
        table = table.estimate(&format!("pass_at_{k}"), |cell| pass_at(&cell.group, k));
    }
    table
}

fn with_values<'a, 'b>(mut table: TableBuilder<'a, Cell<'b>>, figures: &[Figure]) -> TableBuilder<'a, Cell<'b>> {
    for (name, figure) in figures {
        table = table.value(name, |cell| figure(&cell.figures));
    }
    table
}

pub fn unit_size(analysis: &Analysis) -> Table {
    TableBuilder::new("unit_size.csv", &analysis.unit_sizes)
        .labels(analysis.matrix, &analysis.by, |size| size.first)
        .column("n", |size| size.voting.n)
        .column("problems_measured", |size| size.voting.problems)
        .estimate("flagged", |size| size.voting.flagged)
        .estimate("silent", |size| size.voting.silent)
        .estimate("majority_wrong", |size| size.voting.majority_wrong)
        .estimate("catch_rate", |size| size.voting.catch_rate)
        .column("problems_common", |size| size.common.problems)
        .estimate("flagged_common", |size| size.common.flagged)
        .estimate("silent_common", |size| size.common.silent)
        .notes(|size| &size.voting.notes)
        .finish()
}
