//! Reads the types in JSDoc comments and in TypeScript.

use std::sync::LazyLock;

use itertools::Itertools;
use nxlab_core::problem::Domain;
use nxlab_core::value::{Container, Record, RecordForm, Value};
use regex::Regex;

use super::jsdoc::Tag;
use crate::language::callbacks::{callbacks, holds_a_callback};
use crate::language::reading::{Progress, Reading, Unreadable, collection, union};
use crate::language::syntax::regex;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| regex(r#""[^"]*"|'[^']*'|\.\.\.|\.<|=>|-?[\w$]+|\S"#));

const OPENING: [&str; 5] = ["(", "[", "{", "<", ".<"];
const CLOSING: [&str; 4] = [")", "]", "}", ">"];

/// Reads one type. `comments` has the tags of every comment in the file, which may define the names in it.
pub struct TypeReader<'a> {
    pub comments: &'a [Vec<Tag<'a>>],
    pub progress: Progress,
}

struct TypeParser<'a> {
    reader: &'a TypeReader<'a>,
    written: &'a str,
    unread: &'a [&'a str],
}

/// JavaScript has one kind of number, and most code means whole ones by it.
pub fn number() -> Domain {
    Domain::Union(vec![Domain::Int(None), Domain::Float(None)])
}

/// The driver builds a `Date` of this record. It is between 1900 and 2100.
fn date() -> Domain {
    let fields = vec![("epoch_ms".to_owned(), Domain::Int(Some(-2_208_988_800_000..=4_102_444_800_000)))];
    Domain::Record(Record { name: "Date".to_owned(), form: RecordForm::Dict, fields })
}

fn with_optional_fields(mut domain: Domain) -> Domain {
    if let Domain::Record(record) = &mut domain {
        for (_, field) in record.fields.iter_mut().filter(|(_, field)| !matches!(field, Domain::Omissible(_))) {
            *field = Domain::Omissible(Box::new(field.clone()));
        }
    }
    domain
}

/// Counts the tokens up to the bracket that closes the first, or gives 1 if that is no bracket.
fn length_of_a_group(tokens: &[&str]) -> usize {
    let mut depth = 0;
    let closes = |token: &&str| {
        depth += i32::from(OPENING.contains(token)) - i32::from(CLOSING.contains(token));
        depth <= 0
    };
    tokens.iter().position(closes).map_or(tokens.len(), |last| last + 1)
}

/// Counts the tokens before the next that ends a choice.
fn length_of_a_type(tokens: &[&str]) -> usize {
    let mut length = 0;
    while tokens.get(length).is_some_and(|token| !["|", ",", ";"].contains(token) && !CLOSING.contains(token)) {
        length += length_of_a_group(&tokens[length..]);
    }
    length
}

impl TypeReader<'_> {
    pub fn read(&self, written: &str) -> Reading {
        let type_alone = written.trim_start_matches("...").trim_end_matches('=');
        let tokens = TOKEN.find_iter(type_alone).map(|token| token.as_str()).collect_vec();
        let mut parser = TypeParser { reader: self, written, unread: &tokens };
        let domain = parser.union()?;
        if parser.unread.is_empty() { Ok(domain) } else { Err(parser.unsupported()) }
    }

    /// Makes a record of tags such as `@property`, each of which comes with its field's name.
    pub fn record<'t>(&self, name: &str, tags: impl Iterator<Item = (&'t str, &'t Tag<'t>)>) -> Reading {
        let mut fields = Vec::new();
        for (field, tag) in tags {
            let reading = self.read(tag.written_type.as_deref().unwrap_or("*"));
            if tag.is_optional && self.leaves_out(&reading) {
                continue;
            }
            let domain = reading?;
            fields.push((field.to_owned(), if tag.is_optional { Domain::Omissible(Box::new(domain)) } else { domain }));
        }
        Ok(Domain::Record(Record { name: name.to_owned(), form: RecordForm::Dict, fields }))
    }

    /// Whether a partial reading does without an optional field of this type.
    fn leaves_out(&self, reading: &Reading) -> bool {
        self.progress.is_partial && reading.as_ref().map_or(true, holds_a_callback)
    }

    fn anything(&self) -> Domain {
        if self.progress.is_a_result { Domain::Any } else { Domain::json() }
    }

    /// Reads a `@typedef`, or a `@template`, which stands for integers.
    fn defined(&self, name: &str) -> Option<Reading> {
        let defines_it = |tag: &Tag| matches!(tag.kind, "typedef" | "template") && tag.name == name;
        let tags = self.comments.iter().find_map(|tags| Some(&tags[tags.iter().position(defines_it)?..]))?;
        let bases = tags[1..].iter().take_while(|tag| tag.kind == "extends").collect_vec();
        let is_a_property = |tag: &&Tag| matches!(tag.kind, "property" | "prop");
        let properties = tags[1 + bases.len()..].iter().take_while(is_a_property).collect_vec();
        Some(self.progress.definition(name, || match &tags[0].written_type {
            _ if !properties.is_empty() || !bases.is_empty() => {
                let own = self.record(name, properties.iter().map(|tag| (tag.name, *tag)));
                let bases = bases.iter().map(|base| self.read(base.written_type.as_deref().unwrap_or_default()));
                bases.fold(own, |record, base| self.intersection(record, base))
            }
            Some(written) => match self.read(written)? {
                Domain::Record(record) if record.name == "Object" => {
                    Ok(Domain::Record(Record { name: name.to_owned(), ..record }))
                }
                other => Ok(other),
            },
            None => Ok(Domain::Int(None)),
        }))
    }

    /// Joins the fields of two records. Anything else is only branded by the second type.
    fn intersection(&self, first: Reading, second: Reading) -> Reading {
        match (first?, second) {
            (Domain::Record(mut record), Ok(Domain::Record(other))) => {
                record.fields = record.fields.into_iter().chain(other.fields).unique_by(|it| it.0.clone()).collect();
                Ok(Domain::Record(record))
            }
            (_, Err(unreadable)) if !self.progress.is_partial => Err(unreadable),
            (first, _) => Ok(first),
        }
    }
}

