//! The flags that `run` and `evaluate` share, for where the versions run.

use std::ffi::OsString;
use std::path::PathBuf;

use nxlab_api::workflow::run::{RunRequest, SlurmRequest, run, run_shard};
use nxlab_core::error::Result;
use nxlab_engine::experiment::Experiment;
use nxlab_engine::record::Shard;
use serde_json::json;

use super::exit::Exit;
use super::output_flags::OutputFlags;
use super::print;
use super::progress::with_progress;

/// Slurm's usual limit on an array's indices.
const MAX_TASKS: i64 = 1000;

#[derive(clap::Args)]
pub struct PythonFlag {
    /// Run Python versions with this interpreter and its packages, such as .venv/bin/python
    #[arg(long, value_name = "PATH")]
    pub python: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Shards and Slurm")]
pub struct Division {
    /// Run only part I of N, counted from 1. `nxlab merge` joins them, and takes the flags that shape the tables
    #[arg(long, value_name = "I/N", conflicts_with_all = ["slurm", "Reporting"])]
    shard: Option<Shard>,
    /// Submit the shards as a job array, wait, and merge. Run again, it submits only those that are missing
    #[arg(long)]
    slurm: bool,
    /// Tasks in the array [default: 16]
    #[arg(long, value_name = "N", requires = "slurm", value_parser = clap::value_parser!(u16).range(1..=MAX_TASKS))]
    shards: Option<u16>,
    /// Run at most this many tasks at once, as `%N` does in sbatch's --array
    #[arg(long, value_name = "N", requires = "slurm", value_parser = clap::value_parser!(u16).range(1..=MAX_TASKS))]
    throttle: Option<u16>,
    /// Passed on to sbatch, such as: -- --partition=short --time=2:00:00 --cpus-per-task=8
    #[arg(last = true, requires = "slurm")]
    sbatch_options: Vec<OsString>,
}

impl Division {
    pub fn is_asked_for(&self) -> bool {
        self.slurm || self.shard.is_some()
    }

    pub fn slurm_request(&self) -> Option<SlurmRequest> {
        let shards = self.shards.map(usize::from);
        let throttle = self.throttle.map(usize::from);
        self.slurm.then(|| SlurmRequest { shards, throttle, sbatch_options: self.sbatch_options.clone() })
    }

    /// Runs the experiment, or only its shard, and prints the result.
    pub fn run(&self, experiment: &Experiment, request: &RunRequest, flags: &OutputFlags) -> Result<Exit> {
        let Some(shard) = self.shard else {
            let written = with_progress(|listener| run(experiment, request, &flags.outputs(), flags.view(), listener))?;
            return flags.print(written);
        };
        let (out, versions) = with_progress(|listener| run_shard(experiment, request, shard, listener))?;
        if flags.json {
            print(json!({"shard": shard, "versions": versions, "out": out.to_string_lossy()}))?;
        } else {
            print(format_args!("Versions tried: {versions}. Shard {shard} is in {}", out.display()))?;
        }
        Ok(Exit::Done)
    }
}
