//! What calls for a look at once, without waiting for the tenth run.

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::{WINDOW, ids, last};
use crate::evidence::{Agreement, MarkKind, Outcome, Run};

const STREAK: usize = 3;
const MAX_OVERRIDES_PERCENT: usize = 30;
const AGREEMENT_WINDOW: usize = 5;
const LONGEST_SILENCE: SignedDuration = SignedDuration::from_hours(48);
/// The first commit this soon after a run is taken to be the one that it gated.
const GRACE: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    OverridesInARow,
    OverrideRate,
    SlowRun,
    ChecksDisagree,
    GateUnused,
    EscapedFault,
}

#[derive(Serialize)]
pub struct Signal {
    pub signal: Kind,
    pub text: &'static str,
    pub runs: Vec<usize>,
}

pub fn all(runs: &[Run], now: Timestamp, commits: &[Timestamp]) -> Vec<Signal> {
    let recent = last(runs, WINDOW);
    // Marks come late, often on runs that have left the window.
    let is_news = |run: &Run, kind| {
        run.marks.iter().any(|mark| mark.mark == kind && (run.id >= recent[0].id || mark.at > recent[0].at))
    };
    let streaks = runs.split(|run| !run.is(MarkKind::Override));
    let streaks = streaks.filter(|own| own.len() >= STREAK && own.iter().any(|run| is_news(run, MarkKind::Override)));
    let overridden = ids(recent.iter().filter(|run| run.is(MarkKind::Override)));
    let slow = recent.iter().filter(|run| run.seconds > Some(2.0 * run.mode.target_seconds()));
    let disagreeing =
        ids(last(runs, AGREEMENT_WINDOW).iter().filter(|run| run.agreement.is_some_and(|it| it != Agreement::Yes)));
    let unused =
        runs.iter().rfind(|run| run.outcome != Outcome::Bypass).filter(|run| is_left_behind(run, now, commits));
    let only_if = |holds: bool, ids: &[usize]| if holds { ids.to_vec() } else { Vec::new() };
    let signals = [
        (Kind::OverridesInARow, "three overrides in a row", ids(streaks.flatten())),
        (
            Kind::OverrideRate,
            "overrides above 30% of the recent runs",
            only_if(100 * overridden.len() > MAX_OVERRIDES_PERCENT * recent.len(), &overridden),
        ),
        (Kind::SlowRun, "a run took over twice its time target", ids(slow)),
        (
            Kind::ChecksDisagree,
            "the checks disagreed in over half of the last five runs",
            only_if(2 * disagreeing.len() > AGREEMENT_WINDOW, &disagreeing),
        ),
        (Kind::GateUnused, "no gate run for 48 hours while commits go on", ids(unused)),
        (Kind::EscapedFault, "a fault escaped", ids(runs.iter().filter(|run| is_news(run, MarkKind::FalseNegative)))),
    ];
    signals
        .into_iter()
        .filter(|(.., runs)| !runs.is_empty())
        .map(|(signal, text, runs)| Signal { signal, text, runs })
        .collect()
}

fn is_left_behind(latest: &Run, now: Timestamp, commits: &[Timestamp]) -> bool {
    let delays = commits
        .iter()
        .map(|commit| commit.duration_since(latest.at))
        .filter(|delay| !delay.is_negative())
        .collect_vec();
    now.duration_since(latest.at) >= LONGEST_SILENCE && (delays.len() > 1 || delays.iter().any(|&delay| delay > GRACE))
}
