//! `nxlab run`

use std::ffi::OsString;
use std::path::PathBuf;

use nxlab_api::workflow::run::{RunRequest, SlurmRequest, run, run_shard};
use nxlab_core::error::{Error, Result};
use nxlab_engine::experiment::Experiment;
use nxlab_engine::record::Shard;
use nxlab_exec::language::Platform;
use nxlab_report::json_of;
use nxlab_studies::Study;
use serde_json::json;

use super::exit::Exit;
use super::machine::MachineFlags;
use super::output_flags::OutputFlags;
use super::print;
use super::progress::with_progress;
use super::spending::SpendingFlags;

/// Slurm's usual limit on an array's indices.
const MAX_TASKS: i64 = 1000;

/// Replay an experiment's recorded replies, and measure them
#[derive(clap::Args)]
pub struct Run {
    /// The experiment's folder, such as experiments/nx
    experiment: PathBuf,
    /// The run folder: a new one, or an interrupted run's [default: results/scratch/NAME-NUMBER in the lab]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    spending: SpendingFlags,
    /// Where versions run. With both, the native answers are measured
    #[arg(long, value_delimiter = ',', default_value = "native,wasm", value_parser = super::words::platform())]
    substrates: Vec<Platform>,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    output_flags: OutputFlags,
    #[command(flatten)]
    division: Division,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Shards and Slurm")]
struct Division {
    /// Run only part I of N, counted from 1. `nxlab merge` joins them, and takes the flags that shape the tables
    #[arg(long, value_name = "I/N", conflicts_with_all = ["slurm", "generate", "fuzz", "practices", "Reporting"])]
    shard: Option<Shard>,
    /// Submit the shards as a job array, wait, and merge. Run again, it submits only those that are missing
    #[arg(long)]
    slurm: bool,
    /// Tasks in the array [default: 16]
    #[arg(long, value_name = "N", requires = "slurm", value_parser = clap::value_parser!(u16).range(1..=MAX_TASKS))]
    shards: Option<u16>,
    /// Passed on to sbatch, such as: -- --partition=short --time=2:00:00 --cpus-per-task=8
    #[arg(last = true, requires = "slurm")]
    sbatch_options: Vec<OsString>,
}

impl Run {
    pub fn execute(self) -> Result<Exit> {
        if let Some(study) = Study::at(&self.experiment)? {
            return self.run_study(&study);
        }
        let experiment = Experiment::load(&self.experiment)?;
        let request = self.request();
        if let Some(shard) = self.division.shard {
            return self.run_shard(&experiment, &request, shard);
        }
        let flags = &self.output_flags;
        let written = with_progress(|listener| run(&experiment, &request, &flags.outputs(), flags.view(), listener))?;
        flags.print(written)
    }

    fn request(&self) -> RunRequest {
        let slurm = SlurmRequest {
            shards: self.division.shards.map(usize::from),
            sbatch_options: self.division.sbatch_options.clone(),
        };
        RunRequest {
            out: self.out.clone(),
            machine: self.machine.options(),
            platforms: self.substrates.clone(),
            spending: self.spending.spending(),
            slurm: self.division.slurm.then_some(slurm),
        }
    }

    fn run_shard(&self, experiment: &Experiment, request: &RunRequest, shard: Shard) -> Result<Exit> {
        let (out, versions) = with_progress(|listener| run_shard(experiment, request, shard, listener))?;
        if self.output_flags.json {
            print(json!({"shard": shard, "versions": versions, "out": out.to_string_lossy()}))?;
        } else {
            print(format_args!("Versions tried: {versions}. Shard {shard} is in {}", out.display()))?;
        }
        Ok(Exit::Done)
    }

    fn run_study(self, study: &Study) -> Result<Exit> {
        if self.division.slurm || self.division.shard.is_some() {
            let cause = "this is a study of a finished run, which has no shards";
            return Err(Error::input(self.experiment.display(), cause, "leave out --shard and --slurm"));
        }
        let formats = self.output_flags.reporting.formats();
        let (out, product) = with_progress(|listener| study.run(self.out, &formats, self.machine.options(), listener))?;
        if self.output_flags.json {
            let mut fields = json_of(&product.tables);
            fields.insert("out".into(), json!(out.to_string_lossy()));
            print(json!(fields))?;
        } else {
            print(format_args!("{}\n\nThe study is in {}", product.summary, out.display()))?;
        }
        Ok(Exit::Done)
    }
}
