//! What extraction needs to know of JavaScript.

use std::sync::LazyLock;

use tree_sitter::Node;

use super::exports::exports;
use crate::language::script::{Grammar, NodeRole, Scope, StatementKind, changed_variable};
use crate::language::syntax::{parts, regex, text_of};

pub static GRAMMAR: Grammar = Grammar {
    title: "JavaScript",
    parser: || tree_sitter_javascript::LANGUAGE.into(),
    indentation_counts: false,
    declaration: LazyLock::new(|| {
        regex(
            r"^(?:export +)?(?:default +)?(?:async +)?(?:function\*?|class|const|let|var) +([\w$]+) *(?:[(=:{<]|extends )",
        )
    }),
    continuation: LazyLock::new(|| regex(r"^([)\]{}.,?:+|&]|//|(else|catch|finally|return)\b)")),
    demo: LazyLock::new(|| regex(r"^(console\.|(assert|describe|it|test|expect) *[.(]|if *\(require\.main)")),
    outside_world: &["console", "process", "prompt", "readline", "alert", "document", "window", "assert"],
    kind,
    is_stub,
    has_ended: |text| text.trim_end().ends_with(['}', ';']),
    role,
    operands: parts,
};

const FUNCTIONS: [&str; 7] = [
    "function_signature",
    "function_declaration",
    "generator_function_declaration",
    "function_expression",
    "generator_function",
    "arrow_function",
    "method_definition",
];
const VARIABLES: [&str; 3] = ["identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"];
/// The kinds of node for a property and for an item.
const ACCESSES: [&str; 2] = ["member_expression", "subscript_expression"];
/// The last part of each of these nodes is what it exports, declares or assigns.
const WRAPPERS: [&str; 8] = [
    "ambient_declaration",
    "type_annotation",
    "export_statement",
    "expression_statement",
    "lexical_declaration",
    "variable_declaration",
    "variable_declarator",
    "assignment_expression",
];

pub fn is_function(node: Node) -> bool {
    FUNCTIONS.contains(&node.kind())
}

/// Returns what a statement exports, declares or assigns.
pub fn unwrap_statement(statement: Node) -> Node {
    let mut node = statement;
    while WRAPPERS.contains(&node.kind())
        && let Some(inner) = parts(node).pop()
    {
        node = inner;
    }
    node
}

fn kind(statement: Node, source: &str) -> StatementKind {
    let content = unwrap_statement(statement);
    match content.kind() {
        "import_statement" => return StatementKind::Import,
        "class_declaration" => return StatementKind::Class,
        _ => {}
    }
    let gives_a_name = if statement.kind() == "expression_statement" {
        statement.named_child(0).is_some_and(|first| first.kind() == "assignment_expression")
    } else {
        content != statement || is_function(content)
    };
    if !gives_a_name {
        return StatementKind::Effect;
    }
    if text_of(content, source).starts_with("require(") {
        return StatementKind::Import;
    }
    if is_function(content) && !is_given_to_a_property(content, source) {
        return StatementKind::Function;
    }
    StatementKind::Assignment
}

/// An example is the function in `Array.prototype.last = function () {}`.
fn is_given_to_a_property(value: Node, source: &str) -> bool {
    value.parent().is_some_and(|parent| role(parent, source).changes.is_some())
}

fn is_stub(definition: Node, _source: &str) -> bool {
    let body = unwrap_statement(definition).child_by_field_name("body");
    body.is_some_and(|body| body.kind() == "statement_block" && parts(body).is_empty())
}

/// Returns the names in a pattern or a list of parameters.
fn targets(pattern: Option<Node>) -> Vec<Node> {
    let mut found = Vec::new();
    let mut pending = Vec::from_iter(pattern);
    while let Some(node) = pending.pop() {
        match node.kind() {
            kind if VARIABLES.contains(&kind) => found.push(node),
            kind if ACCESSES.contains(&kind) => {}
            "assignment_pattern" | "object_assignment_pattern" => pending.extend(node.named_child(0)),
            "pair_pattern" | "import_specifier" => pending.extend(parts(node).pop()),
            _ => pending.extend(parts(node)),
        }
    }
    found
}

fn role<'a>(node: Node<'a>, source: &str) -> NodeRole<'a> {
    let field = |name: &str| node.child_by_field_name(name);
    let mut role = NodeRole::default();
    match node.kind() {
        kind if VARIABLES.contains(&kind) => role.is_variable = true,
        kind if FUNCTIONS.contains(&kind) => {
            if kind.ends_with("declaration") {
                role.binds = targets(field("name"));
            }
            let parameters = field("parameters").or(field("parameter"));
            role.opens = Some(Scope::Hiding(targets(parameters)));
        }
        "class_declaration" | "variable_declarator" => role.binds = targets(field("name")),
        "import_clause" => role.binds = targets(Some(node)),
        // A `var` outlives its block, so it is then taken for a use of a global, which errs towards keeping code.
        "statement_block" | "for_statement" => role.opens = Some(Scope::Hiding(Vec::new())),
        "for_in_statement" => {
            // The loop declares its variable only with `const`, `let` or `var`.
            let declared = if field("kind").is_some() { targets(field("left")) } else { Vec::new() };
            role.opens = Some(Scope::Hiding(declared));
        }
        "catch_clause" => role.opens = Some(Scope::Hiding(targets(field("parameter")))),
        "export_statement" | "assignment_expression" => return role_of_export_or_assignment(node, source),
        _ => {}
    }
    role
}

fn role_of_export_or_assignment<'a>(node: Node<'a>, source: &str) -> NodeRole<'a> {
    let exported: Vec<Node> = exports(node, source).iter().map(|export| export.name).collect();
    if !exported.is_empty() {
        return NodeRole { binds_globally: exported, ..NodeRole::default() };
    }
    let (Some(target), Some(value)) = (node.child_by_field_name("left"), node.child_by_field_name("right")) else {
        return NodeRole::default();
    };
    // Assigning a named function to `module.exports` defines it.
    let is_the_export = text_of(target, source).trim_start_matches("module.") == "exports";
    if is_the_export && let Some(name) = value.child_by_field_name("name") {
        return NodeRole { binds_globally: vec![name], ..NodeRole::default() };
    }
    NodeRole {
        binds_globally: targets(Some(target)),
        changes: changed_variable(target, &ACCESSES),
        ..NodeRole::default()
    }
}
