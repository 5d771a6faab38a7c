//! Turns the fuzzer's bytes into inputs within a domain, and inputs into bytes.
//!
//! Numbers and text that are valid stand for themselves. libFuzzer gets past a comparison by finding one operand
//! among the bytes and writing the other over it, which works only if the bytes are the value.

use std::ops::RangeInclusive;

use arbitrary::Unstructured;
use itertools::Itertools;
use num_bigint::BigInt;
use nxlab_core::problem::{DEFAULT_FLOATS, Domain, Lengths, Pattern};
use nxlab_core::value::{Float, KeyOrder, Value};

use super::matching_text::matching_text;
use crate::battery::wrapped_into;

/// This holds every 32-bit constant, signed or not.
const UNBOUNDED_INTS: RangeInclusive<i64> = -(1 << 32)..=(1 << 32) - 1;
const UNBOUNDED_LENGTHS: RangeInclusive<usize> = 0..=32;
const BIG_INT_BYTES: RangeInclusive<usize> = 1..=128;
/// No UTF-8 holds this byte.
const END_OF_TEXT: u8 = 0xff;

/// Returns `None` where the bytes make nothing within the bounds, such as a map with too few different keys.
pub fn decode(bytes: &[u8], domain: &Domain) -> Option<Value> {
    take(&mut Unstructured::new(bytes), domain).ok().filter(|input| domain.check(input).is_ok())
}

/// The inverse of [`decode`], for the values that it can give.
pub fn encode(value: &Value, domain: &Domain) -> Vec<u8> {
    let choice = |position: Option<usize>| vec![position.unwrap_or_default() as u8];
    match (domain, value) {
        (Domain::Option(_), Value::Null) | (Domain::Omissible(_), Value::Omitted) => vec![0],
        (Domain::Option(content) | Domain::Omissible(content), _) => [vec![1], encode(value, content)].concat(),
        (Domain::Contained(_, inner), _) => encode(value, inner),
        (Domain::Any, _) => encode(value, Domain::drawn_for_any()),
        (Domain::Union(choices), _) => match Domain::choice_of(choices, value) {
            Some(position) => [choice(Some(position)), encode(value, &choices[position])].concat(),
            // A written value of `any` may be deeper than any that is drawn.
            None => Vec::new(),
        },
        (Domain::Literal(values), _) => choice(values.iter().position(|literal| literal == value)),
        (Domain::Enum(of), Value::Member(name)) => choice(of.members.iter().position(|member| member == name)),
        (Domain::BigInt(_), _) => {
            let bytes = value.as_integer().unwrap_or_default().to_signed_bytes_le();
            join(bytes.into_iter().map(|byte| vec![byte]), &Some(BIG_INT_BYTES))
        }
        (_, Value::Bool(flag)) => vec![u8::from(*flag)],
        (_, Value::Int(number)) => number.to_le_bytes().into(),
        (_, Value::Float(Float(number))) => number.to_le_bytes().into(),
        (_, Value::Complex(real, imaginary)) => [real.0.to_le_bytes(), imaginary.0.to_le_bytes()].concat(),
        (_, Value::String(text)) => text.bytes().chain([END_OF_TEXT]).collect(),
        (_, Value::Bytes(bytes)) => [&(bytes.len() as u16).to_le_bytes(), bytes.as_slice()].concat(),
        (Domain::Tuple(fields), _) => {
            value.parts().into_iter().zip(fields).flat_map(|(item, of)| encode(item, of)).collect()
        }
        (Domain::List(of, lengths) | Domain::Set(of, lengths), _) => {
            join(value.parts().into_iter().map(|item| encode(item, of)), lengths)
        }
        (Domain::Map { key: of_keys, item: of, lengths }, Value::Map(entries)) => {
            join(entries.iter().map(|(key, item)| [encode(key, of_keys), encode(item, of)].concat()), lengths)
        }
        (Domain::Record(declared), Value::Record(record)) => {
            let field = |name| record.fields.get(name).unwrap_or(&Value::Omitted);
            declared.fields.iter().flat_map(|(name, of)| encode(field(name), of)).collect()
        }
        _ => unreachable!("inputs are checked against their types"),
    }
}

