//! Finds Rust in text that may be prose, or may break off.

use tree_sitter::{Node, Tree};

use super::items::{self, ItemKind, RustItem, is_lead_in, kind_of};
use super::syntax::{is_word, parse};
use crate::language::syntax::{descendants, line_before};

const ITEM_STARTS: [&str; 10] =
    ["pub ", "pub(", "impl ", "impl<", "unsafe ", "extern ", "async ", "macro_rules!", "thread_local!", "#["];
/// These start an item, or a sentence.
const PLAIN_KEYWORDS: [&str; 9] = ["fn", "use", "const", "static", "struct", "enum", "type", "trait", "mod"];
/// Each run of code in prose is parsed anew, so these bound the work on a reply of junk.
const MAX_RUNS: usize = 200;
const MAX_RUN_BYTES: usize = 128 << 10;

/// Returns the runs of items in a passage that may hold prose, or may break off.
/// Only a run's last item can have an error.
pub fn runs_of_items(text: &str, function: &str) -> Vec<Vec<RustItem>> {
    let mut runs = Vec::new();
    let mut next_start = find_item(text, function, 0, usize::MAX);
    while let Some(start) = next_start
        && runs.len() < MAX_RUNS
    {
        let source = &text[start..text.floor_char_boundary(start + MAX_RUN_BYTES)];
        let tree = parse(source);
        let nodes = leading_sound_nodes(&tree, source);
        let mut run = items::from_nodes(&nodes, source, function);

        let nodes_end = start + nodes.last().map_or(0, Node::end_byte);
        let rest = text[nodes_end..].trim_start();
        let rest_start = text.len() - rest.len();
        let next_line = line_end(text, rest_start);
        if starts_an_item(rest) {
            // An item that doesn't parse runs up to the next one. Those that are indented further are nested in it.
            let indent = line_before(text, rest_start).len();
            next_start = find_item(text, function, next_line, indent);
            // It starts with the comments and attributes after the last sound item.
            let last_item = nodes.iter().rfind(|&&node| !is_lead_in(node));
            let broken_start = start + last_item.map_or(0, Node::end_byte);
            run.push(RustItem::broken(&text[broken_start..next_start.unwrap_or(text.len())]));
        } else {
            next_start = find_item(text, function, next_line, usize::MAX);
        }
        runs.push(run);
    }
    runs
}

/// Returns the items, comments and attributes up to the first error or statement.
fn leading_sound_nodes<'a>(tree: &'a Tree, source: &str) -> Vec<Node<'a>> {
    // The parser may fold sound items into an error that starts after them.
    let is_wrapper = |node: Node| node.is_error() || node == tree.root_node();
    let mut nodes = Vec::new();
    for node in descendants(tree.root_node(), is_wrapper) {
        if is_wrapper(node) {
            continue;
        }
        let is_item = kind_of(node, source).is_some_and(|kind| kind != ItemKind::Statement);
        if node.has_error() || !(is_item || is_lead_in(node)) {
            break;
        }
        nodes.push(node);
    }
    nodes
}

/// Returns a block without a first line that only names its language or its file.
pub fn without_label(block: &str) -> &str {
    let (first_line, rest) = block.trim_start().split_once('\n').unwrap_or_default();
    let label = first_line.trim_start_matches("# ").trim_end().trim_end_matches(':');
    let is_file_name = label.ends_with(".rs") && !label.contains(' ');
    if label == "rust" || is_file_name { rest } else { block }
}

/// Returns the offset after the line that holds offset `at`.
fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length + 1)
}

fn starts_an_item(text: &str) -> bool {
    let first_line = text.lines().next().unwrap_or_default();
    let words: Vec<&str> = first_line.split(' ').take(3).collect();
    if words.len() < 2 || !PLAIN_KEYWORDS.contains(&words[0]) {
        return ITEM_STARTS.iter().any(|start| text.starts_with(start));
    }
    // Two plain words after the keyword make a sentence, as in "use the function below".
    let is_sentence = matches!(words[..], [_, second, third] if is_plain_word(second) && is_plain_word(third));
    !is_sentence
}

fn is_plain_word(word: &str) -> bool {
    is_word(word) && !matches!(word, "fn" | "mut" | "unsafe" | "as" | "where")
}

/// Returns the offset of the first item, in the lines from offset `from`, that starts no further in than `max_indent`.
fn find_item(text: &str, function: &str, from: usize, max_indent: usize) -> Option<usize> {
    let mut line_start = from;
    for line in text[from..].split_inclusive('\n') {
        if let Some(column) = item_column(line, function)
            && column <= max_indent
        {
            return Some(line_start + column);
        }
        line_start += line.len();
    }
    None
}

/// Returns where the line starts an item, or goes on from prose to `function`.
fn item_column(line: &str, function: &str) -> Option<usize> {
    // A fence that shares its line with code is not Markdown's.
    let code = line.trim_start().trim_start_matches('`').trim_start_matches("rust ");
    if starts_an_item(code) {
        return Some(line.len() - code.len());
    }
    if code.starts_with("//") {
        return None;
    }
    let column = line.find(&format!("fn {function}("))?;
    line[column..].contains('{').then_some(column)
}
