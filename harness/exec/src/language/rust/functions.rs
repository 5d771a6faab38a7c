//! The functions of a Rust file, with the types in their signatures.

use tree_sitter::Node;

use super::adapter::{Shape, adapter, integers};
use super::syntax::{parse, tokens};
use crate::language::function::check_size;
use crate::language::syntax::parts;
use crate::language::{Function, Head};

pub fn functions(source: &str) -> Vec<Function> {
    let tree = parse(source);
    let is_a_test = |item: &Node| {
        let attributes = std::iter::successors(item.prev_named_sibling(), Node::prev_named_sibling);
        attributes.take_while(|node| node.kind() == "attribute_item").any(|node| tokens(node, source).contains(&"test"))
    };
    let function = |definition: Node| {
        let name = &source[definition.child_by_field_name("name")?.byte_range()];
        Some(Function::new(name, definition, source, head(name, definition, source)))
    };
    let definitions = parts(tree.root_node()).into_iter().filter(|item| item.kind() == "function_item");
    definitions.filter(|item| !is_a_test(item)).filter_map(function).collect()
}

fn head(name: &str, definition: Node, source: &str) -> Result<Head, String> {
    let text = |node: Node| &source[node.byte_range()];
    let unknown = |node: Node| format!("nxlab can't draw the type `{}`", text(node));
    let shape = |node: Node| check_size(text(node)).and_then(|()| read(node, source, 0).ok_or_else(|| unknown(node)));
    let (mut arguments, mut shapes) = (Vec::new(), Vec::new());
    for parameter in definition.child_by_field_name("parameters").map(parts).unwrap_or_default() {
        let (Some(pattern), Some(written)) =
            (parameter.child_by_field_name("pattern"), parameter.child_by_field_name("type"))
        else {
            continue;
        };
        let shape = shape(written)?;
        arguments.push((text(pattern).to_owned(), shape.as_argument().ok_or_else(|| unknown(written))?));
        shapes.push(shape);
    }
    let written = definition.child_by_field_name("return_type").ok_or("it returns nothing")?;
    let result = shape(written)?;
    let returns = result.domain().ok_or_else(|| unknown(written))?.type_of();
    let has_narrow_floats = shapes.iter().chain([&result]).any(Shape::has_narrow_floats);
    Ok(Head { arguments, returns, adapter: adapter(name, &shapes, &result), left_out: Vec::new(), has_narrow_floats })
}

/// `aliases` counts those followed so far, since one may refer to itself.
fn read(written: Node, source: &str, aliases: usize) -> Option<Shape> {
    const MAX_ALIASES: usize = 4;
    let inner = |node: Node| read(node, source, aliases).map(Box::new);
    let field = |name: &str| written.child_by_field_name(name);
    let (path, held) = match written.kind() {
        "reference_type" => {
            let is_mutable = parts(written).iter().any(|part| part.kind() == "mutable_specifier");
            return Some(Shape::Borrowed { is_mutable, content: inner(field("type")?)? });
        }
        "array_type" if field("length").is_none() => return Some(Shape::Vec(inner(field("element")?)?)),
        "tuple_type" => {
            let fields = parts(written).into_iter().map(|field| read(field, source, aliases));
            return fields.collect::<Option<_>>().map(Shape::Tuple);
        }
        "generic_type" => (field("type")?, parts(field("type_arguments")?)),
        _ => (written, Vec::new()),
    };
    let name = source[path.byte_range()].rsplit("::").next()?.trim();
    let held: Vec<Node> = held.into_iter().filter(|node| node.kind() != "lifetime").collect();
    Some(match (name, &held[..]) {
        ("bool", []) => Shape::Bool,
        ("f64" | "f32", []) => Shape::Float { is_narrow: name == "f32" },
        ("char", []) => Shape::Char,
        ("String", []) => Shape::String,
        ("str", []) => Shape::Str,
        ("Vec", &[item]) => Shape::Vec(inner(item)?),
        ("Option", &[content]) => Shape::Option(inner(content)?),
        ("Result", &[content, ..]) => Shape::Result(inner(content)?),
        ("BTreeMap" | "HashMap", &[key, item]) => {
            Shape::Map { is_hashed: name == "HashMap", key: inner(key)?, item: inner(item)? }
        }
        (_, []) if integers(name).is_some() => Shape::Int(name.to_owned()),
        (_, []) if aliases < MAX_ALIASES => read(alias(written, name, source)?, source, aliases + 1)?,
        _ => return None,
    })
}

/// What `type name = …;` stands for, in the file that holds `node`.
fn alias<'a>(node: Node<'a>, name: &str, source: &str) -> Option<Node<'a>> {
    let root = std::iter::successors(Some(node), Node::parent).last()?;
    let is_named = |item: &Node| item.child_by_field_name("name").is_some_and(|own| &source[own.byte_range()] == name);
    let meant = parts(root)
        .into_iter()
        .find(|item| item.kind() == "type_item" && is_named(item))?
        .child_by_field_name("type")?;
    check_size(&source[meant.byte_range()]).ok().map(|()| meant)
}
