//! Notices a line of a corpus that was edited or deleted.
//!
//! An edit shows in the line's ID. A deletion shows only against another record of the IDs: `corpus.seal` beside the
//! log, and git's history or, outside git, the IDs that the gate has seen. This guards against slips and shortcuts,
//! not against forgery.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use nxlab_core::error::Result;
use nxlab_core::files::write_whole;
use nxlab_core::git;
use nxlab_core::problem::corpus::{self, Entry};
use nxlab_core::text::{Text, excerpt};
use serde::Serialize;

use crate::state;

const FILE: &str = "corpus.seal";
const HEADER: &str =
    "# nxlab corpus seal, format 1: the ID of every line that corpus.jsonl has held. Keep it in git.\n";

/// Each ID that the log is known to have held.
pub struct KnownIds {
    /// Names the record that lists the ID. Of several, the last one read is kept.
    source_by_id: BTreeMap<String, &'static str>,
}

/// A line of the log that was edited or deleted.
#[derive(Serialize)]
pub struct AlteredLine {
    pub id: String,
    /// Says where the line was, and what shows the change.
    pub fault: String,
}

/// Adds the log's IDs to the `corpus.seal` in the target's folder.
pub fn seal(folder: &Path, log: &[Entry]) -> Result<()> {
    add_missing_ids(&folder.join(FILE), log)
}

/// Adds the log's IDs to the gate's state. Outside git, this is the only record of a line that was written by hand.
pub fn remember_ids(lab: &Path, folder: &Path, log: &[Entry]) -> Result<()> {
    let Some(path) = remembered_ids_path(lab, folder) else {
        return Ok(());
    };
    add_missing_ids(&state::create_folder(lab)?.join(path), log)
}

impl KnownIds {
    /// Call this before reading the log, which another nxlab may be adding to.
    pub fn read(lab: &Path, folder: &Path) -> Result<Self> {
        let mut known = Self { source_by_id: BTreeMap::new() };
        if let Some(path) = remembered_ids_path(lab, folder) {
            for state in state::folders_to_read(lab)? {
                known.add(read_ids(&state.join(&path))?, "an earlier gate run's record in .nxlab/seals");
            }
        }
        known.add(committed_ids(folder), "git's history");
        known.add(read_ids(&folder.join(FILE))?, FILE);
        Ok(known)
    }

    fn add(&mut self, ids: Vec<String>, source: &'static str) {
        for id in ids {
            self.source_by_id.insert(id, source);
        }
    }

    /// Returns the edited lines and then the deleted ones, without those that a release accounts for.
    pub fn altered_lines(&self, folder: &Path, log: &[Entry]) -> Vec<AlteredLine> {
        let mut altered = Vec::new();
        let mut accounted_for = HashSet::new();
        for entry in log {
            accounted_for.insert(&entry.id);
            accounted_for.extend(&entry.line.release);
            if entry.is_edited && entry.released_by.is_none() {
                let id = excerpt(&entry.id, 40);
                let fault = format!("{}: the line {id} was edited", entry.place);
                altered.push(AlteredLine { id, fault });
            }
        }
        let path = folder.join(corpus::FILE);
        for (id, source) in &self.source_by_id {
            if !accounted_for.contains(id) {
                let fault = format!("{}: the line {id} was deleted or edited, as {source} shows", path.display());
                altered.push(AlteredLine { id: id.clone(), fault });
            }
        }
        altered
    }
}

/// A missing file lists no IDs.
fn read_ids(path: &Path) -> Result<Vec<String>> {
    let Some(text) = Text::read(path)? else {
        return Ok(Vec::new());
    };
    Ok(text.content.lines().map(str::trim).filter(|line| is_an_id(line)).map(str::to_owned).collect())
}

fn is_an_id(line: &str) -> bool {
    !line.is_empty() && line.chars().all(|c| c.is_ascii_hexdigit())
}

/// Leaves the file untouched if it lacks none.
fn add_missing_ids(path: &Path, log: &[Entry]) -> Result<()> {
    let mut ids = read_ids(path)?;
    let count_before = ids.len();
    let mut listed: HashSet<String> = ids.iter().cloned().collect();
    for entry in log {
        if listed.insert(entry.id.clone()) {
            ids.push(entry.id.clone());
        }
    }
    if ids.len() > count_before {
        write_whole(path, format!("{HEADER}{}\n", ids.join("\n")))?;
    }
    Ok(())
}

/// Returns the ID of every line that a commit has added to the log, and none where git has no history of it.
fn committed_ids(folder: &Path) -> Vec<String> {
    let arguments =
        ["--full-history", "--no-color", "--no-renames", "--text", "--format=", "-p", "-U0", "--", corpus::FILE];
    let patches = git::text(folder, git::LOG.into_iter().chain(arguments)).unwrap_or_default();
    let mut ids = Vec::new();
    for line in patches.lines() {
        if let Some(added) = line.strip_prefix('+')
            && let Ok(entry) = Entry::parse(String::new(), added.trim_start_matches('\u{feff}'))
        {
            ids.push(entry.id);
        }
    }
    ids
}

/// Returns where the target's IDs are remembered within the gate's state, or `None` if they must not be.
fn remembered_ids_path(lab: &Path, folder: &Path) -> Option<PathBuf> {
    let absolute_folder = folder.canonicalize().ok()?;
    let name = absolute_folder.file_name()?.to_string_lossy().into_owned();
    // Outside a lab's `targets/`, two targets may share a name.
    if lab.join("targets").join(&name).canonicalize().ok()? != absolute_folder {
        return None;
    }
    // Under git, another branch may rightly lack a line.
    if git::head(folder).is_some() {
        return None;
    }
    Some(Path::new("seals").join(name))
}
