//! node natively, and the QuickJS module that npm serves.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::{create_folder, sha256};

use crate::language::Toolchain;
use crate::language::install::{self, Installer};
use crate::language::script::{self, Engine, NativeInterpreter, WasmInterpreter};
use crate::language::tool::{Installation, Tool, ToolchainSearch};

const DRIVER: [(&str, &str); 9] = driver_files!["javascript":
    "wire.js", "described.js", "calls.js", "objects.js", "runner.js", "project.js", "tracing.js", "native.js", "wasm.js"];
const MODULE: &str = "node_modules/quickjs-wasi/quickjs.wasm";
const MODULE_SHA256: &str = "4dc2ff0d041a35fa89e2b08158c4fd4b625aafd134a297eb8da33a99f776ee21";
/// Debian keeps some of node's own modules here, rather than in the program.
const DEBIAN_BUILT_INS: &str = "share/nodejs";
const SCRIPT: &str = "driver.cjs";
const SNAPSHOT: &str = "driver.blob";
/// The driver needs `isWellFormed`, from node 20. The last line covers the processor, which a snapshot depends on.
const INTRODUCE: &str = "''.isWellFormed(); \
    [process.versions.node, process.execPath, path.join(process.execPath, '../..'), v8.cachedDataVersionTag()].join('\\n')";
/// These cap a version's memory, allow no helper threads, and pin the seeds.
const FLAGS: [&str; 5] = ["--max-old-space-size=256", ONE_THREAD, SMALL_POOL, "--hash-seed=1", "--random-seed=1"];
const ONE_THREAD: &str = "--single-threaded";
const SMALL_POOL: &str = "--v8-pool-size=1";
/// node strips TypeScript's types in Wasm, whose usual guard pages would not fit in the sandbox's address space.
const PROJECT_FLAGS: [&str; 2] = ["--disable-wasm-trap-handler", "--no-warnings"];
/// This is the first release with the loader's hooks that project.js uses.
const FIRST_RELEASE_FOR_PROJECTS: [u32; 2] = [22, 15];
const VARIABLES: &[(&str, &str)] = &[("OPENSSL_CONF", ""), ("TZ", "UTC")];

pub const NODE: Tool = Tool {
    name: "node",
    title: "node",
    pinned_release: "24.16.0",
    candidates: |prefixes| prefixes.iter().map(|prefix| prefix.join("bin/node")).chain(which::which("node")).collect(),
    examine: |node| script::examine(Command::new(node).args(["--print", INTRODUCE])),
    packages: |release| vec![format!("nodejs={release}")],
    official_installer: None,
    advice: |release| format!("put node {release} on PATH"),
};

pub const ENGINE: Engine = Engine { package: "quickjs-wasi", release: "3.7.1", title: "QuickJS", installer: "npm" };

pub fn toolchain(node: Installation, search: ToolchainSearch) -> Result<Toolchain> {
    let [shared @ .., project, tracing, native, wasm] = DRIVER.map(|(_, content)| content);
    let shared = shared.concat();
    let driver = script::driver_folder(&[(SCRIPT, &format!("{shared}{project}{tracing}{native}"))])?;
    let mut guest = None;
    if search.needs_wasm {
        let wasm_driver = format!("(() => {{{shared}{wasm}}})()");
        guest = Some(WasmInterpreter::QuickJs(quickjs_module(&node, search)?, wasm_driver));
    }
    let mut arguments = Vec::from(FLAGS.map(OsString::from));
    let release: Vec<u32> = node.release.split('.').filter_map(|number| number.parse().ok()).collect();
    // A snapshot lacks node's loader of modules.
    let in_a_project = [&arguments[..], &PROJECT_FLAGS.map(OsString::from), &[driver.join(SCRIPT).into()]].concat();
    arguments.extend(entry_point(&node, &driver)?);
    let libraries = script::SharedLibraries::of(&node.program, &[]);
    let mut readable = vec![node.prefix.join("lib"), node.prefix.join(DEBIAN_BUILT_INS), driver];
    readable.extend(libraries.files);
    let interpreter = NativeInterpreter {
        idle_arguments: &[ONE_THREAD, SMALL_POOL, "--eval=0"],
        library_path: libraries.search_path,
        arguments_in_a_project: (release[..] >= FIRST_RELEASE_FOR_PROJECTS[..]).then_some(in_a_project),
        arguments,
        variables: VARIABLES,
        readable,
        // V8 maps its code and its young generation apart from the heap that the flag caps.
        spare_bytes: 768 << 20,
        aborts_when_full: true,
        can_fork: false,
        takes_several_batches: true,
        program: node.program,
    };
    Ok(Toolchain::Scripts(interpreter, guest))
}

/// Returns the arguments that start the driver.
///
/// node starts in half the time from a snapshot of itself with the driver loaded. Not every build can make one.
fn entry_point(node: &Installation, driver: &Path) -> Result<Vec<OsString>> {
    let folder = driver.join(&sha256(format!("{} {FLAGS:?}", node.identity))[..16]);
    let from_snapshot = vec!["--snapshot-blob".into(), folder.join(SNAPSHOT).into()];
    let take_snapshot = || {
        let mut command = Command::new(&node.program);
        command.env_clear().envs(VARIABLES.iter().copied()).args(FLAGS).args(&from_snapshot);
        command.arg("--build-snapshot").arg(driver.join(SCRIPT));
        create_folder(&folder)?;
        Ok(command)
    };
    let has_snapshot = install::is_finished(&folder) || Installer::wait_for_turn()?.fill(&folder, take_snapshot)?;
    Ok(if has_snapshot { from_snapshot } else { vec![driver.join(SCRIPT).into()] })
}

/// Returns the path of the QuickJS module, which it fetches if need be, once its hash is checked.
fn quickjs_module(node: &Installation, search: ToolchainSearch) -> Result<PathBuf> {
    let folder = ENGINE.fetch(search, |folder| npm_install(node, folder))?;
    let module = folder.join(MODULE);
    if std::fs::read(&module).is_ok_and(|bytes| sha256(bytes) == MODULE_SHA256) {
        return Ok(module);
    }
    let fault = format!("{} is not the QuickJS that nxlab pins: its SHA-256 differs", module.display());
    Err(Error::lab(fault, format!("remove {}, and run again to fetch it anew", folder.display())))
}

/// Returns the command that fetches QuickJS into `folder`. It prefers the npm that came with `node`.
fn npm_install(node: &Installation, folder: &Path) -> Result<Command> {
    create_folder(folder)?;
    let mut search_path = vec![node.prefix.join("bin")];
    search_path.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
    let mut npm = Command::new("npm");
    npm.env("PATH", std::env::join_paths(search_path).doing("find npm")?);
    npm.args(["install", "--ignore-scripts", "--no-audit", "--no-save", "--prefix"]).arg(folder);
    npm.arg(format!("{}@{}", ENGINE.package, ENGINE.release));
    Ok(npm)
}
