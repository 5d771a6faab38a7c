//! The values that may be simpler than a given one. They are made lazily, since a large input has very many.

use std::iter;
use std::mem::discriminant;
use std::ops::Range;

use itertools::{Itertools, chain};
use num_bigint::{BigInt, Sign};
use nxlab_core::value::{Float, Value};

use super::size::PLAIN_CHARS;

/// Up to this length every run of items is cut out in turn. Past it, only halves, quarters and so on are.
const MAX_FINELY_CUT: usize = 48;
/// Pairs of numbers move together only among the first so many.
const MAX_PAIRED: usize = 8;
/// A longer integer is first halved in length, since it has too many neighbours to try.
const MAX_SHRUNK_BITS: u64 = 512;

type Values<'a> = Box<dyn Iterator<Item = Value> + 'a>;
/// Gives the values that could replace one part of an input.
type Changes<'a> = &'a dyn Fn(&Value) -> Values;

/// Values to try in the place of `input`, the boldest first. They know nothing of types or bounds, so the caller
/// must tidy them, and keep only those that fit and have a smaller size.
///
/// `constants` are the members of the input's enums, and its literals.
pub fn simpler<'a>(input: &'a Value, constants: &'a [Value]) -> impl Iterator<Item = Value> {
    let with_a_constant = constants.iter().flat_map(move |constant| {
        let replace = |old: &Value| -> Values<'static> {
            Box::new((discriminant(old) == discriminant(constant)).then(|| constant.clone()).into_iter())
        };
        changed_anywhere(input, &|old| replace(old)).collect_vec()
    });
    chain!(
        changed_anywhere(input, &shorter),
        with_equal_leaves_changed(input),
        changed_anywhere(input, &plainer),
        with_a_constant,
        with_ints_moved_together(input)
    )
}

/// Gives `value` with one part, or the whole, replaced by one of its `changes`.
fn changed_anywhere<'a>(value: &'a Value, changes: Changes<'a>) -> Values<'a> {
    let inside = value.parts().into_iter().enumerate().flat_map(move |(position, part)| {
        changed_anywhere(part, changes).map(move |new| {
            let mut changed = value.clone();
            *changed.parts_mut().swap_remove(position) = new;
            changed
        })
    });
    Box::new(changes(value).chain(inside))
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
        Value::Bytes(bytes) => with_each_cut(bytes, Value::Bytes),
        Value::List(items) => with_each_cut(items, Value::List),
        Value::Tuple(items) => with_each_cut(items, Value::Tuple),
        Value::Set(items) => with_each_cut(items, Value::Set),
        Value::Map(entries) => with_each_cut(entries, Value::Map),
        Value::Record(record) => Box::new(record.fields.keys().map(|name| {
            let mut fields = record.fields.clone();
            fields.remove(name);
            Value::record(&record.name, fields)
        })),
        Value::Null | Value::Bool(_) | Value::Int(_) | Value::BigInt(_) | Value::Float(_) | Value::Complex(..) => {
            Box::new(iter::empty())
        }
        Value::Member(_) | Value::Omitted | Value::Iterator { .. } | Value::Raised(_) | Value::WithEffects(_) => {
            Box::new(iter::empty())
        }
    };
    // In a union, or in a type that holds itself, a value may give way to a number or to one of its own parts.
    let of_another_kind = [Value::Omitted, Value::Null, Value::Int(0)].into_iter();
    Box::new(chain!(of_another_kind, with_a_cut, value.parts().into_iter().cloned()))
}

fn with_each_cut<T: Clone>(items: &[T], make: fn(Vec<T>) -> Value) -> Values<'_> {
    Box::new(cuts(items.len()).map(move |cut| make(without(items, cut).collect())))
}

fn without<T: Clone>(items: &[T], cut: Range<usize>) -> impl Iterator<Item = T> {
    items[..cut.start].iter().chain(&items[cut.end..]).cloned()
}

/// The runs of items to cut out, the longest first.
pub(super) fn cuts(length: usize) -> impl Iterator<Item = Range<usize>> {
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
        Value::BigInt(number) => Box::new(smaller_big_ints(number).map(Value::integer)),
        Value::Complex(real, imaginary) => Box::new(chain!(
            rounder_floats(real.0).map(|new| Value::Complex(Float(new), *imaginary)),
            rounder_floats(imaginary.0).map(|new| Value::Complex(*real, Float(new))),
        )),
        Value::Bytes(bytes) => Box::new((0..bytes.len()).flat_map(move |position| {
            let smaller = smaller_ints(bytes[position].into()).filter_map(|new| u8::try_from(new).ok());
            smaller.map(move |new| Value::Bytes([&bytes[..position], &[new], &bytes[position + 1..]].concat()))
        })),
        Value::Null | Value::Bool(false) | Value::Map(_) | Value::Tuple(_) | Value::Set(_) | Value::Record(_) => {
            Box::new(iter::empty())
        }
        Value::Member(_) | Value::Omitted | Value::Iterator { .. } | Value::Raised(_) | Value::WithEffects(_) => {
            Box::new(iter::empty())
        }
    }
}

/// Powers of two and their neighbours, fewer digits, and steps of a search for a threshold.
fn smaller_big_ints(number: &BigInt) -> impl Iterator<Item = BigInt> {
    let bits = number.bits().min(MAX_SHRUNK_BITS);
    let sign = move |magnitude: BigInt| if number.sign() == Sign::Minus { -magnitude } else { magnitude };
    let power = |bits: u64| BigInt::from(1) << bits;
    let near_powers = (0..bits).flat_map(move |bits| [sign(power(bits)), sign(power(bits) + 1)]);
    let halved = (0..number.bits().ilog2()).rev().map(move |step| number / power(1 << step));
    let just_below = (1..=bits).map(move |bits| number - number / power(bits));
    chain!(near_powers, halved, just_below, [number - sign(power(0)), -number])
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

pub(super) fn plainer_chars(old: char) -> impl Iterator<Item = char> {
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

/// Returns the values that have no parts, keys included.
pub(super) fn leaves(value: &Value) -> Vec<&Value> {
    match value.parts() {
        parts if parts.is_empty() => vec![value],
        parts => parts.into_iter().flat_map(leaves).collect(),
    }
}

pub(super) fn map_leaves(value: &Value, change: &mut dyn FnMut(&Value) -> Value) -> Value {
    if value.parts().is_empty() {
        return change(value);
    }
    let mut changed = value.clone();
    for part in changed.parts_mut() {
        *part = map_leaves(part, change);
    }
    changed
}
