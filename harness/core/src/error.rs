//! Errors. Each holds its place, its cause and its advice as fields, so that no caller has to parse a message.

use std::fmt::{self, Display};
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the lab could not do what it was asked. A version that fails is a result, and never an error.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// Who can mend it.
    pub kind: ErrorKind,
    /// The file, with a line where there is one, or the flag that is at fault.
    pub place: Option<String>,
    /// What went wrong.
    pub cause: String,
    /// What to do next.
    pub advice: Option<String>,
}

/// Who can mend an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file or an option is at fault, and the user can correct it.
    Input,
    /// The lab or the machine is at fault, so nothing is known of the code under test.
    Lab,
}

// The constructors are for nxlab's own crates, and no part of the supported interface.
#[doc(hidden)]
impl Error {
    pub fn input(place: impl Display, cause: impl Display, advice: impl Display) -> Self {
        Self {
            kind: ErrorKind::Input,
            place: Some(place.to_string()),
            cause: cause.to_string(),
            advice: Some(advice.to_string()),
        }
    }

    pub fn lab(cause: impl Display, advice: impl Display) -> Self {
        Self { advice: Some(advice.to_string()), ..Self::lab_without_advice(cause) }
    }

    pub fn lab_without_advice(cause: impl Display) -> Self {
        Self { kind: ErrorKind::Lab, place: None, cause: cause.to_string(), advice: None }
    }

    /// For a caller to whom the advice does not apply.
    pub fn without_advice(self) -> Self {
        Self { advice: None, ..self }
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(out, "{place}: ")?;
        }
        write!(out, "{}", self.cause)?;
        if let Some(advice) = &self.advice {
            write!(out, "\n  help: {advice}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

/// Turns a failure of the machine into an [`ErrorKind::Lab`] that says what was being done.
pub trait Doing<T> {
    fn doing(self, action: &str) -> Result<T>;
    fn on_file(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: Display> Doing<T> for Result<T, E> {
    fn doing(self, action: &str) -> Result<T> {
        self.map_err(|error| Error::lab_without_advice(format!("could not {action}: {error:#}")))
    }

    fn on_file(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| Error::lab_without_advice(format!("could not {verb} {}: {error:#}", path.display())))
    }
}
