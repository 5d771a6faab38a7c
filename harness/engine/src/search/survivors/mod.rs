//! `run --fuzz`: fuzzes the versions that passed the battery, with the reference as the judge.
//!
//! The search yields only a pool of inputs. The tables come from replaying that pool, which is all that `verify` does.

mod field;
mod search;

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_exec::substrate::Runtime;

use crate::experiment::Experiment;
use crate::record::{FUZZ_FAILURES, saved_inputs};
use crate::run::RunResults;
use field::Field;

/// Where the pool of inputs comes from.
#[derive(Clone, Copy)]
pub enum Pool<'a> {
    Fuzzing {
        seconds: u64,
    },
    /// The folder of a finished run.
    Saved(&'a Path),
}

/// Adds the falls to the campaign's record.
pub fn fuzz_survivors(
    campaign: &mut RunResults,
    experiment: &Experiment,
    runtime: &Runtime,
    pool: Pool,
    listener: Listener,
) -> Result<()> {
    let name = if matches!(pool, Pool::Saved(_)) { "replaying the fuzzer's finds" } else { "fuzzing the survivors" };
    listener(Event::Stage { name, steps: experiment.problems.len() });
    let (mut fuzz_failures, mut facts) = (Vec::new(), BTreeMap::new());
    for problem in &experiment.problems {
        if problem.reference().is_none() {
            campaign.warnings.push(format!("{} has no reference to judge by, so it was not fuzzed.", problem.name));
        }
        if let Some(field) = Field::new(problem, campaign, runtime)? {
            let inputs = match pool {
                Pool::Saved(folder) => saved_inputs(folder, FUZZ_FAILURES, problem, &[])?,
                Pool::Fuzzing { seconds } => {
                    let searched = field.search_or_recall(campaign, runtime, seconds)?;
                    facts.insert(problem.name.clone(), searched.facts);
                    campaign.warnings.extend(searched.warning);
                    searched.pool.iter().map(|json| problem.read_input("the journal", json)).try_collect()?
                }
            };
            fuzz_failures.extend(field.replay(inputs, campaign)?);
        }
        listener(Event::Step);
    }
    (campaign.record.fuzz_failures, campaign.folder.manifest.fuzz) = (Some(fuzz_failures), Some(facts));
    Ok(())
}
