//! Why code doesn't build or load.

use nxlab_core::error::Error;
use nxlab_core::text::excerpt;
use serde::{Deserialize, Serialize};

/// Holds at least one error.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rejection {
    pub errors: Vec<CompilerError>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CompilerError {
    pub file: Option<String>,
    pub line: Option<usize>,
    pub message: String,
}

impl Rejection {
    /// Of a script whose top level fails.
    pub fn of_script(line: Option<usize>, message: String) -> Self {
        Self { errors: vec![CompilerError { file: Some("version".to_owned()), line, message }] }
    }

    /// Of a script that loads, and then has no function to call.
    pub fn of_the_call() -> Self {
        let message = "it defines no such function, or one that takes other arguments".to_owned();
        Self { errors: vec![CompilerError { file: Some("entry".to_owned()), line: None, message }] }
    }

    /// As an error in a user's own file, at its line if the first error is in the code itself.
    pub fn in_file(&self, origin: &str, advice: &str) -> Error {
        let line = self.errors.first().filter(|error| error.is_in("version")).and_then(|error| error.line);
        let place = line.map_or_else(|| origin.to_owned(), |line| format!("{origin}:{line}"));
        Error::input(place, format!("it doesn't compile: {self}"), advice)
    }
}

impl CompilerError {
    /// Whether it is in the driver's call of the function, which means that the signature is wrong.
    pub fn is_in_the_call(&self) -> bool {
        self.is_in("entry")
    }

    fn is_in(&self, stem: &str) -> bool {
        self.file.as_ref().is_some_and(|file| file.split('.').next() == Some(stem))
    }
}

/// The first error.
impl std::fmt::Display for Rejection {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.errors.iter().take(1).try_for_each(|error| write!(out, "{}", excerpt(&error.message, 160)))
    }
}
