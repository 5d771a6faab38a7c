//! Puts TypeScript's annotations and declarations in the terms of JSDoc, so that one reader serves both.

use std::path::Path;

use itertools::Itertools;
use tree_sitter::{Node, Tree};

use super::grammar::unwrap_statement;
use super::jsdoc::{Tag, tags};
use crate::language::syntax::{self, all_descendants, children, field_text, parts, text_of};

pub fn is_typescript(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["ts", "mts", "cts"].iter().any(|it| extension.eq_ignore_ascii_case(it)))
}

pub fn parse(source: &str, is_typescript: bool) -> Tree {
    if is_typescript {
        return syntax::parse(tree_sitter_typescript::LANGUAGE_TYPESCRIPT, source);
    }
    syntax::parse(tree_sitter_javascript::LANGUAGE, source)
}

/// Returns the tags of each comment at the top of the file, and those that stand for each type that it declares.
pub(super) fn declared_types<'a>(root: Node, source: &'a str) -> Vec<Vec<Tag<'a>>> {
    let mut declared = Vec::new();
    for statement in children(root) {
        let content = unwrap_statement(statement);
        let typedef = |written| tag("typedef", field_text(content, "name", source).unwrap_or_default(), written);
        match content.kind() {
            "comment" => declared.push(tags(text_of(content, source))),
            "type_alias_declaration" => declared.push(vec![typedef(written_type(content, "value", source))]),
            "enum_declaration" => declared.push(vec![typedef(Some(enum_values(content, source)))]),
            "interface_declaration" => {
                declared.push([typedef(Some("{}".to_owned()))].into_iter().chain(members(content, source)).collect());
            }
            _ => continue,
        }
        declared.extend(type_parameters(content, source));
    }
    declared
}

/// Returns a `@template` for each type parameter of a definition.
pub(super) fn type_parameters<'a>(definition: Node, source: &'a str) -> Vec<Vec<Tag<'a>>> {
    let template = |parameter: Node| {
        let constraint = written_type(parameter, "constraint", source);
        Some(vec![tag("template", field_text(parameter, "name", source)?, constraint)])
    };
    definition.child_by_field_name("type_parameters").into_iter().flat_map(parts).filter_map(template).collect()
}

pub(super) fn tag<'a>(kind: &'a str, name: &'a str, written_type: Option<String>) -> Tag<'a> {
    Tag { kind, written_type, name, is_optional: false }
}

/// Returns the type in this field of a node, without the mark that introduces it and without comments.
pub(super) fn written_type(node: Node, field: &str, source: &str) -> Option<String> {
    let mut written = node.child_by_field_name(field)?;
    if matches!(written.kind(), "type_annotation" | "constraint") {
        written = parts(written).pop()?;
    }
    let mut text = text_of(written, source).to_owned();
    for comment in all_descendants(written).into_iter().filter(|part| part.kind() == "comment").rev() {
        let start = comment.start_byte() - written.start_byte();
        text.replace_range(start..start + comment.byte_range().len(), " ");
    }
    Some(text.split_whitespace().join(" "))
}

/// Returns an `@extends` for each base of an interface, and a `@property` for each of its members.
fn members<'a>(interface: Node, source: &'a str) -> Vec<Tag<'a>> {
    let clauses = parts(interface).into_iter().filter(|part| part.kind() == "extends_type_clause");
    let bases = clauses.flat_map(parts).map(|base| tag("extends", "", Some(text_of(base, source).to_owned())));
    let property = |member: Node| {
        let name = field_text(member, "name", source)?.trim_matches(['"', '\'']);
        let written = match member.kind() {
            "property_signature" => written_type(member, "type", source),
            "method_signature" => Some("Function".to_owned()),
            _ => return None,
        };
        let is_optional = children(member).iter().any(|mark| mark.kind() == "?");
        Some(Tag { is_optional, ..tag("property", name, written) })
    };
    bases.chain(interface.child_by_field_name("body").into_iter().flat_map(parts).filter_map(property)).collect()
}

/// A member without a value has the number after the last one's.
fn enum_values(declaration: Node, source: &str) -> String {
    let mut next = 0_i64;
    let mut values = Vec::new();
    for member in declaration.child_by_field_name("body").into_iter().flat_map(parts) {
        let value = field_text(member, "value", source).map_or(next.to_string(), str::to_owned);
        next = value.parse().unwrap_or(next).saturating_add(1);
        values.push(value);
    }
    values.join(" | ")
}
