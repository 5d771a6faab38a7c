//! Turns the wire encoding into version 2 of Python's `marshal` format and back, without building a value.
//!
//! Python reads and writes that format in C. Only the basic types and plain data under `any` can cross in it.
#![allow(clippy::wildcard_enum_match_arm, reason = "a type that isn't named here must not cross")]

use std::iter::repeat_n;

use num_bigint::{BigInt, Sign};

use super::wire::{put_count, put_text, take_array, take_bytes, take_count, take_flag};
use super::{MAX_DEPTH, Type, Value, described, tag};

/// The byte that starts each kind of value.
mod code {
    pub const END: u8 = b'0';
    pub const NONE: u8 = b'N';
    pub const FALSE: u8 = b'F';
    pub const TRUE: u8 = b'T';
    pub const INT: u8 = b'i';
    pub const LONG: u8 = b'l';
    pub const FLOAT: u8 = b'g';
    pub const COMPLEX: u8 = b'y';
    pub const BYTES: u8 = b's';
    pub const TEXT: u8 = b'u';
    pub const TUPLE: u8 = b'(';
    pub const LIST: u8 = b'[';
    pub const DICT: u8 = b'{';
    pub const SET: u8 = b'<';
    pub const FROZEN_SET: u8 = b'>';
}

/// A long integer is a signed count of digits of this many bits, the lowest first.
const DIGIT_BITS: usize = 15;
/// The typed driver takes an object's address out of a text, so such a text is left to it.
const ADDRESS_MARK: &str = " at 0x";

/// Appends a value of type `of`. Panics unless `wire` holds one that can cross.
pub fn from_wire(mut wire: &[u8], of: &Type, out: &mut Vec<u8>) {
    put_typed(&mut wire, of, out).expect("inputs are checked before they are run");
}

/// Appends the wire encoding. Returns `None` unless `marshalled` is exactly one value of type `of`.
pub fn to_wire(mut marshalled: &[u8], of: &Type, out: &mut Vec<u8>) -> Option<()> {
    take_typed(&mut marshalled, of, out)?;
    marshalled.is_empty().then_some(())
}

fn put_typed(wire: &mut &[u8], of: &Type, out: &mut Vec<u8>) -> Option<()> {
    match of {
        Type::Bool => out.push(if take_flag(wire)? { code::TRUE } else { code::FALSE }),
        Type::Int => put_int(i64::from_le_bytes(take_array(wire)?), out),
        Type::Float => put_coded(code::FLOAT, &take_array::<8>(wire)?, out),
        Type::String => put_counted(code::TEXT, take_bytes(wire)?, out),
        Type::Option(content) if take_flag(wire)? => put_typed(wire, content, out)?,
        Type::Option(_) => out.push(code::NONE),
        Type::List(item_type) => {
            let count = take_count(wire)?;
            put_head(code::LIST, count, out);
            (0..count).try_for_each(|_| put_typed(wire, item_type, out))?;
        }
        Type::Tuple(fields) => {
            put_head(code::TUPLE, fields.len(), out);
            fields.iter().try_for_each(|field| put_typed(wire, field, out))?;
        }
        Type::Map(key_type, item_type) => {
            out.push(code::DICT);
            for _ in 0..take_count(wire)? {
                put_typed(wire, key_type, out)?;
                put_typed(wire, item_type, out)?;
            }
            out.push(code::END);
        }
        Type::Any => put_described(wire, out)?,
        _ => return None,
    }
    Some(())
}

fn put_described(wire: &mut &[u8], out: &mut Vec<u8>) -> Option<()> {
    let [found] = take_array(wire)?;
    match found {
        tag::NULL => out.push(code::NONE),
        tag::FALSE => out.push(code::FALSE),
        tag::TRUE => out.push(code::TRUE),
        tag::INT => put_typed(wire, &Type::Int, out)?,
        tag::BIG_INT => put_long(&BigInt::parse_bytes(take_bytes(wire)?, 16)?, out),
        tag::FLOAT => put_typed(wire, &Type::Float, out)?,
        tag::COMPLEX => put_coded(code::COMPLEX, &take_array::<16>(wire)?, out),
        tag::STRING => put_typed(wire, &Type::String, out)?,
        tag::BYTES => put_counted(code::BYTES, take_bytes(wire)?, out),
        tag::LIST => put_described_items(code::LIST, wire, out)?,
        tag::TUPLE => put_described_items(code::TUPLE, wire, out)?,
        tag::SET => put_described_items(code::SET, wire, out)?,
        tag::MAP => {
            out.push(code::DICT);
            (0..2 * take_count(wire)?).try_for_each(|_| put_described(wire, out))?;
            out.push(code::END);
        }
        _ => return None,
    }
    Some(())
}

