//! Loads a target: one function to implement, with its spec, typed arguments and reference.

pub mod corpus;
mod domain;
mod file;
mod pattern;
mod signature;

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

pub use domain::{DEFAULT_FLOATS, DEFAULT_LENGTHS, Domain, Lengths};
use file::{ProblemFile, equality, signature_and_domain};
pub use pattern::Pattern;
pub use signature::Signature;

use crate::error::{Doing, Error, Result};
use crate::files::folder_of;
use crate::lab::{self, Lab, check_name};
use crate::text::Text;
use crate::value::{Equality, Value};

const MANUAL: &str = "docs/targets.md";
pub const MAX_ARGUMENTS: usize = 12;

pub struct Problem {
    pub name: String,
    /// Where `problem.toml` is, for messages.
    pub origin: String,
    pub tier: Option<u8>,
    /// Empty where there is none.
    pub spec: String,
    pub signature: Signature,
    /// A tuple with one field for each argument.
    pub domain: Domain,
    pub equality: Equality,
    /// The edge cases, then the corpus.
    pub cases: Vec<Case>,
    /// The whole log, of which the standing checks are the last of the cases.
    pub corpus: Vec<corpus::Entry>,
    /// The first, if any, gives the answers.
    pub references: Vec<Source>,
    /// Defines `normalize`, invariants and relations.
    pub checks: Option<Source>,
}

/// A whole source file by the target's author.
pub struct Source {
    pub extension: &'static str,
    pub text: Text,
}

/// An input that the target's author wrote down.
#[derive(Clone)]
pub struct Case {
    pub place: String,
    pub input: Value,
    pub expect: Option<Value>,
}

