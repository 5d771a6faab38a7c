//! Values as JSON. Floats that JSON lacks are the strings "NaN", "Infinity" and "-Infinity".

use std::fmt;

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
        match self {
            Self::Null => Json::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Int(number) => (*number).into(),
            Self::Float(Float(number)) if number.is_nan() => "NaN".into(),
            Self::Float(Float(f64::INFINITY)) => "Infinity".into(),
            Self::Float(Float(f64::NEG_INFINITY)) => "-Infinity".into(),
            Self::Float(Float(number)) => (*number).into(),
            Self::String(text) => text.as_str().into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(entries) => entries.iter().map(|(key, value)| (key.clone(), value.to_json())).collect(),
        }
    }
}

/// Compact JSON, with a map's keys in order.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.to_json().fmt(out)
    }
}
