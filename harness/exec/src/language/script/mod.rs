//! What the interpreted languages share: taking code out of a reply, and describing their runtimes to the substrates.

pub mod diagnose;
pub mod extract;
mod items;
mod names;
mod needs;
mod runtime;

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

pub use runtime::{Engine, Guest, Interpreter, driver_folder, examine, job};

/// Text without any of these makes no function.
const FUNCTION_MARKS: [&str; 4] = ["def ", "lambda", "function", "=>"];

/// What extraction needs to know of a language.
pub struct Grammar {
    pub title: &'static str,
    pub parser: fn() -> tree_sitter::Language,
    /// Whether a line's indentation is part of its meaning.
    pub indentation_counts: bool,
    /// Matches the start of a line that declares something, and captures the name. For code that doesn't parse.
    pub declaration: LazyLock<Regex>,
    /// Matches an unindented line that belongs to the statement before it.
    pub continuation: LazyLock<Regex>,
    /// Matches the start of a statement that only shows or tests something.
    pub demo: LazyLock<Regex>,
    /// Names through which code talks to a user or a test runner.
    pub outside_world: &'static [&'static str],
    pub kind: fn(Node, &str) -> Kind,
    /// Whether a definition has no real body, or a gap in it.
    pub is_stub: fn(Node, &str) -> bool,
    /// Whether a statement that parses, and that the token limit comes after, can't have been going on.
    pub has_ended: fn(&str) -> bool,
    /// What a node means for the names in a statement.
    pub role: for<'a> fn(Node<'a>, &str) -> Role<'a>,
    /// The children that can hold variables, as against the names of properties and keyword arguments.
    pub operands: fn(Node) -> Vec<Node>,
}

pub fn expression(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid expression")
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Import,
    Function,
    Class,
    Assignment,
    /// A statement that is run for what it does.
    Effect,
}

#[derive(Default)]
pub struct Role<'a> {
    pub is_variable: bool,
    /// Names that it binds in the scope where it stands.
    pub binds: Vec<Node<'a>>,
    /// Names that it binds only when it stands at the top level.
    pub binds_globally: Vec<Node<'a>>,
    /// The variable whose property or item it assigns.
    pub changes: Option<Node<'a>>,
    pub opens: Option<Scope<'a>>,
}

pub enum Scope<'a> {
    /// Its own names, which include these, hide those outside it.
    Hiding(Vec<Node<'a>>),
    /// Its own names hide nothing, as in a Python class.
    Transparent,
    /// Its variables are the top level's, whatever the scopes between bind.
    Global,
}
