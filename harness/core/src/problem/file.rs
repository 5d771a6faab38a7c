//! Reads `problem.toml`: the function's types and bounds, and when two answers are equal.

use serde::Deserialize;
use toml::Spanned;

use super::domain::{Bounds, Number};
use super::{Domain, MANUAL, MAX_ARGUMENTS, Signature};
use crate::error::{Error, Result};
use crate::text::Text;
use crate::value::{Equality, Type};

const TYPES: &str = "the types are bool, int, float, string, list<T>, option<T>, tuple<A, B, …> and map<T>";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProblemFile {
    #[serde(rename = "title")]
    _title: Option<String>,
    pub tier: Option<Spanned<u8>>,
    function: Spanned<String>,
    returns: Spanned<String>,
    #[serde(default)]
    pub edge_cases: Vec<Spanned<String>>,
    tolerance: Option<Spanned<f64>>,
    unordered: Option<Spanned<bool>>,
    args: Vec<ArgumentTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ArgumentTable {
    name: Spanned<String>,
    r#type: Spanned<String>,
    range: Option<Vec<Number>>,
    pattern: Option<String>,
    len: Option<Vec<usize>>,
    item: Option<Box<Bounds>>,
    fields: Option<Vec<Bounds>>,
}

pub fn signature_and_domain(text: &Text, file: &ProblemFile) -> Result<(Signature, Domain)> {
    let parse_type = |spelt: &Spanned<String>| {
        spelt.get_ref().parse::<Type>().map_err(|fault| Error::input(text.place(spelt.span()), fault, TYPES))
    };
    if !(1..=MAX_ARGUMENTS).contains(&file.args.len()) {
        return Err(Error::input(
            &text.origin,
            format!("the function has {} arguments", file.args.len()),
            format!("give 1 to {MAX_ARGUMENTS} [[args]] tables"),
        ));
    }
    let mut arguments: Vec<(String, Type)> = Vec::new();
    let mut domains = Vec::new();
    for table in &file.args {
        let (name, of) = (identifier(text, &table.name)?, parse_type(&table.r#type)?);
        let place = text.place(table.name.span());
        if arguments.iter().any(|(earlier, _)| *earlier == name) {
            return Err(Error::input(place, format!("two arguments are called `{name}`"), "rename one"));
        }
        let bounds = Bounds {
            range: table.range.clone(),
            pattern: table.pattern.clone(),
            len: table.len.clone(),
            item: table.item.clone(),
            fields: table.fields.clone(),
        };
        domains.push(Domain::new(&of, &bounds).map_err(|fault| {
            Error::input(
                place,
                format!("argument `{name}`: {fault}"),
                format!("correct its bounds; {MANUAL} describes them"),
            )
        })?);
        arguments.push((name, of));
    }
    let signature =
        Signature { function: identifier(text, &file.function)?, arguments, returns: parse_type(&file.returns)? };
    Ok((signature, Domain::Tuple(domains)))
}

fn identifier(text: &Text, spelt: &Spanned<String>) -> Result<String> {
    let name = spelt.get_ref();
    if Signature::is_an_identifier(name) {
        return Ok(name.clone());
    }
    Err(Error::input(
        text.place(spelt.span()),
        format!("{name:?} is not an identifier"),
        "use ASCII letters, digits and _, starting with a letter",
    ))
}

pub fn equality(text: &Text, file: &ProblemFile, returns: &Type) -> Result<Equality> {
    if let Some(tolerance) = &file.tolerance {
        let place = text.place(tolerance.span());
        if !returns.holds(&|inner| *inner == Type::Float) {
            return Err(Error::input(
                place,
                format!("a tolerance is for floats, and {returns} holds none"),
                "remove it",
            ));
        }
        if !(0.0..1.0).contains(tolerance.get_ref()) {
            return Err(Error::input(
                place,
                format!("the tolerance {tolerance} is not at least 0 and below 1"),
                "use a small number, such as 1e-9",
            ));
        }
    }
    let unordered = file.unordered.as_ref().filter(|flag| *flag.get_ref());
    if let Some(flag) = unordered.filter(|_| !matches!(returns.without_option(), Type::List(_))) {
        return Err(Error::input(
            text.place(flag.span()),
            format!("`unordered` is for lists, and the function returns {returns}"),
            "remove it",
        ));
    }
    Ok(Equality {
        tolerance: file.tolerance.as_ref().map(|tolerance| *tolerance.get_ref()),
        unordered: unordered.is_some(),
    })
}
