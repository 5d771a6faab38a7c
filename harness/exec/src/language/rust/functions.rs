//! The functions of a Rust file, with the types in their signatures.

use tree_sitter::Node;

use super::adapter::{RustType, adapter, integer_domain};
use super::syntax::{parse, tokens};
use crate::language::function::{MAX_ALIASES, check_size, unsupported_type};
use crate::language::syntax::{field_text, parts, text_of};
use crate::language::{Function, Head};

/// Returns the functions at the top of the file, apart from tests.
pub fn functions(source: &str) -> Vec<Function> {
    let tree = parse(source);
    let mut functions = Vec::new();
    for item in parts(tree.root_node()) {
        if item.kind() != "function_item" || is_test(item, source) {
            continue;
        }
        if let Some(name) = field_text(item, "name", source) {
            functions.push(Function::new(name, item, source, head(name, item, source)));
        }
    }
    functions
}

fn is_test(item: Node, source: &str) -> bool {
    let earlier = std::iter::successors(item.prev_named_sibling(), Node::prev_named_sibling);
    let mut attributes = earlier.take_while(|node| node.kind() == "attribute_item");
    attributes.any(|attribute| tokens(attribute, source).contains(&"test"))
}

fn head(name: &str, definition: Node, source: &str) -> Result<Head, String> {
    let mut arguments = Vec::new();
    let mut argument_types = Vec::new();
    for parameter in definition.child_by_field_name("parameters").map(parts).unwrap_or_default() {
        let Some(pattern) = field_text(parameter, "pattern", source) else { continue };
        let Some(written) = parameter.child_by_field_name("type") else { continue };
        let argument_type = checked_type(written, source)?;
        let domain = argument_type.argument_domain().ok_or_else(|| unsupported_type(text_of(written, source)))?;
        arguments.push((pattern.to_owned(), domain));
        argument_types.push(argument_type);
    }
    let written = definition.child_by_field_name("return_type").ok_or("it returns nothing")?;
    let result_type = checked_type(written, source)?;
    let result_domain = result_type.domain().ok_or_else(|| unsupported_type(text_of(written, source)))?;
    Ok(Head {
        arguments,
        returns: result_domain.type_of(),
        adapter: adapter(name, &argument_types, &result_type),
        left_out: Vec::new(),
        has_narrow_floats: argument_types.iter().any(RustType::has_narrow_floats) || result_type.has_narrow_floats(),
    })
}

/// Reads a type, or says why it can't be read.
fn checked_type(written: Node, source: &str) -> Result<RustType, String> {
    let text = text_of(written, source);
    check_size(text)?;
    read_type(written, source, 0).ok_or_else(|| unsupported_type(text))
}

/// `aliases` counts the aliases followed so far.
fn read_type(written: Node, source: &str, aliases: usize) -> Option<RustType> {
    let read = |node: Node| read_type(node, source, aliases);
    let field = |name: &str| written.child_by_field_name(name);
    match written.kind() {
        "reference_type" => {
            let is_mutable = parts(written).iter().any(|part| part.kind() == "mutable_specifier");
            let content = read(field("type")?)?;
            Some(RustType::Borrowed { is_mutable, content: Box::new(content) })
        }
        "array_type" if field("length").is_none() => {
            let item = read(field("element")?)?;
            Some(RustType::Vec(Box::new(item)))
        }
        "tuple_type" => {
            let fields = parts(written).into_iter().map(read).collect::<Option<_>>()?;
            Some(RustType::Tuple(fields))
        }
        "generic_type" => {
            let mut type_arguments = parts(field("type_arguments")?);
            type_arguments.retain(|node| node.kind() != "lifetime");
            read_named_type(field("type")?, &type_arguments, source, aliases)
        }
        _ => read_named_type(written, &[], source, aliases),
    }
}

/// Only the last name in `path` counts, so `std::vec::Vec` is `Vec`.
fn read_named_type(path: Node, type_arguments: &[Node], source: &str, aliases: usize) -> Option<RustType> {
    let boxed = |node: Node| read_type(node, source, aliases).map(Box::new);
    let name = text_of(path, source).rsplit("::").next()?.trim();
    let named_type = match (name, type_arguments) {
        ("bool", []) => RustType::Bool,
        ("f64" | "f32", []) => RustType::Float { is_narrow: name == "f32" },
        ("char", []) => RustType::Char,
        ("String", []) => RustType::String,
        ("str", []) => RustType::Str,
        ("Vec", &[item]) => RustType::Vec(boxed(item)?),
        ("Option", &[content]) => RustType::Option(boxed(content)?),
        ("Result", &[content, ..]) => RustType::Result(boxed(content)?),
        ("BTreeMap" | "HashMap", &[key, item]) => {
            RustType::Map { is_hashed: name == "HashMap", key: boxed(key)?, item: boxed(item)? }
        }
        (_, []) if integer_domain(name).is_some() => RustType::Int(name.to_owned()),
        (_, []) if aliases < MAX_ALIASES => read_type(aliased_type(path, name, source)?, source, aliases + 1)?,
        _ => return None,
    };
    Some(named_type)
}

/// Returns what `type name = …;` stands for, in the file that holds `node`.
fn aliased_type<'a>(node: Node<'a>, name: &str, source: &str) -> Option<Node<'a>> {
    let root = std::iter::successors(Some(node), Node::parent).last()?;
    let is_the_alias = |item: &Node| item.kind() == "type_item" && field_text(*item, "name", source) == Some(name);
    let alias = parts(root).into_iter().find(is_the_alias)?;
    let aliased = alias.child_by_field_name("type")?;
    check_size(text_of(aliased, source)).ok()?;
    Some(aliased)
}
