//! What git says was changed in the last 90 days.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// By path within `folder`. The error says why that can't be told.
pub fn lines_added(folder: &Path) -> Result<HashMap<PathBuf, usize>, &'static str> {
    let git = |arguments: &str| {
        let mut command = Command::new("git");
        // Set by a commit hook, they would point at another repository.
        command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env("GIT_NO_LAZY_FETCH", "1");
        let output = command
            .arg("-C")
            .arg(folder)
            .args(arguments.split_whitespace())
            .output()
            .map_err(|_| "git is not installed")?;
        output.status.success().then_some(output.stdout).ok_or("git can't read a history here")
    };
    // A repository's own settings could name programs for git to run.
    let log = |arguments: &str| git(&format!("log --no-show-signature --no-ext-diff --no-textconv {arguments}"));
    let is_shallow = git("rev-parse --is-shallow-repository")?.starts_with(b"true");
    if log("-1 --format=%h -- .")?.is_empty() {
        return Err("nothing here is committed");
    } else if is_shallow && log("-1 --format=%h --until=90.days.ago")?.is_empty() {
        return Err("the clone is shallow, and lacks 90 days of history");
    }
    let mut added = HashMap::new();
    for record in
        log("--since=90.days.ago --format= --numstat -z --no-renames --relative -- .")?.split(|&byte| byte == 0)
    {
        if let [lines, _, path] = record.splitn(3, |&byte| byte == b'\t').collect::<Vec<_>>()[..] {
            let lines: usize = String::from_utf8_lossy(lines).trim().parse().unwrap_or(0);
            *added.entry(OsStr::from_bytes(path).into()).or_default() += lines;
        }
    }
    Ok(added)
}
