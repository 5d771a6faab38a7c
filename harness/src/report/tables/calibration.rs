//! `lambda.csv`, `c_res.csv`, `band.csv` and `band_ranges.csv`.

use super::Estimates;
use crate::error::Result;
use crate::measure::Hours;
use crate::report::study::{CALIBRATION, Study};
use crate::table::{Builder, Table, word};

pub fn lambda(study: &Study) -> Table {
    Builder::new("lambda.csv", &study.calibration)
        .labels(&study.matrix.versions, &CALIBRATION, |(cell, _)| cell.group.first.row)
        .column("problems", |(cell, _)| cell.figures.problems)
        .column("problems_measured", |(cell, _)| cell.figures.problems_measured)
        .column("live", |(cell, _)| cell.figures.live)
        .estimate("dead_rate", |(cell, _)| Some(cell.figures.dead_rate))
        .estimate("lambda", |(cell, _)| cell.figures.lambda)
        .estimate("defective_share", |(cell, _)| cell.figures.defective_share)
        .estimate("variance", |(cell, _)| cell.figures.variance)
        .column("attempts", |(cell, _)| cell.figures.attempts)
        .estimate("lambda_all", |(cell, _)| cell.figures.lambda_all)
        .interval("lambda_other_problems", |(cell, _)| cell.figures.lambda_other_problems)
        .column("notes", |(cell, _)| cell.figures.rate_notes().join("; "))
        .finish()
}

pub fn c_res(study: &Study) -> Table {
    let constants = &study.choices.constants;
    Builder::new("c_res.csv", &study.calibration)
        .column("practice", |_| "n-version")
        .labels(&study.matrix.versions, &CALIBRATION, |(cell, _)| cell.group.first.row)
        .value("caught", |(cell, _)| cell.figures.voting.caught)
        .value("rulings", |(_, cost)| cost.rulings)
        .value("discards", |(_, cost)| cost.discards)
        .estimate("c_res", |(_, cost)| cost.c_res)
        .value("break_even_hours", |(_, cost)| cost.break_even_hours())
        .column("notes", |(_, cost)| cost.notes.join("; "))
        .interval("caught", |(cell, _)| cell.figures.voting.caught)
        .interval("rulings", |(_, cost)| cost.rulings)
        .interval("discards", |(_, cost)| cost.discards)
        .interval("break_even_hours", |(_, cost)| cost.break_even_hours())
        .column("n", |_| study.choices.n)
        .column("ruling_minutes", |_| constants.ruling_minutes)
        .column("discard_minutes", |_| constants.discard_minutes)
        .finish()
}

pub fn band(study: &Study, lambda: &Table, c_res: &Table) -> Result<Table> {
    let fault_hours = study.choices.constants.fault_hours;
    let head = Builder::new("band.csv", &study.calibration)
        .labels(&study.matrix.versions, &["model", "rank", "tier", "language"], |(cell, _)| cell.group.first.row)
        .column("state", |(_, cost)| word(cost.payoff(fault_hours)))
        .estimate("net_hours", |(_, cost)| cost.net_hours)
        .column("no_fault_free_member", |(_, cost)| cost.no_fault_free_member)
        .column("fault_hours", |_| fault_hours)
        .finish();
    let head = head.joined(lambda, &CALIBRATION, &["attempts", "live", "dead_rate", "lambda"])?;
    let costs = ["caught", "c_res", "break_even_hours", "n", "ruling_minutes", "discard_minutes", "notes"];
    head.joined(c_res, &CALIBRATION, &costs)
}

pub fn band_ranges(study: &Study) -> Table {
    let from = |hours: Option<Hours>| Some(hours?.from);
    let to = |hours: Option<Hours>| Some(hours?.to).filter(|to| to.is_finite());
    Builder::new("band_ranges.csv", &study.bands)
        .labels(&study.matrix.versions, &["tier", "language"], |(first, _)| first.row)
        .column("ranks", |(_, band)| band.ranks)
        .column("fault_hours", |_| study.choices.constants.fault_hours)
        .column("verdict", |(_, band)| word(band.verdict))
        .column("shown_from_hours", |(_, band)| from(band.shown))
        .column("shown_to_hours", |(_, band)| to(band.shown))
        .column("estimated_from_hours", |(_, band)| from(band.estimated))
        .column("estimated_to_hours", |(_, band)| to(band.estimated))
        .column("notes", |(_, band)| band.note)
        .finish()
}
