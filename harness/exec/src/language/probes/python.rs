//! Where Python's probes go.

use itertools::Itertools;
use tree_sitter::Node;

use super::{FunctionKind, ProbeRules, Rewriter, is_a_lone_string};
use crate::language::syntax::parts;

pub const RULES: ProbeRules = ProbeRules { function_kind, probe_children };

/// These can't follow a semicolon.
const COMPOUND_STATEMENTS: [&str; 6] =
    ["if_statement", "for_statement", "while_statement", "try_statement", "with_statement", "match_statement"];
const WITHOUT_A_PROBE: [&str; 4] = ["function_definition", "class_definition", "decorated_definition", "case_clause"];

fn function_kind(node: Node, _parent: Node) -> Option<FunctionKind> {
    match node.kind() {
        "function_definition" => Some(FunctionKind::Named),
        "lambda" => Some(FunctionKind::Anonymous),
        _ => None,
    }
}

fn probe_children(node: Node, rewriter: &mut Rewriter) {
    match node.kind() {
        "block" => parts(node).into_iter().for_each(|statement| probe_statement(statement, rewriter)),
        "conditional_expression" => {
            // The condition stands between the two branches.
            for branch in parts(node).into_iter().step_by(2) {
                let probe = rewriter.branch_probe(branch);
                rewriter.wrap(branch, format!("({probe} or ("), "))");
            }
        }
        "comparison_operator" => {
            for (left, right) in parts(node).into_iter().tuple_windows() {
                if right.kind() != "none" {
                    rewriter.probe_comparison(left, right);
                }
            }
        }
        _ => {}
    }
}

fn probe_statement(statement: Node, rewriter: &mut Rewriter) {
    if WITHOUT_A_PROBE.contains(&statement.kind()) || is_a_lone_string(statement) {
        return;
    }
    let probe = rewriter.statement_probe(statement);
    let before = if COMPOUND_STATEMENTS.contains(&statement.kind()) {
        format!("{probe}\n{}", rewriter.text_before(statement))
    } else {
        format!("{probe}; ")
    };
    rewriter.wrap(statement, before, "");
}
