//! Where a Python file lives: its package, the folders that it imports from, and its environment.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::UsersPython;
use crate::language::project::{Layout, Location, ParsedFile, Project};
use crate::language::syntax::mentions;
use crate::language::{Import, Imported};

const PACKAGE_FILE: &str = "__init__.py";

/// Returns the folders that a file's imports are looked up in. Its own name counts from the first.
pub fn search_path(location: &Location, imports: &[Import]) -> Vec<PathBuf> {
    let mut folders = vec![import_root(location, imports)];
    for root in location.roots.iter().chain(&location.top) {
        folders.extend([root.clone(), root.join("src")].into_iter().filter(|folder| folder.is_dir()));
    }
    folders.into_iter().unique().collect()
}

/// A package needs no `__init__.py`, so the file's imports also show how far up it reaches.
fn import_root(location: &Location, imports: &[Import]) -> PathBuf {
    let file = &location.path;
    if let Some(root) = location.roots.iter().find(|root| file.starts_with(root) && !root.join(PACKAGE_FILE).exists()) {
        let sources = root.join("src");
        let is_below_sources = file.starts_with(&sources) && !sources.join(PACKAGE_FILE).exists();
        return if is_below_sources { sources } else { root.clone() };
    }
    let folders = file.ancestors().skip(1).collect_vec();
    let is_in_the_project = |folder: &&&Path| location.top.as_ref().is_none_or(|top| !top.starts_with(folder));
    let is_imported = |folder: &&Path| {
        let is_its_name = |import: &Import| folder.ends_with(import.module.split('.').next().unwrap_or_default());
        let root = folder.parent().unwrap_or(folder);
        let mut absolute = imports.iter().filter(|import| !import.module.starts_with('.'));
        absolute.any(|import| is_its_name(import) && resolve(import, file, &[root.to_owned()]).is_some())
    };
    let by_name = folders.iter().take_while(is_in_the_project).positions(is_imported).last().map_or(0, |at| at + 1);
    let by_dots = imports.iter().map(|import| leading_dots(&import.module)).max().unwrap_or(0);
    let mut depth = by_name.max(by_dots).min(folders.len() - 1);
    while depth + 1 < folders.len() && folders[depth].join(PACKAGE_FILE).exists() {
        depth += 1;
    }
    folders[depth].to_owned()
}

fn leading_dots(module: &str) -> usize {
    module.len() - module.trim_start_matches('.').len()
}

/// Returns the project's file that an import names, and what it takes from there. `from package import module` takes a
/// whole module.
pub fn resolve(import: &Import, importer: &Path, search_path: &[PathBuf]) -> Option<(PathBuf, Imported)> {
    let dots = leading_dots(&import.module);
    let bases = if dots > 0 { vec![importer.ancestors().nth(dots)?.to_owned()] } else { search_path.to_vec() };
    let file_of = |module: &Path| {
        let files = [module.join(PACKAGE_FILE), module.with_added_extension("py")];
        files.into_iter().find(|file| file.is_file() && file != importer)
    };
    for base in bases {
        let module = import.module[dots..].split_terminator('.').fold(base, |path, name| path.join(name));
        if let Imported::Name(name) = &import.imported
            && let Some(file) = file_of(&module.join(name))
        {
            return Some((file, Imported::Module));
        }
        if let Some(file) = file_of(&module) {
            return Some((file, import.imported.clone()));
        }
    }
    None
}

/// Returns `None` for a file that stands alone. `python` is its environment, which the user may have `named`.
pub fn locate(location: &Location, file: &ParsedFile, python: Option<UsersPython>, is_named: bool) -> Option<Project> {
    let imports = &file.top_level.imports;
    let mut search_path = search_path(location, imports);
    let name = module_name(&location.path, &search_path[0]);
    let imports_its_project = !file.links.is_empty() || imports.iter().any(|import| import.module.starts_with('.'));
    let imports_a_package = python.as_ref().is_some_and(|python| imports.iter().any(|it| is_installed(it, python)));
    let reads_its_project = location.top.is_some() && mentions(&file.text.content, "__file__");
    if name.is_none() && !imports_its_project && !reads_its_project && location.roots.is_empty() {
        search_path.clear();
        if !imports_a_package && !is_named {
            return None;
        }
    }
    search_path.retain(|folder| location.may_be_read(folder));
    let python = python.map(|mut python| {
        // An editable install leads to the working tree, and a revision must see its own code.
        python.package_folders = python.package_folders.iter().map(|folder| location.in_its_own_tree(folder)).collect();
        python
    });
    Some(Project {
        readable: search_path.clone(),
        needs_its_project: imports_its_project || imports_a_package || reads_its_project,
        layout: Layout::Python { name, search_path, python },
    })
}

/// Returns `None` for a file that is in no package.
fn module_name(file: &Path, root: &Path) -> Option<String> {
    let relative = file.strip_prefix(root).ok()?.with_extension("");
    let names = relative.iter().map(|name| name.to_string_lossy()).collect_vec();
    let is_importable = names.len() > 1 && names.iter().all(|name| !name.contains('.'));
    is_importable.then(|| names.iter().filter(|name| *name != "__init__").join("."))
}

fn is_installed(import: &Import, python: &UsersPython) -> bool {
    let package = import.module.split('.').next().unwrap_or_default();
    let entries = python.package_folders.iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
    let mut names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
    !package.is_empty() && names.any(|name| name.split('.').next() == Some(package))
}
