//! The tables that each answer one question.

use nxlab_core::text::word;
use nxlab_stats::analysis::Analysis;
use nxlab_stats::{Column, SampleEstimate};

use super::Estimates;
use crate::table::{Table, TableBuilder};

pub fn independence(analysis: &Analysis) -> Table {
    TableBuilder::new("independence.csv", &analysis.independence)
        .labels(analysis.matrix, &analysis.within_problem, |row| row.first)
        .column("live", |row| row.test.live)
        .column("inputs", |row| row.test.inputs)
        .column("coincident", |row| row.test.coincident)
        .column("expected", |row| row.test.expected)
        .column("z", |row| row.test.z)
        .column("log10_p", |row| row.test.log10_p)
        .column("mean_failures", |row| row.test.mean_failures)
        .column("units", |row| &row.test.units)
        .column("units_without_failure", |row| row.test.units_without_failure)
        .column("mean_unit_failures", |row| row.test.mean_unit_failures)
        .column("n", |_| analysis.choices.n)
        .notes(|row| &row.test.notes)
        .finish()
}

pub fn units(analysis: &Analysis) -> Table {
    TableBuilder::new("units.csv", &analysis.units)
        .labels(analysis.matrix, &[Column::Unit], |row| row.first)
        .column("attempts", |row| row.unit.attempts)
        .column("live", |row| row.unit.live)
        .column("flagged", |row| row.unit.flagged)
        .column("majority_wrong", |row| row.unit.majority_wrong)
        .notes(|row| &row.unit.notes)
        .column("problem", |row| &row.first.problem)
        .finish()
}

pub fn mixed(analysis: &Analysis) -> Table {
    let verdict = |is_lower| if is_lower { "mixed is lower" } else { "no clear difference" };
    TableBuilder::new("mixed.csv", &analysis.mixed)
        .column("across", |row| row.across.name())
        .column("problem", |row| row.problem.as_ref())
        .column("n", |row| row.n)
        .column("figure", |row| word(row.loss))
        .column("problems", |row| Some(row.contrast.as_ref()?.problems))
        .column("live", |row| Some(row.contrast.as_ref()?.versions))
        .column("single", |row| Some(row.contrast.as_ref()?.single))
        .column("mixed", |row| Some(row.contrast.as_ref()?.mixed))
        .column("best_single", |row| Some(row.contrast.as_ref()?.best_single))
        .column("p_value", |row| row.contrast.as_ref()?.p_value)
        .column("verdict", |row| row.contrast.as_ref()?.favours_mixing().map(verdict))
        .notes(|row| row.notes())
        .finish()
}

/// A row of `stand_in.csv`.
struct StandInRow {
    figure: &'static str,
    finding: SampleEstimate,
    sample_of: &'static str,
    why_undefined: &'static str,
}

pub fn stand_in(analysis: &Analysis) -> Table {
    const UNRANKED: &str = "it needs 3 such cells, and both figures must vary";
    const FLAWLESS: &str = "no version with enough others beside it, and with its outputs recorded, is defective";
    let row = |figure, finding, sample_of, why_undefined| StandInRow { figure, finding, sample_of, why_undefined };
    let found = &analysis.stand_in;
    let rows = [
        row("rank_correlation", found.rank_correlation, "cells with both figures", UNRANKED),
        row("rank_correlation_if_faulty", found.rank_correlation_if_faulty, "faulty cells", UNRANKED),
        row("blind_cells", found.blind_cells, "faulty cells", FLAWLESS),
        row("exposed_by_pair", found.exposed_by_pair, "defective versions", FLAWLESS),
        row("exposed_by_unit", found.exposed_by_unit, "defective versions", FLAWLESS),
        row("exposed_by_cell", found.exposed_by_cell, "defective versions", FLAWLESS),
    ];
    TableBuilder::new("stand_in.csv", &rows)
        .column("figure", |row| row.figure)
        .estimate("value", |row| row.finding.estimate)
        .column("sample", |row| row.finding.sample)
        .column("sample_of", |row| row.sample_of)
        .column("notes", |row| row.finding.estimate.is_none().then_some(row.why_undefined))
        .finish()
}

pub fn deaths(analysis: &Analysis) -> Table {
    TableBuilder::new("deaths.csv", &analysis.deaths)
        .labels(analysis.matrix, &[Column::Model, Column::Rank], |deaths| deaths.first)
        .column("cause", |deaths| deaths.cause)
        .column("attempts", |deaths| deaths.attempts)
        .column("dead", |deaths| deaths.dead)
        .estimate("share", |deaths| Some(deaths.share))
        .finish()
}

pub fn checks(analysis: &Analysis) -> Table {
    TableBuilder::new("checks.csv", &analysis.checked)
        .labels(analysis.matrix, &analysis.within_problem, |row| row.first)
        .column("live", |row| row.figures.live)
        .estimate("breaking_share", |row| Some(row.figures.breaking))
        .estimate("defective_exposed", |row| row.figures.exposed)
        .column("n", |_| analysis.choices.n)
        .column("unanimous_broken", |row| row.figures.unanimous_broken)
        .column("silent", |row| row.silent)
        .column("silent_exposed", |row| row.silent_exposed())
        .finish()
}

pub fn fuzz(analysis: &Analysis) -> Table {
    TableBuilder::new("fuzz.csv", &analysis.fuzzed)
        .labels(analysis.matrix, &[Column::Model, Column::Rank, Column::Language], |group| group.first)
        .column("passed", |group| group.passed)
        .column("fell", |group| group.fell)
        .estimate("fell_share", |group| Some(group.fell_share()))
        .finish()
}
