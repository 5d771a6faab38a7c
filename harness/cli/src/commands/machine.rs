//! The flags of every command that builds and runs versions.

use std::num::NonZeroUsize;

use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_exec::language::Platform;
use nxlab_exec::sandbox::Sandbox;
use nxlab_exec::substrate::Setup;
use nxlab_report::{Formats, Product};
use nxlab_studies::{Extent, Means, Study};

use super::progress::Progress;

#[derive(clap::Args)]
pub struct Machine {
    /// Versions to build and run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Never install a missing toolchain or engine
    #[arg(long)]
    no_install: bool,
    /// Run model-written code even where the system can't confine it
    #[arg(long)]
    allow_unsandboxed: bool,
}

impl Machine {
    pub fn options(&self) -> nxlab_exec::machine::Machine {
        let Self { jobs, no_install, allow_unsandboxed } = *self;
        nxlab_exec::machine::Machine { jobs, may_install: !no_install, allow_unsandboxed }
    }

    pub fn sandbox(&self, listener: Listener) -> Result<Sandbox> {
        self.options().sandbox(listener)
    }

    pub fn run_study(&self, study: &Study, extent: Extent, formats: &Formats) -> Result<Product> {
        let progress = Progress::new();
        let listener = &|event: Event| progress.show(event);
        let sandbox = &|| self.sandbox(listener);
        study.run(&Means { formats, extent, sandbox, jobs: self.jobs, may_install: !self.no_install, listener })
    }

    /// The same flags for a task on a cluster, where nothing can be installed.
    pub fn for_a_task(&self) -> impl Iterator<Item = &str> {
        ["--no-install"].into_iter().chain(self.allow_unsandboxed.then_some("--allow-unsandboxed"))
    }

    /// With the pinned releases.
    pub fn setup<'a>(&self, sandbox: &'a Sandbox, platforms: Vec<Platform>) -> Setup<'a> {
        self.options().setup(sandbox, platforms)
    }
}
