//! The build cache: shared by any number of runs, bounded in size, and never trusted.
//!
//! `KEY.entry` holds its own hash, and then a rejection or the hash of a product, which is the name of its file. Either
//! may vanish or be cut short at any time, so a run works from a checked link of its own.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use bytesize::ByteSize;
use itertools::Itertools;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::event::{Event, Listener};
use nxlab_core::files::{cache_folder, sha256};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::{NamedTempFile, TempDir, TempPath};

const LIMIT_VARIABLE: &str = "NXLAB_CACHE_LIMIT";
const DEFAULT_LIMIT: ByteSize = ByteSize::gib(4);
/// A run trims the cache each time that it has added this part of the limit.
const TRIMS_PER_LIMIT: u64 = 16;
const WORK: &str = "work";
const LOCK: &str = "lock";
/// Some shared file systems keep each machine's locks to itself, so a free lock alone doesn't show that a run is over.
const ABANDONED_AFTER: Duration = Duration::from_secs(7 * 24 * 3600);
pub const FULL_DISK_ADVICE: &str =
    "make room, such as with `nxlab cache clear`, or set NXLAB_CACHE to another folder; the same command resumes a run";

/// The folder of builds, and the most that it may hold.
pub struct Store {
    pub folder: PathBuf,
    pub limit: ByteSize,
}

/// One command's use of the store, which it trims when it ends.
pub struct Cache<'a> {
    store: Store,
    /// Closed before its folder is removed, which NFS needs.
    _lock: File,
    work: TempDir,
    added: AtomicU64,
    listener: Listener<'a>,
}

/// A product, which stays while this does.
pub type Kept = TempPath;

impl Store {
    pub fn find() -> Result<Self> {
        let given = std::env::var_os(LIMIT_VARIABLE).filter(|text| !text.is_empty());
        let limit = given.map_or(Ok(DEFAULT_LIMIT), |text| {
            let text = text.to_string_lossy();
            let advice = "give a size, such as 500MB or 10GiB";
            text.trim().parse().map_err(|_| Error::input(LIMIT_VARIABLE, format!("`{text}` is not a size"), advice))
        })?;
        Ok(Self { folder: cache_folder()?.join("builds"), limit })
    }

    fn files(&self) -> impl Iterator<Item = (PathBuf, Metadata)> {
        entries(&self.folder).filter(|(_, data)| data.is_file())
    }

    pub fn size(&self) -> ByteSize {
        ByteSize(self.files().map(|(_, data)| data.len()).sum())
    }

    /// Removes what was used longest ago, and returns how much. Runs that are under way lose nothing.
    pub fn trim_to(&self, most: ByteSize) -> Result<ByteSize> {
        let (mut total, mut removed) = (0, 0);
        for (path, data) in self.files().sorted_by_key(|(_, data)| data.modified().ok()).rev() {
            total += data.len();
            if total > most.as_u64() || data.len() == 0 {
                match fs::remove_file(&path) {
                    Err(error) if error.kind() == ErrorKind::NotFound => {}
                    removal => removed += removal.on_file("remove", &path).map(|()| data.len())?,
                }
            }
        }
        Ok(ByteSize(removed))
    }

    /// Removes the working folders that killed runs left at least `age` ago.
    pub fn sweep(&self, age: Duration) {
        let is_old = |data: &Metadata| data.modified().is_ok_and(|time| time.elapsed().is_ok_and(|own| own > age));
        for (folder, _) in entries(&self.folder.join(WORK)).filter(|(_, data)| is_old(data)) {
            if File::create(folder.join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
                let _ = fs::remove_dir_all(folder);
            }
        }
    }

