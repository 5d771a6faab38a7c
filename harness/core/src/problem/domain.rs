//! The values that an argument may take: its type, narrowed by the bounds in `problem.toml`.

#![deny(clippy::wildcard_enum_match_arm)]

use std::ops::RangeInclusive;

use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

use super::any;
use super::bounds::Bounds;
use super::pattern::Pattern;
use crate::value::{Container, EnumType, Float, Record, Type, Value};

/// The bounds of one argument may allow at most this many items and characters in all.
pub(super) const MAX_SIZE: usize = 100_000;
/// These lengths are drawn where a target gives none.
pub const DEFAULT_LENGTHS: RangeInclusive<usize> = 0..=8;
/// These floats are drawn where a target gives no range.
pub const DEFAULT_FLOATS: RangeInclusive<f64> = -1e9..=1e9;

pub type Lengths = Option<RangeInclusive<usize>>;

/// A [`Type`] with its bounds. A bound that is `None` admits everything.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Domain {
    Bool,
    Int(Option<RangeInclusive<i64>>),
    BigInt(Option<RangeInclusive<BigInt>>),
    Float(Option<RangeInclusive<f64>>),
    /// The range bounds both parts.
    Complex(Option<RangeInclusive<f64>>),
    String(Option<Pattern>, Lengths),
    Bytes(Lengths),
    Literal(Vec<Value>),
    Enum(EnumType),
    Any,
    List(Box<Domain>, Lengths),
    Set(Box<Domain>, Lengths),
    Option(Box<Domain>),
    Tuple(Vec<Domain>),
    Map {
        key: Box<Domain>,
        item: Box<Domain>,
        lengths: Lengths,
    },
    Record(Record<Domain>),
    Union(Vec<Domain>),
    Contained(Container, Box<Domain>),
    Omissible(Box<Domain>),
}

impl Domain {
    pub fn new(of: &Type, bounds: &Bounds) -> Result<Self, String> {
        bounds.check_fit(of)?;
        let domain = bounds.narrow(of)?;
        if domain.max_size() > MAX_SIZE {
            return Err(format!("the bounds allow more than {MAX_SIZE} items in one argument"));
        }
        Ok(domain)
    }

    pub fn none() -> Self {
        Self::Literal(vec![Value::Null])
    }

    pub fn list(item: Self) -> Self {
        Self::List(Box::new(item), None)
    }

    pub fn set(item: Self) -> Self {
        Self::Set(Box::new(item), None)
    }

    pub fn map(key: Self, item: Self) -> Self {
        Self::Map { key: Box::new(key), item: Box::new(item), lengths: None }
    }

    pub fn contained_in(self, container: Container) -> Self {
        Self::Contained(container, Box::new(self))
    }

    pub fn type_of(&self) -> Type {
        let boxed = |inner: &Domain| Box::new(inner.type_of());
        match self {
            Self::Bool => Type::Bool,
            Self::Int(_) => Type::Int,
            Self::BigInt(_) => Type::BigInt,
            Self::Float(_) => Type::Float,
            Self::Complex(_) => Type::Complex,
            Self::String(..) => Type::String,
            Self::Bytes(_) => Type::Bytes,
            Self::Literal(values) => Type::Literal(values.clone()),
            Self::Enum(of) => Type::Enum(of.clone()),
            Self::Any => Type::Any,
            Self::List(item, _) => Type::List(boxed(item)),
            Self::Set(item, _) => Type::Set(boxed(item)),
            Self::Option(content) => Type::Option(boxed(content)),
            Self::Tuple(fields) => Type::Tuple(Self::types_of(fields)),
            Self::Map { key, item, .. } => Type::Map(boxed(key), boxed(item)),
            Self::Record(record) => Type::Record(record.with_fields(record.parts().map(Self::type_of))),
            Self::Union(choices) => Type::Union(Self::types_of(choices)),
            Self::Contained(container, inner) => Type::Contained(*container, boxed(inner)),
            Self::Omissible(content) => Type::Omissible(boxed(content)),
        }
    }

    fn types_of(domains: &[Self]) -> Vec<Type> {
        domains.iter().map(Self::type_of).collect()
    }

    /// Returns the position of the choice in a union that `value` is of.
    pub fn choice_of(choices: &[Self], value: &Value) -> Option<usize> {
        Type::choice_of(&Self::types_of(choices), value)
    }

    /// Returns the domains directly inside this one.
    pub fn parts_mut(&mut self) -> Vec<&mut Domain> {
        match self {
            Self::List(inner, _) | Self::Set(inner, _) | Self::Option(inner) => vec![inner],
            Self::Contained(_, inner) | Self::Omissible(inner) => vec![inner],
            Self::Tuple(parts) | Self::Union(parts) => parts.iter_mut().collect(),
            Self::Map { key, item, .. } => vec![key, item],
            Self::Record(record) => record.fields.iter_mut().map(|(_, field)| field).collect(),
            Self::Bool | Self::Int(_) | Self::BigInt(_) | Self::Float(_) | Self::Complex(_) => vec![],
            Self::String(..) | Self::Bytes(_) | Self::Literal(_) | Self::Enum(_) | Self::Any => vec![],
        }
    }

    /// Applies `change` to every domain inside this one, and then to this one.
    pub fn change_all(&mut self, change: &mut impl FnMut(&mut Domain)) {
        for part in self.parts_mut() {
            part.change_all(change);
        }
        change(self);
    }

