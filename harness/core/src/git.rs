//! Asks git about a folder. It only reads.

use std::path::Path;
use std::process::Command;

/// A repository's own settings could name programs for git to run.
pub const LOG: [&str; 4] = ["log", "--no-show-signature", "--no-ext-diff", "--no-textconv"];

/// The error says why there is no answer.
pub fn ask<'a>(folder: &Path, arguments: impl IntoIterator<Item = &'a str>) -> Result<Vec<u8>, &'static str> {
    let mut command = Command::new("git");
    // Set by a commit hook, they would point at another repository.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    command.env("GIT_NO_LAZY_FETCH", "1").arg("--no-optional-locks").arg("-C").arg(folder).args(arguments);
    let output = command.output().map_err(|_| "git is not installed")?;
    output.status.success().then_some(output.stdout).ok_or("git can't read a history here")
}

/// Trimmed. `None` outside git.
pub fn text<'a>(folder: &Path, arguments: impl IntoIterator<Item = &'a str>) -> Option<String> {
    ask(folder, arguments).ok().map(|output| String::from_utf8_lossy(&output).trim().to_owned())
}

pub fn head(folder: &Path) -> Option<String> {
    text(folder, ["rev-parse", "HEAD"])
}
