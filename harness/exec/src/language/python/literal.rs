//! Reads a Python literal from the start of any text, such as the prose of a docstring.

use std::sync::LazyLock;

use nxlab_core::value::{Float, KeyOrder, Value};
use regex::Regex;
use tree_sitter::Node;

use super::grammar::unwrap_statement;
use super::hints::{string_content, unescaped};
use crate::language::syntax::{field_text, parse, parts, regex, text_of};

/// These bound the work on a bracket that never closes.
const MAX_BYTES: usize = 16 << 10;
const MAX_DEPTH: usize = 32;

/// A string on one line, a number, a word or any other character.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|-?(?:\d[\d_]*)?\.?\d+(?:[eE][-+]?\d+)?\w*|set\(|\w+|(?s:.)"#)
});

/// Returns the literal that `text` starts with, and the text after it.
pub fn leading_literal(text: &str) -> Option<(Value, &str)> {
    let (written, rest) = split_off_expression(text)?;
    let [value] = read_arguments(&format!("({written})"))?.try_into().ok()?;
    Some((value, rest))
}

/// Returns the arguments in the parentheses that `text` starts with, if all are literals, and the text after them.
///
/// An argument that is passed by name counts by its position.
pub fn leading_arguments(text: &str) -> Option<(Vec<Value>, &str)> {
    let (written, rest) = split_off_expression(text)?;
    Some((read_arguments(written)?, rest))
}

/// Takes one token, or all up to the bracket that closes the first.
fn split_off_expression(text: &str) -> Option<(&str, &str)> {
    let mut depth = 0_usize;
    for token in TOKEN.find_iter(&text[..text.floor_char_boundary(MAX_BYTES)]) {
        match token.as_str() {
            "(" | "[" | "{" | "set(" if depth == MAX_DEPTH => return None,
            "(" | "[" | "{" | "set(" => depth += 1,
            ")" | "]" | "}" => depth = depth.checked_sub(1)?,
            _ => {}
        }
        if depth == 0 {
            return Some(text.split_at(token.end()));
        }
    }
    None
}

fn read_arguments(in_parentheses: &str) -> Option<Vec<Value>> {
    let source = format!("f{in_parentheses}");
    let tree = parse(tree_sitter_python::LANGUAGE, &source);
    if tree.root_node().has_error() {
        return None;
    }
    let call = unwrap_statement(parts(tree.root_node()).pop()?);
    let argument = |node: Node| match node.kind() {
        "keyword_argument" => value_of(node.child_by_field_name("value")?, &source),
        _ => value_of(node, &source),
    };
    let values = parts(call.child_by_field_name("arguments")?).into_iter().map(argument);
    values.map(|value| Some(value?.tidy(KeyOrder::AsGiven))).collect()
}

fn value_of(node: Node, source: &str) -> Option<Value> {
    let items = |of: Node| parts(of).into_iter().map(|item| value_of(item, source)).collect::<Option<Vec<_>>>();
    let written = text_of(node, source);
    Some(match node.kind() {
        "none" => Value::Null,
        // Prose often spells these in lower case.
        "true" | "false" | "identifier" => Value::Bool(written.to_lowercase().parse().ok()?),
        "integer" | "float" | "unary_operator" => number(&written.replace(['_', ' '], ""))?,
        "string" => Value::String(unescaped(string_content(node, source)?)?),
        "parenthesized_expression" => items(node)?.pop()?,
        "list" => Value::List(items(node)?),
        "tuple" => Value::Tuple(items(node)?),
        "set" => Value::Set(items(node)?),
        "dictionary" => {
            let entry = |pair: Node| <[Value; 2]>::try_from(items(pair)?).ok().map(Into::into);
            Value::Map(parts(node).into_iter().map(entry).collect::<Option<_>>()?)
        }
        "call" if field_text(node, "function", source) == Some("set") => {
            match &items(node.child_by_field_name("arguments")?)?[..] {
                [] => Value::Set(Vec::new()),
                [collection] => Value::Set(collection.as_sequence()?.to_vec()),
                _ => return None,
            }
        }
        _ => return None,
    })
}

fn number(written: &str) -> Option<Value> {
    // Rust would also read `-inf` and `-nan`, which are names in Python.
    if !written.contains(|character: char| character.is_ascii_digit()) {
        return None;
    }
    if let Ok(integer) = written.parse() {
        return Some(Value::integer(integer));
    }
    match written.strip_suffix('j') {
        Some(imaginary) => Some(Value::Complex(Float(0.0), Float(imaginary.parse().ok()?))),
        None => Some(Value::float(written.parse().ok()?)),
    }
}
