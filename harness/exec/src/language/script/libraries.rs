//! Finds the shared libraries that an interpreter loads. Nix, Spack and environment modules keep those apart from it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use itertools::Itertools;

use crate::language::tool::output_of;

pub const SEARCH_PATH_VARIABLE: &str = "LD_LIBRARY_PATH";

pub struct SharedLibraries {
    /// These are files rather than folders, since a folder on the search path may hold anything.
    /// Those in the system's folders are listed too, since they may be links to somewhere else.
    pub files: Vec<PathBuf>,
    /// This is as much of the user's search path as leads to those files.
    pub search_path: Option<OsString>,
}

impl SharedLibraries {
    /// Asks the dynamic loader, as `ldd` does. `modules` are libraries that the program may load later.
    pub fn of(program: &Path, modules: &[PathBuf]) -> Self {
        let mut loader = Command::new(program);
        // A static program has no loader to stop it, and only prints its version.
        loader.arg("--version").stdin(Stdio::null()).env("LD_TRACE_LOADED_OBJECTS", "1");
        loader.env("LD_PRELOAD", std::env::join_paths(modules).unwrap_or_default());
        let listing = output_of(&mut loader).unwrap_or_default();
        let files = listing.lines().filter_map(path_in).filter(|file| !modules.contains(file)).collect_vec();

        let users_path = std::env::var_os(SEARCH_PATH_VARIABLE).unwrap_or_default();
        let is_used = |folder: &PathBuf| files.iter().any(|file| file.parent() == Some(folder));
        let used_folders = std::env::split_paths(&users_path).filter(is_used);
        let search_path = std::env::join_paths(used_folders).ok().filter(|path| !path.is_empty());
        Self { files, search_path }
    }
}

/// A line is `NAME => PATH (ADDRESS)`, or for the loader itself `PATH (ADDRESS)`.
fn path_in(line: &str) -> Option<PathBuf> {
    let (entry, _address) = line.trim().rsplit_once(" (")?;
    let path = Path::new(entry.split_once(" => ").map_or(entry, |(_, path)| path));
    path.is_absolute().then(|| path.to_owned())
}
