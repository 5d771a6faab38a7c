//! The modules of a crate, and the path by which each public item is known outside it.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use nxlab_core::text::Text;
use tree_sitter::Node;

use super::built_types;
use super::imports::{ImportedPath, imports};
use super::syntax::{parse, tokens};
use super::top_level::{attributes_of, has_the_attribute, is_a_test, is_public};
use crate::language::syntax::{all_descendants, field_text, parts, text_of};

/// A `#[path]` may lead in a circle.
const MAX_MODULES: usize = 5000;

/// The first module is the crate's root. The others refer to each other by their positions.
#[derive(Default)]
pub struct ModuleTree {
    pub modules: Vec<RustModule>,
}

#[derive(Default)]
pub struct RustModule {
    pub file: PathBuf,
    /// Whether it is written inside another's file.
    pub is_inline: bool,
    pub types: Vec<DeclaredType>,
    /// These are the names that it takes from the standard library.
    pub standard_names: Vec<String>,
    parent: Option<usize>,
    children: BTreeMap<String, usize>,
    public_names: Vec<(String, Target)>,
    reexports: Vec<ImportedPath>,
}

pub struct DeclaredType {
    pub name: String,
    /// This is `None` if code outside the crate can't build one, even where it can name it.
    pub text: Option<String>,
    pub is_an_alias: bool,
}

#[derive(Clone, PartialEq)]
enum Target {
    Module(usize),
    /// This is an item of a module, by its own name.
    Item(usize, String),
}

impl ModuleTree {
    pub fn read(root: &Path) -> Self {
        let mut tree = Self::default();
        tree.add_file(root, root.parent().unwrap_or(root), None);
        while tree.follow_the_reexports() {}
        tree
    }

    /// Returns the shortest public path of each item that has one, by its module and its name.
    pub fn public_paths(&self) -> BTreeMap<(usize, String), String> {
        let mut paths = BTreeMap::new();
        let mut visited = vec![0];
        let mut pending = VecDeque::from([(0, String::new())]);
        while let Some((module, prefix)) = pending.pop_front() {
            for (name, target) in self.modules.get(module).iter().flat_map(|module| &module.public_names) {
                match target {
                    Target::Item(owner, item) => {
                        paths.entry((*owner, item.clone())).or_insert(prefix.clone() + name);
                    }
                    Target::Module(inner) if !visited.contains(inner) => {
                        visited.push(*inner);
                        pending.push_back((*inner, format!("{prefix}{name}::")));
                    }
                    Target::Module(_) => {}
                }
            }
        }
        paths
    }

    /// `folder` holds the files of its own modules. Returns its position.
    fn add_file(&mut self, file: &Path, folder: &Path, parent: Option<usize>) -> Option<usize> {
        let source = Text::read(file).ok()??.content;
        let module = RustModule { file: file.canonicalize().ok()?, parent, ..RustModule::default() };
        self.add(module, parse(&source).root_node(), &source, folder)
    }

    fn add(&mut self, module: RustModule, body: Node, source: &str, folder: &Path) -> Option<usize> {
        let position = self.modules.len();
        let mut ancestors = std::iter::successors(module.parent, |&at| self.modules[at].parent);
        let holds_itself = !module.is_inline && ancestors.any(|at| self.modules[at].file == module.file);
        if position == MAX_MODULES || holds_itself {
            return None;
        }
        self.modules.push(module);
        for item in parts(body).into_iter().filter(|item| !is_a_test(*item, source)) {
            let name = field_text(item, "name", source).unwrap_or_default().to_owned();
            let target = match item.kind() {
                "mod_item" => {
                    let Some(child) = self.add_child(position, item, source, folder) else { continue };
                    self.modules[position].children.insert(name.clone(), child);
                    Target::Module(child)
                }
                "use_declaration" => {
                    self.modules[position].add_imports(item, source);
                    continue;
                }
                "struct_item" | "enum_item" | "type_item" => {
                    self.modules[position].types.push(DeclaredType::new(&name, item, source));
                    Target::Item(position, name.clone())
                }
                "function_item" => Target::Item(position, name.clone()),
                _ => continue,
            };
            if is_public(item, source) {
                self.modules[position].public_names.push((name, target));
            }
        }
        Some(position)
    }

