//! What the health report and a mark say.

use itertools::Itertools;
use nxlab_core::text::{excerpt, word};
use nxlab_report::prose::{aligned, counted, digits, label};
use serde_json::{Value as Json, json};

use crate::evidence::{GateRun, MarkKind};
use crate::health::{Health, HealthReport, HealthSignal, MarkReport, ModeExpense, Opinion, Period, Proposal, Rate};

/// Of a longer list of runs, only the last ones are named.
const MAX_IDS: usize = 12;
/// Stands in a table for a figure that is undefined.
const UNDEFINED: &str = "-";

struct NamedRate {
    name: &'static str,
    /// The runs that it is a share of.
    among: &'static str,
    in_period: fn(&Period) -> &Rate,
}

const RATES: [NamedRate; 3] = [
    NamedRate { name: "overrides", among: "all runs", in_period: |period| &period.overrides },
    NamedRate { name: "false positives", among: "failed runs", in_period: |period| &period.false_positives },
    NamedRate { name: "false negatives", among: "passed runs", in_period: |period| &period.false_negatives },
];

pub fn report_text(report: &HealthReport) -> String {
    let mut parts = vec![text(&report.health)];
    parts.extend(report.opinions.iter().map(opinion_text));
    parts.join("\n\n")
}

pub fn report_json(report: &HealthReport) -> Json {
    let mut json = json!(report.health);
    json["opinions"] = json!(report.opinions);
    json
}

pub fn mark_text(report: &MarkReport) -> String {
    let headline = match report.kind {
        MarkKind::Clear => format!("Run {} has no marks now.", report.run),
        kind => format!("Run {} is marked {}.", report.run, word(kind)),
    };
    let mut lines = vec![headline];
    lines.extend(report.signals.iter().map(signal_text));
    lines.join("\n")
}

pub fn mark_json(report: &MarkReport) -> Json {
    json!({"run": report.run, "mark": report.kind, "signals": report.signals})
}

/// Words the whole report as it follows the run with this number.
pub fn retrospective_text(run: usize, health: &Health) -> String {
    format!("The gate's health after run {run}:\n\n{}", text(health))
}

pub fn signal_text(signal: &HealthSignal) -> String {
    format!("Signal: {} ({}).", signal.text, run_list(&signal.runs))
}

pub fn text(health: &Health) -> String {
    if health.all.runs == 0 {
        return "No gate has run in this lab, so there is nothing to measure.".to_owned();
    }
    [runs_table(&health.runs), measures_table(health), remarks(health), signals_and_proposals(health)].join("\n\n")
}

fn signals_and_proposals(health: &Health) -> String {
    let mut lines = health.signals.iter().map(signal_text).collect_vec();
    if health.signals.is_empty() {
        lines.push("No signal is raised.".to_owned());
    }
    lines.extend(health.proposals.iter().map(proposal_text));
    if health.proposals.is_empty() {
        lines.push("No change is proposed.".to_owned());
    }
    lines.join("\n")
}

fn proposal_text(proposal: &Proposal) -> String {
    let Proposal { setting, from, to, why, runs, .. } = proposal;
    format!("Proposed, not applied: `{setting} = {to}` in gate.toml, from {from}, since {why} ({}).", run_list(runs))
}

/// Gives, for example, "runs 4, 7".
fn run_list(ids: &[usize]) -> String {
    let noun = if ids.len() == 1 { "run" } else { "runs" };
    let left_out = ids.len().saturating_sub(MAX_IDS);
    let mut text = format!("{noun} {}", ids[left_out..].iter().join(", "));
    if left_out > 0 {
        text += &format!(" and {left_out} earlier");
    }
    text
}

fn runs_table(runs: &[GateRun]) -> String {
    let header = ["run", "when (UTC)", "target", "mode", "risk", "outcome", "agreement", "marks", "seconds"];
    let mut rows = vec![header.map(str::to_owned).to_vec()];
    rows.extend(runs.iter().map(run_row));
    aligned(header.len() - 1, rows)
}

fn run_row(run: &GateRun) -> Vec<String> {
    vec![
        run.id.to_string(),
        run.at.strftime("%Y-%m-%d %H:%M").to_string(),
        label(&run.target, 40),
        word(run.mode),
        word(run.risk),
        word(run.outcome),
        run.agreement.map_or(UNDEFINED.to_owned(), word),
        run.marks.iter().map(|mark| word(mark.mark)).unique().join(", "),
        run.seconds.map_or(UNDEFINED.to_owned(), |seconds| format!("{seconds:.1}")),
    ]
}

