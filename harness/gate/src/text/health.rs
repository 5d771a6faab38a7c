//! The gate's health, for people.

use itertools::Itertools;
use nxlab_core::text::excerpt;
use nxlab_core::text::word;
use nxlab_report::prose::{aligned, counted, digits, label};

use crate::evidence::Run;
use crate::health::{Health, Opinion, Period, Proposal, Rate, Signal};

const MAX_IDS: usize = 12;
/// Its name, what it is a share of, and where it stands.
type Measure = (&'static str, &'static str, fn(&Period) -> &Rate);
const RATES: [Measure; 3] = [
    ("overrides", "all runs", |period| &period.overrides),
    ("false positives", "failed runs", |period| &period.false_positives),
    ("false negatives", "passed runs", |period| &period.false_negatives),
];

pub fn text(health: &Health) -> String {
    if health.all.runs == 0 {
        return "No gate has run in this lab, so there is nothing to measure.".to_owned();
    }
    let periods = [&health.last_ten, &health.all];
    let signals = health.signals.iter().map(signal).join("\n");
    let proposals = health.proposals.iter().map(proposal).join("\n");
    let or = |text: String, nothing: &str| if text.is_empty() { nothing.to_owned() } else { text };
    let parts = [
        runs(&health.runs),
        measures(periods),
        remarks(periods),
        [or(signals, "No signal is raised."), or(proposals, "No change is proposed.")].join("\n"),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).join("\n\n")
}

fn ids(runs: &[usize]) -> String {
    let more = runs.len().saturating_sub(MAX_IDS);
    let earlier = if more > 0 { format!(" and {more} earlier") } else { String::new() };
    format!("{} {}{earlier}", if runs.len() == 1 { "run" } else { "runs" }, runs[more..].iter().join(", "))
}

pub fn signal(signal: &Signal) -> String {
    format!("Signal: {} ({}).", signal.text, ids(&signal.runs))
}

fn proposal(Proposal { setting, from, to, why, runs, .. }: &Proposal) -> String {
    format!("Proposed, not applied: `{setting} = {to}` in gate.toml, from {from}, since {why} ({}).", ids(runs))
}

fn runs(runs: &[Run]) -> String {
    let head = ["run", "when (UTC)", "target", "mode", "risk", "outcome", "agreement", "marks", "seconds"];
    let row = |run: &Run| {
        vec![
            run.id.to_string(),
            run.at.strftime("%Y-%m-%d %H:%M").to_string(),
            label(&run.target, 40),
            word(run.mode),
            word(run.risk),
            word(run.outcome),
            run.agreement.map_or("-".to_owned(), word),
            run.marks.iter().map(|mark| word(mark.mark)).unique().join(", "),
            run.seconds.map_or("-".to_owned(), |seconds| format!("{seconds:.1}")),
        ]
    };
    aligned(head.len() - 1, [head.map(str::to_owned).into()].into_iter().chain(runs.iter().map(row)))
}

fn percent(share: f64) -> String {
    format!(
        "{}%",
        if share == 1.0 { "100".to_owned() } else { digits(100.0 * share, 3).trim_end_matches(".0").to_owned() }
    )
}

fn rate(rate: &Rate) -> String {
    let missed = if rate.met == Some(false) { ", missed" } else { "" };
    rate.rate.map_or("-".to_owned(), |share| format!("{} of {}, {}{missed}", rate.count, rate.of, percent(share)))
}

fn measures(periods: [&Period; 2]) -> String {
    let row = |name: &str, field: &dyn Fn(&Period) -> String, target: String| {
        vec![name.to_owned(), field(periods[0]), field(periods[1]), target]
    };
    let outcomes = |it: &Period| format!("{}, {}, {}, {}", it.pass, it.fail, it.inconclusive, it.bypass);
    let mut rows = vec![
        vec![
            String::new(),
            format!("last {}", periods[0].runs),
            format!("all {}", periods[1].runs),
            "target".to_owned(),
        ],
        row("pass, fail, inconclusive, bypass", &outcomes, String::new()),
    ];
    for (name, among, of) in RATES {
        rows.push(row(
            &format!("{name}, of {among}"),
            &|it| rate(of(it)),
            format!("under {:.0}%", 100.0 * of(periods[1]).target),
        ));
    }
    for (at, expense) in periods[1].modes.iter().enumerate() {
        let time = |it: &Period| {
            let both = it.modes[at].mean_seconds.zip(it.modes[at].most_seconds);
            both.map_or("-".to_owned(), |(mean, most)| format!("{mean:.1} s, {most:.1} s"))
        };
        let cost = |it: &Period| {
            let own = &it.modes[at];
            own.cost
                .map_or("-".to_owned(), |cost| format!("{} in {}", digits(cost, 3), counted(own.priced_runs, "run")))
        };
        let mode = word(expense.mode);
        rows.extend(
            (expense.runs > 0).then(|| {
                row(&format!("{mode}: mean and longest time"), &time, format!("{} s", expense.target_seconds))
            }),
        );
        rows.extend(expense.cost.map(|_| row(&format!("{mode}: model cost"), &cost, String::new())));
    }
    rows.push(row("mode fitted the risk", &|it| format!("{} of {}", it.fitted, it.runs - it.bypass), String::new()));
    aligned(4, rows)
}

fn remarks(periods @ [_, all]: [&Period; 2]) -> String {
    let listed = |what: &str, runs: &[usize]| (!runs.is_empty()).then(|| format!("{what}: {}.", ids(runs)));
    let named = |what: &str, targets: &[String]| {
        (!targets.is_empty()).then(|| format!("{what}: {}.", targets.iter().map(|target| label(target, 40)).join(", ")))
    };
    let slow = all.modes.iter().flat_map(|expense| expense.over_target.iter().copied()).sorted().collect_vec();
    let too_few = periods.into_iter().unique_by(|period| period.runs).filter_map(|period| {
        let unsure = RATES.iter().filter(|(.., of)| of(period).too_few).map(|(name, _, of)| {
            let range =
                of(period).estimate().map(|it| format!(" ({}–{}%)", (100.0 * it.lo).floor(), (100.0 * it.hi).ceil()));
            format!("{name}{}", range.unwrap_or_default())
        });
        let (unsure, verb) = (unsure.format(", ").to_string(), if period.runs == 1 { "is" } else { "are" });
        (!unsure.is_empty()).then(|| format!("{} {verb} too few to tell about {unsure}.", counted(period.runs, "run")))
    });
    let findings = [
        listed("Over the time target", &slow),
        listed("Lighter than the risk called for", &all.too_light),
        listed("Heavier than the risk called for", &all.too_heavy),
        named("Always over-blocked", &all.over_blocked),
        named("Always under-blocked", &all.under_blocked),
    ];
    let caveat =
        "The rates count the runs that were marked, and a fault that nobody found is in none of them.".to_owned();
    findings.into_iter().flatten().chain(too_few).chain([caveat]).join("\n")
}

/// Quoted line by line, so that it can't pass for the report.
pub fn opinion(opinion: &Opinion) -> String {
    let Some(text) = &opinion.opinion else {
        return format!("No opinion from {}: {}", opinion.generator, opinion.error.as_deref().unwrap_or_default());
    };
    let quoted = text.lines().map(|line| format!("  > {}", excerpt(line, 2000)).trim_end().to_owned()).join("\n");
    let cut = if opinion.cut_off { ", and was cut off" } else { "" };
    format!("Opinion of {}. It saw only the rows, and decides nothing{cut}:\n{quoted}", opinion.generator)
}
