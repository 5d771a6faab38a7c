//! A target: one function to implement, with its spec, typed arguments and reference.

pub mod answer;
mod any;
mod benchmark;
mod bounds;
pub mod corpus;
mod domain;
mod file;
mod load;
mod object;
mod pattern;
mod signature;

use std::ops::RangeInclusive;
use std::path::Path;

use serde_json::Value as Json;

pub use benchmark::{BenchmarkTask, Reading, SpecialOracle};
pub use bounds::Bounds;
pub use domain::{DEFAULT_FLOATS, DEFAULT_LENGTHS, Domain, Lengths};
pub use object::{Member, MemberCall, ObjectCalls};
pub use pattern::Pattern;
pub use signature::{Argument, CallRules, Passing, Raises, Signature};

use crate::error::{Error, Result};
use crate::text::{Text, excerpt};
use crate::value::{Equality, KeyOrder, Type, Value, parse_json, wire};

const MANUAL: &str = "docs/targets.md";
pub const MAX_ARGUMENTS: usize = 12;

pub struct Problem {
    pub name: String,
    /// Messages give this as the path of `problem.toml`.
    pub origin: String,
    pub tier: Option<u8>,
    /// This is empty if the target has no spec.
    pub spec: String,
    pub signature: Signature,
    /// This is a tuple with one field for each argument.
    pub domain: Domain,
    /// A problem that is made from a function's types has this. Its `domain` is then only what is drawn at random.
    pub whole_range: Option<WholeRange>,
    pub equality: Equality,
    /// This is the order of the keys in the inputs that are drawn and shrunk.
    pub key_order: KeyOrder,
    /// This is the target's `effects`. Without it, a user's own files have their effects compared, and a model's don't.
    effects: Option<bool>,
    /// The edge cases come first, then the corpus's checks that are in force.
    pub cases: Vec<Case>,
    /// This is the whole log, with its releases and the checks that they retired.
    pub corpus: Vec<corpus::Entry>,
    /// The first, if any, gives the answers.
    pub references: Vec<SourceFile>,
    /// This file defines `normalize`, invariants and relations.
    pub checks: Option<SourceFile>,
    /// Only a problem from a benchmark has this.
    pub benchmark: Option<BenchmarkTask>,
}

/// All that a function's types allow.
pub struct WholeRange {
    pub domain: Domain,
    /// Every file's language holds these integers exactly.
    pub ints: RangeInclusive<i64>,
    pub mixes_languages: bool,
}

/// A whole source file by the target's author.
pub struct SourceFile {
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
    /// Makes the problem of a function that has no target. `origin` is the file that gave its types.
    pub fn bare(origin: String, signature: Signature, domain: Domain) -> Self {
        Self {
            name: signature.function.clone(),
            origin,
            tier: None,
            spec: String::new(),
            signature,
            domain,
            whole_range: None,
            equality: Equality::EXACT,
            key_order: KeyOrder::Sorted,
            effects: None,
            cases: Vec::new(),
            corpus: Vec::new(),
            references: Vec::new(),
            checks: None,
            benchmark: None,
        }
    }

    /// Returns the bounds that every input must keep to.
    pub fn bounds(&self) -> &Domain {
        self.whole_range.as_ref().map_or(&self.domain, |whole| &whole.domain)
    }

    /// Sets the rules under which `diff`, `fuzz` and `gate` call a user's files.
    pub fn judge_own_code(&mut self) {
        self.signature.rules.is_own_code = true;
        self.signature.watch_effects(self.effects != Some(false));
    }

    /// Sets the rules under which an experiment calls its versions.
    pub fn judge_as_an_experiment(&mut self) {
        self.signature.rules.is_own_code = false;
        self.signature.watch_effects(self.effects == Some(true));
    }

    /// Counts the edge cases, which are the first of the cases.
    pub fn edge_cases(&self) -> usize {
        let corpus_cases = self.corpus.iter().filter_map(corpus::Entry::standing_input).count();
        self.cases.len() - corpus_cases
    }

