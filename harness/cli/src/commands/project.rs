//! The flags that say where a user's files live.

use std::path::PathBuf;

use nxlab_exec::language::ProjectOptions;

#[derive(clap::Args)]
pub struct ProjectFlags {
    /// The folder that the files import from. Repeat it for files in several [default: found from each file's path]
    #[arg(long, value_name = "DIR")]
    root: Vec<PathBuf>,
    /// The Python whose packages the files may import [default: the project's virtual environment]
    #[arg(long, value_name = "PROGRAM")]
    python: Option<PathBuf>,
}

impl ProjectFlags {
    pub fn options(&self) -> ProjectOptions {
        ProjectOptions { roots: self.root.clone(), python: self.python.clone() }
    }
}
