//! Selects among candidates by running them: the cheap tier on all, and each dearer one on those that are left.
//!
//! Whatever keeps a check from running makes the run inconclusive, and is never held against a candidate.

mod candidate;
mod counterexample;
mod disagreements;
mod generation;
mod results;
mod search;
mod tester;
mod tiers;

use std::collections::BTreeSet;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::event::Listener;
use nxlab_core::problem::Problem;
use nxlab_engine::experiment;
use nxlab_exec::language::{Language, Platform};
use nxlab_exec::substrate::{DEFAULT_SLOW_SECONDS, Runtime, Setup};
use serde::{Deserialize, Serialize};

use super::{GateSettings, GateTarget, Mode};
pub use candidate::{Candidate, NotBuilt};
pub use counterexample::Counterexample;
pub(crate) use counterexample::{value_text, what_it_does};
pub use disagreements::Disagreement;
pub use generation::CandidateOrder;
pub use results::{CandidateResult, CheckResults, GateCheck, Selection, Status};
pub use tester::CandidateTester;

/// An error lists at most this many of the checks that a corpus has lost.
const MAX_LAPSES_SHOWN: usize = 10;

/// How thoroughly one gate run tests its candidates.
#[derive(Clone, Copy)]
pub struct GatePlan {
    pub mode: Mode,
    pub seed: u64,
    /// The number of random inputs, which are drawn from standard mode on.
    pub inputs: usize,
    pub fuzz_seconds: u64,
    pub slow_seconds: u64,
    pub schedule: TierSchedule,
    /// Whether the survivors' own code suggests further inputs, and is traced. A study of the battery alone says no.
    pub is_guided: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TierSchedule {
    /// A candidate stops at its first fault.
    Tiered,
    /// Every candidate answers every input. It is there to measure what tiers save.
    Flat,
}

impl GatePlan {
    pub const LIGHT: Self = Self {
        mode: Mode::Light,
        seed: 0,
        inputs: 0,
        fuzz_seconds: 0,
        slow_seconds: DEFAULT_SLOW_SECONDS,
        schedule: TierSchedule::Tiered,
        is_guided: false,
    };

    pub fn new(mode: Mode, settings: &GateSettings) -> Self {
        let GateSettings { seed, inputs, fuzz_seconds, slow_seconds, .. } = *settings;
        Self { mode, seed, inputs, fuzz_seconds, slow_seconds, schedule: TierSchedule::Tiered, is_guided: true }
    }
}

pub fn platforms(mode: Mode) -> Vec<Platform> {
    if mode == Mode::Light { vec![Platform::Native] } else { vec![Platform::Native, Platform::Wasm] }
}

/// The languages of the candidates, and of the target's reference and checks.
pub fn languages(problem: &Problem, candidates: &[Candidate]) -> BTreeSet<Language> {
    let sources = candidates.iter().flat_map(|candidate| &candidate.source);
    sources.map(|source| source.language).chain(problem.sources_run().map(Language::of)).collect()
}

pub fn runtime<'a>(languages: &BTreeSet<Language>, setup: &Setup<'a>, listener: Listener<'a>) -> Result<Runtime<'a>> {
    Runtime::new(languages, setup, experiment::ExperimentSettings::DEFAULT.compile_seconds, listener)
}

/// An error means that the run is inconclusive.
pub fn insist_on_a_whole_corpus(target: &GateTarget) -> Result<(), String> {
    if target.lapses.is_empty() {
        return Ok(());
    }
    let faults = target.lapses.iter().take(MAX_LAPSES_SHOWN).map(|lapse| &lapse.fault).join("\n");
    Err(format!(
        "{faults}\n  help: restore the file, or retire the check with `nxlab corpus release TARGET ID --why TEXT`"
    ))
}

/// Runs the plan's tiers. The runtime must have the mode's platforms, and the call must be made on workers.
pub fn select(
    target: &GateTarget,
    candidates: &[Candidate],
    plan: GatePlan,
    runtime: &Runtime,
    listener: Listener,
) -> Selection {
    if let Err(obstacle) = insist_on_a_whole_corpus(target) {
        return Selection::hindered(obstacle);
    }
    tiers::run(&target.problem, candidates, plan, runtime, listener).unwrap_or_else(Selection::hindered)
}
