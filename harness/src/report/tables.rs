//! The columns of every table in a run folder. docs/run-folder.md describes them.

use super::table::{Column, Field, Table, word};
use crate::measure::Cell;
use crate::record::{Record, Version};

/// The facts, from which every other table is derived.
pub fn facts(record: &Record) -> [Table; 4] {
    let if_live = |version: &Version, count: usize| version.is_live().then_some(count).text();
    let versions = Table::new(
        "versions.csv",
        &record.versions,
        &[
            ("version", &|version| version.name.text()),
            ("problem", &|version| version.problem.text()),
            ("tier", &|version| version.tier.text()),
            ("model", &|version| version.model.text()),
            ("rank", &|version| version.rank.text()),
            ("language", &|version| version.language.text()),
            ("framing", &|version| version.framing.text()),
            ("sample", &|version| version.sample.text()),
            ("status", &|version| if version.is_live() { "live" } else { "dead" }.text()),
            ("cause", &|version| version.cause.map(word).text()),
            ("inputs", &|version| version.inputs.text()),
            ("failures", &|version| if_live(version, version.failures.len())),
            // Without a second substrate, nobody looked for divergences.
            ("divergences", &|version| version.limits.map(|_| version.divergences.len()).text()),
            ("limits", &|version| version.limits.text()),
            ("backstops", &|version| if_live(version, version.backstops)),
            ("unstable", &|version| if_live(version, version.unstable)),
            ("notes", &|version| version.notes.join("; ")),
        ],
    );
    let failures = Table::new(
        "failures.csv",
        record.versions.iter().flat_map(|version| version.failures.iter().map(move |failure| (version, failure))),
        &[
            ("version", &|(version, _)| version.name.text()),
            ("input", &|(_, failure)| failure.input.text()),
            ("kind", &|(_, failure)| word(failure.kind)),
            ("output", &|(_, failure)| failure.output.text()),
            ("detail", &|(_, failure)| failure.detail.text()),
        ],
    );
    let divergences = Table::new(
        "divergences.csv",
        record
            .versions
            .iter()
            .flat_map(|version| version.divergences.iter().map(move |divergence| (version, divergence))),
        &[
            ("version", &|(version, _)| version.name.text()),
            ("input", &|(_, divergence)| divergence.input.text()),
            ("native", &|(_, divergence)| divergence.native.text()),
            ("wasm", &|(_, divergence)| divergence.wasm.text()),
        ],
    );
    let inputs = Table::new(
        "inputs.csv",
        &record.inputs,
        &[
            ("problem", &|noted| noted.problem.text()),
            ("input", &|noted| noted.input.text()),
            ("arguments", &|noted| noted.arguments.text()),
            ("expected", &|noted| noted.expected.text()),
        ],
    );
    [versions, failures, divergences, inputs]
}

pub fn cells(cells: &[Cell]) -> Table {
    with_figures(
        "cells.csv",
        cells,
        &[
            ("problem", &|cell| cell.first.problem.text()),
            ("tier", &|cell| cell.first.tier.text()),
            ("model", &|cell| cell.first.model.text()),
            ("language", &|cell| cell.first.language.text()),
        ],
    )
}

pub fn models(models: &[Cell]) -> Table {
    with_figures(
        "models.csv",
        models,
        &[
            ("model", &|cell| cell.first.model.text()),
            ("rank", &|cell| cell.first.rank.text()),
            ("problems", &|cell| cell.figures.problems.text()),
            ("problems_measured", &|cell| cell.figures.problems_measured.text()),
        ],
    )
}

fn with_figures<'a>(name: &str, cells: &'a [Cell<'a>], grouping: &[Column<&'a Cell<'a>>]) -> Table {
    let figures: &[Column<&Cell>] = &[
        ("attempts", &|cell| cell.figures.attempts.text()),
        ("live", &|cell| cell.figures.live.text()),
        ("dead_rate", &|cell| cell.figures.dead_rate.text()),
        ("lambda", &|cell| cell.figures.lambda.text()),
        ("lambda_all", &|cell| cell.figures.lambda_all.text()),
        ("defective_share", &|cell| cell.figures.defective_share.text()),
        ("variance", &|cell| cell.figures.variance.text()),
        ("disagreement", &|cell| cell.figures.disagreement.text()),
        ("n", &|cell| cell.figures.n.text()),
        ("flagged", &|cell| cell.figures.flagged.text()),
        ("no_majority", &|cell| cell.figures.no_majority.text()),
        ("majority_wrong", &|cell| cell.figures.majority_wrong.text()),
        ("silent", &|cell| cell.figures.silent.text()),
        ("catch_rate", &|cell| cell.figures.catch_rate.text()),
        ("false_alarm", &|cell| cell.figures.false_alarm.text()),
        ("coverage", &|cell| cell.figures.coverage.text()),
        ("caught", &|cell| cell.figures.caught.text()),
        ("notes", &|cell| cell.figures.notes.join("; ")),
    ];
    Table::new(name, cells, &[grouping, figures].concat())
}
