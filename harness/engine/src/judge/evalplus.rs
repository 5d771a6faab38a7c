//! Which answers to a benchmark's problem are right: those that EvalPlus 0.3.1 accepts. docs/evaluate.md has the rule.

use std::mem::discriminant;

use itertools::{EitherOrBoth, Itertools};
use num_traits::ToPrimitive;
use nxlab_core::problem::SpecialOracle;
use nxlab_core::value::{Equality, Float, Value};

/// The absolute tolerance for floats where a problem states none.
pub const DEFAULT_ATOL: f64 = 1e-6;
const RTOL: f64 = 1e-7;
/// The driver wraps a float that is not of the built-in class in a record of this name.
const FLOAT_SUBCLASS: &str = "FloatSubclass";

/// What an answer to one input is held to.
pub struct BenchmarkOracle {
    /// This is the reference's answer, in canonical form.
    pub expected: Value,
    /// With 0, only `==` counts.
    pub atol: f64,
    /// A special oracle comes with the input, which it needs.
    pub special: Option<(SpecialOracle, Value)>,
}

impl BenchmarkOracle {
    /// `answer` must be canonical.
    pub fn accepts(&self, answer: &Value) -> bool {
        let unwrapped = match answer {
            Value::Record(record) if record.name == FLOAT_SUBCLASS => record.fields.get("value").unwrap_or(answer),
            _ => answer,
        };
        let equals = |other: &Value| Equality::PYTHON.equal(unwrapped, other);
        if equals(&self.expected) {
            return true;
        }
        let Some((special, input)) = &self.special else {
            return self.is_within_the_tolerance(answer);
        };
        let arguments = input.parts();
        let other_reading = match special {
            SpecialOracle::Root => return polynomial(&arguments, unwrapped).is_some_and(|y| y.abs() <= self.atol),
            SpecialOracle::Anything => return true,
            SpecialOracle::OrZero => Some(Value::Int(0)),
            SpecialOracle::PyramidByItsApex => pyramid_area(&arguments).map(Value::float),
            SpecialOracle::PaddedDigits => padded_digit_distance(&arguments).map(Value::Int),
        };
        other_reading.is_some_and(|other| equals(&other)) || self.is_within_the_tolerance(answer)
    }

    fn is_within_the_tolerance(&self, answer: &Value) -> bool {
        let are_integers = answer.as_integer().is_some() && self.expected.as_integer().is_some();
        let has_the_same_type = are_integers || discriminant(answer) == discriminant(&self.expected);
        self.atol != 0.0 && has_the_same_type && are_all_close(answer, &self.expected, self.atol)
    }
}

/// Whether an expected answer turns the default tolerance on: it is a float, or a sequence of nothing but floats.
pub fn needs_a_tolerance(expected: &Value) -> bool {
    let is_a_float = |value: &Value| matches!(value, Value::Float(_));
    is_a_float(expected)
        || expected.as_sequence().is_some_and(|items| !items.is_empty() && items.iter().all(is_a_float))
}

/// numpy's `allclose`, for numbers in sequences of one shape.
fn are_all_close(answer: &Value, expected: &Value, atol: f64) -> bool {
    if let (Some(answers), Some(expected)) = (answer.as_sequence(), expected.as_sequence()) {
        return answers.len() == expected.len() && answers.iter().zip(expected).all(|(a, b)| are_all_close(a, b, atol));
    }
    let (Some(answer), Some(expected)) = (complex(answer), complex(expected)) else { return false };
    let distance = (answer.0 - expected.0).hypot(answer.1 - expected.1);
    let size = expected.0.hypot(expected.1);
    answer == expected || (size.is_finite() && distance <= atol + RTOL * size)
}

fn complex(value: &Value) -> Option<(f64, f64)> {
    match value {
        Value::Complex(Float(real), Float(imaginary)) => Some((*real, *imaginary)),
        _ => Some((real(value)?, 0.0)),
    }
}

fn real(value: &Value) -> Option<f64> {
    match value {
        Value::Bool(flag) => Some(f64::from(*flag)),
        Value::Float(Float(number)) => Some(*number),
        _ => value.as_integer()?.to_f64(),
    }
}

/// The one argument lists the coefficients, from the constant up.
fn polynomial(arguments: &[&Value], x: &Value) -> Option<f64> {
    let x = real(x)?;
    let coefficients = arguments.first()?.as_sequence()?;
    (0..).zip(coefficients).map(|(power, coefficient)| Some(real(coefficient)? * x.powf(f64::from(power)))).sum()
}

/// The rounded surface of a square pyramid, from its edge and the height of its apex.
fn pyramid_area(arguments: &[&Value]) -> Option<f64> {
    let &[edge, height] = arguments else { return None };
    let edge = real(edge)?;
    let face_height = ((edge / 2.0).powi(2) + real(height)?.powi(2)).sqrt();
    Some((edge * edge + 2.0 * edge * face_height).round_ties_even())
}

/// The sum of the differences between two numbers' digits, paired from the right.
fn padded_digit_distance(arguments: &[&Value]) -> Option<i64> {
    let &[a, b] = arguments else { return None };
    let digits = |number: &Value| Some(number.as_integer()?.to_biguint()?.to_radix_le(10));
    let distance = |pair: EitherOrBoth<u8>| {
        let (a, b) = pair.or(0, 0);
        i64::from(a.abs_diff(b))
    };
    Some(digits(a)?.into_iter().zip_longest(digits(b)?).map(distance).sum())
}