impl<'a> TypeParser<'a> {
    fn union(&mut self) -> Reading {
        self.reader.progress.part(self.written, || {
            self.skip("|");
            let mut choices = vec![self.choice()];
            while self.skip("|") {
                choices.push(self.choice());
            }
            if choices.len() == 1 { choices.remove(0) } else { self.reader.progress.union(choices) }
        })
    }

    /// Reads one choice of a union. It moves past the whole of one that can't be read.
    fn choice(&mut self) -> Reading {
        let start = self.unread;
        let mut reading = self.with_marks();
        while self.skip("&") {
            reading = self.reader.intersection(reading, self.with_marks());
        }
        if reading.is_err() {
            self.unread = &start[length_of_a_type(start)..];
        }
        reading
    }

    /// Reads the rest of a function's type, such as `=> boolean`.
    fn callback(&mut self, after_the_parameters: &'a [&'a str]) -> Reading {
        self.unread = after_the_parameters;
        let result = if self.skip("=>") || self.skip(":") { self.union().ok() } else { None };
        if self.reader.progress.is_partial { Ok(callbacks(result)) } else { Err(self.unsupported()) }
    }

    /// Reads a type with its `?`, `!` and `[]`.
    fn with_marks(&mut self) -> Reading {
        let may_be_null = self.unread.len() > 1 && self.skip("?");
        while self.skip("!") || self.skip("readonly") {}
        let mut reading = self.primary();
        while let ["[", "]", rest @ ..] = self.unread {
            self.unread = rest;
            reading = self.reader.progress.part(self.written, || collection(reading, Domain::list));
        }
        if may_be_null || self.skip("?") { union([reading, Ok(Domain::none())]) } else { reading }
    }

    fn primary(&mut self) -> Reading {
        let parameters = self.unread.strip_prefix(&["function"]).unwrap_or(self.unread);
        if parameters.first() == Some(&"(") {
            let rest = &parameters[length_of_a_group(parameters)..];
            if rest.first() == Some(&"=>") || self.unread[0] == "function" {
                return self.callback(rest);
            }
        }
        let token = self.next()?;
        let literal = |value: Value| Ok(Domain::Literal(vec![value]));
        match token {
            "(" => self.list_up_to(")", Self::union).pop().unwrap_or_else(|| Err(self.unsupported())),
            "[" => self.list_up_to("]", Self::union).into_iter().try_collect().map(Domain::Tuple),
            "{" => {
                let fields = self.list_up_to("}", Self::field).into_iter().flatten_ok().try_collect()?;
                Ok(Domain::Record(Record { name: "Object".to_owned(), form: RecordForm::Dict, fields }))
            }
            "true" | "false" => literal(Value::Bool(token == "true")),
            _ if token.len() > 1 && token.starts_with(['"', '\'']) => {
                literal(Value::String(token[1..token.len() - 1].to_owned()))
            }
            _ => match token.parse() {
                Ok(integer) => literal(Value::Int(integer)),
                Err(_) => self.named(token),
            },
        }
    }

    /// Returns `None` for a field that a partial reading leaves out.
    fn field(&mut self) -> Reading<Option<(String, Domain)>> {
        if self.unread.get(1).is_some_and(|next| ![":", "?"].contains(next)) {
            self.skip("readonly");
        }
        let name = self.next()?.trim_matches(['"', '\'']).to_owned();
        let is_optional = self.skip("?");
        let unread = self.unread;
        let reading = if self.skip(":") { self.union() } else { Ok(self.reader.anything()) };
        let is_optional = is_optional || unread[..unread.len() - self.unread.len()].ends_with(&["|", "undefined"]);
        if is_optional && self.reader.leaves_out(&reading) {
            return Ok(None);
        }
        Ok(Some((name, if is_optional { Domain::Omissible(Box::new(reading?)) } else { reading? })))
    }

    fn named(&mut self, name: &str) -> Reading {
        let reader = self.reader;
        let has_arguments = self.skip("<") || self.skip(".<");
        let arguments = if has_arguments { self.list_up_to(">", Self::union) } else { Vec::new() };
        // The parameters of a generic type stand for their constraints, whatever it is given.
        if let Some(defined) = reader.defined(name) {
            return defined;
        }
        let mut arguments = arguments.into_iter();
        let mut last_argument = || arguments.next_back().unwrap_or_else(|| Ok(reader.anything()));
        let text = Domain::String(None, None);
        let name_in_lower_case = name.to_lowercase();
        match name_in_lower_case.trim_start_matches("readonly") {
            "boolean" | "bool" => Ok(Domain::Bool),
            "number" => Ok(number()),
            "integer" | "int" => Ok(Domain::Int(None)),
            "float" => Ok(Domain::Float(None)),
            "bigint" => Ok(Domain::BigInt(None)),
            "string" => Ok(text),
            "uint8array" => Ok(Domain::Bytes(None)),
            // An argument is made `undefined` by leaving it out, and `null` would not be of its type.
            "undefined" if !reader.progress.is_a_result => Err(Unreadable::Exhausted),
            "null" | "undefined" | "void" => Ok(Domain::none()),
            "*" | "?" | "any" | "unknown" => Ok(reader.anything()),
            "promise" if reader.progress.is_a_result => last_argument(),
            "iterable" | "iterator" | "iterableiterator" | "generator" | "asyncgenerator" | "asynciterable" => {
                let container = if name == "Iterable" { Container::Iterable } else { Container::Iterator };
                let item = arguments.next().unwrap_or_else(|| Ok(reader.anything()));
                collection(item, |item| Domain::list(item).contained_in(container))
            }
            "function" if reader.progress.is_partial => Ok(callbacks(None)),
            "date" if !reader.progress.is_a_result => Ok(date()),
            "" | "required" | "nonnullable" if has_arguments => last_argument(),
            "partial" => last_argument().map(with_optional_fields),
            "propertykey" => Ok(Domain::Union(vec![Domain::Int(None), text])),
            "array" | "arraylike" => collection(last_argument(), Domain::list),
            "set" if has_arguments => collection(last_argument(), Domain::set),
            "set" => Ok(Domain::set(Domain::Union(vec![Domain::Int(None), text]))),
            "object" | "record" => collection(last_argument(), |item| Domain::map(text, item)),
            "map" => {
                let item = last_argument();
                let key = arguments.next().unwrap_or(Ok(text))?;
                collection(item, |item| Domain::map(key, item).contained_in(Container::Map))
            }
            _ => Err(Unreadable::Unsupported(name.to_owned())),
        }
    }

    /// A list that isn't closed ends in an error.
    fn list_up_to<T>(&mut self, closing: &str, read_one: fn(&mut Self) -> Reading<T>) -> Vec<Reading<T>> {
        let mut items = Vec::new();
        while !self.skip(closing) {
            items.push(read_one(self));
            // TypeScript's fields may be separated by nothing but a line break.
            let starts_a_field = closing == "}" && matches!(self.unread, [_, ":" | "?", ..]);
            if !self.skip(",") && !self.skip(";") && self.unread.first() != Some(&closing) && !starts_a_field {
                return vec![Err(self.unsupported())];
            }
        }
        items
    }

    fn next(&mut self) -> Reading<&'a str> {
        self.unread.split_off_first().copied().ok_or_else(|| self.unsupported())
    }

    fn skip(&mut self, token: &str) -> bool {
        self.unread.first() == Some(&token) && self.next().is_ok()
    }

    fn unsupported(&self) -> Unreadable {
        Unreadable::Unsupported(self.written.to_owned())
    }
}
