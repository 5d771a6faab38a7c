//! Where the gate keeps what it writes for a lab: its evidence store, its proofs and its candidates.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use nxlab_core::error::{Doing, Result};
use nxlab_core::files::{cache_folder, sha256, write_whole};
use rustix::fs::{Access, access};

pub const VARIABLE: &str = "NXLAB_STATE";
const OWN_FOLDER: &str = ".nxlab";

/// That which the variable names, or else the lab's own, or for a read-only lab one in the cache.
pub fn folder(lab: &Path) -> Result<PathBuf> {
    if let Some(chosen) = chosen() {
        return Ok(chosen);
    }
    if !is_read_only(lab) {
        return Ok(lab.join(OWN_FOLDER));
    }
    let lab = Path::new(".").join(lab).canonicalize().on_file("open", lab)?;
    Ok(cache_folder()?.join("state").join(&sha256(lab.as_os_str().as_encoded_bytes())[..16]))
}

/// What the lab's own folder holds still counts when the gate writes elsewhere. The one that it writes comes first.
pub fn folders_to_read(lab: &Path) -> Result<Vec<PathBuf>> {
    Ok([folder(lab)?, lab.join(OWN_FOLDER)].into_iter().dedup().collect())
}

/// Says where the state goes, if nobody has chosen that place.
pub fn notice(lab: &Path) -> Result<Option<String>> {
    if chosen().is_some() || !is_read_only(lab) {
        return Ok(None);
    }
    let folder = folder(lab)?;
    Ok(Some(format!(
        "the lab is read-only, so the gate keeps its state in {}. Set {VARIABLE} to choose the folder.",
        folder.display()
    )))
}

/// Proofs are for git. All else in the lab's own folder is of this checkout alone.
pub fn create_folder(lab: &Path) -> Result<PathBuf> {
    let folder = folder(lab)?;
    nxlab_core::files::create_folder(&folder)?;
    let ignored = folder.join(".gitignore");
    if folder == lab.join(OWN_FOLDER) && !ignored.exists() {
        write_whole(&ignored, "/*\n!/proofs/\n")?;
    }
    Ok(folder)
}

fn chosen() -> Option<PathBuf> {
    std::env::var_os(VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from)
}

fn is_read_only(lab: &Path) -> bool {
    let nearest = [lab.join(OWN_FOLDER), Path::new(".").join(lab)].into_iter().find(|folder| folder.exists());
    nearest.is_some_and(|folder| access(folder, Access::WRITE_OK).is_err())
}
