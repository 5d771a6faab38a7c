//! A thin layer over tree-sitter, which parses broken code as far as it can, and helpers for text that needs no parser.

use regex::Regex;
use tree_sitter::{Language, Node, Parser, Tree};

pub fn parse(grammar: impl Into<Language>, source: &str) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).expect("the grammar suits this tree-sitter");
    parser.parse(source, None).expect("nothing cancels the parser")
}

/// Returns the text of `node`, which was parsed from `source`.
pub fn text_of<'a>(node: Node, source: &'a str) -> &'a str {
    &source[node.byte_range()]
}

/// Returns the text of the child in `field`, if the node has one.
pub fn field_text<'a>(node: Node, field: &str, source: &'a str) -> Option<&'a str> {
    node.child_by_field_name(field).map(|child| text_of(child, source))
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

/// Returns the children that are neither punctuation nor comments.
pub fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// Returns `node` and everything under it, in source order, without entering nodes that `enter` rejects.
///
/// It uses a loop, since a reply may nest deeper than the stack allows.
pub fn descendants<'a>(node: Node<'a>, enter: impl Fn(Node) -> bool) -> Vec<Node<'a>> {
    let mut found = Vec::new();
    let mut pending = vec![node];
    while let Some(node) = pending.pop() {
        found.push(node);
        if enter(node) {
            pending.extend(children(node).into_iter().rev());
        }
    }
    found
}

/// Returns `node` and everything under it, in source order.
pub fn all_descendants(node: Node<'_>) -> Vec<Node<'_>> {
    descendants(node, |_| true)
}

/// Compiles a pattern that is written in nxlab's source, and panics if it is invalid.
pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid expression")
}

/// Splits text at every character that can't be part of a name. Some of the pieces are empty.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
}

/// Whether `name` stands anywhere in the text as a whole word. It needs no parser, and so can overrule one.
pub fn mentions(text: &str, name: &str) -> bool {
    words(text).any(|word| word == name)
}

/// Returns the offset at which the line that holds offset `at` starts.
pub fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

/// Returns what stands before offset `at` on its line.
pub fn line_before(text: &str, at: usize) -> &str {
    &text[line_start(text, at)..at]
}
