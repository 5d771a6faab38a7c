//! Reads a value that describes itself as one of a declared type.

use std::collections::BTreeMap;

use itertools::Itertools;
use num_traits::ToPrimitive;

use super::{Float, Record, RecordForm, Type, Value};
use crate::text::caseless;

/// What may stand for a value of a type. An integer always may for a float, and a tuple and a list for each other.
#[derive(Clone, Copy, Debug)]
pub struct Conformance {
    /// A map may stand for a record, a string for an enum's member, a list for bytes, and the other way round.
    /// That is how values cross between languages.
    pub translates: bool,
    /// The names of fields and members match in any case, since each language has its own habit.
    pub ignores_case: bool,
    /// An `int` may have any size, and an iterator may be unfinished.
    pub is_unbounded: bool,
}

impl Conformance {
    /// Returns the value in the form that the type gives it, or `None` if it is of another type.
    pub fn read(self, value: &Value, of: &Type) -> Option<Value> {
        match of {
            Type::Int if self.is_unbounded => self.read(value, &Type::BigInt),
            Type::Bool | Type::Int | Type::BigInt => value.is_of(of).then(|| value.clone()),
            Type::Float => as_float(value).map(Value::Float),
            Type::Complex if value.is_of(of) => Some(value.clone()),
            Type::Complex => Some(Value::Complex(as_float(value)?, Float(0.0))),
            Type::String => self.text(value).map(|text| Value::String(text.to_owned())),
            Type::Bytes => self.bytes(value).map(Value::Bytes),
            Type::Literal(values) => self.literal(value, values).cloned(),
            Type::Enum(of) => self.member(value, &of.members).cloned().map(Value::Member),
            Type::Any => self.any(value),
            Type::Option(_) if *value == Value::Null => Some(Value::Null),
            Type::Omissible(_) if *value == Value::Omitted => Some(Value::Omitted),
            Type::Option(content) | Type::Omissible(content) => self.read(value, content),
            Type::List(item_type) => self.list(value, item_type),
            Type::Set(item_type) => {
                let Value::Set(items) = value else { return None };
                self.each(items, item_type).map(Value::set)
            }
            Type::Tuple(fields) => {
                let items = value.as_sequence().filter(|items| items.len() == fields.len())?;
                let items = items.iter().zip(fields).map(|(item, field)| self.read(item, field));
                items.collect::<Option<_>>().map(Value::List)
            }
            Type::Map(key_type, item_type) => self.map(value, key_type, item_type),
            Type::Record(of) => self.record(value, of),
            Type::Union(choices) => self.choice(value, choices),
            Type::Contained(_, list) if of.is_drained() => self.iterable(value, list.parts()[0]),
            Type::Contained(_, inner) => self.read(value, inner),
        }
    }

    fn names_match(self, a: &str, b: &str) -> bool {
        a == b || (self.ignores_case && caseless(a) == caseless(b))
    }

    fn each(self, items: &[Value], item_type: &Type) -> Option<Vec<Value>> {
        items.iter().map(|item| self.read(item, item_type)).collect()
    }

    fn text(self, value: &Value) -> Option<&str> {
        match (value, self.translates) {
            (Value::String(text), _) | (Value::Member(text), true) => Some(text),
            _ => None,
        }
    }

    fn bytes(self, value: &Value) -> Option<Vec<u8>> {
        match (value, self.translates) {
            (Value::Bytes(bytes), _) => Some(bytes.clone()),
            (Value::List(items), true) => items.iter().map(|item| item.as_integer()?.to_u8()).collect(),
            _ => None,
        }
    }

