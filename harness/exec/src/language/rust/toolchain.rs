//! The rustc that builds versions, and where its parts are.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use nxlab_core::error::Result;
use nxlab_core::files::create_folder;

use crate::language::install::subfolders;
use crate::language::tool::{Installation, OwnInstaller, Tool, output_of};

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
    own_installer: Some(OwnInstaller { name: "rustup", command: rustup }),
    advice: |release| format!("run `rustup toolchain install {release} --target {WASM_TARGET}`"),
};

/// nxlab's own, the one on PATH, then rustup's.
fn candidates(own: Vec<PathBuf>) -> Vec<PathBuf> {
    let rustup_home =
        std::env::var_os("RUSTUP_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".rustup")));
    let sysroots_in = |rustup_home: &PathBuf| subfolders(&rustup_home.join("toolchains"));
    let own = own.into_iter().flat_map(|prefix| sysroots_in(&prefix).into_iter().chain([prefix]));
    let rustc_in = |sysroot: PathBuf| sysroot.join("bin/rustc");
    own.map(rustc_in)
        .chain(which::which("rustc"))
        .chain(rustup_home.iter().flat_map(sysroots_in).map(rustc_in))
        .collect()
}

fn examine(rustc: &Path) -> Option<Installation> {
    let ask = |question: &str| output_of(Command::new(rustc).arg(question).env("RUSTUP_AUTO_INSTALL", "0"));
    let (identity, prefix) = (ask("-vV")?, PathBuf::from(ask("--print=sysroot")?.trim_end()));
    Some(Installation {
        release: identity.lines().find_map(|line| line.strip_prefix("release: "))?.to_owned(),
        identity,
        program: prefix.join("bin/rustc"),
        lacks_wasm_target: !prefix.join("lib/rustlib").join(WASM_TARGET).join("lib").is_dir(),
        prefix,
    })
}

fn rustup(release: &str, prefix: &Path) -> Result<Command> {
    create_folder(prefix)?;
    let mut command = Command::new("rustup");
    command.env("RUSTUP_HOME", prefix).args(["toolchain", "install", release]);
    command.args(["--profile=minimal", "--no-self-update", "--target", WASM_TARGET]);
    Ok(command)
}

/// conda-forge's Rust comes with its own.
pub fn linker(rustc: &Installation) -> Option<PathBuf> {
    Some(rustc.prefix.join(format!("bin/{}-conda-linux-gnu-cc", std::env::consts::ARCH)))
        .filter(|linker| linker.exists())
}

pub fn search_path(rustc: &Installation) -> OsString {
    let mut path = rustc.prefix.join("bin").into_os_string();
    path.push(":/usr/bin:/bin");
    path
}

/// What the compiler may read and execute, besides the system's libraries.
pub fn folders(rustc: &Installation) -> Vec<PathBuf> {
    let system = SYSTEM_LINKER.iter().filter(|_| linker(rustc).is_none()).map(PathBuf::from);
    system.chain([rustc.prefix.clone()]).collect()
}
