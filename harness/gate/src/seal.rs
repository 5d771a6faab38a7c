//! Notices a line of a corpus that was edited or deleted.
//!
//! An edit shows in the line's own ID. A deletion needs a witness: `corpus.seal` beside the log, and git's history or,
//! outside git, the IDs that the gate has seen. It guards against slips and shortcuts, not against forgery.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use nxlab_core::error::Result;
use nxlab_core::files::write_whole;
use nxlab_core::git;
use nxlab_core::problem::corpus::{self, Entry};
use nxlab_core::text::{Text, excerpt};
use serde::Serialize;

use super::state;

const FILE: &str = "corpus.seal";
const HEADER: &str =
    "# nxlab corpus seal, format 1: the ID of every line that corpus.jsonl has held. Keep it in git.\n";

/// Each ID that the log is known to have held, with who says so.
pub struct Witnesses(BTreeMap<String, &'static str>);

#[derive(Serialize)]
pub struct Lapse {
    pub id: String,
    pub fault: String,
}

fn ids_in(path: &Path) -> Result<Vec<String>> {
    let text = Text::read(path)?.map(|text| text.content).unwrap_or_default();
    let is_an_id = |line: &&str| !line.is_empty() && line.chars().all(|c| c.is_ascii_hexdigit());
    Ok(text.lines().map(str::trim).filter(is_an_id).map(str::to_owned).collect())
}

/// Adds the IDs that the file lacks.
fn extend(path: &Path, log: &[Entry]) -> Result<()> {
    let mut ids = ids_in(path)?;
    let (before, mut known): (_, HashSet<String>) = (ids.len(), ids.iter().cloned().collect());
    ids.extend(log.iter().map(|entry| entry.id.clone()).filter(|id| known.insert(id.clone())));
    if ids.len() > before { write_whole(path, format!("{HEADER}{}\n", ids.join("\n"))) } else { Ok(()) }
}

/// `None` where git has no history of the log.
fn committed_ids(folder: &Path) -> Option<Vec<String>> {
    let arguments =
        ["--full-history", "--no-color", "--no-renames", "--text", "--format=", "-p", "-U0", "--", corpus::FILE];
    let patches = git::text(folder, git::LOG.into_iter().chain(arguments)).filter(|patches| !patches.is_empty())?;
    let added = patches.lines().filter_map(|line| Some(line.strip_prefix('+')?.trim_start_matches('\u{feff}')));
    Some(added.filter_map(|line| Some(Entry::parse(String::new(), line).ok()?.id)).collect())
}

/// Within the folder of the gate's state.
fn seen_path(lab: &Path, folder: &Path) -> Option<PathBuf> {
    let name = folder.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned();
    // Under git another branch may rightly lack a line. Outside a lab's `targets/`, two targets may share a name.
    let is_the_labs = lab.join("targets").join(&name).canonicalize().ok() == folder.canonicalize().ok();
    (is_the_labs && git::head(folder).is_none()).then(|| Path::new("seals").join(name))
}

pub fn seal(folder: &Path, log: &[Entry]) -> Result<()> {
    extend(&folder.join(FILE), log)
}

/// Outside git, this is the only witness to a line that was written by hand.
pub fn remember(lab: &Path, folder: &Path, log: &[Entry]) -> Result<()> {
    seen_path(lab, folder).map_or(Ok(()), |path| extend(&state::create_folder(lab)?.join(path), log))
}

impl Witnesses {
    /// To be read before the log, which another nxlab may be adding to.
    pub fn of(lab: &Path, folder: &Path) -> Result<Self> {
        let mut seen = Vec::new();
        if let Some(path) = seen_path(lab, folder) {
            for state in state::folders_to_read(lab)? {
                seen.extend(ids_in(&state.join(&path))?);
            }
        }
        let all = [
            (Some(seen), "an earlier gate run's record in .nxlab/seals"),
            (committed_ids(folder), "git's history"),
            (Some(ids_in(&folder.join(FILE))?), FILE),
        ];
        Ok(Self(all.into_iter().flat_map(|(ids, who)| ids.into_iter().flatten().map(move |id| (id, who))).collect()))
    }

    /// Those that no release accounts for.
    pub fn lapses(&self, folder: &Path, log: &[Entry]) -> Vec<Lapse> {
        let edited = log.iter().filter(|entry| entry.is_edited && entry.released_by.is_none()).map(|entry| {
            let id = excerpt(&entry.id, 40);
            Lapse { fault: format!("{}: the line {id} was edited", entry.place), id }
        });
        let accounted: HashSet<&String> =
            log.iter().flat_map(|entry| entry.line.release.iter().chain([&entry.id])).collect();
        let gone = self.0.iter().filter(|(id, _)| !accounted.contains(id)).map(|(id, who)| Lapse {
            id: id.clone(),
            fault: format!(
                "{}: the line {id} was deleted or edited, as {who} shows",
                folder.join(corpus::FILE).display()
            ),
        });
        edited.chain(gone).collect()
    }
}
