//! Inputs of the Incoherence paper's kind: a benchmark's base input, with 1, 10 or 30 blind changes to each argument.

use std::ops::RangeInclusive;

use itertools::Itertools;
use nxlab_core::value::{Float, KeyOrder, Value};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

const CHANGES: [usize; 3] = [1, 10, 30];
const STEPS: [i64; 4] = [-10, -1, 1, 10];
/// A new character is a control one, a printable one or one from Latin-1, in these proportions.
const CHARACTER_RANGES: [RangeInclusive<u8>; 7] = [0..=31, 0..=31, 32..=127, 32..=127, 32..=127, 32..=127, 127..=255];
/// The first so many of the [`empty_values`] can be keys.
const HASHABLE: usize = 5;

pub fn mutated_input(base_inputs: &[&Value], generator: &mut ChaCha8Rng) -> Value {
    let mut input = one_of(base_inputs, generator).clone();
    for argument in input.parts_mut() {
        for _ in 0..one_of(&CHANGES, generator) {
            let position = generator.random_range(..count_parts(argument));
            change(part_at(argument, position), generator);
        }
    }
    input.tidy(KeyOrder::AsGiven)
}

fn one_of<T: Clone>(choices: &[T], generator: &mut ChaCha8Rng) -> T {
    choices[generator.random_range(..choices.len())].clone()
}

fn empty_values() -> [Value; 8] {
    [
        Value::Null,
        Value::Bool(false),
        Value::Int(0),
        Value::float(0.0),
        Value::String(String::new()),
        Value::List(Vec::new()),
        Value::Map(Vec::new()),
        Value::Set(Vec::new()),
    ]
}

/// Counts the value and all that it holds, at any depth.
fn count_parts(value: &Value) -> usize {
    1 + value.parts().into_iter().map(count_parts).sum::<usize>()
}

fn part_at(value: &mut Value, mut position: usize) -> &mut Value {
    if position == 0 {
        return value;
    }
    position -= 1;
    for part in value.parts_mut() {
        match position.checked_sub(count_parts(part)) {
            Some(later) => position = later,
            None => return part_at(part, position),
        }
    }
    unreachable!("the position is among the parts")
}

fn change(value: &mut Value, generator: &mut ChaCha8Rng) {
    let empty = one_of(&empty_values(), generator);
    let key = one_of(&empty_values()[..HASHABLE], generator);
    match value {
        Value::Bool(flag) => *flag = generator.random(),
        Value::Int(number) => *number = number.saturating_add(one_of(&STEPS, generator)),
        Value::Float(Float(number)) => {
            *number += generator.random_range(-1.0..1.0) * one_of(&[1.0, 1.0, 10.0], generator)
        }
        Value::String(text) => *text = changed_text(text.chars().collect(), generator),
        Value::List(items) | Value::Tuple(items) => change_items(items, empty, generator),
        Value::Set(items) => change_items(items, key, generator),
        Value::Map(entries) => change_items(entries, (key, empty), generator),
        _ => {}
    }
}

/// The new item is of any kind, so a list of numbers soon holds a `None` or a string.
fn change_items<T: Clone>(items: &mut Vec<T>, new_item: T, generator: &mut ChaCha8Rng) {
    let [first, second] = [(); 2].map(|()| generator.random_range(..items.len().max(1)));
    match generator.random_range(0..4) {
        0 => items.insert(first, new_item),
        _ if items.is_empty() => {}
        1 => items.swap(first, second),
        2 => items.insert(second, items[first].clone()),
        _ => drop(items.remove(first)),
    }
}

fn changed_text(mut characters: Vec<char>, generator: &mut ChaCha8Rng) -> String {
    let length = characters.len();
    let start = generator.random_range(..length.max(1));
    let end = generator.random_range(start..length.max(1));
    let mut new_character = || char::from(one_of(&one_of(&CHARACTER_RANGES, generator).collect_vec(), generator));
    let new = (0..10).map(|_| new_character()).collect_vec();
    match generator.random_range(0..7) {
        0 => characters.insert(start, new[0]),
        1 => characters.extend(&new[..generator.random_range(..=new.len())]),
        _ if length == 0 => {}
        2 => characters[start] = new[0],
        3 => drop(characters.remove(start)),
        4 => drop(characters.drain(start..end)),
        5 => drop(characters.splice(end..end, characters[start..end].to_vec())),
        _ => characters.truncate(length - start),
    }
    characters.into_iter().collect()
}
