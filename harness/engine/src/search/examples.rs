//! What the calls in a project's documentation and tests give to a search: the types that no hint does, and first inputs.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::problem::{Argument, Case, Domain, Passing, Problem};
use nxlab_core::value::Value;
use nxlab_exec::language::{
    ExampleCall, Function, Head, Language, Module, domain_of_examples, example_as, holds_a_callback,
};

use super::inferred_problem::{Caveat, Inference, TypeSource};
use crate::battery::draw;

/// An argument may be longer than usual where an example is, up to this length.
const MAX_LENGTH: usize = 400;

/// Returns the calls of each of these functions, from the projects of all the files.
pub(super) fn calls_in(
    files: &[Arc<Module>],
    names: &[&str],
    class: Option<&str>,
    inference: Inference,
) -> BTreeMap<String, Vec<ExampleCall>> {
    let mut all: BTreeMap<String, Vec<ExampleCall>> = BTreeMap::new();
    for file in files.iter().filter(|_| !inference.has_fixed_calls) {
        for (name, calls) in file.example_calls(names, class) {
            let known = all.entry(name).or_default();
            *known = known.drain(..).chain(calls).unique().collect();
        }
    }
    all
}

/// Gives a type to each parameter that has none in any file: that of its examples, or else a part of its declared one.
pub(super) fn add_missing_types(
    files: &[Arc<Module>],
    functions: &mut [Function],
    calls: &[ExampleCall],
) -> Vec<Caveat> {
    let heads = functions.iter().filter_map(|function| function.head.as_ref().ok()).cloned().collect_vec();
    let mut caveats = Vec::new();
    for (file, function) in files.iter().zip(functions) {
        let Ok(head) = &mut function.head else { continue };
        let examples = calls.iter().filter_map(|call| call.arguments_for(head)).collect_vec();
        for (position, parameter) in head.parameters.iter_mut().enumerate() {
            let declares_it = |head: &Head| {
                let counterpart = match parameter.passing {
                    Passing::ByPosition => head.parameters.get(position),
                    _ => head.parameters.iter().find(|other| other.name == parameter.name),
                };
                counterpart.is_some_and(|other| other.domain.is_ok())
            };
            let given = examples.iter().filter_map(|arguments| arguments[position].as_ref());
            // JavaScript lets a call leave out any parameter, and only an example shows that one may be.
            if file.language == Language::JAVASCRIPT && !parameter.has_a_written_type {
                parameter.has_default |= given.clone().any(|value| *value == Value::Omitted);
            }
            let given = given.filter(|value| parameter.passing != Passing::Spread || !value.parts().is_empty());
            let of_examples = domain_of_examples(&given.collect_vec(), file.language);
            // `*args` takes anything unless it has a hint, and its examples say more.
            let takes_anything = parameter.passing == Passing::Spread
                && matches!(&parameter.domain, Ok(Domain::List(item, _)) if matches!(**item, Domain::Any));
            let (domain, source) = match (parameter.partial_domain.clone(), of_examples) {
                (_, Some(domain)) if takes_anything => (domain, TypeSource::Examples),
                _ if heads.iter().any(declares_it) => continue,
                (Some(domain), _) => (domain, TypeSource::PartOfItsType),
                (None, Some(domain)) => (domain, TypeSource::Examples),
                (None, None) => continue,
            };
            // A callback that nxlab makes up may break the function's contract, so one is passed only if it must be.
            if parameter.has_default && holds_a_callback(&domain) {
                continue;
            }
            let of = domain.type_of().to_string();
            caveats.push(Caveat::GuessedType { parameter: parameter.name.clone(), of, source });
            parameter.domain = Ok(domain);
        }
    }
    caveats.into_iter().unique().collect()
}

/// Returns an example's value for each argument, where it has one of the right type.
pub(super) fn arguments_of(call: &ExampleCall, head: &Head, arguments: &[Argument]) -> Option<Vec<Option<Value>>> {
    let given = call.arguments_for(head)?;
    let value_of = |argument: &Argument| {
        let position = head.parameters.iter().position(|parameter| parameter.name == argument.name)?;
        example_as(given[position].as_ref()?, &argument.of)
    };
    let values = arguments.iter().map(value_of).collect_vec();
    let says_something = |value: &Value| *value != Value::Omitted;
    (values.iter().flatten().any(says_something) || values.iter().all(Option::is_some)).then_some(values)
}

/// Makes the examples the problem's first inputs. What one leaves open is drawn.
pub(super) fn add_cases(problem: &mut Problem, examples: Vec<Vec<Option<Value>>>) -> Result<()> {
    for example in &examples {
        for (domain, value) in problem.domain.parts_mut().into_iter().zip(example) {
            value.iter().for_each(|value| make_room(domain, value));
        }
    }
    let input_type = problem.signature.input_type();
    for (example, drawn) in examples.iter().zip(draw(problem, 0, 0, examples.len())?) {
        let arguments = example.iter().zip(drawn.parts()).map(|(given, drawn)| given.as_ref().unwrap_or(drawn).clone());
        let input = Value::List(arguments.collect()).tidy(problem.key_order);
        if input.is_of(&input_type) && problem.domain.check(&input).is_ok() {
            problem.cases.push(Case { place: "an example".to_owned(), input, expect: None });
        }
    }
    Ok(())
}

/// Only the bound that nxlab chose is widened. One that a type gives, as an array's does, starts above 0.
fn make_room(domain: &mut Domain, value: &Value) {
    match (domain, value) {
        (Domain::Omissible(inner) | Domain::Contained(_, inner), _) => make_room(inner, value),
        (Domain::Record(declared), Value::Record(record)) => {
            for (name, field) in &mut declared.fields {
                record.fields.get(name).into_iter().for_each(|value| make_room(field, value));
            }
        }
        (Domain::String(None, Some(lengths)) | Domain::List(_, Some(lengths)) | Domain::Bytes(Some(lengths)), _) => {
            let length = match value {
                Value::String(text) => text.chars().count(),
                Value::Bytes(bytes) => bytes.len(),
                other => other.parts().len(),
            };
            if *lengths.start() == 0 && (*lengths.end() + 1..=MAX_LENGTH).contains(&length) && *lengths.end() > 0 {
                *lengths = 0..=length;
            }
        }
        _ => {}
    }
}
