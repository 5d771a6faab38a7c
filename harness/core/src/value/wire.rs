//! The bytes that cross into and out of a version. Each driver holds the other half.
//!
//! Numbers take 8 little-endian bytes, and a bool or an option's tag takes one. Strings, lists and
//! maps start with a 4-byte count. A tuple is its fields, one after another. A value of any other type is
//! [`described`], and the lab rewrites it for the driver.

use std::iter::repeat_n;

use super::{KeyOrder, Type, Value, described};

/// A version may claim any count, so no more room than this is reserved before the items are read.
const MAX_RESERVED_ITEMS: usize = 1024;

/// Matches the types that have no typed encoding.
macro_rules! described_types {
    () => {
        Type::BigInt
            | Type::Complex
            | Type::Bytes
            | Type::Literal(_)
            | Type::Enum(_)
            | Type::Any
            | Type::Set(_)
            | Type::Record(_)
            | Type::Union(_)
            | Type::Contained(..)
            | Type::Omissible(_)
    };
}

/// Panics if `value` is not of type `of`.
pub fn encode(value: &Value, of: &Type) -> Vec<u8> {
    let mut bytes = Vec::new();
    put(value, of, &mut bytes);
    bytes
}

/// Returns `None` unless `bytes` are exactly one value of type `of`. A version may send anything.
pub fn decode(bytes: &[u8], of: &Type) -> Option<Value> {
    decode_in(KeyOrder::Sorted, bytes, of)
}

/// Works like [`decode`], with the keys of each `map<T>` in this order.
pub fn decode_in(order: KeyOrder, mut bytes: &[u8], of: &Type) -> Option<Value> {
    let value = take(&mut bytes, of, order)?;
    if bytes.is_empty() { Some(value) } else { None }
}

/// Whether [`decode`] would give a value, without building it.
pub fn is_of(mut bytes: &[u8], of: &Type) -> bool {
    skip(&mut bytes, of).is_some() && bytes.is_empty()
}

/// Moves past one value, or returns `None` where [`take`] would.
fn skip(bytes: &mut &[u8], of: &Type) -> Option<()> {
    match of {
        Type::Int | Type::Float => {
            take_array::<8>(bytes)?;
        }
        Type::List(item_type) => {
            for _ in 0..take_count(bytes)? {
                skip(bytes, item_type)?;
            }
        }
        Type::Tuple(fields) => {
            for field in fields {
                skip(bytes, field)?;
            }
        }
        Type::Bool | Type::String | Type::Option(_) | Type::Map(..) | described_types!() => {
            take(bytes, of, KeyOrder::Sorted)?;
        }
    }
    Some(())
}

fn put(value: &Value, of: &Type, out: &mut Vec<u8>) {
    match of {
        Type::Bool => {
            let Value::Bool(flag) = value else { wrong_type(value, of) };
            out.push(u8::from(*flag));
        }
        Type::Int => {
            let Value::Int(number) = value else { wrong_type(value, of) };
            out.extend(number.to_le_bytes());
        }
        Type::Float => {
            let Value::Float(number) = value else { wrong_type(value, of) };
            out.extend(number.0.to_le_bytes());
        }
        Type::String => {
            let Value::String(text) = value else { wrong_type(value, of) };
            put_text(text, out);
        }
        Type::Option(_) if matches!(value, Value::Null) => out.push(0),
        Type::Option(content) => {
            out.push(1);
            put(value, content, out);
        }
        Type::List(item_type) => {
            let Value::List(items) = value else { wrong_type(value, of) };
            put_count(items.len(), out);
            for item in items {
                put(item, item_type, out);
            }
        }
        Type::Tuple(fields) => {
            let Some(items) = value.as_sequence() else { wrong_type(value, of) };
            if items.len() != fields.len() {
                wrong_type(value, of);
            }
            for (item, field) in items.iter().zip(fields) {
                put(item, field, out);
            }
        }
        Type::Map(key_type, item_type) => {
            let Value::Map(entries) = value else { wrong_type(value, of) };
            put_count(entries.len(), out);
            for (key, item) in entries {
                put(key, key_type, out);
                put(item, item_type, out);
            }
        }
        described_types!() => described::put(value, out),
    }
}

#[cold]
fn wrong_type(value: &Value, of: &Type) -> ! {
    panic!("{value} is not of type {of}")
}

pub(super) fn put_count(count: usize, out: &mut Vec<u8>) {
    let count = u32::try_from(count).expect("sizes are bounded when a target is loaded");
    out.extend(count.to_le_bytes());
}

pub(super) fn put_text(text: &str, out: &mut Vec<u8>) {
    put_count(text.len(), out);
    out.extend(text.as_bytes());
}

/// Reads one value from the front of `bytes`, and moves past it.
fn take(bytes: &mut &[u8], of: &Type, order: KeyOrder) -> Option<Value> {
    match of {
        Type::Bool => Some(Value::Bool(take_flag(bytes)?)),
        Type::Int => Some(Value::Int(i64::from_le_bytes(take_array(bytes)?))),
        Type::Float => Some(Value::float(f64::from_le_bytes(take_array(bytes)?))),
        Type::String => Some(Value::String(take_text(bytes)?)),
        Type::Option(content) => {
            let is_present = take_flag(bytes)?;
            if is_present { take(bytes, content, order) } else { Some(Value::Null) }
        }
        Type::List(item_type) => {
            let count = take_count(bytes)?;
            take_list(bytes, repeat_n(&**item_type, count), order)
        }
        Type::Tuple(fields) => take_list(bytes, fields.iter(), order),
        Type::Map(key_type, item_type) => take_map(bytes, key_type, item_type, order),
        described_types!() => described::take(bytes).filter(|value| value.is_of(of)),
    }
}

fn take_list<'a>(bytes: &mut &[u8], types: impl ExactSizeIterator<Item = &'a Type>, order: KeyOrder) -> Option<Value> {
    let mut items = Vec::with_capacity(types.len().min(MAX_RESERVED_ITEMS));
    for of in types {
        items.push(take(bytes, of, order)?);
    }
    Some(Value::List(items))
}

/// Sorting refuses a string key that is repeated.
fn take_map(bytes: &mut &[u8], key_type: &Type, item_type: &Type, order: KeyOrder) -> Option<Value> {
    let mut entries = Vec::new();
    for _ in 0..take_count(bytes)? {
        entries.push((take(bytes, key_type, order)?, take(bytes, item_type, order)?));
    }
    if *key_type == Type::String && order == KeyOrder::Sorted {
        entries.sort_unstable();
        if entries.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return None;
        }
    }
    Some(Value::Map(entries))
}

pub(super) fn take_array<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

pub(super) fn take_flag(bytes: &mut &[u8]) -> Option<bool> {
    match take_array(bytes)? {
        [0] => Some(false),
        [1] => Some(true),
        _ => None,
    }
}

pub(super) fn take_count(bytes: &mut &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(take_array(bytes)?) as usize)
}

pub(super) fn take_bytes<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take_count(bytes)?;
    bytes.split_off(..length)
}

pub(super) fn take_text(bytes: &mut &[u8]) -> Option<String> {
    String::from_utf8(take_bytes(bytes)?.to_vec()).ok()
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
