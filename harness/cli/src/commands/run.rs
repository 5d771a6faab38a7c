//! `nxlab run`

use std::path::PathBuf;

use nxlab_api::workflow::run::RunRequest;
use nxlab_core::error::{Error, Result};
use nxlab_exec::language::Platform;
use nxlab_report::json_of;
use nxlab_studies::Study;
use serde_json::json;

use super::exit::Exit;
use super::machine::MachineFlags;
use super::output_flags::OutputFlags;
use super::progress::with_progress;
use super::running::{Division, PythonFlag};
use super::spending::SpendingFlags;
use super::{load_experiment, print};

/// Replay an experiment's recorded replies, and measure them
#[derive(clap::Args)]
#[command(mut_arg("shard", |shard| shard.conflicts_with_all(["generate", "fuzz", "practices"])))]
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
    python: PythonFlag,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    output_flags: OutputFlags,
    #[command(flatten)]
    division: Division,
}

impl Run {
    pub fn execute(self) -> Result<Exit> {
        if let Some(study) = Study::at(&self.experiment)? {
            return self.run_study(&study);
        }
        let machine = self.machine.options();
        let experiment = load_experiment(&self.experiment, machine.may_install)?;
        let request = RunRequest {
            out: self.out,
            machine,
            platforms: self.substrates,
            python: self.python.python,
            spending: self.spending.spending(),
            slurm: self.division.slurm_request(),
        };
        self.division.run(&experiment, &request, &self.output_flags)
    }

    fn run_study(self, study: &Study) -> Result<Exit> {
        if self.division.is_asked_for() {
            let cause = "this is a study of a finished run, which has no shards";
            return Err(Error::input(self.experiment.display(), cause, "leave out --shard and --slurm"));
        }
        let formats = self.output_flags.reporting.formats();
        let python = self.python.python.as_deref();
        let (out, product) =
            with_progress(|listener| study.run(self.out, &formats, self.machine.options(), python, listener))?;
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
