//! Asks git about a folder. It only reads.

use std::path::Path;
use std::process::Command;

use crate::event::{Event, Listener};

/// These arguments start a `git log`. Without them, a repository's settings could name programs for git to run.
pub const LOG: [&str; 4] = ["log", "--no-show-signature", "--no-ext-diff", "--no-textconv"];

/// This is usual in a container whose checkout was made outside it.
const DUBIOUS_OWNERSHIP: &str = "git refuses this repository for its \"dubious ownership\" \
    (if you trust it, name it with `git config --global --add safe.directory`)";

/// Returns the command that runs git in `folder`.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new("git");
    // A commit hook sets these, and they would point at another repository.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    command.env("GIT_NO_LAZY_FETCH", "1");
    command.args(["--no-optional-locks", "-c", "core.fsmonitor=false", "-C"]).arg(folder);
    command
}

/// Runs git in `folder`, and returns what it prints. The error says why there is no answer.
pub fn ask<'a>(folder: &Path, arguments: impl IntoIterator<Item = &'a str>) -> Result<Vec<u8>, &'static str> {
    let output = command(folder).args(arguments).output().map_err(|_| "git is not installed")?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    // Every translation of that message names the setting.
    let is_refused = String::from_utf8_lossy(&output.stderr).contains("safe.directory");
    Err(if is_refused { DUBIOUS_OWNERSHIP } else { "git can't read a history here" })
}

/// Says why git can't read the repository that `folder` is in. Outside a repository, nothing is amiss.
pub fn obstacle(folder: &Path) -> Option<&'static str> {
    let folder = folder.join(".").canonicalize().ok()?;
    if !folder.ancestors().any(|ancestor| ancestor.join(".git").exists()) {
        return None;
    }
    ask(&folder, ["rev-parse", "--git-dir"]).err()
}

/// Otherwise such a repository would pass for a folder with no history.
pub fn warn_if_unreadable(folder: &Path, listener: Listener) {
    if let Some(obstacle) = obstacle(folder) {
        let warning = format!("{obstacle}. So no commit is recorded, and no corpus is checked against its history.");
        listener(Event::Warning(&warning));
    }
}

/// Returns what git prints, trimmed, or `None` outside a repository.
pub fn text<'a>(folder: &Path, arguments: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let output = ask(folder, arguments).ok()?;
    Some(String::from_utf8_lossy(&output).trim().to_owned())
}

pub fn head(folder: &Path) -> Option<String> {
    text(folder, ["rev-parse", "HEAD"])
}
