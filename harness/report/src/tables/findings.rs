//! The tables that each answer one question.

use nxlab_core::text::word;
use nxlab_stats::analysis::Analysis;
use nxlab_stats::{Estimate, Finding};
use nxlab_table::{Builder, Table};

use super::Estimates;

pub fn independence(study: &Analysis) -> Table {
    Builder::new("independence.csv", &study.independence)
        .labels(&study.matrix.table, &study.within_problem, |(first, _)| first.row)
        .column("live", |(_, test)| test.live)
        .column("inputs", |(_, test)| test.inputs)
        .column("coincident", |(_, test)| test.coincident)
        .column("expected", |(_, test)| test.expected)
        .column("z", |(_, test)| test.z)
        .column("log10_p", |(_, test)| test.log10_p)
        .column("mean_failures", |(_, test)| test.mean_failures)
        .column("units", |(_, test)| &test.units)
        .column("units_without_failure", |(_, test)| test.units_without_failure)
        .column("mean_unit_failures", |(_, test)| test.mean_unit_failures)
        .column("n", |_| study.choices.n)
        .column("notes", |(_, test)| test.notes.join("; "))
        .finish()
}

pub fn units(study: &Analysis) -> Table {
    Builder::new("units.csv", &study.units)
        .labels(&study.matrix.table, &["unit"], |(first, _)| first.row)
        .column("attempts", |(_, unit)| unit.attempts)
        .column("live", |(_, unit)| unit.live)
        .column("flagged", |(_, unit)| unit.flagged)
        .column("majority_wrong", |(_, unit)| unit.majority_wrong)
        .column("notes", |(_, unit)| unit.notes.join("; "))
        .column("problem", |(first, _)| &first.problem)
        .finish()
}

pub fn mixed(study: &Analysis) -> Table {
    let verdict = |is_lower| if is_lower { "mixed is lower" } else { "no clear difference" };
    Builder::new("mixed.csv", &study.mixed)
        .column("across", |row| row.across)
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
        .column("notes", |row| row.notes().join("; "))
        .finish()
}

pub fn stand_in(study: &Analysis) -> Table {
    const UNRANKED: &str = "it needs 3 such cells, and both figures must vary";
    const FLAWLESS: &str = "no version with enough others beside it, and with its outputs recorded, is defective";
    let found = &study.stand_in;
    let rows: [(&str, Finding, &str, &str); 6] = [
        ("rank_correlation", found.rank_correlation, "cells with both figures", UNRANKED),
        ("rank_correlation_if_faulty", found.rank_correlation_if_faulty, "faulty cells", UNRANKED),
        ("blind_cells", found.blind_cells, "faulty cells", FLAWLESS),
        ("exposed_by_pair", found.exposed_by_pair, "defective versions", FLAWLESS),
        ("exposed_by_unit", found.exposed_by_unit, "defective versions", FLAWLESS),
        ("exposed_by_cell", found.exposed_by_cell, "defective versions", FLAWLESS),
    ];
    Builder::new("stand_in.csv", &rows)
        .column("figure", |&(name, ..)| name)
        .estimate("value", |(_, finding, ..)| finding.estimate)
        .column("sample", |(_, finding, ..)| finding.sample)
        .column("sample_of", |&(_, _, sample_of, _)| sample_of)
        .column("notes", |&(_, finding, _, why)| finding.estimate.is_none().then_some(why))
        .finish()
}

pub fn deaths(study: &Analysis) -> Table {
    Builder::new("deaths.csv", &study.deaths)
        .labels(&study.matrix.table, &["model", "rank"], |deaths| deaths.model.row)
        .column("cause", |deaths| deaths.cause)
        .column("attempts", |deaths| deaths.attempts)
        .column("dead", |deaths| deaths.dead)
        .estimate("share", |deaths| Some(deaths.share))
        .finish()
}

pub fn checks(study: &Analysis) -> Table {
    Builder::new("checks.csv", &study.checked)
        .labels(&study.matrix.table, &study.within_problem, |(first, ..)| first.row)
        .column("live", |(_, checked, _)| checked.live)
        .estimate("breaking_share", |(_, checked, _)| Some(checked.breaking))
        .estimate("defective_exposed", |(_, checked, _)| checked.exposed)
        .column("n", |_| study.choices.n)
        .column("unanimous_broken", |(_, checked, _)| checked.unanimous_broken)
        .column("silent", |&(.., silent)| silent)
        .column("silent_exposed", |(_, checked, silent)| {
            Some(checked.unanimous_broken? / silent.filter(|&it| it > 0.0)?)
        })
        .finish()
}

pub fn fuzz(study: &Analysis) -> Table {
    Builder::new("fuzz.csv", &study.fuzzed)
        .labels(&study.matrix.table, &["model", "rank", "language"], |group| group.first.row)
        .column("passed", |group| group.passed)
        .column("fell", |group| group.fell)
        .estimate("fell_share", |group| Some(Estimate::of_count(group.fell, group.passed)))
        .finish()
}
