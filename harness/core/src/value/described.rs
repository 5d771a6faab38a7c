//! The encoding in which a value describes itself: a tag, and then its content. Each driver holds the other half.
//!
//! Numbers, strings and counts are as in [`super::wire`]. A big integer is the string of its hexadecimal digits.

use std::collections::BTreeMap;

use num_bigint::BigInt;

use super::wire::{put_count, put_text, take_array, take_bytes, take_count, take_flag, take_text};
use super::{Container, Effects, Exception, Float, MAX_DEPTH, Type, Value, tag};
use crate::text::word;

/// This is the source of the tags, for the Rust driver to compile.
pub const TAGS_SOURCE: &str = include_str!("tag.rs");
/// An answer puts a level or two of its own round the result.
const MAX_LEVELS: usize = MAX_DEPTH + 3;

pub fn put(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Null => out.push(tag::NULL),
        Value::Bool(flag) => out.push(if *flag { tag::TRUE } else { tag::FALSE }),
        Value::Int(number) => {
            out.push(tag::INT);
            out.extend(number.to_le_bytes());
        }
        Value::BigInt(number) => put_big_int(number, out),
        Value::Float(Float(number)) => {
            out.push(tag::FLOAT);
            out.extend(number.to_le_bytes());
        }
        Value::Complex(Float(real), Float(imaginary)) => {
            out.push(tag::COMPLEX);
            out.extend(real.to_le_bytes());
            out.extend(imaginary.to_le_bytes());
        }
        Value::String(text) => put_texts(tag::STRING, &[text], out),
        Value::Bytes(bytes) => {
            put_head(tag::BYTES, bytes.len(), out);
            out.extend(bytes);
        }
        Value::List(items) => put_items(tag::LIST, items, out),
        Value::Tuple(items) => put_items(tag::TUPLE, items, out),
        Value::Set(items) => put_items(tag::SET, items, out),
        Value::Iterator { items, is_cut } => {
            put_items(tag::ITERATOR, items, out);
            out.push(u8::from(*is_cut));
        }
        Value::Map(entries) => {
            put_head(tag::MAP, entries.len(), out);
            for (key, item) in entries {
                put(key, out);
                put(item, out);
            }
        }
        Value::Record(record) => {
            put_texts(tag::RECORD, &[&record.name], out);
            put_fields(&record.fields, out);
        }
        Value::Member(member) => put_texts(tag::MEMBER, &["", member], out),
        Value::Omitted => out.push(tag::OMITTED),
        Value::Raised(raised) => put_texts(tag::RAISED, &[&raised.language, &raised.class, &raised.message], out),
        Value::WithEffects(effects) => {
            out.push(tag::WITH_EFFECTS);
            put(&effects.result, out);
            put_fields(&effects.arguments, out);
        }
    }
}

/// Writes an argument with all that a driver needs in order to build it as its type says.
pub fn put_argument(value: &Value, of: &Type, out: &mut Vec<u8>) {
    let mut put_each = |tag: u8, items: &[Value], types: &[Type]| {
        put_head(tag, items.len(), out);
        for (item, item_type) in items.iter().zip(types.iter().cycle()) {
            put_argument(item, item_type, out);
        }
    };
    match (of, value) {
        (_, Value::Null | Value::Omitted) => put(value, out),
        (Type::Option(content) | Type::Omissible(content), _) => put_argument(value, content, out),
        (Type::Union(choices), _) => match Type::choice_of(choices, value) {
            Some(choice) => put_argument(value, &choices[choice], out),
            None => put(value, out),
        },
        (Type::Contained(container, inner), _) => {
            put_texts(tag::CONTAINED, &[&word(container)], out);
            put_argument(value, inner, out);
        }
        (Type::BigInt, Value::Int(number)) => put_big_int(&BigInt::from(*number), out),
        (Type::Enum(of), Value::Member(member)) => put_texts(tag::MEMBER, &[&of.name, member], out),
        (Type::Tuple(fields), Value::List(items) | Value::Tuple(items)) => put_each(tag::TUPLE, items, fields),
        (Type::List(item_type), Value::List(items) | Value::Tuple(items)) => {
            put_each(tag::LIST, items, std::slice::from_ref(item_type));
        }
        (Type::Set(item_type), Value::Set(items)) => put_each(tag::SET, items, std::slice::from_ref(item_type)),
        (Type::Map(key_type, item_type), Value::Map(entries)) => {
            if !key_type.is_text() {
                put_texts(tag::CONTAINED, &[&word(Container::Map)], out);
            }
            put_head(tag::MAP, entries.len(), out);
            for (key, item) in entries {
                put_argument(key, key_type, out);
                put_argument(item, item_type, out);
            }
        }
        (Type::Record(declared), Value::Record(record)) => {
            put_texts(tag::RECORD, &[&declared.name], out);
            put_count(record.fields.len(), out);
            for (name, field_type) in &declared.fields {
                if let Some(field) = record.fields.get(name) {
                    put_text(name, out);
                    put_argument(field, field_type, out);
                }
            }
        }
        _ => put(value, out),
    }
}

