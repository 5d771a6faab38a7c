//! Runs inputs on Wasm before they run natively. Fuel ends a hang there cheaply, and at the same point under any load.

use std::time::Duration;

use nxlab_core::error::Result;

use super::batch::time_of;
use super::limits::allowance_for;
use super::{Budget, Failure, Limits, LoadedVersion, Outcome};

/// Until a version hangs, its calls get this many times the fuel.
const GENEROUS_FUEL_FACTOR: u32 = 50;
/// The calls that get it may together use up so many such budgets.
const GENEROUS_BUDGETS: u32 = 100;
/// A hang that grows a list fills the memory before it uses up generous fuel, so this many of those count as a hang.
const MAX_MEMORY_FAILURES: usize = 4;

/// Gives one outcome for each input, or with `stop_at_failure` up to the first failure.
pub fn screen(wasm: &dyn LoadedVersion, inputs: &[&[u8]], limits: &Limits) -> Result<Vec<Outcome>> {
    let generous_time = limits.call_time.min(time_of(limits.fuel) * GENEROUS_FUEL_FACTOR);
    let mut allowance = allowance_for(inputs, generous_time * GENEROUS_BUDGETS);
    let mut outcomes = Vec::with_capacity(inputs.len());
    let mut memory_failures = 0;
    while outcomes.len() < inputs.len() && allowance > Duration::ZERO && memory_failures < MAX_MEMORY_FAILURES {
        let budget = Budget { pause_after: allowance, ..limits.budget_until_exhaustion(generous_time) };
        let batch = wasm.run(&inputs[outcomes.len()..], &budget)?;
        allowance = batch.until_pause(&budget);
        outcomes.extend(batch.outcomes);
        match outcomes.last() {
            Some(Err(_)) if limits.stop_at_failure => return Ok(outcomes),
            Some(Err(Failure::Fuel)) => break,
            Some(Err(Failure::Memory)) => memory_failures += 1,
            _ => {}
        }
    }
    let rest = wasm.run(&inputs[outcomes.len()..], &limits.budget())?;
    outcomes.extend(rest.outcomes);
    Ok(outcomes)
}
