//! What `check` prints: whether the targets are sound, what the replies will take, and how wide the intervals will be.

use itertools::Itertools;
use nxlab_engine::experiment::Experiment;
use nxlab_engine::run::{Inspection, Supply};
use nxlab_generate::Money;
use nxlab_stats::Estimate;
use serde::Serialize;

use super::prose::{aligned, interval, rounded};

/// The 95% intervals of a share of some versions, such as the dead rate or λ, at their narrowest and widest.
#[derive(Serialize)]
pub struct Width {
    scope: &'static str,
    versions: usize,
    none_fail_hi: f64,
    half_fail_lo: f64,
    half_fail_hi: f64,
}

pub fn widths(experiment: &Experiment) -> Vec<Width> {
    let samples = experiment.settings.samples as usize;
    let scopes = [
        ("one problem and language", samples),
        ("one language", samples * experiment.problems.len()),
        ("everything", experiment.prompts.len()),
    ];
    let width = |(scope, versions): (&'static str, usize)| {
        let (none, half) = (Estimate::of_count(0, versions), Estimate::of_count(versions / 2, versions));
        Width { scope, versions, none_fail_hi: none.hi, half_fail_lo: half.lo, half_fail_hi: half.hi }
    };
    scopes.into_iter().dedup_by(|a, b| a.1 == b.1).filter(|_| !experiment.generators.is_empty()).map(width).collect()
}

pub fn text(experiment: &Experiment, targets: &[Inspection], supplies: &[Supply], widths: &[Width]) -> String {
    let (settings, is_a_study) = (&experiment.settings, !supplies.is_empty());
    let cannot_vote = is_a_study && (settings.samples as usize) < settings.n;
    let verdict = match targets.iter().filter(|target| target.fault.is_some()).count() {
        0 if supplies.iter().any(|supply| supply.fault.is_some()) => {
            format!("{} fails: a generator can't be asked for the replies that it lacks.", experiment.name)
        }
        0 => format!("{} passes.", experiment.name),
        faulty => format!("{} fails: {faulty} of its {} targets can't be run.", experiment.name, targets.len()),
    };
    let sections = [
        Some(of_targets(targets)),
        is_a_study.then(|| of_supplies(supplies)),
        is_a_study.then(|| of_widths(widths)),
        cannot_vote.then(|| format!("With `samples` below `n`, no model can fill a unit of {} alone.", settings.n)),
        Some(verdict),
    ];
    sections.into_iter().flatten().join("\n\n")
}

fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    aligned(1, [header.map(str::to_owned)].into_iter().chain(rows).map(Vec::from))
}

fn or_dash(figure: Option<impl ToString>) -> String {
    figure.map_or("-".to_owned(), |figure| figure.to_string())
}

fn of_targets(targets: &[Inspection]) -> String {
    let row = |target: &Inspection| {
        let spread = target.battery.as_ref();
        [
            target.target.clone(),
            or_dash(target.tier),
            or_dash(spread.map(|spread| spread.inputs)),
            or_dash(spread.map(|spread| spread.distinct_inputs)),
            or_dash(spread.and_then(|spread| spread.distinct_answers)),
            or_dash(spread.and_then(|spread| spread.commonest_answer).map(rounded)),
            or_dash(spread.map(|spread| spread.checks.len())),
        ]
    };
    let remarks = targets.iter().filter_map(|target| match target.battery.as_ref()?.distinct_answers {
        None => Some(format!("{} has no reference, so it gets no λ, and its checks are untried.", target.target)),
        Some(1) => Some(format!("{} has one answer to every input, so a constant passes.", target.target)),
        Some(_) => None,
    });
    let refusals = targets
        .iter()
        .flat_map(|target| target.refusals.iter().map(|refusal| format!("{} is {refusal}.", target.target)));
    let header = ["target", "tier", "inputs", "distinct", "answers", "share of the commonest", "checks"];
    [table(header, targets.iter().map(row))].into_iter().chain(remarks).chain(refusals).join("\n")
}

fn of_supplies(supplies: &[Supply]) -> String {
    let row = |supply: &Supply| {
        let cost = supply.calls.map(|_| supply.most_cost.map_or("unknown".to_owned(), |most| Money(most).to_string()));
        let [current, stale, missing] = [supply.current, supply.stale, supply.missing].map(|count| count.to_string());
        [supply.generator.clone(), current, stale, missing, or_dash(supply.calls), or_dash(cost)]
    };
    table(["generator", "replies", "stale", "missing", "calls", "most cost"], supplies.iter().map(row))
}

fn of_widths(widths: &[Width]) -> String {
    let row = |width: &Width| {
        let span = |lo, hi| interval(Estimate { value: lo, lo, hi });
        [
            width.scope.to_owned(),
            width.versions.to_string(),
            span(0.0, width.none_fail_hi),
            span(width.half_fail_lo, width.half_fail_hi),
        ]
    };
    table(["one model on", "versions", "if none fails", "if half fail"], widths.iter().map(row))
        + "\nThese are the 95% intervals of λ (all) and the dead rate. Those of λ (live) and of votes rest on fewer\nversions. More `samples` narrow them, and more `inputs` don't."
}
