//! What the user allows the lab to do on this machine.

use std::num::NonZeroUsize;
use std::path::Path;

use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};

use crate::language::{Platform, UsersPython};
use crate::sandbox::Sandbox;
use crate::substrate::{Releases, Setup};

#[derive(Clone, Copy, Debug)]
pub struct Machine {
    /// How many versions are built and run at once. `None` is one for each core.
    pub jobs: Option<NonZeroUsize>,
    /// Whether a missing toolchain or engine may be installed.
    pub may_install: bool,
    /// Whether code may run where the system can't confine it.
    pub allow_unsandboxed: bool,
}

impl Default for Machine {
    fn default() -> Self {
        Self { jobs: None, may_install: true, allow_unsandboxed: false }
    }
}

impl Machine {
    /// Sets up the sandbox, and warns if the system lacks a part of it.
    pub fn sandbox(&self, listener: Listener) -> Result<Sandbox> {
        let sandbox = Sandbox::new(self.allow_unsandboxed)?;
        if let Some(facility) = sandbox.lacks() {
            let warning = format!("this system has no {facility}, so model-written code is not fully confined.");
            listener(Event::Warning(&warning));
        }
        Ok(sandbox)
    }

    /// The setup that runs code on these platforms with the pinned releases.
    pub fn setup<'a>(&self, sandbox: &'a Sandbox, platforms: Vec<Platform>) -> Setup<'a> {
        Setup { sandbox, platforms, releases: Releases::new(), may_install: self.may_install, python: None }
    }

    /// The same, but with the user's own Python if they named one.
    pub fn setup_with_python<'a>(
        &self,
        sandbox: &'a Sandbox,
        platforms: Vec<Platform>,
        python: Option<&Path>,
    ) -> Result<Setup<'a>> {
        Ok(Setup { python: python.map(UsersPython::examine).transpose()?, ..self.setup(sandbox, platforms) })
    }
}
