//! An argument's bounds as `problem.toml` writes them, and how they narrow its type to a [`Domain`].

#![deny(clippy::wildcard_enum_match_arm)]

use std::ops::RangeInclusive;

use itertools::Itertools;
use num_bigint::BigInt;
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
    /// These bound what a list, a set, a map or an option holds.
    pub item: Option<Box<Bounds>>,
    /// These bound the keys of a map.
    pub key: Option<Box<Bounds>>,
    /// These bound the fields of a tuple or a record, or the choices of a union, in order.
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

    /// A float stands for the decimal that was written, so `1e30` is a power of ten.
    fn to_big_int(self, round: fn(f64) -> f64) -> BigInt {
        let Self::Float(number) = self else { return BigInt::from(self.to_int(round)) };
        round(number).to_string().parse().expect("a finite, whole float is shown as digits")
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
            "`len` bounds a list, a set, a map, a string or bytes"
        } else if self.item.is_some() && !takes_item(of) {
            "`item` bounds what a list, a set, a map or an option holds"
        } else if self.key.is_some() && !matches!(unwrapped(of), Type::Map(..)) {
            "`key` bounds the keys of a map"
        } else if self.fields.as_ref().is_some_and(|fields| field_count(of) != Some(fields.len())) {
            "`fields` needs one table for each field of a tuple or a record, or each choice of a union"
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
            Type::BigInt => Domain::BigInt(self.big_int_range()?),
            Type::Float => Domain::Float(self.float_range()?),
            Type::Complex => Domain::Complex(self.float_range()?),
            Type::String => Domain::String(self.pattern()?, self.lengths()?),
            Type::Bytes => Domain::Bytes(self.lengths()?),
            Type::Literal(values) => Domain::Literal(values.clone()),
            Type::Enum(of) => Domain::Enum(of.clone()),
            Type::Any => Domain::Any,
            Type::List(item_type) => Domain::List(Box::new(self.narrow_item(item_type)?), self.lengths()?),
            Type::Set(item_type) => Domain::Set(Box::new(self.narrow_item(item_type)?), self.lengths()?),
            Type::Map(key_type, item_type) => Domain::Map {
                key: Box::new(self.inherited_by(self.key.as_deref(), key_type)?.narrow(key_type)?),
                item: Box::new(self.narrow_item(item_type)?),
                lengths: self.lengths()?,
            },
            Type::Option(content) => Domain::Option(Box::new(self.narrow_content(content)?)),
            Type::Tuple(_) => Domain::Tuple(self.narrow_fields(of)?),
            Type::Record(record) => Domain::Record(record.with_fields(self.narrow_fields(of)?)),
            Type::Union(_) => Domain::Union(self.narrow_fields(of)?),
            Type::Contained(container, inner) => self.narrow(inner)?.contained_in(*container),
            Type::Omissible(content) => Domain::Omissible(Box::new(self.narrow(content)?)),
        };
        Ok(domain)
    }

    /// Narrows the items of a list, a set or a map.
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

    fn narrow_fields(&self, of: &Type) -> Result<Vec<Domain>, String> {
        let written = |index: usize| self.fields.as_ref().map(|tables| &tables[index]);
        of.parts().into_iter().enumerate().map(|(index, field)| self.narrow_part(written(index), field)).try_collect()
    }

    /// Narrows a part of an option, a tuple, a record or a union. None has a length, so `len` passes through to the part.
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

    fn big_int_range(&self) -> Result<Option<RangeInclusive<BigInt>>, String> {
        let Some(range) = &self.range else { return Ok(None) };
        let [min, max] = two_ends("range", range)?;
        interval("range", min.to_big_int(f64::ceil), max.to_big_int(f64::floor)).map(Some)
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
    matches!(of, Type::Int | Type::BigInt | Type::Float | Type::Complex)
}

fn takes_pattern(of: &Type) -> bool {
    matches!(of, Type::String)
}

fn takes_len(of: &Type) -> bool {
    matches!(of, Type::String | Type::Bytes) || is_collection(of)
}

fn takes_item(of: &Type) -> bool {
    matches!(of.when_given(), Type::Option(_)) || is_collection(of.when_given())
}

/// Whether a value of this type holds any number of items.
fn is_collection(of: &Type) -> bool {
    matches!(of.without_container(), Type::List(_) | Type::Set(_) | Type::Map(..))
}

/// Counts the fields of a tuple or a record, or the choices of a union, which may be inside an option.
fn field_count(of: &Type) -> Option<usize> {
    let of = unwrapped(of);
    matches!(of, Type::Tuple(_) | Type::Record(_) | Type::Union(_)).then(|| of.parts().len())
}

/// Returns the type that the bounds of an option, or of a field that may be absent, apply to.
fn unwrapped(of: &Type) -> &Type {
    of.when_given().without_option().without_container()
}
