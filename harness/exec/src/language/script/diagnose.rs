//! Gives a script that didn't load, or rarely returns, its one cause of death.

use super::expression;
use crate::language::{Cause, Code, Death, Rejection};

/// How a runtime words two faults. Each expression captures the name.
pub struct Wording {
    pub missing_package: &'static str,
    pub undefined_name: &'static str,
}

impl Wording {
    pub fn diagnose(&self, code: &Code, rejection: &Rejection) -> Death {
        let error = &rejection.errors[0];
        if error.is_in_the_call() {
            return Death::not_callable();
        }
        self.diagnose_call(code, &error.message)
            .unwrap_or_else(|| Death::new(Cause::CompileError, rejection.to_string()))
    }

    /// A script finds out that something is missing only when it gets there.
    pub fn diagnose_call(&self, code: &Code, message: &str) -> Option<Death> {
        let name_in = |wording: &str| Some(expression(wording).captures(message)?.get(1)?.as_str());
        if let Some(package) = name_in(self.missing_package) {
            return Some(Death::needing(package));
        }
        // The rest of the reply might have defined a helper or a constant, but no local variable or import.
        let is_a_helper = |name: &str| match name.starts_with(char::is_uppercase) {
            true => !name.contains(char::is_lowercase),
            false => code.source.contains(&format!("{name}(")),
        };
        name_in(self.undefined_name).filter(|name| code.cut_off && is_a_helper(name)).map(|_| Death::cut_short())
    }
}
