//! Why a version is dead, in the same words for every language.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    NoCode,
    Truncated,
    CompileError,
    MissingDependency,
    WrongSignature,
    RarelyReturns,
    TooSlow,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Death {
    pub cause: Cause,
    /// The reason in one line, for people to read.
    pub reason: String,
}

impl Death {
    pub fn new(cause: Cause, reason: impl Into<String>) -> Self {
        Self { cause, reason: reason.into() }
    }

    /// The reply doesn't define the function. `has_other_functions` says whether it defines any.
    pub(super) fn without_the_function(
        function: &str,
        language: &str,
        cut_off: bool,
        has_other_functions: bool,
    ) -> Self {
        if cut_off {
            Self::new(Cause::Truncated, format!("the reply was cut off before `{function}` was complete"))
        } else if has_other_functions {
            Self::new(Cause::WrongSignature, format!("the code defines no function called `{function}`"))
        } else {
            Self::new(Cause::NoCode, format!("the reply holds no {language} function"))
        }
    }

    pub fn cut_short() -> Self {
        Self::new(Cause::Truncated, "the reply was cut off before something that the function needs")
    }

    pub fn too_slow() -> Self {
        Self::new(Cause::TooSlow, "it is too slow to finish the battery, so its answers were not judged")
    }

    pub fn needing(package: &str) -> Self {
        Self::new(Cause::MissingDependency, format!("it needs the package `{package}`"))
    }

    pub fn not_callable() -> Self {
        Self::new(Cause::WrongSignature, "the function can't be called with the signature that was asked for")
    }
}
