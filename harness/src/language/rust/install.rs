//! Installs a guest toolchain into nxlab's cache, with whichever installer the machine has.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::toolchain::WASM_TARGET;
use crate::error::{Doing, Result};
use crate::event::{Event, Listener};
use crate::files::{create_folder, open_for_appending, write_whole};
use crate::sandbox::ProcessGroup;

const INSTALLERS: [&str; 4] = ["rustup", "micromamba", "mamba", "conda"];
/// A conda prefix can't be moved into place, so this file marks a whole one.
const FINISHED: &str = "nxlab-finished";

pub fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let mut found: Vec<PathBuf> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    found.sort();
    found
}

/// The sysroots of the installations under `home` that were completed.
pub fn finished(home: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let whole = subfolders(home).into_iter().filter(|prefix| prefix.join(FINISHED).exists());
    whole.flat_map(|prefix| subfolders(&prefix.join("toolchains")).into_iter().chain([prefix]))
}

/// Tries each installer until `is_there`. Returns what to tell the user should it still be missing.
pub fn install(release: &str, home: &Path, is_there: impl Fn() -> bool, listener: Listener) -> Result<String> {
    let log_path = home.join("install.log");
    let log = open_for_appending(&log_path)?;
    // Another nxlab may be installing the same release.
    log.lock().on_file("lock", &log_path)?;
    let mut report = format!("none of {} is on PATH", INSTALLERS.join(", "));
    for installer in INSTALLERS.into_iter().filter(|installer| which::which(installer).is_ok()) {
        if is_there() {
            break;
        }
        let prefix = home.join(format!("rust-{release}-{installer}"));
        listener(Event::Notice(&format!("installing Rust {release} with {installer} into {}", prefix.display())));
        let _ = fs::remove_dir_all(&prefix);
        let group = ProcessGroup::new()?;
        let mut command = installation(installer, release, &prefix)?;
        let output = || open_for_appending(&log_path);
        command.process_group(group.id()).stdin(Stdio::null()).stdout(output()?).stderr(output()?);
        if command.status().is_ok_and(|status| status.success()) {
            write_whole(&prefix.join(FINISHED), "")?;
        } else {
            listener(Event::Notice(&format!("{installer} could not install it")));
            let _ = fs::remove_dir_all(&prefix);
        }
        report = format!("installing it failed (see {})", log_path.display());
    }
    Ok(report)
}

fn installation(installer: &str, release: &str, prefix: &Path) -> Result<Command> {
    let mut command = Command::new(installer);
    if installer == "rustup" {
        create_folder(prefix)?;
        command.env("RUSTUP_HOME", prefix).args([
            "toolchain",
            "install",
            release,
            "--profile=minimal",
            "--no-self-update",
            "--target",
            WASM_TARGET,
        ]);
    } else {
        command.args(["create", "--yes", "--override-channels", "--channel=conda-forge", "--prefix"]).arg(prefix);
        command.args([format!("rust={release}"), format!("rust-std-{WASM_TARGET}={release}")]);
    }
    Ok(command)
}
