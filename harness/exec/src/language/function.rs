//! The functions that a whole source file defines, and the types that they declare.

use std::collections::BTreeSet;

use nxlab_core::problem::Domain;
use nxlab_core::value::Type;
use tree_sitter::Node;

use super::syntax::{all_descendants, parts, text_of};

/// How many type aliases are followed in a row, since one may refer to itself.
pub const MAX_ALIASES: usize = 4;
/// A type is read by recursion, so its size is bounded first.
const MAX_TYPE_BYTES: usize = 1000;

pub struct Function {
    pub name: String,
    /// The names in it, among which are the functions that it calls.
    pub mentions: BTreeSet<String>,
    pub takes_arguments: bool,
    /// Its types, or why they can't be told.
    pub head: Result<Head, String>,
}

/// What a function's declaration says of its types.
pub struct Head {
    /// Each argument's name, and a domain that holds what its declared type can.
    pub arguments: Vec<(String, Domain)>,
    pub returns: Type,
    pub adapter: Option<Adapter>,
    /// The parameters that are never passed.
    pub left_out: Vec<String>,
    /// Whether it takes or returns an `f32`.
    pub has_narrow_floats: bool,
}

/// Lets the driver call a function whose types aren't the ones that prompts ask for.
pub struct Adapter {
    /// The code to put after the file.
    pub source: String,
}

impl Adapter {
    /// The name of the function that its source defines.
    pub const FUNCTION: &str = "nxlab_adapted";
    /// Starts the message with which it fails on a result that the lab can't hold.
    pub const TOO_WIDE: &str = "the result is an integer past 64 bits";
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
        let head = Err("its definition can't be read".to_owned());
        Self { name: name.to_owned(), mentions: BTreeSet::new(), takes_arguments: true, head }
    }
}

impl Head {
    pub fn input_type(&self) -> Type {
        Type::Tuple(self.arguments.iter().map(|(_, domain)| domain.type_of()).collect())
    }
}

pub fn check_size(written: &str) -> Result<(), String> {
    if written.len() > MAX_TYPE_BYTES {
        return Err(format!("a type is longer than {MAX_TYPE_BYTES} bytes"));
    }
    Ok(())
}

/// Says that nxlab has no equivalent of a declared type.
pub fn unsupported_type(written: &str) -> String {
    format!("nxlab can't draw the type `{written}`")
}
