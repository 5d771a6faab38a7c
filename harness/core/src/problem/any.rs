//! What `any` stands for: the values that are drawn for it, and those that may be written.

use std::sync::LazyLock;

use super::Domain;
use super::domain::MAX_SIZE;
use crate::value::{Container, Value};

/// Drawn values are nested this deep.
const DRAWN_DEPTH: usize = 2;
/// A written value is nested at most this deep, so that its JSON can be read again whatever it holds.
const MAX_WRITTEN_DEPTH: usize = 32;

impl Domain {
    /// Returns the union that is drawn for `any`. A choice that it lists twice is drawn twice as often.
    pub fn drawn_for_any() -> &'static Self {
        static UNION: LazyLock<Domain> = LazyLock::new(|| plain_data(DRAWN_DEPTH));
        &UNION
    }

    /// Returns the union that is drawn for `any` where it is a key, or an item of a set.
    pub fn drawn_for_any_key() -> Self {
        let mut choices = scalars();
        choices.push(Domain::Tuple(vec![Domain::Int(None), text()]));
        Domain::Union(choices)
    }

    /// Returns the part of `any` that JavaScript can hold.
    pub fn json() -> Self {
        json_data(DRAWN_DEPTH)
    }
}

fn plain_data(depth: usize) -> Domain {
    let mut choices = scalars();
    if depth > 0 {
        let inner = plain_data(depth - 1);
        choices.extend([
            Domain::list(inner.clone()),
            Domain::list(Domain::Int(None)),
            Domain::list(text()),
            Domain::Contained(Container::Tuple, Box::new(Domain::list(inner.clone()))),
            Domain::set(Domain::drawn_for_any_key()),
            Domain::map(text(), inner.clone()),
            Domain::map(Domain::drawn_for_any_key(), inner),
        ]);
    }
    Domain::Union(choices)
}

fn json_data(depth: usize) -> Domain {
    let mut choices = json_scalars();
    if depth > 0 {
        choices.extend([Domain::list(json_data(depth - 1)), Domain::map(text(), json_data(depth - 1))]);
    }
    Domain::Union(choices)
}

fn scalars() -> Vec<Domain> {
    let mut choices = json_scalars();
    choices.extend([Domain::Int(None), text(), Domain::BigInt(None), Domain::Bytes(None), Domain::Complex(None)]);
    choices
}

fn json_scalars() -> Vec<Domain> {
    vec![Domain::Int(None), text(), Domain::Float(None), Domain::Bool, Domain::Literal(vec![Value::Null])]
}

fn text() -> Domain {
    Domain::String(None, None)
}

/// Says why a value can't be an argument of type `any`.
pub(super) fn check(value: &Value) -> Result<(), String> {
    let mut parts = 0;
    check_part(value, 0, &mut parts)
}

fn check_part(value: &Value, depth: usize, parts: &mut usize) -> Result<(), String> {
    *parts += 1;
    if depth > MAX_WRITTEN_DEPTH {
        return Err(format!("a value is nested more than {MAX_WRITTEN_DEPTH} deep"));
    }
    if *parts > MAX_SIZE {
        return Err(format!("a value has more than {MAX_SIZE} items"));
    }
    let keys = match value {
        Value::Set(items) => items.iter().collect(),
        Value::Map(entries) => entries.iter().map(|(key, _)| key).collect(),
        Value::Record(_) | Value::Member(_) | Value::Iterator { .. } => {
            return Err("a record, an enum or an iterator is no plain data, and needs a type of its own".to_owned());
        }
        _ => Vec::new(),
    };
    if keys.into_iter().any(|key| key.holds(&|part| matches!(part, Value::List(_) | Value::Map(_)))) {
        return Err("a list or a map can't be a key, or an item of a set".to_owned());
    }
    value.parts().into_iter().try_for_each(|part| check_part(part, depth + 1, parts))
}
