//! Changes to `gate.toml` that the runs speak for. None is ever applied.
//!
//! Each `mode` here is standard or full, the two that have a threshold.

use itertools::Itertools;
use nxlab_core::text::word;
use serde::Serialize;

use super::{ModeExpense, Period, WINDOW, ids, last};
use crate::evidence::{GateOutcome, GateRun, MarkKind};
use crate::risk::risk_of;
use crate::settings::NO_TIER;
use crate::{GateSettings, Mode};

/// So many retrospectives in a row must find a tier of checks idle, each in at least half of its runs.
const RETROSPECTIVES: usize = 3;
/// One run is too little to act on, unless a fault escaped it.
const MIN_RUNS: usize = 2;

#[derive(Serialize)]
pub struct Proposal {
    /// A key of `gate.toml`.
    pub setting: &'static str,
    pub from: u64,
    pub to: u64,
    pub why: String,
    /// The IDs of the runs that speak for it.
    pub runs: Vec<usize>,
    /// Whether it does away with a tier of checks.
    pub removes_a_step: bool,
}

/// The setting that says from which tier on a target gets a mode.
struct TierThreshold {
    setting: &'static str,
    tier: u8,
}

impl TierThreshold {
    fn of(mode: Mode, settings: &GateSettings) -> Self {
        if mode == Mode::Full {
            Self { setting: "full_from_tier", tier: settings.full_from_tier }
        } else {
            Self { setting: "standard_from_tier", tier: settings.standard_from_tier }
        }
    }

    /// There is nothing to propose if the threshold is at `tier` already.
    fn propose(&self, tier: u8, why: String, runs: Vec<usize>) -> Option<Proposal> {
        if tier == self.tier {
            return None;
        }
        let removes_a_step = tier == NO_TIER;
        Some(Proposal { setting: self.setting, from: self.tier.into(), to: tier.into(), why, runs, removes_a_step })
    }
}

pub fn all(runs: &[GateRun], settings: &GateSettings) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    for mode in [Mode::Standard, Mode::Full] {
        // A threshold gets at most one proposal, and tightening it goes before loosening it.
        let for_threshold = for_escapes(runs, mode, settings)
            .or_else(|| for_idle_checks(runs, mode, settings))
            .or_else(|| for_false_positives(runs, mode, settings));
        proposals.extend(for_threshold);
        proposals.extend(for_slow_runs(runs, mode, settings));
    }
    proposals
}

/// Lowers the threshold to the lowest tier in which a fault escaped the next lighter mode.
fn for_escapes(runs: &[GateRun], mode: Mode, settings: &GateSettings) -> Option<Proposal> {
    let lighter = if mode == Mode::Full { Mode::Standard } else { Mode::Light };
    let mut escapes = Vec::new();
    for run in runs {
        // If today's settings wouldn't give the run the mode that it had, no threshold is to blame.
        let follows_the_settings = risk_of(run.tier, run.lambda, settings).mode() == run.mode;
        if run.is_marked(MarkKind::FalseNegative) && run.tier.is_some() && run.mode == lighter && follows_the_settings {
            escapes.push(run);
        }
    }
    let lowest_tier = escapes.iter().filter_map(|run| run.tier).min()?;
    let why = format!("faults escaped {} mode, from tier {lowest_tier} up", word(lighter));
    TierThreshold::of(mode, settings).propose(lowest_tier, why, ids(escapes))
}

/// Raises the threshold by one tier, and never so far that the mode is gone.
fn for_false_positives(runs: &[GateRun], mode: Mode, settings: &GateSettings) -> Option<Proposal> {
    let threshold = TierThreshold::of(mode, settings);
    let tier = threshold.tier;
    if tier + 1 >= NO_TIER {
        return None;
    }
    let in_tier = runs.iter().filter(|run| run.mode == mode && run.tier == Some(tier)).cloned().collect_vec();
    let false_positives =
        ids(in_tier.iter().filter(|run| run.is_marked(MarkKind::FalsePositive) && run.caught_by.contains(&mode)));
    let misses_the_target = Period::of(&in_tier).false_positives.met == Some(false);
    if false_positives.len() < MIN_RUNS || !misses_the_target {
        return None;
    }
    let why = format!("in tier {tier}, the checks that {} mode adds failed code that was right", word(mode));
    threshold.propose(tier + 1, why, false_positives)
}

/// Removes the checks that the mode adds, if they have long caught nothing.
fn for_idle_checks(runs: &[GateRun], mode: Mode, settings: &GateSettings) -> Option<Proposal> {
    // The checks ran wherever a candidate got as far as a pass.
    let ran_the_checks = |run: &&GateRun| run.mode >= mode && run.outcome == GateOutcome::Pass;
    let first_retrospective = (runs.len() / WINDOW).checked_sub(RETROSPECTIVES)?;
    let considered = &runs[first_retrospective * WINDOW..];
    let (retrospectives, _unfinished) = considered.as_chunks::<WINDOW>();
    for retrospective in retrospectives {
        if 2 * retrospective.iter().filter(ran_the_checks).count() < WINDOW {
            return None;
        }
    }
    for run in considered {
        if run.caught_by.iter().any(|&tier| tier >= mode) || run.is_marked(MarkKind::FalseNegative) {
            return None;
        }
    }
    let checks = if mode == Mode::Full { "fuzzing" } else { "the battery" };
    let why = format!("{checks} caught nothing and no fault escaped, in {RETROSPECTIVES} retrospectives in a row");
    TierThreshold::of(mode, settings).propose(NO_TIER, why, ids(considered.iter().filter(ran_the_checks)))
}

/// Halves the work, where most of the mode's last runs missed its time target.
fn for_slow_runs(runs: &[GateRun], mode: Mode, settings: &GateSettings) -> Option<Proposal> {
    let expense = ModeExpense::of(last(runs, WINDOW), mode);
    let slow_runs = expense.over_target;
    if slow_runs.len() < MIN_RUNS || 2 * slow_runs.len() <= expense.runs {
        return None;
    }
    let (setting, from) =
        if mode == Mode::Full { ("fuzz_seconds", settings.fuzz_seconds) } else { ("inputs", settings.inputs as u64) };
    if from <= 1 {
        return None;
    }
    let why = format!("most recent runs in {} mode took over {} s", word(mode), mode.target_seconds());
    Some(Proposal { setting, from, to: from / 2, why, runs: slow_runs, removes_a_step: false })
}