    fn literal<'a>(self, value: &Value, literals: &'a [Value]) -> Option<&'a Value> {
        if let (Value::Member(member), true) = (value, self.translates) {
            let is_its_name =
                |literal: &&Value| matches!(literal, Value::String(text) if self.names_match(text, member));
            return literals.iter().find(is_its_name);
        }
        literals.iter().find(|literal| *literal == value)
    }

    fn member<'a>(self, value: &Value, members: &'a [String]) -> Option<&'a String> {
        let ((Value::Member(name), _) | (Value::String(name), true)) = (value, self.translates) else { return None };
        let exact = members.iter().find(|member| *member == name);
        exact.or_else(|| members.iter().find(|member| self.names_match(member, name)))
    }

    /// A finished iterator is the list of its items.
    fn any(self, value: &Value) -> Option<Value> {
        let mut value = value.clone();
        finish_iterators(&mut value);
        let is_whole = self.is_unbounded || !value.holds_a_cut_iterator();
        (is_whole && value.is_of(&Type::Any)).then_some(value)
    }

    fn list(self, value: &Value, item_type: &Type) -> Option<Value> {
        if let (Value::Bytes(bytes), true) = (value, self.translates) {
            let items = bytes.iter().map(|&byte| Value::Int(byte.into())).collect_vec();
            return self.each(&items, item_type).map(Value::List);
        }
        self.each(value.as_sequence()?, item_type).map(Value::List)
    }

    fn iterable(self, value: &Value, item_type: &Type) -> Option<Value> {
        let Value::Iterator { items, is_cut } = value else { return self.list(value, item_type) };
        let items = self.each(items, item_type)?;
        if !is_cut {
            return Some(Value::List(items));
        }
        self.is_unbounded.then(|| Value::Iterator { items: items.into(), is_cut: true })
    }

    fn map(self, value: &Value, key_type: &Type, item_type: &Type) -> Option<Value> {
        if let (Value::Record(record), true) = (value, self.translates) {
            let entries = record.fields.iter().map(|(name, field)| (Value::String(name.clone()), field.clone()));
            return self.map(&Value::Map(entries.collect()), key_type, item_type);
        }
        let Value::Map(entries) = value else { return None };
        let entries = entries.iter().map(|(key, item)| Some((self.key(key, key_type)?, self.read(item, item_type)?)));
        entries.collect::<Option<_>>().map(Value::Map)
    }

    /// A JavaScript object turns a number that is a key into a string.
    fn key(self, key: &Value, key_type: &Type) -> Option<Value> {
        self.read(key, key_type).or_else(|| {
            let (Value::String(digits), true) = (key, self.translates) else { return None };
            let number = digits.parse().ok().filter(|number: &i64| number.to_string() == *digits)?;
            self.read(&Value::Int(number), key_type)
        })
    }

    fn record(self, value: &Value, of: &Record<Type>) -> Option<Value> {
        let given = self.named_parts(value, of)?;
        let mut fields = BTreeMap::new();
        for (name, field_type) in &of.fields {
            let exact = given.iter().find(|(given, _)| given == name);
            match exact.or_else(|| given.iter().find(|(given, _)| self.names_match(given, name))) {
                Some((_, field)) => drop(fields.insert(name.clone(), self.read(field, field_type)?)),
                None if Value::Omitted.is_of(field_type) => {}
                None => return None,
            }
        }
        (fields.len() == given.len()).then(|| Value::record(&of.name, fields))
    }

    /// Returns the fields of what stands for a record.
    fn named_parts<'a>(self, value: &'a Value, of: &'a Record<Type>) -> Option<Vec<(&'a str, &'a Value)>> {
        match (value, of.form, self.translates) {
            (Value::Record(record), ..) => Some(record.fields.iter().map(|(name, field)| (&**name, field)).collect()),
            (Value::Map(entries), RecordForm::Dict, _) | (Value::Map(entries), _, true) => {
                entries.iter().map(|(key, item)| Some((self.text(key)?, item))).collect()
            }
            (Value::Tuple(items), RecordForm::Tuple, _) | (Value::List(items), RecordForm::Tuple, true)
                if items.len() == of.fields.len() =>
            {
                Some(of.fields.iter().map(|(name, _)| name.as_str()).zip(items).collect())
            }
            _ => None,
        }
    }

    /// A value keeps its kind, and a record its name, wherever the union has a choice for that.
    fn choice(self, value: &Value, choices: &[Type]) -> Option<Value> {
        let read_as = |choice: &Type| Some(self.read(value, choice)?.as_choice(choice));
        let readings = choices.iter().filter_map(read_as).collect_vec();
        let is_alike = |reading: &&Value| match (value, reading) {
            (Value::Record(given), Value::Record(read)) => caseless(&given.name) == caseless(&read.name),
            _ => std::mem::discriminant(value) == std::mem::discriminant(reading),
        };
        let unchanged = readings.iter().find(|reading| *reading == value);
        unchanged.or_else(|| readings.iter().find(is_alike)).or(readings.first()).cloned()
    }
}

fn as_float(value: &Value) -> Option<Float> {
    if let Value::Float(number) = value {
        return Some(*number);
    }
    value.as_integer()?.to_f64().filter(|number| number.is_finite()).map(Float)
}

fn finish_iterators(value: &mut Value) {
    value.parts_mut().into_iter().for_each(finish_iterators);
    if let Value::Iterator { items, is_cut: false } = value {
        *value = Value::List(std::mem::take(items).into());
    }
}
