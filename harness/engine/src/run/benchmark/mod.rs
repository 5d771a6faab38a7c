//! Runs a sample on a benchmark's problem, and gives EvalPlus's two verdicts. docs/evaluate.md explains the limits.

mod on_wasm;
mod schedule;
#[cfg(test)]
mod tests;

use nxlab_core::error::Result;
use nxlab_core::problem::BenchmarkTask;
use nxlab_exec::substrate::{Call, Program};

use crate::battery::Battery;
use crate::record::{SampleVerdict, SetVerdict};
pub use schedule::Timing;
use schedule::{InputSet, Schedule};

/// Returns a call for each of the battery's inputs.
pub fn run_sample(
    program: &Program,
    battery: &Battery,
    task: &BenchmarkTask,
    timing: Timing,
) -> Result<(Vec<Call>, SampleVerdict)> {
    let mut outcomes = Vec::with_capacity(battery.len());
    let mut verdicts = Vec::new();
    for range in task.input_sets() {
        let set = InputSet {
            start: range.start,
            inputs: battery.inputs(range.clone()),
            reference_times: battery.reference_calls[range].iter().map(|call| call.time).collect(),
            accepts: &|index, answer| battery.accepts(index, answer),
        };
        let (of_the_set, verdict) = Schedule::new(&*program.measured, &set, battery.limits.budget(), timing).run()?;
        outcomes.extend(of_the_set);
        verdicts.push(verdict);
    }
    let [base, plus]: [SetVerdict; 2] = verdicts.try_into().expect("there are two sets of inputs");

    let mut calls: Vec<Call> = outcomes.into_iter().map(|measured| Call { measured, on_wasm: None }).collect();
    if let Some(wasm) = &program.on_wasm {
        on_wasm::compare(wasm.as_ref(), battery, task, &mut calls)?;
    }
    Ok((calls, SampleVerdict { base, plus }))
}
