//! The build cache: shared by any number of runs, bounded in size, and never trusted.
//!
//! `KEY.entry` holds a checksum, and then a rejection or the hash of an artifact, which is the name of its file. Either
//! file may vanish or be cut short at any time, so a run works from a private link that it has checked.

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
use tempfile::{TempDir, TempPath};

const LIMIT_VARIABLE: &str = "NXLAB_CACHE_LIMIT";
const DEFAULT_LIMIT: ByteSize = ByteSize::gib(4);
/// A run trims the cache each time that it has added this fraction of the limit.
const TRIMS_PER_LIMIT: u64 = 16;
/// Holds a working folder for each command that is under way.
const WORK_FOLDER: &str = "work";
const LOCK_FILE: &str = "lock";
/// Some shared file systems keep each machine's locks to itself, so a free lock alone doesn't show that a run is over.
const ABANDONED_AFTER: Duration = Duration::from_secs(7 * 24 * 3600);
pub(crate) const FULL_DISK_ADVICE: &str =
    "make room, such as with `nxlab cache clear`, or set NXLAB_CACHE to another folder; the same command resumes a run";

/// The folder of builds, and the most that it may hold.
pub struct BuildFolder {
    pub folder: PathBuf,
    pub limit: ByteSize,
}

/// One command's use of the folder of builds, which it trims when it ends.
pub(crate) struct BuildCache<'a> {
    builds: BuildFolder,
    /// This comes before `work` so that it is closed before its folder is removed, which NFS needs.
    _lock: File,
    work: TempDir,
    bytes_since_trim: AtomicU64,
    listener: Listener<'a>,
}

/// A private link to an artifact. Trimming the cache can't take it away, and dropping this removes it.
pub type CachedFile = TempPath;

impl BuildFolder {
    /// Reads the folder and its limit from the environment.
    pub fn find() -> Result<Self> {
        let limit = limit_from_environment()?;
        Ok(Self { folder: cache_folder()?.join("builds"), limit })
    }

    fn files(&self) -> impl Iterator<Item = (PathBuf, Metadata)> {
        list_folder(&self.folder).filter(|(_, metadata)| metadata.is_file())
    }

    pub fn size(&self) -> ByteSize {
        ByteSize(self.files().map(|(_, metadata)| metadata.len()).sum())
    }

    /// Removes what was used longest ago, and returns how much. Runs that are under way lose nothing.
    pub fn trim_to(&self, max_size: ByteSize) -> Result<ByteSize> {
        let newest_first = self.files().sorted_by_key(|(_, metadata)| metadata.modified().ok()).rev();
        let mut total = 0;
        let mut removed = 0;
        for (path, metadata) in newest_first {
            total += metadata.len();
            if total <= max_size.as_u64() && metadata.len() > 0 {
                continue;
            }
            match fs::remove_file(&path) {
                Ok(()) => removed += metadata.len(),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(error).on_file("remove", &path),
            }
        }
        Ok(ByteSize(removed))
    }

    /// Removes the working folders that killed runs left at least `age` ago.
    pub fn remove_abandoned(&self, age: Duration) {
        for (folder, metadata) in list_folder(&self.folder.join(WORK_FOLDER)) {
            if is_older_than(&metadata, age) && is_unlocked(&folder) {
                let _ = fs::remove_dir_all(folder);
            }
        }
    }

    /// Creates a working folder, and the lock that shows it to be in use.
    pub(crate) fn claim_working_folder(&self) -> io::Result<(File, TempDir)> {
        let parent = self.folder.join(WORK_FOLDER);
        fs::create_dir_all(&parent)?;
        let work = tempfile::tempdir_in(&parent)?;
        let lock = File::create(work.path().join(LOCK_FILE))?;
        lock.lock()?;
        Ok((lock, work))
    }

    fn write_error(&self, error: &io::Error) -> Error {
        Error::lab(format!("could not write to the build cache {}: {error}", self.folder.display()), FULL_DISK_ADVICE)
    }
}

fn limit_from_environment() -> Result<ByteSize> {
    let text = std::env::var_os(LIMIT_VARIABLE).unwrap_or_default();
    if text.is_empty() {
        return Ok(DEFAULT_LIMIT);
    }
    let text = text.to_string_lossy();
    let advice = "give a size, such as 500MB or 10GiB";
    text.trim().parse().map_err(|_| Error::input(LIMIT_VARIABLE, format!("`{text}` is not a size"), advice))
}

/// Skips whatever can't be read, since another run may be removing it.
fn list_folder(folder: &Path) -> impl Iterator<Item = (PathBuf, Metadata)> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
}

fn is_older_than(metadata: &Metadata, age: Duration) -> bool {
    let Ok(modified) = metadata.modified() else { return false };
    modified.elapsed().is_ok_and(|elapsed| elapsed > age)
}

fn is_unlocked(working_folder: &Path) -> bool {
    File::create(working_folder.join(LOCK_FILE)).is_ok_and(|lock| lock.try_lock().is_ok())
}

