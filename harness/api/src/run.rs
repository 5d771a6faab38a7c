//! The library's `run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use nxlab_core::error::Result;
use nxlab_engine::benchmark::Fetching;
use nxlab_engine::experiment::Experiment;
use nxlab_exec::machine::Machine;
use nxlab_generate::Spending;

use crate::figures::{self, ModelFigures};
use crate::options::{BOTH_SUBSTRATES, Substrate, collecting_warnings, platforms};
use crate::workflow::run::{self as workflow, Outputs, RunRequest};

/// Which experiment to run, and how. Start from [`RunOptions::new`], and set the fields that should differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    /// The experiment's folder.
    pub experiment: PathBuf,
    /// A new folder, or an interrupted run's. By default it is a numbered one in the lab's `results/scratch`.
    pub out: Option<PathBuf>,
    /// Both by default, and the native answers are then the ones that are measured.
    pub substrates: Vec<Substrate>,
    /// How many versions are built and run at once. By default it is one for each core.
    pub jobs: Option<NonZeroUsize>,
}

impl RunOptions {
    /// The defaults of `nxlab run EXPERIMENT`.
    pub fn new(experiment: impl Into<PathBuf>) -> Self {
        Self { experiment: experiment.into(), out: None, substrates: BOTH_SUBSTRATES.to_vec(), jobs: None }
    }
}

/// A finished run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// It holds every table, the plots and the page.
    pub folder: PathBuf,
    /// In order of rank.
    pub models: Vec<ModelFigures>,
    /// What a reader of the figures should know, such as a reference that most versions contradict.
    pub warnings: Vec<String>,
}

pub fn run(options: &RunOptions) -> Result<Run> {
    let request = RunRequest {
        out: options.out.clone(),
        machine: Machine { jobs: options.jobs, ..Machine::default() },
        platforms: platforms(&options.substrates)?,
        python: None,
        spending: Spending::default(),
        slurm: None,
    };
    let (written, warnings) = collecting_warnings(|listener| {
        let experiment = Experiment::load(&options.experiment, Fetching { is_allowed: true, listener })?;
        workflow::run(&experiment, &request, &Outputs::default(), figures::models, listener)
    })?;
    Ok(Run { folder: written.folder, models: written.view, warnings })
}
