//! Finds a project's virtual environment, and reads it without running anything that is in it.
//!
//! It is among the project's files, so its `python` and its `.pth` files can't be trusted outside the sandbox.

use std::path::{Path, PathBuf};

use nxlab_core::error::{Error, Result};

use super::UsersPython;
use crate::language::install::subfolders;

const FOLDER_NAMES: [&str; 3] = [".venv", "venv", "env"];
const SETTINGS_FILE: &str = "pyvenv.cfg";

/// Returns the environment that holds `file`, or else the nearest beside it. It looks no further up than `limit`.
pub fn find_venv(file: &Path, limit: &Path) -> Option<PathBuf> {
    let is_a_venv = |folder: &Path| folder.join(SETTINGS_FILE).is_file();
    if let Some(holder) = file.ancestors().find(|folder| is_a_venv(folder)) {
        return Some(holder.to_owned());
    }
    let folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(limit));
    folders.flat_map(|folder| FOLDER_NAMES.map(|name| folder.join(name))).find(|folder| is_a_venv(folder))
}

impl UsersPython {
    pub(in crate::language) fn of_venv(venv: &Path) -> Result<Self> {
        let settings = std::fs::read_to_string(venv.join(SETTINGS_FILE)).unwrap_or_default();
        let setting = |key: &str| {
            let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
            pairs.find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim())
        };
        let project = venv.parent().unwrap_or(venv);
        // nxlab's own cache, or a user's Pythons, may be in a home folder that holds an environment.
        let untrusted = if dirs::home_dir().as_deref() == Some(project) { venv } else { project };
        let programs = [venv.join("bin/python")].into_iter().chain(setting("executable").map(PathBuf::from));
        let mut programs = programs.filter_map(|program| program.canonicalize().ok());
        let Some(base) = programs.find(|program| !program.starts_with(untrusted)) else {
            let cause = "the Python of this virtual environment is gone, or is inside the project";
            return Err(Error::input(venv.display(), cause, "make it again, or name an interpreter with --python"));
        };
        let mut python = Self::examine(&base)?;
        let mut folders = Vec::new();
        for packages in subfolders(&venv.join("lib")).into_iter().map(|folder| folder.join("site-packages")) {
            let packages = packages.canonicalize().unwrap_or(packages);
            folders.push(packages.clone());
            folders.extend(listed_folders(&packages));
        }
        if setting("include-system-site-packages") == Some("true") {
            folders.append(&mut python.package_folders);
        }
        python.package_folders = folders;
        Ok(python)
    }
}

/// Returns the folders that the `.pth` files name, as those of editable installs do. Their lines of code are skipped.
fn listed_folders(packages: &Path) -> Vec<PathBuf> {
    let files = packages.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut folders = Vec::new();
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "pth")) {
        let text = std::fs::read_to_string(file).unwrap_or_default();
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        folders.extend(lines.filter_map(|line| packages.join(line).canonicalize().ok()));
    }
    folders.sort();
    folders
}