impl<'a> BuildCache<'a> {
    pub fn open(listener: Listener<'a>) -> Result<Self> {
        let builds = BuildFolder::find()?;
        builds.remove_abandoned(ABANDONED_AFTER);
        let (lock, work) = builds.claim_working_folder().map_err(|error| builds.write_error(&error))?;
        Ok(Self { builds, _lock: lock, work, bytes_since_trim: AtomicU64::new(0), listener })
    }

    pub fn empty_folder(&self) -> Result<TempDir> {
        self.writing(tempfile::tempdir_in(&self.work))
    }

    /// Creates a folder that holds these files, on the same disk as the cache.
    pub fn folder_with(&self, files: &[(&str, impl AsRef<[u8]>)]) -> Result<TempDir> {
        let folder = self.empty_folder()?;
        for (name, content) in files {
            self.writing(fs::write(folder.path().join(name), content))?;
        }
        Ok(folder)
    }

    /// Gives the artifact or the rejection that is cached under `key`, if it is whole.
    pub fn get<E: DeserializeOwned>(&self, key: &str) -> Option<Result<CachedFile, E>> {
        let entry_path = self.entry_path(key);
        let Some(entry) = parse_entry(&read_and_touch(&entry_path).ok()?) else {
            self.report_damage(&entry_path);
            return None;
        };
        let hash = match entry {
            Ok(hash) => hash,
            Err(rejection) => return Some(Err(rejection)),
        };
        let artifact = self.builds.folder.join(&hash);
        let link = self.private_link(&artifact).ok()?;
        if sha256(read_and_touch(&link).ok()?) != hash {
            self.report_damage(&artifact);
            return None;
        }
        Some(Ok(link))
    }

    /// Moves an artifact, which is in a [`Self::folder_with`], into the cache.
    pub fn insert_file(&self, key: &str, artifact: &Path) -> Result<CachedFile> {
        let bytes = self.writing(fs::read(artifact))?;
        let hash = sha256(&bytes);
        let link = self.writing(self.private_link(artifact))?;
        self.writing(fs::rename(artifact, self.builds.folder.join(&hash)))?;
        let entry_bytes = self.writing(self.write_entry::<()>(key, Ok(&hash)))?;
        self.count_added(bytes.len() + entry_bytes);
        Ok(link)
    }

    pub fn insert_rejection(&self, key: &str, rejection: &impl Serialize) -> Result<()> {
        let entry_bytes = self.writing(self.write_entry(key, Err(rejection)))?;
        self.count_added(entry_bytes);
        Ok(())
    }

    /// Writes the entry whole or not at all, and returns its size.
    fn write_entry<E: Serialize>(&self, key: &str, entry: Result<&str, E>) -> io::Result<usize> {
        let json = serde_json::to_string(&entry)?;
        let text = format!("{} {json}", sha256(&json));
        let folder = tempfile::tempdir_in(&self.work)?;
        let draft = folder.path().join(key);
        fs::write(&draft, &text)?;
        fs::rename(&draft, self.entry_path(key))?;
        Ok(text.len())
    }

    fn entry_path(&self, key: &str) -> PathBuf {
        self.builds.folder.join(format!("{key}.entry"))
    }

    /// Falls back on a copy, since another user's file can't be linked, and some file systems have no links.
    fn private_link(&self, file: &Path) -> io::Result<CachedFile> {
        let link_or_copy = |to: &Path| match fs::hard_link(file, to) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => fs::copy(file, to).map(drop),
            linked => linked,
        };
        Ok(tempfile::Builder::new().make_in(&self.work, link_or_copy)?.into_temp_path())
    }

    /// Words an error as a failure to write to the cache.
    fn writing<T>(&self, result: io::Result<T>) -> Result<T> {
        result.map_err(|error| self.builds.write_error(&error))
    }

    fn report_damage(&self, path: &Path) {
        (self.listener)(Event::Notice(&format!("the cached {} is damaged, so it is built again", path.display())));
    }

    fn count_added(&self, bytes: usize) {
        let bytes = bytes as u64;
        let since_trim = self.bytes_since_trim.fetch_add(bytes, Relaxed) + bytes;
        if since_trim > self.builds.limit.as_u64() / TRIMS_PER_LIMIT {
            self.trim();
        }
    }

    fn trim(&self) {
        self.bytes_since_trim.store(0, Relaxed);
        if let Err(error) = self.builds.trim_to(self.builds.limit) {
            (self.listener)(Event::Warning(&format!("the build cache is over its limit: {error}")));
        }
    }
}

impl Drop for BuildCache<'_> {
    fn drop(&mut self) {
        self.trim();
    }
}

/// Gives an artifact's hash or a rejection, or `None` for a damaged entry.
fn parse_entry<E: DeserializeOwned>(bytes: &[u8]) -> Option<Result<String, E>> {
    let text = String::from_utf8_lossy(bytes);
    let (checksum, json) = text.split_once(' ')?;
    if sha256(json) != checksum {
        return None;
    }
    serde_json::from_str(json).ok()
}

/// Marks the file as used just now, so that trimming takes it last.
fn read_and_touch(path: &Path) -> io::Result<Vec<u8>> {
    let _ = File::open(path)?.set_modified(SystemTime::now());
    fs::read(path)
}
