//! The types of arguments and results, and which values they hold.

use serde::{Deserialize, Serialize};

use super::{RecordValue, Value};

/// The type of an argument or a result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Type {
    Bool,
    Int,
    BigInt,
    Float,
    Complex,
    String,
    Bytes,
    /// It holds only these values, each null, a bool, an integer or a string.
    Literal(Vec<Value>),
    Enum(EnumType),
    /// Its values describe themselves.
    Any,
    List(Box<Type>),
    Set(Box<Type>),
    Option(Box<Type>),
    Tuple(Vec<Type>),
    /// These are the types of the keys and of the items.
    Map(Box<Type>, Box<Type>),
    Record(Record<Type>),
    Union(Vec<Type>),
    /// It has the values of the inner type, which a function holds in a container of another kind.
    Contained(Container, Box<Type>),
    /// This is the type of an argument or a field that may be left out.
    Omissible(Box<Type>),
}

/// The drivers know each container by its name in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Container {
    /// This is a tuple of any length.
    Tuple,
    /// An argument is a list, and a result may be any iterator too.
    Iterable,
    Iterator,
    Deque,
    FrozenSet,
    ByteArray,
    Counter,
    OrderedDict,
    /// This is JavaScript's `Map`, where a plain object is the default.
    Map,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EnumType {
    pub name: String,
    pub members: Vec<String>,
}

/// A record's type or domain. The fields are in the order of their declaration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record<T> {
    pub name: String,
    pub form: RecordForm,
    pub fields: Vec<(String, T)>,
}

/// What a Python function may return for a record, besides an object with its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RecordForm {
    ObjectOnly,
    Dict,
    Tuple,
}

impl<T> Record<T> {
    /// Returns the same record, with something else for each field.
    pub fn with_fields<U>(&self, fields: impl IntoIterator<Item = U>) -> Record<U> {
        let names = self.fields.iter().map(|(name, _)| name.clone());
        Record { name: self.name.clone(), form: self.form, fields: names.zip(fields).collect() }
    }

    pub fn parts(&self) -> impl Iterator<Item = &T> {
        self.fields.iter().map(|(_, part)| part)
    }
}

impl Record<Value> {
    /// Leaves out the fields that are omitted.
    pub fn into_value(self) -> Value {
        Value::record(&self.name, self.fields.into_iter().filter(|(_, field)| *field != Value::Omitted).collect())
    }
}

impl Type {
    /// Returns the type of a function that returns nothing.
    pub fn none() -> Self {
        Self::Literal(vec![Value::Null])
    }

    /// Returns the name of a record or an enum.
    pub fn name(&self) -> Option<&str> {
        if let Self::Record(Record { name, .. }) | Self::Enum(EnumType { name, .. }) = self { Some(name) } else { None }
    }

    /// Returns the names that the declaration of a record or an enum holds.
    pub fn declared_names(&self) -> Vec<&String> {
        if let Self::Enum(EnumType { name, members }) = self {
            return members.iter().chain([name]).collect();
        }
        let Self::Record(Record { name, fields, .. }) = self else { return Vec::new() };
        fields.iter().map(|(field, _)| field).chain([name]).collect()
    }

    /// Returns the types directly inside this one.
    pub fn parts(&self) -> Vec<&Type> {
        match self {
            Self::List(inner) | Self::Set(inner) | Self::Option(inner) => vec![inner],
            Self::Contained(_, inner) | Self::Omissible(inner) => vec![inner],
            Self::Tuple(parts) | Self::Union(parts) => parts.iter().collect(),
            Self::Map(key, item) => vec![key, item],
            Self::Record(record) => record.parts().collect(),
            Self::Bool | Self::Int | Self::BigInt | Self::Float | Self::Complex | Self::String | Self::Bytes => vec![],
            Self::Literal(_) | Self::Enum(_) | Self::Any => vec![],
        }
    }

    /// Returns this type and all those inside it, each after its parts.
    pub fn all_parts(&self) -> Vec<&Type> {
        let mut found: Vec<&Type> = self.parts().into_iter().flat_map(Self::all_parts).collect();
        found.push(self);
        found
    }

    /// Whether this type, or one inside it, passes `test`.
    pub fn holds(&self, test: &impl Fn(&Type) -> bool) -> bool {
        self.all_parts().into_iter().any(test)
    }

    /// Whether a tolerance could apply to one of its values.
    pub fn holds_floats(&self) -> bool {
        self.holds(&|inner| matches!(inner, Self::Float | Self::Complex | Self::Any))
    }

    /// Whether it holds a union in which a number may be an integer or a float.
    pub fn mixes_numbers(&self) -> bool {
        self.holds(&|inner| {
            let Self::Union(choices) = inner else { return false };
            choices.contains(&Self::Float) && (choices.contains(&Self::Int) || choices.contains(&Self::BigInt))
        })
    }

    /// Whether every driver reads and writes it in the typed wire encoding, which is the fast path.
    pub fn is_basic(&self) -> bool {
        match self {
            Self::Bool | Self::Int | Self::Float | Self::String => true,
            Self::List(inner) | Self::Option(inner) => inner.is_basic(),
            Self::Tuple(fields) => fields.iter().all(Self::is_basic),
            Self::Map(key, item) => **key == Self::String && item.is_basic(),
            Self::BigInt | Self::Complex | Self::Bytes | Self::Literal(_) | Self::Enum(_) | Self::Any => false,
            Self::Set(_) | Self::Record(_) | Self::Union(_) | Self::Contained(..) | Self::Omissible(_) => false,
        }
    }

