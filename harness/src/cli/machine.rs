//! The flags of every command that builds and runs versions.

use std::num::NonZeroUsize;

use crate::error::Result;
use crate::event::{Event, Listener};
use crate::language::Platform;
use crate::sandbox::Sandbox;
use crate::substrate::{Releases, Setup};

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
    pub fn sandbox(&self, listener: Listener) -> Result<Sandbox> {
        let sandbox = Sandbox::new(self.allow_unsandboxed)?;
        if let Some(facility) = sandbox.lacks() {
            listener(Event::Warning(&format!(
                "this system has no {facility}, so model-written code is not fully confined."
            )));
        }
        Ok(sandbox)
    }

    /// With the pinned releases.
    pub fn setup<'a>(&self, sandbox: &'a Sandbox, platforms: Vec<Platform>) -> Setup<'a> {
        Setup { sandbox, platforms, releases: Releases::new(), may_install: !self.no_install }
    }
}
