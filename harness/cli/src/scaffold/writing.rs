//! Puts new files and folders into a lab, each whole or not at all.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::{create_folder, write_whole};

/// The name is fixed, so that the same command clears what a kill has left.
const STAGING_FOLDER: &str = ".nxlab-partial";

/// A file, or a folder that is only of use whole. All paths are relative to the lab.
pub struct StarterItem {
    pub path: PathBuf,
    pub files: Vec<StarterFile>,
}

pub struct StarterFile {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

/// The paths in the lab that were written, and those that were left because they exist.
pub struct WrittenPaths {
    pub written: Vec<PathBuf>,
    pub kept: Vec<PathBuf>,
}

impl From<StarterFile> for StarterItem {
    fn from(file: StarterFile) -> Self {
        Self { path: file.path.clone(), files: vec![file] }
    }
}

/// Writes the items that the lab lacks. Each is staged and then moved in, so that a kill leaves no half of one.
pub fn write_missing(root: &Path, items: Vec<StarterItem>) -> Result<WrittenPaths> {
    let (kept, new): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|item| root.join(&item.path).symlink_metadata().is_ok());
    create_parents(root, &new)?;
    let lock = fs::File::open(root).on_file("open", root)?;
    lock.lock().on_file("lock", root)?;
    let _ = fs::remove_dir_all(root.join(STAGING_FOLDER));
    let staging =
        tempfile::Builder::new().prefix(STAGING_FOLDER).rand_bytes(0).tempdir_in(root).on_file("write in", root)?;
    for item in &new {
        for file in &item.files {
            write_file(&staging.path().join(&file.path), &file.bytes)?;
        }
        let destination = root.join(&item.path);
        fs::rename(staging.path().join(&item.path), &destination).on_file("write", &destination)?;
    }
    Ok(WrittenPaths {
        written: new.into_iter().map(|item| item.path).collect(),
        kept: kept.into_iter().map(|item| item.path).collect(),
    })
}

/// Creates the lab and the folders that the items go into, or none of them if a file is in the way.
fn create_parents(root: &Path, items: &[StarterItem]) -> Result<()> {
    let mut folders = vec![root.to_owned()];
    for item in items {
        if let Some(parent) = root.join(&item.path).parent()
            && !folders.iter().any(|folder| folder == parent)
        {
            folders.push(parent.to_owned());
        }
    }
    if let Some(file) = folders.iter().flat_map(|folder| folder.ancestors()).find(|path| path.is_file()) {
        return Err(Error::input(
            file.display(),
            "this is a file, where a folder is needed",
            "move it, or choose another place",
        ));
    }
    for folder in &folders {
        create_folder(folder)?;
    }
    Ok(())
}

/// A script is made executable.
fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    write_whole(path, bytes)?;
    if bytes.starts_with(b"#!/") {
        fs::set_permissions(path, Permissions::from_mode(0o755)).on_file("write", path)?;
    }
    Ok(())
}
