//! `nxlab merge`

use std::path::PathBuf;

use nxlab_core::error::Result;
use nxlab_engine::record::RunFolder;
use nxlab_engine::run::{Finished, Options, Venue};
use nxlab_exec::substrate::Setup;

use super::finishing::Finishing;
use super::machine::Machine;
use super::progress::Progress;
use super::source::Source;
use crate::commands::exit::Exit;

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
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    finishing: Finishing,
}

impl Merge {
    pub fn execute(self) -> Result<Exit> {
        let shards = Finished::read_all(&self.shards)?;
        let Finished { path, manifest, .. } = &shards[0];
        let (experiment, releases) = self.source.load(path, manifest)?;
        self.out.as_deref().map(|out| RunFolder::check(out, None)).transpose()?;
        let progress = Progress::new();
        let sandbox = self.machine.sandbox(&|event| progress.show(event))?;
        let setup = Setup { releases, ..self.machine.setup(&sandbox, manifest.plan.substrates.clone()) };
        let options = Options { out: self.out, jobs: self.machine.jobs, setup };
        self.finishing.run(&experiment, &options, Venue::Shards(&shards), &progress)
    }
}
