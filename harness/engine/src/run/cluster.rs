//! `run --slurm`: has a job array run the shards that are missing, and takes them in.
//!
//! Only a shard's folder says that it is done. Slurm can report success for a task that never ran.

use std::collections::BTreeSet;
use std::ffi::OsString;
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

use super::shards::{Finished, listed};
use super::slurm::{Job, Task};
use super::trial::VersionResults;
use super::work::Work;
use crate::record::{Manifest, Plan, RunFolder, Shard};

const FOLDER: &str = "slurm";
const JOBS: &str = "jobs.json";
const FORMAT: u32 = 1;
const DEFAULT_SHARDS: usize = 16;
/// Ever longer pauses between looks at the queue spare the controller.
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// nxlab sets the array and the script, and does the waiting.
const OWN_OPTIONS: [&str; 5] = ["-a", "--array", "--wrap", "-W", "--wait"];

pub struct Cluster {
    shards: Option<usize>,
    sbatch_options: Vec<OsString>,
    /// nxlab's, for each task, apart from its jobs, shard and folder.
    arguments: Vec<OsString>,
}

/// What has been submitted for a run folder.
#[derive(Serialize, Deserialize)]
struct Submissions {
    format: u32,
    shards: usize,
    jobs: Vec<Job>,
}

impl Cluster {
    pub fn new(shards: Option<usize>, sbatch_options: Vec<OsString>, arguments: Vec<OsString>) -> Result<Self> {
        let name = |option: &OsString| match option.to_string_lossy() {
            short if !short.starts_with("--") => short.get(..2).map(str::to_owned),
            long => long.split('=').next().map(str::to_owned),
        };
        if let Some(own) = sbatch_options.iter().filter_map(name).find(|name| OWN_OPTIONS.contains(&name.as_str())) {
            return Err(Error::input(
                own,
                "nxlab decides this sbatch option",
                "leave it out; --shards sizes the array",
            ));
        }
        Job::check_for_slurm().map(|()| Self { shards, sbatch_options, arguments })
    }

    /// For a run that goes on without the cluster.
    pub(super) fn warn_if_it_was_used(run: &RunFolder, listener: Listener) {
        if run.path.join(FOLDER).join(JOBS).exists() {
            listener(Event::Warning(
                "this run was started with --slurm. Without that, its job and its shards are not used.",
            ));
        }
    }

    /// Leaves no version out of `trials`.
    pub(super) fn run(
        &self,
        run: &mut RunFolder,
        trials: &mut VersionResults,
        work: &Work,
        listener: Listener,
    ) -> Result<()> {
        let folder = run.path.canonicalize().on_file("open", &run.path)?.join(FOLDER);
        let mut submitted = self.submissions(&folder, work)?;
        let (of, name) = (submitted.shards, format!("nxlab-{}", run.manifest.plan.experiment));
        let mut take_in = |busy: &[Task]| take_in(&folder, of, busy, run, trials, work);
        let busy = submitted.queued()?;
        let missing = take_in(&busy)?.into_iter().map(|(number, _)| number).collect_vec();
        if !missing.is_empty() {
            let job = Job::submit(&self.write_script(&folder, of)?, &name, &missing, &self.sbatch_options)?;
            listener(Event::Notice(&format!("submitted job {job}, for shards {} of {of}", listed(&missing))));
            submitted.jobs.push(job);
            write_whole(&folder.join(JOBS), serde_json::to_string(&submitted).doing("encode the jobs")? + "\n")?;
        }
        submitted.wait(busy.len() + missing.len(), listener)?;
        let failed = take_in(&[])?;
        let Some((first, why)) = failed.first() else { return Ok(()) };
        let log = folder.join(format!("{first}.log"));
        let said = fs::read(&log).map(|bytes| String::from_utf8_lossy(&bytes).lines().tail(3).join(" / "));
        let said = said.map_or(format!("there is no {}, so Slurm may not have started it", log.display()), |said| {
            format!("{} ends: {}", log.display(), excerpt(&said, 1000))
        });
        let failed = failed.iter().map(|(number, _)| *number).collect_vec();
        Err(Error::lab(
            format!("shards {} of {of} are missing.\n  {why}\n  {said}", listed(&failed)),
            "mend the cause, if any; running again submits only those, and they go on from where they stopped",
        ))
    }

    fn submissions(&self, folder: &Path, work: &Work) -> Result<Submissions> {
        let Some(text) = Text::read(&folder.join(JOBS))? else {
            let shards = self.shards.unwrap_or(DEFAULT_SHARDS).min(work.versions().len());
            return Ok(Submissions { format: FORMAT, shards, jobs: Vec::new() });
        };
        let earlier = serde_json::from_str(&text.content).ok().filter(|it: &Submissions| it.format == FORMAT);
        let fault = format!("this is not a list of jobs in format {FORMAT}");
        let earlier = earlier.ok_or_else(|| Error::input(&text.origin, fault, "restore it, or use a newer nxlab"))?;
        if self.shards.is_some_and(|shards| shards.min(work.versions().len()) != earlier.shards) {
            let fault = format!("this run was started with {} shards", earlier.shards);
            return Err(Error::input("--shards", fault, "leave the flag out, or give --out a new folder"));
        }
        Ok(earlier)
    }

