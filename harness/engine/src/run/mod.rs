//! Plans, schedules and classifies a run. It reports through events, and never prints.

mod alike;
mod assemble;
mod attempts;
mod benchmark;
mod cluster;
mod facts;
mod inspection;
mod migration;
mod shards;
mod slurm;
mod version_result;
mod weakness;
mod work;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use itertools::{Itertools, izip};

use attempts::Attempts;

pub use cluster::Cluster;
pub use inspection::{Inspection, ReplyCounts};
pub use shards::FinishedShard;
pub use version_result::VersionResult;
use work::Work;

use crate::experiment::Experiment;
use crate::practice::try_practices;
use crate::record::{Plan, PracticeResults, Provenance, Record, RunFolder, Shard, TimeOutsLine, VersionCode};
use crate::search::{FuzzedSurvivors, Pool, fuzz_survivors};
use nxlab_core::error::{Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::workers::on_workers;
use nxlab_exec::language::Platform;
use nxlab_exec::substrate::{Runtime, Setup};

pub struct Options<'a> {
    /// Without one, the run gets a numbered folder under the lab's `results/scratch`.
    pub out: Option<PathBuf>,
    pub jobs: Option<NonZeroUsize>,
    pub setup: Setup<'a>,
}

/// Where the versions are tried. All else happens here, which is why each gives the same bytes.
#[derive(Clone, Copy)]
pub enum RunMode<'a> {
    Here,
    Shards(&'a [FinishedShard]),
    Cluster(&'a Cluster),
}

/// A run whose versions have all been tried, and whose folder is still to be written and finished.
pub struct RunResults {
    pub folder: RunFolder,
    pub record: Record,
    pub version_results: Vec<VersionResult>,
    /// There is one for each version.
    pub sources: Vec<VersionCode>,
    pub warnings: Vec<String>,
}

/// Further work on a run's versions, once all have been through the battery.
#[derive(Clone, Copy, Default)]
pub struct FollowUps<'a> {
    /// Fuzz the versions that passed, with inputs from here.
    pub fuzz: Option<Pool<'a>>,
    /// Try the further practices.
    pub practices: bool,
    /// A finished run. The practices replay its saved inputs in place of fuzzing the peers again, and a benchmark its
    /// time-outs.
    pub replay_from: Option<&'a Path>,
}

/// What a run and a shard both need before they try a version.
struct PreparedRun<'a> {
    work: &'a Work<'a>,
    plan: Plan,
    runtime: &'a Runtime<'a>,
    reply_warnings: Vec<String>,
}

/// Tries every version of an experiment on its battery, and then does the follow-ups.
pub fn run(
    experiment: &Experiment,
    options: &Options,
    mode: RunMode,
    follow_ups: FollowUps,
    listener: Listener,
) -> Result<RunResults> {
    if experiment.benchmark_md5.is_some() && (follow_ups.fuzz.is_some() || follow_ups.practices) {
        let cause = "--fuzz and --practices draw new inputs, and a benchmark has no types to draw them from";
        return Err(Error::input(experiment.folder.display(), cause, "leave them out"));
    }
    with_prepared_run(experiment, options, None, follow_ups.replay_from, listener, |prepared| {
        let work = prepared.work;
        let runtime = prepared.runtime;
        let mut results = run_batteries(prepared, experiment, options, mode, listener)?;
        if let Some(pool) = follow_ups.fuzz {
            let fuzzed = fuzz_survivors(&results, experiment, runtime, pool, listener)?;
            results.add_fuzzing(fuzzed);
        }
        if follow_ups.practices {
            let practices = try_practices(&results, runtime, &work.batteries, follow_ups.replay_from, listener)?;
            results.add_practices(practices);
        }
        Ok(results)
    })
}

/// Tries one shard's versions. Returns its folder, and how many they are.
pub fn run_shard(
    experiment: &Experiment,
    options: &Options,
    shard: Shard,
    listener: Listener,
) -> Result<(PathBuf, usize)> {
    with_prepared_run(
        experiment,
        options,
        Some(shard),
        None,
        listener,
        |PreparedRun { work, plan, runtime, .. }| {
            let folder = open_folder(experiment, options, plan, Some(shard))?;
            let done = work.resume(&folder, listener)?;
            let versions = work.complete(done, runtime, &folder.journal, listener)?;
            Ok((folder.finish_shard()?, versions.len()))
        },
    )
}

/// Does everything that a run does before it looks at a reply. It must be called [`on_workers`].
pub fn dry_run(experiment: &Experiment, setup: &Setup, listener: Listener) -> Result<()> {
    let problems = experiment.problems.iter().collect_vec();
    let runtime = experiment.runtime(setup, listener)?;
    work::batteries(&problems, experiment, &runtime, listener)?;
    Ok(())
}

