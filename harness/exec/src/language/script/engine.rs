//! Fetches the package that runs an interpreted language on Wasm.

use std::path::{Path, PathBuf};
use std::process::Command;

use nxlab_core::error::{Error, Result};
use nxlab_core::event::Event;

use crate::language::install::{self, Installer};
use crate::language::tool::ToolchainSearch;

/// The package that a [`WasmInterpreter`](super::WasmInterpreter) comes from.
pub struct Engine {
    pub package: &'static str,
    pub release: &'static str,
    pub title: &'static str,
    /// The program that fetches it, such as `pip`.
    pub installer: &'static str,
}

impl Engine {
    /// Returns its folder, if it has been fetched.
    pub fn installed(&self) -> Result<Option<PathBuf>> {
        let folder = self.folder()?;
        Ok(install::is_finished(&folder).then_some(folder))
    }

    /// Returns its folder. If it isn't there yet, the command that `command` makes for that folder fetches it.
    pub(in crate::language) fn fetch(
        &self,
        search: ToolchainSearch,
        command: impl FnOnce(&Path) -> Result<Command>,
    ) -> Result<PathBuf> {
        let folder = self.folder()?;
        if install::is_finished(&folder) {
            return Ok(folder);
        }
        if !search.may_install {
            return Err(self.missing("--no-install forbids fetching it", "run once without --no-install"));
        }
        let turn = Installer::wait_for_turn()?;
        // Another nxlab may have fetched it while this one waited.
        if install::is_finished(&folder) {
            return Ok(folder);
        }
        let Self { package, release, installer, .. } = self;
        let notice = format!("fetching {package} {release} with {installer} into {}", folder.display());
        (search.listener)(Event::Notice(&notice));
        if !turn.fill(&folder, || command(&folder))? {
            let reason = format!("fetching it failed (see {})", turn.log_path.display());
            return Err(self.missing(&reason, &format!("check that {installer} works here")));
        }
        Ok(folder)
    }

    fn folder(&self) -> Result<PathBuf> {
        Ok(install::home()?.join(format!("{}-{}", self.package, self.release)))
    }

    fn missing(&self, reason: &str, advice: &str) -> Error {
        let fault = format!("{} on Wasm needs {} {}, and {reason}", self.title, self.package, self.release);
        Error::lab(fault, format!("{advice}, or pass `--substrates native`"))
    }
}
