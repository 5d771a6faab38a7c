//! Puts probes into a copy of a script, so that a run of it says which statements ran and what was compared.
//!
//! Neither `sys.monitoring` nor V8's coverage shows the operands of a comparison, and Python 3.11 lacks the first. So
//! the source is rewritten, by one rule for both languages. No verdict rests on the copy.

mod javascript;
mod python;

use tree_sitter::Node;

use super::Language;
use super::javascript::typescript;
use super::syntax::{line_before, parts};

/// The drivers define these three functions.
const HIT: &str = "_nxlab_hit";
const LEFT: &str = "_nxlab_left";
const RIGHT: &str = "_nxlab_right";

/// A piece of a file that either runs or doesn't.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub first_line: usize,
    pub last_line: usize,
    /// This is `None` if the piece has its lines to itself, and otherwise where it starts in the first.
    pub column: Option<usize>,
}

/// A place in a version that reports when it runs.
#[derive(Clone, Default)]
pub struct Probe {
    /// This is a position among the version's traced files.
    pub file: usize,
    /// This tells the function that it is in from the others of its file.
    pub function: usize,
    pub spans: Vec<Span>,
    /// A comparison only steers. Its statement says whether its line ran.
    pub is_a_comparison: bool,
}

/// What differs between the languages.
struct ProbeRules {
    /// Says what kind of function a node is, given its parent.
    function_kind: fn(Node, Node) -> Option<FunctionKind>,
    /// Adds the probes that belong round the children of a node inside a function.
    probe_children: fn(Node, &mut Rewriter),
}

#[derive(PartialEq)]
enum FunctionKind {
    Named,
    /// A callback counts as a part of the function that it stands in.
    Anonymous,
}

/// Collects the text to insert into one file.
struct Rewriter<'a> {
    source: &'a str,
    file: usize,
    function: usize,
    probes: &'a mut Vec<Probe>,
    /// Each is an offset and a text. An outer node's comes before an inner one's.
    openings: Vec<(usize, String)>,
    closings: Vec<(usize, &'static str)>,
}

impl Language {
    /// Returns the source with probes, which it adds to `probes`. A source that doesn't parse gets none.
    pub(crate) fn with_probes(
        self,
        source: &str,
        is_typescript: bool,
        file: usize,
        probes: &mut Vec<Probe>,
    ) -> Option<String> {
        let (tree, rules) = match self {
            Self::PYTHON => ((self.parse)(source), python::RULES),
            Self::JAVASCRIPT => (typescript::parse(source, is_typescript), javascript::RULES),
            _ => return None,
        };
        if tree.root_node().has_error() {
            return None;
        }
        let mut rewriter = Rewriter { source, file, function: 0, probes, openings: Vec::new(), closings: Vec::new() };
        let mut pending = vec![(tree.root_node(), tree.root_node(), None)];
        while let Some((node, parent, mut function)) = pending.pop() {
            let kind = (rules.function_kind)(node, parent);
            if kind == Some(FunctionKind::Named) || (kind.is_some() && function.is_none()) {
                function = Some(node.start_byte());
            }
            if let Some(function) = function {
                rewriter.function = function;
                (rules.probe_children)(node, &mut rewriter);
            }
            pending.extend(parts(node).into_iter().rev().map(|child| (child, node, function)));
        }
        Some(rewriter.finish())
    }
}

impl Rewriter<'_> {
    /// Returns the call that says that this statement runs.
    fn statement_probe(&mut self, statement: Node) -> String {
        let starts_its_line = self.text_before(statement).trim().is_empty();
        format!("{HIT}({})", self.add_probe(statement, starts_its_line, false))
    }

    /// Returns the call that says that this part of an expression runs.
    fn branch_probe(&mut self, branch: Node) -> String {
        format!("{HIT}({})", self.add_probe(branch, false, false))
    }

    /// Passes each operand through a function that returns it, so the operator and the order of evaluation stay.
    fn probe_comparison(&mut self, left: Node, right: Node) {
        let number = self.add_probe(left, false, true);
        self.wrap(left, format!(" {LEFT}({number}, ("), "))");
        self.wrap(right, format!(" {RIGHT}({number}, ("), "))");
    }

    fn text_before(&self, node: Node) -> &str {
        line_before(self.source, node.start_byte())
    }

    fn wrap(&mut self, node: Node, before: String, after: &'static str) {
        self.openings.push((node.start_byte(), before));
        self.closings.push((node.end_byte(), after));
    }

    fn add_probe(&mut self, node: Node, has_its_own_lines: bool, is_a_comparison: bool) -> usize {
        let start = node.start_position();
        let first_line = start.row + 1;
        let span = if has_its_own_lines {
            Span { first_line, last_line: node.end_position().row + 1, column: None }
        } else {
            Span { first_line, last_line: first_line, column: Some(start.column) }
        };
        self.probes.push(Probe { file: self.file, function: self.function, spans: vec![span], is_a_comparison });
        self.probes.len() - 1
    }

    fn finish(self) -> String {
        let closings = self.closings.iter().rev().copied();
        let openings = self.openings.iter().map(|(offset, text)| (*offset, text.as_str()));
        let mut insertions: Vec<(usize, &str)> = closings.chain(openings).collect();
        // The sort is stable, so at one offset the inner nodes close first, and then the outer ones open first.
        insertions.sort_by_key(|&(offset, _)| offset);
        let mut rewritten = String::new();
        let mut copied = 0;
        for (offset, text) in insertions {
            rewritten += &self.source[copied..offset];
            rewritten += text;
            copied = offset;
        }
        rewritten + &self.source[copied..]
    }
}

/// A docstring or a directive must stay first in its function.
fn is_a_lone_string(statement: Node) -> bool {
    statement.kind() == "expression_statement" && parts(statement).iter().all(|part| part.kind() == "string")
}
