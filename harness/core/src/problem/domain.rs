//! The values that an argument may take: its type, narrowed by the bounds in `problem.toml`.

#![deny(clippy::wildcard_enum_match_arm)]

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::bounds::Bounds;
use super::pattern::Pattern;
use crate::value::{Float, Type, Value};

/// The bounds of one argument may allow at most this many items and characters in all.
const MAX_SIZE: usize = 100_000;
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
    Float(Option<RangeInclusive<f64>>),
    String(Option<Pattern>, Lengths),
    List(Box<Domain>, Lengths),
    Option(Box<Domain>),
    Tuple(Vec<Domain>),
    Map { key: Box<Domain>, item: Box<Domain>, lengths: Lengths },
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

    pub fn type_of(&self) -> Type {
        match self {
            Self::Bool => Type::Bool,
            Self::Int(_) => Type::Int,
            Self::Float(_) => Type::Float,
            Self::String(..) => Type::String,
            Self::List(item, _) => Type::List(Box::new(item.type_of())),
            Self::Option(content) => Type::Option(Box::new(content.type_of())),
            Self::Tuple(fields) => Type::Tuple(fields.iter().map(Self::type_of).collect()),
            Self::Map { item, .. } => Type::Map(Box::new(item.type_of())),
        }
    }

    /// Returns both ends of every range of integers in this domain, at any depth.
    pub fn int_bounds(&self) -> Vec<i64> {
        match self {
            Self::Int(Some(range)) => vec![*range.start(), *range.end()],
            Self::List(inner, _) | Self::Option(inner) | Self::Map { item: inner, .. } => inner.int_bounds(),
            Self::Tuple(fields) => fields.iter().flat_map(Self::int_bounds).collect(),
            Self::Bool | Self::Int(None) | Self::Float(_) | Self::String(..) => vec![],
        }
    }

    /// Counts the items and characters in the largest value that can be drawn.
    fn max_size(&self) -> usize {
        match self {
            Self::Bool | Self::Int(_) | Self::Float(_) => 1,
            Self::String(pattern, lengths) => {
                let longest_match = pattern.as_ref().map_or(1, Pattern::longest);
                max_length(lengths).max(longest_match)
            }
            Self::List(item, lengths) | Self::Map { item, lengths, .. } => {
                max_length(lengths).saturating_mul(item.max_size())
            }
            Self::Option(content) => content.max_size(),
            Self::Tuple(fields) => fields.iter().map(Self::max_size).fold(0, usize::saturating_add),
        }
    }

    /// Says which bound `value` breaks. It must be of this domain's type: a part of another type is not checked.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        match self {
            Self::Bool => Ok(()),
            Self::Int(range) => {
                let Value::Int(number) = value else { return Ok(()) };
                check_within("the number", number, "range", range)
            }
            Self::Float(range) => {
                let Value::Float(Float(number)) = value else { return Ok(()) };
                check_within("the number", number, "range", range)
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
            Self::List(item_domain, lengths) => {
                let Value::List(items) = value else { return Ok(()) };
                check_length(items.len(), lengths)?;
                items.iter().try_for_each(|item| item_domain.check(item))
            }
            Self::Option(_) if matches!(value, Value::Null) => Ok(()),
            Self::Option(content) => content.check(value),
            Self::Tuple(fields) => {
                let Value::List(items) = value else { return Ok(()) };
                fields.iter().zip(items).try_for_each(|(field, item)| field.check(item))
            }
            Self::Map { key: key_domain, item: item_domain, lengths } => {
                let Value::Map(entries) = value else { return Ok(()) };
                check_length(entries.len(), lengths)?;
                for key in entries.keys() {
                    key_domain.check(&Value::String(key.clone()))?;
                }
                entries.values().try_for_each(|item| item_domain.check(item))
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
