//! What git says was changed in the last 90 days.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::git;

/// By path within `folder`. The error says why that can't be told.
pub fn lines_added(folder: &Path) -> Result<HashMap<PathBuf, usize>, &'static str> {
    let git = |arguments: &str| git::ask(folder, arguments.split_whitespace());
    let log = |arguments: &str| git::ask(folder, git::LOG.into_iter().chain(arguments.split_whitespace()));
    let is_shallow = git("rev-parse --is-shallow-repository")?.starts_with(b"true");
    if log("-1 --format=%h -- .")?.is_empty() {
        return Err("nothing here is committed");
    } else if is_shallow && log("-1 --format=%h --until=90.days.ago")?.is_empty() {
        return Err("the clone is shallow, and lacks 90 days of history");
    }
    log("--since=90.days.ago --format= --numstat -z --find-renames --relative -- .").map(|records| sum(&records))
}

/// The newest come first, so a file's present name is known before its older ones. Moving a file is no change.
fn sum(records: &[u8]) -> HashMap<PathBuf, usize> {
    let (mut added, mut present_names) = (HashMap::new(), HashMap::new());
    let mut records = records.split(|&byte| byte == 0);
    while let Some(record) = records.next() {
        let [lines, deleted, path] = record.splitn(3, |&byte| byte == b'\t').collect::<Vec<_>>()[..] else { continue };
        let (old, new) = if path.is_empty() { records.next_tuple().unwrap_or_default() } else { (path, path) };
        let present: &[u8] = present_names.get(new).copied().unwrap_or(new);
        present_names.insert(old, present);
        let [lines, deleted] = [lines, deleted].map(|it| String::from_utf8_lossy(it).trim().parse().unwrap_or(0));
        if lines + deleted > 0 {
            *added.entry(OsStr::from_bytes(present).into()).or_default() += lines;
        }
    }
    added
}
