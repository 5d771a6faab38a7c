//! The values that may be simpler than a given one. They are made lazily, since a large input has very many.

use std::collections::BTreeMap;
use std::iter;
use std::ops::Range;

use itertools::{Itertools, chain};
use nxlab_core::value::{Float, Value};

use super::size::PLAIN_CHARS;

/// Up to this length every run of items is cut out in turn. Past it, only halves, quarters and so on are.
const MAX_FINELY_CUT: usize = 48;
/// Pairs of numbers move together only among the first so many.
const MAX_PAIRED: usize = 8;

type Values<'a> = Box<dyn Iterator<Item = Value> + 'a>;
/// Gives the values that could replace one part of an input.
type Changes = fn(&Value) -> Values;

/// Values to try in the place of `input`, the boldest first. They know nothing of types or bounds, so the caller
/// must keep only those that fit, and that have a smaller size.
pub fn simpler(input: &Value) -> impl Iterator<Item = Value> {
    chain!(
        changed_anywhere(input, shorter),
        with_equal_leaves_changed(input),
        changed_anywhere(input, plainer),
        with_ints_moved_together(input)
    )
}

/// Gives `value` with one part, or the whole, replaced by one of its `changes`.
fn changed_anywhere(value: &Value, changes: Changes) -> Values<'_> {
    let inside: Values = match value {
        Value::List(items) => {
            Box::new((0..items.len()).flat_map(move |position| with_item_changed(items, position, changes)))
        }
        Value::Map(entries) => Box::new(entries.keys().flat_map(move |key| with_entry_changed(entries, key, changes))),
        Value::Null | Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::String(_) => Box::new(iter::empty()),
    };
    Box::new(changes(value).chain(inside))
}

fn with_item_changed(items: &[Value], position: usize, changes: Changes) -> impl Iterator<Item = Value> {
    let before = &items[..position];
    let after = &items[position + 1..];
    changed_anywhere(&items[position], changes).map(move |new| Value::List([before, &[new], after].concat()))
}

/// The key changes first, and then the item.
fn with_entry_changed(entries: &BTreeMap<String, Value>, key: &str, changes: Changes) -> impl Iterator<Item = Value> {
    let item = &entries[key];
    let replaced = move |new_key: String, new_item: Value| {
        let mut entries = entries.clone();
        entries.remove(key);
        entries.insert(new_key, new_item);
        Value::Map(entries)
    };
    let mut new_keys = Vec::new();
    for new in changes(&Value::String(key.to_owned())) {
        if let Value::String(new_key) = new {
            new_keys.push(new_key);
        }
    }
    let with_new_keys = new_keys.into_iter().map(move |new_key| replaced(new_key, item.clone()));
    let with_new_items = changed_anywhere(item, changes).map(move |new_item| replaced(key.to_owned(), new_item));
    with_new_keys.chain(with_new_items)
}

/// Equal parts often matter only as long as they stay equal, so these change all copies of a leaf at once.
fn with_equal_leaves_changed(input: &Value) -> impl Iterator<Item = Value> {
    let counted = leaves(input).into_iter().sorted().dedup_with_count();
    let repeated = counted.filter(|(count, _)| *count > 1).map(|(_, leaf)| leaf);
    repeated.flat_map(move |old| {
        let replace_all =
            move |new: Value| map_leaves(input, &mut |leaf| if leaf == old { &new } else { leaf }.clone());
        shorter(old).chain(plainer(old)).map(replace_all)
    })
}

/// Values with less in them.
fn shorter(value: &Value) -> Values<'_> {
    let with_a_cut: Values = match value {
        Value::String(text) => {
            let chars = text.chars().collect_vec();
            Box::new(cuts(chars.len()).map(move |cut| Value::String(without(&chars, cut).collect())))
        }
        Value::List(items) => Box::new(cuts(items.len()).map(|cut| Value::List(without(items, cut).collect()))),
        Value::Map(entries) => {
            let entries = entries.clone().into_iter().collect_vec();
            Box::new(cuts(entries.len()).map(move |cut| Value::Map(without(&entries, cut).collect())))
        }
        Value::Null | Value::Bool(_) | Value::Int(_) | Value::Float(_) => Box::new(iter::empty()),
    };
    Box::new(iter::once(Value::Null).chain(with_a_cut))
}

fn without<T: Clone>(items: &[T], cut: Range<usize>) -> impl Iterator<Item = T> {
    items[..cut.start].iter().chain(&items[cut.end..]).cloned()
}

/// The runs of items to cut out, the longest first.
fn cuts(length: usize) -> impl Iterator<Item = Range<usize>> {
    let is_fine = length <= MAX_FINELY_CUT;
    let narrower = move |&width: &usize| Some(if is_fine { width.saturating_sub(1) } else { width / 2 });
    let widths = iter::successors(Some(length), narrower).take_while(|&width| width > 0);
    widths.flat_map(move |width| {
        let step = if is_fine { 1 } else { width };
        (0..=length - width).step_by(step).map(move |start| start..start + width)
    })
}

/// Values of the same length, with something plainer in them.
fn plainer(value: &Value) -> Values<'_> {
    match value {
        Value::Bool(true) => Box::new(iter::once(Value::Bool(false))),
        Value::Int(number) => Box::new(smaller_ints(*number).map(Value::Int)),
        Value::Float(Float(number)) => Box::new(rounder_floats(*number).map(Value::float)),
        Value::String(text) => Box::new(plainer_texts(text).map(Value::String)),
        // Only items of one type can be simpler the other way round, and the caller drops the rest.
        Value::List(items) => Box::new((1..items.len()).map(|position| {
            let mut swapped = items.clone();
            swapped.swap(position - 1, position);
            Value::List(swapped)
        })),
        Value::Null | Value::Bool(false) | Value::Map(_) => Box::new(iter::empty()),
    }
}

