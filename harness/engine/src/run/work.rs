//! The versions that one process answers for, all or a shard's, with their batteries.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_core::problem::Problem;
use nxlab_exec::language::Platform;
use nxlab_exec::substrate::Runtime;
use rayon::prelude::*;

use super::attempts::{Attempt, Attempts};
use super::facts::Exam;
use super::migration::{add_former_trials, is_outdated};
use super::trial::{VersionResult, VersionResults};
use crate::battery::{Battery, Recipe};
use crate::experiment::Experiment;
use crate::record::{BatteryFacts, Journal, Plan, RunFolder, Shard};

pub struct Work<'a> {
    pub batteries: Vec<Battery<'a>>,
    /// In the tables' order, each with the position of its battery.
    attempts: Vec<(usize, &'a Attempt<'a>)>,
    batch: usize,
}

pub fn batteries<'a>(
    problems: &[&'a Problem],
    experiment: &Experiment,
    runtime: &'a Runtime,
    listener: Listener,
) -> Result<Vec<Battery<'a>>> {
    listener(Event::Stage { name: "running the references", steps: problems.len() });
    let batteries =
        problems.par_iter().with_max_len(1).map(|problem| battery_of(problem, experiment, runtime, listener));
    // Collected in two steps, so that the error is the first problem's at any number of jobs.
    batteries.collect::<Vec<_>>().into_iter().collect()
}

pub fn battery_of<'a>(
    problem: &'a Problem,
    experiment: &Experiment,
    runtime: &'a Runtime,
    listener: Listener,
) -> Result<Battery<'a>> {
    let settings = &experiment.settings;
    let recipe = Recipe { seed: settings.seed, random_inputs: settings.inputs, least_limits: settings.limits() };
    let battery = Battery::new(problem, recipe, runtime, listener)?;
    experiment.languages.iter().try_for_each(|&language| battery.check_ints(language))?;
    listener(Event::Step);
    Ok(battery)
}

impl<'a> Work<'a> {
    pub fn new(
        experiment: &'a Experiment,
        attempts: &'a Attempts,
        shard: Option<Shard>,
        runtime: &'a Runtime,
        listener: Listener,
    ) -> Result<Self> {
        let positions: HashMap<&str, usize> = experiment.problems.iter().map(|it| &*it.name).zip(0..).collect();
        let all = attempts.all.iter().map(|attempt| (positions[&*attempt.reply.problem], attempt));
        let all = all.sorted_by_key(|(problem, _)| *problem).collect_vec();
        let own = shard.map_or(&all[..], |shard| &all[shard.share_of(all.len())]);
        let problems = own.iter().map(|(problem, _)| *problem).dedup().map(|at| &experiment.problems[at]);
        Ok(Self {
            batteries: batteries(&problems.collect_vec(), experiment, runtime, listener)?,
            attempts: own.iter().map(|&(problem, attempt)| (problem - own[0].0, attempt)).collect(),
            batch: experiment.settings.batch,
        })
    }

    pub fn versions(&self) -> impl ExactSizeIterator<Item = (&Battery<'a>, &'a Attempt<'a>)> {
        self.attempts.iter().map(|&(battery, attempt)| (&self.batteries[battery], attempt))
    }

    /// The names of a shard's versions, where this is all the work.
    pub fn names_in(&self, shard: Shard) -> impl Iterator<Item = String> {
        self.attempts[shard.share_of(self.attempts.len())].iter().map(|(_, attempt)| attempt.name())
    }

    pub fn plan(
        &self,
        experiment: &Experiment,
        attempts: &Attempts,
        platforms: &[Platform],
        runtime: &Runtime,
    ) -> Plan {
        let has_wasm = platforms.contains(&Platform::Wasm);
        let facts = |battery: &Battery| BatteryFacts {
            inputs: battery.len(),
            written_inputs: battery.problem.cases.len(),
            batch: self.batch,
            fuel: has_wasm.then_some(battery.limits.fuel),
            answer_bytes: battery.limits.answer_bytes,
            hash: battery.hash(),
        };
        Plan {
            experiment: experiment.name.clone(),
            settings: experiment.settings.clone(),
            substrates: [Platform::Native, Platform::Wasm].into_iter().filter(|it| platforms.contains(it)).collect(),
            toolchains: runtime.toolchains(),
            hashes: BTreeMap::from_iter(experiment.hashes.clone().into_iter().chain(attempts.hashes.clone())),
            batteries: self.batteries.par_iter().map(|it| (it.problem.name.clone(), facts(it))).collect(),
        }
    }

    /// The trials that the folder holds already.
    pub fn resume(&self, folder: &RunFolder, listener: Listener) -> Result<VersionResults> {
        let mut trials = VersionResult::all_in(&folder.journal)?;
        add_former_trials(&mut trials, self, &folder.journal)?;
        if !trials.is_empty() {
            let (path, done, all) = (folder.path.display(), trials.len(), self.attempts.len());
            listener(Event::Notice(&format!("resuming {path}: {done} of {all} versions are done")));
        }
        Ok(trials)
    }

    fn drop_outdated(&self, trials: &mut VersionResults, journal: &Journal, listener: Listener) -> Result<()> {
        let before = trials.len();
        for (battery, attempt) in self.versions() {
            if let Some(trial) = trials.get(&attempt.name())
                && is_outdated(trial, attempt, battery, &journal.bulk)?
            {
                trials.remove(&attempt.name());
            }
        }
        if let outdated @ 1.. = before - trials.len() {
            let notice = format!("running {outdated} of them again, since an earlier nxlab judged them by other rules");
            listener(Event::Notice(&notice));
        }
        Ok(())
    }

    /// Tries the versions that `trials` lacks, saving each as it ends. The result is in the tables' order.
    pub fn complete(
        &self,
        mut trials: VersionResults,
        runtime: &Runtime,
        journal: &Journal,
        listener: Listener,
    ) -> Result<Vec<VersionResult>> {
        self.drop_outdated(&mut trials, journal, listener)?;
        let pending = self.versions().filter(|(_, attempt)| !trials.contains_key(&attempt.name())).collect_vec();
        if !pending.is_empty() {
            listener(Event::Stage { name: "building and running versions", steps: pending.len() });
        }
        let fresh = pending.into_iter().par_bridge().map(|(battery, attempt)| {
            let trial =
                VersionResult::run(attempt, Exam { battery, batch: self.batch, spill: &journal.bulk }, runtime)?;
            journal.remember(&trial)?;
            listener(Event::Step);
            Ok((trial.version.clone(), trial))
        });
        trials.extend(fresh.collect::<Result<Vec<_>>>()?);
        Ok(self.versions().map(|(_, it)| trials.remove(&it.name()).expect("every attempt was tried")).collect())
    }
}
