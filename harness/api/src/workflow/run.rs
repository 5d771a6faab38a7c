//! Runs an experiment, whole or in shards, and writes its run folder.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Doing, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::workers::on_workers;
use nxlab_engine::benchmark::Fetching;
use nxlab_engine::experiment::Experiment;
use nxlab_engine::record::{Dataset, RunDetails, RunFolder, Shard, Specs};
use nxlab_engine::run::{self as engine, Cluster, FinishedShard, FollowUps, Options, RunMode, RunResults};
use nxlab_engine::search::Pool;
use nxlab_exec::language::Platform;
use nxlab_exec::machine::Machine;
use nxlab_exec::sandbox::Sandbox;
use nxlab_exec::substrate::Setup;
use nxlab_generate::Spending;
use nxlab_report::{Backing, Formats, Report, save_evalplus_results, save_files, timing_and_code_files};
use nxlab_stats::Constants;

use super::Written;
use super::stored::{Moved, load_experiment, setup_as_before};

/// Where and how the versions are run.
pub struct RunRequest {
    /// `None` for a numbered folder in the lab's `results/scratch`.
    pub out: Option<PathBuf>,
    pub machine: Machine,
    pub platforms: Vec<Platform>,
    /// `None` for the pinned Python, with the standard library alone.
    pub python: Option<PathBuf>,
    pub spending: Spending,
    /// `None` to run them on this machine.
    pub slurm: Option<SlurmRequest>,
}

pub struct SlurmRequest {
    pub shards: Option<usize>,
    pub throttle: Option<usize>,
    pub sbatch_options: Vec<OsString>,
}

pub struct MergeRequest {
    pub shards: Vec<PathBuf>,
    pub moved: Moved,
    pub out: Option<PathBuf>,
    pub machine: Machine,
}

/// What a run does and writes once its versions have been through the battery.
#[derive(Default)]
pub struct Outputs {
    /// How long to fuzz each problem's versions that passed.
    pub fuzz_seconds: Option<u64>,
    pub practices: bool,
    pub constants: Constants,
    pub formats: Formats,
}

/// Runs every version and writes the folder. `view` takes from the report what the caller will show.
pub fn run<T>(
    experiment: &Experiment,
    request: &RunRequest,
    outputs: &Outputs,
    view: impl FnOnce(&Report) -> T,
    listener: Listener,
) -> Result<Written<T>> {
    // These can refuse the run, so they come before any model is asked, which may take hours.
    let sandbox = request.machine.sandbox(listener)?;
    check_room(request.out.as_deref(), None)?;
    let options = request.options(&sandbox)?;
    let cluster = match &request.slurm {
        Some(slurm) => Some(cluster(experiment, request, &options.setup, slurm)?),
        None => None,
    };

    ask_for_missing_replies(experiment, &request.spending, &options, listener)?;

    let mode = cluster.as_ref().map_or(RunMode::Here, RunMode::Cluster);
    let results = engine::run(experiment, &options, mode, outputs.follow_ups(), listener)?;
    write_folder(results, experiment, outputs, view, listener)
}

/// Runs one shard's versions. Returns its folder, and how many they are.
pub fn run_shard(
    experiment: &Experiment,
    request: &RunRequest,
    shard: Shard,
    listener: Listener,
) -> Result<(PathBuf, usize)> {
    let sandbox = request.machine.sandbox(listener)?;
    check_room(request.out.as_deref(), Some(shard))?;
    engine::run_shard(experiment, &request.options(&sandbox)?, shard, listener)
}

/// Joins the shards into the folder that one run would have written.
pub fn merge<T>(
    request: &MergeRequest,
    outputs: &Outputs,
    view: impl FnOnce(&Report) -> T,
    listener: Listener,
) -> Result<Written<T>> {
    let shards = FinishedShard::read_all(&request.shards)?;
    let first = &shards[0];
    let fetching = Fetching { is_allowed: request.machine.may_install, listener };
    let experiment = load_experiment(&request.moved, &first.path, &first.manifest, fetching)?;
    check_room(request.out.as_deref(), None)?;

    let sandbox = request.machine.sandbox(listener)?;
    let setup = setup_as_before(&request.moved, &first.path, &first.manifest, request.machine, &sandbox)?;
    let options = Options { out: request.out.clone(), jobs: request.machine.jobs, setup };
    let results = engine::run(&experiment, &options, RunMode::Shards(&shards), outputs.follow_ups(), listener)?;
    write_folder(results, &experiment, outputs, view, listener)
}

