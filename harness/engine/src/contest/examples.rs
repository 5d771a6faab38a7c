//! Reads acceptance examples out of a reply. What can't be read is counted, and never repaired.

use indexmap::IndexMap;
use nxlab_core::problem::{Problem, Signature};
use nxlab_core::text::visible;
use nxlab_core::value::{Type, Value};
use nxlab_exec::language::without_reasoning;
use serde_json::{Map, Value as Json, json};

/// Any more examples in one reply are left out, since each goes into another prompt.
const MAX_EXAMPLES: usize = 100;

type JsonObject = Map<String, Json>;

/// What a side expects of one input.
#[derive(Clone)]
pub struct Expectation {
    /// The result in its canonical form, or `None` where the input should be refused.
    pub result: Option<Value>,
    pub why: Option<String>,
}

#[derive(Default)]
pub struct Examples {
    pub by_input: IndexMap<Value, Expectation>,
    /// How many were of another type, out of bounds, past the limit, or at odds with another for the same input.
    pub unusable: usize,
}

impl Expectation {
    fn read(object: &JsonObject, problem: &Problem) -> Option<Self> {
        let why = object.get("why").and_then(Json::as_str).map(str::to_owned);
        if object.get("error") == Some(&Json::Bool(true)) {
            return Some(Self { result: None, why });
        }
        let expected = object.get("expect").or_else(|| object.get("expected"))?;
        let result = Value::from_json(expected, &problem.signature.returns).ok()?;
        Some(Self { result: Some(problem.equality.canonical(result)), why })
    }

    pub(super) fn agrees_with(&self, other: &Self, problem: &Problem) -> bool {
        match (&self.result, &other.result) {
            (Some(left), Some(right)) => problem.equality.equal(left, right),
            (None, None) => true,
            _ => false,
        }
    }
}

impl Examples {
    pub fn read(reply: &str, problem: &Problem) -> Self {
        let mut examples = Self::default();
        let mut offered: IndexMap<Value, Vec<Expectation>> = IndexMap::new();
        for object in objects_with_an_input(&without_reasoning(reply)) {
            if let Some(input) = read_input(&object["input"], problem)
                && let Some(expectation) = Expectation::read(&object, problem)
            {
                offered.entry(input).or_default().push(expectation);
            } else {
                examples.unusable += 1;
            }
        }
        for (input, expectations) in offered {
            let first = &expectations[0];
            let is_consistent = expectations.iter().all(|other| other.agrees_with(first, problem));
            if is_consistent && examples.by_input.len() < MAX_EXAMPLES {
                examples.by_input.insert(input, first.clone());
            } else {
                examples.unusable += expectations.len();
            }
        }
        examples
    }

    /// Writes the examples as a prompt shows them, one a line.
    pub fn prompt_lines(&self, signature: &Signature) -> String {
        let mut lines = Vec::new();
        for (input, expectation) in &self.by_input {
            let input = prompt_json(input, &signature.input_type());
            lines.push(match &expectation.result {
                Some(result) => {
                    format!(r#"{{"input": {input}, "expect": {}}}"#, prompt_json(result, &signature.returns))
                }
                None => format!(r#"{{"input": {input}, "error": true}}"#),
            });
        }
        lines.join("\n")
    }
}

/// Writes a value with escapes, or a model would copy a no-break space as a plain one.
pub fn prompt_json(value: &Value, of: &Type) -> String {
    visible(&value.to_json(of))
}

/// Finds the objects wherever they stand: one a line, in an array, in a fence or in prose.
fn objects_with_an_input(text: &str) -> Vec<JsonObject> {
    let mut found = Vec::new();
    let mut rest = text;
    while let Some(start) = rest.find('{') {
        let mut objects = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<JsonObject>();
        if let Some(Ok(object)) = objects.next()
            && object.contains_key("input")
        {
            found.push(object);
            rest = &rest[start + objects.byte_offset()..];
        } else {
            // An example may be nested in whatever starts here.
            rest = &rest[start + 1..];
        }
    }
    found
}

/// An input should be an array of the arguments. Models also leave the array off a lone argument, and pass arguments
/// by name.
fn read_input(given: &Json, problem: &Problem) -> Option<Value> {
    let read = |json: &Json| problem.read_input("", json).ok();
    if let Some(input) = read(given) {
        return Some(input);
    }
    if let Some(input) = read(&json!([given])) {
        return Some(input);
    }
    let by_name: Option<Json> =
        problem.signature.arguments.iter().map(|argument| given.get(&argument.name).cloned()).collect();
    read(&by_name?)
}
