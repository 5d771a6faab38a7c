//! Draws a problem's random inputs from the experiment's seed.

use std::collections::BTreeSet;
use std::mem::discriminant;

use nxlab_core::error::{Error, Result};
use nxlab_core::files::seed_from;
use nxlab_core::problem::{Domain, Problem};
use nxlab_core::value::Value;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::strategy::values;

/// Inputs come in blocks with seeds of their own, so more inputs extend a battery and don't change it.
const BLOCK: usize = 4096;
/// An input that its block has already is drawn again, so that `[]` doesn't fill a tenth of the battery.
const REDRAWS: usize = 4;
const MAX_REJECTIONS: u32 = 10_000_000;
const TRIAL_DRAWS: u32 = 20;
const DRAWING_ADVICE: &str = "make `len` and `pattern` agree; a map needs as many different keys as its `len`";

fn runner(seed: [u8; 32], most_rejections: u32) -> TestRunner {
    let config = Config { max_local_rejects: most_rejections, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, &seed))
}

/// Refuses bounds that next to nothing meets, long before [`draw`] would give up.
pub fn check_drawable(problem: &Problem) -> Result<()> {
    let Domain::Tuple(domains) = &problem.domain else {
        unreachable!("an input is a tuple of the arguments");
    };
    for ((name, _), domain) in problem.signature.arguments.iter().zip(domains) {
        let (strategy, mut runner) = (values(domain), runner([0; 32], MAX_REJECTIONS / BLOCK as u32 * TRIAL_DRAWS));
        if (0..TRIAL_DRAWS).any(|_| strategy.new_tree(&mut runner).is_err()) {
            let fault = format!("argument `{name}`: too few values meet its bounds to draw any");
            return Err(Error::input(&problem.origin, fault, DRAWING_ADVICE));
        }
    }
    Ok(())
}

/// The number of each block of the first `count` inputs, and how many of them it has.
pub fn block_sizes(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).step_by(BLOCK).map(move |start| BLOCK.min(count - start)).enumerate()
}

/// The first `count` inputs, a block at a time.
pub fn blocks(problem: &Problem, seed: u64, count: usize) -> impl Iterator<Item = Result<Vec<Value>>> {
    block_sizes(count).map(move |(block, count)| draw(problem, seed, block, count))
}

/// The first `count` inputs of block number `block`.
pub fn draw(problem: &Problem, seed: u64, block: usize, count: usize) -> Result<Vec<Value>> {
    let mut runner = runner(seed_from(&[&seed, &problem.name, &block]), MAX_REJECTIONS);
    let strategy = with_repeats(problem.domain.clone());
    let mut next = || {
        let drawn = strategy.new_tree(&mut runner).map(|tree| tree.current()).map_err(|reason| reason.to_string());
        drawn.and_then(|input| problem.domain.check(&input).map(|()| input)).map_err(|reason| {
            Error::input(&problem.origin, format!("no input can be drawn within the bounds: {reason}"), DRAWING_ADVICE)
        })
    };
    let mut seen = BTreeSet::new();
    let mut fresh = |_| {
        for _ in 0..REDRAWS {
            let input = next()?;
            if seen.insert(input.clone()) {
                return Ok(input);
            }
        }
        next()
    };
    (0..count).map(&mut fresh).collect()
}

/// In half the inputs, copies some parts over others, exactly or off by one. Independent draws almost
/// never give equal keys, touching intervals or a value that is in the list.
fn with_repeats(domain: Domain) -> impl Strategy<Value = Value> {
    let copy = (any::<Index>(), any::<Index>(), prop::sample::select(vec![0, 0, 0, 0, 1, -1]));
    let copies = prop_oneof![Just(Vec::new()), prop::collection::vec(copy, 1..=4)];
    (values(&domain), copies).prop_map(move |(mut input, copies)| {
        for (from, to, nudge) in copies {
            let copied = copy_part(&input, from, to, nudge, &domain);
            input = copied.filter(|copied| domain.check(copied).is_ok()).unwrap_or(input);
        }
        input
    })
}

fn copy_part(input: &Value, from: Index, to: Index, nudge: i64, domain: &Domain) -> Option<Value> {
    let mut parts = Vec::new();
    list_parts(input, domain, &mut Vec::new(), &mut parts);
    let source = parts.get(from.index(parts.len().max(1)))?;
    // Scalars go wherever their type does, and larger parts only among their siblings.
    let is_alike = |part: &&Part| match source.value {
        Value::List(_) | Value::Map(_) | Value::Null => std::ptr::eq(part.domain, source.domain),
        scalar => discriminant(scalar) == discriminant(part.value),
    };
    let targets: Vec<&Part> = parts.iter().filter(|part| part.path != source.path).filter(is_alike).collect();
    let target = targets.get(to.index(targets.len().max(1)))?;
    let mut copied = input.clone();
    let place = target.path.iter().try_fold(&mut copied, |value, &index| match value {
        Value::List(items) => items.get_mut(index),
        Value::Map(entries) => entries.values_mut().nth(index),
        _ => None,
    })?;
    *place = match source.value {
        Value::Int(number) => Value::Int(number.saturating_add(nudge)),
        other => other.clone(),
    };
    Some(copied)
}

struct Part<'a> {
    path: Vec<usize>,
    value: &'a Value,
    domain: &'a Domain,
}

fn list_parts<'a>(value: &'a Value, domain: &'a Domain, path: &mut Vec<usize>, parts: &mut Vec<Part<'a>>) {
    let inner: Vec<(&Value, &Domain)> = match (value, domain) {
        (_, Domain::Option(content)) => return list_parts(value, content, path, parts),
        (Value::List(items), Domain::List(item, _)) => items.iter().map(|value| (value, &**item)).collect(),
        (Value::List(items), Domain::Tuple(fields)) => items.iter().zip(fields).collect(),
        (Value::Map(entries), Domain::Map { item, .. }) => entries.values().map(|value| (value, &**item)).collect(),
        _ => return,
    };
    for (index, (value, domain)) in inner.into_iter().enumerate() {
        path.push(index);
        parts.push(Part { path: path.clone(), value, domain });
        list_parts(value, domain, path, parts);
        path.pop();
    }
}
