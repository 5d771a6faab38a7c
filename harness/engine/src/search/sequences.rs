//! Makes the calls of a sequence bear on each other. Drawn independently, two would almost never use the same key.

use std::mem::discriminant;

use itertools::Itertools;
use nxlab_core::problem::Problem;
use nxlab_core::value::Value;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, SliceRandom};

/// A sequence has at most this many different values of each kind, and its constructor's integers are at most this.
const MAX_POOL: usize = 5;

/// Leaves one input in five as it was drawn, and any that the changes would put out of bounds.
pub(super) fn with_related_calls(input: Value, problem: &Problem, generator: &mut ChaCha8Rng) -> Value {
    let mut related = input.clone();
    let Some([construction, Value::List(calls)]) = related.parts_mut().into_iter().collect_array() else {
        return input;
    };
    if generator.random_ratio(1, 5) {
        return input;
    }
    // A capacity must be small if a short sequence is to reach it.
    for argument in construction.parts_mut() {
        if matches!(argument, Value::Int(_)) && generator.random_ratio(4, 5) {
            *argument = Value::Int(generator.random_range(1..MAX_POOL as i64));
        }
    }
    if generator.random() {
        keep_a_few_methods(calls, generator);
    }
    share_arguments(calls, generator);
    let related = related.tidy(problem.key_order);
    let is_valid = related.is_of(&problem.signature.input_type()) && problem.domain.check(&related).is_ok();
    if is_valid { related } else { input }
}

/// Among many methods, the two or three that a fault needs seldom meet, and one such as `clear` undoes their work.
fn keep_a_few_methods(calls: &mut [Value], generator: &mut ChaCha8Rng) {
    let name_of = |call: &Value| if let Value::Record(record) = call { record.name.clone() } else { String::new() };
    let mut names = calls.iter().map(name_of).unique().collect_vec();
    names.shuffle(generator);
    names.truncate(generator.random_range(2..=4));
    let kept = calls.iter().filter(|call| names.contains(&name_of(call))).cloned().collect_vec();
    for call in calls.iter_mut().filter(|call| !names.contains(&name_of(call))) {
        call.clone_from(kept.choose(generator).expect("some call has each name"));
    }
}

fn share_arguments(calls: &mut [Value], generator: &mut ChaCha8Rng) {
    let pool_size = generator.random_range(2..=MAX_POOL);
    let mut pool: Vec<Value> = Vec::new();
    if generator.random() {
        pool.extend((0..pool_size as i64).map(Value::Int));
    }
    for argument in calls.iter_mut().flat_map(Value::parts_mut) {
        let of_its_kind = pool.iter().filter(|other| discriminant(*other) == discriminant(argument)).collect_vec();
        match of_its_kind.choose(generator) {
            Some(&shared) if of_its_kind.len() >= pool_size => *argument = shared.clone(),
            _ if matches!(argument, Value::Int(_) | Value::Float(_) | Value::String(_) | Value::Bytes(_)) => {
                pool.push(argument.clone())
            }
            _ => {}
        }
    }
}
