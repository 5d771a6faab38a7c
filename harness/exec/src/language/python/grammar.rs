//! What extraction needs to know of Python.

use std::sync::LazyLock;

use tree_sitter::Node;

use crate::language::script::{Grammar, NodeRole, Scope, StatementKind, changed_variable};
use crate::language::syntax::{all_descendants, parse, parts, regex, text_of};

pub static GRAMMAR: Grammar = Grammar {
    title: "Python",
    parser: || tree_sitter_python::LANGUAGE.into(),
    indentation_counts: true,
    declaration: LazyLock::new(|| regex(r"^(?:async +)?def +(\w+) *[(\[]|^class +(\w+) *[(:\[]|^(\w+) *= *[\[({]")),
    continuation: LazyLock::new(|| regex(r"^([#)\]}]|(else|finally) *:|(elif|except|return)\b)")),
    demo: LazyLock::new(|| regex(r"^(print|assert|if +\(?__name__)\b")),
    outside_world: &["input", "open", "print", "argparse", "doctest", "pytest", "unittest"],
    kind,
    is_stub,
    has_ended,
    role,
    operands,
};

/// The kinds of node for a property and for an item.
const ACCESSES: [&str; 2] = ["attribute", "subscript"];

/// Returns what a statement holds, past its decorators.
pub fn unwrap_statement(statement: Node) -> Node {
    match statement.kind() {
        "decorated_definition" | "expression_statement" => parts(statement).pop().unwrap_or(statement),
        _ => statement,
    }
}

fn kind(statement: Node, _source: &str) -> StatementKind {
    let content = unwrap_statement(statement);
    match content.kind() {
        "import_statement" | "import_from_statement" | "future_import_statement" => StatementKind::Import,
        "function_definition" => StatementKind::Function,
        "assignment" if names_a_lambda(content) => StatementKind::Function,
        "class_definition" => StatementKind::Class,
        "assignment" | "type_alias_statement" => StatementKind::Assignment,
        _ => StatementKind::Effect,
    }
}

fn names_a_lambda(assignment: Node) -> bool {
    let kind_of = |side: &str| assignment.child_by_field_name(side).map(|node| node.kind());
    kind_of("left") == Some("identifier") && kind_of("right") == Some("lambda")
}

fn is_stub(definition: Node, source: &str) -> bool {
    let Some(body) = unwrap_statement(definition).child_by_field_name("body") else {
        return false;
    };
    let is_empty = parts(body).into_iter().all(|statement| is_placeholder(statement, source));
    is_empty || all_descendants(body).into_iter().any(is_gap)
}

fn is_placeholder(statement: Node, source: &str) -> bool {
    matches!(unwrap_statement(statement).kind(), "pass_statement" | "string")
        || text_of(statement, source).starts_with("raise NotImplemented")
}

fn is_gap(node: Node) -> bool {
    node.kind() == "expression_statement" && unwrap_statement(node).kind() == "ellipsis"
}

/// A body has no closing mark, so only a `return` of its own, or an unindented comment, shows that it is over.
fn has_ended(text: &str) -> bool {
    let tree = parse(tree_sitter_python::LANGUAGE, text);
    let last_statement = parts(tree.root_node()).pop();
    let Some(body) = last_statement.and_then(|statement| unwrap_statement(statement).child_by_field_name("body"))
    else {
        // A statement without a body ends with its line.
        return text.ends_with('\n') || text.lines().last().is_some_and(is_blank_or_comment);
    };
    let Some(last_in_body) = parts(body).pop() else {
        return false;
    };
    let returns = matches!(last_in_body.kind(), "return_statement" | "raise_statement");
    let its_line_has_ended = text[last_in_body.end_byte()..].contains('\n');
    if returns && its_line_has_ended {
        return true;
    }
    let mut trailing_lines = text.lines().rev().take_while(|line| is_blank_or_comment(line));
    trailing_lines.any(|line| line.starts_with('#'))
}

fn is_blank_or_comment(line: &str) -> bool {
    line.trim().is_empty() || line.trim().starts_with('#')
}

/// Returns the names in an assignment's target or a list of parameters.
fn targets(pattern: Option<Node>) -> Vec<Node> {
    let mut found = Vec::new();
    let mut pending = Vec::from_iter(pattern);
    while let Some(node) = pending.pop() {
        match node.kind() {
            "identifier" => found.push(node),
            kind if ACCESSES.contains(&kind) => {}
            "typed_parameter" | "default_parameter" | "typed_default_parameter" | "dotted_name" => {
                pending.extend(node.named_child(0))
            }
            "aliased_import" => pending.extend(node.child_by_field_name("alias")),
            _ => pending.extend(parts(node)),
        }
    }
    found
}

fn role<'a>(node: Node<'a>, _source: &str) -> NodeRole<'a> {
    let field = |name: &str| node.child_by_field_name(name);
    let mut role = NodeRole::default();
    match node.kind() {
        "identifier" => role.is_variable = true,
        "function_definition" | "lambda" => {
            role.binds = targets(field("name"));
            role.opens = Some(Scope::Hiding(targets(field("parameters"))));
        }
        "class_definition" => {
            role.binds = targets(field("name"));
            role.opens = Some(Scope::Transparent);
        }
        "list_comprehension" | "set_comprehension" | "dictionary_comprehension" | "generator_expression" => {
            role.opens = Some(Scope::Hiding(Vec::new()));
        }
        // A default is worked out before its parameter exists, as in `memo=memo`.
        "global_statement" | "default_parameter" | "typed_default_parameter" => role.opens = Some(Scope::Global),
        "assignment" | "for_statement" | "for_in_clause" | "type_alias_statement" => {
            role.binds = targets(field("left"))
        }
        "named_expression" => role.binds = targets(field("name")),
        "as_pattern_target" => role.binds = targets(Some(node)),
        "import_statement" | "import_from_statement" => {
            for imported in node.children_by_field_name("name", &mut node.walk()) {
                role.binds.extend(targets(Some(imported)));
            }
        }
        _ => {}
    }
    if node.kind().ends_with("assignment")
        && let Some(target) = field("left")
    {
        role.changes = changed_variable(target, &ACCESSES);
    }
    role
}

fn operands(node: Node) -> Vec<Node> {
    let field = match node.kind() {
        "attribute" => "object",
        "keyword_argument" | "default_parameter" | "typed_default_parameter" => "value",
        "import_statement" | "import_from_statement" => return vec![],
        _ => return parts(node),
    };
    Vec::from_iter(node.child_by_field_name(field))
}
