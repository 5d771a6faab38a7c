//! The command that turns a finding into a check of the corpus.

use std::path::Path;

use nxlab_core::text::visible;
use serde_json::Value as Json;

/// The arguments of one `nxlab corpus add`.
pub struct Promotion<'a> {
    /// The target's folder.
    pub target: &'a Path,
    pub input: &'a Json,
    pub why: &'a str,
    /// At least one of these files fails the input.
    pub files: &'a [&'a str],
    pub function: Option<&'a str>,
    /// Whether the user is to fill in the right answer.
    pub needs_an_answer: bool,
}

impl Promotion<'_> {
    /// The command, quoted for a shell.
    pub fn command(&self) -> String {
        let target = self.target.to_string_lossy();
        let input = visible(self.input);
        let mut words = vec![&*target, "--input", &input, "--why", self.why, "--fails-on"];
        words.extend(self.files);
        if let Some(function) = self.function {
            words.extend(["--function", function]);
        }
        if self.needs_an_answer {
            words.extend(["--expect", "RIGHT_ANSWER"]);
        }
        format!("nxlab corpus add {}", shlex::try_join(words).unwrap_or_default())
    }
}
