//! Changes to `gate.toml` that the runs speak for. None is ever applied.

use itertools::Itertools;
use nxlab_core::text::word;
use serde::Serialize;

use super::{Period, WINDOW, ids, last};
use crate::evidence::{MarkKind, Outcome, Run};
use crate::settings::NO_TIER;
use crate::{Assessment, Mode, Settings};

/// So many retrospectives in a row must find a tier idle, each in at least half of its runs.
const RETROSPECTIVES: usize = 3;
/// One run is an anecdote. An escaped fault is the exception.
const MIN_RUNS: usize = 2;

#[derive(Serialize)]
pub struct Proposal {
    /// A key of `gate.toml`.
    pub setting: &'static str,
    pub from: u64,
    pub to: u64,
    pub why: String,
    pub runs: Vec<usize>,
    /// Whether it does away with a tier of checks.
    pub removes_a_step: bool,
}

pub fn all(runs: &[Run], settings: &Settings) -> Vec<Proposal> {
    let for_mode = |mode| {
        let tighter = for_escapes(runs, mode, settings);
        let looser = || for_an_idle_tier(runs, mode, settings).or_else(|| for_false_alarms(runs, mode, settings));
        [tighter.or_else(looser), for_slow_runs(runs, mode, settings)]
    };
    [Mode::Standard, Mode::Full].into_iter().flat_map(for_mode).flatten().collect()
}

/// The key that says from which tier on a target gets `mode`, and its value.
fn threshold(mode: Mode, settings: &Settings) -> (&'static str, u8) {
    match mode {
        Mode::Full => ("full_from_tier", settings.full_from_tier),
        _ => ("standard_from_tier", settings.standard_from_tier),
    }
}

fn moving(mode: Mode, to: u8, why: String, runs: Vec<usize>, settings: &Settings) -> Option<Proposal> {
    let (setting, from) = threshold(mode, settings);
    (to != from).then_some(Proposal {
        setting,
        from: from.into(),
        to: to.into(),
        why,
        runs,
        removes_a_step: to == NO_TIER,
    })
}

/// Whether today's settings would give the run the mode that it had. If not, no threshold is to blame.
fn had_its_mode(run: &Run, settings: &Settings) -> bool {
    Assessment::new(run.tier, run.lambda.map(|lambda| (lambda, String::new())), settings).risk.mode() == run.mode
}

fn for_escapes(runs: &[Run], mode: Mode, settings: &Settings) -> Option<Proposal> {
    let is_one_lighter = |run: &Run| run.mode as usize + 1 == mode as usize && had_its_mode(run, settings);
    let escapes = runs
        .iter()
        .filter(|run| run.is(MarkKind::FalseNegative) && run.tier.is_some() && is_one_lighter(run))
        .collect_vec();
    let lowest = escapes.iter().filter_map(|run| run.tier).min()?;
    let why = format!("faults escaped {} mode, from tier {lowest} up", word(escapes[0].mode));
    moving(mode, lowest, why, ids(escapes), settings)
}

/// One tier at a time, and never so far that the mode is gone.
fn for_false_alarms(runs: &[Run], mode: Mode, settings: &Settings) -> Option<Proposal> {
    let (_, tier) = threshold(mode, settings);
    let own = runs.iter().filter(|run| run.mode == mode && run.tier == Some(tier)).cloned().collect_vec();
    let alarms = ids(own.iter().filter(|run| run.is(MarkKind::FalsePositive) && run.caught_by.contains(&mode)));
    let is_too_many = alarms.len() >= MIN_RUNS && Period::of(&own).false_positives.met == Some(false);
    let why = format!("in tier {tier}, the checks that {} mode adds failed code that was right", word(mode));
    moving(mode, tier + 1, why, alarms, settings).filter(|_| is_too_many && tier + 1 < NO_TIER)
}

fn for_an_idle_tier(runs: &[Run], mode: Mode, settings: &Settings) -> Option<Proposal> {
    // The tier ran wherever a candidate got as far as a pass.
    let has_run_it = |run: &&Run| run.mode >= mode && run.outcome == Outcome::Pass;
    let closed = runs.len() / WINDOW * WINDOW;
    let since = &runs[closed.checked_sub(RETROSPECTIVES * WINDOW)?..];
    let each_ran_it =
        since.as_chunks::<WINDOW>().0.iter().all(|own| 2 * own.iter().filter(has_run_it).count() >= WINDOW);
    let is_needed = |run: &Run| run.caught_by.iter().any(|&tier| tier >= mode) || run.is(MarkKind::FalseNegative);
    let step = if mode == Mode::Full { "fuzzing" } else { "the battery" };
    let why = format!("{step} caught nothing and no fault escaped, in {RETROSPECTIVES} retrospectives in a row");
    moving(mode, NO_TIER, why, ids(since.iter().filter(has_run_it)), settings)
        .filter(|_| each_ran_it && !since.iter().any(is_needed))
}

/// Halves the work, where most of the mode's last runs missed its time target.
fn for_slow_runs(runs: &[Run], mode: Mode, settings: &Settings) -> Option<Proposal> {
    let expense = Period::of(last(runs, WINDOW)).modes.swap_remove(mode as usize);
    let (setting, from) =
        if mode == Mode::Full { ("fuzz_seconds", settings.fuzz_seconds) } else { ("inputs", settings.inputs as u64) };
    let is_usual = expense.over_target.len() >= MIN_RUNS && 2 * expense.over_target.len() > expense.runs;
    let why = format!("most recent runs in {} mode took over {} s", word(mode), mode.target_seconds());
    (is_usual && from > 1).then_some(Proposal {
        setting,
        from,
        to: from / 2,
        why,
        runs: expense.over_target,
        removes_a_step: false,
    })
}
