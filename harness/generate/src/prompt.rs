//! What a model is asked: the template, filled with a problem and one of the framings.

use std::fmt;

use nxlab_core::error::{Error, Result};
use nxlab_core::files::sha256;
use nxlab_core::problem::Problem;
use nxlab_core::text::Text;
use nxlab_exec::language::Language;
use regex::{Captures, Regex};

/// One version's place among a generator's replies.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot {
    pub problem: String,
    pub language: String,
    pub sample: u32,
}

impl Slot {
    /// Returns the name in the `version` column. It is unambiguous, since only the problem may hold a `/`.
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

/// One way to word the request. Samples take turns through an experiment's framings.
pub struct Framing {
    pub name: String,
    pub wording: String,
}

pub struct Template {
    text: String,
    placeholder: Regex,
    /// These are in their order of rotation.
    framings: Vec<Framing>,
}

impl Template {
    /// There must be at least one framing. With several, the template must have a place for them.
    pub fn new(template: &Text, framings: Vec<Framing>) -> Result<Self> {
        check_placeholder(template, "{spec}")?;
        if framings.len() > 1 {
            check_placeholder(template, "{framing}")?;
        }
        let placeholder = Regex::new(r"\{(spec|signature|function|language|framing)\}").expect("a valid expression");
        Ok(Self { text: template.content.trim().to_owned(), placeholder, framings })
    }

    pub fn prompt(&self, problem: &Problem, language: Language, sample: u32) -> Prompt {
        let framing = &self.framings[sample as usize % self.framings.len()];
        // They are filled in one pass, so that a spec may itself hold `{language}`.
        let text = self.placeholder.replace_all(&self.text, |found: &Captures| match &found[1] {
            "spec" => problem.spec.clone(),
            "signature" => (language.declaration)(&problem.signature),
            "function" => problem.signature.function.clone(),
            "language" => language.title.to_owned(),
            _ => framing.wording.clone(),
        });
        let slot = Slot { problem: problem.name.clone(), language: language.name.to_owned(), sample };
        Prompt::new(slot, &framing.name, text.into_owned())
    }
}

fn check_placeholder(template: &Text, placeholder: &str) -> Result<()> {
    if !template.content.contains(placeholder) {
        return Err(Error::input(
            &template.origin,
            format!("the template has no {placeholder}"),
            "add it where that text belongs; see docs/generators.md",
        ));
    }
    Ok(())
}

/// Hashes a prompt without the spaces at the ends of its lines, which editors add and strip unasked.
pub fn prompt_hash(text: &str) -> String {
    let lines: Vec<&str> = text.trim().lines().map(str::trim_end).collect();
    sha256(lines.join("\n"))
}
