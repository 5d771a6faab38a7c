//! The items at the top of a source file, and its imports. They show what a change touches, and where a type is defined.

use std::collections::BTreeSet;

use nxlab_core::files::sha256;
use tree_sitter::Node;

use super::syntax::{children, line_before, text_of, words};

#[derive(Default)]
pub struct TopLevel {
    pub items: Vec<Item>,
    /// These are at any depth.
    pub imports: Vec<Import>,
    pub has_error: bool,
}

pub struct Item {
    /// A method's is `Class.method`. It is empty for a statement that defines nothing, and so may change anything.
    pub name: String,
    pub kind: ItemKind,
    /// This hash stays the same when only comments, docstrings or layout change.
    pub digest: String,
    pub mentions: BTreeSet<String>,
    /// This is its source, without the indentation of its place.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Function,
    /// A class or a type. Its digest leaves out its methods.
    Class,
    Method,
    Import,
    Other,
}

#[derive(Clone, Debug)]
pub struct Import {
    /// This is the name that the file gets. It is empty if there is none.
    pub local: String,
    pub imported: Imported,
    /// This is the module as the source spells it.
    pub module: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Imported {
    Module,
    Everything,
    Name(String),
}

impl TopLevel {
    pub fn item(&self, name: &str) -> Option<&Item> {
        self.items.iter().rfind(|item| item.name == name)
    }
}

impl Item {
    /// Makes an item of these nodes, leaving out the parts that are `left_out`.
    pub(super) fn new(
        name: &str,
        kind: ItemKind,
        nodes: &[Node],
        source: &str,
        left_out: &dyn Fn(Node) -> bool,
    ) -> Self {
        let mut tokens = String::new();
        let mut mentions = BTreeSet::new();
        let mut pending: Vec<(Node, usize)> = nodes.iter().rev().map(|node| (*node, 0)).collect();
        while let Some((node, depth)) = pending.pop() {
            if node.kind().ends_with("comment") || left_out(node) {
                continue;
            }
            // The children of a literal need not cover its text.
            let is_a_literal = ["string", "regex", "literal"].iter().any(|kind| node.kind().contains(kind));
            if node.child_count() > 0 && !is_a_literal {
                pending.extend(children(node).into_iter().rev().map(|child| (child, depth + 1)));
                continue;
            }
            let text = text_of(node, source);
            tokens += &format!("{depth} {} {text}", text.len());
            mentions.extend(words(text).filter(|word| !word.is_empty()).map(str::to_owned));
        }
        let start = nodes.first().map_or(0, Node::start_byte);
        let indentation = Some(line_before(source, start)).filter(|before| before.trim().is_empty());
        let text = &source[start - indentation.map_or(0, str::len)..nodes.last().map_or(0, Node::end_byte)];
        Self { name: name.to_owned(), kind, digest: sha256(tokens), mentions, text: textwrap::dedent(text) }
    }

    pub(super) fn of_an_import(import: &Import) -> Self {
        Self {
            name: import.local.clone(),
            kind: ItemKind::Import,
            digest: sha256(format!("{import:?}")),
            mentions: BTreeSet::new(),
            text: String::new(),
        }
    }
}
