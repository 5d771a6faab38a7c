//! What extraction needs to know of an interpreted language.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use crate::language::syntax::descendants;

pub struct Grammar {
    pub title: &'static str,
    pub parser: fn() -> tree_sitter::Language,
    /// Whether a line's indentation is part of its meaning.
    pub indentation_counts: bool,
    /// Matches the start of a line that declares something, and captures the name. It serves where code doesn't parse.
    pub declaration: LazyLock<Regex>,
    /// Matches an unindented line that belongs to the statement before it.
    pub continuation: LazyLock<Regex>,
    /// Matches the start of a statement that only shows or tests something.
    pub demo: LazyLock<Regex>,
    /// The names through which code talks to a user or a test runner.
    pub outside_world: &'static [&'static str],
    /// Classifies a top-level statement.
    pub kind: fn(Node, &str) -> StatementKind,
    /// Whether a definition has no real body, or a gap in it.
    pub is_stub: fn(Node, &str) -> bool,
    /// Whether a statement that parses, and that the token limit comes after, can't have been going on.
    pub has_ended: fn(&str) -> bool,
    /// Says what a node means for the names in a statement.
    pub role: for<'a> fn(Node<'a>, &str) -> NodeRole<'a>,
    /// Returns the children that can hold variables, as against the names of properties and keyword arguments.
    pub operands: fn(Node) -> Vec<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StatementKind {
    Import,
    Function,
    Class,
    Assignment,
    /// A statement that is run for what it does.
    Effect,
}

/// What one node means for the names in a statement.
#[derive(Default)]
pub struct NodeRole<'a> {
    /// Whether it is the name of a variable.
    pub is_variable: bool,
    /// The names that it binds in the scope where it stands.
    pub binds: Vec<Node<'a>>,
    /// The names that it binds only when it stands at the top level.
    pub binds_globally: Vec<Node<'a>>,
    /// The variable whose property or item it assigns.
    pub changes: Option<Node<'a>>,
    /// The scope that its children stand in, if that is a new one.
    pub opens: Option<Scope<'a>>,
}

pub enum Scope<'a> {
    /// The names that it binds, and these parameters, hide those outside it.
    Hiding(Vec<Node<'a>>),
    /// The names that it binds hide nothing, as in a Python class.
    Transparent,
    /// Its variables are the top level's, whatever the scopes between bind.
    Global,
}

/// Returns `a` for the assignment target `a.b[c]`, and `None` for a target that is no property or item.
///
/// `accesses` are the language's kinds of node for a property and for an item.
pub fn changed_variable<'a>(target: Node<'a>, accesses: &[&str]) -> Option<Node<'a>> {
    let is_access = |node: Node| accesses.contains(&node.kind());
    if !is_access(target) {
        return None;
    }
    descendants(target, is_access).into_iter().find(|&node| !is_access(node))
}
