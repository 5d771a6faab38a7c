//! Where the gate keeps what it writes for a lab: its evidence store, its proofs and its candidates.

use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Result};
use nxlab_core::files::{cache_folder, sha256, write_whole};
use rustix::fs::{Access, access};

pub const VARIABLE: &str = "NXLAB_STATE";
const FOLDER_IN_LAB: &str = ".nxlab";

/// Returns the folder that the gate writes to: the one that `NXLAB_STATE` names, or else the lab's `.nxlab`, or for a
/// read-only lab a folder in the cache.
pub fn folder(lab: &Path) -> Result<PathBuf> {
    if let Some(chosen) = chosen_folder() {
        return Ok(chosen);
    }
    if !is_read_only(lab) {
        return Ok(lab.join(FOLDER_IN_LAB));
    }
    let absolute_lab = Path::new(".").join(lab).canonicalize().on_file("open", lab)?;
    let hash = sha256(absolute_lab.as_os_str().as_encoded_bytes());
    Ok(cache_folder()?.join("state").join(&hash[..16]))
}

/// Returns the folder that the gate writes to, and then the lab's `.nxlab` if that is another. What the lab holds
/// still counts when the gate writes elsewhere.
pub fn folders_to_read(lab: &Path) -> Result<Vec<PathBuf>> {
    let mut folders = vec![folder(lab)?, lab.join(FOLDER_IN_LAB)];
    folders.dedup();
    Ok(folders)
}

/// Returns the folder in the cache if the state goes there. Nobody chose that place, so the user should be told.
pub fn fallback_folder(lab: &Path) -> Result<Option<PathBuf>> {
    if chosen_folder().is_some() || !is_read_only(lab) {
        return Ok(None);
    }
    Ok(Some(folder(lab)?))
}

/// Creates the folder that the gate writes to, and returns it.
pub fn create_folder(lab: &Path) -> Result<PathBuf> {
    let folder = folder(lab)?;
    nxlab_core::files::create_folder(&folder)?;
    // Proofs are for git. All else in the lab's `.nxlab` belongs to this checkout alone.
    let gitignore = folder.join(".gitignore");
    if folder == lab.join(FOLDER_IN_LAB) && !gitignore.exists() {
        write_whole(&gitignore, "/*\n!/proofs/\n")?;
    }
    Ok(folder)
}

/// Returns the relative path of the nearest folder that has a `.nxlab`, from the current one up. If there is none,
/// the lab is the current folder.
pub fn nearest_lab() -> PathBuf {
    let current = std::env::current_dir().unwrap_or_default();
    let steps_up = current.ancestors().position(|folder| folder.join(FOLDER_IN_LAB).is_dir());
    std::iter::repeat_n("..", steps_up.unwrap_or(0)).collect()
}

fn chosen_folder() -> Option<PathBuf> {
    std::env::var_os(VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from)
}

fn is_read_only(lab: &Path) -> bool {
    for folder in [lab.join(FOLDER_IN_LAB), Path::new(".").join(lab)] {
        if folder.exists() {
            return access(folder, Access::WRITE_OK).is_err();
        }
    }
    false
}
