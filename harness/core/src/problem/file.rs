//! Reads `problem.toml`: the function's types and bounds, and when two answers are equal.

use serde::Deserialize;
use toml::Spanned;

use super::bounds::{Bounds, RangeEnd};
use super::{Domain, MANUAL, MAX_ARGUMENTS, Signature};
use crate::error::{Error, Result};
use crate::text::Text;
use crate::value::{Equality, Type};

const MAX_TIER: u8 = 3;
const TYPES: &str = "the types are bool, int, float, string, list<T>, option<T>, tuple<A, B, …> and map<T>";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ProblemFile {
    #[serde(rename = "title")]
    _title: Option<String>,
    tier: Option<Spanned<u8>>,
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
    range: Option<Vec<RangeEnd>>,
    pattern: Option<String>,
    len: Option<Vec<usize>>,
    item: Option<Box<Bounds>>,
    fields: Option<Vec<Bounds>>,
}

/// Each method takes the `text` that the file was parsed from, so that its errors can name a line.
impl ProblemFile {
    pub fn signature_and_domain(&self, text: &Text) -> Result<(Signature, Domain)> {
        if !(1..=MAX_ARGUMENTS).contains(&self.args.len()) {
            return Err(Error::input(
                &text.origin,
                format!("the function has {} arguments", self.args.len()),
                format!("give 1 to {MAX_ARGUMENTS} [[args]] tables"),
            ));
        }
        let mut arguments: Vec<(String, Type)> = Vec::new();
        let mut domains = Vec::new();
        for table in &self.args {
            let name = parse_identifier(text, &table.name)?;
            let of = parse_type(text, &table.r#type)?;
            let place = text.place(table.name.span());
            if arguments.iter().any(|(earlier, _)| *earlier == name) {
                return Err(Error::input(place, format!("two arguments are called `{name}`"), "rename one"));
            }
            let domain = Domain::new(&of, &table.bounds()).map_err(|fault| {
                let advice = format!("correct its bounds; {MANUAL} describes them");
                Error::input(place, format!("argument `{name}`: {fault}"), advice)
            })?;
            domains.push(domain);
            arguments.push((name, of));
        }
        let function = parse_identifier(text, &self.function)?;
        let returns = parse_type(text, &self.returns)?;
        Ok((Signature { function, arguments, returns }, Domain::Tuple(domains)))
    }

    pub fn tier(&self, text: &Text) -> Result<Option<u8>> {
        let Some(tier) = &self.tier else { return Ok(None) };
        if *tier.get_ref() > MAX_TIER {
            return Err(Error::input(
                text.place(tier.span()),
                format!("there is no tier {tier}"),
                "use 0 (trivial) to 3 (dense with edge cases)",
            ));
        }
        Ok(Some(*tier.get_ref()))
    }

    pub fn equality(&self, text: &Text, returns: &Type) -> Result<Equality> {
        Ok(Equality { tolerance: self.tolerance(text, returns)?, unordered: self.unordered(text, returns)? })
    }

    fn tolerance(&self, text: &Text, returns: &Type) -> Result<Option<f64>> {
        let Some(tolerance) = &self.tolerance else { return Ok(None) };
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
        Ok(Some(*tolerance.get_ref()))
    }

    fn unordered(&self, text: &Text, returns: &Type) -> Result<bool> {
        let Some(flag) = &self.unordered else { return Ok(false) };
        let is_unordered = *flag.get_ref();
        if is_unordered && !matches!(returns.without_option(), Type::List(_)) {
            return Err(Error::input(
                text.place(flag.span()),
                format!("`unordered` is for lists, and the function returns {returns}"),
                "remove it",
            ));
        }
        Ok(is_unordered)
    }
}

impl ArgumentTable {
    fn bounds(&self) -> Bounds {
        Bounds {
            range: self.range.clone(),
            pattern: self.pattern.clone(),
            len: self.len.clone(),
            item: self.item.clone(),
            fields: self.fields.clone(),
        }
    }
}

fn parse_type(text: &Text, written: &Spanned<String>) -> Result<Type> {
    written.get_ref().parse().map_err(|fault: String| Error::input(text.place(written.span()), fault, TYPES))
}

fn parse_identifier(text: &Text, written: &Spanned<String>) -> Result<String> {
    let name = written.get_ref();
    if !Signature::is_an_identifier(name) {
        return Err(Error::input(
            text.place(written.span()),
            format!("{name:?} is not an identifier"),
            "use ASCII letters, digits and _, starting with a letter",
        ));
    }
    Ok(name.clone())
}
