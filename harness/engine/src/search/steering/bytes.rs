//! Turns the fuzzer's bytes into inputs within a domain, and inputs into bytes.
//!
//! Numbers and text that are valid stand for themselves. libFuzzer gets past a comparison by finding one operand
//! among the bytes and writing the other over it, which works only if the bytes are the value.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use arbitrary::Unstructured;
use nxlab_core::problem::{DEFAULT_FLOATS, Domain, Lengths};
use nxlab_core::value::{Float, Value};
use regex_syntax::hir::{Class, Hir, HirKind};

/// Every 32-bit constant, signed or not.
const UNBOUNDED_INTS: RangeInclusive<i64> = -(1 << 32)..=(1 << 32) - 1;
const UNBOUNDED_LENGTHS: RangeInclusive<usize> = 0..=32;
/// No UTF-8 holds it.
const END_OF_TEXT: u8 = 0xff;

/// `None` where the bytes make nothing within the bounds, such as a map with too few different keys.
pub fn decode(bytes: &[u8], domain: &Domain) -> Option<Value> {
    take(&mut Unstructured::new(bytes), domain).ok().filter(|input| domain.check(input).is_ok())
}

/// The inverse of [`decode`], for the values that it can give.
pub fn encode(value: &Value, domain: &Domain) -> Vec<u8> {
    let text = |text: &str| text.bytes().chain([END_OF_TEXT]).collect::<Vec<u8>>();
    match (domain, value) {
        (Domain::Option(_), Value::Null) => vec![0],
        (Domain::Option(content), _) => [vec![1], encode(value, content)].concat(),
        (_, Value::Bool(flag)) => vec![u8::from(*flag)],
        (_, Value::Int(number)) => number.to_le_bytes().into(),
        (_, Value::Float(Float(number))) => number.to_le_bytes().into(),
        (_, Value::String(own)) => text(own),
        (Domain::Tuple(fields), Value::List(items)) => {
            items.iter().zip(fields).flat_map(|(item, field)| encode(item, field)).collect()
        }
        (Domain::List(of, lengths), Value::List(items)) => join(items.iter().map(|item| encode(item, of)), lengths),
        (Domain::Map { item: of, lengths, .. }, Value::Map(entries)) => {
            join(entries.iter().map(|(key, item)| [text(key), encode(item, of)].concat()), lengths)
        }
        _ => unreachable!("inputs are checked against their types"),
    }
}

fn take(data: &mut Unstructured, domain: &Domain) -> arbitrary::Result<Value> {
    Ok(match domain {
        Domain::Bool => Value::Bool(data.arbitrary()?),
        Domain::Int(range) => Value::Int(fold_int(data.arbitrary()?, range.clone().unwrap_or(UNBOUNDED_INTS))),
        Domain::Float(range) => Value::float(fold_float(data.arbitrary()?, range.clone().unwrap_or(DEFAULT_FLOATS))),
        Domain::String(..) => Value::String(take_text(data, domain)?),
        Domain::Option(content) if data.arbitrary()? => take(data, content)?,
        Domain::Option(_) => Value::Null,
        Domain::Tuple(fields) => Value::List(fields.iter().map(|field| take(data, field)).collect::<Result<_, _>>()?),
        Domain::List(item, lengths) => Value::List(take_many(data, lengths, |data| take(data, item))?),
        Domain::Map { key, item, lengths } => {
            let entries = take_many(data, lengths, |data| Ok((take_text(data, key)?, take(data, item)?)))?;
            Value::Map(BTreeMap::from_iter(entries))
        }
    })
}

fn fold_int(number: i64, range: RangeInclusive<i64>) -> i64 {
    let (min, max) = (i128::from(*range.start()), i128::from(*range.end()));
    (min + (i128::from(number) - min).rem_euclid(max - min + 1)) as i64
}

fn fold_float(number: f64, range: RangeInclusive<f64>) -> f64 {
    let (share, (min, max)) = (number.to_bits().rotate_left(12) as f64 / u64::MAX as f64, range.clone().into_inner());
    if range.contains(&number) { number } else { (min * (1.0 - share) + max * share).clamp(min, max) }
}

/// A byte before each optional item says whether it is there, so cutting bytes out cuts items out.
fn take_many<T>(
    data: &mut Unstructured,
    lengths: &Lengths,
    take_one: impl Fn(&mut Unstructured) -> arbitrary::Result<T>,
) -> arbitrary::Result<Vec<T>> {
    let (min, max) = lengths.clone().unwrap_or(UNBOUNDED_LENGTHS).into_inner();
    let mut items = Vec::new();
    while items.len() < min || (items.len() < max && data.arbitrary()?) {
        items.push(take_one(data)?);
    }
    Ok(items)
}

fn join(items: impl Iterator<Item = Vec<u8>>, lengths: &Lengths) -> Vec<u8> {
    let (min, max) = lengths.clone().unwrap_or(UNBOUNDED_LENGTHS).into_inner();
    let (mut bytes, mut count) = (Vec::new(), 0);
    for item in items.take(max) {
        bytes.extend((count >= min).then_some(1).into_iter().chain(item));
        count += 1;
    }
    bytes.extend((count < max).then_some(0));
    bytes
}

