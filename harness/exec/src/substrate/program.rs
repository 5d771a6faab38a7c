//! Code that is ready to run, on one substrate or both.

use itertools::Itertools;
use nxlab_core::error::Result;

use super::limits::generous_time_for;
use super::schedule::Scheduler;
use super::screen::screen;
use super::{Budget, Failure, Limits, LoadedVersion, Outcome, Stop};
use crate::language::{Platform, UntriedParameter};

/// An interpreter takes about this many times the instructions of compiled code.
const SCRIPT_SLOWDOWN: u64 = 50;
/// Natively it takes about this many times as long to get going.
const SCRIPT_START_FACTOR: u32 = 3;
/// An input that only the native substrate has answered may take this many calls' time on Wasm.
const COMPARISON_CALLS: u32 = 10;

/// A version, a reference or a check that is ready to run.
pub struct Program<'a> {
    /// The code on the substrate whose answers are measured, which is `platform`.
    pub measured: Box<dyn LoadedVersion + 'a>,
    pub platform: Platform,
    /// The same code on Wasm, where a run has both substrates.
    pub on_wasm: Option<Box<dyn LoadedVersion + 'a>>,
    /// Why one of the substrates can answer nothing, if so.
    pub obstacle: Option<String>,
    pub is_script: bool,
    pub untried: Vec<UntriedParameter>,
}

/// How one input went.
#[derive(Clone)]
pub struct Call {
    pub measured: Outcome,
    /// The outcome on Wasm, where both substrates ran the input.
    pub on_wasm: Option<Outcome>,
}

/// How the two substrates' outcomes for one input compare.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SubstrateAgreement {
    /// The answers agree, or both substrates fail, or only one ran the input.
    Alike,
    /// One substrate answers, and the other lacks the room or the facility to.
    Limit,
    /// The answers differ, or one substrate answers where the code itself fails on the other.
    Divergent,
}

impl Program<'_> {
    /// Gives one call for each input, or with `stop_at_failure` at least up to the first failure on either substrate.
    pub fn run(&self, inputs: &[&[u8]], limits: &Limits) -> Result<Vec<Call>> {
        let Some(wasm) = &self.on_wasm else {
            let outcomes = self.measure(inputs, limits, |_| false)?;
            return Ok(outcomes.into_iter().map(|measured| Call { measured, on_wasm: None }).collect());
        };
        let on_wasm = match limits.slow_time {
            Some(_) => screen(wasm.as_ref(), inputs, limits)?,
            None => wasm.run(inputs, &limits.budget())?.outcomes,
        };
        let is_out_of_fuel = |index: usize| on_wasm[index] == Err(Failure::Fuel);
        let natively = self.measure(&inputs[..on_wasm.len()], limits, is_out_of_fuel)?;
        Ok(natively.into_iter().zip(on_wasm).map(|(native, wasm)| Call::on_both(native, wasm)).collect())
    }

    /// Runs the inputs on the measured substrate alone. An input that `is_out_of_fuel` is a time-out, unless a second
    /// try ends.
    pub fn measure(
        &self,
        inputs: &[&[u8]],
        limits: &Limits,
        is_out_of_fuel: impl Fn(usize) -> bool,
    ) -> Result<Vec<Outcome>> {
        if let Some(slow_time) = limits.slow_time {
            return Scheduler::new(&*self.measured, inputs, limits, slow_time).run(is_out_of_fuel);
        }
        let to_run = (0..inputs.len()).filter(|&index| !is_out_of_fuel(index)).map(|index| inputs[index]).collect_vec();
        let mut results = self.measured.run(&to_run, &limits.budget())?.outcomes.into_iter();
        let mut outcomes = Vec::with_capacity(inputs.len());
        for index in 0..inputs.len() {
            if is_out_of_fuel(index) {
                outcomes.push(Err(Failure::Fuel));
                continue;
            }
            let Some(outcome) = results.next() else { break };
            outcomes.push(outcome);
        }
        Ok(outcomes)
    }

    /// Gives Wasm far more fuel for the first few slow calls, so that those are compared across substrates too.
    pub fn compare_slow_calls(&self, inputs: &[&[u8]], calls: &mut [Call], limits: &Limits) -> Result<()> {
        let Some(wasm) = &self.on_wasm else { return Ok(()) };
        let slow = calls.iter().positions(Call::is_slow).collect_vec();
        let time = limits.call_time * COMPARISON_CALLS;
        let budget = Budget { stop: Stop::AtExhaustion, pause_after: time / 2, ..limits.budget().allowing(time) };
        let slow_inputs = slow.iter().map(|&index| inputs[index]).collect_vec();
        let batch = wasm.run(&slow_inputs, &budget)?;
        for (index, outcome) in slow.into_iter().zip(batch.outcomes) {
            calls[index].on_wasm = Some(outcome);
        }
        Ok(())
    }

    /// The limits for a search that can't wait: one try of each input, with `limits` divided by `divisor`.
    pub fn reduced(&self, limits: &Limits, divisor: u64) -> Limits {
        let fuel = limits.fuel / divisor;
        let time_factor = if self.is_script { SCRIPT_START_FACTOR } else { 1 };
        let call_time = generous_time_for(fuel) * time_factor;
        Limits { fuel: fuel * self.slowdown(), call_time, slow_time: None, ..*limits }
    }

    /// About how many times the fuel of compiled code it needs.
    pub fn slowdown(&self) -> u64 {
        if self.is_script { SCRIPT_SLOWDOWN } else { 1 }
    }

    /// Runs the inputs, and gives the measured outcomes alone.
    pub fn outcomes(&self, inputs: &[&[u8]], limits: &Limits) -> Result<Vec<Outcome>> {
        Ok(self.run(inputs, limits)?.into_iter().map(|call| call.measured).collect())
    }
}

impl Call {
    /// Drops the outcome on Wasm if there is no native one to compare it with.
    fn on_both(native: Outcome, wasm: Outcome) -> Self {
        let has_run_natively = !matches!(native, Err(Failure::Fuel | Failure::TooSlow));
        Self { measured: native, on_wasm: has_run_natively.then_some(wasm) }
    }

    /// Whether it needed more than its fuel on Wasm, and then ended natively.
    pub fn is_slow(&self) -> bool {
        self.on_wasm == Some(Err(Failure::Fuel)) && !self.measured.as_ref().is_err_and(Failure::is_exhaustion)
    }

    /// `agree` says whether a native answer and an answer on Wasm are equal.
    pub fn substrate_agreement(&self, agree: impl Fn(&[u8], &[u8]) -> bool) -> SubstrateAgreement {
        match (&self.measured, &self.on_wasm) {
            (_, None) | (Err(_), Some(Err(_))) => SubstrateAgreement::Alike,
            (Ok(native), Some(Ok(wasm))) if agree(native, wasm) => SubstrateAgreement::Alike,
            (Err(failure), _) | (_, Some(Err(failure))) if failure.is_limit() => SubstrateAgreement::Limit,
            _ => SubstrateAgreement::Divergent,
        }
    }
}
