//! Gives a script that didn't load, or rarely returns, its one cause of death.

use crate::language::syntax::regex;
use crate::language::{Cause, Code, Death, Rejection};

/// How a runtime words two faults. Each expression captures the name.
pub struct ErrorPatterns {
    pub missing_package: &'static str,
    pub undefined_name: &'static str,
}

impl ErrorPatterns {
    pub fn diagnose(&self, code: &Code, rejection: &Rejection) -> Death {
        let error = &rejection.errors[0];
        if error.is_in_the_call() {
            return Death::not_callable();
        }
        match self.diagnose_call(code, &error.message) {
            Some(death) => death,
            None => Death::new(Cause::CompileError, rejection.to_string()),
        }
    }

    /// A script finds out that something is missing only when it gets there.
    pub fn diagnose_call(&self, code: &Code, message: &str) -> Option<Death> {
        if let Some(package) = captured_name(self.missing_package, message) {
            return Some(Death::needing(package));
        }
        let name = captured_name(self.undefined_name, message)?;
        if code.cut_off && could_have_followed(name, &code.source) {
            return Some(Death::cut_short());
        }
        None
    }
}

fn captured_name<'a>(pattern: &str, message: &'a str) -> Option<&'a str> {
    let captures = regex(pattern).captures(message)?;
    Some(captures.get(1)?.as_str())
}

/// The rest of the reply might have defined a constant or a helper, but no local variable or import.
fn could_have_followed(name: &str, source: &str) -> bool {
    if name.starts_with(char::is_uppercase) {
        !name.contains(char::is_lowercase)
    } else {
        source.contains(&format!("{name}("))
    }
}
