//! Gives code that didn't build its one cause of death.

use super::compile::ENTRY_FILE;
use super::imports::package_asked_for;
use crate::language::build::{CompilerError, Rejection};
use crate::language::{Cause, Code, Death};
use crate::text::excerpt;

pub fn diagnose(code: &Code, rejection: &Rejection) -> Death {
    if let Some(package) = package_asked_for(&code.source, &rejection.errors) {
        return Death::new(Cause::MissingDependency, format!("it needs the package `{package}`"));
    }
    let own: Vec<&CompilerError> =
        rejection.errors.iter().filter(|error| error.file.as_deref() != Some(ENTRY_FILE)).collect();
    let only_lacks_items = !own.is_empty() && own.iter().all(|error| names_an_absent_item(&error.message));
    if code.lacks_a_cut_item || (code.cut_off && only_lacks_items) {
        return Death::new(Cause::Truncated, "the reply was cut off before something that the function needs");
    }
    match own.first() {
        Some(error) => Death::new(Cause::CompileError, format!("error: {}", excerpt(&error.message, 160))),
        None => Death::new(Cause::WrongSignature, "the function can't be called with the signature that was asked for"),
    }
}

/// A function or a constant could still have followed. A local variable could not.
fn names_an_absent_item(message: &str) -> bool {
    let value = message.strip_prefix("cannot find value `");
    message.starts_with("cannot find function `") || value.is_some_and(|name| name.starts_with(char::is_uppercase))
}
