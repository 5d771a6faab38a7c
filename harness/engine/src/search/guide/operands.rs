//! Changes an input so that a comparison which it led to may come out the other way.

use itertools::Itertools;
use nxlab_core::value::{Float, Value};
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use crate::battery::ShapedDrawer;
use crate::search::size::length_of;

/// A sequence is made at most this long for a comparison of its length.
const MAX_LENGTH: f64 = 2000.0;

/// Guesses that one operand came from the input, and puts the other in its place. The result may be out of bounds.
pub fn towards_the_other_operand(input: &Value, operands: &(Value, Value), drawer: &mut ShapedDrawer) -> Option<Value> {
    let (mut seen, mut wanted) = (&operands.0, &operands.1);
    if let Value::List(members) = wanted {
        wanted = members.choose(&mut drawer.generator)?;
    } else if drawer.chance(25) {
        (seen, wanted) = (wanted, seen);
    }
    let mut changed = input.clone();
    match (seen, wanted) {
        (Value::String(seen), Value::String(wanted)) => {
            let holds_it = |part: &Value| matches!(part, Value::String(text) if text.contains(seen));
            let Value::String(text) = one_part(&mut changed, &holds_it, drawer)? else { return None };
            let (start, _) = text.match_indices(seen).choose(&mut drawer.generator)?;
            text.replace_range(start..start + seen.len(), wanted);
        }
        (Value::Bytes(seen), Value::Bytes(wanted)) => {
            let is_bytes = |part: &Value| matches!(part, Value::Bytes(_));
            let Value::Bytes(bytes) = one_part(&mut changed, &is_bytes, drawer)? else { return None };
            let start = (0..=bytes.len()).find(|&start| bytes[start..].starts_with(seen))?;
            bytes.splice(start..start + seen.len(), wanted.iter().copied());
        }
        _ => {
            let wanted = match wanted {
                Value::Int(number) => Value::Int(number.saturating_add(drawer.one_of(&[0, 0, 1, -1]))),
                Value::Float(Float(number)) if drawer.chance(50) => Value::float(drawer.float_beside(*number)),
                other => other.clone(),
            };
            change_a_number(&mut changed, seen, &wanted, drawer)?;
        }
    }
    Some(changed)
}

/// The operand may be a number of the input, a length, the code of a character, some digits, or worked out from one.
fn change_a_number(input: &mut Value, seen: &Value, wanted: &Value, drawer: &mut ShapedDrawer) -> Option<()> {
    let (old, new) = (as_a_float(seen)?, as_a_float(wanted)?);
    let has_the_length =
        |part: &Value| length_of(part).is_some_and(|length| length as f64 == old) && (0.0..MAX_LENGTH).contains(&new);
    let has_the_code = |part: &Value| match part {
        Value::String(text) => text.chars().any(|character| f64::from(u32::from(character)) == old),
        Value::Bytes(bytes) => bytes.iter().any(|&byte| f64::from(byte) == old),
        _ => false,
    };
    let digits = seen.to_string();
    let has_the_digits = |part: &Value| matches!(part, Value::String(text) if text.contains(&digits));
    let is_a_number = |part: &Value| as_a_float(part).is_some();
    let is_the_operand = |part: &Value| as_a_float(part) == Some(old);
    let guesses: [&dyn Fn(&Value) -> bool; 5] =
        [&is_the_operand, &has_the_length, &has_the_code, &has_the_digits, &is_a_number];
    let arguments = input.parts();
    let possible = guesses.iter().positions(|guess| arguments.iter().any(|argument| argument.holds(guess)));
    let guess = possible.choose(&mut drawer.generator)?;
    // A number that the operand was worked out from may have been added to, subtracted from, or scaled.
    let how = drawer.generator.random_range(0..4);
    let moved =
        |number: f64| [number + (new - old), number + (new - old), number - (new - old), number * new / old][how];
    let part = one_part(input, guesses[guess], drawer)?;
    match (guess, &mut *part) {
        (0, Value::Int(_)) if matches!(wanted, Value::Int(_)) => part.clone_from(wanted),
        (0, Value::Int(number)) => *number = new as i64,
        (0, _) => *part = Value::float(new),
        (1, Value::String(text)) => *text = text.chars().chain(['a']).cycle().take(new as usize).collect(),
        (1, Value::Bytes(bytes)) => bytes.resize(new as usize, drawer.byte()),
        (1, Value::List(items) | Value::Tuple(items)) => {
            *items = items.iter().cycle().take(new as usize).cloned().collect()
        }
        (2, Value::String(text)) => {
            *text = text.replacen(char::from_u32(old as u32)?, &char::from_u32(new as u32)?.to_string(), 1)
        }
        (2, Value::Bytes(bytes)) => *bytes.iter_mut().find(|byte| f64::from(**byte) == old)? = new as u8,
        (3, Value::String(text)) => *text = text.replacen(&digits, &wanted.to_string(), 1),
        (_, Value::Int(number)) => *number = moved(*number as f64) as i64,
        (_, Value::Float(Float(number))) => *number = moved(*number),
        _ => return None,
    }
    Some(())
}

/// Picks a part of one of the arguments that passes the test.
fn one_part<'a>(
    value: &'a mut Value,
    test: &dyn Fn(&Value) -> bool,
    drawer: &mut ShapedDrawer,
) -> Option<&'a mut Value> {
    let part = value.parts_mut().into_iter().filter(|part| part.holds(&test)).choose(&mut drawer.generator)?;
    if test(part) { Some(part) } else { one_part(part, test, drawer) }
}

fn as_a_float(value: &Value) -> Option<f64> {
    match value {
        Value::Int(number) => Some(*number as f64),
        Value::Float(Float(number)) => Some(*number),
        _ => None,
    }
}
