//! `run --slurm`: has a job array run the shards that are missing, and merges them into the run.
//!
//! Only a shard's folder says that it is done. Slurm can report success for a task that never ran.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use nxlab_core::error::{Doing, Error, ErrorKind, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::files::{cache_folder, write_whole};
use nxlab_core::text::{Text, excerpt};
use serde::{Deserialize, Serialize};

use super::shards::FinishedShard;
use super::slurm::{SlurmJob, SlurmTask, slurm_ranges};
use super::version_result::VersionResults;
use super::work::Work;
use crate::record::{Manifest, Plan, RunFolder, Shard};

const FOLDER: &str = "slurm";
const JOBS: &str = "jobs.json";
const FORMAT: u32 = 1;
const DEFAULT_SHARDS: usize = 16;
/// Ever longer pauses between looks at the queue spare the controller.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const MAX_PAUSE: Duration = Duration::from_secs(60);
/// nxlab sets the array and the script, and does the waiting.
const RESERVED_OPTIONS: [&str; 5] = ["-a", "--array", "--wrap", "-W", "--wait"];
/// With these, sbatch would submit the job and not say its id.
const QUIET_OPTIONS: [&str; 2] = ["-Q", "--quiet"];

/// How a run is to be spread over a Slurm cluster.
pub struct Cluster {
    shards: Option<usize>,
    /// At most this many tasks run at once.
    throttle: Option<usize>,
    sbatch_options: Vec<OsString>,
    /// Each task gives nxlab these arguments, and then its jobs, shard and folder.
    arguments: Vec<OsString>,
}

/// What has been submitted for a run folder.
#[derive(Serialize, Deserialize)]
struct Submissions {
    format: u32,
    shards: usize,
    jobs: Vec<SlurmJob>,
}

/// A shard that the run still lacks.
struct MissingShard {
    number: usize,
    reason: String,
}

impl Cluster {
    pub fn new(
        shards: Option<usize>,
        throttle: Option<usize>,
        mut sbatch_options: Vec<OsString>,
        arguments: Vec<OsString>,
    ) -> Result<Self> {
        sbatch_options.retain(|option| !QUIET_OPTIONS.iter().any(|quiet| option == quiet));
        for option in &sbatch_options {
            if let Some(name) = option_name(&option.to_string_lossy())
                && RESERVED_OPTIONS.contains(&name)
            {
                let advice = "leave it out; --shards sizes the array, and --throttle limits the tasks at once";
                return Err(Error::input(name, "nxlab decides this sbatch option", advice));
            }
        }
        SlurmJob::check_for_slurm()?;
        Ok(Self { shards, throttle, sbatch_options, arguments })
    }

    /// Warns a run that goes on without the cluster that it was started on.
    pub(super) fn warn_if_it_was_used(run: &RunFolder, listener: Listener) {
        if run.path.join(FOLDER).join(JOBS).exists() {
            listener(Event::Warning(
                "this run was started with --slurm. Without that, its job and its shards are not used.",
            ));
        }
    }

    /// Submits the shards that are neither done nor queued, and waits. On success, `results` has every version.
    pub(super) fn run(
        &self,
        run: &mut RunFolder,
        results: &mut VersionResults,
        work: &Work,
        listener: Listener,
    ) -> Result<()> {
        let folder = run.path.canonicalize().on_file("open", &run.path)?.join(FOLDER);
        let mut submissions = self.read_submissions(&folder, work)?;
        let shard_count = submissions.shards;
        let queued = submissions.queued()?;
        let missing = merge_finished_shards(&folder, shard_count, &queued, run, results, work)?;
        if !missing.is_empty() {
            let numbers = numbers_of(&missing);
            let script = self.write_script(&folder, shard_count)?;
            let name = format!("nxlab-{}", run.manifest.plan.experiment);
            let job = SlurmJob::submit(&script, &name, &numbers, self.throttle, &self.sbatch_options)?;
            let ranges = slurm_ranges(&numbers);
            listener(Event::Notice(&format!("submitted job {job}, for shards {ranges} of {shard_count}")));
            submissions.jobs.push(job);
            submissions.save(&folder)?;
        }
        submissions.wait(queued.len() + missing.len(), listener)?;
        let failed = merge_finished_shards(&folder, shard_count, &[], run, results, work)?;
        let Some(first) = failed.first() else { return Ok(()) };
        let ranges = slurm_ranges(&numbers_of(&failed));
        let log = describe_log(&folder.join(format!("{}.log", first.number)));
        Err(Error::lab(
            format!("shards {ranges} of {shard_count} are missing.\n  {}\n  {log}", first.reason),
            "mend the cause, if any; running again submits only those, and they go on from where they stopped",
        ))
    }

