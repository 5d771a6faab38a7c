//! `nxlab evaluate`

use std::path::{Path, PathBuf};

use nxlab_api::workflow::run::RunRequest;
use nxlab_core::error::Result;
use nxlab_engine::benchmark::Fetching;
use nxlab_engine::experiment::{DEFAULT_UNIT_SIZE, EvaluationFiles, Experiment, ExperimentSettings};
use nxlab_exec::language::Platform;
use nxlab_generate::Spending;

use super::exit::Exit;
use super::machine::MachineFlags;
use super::output_flags::OutputFlags;
use super::progress::with_progress;
use super::reporting::{Reporting, unit_size};
use super::running::{Division, PythonFlag};

/// Run anyone's samples on HumanEval+ or MBPP+, and measure them
#[derive(clap::Args)]
pub struct Evaluate {
    /// The benchmark's file, or humaneval+ or mbpp+ to fetch it
    problems: PathBuf,
    /// One JSON Lines file for each model. A line has task_id, and a solution, a completion or a reply
    #[arg(required = true)]
    samples: Vec<PathBuf>,
    /// The run folder: a new one, or an interrupted run's [default: results/scratch/NAME-NUMBER]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Take the code out of each solution and completion, as out of a reply
    #[arg(long)]
    extract: bool,
    /// Give each call its whole time, even after its sample has failed. This can take hours longer
    #[arg(long)]
    exhaustive: bool,
    /// The samples that vote as one unit
    #[arg(long, default_value_t = DEFAULT_UNIT_SIZE, value_parser = unit_size)]
    n: usize,
    /// Where samples run: native, or native,wasm. The verdicts are the native ones
    #[arg(long, value_delimiter = ',', default_value = "native", value_parser = super::words::platform())]
    substrates: Vec<Platform>,
    #[command(flatten)]
    python: PythonFlag,
    #[command(flatten)]
    machine: MachineFlags,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    division: Division,
}

impl Evaluate {
    pub fn execute(self) -> Result<Exit> {
        let machine = self.machine.options();
        let files = EvaluationFiles { problems: self.problems, samples: self.samples };
        let settings = ExperimentSettings {
            n: self.n,
            extract: self.extract,
            exhaustive: self.exhaustive,
            ..ExperimentSettings::FOR_A_BENCHMARK
        };
        let experiment = with_progress(|listener| {
            let fetching = Fetching { is_allowed: machine.may_install, listener };
            Experiment::of_samples(Path::new(""), files, settings, fetching)
        })?;
        let request = RunRequest {
            out: self.out,
            machine,
            platforms: self.substrates,
            python: self.python.python,
            spending: Spending::default(),
            slurm: self.division.slurm_request(),
        };
        self.division.run(&experiment, &request, &OutputFlags::without_follow_ups(self.json, self.reporting))
    }
}
