//! Why code doesn't build or load.

use nxlab_core::error::Error;
use nxlab_core::text::excerpt;
use serde::{Deserialize, Serialize};

/// The stem of the file that holds the version's code.
const VERSION_STEM: &str = "version";
/// The stem of the file in which the driver calls the function.
const CALL_STEM: &str = "entry";

/// The errors of code that doesn't build or load. There is at least one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rejection {
    pub errors: Vec<CompilerError>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CompilerError {
    pub file: Option<String>,
    pub line: Option<usize>,
    pub message: String,
    /// The whole error as the compiler prints it, with the code that it points at and its advice.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rendered: Option<String>,
}

impl Rejection {
    /// Rejects a script whose top level fails.
    pub fn of_script(line: Option<usize>, message: String) -> Self {
        Self { errors: vec![CompilerError::new(Some(VERSION_STEM), line, message)] }
    }

    /// Rejects a script that loads, and then has no function to call.
    pub fn of_the_call() -> Self {
        let message = "it defines no such function, or one that takes other arguments".to_owned();
        Self { errors: vec![CompilerError::new(Some(CALL_STEM), None, message)] }
    }

    /// Makes it an error in a user's own file, at its line if the first error is in the code itself.
    pub fn in_file(&self, origin: &str, advice: &str) -> Error {
        let mut place = origin.to_owned();
        if let Some(error) = self.errors.first()
            && error.is_in(VERSION_STEM)
            && let Some(line) = error.line
        {
            place = format!("{origin}:{line}");
        }
        Error::input(place, format!("it doesn't compile: {self}"), advice)
    }
}

impl CompilerError {
    pub fn new(file: Option<&str>, line: Option<usize>, message: String) -> Self {
        Self { file: file.map(str::to_owned), line, message, rendered: None }
    }

    /// Whether it is in the driver's call of the function, which means that the signature is wrong.
    pub fn is_in_the_call(&self) -> bool {
        self.is_in(CALL_STEM)
    }

    fn is_in(&self, stem: &str) -> bool {
        self.file.as_ref().is_some_and(|file| file.split('.').next() == Some(stem))
    }
}

/// Shows only the first error.
impl std::fmt::Display for Rejection {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.errors.first() {
            Some(error) => write!(out, "{}", excerpt(&error.message, 160)),
            None => Ok(()),
        }
    }
}
