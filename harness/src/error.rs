//! Errors and exit codes. A user can mend an `Input` error; a `Lab` error is never a model's failure.

use std::fmt::Display;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Input(String),
    #[error("{0}")]
    Lab(String),
}

/// Every exit code of the command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    CheckFailed = 1,
    BadInput = 2,
    CouldNotFindOut = 3,
    Interrupted = 130,
}

impl Error {
    /// `place` is a file, with a line where there is one.
    pub fn input(place: impl Display, fault: impl Display, advice: impl Display) -> Self {
        Self::Input(format!("{place}: {fault}\n  help: {advice}"))
    }

    pub fn lab(fault: impl Display, advice: impl Display) -> Self {
        Self::Lab(format!("{fault}\n  help: {advice}"))
    }

    /// For a caller that lacks the `flag` which the advice may name.
    pub fn in_place_of_advice_on(self, flag: &str, advice: &str) -> Self {
        match self.to_string().rsplit_once("\n  help: ") {
            Some((fault, usual)) if usual.contains(flag) => Self::Input(format!("{fault}\n  help: {advice}")),
            _ => self,
        }
    }

    pub fn exit(&self) -> Exit {
        match self {
            Self::Input(_) => Exit::BadInput,
            Self::Lab(_) => Exit::CouldNotFindOut,
        }
    }
}

/// Turns a failure of the machine into a [`Error::Lab`] that says what was being done.
pub trait Doing<T> {
    fn doing(self, action: &str) -> Result<T>;
    fn on_file(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: Display> Doing<T> for Result<T, E> {
    fn doing(self, action: &str) -> Result<T> {
        self.map_err(|error| Error::Lab(format!("could not {action}: {error:#}")))
    }

    fn on_file(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| Error::Lab(format!("could not {verb} {}: {error:#}", path.display())))
    }
}
