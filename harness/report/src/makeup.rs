//! Says where a model's figures owe much to a limit that the study set, and which setting that is.

use itertools::Itertools;
use nxlab_stats::Limitation;
use nxlab_stats::Makeup;
use nxlab_stats::analysis::{Analysis, Cell};

use super::prose::{counted, label, percentage};

/// A smaller share of every figure goes unmentioned.
const MIN_SHARE: f64 = 0.1;
const LIMITATIONS: [Limitation; 4] =
    [Limitation::TokenLimit, Limitation::TimeOut, Limitation::TooSlow, Limitation::MissingPackage];

pub fn sentences(analysis: &Analysis) -> Vec<String> {
    let mut sentences = Vec::new();
    for (cell, limitation) in analysis.models.iter().cartesian_product(LIMITATIONS) {
        let makeup = Makeup::new(&cell.group, limitation);
        if makeup.largest_share() >= MIN_SHARE {
            sentences.push(sentence(cell, &makeup, analysis.matrix.is_of_a_benchmark()));
        }
    }
    sentences
}

fn sentence(cell: &Cell, makeup: &Makeup, is_of_a_benchmark: bool) -> String {
    let (what, setting) = match makeup.limitation {
        Limitation::TokenLimit => {
            ("replies cut off at the token limit", "The generator's `max_tokens` sets that limit.")
        }
        Limitation::TimeOut if is_of_a_benchmark => ("time-outs", "A call gets at least a second, as in EvalPlus."),
        Limitation::MissingPackage if is_of_a_benchmark => {
            ("missing packages", "`--python` gives samples an interpreter that has them.")
        }
        Limitation::TimeOut => ("time-outs", "The experiment's `fuel` sets the time for a call."),
        Limitation::TooSlow => (
            "versions too slow to finish the battery",
            "They were not judged right or wrong. The experiment's `slow_seconds` gives them longer.",
        ),
        Limitation::MissingPackage => (
            "missing packages",
            "Versions get the standard library alone, and the experiment's `prompt` is what tells the model so.",
        ),
    };
    let mut parts = Vec::new();
    if makeup.deaths > 0 {
        let all_deaths = counted(cell.figures.attempts - cell.figures.live, "death");
        parts.push(format!("{} of its {all_deaths}", makeup.deaths));
    }
    for (share, figure) in [(makeup.share_of_lambda, "λ (live)"), (makeup.share_of_lambda_all, "λ (all)")] {
        if let Some(share) = share.filter(|&share| share > 0.0) {
            parts.push(format!("{} of its {figure}", percentage(share)));
        }
    }
    let parts = match &parts[..] {
        [first, second, third] => format!("{first}, {second} and {third}"),
        fewer => fewer.join(" and "),
    };
    let model = &cell.first().model;
    let model = if model.is_empty() { "The study".to_owned() } else { label(model, 60) };
    format!("{model}: {what} make up {parts}. {setting}")
}
