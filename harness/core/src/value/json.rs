//! Values as JSON. Floats that JSON lacks are the strings "NaN", "Infinity" and "-Infinity".

use std::collections::BTreeMap;
use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::Value as Json;

use super::{Float, Type, Value};
use crate::text::excerpt;

/// Beyond this, a number written with a fraction or an exponent may already have been rounded.
const EXACT_IN_A_FLOAT: f64 = (1u64 << 53) as f64;

impl Value {
    /// Reads a value of the `expected` type. The error names the innermost part that is of another type.
    pub fn from_json(json: &Json, expected: &Type) -> Result<Self, String> {
        let mismatch = || format!("{} is not of type {expected}", excerpt(&json.to_string(), 80));
        match expected {
            Type::Bool => json.as_bool().map(Self::Bool).ok_or_else(mismatch),
            Type::Int => int_from_json(json).map(Self::Int).ok_or_else(mismatch),
            Type::Float => float_from_json(json).map(Self::float).ok_or_else(mismatch),
            Type::String => {
                let text = json.as_str().ok_or_else(mismatch)?;
                Ok(Self::String(text.to_owned()))
            }
            Type::Option(_) if json.is_null() => Ok(Self::Null),
            Type::Option(content) => Self::from_json(json, content),
            Type::List(item_type) => {
                let array = json.as_array().ok_or_else(mismatch)?;
                let items = array.iter().map(|item| Self::from_json(item, item_type));
                Ok(Self::List(items.collect::<Result<_, _>>()?))
            }
            Type::Tuple(fields) => {
                let array = json.as_array().ok_or_else(mismatch)?;
                if array.len() != fields.len() {
                    return Err(mismatch());
                }
                let items = array.iter().zip(fields).map(|(item, field)| Self::from_json(item, field));
                Ok(Self::List(items.collect::<Result<_, _>>()?))
            }
            Type::Map(item_type) => {
                let object = json.as_object().ok_or_else(mismatch)?;
                let mut entries = BTreeMap::new();
                for (key, item) in object {
                    entries.insert(key.clone(), Self::from_json(item, item_type)?);
                }
                Ok(Self::Map(entries))
            }
        }
    }

    pub fn to_json(&self) -> Json {
        serde_json::json!(self)
    }
}

/// Accepts a whole number that is written as a float, such as `2.0` or `1e3`.
fn int_from_json(json: &Json) -> Option<i64> {
    if let Some(int) = json.as_i64() {
        return Some(int);
    }
    let float = json.as_f64()?;
    if float.fract() == 0.0 && float.abs() < EXACT_IN_A_FLOAT { Some(float as i64) } else { None }
}

fn float_from_json(json: &Json) -> Option<f64> {
    match json.as_str() {
        Some("NaN") => Some(f64::NAN),
        Some("Infinity") => Some(f64::INFINITY),
        Some("-Infinity") => Some(f64::NEG_INFINITY),
        Some(_) => None,
        None => json.as_f64(),
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => out.serialize_none(),
            Self::Bool(flag) => flag.serialize(out),
            Self::Int(number) => number.serialize(out),
            Self::Float(Float(number)) if number.is_nan() => "NaN".serialize(out),
            Self::Float(Float(f64::INFINITY)) => "Infinity".serialize(out),
            Self::Float(Float(f64::NEG_INFINITY)) => "-Infinity".serialize(out),
            Self::Float(Float(number)) => number.serialize(out),
            Self::String(text) => text.serialize(out),
            Self::List(items) => items.serialize(out),
            Self::Map(entries) => entries.serialize(out),
        }
    }
}

/// A value is shown as compact JSON, with a map's keys in order.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}