fn take(data: &mut Unstructured, domain: &Domain) -> arbitrary::Result<Value> {
    Ok(match domain {
        Domain::Bool => Value::Bool(data.arbitrary()?),
        Domain::Int(range) => Value::Int(fold_int(data.arbitrary()?, range.clone().unwrap_or(UNBOUNDED_INTS))),
        Domain::BigInt(range) => {
            let number = BigInt::from_signed_bytes_le(&take_many(data, &Some(BIG_INT_BYTES), |data| data.arbitrary())?);
            Value::integer(match range {
                Some(range) => wrapped_into(range, number),
                None => number,
            })
        }
        Domain::Float(range) => Value::Float(take_float(data, range)?),
        Domain::Complex(range) => Value::Complex(take_float(data, range)?, take_float(data, range)?),
        Domain::String(pattern, lengths) => Value::String(take_text(data, pattern, lengths)?),
        Domain::Bytes(lengths) => Value::Bytes(take_bytes(data, lengths)?),
        Domain::Literal(values) if values.is_empty() => Value::Omitted,
        Domain::Literal(values) => take_choice(data, values)?.clone(),
        Domain::Enum(of) => Value::Member(take_choice(data, &of.members)?.clone()),
        Domain::Any => take(data, Domain::drawn_for_any())?,
        Domain::Union(choices) => {
            let choice = take_choice(data, choices)?;
            take(data, choice)?.as_choice(&choice.type_of())
        }
        Domain::Option(content) | Domain::Omissible(content) if data.arbitrary()? => take(data, content)?,
        Domain::Option(_) => Value::Null,
        Domain::Omissible(_) => Value::Omitted,
        Domain::Contained(_, inner) => take(data, inner)?,
        Domain::Tuple(fields) => Value::List(fields.iter().map(|field| take(data, field)).try_collect()?),
        Domain::Record(record) => {
            let fields: Vec<Value> = record.parts().map(|field| take(data, field)).try_collect()?;
            record.with_fields(fields).into_value()
        }
        Domain::List(item, lengths) => Value::List(take_many(data, lengths, |data| take(data, item))?),
        Domain::Set(item, lengths) => {
            Value::Set(take_many(data, lengths, |data| take(data, item))?).tidy(KeyOrder::Sorted)
        }
        Domain::Map { key, item, lengths } => {
            Value::Map(take_many(data, lengths, |data| Ok((take(data, key)?, take(data, item)?)))?)
                .tidy(KeyOrder::Sorted)
        }
    })
}

fn take_choice<'a, T>(data: &mut Unstructured, choices: &'a [T]) -> arbitrary::Result<&'a T> {
    Ok(&choices[usize::from(data.arbitrary::<u8>()?) % choices.len()])
}

fn take_float(data: &mut Unstructured, range: &Option<RangeInclusive<f64>>) -> arbitrary::Result<Float> {
    Ok(Float(fold_float(data.arbitrary()?, range.clone().unwrap_or(DEFAULT_FLOATS))))
}

/// The bytes follow their count, and stand together so that the fuzzer can write a constant over them.
fn take_bytes(data: &mut Unstructured, lengths: &Lengths) -> arbitrary::Result<Vec<u8>> {
    let (min, max) = lengths.clone().unwrap_or(UNBOUNDED_LENGTHS).into_inner();
    let mut bytes = vec![0; fold_int(data.arbitrary::<u16>()?.into(), min as i64..=max as i64) as usize];
    data.fill_buffer(&mut bytes)?;
    Ok(bytes)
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

fn take_text(data: &mut Unstructured, pattern: &Option<Pattern>, lengths: &Lengths) -> arbitrary::Result<String> {
    let rest = data.peek_bytes(data.len()).unwrap_or_default();
    let length = rest.iter().position(|&byte| byte == END_OF_TEXT).unwrap_or(rest.len());
    let bytes = &data.bytes(rest.len().min(length + 1))?[..length];
    let chunks = bytes.utf8_chunks();
    let chars =
        chunks.flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(|&byte| char::from(byte))));
    let default_lengths = if pattern.is_some() { 0..=usize::MAX } else { UNBOUNDED_LENGTHS };
    let (min, max) = lengths.clone().unwrap_or(default_lengths).into_inner();
    let written: String = chars.take(max).pad_using(min, |_| 'a').collect();
    match pattern {
        Some(pattern) if !pattern.matches(&written) => Ok(matching_text(&pattern.syntax, &written)),
        _ => Ok(written),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use proptest::prelude::*;

    use super::*;
    use crate::battery::draw;
    use crate::battery::tests::for_drawn_inputs;
    use nxlab_core::problem::Problem;
    use nxlab_core::value::Type;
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
    fn so_does_one_of_every_other_type() {
        for_drawn_inputs(|input, domain| {
            // The bytes for `any` know only the shapes that are drawn for it alone.
            if !domain.type_of().holds(&|part| *part == Type::Any) {
                assert_eq!(decode(&encode(input, domain), domain).as_ref(), Some(input));
            }
        });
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
