//! The functions of a Python file, with the types that their hints give.

use itertools::Itertools;
use tree_sitter::Node;

use super::grammar::core;
use crate::language::function::{check_size, map_of};
use crate::language::syntax::{parse, parts};
use crate::language::{Function, Head};
use crate::problem::Domain;

pub fn functions(source: &str) -> Vec<Function> {
    let tree = parse(tree_sitter_python::LANGUAGE, source);
    let function = |statement: Node| {
        let definition = core(statement);
        let (name, head) = match definition.kind() {
            "function_definition" => (definition.child_by_field_name("name")?, head(definition, source)),
            "assignment" if definition.child_by_field_name("right")?.kind() == "lambda" => {
                (definition.child_by_field_name("left")?, Err("a lambda has no type hints".to_owned()))
            }
            _ => return None,
        };
        Some(Function::new(&source[name.byte_range()], definition, source, head))
    };
    parts(tree.root_node()).into_iter().filter_map(function).collect()
}

fn head(definition: Node, source: &str) -> Result<Head, String> {
    let text = |node: Node| &source[node.byte_range()];
    let parameters = definition.child_by_field_name("parameters").map(parts).unwrap_or_default();
    let mut arguments = Vec::new();
    for parameter in parameters.into_iter().filter(|parameter| parameter.kind() != "positional_separator") {
        let name = text(parameter.named_child(0).unwrap_or(parameter));
        let hint = parameter.child_by_field_name("type").ok_or_else(|| format!("`{name}` has no type hint"));
        match hint.and_then(|hint| domain(text(hint))) {
            // These, and those after them, keep their defaults.
            _ if name.starts_with('*') => break,
            Err(_) if parameter.kind().ends_with("default_parameter") => break,
            domain => arguments.push((name.to_owned(), domain?)),
        }
    }
    let returns = definition.child_by_field_name("return_type").ok_or("its result has no type hint")?;
    Ok(Head { arguments, returns: domain(text(returns))?.type_of(), adapter: None })
}

/// A hint is read anew as an expression, whether or not it stands in quotes.
fn domain(hint: &str) -> Result<Domain, String> {
    check_size(hint)?;
    let source = format!("({})", hint.replace(['"', '\''], ""));
    let tree = parse(tree_sitter_python::LANGUAGE, &source);
    let expression = parts(tree.root_node()).pop().map(core).filter(|_| !tree.root_node().has_error());
    expression.and_then(|node| read(node, &source)).ok_or_else(|| format!("nxlab can't draw the type `{hint}`"))
}

fn read(hint: Node, source: &str) -> Option<Domain> {
    let name = |node: Node| source[node.byte_range()].rsplit('.').next().unwrap_or_default().to_lowercase();
    let (name, held) = match (hint.kind(), &parts(hint)[..]) {
        ("parenthesized_expression", &[inner]) => return read(inner, source),
        ("binary_operator", sides) => ("union".to_owned(), sides.to_vec()),
        ("subscript", [generic, held @ ..]) => (name(*generic), held.to_vec()),
        _ => (name(hint), Vec::new()),
    };
    let inner = |node: Node| read(node, source);
    let optional =
        |node: Node| inner(node).filter(|it| !matches!(it, Domain::Option(_))).map(Box::new).map(Domain::Option);
    Some(match (name.as_str(), &held[..]) {
        ("bool", []) => Domain::Bool,
        ("int", []) => Domain::Int(None),
        ("float", []) => Domain::Float(None),
        ("str", []) => Domain::String(None, None),
        ("list" | "sequence" | "iterable" | "collection", &[item]) => Domain::List(Box::new(inner(item)?), None),
        ("tuple", &[item, more]) if more.kind() == "ellipsis" => Domain::List(Box::new(inner(item)?), None),
        ("tuple", fields @ [_, ..]) => Domain::Tuple(fields.iter().copied().map(inner).collect::<Option<_>>()?),
        ("dict" | "mapping", &[key, item]) if matches!(inner(key)?, Domain::String(..)) => map_of(inner(item)?),
        ("optional", &[content]) => optional(content)?,
        ("union", sides @ [_, _]) => optional(*sides.iter().filter(|side| side.kind() != "none").exactly_one().ok()?)?,
        _ => return None,
    })
}
