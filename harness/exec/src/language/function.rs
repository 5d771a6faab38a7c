//! The functions that a whole source file defines, and the types that they declare.

use std::collections::BTreeSet;

use nxlab_core::problem::{Domain, Passing};
use nxlab_core::value::Type;
use tree_sitter::Node;

use super::syntax::{all_descendants, parts, text_of};

#[derive(Clone)]
pub struct Function {
    pub name: String,
    /// The names in it, among which are the functions that it calls.
    pub mentions: BTreeSet<String>,
    pub takes_arguments: bool,
    /// Its parameters, or why they can't be told.
    pub head: Result<Head, String>,
}

/// What a function's declaration says of its parameters and its result.
#[derive(Clone, Default)]
pub struct Head {
    pub parameters: Vec<Parameter>,
    /// This is `None` unless it declares a result that can be read.
    pub returns: Option<Type>,
    /// Whether a compiled function has the very types that the typed driver uses.
    pub has_driver_types: bool,
    /// Whether it takes or returns an `f32`.
    pub has_narrow_floats: bool,
    /// Whether a compiled function returns a `Result`.
    pub returns_a_result: bool,
    /// Whether a compiled function takes a `&mut`.
    pub borrows_mutably: bool,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub passing: Passing,
    pub has_default: bool,
    pub has_a_written_type: bool,
    /// This holds what its declared type can, or says why none can be drawn. A variadic one is a list or a map.
    pub domain: Result<Domain, String>,
    /// Where the whole type can't be drawn, this is the part of it that can.
    pub partial_domain: Option<Domain>,
}

impl Function {
    pub(super) fn new(name: &str, definition: Node, source: &str, head: Result<Head, String>) -> Self {
        let names = all_descendants(definition).into_iter().filter(|node| node.kind() == "identifier");
        let mentions = names.map(|node| text_of(node, source).to_owned()).collect();
        // An arrow function's one parameter needs no list.
        let takes_arguments = definition.child_by_field_name("parameters").is_none_or(|list| !parts(list).is_empty());
        Self { name: name.to_owned(), mentions, takes_arguments, head }
    }

    /// Stands for a function that the parser can't find, though the file has its name.
    /// The compiler says whether it is there.
    pub fn unparsed(name: &str) -> Self {
        Self::with_head(name, Err("its definition can't be read".to_owned()))
    }

    /// Makes a function that has no definition of its own, such as the constructor of a dataclass.
    pub fn with_head(name: &str, head: Result<Head, String>) -> Self {
        Self { name: name.to_owned(), mentions: BTreeSet::new(), takes_arguments: true, head }
    }
}

impl Parameter {
    pub(super) fn required(name: &str, passing: Passing, domain: Domain) -> Self {
        Self {
            name: name.to_owned(),
            passing,
            has_default: false,
            has_a_written_type: true,
            domain: Ok(domain),
            partial_domain: None,
        }
    }

    /// Whether a call may give it nothing.
    pub fn is_optional(&self) -> bool {
        self.has_default || matches!(self.passing, Passing::Spread | Passing::SpreadByName)
    }
}
