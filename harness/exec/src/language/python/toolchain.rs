//! CPython natively, and the Wasm component that componentize-py builds round the driver.

use std::path::{Path, PathBuf};
use std::process::Command;

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::Event;
use nxlab_core::files::write_whole;

use crate::language::Toolchain;
use crate::language::install::{self, Installer};
use crate::language::script::{self, Engine, Guest, Interpreter};
use crate::language::tool::{Installation, Search, Tool, output_of};

const DRIVER: [(&str, &str); 8] = driver_files!["python":
    "wire.py", "pinned.py", "runner.py", "native.py", "wasm.py", "driver.wit", "hash_seed.wat", "requirements.txt"];
const COMPONENT: &str = "python.wasm";
/// `int | None`, which prompts show, needs 3.10.
const INTRODUCE: &str = "import sys; assert sys.version_info >= (3, 10); \
    print(sys.version.split()[0], sys._base_executable, sys.base_prefix, sep='\\n')";

pub const CPYTHON: Tool = Tool {
    name: "python",
    title: "Python",
    pinned_release: "3.14.0",
    candidates: |own| {
        let on_path = ["python3.14", "python3"].into_iter().flat_map(which::which);
        own.iter().map(|prefix| prefix.join("bin/python3")).chain(on_path).collect()
    },
    examine: |python| script::examine(Command::new(python).args(["-I", "-c", INTRODUCE])),
    // The build that has the GIL.
    packages: |release| vec![format!("python={release}"), "python-gil".to_owned(), "pip".to_owned()],
    own_installer: None,
    advice: |release| format!("put Python {release} on PATH"),
};

pub const ENGINE: Engine = Engine { package: "componentize-py", release: "0.25.1", title: "CPython", installer: "pip" };

pub fn toolchain(python: Installation, search: Search) -> Result<Toolchain> {
    let driver = script::driver_folder(&DRIVER)?;
    // This leaves the driver's bytecode, which the sandbox can't write. Without it a start only takes longer.
    output_of(Command::new(&python.program).args(["-E", "-S", "-c", "import runner"]).current_dir(&driver));
    let guest = search.needs_wasm.then(|| component(&python, &driver, search)).transpose()?;
    let interpreter = Interpreter {
        // No site-packages, no writing of bytecode, and UTF-8 in any locale.
        arguments: vec!["-S".into(), "-B".into(), "-Xutf8".into(), "-Wignore".into(), driver.join("native.py").into()],
        variables: &[("PYTHONHASHSEED", "0")],
        readable: vec![python.prefix.join("lib"), python.prefix.join("share/zoneinfo"), driver],
        spare_bytes: 16 << 20,
        aborts_when_full: false,
        program: python.program,
    };
    Ok(Toolchain::Scripts(interpreter, guest.map(Guest::Component)))
}

fn component(python: &Installation, driver: &Path, search: Search) -> Result<PathBuf> {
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
        return Err(Error::lab(
            fault,
            format!("remove {} and run again, or pass `--substrates native`", tool.display()),
        ));
    }
    Ok(folder.join(COMPONENT))
}

fn componentize(python: &Installation, tool: &Path, folder: &Path) -> Result<Command> {
    for (name, content) in DRIVER {
        match name.strip_suffix(".wat") {
            Some(stem) => write_whole(
                &folder.join(format!("{stem}.abi3.so")),
                wat::parse_str(content).doing("assemble the driver")?,
            )?,
            None => write_whole(&folder.join(name), content)?,
        }
    }
    let mut command = Command::new(&python.program);
    // With none of the user's environment, or it would build in the packages of their virtual one.
    command.current_dir(folder).env_clear().envs(std::env::var_os("TMPDIR").map(|folder| ("TMPDIR", folder)));
    command.env("PYTHONPATH", tool).env("PATH", "").args([
        "-S",
        "-c",
        "import componentize_py; componentize_py.script()",
    ]);
    command.args(["--wit-path", "driver.wit", "--world", "driver", "--world-module", "driver"]);
    command.args(["componentize", "--stub-wasi", "wasm", "--output", COMPONENT]);
    Ok(command)
}