fn put_head(tag: u8, count: usize, out: &mut Vec<u8>) {
    out.push(tag);
    put_count(count, out);
}

fn put_texts(tag: u8, texts: &[&str], out: &mut Vec<u8>) {
    out.push(tag);
    for text in texts {
        put_text(text, out);
    }
}

fn put_big_int(number: &BigInt, out: &mut Vec<u8>) {
    put_texts(tag::BIG_INT, &[&number.to_str_radix(16)], out);
}

fn put_items(tag: u8, items: &[Value], out: &mut Vec<u8>) {
    put_head(tag, items.len(), out);
    for item in items {
        put(item, out);
    }
}

fn put_fields(fields: &BTreeMap<String, Value>, out: &mut Vec<u8>) {
    put_count(fields.len(), out);
    for (name, field) in fields {
        put_text(name, out);
        put(field, out);
    }
}

/// Returns `None` unless `bytes` are exactly one value. A version may send anything.
pub fn decode(mut bytes: &[u8]) -> Option<Value> {
    let value = take(&mut bytes)?;
    if bytes.is_empty() { Some(value) } else { None }
}

/// Reads one value from the front of `bytes`, and moves past it.
pub(super) fn take(bytes: &mut &[u8]) -> Option<Value> {
    take_within(bytes, MAX_LEVELS)
}

fn take_within(bytes: &mut &[u8], levels: usize) -> Option<Value> {
    let levels = levels.checked_sub(1)?;
    let take_float = |bytes: &mut &[u8]| Some(Float(f64::from_le_bytes(take_array(bytes)?)));
    let take_part = |bytes: &mut &[u8]| take_within(bytes, levels);
    let take_field = |bytes: &mut &[u8]| Some((take_text(bytes)?, take_part(bytes)?));
    let [tag] = take_array(bytes)?;
    Some(match tag {
        tag::NULL => Value::Null,
        tag::FALSE | tag::TRUE => Value::Bool(tag == tag::TRUE),
        tag::INT => Value::Int(i64::from_le_bytes(take_array(bytes)?)),
        tag::BIG_INT => Value::integer(BigInt::parse_bytes(take_bytes(bytes)?, 16)?),
        tag::FLOAT => Value::Float(take_float(bytes)?),
        tag::COMPLEX => Value::Complex(take_float(bytes)?, take_float(bytes)?),
        tag::STRING => Value::String(take_text(bytes)?),
        tag::BYTES => Value::Bytes(take_bytes(bytes)?.to_vec()),
        tag::LIST => Value::List(take_many(bytes, take_part)?),
        tag::TUPLE => Value::Tuple(take_many(bytes, take_part)?),
        tag::SET => Value::set(take_many(bytes, take_part)?),
        tag::ITERATOR => Value::Iterator { items: take_many(bytes, take_part)?, is_cut: take_flag(bytes)? },
        tag::MAP => Value::Map(take_many(bytes, |bytes| Some((take_part(bytes)?, take_part(bytes)?)))?),
        tag::RECORD => Value::record(&take_text(bytes)?, take_many(bytes, take_field)?),
        tag::MEMBER => {
            let _enum_name = take_bytes(bytes)?;
            Value::Member(take_text(bytes)?)
        }
        tag::OMITTED => Value::Omitted,
        tag::RAISED => Value::Raised(Box::new(Exception {
            language: take_text(bytes)?,
            class: take_text(bytes)?,
            message: take_text(bytes)?,
        })),
        tag::WITH_EFFECTS => Value::WithEffects(Box::new(Effects {
            result: take_part(bytes)?,
            arguments: take_many(bytes, take_field)?,
        })),
        _ => return None,
    })
}

fn take_many<T, C: FromIterator<T>>(bytes: &mut &[u8], take_one: impl Fn(&mut &[u8]) -> Option<T>) -> Option<C> {
    (0..take_count(bytes)?).map(|_| take_one(bytes)).collect()
}