    /// Reads what earlier commands have submitted, or starts a new list. A run keeps its number of shards.
    fn read_submissions(&self, folder: &Path, work: &Work) -> Result<Submissions> {
        let versions = work.versions().len();
        let Some(text) = Text::read(&folder.join(JOBS))? else {
            let shards = self.shards.unwrap_or(DEFAULT_SHARDS).min(versions);
            return Ok(Submissions { format: FORMAT, shards, jobs: Vec::new() });
        };
        let earlier = match serde_json::from_str::<Submissions>(&text.content) {
            Ok(earlier) if earlier.format == FORMAT => earlier,
            _ => {
                let fault = format!("this is not a list of jobs in format {FORMAT}");
                return Err(Error::input(&text.origin, fault, "restore it, or use a newer nxlab"));
            }
        };
        if self.shards.is_some_and(|shards| shards.min(versions) != earlier.shards) {
            let fault = format!("this run was started with {} shards", earlier.shards);
            return Err(Error::input("--shards", fault, "leave the flag out, or give --out a new folder"));
        }
        Ok(earlier)
    }

    /// Writes the script that each task runs, and returns its path. It is bytes, since a path may not be UTF-8.
    fn write_script(&self, folder: &Path, shard_count: usize) -> Result<PathBuf> {
        let program = std::env::current_exe().doing("find nxlab's own program")?;
        let cache = cache_folder()?;
        let mut command = vec![program.as_os_str()];
        command.extend(self.arguments.iter().map(OsString::as_os_str));
        let task_options =
            format!(" --jobs \"${{SLURM_CPUS_ON_NODE:-1}}\" --shard \"$SLURM_ARRAY_TASK_ID/{shard_count}\" --out ");

        let mut script = b"#!/bin/sh\nexport NXLAB_PROGRESS=1 NXLAB_CACHE=".to_vec();
        script.extend(shell_quoted(&[cache.as_os_str()])?);
        script.extend(b"\nexec ");
        script.extend(shell_quoted(&command)?);
        script.extend(task_options.as_bytes());
        script.extend(shell_quoted(&[folder.as_os_str()])?);
        script.extend(b"/\"$SLURM_ARRAY_TASK_ID\"\n");
        let path = folder.join("task.sh");
        write_whole(&path, script)?;
        Ok(path)
    }
}

/// Drops the value from `--name=value` or `-nvalue`.
fn option_name(option: &str) -> Option<&str> {
    if option.starts_with("--") { option.split('=').next() } else { option.get(..2) }
}

fn shell_quoted(words: &[&OsStr]) -> Result<Vec<u8>> {
    shlex::bytes::try_join(words.iter().map(|word| word.as_bytes())).doing("write the job's script")
}

fn numbers_of(shards: &[MissingShard]) -> Vec<usize> {
    shards.iter().map(|shard| shard.number).collect()
}

/// Quotes the end of a task's log, or says that there is none.
fn describe_log(path: &Path) -> String {
    let Ok(bytes) = fs::read(path) else {
        return format!("there is no {}, so Slurm may not have started it", path.display());
    };
    let last_lines = String::from_utf8_lossy(&bytes).lines().tail(3).join(" / ");
    format!("{} ends: {}", path.display(), excerpt(&last_lines, 1000))
}

