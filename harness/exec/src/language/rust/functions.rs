//! The functions of a Rust file, with the types in their signatures.

use std::cell::{Cell, RefCell};

use nxlab_core::problem::{Domain, Passing};
use tree_sitter::Node;

use super::entry::{Borrow, CallPlan, HeldArgument};
use super::signature::spell;
use super::syntax::{parse, tokens};
use super::types::{RustType, TypeReader, is_mutably_borrowed, name_and_arguments, owned};
use crate::language::reading::Progress;
use crate::language::syntax::{field_text, parts, text_of};
use crate::language::{Function, Head, Parameter};

/// Returns the functions at the top of the file, apart from tests.
pub fn functions(source: &str) -> Vec<Function> {
    let tree = parse(source);
    let function = |(name, item)| Function::new(name, item, source, read_head(item, source).map(|(head, _)| head));
    definitions(tree.root_node(), source).into_iter().map(function).collect()
}

/// Says how to call the function of this name as it is declared.
pub(super) fn call_plan(source: &str, function: &str) -> Option<CallPlan> {
    let tree = parse(source);
    let (_, item) = definitions(tree.root_node(), source).into_iter().rfind(|(name, _)| *name == function)?;
    read_head(item, source).ok().map(|(_, plan)| plan)
}

fn definitions<'n, 's>(root: Node<'n>, source: &'s str) -> Vec<(&'s str, Node<'n>)> {
    let items = parts(root).into_iter().filter(|item| item.kind() == "function_item" && !is_test(*item, source));
    items.filter_map(|item| Some((field_text(item, "name", source)?, item))).collect()
}

fn is_test(item: Node, source: &str) -> bool {
    let earlier = std::iter::successors(item.prev_named_sibling(), Node::prev_named_sibling);
    let mut attributes = earlier.take_while(|node| node.kind() == "attribute_item");
    attributes.any(|attribute| tokens(attribute, source).contains(&"test"))
}

fn read_head(function: Node, source: &str) -> Result<(Head, CallPlan), String> {
    let conversions = RefCell::default();
    let has_narrow_floats = Cell::new(false);
    let reader = |progress| TypeReader {
        source,
        function,
        progress,
        conversions: &conversions,
        has_narrow_floats: &has_narrow_floats,
    };
    let is_async = parts(function)
        .iter()
        .any(|part| part.kind() == "function_modifiers" && tokens(*part, source).contains(&"async"));
    let mut plan = CallPlan { is_async, ..CallPlan::default() };
    let mut head = Head {
        has_driver_types: !is_async && function.child_by_field_name("type_parameters").is_none(),
        ..Head::default()
    };

    for parameter in function.child_by_field_name("parameters").map(parts).unwrap_or_default() {
        let Some(pattern) = field_text(parameter, "pattern", source) else { continue };
        let Some(written) = parameter.child_by_field_name("type") else { continue };
        let (borrow, content) = split_borrow(written);
        let RustType { spelling, domain } = reader(Progress::default()).read(content);
        let domain = domain.map_err(|unreadable| unreadable.explained(text_of(written, source)))?;
        head.has_driver_types &= borrow == Borrow::None && is_a_driver_type(&spelling, &domain);
        head.borrows_mutably |= borrow == Borrow::Mutable;
        plan.arguments.push(HeldArgument { spelling: owned(&spelling), borrow });
        let name = pattern.to_owned();
        head.parameters.push(Parameter { name, passing: Passing::ByPosition, has_default: false, domain: Ok(domain) });
    }

    let result = match function.child_by_field_name("return_type") {
        Some(written) => read_result(written, &reader(Progress::of_a_result()), &mut plan)?,
        None => RustType::new("()", Domain::none()),
    };
    let domain = result.domain.expect("a result that can't be read is an error");
    head.has_driver_types &= !plan.returns_a_result && is_a_driver_type(&result.spelling, &domain);
    head.returns = Some(domain.type_of());
    head.returns_a_result = plan.returns_a_result;
    head.has_narrow_floats = has_narrow_floats.get();
    plan.conversions = conversions.into_inner().into_values().collect();
    Ok((head, plan))
}

/// Notes in the `plan` what is wrapped round the value that is returned.
fn read_result(written: Node, reader: &TypeReader, plan: &mut CallPlan) -> Result<RustType, String> {
    let value = success_type(written, reader);
    plan.returns_a_result = value.is_some();
    let value = value.unwrap_or(written);
    let iterator = reader.iterator(value);
    plan.returns_an_iterator = iterator.is_some();
    let RustType { spelling, domain } = match iterator {
        Some(domain) => RustType { spelling: String::new(), domain },
        None => reader.read(value),
    };
    let domain = domain.map_err(|unreadable| unreadable.explained(text_of(written, reader.source)))?;
    Ok(RustType { spelling, domain: Ok(domain) })
}

/// Returns the `T` of a `Result<T, E>`, which an alias may hide.
fn success_type<'a>(written: Node<'a>, reader: &TypeReader<'a>) -> Option<Node<'a>> {
    let (name, arguments) = name_and_arguments(written, reader.source);
    if name == "Result" && !arguments.is_empty() {
        return Some(arguments[0]);
    }
    let aliased = reader.item_named(name)?.child_by_field_name("type")?;
    let (aliased_name, aliased_arguments) = name_and_arguments(aliased, reader.source);
    if aliased_name == "Result" { arguments.first().or(aliased_arguments.first()).copied() } else { None }
}

fn split_borrow(written: Node<'_>) -> (Borrow, Node<'_>) {
    match written.child_by_field_name("type") {
        Some(content) if written.kind() == "reference_type" => {
            (if is_mutably_borrowed(written) { Borrow::Mutable } else { Borrow::Shared }, content)
        }
        _ => (Borrow::None, written),
    }
}

fn is_a_driver_type(spelling: &str, domain: &Domain) -> bool {
    let of = domain.type_of();
    of.is_basic() && spelling.replace(",)", ")") == spell(&of, "").replace(",)", ")")
}
