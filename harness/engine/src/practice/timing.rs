//! Times the practices whose verdicts the run has already, on a cell's first version.

use std::time::Instant;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_exec::substrate::read_outcome;
use nxlab_stats::Practice;

use super::EXAMPLES;
use super::cell::Cell;
use crate::battery::BATCH;
use crate::search::BuiltVersion;

/// One batch stands for the battery.
pub fn seconds(cell: &Cell) -> Result<Vec<(Practice, f64)>> {
    let (battery, limits) = (cell.battery, &cell.battery.limits);
    let version = cell.members[0].version;
    let program = BuiltVersion::new(cell.entrant(&cell.members[0]), battery.problem, cell.runtime)?.program;
    // Natively, an input that hangs would run until the backstop.
    let hangs = &version.failures.early_time_outs;
    let inputs = battery.inputs((0..battery.len().min(BATCH)).filter(|&input| !hangs.contains(input)));
    let scale = battery.len() as f64 / inputs.len().max(1) as f64;
    let budget = &limits.budget().allowing(limits.call_time);
    let (_, examples) = timed(|| program.measured.run(&inputs[..inputs.len().min(EXAMPLES)], budget))?;
    let (batch, running) = timed(|| program.measured.run(&inputs, budget))?;
    let answered = inputs.iter().zip(&batch.outcomes).filter(|(_, it)| read_outcome(it, battery.problem).is_ok());
    let answered = answered.filter_map(|(input, outcome)| Some((*input, outcome.as_deref().ok()?))).collect_vec();
    let (_, checking) = timed(|| battery.checks.breaches(&answered, &program, limits))?;
    let on_wasm = program.twin.as_ref().map(|twin| timed(|| twin.run(&inputs, budget))).transpose()?;
    let seconds = [
        (Practice::NVersion, (cell.members.len() >= cell.n).then_some(cell.n as f64 * running * scale)),
        (Practice::ExampleTests, Some(examples)),
        (Practice::Invariants, battery.checks.names().next().map(|_| (running + checking) * scale)),
        (Practice::SecondSubstrate, on_wasm.map(|(_, on_wasm)| (running + on_wasm) * scale)),
    ];
    Ok(seconds.into_iter().filter_map(|(practice, seconds)| Some((practice, seconds?))).collect())
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    work().map(|result| (result, start.elapsed().as_secs_f64()))
}
