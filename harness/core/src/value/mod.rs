//! Types, values, the one equality and the wire encoding.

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

    pub fn is_of(&self, expected: &Type) -> bool {
        match (self, expected) {
            (Self::Null, Type::Option(_)) => true,
            (_, Type::Option(content)) => self.is_of(content),
            (Self::Bool(_), Type::Bool) | (Self::Int(_), Type::Int) => true,
            (Self::Float(_), Type::Float) | (Self::String(_), Type::String) => true,
            (Self::List(items), Type::List(of)) => items.iter().all(|item| item.is_of(of)),
            (Self::List(items), Type::Tuple(fields)) => {
                items.len() == fields.len() && items.iter().zip(fields).all(|(item, of)| item.is_of(of))
            }
            (Self::Map(entries), Type::Map(of)) => entries.values().all(|item| item.is_of(of)),
            _ => false,
        }
    }

    /// Every integer in it.
    pub fn ints(&self) -> Vec<i64> {
        match self {
            Self::Int(number) => vec![*number],
            Self::List(items) => items.iter().flat_map(Self::ints).collect(),
            Self::Map(entries) => entries.values().flat_map(Self::ints).collect(),
            _ => vec![],
        }
    }
}
