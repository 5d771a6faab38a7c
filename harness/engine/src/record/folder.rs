//! Claims a run folder, for a new run or for one that resumes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::{create_folder, lock, remove_partial_files};

use super::{Journal, Manifest, Plan, Provenance, Shard};

pub struct RunFolder {
    pub path: PathBuf,
    pub manifest: Manifest,
    pub journal: Journal,
    _lock: File,
}

impl RunFolder {
    /// Refuses a folder that holds anything but an unfinished run, or else this very shard. Returns its manifest.
    pub fn check(path: &Path, shard: Option<Shard>) -> Result<Option<Manifest>> {
        let refuse = |fault: &str| {
            Err(Error::input(path.display(), fault, "give --out a new folder: nothing is ever overwritten"))
        };
        // A kill may have left only the manifest's temporary file.
        let is_content = |entry: fs::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
        if path.is_file() {
            return refuse("this is a file");
        }
        match Manifest::read(path)? {
            Some(Manifest { shard: Some(own), .. }) if Some(own) != shard => {
                refuse(&format!("this folder holds shard {own}"))
            }
            Some(Manifest { shard: None, finished: true, .. }) => refuse("this folder holds a finished run"),
            Some(Manifest { shard: None, .. }) if shard.is_some() => refuse("this folder holds a whole run"),
            None if path.read_dir().into_iter().flatten().flatten().any(is_content) => {
                refuse("this folder is not empty, and holds no run")
            }
            unfinished => Ok(unfinished),
        }
    }

    /// Starts a run in `path`, or takes up the unfinished one there.
    pub fn open(
        path: &Path,
        plan: Plan,
        shard: Option<Shard>,
        provenance: impl Fn(&Path) -> Result<Provenance>,
    ) -> Result<Self> {
        create_folder(path)?;
        let folder_lock = lock(File::open(path).on_file("open", path)?, path)?;
        let mut provenance = provenance(path)?;
        if let Some(earlier) = Self::check(path, shard)? {
            if earlier.plan != plan {
                let fault = format!(
                    "this unfinished run can't be resumed, since these have changed: {}",
                    earlier.plan.changes_in(&plan).join(", ")
                );
                return Err(Error::input(path.display(), fault, "undo the changes, or give --out a new folder"));
            }
            provenance.sandboxed &= earlier.provenance.sandboxed;
        }
        let manifest = Manifest::new(provenance, plan, shard);
        manifest.write(path)?;
        let journal = Journal::for_writing(path)?;
        remove_partial_files(path)?;
        Ok(Self { path: path.to_owned(), manifest, journal, _lock: folder_lock })
    }

    /// Takes up an unfinished run of this plan in `parent`, or else starts one under the next free number.
    pub fn open_numbered(
        parent: &Path,
        plan: Plan,
        shard: Option<Shard>,
        provenance: impl Fn(&Path) -> Result<Provenance>,
    ) -> Result<Self> {
        create_folder(parent)?;
        // Two runs that start together must not choose the same folder.
        let turn = File::open(parent).on_file("open", parent)?;
        turn.lock().on_file("lock", parent)?;
        let is_idle = |path: &Path| File::open(path).is_ok_and(|folder| folder.try_lock().is_ok());
        let is_resumable = |path: &Path| {
            matches!(Self::check(path, shard), Ok(Some(earlier)) if earlier.plan == plan) && is_idle(path)
        };
        let part = shard.map(|Shard { number, of }| format!("-shard-{number}-of-{of}")).unwrap_or_default();
        let mut numbered = (1..).map(|number| parent.join(format!("{}{part}-{number}", plan.experiment)));
        let path = numbered.find(|path| !path.exists() || is_resumable(path)).expect("the numbers don't end");
        Self::open(&path, plan, shard, provenance)
    }

    /// A run counts as sandboxed only if all its parts were.
    pub fn note_confinement(&mut self, was_sandboxed: bool) -> Result<()> {
        self.manifest.provenance.sandboxed &= was_sandboxed;
        if was_sandboxed { Ok(()) } else { self.manifest.write(&self.path) }
    }

    /// To be called once every file is written. Returns the path.
    pub fn finish(mut self, tables: Vec<String>, warnings: Vec<String>) -> Result<PathBuf> {
        self.manifest = Manifest { finished: true, tables, warnings, ..self.manifest };
        self.manifest.write(&self.path)?;
        self.journal.remove().map(|()| self.path)
    }

    /// A shard keeps its journal, which is all that it has to give.
    pub fn finish_shard(mut self) -> Result<PathBuf> {
        self.manifest.finished = true;
        self.manifest.write(&self.path).map(|()| self.path)
    }
}
