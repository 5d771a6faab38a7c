//! What code imports, and which packages outside the standard library it asks for.

use std::collections::BTreeSet;

use tree_sitter::Node;

use super::syntax::{children, descendants, is_word, parse, tokens};
use crate::language::rejection::CompilerError;

/// Names that can start a path without being a package. A module of `std` that was never imported
/// is a compile error, not a missing dependency.
const NOT_PACKAGES: &str = "std core alloc crate self super clippy rustfmt diagnostic \
    bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize \
    any array ascii atomic borrow boxed btree_map cell clone cmp collections consts convert default env error fmt fs \
    hash hash_map hint io iter marker mem mpsc net ops option panic path process ptr rc result slice string sync \
    thread vec";

/// One leaf of a `use` tree, or an `extern crate`.
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    /// Such as `std::fmt::Write as _`.
    pub path: String,
    /// The name that it brings into scope: `*` for a glob.
    pub binds: String,
}

impl Import {
    pub fn root(&self) -> &str {
        self.path.trim_start_matches("::").split([':', ' ']).next().unwrap_or_default()
    }
}

pub fn imports(declaration: Node, source: &str) -> Vec<Import> {
    let text = |node: Node| source[node.byte_range()].to_owned();
    let leaf = |path: String| {
        let path = path.replace("::self as ", " as ").trim_end_matches("::self").to_owned();
        Import { binds: path.rsplit([':', ' ']).next().unwrap_or_default().to_owned(), path }
    };
    if declaration.kind() == "extern_crate_declaration" {
        let parts = ["name", "alias"].iter().filter_map(|field| declaration.child_by_field_name(field));
        return vec![leaf(parts.map(text).collect::<Vec<_>>().join(" as "))];
    }
    let mut found = Vec::new();
    let mut pending: Vec<_> =
        declaration.child_by_field_name("argument").map(|tree| (String::new(), tree)).into_iter().collect();
    while let Some((prefix, tree)) = pending.pop() {
        match tree.kind() {
            "scoped_use_list" => {
                let prefix = prefix + &tree.child_by_field_name("path").map(text).unwrap_or_default() + "::";
                pending.extend(tree.child_by_field_name("list").map(|list| (prefix, list)));
            }
            "use_list" => {
                let branches =
                    children(tree).into_iter().rev().filter(|branch| branch.is_named() && !branch.is_extra());
                pending.extend(branches.map(|branch| (prefix.clone(), branch)));
            }
            _ => found.push(leaf(prefix + &text(tree))),
        }
    }
    found
}

pub fn is_import(node: Node) -> bool {
    matches!(node.kind(), "use_declaration" | "extern_crate_declaration")
}

/// The first package that `source` names, in an import or at the start of a path. Versions get none.
pub fn package_asked_for(source: &str, errors: &[CompilerError]) -> Option<String> {
    let tree = parse(source);
    let declarations = descendants(tree.root_node(), |_| true).into_iter().filter(|&node| is_import(node));
    let declarations: Vec<Node> = declarations.collect();
    let imported: Vec<Import> = declarations.iter().flat_map(|&node| imports(node, source)).collect();
    let tokens = tokens(tree.root_node(), source);
    let after =
        |keyword: &str| tokens.windows(2).filter(|pair| pair[0] == keyword).map(|pair| pair[1]).collect::<Vec<_>>();
    let mut known: BTreeSet<&str> = NOT_PACKAGES.split(' ').chain(after("mod")).collect();
    known.extend(imported.iter().filter(|import| import.binds != import.root()).map(|import| import.binds.as_str()));
    let is_package = |name: &str, known: &BTreeSet<&str>| {
        is_word(name) && !name.starts_with(char::is_uppercase) && !known.contains(name)
    };
    if let Some(import) = imported.iter().find(|import| is_package(import.root(), &known)) {
        return Some(import.root().to_owned());
    }
    // `values::len()` is a slip for `values.len()`, and `use std::{time::Duration}` starts no path at `time`.
    known.extend(tokens.windows(2).filter(|pair| pair[1] != "::").map(|pair| pair[0]));
    known.extend(imported.iter().flat_map(|import| import.path.split("::")));
    let starts_a_path = |around: &&[&str]| !matches!(around[0], "::" | ".") && around[2] == "::" && is_word(around[3]);
    let mut roots = tokens.windows(4).filter(starts_a_path).map(|around| around[1]);
    // In code that doesn't parse, any word can stand before `::`.
    let compiler_agrees = |name: &str| {
        errors.iter().any(|error| error.message.contains("crate") && error.message.contains(&format!("`{name}`")))
    };
    roots.find(|name| is_package(name, &known) && compiler_agrees(name)).map(str::to_owned)
}