impl RunRequest {
    fn options<'a>(&self, sandbox: &'a Sandbox) -> Result<Options<'a>> {
        let setup = self.machine.setup_with_python(sandbox, self.platforms.clone(), self.python.as_deref())?;
        Ok(Options { out: self.out.clone(), jobs: self.machine.jobs, setup })
    }
}

impl Outputs {
    fn follow_ups(&self) -> FollowUps<'static> {
        let fuzz = self.fuzz_seconds.map(|seconds| Pool::Fuzzing { seconds });
        FollowUps { fuzz, practices: self.practices, replay_from: None }
    }
}

fn check_room(out: Option<&Path>, shard: Option<Shard>) -> Result<()> {
    if let Some(out) = out {
        RunFolder::check(out, shard)?;
    }
    Ok(())
}

/// Each task runs this same program on its shard. Nothing can be installed on a cluster's nodes.
fn cluster(experiment: &Experiment, request: &RunRequest, setup: &Setup, slurm: &SlurmRequest) -> Result<Cluster> {
    let mut arguments = command_of(experiment)?;
    arguments.push("--no-install".into());
    if let Some(python) = &setup.python {
        arguments.extend(["--python".into(), python.path.clone().into()]);
    }
    if request.machine.allow_unsandboxed {
        arguments.push("--allow-unsandboxed".into());
    }
    let substrates = request.platforms.iter().map(|platform| platform.name()).join(",");
    arguments.push(format!("--substrates={substrates}").into());
    Cluster::new(slurm.shards, slurm.throttle, slurm.sbatch_options.clone(), arguments)
}

/// Returns the arguments that run the experiment from any folder.
fn command_of(experiment: &Experiment) -> Result<Vec<OsString>> {
    let absolute = |path: &Path| std::path::absolute(path).on_file("find", path);
    let Some(evaluation) = &experiment.evaluation else {
        return Ok(vec!["run".into(), absolute(&experiment.folder)?.into()]);
    };
    let files = evaluation.files.with_paths(|path| absolute(&experiment.folder.join(path)))?;
    let settings = &experiment.settings;
    let mut arguments: Vec<OsString> = vec!["evaluate".into(), files.problems.into()];
    arguments.extend(files.samples.into_iter().map(OsString::from));
    arguments.push(format!("--n={}", settings.n).into());
    if settings.extract {
        arguments.push("--extract".into());
    }
    if settings.exhaustive {
        arguments.push("--exhaustive".into());
    }
    Ok(arguments)
}

fn ask_for_missing_replies(
    experiment: &Experiment,
    spending: &Spending,
    options: &Options,
    listener: Listener,
) -> Result<()> {
    // The run itself will repeat the stages and the warnings.
    let notices_only = |event: Event| {
        if matches!(event, Event::Notice(_)) {
            listener(event);
        }
    };
    let dry_run = || on_workers(options.jobs, || engine::dry_run(experiment, &options.setup, &notices_only));
    let generators = experiment.generators.iter();
    let requests =
        generators.map(|generator| (generator, experiment.prompts_of(generator), experiment.replies_path(generator)));
    spending.ask(requests, experiment.settings.seed, &mut spending.budget(), dry_run, listener)
}

/// Writes every file, and only then marks the manifest as finished.
fn write_folder<T>(
    results: RunResults,
    experiment: &Experiment,
    outputs: &Outputs,
    view: impl FnOnce(&Report) -> T,
    listener: Listener,
) -> Result<Written<T>> {
    let RunResults { mut folder, mut record, version_results, sources, warnings } = results;
    folder.manifest.constants = outputs.constants.clone();
    let choices = folder.manifest.choices();
    let dataset = Dataset::of(&mut record)?;
    let report = Report::new(&dataset, &choices)?;

    save_evalplus_results(&folder.path, experiment, &record, &sources)?;
    let specs = Specs::new(&experiment.problems);
    specs.save(&folder.path)?;
    let details = RunDetails::new(&record, &dataset, sources, &specs)?;
    save_files(&folder.path, &timing_and_code_files(&version_results, &details, &record, &outputs.formats)?)?;
    drop(version_results);
    let backing = Backing { details: &details, warnings: &warnings };
    report.files(&experiment.name, &backing, &outputs.formats).save(&folder.path, &[])?;
    for warning in &warnings {
        listener(Event::Warning(warning));
    }

    let tables = report.tables().map(|table| table.name.clone()).collect();
    let folder = folder.finish(tables, warnings.clone())?;
    Ok(Written { folder, warnings, view: view(&report) })
}
