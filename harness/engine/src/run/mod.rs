//! Plans, schedules and classifies a run. It reports through events, and never prints.

mod assemble;
mod attempts;
mod cluster;
mod facts;
mod inspection;
mod migration;
mod shards;
mod slurm;
mod trial;
mod work;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use attempts::Attempts;

pub use cluster::Cluster;
pub use inspection::{Inspection, Supply};
pub use shards::Finished;
pub use trial::VersionResult;
use work::Work;

use crate::experiment::Experiment;
use crate::practice::try_practices;
use crate::record::{Plan, Provenance, Record, RunFolder, Shard, Source};
use crate::search::{Pool, fuzz_survivors};
use nxlab_core::error::Result;
use nxlab_core::event::Listener;
use nxlab_core::workers::on_workers;
use nxlab_exec::substrate::{Runtime, Setup};

pub struct Options<'a> {
    /// `None` for a numbered folder under the lab's `results/scratch`.
    pub out: Option<PathBuf>,
    pub jobs: Option<NonZeroUsize>,
    pub setup: Setup<'a>,
}

/// Where the versions are tried. All else happens here, which is why each gives the same bytes.
#[derive(Clone, Copy)]
pub enum Venue<'a> {
    Here,
    Shards(&'a [Finished]),
    Cluster(&'a Cluster),
}

/// A run whose versions have all been tried, and whose folder is still to be written and finished.
pub struct RunResults {
    pub folder: RunFolder,
    pub record: Record,
    pub trials: Vec<VersionResult>,
    /// For each trial.
    pub sources: Vec<Source>,
    pub warnings: Vec<String>,
}

/// Further work on a run's versions, once all have been through the battery.
#[derive(Clone, Copy, Default)]
pub struct FollowUps<'a> {
    /// Fuzz the versions that passed, with inputs from here.
    pub fuzz: Option<Pool<'a>>,
    /// Try the further practices.
    pub practices: bool,
    /// A finished run, whose saved inputs the practices replay in place of fuzzing the peers again.
    pub replay_from: Option<&'a Path>,
}

pub fn run(
    experiment: &Experiment,
    options: &Options,
    venue: Venue,
    follow_ups: FollowUps,
    listener: Listener,
) -> Result<RunResults> {
    with_work(experiment, options, None, listener, |work, plan, runtime, mut warnings| {
        if let Venue::Shards(shards) = venue {
            shards.iter().try_for_each(|shard| shard.check(&plan))?;
        }
        let mut folder = open_folder(experiment, options, plan, None)?;
        let mut trials = work.resume(&folder, listener)?;
        match venue {
            Venue::Here => Cluster::warn_if_it_was_used(&folder, listener),
            Venue::Shards(shards) => shards.iter().try_for_each(|it| it.copy_into(&mut folder, &mut trials, work))?,
            Venue::Cluster(cluster) => cluster.run(&mut folder, &mut trials, work, listener)?,
        }
        let trials = work.complete(trials, runtime, &folder.journal, listener)?;
        let (record, doubts) = assemble::assemble(work, &trials, &folder.journal.bulk, &folder.path, listener)?;
        warnings.extend(doubts.into_iter().chain(dead_through_time_outs(&trials)));
        let sources = itertools::izip!(work.versions(), &trials, &record.versions);
        let sources = sources.map(|((_, attempt), trial, version)| trial.source(attempt, version)).collect();
        let mut campaign = RunResults { folder, record, trials, sources, warnings };
        if let Some(pool) = follow_ups.fuzz {
            fuzz_survivors(&mut campaign, experiment, runtime, pool, listener)?;
        }
        if follow_ups.practices {
            try_practices(&mut campaign, runtime, &work.batteries, follow_ups.replay_from, listener)?;
        }
        Ok(campaign)
    })
}

/// Tries one shard's versions. Returns its folder, and how many they are.
pub fn run_shard(
    experiment: &Experiment,
    options: &Options,
    shard: Shard,
    listener: Listener,
) -> Result<(PathBuf, usize)> {
    with_work(experiment, options, Some(shard), listener, |work, plan, runtime, _| {
        let folder = open_folder(experiment, options, plan, Some(shard))?;
        let trials = work.complete(work.resume(&folder, listener)?, runtime, &folder.journal, listener)?;
        folder.finish_shard().map(|path| (path, trials.len()))
    })
}

/// Everything that a run does before it looks at a reply. To be called [`on_workers`].
pub fn rehearse(experiment: &Experiment, setup: &Setup, listener: Listener) -> Result<()> {
    let (problems, runtime) = (experiment.problems.iter().collect_vec(), experiment.runtime(setup, listener)?);
    work::batteries(&problems, experiment, &runtime, listener).map(drop)
}

/// `then` also gets the warnings about the replies.
fn with_work<T: Send>(
    experiment: &Experiment,
    options: &Options,
    shard: Option<Shard>,
    listener: Listener,
    then: impl FnOnce(&Work, Plan, &Runtime, Vec<String>) -> Result<T> + Send,
) -> Result<T> {
    on_workers(options.jobs, || {
        let attempts = Attempts::gather(experiment)?;
        let runtime = experiment.runtime(&options.setup, listener)?;
        let work = Work::new(experiment, &attempts, shard, &runtime, listener)?;
        let plan = work.plan(experiment, &attempts, &options.setup.platforms, &runtime);
        then(&work, plan, &runtime, attempts.warnings.clone())
    })
}

fn open_folder(experiment: &Experiment, options: &Options, plan: Plan, shard: Option<Shard>) -> Result<RunFolder> {
    let provenance = |folder: &Path| {
        Provenance::new(&experiment.folder, &experiment.lab_root, folder, options.setup.sandbox.lacks().is_none())
    };
    match &options.out {
        Some(path) => RunFolder::open(path, plan, shard, provenance),
        None => RunFolder::open_numbered(&experiment.lab_root.join("results/scratch"), plan, shard, provenance),
    }
}

fn dead_through_time_outs(trials: &[VersionResult]) -> Option<String> {
    let mut slow = trials.iter().filter(|trial| trial.died_of_time_outs);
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