/// Small numbers, steps of a search for a threshold, and remainders for a fault that recurs.
fn smaller_ints(number: i64) -> impl Iterator<Item = i64> {
    let sixteenths = (1..16).map(move |share| (i128::from(number) * share / 16) as i64);
    let just_below = (0..63).map(move |bits| number - number / (1 << bits));
    let a_step_below = (1..=10).map(move |step| number - step * number.signum());
    let remainders = [100, 400, 1000, 1 << 8, 1 << 16, 1 << 32].map(|modulus| number % modulus);
    let all = chain!(-10..=10, sixteenths, just_below, a_step_below, remainders, number.checked_neg());
    all.filter(move |new| new.unsigned_abs() <= number.unsigned_abs() && *new != number).unique()
}

fn rounder_floats(number: f64) -> impl Iterator<Item = f64> {
    let constants = [0.0, 1.0, -1.0, 0.5, 0.1];
    let near = [number.trunc(), number.fract(), -number, number / 2.0, number / 10.0, number * 10.0];
    let with_fewer_digits = (0..16).filter_map(move |digits| format!("{number:.digits$e}").parse().ok());
    let mut with_one_digit = Vec::new();
    if let Some(scale) = power_of_ten(number) {
        with_one_digit.extend((1..=10).map(|digit| f64::from(digit) * scale.copysign(number)));
    }
    let whole = smaller_ints(number as i64).map(|whole| whole as f64);
    chain!(constants, near, with_fewer_digits, with_one_digit, whole).filter(|new| new.is_finite())
}

/// The power of ten of a number's first digit, if the number is finite.
fn power_of_ten(number: f64) -> Option<f64> {
    let scientific = format!("{number:e}");
    let (_, exponent) = scientific.split_once('e')?;
    format!("1e{exponent}").parse().ok()
}

/// All copies of a repeated character change together first, and then each character alone.
fn plainer_texts(text: &str) -> impl Iterator<Item = String> {
    let repeated = text.chars().duplicates();
    let together = repeated.flat_map(move |old| plainer_chars(old).map(move |new| text.replace(old, &new.to_string())));
    let alone = text.char_indices().flat_map(move |(position, old)| {
        let before = &text[..position];
        let after = &text[position + old.len_utf8()..];
        plainer_chars(old).map(move |new| format!("{before}{new}{after}"))
    });
    together.chain(alone)
}

fn plainer_chars(old: char) -> impl Iterator<Item = char> {
    let is_worth_a_try =
        move |new: &char| "abAB0 é中😀".contains(*new) || (old.is_ascii_digit() && new.is_ascii_digit());
    PLAIN_CHARS.chars().take_while(move |&new| new != old).filter(is_worth_a_try)
}

/// First all integers shrink and keep their order, then they keep only which are equal, and then pairs move.
fn with_ints_moved_together(input: &Value) -> impl Iterator<Item = Value> {
    let ints = input.ints();
    let ascending = ints.iter().copied().sorted().dedup().collect_vec();
    let by_appearance = ints.iter().copied().unique().collect_vec();
    let ranked = [ranks(&ints, &ascending), ranks(&ints, &by_appearance)];
    let pairs = (0..ints.len().min(MAX_PAIRED)).tuple_combinations();
    let moved = pairs.flat_map(move |(first, second)| with_pair_moved(ints.clone(), first, second));
    ranked.into_iter().chain(moved).map(move |new_ints| with_ints(input, new_ints))
}

/// Replaces each integer by its position in `order`.
fn ranks(ints: &[i64], order: &[i64]) -> Vec<i64> {
    ints.iter().map(|int| order.iter().take_while(|&other| other != int).count() as i64).collect()
}

/// The first integer shrinks, and the second follows so that they keep their difference or their sum.
fn with_pair_moved(ints: Vec<i64>, first: usize, second: usize) -> impl Iterator<Item = Vec<i64>> {
    smaller_ints(ints[first]).cartesian_product([1, -1]).filter_map(move |(new, direction)| {
        let shift = new.checked_sub(ints[first])?.checked_mul(direction)?;
        let mut moved = ints.clone();
        moved[first] = new;
        moved[second] = ints[second].checked_add(shift)?;
        Some(moved)
    })
}

/// Replaces the integers of `input`, in order.
fn with_ints(input: &Value, new_ints: Vec<i64>) -> Value {
    let mut new_ints = new_ints.into_iter();
    map_leaves(input, &mut |leaf| match leaf {
        Value::Int(old) => Value::Int(new_ints.next().unwrap_or(*old)),
        other => other.clone(),
    })
}

fn leaves(value: &Value) -> Vec<&Value> {
    match value {
        Value::List(items) => items.iter().flat_map(leaves).collect(),
        Value::Map(entries) => entries.values().flat_map(leaves).collect(),
        Value::Null | Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::String(_) => vec![value],
    }
}

fn map_leaves(value: &Value, change: &mut dyn FnMut(&Value) -> Value) -> Value {
    match value {
        Value::List(items) => Value::List(items.iter().map(|item| map_leaves(item, change)).collect()),
        Value::Map(entries) => {
            Value::Map(entries.iter().map(|(key, item)| (key.clone(), map_leaves(item, change))).collect())
        }
        Value::Null | Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::String(_) => change(value),
    }
}
