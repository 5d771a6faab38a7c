//! The table that the summary of a benchmark's samples starts with, and how to read it.

use itertools::Itertools;
use nxlab_stats::analysis::{Analysis, Cell};
use nxlab_stats::{Estimate, base_pass_at, lambda_cut_short, pass_at};

use super::prose::{aligned, counted, digits, interval, label, rounded};

const MAX_CHARS: usize = 60;

pub fn table(analysis: &Analysis) -> String {
    let is_defined = |k: &usize| analysis.models.iter().any(|model| pass_at(&model.group, *k).is_some());
    let ks = analysis.choices.constants.k.iter().copied().filter(is_defined).collect_vec();
    let mut header = vec!["model".to_owned(), "problems".to_owned()];
    for k in &ks {
        header.extend([format!("pass@{k} base"), format!("pass@{k} all")]);
    }
    header.extend(["λ (all)", "catch rate"].map(str::to_owned));

    let mut rows = vec![header];
    for model in &analysis.models {
        let mut values = vec![label(&model.first().model, MAX_CHARS), model.figures.problems.to_string()];
        let mut intervals = vec![String::new(); values.len()];
        for estimate in estimates(model, &ks) {
            values.push(estimate.map_or("-".to_owned(), |estimate| rounded(estimate.value)));
            intervals.push(estimate.map(interval).unwrap_or_default());
        }
        rows.extend([values, intervals]);
    }
    aligned(1, rows)
}

fn estimates(model: &Cell, ks: &[usize]) -> Vec<Option<Estimate>> {
    let mut estimates =
        ks.iter().flat_map(|&k| [base_pass_at(&model.group, k), pass_at(&model.group, k)]).collect_vec();
    estimates.extend([model.figures.lambda_all, model.figures.voting.catch_rate]);
    estimates
}

pub fn legend(analysis: &Analysis) -> Vec<String> {
    let n = analysis.choices.n;
    let mut sentences = vec![
        "Under each figure is its 95% interval, for these problems. - is undefined.".to_owned(),
        "pass@k is the chance that any of k samples passes the base inputs, or all the inputs.".to_owned(),
        "λ (all) is the share of inputs that a sample fails. A dead sample fails them all.".to_owned(),
        format!("The catch rate is how often {n} samples disagree on an input that most of them get wrong."),
    ];
    let is_fixed =
        |model: &&Cell| model.figures.voting.catch_rate.is_some() && model.figures.voting.never_silent_by_construction;
    let fixed = analysis.models.iter().filter(is_fixed).map(|model| label(&model.first().model, MAX_CHARS)).join(", ");
    if !fixed.is_empty() {
        sentences.push(format!("It is 1 by construction for {fixed}: no input is failed by {n} or more samples."));
    }
    sentences
}

/// Says how much less exact the figures are for the inputs that were cut short, if any were.
pub fn cut_short(analysis: &Analysis) -> Option<String> {
    let counts = analysis.matrix.versions.iter().filter_map(|version| version.cut_short.get());
    let counts = counts.filter(|&count| count > 0).collect_vec();
    if counts.is_empty() {
        return None;
    }
    let most = analysis.models.iter().filter_map(|model| lambda_cut_short(&model.group)).fold(0.0, f64::max);
    Some(format!(
        "Samples that had failed already, and were cut short: {}, on {}. Those count as time-outs, which adds at \
         most {} to a model's λ (all) and can raise its catch rate. `--exhaustive` gives them their time.",
        counts.len(),
        counted(counts.iter().sum(), "input"),
        digits(most, 2)
    ))
}
