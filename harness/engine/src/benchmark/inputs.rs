//! Reads a benchmark's inputs. They are JSON as Python writes it, with `Infinity` and integers of any size.

use jiter::{Jiter, JiterResult, JsonValue, Peek};
use nxlab_core::value::Value;

/// The JSON of a value this deep can still be read back from a table.
const MAX_DEPTH: usize = 32;

/// Returns the text of each item of the list that `parser` is at.
pub fn item_texts(parser: &mut Jiter) -> JiterResult<Vec<String>> {
    // One problem of MBPP+ has `{}` for its empty list.
    if parser.peek()? == Peek::Object && parser.clone().known_object()?.is_none() {
        parser.next_skip()?;
        return Ok(Vec::new());
    }
    let mut texts = Vec::new();
    let mut next = parser.next_array()?;
    while let Some(item) = next {
        let start = parser.current_index();
        parser.known_skip(item)?;
        texts.push(String::from_utf8_lossy(parser.slice_to_current(start)).into_owned());
        next = parser.array_step()?;
    }
    Ok(texts)
}

/// Reads one input, which is a list of arguments.
pub fn parse_arguments(text: &str) -> Result<Vec<Value>, String> {
    let json = JsonValue::parse(text.as_bytes(), true).map_err(|error| error.to_string())?;
    match value_of(&json, 0)? {
        Value::List(arguments) => Ok(arguments),
        _ => Err("it is not a list of arguments".to_owned()),
    }
}

fn value_of(json: &JsonValue, depth: usize) -> Result<Value, String> {
    if depth > MAX_DEPTH {
        return Err(format!("it is nested more than {MAX_DEPTH} deep"));
    }
    Ok(match json {
        JsonValue::Null => Value::Null,
        JsonValue::Bool(flag) => Value::Bool(*flag),
        JsonValue::Int(number) => Value::Int(*number),
        JsonValue::BigInt(number) => Value::integer(number.clone()),
        JsonValue::Float(number) => Value::float(*number),
        JsonValue::Str(text) => Value::String(text.to_string()),
        JsonValue::Array(items) => {
            Value::List(items.iter().map(|item| value_of(item, depth + 1)).collect::<Result<_, _>>()?)
        }
        JsonValue::Object(entries) => {
            let mut map = Vec::new();
            for (key, item) in entries.iter() {
                map.push((Value::String(key.to_string()), value_of(item, depth + 1)?));
            }
            Value::Map(map)
        }
    })
}
