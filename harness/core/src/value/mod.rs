//! Types, values, the one equality and their encodings.
//!
//! Every match on a [`Type`] or a [`Value`] names all the variants. A wildcard arm would skip a new container, and
//! lose the tolerance inside it. This way the compiler lists each place that a new type must be taught to.

#![deny(clippy::wildcard_enum_match_arm)]

mod conform;
pub mod described;
mod equality;
mod json;
pub mod marshal;
mod matching;
mod parse;
mod show;
mod spelling;
mod tag;
mod tagged;
mod types;
pub mod wire;

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use itertools::Itertools;
use num_bigint::BigInt;

pub use conform::Conformance;
pub use equality::{Equality, ExceptionMatch};
pub use parse::parse_json;
pub use spelling::TypeAliases;
pub use tagged::holds_a_tag;
pub use types::{Container, EnumType, Record, RecordForm, Type};

/// No value is nested deeper than this. The drivers have the same limit.
pub const MAX_DEPTH: usize = 100;

/// A value, read together with its [`Type`]: an option is `Null` or its content, and a tuple is a `List`.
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
    /// The entries keep their order, which a function can see and equality ignores.
    Map(Vec<(Value, Value)>),
    /// This is an integer that doesn't fit in 64 bits. [`Value::integer`] chooses between the two.
    BigInt(Box<BigInt>),
    Complex(Float, Float),
    Bytes(Vec<u8>),
    /// This is a tuple where its type can't say so: in a union, or in `any`.
    Tuple(Vec<Value>),
    /// The items are in ascending order.
    Set(Vec<Value>),
    Record(Box<RecordValue>),
    /// This is the name of an enum's member.
    Member(String),
    /// This is an argument that the call leaves out.
    Omitted,
    /// These are the items of a returned iterator. One that `is_cut` had more than were taken.
    Iterator {
        items: Box<[Value]>,
        is_cut: bool,
    },
    /// This stands in the place of a result.
    Raised(Box<Exception>),
    /// This is the whole answer of a call that changed its arguments.
    WithEffects(Box<Effects>),
}

/// The order of the entries of a map whose keys are strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyOrder {
    /// Only this order can be the same in every language, so a target's `map<T>` has it.
    Sorted,
    AsGiven,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RecordValue {
    pub name: String,
    pub fields: BTreeMap<String, Value>,
}

/// An exception, a `throw` or an `Err`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Exception {
    /// This is the language that `class` is a name in.
    pub language: String,
    pub class: String,
    pub message: String,
}

