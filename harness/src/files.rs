//! Writing files so that a kill loses nothing, and naming content by its hash.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::error::{Doing, Error, Result};

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// A seed that depends on every part, and on where each ends.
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

pub fn write_whole_with(path: &Path, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    create_folder(folder)?;
    let file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder);
    let mut file = file.on_file("write", path)?;
    fill(file.as_file_mut())?;
    file.as_file().sync_data().on_file("write", path)?;
    file.persist(path).map(drop).on_file("write", path)
}

pub fn open_for_appending(path: &Path) -> Result<File> {
    create_folder(path.parent().unwrap_or(Path::new(".")))?;
    File::options().create(true).append(true).open(path).on_file("open", path)
}

/// Holds the file or folder at `path` until the returned handle is dropped or the process dies.
pub fn lock(handle: File, path: &Path) -> Result<File> {
    match handle.try_lock() {
        Err(TryLockError::WouldBlock) => {
            Err(Error::input(path.display(), "another nxlab is writing here", "wait for it to finish"))
        }
        locked => locked.on_file("lock", path).map(|()| handle),
    }
}

/// Where toolchains and builds are kept.
pub fn cache_folder() -> Result<PathBuf> {
    let folder = std::env::var_os("NXLAB_CACHE")
        .filter(|path| !path.is_empty())
        .map(PathBuf::from)
        .or_else(|| Some(dirs::cache_dir()?.join("nxlab")))
        .ok_or_else(|| Error::lab("there is no cache folder", "set NXLAB_CACHE to one"))?;
    create_folder(&folder)?;
    folder.canonicalize().on_file("open", &folder)
}