    fn add_child(&mut self, parent: usize, item: Node, source: &str, folder: &Path) -> Option<usize> {
        let own_folder = folder.join(field_text(item, "name", source)?.trim_start_matches("r#"));
        let parent_file = self.modules[parent].file.clone();
        if let Some(body) = item.child_by_field_name("body") {
            let module =
                RustModule { file: parent_file, is_inline: true, parent: Some(parent), ..RustModule::default() };
            return self.add(module, body, source, &own_folder);
        }
        for attribute in attributes_of(item) {
            if let [_, _, "path", "=", path, _] = tokens(attribute, source)[..] {
                let file = parent_file.with_file_name(path.trim_matches('"'));
                return self.add_file(&file, file.parent()?, Some(parent));
            }
        }
        let file = [own_folder.with_extension("rs"), own_folder.join("mod.rs")].into_iter().find(|it| it.is_file())?;
        self.add_file(&file, &own_folder, Some(parent))
    }

    /// Returns whether any module gained a name.
    fn follow_the_reexports(&mut self) -> bool {
        let mut has_grown = false;
        for position in 0..self.modules.len() {
            for import in self.modules[position].reexports.clone() {
                for name in self.imported_names(position, &import).unwrap_or_default() {
                    if !self.modules[position].public_names.contains(&name) {
                        self.modules[position].public_names.push(name);
                        has_grown = true;
                    }
                }
            }
        }
        has_grown
    }

    fn imported_names(&self, importer: usize, import: &ImportedPath) -> Option<Vec<(String, Target)>> {
        let path = import.path.split(" as ").next()?.trim_start_matches("::");
        let (folders, last) = path.rsplit_once("::").unwrap_or(("self", path));
        let mut module = importer;
        for (depth, segment) in folders.split("::").enumerate() {
            // In the 2015 edition a path starts at the root.
            let from_the_root = || self.modules[0].children.get(segment).filter(|_| depth == 0);
            module = match segment {
                "crate" => 0,
                "self" => module,
                "super" => self.modules[module].parent?,
                _ => *self.modules[module].children.get(segment).or_else(from_the_root)?,
            };
        }
        let names = self.modules[module].public_names.iter();
        if last == "*" {
            // A module's own item hides one of its name that a glob brings.
            let own = |name: &String| {
                let is_its_own = |target: &Target| matches!(target, Target::Item(owner, _) if *owner == importer);
                self.modules[importer].public_names.iter().any(|(other, target)| other == name && is_its_own(target))
            };
            return Some(names.filter(|(name, _)| !own(name)).cloned().collect());
        }
        Some(names.filter(|(name, _)| name == last).map(|(_, target)| (import.binds.clone(), target.clone())).collect())
    }
}

impl RustModule {
    fn add_imports(&mut self, declaration: Node, source: &str) {
        for import in imports(declaration, source) {
            if ["std", "core", "alloc"].contains(&import.root()) {
                self.standard_names.push(import.binds);
            } else if is_public(declaration, source) {
                self.reexports.push(import);
            }
        }
    }
}

impl DeclaredType {
    fn new(name: &str, item: Node, source: &str) -> Self {
        // A field or a variant may also be sealed, or depend on a feature.
        let has_hidden_parts = ["#[non_exhaustive", "#[cfg("].iter().any(|mark| text_of(item, source).contains(mark));
        let is_sealed = has_hidden_parts || has_the_attribute(item, "non_exhaustive", source);
        let is_an_alias = item.kind() == "type_item";
        let is_open = is_an_alias || (!is_sealed && has_only_public_fields(item, source));
        let text =
            if is_open { Some(text_of(item, source).to_owned()) } else { built_types::declaration(item, source) };
        Self { name: name.to_owned(), text, is_an_alias }
    }
}

pub(super) fn has_only_public_fields(item: Node, source: &str) -> bool {
    let Some(body) = item.child_by_field_name("body").filter(|_| item.kind() == "struct_item") else { return true };
    let is_a_field = |part: &&Node| !matches!(part.kind(), "visibility_modifier" | "attribute_item");
    let is_pub = |node: &Node| node.kind() == "visibility_modifier" && text_of(*node, source) == "pub";
    parts(body).iter().filter(is_a_field).count() == all_descendants(body).into_iter().filter(is_pub).count()
}
