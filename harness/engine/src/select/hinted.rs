//! Plain inputs for a prompt that has type hints and no examples. They stand in for its examples.

use nxlab_core::problem::Domain;
use nxlab_core::value::{Container, KeyOrder, Value};
use nxlab_exec::language::Head;

const INPUTS: usize = 3;
const INTEGERS: [i64; INPUTS] = [1, 4, 9];
const FLOATS: [f64; INPUTS] = [0.5, 2.0, 7.25];
const TEXTS: [&str; INPUTS] = ["a", "lemon tree", "Two Words, 42"];

/// Each is a list of arguments. There are none unless every parameter that a call needs has a hint of a plain type.
pub fn hinted_inputs(head: &Head) -> Vec<Value> {
    let input = |variant: usize| {
        let needed = head.parameters.iter().filter(|parameter| !parameter.is_optional()).enumerate();
        let arguments = needed.map(|(position, parameter)| plain(parameter.domain.as_ref().ok()?, variant + position));
        Some(Value::List(arguments.collect::<Option<_>>()?).tidy(KeyOrder::AsGiven))
    };
    (0..INPUTS).filter_map(input).collect()
}

/// Different variants give different values.
fn plain(domain: &Domain, variant: usize) -> Option<Value> {
    let index = variant % INPUTS;
    let several = |item: &Domain| (0..=index).map(|offset| plain(item, variant + offset)).collect::<Option<Vec<_>>>();
    Some(match domain {
        Domain::Bool => Value::Bool(index == 1),
        Domain::Int(_) | Domain::BigInt(_) | Domain::Any => Value::Int(INTEGERS[index]),
        Domain::Float(_) => Value::float(FLOATS[index]),
        Domain::String(..) => Value::String(TEXTS[index].to_owned()),
        Domain::Literal(values) => values.get(variant % values.len().max(1))?.clone(),
        Domain::Option(_) if index == 0 => Value::Null,
        Domain::Option(content) | Domain::Omissible(content) => plain(content, variant)?,
        Domain::Union(members) => plain(members.get(variant % members.len().max(1))?, variant)?,
        Domain::List(item, _) => Value::List(several(item)?),
        Domain::Set(item, _) => Value::Set(several(item)?),
        Domain::Tuple(fields) => Value::Tuple(fields.iter().map(|field| plain(field, variant)).collect::<Option<_>>()?),
        Domain::Contained(Container::Tuple, list) => Value::Tuple(plain(list, variant)?.as_sequence()?.to_vec()),
        Domain::Map { key, item, .. } => Value::Map(several(key)?.into_iter().zip(several(item)?).collect()),
        _ => return None,
    })
}
