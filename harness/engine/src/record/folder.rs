//! Claims a run folder, for a new run or for one that resumes.

use std::fs::File;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::{create_folder, lock, remove_partial_files};

use super::{Journal, Manifest, Plan, Provenance, Shard};

/// The folder of a run in progress, which no other nxlab can write to while this is held.
pub struct RunFolder {
    pub path: PathBuf,
    pub manifest: Manifest,
    pub journal: Journal,
    _lock: File,
}

impl RunFolder {
    /// Refuses a folder that holds anything but an unfinished run, or else this very shard. Returns its manifest.
    pub fn check(path: &Path, shard: Option<Shard>) -> Result<Option<Manifest>> {
        let refuse = |cause: &str| {
            Err(Error::input(path.display(), cause, "give --out a new folder: nothing is ever overwritten"))
        };
        if path.is_file() {
            return refuse("this is a file");
        }
        match Manifest::read(path)? {
            Some(Manifest { shard: Some(held), .. }) if Some(held) != shard => {
                refuse(&format!("this folder holds shard {held}"))
            }
            Some(Manifest { shard: None, finished: true, .. }) => refuse("this folder holds a finished run"),
            Some(Manifest { shard: None, .. }) if shard.is_some() => refuse("this folder holds a whole run"),
            None if has_content(path) => refuse("this folder is not empty, and holds no run"),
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
                let cause = format!(
                    "this unfinished run can't be resumed, since these have changed: {}",
                    earlier.plan.changes_in(&plan).join(", ")
                );
                return Err(Error::input(path.display(), cause, "undo the changes, or give --out a new folder"));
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
        let parent_lock = File::open(parent).on_file("open", parent)?;
        parent_lock.lock().on_file("lock", parent)?;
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
        if was_sandboxed {
            return Ok(());
        }
        self.manifest.provenance.sandboxed = false;
        self.manifest.write(&self.path)
    }

    /// Marks the run as finished, once every file is written, and returns its path.
    pub fn finish(mut self, tables: Vec<String>, warnings: Vec<String>) -> Result<PathBuf> {
        self.manifest = Manifest { finished: true, tables, warnings, ..self.manifest };
        self.manifest.write(&self.path)?;
        self.journal.remove()?;
        Ok(self.path)
    }

    /// A shard keeps its journal, which is all that it has to give.
    pub fn finish_shard(mut self) -> Result<PathBuf> {
        self.manifest.finished = true;
        self.manifest.write(&self.path)?;
        Ok(self.path)
    }
}

/// Hidden files don't count, since a kill may have left only the manifest's temporary file.
fn has_content(folder: &Path) -> bool {
    let Ok(entries) = folder.read_dir() else {
        return false;
    };
    entries.flatten().any(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
}
