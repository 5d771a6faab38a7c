//! Reads `problem.toml`: the function's types and bounds, and when two answers are equal.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Deserialize;
use toml::Spanned;

use super::bounds::{Bounds, RangeEnd};
use super::{Argument, Domain, MANUAL, MAX_ARGUMENTS, Raises, Signature};
use crate::error::{Error, Result};
use crate::text::Text;
use crate::value::{Equality, Type, TypeAliases};

const MAX_TIER: u8 = 3;
const TYPES: &str = "the types are bool, int, bigint, float, complex, string, bytes, none, any, list<T>, set<T>, \
    option<T>, tuple<A, B, …>, map<K, T>, union<A, B, …>, records, enums and literals; see docs/values.md";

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
    #[serde(default)]
    raises: Vec<Spanned<String>>,
    pub effects: Option<bool>,
    #[serde(default)]
    types: BTreeMap<String, Spanned<String>>,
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
    key: Option<Box<Bounds>>,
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
        let aliases = self.aliases(text)?;
        let mut arguments: Vec<Argument> = Vec::new();
        let mut domains = Vec::new();
        for table in &self.args {
            let name = parse_identifier(text, &table.name)?;
            let of = parse_type(text, &table.r#type, &aliases)?;
            let place = text.place(table.name.span());
            if arguments.iter().any(|earlier| earlier.name == name) {
                return Err(Error::input(place, format!("two arguments are called `{name}`"), "rename one"));
            }
            let domain = Domain::new(&of, &table.bounds()).map_err(|fault| {
                let advice = format!("correct its bounds; {MANUAL} describes them");
                Error::input(place, format!("argument `{name}`: {fault}"), advice)
            })?;
            domains.push(domain);
            arguments.push(Argument::positional(&name, of));
        }
        let function = parse_identifier(text, &self.function)?;
        let returns = parse_type(text, &self.returns, &aliases)?;
        let mut signature = Signature::new(&function, arguments, returns);
        check_type_names(text, &signature)?;
        signature.watch_effects(self.effects == Some(true));
        signature.rules.lends_arguments = signature.rules.has_effects;
        if !self.raises.is_empty() {
            let classes = self.raises.iter().map(|class| parse_identifier(text, class)).try_collect()?;
            signature.rules.raises = Raises::Listed(classes);
        }
        Ok((signature, Domain::Tuple(domains)))
    }

    /// Each is parsed once here, so that an error names its own line.
    fn aliases(&self, text: &Text) -> Result<TypeAliases> {
        let aliases = self.types.iter().map(|(name, spelling)| (name.clone(), spelling.get_ref().clone())).collect();
        for (name, spelling) in &self.types {
            let refuse = |fault: String| Error::input(text.place(spelling.span()), fault, TYPES);
            if name.parse::<Type>().is_ok() {
                return Err(refuse(format!("`{name}` is a type already")));
            }
            Type::parse(name, &aliases).map_err(refuse)?;
        }
        Ok(aliases)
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

    pub fn equality(&self, text: &Text, signature: &Signature) -> Result<Equality> {
        Ok(Equality {
            tolerance: self.tolerance(text, signature)?,
            unordered: self.unordered(text, &signature.returns)?,
            mixes_numbers: signature.returns.mixes_numbers(),
            ..Equality::EXACT
        })
    }

    fn tolerance(&self, text: &Text, signature: &Signature) -> Result<Option<f64>> {
        let Some(tolerance) = &self.tolerance else { return Ok(None) };
        let place = text.place(tolerance.span());
        let returns = &signature.returns;
        let may_change_floats = signature.rules.has_effects && signature.input_type().holds_floats();
        if !returns.holds_floats() && !may_change_floats {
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
        if is_unordered && !matches!(returns.without_option().without_container(), Type::List(_)) {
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
            key: self.key.clone(),
            fields: self.fields.clone(),
        }
    }
}

fn parse_type(text: &Text, written: &Spanned<String>, aliases: &TypeAliases) -> Result<Type> {
    Type::parse(written.get_ref(), aliases).map_err(|fault| Error::input(text.place(written.span()), fault, TYPES))
}

/// A prompt declares each record and enum once, under its name.
fn check_type_names(text: &Text, signature: &Signature) -> Result<()> {
    match signature.named_types().into_iter().filter_map(Type::name).duplicates().next() {
        Some(name) => Err(Error::input(&text.origin, format!("two different types are called `{name}`"), "rename one")),
        None => Ok(()),
    }
}

fn parse_identifier(text: &Text, written: &Spanned<String>) -> Result<String> {
    let name = written.get_ref();
    if !Signature::is_an_identifier(name) {
        return Err(Error::input(
            text.place(written.span()),
            format!("{name:?} is not an identifier"),
            "use ASCII letters, digits and _, as in `is_even` or `_sum2`",
        ));
    }
    Ok(name.clone())
}
