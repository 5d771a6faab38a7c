//! Plans, schedules and classifies a run. It reports through events, and never prints.

mod assemble;
mod attempts;
mod inspection;
mod trial;

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use attempts::{Attempt, Attempts};
pub use inspection::{Inspection, Supply};
pub use trial::Trial;

use crate::battery::{BATCH, Battery, Recipe};
use crate::error::{Doing, Result};
use crate::event::{Event, Listener};
use crate::experiment::Experiment;
use crate::language::{Platform, STACK_BYTES};
use crate::problem::Problem;
use crate::record::{BatteryFacts, Plan, Provenance, Record, RunFolder};
use crate::substrate::{Bench, Setup};

pub struct Options<'a> {
    /// `None` for a numbered folder under the lab's `results/scratch`.
    pub out: Option<PathBuf>,
    pub jobs: Option<NonZeroUsize>,
    pub setup: Setup<'a>,
}

/// A run whose versions have all been tried, and whose folder is still to be written and finished.
pub struct Campaign {
    pub folder: RunFolder,
    pub record: Record,
    pub trials: Vec<Trial>,
    pub warnings: Vec<String>,
}

/// Further work on the run's versions, while their substrates are at hand.
pub type Sequel<'a> = &'a (dyn Fn(&mut Campaign, &Bench, &[Battery]) -> Result<()> + Sync);

pub fn run(experiment: &Experiment, options: &Options, sequel: Sequel, listener: Listener) -> Result<Campaign> {
    on_workers(options.jobs, || run_on_workers(experiment, options, sequel, listener))
}

/// Wasm runs on these threads' own stacks.
pub fn on_workers<T: Send>(jobs: Option<NonZeroUsize>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(jobs.map_or(0, usize::from)).stack_size(4 * STACK_BYTES);
    threads.build().doing("start the worker threads")?.install(work)
}

/// Everything that a run does before it looks at a reply. To be called [`on_workers`].
pub fn rehearse(experiment: &Experiment, setup: &Setup, listener: Listener) -> Result<()> {
    batteries(experiment, &experiment.bench(setup, listener)?, listener).map(drop)
}

fn batteries<'a>(experiment: &'a Experiment, bench: &'a Bench, listener: Listener) -> Result<Vec<Battery<'a>>> {
    listener(Event::Stage { name: "running the references", steps: experiment.problems.len() });
    let batteries = experiment.problems.par_iter().map(|problem| battery_of(problem, experiment, bench, listener));
    // Collected in two steps, so that the error is the first problem's at any number of jobs.
    batteries.collect::<Vec<_>>().into_iter().collect()
}

fn battery_of<'a>(
    problem: &'a Problem,
    experiment: &Experiment,
    bench: &'a Bench,
    listener: Listener,
) -> Result<Battery<'a>> {
    let settings = &experiment.settings;
    let recipe = Recipe { seed: settings.seed, random_inputs: settings.inputs, least_fuel: settings.fuel };
    let battery = Battery::new(problem, recipe, bench, listener)?;
    experiment.languages.iter().try_for_each(|&language| battery.check_ints(language))?;
    listener(Event::Step);
    Ok(battery)
}

