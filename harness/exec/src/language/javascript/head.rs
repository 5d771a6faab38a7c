//! The parameters of a JavaScript function, with the types that its JSDoc comment or its annotations give.

use itertools::Itertools;
use nxlab_core::problem::{Domain, Passing};
use tree_sitter::Node;

use super::jsdoc::{Tag, tags};
use super::types::{TypeReader, number};
use super::typescript::{tag, type_parameters, written_type};
use crate::language::reading::{Progress, Reading};
use crate::language::syntax::{parts, text_of};
use crate::language::{Head, Parameter};

/// An annotated parameter that is taken apart gets the name for its position.
const UNNAMED_PARAMETERS: [&str; 5] = ["first", "second", "third", "fourth", "last"];

struct HeadReader<'a> {
    source: &'a str,
    /// These are the tags of every comment in the file.
    comments: &'a [Vec<Tag<'a>>],
    /// These are the function's own `@param` tags.
    documented: Vec<&'a Tag<'a>>,
}

pub fn head(definition: Node, source: &str, comments: &[Vec<Tag>]) -> Head {
    let lone_parameter = definition.child_by_field_name("parameter");
    let mut nodes = definition.child_by_field_name("parameters").map(parts).unwrap_or(Vec::from_iter(lone_parameter));
    nodes.retain(|node| split_default(*node).0.kind() != "this");
    // An annotation goes before a comment, and the type parameters of the function and its class before the file's types.
    let mut own_tags = annotations(definition, &nodes, source);
    own_tags.extend(comment_before(definition, source).map(tags).unwrap_or_default());
    let generics = std::iter::successors(Some(definition), Node::parent).flat_map(|node| type_parameters(node, source));
    let comments = &generics.chain(comments.iter().cloned()).collect_vec();
    let documented = own_tags.iter().filter(|tag| matches!(tag.kind, "param" | "arg" | "argument")).collect();
    let reader = HeadReader { source, comments, documented };

    let mut parameters = Vec::new();
    for (position, &node) in nodes.iter().enumerate() {
        let (pattern, default) = split_default(node);
        let is_the_options = pattern.kind() == "object_pattern" && position + 1 == nodes.len() && default.is_some();
        if is_the_options && node.child_by_field_name("type").is_none() {
            parameters.extend(parts(pattern).into_iter().filter_map(|field| reader.option(field)));
        } else {
            parameters.push(reader.parameter(pattern, default, position));
        }
    }
    let result = own_tags.iter().find(|tag| matches!(tag.kind, "returns" | "return"));
    let written = result.and_then(|tag| tag.written_type.as_deref());
    let returns =
        written.and_then(|written| TypeReader { comments, progress: Progress::of_a_result() }.read(written).ok());
    Head { parameters, returns: returns.map(|domain| domain.type_of()), ..Head::default() }
}

/// Returns TypeScript's annotations as tags. If it has any, there is one for each parameter.
fn annotations<'a>(definition: Node, parameters: &[Node], source: &'a str) -> Vec<Tag<'a>> {
    let of_a_parameter = |(position, node): (usize, &Node)| {
        let name = match split_default(*node).0 {
            pattern if !matches!(pattern.kind(), "object_pattern" | "array_pattern") => text_of(pattern, source),
            _ => UNNAMED_PARAMETERS[position.min(UNNAMED_PARAMETERS.len() - 1)],
        };
        let annotation = tag("param", name.trim_start_matches("..."), written_type(*node, "type", source));
        Tag { is_optional: node.kind() == "optional_parameter", ..annotation }
    };
    let mut annotations = Vec::new();
    if parameters.iter().any(|node| node.child_by_field_name("type").is_some()) {
        annotations.extend(parameters.iter().enumerate().map(of_a_parameter));
    }
    annotations.extend(written_type(definition, "return_type", source).map(|it| tag("returns", "", Some(it))));
    annotations
}

/// The comment stands before the function, or before the statement or the property that holds it.
fn comment_before<'a>(definition: Node, source: &'a str) -> Option<&'a str> {
    let holders = std::iter::successors(Some(definition), Node::parent);
    let comment = holders
        .filter_map(|holder| holder.prev_named_sibling())
        .find(|before| !matches!(before.kind(), "identifier" | "property_identifier" | "member_expression"))?;
    Some(text_of(comment, source)).filter(|text| text.starts_with("/**"))
}

