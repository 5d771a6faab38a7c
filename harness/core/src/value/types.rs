//! The types of arguments and results, and how targets spell them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const MAX_NESTING: usize = 8;
/// Rust's standard traits stop at tuples of this size.
const MAX_FIELDS: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Type {
    Bool,
    Int,
    Float,
    String,
    List(Box<Type>),
    Option(Box<Type>),
    Tuple(Vec<Type>),
    Map(Box<Type>),
}

impl Type {
    /// Whether this type, or one inside it, passes `test`.
    pub fn holds(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self)
            || match self {
                Self::List(item) | Self::Option(item) | Self::Map(item) => item.holds(test),
                Self::Tuple(fields) => fields.iter().any(|field| field.holds(test)),
                _ => false,
            }
    }

    /// The type that an option holds, or this one.
    pub fn without_option(&self) -> &Type {
        match self {
            Self::Option(content) => content,
            other => other,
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
    let (name, rest) = text.split_at(text.find(['<', '>', ',']).unwrap_or(text.len()));
    let mut rest = rest;
    let mut inner = Vec::new();
    if let Some(mut fields) = rest.strip_prefix('<') {
        loop {
            let (field, after) = parse(fields, depth + 1)?;
            inner.push(field);
            match (after.strip_prefix(','), after.strip_prefix('>')) {
                (Some(next), _) => fields = next,
                (_, Some(after)) => {
                    rest = after;
                    break;
                }
                _ => return Err("a `<` is not closed".to_owned()),
            }
        }
    }
    let parsed = match (name.trim(), inner.as_slice()) {
        ("bool", []) => Type::Bool,
        ("int", []) => Type::Int,
        ("float", []) => Type::Float,
        ("string", []) => Type::String,
        ("option", [Type::Option(_)]) => {
            return Err("an option directly inside an option has no JSON form".to_owned());
        }
        ("list", [item]) => Type::List(Box::new(item.clone())),
        ("option", [item]) => Type::Option(Box::new(item.clone())),
        ("map", [item]) => Type::Map(Box::new(item.clone())),
        ("tuple", fields) if (1..=MAX_FIELDS).contains(&fields.len()) => Type::Tuple(inner),
        ("tuple", _) => return Err(format!("a tuple has 1 to {MAX_FIELDS} fields")),
        (name @ ("list" | "option" | "map"), _) => return Err(format!("`{name}` takes one type, as in `{name}<int>`")),
        (name, _) => return Err(format!("`{name}` is not a type here")),
    };
    Ok((parsed, rest.trim_start()))
}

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
