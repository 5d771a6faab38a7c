//! Where a file is: in which project, which repository and which revision.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Snapshot;
use crate::language::Language;

/// A project's top is never above one of these, which hold other people's packages.
const PACKAGE_FOLDERS: [&str; 3] = ["site-packages", "dist-packages", "node_modules"];
const TEST_FOLDERS: [&str; 6] = ["test", "tests", "__tests__", "spec", "benches", "e2e"];

#[derive(Clone)]
pub struct Location {
    /// This is absolute, and has no links.
    pub path: PathBuf,
    /// These are the folders of `--root` that bear on the file.
    pub roots: Vec<PathBuf>,
    /// This is the nearest folder with a project's manifest, or else the repository's.
    pub top: Option<PathBuf>,
    pub repository: Option<PathBuf>,
    pub snapshot: Option<Arc<Snapshot>>,
}

impl Location {
    /// A file takes the root that holds it, or else all of them.
    pub fn new(path: PathBuf, roots: &[PathBuf], snapshot: Option<Arc<Snapshot>>) -> Self {
        let manifests: &[&str] = match Language::of_file(&path) {
            Some(Language::PYTHON) => &["pyproject.toml", "setup.py", "setup.cfg"],
            Some(Language::RUST) => &["Cargo.toml"],
            _ => &["package.json"],
        };
        let mut location = Self { path, roots: Vec::new(), top: None, repository: None, snapshot };
        let is_installed = |folder: &&Path| PACKAGE_FOLDERS.iter().any(|name| folder.ends_with(name));
        for folder in
            location.path.ancestors().skip(1).take_while(|folder| !is_installed(folder) && !is_personal(folder))
        {
            let is_a_repository = folder.join(".git").exists();
            if is_a_repository || manifests.iter().any(|manifest| folder.join(manifest).is_file()) {
                location.top.get_or_insert(folder.to_owned());
            }
            if is_a_repository {
                location.repository = Some(folder.to_owned());
                break;
            }
        }
        let roots: Vec<PathBuf> = roots.iter().map(|root| location.in_its_own_tree(root)).collect();
        let holding = roots.iter().filter(|root| location.path.starts_with(root)).max().cloned();
        location.roots = holding.map_or(roots, |root| vec![root]);
        location
    }

    /// A home folder holds keys and passwords, so it is a project only if `--root` says so.
    pub fn may_be_read(&self, folder: &Path) -> bool {
        !is_personal(folder) || self.roots.iter().any(|root| root == folder)
    }

    /// For a file of a revision, returns that revision's copy of a path in the working tree, if it has one.
    pub fn in_its_own_tree(&self, path: &Path) -> PathBuf {
        let copy = self.snapshot.as_ref().and_then(|it| Some(it.root.join(path.strip_prefix(&it.working_tree).ok()?)));
        copy.and_then(|copy| copy.canonicalize().ok()).unwrap_or(path.to_owned())
    }

    pub fn in_the_working_tree(&self, path: &Path) -> PathBuf {
        let twin = self.snapshot.as_ref().and_then(|it| Some(it.working_tree.join(path.strip_prefix(&it.root).ok()?)));
        twin.unwrap_or(path.to_owned())
    }
}

/// Whether the folder is the user's home, or holds it.
fn is_personal(folder: &Path) -> bool {
    folder.parent().is_none() || dirs::home_dir().is_some_and(|home| home.starts_with(folder))
}

/// Whether a path, from the top of its project, is that of a test by the usual conventions.
pub fn is_a_test_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
    path.iter().any(|part| TEST_FOLDERS.iter().any(|folder| part == *folder))
        || ["test", "tests", "conftest"].contains(&stem)
        || stem.starts_with("test_")
        || ["_test", "_tests", ".test", ".spec", ".test-d"].iter().any(|ending| stem.ends_with(ending))
}
