//! A thin layer over tree-sitter, which parses broken code as far as it can.

use tree_sitter::{Language, Node, Parser, Tree};

pub fn parse(grammar: impl Into<Language>, source: &str) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).expect("the grammar suits this tree-sitter");
    parser.parse(source, None).expect("nothing cancels the parser")
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

/// The children that are neither punctuation nor comments.
pub fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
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

/// Whether `name` stands anywhere in the text as a whole word. It needs no parser, and so can overrule one.
pub fn mentions(text: &str, name: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
}
