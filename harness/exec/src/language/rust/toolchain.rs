//! The rustc that builds versions, and where its parts are.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use nxlab_core::error::Result;
use nxlab_core::files::create_folder;

use crate::language::install::subfolders;
use crate::language::tool::{Installation, OfficialInstaller, Tool, output_of};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// Where a system's C compiler, which links for a toolchain without one, keeps its parts.
const SYSTEM_LINKER: [&str; 3] = ["/usr/bin", "/bin", "/usr/libexec"];

pub const RUSTC: Tool = Tool {
    name: "rust",
    title: "Rust",
    pinned_release: "1.96.0",
    candidates,
    examine,
    packages: |release| vec![format!("rust={release}"), format!("rust-std-{WASM_TARGET}={release}")],
    official_installer: Some(OfficialInstaller { name: "rustup", command: rustup }),
    advice: |release| format!("run `rustup toolchain install {release} --target {WASM_TARGET}`"),
};

/// Lists the compilers that nxlab installed into `prefixes`, then the one on PATH, then rustup's.
fn candidates(prefixes: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut compilers = Vec::new();
    for prefix in prefixes {
        // Either rustup or conda may have filled the folder.
        compilers.extend(compilers_in_rustup_home(&prefix));
        compilers.push(prefix.join("bin/rustc"));
    }
    compilers.extend(which::which("rustc"));
    if let Some(home) = rustup_home() {
        compilers.extend(compilers_in_rustup_home(&home));
    }
    compilers
}

fn rustup_home() -> Option<PathBuf> {
    match std::env::var_os("RUSTUP_HOME") {
        Some(home) => Some(PathBuf::from(home)),
        None => Some(dirs::home_dir()?.join(".rustup")),
    }
}

fn compilers_in_rustup_home(home: &Path) -> Vec<PathBuf> {
    subfolders(&home.join("toolchains")).into_iter().map(|sysroot| sysroot.join("bin/rustc")).collect()
}

fn examine(rustc: &Path) -> Option<Installation> {
    let ask = |flag: &str| output_of(Command::new(rustc).arg(flag).env("RUSTUP_AUTO_INSTALL", "0"));
    let identity = ask("-vV")?;
    let prefix = PathBuf::from(ask("--print=sysroot")?.trim_end());
    Some(Installation {
        release: identity.lines().find_map(|line| line.strip_prefix("release: "))?.to_owned(),
        identity,
        program: prefix.join("bin/rustc"),
        lacks_wasm_target: !prefix.join("lib/rustlib").join(WASM_TARGET).join("lib").is_dir(),
        prefix,
    })
}

/// The command that installs `release` into `prefix`.
fn rustup(release: &str, prefix: &Path) -> Result<Command> {
    create_folder(prefix)?;
    let mut command = Command::new("rustup");
    command.env("RUSTUP_HOME", prefix).args(["toolchain", "install", release]);
    command.args(["--profile=minimal", "--no-self-update", "--target", WASM_TARGET]);
    Ok(command)
}

/// conda-forge's Rust comes with a linker, and rustup's doesn't.
pub fn bundled_linker(rustc: &Installation) -> Option<PathBuf> {
    let linker = rustc.prefix.join(format!("bin/{}-conda-linux-gnu-cc", std::env::consts::ARCH));
    linker.exists().then_some(linker)
}

/// The PATH that the compiler runs with.
pub fn search_path(rustc: &Installation) -> OsString {
    let mut path = rustc.prefix.join("bin").into_os_string();
    path.push(":/usr/bin:/bin");
    path
}

/// What the compiler may read and execute, besides the system's libraries.
pub fn readable_folders(rustc: &Installation) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    if bundled_linker(rustc).is_none() {
        folders.extend(SYSTEM_LINKER.map(PathBuf::from));
    }
    folders.push(rustc.prefix.clone());
    folders
}