    /// Whether a function could change an argument of this type in place.
    pub fn is_mutable(&self) -> bool {
        if let Self::Contained(Container::Tuple | Container::FrozenSet, collection) = self {
            return collection.parts().into_iter().any(Self::is_mutable);
        }
        let is_a_collection = matches!(self, Self::List(_) | Self::Set(_) | Self::Map(..) | Self::Contained(..));
        is_a_collection || matches!(self, Self::Record(_) | Self::Any) || self.parts().into_iter().any(Self::is_mutable)
    }

    /// Whether a result of this type may be an iterator.
    pub fn is_drained(&self) -> bool {
        matches!(self, Self::Contained(Container::Iterable | Container::Iterator | Container::Deque, _))
    }

    /// Whether every value is a string, or in JavaScript is one.
    pub fn is_text(&self) -> bool {
        let are_strings = |values: &[Value]| values.iter().all(|value| matches!(value, Value::String(_)));
        matches!(self, Self::String | Self::Enum(_)) || matches!(self, Self::Literal(values) if are_strings(values))
    }

    pub fn is_a_tuple(&self) -> bool {
        matches!(self, Self::Tuple(_) | Self::Contained(Container::Tuple, _))
    }

    /// Returns the type that an option holds, or else this type.
    pub fn without_option(&self) -> &Type {
        if let Self::Option(content) = self { content } else { self }
    }

    /// Returns the type that an argument or a field has when it is not left out.
    pub fn when_given(&self) -> &Type {
        if let Self::Omissible(content) = self { content } else { self }
    }

    pub fn without_container(&self) -> &Type {
        if let Self::Contained(_, inner) = self { inner } else { self }
    }

    /// Returns the position of the choice in a union that `value` is of.
    pub fn choice_of(choices: &[Type], value: &Value) -> Option<usize> {
        let is_a_tuple = matches!(value, Value::Tuple(_));
        choices.iter().position(|choice| choice.is_a_tuple() == is_a_tuple && value.is_of(choice))
    }
}

impl Value {
    /// Whether this value, and all that it holds, has the `expected` type.
    pub fn is_of(&self, expected: &Type) -> bool {
        match expected {
            Type::Bool => matches!(self, Self::Bool(_)),
            Type::Int => matches!(self, Self::Int(_)),
            Type::BigInt => matches!(self, Self::Int(_) | Self::BigInt(_)),
            Type::Float => matches!(self, Self::Float(_)),
            Type::Complex => matches!(self, Self::Complex(..)),
            Type::String => matches!(self, Self::String(_)),
            Type::Bytes => matches!(self, Self::Bytes(_)),
            Type::Literal(values) => values.contains(self),
            Type::Enum(of) => matches!(self, Self::Member(member) if of.members.contains(member)),
            Type::Any => !self.holds(&|part| matches!(part, Self::Omitted | Self::Raised(_) | Self::WithEffects(_))),
            Type::Option(content) => matches!(self, Self::Null) || self.is_of(content),
            Type::Omissible(content) => matches!(self, Self::Omitted) || self.is_of(content),
            Type::List(item_type) => matches!(self, Self::List(items) if are_all_of(items, item_type)),
            Type::Set(item_type) => matches!(self, Self::Set(items) if are_all_of(items, item_type)),
            Type::Tuple(fields) => {
                let Some(items) = self.as_sequence() else { return false };
                items.len() == fields.len() && items.iter().zip(fields).all(|(item, field)| item.is_of(field))
            }
            Type::Map(key_type, item_type) => {
                let Self::Map(entries) = self else { return false };
                entries.iter().all(|(key, item)| key.is_of(key_type) && item.is_of(item_type))
            }
            Type::Record(of) => matches!(self, Self::Record(record) if record.is_of(of)),
            Type::Union(choices) => Type::choice_of(choices, self).is_some(),
            Type::Contained(container, inner) => match (container, self) {
                (Container::Tuple, Self::Tuple(items)) => are_all_of(items, inner.parts()[0]),
                _ => self.is_of(inner),
            },
        }
    }

    /// Returns the integers that have the type `int`, in a value of the type `of`.
    pub fn ints_in(&self, of: &Type) -> Vec<i64> {
        if !of.holds(&|part| *part == Type::BigInt) {
            return self.ints();
        }
        match (of, self) {
            (Type::Option(inner) | Type::Omissible(inner) | Type::Contained(_, inner), _) => self.ints_in(inner),
            (Type::Union(choices), _) => Type::choice_of(choices, self).map_or(vec![], |at| self.ints_in(&choices[at])),
            (Type::Record(declared), Self::Record(record)) => {
                let fields = declared.fields.iter().filter_map(|(name, of)| Some((record.fields.get(name)?, of)));
                fields.flat_map(|(field, of)| field.ints_in(of)).collect()
            }
            _ => self
                .parts()
                .into_iter()
                .zip(of.parts().into_iter().cycle())
                .flat_map(|(part, of)| part.ints_in(of))
                .collect(),
        }
    }
}

impl RecordValue {
    fn is_of(&self, expected: &Record<Type>) -> bool {
        let is_declared = |name: &String| expected.fields.iter().any(|(declared, _)| declared == name);
        let fits = |(name, of): &(String, Type)| self.fields.get(name).unwrap_or(&Value::Omitted).is_of(of);
        self.name == expected.name && self.fields.keys().all(is_declared) && expected.fields.iter().all(fits)
    }
}

fn are_all_of(items: &[Value], item_type: &Type) -> bool {
    items.iter().all(|item| item.is_of(item_type))
}
