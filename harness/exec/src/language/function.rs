//! The functions that a whole source file defines, and the types that they declare.

use std::collections::BTreeSet;

use nxlab_core::problem::Domain;
use nxlab_core::value::Type;
use tree_sitter::Node;

use super::syntax::{descendants, parts};

pub struct Function {
    pub name: String,
    /// The names in it, among which are the functions that it calls.
    pub mentions: BTreeSet<String>,
    pub takes_arguments: bool,
    /// Or why its types can't be told.
    pub head: Result<Head, String>,
}

pub struct Head {
    /// Each one's domain holds what its declared type can.
    pub arguments: Vec<(String, Domain)>,
    pub returns: Type,
    pub adapter: Option<Adapter>,
    /// The parameters that are never passed.
    pub left_out: Vec<String>,
    pub has_narrow_floats: bool,
}

/// Lets the driver call a function whose types aren't the ones that prompts ask for.
pub struct Adapter {
    /// To be put after the file.
    pub source: String,
}

impl Adapter {
    /// What its source defines.
    pub const FUNCTION: &str = "nxlab_adapted";
    /// Starts the message with which it fails on a result that the lab can't hold.
    pub const TOO_WIDE: &str = "the result is an integer past 64 bits";
}

impl Function {
    pub fn new(name: &str, definition: Node, source: &str, head: Result<Head, String>) -> Self {
        let names = descendants(definition, |_| true).into_iter().filter(|node| node.kind() == "identifier");
        let mentions = names.map(|node| source[node.byte_range()].to_owned()).collect();
        // An arrow function's one parameter needs no list.
        let takes_arguments = definition.child_by_field_name("parameters").is_none_or(|list| !parts(list).is_empty());
        Self { name: name.to_owned(), mentions, takes_arguments, head }
    }

    /// One that the parser can't find, though the file has its name. The compiler says whether it is there.
    pub fn unparsed(name: &str) -> Self {
        let head = Err("its definition can't be read".to_owned());
        Self { name: name.to_owned(), mentions: BTreeSet::new(), takes_arguments: true, head }
    }
}

impl Head {
    pub fn input_type(&self) -> Type {
        Type::Tuple(self.arguments.iter().map(|(_, domain)| domain.type_of()).collect())
    }
}

/// A type is read by recursion, so its size is bounded first.
pub fn check_size(written: &str) -> Result<(), String> {
    const MAX_BYTES: usize = 1000;
    if written.len() > MAX_BYTES { Err(format!("a type is longer than {MAX_BYTES} bytes")) } else { Ok(()) }
}

pub fn map_of(item: Domain) -> Domain {
    Domain::Map { key: Box::new(Domain::String(None, None)), item: Box::new(item), lengths: None }
}