impl Problem {
    /// `named_at` is the place that asks for this target. Its code may have any of the `extensions`, the first preferred.
    pub fn find(lab: &mut Lab, name: &str, named_at: &str, extensions: &[&'static str]) -> Result<Self> {
        let folder = format!("targets/{name}");
        let origin = lab.source_of(&folder).ok_or_else(|| lab.unknown(named_at, "targets", name, ""))?;
        Self::load(lab, origin, &folder, name, extensions)
    }

    /// `path` is a target's folder, its `problem.toml`, or the name of one in the current lab or built in.
    pub fn at(path: &Path, extensions: &[&'static str]) -> Result<Self> {
        Self::noting(&mut Lab::new(PathBuf::new()), path, extensions)
    }

    /// Like [`Self::at`], and leaves the hashes of its files in `lab`, whose root is the current folder.
    pub fn noting(lab: &mut Lab, path: &Path, extensions: &[&'static str]) -> Result<Self> {
        let folder = folder_of(path);
        let shown = folder.components().as_path().to_string_lossy();
        if !folder.is_dir() {
            let name = shown.trim_start_matches("targets/");
            return Self::find(lab, name, &shown, extensions);
        }
        let absolute = folder.canonicalize().on_file("open", &folder)?;
        let name = absolute.file_name().unwrap_or_default().to_string_lossy();
        check_name(&shown, &name)?;
        Self::load(lab, lab::Source::Lab, &shown, &name, extensions)
    }

    /// Of a function that has no target. `origin` is the file that gave its types.
    pub fn bare(origin: String, signature: Signature, domain: Domain) -> Self {
        let (tier, spec, equality, cases, corpus, references, checks) = Default::default();
        let name = signature.function.clone();
        Self { name, origin, tier, spec, signature, domain, equality, cases, corpus, references, checks }
    }

    /// `folder` is relative to the lab.
    fn load(lab: &mut Lab, source: lab::Source, folder: &str, name: &str, extensions: &[&'static str]) -> Result<Self> {
        let shown = lab.root.join(folder);
        let mut read = |file: &str| lab.read(source, &format!("{folder}/{file}"));
        let text = read("problem.toml")?.filter(|text| !text.content.trim().is_empty());
        let text =
            text.ok_or_else(|| missing(shown.join("problem.toml").display(), "the function's name and types"))?;
        let file: ProblemFile = text.toml(MANUAL)?;
        let (signature, domain) = signature_and_domain(&text, &file)?;
        if let Some(tier) = file.tier.as_ref().filter(|tier| *tier.get_ref() > 3) {
            return Err(Error::input(
                text.place(tier.span()),
                format!("there is no tier {tier}"),
                "use 0 (trivial) to 3 (dense with edge cases)",
            ));
        }
        let mut problem = Self {
            name: name.to_owned(),
            origin: text.origin.clone(),
            tier: file.tier.as_ref().map(|tier| *tier.get_ref()),
            equality: equality(&text, &file, &signature.returns)?,
            spec: read("spec.md")?.map(|text| text.content.trim().to_owned()).unwrap_or_default(),
            references: sources(&mut read, "reference", extensions)?,
            checks: sources(&mut read, "checks", extensions)?.into_iter().next(),
            cases: Vec::new(),
            corpus: Vec::new(),
            signature,
            domain,
        };
        let is_blank = |source: &Source| source.text.content.trim().is_empty();
        if let Some(blank) = problem.references.first().filter(|_| problem.references.iter().all(is_blank)) {
            let advice = format!("write a correct implementation there, or remove the file; see {MANUAL}");
            return Err(Error::input(&blank.text.origin, "the file is empty", advice));
        }
        problem.references.retain(|source| !is_blank(source));
        for edge_case in &file.edge_cases {
            let place = text.place(edge_case.span());
            let json = serde_json::from_str(edge_case.get_ref()).map_err(|error| {
                Error::input(
                    &place,
                    format!("the edge case `{edge_case}` is not JSON: {error}"),
                    problem.input_advice(),
                )
            })?;
            problem.add_case(place, &json, None)?;
        }
        let log = corpus::entries(corpus_text(lab, source, folder)?.as_ref())?;
        for (entry, input) in log.iter().filter_map(|entry| Some((entry, entry.standing_input()?))) {
            let place = if entry.is_edited { format!("{} (edited)", entry.place) } else { entry.place.clone() };
            problem.add_case(place, input, entry.line.expect.as_ref())?;
        }
        Ok(Self { corpus: log, ..problem })
    }

    /// How many of the first cases are edge cases.
    pub fn edge_cases(&self) -> usize {
        self.cases.len() - self.corpus.iter().filter_map(corpus::Entry::standing_input).count()
    }

    /// Only a model needs one.
    pub fn insist_on_a_spec(&self) -> Result<()> {
        let place = Path::new(&self.origin).with_file_name("spec.md");
        if self.spec.is_empty() { Err(missing(place.display(), "what the model is told")) } else { Ok(()) }
    }

    pub fn reference(&self) -> Option<&Source> {
        self.references.first()
    }

    /// What its battery is made with.
    pub fn sources_run(&self) -> impl Iterator<Item = &Source> {
        self.checks.iter().chain(self.reference())
    }

    pub fn read_answer(&self, bytes: &[u8]) -> Option<Value> {
        self.equality.read(bytes, &self.signature.returns)
    }

    pub fn agree(&self, a: &[u8], b: &[u8]) -> bool {
        self.equality.agree(a, b, &self.signature.returns)
    }

    /// An array of the arguments, within their bounds. `place` is where it was written.
    pub fn read_input(&self, place: &str, json: &Json) -> Result<Value> {
        let input = Value::from_json(json, &self.signature.input_type())
            .map_err(|fault| Error::input(place, fault, self.input_advice()))?;
        self.domain.check(&input).map_err(|fault| {
            Error::input(
                place,
                format!("in the input {input}, {fault}"),
                "change the input, or widen the bound and the spec with it",
            )
        })?;
        Ok(input)
    }

    pub fn read_expected(&self, place: &str, json: &Json) -> Result<Value> {
        Value::from_json(json, &self.signature.returns)
            .map_err(|fault| Error::input(place, fault, "give `expect` the function's return type"))
    }

    pub fn read_case(&self, place: String, input: &Json, expect: Option<&Json>) -> Result<Case> {
        let input = self.read_input(&place, input)?;
        let expect = expect.map(|json| self.read_expected(&place, json)).transpose()?;
        Ok(Case { place, input, expect })
    }

    fn add_case(&mut self, place: String, input: &Json, expect: Option<&Json>) -> Result<()> {
        self.read_case(place, input, expect).map(|case| self.cases.push(case))
    }

    pub fn input_advice(&self) -> String {
        let names: Vec<&str> = self.signature.arguments.iter().map(|(name, _)| name.as_str()).collect();
        format!("write an input as a JSON array of the arguments: [{}]", names.join(", "))
    }
}

/// As it was when the lab's pins were taken, if it has any.
fn corpus_text(lab: &mut Lab, source: lab::Source, folder: &str) -> Result<Option<Text>> {
    let path = format!("{folder}/{}", corpus::FILE);
    let Some(pins) = &lab.pins else {
        return lab.read(source, &path);
    };
    let Some(pin) = pins.get(&path).cloned() else {
        return Ok(None);
    };
    let text = lab.read(source, &path)?.map(|text| corpus::as_of(text, &pin));
    Ok(text.inspect(|text| lab.note(&path, text)))
}

fn missing(place: impl std::fmt::Display, purpose: &str) -> Error {
    Error::input(place, "the file is missing or empty", format!("write {purpose} there; see {MANUAL}"))
}

fn sources(
    read: &mut impl FnMut(&str) -> Result<Option<Text>>,
    stem: &str,
    extensions: &[&'static str],
) -> Result<Vec<Source>> {
    let find =
        |&extension: &&'static str| Ok(read(&format!("{stem}.{extension}"))?.map(|text| Source { extension, text }));
    extensions.iter().map(find).filter_map(Result::transpose).collect()
}
