//! `run --fuzz`: fuzzes the versions that passed the battery, with the reference as the oracle.
//!
//! The search yields only a pool of inputs. The tables come from replaying that pool, which is all that `verify` does.

mod replay;
mod search;

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_exec::substrate::Runtime;

use crate::experiment::Experiment;
use crate::record::{FUZZ_FAILURES, FuzzFacts, FuzzFailure, saved_inputs};
use crate::run::RunResults;
use replay::Survivors;

/// Where the pool of inputs comes from.
#[derive(Clone, Copy)]
pub enum Pool<'a> {
    Fuzzing {
        seconds: u64,
    },
    /// The inputs were saved in the folder of a finished run.
    Saved(&'a Path),
}

/// What fuzzing the survivors adds to a run.
#[derive(Default)]
pub struct FuzzedSurvivors {
    /// Each version that was fuzzed is here under its position in the record, with its failure if it has one.
    pub versions: Vec<(usize, Option<FuzzFailure>)>,
    /// Each problem that was searched is here under its name.
    pub facts: BTreeMap<String, FuzzFacts>,
    pub warnings: Vec<String>,
}

pub fn fuzz_survivors(
    results: &RunResults,
    experiment: &Experiment,
    runtime: &Runtime,
    pool: Pool,
    listener: Listener,
) -> Result<FuzzedSurvivors> {
    let name = match pool {
        Pool::Fuzzing { .. } => "fuzzing the survivors",
        Pool::Saved(_) => "replaying the fuzzer's finds",
    };
    listener(Event::Stage { name, steps: experiment.problems.len() });
    let mut fuzzed = FuzzedSurvivors::default();
    for problem in &experiment.problems {
        if problem.reference().is_none() {
            fuzzed.warnings.push(format!("{} has no reference to judge by, so it was not fuzzed.", problem.name));
        }
        if let Some(survivors) = Survivors::new(problem, results, runtime)? {
            let inputs = match pool {
                Pool::Saved(folder) => saved_inputs(folder, FUZZ_FAILURES, problem, &[])?,
                Pool::Fuzzing { seconds } => {
                    let search = search::search_or_recall(&survivors, &results.folder, runtime, seconds)?;
                    fuzzed.facts.insert(problem.name.clone(), search.facts);
                    fuzzed.warnings.extend(search.warning);
                    search.pool.iter().map(|json| problem.read_input("the journal", json)).try_collect()?
                }
            };
            fuzzed.versions.extend(survivors.replay(inputs, &results.record.versions)?);
        }
        listener(Event::Step);
    }
    Ok(fuzzed)
}
