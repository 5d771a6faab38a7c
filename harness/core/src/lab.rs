//! Finds targets, generators and prompts by name: in the lab's folder, then among the built-ins.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use include_dir::Dir;

use crate::error::{Doing, Error, Result};
use crate::files::{folder_of, sha256};
use crate::text::{Text, nearest};

static BUILT_INS: OnceLock<BuiltIns> = OnceLock::new();

/// The folders that the `nxlab` crate embeds and passes down, so that an edit to one rebuilds no other crate.
pub struct BuiltIns {
    pub targets: &'static Dir<'static>,
    pub generators: &'static Dir<'static>,
}

impl BuiltIns {
    /// Makes them known to every lab of this process. Only the first call counts.
    pub fn register(self) {
        BUILT_INS.get_or_init(|| self);
    }
}

/// A folder of targets, generators and experiments, with a record of what was read from it.
pub struct Lab {
    pub root: PathBuf,
    /// This holds the hash of every file read so far, by its path in the lab.
    pub hashes: BTreeMap<String, String>,
    /// If this holds an earlier run's hashes, corpora are read as they were then.
    pub pins: Option<BTreeMap<String, String>>,
}

/// Where a file is read from.
///
/// A target is taken whole from one place, so that a lab's spec never meets a built-in reference.
#[derive(Clone, Copy, PartialEq)]
pub enum FileSource {
    Lab,
    BuiltIn,
}

impl Lab {
    pub fn new(root: PathBuf) -> Self {
        Self { root, hashes: BTreeMap::new(), pins: None }
    }

    /// Opens the lab that is two folders up. Its path stays relative if the user's was, so that messages stay short.
    pub fn around(folder: &Path) -> Result<Self> {
        let absolute = folder.canonicalize().on_file("open", folder)?;
        let root = absolute.ancestors().nth(2).unwrap_or(Path::new("/"));
        if folder.is_relative()
            && let Ok(current) = std::env::current_dir()
            && let Some(relative) = pathdiff::diff_paths(root, current)
        {
            return Ok(Self::new(relative));
        }
        Ok(Self::new(root.to_owned()))
    }

    /// Opens a target's lab. That is the current folder if the target is built in or stands in no lab's `targets/`.
    pub fn of_target(path: &Path) -> Result<Self> {
        let folder = folder_of(path);
        if let Ok(absolute) = folder.canonicalize()
            && let Some(parent) = absolute.parent()
            && (parent.ends_with("targets") || parent.ends_with("contests"))
        {
            return Self::around(&folder);
        }
        Ok(Self::new(PathBuf::new()))
    }

    /// Says where `path`, which is relative to the lab, is to be read from.
    pub fn source_of(&self, path: &str) -> Option<FileSource> {
        if self.root.join(path).exists() {
            return Some(FileSource::Lab);
        }
        let (folder, rest) = built_in(path)?;
        if folder.contains(rest) { Some(FileSource::BuiltIn) } else { None }
    }

    pub fn read(&mut self, source: FileSource, path: &str) -> Result<Option<Text>> {
        let text = match source {
            FileSource::Lab => Text::read(&self.root.join(path))?,
            FileSource::BuiltIn => read_built_in(path)?,
        };
        if let Some(text) = &text {
            self.note(path, text);
        }
        Ok(text)
    }

    /// Reads a file of the lab, or else the built-in one, and records its hash.
    pub fn find(&mut self, path: &str) -> Result<Option<Text>> {
        match self.source_of(path) {
            Some(source) => self.read(source, path),
            None => Ok(None),
        }
    }

    /// Adds a file that was read some other way to `hashes`.
    pub fn note(&mut self, path: &str, text: &Text) {
        self.hashes.insert(path.to_owned(), sha256(&text.content));
    }

    /// Makes the error for a name that has no `folder/<name><suffix>`.
    pub fn unknown(&self, place: &str, folder: &str, name: &str, suffix: &str) -> Error {
        let known = self.known_names(folder, suffix);
        let advice = match nearest(name, &known) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("create it, or use one of: {}", Vec::from_iter(known).join(", ")),
        };
        let path = self.root.join(folder).join(format!("{name}{suffix}"));
        Error::input(place, format!("`{name}` is neither at {} nor built in", path.display()), advice)
    }

    /// Lists each name that has a `folder/<name><suffix>`, in the lab or built in.
    fn known_names(&self, folder: &str, suffix: &str) -> BTreeSet<String> {
        let mut paths = Vec::new();
        if let Ok(entries) = self.root.join(folder).read_dir() {
            paths.extend(entries.flatten().map(|entry| entry.path()));
        }
        if let Some(embedded) = built_in_folder(folder) {
            paths.extend(embedded.entries().iter().map(|entry| entry.path().to_owned()));
        }
        paths.iter().filter_map(|path| name_before(suffix, path)).collect()
    }
}

fn name_before(suffix: &str, path: &Path) -> Option<String> {
    let file_name = path.file_name()?.to_str()?;
    file_name.strip_suffix(suffix).map(str::to_owned)
}

fn read_built_in(path: &str) -> Result<Option<Text>> {
    let Some(file) = built_in(path).and_then(|(folder, rest)| folder.get_file(rest)) else {
        return Ok(None);
    };
    Text::new(format!("built-in {path}"), file.contents()).map(Some)
}

fn built_in_folder(path: &str) -> Option<&'static Dir<'static>> {
    let (top, rest) = built_in(path)?;
    if rest.is_empty() { Some(top) } else { top.get_dir(rest) }
}

/// Splits a path into the embedded folder that it starts with, and the rest.
fn built_in(path: &str) -> Option<(&'static Dir<'static>, &str)> {
    let built_ins = BUILT_INS.get()?;
    match path.split_once('/').unwrap_or((path, "")) {
        ("targets", rest) => Some((built_ins.targets, rest)),
        ("generators", rest) => Some((built_ins.generators, rest)),
        _ => None,
    }
}

/// Names become file names and table cells, so they can hold no path and start no formula.
pub fn check_name(place: &str, name: &str) -> Result<()> {
    let allowed = |c: char| c.is_alphanumeric() || "-_.:+".contains(c);
    if name.starts_with(char::is_alphanumeric) && name.chars().all(allowed) && name.len() <= 100 {
        return Ok(());
    }
    Err(Error::input(
        place,
        format!("{name:?} can't be used as a name"),
        "use at most 100 letters, digits and - _ . : +, starting with a letter or digit",
    ))
}
