//! Repeats a sample's calls on Wasm, within an allowance of fuel. The verdicts stay the native ones.

use std::time::Duration;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::problem::BenchmarkTask;
use nxlab_exec::substrate::{Budget, Call, Failure, LoadedVersion, time_of};

use crate::battery::Battery;

/// All the calls of one set of inputs may use this many times the fuel of one call.
const CALLS_OF_FUEL: u32 = 20;

/// A call that the allowance doesn't reach counts as out of fuel, and so under `limits`.
pub fn compare(wasm: &dyn LoadedVersion, battery: &Battery, task: &BenchmarkTask, calls: &mut [Call]) -> Result<()> {
    let allowance: Duration = time_of(battery.limits.fuel) * CALLS_OF_FUEL;
    let budget = Budget { pause_after: allowance, ..battery.limits.budget() };
    for input_set in task.input_sets() {
        let has_ended = |&index: &usize| !calls[index].measured.as_ref().is_err_and(Failure::is_exhaustion);
        let indices = input_set.filter(has_ended).collect_vec();
        let mut outcomes = wasm.run(&battery.inputs(indices.iter().copied()), &budget)?.outcomes.into_iter();
        for index in indices {
            calls[index].on_wasm = Some(outcomes.next().unwrap_or(Err(Failure::Fuel)));
        }
    }
    Ok(())
}
