//! `run --practices`: tries further practices on the live versions of a run. docs/metrics.md defines each.

mod cell;
mod mutation;
mod peers;
mod timing;

use std::path::Path;
use std::time::Instant;

use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_exec::substrate::Runtime;
use nxlab_stats::{Practice, Use};
use rayon::prelude::*;

use crate::battery::Battery;
use crate::record::{PracticeResults, VersionRecord, WITNESSES, saved_inputs};
use crate::run::RunResults;
use cell::PracticeCell;
pub use mutation::{MutationSubject, grow_mutation_suite};

/// Returns the results of each cell. Given the folder of a `finished` run, it replays the inputs saved there in place of
/// fuzzing the peers again.
pub(crate) fn try_practices(
    results: &RunResults,
    runtime: &Runtime,
    batteries: &[Battery],
    finished: Option<&Path>,
    listener: Listener,
) -> Result<Vec<PracticeResults>> {
    let cells = PracticeCell::all(results, runtime, batteries)?;
    listener(Event::Stage { name: "trying the practices", steps: cells.len() });
    let by_cell = cells.par_iter().map(|cell| {
        let results = try_on_cell(cell, finished)?;
        listener(Event::Step);
        Ok(results)
    });
    by_cell.collect()
}

fn try_on_cell(cell: &PracticeCell, finished: Option<&Path>) -> Result<PracticeResults> {
    let battery = cell.battery;
    let first = cell.versions[0].record;
    let start = Instant::now();
    let PracticeCell { runtime, language, seed, .. } = *cell;
    let suite =
        grow_mutation_suite(&MutationSubject { battery, runtime, language, source: cell.versions[0].source, seed })?;
    let mut seconds = vec![(Practice::MutationTesting, start.elapsed().as_secs_f64())];

    let mut witnesses = Vec::new();
    if let Some(folder) = finished {
        let labels = [("model", first.model.as_str()), ("language", first.language.as_str())];
        witnesses = saved_inputs(folder, WITNESSES, battery.problem, &labels)?;
    } else {
        seconds.extend(timing::seconds(cell)?);
        if let Some(search) = peers::search(cell)? {
            seconds.push((Practice::PeerFuzzing, search.seconds_per_pair));
            witnesses = search.witnesses;
        }
    }

    let mut uses = Vec::new();
    for (version, peer_fuzzing) in cell.versions.iter().zip(peers::replay(cell, &witnesses)?) {
        let record = version.record;
        let by_practice = [
            (Practice::ExampleTests, Some(example_tests(record, battery))),
            (Practice::Invariants, invariants(record, battery)),
            (Practice::SecondSubstrate, second_substrate(record)),
            (Practice::PeerFuzzing, peer_fuzzing),
            (Practice::MutationTesting, Some(suite.used_on(|input| record.failures.early.contains(input)))),
        ];
        for (practice, used) in by_practice {
            if let Some(used) = used {
                uses.push((record.name.clone(), practice, used));
            }
        }
    }
    Ok(PracticeResults {
        problem: first.problem.clone(),
        model: first.model.clone(),
        language: first.language.clone(),
        uses,
        witnesses: witnesses.iter().map(|input| battery.problem.signature.input_json(input)).collect(),
        seconds,
    })
}

/// The tests are drawn from the inputs that the target's author wrote, filled up with random ones.
fn example_tests(version: &VersionRecord, battery: &Battery) -> Use {
    let pool = battery.problem.cases.len().max(Use::EXAMPLE_TESTS).min(battery.len());
    let exposing = version.failures.early.ones().take_while(|&input| input < pool).count();
    Use::of_example_tests(pool, exposing)
}

/// A property test fails on a crash or a time-out too.
fn invariants(version: &VersionRecord, battery: &Battery) -> Option<Use> {
    if !battery.checks.has_properties() {
        return None;
    }
    Some(Use { checks: battery.checks.names().count(), ..Use::certain(version.failures.fail_a_property_test) })
}

fn second_substrate(version: &VersionRecord) -> Option<Use> {
    let ran_on_both = version.limits.is_some();
    if !ran_on_both {
        return None;
    }
    Some(Use::of_a_second_substrate(version.divergences > 0, !version.failures.is_empty()))
}
