//! How `problem.toml` spells a type.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use super::{Container, EnumType, Record, RecordForm, Type, Value};
use crate::problem::Signature;
use crate::text::caseless;

const MAX_NESTING: usize = 8;
/// Rust's standard traits stop at tuples of this size.
const MAX_FIELDS: usize = 12;
/// Aliases that each use the next twice would otherwise take exponential time.
const MAX_PARTS: usize = 2000;

/// Maps a name from a target's `[types]` to the spelling that it stands for.
pub type TypeAliases = BTreeMap<String, String>;

impl Type {
    pub fn parse(text: &str, aliases: &TypeAliases) -> Result<Self, String> {
        TypeParser { unread: "", aliases, parts: 0 }.whole(text, None, 0)
    }
}

impl FromStr for Type {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text, &TypeAliases::new())
    }
}

struct TypeParser<'a> {
    unread: &'a str,
    aliases: &'a TypeAliases,
    parts: usize,
}

impl<'a> TypeParser<'a> {
    /// Reads all of `text`. A record or an enum with no name of its own takes that of its `alias`.
    fn whole(&mut self, text: &'a str, alias: Option<&str>, depth: usize) -> Result<Type, String> {
        let outer = std::mem::replace(&mut self.unread, text);
        let parsed = self.next_type(alias, depth)?;
        match std::mem::replace(&mut self.unread, outer).trim() {
            "" => Ok(parsed),
            rest => Err(format!("`{rest}` follows the type")),
        }
    }

    fn next_type(&mut self, alias: Option<&str>, depth: usize) -> Result<Type, String> {
        self.parts += 1;
        if depth > MAX_NESTING {
            return Err(format!("the type is nested more than {MAX_NESTING} deep, or holds itself"));
        }
        if self.parts > MAX_PARTS {
            return Err(format!("the type has more than {MAX_PARTS} parts"));
        }
        let name = self.word();
        if let Some(aliased) = self.aliases.get(name) {
            let is_another_alias = self.aliases.contains_key(aliased.trim());
            return self.whole(aliased, Some(name), depth + usize::from(is_another_alias));
        }
        let (keyword, own_name) = name.split_once(' ').unwrap_or((name, alias.unwrap_or_default()));
        match keyword.to_lowercase().as_str() {
            "record" => self.record(own_name.trim(), depth),
            "enum" => self.enumeration(own_name.trim()),
            "literal" => self.literals(),
            _ => {
                let parameters = self.bracketed(|parser| parser.type_or_ellipsis(depth + 1))?;
                type_named(&name.to_lowercase(), parameters)
            }
        }
    }

    /// Returns `None` for the `...` of a tuple of any length.
    fn type_or_ellipsis(&mut self, depth: usize) -> Result<Option<Type>, String> {
        if self.skip("...") || self.skip("…") { Ok(None) } else { self.next_type(None, depth).map(Some) }
    }

    fn record(&mut self, name: &str, depth: usize) -> Result<Type, String> {
        let fields = self.bracketed(|parser| {
            let field = parser.word();
            let may_be_absent = parser.skip("?");
            if !parser.skip(":") {
                return Err(format!("the field `{field}` needs a type, as in `{field}: int`"));
            }
            let of = parser.next_type(None, depth + 1)?;
            Ok((field.to_owned(), if may_be_absent { Type::Omissible(Box::new(of)) } else { of }))
        })?;
        check_names("record Point<x: int, y: int>", name, fields.iter().map(|(field, _)| field))?;
        Ok(Type::Record(Record { name: name.to_owned(), form: RecordForm::Dict, fields }))
    }

    fn enumeration(&mut self, name: &str) -> Result<Type, String> {
        let members = self.bracketed(|parser| Ok(parser.word().to_owned()))?;
        check_names("enum Color<Red, Green>", name, members.iter())?;
        Ok(Type::Enum(EnumType { name: name.to_owned(), members }))
    }

    fn literals(&mut self) -> Result<Type, String> {
        let values = self.bracketed(Self::literal)?;
        if values.is_empty() {
            return Err("`literal` lists its values, as in `literal<\"up\", \"down\">`".to_owned());
        }
        Ok(Type::Literal(values.into_iter().unique().collect()))
    }

    fn literal(&mut self) -> Result<Value, String> {
        let mut strings = serde_json::Deserializer::from_str(self.unread).into_iter::<String>();
        if let Some(Ok(text)) = strings.next() {
            self.unread = &self.unread[strings.byte_offset()..];
            return Ok(Value::String(text));
        }
        match self.word() {
            "null" => Ok(Value::Null),
            "true" => Ok(Value::Bool(true)),
            "false" => Ok(Value::Bool(false)),
            word => word.parse().map(Value::Int).map_err(|_| {
                format!("the literal `{word}` is not an integer, a string in double quotes, true, false or null")
            }),
        }
    }

    /// Reads the list in `<…>`, if one is next.
    fn bracketed<T>(&mut self, read_one: impl Fn(&mut Self) -> Result<T, String>) -> Result<Vec<T>, String> {
        let mut items = Vec::new();
        if !self.skip("<") {
            return Ok(items);
        }
        loop {
            items.push(read_one(self)?);
            if self.skip(">") {
                return Ok(items);
            }
            if !self.skip(",") {
                return Err("a `<` is not closed".to_owned());
            }
        }
    }

    /// Reads up to the next punctuation.
    fn word(&mut self) -> &'a str {
        let end = self.unread.find(['<', '>', ',', ':', '?']).unwrap_or(self.unread.len());
        let (word, rest) = self.unread.split_at(end);
        self.unread = rest;
        word.trim()
    }

    fn skip(&mut self, mark: &str) -> bool {
        let rest = self.unread.trim_start().strip_prefix(mark);
        self.unread = rest.unwrap_or(self.unread);
        rest.is_some()
    }
}

