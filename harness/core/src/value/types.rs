//! The types of arguments and results, and how targets spell them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const MAX_NESTING: usize = 8;
/// Rust's standard traits stop at tuples of this size.
const MAX_FIELDS: usize = 12;

/// The type of an argument or a result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Type {
    Bool,
    Int,
    Float,
    String,
    List(Box<Type>),
    Option(Box<Type>),
    Tuple(Vec<Type>),
    /// The keys are strings, and this is the type of the values.
    Map(Box<Type>),
}

impl Type {
    /// Whether this type, or one inside it, passes `test`.
    pub fn holds(&self, test: &impl Fn(&Type) -> bool) -> bool {
        if test(self) {
            return true;
        }
        match self {
            Self::List(item) | Self::Option(item) | Self::Map(item) => item.holds(test),
            Self::Tuple(fields) => fields.iter().any(|field| field.holds(test)),
            Self::Bool | Self::Int | Self::Float | Self::String => false,
        }
    }

    /// Returns the type that an option holds, or else this type.
    pub fn without_option(&self) -> &Type {
        match self {
            Self::Option(content) => content,
            Self::Bool | Self::Int | Self::Float | Self::String | Self::List(_) | Self::Tuple(_) | Self::Map(_) => self,
        }
    }
}

impl FromStr for Type {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match parse(text, 0)? {
            (parsed, "") => Ok(parsed),
            (_, rest) => Err(format!("`{rest}` follows the type")),
        }
    }
}

/// Returns the type at the start of `text`, and what follows it.
fn parse(text: &str, depth: usize) -> Result<(Type, &str), String> {
    if depth > MAX_NESTING {
        return Err(format!("the type is nested more than {MAX_NESTING} deep"));
    }
    let text = text.trim_start();
    let name_end = text.find(['<', '>', ',']).unwrap_or(text.len());
    let (name, rest) = text.split_at(name_end);
    let (parameters, rest) = parse_parameters(rest, depth)?;
    let parsed = type_named(name.trim(), parameters)?;
    Ok((parsed, rest.trim_start()))
}

/// Returns the types in the `<…>` at the start of `text`, if there is one, and what follows it.
fn parse_parameters(text: &str, depth: usize) -> Result<(Vec<Type>, &str), String> {
    let mut parameters = Vec::new();
    let Some(mut unread) = text.strip_prefix('<') else {
        return Ok((parameters, text));
    };
    loop {
        let (parameter, after) = parse(unread, depth + 1)?;
        parameters.push(parameter);
        if let Some(rest) = after.strip_prefix('>') {
            return Ok((parameters, rest));
        }
        unread = after.strip_prefix(',').ok_or("a `<` is not closed")?;
    }
}

/// The compiler can't ask for a new type here, so keep these names in step with `Display`.
fn type_named(name: &str, parameters: Vec<Type>) -> Result<Type, String> {
    match (name, parameters.as_slice()) {
        ("bool", []) => Ok(Type::Bool),
        ("int", []) => Ok(Type::Int),
        ("float", []) => Ok(Type::Float),
        ("string", []) => Ok(Type::String),
        ("option", [Type::Option(_)]) => Err("an option directly inside an option has no JSON form".to_owned()),
        ("list", [item]) => Ok(Type::List(Box::new(item.clone()))),
        ("option", [item]) => Ok(Type::Option(Box::new(item.clone()))),
        ("map", [item]) => Ok(Type::Map(Box::new(item.clone()))),
        ("tuple", fields) if (1..=MAX_FIELDS).contains(&fields.len()) => Ok(Type::Tuple(parameters)),
        ("tuple", _) => Err(format!("a tuple has 1 to {MAX_FIELDS} fields")),
        ("list" | "option" | "map", _) => Err(format!("`{name}` takes one type, as in `{name}<int>`")),
        _ => Err(format!("`{name}` is not a type here")),
    }
}

/// A type is shown as `problem.toml` spells it.
impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool => write!(out, "bool"),
            Self::Int => write!(out, "int"),
            Self::Float => write!(out, "float"),
            Self::String => write!(out, "string"),
            Self::List(item) => write!(out, "list<{item}>"),
            Self::Option(item) => write!(out, "option<{item}>"),
            Self::Map(item) => write!(out, "map<{item}>"),
            Self::Tuple(fields) => {
                let fields: Vec<String> = fields.iter().map(Type::to_string).collect();
                write!(out, "tuple<{}>", fields.join(", "))
            }
        }
    }
}
