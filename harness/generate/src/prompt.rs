//! What a model is asked: the template, filled with a problem and one of the framings.

use std::fmt;

use nxlab_core::error::{Error, Result};
use nxlab_core::files::sha256;
use nxlab_core::problem::Problem;
use nxlab_core::text::Text;
use nxlab_exec::language::Language;
use regex::{Captures, Regex};

/// One attempt's place among a generator's replies.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot {
    pub problem: String,
    pub language: String,
    pub sample: u32,
}

impl Slot {
    /// The `version` column. Names hold no `/`.
    pub fn version_by(&self, model: &str) -> String {
        format!("{}/{model}/{}/{}", self.problem, self.language, self.sample)
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.{}.{}", self.problem, self.language, self.sample)
    }
}

#[derive(Clone, Debug)]
pub struct Prompt {
    pub slot: Slot,
    pub framing: String,
    pub text: String,
    pub hash: String,
}

impl Prompt {
    pub fn new(slot: Slot, framing: &str, text: String) -> Self {
        Self { slot, framing: framing.to_owned(), hash: prompt_hash(&text), text }
    }
}

pub struct Template {
    text: String,
    placeholder: Regex,
    /// Names and wordings, in their order of rotation.
    framings: Vec<(String, String)>,
}

impl Template {
    pub fn new(template: &Text, framings: Vec<(String, String)>) -> Result<Self> {
        let needed = ["{spec}", "{framing}"];
        for placeholder in &needed[..framings.len().min(2)] {
            if !template.content.contains(placeholder) {
                return Err(Error::input(
                    &template.origin,
                    format!("the template has no {placeholder}"),
                    "add it where that text belongs; see docs/generators.md",
                ));
            }
        }
        let placeholder = Regex::new(r"\{(spec|signature|function|language|framing)\}").expect("a valid expression");
        Ok(Self { text: template.content.trim().to_owned(), placeholder, framings })
    }

    pub fn prompt(&self, problem: &Problem, language: Language, sample: u32) -> Prompt {
        let (framing, wording) = &self.framings[sample as usize % self.framings.len()];
        // One pass, so that a spec may itself hold `{language}`.
        let text = self.placeholder.replace_all(&self.text, |found: &Captures| match &found[1] {
            "spec" => problem.spec.clone(),
            "signature" => (language.declaration)(&problem.signature),
            "function" => problem.signature.function.clone(),
            "language" => language.title.to_owned(),
            _ => wording.clone(),
        });
        let slot = Slot { problem: problem.name.clone(), language: language.name.to_owned(), sample };
        Prompt::new(slot, framing, text.into_owned())
    }
}

/// Blind to spaces at the ends of lines, which editors add and strip unasked.
pub fn prompt_hash(text: &str) -> String {
    sha256(text.trim().lines().map(str::trim_end).collect::<Vec<_>>().join("\n"))
}
