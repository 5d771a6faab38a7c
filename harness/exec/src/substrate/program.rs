//! Code that is ready to run, on one substrate or both.

use itertools::Itertools;
use nxlab_core::error::Result;

use super::limits::generous_time_for;
use super::schedule::Schedule;
use super::screen::screen;
use super::{Budget, Failure, Limits, Loaded, Outcome, Stop};
use crate::language::Platform;

/// An interpreter takes about this many times the instructions of compiled code.
const SCRIPT_SLOWDOWN: u64 = 50;
/// Natively it takes about this many times as long to get going.
const SCRIPT_START_FACTOR: u32 = 3;
/// An input that only the native substrate has answered may take this many calls' time on Wasm.
const COMPARISON_CALLS: u32 = 10;

pub struct Program<'a> {
    /// On the substrate whose answers are measured, which is `platform`.
    pub measured: Box<dyn Loaded + 'a>,
    pub platform: Platform,
    /// On Wasm, where a run has both substrates.
    pub twin: Option<Box<dyn Loaded + 'a>>,
    /// Why one of them can answer nothing, if so.
    pub obstacle: Option<String>,
    pub is_script: bool,
}

/// How one input went.
#[derive(Clone)]
pub struct Call {
    pub measured: Outcome,
    /// Where both substrates ran it.
    pub on_wasm: Option<Outcome>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Likeness {
    /// Or it fails on both, or ran on one.
    Alike,
    /// One substrate answers, and the other lacks the room or the facility to.
    Limit,
    Divergent,
}

impl Program<'_> {
    /// One call for each input, or with `stop_at_failure` at least up to the first failure on either substrate.
    pub fn run(&self, inputs: &[&[u8]], limits: &Limits) -> Result<Vec<Call>> {
        let Some(twin) = &self.twin else {
            let outcomes = self.measure(inputs, limits, |_| false)?;
            return Ok(outcomes.into_iter().map(|measured| Call { measured, on_wasm: None }).collect());
        };
        let on_wasm = match limits.slow_time {
            Some(_) => screen(&**twin, inputs, limits)?,
            None => twin.run(inputs, &limits.budget())?.outcomes,
        };
        let natively = self.measure(&inputs[..on_wasm.len()], limits, |at| on_wasm[at] == Err(Failure::Fuel))?;
        let call = |(measured, on_wasm): (Outcome, Outcome)| {
            let has_run_natively = !matches!(measured, Err(Failure::Fuel | Failure::TooSlow));
            Call { measured, on_wasm: has_run_natively.then_some(on_wasm) }
        };
        Ok(natively.into_iter().zip(on_wasm).map(call).collect())
    }

    /// On the measured substrate alone. An input that `is_out_of_fuel` is a time-out, unless a second try ends.
    pub fn measure(
        &self,
        inputs: &[&[u8]],
        limits: &Limits,
        is_out_of_fuel: impl Fn(usize) -> bool,
    ) -> Result<Vec<Outcome>> {
        if let Some(slow_time) = limits.slow_time {
            return Schedule::new(&*self.measured, inputs, limits, slow_time).run(is_out_of_fuel);
        }
        let others = (0..inputs.len()).filter(|&at| !is_out_of_fuel(at)).map(|at| inputs[at]).collect_vec();
        let mut others = self.measured.run(&others, &limits.budget())?.outcomes.into_iter();
        let outcome = |at| if is_out_of_fuel(at) { Some(Err(Failure::Fuel)) } else { others.next() };
        Ok((0..inputs.len()).map_while(outcome).collect())
    }

    /// Gives Wasm far more fuel for the first few slow calls, so that those are compared across substrates too.
    pub fn compare_slow_calls(&self, inputs: &[&[u8]], calls: &mut [Call], limits: &Limits) -> Result<()> {
        let Some(twin) = &self.twin else { return Ok(()) };
        let slow = calls.iter().positions(Call::is_slow).collect_vec();
        let time = limits.call_time * COMPARISON_CALLS;
        let budget = Budget { stop: Stop::AtExhaustion, pause_after: time / 2, ..limits.budget().allowing(time) };
        let batch = twin.run(&slow.iter().map(|&at| inputs[at]).collect_vec(), &budget)?;
        for (at, outcome) in slow.into_iter().zip(batch.outcomes) {
            calls[at].on_wasm = Some(outcome);
        }
        Ok(())
    }

    /// For a search that can't wait: one try of each input, with `limits` divided by `divisor`.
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

    /// The measured outcomes alone.
    pub fn outcomes(&self, inputs: &[&[u8]], limits: &Limits) -> Result<Vec<Outcome>> {
        Ok(self.run(inputs, limits)?.into_iter().map(|call| call.measured).collect())
    }
}

impl Call {
    /// Whether it needed more than its fuel on Wasm, and then ended natively.
    pub fn is_slow(&self) -> bool {
        self.on_wasm == Some(Err(Failure::Fuel)) && !self.measured.as_ref().is_err_and(Failure::is_exhaustion)
    }

    pub fn likeness(&self, agree: impl Fn(&[u8], &[u8]) -> bool) -> Likeness {
        match (&self.measured, &self.on_wasm) {
            (_, None) | (Err(_), Some(Err(_))) => Likeness::Alike,
            (Ok(native), Some(Ok(wasm))) if agree(native, wasm) => Likeness::Alike,
            (Err(failure), _) | (_, Some(Err(failure))) if failure.is_limit() => Likeness::Limit,
            _ => Likeness::Divergent,
        }
    }
}
