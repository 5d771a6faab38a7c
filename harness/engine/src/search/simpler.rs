//! The order in which values are simple, and the values that may be simpler than a given one.

use std::collections::BTreeMap;
use std::iter;
use std::ops::Range;

use itertools::Itertools;
use nxlab_core::value::{Float, Value};

/// Up to this length every run of items is cut out in turn. Past it, only halves, quarters and so on.
const FINELY_CUT: usize = 48;
/// Pairs of numbers move together only among the first so many.
const MAX_PAIRED: usize = 8;
/// The simplest first. Any other character comes after these, by its code.
const PLAIN_CHARS: &str =
    "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\n\téß中😀";

type Values<'a> = Box<dyn Iterator<Item = Value> + 'a>;

/// Fewer parts come first, and then simpler ones from the left. There is no endless descent.
pub fn size(value: &Value) -> (usize, Vec<u128>) {
    let mut ranks = Vec::new();
    rank(value, &mut ranks);
    (ranks.len(), ranks)
}

fn rank(value: &Value, ranks: &mut Vec<u128>) {
    match value {
        Value::Null => {}
        Value::Bool(flag) => ranks.push(u128::from(*flag)),
        Value::Int(number) => ranks.push(2 * u128::from(number.unsigned_abs()) + u128::from(*number < 0)),
        // By the length of its digits written out, so that 0.5 is simpler than 0.001.
        Value::Float(Float(number)) => {
            ranks.push(((number.abs().to_string().len() as u128) << 64) | u128::from(number.to_bits().rotate_left(1)))
        }
        Value::String(text) => ranks.extend(iter::once(0).chain(text.chars().map(rank_of_char))),
        Value::List(items) => {
            ranks.push(0);
            items.iter().for_each(|item| {
                ranks.push(0);
                rank(item, ranks)
            });
        }
        Value::Map(entries) => {
            ranks.push(0);
            for (key, item) in entries {
                ranks.extend(iter::once(0).chain(key.chars().map(rank_of_char)));
                rank(item, ranks);
            }
        }
    }
}

fn rank_of_char(c: char) -> u128 {
    PLAIN_CHARS.chars().position(|plain| plain == c).unwrap_or(PLAIN_CHARS.len() + c as usize) as u128
}

/// Values to try in the place of `input`, the boldest first. They know nothing of types or bounds, so the caller
/// must keep only those that fit, and that are simpler by [`size`].
pub fn simpler(input: &Value) -> impl Iterator<Item = Value> {
    let repeated = leaves(input).into_iter().sorted().dedup_with_count().filter(|(count, _)| *count > 1).collect_vec();
    // Equal parts often matter only as long as they stay equal.
    let together = repeated.into_iter().flat_map(move |(_, old)| {
        let news = shorter(old).chain(plainer(old));
        news.map(move |new| with_leaves(input, &mut |leaf| if leaf == old { new.clone() } else { leaf.clone() }))
    });
    anywhere(input, shorter).chain(together).chain(anywhere(input, plainer)).chain(moved_in_pairs(input))
}

/// `value` with one part, or the whole, replaced by one of its `changes`.
fn anywhere<'a>(value: &'a Value, changes: fn(&Value) -> Values) -> Values<'a> {
    let inside: Values = match value {
        Value::List(items) => Box::new(items.iter().enumerate().flat_map(move |(at, item)| {
            anywhere(item, changes).map(move |new| Value::List([&items[..at], &[new], &items[at + 1..]].concat()))
        })),
        Value::Map(entries) => Box::new(entries.iter().flat_map(move |(key, item)| {
            let with = move |new_key: String, new_item: Value| {
                let others =
                    entries.iter().filter(|(other, _)| *other != key).map(|(key, item)| (key.clone(), item.clone()));
                Value::Map(others.chain([(new_key, new_item)]).collect())
            };
            let keys = changes(&Value::String(key.clone())).collect_vec().into_iter();
            let keys = keys
                .filter_map(move |new| if let Value::String(new) = new { Some(with(new, item.clone())) } else { None });
            keys.chain(anywhere(item, changes).map(move |new| with(key.clone(), new)))
        })),
        _ => Box::new(iter::empty()),
    };
    Box::new(changes(value).chain(inside))
}

/// With less in it.
fn shorter(value: &Value) -> Values<'_> {
    fn without<T: Clone>(items: &[T], cut: Range<usize>) -> impl Iterator<Item = T> {
        items[..cut.start].iter().chain(&items[cut.end..]).cloned()
    }
    let cut: Values = match value {
        Value::String(text) => {
            let chars = text.chars().collect_vec();
            Box::new(cuts(chars.len()).map(move |cut| Value::String(without(&chars, cut).collect())))
        }
        Value::List(items) => Box::new(cuts(items.len()).map(|cut| Value::List(without(items, cut).collect()))),
        Value::Map(entries) => {
            let entries = entries.clone().into_iter().collect_vec();
            Box::new(cuts(entries.len()).map(move |cut| Value::Map(without(&entries, cut).collect::<BTreeMap<_, _>>())))
        }
        _ => Box::new(iter::empty()),
    };
    Box::new(iter::once(Value::Null).chain(cut))
}