/// Moves each shard that is whole into the run. Returns the others, except those that are still `queued`.
fn merge_finished_shards(
    folder: &Path,
    shard_count: usize,
    queued: &[SlurmTask],
    run: &mut RunFolder,
    results: &mut VersionResults,
    work: &Work,
) -> Result<Vec<MissingShard>> {
    let mut missing = Vec::new();
    for number in 1..=shard_count {
        if queued.iter().any(|task| task.number == number) {
            continue;
        }
        if work.names_in(Shard { number, of: shard_count }).all(|name| results.contains_key(&name)) {
            continue;
        }
        let path = folder.join(number.to_string());
        if let Some(fault) = clear_unless_resumable(&path, &run.manifest.plan)? {
            missing.push(MissingShard { number, reason: format!("{}: {fault}", path.display()) });
            continue;
        }
        match FinishedShard::read(&path).and_then(|shard| shard.copy_into(run, results, work)) {
            Ok(()) => fs::remove_dir_all(&path).on_file("remove", &path)?,
            Err(error) if error.kind == ErrorKind::Input => {
                // The advice is for shards that are run by hand.
                missing.push(MissingShard { number, reason: error.without_advice().to_string() });
            }
            Err(error) => return Err(error),
        }
    }
    Ok(missing)
}

/// Says why no task could resume a shard, if so, and removes what there is of it.
fn clear_unless_resumable(path: &Path, plan: &Plan) -> Result<Option<String>> {
    let fault = match Manifest::read(path) {
        Ok(None) => return Ok(Some("its task didn't get as far as a version".to_owned())),
        Ok(Some(manifest)) => {
            let changes = manifest.plan.changes_in_common(plan);
            if changes.is_empty() {
                return Ok(None);
            }
            format!("it was dropped, since these differed for its task: {}", changes.join(", "))
        }
        Err(_) => "it was dropped, since its manifest is damaged".to_owned(),
    };
    fs::remove_dir_all(path).on_file("remove", path)?;
    Ok(Some(fault))
}

impl Submissions {
    fn save(&self, folder: &Path) -> Result<()> {
        let json = serde_json::to_string(self).doing("encode the jobs")?;
        write_whole(&folder.join(JOBS), json + "\n")
    }

    fn queued(&self) -> Result<Vec<SlurmTask>> {
        let mut tasks = Vec::new();
        for job in &self.jobs {
            tasks.extend(job.queued()?);
        }
        Ok(tasks)
    }

    /// Waits until no task is in the queue. `task_count` is how many are there now.
    fn wait(&self, task_count: usize, listener: Listener) -> Result<()> {
        if task_count > 0 {
            let jobs = self.jobs.iter().join(" ");
            listener(Event::Notice(&format!(
                "waiting for Slurm. Ctrl-C leaves the tasks there; `scancel {jobs}` ends them"
            )));
        }
        listener(Event::Stage { name: "running the shards", steps: task_count });
        let mut left = task_count;
        let mut pause = FIRST_PAUSE;
        let mut last_report = String::new();
        while left > 0 {
            std::thread::sleep(pause);
            pause = MAX_PAUSE.min(pause * 3 / 2);
            let queued = self.queued()?;
            let newly_ended = left.saturating_sub(queued.len());
            for _ in 0..newly_ended {
                listener(Event::Step);
            }
            left = queued.len();
            let report = describe_queue(task_count, &queued);
            if report != last_report {
                listener(Event::Notice(&report));
                last_report = report;
            }
        }
        Ok(())
    }
}

fn describe_queue(task_count: usize, queued: &[SlurmTask]) -> String {
    let reasons = queued.iter().filter_map(|task| task.waits_for.as_deref()).collect_vec();
    let ended = task_count.saturating_sub(queued.len());
    let waiting = reasons.len();
    let running = queued.len() - waiting;
    let mut report = format!("tasks: {ended} ended, {running} running, {waiting} waiting");
    // Slurm's word for no reason is "None".
    let distinct_reasons = BTreeSet::from_iter(reasons).into_iter().filter(|&reason| reason != "None").join(", ");
    if !distinct_reasons.is_empty() {
        report += &format!(" ({distinct_reasons})");
    }
    report
}
