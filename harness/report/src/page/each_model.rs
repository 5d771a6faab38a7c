//! Each model's figures in sentences.

use itertools::Itertools;
use nxlab_stats::analysis::{Analysis, Cell};
use nxlab_stats::{Column, Figures};

use crate::prose::{counted, label, percent};

const MAX_MODELS: usize = 12;

pub fn paragraphs(analysis: &Analysis) -> Vec<String> {
    let mut paragraphs = analysis.models.iter().take(MAX_MODELS).map(|cell| model(analysis, cell)).collect_vec();
    if analysis.models.len() > MAX_MODELS {
        paragraphs.push(format!("The table of models has {} more.", analysis.models.len() - MAX_MODELS));
    }
    paragraphs
}

fn model(analysis: &Analysis, cell: &Cell) -> String {
    let figures = &cell.figures;
    let dead = figures.attempts - figures.live;
    let versions = counted(figures.attempts, "version");
    let deaths = format!("{}: {dead} of {versions} died, or {}.", name(analysis, cell), percent(figures.dead_rate));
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
