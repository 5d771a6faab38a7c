//! Restores the tuples, sets and complex numbers that MBPP+ lost when it was written as JSON.

use std::sync::LazyLock;

use nxlab_core::value::{Float, KeyOrder, Value};
use regex::Regex;

/// What an argument was in Python.
#[derive(Clone, Copy)]
enum Shape {
    AsWritten,
    Tuple,
    ListOfTuples,
    TupleOfTuples,
    /// A tuple, in which the items that are lists are tuples too.
    TupleWithTuples,
    /// Every list in it is a tuple, at any depth.
    NestedTuples,
    /// A list of sets, in which anything empty is a dict.
    ListOfSets,
    MapOfTuples,
    Real,
    Complex,
}

/// The numbers of some tasks, and the shape of each of their arguments. The last shape holds for any further ones.
const SHAPES: [(&[u32], &[Shape]); 12] = [
    (
        &[2, 116, 132, 143, 222, 261, 273, 394, 399, 421, 424, 429, 470, 560, 579, 596, 616, 630, 726, 740, 744, 809],
        &[Shape::Tuple],
    ),
    (&[250, 307, 405, 446, 617, 720, 763, 808], &[Shape::Tuple, Shape::AsWritten]),
    (&[106, 750], &[Shape::AsWritten, Shape::Tuple]),
    (&[63, 64, 70, 94, 120, 237, 272, 299, 400, 409, 417, 438, 473, 614, 780], &[Shape::ListOfTuples]),
    (&[75, 413, 444, 753], &[Shape::ListOfTuples, Shape::AsWritten]),
    (&[259, 401, 445], &[Shape::TupleOfTuples]),
    (&[278], &[Shape::TupleWithTuples]),
    (&[580, 615, 791], &[Shape::NestedTuples]),
    (&[115], &[Shape::ListOfSets]),
    (&[722], &[Shape::MapOfTuples, Shape::AsWritten]),
    (&[124], &[Shape::Real, Shape::Complex]),
    (&[252], &[Shape::Complex]),
];

/// A real part, and then an imaginary one with its sign, as in `(3-4j)`.
static BOTH_PARTS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\(?(.*[^eE(])([-+].*)j\)?$").expect("a valid expression"));

/// Returns `None` if an argument can't be what this task's are.
pub fn restore(task_number: u32, arguments: Vec<Value>) -> Option<Vec<Value>> {
    let Some((_, shapes)) = SHAPES.iter().find(|(tasks, _)| tasks.contains(&task_number)) else {
        return Some(arguments);
    };
    let shapes = shapes.iter().chain(shapes.last().into_iter().cycle());
    arguments.into_iter().zip(shapes).map(|(argument, shape)| shape.restore(argument)).collect()
}

impl Shape {
    fn restore(self, value: Value) -> Option<Value> {
        Some(match self {
            Self::AsWritten => value,
            Self::Tuple => tuple(value)?,
            Self::ListOfTuples => Value::List(each(value, tuple)?),
            Self::TupleOfTuples => Value::Tuple(each(value, tuple)?),
            Self::TupleWithTuples => Value::Tuple(each(value, |item| Some(tuple_if_a_list(item)))?),
            Self::NestedTuples => nested_tuples(value),
            Self::ListOfSets => Value::List(each(value, set_or_empty_dict)?),
            Self::MapOfTuples => {
                let Value::Map(entries) = value else { return None };
                Value::Map(entries.into_iter().map(|(key, item)| Some((key, tuple(item)?))).collect::<Option<_>>()?)
            }
            Self::Real => Value::float(real(&value)?),
            Self::Complex => {
                let (real, imaginary) = complex(&value)?;
                Value::Complex(Float(real), Float(imaginary))
            }
        })
    }
}

/// What Python iterates over: the items of a list, the characters of a string, or the keys of a dict.
fn items(value: Value) -> Option<Vec<Value>> {
    match value {
        Value::List(items) => Some(items),
        Value::String(text) => Some(text.chars().map(|character| Value::String(character.into())).collect()),
        Value::Map(entries) => Some(entries.into_iter().map(|(key, _)| key).collect()),
        _ => None,
    }
}

fn each(value: Value, restore: impl Fn(Value) -> Option<Value>) -> Option<Vec<Value>> {
    items(value)?.into_iter().map(restore).collect()
}

fn tuple(value: Value) -> Option<Value> {
    items(value).map(Value::Tuple)
}

fn tuple_if_a_list(value: Value) -> Value {
    if let Value::List(items) = value { Value::Tuple(items) } else { value }
}

fn nested_tuples(value: Value) -> Value {
    if let Value::List(items) = value { Value::Tuple(items.into_iter().map(nested_tuples).collect()) } else { value }
}

fn set_or_empty_dict(value: Value) -> Option<Value> {
    let is_hashable = |item: &Value| !matches!(item, Value::List(_) | Value::Map(_));
    match value {
        Value::List(items) if !items.iter().all(is_hashable) => None,
        Value::List(items) if !items.is_empty() => Some(Value::Set(items).tidy(KeyOrder::AsGiven)),
        _ => Some(Value::Map(Vec::new())),
    }
}

fn real(value: &Value) -> Option<f64> {
    match value {
        Value::Bool(flag) => Some(f64::from(*flag)),
        Value::Int(number) => Some(*number as f64),
        Value::Float(Float(number)) => Some(*number),
        Value::String(text) => text.parse().ok(),
        _ => None,
    }
}

fn complex(value: &Value) -> Option<(f64, f64)> {
    if let Some(number) = real(value) {
        return Some((number, 0.0));
    }
    let Value::String(text) = value else { return None };
    match BOTH_PARTS.captures(text) {
        Some(parts) => Some((parts[1].parse().ok()?, parts[2].parse().ok()?)),
        None => Some((0.0, text.strip_suffix('j')?.parse().ok()?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_complex_numbers_as_python_prints_them() {
        let cases = [
            ("(3-4j)", (3.0, -4.0)),
            ("-3j", (0.0, -3.0)),
            ("1e-16j", (0.0, 1e-16)),
            ("(-0-1e-16j)", (-0.0, -1e-16)),
            ("(1e+20+2.5j)", (1e20, 2.5)),
            ("83.5", (83.5, 0.0)),
        ];
        for (text, (real, imaginary)) in cases {
            let restored = restore(252, vec![Value::String(text.to_owned())]);
            assert_eq!(restored, Some(vec![Value::Complex(Float(real), Float(imaginary))]), "{text}");
        }
        assert_eq!(restore(252, vec![Value::String("three".to_owned())]), None);
    }
}
