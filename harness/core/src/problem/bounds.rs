//! An argument's bounds as `problem.toml` writes them, and how they narrow its type to a [`Domain`].

#![deny(clippy::wildcard_enum_match_arm)]

use std::ops::RangeInclusive;

use serde::Deserialize;

use super::domain::{Domain, Lengths};
use super::pattern::Pattern;
use crate::value::Type;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bounds {
    pub range: Option<Vec<RangeEnd>>,
    pub pattern: Option<String>,
    pub len: Option<Vec<usize>>,
    /// These bound what a list, a map or an option holds.
    pub item: Option<Box<Bounds>>,
    /// These bound the fields of a tuple, in order.
    pub fields: Option<Vec<Bounds>>,
}

/// One end of a `range`. An integer is kept as one, because a float would round it.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a number")]
pub enum RangeEnd {
    Int(i64),
    Float(f64),
}

impl RangeEnd {
    fn to_float(self) -> f64 {
        match self {
            Self::Int(number) => number as f64,
            Self::Float(number) => number,
        }
    }

    fn to_int(self, round: fn(f64) -> f64) -> i64 {
        match self {
            Self::Int(number) => number,
            Self::Float(number) => round(number) as i64,
        }
    }
}

impl Bounds {
    /// A bound that applies to nothing is a mistake, and ignoring it would widen the battery.
    pub(super) fn check_fit(&self, of: &Type) -> Result<(), String> {
        let fault = if self.range.is_some() && !of.holds(&takes_range) {
            "`range` bounds numbers"
        } else if self.pattern.is_some() && !of.holds(&takes_pattern) {
            "`pattern` bounds strings"
        } else if self.len.is_some() && !of.holds(&takes_len) {
            "`len` bounds a list, a map or a string"
        } else if self.item.is_some() && !takes_item(of) {
            "`item` bounds what a list, a map or an option holds"
        } else if self.fields.as_ref().is_some_and(|fields| field_count(of) != Some(fields.len())) {
            "`fields` needs one table for each field of a tuple"
        } else {
            return Ok(());
        };
        Err(format!("{fault}, so it doesn't fit the type {of}"))
    }

    /// Applies these bounds to a type. They must have passed [`Self::check_fit`].
    pub(super) fn narrow(&self, of: &Type) -> Result<Domain, String> {
        for end in self.range.iter().flatten() {
            if !end.to_float().is_finite() {
                return Err("the ends of `range` must be finite".to_owned());
            }
        }
        let domain = match of {
            Type::Bool => Domain::Bool,
            Type::Int => Domain::Int(self.int_range()?),
            Type::Float => Domain::Float(self.float_range()?),
            Type::String => Domain::String(self.pattern()?, self.lengths()?),
            Type::List(item_type) => Domain::List(Box::new(self.narrow_item(item_type)?), self.lengths()?),
            Type::Map(item_type) => Domain::Map {
                key: Box::new(Domain::String(self.pattern()?, None)),
                item: Box::new(self.narrow_item(item_type)?),
                lengths: self.lengths()?,
            },
            Type::Option(content) => Domain::Option(Box::new(self.narrow_content(content)?)),
            Type::Tuple(fields) => Domain::Tuple(self.narrow_fields(fields)?),
        };
        Ok(domain)
    }

    /// Narrows the items of a list or a map.
    fn narrow_item(&self, item_type: &Type) -> Result<Domain, String> {
        let inner = self.inherited_by(self.item.as_deref(), item_type)?;
        inner.narrow(item_type)
    }

    /// Narrows what an option holds. If that is a collection, `item` bounds the collection's items.
    fn narrow_content(&self, content: &Type) -> Result<Domain, String> {
        if self.item.is_none() || is_collection(content) {
            return self.narrow(content);
        }
        self.narrow_part(self.item.as_deref(), content)
    }

