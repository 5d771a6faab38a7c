//! What code imports, and which packages outside the standard library it asks for.

use std::collections::BTreeSet;

use itertools::Itertools;
use tree_sitter::Node;

use super::syntax::{is_word, parse, tokens};
use crate::language::rejection::CompilerError;
use crate::language::syntax::{all_descendants, field_text, parts, text_of};

/// Names that can start a path without being a package. A module of `std` that was never imported
/// is a compile error, not a missing dependency.
const NOT_PACKAGES: &str = "std core alloc crate self super clippy rustfmt diagnostic \
    bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize \
    any array ascii atomic borrow boxed btree_map cell clone cmp collections consts convert default env error fmt fs \
    hash hash_map hint io iter marker mem mpsc net ops option panic path process ptr rc result slice string sync \
    thread vec";

/// One leaf of a `use` tree, or an `extern crate`.
#[derive(Clone, Debug, PartialEq)]
pub struct ImportedPath {
    /// The whole path, such as `std::fmt::Write as _`.
    pub path: String,
    /// The name that it brings into scope, or `*` for a glob.
    pub binds: String,
}

impl ImportedPath {
    fn new(path: &str) -> Self {
        let path = path.replace("::self as ", " as ").trim_end_matches("::self").to_owned();
        let binds = path.rsplit([':', ' ']).next().unwrap_or_default().to_owned();
        Self { path, binds }
    }

    /// Returns the first name in the path.
    pub fn root(&self) -> &str {
        self.path.trim_start_matches("::").split([':', ' ']).next().unwrap_or_default()
    }
}

pub fn is_import(node: Node) -> bool {
    matches!(node.kind(), "use_declaration" | "extern_crate_declaration")
}

/// Returns the paths that a `use` or an `extern crate` imports, in source order.
pub fn imports(declaration: Node, source: &str) -> Vec<ImportedPath> {
    if declaration.kind() == "extern_crate_declaration" {
        let path = ["name", "alias"].iter().filter_map(|field| field_text(declaration, field, source)).join(" as ");
        return vec![ImportedPath::new(&path)];
    }
    let Some(whole_tree) = declaration.child_by_field_name("argument") else {
        return Vec::new();
    };
    let mut found = Vec::new();
    let mut pending = vec![(String::new(), whole_tree)];
    while let Some((prefix, tree)) = pending.pop() {
        match tree.kind() {
            "scoped_use_list" => {
                let path = field_text(tree, "path", source).unwrap_or_default();
                if let Some(list) = tree.child_by_field_name("list") {
                    pending.push((format!("{prefix}{path}::"), list));
                }
            }
            "use_list" => {
                for branch in parts(tree).into_iter().rev() {
                    pending.push((prefix.clone(), branch));
                }
            }
            _ => found.push(ImportedPath::new(&(prefix + text_of(tree, source)))),
        }
    }
    found
}

/// Returns the first package that `source` names, in an import or at the start of a path. Versions get none.
pub fn package_asked_for(source: &str, errors: &[CompilerError]) -> Option<String> {
    let tree = parse(source);
    let tokens = tokens(tree.root_node(), source);
    let mut imported = Vec::new();
    for node in all_descendants(tree.root_node()) {
        if is_import(node) {
            imported.extend(imports(node, source));
        }
    }

    // A module of the code's own is no package, and nor is a name that a longer path imports.
    let mut not_packages: BTreeSet<&str> = NOT_PACKAGES.split(' ').collect();
    for pair in tokens.windows(2) {
        if let ["mod", module] = pair {
            not_packages.insert(module);
        }
    }
    for import in &imported {
        if import.binds != import.root() {
            not_packages.insert(&import.binds);
        }
    }
    if let Some(import) = imported.iter().find(|import| is_package(import.root(), &not_packages)) {
        return Some(import.root().to_owned());
    }

    // `values::len()` is a slip for `values.len()`, and `use std::{time::Duration}` starts no path at `time`.
    not_packages.extend(tokens.windows(2).filter(|pair| pair[1] != "::").map(|pair| pair[0]));
    not_packages.extend(imported.iter().flat_map(|import| import.path.split("::")));
    for (&before, &name, &separator, &after) in tokens.iter().tuple_windows() {
        let starts_a_path = !matches!(before, "::" | ".") && separator == "::" && is_word(after);
        // In code that doesn't parse, any word can stand before `::`, so the compiler must agree.
        if starts_a_path && is_package(name, &not_packages) && reports_crate(errors, name) {
            return Some(name.to_owned());
        }
    }
    None
}

fn is_package(name: &str, not_packages: &BTreeSet<&str>) -> bool {
    is_word(name) && !name.starts_with(char::is_uppercase) && !not_packages.contains(name)
}

fn reports_crate(errors: &[CompilerError], name: &str) -> bool {
    let quoted = format!("`{name}`");
    errors.iter().any(|error| error.message.contains("crate") && error.message.contains(&quoted))
}