impl RunResults {
    fn add_fuzzing(&mut self, fuzzed: FuzzedSurvivors) {
        let mut failures = Vec::new();
        for (position, failure) in fuzzed.versions {
            self.record.versions[position].failed_under_fuzzing = Some(failure.is_some());
            failures.extend(failure);
        }
        self.record.fuzz_failures = Some(failures);
        self.folder.manifest.fuzz = Some(fuzzed.facts);
        self.warnings.extend(fuzzed.warnings);
    }

    fn add_practices(&mut self, practices: Vec<PracticeResults>) {
        self.record.practice_results = Some(practices);
        self.folder.manifest.practices = true;
    }
}

fn with_prepared_run<T: Send>(
    experiment: &Experiment,
    options: &Options,
    shard: Option<Shard>,
    replay_from: Option<&Path>,
    listener: Listener,
    then: impl FnOnce(PreparedRun) -> Result<T> + Send,
) -> Result<T> {
    let is_a_benchmark = experiment.benchmark_md5.is_some();
    if is_a_benchmark && !options.setup.platforms.contains(&Platform::Native) {
        return Err(Error::input(
            "--substrates",
            "a benchmark's verdicts are native",
            "use `native`, or `native,wasm`",
        ));
    }
    on_workers(options.jobs, || {
        let attempts = Attempts::gather(experiment)?;
        let runtime = experiment.runtime(&options.setup, listener)?;
        let mut work = Work::new(experiment, &attempts, shard, &runtime, listener)?;
        if let Some(earlier) = replay_from
            && is_a_benchmark
        {
            work.earlier_verdicts = Some(TimeOutsLine::all_in(earlier)?);
        }
        let plan = work.plan(experiment, &attempts, &options.setup, &runtime);
        then(PreparedRun { work: &work, plan, runtime: &runtime, reply_warnings: attempts.warnings.clone() })
    })
}

/// Gets each version's result from the journal, from the venue or by running it, and makes the record of them all.
fn run_batteries(
    prepared: PreparedRun,
    experiment: &Experiment,
    options: &Options,
    mode: RunMode,
    listener: Listener,
) -> Result<RunResults> {
    let PreparedRun { work, plan, runtime, reply_warnings } = prepared;
    if let RunMode::Shards(shards) = mode {
        for shard in shards {
            shard.check(&plan)?;
        }
    }
    let mut folder = open_folder(experiment, options, plan, None)?;
    let mut done = work.resume(&folder, listener)?;
    match mode {
        RunMode::Here => Cluster::warn_if_it_was_used(&folder, listener),
        RunMode::Shards(shards) => {
            for shard in shards {
                shard.copy_into(&mut folder, &mut done, work)?;
            }
        }
        RunMode::Cluster(cluster) => cluster.run(&mut folder, &mut done, work, listener)?,
    }
    let results = work.complete(done, runtime, &folder.journal, listener)?;
    let (record, doubts) = assemble::assemble(work, &results, &folder.journal.bulk, &folder.path, listener)?;

    let mut warnings = reply_warnings;
    warnings.extend(doubts);
    if experiment.benchmark_md5.is_none() {
        warnings.extend(warning_of_deaths_by_time_out(&results));
    }
    let mut sources = Vec::new();
    for ((_, attempt), result, version) in izip!(work.versions(), &results, &record.versions) {
        sources.push(result.source(attempt, version));
    }
    Ok(RunResults { folder, record, version_results: results, sources, warnings })
}

fn open_folder(experiment: &Experiment, options: &Options, plan: Plan, shard: Option<Shard>) -> Result<RunFolder> {
    let provenance = |folder: &Path| Provenance::of_run(experiment, &options.setup, folder);
    match &options.out {
        Some(path) => RunFolder::open(path, plan, shard, provenance),
        None => RunFolder::open_numbered(&experiment.lab_root.join("results/scratch"), plan, shard, provenance),
    }
}

fn warning_of_deaths_by_time_out(results: &[VersionResult]) -> Option<String> {
    let mut slow = results.iter().filter(|result| result.died_of_time_outs);
    let first = &slow.next()?.version;
    let who = match slow.count() {
        0 => format!("{first} is"),
        more => format!("{first} and {more} more are"),
    };
    Some(format!(
        "{who} dead only through time-outs. Right code ends there too if a call takes it seconds: raise `fuel` in \
         experiment.toml to tell."
    ))
}
