//! Submits a job array with `sbatch`, and asks `squeue` what is left of it.

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::text::excerpt;
use serde::{Deserialize, Serialize};

use super::shards::listed;

/// A controller that is busy or restarting doesn't answer for a while.
const PAUSES_BEFORE_ASKING_AGAIN: [u64; 5] = [1, 4, 15, 40, 120];

#[derive(Serialize, Deserialize)]
pub struct Job {
    id: u64,
    /// Where it isn't the usual one.
    cluster: Option<String>,
}

/// One that is still in the queue.
pub struct Task {
    pub number: usize,
    /// Slurm's reason, unless it has started.
    pub waits_for: Option<String>,
}

impl Job {
    pub fn check_for_slurm() -> Result<()> {
        let missing = ["sbatch", "squeue"].into_iter().find(|program| which::which(program).is_err());
        missing.map_or(Ok(()), |program| {
            let advice = "run this on a cluster's login node, or use --shard and `nxlab merge` with another scheduler";
            Err(Error::lab(format!("--slurm needs `{program}`, which is not on PATH"), advice))
        })
    }

    /// The tasks start in the script's folder, and each leaves `NUMBER.log` there, unless `options` say otherwise.
    pub fn submit(script: &Path, name: &str, tasks: &[usize], options: &[OsString]) -> Result<Self> {
        let mut sbatch = Command::new("sbatch");
        sbatch.arg("--chdir").arg(script.with_file_name("")).arg(format!("--job-name={name}"));
        sbatch.args(["--output=%a.log", "--open-mode=append"]).args(options);
        let printed = output_of(sbatch.args(["--parsable", &format!("--array={}", listed(tasks))]).arg(script))?;
        let refused = |said: &str| {
            Error::lab(format!("sbatch submitted no job: {}", excerpt(said, 2000)), "check the options after `--`")
        };
        let (printed, said) = printed.map_err(|said| refused(&said))?;
        let last = printed.lines().last().unwrap_or_default();
        let (id, cluster) = last.split_once(';').map_or((last, None), |(id, cluster)| (id, Some(cluster.to_owned())));
        Ok(Self { id: id.trim().parse().map_err(|_| refused(&format!("{printed}{said}")))?, cluster })
    }

    pub fn queued(&self) -> Result<Vec<Task>> {
        let mut squeue = Command::new("squeue");
        squeue.args(["--noheader", "--all", "--array", "--format=%K %T %r", &format!("--jobs={}", self.id)]);
        squeue.args(self.cluster.iter().map(|cluster| format!("--clusters={cluster}")));
        // These would hide tasks, or show those that have ended.
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"SQUEUE_")) {
            squeue.env_remove(name);
        }
        let mut pauses = PAUSES_BEFORE_ASKING_AGAIN.into_iter();
        loop {
            match (output_of(&mut squeue)?, pauses.next()) {
                (Ok((listing, _)), _) => return Ok(listing.lines().filter_map(Task::of).collect()),
                // It ended long ago.
                (Err(said), _) if said.contains("Invalid job id") => return Ok(Vec::new()),
                (Err(_), Some(seconds)) => std::thread::sleep(Duration::from_secs(seconds)),
                (Err(said), None) => {
                    let fault = format!("squeue says nothing of job {self}: {}", excerpt(&said, 2000));
                    return Err(Error::lab(fault, "the job goes on; run the same command again to wait for it"));
                }
            }
        }
    }
}

impl fmt::Display for Job {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.id.fmt(out)
    }
}

impl Task {
    fn of(line: &str) -> Option<Self> {
        let (number, rest) = line.trim().split_once(' ')?;
        Some(Self { number: number.parse().ok()?, waits_for: rest.strip_prefix("PENDING ").map(str::to_owned) })
    }
}

/// Its standard output and error, or if it fails the latter.
fn output_of(command: &mut Command) -> Result<Result<(String, String), String>> {
    let output = command.output().on_file("start", command.get_program().as_ref())?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    let (printed, said) = (text(&output.stdout), text(&output.stderr));
    Ok(if output.status.success() { Ok((printed, said)) } else { Err(said) })
}