fn split_default(node: Node<'_>) -> (Node<'_>, Option<Node<'_>>) {
    let field = |name: &str| node.child_by_field_name(name);
    match (field("left"), field("pattern")) {
        (Some(pattern), _) => (pattern, field("right")),
        (_, Some(pattern)) => (pattern, field("value")),
        (None, None) => (node, None),
    }
}

impl HeadReader<'_> {
    /// A parameter that is taken apart has no name, so it takes the tag at its position.
    fn parameter(&self, pattern: Node, default: Option<Node>, position: usize) -> Parameter {
        let is_variadic = pattern.kind() == "rest_pattern";
        let written_name = text_of(pattern, self.source).trim_start_matches("...");
        let whole = self.documented.iter().filter(|tag| !tag.name.contains('.')).collect_vec();
        let tag = match pattern.kind() {
            "object_pattern" | "array_pattern" => whole.get(position),
            _ => whole.iter().find(|tag| tag.name == written_name),
        };
        let tag = tag.map(|tag| **tag);
        let name = tag.map_or(written_name, |tag| tag.name);
        let describes_each_item = tag.and_then(|tag| tag.written_type.as_ref()).is_some_and(|it| it.starts_with("..."));
        let as_passed = |domain: Domain| {
            let is_one_item = is_variadic && (describes_each_item || !matches!(domain, Domain::List(..)));
            if is_one_item { Domain::list(domain) } else { domain }
        };
        let domain = match tag {
            None if is_variadic => Ok(Domain::list(Domain::json())),
            _ => self.domain(name, tag, default).map(as_passed),
        };
        let unread_type = tag.and_then(|tag| tag.written_type.as_deref()).filter(|_| domain.is_err());
        let partial = unread_type.and_then(|written| self.documented_domain(name, written, Progress::partial()).ok());
        Parameter {
            name: name.to_owned(),
            passing: if is_variadic { Passing::Spread } else { Passing::ByPosition },
            has_default: default.is_some() || tag.is_some_and(|tag| tag.is_optional),
            has_a_written_type: tag.is_some_and(|tag| tag.written_type.is_some()),
            domain,
            partial_domain: partial.map(as_passed),
        }
    }

    /// A field of a last parameter such as `{ down = false } = {}` is what Python calls a keyword-only parameter.
    fn option(&self, field: Node) -> Option<Parameter> {
        if field.kind() == "rest_pattern" {
            return None;
        }
        let (pattern, default) = split_default(field.child_by_field_name("value").unwrap_or(field));
        let name = text_of(field.child_by_field_name("key").unwrap_or(pattern), self.source);
        let tag = self.documented.iter().find(|tag| tag.name.split_once('.').is_some_and(|(_, field)| field == name));
        let domain = self.domain(name, tag.copied(), default);
        Some(Parameter {
            name: name.to_owned(),
            passing: Passing::ByName,
            has_default: true,
            has_a_written_type: tag.is_some(),
            domain,
            partial_domain: None,
        })
    }

    fn domain(&self, name: &str, tag: Option<&Tag>, default: Option<Node>) -> Result<Domain, String> {
        match tag.and_then(|tag| tag.written_type.as_deref()) {
            Some(written) => self
                .documented_domain(name, written, Progress::default())
                .map_err(|unreadable| unreadable.explained(written)),
            None => default.and_then(domain_like).ok_or_else(|| format!("`{name}` has no type in a JSDoc comment")),
        }
    }

    /// Tags such as `@param {number} point.x` make their parameter a record.
    fn documented_domain(&self, name: &str, written: &str, progress: Progress) -> Reading {
        let reader = TypeReader { comments: self.comments, progress };
        let field_of = |tag: &&'_ Tag| {
            tag.name.strip_prefix(name)?.strip_prefix('.').filter(|it| !it.contains('.')).map(str::to_owned)
        };
        let fields = self.documented.iter().filter_map(|tag| Some((field_of(tag)?, *tag))).collect_vec();
        if fields.is_empty() {
            return reader.read(written);
        }
        reader.record("Object", fields.iter().map(|(field, tag)| (field.as_str(), *tag)))
    }
}

/// A parameter with no type has that of its default.
fn domain_like(default: Node) -> Option<Domain> {
    match default.kind() {
        "true" | "false" => Some(Domain::Bool),
        "number" => Some(number()),
        "unary_expression" => default.named_child(0).filter(|operand| operand.kind() == "number").map(|_| number()),
        "string" => Some(Domain::String(None, None)),
        _ => None,
    }
}
