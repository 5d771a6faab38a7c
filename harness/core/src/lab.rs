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

pub struct Lab {
    pub root: PathBuf,
    /// The hash of every file read so far, by its path in the lab.
    pub hashes: BTreeMap<String, String>,
    /// An earlier run's hashes, where corpora are to be read as they were then.
    pub pins: Option<BTreeMap<String, String>>,
}

/// A target is taken whole from one place, so that a lab's spec never meets a built-in reference.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Lab,
    BuiltIn,
}

impl Lab {
    pub fn new(root: PathBuf) -> Self {
        Self { root, hashes: BTreeMap::new(), pins: None }
    }

    /// The lab is two folders up. Its path is kept relative where the user's was, so that messages stay short.
    pub fn around(folder: &Path) -> Result<Self> {
        let absolute = folder.canonicalize().on_file("open", folder)?;
        let root = absolute.ancestors().nth(2).unwrap_or(Path::new("/"));
        let here = std::env::current_dir().ok().filter(|_| folder.is_relative());
        Ok(Self::new(here.and_then(|here| pathdiff::diff_paths(root, here)).unwrap_or_else(|| root.to_owned())))
    }

    /// For a target that is built in or stands in no lab's `targets/`, it is the current folder.
    pub fn of_target(path: &Path) -> Result<Self> {
        let folder = folder_of(path);
        let is_in_a_lab =
            |absolute: PathBuf| absolute.parent().is_some_and(|it| it.ends_with("targets") || it.ends_with("contests"));
        if folder.canonicalize().is_ok_and(is_in_a_lab) { Self::around(&folder) } else { Ok(Self::new(PathBuf::new())) }
    }

    /// Where `path`, relative to the lab, is to be read from.
    pub fn source_of(&self, path: &str) -> Option<Source> {
        if self.root.join(path).exists() {
            return Some(Source::Lab);
        }
        let (folder, rest) = built_in(path)?;
        folder.contains(rest).then_some(Source::BuiltIn)
    }

    pub fn read(&mut self, source: Source, path: &str) -> Result<Option<Text>> {
        let text = match source {
            Source::Lab => Text::read(&self.root.join(path))?,
            Source::BuiltIn => built_in(path)
                .and_then(|(folder, rest)| folder.get_file(rest))
                .map(|file| Text::new(format!("built-in {path}"), file.contents()))
                .transpose()?,
        };
        if let Some(text) = &text {
            self.note(path, text);
        }
        Ok(text)
    }

    pub fn find(&mut self, path: &str) -> Result<Option<Text>> {
        self.source_of(path).map_or(Ok(None), |source| self.read(source, path))
    }

    /// Adds a file that was read some other way to `hashes`.
    pub fn note(&mut self, path: &str, text: &Text) {
        self.hashes.insert(path.to_owned(), sha256(&text.content));
    }

    /// The error for a name that has no `folder/<name><suffix>`.
    pub fn unknown(&self, place: &str, folder: &str, name: &str, suffix: &str) -> Error {
        let on_disk = self.root.join(folder).read_dir().into_iter().flatten().flatten();
        let embedded =
            built_in(folder).and_then(|(top, rest)| if rest.is_empty() { Some(top) } else { top.get_dir(rest) });
        let embedded = embedded.into_iter().flat_map(Dir::entries);
        let known: BTreeSet<String> = on_disk
            .map(|entry| entry.path())
            .chain(embedded.map(|entry| entry.path().to_owned()))
            .filter_map(|path| Some(path.file_name()?.to_str()?.strip_suffix(suffix)?.to_owned()))
            .collect();
        let advice = match nearest(name, &known) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("create it, or use one of: {}", Vec::from_iter(known).join(", ")),
        };
        let path = self.root.join(Path::new(folder)).join(format!("{name}{suffix}"));
        Error::input(place, format!("`{name}` is neither at {} nor built in", path.display()), advice)
    }
}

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
