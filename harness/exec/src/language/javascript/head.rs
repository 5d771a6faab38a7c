//! The parameters of a JavaScript function, with the types that its JSDoc comment gives.

use itertools::Itertools;
use nxlab_core::problem::{Domain, Passing};
use tree_sitter::Node;

use super::jsdoc::{Tag, tags};
use super::types::{TypeReader, number};
use crate::language::reading::{Progress, Reading};
use crate::language::syntax::{parts, text_of};
use crate::language::{Head, Parameter};

struct HeadReader<'a> {
    source: &'a str,
    /// These are the tags of every comment in the file.
    comments: &'a [Vec<Tag<'a>>],
    /// These are the function's own `@param` tags.
    documented: Vec<&'a Tag<'a>>,
}

pub fn head(definition: Node, source: &str, comments: &[Vec<Tag>]) -> Head {
    let own_tags = comment_before(definition, source).map(tags).unwrap_or_default();
    let documented = own_tags.iter().filter(|tag| matches!(tag.kind, "param" | "arg" | "argument")).collect();
    let reader = HeadReader { source, comments, documented };

    let lone_parameter = definition.child_by_field_name("parameter");
    let nodes = definition.child_by_field_name("parameters").map(parts).unwrap_or(Vec::from_iter(lone_parameter));
    let mut parameters = Vec::new();
    for (position, &node) in nodes.iter().enumerate() {
        let (pattern, default) = split_default(node);
        let is_the_options = pattern.kind() == "object_pattern" && position + 1 == nodes.len() && default.is_some();
        if is_the_options {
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

/// The comment stands before the function, or before the statement or the property that holds it.
fn comment_before<'a>(definition: Node, source: &'a str) -> Option<&'a str> {
    let holders = std::iter::successors(Some(definition), Node::parent);
    let comment = holders
        .filter_map(|holder| holder.prev_named_sibling())
        .find(|before| !matches!(before.kind(), "identifier" | "property_identifier" | "member_expression"))?;
    Some(text_of(comment, source)).filter(|text| text.starts_with("/**"))
}

fn split_default(node: Node<'_>) -> (Node<'_>, Option<Node<'_>>) {
    match node.child_by_field_name("left") {
        Some(pattern) => (pattern, node.child_by_field_name("right")),
        None => (node, None),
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
        let mut domain = self.domain(name, tag, default);
        let describes_each_item = tag.and_then(|tag| tag.written_type.as_ref()).is_some_and(|it| it.starts_with("..."));
        if is_variadic && tag.is_none() {
            domain = Ok(Domain::list(Domain::json()));
        } else if is_variadic && (describes_each_item || !matches!(domain, Ok(Domain::List(..)))) {
            domain = domain.map(Domain::list);
        }
        Parameter {
            name: name.to_owned(),
            passing: if is_variadic { Passing::Spread } else { Passing::ByPosition },
            has_default: default.is_some() || tag.is_some_and(|tag| tag.is_optional),
            domain,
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
        Some(Parameter { name: name.to_owned(), passing: Passing::ByName, has_default: true, domain })
    }

    fn domain(&self, name: &str, tag: Option<&Tag>, default: Option<Node>) -> Result<Domain, String> {
        match tag.and_then(|tag| tag.written_type.as_deref()) {
            Some(written) => self.documented_domain(name, written).map_err(|unreadable| unreadable.explained(written)),
            None => default.and_then(domain_like).ok_or_else(|| format!("`{name}` has no type in a JSDoc comment")),
        }
    }

    /// Tags such as `@param {number} point.x` make their parameter a record.
    fn documented_domain(&self, name: &str, written: &str) -> Reading {
        let reader = TypeReader { comments: self.comments, progress: Progress::default() };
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