fn put_described_items(code: u8, wire: &mut &[u8], out: &mut Vec<u8>) -> Option<()> {
    let count = take_count(wire)?;
    put_head(code, count, out);
    (0..count).try_for_each(|_| put_described(wire, out))
}

fn put_int(number: i64, out: &mut Vec<u8>) {
    if let Ok(small) = i32::try_from(number) {
        return put_coded(code::INT, &small.to_le_bytes(), out);
    }
    let magnitude = number.unsigned_abs();
    let count = (magnitude.ilog2() as usize + 1).div_ceil(DIGIT_BITS);
    put_long_head(count, number < 0, out);
    for position in 0..count {
        let digit = (magnitude >> (DIGIT_BITS * position)) % (1 << DIGIT_BITS);
        out.extend((digit as u16).to_le_bytes());
    }
}

fn put_long(number: &BigInt, out: &mut Vec<u8>) {
    let (sign, bits) = number.to_radix_le(2);
    put_long_head(bits.len().div_ceil(DIGIT_BITS), sign == Sign::Minus, out);
    for digit_bits in bits.chunks(DIGIT_BITS) {
        let digit = digit_bits.iter().rfold(0, |digit, &bit| 2 * digit + u16::from(bit));
        out.extend(digit.to_le_bytes());
    }
}

fn put_long_head(digits: usize, is_negative: bool, out: &mut Vec<u8>) {
    let count = if is_negative { -(digits as i32) } else { digits as i32 };
    put_coded(code::LONG, &count.to_le_bytes(), out);
}

fn put_coded(code: u8, bytes: &[u8], out: &mut Vec<u8>) {
    out.push(code);
    out.extend_from_slice(bytes);
}

fn put_head(code: u8, count: usize, out: &mut Vec<u8>) {
    out.push(code);
    put_count(count, out);
}

fn put_counted(code: u8, bytes: &[u8], out: &mut Vec<u8>) {
    put_head(code, bytes.len(), out);
    out.extend_from_slice(bytes);
}

/// As in the typed driver, a tuple may stand for a list and the other way round, and an integer for a float.
fn take_typed(bytes: &mut &[u8], of: &Type, out: &mut Vec<u8>) -> Option<()> {
    match of {
        Type::Any => return take_described(bytes, MAX_DEPTH, out),
        Type::Option(content) if bytes.first() != Some(&code::NONE) => {
            out.push(1);
            return take_typed(bytes, content, out);
        }
        _ => {}
    }
    let [found] = take_array(bytes)?;
    match (of, found) {
        (Type::Option(_), code::NONE) | (Type::Bool, code::FALSE) => out.push(0),
        (Type::Bool, code::TRUE) => out.push(1),
        (Type::Int, code::INT | code::LONG) => out.extend(take_int(found, bytes)?.to_le_bytes()),
        (Type::Float, code::INT | code::LONG) => out.extend((take_int(found, bytes)? as f64).to_le_bytes()),
        (Type::Float, code::FLOAT) => out.extend(take_array::<8>(bytes)?),
        (Type::String, code::TEXT) => {
            let text = str::from_utf8(take_bytes(bytes)?).ok()?;
            if text.contains(ADDRESS_MARK) {
                return None;
            }
            put_text(text, out);
        }
        (Type::List(item_type), code::LIST | code::TUPLE) => {
            let count = take_count(bytes)?;
            put_count(count, out);
            (0..count).try_for_each(|_| take_typed(bytes, item_type, out))?;
        }
        (Type::Tuple(fields), code::LIST | code::TUPLE) if take_count(bytes)? == fields.len() => {
            fields.iter().try_for_each(|field| take_typed(bytes, field, out))?;
        }
        (Type::Map(key_type, item_type), code::DICT) => take_entries(bytes, out, |bytes, out| {
            take_typed(bytes, key_type, out)?;
            take_typed(bytes, item_type, out)
        })?,
        _ => return None,
    }
    Some(())
}