/// Each row has a measure's name, its value in the last ten runs and in all of them, and its target.
fn measures_table(health: &Health) -> String {
    let recent = &health.last_ten;
    let all = &health.all;
    let mut rows = vec![
        [String::new(), format!("last {}", recent.runs), format!("all {}", all.runs), "target".to_owned()],
        ["pass, fail, inconclusive, bypass".to_owned(), outcomes_cell(recent), outcomes_cell(all), String::new()],
    ];
    for NamedRate { name, among, in_period } in RATES {
        let target = format!("under {:.0}%", 100.0 * in_period(all).target);
        rows.push([format!("{name}, of {among}"), rate_cell(in_period(recent)), rate_cell(in_period(all)), target]);
    }
    for (recent, all) in recent.modes.iter().zip(&all.modes) {
        let mode = word(all.mode);
        if all.runs > 0 {
            let target = format!("{} s", all.target_seconds);
            rows.push([format!("{mode}: mean and longest time"), time_cell(recent), time_cell(all), target]);
        }
        if all.cost.is_some() {
            rows.push([format!("{mode}: model cost"), cost_cell(recent), cost_cell(all), String::new()]);
        }
    }
    rows.push(["mode fitted the risk".to_owned(), fitted_cell(recent), fitted_cell(all), String::new()]);
    aligned(4, rows.into_iter().map(Vec::from))
}

fn outcomes_cell(period: &Period) -> String {
    format!("{}, {}, {}, {}", period.pass, period.fail, period.inconclusive, period.bypass)
}

fn rate_cell(rate: &Rate) -> String {
    let Some(share) = rate.rate else {
        return UNDEFINED.to_owned();
    };
    let missed = if rate.met == Some(false) { ", missed" } else { "" };
    format!("{} of {}, {}{missed}", rate.count, rate.of, percent(share))
}

fn percent(share: f64) -> String {
    if share == 1.0 {
        return "100%".to_owned();
    }
    format!("{}%", digits(100.0 * share, 3).trim_end_matches(".0"))
}

fn time_cell(expense: &ModeExpense) -> String {
    match (expense.mean_seconds, expense.max_seconds) {
        (Some(mean), Some(max)) => format!("{mean:.1} s, {max:.1} s"),
        _ => UNDEFINED.to_owned(),
    }
}

fn cost_cell(expense: &ModeExpense) -> String {
    match expense.cost {
        Some(cost) => format!("{} in {}", digits(cost, 3), counted(expense.priced_runs, "run")),
        None => UNDEFINED.to_owned(),
    }
}

fn fitted_cell(period: &Period) -> String {
    format!("{} of {}", period.fitted, period.runs - period.bypass)
}

fn remarks(health: &Health) -> String {
    let all = &health.all;
    let slow = all.modes.iter().flat_map(|expense| &expense.over_target).copied().sorted().collect_vec();
    let mut lines = Vec::new();
    lines.extend(remark_on_runs("Over the time target", &slow));
    lines.extend(remark_on_runs("Lighter than the risk called for", &all.too_light));
    lines.extend(remark_on_runs("Heavier than the risk called for", &all.too_heavy));
    lines.extend(remark_on_targets("Always over-blocked", &all.over_blocked));
    lines.extend(remark_on_targets("Always under-blocked", &all.under_blocked));
    lines.extend(remark_on_too_few_runs(&health.last_ten));
    if all.runs != health.last_ten.runs {
        lines.extend(remark_on_too_few_runs(all));
    }
    lines.push(
        "The rates count the runs that were marked, and a fault that nobody found is in none of them.".to_owned(),
    );
    lines.join("\n")
}

fn remark_on_runs(finding: &str, ids: &[usize]) -> Option<String> {
    if ids.is_empty() {
        return None;
    }
    Some(format!("{finding}: {}.", run_list(ids)))
}

fn remark_on_targets(finding: &str, targets: &[String]) -> Option<String> {
    if targets.is_empty() {
        return None;
    }
    Some(format!("{finding}: {}.", targets.iter().map(|target| label(target, 40)).join(", ")))
}

/// Names the rates that may lie on either side of their targets, each with its interval rounded outwards.
fn remark_on_too_few_runs(period: &Period) -> Option<String> {
    let mut uncertain = Vec::new();
    for NamedRate { name, in_period, .. } in RATES {
        let rate = in_period(period);
        if !rate.too_few {
            continue;
        }
        uncertain.push(match rate.estimate() {
            Some(estimate) => format!("{name} ({}–{}%)", (100.0 * estimate.lo).floor(), (100.0 * estimate.hi).ceil()),
            None => name.to_owned(),
        });
    }
    if uncertain.is_empty() {
        return None;
    }
    let verb = if period.runs == 1 { "is" } else { "are" };
    Some(format!("{} {verb} too few to tell about {}.", counted(period.runs, "run"), uncertain.join(", ")))
}

/// An opinion is quoted line by line, so that it can't pass for the report.
fn opinion_text(opinion: &Opinion) -> String {
    let Some(text) = &opinion.opinion else {
        return format!("No opinion from {}: {}", opinion.generator, opinion.error.as_deref().unwrap_or_default());
    };
    let quoted = text.lines().map(|line| format!("  > {}", excerpt(line, 2000)).trim_end().to_owned()).join("\n");
    let cut_off = if opinion.cut_off { ", and was cut off" } else { "" };
    format!("Opinion of {}. It saw only the rows, and decides nothing{cut_off}:\n{quoted}", opinion.generator)
}
