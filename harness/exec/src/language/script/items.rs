//! Cuts a passage into top-level statements. It may hold prose, or break off, so each is parsed on its own.

use std::borrow::Cow;

use tree_sitter::{Node, Tree};

use super::names::Names;
use super::{Grammar, Kind};
use crate::language::reply::{Fence, Passage};
use crate::language::syntax::{parse, parts};

/// A statement that doesn't parse is tried with more and more lines, so these bound the work on a reply of junk.
const MAX_UNINDENTED_LINES: usize = 400;
const MAX_RETRIED_BYTES: usize = 4 << 20;

#[derive(Clone, Debug)]
pub struct Item {
    pub text: String,
    pub kind: Kind,
    pub names: Names,
    pub is_broken: bool,
    /// A stub, a bare signature, or a body with `...` in it.
    pub is_excerpt: bool,
}

impl Item {
    pub fn defines(&self, name: &str) -> bool {
        self.kind != Kind::Import && self.names.bound.contains(name)
    }

    fn sound(text: &str, node: Node, source: &str, grammar: &Grammar) -> Self {
        let first = if node.parent().is_none() { parts(node)[0] } else { node };
        let kind = (grammar.kind)(first, source);
        Self {
            text: text.to_owned(),
            kind,
            names: Names::in_statement(node, source, grammar),
            is_broken: false,
            is_excerpt: kind == Kind::Function && (grammar.is_stub)(first, source),
        }
    }

    fn broken(text: &str, grammar: &Grammar) -> Self {
        let head = text.find("\ndef ").filter(|_| text.starts_with('@')).map_or(text, |at| &text[at + 1..]);
        let names = Names::in_text(head, grammar);
        let is_one_open_line = !text.trim().contains('\n') && !text.contains('}');
        Self {
            text: text.to_owned(),
            kind: if names.bound.is_empty() { Kind::Effect } else { Kind::Function },
            names,
            is_broken: true,
            is_excerpt: has_a_gap(text) || is_one_open_line,
        }
    }
}

fn has_a_gap(text: &str) -> bool {
    text.lines().any(|line| ["...", "…"].contains(&line.trim())) || text.contains("{ ... }")
}

pub fn in_passage(passage: &Passage, function: &str, grammar: &Grammar) -> Vec<Item> {
    let text = passage.text.trim_start_matches('\u{feff}');
    let is_indented = text.trim_start_matches('\n').starts_with([' ', '\t']);
    let text = if is_indented { Cow::from(textwrap::dedent(text)) } else { Cow::from(text) };
    let text = if grammar.indentation_counts { without_stray_spaces(&text).into() } else { text };
    let items = split(&text, grammar);
    if items.iter().any(|item| item.defines(function)) {
        return items;
    }
    let uncovered = uncover(&text, function, passage.fence, grammar);
    uncovered.map_or(items, |text| split(&text, grammar))
}

/// A model's first word often comes with a space before it. So may an import that follows a line of prose.
fn without_stray_spaces(text: &str) -> String {
    let mut tidied = String::new();
    let mut previous: Option<&str> = None;
    for line in text.split_inclusive('\n') {
        let rest = line.strip_prefix(' ').filter(|rest| !rest.starts_with(char::is_whitespace));
        let is_stray = |rest: &&str| match previous {
            None => true,
            Some(previous) => {
                let opens_a_body = previous.starts_with(char::is_lowercase) && previous.trim_end().ends_with(':');
                let is_an_import =
                    rest.starts_with("import ") || (rest.starts_with("from ") && rest.contains(" import "));
                is_an_import && !opens_a_body && !previous.starts_with(char::is_whitespace)
            }
        };
        let line = rest.filter(is_stray).unwrap_or(line);
        tidied += line;
        if !line.trim().is_empty() {
            previous = Some(line);
        }
    }
    tidied
}

