//! Reads acceptance examples out of a reply. What can't be read is counted, and never repaired.

use indexmap::IndexMap;
use nxlab_core::problem::Problem;
use nxlab_core::text::visible;
use nxlab_core::value::Value;
use nxlab_exec::language::without_reasoning;
use serde_json::{Map, Value as Json, json};

/// Of one reply. Any more are left out, since each goes into another prompt.
const MAX_EXAMPLES: usize = 100;

#[derive(Clone)]
pub struct Expectation {
    /// Canonical. `None` where the input should be refused.
    pub result: Option<Value>,
    pub why: Option<String>,
}

#[derive(Default)]
pub struct Examples {
    pub by_input: IndexMap<Value, Expectation>,
    /// Those of another type, out of bounds, past the limit, or at odds with another for the same input.
    pub unusable: usize,
}

impl Expectation {
    pub fn agrees_with(&self, other: &Self, problem: &Problem) -> bool {
        match (&self.result, &other.result) {
            (Some(own), Some(other)) => problem.equality.equal(own, other),
            (own, other) => own.is_none() && other.is_none(),
        }
    }
}

impl Examples {
    pub fn read(reply: &str, problem: &Problem) -> Self {
        let (mut offered, mut unusable) = (IndexMap::<Value, Vec<Expectation>>::new(), 0);
        for object in objects_with_an_input(&without_reasoning(reply)) {
            match example(&object, problem) {
                Some((input, expectation)) => offered.entry(input).or_default().push(expectation),
                None => unusable += 1,
            }
        }
        let mut by_input = IndexMap::new();
        for (input, all) in offered {
            if by_input.len() < MAX_EXAMPLES && all.iter().all(|other| other.agrees_with(&all[0], problem)) {
                by_input.insert(input, all[0].clone());
            } else {
                unusable += all.len();
            }
        }
        Self { by_input, unusable }
    }

    /// As a prompt shows them.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.by_input.iter().map(|(input, expectation)| match &expectation.result {
            Some(result) => format!(r#"{{"input": {}, "expect": {}}}"#, shown(input), shown(result)),
            None => format!(r#"{{"input": {}, "error": true}}"#, shown(input)),
        })
    }
}

/// With escapes, or a model would copy a no-break space as a plain one.
pub fn shown(value: &Value) -> String {
    visible(&value.to_json())
}

/// Wherever they stand: on lines of their own, in an array, in a fence or in prose.
fn objects_with_an_input(mut text: &str) -> Vec<Map<String, Json>> {
    let mut found = Vec::new();
    while let Some(start) = text.find('{') {
        let mut objects = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Map<String, Json>>();
        let object = objects.next().and_then(Result::ok).filter(|object| object.contains_key("input"));
        text = &text[start + object.as_ref().map_or(1, |_| objects.byte_offset())..];
        found.extend(object);
    }
    found
}

fn example(object: &Map<String, Json>, problem: &Problem) -> Option<(Value, Expectation)> {
    let given = &object["input"];
    let by_name: Option<Json> = problem.signature.arguments.iter().map(|(name, _)| given.get(name).cloned()).collect();
    // Models also leave the array off a lone argument, and pass arguments by name.
    let readings = [Some(given.clone()), Some(json!([given])), by_name];
    let input = readings.into_iter().flatten().find_map(|json| problem.read_input("", &json).ok())?;
    let result = match object.get("error") {
        Some(Json::Bool(true)) => None,
        _ => {
            let expected = object.get("expect").or_else(|| object.get("expected"))?;
            Some(problem.equality.canonical(Value::from_json(expected, &problem.signature.returns).ok()?))
        }
    };
    Some((input, Expectation { result, why: object.get("why").and_then(Json::as_str).map(str::to_owned) }))
}
