//! `cells.csv`, `models.csv` and `unit_size.csv`.

use itertools::Itertools;
use nxlab_stats::analysis::{Analysis, Cell};
use nxlab_stats::{Estimate, Figures, pass_at};
use nxlab_table::{Builder, Table};

use super::Estimates;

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

/// The user's own columns come last, where each has one value in every cell.
pub fn cells(study: &Analysis) -> Table {
    let table = figures("cells.csv", study, &study.cells, &study.by);
    let is_constant = |column: &&str| {
        study.cells.iter().all(|cell| cell.group.attempts().map(|entry| study.matrix.label(column, entry)).all_equal())
    };
    let extra = study.matrix.extra_columns().filter(|column| table.column(column).is_none()).filter(is_constant);
    let extra = extra.collect_vec();
    table.beside(
        Builder::new("", &study.cells).labels(&study.matrix.table, &extra, |cell| cell.group.first.row).finish(),
    )
}

pub fn models(study: &Analysis) -> Table {
    figures("models.csv", study, &study.models, &["model", "rank"])
}

/// The columns up to `notes` keep their places, for scripts that count them.
fn figures(name: &str, study: &Analysis, cells: &[Cell], by: &[&str]) -> Table {
    let is_pooled = !by.contains(&"problem");
    let mut table = Builder::new(name, cells).labels(&study.matrix.table, by, |cell| cell.group.first.row);
    if is_pooled {
        table = table
            .column("problems", |cell| cell.figures.problems)
            .column("problems_measured", |cell| cell.figures.problems_measured);
    }
    table = table.column("attempts", |cell| cell.figures.attempts).column("live", |cell| cell.figures.live);
    table = RATES.iter().fold(table, value).column("n", |cell| cell.figures.voting.n);
    table = value(table, &FLAGGED).column("no_majority", |cell| cell.figures.voting.no_majority);
    table = VOTES.iter().fold(table, value).column("notes", |cell| cell.figures.notes().join("; "));
    let with_intervals =
        RATES.iter().chain([&FLAGGED]).chain(&VOTES).chain(OTHER_PROBLEMS.iter().filter(|_| is_pooled));
    for (name, figure) in with_intervals {
        table = table.interval(name, |cell| figure(&cell.figures));
    }
    for &k in &study.choices.constants.k {
        table = table.estimate(&format!("pass_at_{k}"), |cell| pass_at(&cell.group, k));
    }
    table.finish()
}

fn value<'a, 'b>(table: Builder<'a, Cell<'b>>, (name, figure): &Figure) -> Builder<'a, Cell<'b>> {
    table.value(name, |cell| figure(&cell.figures))
}

pub fn unit_size(study: &Analysis) -> Table {
    Builder::new("unit_size.csv", &study.unit_sizes)
        .labels(&study.matrix.table, &study.by, |size| size.first.row)
        .column("n", |size| size.voting.n)
        .column("problems_measured", |size| size.voting.problems)
        .estimate("flagged", |size| size.voting.flagged)
        .estimate("silent", |size| size.voting.silent)
        .estimate("majority_wrong", |size| size.voting.majority_wrong)
        .estimate("catch_rate", |size| size.voting.catch_rate)
        .column("problems_common", |size| size.common.problems)
        .estimate("flagged_common", |size| size.common.flagged)
        .estimate("silent_common", |size| size.common.silent)
        .column("notes", |size| size.voting.notes.join("; "))
        .finish()
}