    fn narrow_fields(&self, fields: &[Type]) -> Result<Vec<Domain>, String> {
        let mut domains = Vec::new();
        for (index, field) in fields.iter().enumerate() {
            let written = self.fields.as_ref().map(|tables| &tables[index]);
            domains.push(self.narrow_part(written, field)?);
        }
        Ok(domains)
    }

    /// Narrows a part of an option or a tuple. Neither has a length, so `len` passes through to the part.
    fn narrow_part(&self, written: Option<&Bounds>, of: &Type) -> Result<Domain, String> {
        let mut inner = self.inherited_by(written, of)?;
        inner.len = inner.len.or_else(|| self.len.clone());
        inner.narrow(of)
    }

    /// Returns the bounds one level further in: those `written` for it, and else this level's `range` and `pattern`.
    fn inherited_by(&self, written: Option<&Bounds>, of: &Type) -> Result<Bounds, String> {
        let mut inner = written.cloned().unwrap_or_default();
        inner.check_fit(of)?;
        inner.range = inner.range.or_else(|| self.range.clone());
        inner.pattern = inner.pattern.or_else(|| self.pattern.clone());
        Ok(inner)
    }

    /// Fractional ends are rounded inwards.
    fn int_range(&self) -> Result<Option<RangeInclusive<i64>>, String> {
        let Some(range) = &self.range else { return Ok(None) };
        let [min, max] = two_ends("range", range)?;
        interval("range", min.to_int(f64::ceil), max.to_int(f64::floor)).map(Some)
    }

    fn float_range(&self) -> Result<Option<RangeInclusive<f64>>, String> {
        let Some(range) = &self.range else { return Ok(None) };
        let [min, max] = two_ends("range", range)?;
        interval("range", min.to_float(), max.to_float()).map(Some)
    }

    fn lengths(&self) -> Result<Lengths, String> {
        let Some(len) = &self.len else { return Ok(None) };
        let [min, max] = two_ends("len", len)?;
        interval("len", min, max).map(Some)
    }

    fn pattern(&self) -> Result<Option<Pattern>, String> {
        let Some(written) = &self.pattern else { return Ok(None) };
        Pattern::new(written).map(Some)
    }
}

fn two_ends<T: Copy>(key: &str, ends: &[T]) -> Result<[T; 2], String> {
    ends.try_into().map_err(|_| format!("`{key}` must be [min, max]"))
}

fn interval<T: PartialOrd>(key: &str, min: T, max: T) -> Result<RangeInclusive<T>, String> {
    if min <= max { Ok(min..=max) } else { Err(format!("`{key}` is empty: its minimum is above its maximum")) }
}

fn takes_range(of: &Type) -> bool {
    match of {
        Type::Int | Type::Float => true,
        Type::Bool | Type::String | Type::List(_) | Type::Option(_) | Type::Tuple(_) | Type::Map(_) => false,
    }
}

/// A map takes a pattern for its keys.
fn takes_pattern(of: &Type) -> bool {
    match of {
        Type::String | Type::Map(_) => true,
        Type::Bool | Type::Int | Type::Float | Type::List(_) | Type::Option(_) | Type::Tuple(_) => false,
    }
}

fn takes_len(of: &Type) -> bool {
    matches!(of, Type::String) || is_collection(of)
}

fn takes_item(of: &Type) -> bool {
    matches!(of, Type::Option(_)) || is_collection(of)
}

/// Whether a value of this type holds any number of items.
fn is_collection(of: &Type) -> bool {
    match of {
        Type::List(_) | Type::Map(_) => true,
        Type::Bool | Type::Int | Type::Float | Type::String | Type::Option(_) | Type::Tuple(_) => false,
    }
}

/// Counts the fields of a tuple, which may be inside an option.
fn field_count(of: &Type) -> Option<usize> {
    match of.without_option() {
        Type::Tuple(fields) => Some(fields.len()),
        Type::Bool | Type::Int | Type::Float | Type::String | Type::List(_) | Type::Option(_) | Type::Map(_) => None,
    }
}