    fn write_script(&self, folder: &Path, shards: usize) -> Result<PathBuf> {
        let (program, cache) = (std::env::current_exe().doing("find nxlab's own program")?, cache_folder()?);
        let quoted = |words: &mut dyn Iterator<Item = &std::ffi::OsStr>| {
            shlex::bytes::try_join(words.map(OsStrExt::as_bytes)).doing("write the job's script")
        };
        let script = [
            b"#!/bin/sh\nexport NXLAB_PROGRESS=1 NXLAB_CACHE=".to_vec(),
            quoted(&mut [cache.as_os_str()].into_iter())?,
            b"\nexec ".to_vec(),
            quoted(&mut [program.as_os_str()].into_iter().chain(self.arguments.iter().map(AsRef::as_ref)))?,
            format!(" --jobs \"${{SLURM_CPUS_ON_NODE:-1}}\" --shard \"$SLURM_ARRAY_TASK_ID/{shards}\" --out ")
                .into_bytes(),
            quoted(&mut [folder.as_os_str()].into_iter())?,
            b"/\"$SLURM_ARRAY_TASK_ID\"\n".to_vec(),
        ];
        let path = folder.join("task.sh");
        write_whole(&path, script.concat()).map(|()| path)
    }
}

/// Moves each shard that is whole into the run. Returns the others that aren't `busy`, each with what is wrong.
fn take_in(
    folder: &Path,
    of: usize,
    busy: &[Task],
    run: &mut RunFolder,
    trials: &mut VersionResults,
    work: &Work,
) -> Result<Vec<(usize, String)>> {
    let mut missing = Vec::new();
    for number in (1..=of).filter(|number| busy.iter().all(|task| task.number != *number)) {
        if work.names_in(Shard { number, of }).all(|name| trials.contains_key(&name)) {
            continue;
        }
        let path = folder.join(number.to_string());
        if let Some(fault) = clear_unless_resumable(&path, &run.manifest.plan)? {
            missing.push((number, format!("{}: {fault}", path.display())));
            continue;
        }
        match Finished::read(&path).and_then(|shard| shard.copy_into(run, trials, work)) {
            Ok(()) => fs::remove_dir_all(&path).on_file("remove", &path)?,
            // Without the advice, which is for shards that are run by hand.
            Err(error) if error.kind == ErrorKind::Input => missing.push((number, error.without_advice().to_string())),
            Err(error) => return Err(error),
        }
    }
    Ok(missing)
}

/// Says why no task could resume a shard, if so, and removes what there is of it.
fn clear_unless_resumable(path: &Path, plan: &Plan) -> Result<Option<String>> {
    let fault = match Manifest::read(path).map(|found| found.map(|it| it.plan.changes_in_common(plan))) {
        Ok(None) => return Ok(Some("its task didn't get as far as a version".to_owned())),
        Ok(Some(changes)) if changes.is_empty() => return Ok(None),
        Ok(Some(changes)) => format!("it was dropped, since these differed for its task: {}", changes.join(", ")),
        Err(_) => "it was dropped, since its manifest is damaged".to_owned(),
    };
    fs::remove_dir_all(path).on_file("remove", path).map(|()| Some(fault))
}

impl Submissions {
    fn queued(&self) -> Result<Vec<Task>> {
        self.jobs.iter().map(Job::queued).flatten_ok().collect()
    }

    /// Until none of the `tasks` is in the queue.
    fn wait(&self, tasks: usize, listener: Listener) -> Result<()> {
        if tasks > 0 {
            let jobs = self.jobs.iter().join(" ");
            listener(Event::Notice(&format!(
                "waiting for Slurm. Ctrl-C leaves the tasks there; `scancel {jobs}` ends them"
            )));
        }
        listener(Event::Stage { name: "running the shards", steps: tasks });
        let (mut left, mut pause, mut reported) = (tasks, FIRST_PAUSE, String::new());
        while left > 0 {
            std::thread::sleep(pause);
            pause = LONGEST_PAUSE.min(pause * 11 / 10);
            let queued = self.queued()?;
            (queued.len()..left).for_each(|_| listener(Event::Step));
            left = queued.len();
            let reasons = queued.iter().filter_map(|task| task.waits_for.as_deref()).collect_vec();
            let (ended, running, waiting) = (tasks.saturating_sub(left), left - reasons.len(), reasons.len());
            let why = BTreeSet::from_iter(reasons).into_iter().filter(|&why| why != "None").join(", ");
            let why = if why.is_empty() { why } else { format!(" ({why})") };
            let report = format!("tasks: {ended} ended, {running} running, {waiting} waiting{why}");
            if report != reported {
                listener(Event::Notice(&report));
                reported = report;
            }
        }
        Ok(())
    }
}
