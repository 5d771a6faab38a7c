//! Makes further inputs by small changes to a prompt's examples.

use indexmap::IndexSet;
use itertools::Itertools;
use nxlab_core::value::{Float, KeyOrder, Value};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use super::shape::{Shape, items_of};

/// Some shapes admit only a few inputs, so the search gives up after this many tries for each that is wanted.
const TRIES_PER_INPUT: usize = 20;
const MAX_CHANGES: usize = 3;

/// Returns up to `count` different inputs that the shape admits, none of which is an example.
pub fn mutated_inputs(shape: &Shape, count: usize, generator: &mut ChaCha8Rng) -> Vec<Value> {
    let mut inputs: IndexSet<Value> = shape.values.iter().cloned().collect();
    let examples = inputs.len();
    for _ in 0..count * TRIES_PER_INPUT {
        if inputs.len() == examples + count {
            break;
        }
        let mut input = inputs[generator.random_range(..inputs.len())].clone();
        for _ in 0..generator.random_range(1..=MAX_CHANGES) {
            input = mutated(&input, shape, generator);
        }
        let input = input.tidy(KeyOrder::AsGiven);
        if shape.admits(&input) {
            inputs.insert(input);
        }
    }
    inputs.into_iter().skip(examples).collect()
}

/// The result may be one that the shape doesn't admit.
fn mutated(value: &Value, shape: &Shape, generator: &mut ChaCha8Rng) -> Value {
    if generator.random_ratio(1, 10) {
        return shape.values.choose(generator).unwrap_or(value).clone();
    }
    match value {
        Value::Bool(flag) => Value::Bool(!flag),
        Value::Int(number) => Value::Int(match generator.random_range(0..3) {
            0 => number.saturating_add(generator.random_range(-2..=2)),
            1 => number / generator.random_range(2..=10),
            _ => generator.random_range(shape.integers.clone()),
        }),
        Value::Float(Float(number)) => {
            let near = number + generator.random_range(-1.0..=1.0);
            let chosen = if generator.random() { near } else { generator.random_range(shape.floats.clone()) };
            Value::float((chosen * 10.0).round() / 10.0)
        }
        Value::String(text) => {
            let new_character = shape.alphabet.choose(generator).copied();
            Value::String(edited(text.chars().collect(), new_character, generator).into_iter().collect())
        }
        other => match items_of(other) {
            Some(items) => with_items(other, mutated_items(items, shape, generator)),
            None => other.clone(),
        },
    }
}

fn mutated_items(mut items: Vec<Value>, shape: &Shape, generator: &mut ChaCha8Rng) -> Vec<Value> {
    let position = generator.random_range(..items.len().max(1));
    let Some(item_shape) = shape.item(position) else { return items };
    if !items.is_empty() && (shape.is_fixed || generator.random_ratio(1, 3)) {
        items[position] = mutated(&items[position], item_shape, generator);
        return items;
    }
    let new_item = item_shape.values.choose(generator).map(|seen| mutated(seen, item_shape, generator));
    edited(items, new_item, generator)
}

fn edited<T: Clone + Ord>(mut items: Vec<T>, new_item: Option<T>, generator: &mut ChaCha8Rng) -> Vec<T> {
    if items.is_empty() {
        return Vec::from_iter(new_item);
    }
    let [first, second] = [(); 2].map(|()| generator.random_range(..items.len()));
    match (generator.random_range(0..10), new_item) {
        (0, _) => items.truncate(first),
        (1, _) => items.insert(first, items[second].clone()),
        (2, _) => items.swap(first, second),
        (3, _) => items.reverse(),
        (4, _) => items.sort(),
        (5, Some(new_item)) => items[first] = new_item,
        (6, Some(new_item)) => items.insert(first, new_item),
        (7, Some(new_item)) => items.push(new_item),
        _ => drop(items.remove(first)),
    }
    items
}

/// A container of the same kind as `like`.
fn with_items(like: &Value, items: Vec<Value>) -> Value {
    match like {
        Value::Tuple(_) => Value::Tuple(items),
        Value::Set(_) => Value::Set(items),
        Value::Map(_) => {
            let entries = items.iter().filter_map(|entry| entry.parts().into_iter().cloned().collect_tuple());
            Value::Map(entries.collect())
        }
        _ => Value::List(items),
    }
}

#[cfg(test)]
mod tests {
    use nxlab_exec::language::leading_arguments;

    use super::*;

    fn made_from(examples: &[&str]) -> Vec<Value> {
        let inputs = examples.iter().map(|call| Value::List(leading_arguments(call).unwrap().0)).collect_vec();
        mutated_inputs(&Shape::of_inputs(&inputs), 200, &mut nxlab_stats::generator(1, &"inputs"))
    }

    #[test]
    fn inputs_keep_what_the_examples_have_in_common() {
        let inputs = made_from(&["([('a', 3), ('bc', 9)], '0110', [1, 2], [3, 4])"]);
        assert_eq!(inputs.iter().unique().count(), 200);
        let pattern = r#"^\[\[(\("[abc]+",[1-9]\d?\),?)+\],"[01]+",\[[1-9]\d?,[1-9]\d?\],\[[1-9]\d?,[1-9]\d?\]\]$"#;
        let pattern = regex::Regex::new(pattern).unwrap();
        assert_eq!(inputs.iter().find(|input| !pattern.is_match(&input.to_string())), None);
    }

    #[test]
    fn inputs_go_where_an_example_shows_that_they_may() {
        let shown = made_from(&["([-1, 2],)", "([],)"]).iter().join(" ");
        assert!(shown.contains("[[0]]") && shown.contains("-7"), "{shown}");
        assert_eq!(made_from(&["(True,)"]), [Value::List(vec![Value::Bool(false)])]);
        assert_eq!(made_from(&["()"]), []);
    }
}
