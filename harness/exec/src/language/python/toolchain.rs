//! CPython natively, and the Wasm component that componentize-py builds round the driver.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::Event;
use nxlab_core::files::write_whole;

use crate::language::Toolchain;
use crate::language::install::{self, Installer};
use crate::language::script::{self, Engine, NativeInterpreter, WasmInterpreter};
use crate::language::tool::{Installation, Tool, ToolchainSearch, output_of};

const DRIVER: [(&str, &str); 19] = driver_files!["python":
    "built_arguments.py", "objects.py", "project.py", "tracing.py",
    "wire.py", "described.py", "coroutines.py", "calls.py", "equal_values.py", "digests.py", "marshalled.py",
    "pinned.py", "runner.py", "forking.py", "native.py", "wasm.py", "driver.wit", "hash_seed.wat", "requirements.txt"];
const COMPONENT: &str = "python.wasm";
/// numpy would otherwise start a thread for each core, and reserve memory for each.
const VARIABLES: &[(&str, &str)] = &[("PYTHONHASHSEED", "0"), ("OMP_NUM_THREADS", "1"), ("OPENBLAS_NUM_THREADS", "1")];
const SPARE_BYTES: u64 = 20 << 20;
/// Importing a package such as numpy or sympy should not use up a version's own memory.
const SPARE_BYTES_WITH_PACKAGES: u64 = 128 << 20;
/// `int | None`, which prompts show, needs 3.10.
const INTRODUCE: &str = "import sys; assert sys.version_info >= (3, 10); \
    print(sys.version.split()[0], sys._base_executable, sys.base_prefix, sep='\\n')";

pub const CPYTHON: Tool = Tool {
    name: "python",
    title: "Python",
    pinned_release: "3.14.0",
    candidates,
    examine: |python| script::examine(Command::new(python).args(["-I", "-c", INTRODUCE])),
    // `python-gil` picks the build that has the GIL.
    packages: |release| vec![format!("python={release}"), "python-gil".to_owned(), "pip".to_owned()],
    official_installer: None,
    advice: |release| format!("put Python {release} on PATH"),
};

pub const ENGINE: Engine = Engine { package: "componentize-py", release: "0.25.1", title: "CPython", installer: "pip" };

fn candidates(prefixes: Vec<PathBuf>) -> Vec<PathBuf> {
    let installed_by_nxlab = prefixes.iter().map(|prefix| prefix.join("bin/python3"));
    let on_path = ["python3.14", "python3"].into_iter().flat_map(which::which);
    installed_by_nxlab.chain(on_path).collect()
}

pub fn toolchain(python: Installation, search: ToolchainSearch) -> Result<Toolchain> {
    let guest = if search.needs_wasm { Some(wasm_interpreter(&python, search)?) } else { None };
    Ok(Toolchain::Scripts(native_interpreter(&python.program, &python.prefix, &[])?, guest))
}

/// `prefix` holds the standard library. Versions can also import from `package_folders`.
pub(super) fn native_interpreter(
    program: &Path,
    prefix: &Path,
    package_folders: &[PathBuf],
) -> Result<NativeInterpreter> {
    let driver = script::driver_folder(&DRIVER)?;
    // This also leaves the driver's bytecode, which the sandbox can't write. Some builds lack the `ctypes` that a fork
    // needs.
    let imported = output_of(
        Command::new(program).args(["-E", "-S", "-c", "import calls, tracing, forking"]).current_dir(&driver),
    );
    let libraries = script::SharedLibraries::of(program, &extension_modules(prefix));
    // It loads no site-packages of its own accord, writes no bytecode, and uses UTF-8 in any locale.
    let mut arguments = Vec::from(["-S", "-B", "-Xutf8", "-Wignore"].map(OsString::from));
    arguments.push(driver.join("native.py").into());
    arguments.extend(package_folders.iter().map(OsString::from));
    let mut readable = vec![prefix.join("lib"), prefix.join("share/zoneinfo"), driver];
    readable.extend_from_slice(package_folders);
    readable.extend(libraries.files);
    Ok(NativeInterpreter {
        idle_arguments: &["-S", "-B", "-c", "pass"],
        library_path: libraries.search_path,
        program: program.to_owned(),
        arguments_in_a_project: Some(arguments.clone()),
        arguments,
        variables: VARIABLES,
        readable,
        spare_bytes: if package_folders.is_empty() { SPARE_BYTES } else { SPARE_BYTES_WITH_PACKAGES },
        aborts_when_full: false,
        can_fork: imported.is_some(),
        takes_several_batches: false,
    })
}

/// Lists the parts of the standard library that are shared libraries, such as `zlib`.
fn extension_modules(prefix: &Path) -> Vec<PathBuf> {
    let releases = install::subfolders(&prefix.join("lib"));
    let entries = releases.iter().flat_map(|folder| folder.join("lib-dynload").read_dir()).flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|ending| ending == "so")).collect()
}

pub(super) fn wasm_interpreter(python: &Installation, search: ToolchainSearch) -> Result<WasmInterpreter> {
    let driver = script::driver_folder(&DRIVER)?;
    Ok(WasmInterpreter::Component(component(python, &driver, search)?))
}

/// Returns the path of the Wasm component, which it builds if need be.
fn component(python: &Installation, driver: &Path, search: ToolchainSearch) -> Result<PathBuf> {
    let tool = ENGINE.fetch(search, |folder| {
        let mut pip = Command::new(&python.program);
        pip.args(["-I", "-m", "pip", "install", "--require-hashes", "--no-deps", "--target"]).arg(folder);
        pip.arg("--requirement").arg(driver.join("requirements.txt"));
        Ok(pip)
    })?;
    let folder = driver.join("component");
    if install::is_finished(&folder) {
        return Ok(folder.join(COMPONENT));
    }
    let turn = Installer::wait_for_turn()?;
    (search.listener)(Event::Notice("building CPython for Wasm, once"));
    if !turn.fill(&folder, || componentize(python, &tool, &folder))? {
        let fault = format!("componentize-py could not build CPython for Wasm (see {})", turn.log_path.display());
        let advice = format!("remove {} and run again, or pass `--substrates native`", tool.display());
        return Err(Error::lab(fault, advice));
    }
    Ok(folder.join(COMPONENT))
}

/// Writes the driver into `folder`, and returns the command that builds the component there.
fn componentize(python: &Installation, tool: &Path, folder: &Path) -> Result<Command> {
    for (name, content) in DRIVER {
        if let Some(stem) = name.strip_suffix(".wat") {
            let library = wat::parse_str(content).doing("assemble the driver")?;
            write_whole(&folder.join(format!("{stem}.abi3.so")), library)?;
        } else {
            write_whole(&folder.join(name), content)?;
        }
    }
    let mut command = Command::new(&python.program);
    command.current_dir(folder);
    // With the user's environment, it would build in the packages of their virtual one.
    command.env_clear();
    for variable in ["TMPDIR", script::SEARCH_PATH_VARIABLE] {
        if let Some(value) = std::env::var_os(variable) {
            command.env(variable, value);
        }
    }
    command.env("PYTHONPATH", tool).env("PATH", "");
    command.args(["-S", "-c", "import componentize_py; componentize_py.script()"]);
    command.args(["--wit-path", "driver.wit", "--world", "driver", "--world-module", "driver"]);
    command.args(["componentize", "--stub-wasi", "wasm", "--output", COMPONENT]);
    Ok(command)
}
