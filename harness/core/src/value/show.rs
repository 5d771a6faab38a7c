//! Values as people read them: compact JSON where that is enough, and much as Python writes the rest.

use std::fmt;

use itertools::Itertools;

use super::{Exception, Float, Type, Value};
use crate::text::{escaped, excerpt};

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Null => write!(out, "null"),
            Self::Bool(flag) => write!(out, "{flag}"),
            Self::Int(number) => write!(out, "{number}"),
            Self::BigInt(number) => write!(out, "{number}"),
            Self::Float(number) => write!(out, "{number}"),
            Self::Complex(real, imaginary) => write!(out, "complex({real},{imaginary})"),
            Self::String(text) => write!(out, "{}", serde_json::Value::from(text.as_str())),
            Self::Bytes(bytes) => write!(out, "b\"{}\"", bytes.escape_ascii()),
            Self::List(items) => write!(out, "[{}]", items.iter().format(",")),
            Self::Tuple(items) if items.len() == 1 => write!(out, "({},)", items[0]),
            Self::Tuple(items) => write!(out, "({})", items.iter().format(",")),
            Self::Set(items) if items.is_empty() => write!(out, "set()"),
            Self::Set(items) => write!(out, "{{{}}}", items.iter().format(",")),
            Self::Map(entries) => {
                write!(out, "{{{}}}", entries.iter().map(|(key, item)| format!("{key}:{item}")).format(","))
            }
            Self::Record(record) => {
                let fields = record.fields.iter().map(|(name, field)| format!("{name}={field}"));
                write!(out, "{}({})", record.name, fields.format(","))
            }
            Self::Member(member) => write!(out, "{member}"),
            Self::Omitted => write!(out, "default"),
            Self::Iterator { items, is_cut } => {
                write!(out, "iter([{}{}])", items.iter().format(","), if *is_cut { ",…" } else { "" })
            }
            Self::Raised(exception) => write!(out, "raises {exception}"),
            Self::WithEffects(effects) if effects.arguments.is_empty() => {
                write!(out, "{}, and changes no argument", effects.result)
            }
            Self::WithEffects(effects) => {
                let arguments = effects.arguments.iter().map(|(name, argument)| format!("{name} = {argument}"));
                write!(out, "{}, and leaves {}", effects.result, arguments.format(" and "))
            }
        }
    }
}

impl fmt::Display for Float {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            f64::INFINITY => write!(out, "Infinity"),
            f64::NEG_INFINITY => write!(out, "-Infinity"),
            number if number.is_nan() => write!(out, "NaN"),
            number => write!(out, "{}", serde_json::Value::from(number)),
        }
    }
}

impl fmt::Display for Exception {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { class, message, .. } = self;
        if message.is_empty() { write!(out, "{class}") } else { write!(out, "{class}: {message}") }
    }
}

impl Value {
    /// Describes a value that should have been of the `declared` type.
    pub fn mismatch_with(&self, declared: &Type) -> String {
        let short = |text: String| excerpt(&escaped(&text), 200);
        format!("{}, of type {}, not {}", short(self.to_string()), short(self.type_name()), short(declared.to_string()))
    }

    /// Names the type that this value has of itself, such as `list<float>`.
    fn type_name(&self) -> String {
        let of_items = |container: &str, items: &[Value]| match items.iter().map(Self::type_name).unique().join(" | ") {
            names if names.is_empty() => container.to_owned(),
            names => format!("{container}<{names}>"),
        };
        match self {
            Self::Null | Self::Omitted => "none".to_owned(),
            Self::Bool(_) => "bool".to_owned(),
            Self::Int(_) => "int".to_owned(),
            Self::BigInt(_) => "bigint".to_owned(),
            Self::Float(_) => "float".to_owned(),
            Self::Complex(..) => "complex".to_owned(),
            Self::String(_) => "string".to_owned(),
            Self::Bytes(_) => "bytes".to_owned(),
            Self::List(items) => of_items("list", items),
            Self::Tuple(items) => of_items("tuple", items),
            Self::Set(items) => of_items("set", items),
            Self::Iterator { items, .. } => of_items("iterator", items),
            Self::Map(entries) => of_items("map", &entries.iter().map(|(_, item)| item.clone()).collect_vec()),
            Self::Record(record) => format!("record {}", record.name),
            Self::Member(_) => "enum".to_owned(),
            Self::Raised(exception) => exception.class.clone(),
            Self::WithEffects(effects) => effects.result.type_name(),
        }
    }
}