    /// Returns both ends of every range of `int` in this domain, at any depth.
    pub fn int_bounds(&self) -> Vec<i64> {
        let mut bounds = Vec::new();
        self.clone().change_all(&mut |part| {
            if let Self::Int(Some(range)) = part {
                bounds.extend([*range.start(), *range.end()]);
            }
        });
        bounds
    }

    /// Counts the items and characters in the largest value that can be drawn.
    pub fn max_size(&self) -> usize {
        let total = |parts: Vec<&Domain>| parts.into_iter().map(Self::max_size).fold(0, usize::saturating_add);
        match self {
            Self::Bool | Self::Int(_) | Self::BigInt(_) | Self::Float(_) | Self::Complex(_) => 1,
            Self::Literal(_) | Self::Enum(_) => 1,
            // Its largest values are vanishingly rare.
            Self::Any => *DEFAULT_LENGTHS.end(),
            Self::Bytes(lengths) => max_length(lengths),
            Self::String(pattern, lengths) => {
                let longest_match = pattern.as_ref().map_or(1, Pattern::longest);
                max_length(lengths).max(longest_match)
            }
            Self::List(item, lengths) | Self::Set(item, lengths) => max_length(lengths).saturating_mul(item.max_size()),
            Self::Map { key, item, lengths } => {
                let key_size = if matches!(**key, Self::String(..)) { 1 } else { key.max_size() };
                max_length(lengths).saturating_mul(item.max_size().max(key_size))
            }
            Self::Option(inner) | Self::Contained(_, inner) | Self::Omissible(inner) => inner.max_size(),
            Self::Tuple(fields) => total(fields.iter().collect()),
            Self::Record(record) => total(record.parts().collect()),
            Self::Union(choices) => choices.iter().map(Self::max_size).max().unwrap_or(0),
        }
    }

    /// Says which bound `value` breaks. It must be of this domain's type: a part of another type is not checked.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        match self {
            Self::Bool | Self::Literal(_) | Self::Enum(_) => Ok(()),
            Self::Any => any::check(value),
            Self::Int(range) => {
                let Value::Int(number) = value else { return Ok(()) };
                check_within("the number", number, "range", range)
            }
            Self::BigInt(range) => {
                let Some(number) = value.as_integer() else { return Ok(()) };
                check_within("the number", &number, "range", range)
            }
            Self::Float(range) => {
                let Value::Float(Float(number)) = value else { return Ok(()) };
                check_within("the number", number, "range", range)
            }
            Self::Complex(range) => {
                let Value::Complex(real, imaginary) = value else { return Ok(()) };
                [real, imaginary].into_iter().try_for_each(|part| check_within("the part", &part.0, "range", range))
            }
            Self::String(pattern, lengths) => {
                let Value::String(text) = value else { return Ok(()) };
                if let Some(pattern) = pattern
                    && !pattern.matches(text)
                {
                    return Err(format!("{value} doesn't match `pattern`"));
                }
                check_length(text.chars().count(), lengths)
            }
            Self::Bytes(lengths) => {
                let Value::Bytes(bytes) = value else { return Ok(()) };
                check_length(bytes.len(), lengths)
            }
            Self::List(item_domain, lengths) | Self::Set(item_domain, lengths) => {
                let (Value::List(items) | Value::Tuple(items) | Value::Set(items)) = value else { return Ok(()) };
                check_length(items.len(), lengths)?;
                items.iter().try_for_each(|item| item_domain.check(item))
            }
            Self::Option(_) | Self::Omissible(_) if matches!(value, Value::Null | Value::Omitted) => Ok(()),
            Self::Option(inner) | Self::Omissible(inner) | Self::Contained(_, inner) => inner.check(value),
            Self::Tuple(fields) => {
                let Some(items) = value.as_sequence() else { return Ok(()) };
                fields.iter().zip(items).try_for_each(|(field, item)| field.check(item))
            }
            Self::Map { key: key_domain, item: item_domain, lengths } => {
                let Value::Map(entries) = value else { return Ok(()) };
                check_length(entries.len(), lengths)?;
                entries.iter().try_for_each(|(key, _)| key_domain.check(key))?;
                entries.iter().try_for_each(|(_, item)| item_domain.check(item))
            }
            Self::Record(declared) => {
                let Value::Record(record) = value else { return Ok(()) };
                let check_field = |(name, domain): &(String, Self)| record.fields.get(name).map(|it| domain.check(it));
                declared.fields.iter().filter_map(check_field).collect()
            }
            Self::Union(choices) => {
                let verdicts = choices.iter().filter(|choice| value.is_of(&choice.type_of()));
                verdicts.map(|choice| choice.check(value)).reduce(Result::or).unwrap_or(Ok(()))
            }
        }
    }
}

fn max_length(lengths: &Lengths) -> usize {
    *lengths.as_ref().unwrap_or(&DEFAULT_LENGTHS).end()
}

fn check_length(length: usize, lengths: &Lengths) -> Result<(), String> {
    check_within("the length", &length, "len", lengths)
}

/// `key` is the bound's name in `problem.toml`.
fn check_within<T: PartialOrd + std::fmt::Debug>(
    what: &str,
    found: &T,
    key: &str,
    bound: &Option<RangeInclusive<T>>,
) -> Result<(), String> {
    if let Some(bound) = bound
        && !bound.contains(found)
    {
        return Err(format!("{what} {found:?} is outside `{key} = [{:?}, {:?}]`", bound.start(), bound.end()));
    }
    Ok(())
}