/// The longest first.
fn cuts(length: usize) -> impl Iterator<Item = Range<usize>> {
    let is_fine = length <= FINELY_CUT;
    let widths =
        iter::successors(Some(length), move |width| Some(if is_fine { width.saturating_sub(1) } else { width / 2 }));
    widths.take_while(|&width| width > 0).flat_map(move |width| {
        (0..=length - width).step_by(if is_fine { 1 } else { width }).map(move |start| start..start + width)
    })
}

/// Of the same length, with something plainer in it.
fn plainer(value: &Value) -> Values<'_> {
    match value {
        Value::Bool(true) => Box::new(iter::once(Value::Bool(false))),
        Value::Int(number) => Box::new(smaller_ints(*number).map(Value::Int)),
        Value::Float(Float(number)) => Box::new(rounder_floats(*number).map(Value::float)),
        Value::String(text) => {
            let each = text.char_indices().flat_map(move |(at, old)| {
                plainer_chars(old).map(move |new| format!("{}{new}{}", &text[..at], &text[at + old.len_utf8()..]))
            });
            let all_alike = text
                .chars()
                .duplicates()
                .flat_map(move |old| plainer_chars(old).map(move |new| text.replace(old, &new.to_string())));
            Box::new(all_alike.chain(each).map(Value::String))
        }
        // Only items of one type can be simpler the other way round, and the caller drops the rest.
        Value::List(items) => Box::new((1..items.len()).map(|at| {
            let mut swapped = items.clone();
            swapped.swap(at - 1, at);
            Value::List(swapped)
        })),
        _ => Box::new(iter::empty()),
    }
}

/// Small numbers, steps of a search for a threshold, and remainders for a fault that recurs.
fn smaller_ints(number: i64) -> impl Iterator<Item = i64> {
    let sixteenths = (1..16).map(move |share| (i128::from(number) * share / 16) as i64);
    let just_below = (0..63).map(move |bits| number - number / (1 << bits));
    let a_step_below = (1..=10).map(move |step| number - step * number.signum());
    let remainders = [100, 400, 1000, 1 << 8, 1 << 16, 1 << 32].map(|modulus| number % modulus);
    let all = (-10..=10)
        .chain(sixteenths)
        .chain(just_below)
        .chain(a_step_below)
        .chain(remainders)
        .chain(number.checked_neg());
    all.filter(move |new| new.unsigned_abs() <= number.unsigned_abs() && *new != number).unique()
}

fn rounder_floats(number: f64) -> impl Iterator<Item = f64> {
    let with_digits = (0..16).filter_map(move |digits| format!("{number:.digits$e}").parse().ok());
    let whole = smaller_ints(number as i64).map(|whole| whole as f64);
    let scale = format!("{number:e}").split_once('e').and_then(|(_, power)| format!("1e{power}").parse::<f64>().ok());
    let round =
        scale.into_iter().flat_map(move |scale| (1..=10).map(move |digit| f64::from(digit) * scale.copysign(number)));
    let near = [number.trunc(), number.fract(), -number, number / 2.0, number / 10.0, number * 10.0];
    [0.0, 1.0, -1.0, 0.5, 0.1]
        .into_iter()
        .chain(near)
        .chain(with_digits)
        .chain(round)
        .chain(whole)
        .filter(|new| new.is_finite())
}

fn plainer_chars(old: char) -> impl Iterator<Item = char> {
    let is_worth_a_try =
        move |new: &char| "abAB0 é中😀".contains(*new) || (old.is_ascii_digit() && new.is_ascii_digit());
    PLAIN_CHARS.chars().take_while(move |&new| new != old).filter(is_worth_a_try)
}

/// Two integers that keep their difference or their sum, and all of them that keep their order, or only which are equal.
fn moved_in_pairs(input: &Value) -> impl Iterator<Item = Value> {
    let ints = input.ints();
    let pairs = (0..ints.len().min(MAX_PAIRED)).tuple_combinations().collect_vec();
    let orders = [ints.iter().sorted().dedup().collect_vec(), ints.iter().unique().collect()];
    let ranked = orders.map(|order| {
        ints.iter().map(|int| order.iter().take_while(|&&other| other != int).count() as i64).collect_vec()
    });
    let moves = pairs.into_iter().flat_map(move |(first, second): (usize, usize)| {
        let ints = ints.clone();
        smaller_ints(ints[first]).cartesian_product([1, -1]).filter_map(move |(new, sign)| {
            let mut moved = ints.clone();
            moved[second] = ints[second].checked_add(new.checked_sub(ints[first])?.checked_mul(sign)?)?;
            moved[first] = new;
            Some(moved)
        })
    });
    ranked.into_iter().chain(moves).map(move |ints| {
        let mut ints = ints.into_iter();
        with_leaves(input, &mut |leaf| match leaf {
            Value::Int(old) => Value::Int(ints.next().unwrap_or(*old)),
            other => other.clone(),
        })
    })
}

fn leaves(value: &Value) -> Vec<&Value> {
    match value {
        Value::List(items) => items.iter().flat_map(leaves).collect(),
        Value::Map(entries) => entries.values().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}

fn with_leaves(value: &Value, change: &mut dyn FnMut(&Value) -> Value) -> Value {
    match value {
        Value::List(items) => Value::List(items.iter().map(|item| with_leaves(item, change)).collect()),
        Value::Map(entries) => {
            Value::Map(entries.iter().map(|(key, item)| (key.clone(), with_leaves(item, change))).collect())
        }
        leaf => change(leaf),
    }
}
