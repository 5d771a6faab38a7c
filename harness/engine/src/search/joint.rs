//! Simpler inputs in which two arguments change together, since a fault may need them to stay alike.

use std::ops::Range;

use itertools::{Itertools, chain, iproduct};
use nxlab_core::value::Value;
use rand::RngExt;

use super::simpler::{cuts, leaves, map_leaves, plainer_chars};
use super::size::length_of;

/// Every pair of single items is tried only in sequences of up to this length.
const MAX_PAIRED_LENGTH: usize = 24;
/// So many inputs are made by dropping items at random.
const RANDOM_CUTS: usize = 1000;

/// Like [`simpler`](super::simpler::simpler), these may be out of bounds, and need not be smaller.
pub fn jointly_simpler(input: &Value) -> impl Iterator<Item = Value> {
    let arguments = input.parts();
    let sequences = arguments.iter().enumerate().filter_map(|(at, it)| Some((at, length_of(it)?))).collect_vec();
    let counts = arguments.iter().positions(|argument| matches!(argument, Value::Int(_))).collect_vec();
    let of_two_sequences = sequences.clone().into_iter().tuple_combinations().flat_map(move |(first, second)| {
        paired_cuts(first.1, second.1).map(move |(a, b)| without(&without(input, first.0, a), second.0, b))
    });
    let of_a_sequence_and_a_count = iproduct!(sequences.clone(), counts).flat_map(move |((at, length), count)| {
        cuts(length).map(move |cut| with_less(without(input, at, cut.clone()), count, cut.len()))
    });
    chain!(with_a_character_renamed(input), of_two_sequences, of_a_sequence_and_a_count, randomly_cut(input, sequences))
}

/// A character that several strings share becomes a plainer one in all of them.
fn with_a_character_renamed(input: &Value) -> impl Iterator<Item = Value> {
    let texts =
        leaves(input).into_iter().filter_map(|leaf| if let Value::String(text) = leaf { Some(text) } else { None });
    let shared = texts.flat_map(|text| text.chars().unique()).duplicates();
    shared.flat_map(|old| plainer_chars(old).map(move |new| (old, new.to_string()))).map(|(old, new)| {
        map_leaves(input, &mut |leaf| match leaf {
            Value::String(text) => Value::String(text.replace(old, &new)),
            other => other.clone(),
        })
    })
}

/// The same run of both, counted from the start or from the end, and then any one item of each.
fn paired_cuts(first: usize, second: usize) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let shared = first.min(second);
    let from_the_end = move |cut: &Range<usize>, length: usize| length - cut.end..length - cut.start;
    let aligned = cuts(shared).flat_map(move |cut| {
        [(from_the_end(&cut, first), from_the_end(&cut, second)), (cut.clone(), cut)].into_iter().dedup()
    });
    let singles = iproduct!(0..first.min(MAX_PAIRED_LENGTH), 0..second.min(MAX_PAIRED_LENGTH));
    aligned.chain(singles.map(|(a, b)| (a..a + 1, b..b + 1)))
}

/// No small step leads out of some inputs, though a much shorter one shows the same fault.
fn randomly_cut(input: &Value, sequences: Vec<(usize, usize)>) -> impl Iterator<Item = Value> {
    let mut generator = nxlab_stats::generator(0, &"cuts");
    let count = if sequences.is_empty() { 0 } else { RANDOM_CUTS };
    (0..count).map(move |_| {
        let mut shorter = input.clone();
        for &(at, mut length) in &sequences {
            let kept = generator.random_range(..=length.min(8));
            while length > kept {
                let width = generator.random_range(1..=(length - kept).div_ceil(2));
                let start = generator.random_range(..=length - width);
                shorter = without(&shorter, at, start..start + width);
                length -= width;
            }
        }
        shorter
    })
}

fn without(input: &Value, argument: usize, cut: Range<usize>) -> Value {
    let mut shorter = input.clone();
    match shorter.parts_mut().swap_remove(argument) {
        Value::String(text) => *text = chain!(text.chars().take(cut.start), text.chars().skip(cut.end)).collect(),
        Value::Bytes(bytes) => drop(bytes.drain(cut)),
        Value::List(items) | Value::Tuple(items) => drop(items.drain(cut)),
        _ => {}
    }
    shorter
}

/// An index or a length must fall as the sequence gets shorter.
fn with_less(mut input: Value, argument: usize, amount: usize) -> Value {
    if let Value::Int(number) = input.parts_mut().swap_remove(argument) {
        *number = number.saturating_sub(amount as i64 * number.signum());
    }
    input
}
