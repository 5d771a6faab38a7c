//! A block of Rust in a reply, and whether it holds the whole function.

use super::items::{RustItem, closing_brace, source_of};
use super::syntax::{parse, tokens};

/// The items of a fenced block, or one unbroken run of items in prose or after an open fence.
pub struct RustBlock {
    pub items: Vec<RustItem>,
    pub is_fenced: bool,
    /// Whether its fence names another language.
    pub is_foreign: bool,
}

impl RustBlock {
    pub fn defines(&self, function: &str) -> bool {
        self.items.iter().any(|item| item.defines(function))
    }

    /// Whether it has the whole function, as against an excerpt, a stub, a method of the same name, or a line that
    /// a compiler quotes.
    pub fn holds_all_of(&self, function: &str) -> bool {
        let source = source_of(&self.items);
        let tree = parse(&source);
        let tokens = tokens(tree.root_node(), &source);
        for start in 0..tokens.len() {
            let (before, rest) = tokens.split_at(start);
            // A compiler's message puts `|` before each line that it quotes.
            let is_quoted = matches!(before, [.., "|"] | [.., "|", "pub"]);
            if rest.starts_with(&["fn", function]) && !is_quoted && starts_with_whole_function(rest) {
                return true;
            }
        }
        false
    }
}

/// The tokens start at `fn`.
fn starts_with_whole_function(tokens: &[&str]) -> bool {
    let Some(open) = tokens.iter().position(|&token| token == "{") else {
        return false;
    };
    let (head, rest) = tokens.split_at(open);
    let Some(close) = closing_brace(rest) else {
        return false;
    };
    let body = &rest[1..close];
    let is_method = head.contains(&"self");
    let is_stub = matches!(body, [] | [".."] | ["todo" | "unimplemented", "!", "(", .., ")"]);
    !is_method && !is_stub && !has_gap(body)
}

/// Whether an ellipsis stands where a statement would start. One in a string doesn't count.
fn has_gap(body: &[&str]) -> bool {
    let outside_strings: String = body.iter().copied().filter(|token| !token.ends_with('"')).collect();
    let text = format!("{{{outside_strings}").replace('…', "...");
    ["{...", "}...", ";..."].iter().any(|gap| text.contains(gap))
}
