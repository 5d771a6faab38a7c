//! Reads the aliases, structs and enums that a Rust file declares.

use itertools::Itertools;
use nxlab_core::problem::Domain;
use nxlab_core::value::{EnumType, Record, RecordForm};
use tree_sitter::Node;

use super::built_types::constructor_of;
use super::conversions::{self, Shape};
use super::types::{RustType, TypeReader};
use crate::language::reading::{Reading, Unreadable, union};
use crate::language::syntax::{field_text, parts, text_of};

/// The fields of a struct or of a variant.
pub(super) struct Body<'a> {
    /// A field of a tuple is named by its position.
    pub fields: Vec<(String, Node<'a>)>,
    pub is_a_tuple: bool,
}

impl TypeReader<'_> {
    /// Returns `None` if the file declares no such type, or one that has type parameters.
    pub(super) fn declared(&self, name: &str) -> Option<RustType> {
        let item = self.item_named(name)?;
        let parameters = item.child_by_field_name("type_parameters").map(parts).unwrap_or_default();
        if parameters.iter().any(|parameter| !text_of(*parameter, self.source).starts_with('\'')) {
            return None;
        }
        let spelling = format!("crate::{name}");
        let implemented = format!("{spelling}<{}>", vec!["'_"; parameters.len()].join(", "));
        let mut spelling = spelling;
        let domain = self.progress.definition(name, || match item.kind() {
            "type_item" => {
                let aliased =
                    self.read(item.child_by_field_name("type").ok_or(Unreadable::Unsupported(name.to_owned()))?);
                spelling = aliased.spelling;
                aliased.domain
            }
            "struct_item" => self.structure(name, item, &implemented),
            _ => self.enumeration(name, item, &implemented),
        });
        Some(RustType { spelling, domain })
    }

    /// A tuple struct is its one field, or else a tuple.
    fn structure(&self, name: &str, item: Node, implemented: &str) -> Reading {
        let body = self.body(item);
        let names = body.fields.iter().map(|(field, _)| field.clone()).collect_vec();
        let code = match constructor_of(item, self.source) {
            // A result can't be taken apart into the arguments that built it.
            Some(_) if self.progress.is_a_result => return Err(Unreadable::Unsupported(name.to_owned())),
            Some(constructor) => conversions::for_a_built_struct(implemented, constructor, names.len()),
            None if body.is_a_tuple => conversions::for_a_tuple_struct(implemented, names.len()),
            None => conversions::for_records(
                implemented,
                &[Shape { name: name.to_owned(), path: "Self".to_owned(), fields: names }],
            ),
        };
        self.conversions.borrow_mut().insert(name.to_owned(), code);
        let types = body.fields.iter().map(|(_, written)| *written).collect_vec();
        match types[..] {
            _ if !body.is_a_tuple => self.record(name, &body),
            [only] => self.read(only).domain,
            _ => self.tuple(&types).ok_or(Unreadable::Unsupported(name.to_owned()))?.domain,
        }
    }

    /// An enum whose variants hold data is a union of records, one for each variant.
    fn enumeration(&self, name: &str, item: Node, implemented: &str) -> Reading {
        let nodes = item.child_by_field_name("body").map(parts).unwrap_or_default();
        let named = |variant: &Node<'_>| field_text(*variant, "name", self.source).map(str::to_owned);
        let variants = nodes.iter().filter_map(|variant| Some((named(variant)?, self.body(*variant)))).collect_vec();
        if variants.is_empty() {
            return Err(Unreadable::Unsupported(name.to_owned()));
        }
        if variants.iter().all(|(_, body)| body.fields.is_empty()) {
            let of =
                EnumType { name: name.to_owned(), members: variants.into_iter().map(|(member, _)| member).collect() };
            self.conversions.borrow_mut().insert(name.to_owned(), conversions::for_members(implemented, &of));
            return Ok(Domain::Enum(of));
        }
        let shape = |(variant, body): &(String, Body)| Shape {
            name: variant.clone(),
            path: format!("Self::{variant}"),
            fields: body.fields.iter().map(|(field, _)| field.clone()).collect(),
        };
        let code = conversions::for_records(implemented, &variants.iter().map(shape).collect_vec());
        self.conversions.borrow_mut().insert(name.to_owned(), code);
        union(variants.iter().map(|(variant, body)| self.record(variant, body)))
    }

    fn record(&self, name: &str, body: &Body) -> Reading {
        let field =
            |(field, written): &(String, Node)| Ok((conversions::field_name(field), self.read(*written).domain?));
        let fields = body.fields.iter().map(field).try_collect()?;
        Ok(Domain::Record(Record { name: name.to_owned(), form: RecordForm::Dict, fields }))
    }

    pub(super) fn body<'n>(&self, item: Node<'n>) -> Body<'n> {
        let Some(body) = item.child_by_field_name("body") else {
            return Body { fields: Vec::new(), is_a_tuple: false };
        };
        if body.kind() == "ordered_field_declaration_list" {
            let types = body.children_by_field_name("type", &mut body.walk()).collect_vec();
            let fields = types.into_iter().enumerate().map(|(position, written)| (position.to_string(), written));
            return Body { fields: fields.collect(), is_a_tuple: true };
        }
        let field = |node: Node<'n>| {
            Some((field_text(node, "name", self.source)?.to_owned(), node.child_by_field_name("type")?))
        };
        Body { fields: parts(body).into_iter().filter_map(field).collect(), is_a_tuple: false }
    }
}