    /// Fails if the target has no spec. Only a model needs one.
    pub fn check_has_spec(&self) -> Result<()> {
        if self.spec.is_empty() {
            let path = Path::new(&self.origin).with_file_name("spec.md");
            return Err(missing_file(&path, "what the model is told"));
        }
        Ok(())
    }

    pub fn reference(&self) -> Option<&SourceFile> {
        self.references.first()
    }

    /// Returns the source files that are run to make the battery.
    pub fn sources_run(&self) -> impl Iterator<Item = &SourceFile> {
        self.checks.iter().chain(self.reference())
    }

    /// Decodes an answer to its canonical value. Returns `None` if the bytes are no answer.
    pub fn read_answer(&self, bytes: &[u8]) -> Option<Value> {
        Some(self.equality.canonical(self.signature.decode_answer(bytes)?))
    }

    pub fn agree(&self, a: &[u8], b: &[u8]) -> bool {
        self.signature.agree(a, b, self.equality)
    }

    /// Whether an answer is the one that a check expects. A check that says nothing of effects asks only for the result.
    pub fn meets(&self, expected: &Value, answer: &Value) -> bool {
        let asks_for_effects = self.signature.rules.has_effects && matches!(expected, Value::WithEffects(_));
        let compared =
            |value: &Value| self.equality.canonical(if asks_for_effects { value } else { value.result() }.clone());
        self.equality.equal(&compared(expected), &compared(answer))
    }

    /// Parses an input that a user has typed. Its keys keep their order if the function could get them so.
    fn parse_input(&self, text: &str) -> serde_json::Result<Json> {
        let holds_any = self.signature.input_type().holds(&|part| *part == Type::Any);
        parse_json(text, if holds_any { KeyOrder::AsGiven } else { self.key_order })
    }

    /// Works like [`Self::read_input`], on the text that a user gave to a flag.
    pub fn read_input_text(&self, flag: &str, text: &str) -> Result<Value> {
        match self.parse_input(text) {
            Ok(json) => self.read_input(flag, &json),
            Err(error) => Err(Error::input(flag, format!("this is not JSON: {error}"), self.input_advice())),
        }
    }

    /// Reads an array of the arguments, and checks their bounds. `place` is where it was written.
    pub fn read_input(&self, place: &str, json: &Json) -> Result<Value> {
        let input_type = self.signature.input_type();
        let written =
            Value::from_json(json, &input_type).map_err(|fault| Error::input(place, fault, self.input_advice()))?;
        // Decoding puts the keys of each `map<T>` in the problem's order, and leaves those under `any` as they are.
        let input = wire::decode_in(self.key_order, &wire::encode(&written, &input_type), &input_type);
        let input = input.unwrap_or(written);
        if let Err(fault) = self.bounds().check(&input) {
            let advice = "change the input, or widen the bound and the spec with it";
            let input = excerpt(&input.to_string(), 1000);
            return Err(Error::input(place, format!("in the input {input}, {fault}"), advice));
        }
        Ok(input)
    }

    pub fn read_expected(&self, place: &str, json: &Json) -> Result<Value> {
        self.signature
            .answer_from_json(json)
            .map_err(|fault| Error::input(place, fault, "give `expect` the function's return type"))
    }

    pub fn read_case(&self, place: String, input: &Json, expect: Option<&Json>) -> Result<Case> {
        let input = self.read_input(&place, input)?;
        let expect = match expect {
            Some(json) => Some(self.read_expected(&place, json)?),
            None => None,
        };
        Ok(Case { place, input, expect })
    }

    pub fn input_advice(&self) -> String {
        let names: Vec<&str> = self.signature.arguments.iter().map(|argument| argument.name.as_str()).collect();
        format!("write an input as a JSON array of the arguments: [{}]", names.join(", "))
    }
}

fn missing_file(path: &Path, purpose: &str) -> Error {
    Error::input(path.display(), "the file is missing or empty", format!("write {purpose} there; see {MANUAL}"))
}
