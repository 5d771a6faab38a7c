//! A user's library crate: its files, its public items, and what cargo needs in order to build it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use itertools::Itertools;
use nxlab_core::files::sha256;
use toml::{Table, Value};

use super::module_tree::ModuleTree;
use crate::language::project::Location;

const MANIFEST: &str = "Cargo.toml";
/// No build reads these.
const SKIPPED_FOLDERS: [&str; 4] = ["target", ".git", "node_modules", ".venv"];
/// A longer file counts by its length and its date.
const MAX_HASHED_BYTES: u64 = 1 << 20;

pub struct Crate {
    pub(super) package: String,
    /// This is the name by which code knows it.
    pub(super) library: String,
    pub folder: PathBuf,
    /// This is its own folder if it is in no workspace.
    pub(super) workspace: PathBuf,
    /// These hold the workspace, and the crates that it takes by their paths.
    pub(super) readable: Vec<PathBuf>,
    tree: ModuleTree,
    public_paths: BTreeMap<(usize, String), String>,
    digest: OnceLock<String>,
}

impl Crate {
    /// Returns the library of which the file is a module, if there is one.
    pub fn around(location: &Location) -> Option<Self> {
        let folder = location.top.clone()?;
        let manifest = manifest_in(&folder)?;
        let library = |key: &str| manifest.get("lib")?.get(key)?.as_str();
        let package = manifest.get("package")?.get("name")?.as_str()?.to_owned();
        let tree = ModuleTree::read(&folder.join(library("path").unwrap_or("src/lib.rs")));
        let is_in_reach = |folder: &&Path| location.repository.as_ref().is_none_or(|top| folder.starts_with(top));
        let mut folders = folder.ancestors().take_while(is_in_reach);
        let workspace = folders.find(|it| manifest_in(it).is_some_and(|manifest| manifest.contains_key("workspace")));
        let workspace = workspace.unwrap_or(&folder).to_owned();
        let mut readable = with_path_dependencies(vec![workspace.clone(), folder.clone()]);
        readable.extend(location.roots.iter().cloned());
        readable.retain(|folder| location.may_be_read(folder));
        let its_crate = Self {
            library: library("name").map_or_else(|| package.replace('-', "_"), str::to_owned),
            public_paths: tree.public_paths(),
            package,
            folder,
            workspace,
            readable,
            tree,
            digest: OnceLock::new(),
        };
        its_crate.holds(&location.path).then_some(its_crate)
    }

    pub fn holds(&self, file: &Path) -> bool {
        self.module_of(file).is_some()
    }

    fn module_of(&self, file: &Path) -> Option<usize> {
        self.tree.modules.iter().position(|module| module.file == file && !module.is_inline)
    }

    /// Returns its modules' files, its manifest and its lock file.
    pub fn source_files(&self) -> Vec<PathBuf> {
        let modules = self.tree.modules.iter().map(|module| module.file.clone());
        let others = [self.folder.join(MANIFEST), self.folder.join("build.rs"), self.workspace.join("Cargo.lock")];
        modules.chain(others).unique().collect()
    }

    /// Returns the path, from the crate's root, of the item that `file` means by `name`.
    pub fn public_path(&self, file: &Path, name: &str) -> Option<&str> {
        let own = self.public_paths.get(&(self.module_of(file)?, name.to_owned()));
        own.or_else(|| self.public_paths.get(&(self.owner_of_type(file, name)?, name.to_owned()))).map(String::as_str)
    }

    /// A file means its own type of that name, or else the only one in the crate.
    fn owner_of_type(&self, file: &Path, name: &str) -> Option<usize> {
        let own = self.module_of(file)?;
        let owners = self.tree.modules.iter().positions(|it| it.types.iter().any(|declared| declared.name == name));
        match owners.collect_vec()[..] {
            _ if self.tree.modules[own].standard_names.iter().any(|standard| standard == name) => None,
            [only] => Some(only),
            ref owners => owners.contains(&own).then_some(own),
        }
    }

    /// Returns the source of the types that a caller of this file's functions can build.
    pub fn declarations_for(&self, file: &Path) -> String {
        let mut declarations = String::new();
        for (position, module) in self.tree.modules.iter().enumerate() {
            for declared in &module.types {
                let Some(text) = &declared.text else { continue };
                let is_public = self.public_paths.contains_key(&(position, declared.name.clone()));
                if (is_public || declared.is_an_alias) && self.owner_of_type(file, &declared.name) == Some(position) {
                    declarations += &format!("{text}\n");
                }
            }
        }
        declarations
    }

    /// Returns a hash of every file that a build could read, wherever they are.
    pub(super) fn digest(&self) -> &str {
        self.digest.get_or_init(|| {
            let mut hashes = vec![format!("{:?}", self.folder.strip_prefix(&self.workspace))];
            for folder in &self.readable {
                let mut walk = ignore::WalkBuilder::new(folder);
                walk.standard_filters(false).follow_links(true).sort_by_file_path(Path::cmp);
                walk.filter_entry(|entry| {
                    entry.depth() != 1 || !SKIPPED_FOLDERS.iter().any(|it| entry.file_name() == *it)
                });
                for path in walk.build().flatten().map(ignore::DirEntry::into_path) {
                    let Some(metadata) = path.metadata().ok().filter(std::fs::Metadata::is_file) else { continue };
                    let content = match metadata.len() {
                        ..=MAX_HASHED_BYTES => sha256(std::fs::read(&path).unwrap_or_default()),
                        length => format!("{length} {:?}", metadata.modified().ok()),
                    };
                    hashes.push(format!("{:?} {content}", path.strip_prefix(folder)));
                }
            }
            sha256(hashes.join("\n"))
        })
    }

    /// Returns the workspace's `[patch]` table, with absolute paths.
    pub(super) fn patches(&self) -> Option<Value> {
        let mut patches = manifest_in(&self.workspace)?.remove("patch")?;
        let registries = patches.as_table_mut()?.iter_mut().filter_map(|(_, registry)| registry.as_table_mut());
        for path in registries.flatten().filter_map(|(_, patch)| patch.get_mut("path")) {
            *path = self.workspace.join(path.as_str()?).to_string_lossy().as_ref().into();
        }
        Some(patches)
    }
}

fn manifest_in(folder: &Path) -> Option<Table> {
    std::fs::read_to_string(folder.join(MANIFEST)).ok()?.parse().ok()
}

/// Adds the crates that these take by a `path`, and drops each folder that another holds.
fn with_path_dependencies(mut folders: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut next = 0;
    while let Some(folder) = folders.get(next).cloned() {
        let mut tables = Vec::from_iter(manifest_in(&folder));
        while let Some(table) = tables.pop() {
            let dependency = table.get("path").and_then(|path| folder.join(path.as_str()?).canonicalize().ok());
            folders.extend(dependency.filter(|it| it.join(MANIFEST).is_file() && !folders.contains(it)));
            tables.extend(table.into_iter().filter_map(|(_, value)| value.as_table().cloned()));
        }
        next += 1;
    }
    let is_outermost = |folder: &&PathBuf| !folders.iter().any(|other| other != *folder && folder.starts_with(other));
    folders.iter().filter(is_outermost).unique().cloned().collect()
}
