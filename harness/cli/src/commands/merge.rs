//! `nxlab merge`

use std::path::PathBuf;

use nxlab_api::workflow::run::{MergeRequest, merge};
use nxlab_api::workflow::stored::Moved;
use nxlab_core::error::Result;

use super::exit::Exit;
use super::machine::MachineFlags;
use super::output_flags::OutputFlags;
use super::progress::with_progress;
use super::running::PythonFlag;

/// Join the shards of a run into the folder that one run would have written
#[derive(clap::Args)]
#[command(after_help = "The experiment must be at hand, since its references are run again. No shard is changed.")]
pub struct Merge {
    /// The folders that `run --shard` wrote, in any order
    #[arg(required = true)]
    shards: Vec<PathBuf>,
    /// The run folder: a new one, or an interrupted merge's [default: results/scratch/NAME-NUMBER in the lab]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The experiment's folder, if it has moved. For `evaluate`, the folder that holds its files
    #[arg(long, value_name = "DIR")]
    experiment: Option<PathBuf>,
    #[command(flatten)]
    python: PythonFlag,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    output_flags: OutputFlags,
}

impl Merge {
    pub fn execute(self) -> Result<Exit> {
        let request = MergeRequest {
            shards: self.shards,
            moved: Moved { experiment: self.experiment, python: self.python.python },
            out: self.out,
            machine: self.machine.options(),
        };
        let flags = &self.output_flags;
        let written = with_progress(|listener| merge(&request, &flags.outputs(), flags.view(), listener))?;
        flags.print(written)
    }
}
