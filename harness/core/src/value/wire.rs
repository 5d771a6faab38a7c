//! The bytes that cross into and out of a version. Each driver holds the other half.
//!
//! Numbers take 8 little-endian bytes, and a bool or an option's tag takes one. Strings, lists and
//! maps start with a 4-byte count. A tuple is its fields, one after another.

use std::collections::BTreeMap;
use std::iter::repeat_n;

use super::{Type, Value};

/// Panics if `value` is not of type `of`.
pub fn encode(value: &Value, of: &Type) -> Vec<u8> {
    let mut bytes = Vec::new();
    put(value, of, &mut bytes);
    bytes
}

/// `None` unless `bytes` are exactly one value of type `of`. A version may send anything.
pub fn decode(mut bytes: &[u8], of: &Type) -> Option<Value> {
    let value = take(&mut bytes, of)?;
    bytes.is_empty().then_some(value)
}

/// Whether [`decode`] would give a value, without building it.
pub fn is_of(mut bytes: &[u8], of: &Type) -> bool {
    skip(&mut bytes, of).is_some() && bytes.is_empty()
}

fn skip(bytes: &mut &[u8], of: &Type) -> Option<()> {
    match of {
        Type::Int | Type::Float => take_array::<8>(bytes).map(drop),
        Type::List(item) => (0..take_count(bytes)?).try_for_each(|_| skip(bytes, item)),
        Type::Tuple(fields) => fields.iter().try_for_each(|field| skip(bytes, field)),
        _ => take(bytes, of).map(drop),
    }
}

fn put(value: &Value, of: &Type, out: &mut Vec<u8>) {
    match (of, value) {
        (Type::Option(_), Value::Null) => out.push(0),
        (Type::Option(content), _) => {
            out.push(1);
            put(value, content, out);
        }
        (Type::Bool, Value::Bool(flag)) => out.push(u8::from(*flag)),
        (Type::Int, Value::Int(number)) => out.extend(number.to_le_bytes()),
        (Type::Float, Value::Float(number)) => out.extend(number.0.to_le_bytes()),
        (Type::String, Value::String(text)) => put_text(text, out),
        (Type::List(item), Value::List(items)) => {
            put_count(items.len(), out);
            items.iter().for_each(|value| put(value, item, out));
        }
        (Type::Tuple(fields), Value::List(items)) if fields.len() == items.len() => {
            items.iter().zip(fields).for_each(|(value, field)| put(value, field, out));
        }
        (Type::Map(item), Value::Map(entries)) => {
            put_count(entries.len(), out);
            for (key, value) in entries {
                put_text(key, out);
                put(value, item, out);
            }
        }
        _ => panic!("{value} is not of type {of}"),
    }
}

fn put_count(count: usize, out: &mut Vec<u8>) {
    out.extend(u32::try_from(count).expect("sizes are bounded when a target is loaded").to_le_bytes());
}

fn put_text(text: &str, out: &mut Vec<u8>) {
    put_count(text.len(), out);
    out.extend(text.as_bytes());
}

fn take(bytes: &mut &[u8], of: &Type) -> Option<Value> {
    Some(match of {
        Type::Bool => Value::Bool(take_flag(bytes)?),
        Type::Int => Value::Int(i64::from_le_bytes(take_array(bytes)?)),
        Type::Float => Value::float(f64::from_le_bytes(take_array(bytes)?)),
        Type::String => Value::String(take_text(bytes)?),
        Type::Option(content) if take_flag(bytes)? => take(bytes, content)?,
        Type::Option(_) => Value::Null,
        Type::List(item) => take_list(repeat_n(&**item, take_count(bytes)?), bytes)?,
        Type::Tuple(fields) => take_list(fields.iter(), bytes)?,
        Type::Map(item) => {
            let count = take_count(bytes)?;
            let entries = (0..count).map(|_| Some((take_text(bytes)?, take(bytes, item)?)));
            let entries: BTreeMap<_, _> = entries.collect::<Option<_>>()?;
            (entries.len() == count).then_some(Value::Map(entries))?
        }
    })
}

fn take_list<'a>(types: impl ExactSizeIterator<Item = &'a Type>, bytes: &mut &[u8]) -> Option<Value> {
    // A version may claim any count.
    let mut items = Vec::with_capacity(types.len().min(1024));
    for of in types {
        items.push(take(bytes, of)?);
    }
    Some(Value::List(items))
}

fn take_array<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

fn take_flag(bytes: &mut &[u8]) -> Option<bool> {
    let [byte] = take_array(bytes)?;
    (byte <= 1).then_some(byte == 1)
}

fn take_count(bytes: &mut &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(take_array(bytes)?) as usize)
}

fn take_text(bytes: &mut &[u8]) -> Option<String> {
    let length = take_count(bytes)?;
    String::from_utf8(bytes.split_off(..length)?.to_vec()).ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(nxlab_testing::seeded(20_000))]

        #[test]
        fn checking_a_type_agrees_with_decoding(
            of in prop::sample::select(vec!["list<bool>", "tuple<option<bool>, string>", "list<list<int>>", "map<bool>"]),
            bytes in prop::collection::vec(prop::sample::select(vec![0, 0, 0, 0, 0, 1, 1, 2, 255]), 0..10),
        ) {
            let of: Type = of.parse().unwrap();
            prop_assert_eq!(is_of(&bytes, &of), decode(&bytes, &of).is_some());
        }
    }
}
