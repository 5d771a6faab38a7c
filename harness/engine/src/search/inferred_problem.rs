//! Makes a problem from the types that a user's own functions declare.

use std::ops::RangeInclusive;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::problem::{Domain, MAX_ARGUMENTS, Problem, Signature};
use nxlab_core::value::Type;
use nxlab_exec::language::{Function, Head, Language};

use super::version_files::VersionFile;

/// An argument that is a list or a string may be this long.
const ARGUMENT_LENGTHS: RangeInclusive<usize> = 0..=32;
const GIVE_TYPES: &str =
    "give one file a Rust signature or Python type hints, or pass --target; see docs/diff-and-fuzz.md";
const WRAP_IT: &str = "call it from a function whose types docs/diff-and-fuzz.md lists, and compare that";

/// A function whose types could be read.
struct TypedFunction<'a> {
    file: &'a str,
    name: &'a str,
    head: &'a Head,
}

/// `functions` has one function for each file.
pub(super) fn infer_problem(files: &[VersionFile], functions: &[&Function]) -> Result<Problem> {
    let typed = typed_functions(files, functions)?;
    let first = &typed[0];
    if !(1..=MAX_ARGUMENTS).contains(&first.head.arguments.len()) {
        let cause = format!("`{}` has {} arguments", first.name, first.head.arguments.len());
        return Err(Error::input(first.file, cause, format!("compare a function of 1 to {MAX_ARGUMENTS}")));
    }
    if let Some(other) = typed.iter().find(|other| other.types() != first.types()) {
        let cause = format!("`{}` {}, but in {} it {}", first.name, first.types(), other.file, other.types());
        return Err(Error::input(first.file, cause, "make the two agree, or pass --target"));
    }
    let signature = Signature {
        function: first.name.to_owned(),
        arguments: first.head.arguments.iter().map(|(name, domain)| (name.clone(), domain.type_of())).collect(),
        returns: first.head.returns.clone(),
    };
    // Parsing a type applies the limits that a target's types have.
    for declared in signature.arguments.iter().map(|(_, declared)| declared).chain([&signature.returns]) {
        if let Err(cause) = declared.to_string().parse::<Type>() {
            return Err(Error::input(first.file, cause, GIVE_TYPES));
        }
    }
    let mut domains = Vec::new();
    for position in 0..signature.arguments.len() {
        let declared = typed.iter().map(|function| function.head.arguments[position].1.clone());
        domains.extend(declared.reduce(intersection).map(lengthened));
    }
    Ok(Problem::bare(first.file.to_owned(), signature, Domain::Tuple(domains)))
}

impl TypedFunction<'_> {
    fn types(&self) -> String {
        format!("takes {} and returns {}", self.head.input_type(), self.head.returns)
    }
}

/// Returns at least one. Rust's types go before Python's hints, which nothing enforces.
fn typed_functions<'a>(files: &'a [VersionFile], functions: &[&'a Function]) -> Result<Vec<TypedFunction<'a>>> {
    let has_rust = files.iter().any(|file| file.language == Language::RUST);
    let mut consulted = files.iter().zip(functions.iter().copied()).collect_vec();
    if has_rust {
        consulted.retain(|(file, _)| file.language == Language::RUST);
    }
    let mut typed = Vec::new();
    for &(file, function) in &consulted {
        if let Ok(head) = &function.head {
            typed.push(TypedFunction { file: &file.text.origin, name: &function.name, head });
        }
    }
    if !typed.is_empty() {
        return Ok(typed);
    }
    let in_python = consulted.iter().find(|(file, _)| file.language == Language::PYTHON);
    let (file, function) = in_python.unwrap_or(&consulted[0]);
    let reason = function.head.as_ref().err().cloned().unwrap_or_default();
    let cause = format!("the types of `{}` can't be told: {reason}", function.name);
    Err(Error::input(&file.text.origin, cause, if has_rust { WRAP_IT } else { GIVE_TYPES }))
}

/// What two domains of one type both admit. Every integer type holds 0, so that is never nothing.
fn intersection(a: Domain, b: Domain) -> Domain {
    let boxed = |a: Box<Domain>, b: Box<Domain>| Box::new(intersection(*a, *b));
    match (a, b) {
        (Domain::Int(Some(a)), Domain::Int(Some(b))) => {
            Domain::Int(Some(*a.start().max(b.start())..=*a.end().min(b.end())))
        }
        (Domain::List(a, lengths), Domain::List(b, _)) => Domain::List(boxed(a, b), lengths),
        (Domain::Option(a), Domain::Option(b)) => Domain::Option(boxed(a, b)),
        (Domain::Tuple(a), Domain::Tuple(b)) => {
            Domain::Tuple(a.into_iter().zip(b).map(|(a, b)| intersection(a, b)).collect())
        }
        (Domain::Map { key, item, lengths }, Domain::Map { key: other_key, item: other_item, .. }) => {
            Domain::Map { key: boxed(key, other_key), item: boxed(item, other_item), lengths }
        }
        (Domain::Int(None) | Domain::String(_, None), narrower) | (narrower, _) => narrower,
    }
}

/// Nobody has said how long an argument may be, and some faults need more than the default few items.
fn lengthened(argument: Domain) -> Domain {
    match argument {
        Domain::String(pattern, None) => Domain::String(pattern, Some(ARGUMENT_LENGTHS)),
        Domain::List(item, None) => Domain::List(item, Some(ARGUMENT_LENGTHS)),
        other => other,
    }
}
