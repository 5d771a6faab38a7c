//! The flags of every command that builds and runs versions.

use std::num::NonZeroUsize;

use nxlab_core::error::Result;
use nxlab_core::event::Listener;
use nxlab_exec::language::Platform;
use nxlab_exec::sandbox::Sandbox;
use nxlab_exec::substrate::Setup;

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

    /// With the pinned releases.
    pub fn setup<'a>(&self, sandbox: &'a Sandbox, platforms: Vec<Platform>) -> Setup<'a> {
        self.options().setup(sandbox, platforms)
    }
}
