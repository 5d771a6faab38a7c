//! `nxlab run`

use std::ffi::OsString;
use std::path::PathBuf;

use itertools::Itertools;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::Event;
use nxlab_core::text::word;
use nxlab_core::workers::on_workers;
use nxlab_engine::experiment::Experiment;
use nxlab_engine::record::{RunFolder, Shard};
use nxlab_engine::run::{self, Cluster, Options, Venue};
use nxlab_exec::language::Platform;
use nxlab_report::json_of;
use nxlab_studies::{Extent, Study};
use serde_json::json;

use super::finishing::Finishing;
use super::machine::Machine;
use super::print;
use super::progress::Progress;
use super::spending::SpendingFlags;
use crate::commands::exit::Exit;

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
    machine: Machine,
    #[command(flatten)]
    finishing: Finishing,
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
        let progress = Progress::new();
        let listener = &|event: Event| progress.show(event);
        // Before any model is asked, since that may take hours.
        let sandbox = self.machine.sandbox(listener)?;
        self.out.as_deref().map(|out| RunFolder::check(out, self.division.shard)).transpose()?;
        let cluster = self.division.slurm.then(|| self.cluster(&experiment)).transpose()?;
        let options =
            Options { out: self.out, jobs: self.machine.jobs, setup: self.machine.setup(&sandbox, self.substrates) };
        if let Some(shard) = self.division.shard {
            let (out, versions) = run::run_shard(&experiment, &options, shard, listener)?;
            progress.clear();
            let text = match self.finishing.json {
                true => json!({"shard": shard, "versions": versions, "out": out.to_string_lossy()}).to_string(),
                false => format!("Versions tried: {versions}. Shard {shard} is in {}", out.display()),
            };
            return print(text).map(|()| Exit::Done);
        }
        // The run itself repeats the stages and warnings.
        let notices = |event: Event| matches!(event, Event::Notice(_)).then(|| listener(event)).unwrap_or(());
        let rehearse = || on_workers(options.jobs, || run::rehearse(&experiment, &options.setup, &notices));
        let wishes = experiment.generators.iter().map(|it| (it, &experiment.prompts[..], experiment.replies_path(it)));
        self.spending.spending().ask(
            wishes,
            experiment.settings.seed,
            &mut self.spending.spending().budget(),
            rehearse,
            listener,
        )?;
        self.finishing.run(&experiment, &options, cluster.as_ref().map_or(Venue::Here, Venue::Cluster), &progress)
    }

    fn cluster(&self, experiment: &Experiment) -> Result<Cluster> {
        let folder = std::path::absolute(&experiment.folder).on_file("find", &experiment.folder)?;
        let substrates = format!("--substrates={}", self.substrates.iter().map(word).join(","));
        let flags = self.machine.for_a_task().chain([substrates.as_str()]).map(OsString::from);
        let arguments = ["run".into(), folder.into()].into_iter().chain(flags).collect();
        Cluster::new(self.division.shards.map(usize::from), self.division.sbatch_options.clone(), arguments)
    }

    fn run_study(self, study: &Study) -> Result<Exit> {
        if self.division.slurm || self.division.shard.is_some() {
            let fault = "this is a study of a finished run, which has no shards";
            return Err(Error::input(self.experiment.display(), fault, "leave out --shard and --slurm"));
        }
        self.out.as_deref().map(Study::check_room).transpose()?;
        let product = self.machine.run_study(study, Extent::Whole, &self.finishing.reporting.formats())?;
        let sandboxed = !study.runs_the_gate() || self.machine.sandbox(&|_| ())?.lacks().is_none();
        let out = study.write(&product, self.out, sandboxed)?;
        if self.finishing.json {
            let mut printed = json_of(&product.tables);
            printed.insert("out".into(), json!(out.to_string_lossy()));
            print(json!(printed))?;
        } else {
            print(format_args!("{}\n\nThe study is in {}", product.summary, out.display()))?;
        }
        Ok(Exit::Done)
    }
}
