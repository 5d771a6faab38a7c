//! Turns the fuzzer's bytes into inputs within a domain, and inputs into bytes.
//!
//! Numbers and text that are valid stand for themselves. libFuzzer gets past a comparison by finding one operand
//! among the bytes and writing the other over it, which works only if the bytes are the value.

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::str::Chars;

use arbitrary::Unstructured;
use nxlab_core::problem::{DEFAULT_FLOATS, Domain, Lengths};
use nxlab_core::value::{Float, Value};
use regex_syntax::hir::{Class, Hir, HirKind};

/// This holds every 32-bit constant, signed or not.
const UNBOUNDED_INTS: RangeInclusive<i64> = -(1 << 32)..=(1 << 32) - 1;
const UNBOUNDED_LENGTHS: RangeInclusive<usize> = 0..=32;
/// No UTF-8 holds this byte.
const END_OF_TEXT: u8 = 0xff;

/// Returns `None` where the bytes make nothing within the bounds, such as a map with too few different keys.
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
        (_, Value::String(string)) => text(string),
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

/// A number outside the range wraps round into it.
fn fold_int(number: i64, range: RangeInclusive<i64>) -> i64 {
    let min = i128::from(*range.start());
    let max = i128::from(*range.end());
    (min + (i128::from(number) - min).rem_euclid(max - min + 1)) as i64
}

/// The bits of a number outside the range choose a point within it.
fn fold_float(number: f64, range: RangeInclusive<f64>) -> f64 {
    if range.contains(&number) {
        return number;
    }
    let share = number.to_bits().rotate_left(12) as f64 / u64::MAX as f64;
    let (min, max) = range.into_inner();
    (min * (1.0 - share) + max * share).clamp(min, max)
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

/// The inverse of [`take_many`].
fn join(items: impl Iterator<Item = Vec<u8>>, lengths: &Lengths) -> Vec<u8> {
    let (min, max) = lengths.clone().unwrap_or(UNBOUNDED_LENGTHS).into_inner();
    let mut bytes = Vec::new();
    let mut count = 0;
    for item in items.take(max) {
        if count >= min {
            bytes.push(1);
        }
        bytes.extend(item);
        count += 1;
    }
    if count < max {
        bytes.push(0);
    }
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
    let default_lengths = if pattern.is_some() { 0..=usize::MAX } else { UNBOUNDED_LENGTHS };
    let (min, max) = lengths.clone().unwrap_or(default_lengths).into_inner();
    let written: String = itertools::Itertools::pad_using(chars.take(max), min, |_| 'a').collect();
    match pattern {
        Some(pattern) if !pattern.matches(&written) => Ok(matching_text(&pattern.syntax, &written)),
        _ => Ok(written),
    }
}

/// Makes a string that matches `syntax`, keeping the characters of `given` wherever they fit.
fn matching_text(syntax: &Hir, given: &str) -> String {
    let mut writer = PatternWriter { given: given.chars().peekable(), text: String::new() };
    writer.follow(syntax);
    writer.text
}

struct PatternWriter<'a> {
    /// These characters are kept where they fit, and also make each choice that the pattern leaves.
    given: Peekable<Chars<'a>>,
    text: String,
}

impl PatternWriter<'_> {
    fn follow(&mut self, syntax: &Hir) {
        match syntax.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => {
                for needed in String::from_utf8_lossy(&literal.0).chars() {
                    self.given.next_if_eq(&needed);
                    self.text.push(needed);
                }
            }
            HirKind::Class(class) => {
                let wanted = self.given.next().unwrap_or_default();
                self.text.extend(member_for(class, wanted));
            }
            HirKind::Capture(group) => self.follow(&group.sub),
            HirKind::Concat(parts) => {
                for part in parts {
                    self.follow(part);
                }
            }
            HirKind::Alternation(choices) => {
                let choice = self.given.next().unwrap_or_default() as usize % choices.len();
                self.follow(&choices[choice]);
            }
            HirKind::Repetition(repeated) => {
                for count in 0..repeated.max.unwrap_or(u32::MAX) {
                    if count >= repeated.min && !self.repeats_again(&repeated.sub) {
                        break;
                    }
                    self.follow(&repeated.sub);
                }
            }
        }
    }

    fn repeats_again(&mut self, repeated: &Hir) -> bool {
        match repeated.kind() {
            HirKind::Class(class) => self.given.peek().is_some_and(|&next| holds(class, next) || !next.is_ascii()),
            _ => self.given.next().is_some_and(|next| !(next as u32).is_multiple_of(4)),
        }
    }
}

/// The character itself if the class holds it, or else the member that its code picks.
fn member_for(class: &Class, wanted: char) -> Option<char> {
    if holds(class, wanted) {
        return Some(wanted);
    }
    let count = members(class).take(256).count().max(1);
    members(class).nth(wanted as usize % count)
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

fn holds(class: &Class, character: char) -> bool {
    ranges(class).any(|range| range.contains(&character))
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
        let targets = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../targets");
        let folders = targets.read_dir().unwrap().map(|entry| entry.unwrap().path());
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
