//! The order in which values are simple.

use num_bigint::{BigInt, Sign};
use nxlab_core::value::{Float, Value};

/// The simplest comes first. Any other character comes after these, by its code.
pub(super) const PLAIN_CHARS: &str =
    "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\n\téß中😀";

/// Two big integers of one length are told apart by so many of their bits.
const LEADING_BITS: u64 = 100;

/// Fewer parts come first, and then simpler ones from the left. There is no endless descent.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct InputSize {
    parts: usize,
    ranks: Vec<u128>,
}

pub fn size(value: &Value) -> InputSize {
    let mut size = InputSize { parts: 0, ranks: Vec::new() };
    size.add_value(value);
    size
}

/// Returns the length of a string, of bytes, or of a list or a tuple.
pub(super) fn length_of(value: &Value) -> Option<usize> {
    match value {
        Value::String(text) => Some(text.chars().count()),
        Value::Bytes(bytes) => Some(bytes.len()),
        other => Some(other.as_sequence()?.len()),
    }
}

impl InputSize {
    fn add_value(&mut self, value: &Value) {
        match value {
            // A call that leaves an argument out is simpler than any that passes it.
            Value::Omitted => self.parts = self.parts.saturating_sub(1),
            Value::Null | Value::Raised(_) => {}
            Value::Bool(flag) => self.add_part(u128::from(*flag)),
            Value::Int(number) => self.add_part(rank_of_int(*number)),
            Value::Float(Float(number)) => self.add_part(rank_of_float(*number)),
            Value::BigInt(number) => self.add_part(rank_of_big_int(number)),
            Value::Complex(Float(real), Float(imaginary)) => {
                self.add_part(rank_of_float(*real));
                self.add_part(rank_of_float(*imaginary));
            }
            Value::String(text) | Value::Member(text) => self.add_text(text),
            Value::Bytes(bytes) => {
                self.add_part(0);
                bytes.iter().for_each(|&byte| self.add_part(byte.into()));
            }
            Value::List(_)
            | Value::Tuple(_)
            | Value::Set(_)
            | Value::Record(_)
            | Value::Iterator { .. }
            | Value::WithEffects(_) => {
                self.add_part(0);
                for item in value.parts() {
                    // A null has no part of its own, but a list of them must still shrink.
                    self.add_part(0);
                    self.add_value(item);
                }
            }
            Value::Map(entries) => {
                self.add_part(0);
                for (key, item) in entries {
                    self.add_value(key);
                    self.add_value(item);
                }
            }
        }
    }

    fn add_text(&mut self, text: &str) {
        self.add_part(0);
        for character in text.chars() {
            self.add_part(rank_of_char(character));
        }
    }

    fn add_part(&mut self, rank: u128) {
        self.parts += 1;
        self.ranks.push(rank);
    }
}

/// The order is 0, 1, -1, 2, -2 and so on.
fn rank_of_int(number: i64) -> u128 {
    2 * u128::from(number.unsigned_abs()) + u128::from(number < 0)
}

/// These come after all smaller integers, and go by their length and then their leading bits.
fn rank_of_big_int(number: &BigInt) -> u128 {
    let leading = number.magnitude() >> number.bits().saturating_sub(LEADING_BITS);
    let magnitude = (u128::from(number.bits()) << LEADING_BITS) | u128::try_from(leading).unwrap_or_default();
    2 * magnitude + u128::from(number.sign() == Sign::Minus)
}

/// Floats go by the length of their digits written out, so that 0.5 is simpler than 0.001, and then as integers do.
fn rank_of_float(number: f64) -> u128 {
    let digits = number.abs().to_string().len() as u128;
    let magnitude_then_sign = number.to_bits().rotate_left(1);
    (digits << 64) | u128::from(magnitude_then_sign)
}

fn rank_of_char(character: char) -> u128 {
    let position = PLAIN_CHARS.chars().position(|plain| plain == character);
    position.unwrap_or(PLAIN_CHARS.len() + character as usize) as u128
}
