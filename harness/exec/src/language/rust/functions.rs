//! The functions of a Rust file, with the types in their signatures.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use nxlab_core::problem::{Domain, Passing};
use tree_sitter::{Node, Tree};

use super::entry::{Borrow, CallPlan, HeldArgument, ResultForm};
use super::methods::implied_methods;
use super::signature::spell;
use super::syntax::{parse, tokens};
use super::top_level::has_the_attribute;
use super::types::{RustType, TypeReader, is_mutably_borrowed, name_and_arguments, owned};
use crate::language::reading::{Progress, Unreadable};
use crate::language::syntax::{field_text, parts, text_of};
use crate::language::{Function, Head, Outline, Parameter, SourceText};

/// A file's text, followed by the methods that it implies and the types that it takes from its crate.
pub(super) struct RustFile {
    pub source: String,
    pub tree: Tree,
    /// In a crate, a caller can use only the types that are declared from this offset on.
    pub types_start: usize,
    pub is_in_a_crate: bool,
}

/// The functions are those at the top of the file, apart from tests.
pub fn outline(file: SourceText) -> Outline {
    let file = RustFile::new(file);
    let functions = file.definitions().into_iter().map(|(name, item)| file.function(name, item)).collect();
    Outline { functions, classes: file.classes() }
}

impl RustFile {
    pub fn new(file: SourceText) -> Self {
        let own = format!("{}\n{}", file.text, implied_methods(file.text));
        let source = own.clone() + file.declarations;
        let types_start = if file.is_in_a_crate { own.len() } else { 0 };
        Self { tree: parse(&source), source, types_start, is_in_a_crate: file.is_in_a_crate }
    }

    pub fn function(&self, name: &str, item: Node) -> Function {
        Function::new(name, item, &self.source, read_head(item, self).map(|(head, _)| head))
    }

    /// Finds the last function of this name, or a method by `Type.method`.
    pub fn definition(&self, name: &str) -> Option<Node<'_>> {
        match name.split_once('.') {
            Some((owner, method)) => self.method(owner, method),
            None => Some(self.definitions().into_iter().rfind(|(other, _)| *other == name)?.1),
        }
    }

    /// Says how to call the function of this name as it is declared.
    pub fn call_plan(&self, name: &str) -> Option<CallPlan> {
        read_head(self.definition(name)?, self).ok().map(|(_, plan)| plan)
    }

    /// Gives `read` a reader of the types in a function. Returns its result, and the conversions that those types need.
    pub fn reading<T>(
        &self,
        function: Node,
        progress: Progress,
        read: impl FnOnce(&TypeReader) -> T,
    ) -> (T, TypeNeeds) {
        let conversions = RefCell::default();
        let has_narrow_floats = Cell::new(false);
        let result = read(&TypeReader {
            source: &self.source,
            function,
            types_start: self.types_start,
            progress,
            conversions: &conversions,
            has_narrow_floats: &has_narrow_floats,
        });
        (result, TypeNeeds { conversions: conversions.into_inner(), has_narrow_floats: has_narrow_floats.get() })
    }

    fn definitions(&self) -> Vec<(&str, Node<'_>)> {
        let is_a_function =
            |item: &Node| item.kind() == "function_item" && !has_the_attribute(*item, "test", &self.source);
        let items = parts(self.tree.root_node()).into_iter().filter(is_a_function);
        items.filter_map(|item| Some((field_text(item, "name", &self.source)?, item))).collect()
    }
}

/// What the driver needs for the types that were read.
pub(super) struct TypeNeeds {
    conversions: BTreeMap<String, String>,
    has_narrow_floats: bool,
}

impl TypeNeeds {
    fn add_to(self, head: &mut Head, plan: &mut CallPlan) {
        head.has_narrow_floats |= self.has_narrow_floats;
        plan.conversions.extend(self.conversions);
    }
}

fn read_head(function: Node, file: &RustFile) -> Result<(Head, CallPlan), String> {
    let source = &file.source;
    let has_the_modifier = |word: &str| {
        parts(function).iter().any(|part| part.kind() == "function_modifiers" && tokens(*part, source).contains(&word))
    };
    if has_the_modifier("unsafe") {
        return Err("it is `unsafe`, and random inputs would break what it relies on".to_owned());
    }
    let mut plan = CallPlan { is_async: has_the_modifier("async"), ..CallPlan::default() };
    let is_a_method = function.parent().is_some_and(|parent| parent.kind() == "declaration_list");
    let is_generic = function.child_by_field_name("type_parameters").is_some();
    let mut head = Head { has_driver_types: !plan.is_async && !is_generic && !is_a_method, ..Head::default() };

    for parameter in function.child_by_field_name("parameters").map(parts).unwrap_or_default() {
        let Some(pattern) = field_text(parameter, "pattern", source) else { continue };
        let Some(written) = parameter.child_by_field_name("type") else { continue };
        let (borrow, content) = split_borrow(written);
        let (RustType { spelling, domain }, needs) = file.reading(function, Progress::default(), |it| it.read(content));
        needs.add_to(&mut head, &mut plan);
        let domain = domain.map_err(|unreadable| unreadable.explained(text_of(written, source)))?;
        head.has_driver_types &= borrow == Borrow::None && is_a_driver_type(&spelling, &domain);
        head.borrows_mutably |= borrow == Borrow::Mutable;
        plan.arguments.push(HeldArgument { spelling: owned(&spelling), borrow });
        head.parameters.push(Parameter::required(pattern, Passing::ByPosition, domain));
    }

    let (result, needs) = file.reading(function, Progress::of_a_result(), |reader| read_result(reader, &mut plan));
    head.returns_a_result = plan.returns_a_result;
    head.has_driver_types &= !plan.returns_a_result;
    match result.domain {
        Ok(domain) => {
            needs.add_to(&mut head, &mut plan);
            head.has_driver_types &=
                plan.result_form == ResultForm::Value && is_a_driver_type(&result.spelling, &domain);
            head.returns = Some(domain.type_of());
        }
        Err(_) => head.has_driver_types = false,
    }
    plan.result_spelling = result.spelling;
    Ok((head, plan))
}

/// Notes in the `plan` what is wrapped round the value that is returned, and how that is put.
fn read_result(reader: &TypeReader, plan: &mut CallPlan) -> RustType {
    let Some(written) = reader.function.child_by_field_name("return_type") else {
        return RustType::new("()", Domain::none());
    };
    let value = success_type(written, reader);
    plan.returns_a_result = value.is_some();
    let value = value.unwrap_or(written);
    let (form, result) = match reader.iterator(value) {
        _ if text_of(value, reader.source) == "&mut Self" => {
            (ResultForm::Itself, RustType { spelling: String::new(), domain: Err(Unreadable::Exhausted) })
        }
        Some(items) => (ResultForm::Iterator, items),
        None => (ResultForm::Value, reader.read(value)),
    };
    plan.result_form = if result.domain.is_ok() || form == ResultForm::Itself { form } else { ResultForm::Text };
    result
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
