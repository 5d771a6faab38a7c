//! Types, values, the one equality and the wire encoding.
//!
//! Every match on a [`Type`] or a [`Value`] names all the variants. A wildcard arm would skip a new container, and
//! lose the tolerance inside it. This way the compiler lists each place that a new type must be taught to.

#![deny(clippy::wildcard_enum_match_arm)]

mod equality;
mod json;
mod types;
pub mod wire;

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

pub use equality::Equality;
pub use types::Type;

/// A value, read together with its [`Type`]: a tuple is a `List`, and an option is `Null` or its content.
///
/// The order is total and exact, so that values can be sorted. Answers are compared by [`Equality`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Float(Float),
    String(String),
    List(Vec<Value>),
    Map(BTreeMap<String, Value>),
}

/// An `f64` that keeps its bits and has a total order.
#[derive(Clone, Copy, Debug)]
pub struct Float(pub f64);

impl Ord for Float {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Float {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Float {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Float {}

impl Hash for Float {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

impl Value {
    pub fn float(number: f64) -> Self {
        Self::Float(Float(number))
    }

    /// Whether this value, and all that it holds, has the `expected` type.
    pub fn is_of(&self, expected: &Type) -> bool {
        match expected {
            Type::Bool => matches!(self, Self::Bool(_)),
            Type::Int => matches!(self, Self::Int(_)),
            Type::Float => matches!(self, Self::Float(_)),
            Type::String => matches!(self, Self::String(_)),
            Type::Option(content) => matches!(self, Self::Null) || self.is_of(content),
            Type::List(item_type) => {
                let Self::List(items) = self else { return false };
                items.iter().all(|item| item.is_of(item_type))
            }
            Type::Tuple(fields) => {
                let Self::List(items) = self else { return false };
                items.len() == fields.len() && items.iter().zip(fields).all(|(item, field)| item.is_of(field))
            }
            Type::Map(item_type) => {
                let Self::Map(entries) = self else { return false };
                entries.values().all(|item| item.is_of(item_type))
            }
        }
    }

    /// Returns every integer in this value, at any depth.
    pub fn ints(&self) -> Vec<i64> {
        match self {
            Self::Int(number) => vec![*number],
            Self::List(items) => items.iter().flat_map(Self::ints).collect(),
            Self::Map(entries) => entries.values().flat_map(Self::ints).collect(),
            Self::Null | Self::Bool(_) | Self::Float(_) | Self::String(_) => vec![],
        }
    }
}
