//! A target as the gate sees it: with its lab, the hashes of its files, and what its corpus has lost.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Error, Result};
use nxlab_core::files::folder_of;
use nxlab_core::lab::Lab;
use nxlab_core::problem::Problem;
use nxlab_exec::language::Language;

use crate::corpus::{AlteredLine, KnownIds, remember_ids};

pub struct GateTarget {
    pub problem: Problem,
    pub lab: PathBuf,
    /// A built-in target has no folder.
    pub folder: Option<PathBuf>,
    /// The hash of each file that was read, by the file's name.
    pub(crate) hashes: BTreeMap<String, String>,
    /// The lines of the corpus that were edited or deleted, and not released.
    pub(crate) lapses: Vec<AlteredLine>,
}

impl GateTarget {
    /// Finds the folder of a target that is given by its folder, by a file in it, or by its name. A built-in has none.
    pub fn folder_at(path: &Path) -> Option<PathBuf> {
        let places = [folder_of(path), Path::new("targets").join(path)];
        let folder = places.into_iter().find(|place| place.is_dir())?;
        Some(folder.components().collect())
    }

    pub fn open(path: &Path) -> Result<Self> {
        let folder = Self::folder_at(path);
        // From another folder, the path of a lab's target would find the built-in, which lacks its corpus.
        if folder.is_none() && path.components().count() > 1 {
            let advice = "check the path; a built-in target goes by its name alone, such as money-split";
            return Err(Error::input(path.display(), "there is no such folder", advice));
        }
        let path = folder.as_deref().unwrap_or(path);
        let lab = Lab::of_target(path)?.root;
        let known_ids = match &folder {
            Some(folder) => Some(KnownIds::read(&lab, folder)?),
            None => None,
        };
        let mut reader = Lab::new(PathBuf::new());
        let mut problem = Problem::at_in_lab(&mut reader, path, &Language::extensions())?;
        problem.judge_own_code();
        let lapses = match known_ids {
            Some(known_ids) => known_ids.altered_lines(path, &problem.corpus),
            None => Vec::new(),
        };
        let hashes = reader.hashes.into_iter().map(|(path, hash)| (file_name(&path).to_owned(), hash)).collect();
        Ok(Self { problem, lab, folder, hashes, lapses })
    }

    /// Notes the IDs of the corpus in the gate's state, so that a later deletion shows even outside git.
    pub(crate) fn remember_corpus(&self) -> Result<()> {
        match &self.folder {
            Some(folder) => remember_ids(&self.lab, folder, &self.problem.corpus),
            None => Ok(()),
        }
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}
