//! `lambda.csv`, `c_res.csv`, `band.csv` and `band_ranges.csv`.

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::text::word;
use nxlab_engine::record::Record;
use nxlab_stats::analysis::{Analysis, CALIBRATION};
use nxlab_stats::{Hours, mean};
use nxlab_table::{Builder, Table};

use super::Estimates;

pub fn lambda(study: &Analysis) -> Table {
    Builder::new("lambda.csv", &study.calibration)
        .labels(&study.matrix.table, &CALIBRATION, |(cell, _)| cell.group.first.row)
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

pub fn c_res(study: &Analysis) -> Table {
    let constants = &study.choices.constants;
    Builder::new("c_res.csv", &study.practised)
        .column("practice", |(practice, ..)| practice.name())
        .labels(&study.matrix.table, &CALIBRATION, |(_, first, _)| first.row)
        .value("caught", |(.., own)| own.caught)
        .value("rulings", |(.., own)| own.rulings)
        .value("discards", |(.., own)| own.discards)
        .estimate("c_res", |(.., own)| own.c_res)
        .value("break_even_hours", |(.., own)| own.break_even_hours)
        .column("notes", |(.., own)| own.notes.join("; "))
        .interval("caught", |(.., own)| own.caught)
        .interval("rulings", |(.., own)| own.rulings)
        .interval("discards", |(.., own)| own.discards)
        .interval("break_even_hours", |(.., own)| own.break_even_hours)
        .column("n", |(practice, ..)| practice.versions(study.choices.n))
        .column("ruling_minutes", |_| constants.ruling_minutes)
        .column("discard_minutes", |_| constants.discard_minutes)
        .column("problems_measured", |(.., own)| own.problems)
        .estimate("defective_share", |(.., own)| own.defective_share)
        .estimate("fault_coverage", |(.., own)| own.fault_coverage)
        .column("tests", |(.., own)| own.tests)
        .column("checks", |(.., own)| own.checks)
        .column("survivors", |(.., own)| own.survivors)
        .column("test_minutes", |_| constants.test_minutes)
        .column("check_minutes", |_| constants.check_minutes)
        .column("mutant_minutes", |_| constants.mutant_minutes)
        .column("generation_cost", |(.., own)| own.generation_cost)
        .finish()
}

/// The mean over problems, for one function. `None` without `--practices`.
pub fn practice_timings(record: &Record) -> Option<Table> {
    let timings = record.practice_results.as_ref()?.iter().flat_map(|results| {
        let tier = record.versions.iter().find(|version| version.problem == results.problem).and_then(|it| it.tier);
        let keyed = move |&(practice, seconds)| ((practice, &results.model, tier, &results.language), seconds);
        results.seconds.iter().map(keyed)
    });
    let rows = timings.into_group_map().into_iter().sorted_by_key(|(key, _)| *key).collect_vec();
    let table = Builder::new("practice_timings.csv", &rows)
        .column("practice", |((practice, ..), _)| practice.name())
        .column("model", |((_, model, ..), _)| *model)
        .column("tier", |((.., tier, _), _)| *tier)
        .column("language", |((.., language), _)| *language)
        .column("seconds", |(_, all)| mean(all.iter().copied()).map(|seconds| (seconds * 1e4).round() / 1e4));
    Some(table.finish())
}

pub fn band(study: &Analysis, lambda: &Table, c_res: &Table) -> Result<Table> {
    let fault_hours = study.choices.constants.fault_hours;
    let head = Builder::new("band.csv", &study.calibration)
        .labels(&study.matrix.table, &["model", "rank", "tier", "language"], |(cell, _)| cell.group.first.row)
        .column("state", |(_, cost)| word(cost.payoff(fault_hours)))
        .estimate("net_hours", |(_, cost)| cost.net_hours)
        .column("no_fault_free_member", |(_, cost)| cost.no_fault_free_member)
        .column("fault_hours", |_| fault_hours)
        .finish();
    let head = head.joined(lambda, &CALIBRATION, &["attempts", "live", "dead_rate", "lambda"])?;
    let costs = ["caught", "c_res", "break_even_hours", "n", "ruling_minutes", "discard_minutes", "notes"];
    // The rows of N-version programming come first.
    head.joined(&c_res.top(study.calibration.len()), &CALIBRATION, &costs)
}

pub fn band_ranges(study: &Analysis) -> Table {
    let from = |hours: Option<Hours>| Some(hours?.from);
    let to = |hours: Option<Hours>| Some(hours?.to).filter(|to| to.is_finite());
    Builder::new("band_ranges.csv", &study.bands)
        .labels(&study.matrix.table, &["tier", "language"], |(first, _)| first.row)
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
