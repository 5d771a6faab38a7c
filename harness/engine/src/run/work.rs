//! The versions that one process answers for, all or a shard's, with their batteries.

use std::collections::HashMap;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_core::problem::Problem;
use nxlab_exec::language::Platform;
use nxlab_exec::substrate::{Runtime, Setup};
use rayon::prelude::*;

use super::alike::{earlier_to_share, group_alike};
use super::attempts::{Attempt, Attempts};
use super::benchmark::Timing;
use super::facts::BatteryRun;
use super::migration::{is_outdated, migrate_format_1};
use super::version_result::{VersionResult, VersionResults};
use crate::battery::{Battery, BatterySettings};
use crate::experiment::Experiment;
use crate::record::{BatteryFacts, Journal, Plan, RunFolder, SampleVerdict, Shard};

pub struct Work<'a> {
    pub batteries: Vec<Battery<'a>>,
    /// These are in the tables' order.
    versions: Vec<PlannedVersion<'a>>,
    batch: usize,
    is_exhaustive: bool,
    /// With these verdicts of an earlier run, by version, a benchmark's time-outs are replayed.
    pub earlier_verdicts: Option<HashMap<String, SampleVerdict>>,
}

struct PlannedVersion<'a> {
    attempt: &'a Attempt<'a>,
    /// This is the position of its battery in [`Work::batteries`].
    battery: usize,
}

/// Makes the problems' batteries in parallel.
pub fn batteries<'a>(
    problems: &[&'a Problem],
    experiment: &Experiment,
    runtime: &'a Runtime,
    listener: Listener,
) -> Result<Vec<Battery<'a>>> {
    listener(Event::Stage { name: "running the references", steps: problems.len() });
    // All are collected first, so that the error is the first problem's at any number of jobs.
    let batteries: Vec<Result<Battery>> =
        problems.par_iter().with_max_len(1).map(|problem| battery_of(problem, experiment, runtime, listener)).collect();
    batteries.into_iter().collect()
}

