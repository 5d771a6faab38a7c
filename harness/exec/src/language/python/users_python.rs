//! The interpreter that `--python` names, and the packages that it can import.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use nxlab_core::error::{Doing, Error, Result};
use serde::Deserialize;

use super::toolchain::{CPYTHON, native_interpreter, wasm_interpreter};
use crate::language::tool::{ToolchainSearch, output_of};
use crate::language::{NativeInterpreter, Toolchain};

/// The folders that `site` adds are those after the standard library's last, which holds its compiled modules.
const INTRODUCE: &str = "
import sys
sys.path = [folder for folder in sys.path if folder]
import importlib.metadata, json, os
assert sys.version_info >= (3, 10) and sys.implementation.name == 'cpython'
standard = max(index for index, folder in enumerate(sys.path) if folder.endswith('lib-dynload'))
print(json.dumps({
    'release': sys.version.split()[0],
    'program': os.path.realpath(sys._base_executable),
    'prefix': sys.base_prefix,
    'package_folders': [folder for folder in sys.path[standard + 1:] if os.path.exists(folder)],
    'packages': {found.name: found.version for found in reversed([*importlib.metadata.distributions()]) if found.name},
}))
";

#[derive(Clone, Deserialize)]
pub struct UsersPython {
    /// This is absolute, with its links as they are, since a virtual environment is known by the link.
    #[serde(skip)]
    pub path: PathBuf,
    pub release: String,
    /// The release of each installed package, by its name.
    pub packages: BTreeMap<String, String>,
    pub(in crate::language) program: PathBuf,
    prefix: PathBuf,
    pub(in crate::language) package_folders: Vec<PathBuf>,
}

impl UsersPython {
    /// `given` is a program, a name on `PATH`, or the folder of a virtual environment.
    pub fn examine(given: &Path) -> Result<Self> {
        let refuse = |cause| Error::input(given.display(), cause, "give --python a program such as .venv/bin/python");
        let program = if given.is_dir() { given.join("bin/python") } else { given.to_owned() };
        let program = which::which(program).map_err(|_| refuse("there is no such program"))?;
        let path = std::path::absolute(&program).on_file("find", &program)?;
        // Versions get none of the user's variables, so `PYTHONPATH` must not count here either.
        let printed = output_of(Command::new(&path).args(["-E", "-c", INTRODUCE])).unwrap_or_default();
        let python = serde_json::from_str(printed.lines().last().unwrap_or_default());
        let python: Self = python.map_err(|_| refuse("this is not CPython 3.10 or later"))?;
        Ok(Self { path, ..python })
    }

    /// Wasm keeps the pinned release, and has none of the packages.
    pub(crate) fn toolchain(&self, search: ToolchainSearch) -> Result<Toolchain> {
        let mut guest = None;
        if search.needs_wasm {
            let pinned = CPYTHON.find(CPYTHON.pinned_release, search)?;
            guest = Some(wasm_interpreter(&pinned, search)?);
        }
        Ok(Toolchain::Scripts(self.interpreter()?, guest))
    }

    pub(in crate::language) fn interpreter(&self) -> Result<NativeInterpreter> {
        native_interpreter(&self.program, &self.prefix, &self.package_folders)
    }
}