/// The text without what stands before the function on its line: indentation under prose, or the prose itself.
fn uncover(text: &str, function: &str, fence: Fence, grammar: &Grammar) -> Option<String> {
    let declares_it =
        |rest: &str| Names::in_text(rest.lines().next().unwrap_or(rest), grammar).bound.contains(function);
    let keyword_before = |(at, _): (usize, &str)| {
        let start = text[..at].strip_suffix(' ')?.trim_end_matches(|c: char| c.is_ascii_lowercase()).len();
        declares_it(&text[start..]).then_some(start)
    };
    let start = text.match_indices(function).take(MAX_UNINDENTED_LINES).find_map(keyword_before)?;
    let line_start = text[..start].rfind('\n').map_or(0, |end| end + 1);
    let lead = &text[line_start..start];
    if !lead.trim().is_empty() {
        let is_quoted = lead.ends_with('`') && !lead.ends_with("```");
        let line = text[start..].lines().next()?;
        let code = if is_quoted { line.split('`').next()? } else { text[start..].split("```").next()? };
        let has_a_body = code.contains("return") || code.contains("=>");
        return (fence == Fence::None && has_a_body).then(|| code.to_owned());
    }
    let outer = text[..line_start].lines().rfind(|line| !line.trim().is_empty() && !line.starts_with(lead));
    if outer.is_some_and(|line| grammar.declaration.is_match(line.trim_start())) {
        return None;
    }
    Some(text.split_inclusive('\n').map(|line| line.strip_prefix(lead).unwrap_or(line)).collect())
}

fn split(text: &str, grammar: &Grammar) -> Vec<Item> {
    let sound = |code: &str| Some(parse((grammar.parser)(), code)).filter(|tree| !tree.root_node().has_error());
    if let Some(tree) = (!grammar.indentation_counts).then(|| sound(text)).flatten() {
        return statements(text, &tree, grammar);
    }
    let starts = statement_starts(text, grammar);
    let (mut items, mut next, mut retried_bytes) = (Vec::new(), 0, 0);
    while next + 1 < starts.len() {
        let up_to = |end: usize| &text[starts[next]..starts[end]];
        let (first, declares) = (up_to(next + 1), grammar.declaration.is_match(up_to(next + 1)));
        let most_lines = if declares || first.starts_with('@') || may_go_on(first) { MAX_UNINDENTED_LINES } else { 1 };
        let mut ends = (next + 1..starts.len()).take(most_lines);
        let is_affordable = |&end: &usize| {
            retried_bytes += if end > next + 1 { up_to(end).len() } else { 0 };
            end == next + 1 || retried_bytes <= MAX_RETRIED_BYTES
        };
        let found = ends.clone().take_while(is_affordable).find_map(|end| Some((end, sound(up_to(end))?)));
        next = if let Some((end, tree)) = found {
            items.extend(statements(up_to(end), &tree, grammar));
            end
        } else {
            // The interpreter may accept what the parser doesn't, so it gets the whole of it.
            let end = ends.find(|&end| !declares || !is_left_open(up_to(end))).unwrap_or(next + 1);
            items.push(Item::broken(up_to(end), grammar));
            end
        };
    }
    items
}

/// Brackets inside strings can fool a count, so the last character has a say too.
fn may_go_on(text: &str) -> bool {
    is_left_open(text) || text.trim_end().ends_with(['(', '[', '{', ',', '\\', '='])
}

/// By a rough count, whether a bracket, a comment or a string of several lines is still open at the end.
pub fn is_left_open(text: &str) -> bool {
    let count = |mark: &str| text.matches(mark).count();
    [("(", ")"), ("[", "]"), ("{", "}"), ("/*", "*/")].iter().any(|(opening, closing)| count(opening) > count(closing))
        || ["\"\"\"", "'''", "`"].iter().any(|quote| count(quote) % 2 == 1)
}

/// Where each unindented line that may begin a statement starts, and where the text ends.
fn statement_starts(text: &str, grammar: &Grammar) -> Vec<usize> {
    let (mut starts, mut at, mut follows_a_decorator) = (vec![0], 0, false);
    for line in text.split_inclusive('\n') {
        if !line.starts_with(char::is_whitespace) && !grammar.continuation.is_match(line) {
            starts.extend((at > 0 && !follows_a_decorator).then_some(at));
            follows_a_decorator = line.starts_with('@');
        }
        at += line.len();
    }
    starts.push(at);
    starts
}

fn statements(source: &str, tree: &Tree, grammar: &Grammar) -> Vec<Item> {
    let (root, nodes) = (tree.root_node(), parts(tree.root_node()));
    // The parser forgives bad indentation, so such lines stay together for the interpreter to judge.
    if grammar.indentation_counts && !nodes.is_empty() {
        return vec![Item::sound(source, root, source, grammar)];
    }
    let item = |node: Node| Item::sound(&source[node.byte_range()], node, source, grammar);
    nodes.into_iter().filter(|node| node.kind() != "hash_bang_line").map(item).collect()
}
