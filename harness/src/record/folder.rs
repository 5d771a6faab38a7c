//! Claims a run folder, and keeps the journal from which an interrupted run resumes.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Manifest, Plan, Provenance};
use crate::error::{Doing, Error, Result};
use crate::files::{create_folder, lock, open_for_appending};

const JOURNAL: &str = "journal.jsonl";

pub struct RunFolder {
    pub path: PathBuf,
    pub manifest: Manifest,
    journal: Mutex<File>,
    _lock: File,
}

impl RunFolder {
    /// Refuses a folder that holds anything but an unfinished run, whose manifest it returns.
    pub fn check(path: &Path) -> Result<Option<Manifest>> {
        let refuse = |fault: &str| {
            Err(Error::input(path.display(), fault, "give --out a new folder: nothing is ever overwritten"))
        };
        // A kill may have left only the manifest's temporary file.
        let is_content = |entry: fs::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
        if path.is_file() {
            return refuse("this is a file");
        }
        match Manifest::read(path)? {
            Some(manifest) if manifest.finished => refuse("this folder holds a finished run"),
            None if path.read_dir().into_iter().flatten().flatten().any(is_content) => {
                refuse("this folder is not empty, and holds no run")
            }
            unfinished => Ok(unfinished),
        }
    }

    /// Starts a run in `path`, or takes up the unfinished one there.
    pub fn open(path: &Path, plan: Plan, provenance: impl Fn(&Path) -> Result<Provenance>) -> Result<Self> {
        create_folder(path)?;
        let folder_lock = lock(File::open(path).on_file("open", path)?, path)?;
        let mut provenance = provenance(path)?;
        if let Some(earlier) = Self::check(path)? {
            if earlier.plan != plan {
                let fault = format!(
                    "this unfinished run can't be resumed, since these have changed: {}",
                    earlier.plan.changes_in(&plan).join(", ")
                );
                return Err(Error::input(path.display(), fault, "undo the changes, or give --out a new folder"));
            }
            provenance.sandboxed &= earlier.provenance.sandboxed;
        }
        let manifest = Manifest::new(provenance, plan);
        manifest.write(path)?;
        let journal = Mutex::new(open_for_appending(&path.join(JOURNAL))?);
        Ok(Self { path: path.to_owned(), manifest, journal, _lock: folder_lock })
    }

    /// Takes up an unfinished run of this plan in `parent`, or else starts one under the next free number.
    pub fn open_numbered(parent: &Path, plan: Plan, provenance: impl Fn(&Path) -> Result<Provenance>) -> Result<Self> {
        create_folder(parent)?;
        // Two runs that start together must not choose the same folder.
        let turn = File::open(parent).on_file("open", parent)?;
        turn.lock().on_file("lock", parent)?;
        let is_idle = |path: &Path| File::open(path).is_ok_and(|folder| folder.try_lock().is_ok());
        let is_resumable =
            |path: &Path| matches!(Self::check(path), Ok(Some(earlier)) if earlier.plan == plan) && is_idle(path);
        let mut numbered = (1..).map(|number| parent.join(format!("{}-{number}", plan.experiment)));
        let path = numbered.find(|path| !path.exists() || is_resumable(path)).expect("the numbers don't end");
        Self::open(&path, plan, provenance)
    }

    /// The entries of an interrupted run. A torn line is dropped, and its work is done again.
    pub fn recall<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let path = self.path.join(JOURNAL);
        let bytes = fs::read(&path).on_file("read", &path)?;
        Ok(bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect())
    }

    pub fn remember(&self, entry: &impl Serialize) -> Result<()> {
        // The line break comes first, so that a torn line can't swallow this one.
        let line = format!("\n{}", serde_json::to_string(entry).doing("encode a result")?);
        let mut journal = self.journal.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        journal.write_all(line.as_bytes()).on_file("write", &self.path.join(JOURNAL))
    }

    /// To be called once every file is written.
    pub fn finish(&mut self, tables: Vec<String>, warnings: Vec<String>) -> Result<()> {
        self.manifest.finished = true;
        self.manifest.tables = tables;
        self.manifest.warnings = warnings;
        self.manifest.write(&self.path)?;
        let journal = self.path.join(JOURNAL);
        fs::remove_file(&journal).on_file("remove", &journal)
    }
}