    fn unwritable(&self, error: &io::Error) -> Error {
        Error::lab(format!("could not write to the build cache {}: {error}", self.folder.display()), FULL_DISK_ADVICE)
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = (PathBuf, Metadata)> + use<> {
    folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
}

impl<'a> Cache<'a> {
    pub fn open(listener: Listener<'a>) -> Result<Self> {
        let store = Store::find()?;
        store.sweep(ABANDONED_AFTER);
        let claim = || -> io::Result<_> {
            fs::create_dir_all(store.folder.join(WORK))?;
            let work = tempfile::tempdir_in(store.folder.join(WORK))?;
            let lock = File::create(work.path().join(LOCK))?;
            lock.lock().map(|()| (lock, work))
        };
        let (_lock, work) = claim().map_err(|error| store.unwritable(&error))?;
        Ok(Self { store, _lock, work, added: AtomicU64::new(0), listener })
    }

    /// A new folder that holds these files, on the cache's own disk.
    pub fn folder_with(&self, files: &[(&str, impl AsRef<[u8]>)]) -> Result<TempDir> {
        let fill = |folder: TempDir| {
            files.iter().try_for_each(|(name, content)| fs::write(folder.path().join(name), content)).map(|()| folder)
        };
        tempfile::tempdir_in(&self.work).and_then(fill).map_err(|error| self.store.unwritable(&error))
    }

    /// What was kept under `key`, if it is whole.
    pub fn recall<E: DeserializeOwned>(&self, key: &str) -> Option<Result<Kept, E>> {
        let damaged = |path: &Path| {
            (self.listener)(Event::Notice(&format!("the cached {} is damaged, so it is built again", path.display())));
            None
        };
        let entry = self.entry(key);
        let text = String::from_utf8_lossy(&read_and_touch(&entry).ok()?).into_owned();
        let whole = text.split_once(' ').filter(|(hash, json)| sha256(json) == *hash);
        let hash: String = match whole.and_then(|(_, json)| serde_json::from_str(json).ok()) {
            Some(Ok(hash)) => hash,
            Some(Err(rejection)) => return Some(Err(rejection)),
            None => return damaged(&entry),
        };
        let product = self.store.folder.join(&hash);
        let kept = self.link(&product).ok()?;
        if sha256(read_and_touch(&kept).ok()?) == hash { Some(Ok(kept)) } else { damaged(&product) }
    }

    /// Moves the product, which is in a [`Self::folder_with`], into the cache.
    pub fn keep<E: Serialize>(&self, key: &str, made: Result<&Path, E>) -> Result<Result<Kept, E>> {
        let put = || -> io::Result<_> {
            let (mut length, mut kept) = (0, None);
            let recorded = match &made {
                Ok(product) => {
                    let bytes = fs::read(product)?;
                    let hash = sha256(&bytes);
                    (length, kept) = (bytes.len(), Some(self.link(product)?));
                    fs::rename(product, self.store.folder.join(&hash)).map(|()| Ok(hash))?
                }
                Err(rejection) => Err(rejection),
            };
            let json = serde_json::to_string(&recorded)?;
            let (recorded, folder) = (format!("{} {json}", sha256(&json)), tempfile::tempdir_in(&self.work)?);
            fs::write(folder.path().join(key), &recorded)?;
            fs::rename(folder.path().join(key), self.entry(key)).map(|()| (kept, (length + recorded.len()) as u64))
        };
        let (kept, length) = put().map_err(|error| self.store.unwritable(&error))?;
        if self.added.fetch_add(length, Relaxed) + length > self.store.limit.as_u64() / TRIMS_PER_LIMIT {
            self.trim();
        }
        Ok(made.map(|_| kept.expect("a product was linked")))
    }

    fn entry(&self, key: &str) -> PathBuf {
        self.store.folder.join(format!("{key}.entry"))
    }

    /// Another user's file can't be linked, and some file systems have no links.
    fn link(&self, file: &Path) -> io::Result<Kept> {
        let link = |to: &Path| match fs::hard_link(file, to) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => fs::copy(file, to).map(drop),
            linked => linked,
        };
        tempfile::Builder::new().make_in(&self.work, link).map(NamedTempFile::into_temp_path)
    }

    fn trim(&self) {
        self.added.store(0, Relaxed);
        if let Err(error) = self.store.trim_to(self.store.limit) {
            (self.listener)(Event::Warning(&format!("the build cache is over its limit: {error}")));
        }
    }
}

impl Drop for Cache<'_> {
    fn drop(&mut self) {
        self.trim();
    }
}

fn read_and_touch(path: &Path) -> io::Result<Vec<u8>> {
    let _ = File::open(path)?.set_modified(SystemTime::now());
    fs::read(path)
}
