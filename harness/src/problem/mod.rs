//! Loads a target: one function to implement, with its spec, typed arguments and reference.

mod domain;
mod pattern;
mod signature;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value as Json;
use toml::Spanned;

use domain::{Bounds, Number};
pub use domain::{Domain, Lengths, USUAL_FLOATS, USUAL_LENGTHS};
pub use pattern::Pattern;
pub use signature::Signature;

use crate::error::{Doing, Error, Result};
use crate::files::folder_of;
use crate::lab::{self, Lab, check_name};
use crate::text::{Text, json_line};
use crate::value::{Equality, Type, Value};

const MANUAL: &str = "docs/targets.md";
const TYPES: &str = "the types are bool, int, float, string, list<T>, option<T>, tuple<A, B, …> and map<T>";
pub const MOST_ARGUMENTS: usize = 12;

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
pub struct Case {
    pub place: String,
    pub input: Value,
    pub expect: Option<Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProblemFile {
    #[serde(rename = "title")]
    _title: Option<String>,
    tier: Option<Spanned<u8>>,
    function: Spanned<String>,
    returns: Spanned<String>,
    #[serde(default)]
    edge_cases: Vec<Spanned<String>>,
    tolerance: Option<Spanned<f64>>,
    unordered: Option<Spanned<bool>>,
    args: Vec<ArgumentTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ArgumentTable {
    name: Spanned<String>,
    r#type: Spanned<String>,
    range: Option<Vec<Number>>,
    pattern: Option<String>,
    len: Option<Vec<usize>>,
    item: Option<Box<Bounds>>,
    fields: Option<Vec<Bounds>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CorpusLine {
    input: Json,
    /// `Some(Null)` expects an empty option.
    #[serde(default, deserialize_with = "present")]
    expect: Option<Json>,
    #[serde(rename = "why")]
    _why: Option<String>,
}

fn present<'de, D: serde::Deserializer<'de>>(field: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(field).map(Some)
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
        let mut lab = Lab::new(PathBuf::new());
        let folder = folder_of(path);
        let shown = folder.components().as_path().to_string_lossy();
        if !folder.is_dir() {
            let name = shown.trim_start_matches("targets/");
            return Self::find(&mut lab, name, &shown, extensions);
        }
        let absolute = folder.canonicalize().on_file("open", &folder)?;
        let name = absolute.file_name().unwrap_or_default().to_string_lossy();
        check_name(&shown, &name)?;
        Self::load(&mut lab, lab::Source::Lab, &shown, &name, extensions)
    }

    /// Of a function that has no target. `origin` is the file that gave its types.
    pub fn bare(origin: String, signature: Signature, domain: Domain) -> Self {
        let (tier, spec, equality, cases, references, checks) = Default::default();
        let name = signature.function.clone();
        Self { name, origin, tier, spec, signature, domain, equality, cases, references, checks }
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
        for (place, line) in read("corpus.jsonl")?.iter().flat_map(Text::filled_lines) {
            let line: CorpusLine = json_line(&place, line, MANUAL)?;
            problem.add_case(place, &line.input, line.expect.as_ref())?;
        }
        Ok(problem)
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

    fn add_case(&mut self, place: String, input: &Json, expect: Option<&Json>) -> Result<()> {
        let input = self.read_input(&place, input)?;
        let expect = expect.map(|json| Value::from_json(json, &self.signature.returns)).transpose();
        let expect = expect.map_err(|fault| Error::input(&place, fault, "give `expect` the function's return type"))?;
        self.cases.push(Case { place, input, expect });
        Ok(())
    }

    pub fn input_advice(&self) -> String {
        let names: Vec<&str> = self.signature.arguments.iter().map(|(name, _)| name.as_str()).collect();
        format!("write an input as a JSON array of the arguments: [{}]", names.join(", "))
    }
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

fn signature_and_domain(text: &Text, file: &ProblemFile) -> Result<(Signature, Domain)> {
    let parse_type = |spelt: &Spanned<String>| {
        spelt.get_ref().parse::<Type>().map_err(|fault| Error::input(text.place(spelt.span()), fault, TYPES))
    };
    if !(1..=MOST_ARGUMENTS).contains(&file.args.len()) {
        return Err(Error::input(
            &text.origin,
            format!("the function has {} arguments", file.args.len()),
            format!("give 1 to {MOST_ARGUMENTS} [[args]] tables"),
        ));
    }
    let mut arguments: Vec<(String, Type)> = Vec::new();
    let mut domains = Vec::new();
    for table in &file.args {
        let (name, of) = (identifier(text, &table.name)?, parse_type(&table.r#type)?);
        let place = text.place(table.name.span());
        if arguments.iter().any(|(earlier, _)| *earlier == name) {
            return Err(Error::input(place, format!("two arguments are called `{name}`"), "rename one"));
        }
        let bounds = Bounds {
            range: table.range.clone(),
            pattern: table.pattern.clone(),
            len: table.len.clone(),
            item: table.item.clone(),
            fields: table.fields.clone(),
        };
        domains.push(Domain::new(&of, &bounds).map_err(|fault| {
            Error::input(
                place,
                format!("argument `{name}`: {fault}"),
                format!("correct its bounds; {MANUAL} describes them"),
            )
        })?);
        arguments.push((name, of));
    }
    let signature =
        Signature { function: identifier(text, &file.function)?, arguments, returns: parse_type(&file.returns)? };
    Ok((signature, Domain::Tuple(domains)))
}

fn identifier(text: &Text, spelt: &Spanned<String>) -> Result<String> {
    let name = spelt.get_ref();
    if name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    {
        return Ok(name.clone());
    }
    Err(Error::input(
        text.place(spelt.span()),
        format!("{name:?} is not an identifier"),
        "use ASCII letters, digits and _, starting with a letter",
    ))
}

fn equality(text: &Text, file: &ProblemFile, returns: &Type) -> Result<Equality> {
    if let Some(tolerance) = &file.tolerance {
        let place = text.place(tolerance.span());
        if !returns.holds(&|inner| *inner == Type::Float) {
            return Err(Error::input(
                place,
                format!("a tolerance is for floats, and {returns} holds none"),
                "remove it",
            ));
        }
        if !(0.0..1.0).contains(tolerance.get_ref()) {
            return Err(Error::input(
                place,
                format!("the tolerance {tolerance} is not at least 0 and below 1"),
                "use a small number, such as 1e-9",
            ));
        }
    }
    let unordered = file.unordered.as_ref().filter(|flag| *flag.get_ref());
    if let Some(flag) = unordered.filter(|_| !matches!(returns.without_option(), Type::List(_))) {
        return Err(Error::input(
            text.place(flag.span()),
            format!("`unordered` is for lists, and the function returns {returns}"),
            "remove it",
        ));
    }
    Ok(Equality {
        tolerance: file.tolerance.as_ref().map(|tolerance| *tolerance.get_ref()),
        unordered: unordered.is_some(),
    })
}
