//! What extraction needs to know of Python.

use std::sync::LazyLock;

use tree_sitter::Node;

use crate::language::script::{Grammar, Kind, Role, Scope, expression};
use crate::language::syntax::{descendants, parse, parts};

pub static GRAMMAR: Grammar = Grammar {
    title: "Python",
    parser: || tree_sitter_python::LANGUAGE.into(),
    indentation_counts: true,
    declaration: LazyLock::new(|| {
        expression(r"^(?:async +)?def +(\w+) *[(\[]|^class +(\w+) *[(:\[]|^(\w+) *= *[\[({]")
    }),
    continuation: LazyLock::new(|| expression(r"^([#)\]}]|(else|finally) *:|(elif|except|return)\b)")),
    demo: LazyLock::new(|| expression(r"^(print|assert|if +\(?__name__)\b")),
    outside_world: &["input", "open", "print", "argparse", "doctest", "pytest", "unittest"],
    kind,
    is_stub,
    has_ended,
    role,
    operands,
};

/// What a statement holds, past its decorators.
pub fn core(statement: Node) -> Node {
    match statement.kind() {
        "decorated_definition" | "expression_statement" => parts(statement).pop().unwrap_or(statement),
        _ => statement,
    }
}

fn kind(statement: Node, _: &str) -> Kind {
    let is_a =
        |side: &str, kind: &str| core(statement).child_by_field_name(side).is_some_and(|side| side.kind() == kind);
    match core(statement).kind() {
        "import_statement" | "import_from_statement" | "future_import_statement" => Kind::Import,
        "function_definition" => Kind::Function,
        "assignment" if is_a("left", "identifier") && is_a("right", "lambda") => Kind::Function,
        "class_definition" => Kind::Class,
        "assignment" | "type_alias_statement" => Kind::Assignment,
        _ => Kind::Effect,
    }
}

fn is_stub(definition: Node, source: &str) -> bool {
    let does_nothing = |statement: Node| {
        matches!(core(statement).kind(), "pass_statement" | "string")
            || source[statement.byte_range()].starts_with("raise NotImplemented")
    };
    let is_a_gap = |node: Node| node.kind() == "expression_statement" && core(node).kind() == "ellipsis";
    core(definition).child_by_field_name("body").is_some_and(|body| {
        parts(body).into_iter().all(does_nothing) || descendants(body, |_| true).into_iter().any(is_a_gap)
    })
}

/// A body has no closing mark, so only a `return` of its own, or an unindented comment, shows that it is over.
fn has_ended(text: &str) -> bool {
    let is_code = |line: &&str| !line.trim().is_empty() && !line.trim().starts_with('#');
    let tree = parse(tree_sitter_python::LANGUAGE, text);
    let Some(body) = parts(tree.root_node()).pop().and_then(|last| core(last).child_by_field_name("body")) else {
        return text.ends_with('\n') || text.lines().last().is_some_and(|line| !is_code(&line));
    };
    let Some(last) = parts(body).pop() else {
        return false;
    };
    let returns = matches!(last.kind(), "return_statement" | "raise_statement");
    (returns && text[last.end_byte()..].contains('\n'))
        || text.lines().rev().take_while(|line| !is_code(line)).any(|line| line.starts_with('#'))
}

/// The names in an assignment's target or a list of parameters.
fn targets(pattern: Option<Node>) -> Vec<Node> {
    let (mut found, mut pending) = (Vec::new(), Vec::from_iter(pattern));
    while let Some(node) = pending.pop() {
        match node.kind() {
            "identifier" => found.push(node),
            "attribute" | "subscript" => {}
            "typed_parameter" | "default_parameter" | "typed_default_parameter" | "dotted_name" => {
                pending.extend(node.named_child(0))
            }
            "aliased_import" => pending.extend(node.child_by_field_name("alias")),
            _ => pending.extend(parts(node)),
        }
    }
    found
}

/// The variable at the start of `a.b[c]`.
fn root(target: Node) -> Option<Node> {
    let is_a_part = |node: Node| matches!(node.kind(), "attribute" | "subscript");
    descendants(target, is_a_part).into_iter().find(|&node| !is_a_part(node)).filter(|_| is_a_part(target))
}

fn role<'a>(node: Node<'a>, _: &str) -> Role<'a> {
    let field = |name: &str| node.child_by_field_name(name);
    let (binds, opens) = match node.kind() {
        "function_definition" | "lambda" => (targets(field("name")), Some(Scope::Hiding(targets(field("parameters"))))),
        "class_definition" => (targets(field("name")), Some(Scope::Transparent)),
        "list_comprehension" | "set_comprehension" | "dictionary_comprehension" | "generator_expression" => {
            (vec![], Some(Scope::Hiding(vec![])))
        }
        // A default is worked out before its parameter exists, as in `memo=memo`.
        "global_statement" | "default_parameter" | "typed_default_parameter" => (vec![], Some(Scope::Global)),
        "assignment" | "for_statement" | "for_in_clause" | "type_alias_statement" => (targets(field("left")), None),
        "named_expression" => (targets(field("name")), None),
        "as_pattern_target" => (targets(Some(node)), None),
        "import_statement" | "import_from_statement" => {
            (node.children_by_field_name("name", &mut node.walk()).flat_map(|name| targets(Some(name))).collect(), None)
        }
        _ => (vec![], None),
    };
    let changes = field("left").filter(|_| node.kind().ends_with("assignment")).and_then(root);
    Role { is_variable: node.kind() == "identifier", binds, changes, opens, ..Role::default() }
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
