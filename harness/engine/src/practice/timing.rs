//! Times the practices whose verdicts the run has already, on a cell's first version.

use std::time::Instant;

use nxlab_core::error::Result;
use nxlab_exec::substrate::read_outcome;
use nxlab_stats::{Practice, Use};

use super::cell::PracticeCell;
use crate::battery::BATCH;

/// The seconds that each practice takes, where it applies. One batch stands for the battery.
pub fn seconds(cell: &PracticeCell) -> Result<Vec<(Practice, f64)>> {
    let battery = cell.battery;
    let limits = &battery.limits;
    let version = &cell.versions[0];
    let program = cell.build(version)?.program;
    // Natively, an input that hangs would run until the backstop.
    let hangs = &version.record.failures.early_time_outs;
    let inputs = battery.inputs((0..battery.len().min(BATCH)).filter(|&input| !hangs.contains(input)));
    let scale = battery.len() as f64 / inputs.len().max(1) as f64;
    let budget = &limits.budget().allowing(limits.call_time);

    let (_, examples) = timed(|| program.measured.run(&inputs[..inputs.len().min(Use::EXAMPLE_TESTS)], budget))?;
    let (batch, running) = timed(|| program.measured.run(&inputs, budget))?;
    let mut answered = Vec::new();
    for (&input, outcome) in inputs.iter().zip(&batch.outcomes) {
        if let Ok(answer) = outcome
            && read_outcome(outcome, battery.problem).is_ok()
        {
            answered.push((input, &answer[..]));
        }
    }
    let (_, checking) = timed(|| battery.checks.breaches(&answered, &program, limits))?;

    let mut seconds = Vec::new();
    if cell.versions.len() >= cell.unit_size {
        seconds.push((Practice::NVersion, cell.unit_size as f64 * running * scale));
    }
    seconds.push((Practice::ExampleTests, examples));
    if battery.checks.has_properties() {
        seconds.push((Practice::Invariants, (running + checking) * scale));
    }
    if let Some(twin) = &program.on_wasm {
        let (_, on_wasm) = timed(|| twin.run(&inputs, budget))?;
        seconds.push((Practice::SecondSubstrate, (running + on_wasm) * scale));
    }
    Ok(seconds)
}

/// Returns the result of the work, and the seconds that it took.
fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    let result = work()?;
    Ok((result, start.elapsed().as_secs_f64()))
}