fn take_text(data: &mut Unstructured, domain: &Domain) -> arbitrary::Result<String> {
    let Domain::String(pattern, lengths) = domain else {
        unreachable!("a map's keys are strings");
    };
    let rest = data.peek_bytes(data.len()).unwrap_or_default();
    let length = rest.iter().position(|&byte| byte == END_OF_TEXT).unwrap_or(rest.len());
    let bytes = &data.bytes(rest.len().min(length + 1))?[..length];
    let chunks = bytes.utf8_chunks();
    let chars =
        chunks.flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(|&byte| char::from(byte))));
    let usual = if pattern.is_some() { 0..=usize::MAX } else { UNBOUNDED_LENGTHS };
    let (min, max) = lengths.clone().unwrap_or(usual).into_inner();
    let written: String = itertools::Itertools::pad_using(chars.take(max), min, |_| 'a').collect();
    let Some(pattern) = pattern.as_ref().filter(|pattern| !pattern.matches(&written)) else {
        return Ok(written);
    };
    let mut matching = String::new();
    follow(&pattern.syntax, &mut written.chars().peekable(), &mut matching);
    Ok(matching)
}

/// Makes a string that matches `syntax`, keeping the characters of `given` wherever they fit.
fn follow(syntax: &Hir, given: &mut std::iter::Peekable<std::str::Chars>, out: &mut String) {
    match syntax.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).chars().for_each(|needed| {
            given.next_if_eq(&needed);
            out.push(needed);
        }),
        HirKind::Class(class) => {
            let (wish, count) = (given.next().unwrap_or_default(), members(class).take(256).count().max(1));
            out.extend(if holds(class, wish) { Some(wish) } else { members(class).nth(wish as usize % count) });
        }
        HirKind::Capture(group) => follow(&group.sub, given, out),
        HirKind::Concat(parts) => parts.iter().for_each(|part| follow(part, given, out)),
        HirKind::Alternation(choices) => {
            follow(&choices[given.next().unwrap_or_default() as usize % choices.len()], given, out)
        }
        HirKind::Repetition(repeated) => {
            for count in 0..repeated.max.unwrap_or(u32::MAX) {
                let is_needed = count < repeated.min;
                let goes_on = is_needed
                    || match repeated.sub.kind() {
                        HirKind::Class(class) => {
                            given.peek().is_some_and(|&next| holds(class, next) || !next.is_ascii())
                        }
                        _ => given.next().is_some_and(|next| !(next as u32).is_multiple_of(4)),
                    };
                if !goes_on {
                    break;
                }
                follow(&repeated.sub, given, out);
            }
        }
    }
}

fn ranges(class: &Class) -> Box<dyn Iterator<Item = RangeInclusive<char>> + '_> {
    match class {
        Class::Unicode(class) => Box::new(class.iter().map(|range| range.start()..=range.end())),
        Class::Bytes(class) => Box::new(class.iter().map(|range| range.start().into()..=range.end().into())),
    }
}

fn members(class: &Class) -> impl Iterator<Item = char> {
    ranges(class).flatten()
}

fn holds(class: &Class, wish: char) -> bool {
    ranges(class).any(|range| range.contains(&wish))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use proptest::prelude::*;

    use super::*;
    use crate::battery::draw;
    use nxlab_core::problem::Problem;
    use nxlab_exec::language::Language;

    static PROBLEMS: std::sync::LazyLock<Vec<Problem>> = std::sync::LazyLock::new(|| {
        let folders = Path::new("targets").read_dir().unwrap().map(|entry| entry.unwrap().path());
        folders.map(|folder| Problem::at(&folder, &Language::extensions()).unwrap()).collect()
    });

    #[test]
    fn every_drawn_input_comes_back_from_its_bytes() {
        for problem in PROBLEMS.iter() {
            for input in draw(problem, 1, 0, 100).unwrap() {
                assert_eq!(decode(&encode(&input, &problem.domain), &problem.domain), Some(input));
            }
        }
    }

    #[test]
    fn a_constant_of_a_narrow_type_needs_only_its_own_four_bytes() {
        let narrow = Domain::Int(Some(i32::MIN.into()..=i32::MAX.into()));
        assert_eq!(decode(&(-559_038_737_i32).to_le_bytes(), &narrow), Some(Value::Int(-559_038_737)));
    }

    proptest! {
        #![proptest_config(nxlab_testing::seeded(200))]
        #[test]
        fn any_bytes_make_an_input_of_every_built_in_target(bytes in prop::collection::vec(any::<u8>(), 0..300)) {
            for problem in PROBLEMS.iter() {
                let input = decode(&bytes, &problem.domain);
                prop_assert!(input.is_some_and(|input| input.is_of(&problem.signature.input_type())), "{}", problem.name);
            }
        }
    }
}
