//! Rust's syntax trees and tokens.

use tree_sitter::{Node, Tree};

use crate::language::syntax::{descendants, text_of};

pub fn parse(source: &str) -> Tree {
    let disguised: String = source.chars().map(disguise).collect();
    crate::language::syntax::parse(tree_sitter_rust::LANGUAGE, &disguised)
}

/// The grammar's scanner looks only at a character's lowest byte, and so takes `个` for the `*` that ends a comment
/// (tree-sitter-rust's issue 315). This gives it a neighbour of the same length, so every position stays true.
fn disguise(character: char) -> char {
    let lowest_byte = character as u32 as u8;
    let looks_like_syntax = lowest_byte.is_ascii_punctuation() || lowest_byte.is_ascii_control();
    if character.is_ascii() || !looks_like_syntax {
        return character;
    }
    char::from_u32(character as u32 | 0x80).unwrap_or(character)
}

pub fn is_comment(node: Node) -> bool {
    matches!(node.kind(), "line_comment" | "block_comment")
}

/// Returns the tokens under `node`, without comments. A string literal is one token.
pub fn tokens<'a>(node: Node, source: &'a str) -> Vec<&'a str> {
    let is_token = |node: Node| node.child_count() == 0 || is_comment(node) || node.kind().ends_with("string_literal");
    descendants(node, |node| !is_token(node))
        .into_iter()
        .filter(|&node| is_token(node) && !is_comment(node) && !node.is_missing())
        .map(|node| text_of(node, source))
        .collect()
}

pub fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_') && token.chars().all(|c| c.is_alphanumeric() || c == '_')
}
