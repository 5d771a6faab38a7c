//! Writing files so that a kill loses nothing, and naming content by its hash.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::error::{Doing, Error, Result};

const PARTIAL_PREFIX: &str = ".nxlab-partial-";

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Makes a seed that depends on every part, and on where each ends.
pub fn seed_from(parts: &[&dyn std::fmt::Display]) -> [u8; 32] {
    let text: String = parts.iter().map(|part| format!("{part}\0")).collect();
    Sha256::digest(text).into()
}

/// Users name a target or an experiment by its folder, or by a file in it.
pub fn folder_of(path: &Path) -> PathBuf {
    if path.is_file() { path.with_file_name(".") } else { path.to_owned() }
}

pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).on_file("create", path)
}

/// Leaves either the old file or the whole new one.
pub fn write_whole(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_whole_with(path, |file| file.write_all(bytes.as_ref()).on_file("write", path))
}

/// The new file is written beside the old under a fixed name, so the same command clears what a kill has left.
pub fn write_whole_with(path: &Path, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    let name_hash = sha256(path.file_name().unwrap_or_default().as_encoded_bytes());
    let partial = path.with_file_name(format!("{PARTIAL_PREFIX}{}", &name_hash[..12]));
    let mut file = open_locked(&partial, |file| file.lock().on_file("lock", path), path)?;
    let write = || {
        file.set_len(0).on_file("write", path)?;
        fill(&mut file)?;
        file.sync_data().on_file("write", path)?;
        fs::rename(&partial, path).on_file("write", path)
    };
    let written = write();
    if written.is_err() {
        // The first failure is the one to report.
        let _ = fs::remove_file(&partial);
    }
    written
}

/// Opens a file for appending, as its only writer until the handle is dropped.
pub fn open_as_sole_writer(path: &Path) -> Result<File> {
    open_locked(path, |file| try_lock(file, path), path)
}

/// Errors name the file as `shown`.
fn open_locked(path: &Path, lock: impl Fn(&File) -> Result<()>, shown: &Path) -> Result<File> {
    create_folder(path.parent().unwrap_or(Path::new(".")))?;
    loop {
        let file = File::options().create(true).append(true).open(path).on_file("write", shown)?;
        lock(&file)?;
        // The last holder of the lock may have put another file in its place.
        let inode = file.metadata().on_file("write", shown)?.ino();
        if path.metadata().is_ok_and(|current| current.ino() == inode) {
            return Ok(file);
        }
    }
}

/// Whether [`write_whole`] was writing this file when it was killed, in this release or an earlier one.
pub fn is_partial(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_random = |rest: &str| rest.len() == 6 && rest.chars().all(|c| c.is_ascii_alphanumeric());
    path.is_file() && (name.starts_with(PARTIAL_PREFIX) || name.strip_prefix(".tmp").is_some_and(is_random))
}

/// Removes what a kill left in a folder of results and in its plots. No other nxlab may be writing there.
pub fn remove_partial_files(folder: &Path) -> Result<()> {
    for folder in [folder, &folder.join("plots")] {
        let Ok(entries) = folder.read_dir() else { continue };
        for entry in entries.flatten() {
            let path = entry.path();
            if is_partial(&path) {
                fs::remove_file(&path).on_file("remove", &path)?;
            }
        }
    }
    Ok(())
}

pub fn open_for_appending(path: &Path) -> Result<File> {
    create_folder(path.parent().unwrap_or(Path::new(".")))?;
    File::options().create(true).append(true).open(path).on_file("open", path)
}

/// Holds the file or folder at `path` until the returned handle is dropped or the process dies.
pub fn lock(handle: File, path: &Path) -> Result<File> {
    try_lock(&handle, path)?;
    Ok(handle)
}

fn try_lock(handle: &File, path: &Path) -> Result<()> {
    match handle.try_lock() {
        Err(TryLockError::WouldBlock) => {
            Err(Error::input(path.display(), "another nxlab is writing here", "wait for it to finish"))
        }
        locked => locked.on_file("lock", path),
    }
}

/// Returns the folder where toolchains and builds are kept, and creates it if need be.
pub fn cache_folder() -> Result<PathBuf> {
    let folder = match std::env::var_os("NXLAB_CACHE") {
        Some(path) if !path.is_empty() => PathBuf::from(path),
        _ => match dirs::cache_dir() {
            Some(caches) => caches.join("nxlab"),
            None => return Err(Error::lab("there is no cache folder", "set NXLAB_CACHE to one")),
        },
    };
    create_folder(&folder)?;
    folder.canonicalize().on_file("open", &folder)
}