fn run_on_workers(experiment: &Experiment, options: &Options, sequel: Sequel, listener: Listener) -> Result<Campaign> {
    let attempts = Attempts::gather(experiment)?;
    let bench = experiment.bench(&options.setup, listener)?;
    let batteries = batteries(experiment, &bench, listener)?;
    let plan = plan(experiment, &options.setup.platforms, &bench, &attempts, &batteries);
    let provenance = |folder: &Path| {
        Provenance::new(&experiment.folder, &experiment.lab_root, folder, options.setup.sandbox.lacks().is_none())
    };
    let folder = match &options.out {
        Some(path) => RunFolder::open(path, plan, provenance)?,
        None => RunFolder::open_numbered(&experiment.lab_root.join("results/scratch"), plan, provenance)?,
    };
    let work: Vec<(&Battery, &Attempt)> = batteries
        .iter()
        .flat_map(|battery| {
            attempts
                .all
                .iter()
                .filter(|attempt| attempt.reply.problem == battery.problem.name)
                .map(move |attempt| (battery, attempt))
        })
        .collect();
    let trials = try_all(&work, &bench, &folder, listener)?;

    let (mut record, mut warnings) = (Record::default(), attempts.warnings.clone());
    let tried: Vec<(&Attempt, &Trial)> = work.iter().map(|(_, attempt)| *attempt).zip(&trials).collect();
    for (battery, tried) in batteries.iter().zip(tried.chunks(tried.len() / batteries.len())) {
        warnings.extend(assemble::assemble(&mut record, battery, tried)?);
    }
    warnings.extend(dead_through_time_outs(&trials));
    let mut campaign = Campaign { folder, record, trials, warnings };
    sequel(&mut campaign, &bench, &batteries).map(|()| campaign)
}

fn dead_through_time_outs(trials: &[Trial]) -> Option<String> {
    let mut slow = trials.iter().filter(|trial| trial.died_of_time_outs);
    let first = &slow.next()?.version;
    let who = match slow.count() {
        0 => format!("{first} is"),
        more => format!("{first} and {more} more are"),
    };
    Some(format!(
        "{who} dead only through time-outs. Code that is right but slow ends there too: raise `fuel` in \
         experiment.toml to tell."
    ))
}

fn plan(
    experiment: &Experiment,
    platforms: &[Platform],
    bench: &Bench,
    attempts: &Attempts,
    batteries: &[Battery],
) -> Plan {
    let has_wasm = platforms.contains(&Platform::Wasm);
    let facts = |battery: &Battery| BatteryFacts {
        inputs: battery.len(),
        written_inputs: battery.problem.cases.len(),
        batch: BATCH,
        fuel: has_wasm.then_some(battery.limits.fuel),
        answer_bytes: battery.limits.answer_bytes,
        hash: battery.hash(),
    };
    Plan {
        experiment: experiment.name.clone(),
        settings: experiment.settings.clone(),
        substrates: [Platform::Native, Platform::Wasm]
            .into_iter()
            .filter(|platform| platforms.contains(platform))
            .collect(),
        toolchains: bench.toolchains(),
        hashes: BTreeMap::from_iter(experiment.hashes.clone().into_iter().chain(attempts.hashes.clone())),
        batteries: batteries.iter().map(|battery| (battery.problem.name.clone(), facts(battery))).collect(),
    }
}

/// Tries the versions that the journal lacks, saving each as it ends. The result is in the order of `work`.
fn try_all(work: &[(&Battery, &Attempt)], bench: &Bench, folder: &RunFolder, listener: Listener) -> Result<Vec<Trial>> {
    let by_name = |trial: Trial| (trial.version.clone(), trial);
    let mut trials: HashMap<String, Trial> = folder.recall()?.into_iter().map(by_name).collect();
    if !trials.is_empty() {
        listener(Event::Notice(&format!(
            "resuming {}: {} of {} versions are done",
            folder.path.display(),
            trials.len(),
            work.len()
        )));
    }
    let pending: Vec<_> = work.iter().filter(|(_, attempt)| !trials.contains_key(&attempt.name())).collect();
    listener(Event::Stage { name: "building and running versions", steps: pending.len() });
    let fresh = pending.into_iter().par_bridge().map(|(battery, attempt)| {
        let trial = Trial::run(attempt, battery, bench)?;
        folder.remember(&trial)?;
        listener(Event::Step);
        Ok(by_name(trial))
    });
    trials.extend(fresh.collect::<Result<Vec<_>>>()?);
    Ok(work.iter().map(|(_, attempt)| trials.remove(&attempt.name()).expect("every attempt was tried")).collect())
}
