//! Inputs near a function's examples. A parser rejects nearly every random string, and few of these.

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::problem::Problem;
use nxlab_core::value::{Float, Value};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, IteratorRandom};

use crate::battery::draw;
use crate::select::edited;

/// So many random inputs lend their arguments.
const DONORS: usize = 256;
const MAX_CHANGES: usize = 3;

/// Returns up to `count` inputs within the bounds, each made from one of the problem's cases.
pub(super) fn variations(problem: &Problem, seed: u64, count: usize) -> Result<Vec<Value>> {
    if problem.cases.is_empty() || count == 0 {
        return Ok(Vec::new());
    }
    let generator = &mut nxlab_stats::generator(seed, &"variations");
    let examples = problem.cases.iter().map(|case| &case.input).collect_vec();
    let drawn = draw(problem, seed, 0, DONORS)?;
    let input_type = problem.signature.input_type();
    let mut inputs = Vec::new();
    for _ in 0..count {
        let mut input = examples[generator.random_range(..examples.len())].clone();
        for _ in 0..generator.random_range(1..=MAX_CHANGES) {
            let donor = if generator.random() { examples.choose(generator).copied() } else { drawn.choose(generator) };
            let mut changed = input.clone();
            change_a_part(&mut changed, donor.unwrap_or(&input), generator);
            let changed = changed.tidy(problem.key_order);
            if changed.is_of(&input_type) && problem.domain.check(&changed).is_ok() {
                input = changed;
            }
        }
        inputs.push(input);
    }
    Ok(inputs)
}

/// `donor` is what another input has in the same place.
fn change_a_part(value: &mut Value, donor: &Value, generator: &mut ChaCha8Rng) {
    let Some((position, part)) = value.parts_mut().into_iter().enumerate().choose(generator) else { return };
    let donors = donor.parts();
    let donor = donors.get(position).or(donors.choose(generator)).copied().unwrap_or(donor);
    match generator.random_range(0..4) {
        0 => part.clone_from(donor),
        1 | 2 if !part.parts().is_empty() => change_a_part(part, donor, generator),
        _ => change(part, donor, generator),
    }
}

fn change(value: &mut Value, donor: &Value, generator: &mut ChaCha8Rng) {
    match (&mut *value, donor) {
        (Value::Bool(flag), _) => *flag = !*flag,
        (Value::Int(number), _) => {
            let near = [number.saturating_add(1), number.saturating_sub(1), number.saturating_neg(), *number / 2];
            let scaled = [number.saturating_mul(10), *number / 10, generator.random_range(-2..=12)];
            *number = *[&near[..], &scaled].concat().choose(generator).unwrap_or(&0);
        }
        (Value::Float(Float(number)), _) => {
            let near = [*number + 0.5, *number - 0.001, -*number, *number * 10.0, *number / 10.0, number.round()];
            *number = near[generator.random_range(..near.len())];
        }
        (Value::String(text), Value::String(other)) if generator.random_ratio(1, 4) => {
            let start = text.chars().take(generator.random_range(..=text.len()));
            *text = start.chain(other.chars().skip(generator.random_range(..=other.len()))).collect();
        }
        (Value::String(text), _) => {
            let new = if let Value::String(other) = donor { other.chars().choose(generator) } else { Some(' ') };
            *text = edited(text.chars().collect(), new, generator).into_iter().collect();
        }
        (Value::Bytes(bytes), _) => *bytes = edited(std::mem::take(bytes), Some(generator.random()), generator),
        (Value::List(items) | Value::Tuple(items) | Value::Set(items), _) => {
            let new = donor.parts().choose(generator).map(|&item| item.clone());
            *items = edited(std::mem::take(items), new, generator);
        }
        _ => value.clone_from(donor),
    }
}
