//! Finds the rustc that builds versions. It is pinned, because a release can change a verdict.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::install;
use crate::error::{Error, Result};
use crate::event::{Event, Listener};
use crate::files::cache_folder;

pub const PINNED_RELEASE: &str = "1.96.0";
pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// Where a system's C compiler, which links for a toolchain without one, keeps its parts.
const SYSTEM_LINKER: [&str; 3] = ["/usr/bin", "/bin", "/usr/libexec"];

pub struct Toolchain {
    /// Such as `1.96.0`.
    pub release: String,
    /// All of `rustc -vV`.
    pub identity: String,
    sysroot: PathBuf,
}

impl Toolchain {
    /// Looks for `release` among those installed, then installs it, and failing that settles for another and says so.
    pub fn find(release: &str, needs_wasm: bool, may_install: bool, listener: Listener) -> Result<Self> {
        let home = cache_folder()?.join("toolchains");
        let installed =
            || candidates(&home).filter_map(|rustc| Self::at(&rustc)).filter(|found| !needs_wasm || found.has_wasm());
        let exact = || installed().find(|found| found.release == release);
        if let Some(found) = exact() {
            return Ok(found);
        }
        let tried = if may_install {
            install::install(release, &home, || exact().is_some(), listener)?
        } else {
            "--no-install forbids installing it".to_owned()
        };
        if let Some(found) = exact() {
            return Ok(found);
        }
        let wanted = format!("Rust {release}{}", if needs_wasm { " with the Wasm target" } else { "" });
        let other = installed().next().ok_or_else(|| {
            Error::lab(
                format!("there is no {wanted} here, and {tried}"),
                format!("run `rustup toolchain install {release} --target {WASM_TARGET}`, or put micromamba on PATH and let nxlab install it"),
            )
        })?;
        listener(Event::Warning(&format!(
            "there is no {wanted} here, and {tried}. Using Rust {}, whose verdicts may differ.",
            other.release
        )));
        Ok(other)
    }

    fn at(rustc: &Path) -> Option<Self> {
        let ask = |question: &str| {
            let output = Command::new(rustc).arg(question).env("RUSTUP_AUTO_INSTALL", "0").output().ok()?;
            String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
        };
        let identity = ask("-vV")?;
        let release = identity.lines().find_map(|line| line.strip_prefix("release: "))?.to_owned();
        Some(Self { release, identity, sysroot: ask("--print=sysroot")?.trim_end().into() })
    }

    fn has_wasm(&self) -> bool {
        self.sysroot.join("lib/rustlib").join(WASM_TARGET).join("lib").is_dir()
    }

    pub fn rustc(&self) -> PathBuf {
        self.sysroot.join("bin/rustc")
    }

    /// conda-forge's Rust comes with its own.
    pub fn linker(&self) -> Option<PathBuf> {
        Some(self.sysroot.join(format!("bin/{}-conda-linux-gnu-cc", std::env::consts::ARCH)))
            .filter(|linker| linker.exists())
    }

    pub fn search_path(&self) -> OsString {
        let mut path = self.sysroot.join("bin").into_os_string();
        path.push(":/usr/bin:/bin");
        path
    }

    /// What the compiler may read and execute, besides the system's libraries.
    pub fn folders(&self) -> Vec<PathBuf> {
        let system = SYSTEM_LINKER.iter().filter(|_| self.linker().is_none()).map(PathBuf::from);
        system.chain([self.sysroot.clone()]).collect()
    }
}

/// Every rustc to consider: nxlab's own, the one on PATH, then rustup's.
fn candidates(home: &Path) -> impl Iterator<Item = PathBuf> {
    let rustup_home =
        std::env::var_os("RUSTUP_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".rustup")));
    let in_rustup = rustup_home.into_iter().flat_map(|folder| install::subfolders(&folder.join("toolchains")));
    let rustc_in = |sysroot: PathBuf| sysroot.join("bin/rustc");
    install::finished(home).map(rustc_in).chain(which::which("rustc")).chain(in_rustup.map(rustc_in))
}