/// Makes one problem's battery, and checks that each of the experiment's languages can hold its integers.
pub fn battery_of<'a>(
    problem: &'a Problem,
    experiment: &Experiment,
    runtime: &'a Runtime,
    listener: Listener,
) -> Result<Battery<'a>> {
    let settings = &experiment.settings;
    let recipe = BatterySettings {
        seed: settings.seed,
        strategy: settings.strategy,
        random_inputs: settings.inputs,
        min_limits: settings.limits(),
    };
    let battery = Battery::new(problem, recipe, runtime, listener)?;
    for &language in &experiment.languages {
        battery.check_ints(language)?;
    }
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
        let positions: HashMap<&str, usize> =
            experiment.problems.iter().enumerate().map(|(position, problem)| (&*problem.name, position)).collect();
        let position_of = |attempt: &Attempt| positions[&*attempt.reply.problem];
        // The sort is stable, so each problem's versions stay in the order of the generators.
        let all = attempts.all.iter().sorted_by_key(|attempt| position_of(attempt)).collect_vec();
        let share = match shard {
            Some(shard) => &all[shard.share_of(all.len())],
            None => &all[..],
        };
        let mut problems = Vec::new();
        let mut versions = Vec::new();
        for of_one_problem in share.chunk_by(|a, b| a.reply.problem == b.reply.problem) {
            let battery = problems.len();
            problems.push(&experiment.problems[position_of(of_one_problem[0])]);
            versions.extend(of_one_problem.iter().map(|&attempt| PlannedVersion { attempt, battery }));
        }
        let batteries = batteries(&problems, experiment, runtime, listener)?;
        let settings = &experiment.settings;
        Ok(Self {
            batteries,
            versions,
            batch: settings.batch,
            is_exhaustive: settings.exhaustive,
            earlier_verdicts: None,
        })
    }

    /// Returns the versions in the tables' order, each with its battery.
    pub fn versions(&self) -> impl ExactSizeIterator<Item = (&Battery<'a>, &'a Attempt<'a>)> {
        self.versions.iter().map(|version| (&self.batteries[version.battery], version.attempt))
    }

    /// Returns the names of a shard's versions. This must be the work of the whole run.
    pub fn names_in(&self, shard: Shard) -> impl Iterator<Item = String> {
        self.versions[shard.share_of(self.versions.len())].iter().map(|version| version.attempt.name())
    }

    pub fn plan(&self, experiment: &Experiment, attempts: &Attempts, setup: &Setup, runtime: &Runtime) -> Plan {
        let platforms = &setup.platforms;
        let has_wasm = platforms.contains(&Platform::Wasm);
        let facts = |battery: &Battery| BatteryFacts {
            inputs: battery.len(),
            written_inputs: battery.problem.cases.len(),
            batch: self.batch,
            fuel: has_wasm.then_some(battery.limits.fuel),
            answer_bytes: battery.limits.answer_bytes,
            hash: battery.hash(),
        };
        // A plan lists them in one order, however they were given.
        let substrates = [Platform::Native, Platform::Wasm].into_iter().filter(|platform| platforms.contains(platform));
        let mut hashes = experiment.hashes.clone();
        hashes.extend(attempts.hashes.clone());
        Plan {
            experiment: experiment.name.clone(),
            settings: experiment.settings.clone(),
            substrates: substrates.collect(),
            toolchains: runtime.toolchains(),
            python_packages: setup.python.as_ref().map(|python| python.packages.clone()),
            hashes,
            batteries: self
                .batteries
                .par_iter()
                .map(|battery| (battery.problem.name.clone(), facts(battery)))
                .collect(),
        }
    }

    /// Reads the results that the folder holds already.
    pub fn resume(&self, folder: &RunFolder, listener: Listener) -> Result<VersionResults> {
        let mut results = VersionResult::all_in(&folder.journal)?;
        migrate_format_1(&mut results, self, &folder.journal)?;
        if !results.is_empty() {
            let path = folder.path.display();
            let notice = format!("resuming {path}: {} of {} versions are done", results.len(), self.versions.len());
            listener(Event::Notice(&notice));
        }
        Ok(results)
    }

    fn drop_outdated(&self, results: &mut VersionResults, journal: &Journal, listener: Listener) -> Result<()> {
        let mut outdated = 0;
        for (battery, attempt) in self.versions() {
            let name = attempt.name();
            if let Some(result) = results.get(&name)
                && is_outdated(result, attempt, battery, &journal.bulk)?
            {
                results.remove(&name);
                outdated += 1;
            }
        }
        if outdated > 0 {
            let notice = format!("running {outdated} of them again, since an earlier nxlab judged them by other rules");
            listener(Event::Notice(&notice));
        }
        Ok(())
    }

    /// Runs the versions that `results` lacks, and saves each as it ends. Returns all of them in the tables' order.
    pub fn complete(
        &self,
        mut results: VersionResults,
        runtime: &Runtime,
        journal: &Journal,
        listener: Listener,
    ) -> Result<Vec<VersionResult>> {
        self.drop_outdated(&mut results, journal, listener)?;
        let pending = self.versions().filter(|(_, attempt)| !results.contains_key(&attempt.name())).collect_vec();
        if !pending.is_empty() {
            listener(Event::Stage { name: "building and running versions", steps: pending.len() });
        }
        let groups = group_alike(pending, |attempt| self.earlier_verdict(attempt));
        let run_and_save = |alike: Vec<_>| self.run_alike(&alike, runtime, journal, listener);
        let new_results: Vec<Vec<VersionResult>> =
            groups.into_iter().par_bridge().map(run_and_save).collect::<Result<_>>()?;
        for result in new_results.into_iter().flatten() {
            results.insert(result.version.clone(), result);
        }
        let ordered =
            self.versions().map(|(_, attempt)| results.remove(&attempt.name()).expect("every version was run"));
        Ok(ordered.collect())
    }

    /// Runs the first of some versions that are alike, and saves its result for each that can share it.
    fn run_alike(
        &self,
        alike: &[(&Battery, &Attempt)],
        runtime: &Runtime,
        journal: &Journal,
        listener: Listener,
    ) -> Result<Vec<VersionResult>> {
        let mut results: Vec<VersionResult> = Vec::new();
        for (position, &(battery, attempt)) in alike.iter().enumerate() {
            let result = match earlier_to_share(&alike[..position], &results, attempt, runtime)? {
                Some(shared) => VersionResult { version: attempt.name(), seconds: 0.0, ..shared.clone() },
                None => {
                    let timing = self.timing(attempt);
                    let battery_run = BatteryRun { battery, batch: self.batch, timing, spill: &journal.bulk };
                    VersionResult::run(attempt, battery_run, runtime)?
                }
            };
            journal.remember(&result)?;
            listener(Event::Step);
            results.push(result);
        }
        Ok(results)
    }

    fn earlier_verdict(&self, attempt: &Attempt) -> Option<&SampleVerdict> {
        self.earlier_verdicts.as_ref()?.get(&attempt.name())
    }

    fn timing(&self, attempt: &Attempt) -> Timing<'_> {
        match self.earlier_verdicts {
            Some(_) => Timing::Replayed(self.earlier_verdict(attempt)),
            None if self.is_exhaustive => Timing::Exhaustive,
            None => Timing::Bounded,
        }
    }
}
