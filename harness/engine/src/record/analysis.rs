//! The folder that `analyze` or `portfolio` writes. It replaces only files that an earlier analysis lists as its own.

use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::files::{create_folder, lock, remove_partial_files, write_whole};
use nxlab_core::text::Text;
use serde::{Deserialize, Serialize};

use super::Manifest;

const FILE: &str = "analysis.json";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Listing<T> {
    format: u32,
    #[serde(flatten)]
    choices: T,
    files: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct Ignored {}

/// A new folder in `parent`, under the next free number.
pub fn numbered_folder(parent: &Path, name: &str) -> Result<PathBuf> {
    create_folder(parent)?;
    let mut numbered = (1..).map(|number| parent.join(format!("{name}-{number}")));
    let created = numbered.find_map(|path| match fs::create_dir(&path) {
        Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => None,
        created => Some(created.on_file("create", &path).map(|()| path)),
    });
    created.expect("the numbers don't end")
}

/// `files` have their paths within the folder. Those named in `inputs` are the user's, and are left alone.
pub fn write_analysis(
    folder: &Path,
    choices: &impl Serialize,
    files: &[(String, Vec<u8>)],
    inputs: &[&str],
) -> Result<()> {
    let refuse = |place: &Path, fault| Err(Error::input(place.display(), fault, "give --out another folder"));
    if folder.is_file() {
        return refuse(folder, "this is a file");
    } else if Manifest::is_in(folder) {
        return refuse(folder, "this folder holds a run, which is never overwritten");
    }
    create_folder(folder)?;
    let _lock = lock(File::open(folder).on_file("open", folder)?, folder)?;
    let is_output = |name: &Path| !inputs.iter().any(|input| name == Path::new(input));
    let files: Vec<_> = files.iter().filter(|(name, _)| is_output(name.as_ref())).collect();
    let names: Vec<PathBuf> = files.iter().map(|(name, _)| name.into()).collect();
    let earlier = earlier_files(folder)?;
    if let Some(foreign) = names.iter().find(|name| !earlier.contains(name) && folder.join(name).exists()) {
        return refuse(&folder.join(foreign), "no earlier analysis wrote this file, so it is not overwritten");
    }
    if !earlier.is_empty() {
        remove_partial_files(folder)?;
    }
    // First, so that a kill can't leave one analysis's tables beside another's.
    for path in earlier.iter().filter(|name| is_output(name)).map(|name| folder.join(name)).filter(|path| path.exists())
    {
        fs::remove_file(&path).on_file("remove", &path)?;
    }
    let listing = Listing { format: FORMAT, choices, files: names };
    write_whole(&folder.join(FILE), serde_json::to_string_pretty(&listing).doing("encode analysis.json")? + "\n")?;
    files.iter().try_for_each(|(name, bytes)| write_whole(&folder.join(name), bytes))
}

/// Whether `folder` has a file of this name that no earlier analysis wrote.
pub fn is_foreign(folder: &Path, name: &str) -> Result<bool> {
    Ok(folder.join(name).exists() && !earlier_files(folder)?.contains(&name.into()))
}

fn earlier_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let Some(text) = Text::read(&folder.join(FILE))? else {
        return Ok(Vec::new());
    };
    let refuse = |fault: String| Error::input(&text.origin, fault, "give --out another folder");
    let listing: Listing<Ignored> =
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
