//! Gives code that didn't build its one cause of death.

use nxlab_core::text::{backticked, excerpt};

use super::imports::package_asked_for;
use crate::language::rejection::{CompilerError, Rejection};
use crate::language::{Cause, Code, Death};

/// If one of these can't be found, the code forgot an import. The rest of the reply would not have defined it.
const OFTEN_NOT_IMPORTED: [&str; 9] =
    ["HashMap", "HashSet", "BTreeMap", "BTreeSet", "VecDeque", "BinaryHeap", "Ordering", "Reverse", "Duration"];

pub fn diagnose(code: &Code, rejection: &Rejection) -> Death {
    if let Some(package) = package_asked_for(&code.source, &rejection.errors) {
        return Death::needing(&package);
    }
    let errors_in_code: Vec<&CompilerError> = rejection.errors.iter().filter(|error| !error.is_in_the_call()).collect();
    let only_lacks_items = !errors_in_code.is_empty()
        && errors_in_code.iter().all(|error| could_have_followed(&error.message, &code.source));
    if code.lacks_a_cut_item || (code.cut_off && only_lacks_items) {
        return Death::cut_short();
    }
    match errors_in_code.first() {
        Some(error) => Death::new(Cause::CompileError, format!("error: {}", excerpt(&error.message, 160))),
        None => Death::not_callable(),
    }
}

/// Whether the error is about something that the rest of the reply might have defined: a function, a constant, a type
/// of its own, or a method of one. A local variable could not have followed.
fn could_have_followed(message: &str, source: &str) -> bool {
    let mut quoted = backticked(message);
    let name = quoted.next().unwrap_or_default();
    let is_about_a_member = message.starts_with("no ") && message.contains(" named `");
    if is_about_a_member {
        let owner = quoted.next().unwrap_or_default();
        return ["struct", "enum"].iter().any(|keyword| source.contains(&format!("{keyword} {owner}")));
    }
    let is_absent = message.starts_with("cannot find ") || message.contains("use of undeclared type");
    let is_an_item = message.starts_with("cannot find function") || name.starts_with(char::is_uppercase);
    is_absent && is_an_item && !OFTEN_NOT_IMPORTED.contains(&name)
}
