//! A user's file as a module of its project: what it may import and read, and where its types are declared.
//!
//! A file that imports nothing but its standard library has no project, and can read nothing else.

mod declarations;
mod location;
mod reader;
mod snapshot;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use nxlab_core::error::{Error, Result};
use nxlab_core::files::sha256;
use nxlab_core::text::Text;
use serde_json::{Value as Json, json};

pub(super) use location::Location;
pub use location::is_a_test_file;
pub use reader::{ModuleReader, ParsedFile, ProjectOptions};
pub use snapshot::Snapshot;

use super::javascript::typescript::is_typescript;
use super::rust::Crate;
use super::{Language, NativeInterpreter, Outline, SourceText, UsersPython};

/// So many of the files that a module imports are traced, and searched for constants.
const MAX_IMPORTED_SOURCES: usize = 64;

#[derive(Clone)]
pub struct Module {
    /// Its origin is the file as the user named it.
    pub text: Text,
    pub language: Language,
    pub outline: Outline,
    /// This is the function that the user named with the file, as in `sort.py::fast`.
    pub named_function: Option<String>,
    pub project: Option<Project>,
    pub(super) location: Location,
    /// This is the source of the types that it takes from its project.
    declarations: String,
    /// These are the project's files that its code reaches.
    imported_files: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct Project {
    /// A script may read these, and what is beneath them.
    pub(super) readable: Vec<PathBuf>,
    /// Whether the file is known to need more than its own text.
    pub needs_its_project: bool,
    pub(super) layout: Layout,
}

#[derive(Clone)]
pub(super) enum Layout {
    /// A file that is in no package has no `name`. Without a `python`, the pinned one runs it.
    Python {
        name: Option<String>,
        search_path: Vec<PathBuf>,
        python: Option<UsersPython>,
    },
    JavaScript,
    Crate(Arc<Crate>),
}

impl Module {
    /// Returns the file on disk. For a revision, that is in a temporary copy.
    pub fn path(&self) -> &Path {
        &self.location.path
    }

    /// Returns the file's place in the working tree, whichever revision it is from.
    pub fn working_path(&self) -> PathBuf {
        self.location.in_the_working_tree(&self.location.path)
    }

    /// Returns `COMMIT:path` for a file from a revision, which stays true when branches move.
    pub fn fixed_name(&self) -> Option<String> {
        let snapshot = self.location.snapshot.as_ref()?;
        Some(format!("{}:{}", snapshot.commit, self.path().strip_prefix(&snapshot.root).ok()?.display()))
    }

    /// Returns a hash that changes with the file, or with any that it imports from its project.
    pub fn digest(&self) -> String {
        let imported = self.imported_files.iter().map(|file| sha256(std::fs::read(file).unwrap_or_default()));
        sha256([self.text.content.clone()].into_iter().chain(imported).collect::<String>())
    }

    /// Returns the other source files of its project that its code reaches, up to a limit.
    pub(crate) fn imported_sources(&self) -> impl Iterator<Item = &Path> {
        let is_a_source = |path: &&Path| Language::of_file(path) == Some(self.language) && *path != self.path();
        self.imported_files.iter().map(PathBuf::as_path).filter(is_a_source).take(MAX_IMPORTED_SOURCES)
    }

    pub(crate) fn crate_folder(&self) -> Option<&Path> {
        Some(&self.rust_crate()?.folder)
    }

    /// Returns the same file without its project.
    pub fn alone(&self) -> Self {
        if self.language != Language::RUST {
            return Self { project: None, ..self.clone() };
        }
        let outline = self.language.outline(&self.text.content);
        Self { project: None, outline, declarations: String::new(), imported_files: Vec::new(), ..self.clone() }
    }

    /// Returns the interpreter and the packages of its project, if it has its own.
    pub fn python(&self) -> Option<&UsersPython> {
        match &self.project.as_ref()?.layout {
            Layout::Python { python, .. } => python.as_ref(),
            Layout::JavaScript | Layout::Crate(_) => None,
        }
    }

    /// Whether `function` is in a crate, and can't be called from outside it.
    pub fn hides(&self, function: &str) -> bool {
        let item = function.split('.').next().unwrap_or_default();
        self.rust_crate().is_some_and(|its_crate| its_crate.public_path(self.path(), item).is_none())
    }

    /// Says why Wasm can't run it, if that is known without a try.
    pub fn why_not_on_wasm(&self) -> Option<&'static str> {
        match &self.project {
            _ if is_typescript(self.path()) => Some("only node can run TypeScript"),
            Some(project) if project.needs_its_project && self.language.is_script() => {
                Some("Wasm has neither its project nor its packages")
            }
            _ => None,
        }
    }

    pub(super) fn rust_crate(&self) -> Option<&Crate> {
        match &self.project.as_ref()?.layout {
            Layout::Crate(its_crate) => Some(its_crate),
            Layout::Python { .. } | Layout::JavaScript => None,
        }
    }

    pub(super) fn source_text(&self) -> SourceText<'_> {
        SourceText {
            text: &self.text.content,
            declarations: &self.declarations,
            is_typescript: is_typescript(self.path()),
            is_in_a_crate: self.rust_crate().is_some(),
        }
    }

    /// Returns what a script's driver needs in order to load it in its project.
    pub(super) fn settings(&self) -> Option<Json> {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let path = text(self.path());
        Some(match &self.project.as_ref()?.layout {
            Layout::Python { name, search_path, .. } => {
                let search_path: Vec<String> = search_path.iter().map(|folder| text(folder)).collect();
                json!({"path": path, "name": name, "search_path": search_path})
            }
            Layout::JavaScript | Layout::Crate(_) => {
                let moved = self.location.snapshot.as_ref().map(|copy| [text(&copy.working_tree), text(&copy.root)]);
                json!({"path": path, "moved": moved})
            }
        })
    }
}

impl Project {
    /// Two projects with the same key can share an interpreter.
    pub fn interpreter_key(&self) -> Vec<PathBuf> {
        let mut key = self.readable.clone();
        if let Layout::Python { python: Some(python), .. } = &self.layout {
            key.extend(python.package_folders.iter().chain([&python.program]).cloned());
        }
        key
    }

    /// Returns the interpreter that can load this project. `usual` is the one for a file that stands alone.
    pub fn interpreter(&self, usual: &NativeInterpreter) -> Result<NativeInterpreter> {
        let mut interpreter = match &self.layout {
            Layout::Python { python: Some(python), .. } => python.interpreter()?,
            _ => usual.clone(),
        };
        interpreter.arguments = interpreter.arguments_in_a_project.take().ok_or_else(|| {
            Error::lab("this node is too old to load a project's files", "put node 22.15 or later on PATH")
        })?;
        interpreter.readable.extend_from_slice(&self.readable);
        interpreter.takes_several_batches = false;
        Ok(interpreter)
    }
}
