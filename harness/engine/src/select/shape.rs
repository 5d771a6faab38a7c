//! What a prompt's examples have in common, which every input that is made from them keeps.
//!
//! Right samples may differ on an input that the problem never meant. So a number stays positive, and a list stays
//! filled, unless an example shows otherwise.

use std::mem::discriminant;
use std::ops::RangeInclusive;

use itertools::Itertools;
use nxlab_core::value::{Float, Value};

/// Examples with this many different lower-case letters are taken to allow them all.
const LETTERS_OF_FREE_TEXT: usize = 6;
/// A number may exceed the examples' by half, or by this much if that is more.
const MIN_NUMBER_ROOM: f64 = 10.0;
/// The same for a length.
const MIN_LENGTH_ROOM: usize = 4;

/// The values that stand at one place in the examples, such as the items of the first argument.
pub struct Shape {
    pub values: Vec<Value>,
    pub integers: RangeInclusive<i64>,
    pub floats: RangeInclusive<f64>,
    pub alphabet: Vec<char>,
    lengths: RangeInclusive<usize>,
    /// Whether it is a record or a row, whose length never changes.
    pub is_fixed: bool,
    /// There is one for each position if the length is fixed, and otherwise one for all.
    items: Vec<Shape>,
}

impl Shape {
    /// Each input is a list of the same number of arguments.
    pub fn of_inputs(inputs: &[Value]) -> Self {
        let arguments = (0..inputs[0].parts().len()).map(|position| column(inputs, position)).collect_vec();
        let lengths =
            arguments.iter().map(|values| values.iter().map(length).collect::<Option<Vec<_>>>()).collect_vec();
        let shape_of = |(values, own): (Vec<Value>, &Option<Vec<usize>>)| {
            // Arguments that are as long as each other in every example may have to be.
            let is_paired = own.is_some() && lengths.iter().filter(|&other| other == own).count() > 1;
            let mut shape = Self::new(values, false);
            shape.is_fixed |= is_paired;
            shape
        };
        Self {
            items: arguments.into_iter().zip(&lengths).map(shape_of).collect(),
            is_fixed: true,
            ..Self::flat(inputs.to_vec())
        }
    }

    fn new(values: Vec<Value>, is_nested: bool) -> Self {
        let containers = values.iter().filter_map(items_of).collect_vec();
        let has_one_length = containers.iter().map(Vec::len).all_equal_value().is_ok();
        let mixes_kinds = values
            .iter()
            .any(|value| matches!(value, Value::Tuple(items) if !items.iter().map(discriminant).all_equal()));
        let is_fixed = has_one_length && (mixes_kinds || (is_nested && containers.len() > 1));
        let items = if is_fixed {
            let at = |position: usize| containers.iter().map(|items| items[position].clone()).collect();
            (0..containers[0].len()).map(|position| Self::new(at(position), true)).collect()
        } else if containers.iter().all(Vec::is_empty) {
            Vec::new()
        } else {
            vec![Self::new(containers.concat(), true)]
        };
        Self { is_fixed, items, ..Self::flat(values) }
    }

    /// The shape without that of any items.
    fn flat(values: Vec<Value>) -> Self {
        let numbers = values.iter().filter_map(number);
        let (min, max) = numbers.minmax().into_option().unwrap_or_default();
        let with_room = |size: f64| size + (size / 2.0).max(MIN_NUMBER_ROOM);
        let lowest = if min < 0.0 { -with_room(-min) } else { min.min(1.0) };
        let highest = with_room(max.max(0.0));
        let (shortest, longest) = values.iter().filter_map(length).minmax().into_option().unwrap_or_default();
        Self {
            integers: lowest.ceil() as i64..=highest as i64,
            floats: lowest..=highest,
            alphabet: alphabet(&values),
            lengths: shortest.min(1)..=longest + (longest / 2).max(MIN_LENGTH_ROOM),
            is_fixed: false,
            items: Vec::new(),
            values,
        }
    }

    /// The shape of the item at this position. Returns `None` if no example has an item.
    pub fn item(&self, position: usize) -> Option<&Self> {
        self.items.get(position).or(self.items.first())
    }

    pub fn admits(&self, value: &Value) -> bool {
        let mut of_its_kind = self.values.iter().filter(|seen| discriminant(*seen) == discriminant(value)).peekable();
        if of_its_kind.peek().is_none() {
            return false;
        }
        let has_a_fitting_length = match length(value) {
            Some(own) if self.is_fixed => of_its_kind.any(|seen| length(seen) == Some(own)),
            Some(own) => self.lengths.contains(&own),
            None => true,
        };
        let admits_item =
            |(position, item): (usize, &Value)| self.item(position).is_some_and(|shape| shape.admits(item));
        has_a_fitting_length
            && match value {
                Value::Int(number) => self.integers.contains(number),
                Value::Float(Float(number)) => self.floats.contains(number),
                Value::String(text) => text.chars().all(|character| self.alphabet.contains(&character)),
                other => items_of(other).unwrap_or_default().iter().enumerate().all(admits_item),
            }
    }
}

/// The items of a container. A map's are its entries, as tuples.
pub fn items_of(value: &Value) -> Option<Vec<Value>> {
    match value {
        Value::List(items) | Value::Tuple(items) | Value::Set(items) => Some(items.clone()),
        Value::Map(entries) => {
            Some(entries.iter().map(|(key, item)| Value::Tuple(vec![key.clone(), item.clone()])).collect())
        }
        _ => None,
    }
}

fn column(inputs: &[Value], position: usize) -> Vec<Value> {
    inputs.iter().map(|input| input.parts()[position].clone()).collect()
}

fn length(value: &Value) -> Option<usize> {
    match value {
        Value::String(text) => Some(text.chars().count()),
        Value::List(items) | Value::Tuple(items) | Value::Set(items) => Some(items.len()),
        Value::Map(entries) => Some(entries.len()),
        _ => None,
    }
}

fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Int(number) => Some(*number as f64),
        // Room is added to it, and the range must stay finite.
        Value::Float(Float(number)) if number.abs() < f64::MAX / 4.0 => Some(*number),
        _ => None,
    }
}

fn alphabet(values: &[Value]) -> Vec<char> {
    let texts = values.iter().filter_map(|value| if let Value::String(text) = value { Some(text) } else { None });
    let mut alphabet = texts.flat_map(|text| text.chars()).unique().collect_vec();
    if alphabet.iter().filter(|character| character.is_ascii_lowercase()).count() >= LETTERS_OF_FREE_TEXT {
        alphabet.extend('a'..='z');
    }
    alphabet.into_iter().unique().collect()
}