/// The names become source code in every language, where they are matched in any case.
fn check_names<'a>(example: &str, name: &str, parts: impl Iterator<Item = &'a String>) -> Result<(), String> {
    let parts = parts.map(String::as_str).collect_vec();
    if name.is_empty() || parts.is_empty() {
        return Err(format!("the type needs a name and its parts, as in `{example}`"));
    }
    if let Some(faulty) = parts.iter().chain([&name]).find(|part| !Signature::is_an_identifier(part)) {
        return Err(format!("{faulty:?} is not an identifier"));
    }
    match parts.into_iter().duplicates_by(|part| caseless(part)).next() {
        Some(repeated) => Err(format!("`{name}` has `{repeated}` twice")),
        None => Ok(()),
    }
}

/// The compiler can't ask for a new type here, so keep these names in step with `Display`.
fn type_named(name: &str, parameters: Vec<Option<Type>>) -> Result<Type, String> {
    let boxed = |of: &Type| Box::new(of.clone());
    let contained = |container, item: &Type| Type::Contained(container, Box::new(Type::List(boxed(item))));
    if let ("tuple", [Some(item), None]) = (name, parameters.as_slice()) {
        return Ok(contained(Container::Tuple, item));
    }
    let parameters: Option<Vec<Type>> = parameters.into_iter().collect();
    let parameters = parameters.ok_or("`...` stands only in a tuple of any length, as in `tuple<int, ...>`")?;
    match (name, parameters.as_slice()) {
        ("bool", []) => Ok(Type::Bool),
        ("int", []) => Ok(Type::Int),
        ("bigint", []) => Ok(Type::BigInt),
        ("float", []) => Ok(Type::Float),
        ("complex", []) => Ok(Type::Complex),
        ("string", []) => Ok(Type::String),
        ("bytes", []) => Ok(Type::Bytes),
        ("none", []) => Ok(Type::none()),
        ("any", []) => Ok(Type::Any),
        ("option", [Type::Option(_)]) => Err("an option directly inside an option has no JSON form".to_owned()),
        ("list", [item]) => Ok(Type::List(boxed(item))),
        ("set", [item]) => Ok(Type::Set(boxed(item))),
        ("iterable", [item]) => Ok(contained(Container::Iterable, item)),
        ("option", [item]) => Ok(Type::Option(boxed(item))),
        ("map", [item]) => Ok(Type::Map(Box::new(Type::String), boxed(item))),
        ("map", [key, item]) => Ok(Type::Map(boxed(key), boxed(item))),
        ("map", _) => Err("`map` takes one type or two, as in `map<int>` or `map<int, string>`".to_owned()),
        ("tuple", fields) if (1..=MAX_FIELDS).contains(&fields.len()) => Ok(Type::Tuple(parameters)),
        ("tuple", _) => Err(format!("a tuple has 1 to {MAX_FIELDS} fields, or any number as `tuple<int, ...>`")),
        ("union", [_, _, ..]) => union_of(parameters),
        ("union", _) => Err("`union` takes two types or more, as in `union<int, string>`".to_owned()),
        ("list" | "set" | "iterable" | "option", _) => Err(format!("`{name}` takes one type, as in `{name}<int>`")),
        _ => Err(format!("`{name}` is not a type here")),
    }
}

fn union_of(choices: Vec<Type>) -> Result<Type, String> {
    match choices.iter().find(|choice| matches!(choice, Type::Union(_) | Type::Option(_) | Type::Any)) {
        Some(nested) => Err(format!("a union can't hold {nested} directly: list each choice, with `none` for null")),
        None => Ok(Type::Union(choices)),
    }
}

/// A type is shown as `problem.toml` spells it.
impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool => write!(out, "bool"),
            Self::Int => write!(out, "int"),
            Self::BigInt => write!(out, "bigint"),
            Self::Float => write!(out, "float"),
            Self::Complex => write!(out, "complex"),
            Self::String => write!(out, "string"),
            Self::Bytes => write!(out, "bytes"),
            Self::Any => write!(out, "any"),
            Self::Literal(values) if values == &[Value::Null] => write!(out, "none"),
            Self::Literal(values) => write!(out, "literal<{}>", values.iter().join(", ")),
            Self::Enum(EnumType { name, members }) => write!(out, "enum {name}<{}>", members.join(", ")),
            Self::List(item) => write!(out, "list<{item}>"),
            Self::Set(item) => write!(out, "set<{item}>"),
            Self::Option(item) => write!(out, "option<{item}>"),
            Self::Map(key, item) if **key == Self::String => write!(out, "map<{item}>"),
            Self::Map(key, item) => write!(out, "map<{key}, {item}>"),
            Self::Tuple(fields) => write!(out, "tuple<{}>", fields.iter().join(", ")),
            Self::Union(choices) => write!(out, "union<{}>", choices.iter().join(", ")),
            Self::Record(record) => {
                let mark = |of: &Type| if matches!(of, Self::Omissible(_)) { "?" } else { "" };
                let fields = record.fields.iter().map(|(name, of)| format!("{name}{}: {of}", mark(of))).join(", ");
                write!(out, "record {}<{fields}>", record.name)
            }
            Self::Contained(Container::Tuple, list) => write!(out, "tuple<{}, ...>", list.parts()[0]),
            Self::Contained(Container::Iterable | Container::Iterator, list) => {
                write!(out, "iterable<{}>", list.parts()[0])
            }
            Self::Contained(_, inner) | Self::Omissible(inner) => write!(out, "{inner}"),
        }
    }
}
