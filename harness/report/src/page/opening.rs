//! The findings in plain sentences, with which the page opens.

use std::collections::BTreeSet;

use itertools::Itertools;
use nxlab_stats::analysis::{Analysis, Cell};
use nxlab_stats::{Column, Estimate, Figures};

use crate::prose::{counted, label, percent};

const MAX_MODELS: usize = 12;
const CAUTION: &str = "Figures in brackets are 95% intervals. They hold for these problems and these inputs, and are \
                       not failure rates in production.";

/// A model, and its λ (all).
struct RankedModel<'a> {
    cell: &'a Cell<'a>,
    rate: Estimate,
}

pub fn lead(analysis: &Analysis) -> Vec<String> {
    let versions = &analysis.matrix.versions;
    let attempts = counted(versions.len(), "attempt");
    let problems = counted(versions.iter().map(|version| &version.problem).unique().count(), "problem");
    let mut by_models = String::new();
    if analysis.matrix.has(Column::Model) {
        by_models = format!(" by {}", counted(analysis.models.len(), "model"));
    }
    let live = versions.iter().filter(|version| version.is_live).count();
    let mut sentences = vec![format!("Of {attempts} at {problems}{by_models}, {live} gave a live version.")];
    sentences.extend(ranking(analysis));
    vec![sentences.join(" "), CAUTION.to_owned()]
}

/// Ranks the models on λ (all), but only if they were set the same tasks.
fn ranking(analysis: &Analysis) -> Option<String> {
    let mut ranked = Vec::new();
    for cell in &analysis.models {
        ranked.push(RankedModel { cell, rate: cell.figures.lambda_all? });
    }
    ranked.sort_by(|a, b| a.rate.value.total_cmp(&b.rate.value));
    let [best, next, ..] = &ranked[..] else { return None };
    if !analysis.models.iter().map(tasks).all_equal() {
        return Some("The models were not set the same problems and languages, so they are not ranked.".to_owned());
    }
    let best_name = name(analysis, best.cell);
    let best_rate = percent(best.rate);
    let next_name = name(analysis, next.cell);
    let next_rate = percent(next.rate);
    if best.rate.value == next.rate.value {
        return Some(format!(
            "Counting a dead version as failing every input, no model fails least: {best_name} fails {best_rate} of \
             inputs, and {next_name} {next_rate}."
        ));
    }
    let certainty = match ranked[1..].iter().filter(|other| other.rate.lo <= best.rate.hi).count() {
        0 => "No other model's interval overlaps its own.".to_owned(),
        overlapping => format!(
            "Its interval overlaps with that of {}, so the order may be chance.",
            counted(overlapping, "other model")
        ),
    };
    Some(format!(
        "Counting a dead version as failing every input, {best_name} fails least: {best_rate} of inputs, against \
         {next_rate} for the next, {next_name}. {certainty}"
    ))
}

/// Each problem and language that the model was set.
fn tasks<'a>(model: &Cell<'a>) -> BTreeSet<(&'a String, &'a String)> {
    model.group.attempts().map(|version| (&version.problem, &version.language)).collect()
}

pub fn models(analysis: &Analysis) -> Vec<String> {
    let mut paragraphs = analysis.models.iter().take(MAX_MODELS).map(|cell| model(analysis, cell)).collect_vec();
    if analysis.models.len() > MAX_MODELS {
        paragraphs.push(format!("The table of models has {} more.", analysis.models.len() - MAX_MODELS));
    }
    paragraphs
}

fn model(analysis: &Analysis, cell: &Cell) -> String {
    let figures = &cell.figures;
    let dead = figures.attempts - figures.live;
    let attempts = counted(figures.attempts, "attempt");
    let deaths = format!("{}: {dead} of {attempts} died, or {}.", name(analysis, cell), percent(figures.dead_rate));
    let Some(lambda) = figures.lambda else {
        return format!("{deaths} {}", without_lambda(figures));
    };
    let problems = on_problems(figures.problems_measured, figures);
    let mut sentences = vec![deaths, format!("Its live versions fail {} of inputs{problems}.", percent(lambda))];
    if let Some(lambda_all) = figures.lambda_all
        && dead > 0
    {
        sentences.push(format!("With the dead counted, it fails {}.", percent(lambda_all)));
    }
    sentences.push(votes(figures));
    sentences.join(" ")
}

fn without_lambda(figures: &Figures) -> String {
    if figures.live == 0 {
        return "That leaves no live version to measure.".to_owned();
    }
    match figures.disagreement {
        Some(share) => {
            format!("With no reference, λ is unknown. Two live versions disagree on {} of inputs.", percent(share))
        }
        None => "With no reference, λ is unknown.".to_owned(),
    }
}

fn votes(figures: &Figures) -> String {
    let voting = &figures.voting;
    let n = voting.n;
    match voting.catch_rate {
        Some(_) if voting.never_silent_by_construction => format!(
            "A vote of {n} flags every vote that it loses, but by construction: no input is failed by {n} versions."
        ),
        Some(rate) => format!(
            "Where a vote of {n} misses the right answer, it shows disagreement in {} of cases{}.",
            percent(rate),
            on_problems(voting.problems, figures)
        ),
        None if voting.majority_wrong.is_some_and(|lost| lost.value == 0.0) => {
            format!("No vote of {n} missed the right answer, so there is no catch rate.")
        }
        None => format!("There is no catch rate ({}).", voting.notes.join("; ")),
    }
}

/// Says on how many problems a figure was measured, unless on all.
fn on_problems(measured: usize, figures: &Figures) -> String {
    if measured < figures.problems {
        format!(", on {measured} of {} problems", figures.problems)
    } else {
        String::new()
    }
}

fn name(analysis: &Analysis, cell: &Cell) -> String {
    if analysis.matrix.has(Column::Model) { label(&cell.first().model, 100) } else { "All versions".to_owned() }
}
