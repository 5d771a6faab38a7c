//! Whether the values of a problem's type can be given to a parameter that declares another.

use itertools::Itertools;
use nxlab_core::text::caseless;
use nxlab_core::value::{Record, RecordForm, Type, Value};

use super::TRANSLATION;

/// Returns the type in which to build a value of type `given` for a parameter that declares `declared`, or `None` if
/// it doesn't fit. Names and containers are the parameter's, and whatever that leaves open is the problem's.
pub fn built_as(declared: &Type, given: &Type) -> Option<Type> {
    let inner = |declared: &Type, given: &Type| built_as(declared, given).map(Box::new);
    Some(match (declared, given) {
        (Type::Any, _) => given.clone(),
        (_, Type::Omissible(given)) => Type::Omissible(inner(declared.when_given(), given)?),
        (Type::Omissible(declared), _) => Type::Omissible(inner(declared, given)?),
        (Type::Option(declared), _) if *given == Type::none() => Type::Option(declared.clone()),
        (Type::Option(declared), _) => Type::Option(inner(declared, given.without_option())?),
        (Type::Union(declared), Type::Union(given)) => {
            Type::Union(given.iter().map(|given| first_choice_for(declared, given)).collect::<Option<_>>()?)
        }
        (Type::Union(declared), _) => first_choice_for(declared, given)?,
        (Type::Contained(container, declared), _) => {
            Type::Contained(*container, inner(declared, given.without_container())?)
        }
        (_, Type::Contained(_, given)) => built_as(declared, given)?,
        (Type::List(declared), Type::List(given)) => Type::List(inner(declared, given)?),
        (Type::Set(declared), Type::Set(given)) => Type::Set(inner(declared, given)?),
        (Type::Map(key, item), Type::Map(given_key, given_item)) => {
            Type::Map(inner(key, given_key)?, inner(item, given_item)?)
        }
        (Type::Tuple(declared), Type::Tuple(given)) if declared.len() == given.len() => Type::Tuple(
            declared.iter().zip(given).map(|(declared, given)| built_as(declared, given)).collect::<Option<_>>()?,
        ),
        (Type::Record(declared), Type::Record(given)) => Type::Record(record_built_as(declared, given)?),
        (Type::Record(declared), Type::Tuple(given)) if declared.form == RecordForm::Tuple => {
            let fields = declared.parts().zip(given).map(|(declared, given)| built_as(declared, given));
            let fields: Vec<Type> = fields.collect::<Option<_>>().filter(|_| declared.fields.len() == given.len())?;
            Type::Record(declared.with_fields(fields))
        }
        _ if holds_all_of(declared, given) => declared.clone(),
        _ => return None,
    })
}

/// Whether every field and member of the type `given` is spelt the same in the type that it is `built` as.
pub(super) fn keeps_the_names(built: &Type, given: &Type) -> bool {
    let built_names = built.all_parts().into_iter().flat_map(Type::declared_names).collect_vec();
    let is_kept = |of: &Type| {
        let mut names = of.declared_names().into_iter().filter(|name| Some(name.as_str()) != of.name());
        names.all(|name| built_names.contains(&name) || built_names.iter().all(|it| caseless(it) != caseless(name)))
    };
    given.all_parts().into_iter().all(is_kept)
}

/// Whether two types have NamedTuples with the same fields in another order, which a caller that unpacks one would see.
pub(super) fn reorders_a_tuple(a: &Type, b: &Type) -> bool {
    let fields_of_tuples = |of: &Type| -> Vec<Vec<String>> {
        let records = of.all_parts().into_iter().filter_map(|part| match part {
            Type::Record(record) if record.form == RecordForm::Tuple => Some(record),
            _ => None,
        });
        records.map(|record| record.fields.iter().map(|(name, _)| name.clone()).collect()).collect()
    };
    let (a, b) = (fields_of_tuples(a), fields_of_tuples(b));
    a.iter().any(|fields| !b.contains(fields) && b.iter().any(|other| fields.iter().sorted().eq(other.iter().sorted())))
}

/// A record may fit another with the same fields, and a tuple a list, so a choice of the same name and kind goes first.
fn first_choice_for(choices: &[Type], given: &Type) -> Option<Type> {
    let is_unlike = |choice: &&Type| {
        choice.name().map(caseless) != given.name().map(caseless) || choice.is_a_tuple() != given.is_a_tuple()
    };
    choices.iter().sorted_by_key(is_unlike).find_map(|choice| built_as(choice, given))
}

fn record_built_as(declared: &Record<Type>, given: &Record<Type>) -> Option<Record<Type>> {
    if declared.fields.len() != given.fields.len() {
        return None;
    }
    let mut fields = Vec::new();
    for (name, of) in &declared.fields {
        let (_, given) = given.fields.iter().find(|(other, _)| caseless(other) == caseless(name))?;
        if Value::Omitted.is_of(given) && !Value::Omitted.is_of(of) {
            return None;
        }
        fields.push(built_as(of, given)?);
    }
    Some(declared.with_fields(fields))
}

/// Decides for the types that hold no others.
fn holds_all_of(declared: &Type, given: &Type) -> bool {
    let can_be_read = |value: &Value| TRANSLATION.read(value, declared).is_some();
    match (declared, given) {
        (Type::Int | Type::BigInt, Type::Int | Type::BigInt) => true,
        (Type::Bytes, Type::List(item)) | (Type::List(item), Type::Bytes) => **item == Type::Int,
        (_, Type::Literal(values)) => values.iter().all(can_be_read),
        (_, Type::Enum(of)) => of.members.iter().all(|member| can_be_read(&Value::Member(member.clone()))),
        _ => declared == given,
    }
}
