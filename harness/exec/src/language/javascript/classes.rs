//! The constructor, methods and attributes of a JavaScript or TypeScript class.

use itertools::Itertools;
use tree_sitter::Node;

use super::functions::{is_a_class, name_of};
use super::grammar::{is_function, unwrap_statement};
use super::head::head;
use super::jsdoc::Tag;
use crate::language::syntax::{all_descendants, children, field_text, parts, text_of, words};
use crate::language::{Attribute, Class, Function, Head, Method, MethodKind};

const ITERATOR: &str = "[Symbol.iterator]";

/// `statements` are those at the top of the file, among which its bases may be.
pub fn class(name: &str, definition: Node, statements: &[Node], source: &str, comments: &[Vec<Tag>]) -> Class {
    let lineage = lineage(definition, statements, source);
    let members = lineage.iter().flat_map(|class| members_of(*class)).collect_vec();
    let methods = members.iter().filter_map(|member| method(*member, source, comments));
    let mut methods = methods.unique_by(|method| method.function.name.clone()).collect_vec();
    let constructor = methods.iter().position(|method| method.function.name == "constructor");
    let head = constructor.map_or(Ok(Head::default()), |position| methods.remove(position).function.head);
    let attributes = members.iter().flat_map(|member| attributes(*member, source));
    let hidden = members.iter().filter(|member| !is_public(**member, source)).map(|it| member_name(*it, source));
    let hidden = hidden.chain(methods.iter().map(|method| method.function.name.as_str())).collect_vec();
    let attributes = attributes.filter(|it| !it.name.starts_with(['_', '#']) && !hidden.contains(&it.name.as_str()));
    Class {
        name: name.to_owned(),
        constructor: Function::with_head(name, head),
        attributes: attributes.unique_by(|attribute| attribute.name.clone()).collect(),
        methods,
    }
}

/// Returns the class, and then those that it inherits from in this file.
fn lineage<'a>(class: Node<'a>, statements: &[Node<'a>], source: &str) -> Vec<Node<'a>> {
    let mut lineage = vec![class];
    while let Some(heritage) = parts(lineage[lineage.len() - 1]).into_iter().find(|it| it.kind() == "class_heritage") {
        let base = words(text_of(heritage, source)).filter(|word| !word.is_empty()).nth(1);
        let mut classes = statements.iter().map(|statement| unwrap_statement(*statement)).filter(|it| is_a_class(*it));
        match classes.find(|class| name_of(*class, source) == base && !lineage.contains(class)) {
            Some(base) => lineage.push(base),
            None => break,
        }
    }
    lineage
}

pub fn members_of(class: Node<'_>) -> Vec<Node<'_>> {
    class.child_by_field_name("body").map(parts).unwrap_or_default()
}

pub fn member_name<'a>(member: Node, source: &'a str) -> &'a str {
    field_text(member, "name", source).or(field_text(member, "property", source)).unwrap_or_default()
}

/// Returns the function of a method, or of a field that holds one.
pub fn function_of(member: Node<'_>) -> Option<Node<'_>> {
    let is_a_method = matches!(member.kind(), "method_definition" | "method_signature");
    if is_a_method { Some(member) } else { member.child_by_field_name("value").filter(|value| is_function(*value)) }
}

fn has_the_keyword(member: Node, keyword: &str) -> bool {
    children(member).iter().any(|child| child.kind() == keyword)
}

fn is_public(member: Node, source: &str) -> bool {
    let is_hiding = |part: &Node| part.kind() == "accessibility_modifier" && text_of(*part, source) != "public";
    !parts(member).iter().any(is_hiding) && !member_name(member, source).starts_with(['_', '#'])
}

fn method(member: Node, source: &str, comments: &[Vec<Tag>]) -> Option<Method> {
    let definition = function_of(member).filter(|_| !has_the_keyword(member, "set"))?;
    let name = member_name(member, source);
    if name.starts_with('#') || (name.starts_with('[') && name != ITERATOR) {
        return None;
    }
    let kind = if has_the_keyword(member, "static") {
        MethodKind::Static
    } else if has_the_keyword(member, "get") {
        MethodKind::Property
    } else {
        MethodKind::Instance
    };
    Some(Method {
        function: Function::new(name, definition, source, Ok(head(definition, source, comments))),
        kind,
        is_for_sequences: kind != MethodKind::Static && is_public(member, source),
    })
}

/// Returns the attribute that a field declares, or those that the constructor sets.
fn attributes(member: Node, source: &str) -> Vec<Attribute> {
    let name = member_name(member, source);
    let attribute = |name: &str, value: &str| Attribute { name: name.to_owned(), initial: value.to_owned() };
    if member.kind().ends_with("field_definition") && !has_the_keyword(member, "static") {
        return Vec::from_iter(field_text(member, "value", source).map(|value| attribute(name, value)));
    }
    if name != "constructor" {
        return Vec::new();
    }
    let set_by = |node: Node| match node.kind() {
        "assignment_expression" => {
            let target =
                node.child_by_field_name("left").filter(|it| field_text(*it, "object", source) == Some("this"))?;
            Some(attribute(field_text(target, "property", source)?, field_text(node, "right", source)?))
        }
        "required_parameter" if text_of(node, source).starts_with("public ") => {
            Some(attribute(field_text(node, "pattern", source)?, ""))
        }
        _ => None,
    };
    all_descendants(member).into_iter().filter_map(set_by).collect()
}
