//! The text and JSON of a comparison of a run with a baseline.

use itertools::Itertools;
use nxlab_stats::{BaselineTests, Change, FigureTest, LEVEL, Mismatch, StratumKey, TestedFigure};
use serde_json::{Map, Value};

use crate::prose::{aligned, digits, label, rounded};
use crate::table::TableBuilder;

const HEADER: [&str; 9] = ["model", "figure", "baseline", "run", "change", "p", "detectable", "missable", "verdict"];
const MAX_CHARS: usize = 60;

/// Names each figure that is worse, such as `λ (live) of frontier`.
pub fn worse(comparison: &BaselineTests) -> Vec<String> {
    let worse = comparison.tests.iter().filter(|test| test.is_worse());
    worse.map(|test| format!("{} of {}", title(test.figure), label(test.model, MAX_CHARS))).collect()
}

/// Names each model that no run of this size could have failed.
pub fn untested(comparison: &BaselineTests) -> Vec<String> {
    comparison.untested_models().into_iter().map(|model| label(model, MAX_CHARS)).collect()
}

/// Says why the two can't be compared, giving each reason once.
pub fn reasons(mismatches: &[Mismatch]) -> Vec<String> {
    mismatches.iter().map(reason).unique().collect()
}

pub fn text(comparison: &BaselineTests) -> String {
    let mut rows = vec![HEADER.map(str::to_owned).to_vec()];
    rows.extend(comparison.tests.iter().map(row));
    let mut lines = vec![
        format!(
            "Worse means p ≤ {}: {LEVEL} shared among {} one-sided permutation tests, stratified by problem.",
            digits(comparison.threshold, 2),
            comparison.tests.len()
        ),
        "Detectable is the smallest change that could have been detected, and missable the largest that".to_owned(),
        "could have passed, in trials where versions die or fail every input.".to_owned(),
    ];
    for test in &comparison.tests {
        if let Some(note) = note(test) {
            lines.push(format!("{}, {}: {note}.", label(test.model, MAX_CHARS), title(test.figure)));
        }
    }
    for model in &comparison.new_models {
        lines.push(format!("{} is not in the baseline, and so is not tested.", label(model, MAX_CHARS)));
    }
    format!("{}\n\n{}", aligned(2, rows), lines.join("\n"))
}

pub fn json(comparison: &BaselineTests) -> Vec<Map<String, Value>> {
    let table = TableBuilder::new("", &comparison.tests)
        .column("model", |test| test.model)
        .column("figure", |test| column_name(test.figure))
        .column("strata", |test| test.tested_strata)
        .column("baseline", |test| Some(test.change.as_ref()?.baseline))
        .column("run", |test| Some(test.change.as_ref()?.run))
        .column("p_value", |test| Some(test.change.as_ref()?.p_value))
        .column("detectable", |test| test.change.as_ref()?.detectable)
        .column("missable", |test| Some(test.change.as_ref()?.missable))
        .column("verdict", verdict)
        .column("notes", note);
    table.finish().json()
}

fn column_name(figure: TestedFigure) -> &'static str {
    match figure {
        TestedFigure::Lambda => "lambda",
        TestedFigure::DeadRate => "dead_rate",
    }
}

fn title(figure: TestedFigure) -> &'static str {
    match figure {
        TestedFigure::Lambda => "λ (live)",
        TestedFigure::DeadRate => "dead rate",
    }
}

fn row(test: &FigureTest) -> Vec<String> {
    let mut fields = vec![label(test.model, MAX_CHARS), title(test.figure).to_owned()];
    fields.extend(match &test.change {
        Some(change) => [
            rounded(change.baseline),
            rounded(change.run),
            signed(change.run - change.baseline),
            digits(change.p_value, 2),
            change.detectable.map_or("-".to_owned(), signed),
            signed(change.missable),
        ],
        None => ["-"; 6].map(str::to_owned),
    });
    fields.push(verdict(test).to_owned());
    fields
}

fn signed(rise: f64) -> String {
    let sign = if rise > 0.0 { "+" } else { "" };
    format!("{sign}{}", digits(rise, 3))
}

fn verdict(test: &FigureTest) -> &'static str {
    if test.is_worse() {
        "worse"
    } else if test.could_fail() {
        "within noise or better"
    } else {
        "untested"
    }
}

fn note(test: &FigureTest) -> Option<String> {
    match &test.change {
        None => Some("no problem has a live version in both runs".to_owned()),
        Some(change) if change.baseline == 1.0 => Some("the baseline is already the worst possible".to_owned()),
        Some(Change { detectable: None, .. }) => Some("too few versions to detect any change".to_owned()),
        Some(_) if test.tested_strata < test.strata => {
            Some(format!("on the {} of {} cells with live versions in both runs", test.tested_strata, test.strata))
        }
        Some(_) => None,
    }
}

fn reason(mismatch: &Mismatch) -> String {
    match *mismatch {
        Mismatch::RunLacksModel { model } => {
            format!("the run lacks the model {} (--model chooses which to test)", label(model, MAX_CHARS))
        }
        Mismatch::OnlyInRun { model, stratum } => format!("only the run has {}", model_on(model, stratum)),
        Mismatch::OnlyInBaseline { model, stratum } => format!("only the baseline has {}", model_on(model, stratum)),
        Mismatch::OtherInputs { problem, baseline, run } => {
            format!("{} has {baseline} inputs in the baseline, and {run} in the run", label(problem, MAX_CHARS))
        }
    }
}

fn model_on(model: &str, stratum: StratumKey) -> String {
    let place = format!("{} on {}", label(model, MAX_CHARS), label(stratum.problem, MAX_CHARS));
    if stratum.language.is_empty() { place } else { format!("{place} in {}", label(stratum.language, MAX_CHARS)) }
}
