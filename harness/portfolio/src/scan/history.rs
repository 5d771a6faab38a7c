//! What git says was changed in the last 90 days.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::git;

/// The lines added to each file that changed, by its path within `folder`. The error says why that can't be told.
pub fn lines_added(folder: &Path) -> Result<HashMap<PathBuf, usize>, &'static str> {
    let log = |arguments: &str| git::ask(folder, git::LOG.into_iter().chain(arguments.split_whitespace()));
    let is_shallow = git::ask(folder, ["rev-parse", "--is-shallow-repository"])?.starts_with(b"true");
    if log("-1 --format=%h -- .")?.is_empty() {
        return Err("nothing here is committed");
    }
    if is_shallow && log("-1 --format=%h --until=90.days.ago")?.is_empty() {
        return Err("the clone is shallow, and lacks 90 days of history");
    }
    let numstat = log("--since=90.days.ago --format= --numstat -z --find-renames --relative -- .")?;
    Ok(sum_by_file(&numstat))
}

/// The newest records come first, so a file's present name is known before its older ones. Moving a file is no change.
fn sum_by_file(numstat: &[u8]) -> HashMap<PathBuf, usize> {
    let mut lines_added = HashMap::new();
    let mut present_names: HashMap<&[u8], &[u8]> = HashMap::new();
    let mut records = numstat.split(|&byte| byte == 0);
    while let Some(record) = records.next() {
        let Some((added, deleted, path)) = record.splitn(3, |&byte| byte == b'\t').collect_tuple() else { continue };
        // A renaming has no path in its record. Its two names follow.
        let (old_name, new_name) =
            if path.is_empty() { records.next_tuple().unwrap_or_default() } else { (path, path) };
        let present_name = present_names.get(new_name).copied().unwrap_or(new_name);
        present_names.insert(old_name, present_name);
        let added = line_count(added);
        if added + line_count(deleted) > 0 {
            *lines_added.entry(OsStr::from_bytes(present_name).into()).or_default() += added;
        }
    }
    lines_added
}

/// A binary file has a dash in place of a count.
fn line_count(field: &[u8]) -> usize {
    String::from_utf8_lossy(field).trim().parse().unwrap_or(0)
}
