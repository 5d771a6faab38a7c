//! What extraction needs to know of JavaScript.

use std::sync::LazyLock;

use tree_sitter::Node;

use super::exports::exports;
use crate::language::script::{Grammar, Kind, Role, Scope, expression};
use crate::language::syntax::{descendants, parts};

pub static GRAMMAR: Grammar = Grammar {
    title: "JavaScript",
    parser: || tree_sitter_javascript::LANGUAGE.into(),
    indentation_counts: false,
    declaration: LazyLock::new(|| {
        expression(
            r"^(?:export +)?(?:default +)?(?:async +)?(?:function\*?|class|const|let|var) +([\w$]+) *(?:[(=:{<]|extends )",
        )
    }),
    continuation: LazyLock::new(|| expression(r"^([)\]{}.,?:+|&]|//|(else|catch|finally|return)\b)")),
    demo: LazyLock::new(|| expression(r"^(console\.|(assert|describe|it|test|expect) *[.(]|if *\(require\.main)")),
    outside_world: &["console", "process", "prompt", "readline", "alert", "document", "window", "assert"],
    kind,
    is_stub,
    has_ended: |text| text.trim_end().ends_with(['}', ';']),
    role,
    operands: parts,
};

pub const FUNCTIONS: [&str; 6] = [
    "function_declaration",
    "generator_function_declaration",
    "function_expression",
    "generator_function",
    "arrow_function",
    "method_definition",
];
const VARIABLES: [&str; 3] = ["identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"];

/// What a statement exports, declares or assigns.
pub fn core(statement: Node) -> Node {
    let inner = |node: &Node<'_>| {
        matches!(
            node.kind(),
            "export_statement"
                | "expression_statement"
                | "lexical_declaration"
                | "variable_declaration"
                | "variable_declarator"
                | "assignment_expression"
        )
    };
    std::iter::successors(Some(statement), |node| if inner(node) { parts(*node).pop() } else { None })
        .last()
        .unwrap_or(statement)
}

fn kind(statement: Node, source: &str) -> Kind {
    let (core, first) = (core(statement), statement.named_child(0).map_or("", |first| first.kind()));
    let is_assigned = statement.kind() != "expression_statement" || first == "assignment_expression";
    match core.kind() {
        "import_statement" => Kind::Import,
        "class_declaration" => Kind::Class,
        _ if core == statement && !FUNCTIONS.contains(&core.kind()) || !is_assigned => Kind::Effect,
        _ if source[core.byte_range()].starts_with("require(") => Kind::Import,
        // Unless it is given to a property, as in `Array.prototype.last = function () {}`.
        kind if FUNCTIONS.contains(&kind)
            && core.parent().is_none_or(|parent| role(parent, source).changes.is_none()) =>
        {
            Kind::Function
        }
        _ => Kind::Assignment,
    }
}

fn is_stub(definition: Node, _: &str) -> bool {
    core(definition)
        .child_by_field_name("body")
        .is_some_and(|body| body.kind() == "statement_block" && parts(body).is_empty())
}

/// The names in a pattern or a list of parameters.
fn targets(pattern: Option<Node>) -> Vec<Node> {
    let (mut found, mut pending) = (Vec::new(), Vec::from_iter(pattern));
    while let Some(node) = pending.pop() {
        match node.kind() {
            kind if VARIABLES.contains(&kind) => found.push(node),
            "member_expression" | "subscript_expression" => {}
            "assignment_pattern" | "object_assignment_pattern" => pending.extend(node.named_child(0)),
            "pair_pattern" | "import_specifier" => pending.extend(parts(node).pop()),
            _ => pending.extend(parts(node)),
        }
    }
    found
}

fn role<'a>(node: Node<'a>, source: &str) -> Role<'a> {
    let field = |name: &str| node.child_by_field_name(name);
    let opening = |own: Vec<Node<'a>>| Role { opens: Some(Scope::Hiding(own)), ..Role::default() };
    match node.kind() {
        kind if VARIABLES.contains(&kind) => Role { is_variable: true, ..Role::default() },
        kind if FUNCTIONS.contains(&kind) => Role {
            binds: targets(field("name").filter(|_| kind.ends_with("declaration"))),
            ..opening(targets(field("parameters").or(field("parameter"))))
        },
        "class_declaration" | "variable_declarator" => Role { binds: targets(field("name")), ..Role::default() },
        "import_clause" => Role { binds: targets(Some(node)), ..Role::default() },
        // A `var` outlives its block, so it is then taken for a use of a global, which errs towards keeping code.
        "statement_block" | "for_statement" => opening(vec![]),
        "for_in_statement" => opening(targets(field("left").filter(|_| field("kind").is_some()))),
        "catch_clause" => opening(targets(field("parameter"))),
        "export_statement" | "assignment_expression" => {
            let exported: Vec<Node> = exports(node, source).iter().map(|export| export.name).collect();
            match field("left").zip(field("right")) {
                Some(sides) if exported.is_empty() => assigning(sides, source),
                _ => Role { binds_globally: exported, ..Role::default() },
            }
        }
        _ => Role::default(),
    }
}

/// Assigning a named function to `module.exports` defines it.
fn assigning<'a>((left, right): (Node<'a>, Node<'a>), source: &str) -> Role<'a> {
    let is_the_export = source[left.byte_range()].trim_start_matches("module.") == "exports";
    let exported = right.child_by_field_name("name").filter(|_| is_the_export);
    let is_a_part = |node: Node| matches!(node.kind(), "member_expression" | "subscript_expression");
    let root = descendants(left, is_a_part).into_iter().find(|&node| !is_a_part(node));
    Role {
        binds_globally: exported.map_or_else(|| targets(Some(left)), |name| vec![name]),
        changes: root.filter(|_| is_a_part(left) && exported.is_none()),
        ..Role::default()
    }
}