impl Exception {
    /// Returns the language of a class that a user names without one. It is Python's, unless only JavaScript has it.
    pub fn language_of(class: &str) -> &'static str {
        let only_in_javascript = ["Error", "RangeError", "URIError", "EvalError", "AggregateError"];
        if only_in_javascript.contains(&class) { "javascript" } else { "python" }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Effects {
    pub result: Value,
    /// These are the arguments that the call changed, by name, as it left them.
    pub arguments: BTreeMap<String, Value>,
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

    pub fn integer(number: BigInt) -> Self {
        match i64::try_from(&number) {
            Ok(small) => Self::Int(small),
            Err(_) => Self::BigInt(Box::new(number)),
        }
    }

    pub fn set(mut items: Vec<Value>) -> Self {
        items.sort_unstable();
        Self::Set(items)
    }

    pub fn record(name: &str, fields: BTreeMap<String, Value>) -> Self {
        Self::Record(Box::new(RecordValue { name: name.to_owned(), fields }))
    }

    /// Makes the answer of a call, which is only its result if it changed no argument.
    pub fn with_effects(self, arguments: BTreeMap<String, Value>) -> Self {
        if arguments.is_empty() { self } else { Self::WithEffects(Box::new(Effects { result: self, arguments })) }
    }

    /// Makes an answer say that its call changed no argument, unless it names some. A check then asks for that too.
    pub fn with_stated_effects(self) -> Self {
        if matches!(self, Self::WithEffects(_)) {
            return self;
        }
        Self::WithEffects(Box::new(Effects { result: self, arguments: BTreeMap::new() }))
    }

    /// Returns what an answer's call returned or raised.
    pub fn result(&self) -> &Value {
        if let Self::WithEffects(effects) = self { &effects.result } else { self }
    }

    /// Returns what an answer's call raised.
    pub fn exception(&self) -> Option<&Exception> {
        if let Self::Raised(exception) = self.result() { Some(exception) } else { None }
    }

    /// Returns the arguments that an answer's call changed.
    pub fn changed_arguments(&self) -> impl Iterator<Item = (&String, &Value)> {
        let arguments = if let Self::WithEffects(effects) = self { Some(&effects.arguments) } else { None };
        arguments.into_iter().flatten()
    }

    pub fn as_integer(&self) -> Option<BigInt> {
        if let Self::Int(number) = self {
            return Some(BigInt::from(*number));
        }
        if let Self::BigInt(number) = self { Some((**number).clone()) } else { None }
    }

    /// Returns the items of a list or a tuple.
    pub fn as_sequence(&self) -> Option<&[Value]> {
        if let Self::List(items) | Self::Tuple(items) = self { Some(items) } else { None }
    }

    /// Returns the values directly inside this one. A map gives each key before its item.
    pub fn parts(&self) -> Vec<&Value> {
        match self {
            Self::List(items) | Self::Tuple(items) | Self::Set(items) => items.iter().collect(),
            Self::Iterator { items, .. } => items.iter().collect(),
            Self::Map(entries) => entries.iter().flat_map(|(key, item)| [key, item]).collect(),
            Self::Record(record) => record.fields.values().collect(),
            Self::WithEffects(effects) => [&effects.result].into_iter().chain(effects.arguments.values()).collect(),
            Self::Null | Self::Bool(_) | Self::Int(_) | Self::BigInt(_) | Self::Float(_) | Self::Complex(..) => vec![],
            Self::String(_) | Self::Bytes(_) | Self::Member(_) | Self::Omitted | Self::Raised(_) => vec![],
        }
    }

    /// Returns the same as [`Self::parts`]. After a change to a key or to a set's item, call [`Self::tidy`].
    pub fn parts_mut(&mut self) -> Vec<&mut Value> {
        match self {
            Self::List(items) | Self::Tuple(items) | Self::Set(items) => items.iter_mut().collect(),
            Self::Iterator { items, .. } => items.iter_mut().collect(),
            Self::Map(entries) => entries.iter_mut().flat_map(|(key, item)| [key, item]).collect(),
            Self::Record(record) => record.fields.values_mut().collect(),
            Self::WithEffects(effects) => {
                let Effects { result, arguments } = &mut **effects;
                [result].into_iter().chain(arguments.values_mut()).collect()
            }
            Self::Null | Self::Bool(_) | Self::Int(_) | Self::BigInt(_) | Self::Float(_) | Self::Complex(..) => vec![],
            Self::String(_) | Self::Bytes(_) | Self::Member(_) | Self::Omitted | Self::Raised(_) => vec![],
        }
    }

    /// Whether this value, or one inside it, passes `test`.
    pub fn holds(&self, test: &impl Fn(&Value) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.holds(test))
    }

    pub fn holds_a_cut_iterator(&self) -> bool {
        self.holds(&|part| matches!(part, Self::Iterator { is_cut: true, .. }))
    }

    /// Drops repeated keys and items at any depth, and sorts the sets.
    pub fn tidy(mut self, order: KeyOrder) -> Self {
        self.tidy_in_place(order);
        self
    }

    fn tidy_in_place(&mut self, order: KeyOrder) {
        for part in self.parts_mut() {
            part.tidy_in_place(order);
        }
        if let Self::Set(items) = self {
            items.sort_unstable();
            items.dedup();
        }
        if let Self::Map(entries) = self {
            *entries = entries.drain(..).unique_by(|(key, _)| key.clone()).collect();
            if order == KeyOrder::Sorted && entries.iter().all(|(key, _)| matches!(key, Self::String(_))) {
                entries.sort_unstable();
            }
        }
    }

    /// Returns every integer of 64 bits in this value, at any depth.
    pub fn ints(&self) -> Vec<i64> {
        if let Self::Int(number) = self {
            return vec![*number];
        }
        self.parts().into_iter().flat_map(Self::ints).collect()
    }
}
