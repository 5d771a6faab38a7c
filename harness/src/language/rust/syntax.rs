//! A thin layer over tree-sitter, which parses broken code as far as it can.

use tree_sitter::{Node, Parser, Tree};

pub fn parse(source: &str) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_rust::LANGUAGE.into()).expect("the grammar suits this tree-sitter");
    parser.parse(source, None).expect("nothing cancels the parser")
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

/// `node` and everything under it, in source order, without entering nodes that `enter` rejects.
/// A loop, since a reply may nest deeper than the stack allows.
pub fn descendants<'a>(node: Node<'a>, enter: impl Fn(Node) -> bool) -> Vec<Node<'a>> {
    let (mut found, mut pending) = (Vec::new(), vec![node]);
    while let Some(node) = pending.pop() {
        found.push(node);
        if enter(node) {
            pending.extend(children(node).into_iter().rev());
        }
    }
    found
}

pub fn is_comment(node: Node) -> bool {
    matches!(node.kind(), "line_comment" | "block_comment")
}

/// The tokens under `node`, without comments. A string literal is one token.
pub fn tokens<'a>(node: Node, source: &'a str) -> Vec<&'a str> {
    let is_whole = |node: Node| node.child_count() == 0 || is_comment(node) || node.kind().ends_with("string_literal");
    descendants(node, |node| !is_whole(node))
        .into_iter()
        .filter(|&node| is_whole(node) && !is_comment(node) && !node.is_missing())
        .map(|node| &source[node.byte_range()])
        .collect()
}

pub fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_') && token.chars().all(|c| c.is_alphanumeric() || c == '_')
}
