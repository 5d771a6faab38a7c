//! Where the probes of JavaScript and TypeScript go.

use tree_sitter::Node;

use super::{FunctionKind, ProbeRules, Rewriter, is_a_lone_string};
use crate::language::syntax::parts;

pub const RULES: ProbeRules = ProbeRules { function_kind, probe_children };

const COMPARISONS: [&str; 9] = ["<", "<=", ">", ">=", "==", "===", "!=", "!==", "in"];
/// A function expression in one of these gets a name from it.
const NAMING_PARENTS: [&str; 4] = ["variable_declarator", "assignment_expression", "pair", "field_definition"];
/// These do nothing where they stand.
const WITHOUT_A_PROBE: [&str; 6] = [
    "function_declaration",
    "generator_function_declaration",
    "function_signature",
    "type_alias_declaration",
    "interface_declaration",
    "empty_statement",
];

fn function_kind(node: Node, parent: Node) -> Option<FunctionKind> {
    match node.kind() {
        "function_declaration" | "generator_function_declaration" | "method_definition" => Some(FunctionKind::Named),
        "function_expression" | "generator_function" | "arrow_function" => {
            Some(if NAMING_PARENTS.contains(&parent.kind()) { FunctionKind::Named } else { FunctionKind::Anonymous })
        }
        _ => None,
    }
}

fn probe_children(node: Node, rewriter: &mut Rewriter) {
    let field = |name: &str| node.child_by_field_name(name);
    match node.kind() {
        "statement_block" => parts(node).into_iter().for_each(|statement| probe_statement(statement, rewriter)),
        "switch_case" | "switch_default" => {
            for statement in node.children_by_field_name("body", &mut node.walk()) {
                probe_statement(statement, rewriter);
            }
        }
        "if_statement" => probe_body(field("consequence"), rewriter),
        "else_clause" => probe_body(parts(node).pop(), rewriter),
        "for_statement" | "for_in_statement" | "while_statement" | "do_statement" => {
            probe_body(field("body"), rewriter)
        }
        "arrow_function" => probe_branch(field("body"), rewriter),
        "ternary_expression" => {
            probe_branch(field("consequence"), rewriter);
            probe_branch(field("alternative"), rewriter);
        }
        "binary_expression" => {
            if let (Some(left), Some(operator), Some(right)) = (field("left"), field("operator"), field("right"))
                && COMPARISONS.contains(&operator.kind())
                && left.kind() != "private_property_identifier"
            {
                rewriter.probe_comparison(left, right);
            }
        }
        _ => {}
    }
}

fn probe_statement(statement: Node, rewriter: &mut Rewriter) {
    if !WITHOUT_A_PROBE.contains(&statement.kind()) && !is_a_lone_string(statement) && !is_a_block(statement) {
        let probe = rewriter.statement_probe(statement);
        rewriter.wrap(statement, format!("{probe}; "), "");
    }
}

/// A body without braces gets them, to hold its probe.
fn probe_body(body: Option<Node>, rewriter: &mut Rewriter) {
    if let Some(body) = body.filter(|body| !is_a_block(*body)) {
        let probe = rewriter.statement_probe(body);
        rewriter.wrap(body, format!("{{ {probe}; "), " }");
    }
}

fn probe_branch(branch: Option<Node>, rewriter: &mut Rewriter) {
    if let Some(branch) = branch.filter(|branch| !is_a_block(*branch)) {
        let probe = rewriter.branch_probe(branch);
        rewriter.wrap(branch, format!("({probe}, "), ")");
    }
}

fn is_a_block(node: Node) -> bool {
    node.kind() == "statement_block"
}
