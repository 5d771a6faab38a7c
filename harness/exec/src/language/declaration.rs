//! What every language's declaration of a signature has in common.

use itertools::Itertools;
use nxlab_core::problem::{Raises, Signature};
use nxlab_core::value::{Exception, Type};

use super::Language;

/// How one language speaks of raising.
pub struct Wording {
    pub language: &'static str,
    /// This is the verb that starts the sentence.
    pub raises: &'static str,
    /// This is what to raise where the target names nothing of this language's.
    pub otherwise: &'static str,
}

/// Returns what a model must be told besides the types: what may be raised, and whether changes to arguments count.
pub fn notes(signature: &Signature, wording: &Wording) -> Vec<String> {
    let mut notes = Vec::new();
    if let Raises::Listed(classes) = &signature.rules.raises {
        let own = classes.iter().filter(|class| Exception::language_of(class) == wording.language).join(" or ");
        let raised = if own.is_empty() { wording.otherwise } else { &own };
        notes.push(format!("{} {raised} where the specification calls for an error.", wording.raises));
    }
    let can_change_arguments = wording.language != Language::RUST.name || signature.rules.lends_arguments;
    if signature.rules.has_effects && can_change_arguments {
        notes.push("The caller sees any change to an argument, so make only those that are specified.".to_owned());
    }
    notes
}

/// Returns the type of a map's keys, or of a set's items.
pub fn keys_of(of: &Type) -> Option<&Type> {
    match of {
        Type::Set(key) | Type::Map(key, _) => Some(key),
        _ => None,
    }
}
