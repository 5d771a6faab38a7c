//! The folder that `analyze` or `portfolio` writes. It replaces only files that an earlier analysis lists as its own.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::{create_folder, lock, remove_partial_files, write_whole};
use nxlab_core::text::Text;
use serde::{Deserialize, Serialize};

use super::Manifest;

const FILE: &str = "analysis.json";
const FORMAT: u32 = 1;
const ADVICE: &str = "give --out another folder";

/// The content of `analysis.json`.
#[derive(Serialize, Deserialize)]
struct AnalysisFile<T> {
    format: u32,
    #[serde(flatten)]
    choices: T,
    files: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct IgnoredChoices {}

/// Creates a folder in `parent`, under the next free number.
pub fn numbered_folder(parent: &Path, name: &str) -> Result<PathBuf> {
    create_folder(parent)?;
    let mut number = 1;
    loop {
        let path = parent.join(format!("{name}-{number}"));
        match fs::create_dir(&path) {
            Ok(()) => return Ok(path),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            Err(error) => return Err(error).on_file("create", &path),
        }
    }
}

/// Refuses anything but an empty folder, or one that doesn't exist yet.
pub fn check_is_empty(out: &Path) -> Result<()> {
    let has_files = out.read_dir().is_ok_and(|mut entries| entries.next().is_some());
    if out.is_file() || has_files {
        let advice = "give --out a new one: nothing is ever overwritten";
        return Err(Error::input(out.display(), "this is no empty folder", advice));
    }
    Ok(())
}

/// A folder that is cleared for an analysis, and locked until this is dropped.
pub struct AnalysisFolder {
    _lock: File,
}

/// `files` have their paths within the folder.
pub fn write_analysis(folder: &Path, choices: &impl Serialize, files: &[(String, Vec<u8>)]) -> Result<()> {
    let names: Vec<String> = files.iter().map(|(name, _)| name.clone()).collect();
    let _folder = AnalysisFolder::prepare(folder, choices, &names, &[])?;
    for (name, bytes) in files {
        write_whole(&folder.join(name), bytes)?;
    }
    Ok(())
}

impl AnalysisFolder {
    /// Lists the files that the caller will write, by their paths within the folder. Those named in `inputs` are the
    /// user's, and are left alone.
    pub fn prepare(folder: &Path, choices: &impl Serialize, names: &[String], inputs: &[&str]) -> Result<Self> {
        let refuse = |place: &Path, cause| Err(Error::input(place.display(), cause, ADVICE));
        if folder.is_file() {
            return refuse(folder, "this is a file");
        }
        if Manifest::is_in(folder) {
            return refuse(folder, "this folder holds a run, which is never overwritten");
        }
        create_folder(folder)?;
        let lock = lock(File::open(folder).on_file("open", folder)?, folder)?;

        let is_output = |name: &Path| !inputs.iter().any(|input| name == Path::new(input));
        let names: Vec<PathBuf> = names.iter().map(PathBuf::from).filter(|name| is_output(name)).collect();
        let earlier = earlier_files(folder)?;
        if let Some(foreign) = names.iter().find(|name| !earlier.contains(name) && folder.join(name).exists()) {
            return refuse(&folder.join(foreign), "no earlier analysis wrote this file, so it is not overwritten");
        }

        // The earlier files go first, so that a kill can't leave one analysis's tables beside another's.
        if !earlier.is_empty() {
            remove_partial_files(folder)?;
        }
        for name in &earlier {
            let path = folder.join(name);
            if is_output(name) && path.exists() {
                fs::remove_file(&path).on_file("remove", &path)?;
            }
        }
        let listing = AnalysisFile { format: FORMAT, choices, files: names };
        let json = serde_json::to_string_pretty(&listing).doing("encode analysis.json")?;
        write_whole(&folder.join(FILE), json + "\n")?;
        Ok(Self { _lock: lock })
    }
}

/// Whether `folder` has a file of this name that no earlier analysis wrote.
pub fn is_foreign(folder: &Path, name: &str) -> Result<bool> {
    Ok(folder.join(name).exists() && !earlier_files(folder)?.contains(&name.into()))
}

fn earlier_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let Some(text) = Text::read(&folder.join(FILE))? else {
        return Ok(Vec::new());
    };
    let refuse = |cause: String| Error::input(&text.origin, cause, ADVICE);
    let listing: AnalysisFile<IgnoredChoices> =
        serde_json::from_str(&text.content).map_err(|error| refuse(format!("this is not nxlab's file: {error}")))?;
    if listing.format > FORMAT {
        return Err(refuse(format!(
            "the analysis has format {}, and this nxlab reads format {FORMAT}",
            listing.format
        )));
    }
    let is_inside = |name: &PathBuf| name.components().all(|part| matches!(part, Component::Normal(_)));
    Ok(listing.files.into_iter().filter(is_inside).collect())
}
