//! The flags of every command that builds and runs versions.

use std::num::NonZeroUsize;

use super::progress::Progress;
use crate::error::Result;
use crate::event::{Event, Listener};
use crate::language::Platform;
use crate::report::{Formats, Product};
use crate::sandbox::Sandbox;
use crate::study::{Extent, Means, Study};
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
        Setup { sandbox, platforms, releases: Releases::new(), may_install: !self.no_install }
    }
}
