//! `run --practices`: tries further practices on the live versions of a run. docs/practices.md defines each.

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
use cell::Cell;

const EXAMPLES: usize = 5;

/// Adds the practices to the campaign's record. With the folder of a `finished` run, the peers are not fuzzed again: the
/// inputs that it saved are replayed.
pub fn try_practices(
    campaign: &mut RunResults,
    runtime: &Runtime,
    batteries: &[Battery],
    finished: Option<&Path>,
    listener: Listener,
) -> Result<()> {
    let cells = Cell::all(campaign, runtime, batteries)?;
    listener(Event::Stage { name: "trying the practices", steps: cells.len() });
    let practice_results = cells.par_iter().map(|cell| results(cell, finished).inspect(|_| listener(Event::Step)));
    campaign.record.practice_results = Some(practice_results.collect::<Result<_>>()?);
    campaign.folder.manifest.practices = true;
    Ok(())
}

fn results(cell: &Cell, finished: Option<&Path>) -> Result<PracticeResults> {
    let (battery, first) = (cell.battery, cell.members[0].version);
    let start = Instant::now();
    let suite = mutation::grow_tests(cell)?;
    let mut seconds = vec![(Practice::MutationTesting, start.elapsed().as_secs_f64())];
    let witnesses = match finished {
        Some(folder) => {
            let own = [("model", &*first.model), ("language", &first.language)];
            saved_inputs(folder, WITNESSES, battery.problem, &own)?
        }
        None => {
            seconds.extend(timing::seconds(cell)?);
            let search = peers::search(cell)?;
            seconds.extend(search.seconds.map(|own| (Practice::PeerFuzzing, own)));
            search.witnesses
        }
    };
    let against_peers = peers::replay(cell, &witnesses)?;
    let uses = cell.members.iter().zip(against_peers).flat_map(|(member, against_peers)| {
        let version = member.version;
        let uses = [
            (Practice::ExampleTests, Some(example_tests(version, battery))),
            (Practice::Invariants, invariants(version, battery)),
            (Practice::SecondSubstrate, second_substrate(version)),
            (Practice::PeerFuzzing, against_peers),
            (Practice::MutationTesting, Some(suite.used_on(version))),
        ];
        uses.into_iter().filter_map(|(practice, used)| Some((version.name.clone(), practice, used?)))
    });
    let VersionRecord { problem, model, language, .. } = first.clone();
    Ok(PracticeResults { problem, model, language, uses: uses.collect(), witnesses, seconds })
}

/// Drawn from the inputs that the target's author wrote, filled up with random ones.
fn example_tests(version: &VersionRecord, battery: &Battery) -> Use {
    let pool = battery.problem.cases.len().max(EXAMPLES).min(battery.len());
    let exposing = version.failures.early.ones().take_while(|&input| input < pool).count();
    Use { pool, drawn: pool.min(EXAMPLES), exposing, tests: pool.min(EXAMPLES), ..Use::default() }
}

/// A property test fails on a crash or a time-out too.
fn invariants(version: &VersionRecord, battery: &Battery) -> Option<Use> {
    let checks = Some(battery.checks.names().count()).filter(|&checks| checks > 0)?;
    Some(Use { checks, ..Use::certain(version.failures.fail_a_property_test) })
}

fn second_substrate(version: &VersionRecord) -> Option<Use> {
    let diverges = version.limits.map(|_| version.divergences > 0)?;
    Some(Use { splitting: usize::from(diverges), ..Use::certain(diverges && !version.failures.is_empty()) })
}
