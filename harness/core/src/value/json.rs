//! Values as JSON. Floats that JSON lacks are the strings "NaN", "Infinity" and "-Infinity".

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::Value as Json;

use super::{Float, Type, Value};
use crate::text::excerpt;

/// Beyond this, a number written with a fraction or an exponent may already have been rounded.
const EXACT_IN_A_FLOAT: f64 = (1u64 << 53) as f64;

impl Value {
    pub fn from_json(json: &Json, expected: &Type) -> Result<Self, String> {
        let value = match (expected, json) {
            (Type::Option(_), Json::Null) => Some(Self::Null),
            (Type::Option(content), _) => Some(Self::from_json(json, content)?),
            (Type::Bool, Json::Bool(flag)) => Some(Self::Bool(*flag)),
            (Type::Int, Json::Number(number)) => {
                let whole = number.as_f64().filter(|x| x.fract() == 0.0 && x.abs() < EXACT_IN_A_FLOAT);
                number.as_i64().or(whole.map(|x| x as i64)).map(Self::Int)
            }
            (Type::Float, Json::Number(number)) => number.as_f64().map(Self::float),
            (Type::Float, Json::String(word)) => match word.as_str() {
                "NaN" => Some(Self::float(f64::NAN)),
                "Infinity" => Some(Self::float(f64::INFINITY)),
                "-Infinity" => Some(Self::float(f64::NEG_INFINITY)),
                _ => None,
            },
            (Type::String, Json::String(text)) => Some(Self::String(text.clone())),
            (Type::List(item), Json::Array(items)) => {
                let items = items.iter().map(|json| Self::from_json(json, item));
                Some(Self::List(items.collect::<Result<_, _>>()?))
            }
            (Type::Tuple(fields), Json::Array(items)) if fields.len() == items.len() => {
                let items = items.iter().zip(fields).map(|(json, field)| Self::from_json(json, field));
                Some(Self::List(items.collect::<Result<_, _>>()?))
            }
            (Type::Map(item), Json::Object(entries)) => {
                let entries = entries.iter().map(|(key, json)| Ok((key.clone(), Self::from_json(json, item)?)));
                Some(Self::Map(entries.collect::<Result<_, String>>()?))
            }
            _ => None,
        };
        value.ok_or_else(|| format!("{} is not of type {expected}", excerpt(&json.to_string(), 80)))
    }

    pub fn to_json(&self) -> Json {
        serde_json::json!(self)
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

/// Compact JSON, with a map's keys in order.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}
