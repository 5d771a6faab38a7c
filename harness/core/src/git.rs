//! Asks git about a folder. It only reads.

use std::path::Path;
use std::process::Command;

/// These arguments start a `git log`. Without them, a repository's settings could name programs for git to run.
pub const LOG: [&str; 4] = ["log", "--no-show-signature", "--no-ext-diff", "--no-textconv"];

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
    if !output.status.success() {
        return Err("git can't read a history here");
    }
    Ok(output.stdout)
}

/// Returns what git prints, trimmed, or `None` outside a repository.
pub fn text<'a>(folder: &Path, arguments: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let output = ask(folder, arguments).ok()?;
    Some(String::from_utf8_lossy(&output).trim().to_owned())
}

pub fn head(folder: &Path) -> Option<String> {
    text(folder, ["rev-parse", "HEAD"])
}