fn take_described(bytes: &mut &[u8], levels: usize, out: &mut Vec<u8>) -> Option<()> {
    let levels = levels.checked_sub(1)?;
    let take_items = |tag: u8, bytes: &mut &[u8], out: &mut Vec<u8>| {
        let count = take_count(bytes)?;
        put_head(tag, count, out);
        (0..count).try_for_each(|_| take_described(bytes, levels, out))
    };
    let [found] = take_array(bytes)?;
    match found {
        code::NONE => out.push(tag::NULL),
        code::FALSE => out.push(tag::FALSE),
        code::TRUE => out.push(tag::TRUE),
        code::INT => put_coded(tag::INT, &take_int(found, bytes)?.to_le_bytes(), out),
        code::LONG => described::put(&take_long(bytes)?, out),
        code::FLOAT => put_coded(tag::FLOAT, &take_array::<8>(bytes)?, out),
        code::COMPLEX => put_coded(tag::COMPLEX, &take_array::<16>(bytes)?, out),
        code::BYTES => put_counted(tag::BYTES, take_bytes(bytes)?, out),
        // A lone surrogate has no UTF-8.
        code::TEXT => put_counted(tag::STRING, String::from_utf8_lossy(take_bytes(bytes)?).as_bytes(), out),
        code::LIST => take_items(tag::LIST, bytes, out)?,
        code::TUPLE => take_items(tag::TUPLE, bytes, out)?,
        code::SET | code::FROZEN_SET => take_items(tag::SET, bytes, out)?,
        code::DICT => {
            out.push(tag::MAP);
            take_entries(bytes, out, |bytes, out| (0..2).try_for_each(|_| take_described(bytes, levels, out)))?;
        }
        _ => return None,
    }
    Some(())
}

/// A marshalled dict has a mark at its end, where ours has a count at its start.
fn take_entries(
    bytes: &mut &[u8],
    out: &mut Vec<u8>,
    take_entry: impl Fn(&mut &[u8], &mut Vec<u8>) -> Option<()>,
) -> Option<()> {
    let count_start = out.len();
    out.extend(repeat_n(0, size_of::<u32>()));
    let mut count: u32 = 0;
    while *bytes.first()? != code::END {
        take_entry(bytes, out)?;
        count += 1;
    }
    bytes.split_off_first();
    out[count_start..][..size_of::<u32>()].copy_from_slice(&count.to_le_bytes());
    Some(())
}

/// Returns `None` for an integer that needs more than 64 bits.
fn take_int(found: u8, bytes: &mut &[u8]) -> Option<i64> {
    if found == code::INT {
        return Some(i32::from_le_bytes(take_array(bytes)?).into());
    }
    if let Value::Int(number) = take_long(bytes)? { Some(number) } else { None }
}

fn take_long(bytes: &mut &[u8]) -> Option<Value> {
    let signed_count = i32::from_le_bytes(take_array(bytes)?);
    let (digits, _) = bytes.split_off(..2 * signed_count.unsigned_abs() as usize)?.as_chunks();
    let digits = digits.iter().map(|digit| u16::from_le_bytes(*digit));
    // Nearly all fit in 64 bits, and need no allocation.
    if digits.len() * DIGIT_BITS < 64 {
        let magnitude = digits.rfold(0, |sum, digit| (sum << DIGIT_BITS) + i64::from(digit));
        return Some(Value::Int(i64::from(signed_count.signum()) * magnitude));
    }
    let bits_of = |digit: u16| (0..DIGIT_BITS).map(move |bit| (digit >> bit & 1) as u8);
    let bits: Vec<u8> = digits.flat_map(bits_of).collect();
    let sign = if signed_count < 0 { Sign::Minus } else { Sign::Plus };
    Some(Value::integer(BigInt::from_radix_le(sign, &bits, 2)?))
}

#[cfg(test)]
#[path = "marshal_tests.rs"]
mod tests;
