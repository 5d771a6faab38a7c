//! Installs toolchains and engines into nxlab's cache, with the machine's own installers and their settings.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use nxlab_core::error::{Doing, Result};
use nxlab_core::files::{cache_folder, open_for_appending, write_whole};

use crate::sandbox::ProcessGroup;

/// A conda prefix can't be moved into place, so this file marks a whole one.
const FINISHED: &str = "nxlab-finished";

/// Returns the folder that nxlab installs into.
pub fn home() -> Result<PathBuf> {
    Ok(cache_folder()?.join("toolchains"))
}

/// Returns the entries of a folder in order, or none if it can't be read.
pub fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = folder.read_dir() else {
        return Vec::new();
    };
    let mut found: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    found.sort();
    found
}

pub fn is_finished(folder: &Path) -> bool {
    folder.join(FINISHED).exists()
}

/// The right to install. Another nxlab may be installing the same thing, so look again once you have it.
pub struct Installer {
    pub log_path: PathBuf,
    _lock: File,
}

impl Installer {
    pub fn wait_for_turn() -> Result<Self> {
        let log_path = home()?.join("install.log");
        let log = open_for_appending(&log_path)?;
        log.lock().on_file("lock", &log_path)?;
        Ok(Self { log_path, _lock: log })
    }

    /// Fills `folder` with the command that `prepare` gives, and returns whether the folder is now whole.
    /// If the command fails, nothing is left of the folder.
    ///
    /// A whole folder is left as it is, since another run may be using it, and it may not be possible to fetch it
    /// again.
    pub fn fill(&self, folder: &Path, prepare: impl FnOnce() -> Result<Command>) -> Result<bool> {
        if is_finished(folder) {
            return Ok(true);
        }
        let _ = fs::remove_dir_all(folder);
        let mut command = prepare()?;
        let group = ProcessGroup::new()?;
        command.process_group(group.id());
        command.stdin(Stdio::null());
        command.stdout(open_for_appending(&self.log_path)?);
        command.stderr(open_for_appending(&self.log_path)?);
        if command.status().is_ok_and(|status| status.success()) {
            write_whole(&folder.join(FINISHED), "")?;
        } else {
            let _ = fs::remove_dir_all(folder);
        }
        Ok(is_finished(folder))
    }
}
