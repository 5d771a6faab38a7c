//! What `check` prints: whether the targets are sound, what the replies will take, and how wide the intervals will be.

use nxlab_engine::experiment::Experiment;
use nxlab_engine::run::{Inspection, ReplyCounts};
use nxlab_generate::Money;
use nxlab_stats::Estimate;
use serde::Serialize;

use super::findings::unreached_text;
use super::prose::{aligned, interval, label, rounded};

/// A battery is called weak where one answer has this share of its inputs.
const MAX_SHARE_OF_ONE_ANSWER: f64 = 0.9;

/// The 95% intervals of a share of some versions, such as the dead rate or λ, at their narrowest and widest.
#[derive(Serialize)]
pub struct Width {
    scope: &'static str,
    versions: usize,
    none_fail_hi: f64,
    half_fail_lo: f64,
    half_fail_hi: f64,
}

/// Returns a width for each scope that has more versions than the one before. Without generators there are none.
pub fn widths(experiment: &Experiment) -> Vec<Width> {
    if experiment.generators.is_empty() {
        return Vec::new();
    }
    let samples = experiment.settings.samples as usize;
    let mut widths = vec![
        Width::new("one problem and language", samples),
        Width::new("one language", samples * experiment.problems.len()),
        Width::new("everything", experiment.prompts.len()),
    ];
    widths.dedup_by_key(|width| width.versions);
    widths
}

impl Width {
    fn new(scope: &'static str, versions: usize) -> Self {
        let none_fail = Estimate::of_count(0, versions);
        let half_fail = Estimate::of_count(versions / 2, versions);
        Self { scope, versions, none_fail_hi: none_fail.hi, half_fail_lo: half_fail.lo, half_fail_hi: half_fail.hi }
    }
}

pub fn text(experiment: &Experiment, targets: &[Inspection], reply_counts: &[ReplyCounts], widths: &[Width]) -> String {
    let mut sections = vec![targets_section(targets)];
    // A target that is checked alone has no generators.
    if !reply_counts.is_empty() {
        sections.push(supplies_section(reply_counts));
        sections.push(widths_section(widths));
        let settings = &experiment.settings;
        if (settings.samples as usize) < settings.n {
            sections.push(format!("With `samples` below `n`, no model can fill a unit of {} alone.", settings.n));
        }
    }
    sections.push(verdict(&experiment.name, targets, reply_counts));
    sections.join("\n\n")
}

fn verdict(name: &str, targets: &[Inspection], reply_counts: &[ReplyCounts]) -> String {
    let faulty = targets.iter().filter(|target| target.fault.is_some()).count();
    if faulty > 0 {
        format!("{name} fails: {faulty} of its {} targets can't be run.", targets.len())
    } else if reply_counts.iter().any(|counts| counts.fault.is_some()) {
        format!("{name} fails: a generator can't be asked for the replies that it lacks.")
    } else {
        format!("{name} passes.")
    }
}

fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let header = header.map(str::to_owned);
    aligned(1, std::iter::once(header).chain(rows).map(Vec::from))
}

fn or_dash(figure: Option<impl ToString>) -> String {
    match figure {
        Some(figure) => figure.to_string(),
        None => "-".to_owned(),
    }
}

fn targets_section(targets: &[Inspection]) -> String {
    let header = ["target", "tier", "inputs", "distinct", "answers", "share of the commonest", "checks"];
    let mut lines = vec![table(header, targets.iter().map(target_row))];
    lines.extend(targets.iter().flat_map(weak_battery_remarks));
    for target in targets {
        for refusal in &target.refusals {
            lines.push(format!("{} is {refusal}.", target.target));
        }
    }
    lines.join("\n")
}

fn target_row(target: &Inspection) -> [String; 7] {
    let battery = target.battery.as_ref();
    [
        target.target.clone(),
        or_dash(target.tier),
        or_dash(battery.map(|battery| battery.inputs)),
        or_dash(battery.map(|battery| battery.distinct_inputs)),
        or_dash(battery.and_then(|battery| battery.distinct_answers)),
        or_dash(battery.and_then(|battery| battery.commonest_answer).map(rounded)),
        or_dash(battery.map(|battery| battery.checks.len())),
    ]
}

/// Says in what ways a target's battery may be too weak to tell versions apart.
pub fn weak_battery_remarks(target: &Inspection) -> Vec<String> {
    let (name, Some(battery)) = (&target.target, &target.battery) else { return Vec::new() };
    let mut remarks = Vec::new();
    match (battery.distinct_answers, battery.commonest_answer) {
        (None, _) => remarks.push(format!("{name} has no reference, so it gets no λ, and its checks are untried.")),
        (Some(1), _) => remarks.push(format!("{name} has one answer to every input, so a constant passes.")),
        (_, Some(share)) if share >= MAX_SHARE_OF_ONE_ANSWER => remarks.push(format!(
            "{name} has a weak battery: a version that always gives one answer is right on {:.0}% of it.\n  \
             help: narrow the bounds, or add a `normalize` that makes more inputs count",
            (100.0 * share).floor()
        )),
        _ => {}
    }
    if let Some(lines) = unreached_text(&target.weakness.unreached) {
        remarks.push(format!(
            "{name} has a weak battery: {lines} never ran, so a version may be wrong there and pass.\n  \
             help: add an edge case that reaches that code"
        ));
    }
    if let Some((call, answer)) = &target.weakness.missing_answer {
        remarks.push(format!(
            "{name} has a weak battery: none of its inputs has the answer {}, as {} does.\n  \
             help: add such an edge case, or put `strategy = 2` in experiment.toml",
            label(answer, 200),
            label(call, 200),
        ));
    }
    remarks
}

fn supplies_section(reply_counts: &[ReplyCounts]) -> String {
    table(["generator", "replies", "stale", "missing", "calls", "most cost"], reply_counts.iter().map(supply_row))
}

fn supply_row(counts: &ReplyCounts) -> [String; 6] {
    let cost = match (counts.calls, counts.max_cost) {
        (None, _) => "-".to_owned(),
        (Some(_), None) => "unknown".to_owned(),
        (Some(_), Some(max_cost)) => Money(max_cost).to_string(),
    };
    [
        counts.generator.clone(),
        counts.current.to_string(),
        counts.stale.to_string(),
        counts.missing.to_string(),
        or_dash(counts.calls),
        cost,
    ]
}

fn widths_section(widths: &[Width]) -> String {
    table(["one model on", "versions", "if none fails", "if half fail"], widths.iter().map(width_row))
        + "\nThese are the 95% intervals of λ (all) and the dead rate. Those of λ (live) and of votes rest on fewer\n\
           versions. More `samples` narrow them, and more `inputs` don't."
}

fn width_row(width: &Width) -> [String; 4] {
    let span = |lo, hi| interval(Estimate { value: lo, lo, hi });
    [
        width.scope.to_owned(),
        width.versions.to_string(),
        span(0.0, width.none_fail_hi),
        span(width.half_fail_lo, width.half_fail_hi),
    ]
}
