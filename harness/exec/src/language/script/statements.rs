//! Cuts text into top-level statements. It may hold prose, or break off, so each is parsed on its own.

use tree_sitter::{Node, Tree};

use super::names::GlobalNames;
use super::{Grammar, StatementKind};
use crate::language::syntax::{parse, parts, text_of};

/// A statement that doesn't parse is tried with more and more lines, so these bound the work on a reply of junk.
const MAX_UNINDENTED_LINES: usize = 400;
const MAX_RETRIED_BYTES: usize = 4 << 20;

#[derive(Clone, Debug)]
pub struct Statement {
    pub text: String,
    pub kind: StatementKind,
    pub names: GlobalNames,
    /// Whether the parser found an error in it.
    pub is_broken: bool,
    /// Whether it is a stub, a bare signature, or a body with `...` in it.
    pub is_excerpt: bool,
}

impl Statement {
    /// Whether it binds the name, other than by importing it.
    pub fn defines(&self, name: &str) -> bool {
        self.kind != StatementKind::Import && self.names.bound.contains(name)
    }

    pub fn binds_a_name(&self) -> bool {
        !self.names.bound.is_empty()
    }

    /// If `node` is the root of a tree, its first statement decides the kind.
    fn parsed(text: &str, node: Node, source: &str, grammar: &Grammar) -> Self {
        let first = if node.parent().is_none() { parts(node)[0] } else { node };
        let kind = (grammar.kind)(first, source);
        Self {
            text: text.to_owned(),
            kind,
            names: GlobalNames::in_statement(node, source, grammar),
            is_broken: false,
            is_excerpt: kind == StatementKind::Function && (grammar.is_stub)(first, source),
        }
    }

    fn broken(text: &str, grammar: &Grammar) -> Self {
        let names = GlobalNames::in_text(without_decorators(text), grammar);
        let is_one_open_line = !text.trim().contains('\n') && !text.contains('}');
        Self {
            text: text.to_owned(),
            kind: if names.bound.is_empty() { StatementKind::Effect } else { StatementKind::Function },
            names,
            is_broken: true,
            is_excerpt: has_a_gap(text) || is_one_open_line,
        }
    }
}

/// Text without any of these marks makes no function.
pub fn may_define_a_function(text: &str) -> bool {
    ["def ", "lambda", "function", "=>"].iter().any(|mark| text.contains(mark))
}

fn without_decorators(text: &str) -> &str {
    match text.find("\ndef ") {
        Some(newline) if text.starts_with('@') => &text[newline + 1..],
        _ => text,
    }
}

fn has_a_gap(text: &str) -> bool {
    text.lines().any(|line| ["...", "…"].contains(&line.trim())) || text.contains("{ ... }")
}

pub fn source_of<'a>(statements: impl IntoIterator<Item = &'a Statement>) -> String {
    statements.into_iter().flat_map(|statement| [statement.text.trim_end(), "\n"]).collect()
}

/// Returns the top-level statements of the text. A stretch that doesn't parse becomes a broken statement.
pub fn split(text: &str, grammar: &Grammar) -> Vec<Statement> {
    if !grammar.indentation_counts
        && let Some(tree) = parse_without_error(text, grammar)
    {
        return statements_in_tree(text, &tree, grammar);
    }
    let boundaries = statement_boundaries(text, grammar);
    let mut parser = RetryingParser { grammar, retried_bytes: 0 };
    let mut statements = Vec::new();
    let mut next = 0;
    while next + 1 < boundaries.len() {
        let start = boundaries[next];
        let shortest = &text[start..boundaries[next + 1]];
        let is_declaration = grammar.declaration.is_match(shortest);
        let may_be_longer = is_declaration || shortest.starts_with('@') || may_go_on(shortest);
        let max_stretches = if may_be_longer { MAX_UNINDENTED_LINES } else { 1 };
        // Each stretch runs to one more boundary than the one before it.
        let ends = boundaries[next + 1..].iter().take(max_stretches);
        let stretches: Vec<&str> = ends.map(|&end| &text[start..end]).collect();

        if let Some((index, tree)) = parser.first_that_parses(&stretches) {
            statements.extend(statements_in_tree(stretches[index], &tree, grammar));
            next += index + 1;
            continue;
        }
        // The interpreter may accept a declaration that the parser doesn't, so it gets the whole of it.
        let mut index = 0;
        if is_declaration {
            index = stretches.iter().position(|stretch| !is_left_open(stretch)).unwrap_or(0);
        }
        statements.push(Statement::broken(stretches[index], grammar));
        next += index + 1;
    }
    statements
}

/// Parses the stretches of one text, and stops trying longer ones once [`MAX_RETRIED_BYTES`] are spent.
struct RetryingParser<'a> {
    grammar: &'a Grammar,
    retried_bytes: usize,
}

impl RetryingParser<'_> {
    /// Returns the index and the tree of the first stretch that has no error. The first stretch is always tried.
    fn first_that_parses(&mut self, stretches: &[&str]) -> Option<(usize, Tree)> {
        for (index, stretch) in stretches.iter().enumerate() {
            if index > 0 {
                self.retried_bytes += stretch.len();
                if self.retried_bytes > MAX_RETRIED_BYTES {
                    return None;
                }
            }
            if let Some(tree) = parse_without_error(stretch, self.grammar) {
                return Some((index, tree));
            }
        }
        None
    }
}

fn parse_without_error(text: &str, grammar: &Grammar) -> Option<Tree> {
    let tree = parse((grammar.parser)(), text);
    if tree.root_node().has_error() { None } else { Some(tree) }
}

/// Brackets inside strings can fool a count, so the last character has a say too.
fn may_go_on(text: &str) -> bool {
    is_left_open(text) || text.trim_end().ends_with(['(', '[', '{', ',', '\\', '='])
}

/// By a rough count, whether a bracket, a comment or a string of several lines is still open at the end.
pub fn is_left_open(text: &str) -> bool {
    const PAIRS: [(&str, &str); 4] = [("(", ")"), ("[", "]"), ("{", "}"), ("/*", "*/")];
    const QUOTES: [&str; 3] = ["\"\"\"", "'''", "`"];
    let count = |mark: &str| text.matches(mark).count();
    PAIRS.iter().any(|(opening, closing)| count(opening) > count(closing))
        || QUOTES.iter().any(|quote| count(quote) % 2 == 1)
}

/// Returns the offsets of the text's start, of each unindented line that may begin a statement, and of the text's end.
fn statement_boundaries(text: &str, grammar: &Grammar) -> Vec<usize> {
    let mut boundaries = vec![0];
    let mut line_start = 0;
    let mut follows_a_decorator = false;
    for line in text.split_inclusive('\n') {
        if !line.starts_with(char::is_whitespace) && !grammar.continuation.is_match(line) {
            if line_start > 0 && !follows_a_decorator {
                boundaries.push(line_start);
            }
            follows_a_decorator = line.starts_with('@');
        }
        line_start += line.len();
    }
    boundaries.push(text.len());
    boundaries
}

fn statements_in_tree(source: &str, tree: &Tree, grammar: &Grammar) -> Vec<Statement> {
    let root = tree.root_node();
    let mut nodes = parts(root);
    // The parser forgives bad indentation, so such lines stay together for the interpreter to judge.
    if grammar.indentation_counts && !nodes.is_empty() {
        return vec![Statement::parsed(source, root, source, grammar)];
    }
    nodes.retain(|node| node.kind() != "hash_bang_line");
    nodes.into_iter().map(|node| Statement::parsed(text_of(node, source), node, source, grammar)).collect()
}
