//! Where a JavaScript or TypeScript file lives: its siblings, its `node_modules` and its declaration file.

use std::path::{Path, PathBuf};

use nxlab_core::text::Text;

use super::typescript::is_typescript;
use crate::language::project::{Layout, Location, ParsedFile, Project};
use crate::language::{Import, Module, UNNAMED_EXPORTS};

/// An import may leave these out. drivers/javascript/project.js tries the same, but for the declaration files.
const ENDINGS: [&str; 11] =
    ["", ".ts", ".js", ".mts", ".mjs", ".cjs", ".json", ".d.ts", "/index.ts", "/index.js", "/index.d.ts"];
const PACKAGES: &str = "node_modules";

/// Returns the file that a relative import names.
pub fn resolve(import: &Import, importer: &Path) -> Option<PathBuf> {
    if !import.module.starts_with('.') {
        return None;
    }
    let folder = importer.parent()?;
    // TypeScript spells an import as the file that it compiles to, and a declaration file wants another of its kind.
    let stem = import.module.trim_end_matches(".js").trim_end_matches(".ts");
    let declarations = importer.to_string_lossy().contains(".d.").then(|| format!("{stem}.d.ts"));
    let others = ENDINGS.map(|ending| format!("{}{ending}", import.module));
    let spellings = declarations.into_iter().chain(others).chain([format!("{stem}.ts")]);
    spellings.map(|spelling| folder.join(spelling)).find(|file| file.is_file())?.canonicalize().ok()
}

/// Returns the `.d.ts` file beside a JavaScript file, or else the one that its `package.json` names.
pub fn declaration_file(module: &Module) -> Option<PathBuf> {
    if is_typescript(module.path()) {
        return None;
    }
    let beside = ["d.ts", "d.mts", "d.cts"].map(|extension| module.path().with_extension(extension));
    // A whole package's declarations are matched by name, so they can't say which is that of an unnamed export.
    let has_only_names = module.outline.functions.iter().all(|it| !UNNAMED_EXPORTS.contains(&it.name.as_str()));
    let of_its_package = module.location.top.as_deref().filter(|_| has_only_names).and_then(types_of_a_package);
    beside.into_iter().chain(of_its_package).find(|file| file.is_file())
}

fn types_of_a_package(folder: &Path) -> Option<PathBuf> {
    let text = Text::read(&folder.join("package.json")).ok()??;
    let manifest: serde_json::Value = serde_json::from_str(&text.content).ok()?;
    Some(folder.join(manifest.get("types").or(manifest.get("typings"))?.as_str()?))
}

/// Returns `None` for a file that stands alone. `imported` are the files that its relative imports lead to.
pub fn locate(location: &Location, file: &ParsedFile, imported: &[PathBuf]) -> Option<Project> {
    let folders: Vec<&Path> = location.path.ancestors().skip(1).collect();
    let is_installed = |import: &Import| {
        let package = import.module.split('/').next().unwrap_or_default();
        folders.iter().any(|folder| folder.join(PACKAGES).join(package).exists())
    };
    let is_in_its_project = |import: &Import| match import.module.chars().next() {
        Some('.' | '#') => location.top.is_some(),
        _ => is_installed(import),
    };
    let reads_its_project =
        location.top.is_some() && ["__dirname", "import.meta"].iter().any(|word| file.text.content.contains(word));
    let needs_its_project = is_typescript(&location.path)
        || reads_its_project
        || !file.links.is_empty()
        || file.top_level.imports.iter().any(is_in_its_project);
    if !needs_its_project && location.roots.is_empty() {
        return None;
    }

    let mut readable: Vec<PathBuf> =
        location.roots.iter().chain(&location.top).chain(&location.repository).cloned().collect();
    readable.retain(|folder| location.may_be_read(folder));
    for folder in folders {
        let packages = folder.join(PACKAGES);
        // A workspace's packages, and those of `npm link`, are links to elsewhere.
        let entries = packages.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        readable.extend(entries.filter(|entry| entry.is_symlink()));
        readable.extend([packages, folder.join("package.json")].into_iter().filter(|path| path.exists()));
    }
    for file in imported.iter().chain([&location.path]) {
        if !readable.iter().any(|folder| file.starts_with(folder)) {
            readable.push(file.clone());
        }
    }
    Some(Project { readable, needs_its_project, layout: Layout::JavaScript })
}
