//! The findings in plain sentences, with which the page opens.

use std::collections::BTreeSet;

use itertools::Itertools;
use nxlab_stats::analysis::{Analysis, Cell};
use nxlab_stats::{Estimate, Verdict};

use crate::prose::{counted, label, percent};

const MAX_MODELS: usize = 12;

pub fn lead(study: &Analysis) -> Vec<String> {
    let entries = &study.matrix.versions;
    let problems = counted(entries.iter().map(|entry| &entry.problem).unique().count(), "problem");
    let by = match study.matrix.table.column("model") {
        Some(_) => format!(" by {}", counted(study.models.len(), "model")),
        None => String::new(),
    };
    let live = entries.iter().filter(|entry| entry.is_live).count();
    let size = format!("Of {} at {problems}{by}, {live} gave a live version.", counted(entries.len(), "attempt"));
    let caution = "Figures in brackets are 95% intervals. They hold for these problems and these inputs, and are not \
                   failure rates in production.";
    vec![[size].into_iter().chain(ranking(study)).join(" "), caution.to_owned()]
}

/// On λ (all), and only among models that were set the same tasks.
fn ranking(study: &Analysis) -> Option<String> {
    let rates: Option<Vec<_>> = study.models.iter().map(|cell| Some((cell, cell.figures.lambda_all?))).collect();
    let rates = rates?.into_iter().sorted_by(|a, b| a.1.value.total_cmp(&b.1.value)).collect_vec();
    let [(first, least), (second, next), ..] = rates[..] else { return None };
    let tasks = |cell: &Cell| -> BTreeSet<_> {
        cell.group.attempts().map(|it| (it.problem.clone(), study.matrix.label("language", it))).collect()
    };
    if !study.models.iter().map(tasks).all_equal() {
        return Some("The models were not set the same problems and languages, so they are not ranked.".to_owned());
    }
    let [first, second] = [first, second].map(|cell| name(study, cell));
    let overlapping = rates[1..].iter().filter(|(_, rate)| rate.lo <= least.hi).count();
    let certainty = match overlapping {
        0 => "No other model's interval overlaps its own.".to_owned(),
        _ => format!(
            "Its interval overlaps with that of {}, so the order may be chance.",
            counted(overlapping, "other model")
        ),
    };
    let (least, next, is_tied) = (percent(least), percent(next), least.value == next.value);
    Some(match is_tied {
        true => format!(
            "Counting a dead version as failing every input, no model fails least: {first} fails {least} of inputs, and {second} {next}."
        ),
        false => format!(
            "Counting a dead version as failing every input, {first} fails least: {least} of inputs, against {next} for the next, {second}. {certainty}"
        ),
    })
}

pub fn models(study: &Analysis) -> Vec<String> {
    let sentences = study.models.iter().take(MAX_MODELS).map(|cell| model(study, cell));
    let more = study.models.len().saturating_sub(MAX_MODELS);
    sentences.chain((more > 0).then(|| format!("The table of models has {more} more."))).collect()
}

/// The plot's caption has a sentence for each tier and language.
pub fn band(study: &Analysis) -> String {
    let with = |verdict| study.bands.iter().filter(|(_, band)| band.verdict == verdict).count();
    let found = match [Verdict::Band, Verdict::NoBand, Verdict::TooFew].map(with) {
        [0, 0, _] => "There are too few data to tell whether there is one.".to_owned(),
        [_, 0, 0] => "At the assumed costs, this study shows one.".to_owned(),
        [0, _, 0] => "At the assumed costs, this study has none.".to_owned(),
        [shown, absent, open] => format!(
            "At the assumed costs, {shown} of {} groups by tier and language show one, {absent} have none, and {open} \
             have too few data to tell.",
            study.bands.len()
        ),
    };
    format!("A capability band is where voting pays only for middling models. {found}")
}

fn model(study: &Analysis, cell: &Cell) -> String {
    let (figures, voting) = (&cell.figures, &cell.figures.voting);
    let (dead, attempts) = (figures.attempts - figures.live, counted(figures.attempts, "attempt"));
    let deaths = format!("{}: {dead} of {attempts} died, or {}.", name(study, cell), percent(figures.dead_rate));
    let on = |some: usize| match some < figures.problems {
        true => format!(", on {some} of {} problems", figures.problems),
        false => String::new(),
    };
    let failures = match (figures.lambda, figures.disagreement) {
        (Some(lambda), _) => {
            format!("Its live versions fail {} of inputs{}.", percent(lambda), on(figures.problems_measured))
        }
        _ if figures.live == 0 => return format!("{deaths} That leaves no live version to measure."),
        (None, Some(share)) => {
            format!("With no reference, λ is unknown. Two live versions disagree on {} of inputs.", percent(share))
        }
        (None, None) => "With no reference, λ is unknown.".to_owned(),
    };
    let with_the_dead = figures.lambda.and(figures.lambda_all).filter(|_| dead > 0);
    let with_the_dead = with_the_dead.map(|all| format!("With the dead counted, it fails {}.", percent(all)));
    let catch_rate = |rate: Estimate| match voting.never_silent_by_construction {
        true => format!(
            "A vote of {0} flags every vote that it loses, but by construction: no input is failed by {0} versions.",
            voting.n
        ),
        false => format!(
            "Where a vote of {} misses the right answer, it shows disagreement in {} of cases{}.",
            voting.n,
            percent(rate),
            on(voting.problems)
        ),
    };
    let no_catch_rate = || match voting.majority_wrong {
        Some(lost) if lost.value == 0.0 => {
            format!("No vote of {} missed the right answer, so there is no catch rate.", voting.n)
        }
        _ => format!("There is no catch rate ({}).", voting.notes.join("; ")),
    };
    let votes = figures.lambda.map(|_| voting.catch_rate.map_or_else(no_catch_rate, catch_rate));
    [deaths, failures].into_iter().chain(with_the_dead).chain(votes).join(" ")
}

fn name(study: &Analysis, cell: &Cell) -> String {
    match study.matrix.table.column("model") {
        Some(_) => label(study.label("model", cell), 100),
        None => "All versions".to_owned(),
    }
}
