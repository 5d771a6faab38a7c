//! From the values in examples to a type, and from a value to one of a declared type.

use std::mem::discriminant;

use itertools::Itertools;
use nxlab_core::problem::Domain;
use nxlab_core::value::{Conformance, Container, Record, RecordForm, Type, Value};

use crate::language::Language;
use crate::language::callbacks::callbacks;
use crate::language::python::standard_classes::standard_class;
use crate::language::reading::union;

/// Returns the type that these values have together. It is `None` if they show nothing that can be drawn but null.
pub fn domain_of_examples(values: &[&Value], language: Language) -> Option<Domain> {
    let is_alike = |a: &Value, b: &Value| match (a, b) {
        (Value::Record(a), Value::Record(b)) => a.name == b.name,
        _ => discriminant(a) == discriminant(b),
    };
    let mut kinds: Vec<Vec<&Value>> = Vec::new();
    for &value in values {
        match kinds.iter_mut().find(|kind| is_alike(kind[0], value)) {
            Some(kind) => kind.push(value),
            None => kinds.push(vec![value]),
        }
    }
    let domain = union(kinds.iter().filter_map(|kind| domain_of_one_kind(kind, language)).map(Ok)).ok()?;
    (domain.type_of() != Type::none()).then_some(domain)
}

fn domain_of_one_kind(values: &[&Value], language: Language) -> Option<Domain> {
    let of = |parts: Vec<&Value>| domain_of_examples(&parts, language).unwrap_or(Domain::Int(None));
    let items = || values.iter().flat_map(|value| value.parts()).collect_vec();
    Some(match values[0] {
        Value::Null => Domain::none(),
        Value::Bool(_) => Domain::Bool,
        Value::Int(_) => Domain::Int(None),
        Value::BigInt(_) if language == Language::PYTHON => Domain::BigInt(None),
        Value::Float(_) | Value::BigInt(_) => Domain::Float(None),
        Value::String(_) => Domain::String(None, None),
        Value::Bytes(_) => Domain::Bytes(None),
        Value::Member(_) => callbacks(None),
        Value::List(_) => Domain::list(of(items())),
        Value::Set(_) => Domain::set(of(items())),
        Value::Tuple(_) => match values.iter().map(|value| value.parts().len()).all_equal_value() {
            Ok(length @ 2..=4) => Domain::Tuple(
                (0..length).map(|at| of(items().into_iter().skip(at).step_by(length).collect())).collect(),
            ),
            _ => Domain::list(of(items())).contained_in(Container::Tuple),
        },
        Value::Map(_) if language == Language::JAVASCRIPT && !items().is_empty() => object(&items(), language),
        Value::Map(_) if items().is_empty() => Domain::map(Domain::String(None, None), Domain::Int(None)),
        Value::Map(_) => {
            let (keys, items) = items().into_iter().tuples().unzip();
            Domain::map(of(keys), of(items))
        }
        Value::Record(record) if language == Language::PYTHON => standard_class(&record.name)?,
        _ => return None,
    })
}

/// A JavaScript function mostly looks an object's fields up by name. `entries` has each key before its value.
fn object(entries: &[&Value], language: Language) -> Domain {
    let by_key = entries.iter().tuples().map(|(key, value)| (*key, *value)).into_group_map();
    let field = |(key, values): (&Value, Vec<&Value>)| {
        let Value::String(name) = key else { return None };
        Some((name.clone(), Domain::Omissible(Box::new(domain_of_examples(&values, language)?))))
    };
    let fields = by_key.into_iter().sorted().filter_map(field).collect();
    Domain::Record(Record { name: "Object".to_owned(), form: RecordForm::Dict, fields })
}

/// Returns an example's argument as a value of this type, if it is one.
pub fn example_as(value: &Value, of: &Type) -> Option<Value> {
    let mut value = value.clone();
    name_the_fields(&mut value, of);
    if let (Value::String(text), Type::Bytes) = (&value, of.when_given()) {
        return Some(Value::Bytes(text.clone().into_bytes()));
    }
    Conformance { translates: true, ignores_case: false, is_unbounded: false }.read(&value, of)
}

/// Gives the positional arguments of each object the names that its record in `of` has.
fn name_the_fields(value: &mut Value, of: &Type) {
    for part in value.parts_mut() {
        name_the_fields(part, of);
    }
    let Value::Record(record) = value else { return };
    let Some(Type::Record(declared)) = of.all_parts().into_iter().find(|part| part.name() == Some(&record.name)) else {
        return;
    };
    for (position, (name, _)) in declared.fields.iter().enumerate() {
        if let Some(field) = record.fields.remove(&format!("#{position}")) {
            record.fields.insert(name.clone(), field);
        }
    }
}
