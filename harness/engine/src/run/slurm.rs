//! Submits a job array with `sbatch`, and asks `squeue` what is left of it.

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use itertools::Itertools;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::text::excerpt;
use serde::{Deserialize, Serialize};

/// A controller that is busy or restarting doesn't answer for a while.
const RETRY_PAUSE_SECONDS: [u64; 5] = [1, 4, 15, 40, 120];

#[derive(Serialize, Deserialize)]
pub struct SlurmJob {
    id: u64,
    /// Slurm names the cluster only if it isn't the default one.
    cluster: Option<String>,
}

/// A task of a job array that is still in the queue.
pub struct SlurmTask {
    pub number: usize,
    /// This is Slurm's reason why it hasn't started, or `None` if it has.
    pub waits_for: Option<String>,
}

impl SlurmJob {
    pub fn check_for_slurm() -> Result<()> {
        for program in ["sbatch", "squeue"] {
            if which::which(program).is_err() {
                let advice =
                    "run this on a cluster's login node, or use --shard and `nxlab merge` with another scheduler";
                return Err(Error::lab(format!("--slurm needs `{program}`, which is not on PATH"), advice));
            }
        }
        Ok(())
    }

    /// The tasks start in the script's folder, and each leaves `NUMBER.log` there, unless `options` say otherwise.
    pub fn submit(
        script: &Path,
        name: &str,
        tasks: &[usize],
        throttle: Option<usize>,
        options: &[OsString],
    ) -> Result<Self> {
        let mut sbatch = Command::new("sbatch");
        sbatch.arg("--chdir").arg(script.with_file_name(""));
        sbatch.arg(format!("--job-name={name}"));
        sbatch.args(["--output=%a.log", "--open-mode=append"]);
        sbatch.args(options);
        let limit = throttle.map(|tasks_at_once| format!("%{tasks_at_once}")).unwrap_or_default();
        sbatch.args(["--parsable", &format!("--array={}{limit}", slurm_ranges(tasks))]);
        sbatch.arg(script);
        let SlurmOutput { succeeded, stdout, stderr } = output_of(&mut sbatch)?;
        if !succeeded {
            return Err(not_submitted(&stderr));
        }
        Self::parse(&stdout).ok_or_else(|| {
            let fault = format!("sbatch gave no job id: {}", excerpt(&format!("{stdout}{stderr}"), 2000));
            Error::lab(
                fault,
                format!("check the options after `--`. If it did submit a job, `scancel --name={name}` ends it"),
            )
        })
    }

    /// The last line that `sbatch --parsable` prints is `ID` or `ID;CLUSTER`.
    fn parse(stdout: &str) -> Option<Self> {
        let line = stdout.lines().last()?;
        let (id, cluster) = match line.split_once(';') {
            Some((id, cluster)) => (id, Some(cluster.to_owned())),
            None => (line, None),
        };
        Some(Self { id: id.trim().parse().ok()?, cluster })
    }

    /// Returns the job's tasks that are still waiting or running.
    pub fn queued(&self) -> Result<Vec<SlurmTask>> {
        let mut squeue = self.squeue_command();
        let mut pauses = RETRY_PAUSE_SECONDS.into_iter();
        loop {
            let SlurmOutput { succeeded, stdout, stderr } = output_of(&mut squeue)?;
            if succeeded {
                return Ok(stdout.lines().filter_map(SlurmTask::parse).collect());
            }
            // Slurm forgets a job that ended long ago.
            if stderr.contains("Invalid job id") {
                return Ok(Vec::new());
            }
            let Some(seconds) = pauses.next() else {
                let fault = format!("squeue says nothing of job {self}: {}", excerpt(&stderr, 2000));
                return Err(Error::lab(fault, "the job goes on; run the same command again to wait for it"));
            };
            std::thread::sleep(Duration::from_secs(seconds));
        }
    }

    fn squeue_command(&self) -> Command {
        let mut squeue = Command::new("squeue");
        squeue.args(["--noheader", "--all", "--array", "--format=%K %T %r", &format!("--jobs={}", self.id)]);
        if let Some(cluster) = &self.cluster {
            squeue.arg(format!("--clusters={cluster}"));
        }
        // These variables would hide tasks, or show those that have ended.
        for (name, _) in std::env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"SQUEUE_") {
                squeue.env_remove(name);
            }
        }
        squeue
    }
}

fn not_submitted(output: &str) -> Error {
    Error::lab(format!("sbatch submitted no job: {}", excerpt(output, 2000)), "check the options after `--`")
}

impl fmt::Display for SlurmJob {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.id.fmt(out)
    }
}

impl SlurmTask {
    /// Reads a line of `squeue`: the task's number, its state and the reason.
    fn parse(line: &str) -> Option<Self> {
        let (number, rest) = line.trim().split_once(' ')?;
        let waits_for = rest.strip_prefix("PENDING ").map(str::to_owned);
        Some(Self { number: number.parse().ok()?, waits_for })
    }
}

/// What one of Slurm's commands printed, trimmed.
struct SlurmOutput {
    succeeded: bool,
    stdout: String,
    stderr: String,
}

fn output_of(command: &mut Command) -> Result<SlurmOutput> {
    let output = command.output().on_file("start", command.get_program().as_ref())?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    Ok(SlurmOutput { succeeded: output.status.success(), stdout: text(&output.stdout), stderr: text(&output.stderr) })
}

/// Writes ascending numbers as Slurm takes them, such as `1-3,7`.
pub fn slurm_ranges(numbers: &[usize]) -> String {
    let range = |consecutive: &[usize]| match consecutive {
        [first, .., last] => format!("{first}-{last}"),
        _ => consecutive[0].to_string(),
    };
    numbers.chunk_by(|number, next| number + 1 == *next).map(range).join(",")
}
