//! The functions that are passed where a script needs one. Each driver defines them under these names.

use nxlab_core::problem::Domain;
use nxlab_core::value::EnumType;

/// The callbacks cross as the members of an enum of this name.
pub const CALLBACK_TYPE: &str = "Callable";
pub const IDENTITY: &str = "identity";

/// Returns the callbacks whose results are of this type, or all the general ones if that is unknown.
pub fn callbacks(result: Option<Domain>) -> Domain {
    let members: &[&str] = match result {
        Some(Domain::Bool) => &["is_odd"],
        Some(Domain::String(..)) => &["text"],
        Some(Domain::Int(_) | Domain::Float(_)) => &["length"],
        _ => &[IDENTITY, "is_odd", "length"],
    };
    Domain::Enum(EnumType {
        name: CALLBACK_TYPE.to_owned(),
        members: members.iter().map(|&it| it.to_owned()).collect(),
    })
}

pub fn holds_a_callback(domain: &Domain) -> bool {
    domain.type_of().holds(&|part| part.name() == Some(CALLBACK_TYPE))
}
