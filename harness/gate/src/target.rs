//! A target as the ratchet sees it: with its lab, the hashes of its files, and what its corpus has lost.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Error, Result};
use nxlab_core::files::folder_of;
use nxlab_core::lab::Lab;
use nxlab_core::problem::Problem;
use nxlab_exec::language::Language;

use super::seal::{self, Lapse, Witnesses};

pub struct Target {
    pub problem: Problem,
    pub lab: PathBuf,
    /// `None` for a built-in.
    pub folder: Option<PathBuf>,
    /// By file name.
    pub hashes: BTreeMap<String, String>,
    pub lapses: Vec<Lapse>,
}

impl Target {
    /// `None` for a built-in. `path` is a target's folder, a file in it, or its name.
    pub fn folder_at(path: &Path) -> Option<PathBuf> {
        let found = [folder_of(path), Path::new("targets").join(path)].into_iter().find(|folder| folder.is_dir())?;
        Some(found.components().collect())
    }

    pub fn open(path: &Path) -> Result<Self> {
        let folder = Self::folder_at(path);
        // From another folder, the path of a lab's own target would find the built-in, which lacks its corpus.
        if folder.is_none() && path.components().count() > 1 {
            let advice = "check the path; a built-in target goes by its name alone, such as money-split";
            return Err(Error::input(path.display(), "there is no such folder", advice));
        }
        let path = folder.as_deref().unwrap_or(path);
        let (lab, mut reading) = (Lab::of_target(path)?.root, Lab::new(PathBuf::new()));
        let witnesses = folder.as_deref().map(|folder| Witnesses::of(&lab, folder)).transpose()?;
        let problem = Problem::noting(&mut reading, path, &Language::extensions())?;
        let lapses = witnesses.map(|witnesses| witnesses.lapses(path, &problem.corpus)).unwrap_or_default();
        let by_name = |(path, hash): (String, String)| (path.rsplit('/').next().unwrap_or_default().to_owned(), hash);
        Ok(Self { problem, lab, folder, hashes: reading.hashes.into_iter().map(by_name).collect(), lapses })
    }

    pub fn remember_its_corpus(&self) -> Result<()> {
        self.folder.iter().try_for_each(|folder| seal::remember(&self.lab, folder, &self.problem.corpus))
    }
}
