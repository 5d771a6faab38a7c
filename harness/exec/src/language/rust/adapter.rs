//! Lets the driver call a function that takes or returns other types than its own, such as `&[u32]` or `HashMap`.

use std::ops::RangeInclusive;

use itertools::Itertools;
use nxlab_core::problem::Domain;

use super::signature::spell;
use crate::language::function::{Adapter, map_of};

/// A type as a signature writes it.
pub enum Shape {
    Bool,
    Int(String),
    Float {
        is_narrow: bool,
    },
    Char,
    String,
    Str,
    Borrowed {
        is_mutable: bool,
        content: Box<Shape>,
    },
    /// Or a slice.
    Vec(Box<Shape>),
    Option(Box<Shape>),
    /// An error counts as a crash, like an exception.
    Result(Box<Shape>),
    Tuple(Vec<Shape>),
    Map {
        is_hashed: bool,
        key: Box<Shape>,
        item: Box<Shape>,
    },
}

/// The integers to draw for a type, if it is an integer's. Wide ones get 32 bits, which is all that Wasm's `usize` has.
pub fn integers(name: &str) -> Option<Option<RangeInclusive<i64>>> {
    let (is_signed, bits) = match name {
        "i64" | "i128" => return Some(None),
        "i8" | "u8" => (name == "i8", 8),
        "i16" | "u16" => (name == "i16", 16),
        "i32" | "isize" => (true, 32),
        "u32" | "u64" | "u128" | "usize" => (false, 32),
        _ => return None,
    };
    let least = if is_signed { -(1 << (bits - 1)) } else { 0 };
    Some(Some(least..=least + (1 << bits) - 1))
}

/// `None` where the driver can call `function` as it is. Every shape must have a domain.
pub fn adapter(function: &str, arguments: &[Shape], result: &Shape) -> Option<Adapter> {
    if arguments.iter().chain([result]).all(Shape::is_the_drivers) {
        return None;
    }
    let spelt = |shape: &Shape| shape.domain().map(|domain| spell(&domain.type_of())).unwrap_or_default();
    let parameters = arguments.iter().enumerate().map(|(at, shape)| format!("a{at}: {}", spelt(shape))).join(", ");
    let passed = arguments.iter().enumerate().map(|(at, shape)| shape.lent(&format!("(&a{at})"))).join(", ");
    // One expression, so that a result may borrow from the converted arguments.
    let answer = result.taken(&format!("{function}({passed})"));
    let source =
        format!("\nfn {}({parameters}) -> {} {{ let answer = {answer}; answer }}\n", Adapter::FUNCTION, spelt(result));
    Some(Adapter { source })
}

impl Shape {
    /// `None` for what has no equivalent among the lab's types.
    pub fn domain(&self) -> Option<Domain> {
        Some(match self {
            Self::Bool => Domain::Bool,
            Self::Int(name) => Domain::Int(integers(name)?),
            Self::Float { .. } => Domain::Float(None),
            Self::Char => Domain::String(None, Some(1..=1)),
            Self::String | Self::Str => Domain::String(None, None),
            Self::Borrowed { content, .. } | Self::Result(content) => content.domain()?,
            Self::Vec(item) => Domain::List(Box::new(item.domain()?), None),
            Self::Option(content) => Domain::Option(Box::new(content.domain()?)),
            Self::Tuple(fields) => Domain::Tuple(fields.iter().map(Self::domain).collect::<Option<_>>()?),
            Self::Map { key, item, .. } => match (key.domain()?, map_of(item.domain()?)) {
                (key @ Domain::String(..), Domain::Map { item, lengths, .. }) => {
                    Domain::Map { key: Box::new(key), item, lengths }
                }
                _ => return None,
            },
        })
    }

    pub fn as_argument(&self) -> Option<Domain> {
        let whole = if let Self::Borrowed { content, .. } = self { content } else { self };
        self.domain().filter(|_| whole.can_be_made())
    }

    pub fn has_narrow_floats(&self) -> bool {
        match self {
            Self::Float { is_narrow } => *is_narrow,
            Self::Borrowed { content, .. } | Self::Option(content) | Self::Result(content) => {
                content.has_narrow_floats()
            }
            Self::Vec(item) | Self::Map { item, .. } => item.has_narrow_floats(),
            Self::Tuple(fields) => fields.iter().any(Self::has_narrow_floats),
            _ => false,
        }
    }

    /// Inside an argument only text can be lent, since nothing would own a converted list.
    fn can_be_made(&self) -> bool {
        match self {
            Self::Borrowed { is_mutable, content } => !is_mutable && matches!(**content, Self::Str),
            Self::Result(_) => false,
            Self::Vec(inner) | Self::Option(inner) => inner.can_be_made(),
            Self::Tuple(fields) => fields.iter().all(Self::can_be_made),
            Self::Map { key, item, .. } => key.can_be_made() && item.can_be_made(),
            _ => true,
        }
    }

    fn is_the_drivers(&self) -> bool {
        match self {
            Self::Bool | Self::String | Self::Float { is_narrow: false } => true,
            Self::Int(name) => name == "i64",
            Self::Vec(inner) | Self::Option(inner) => inner.is_the_drivers(),
            Self::Tuple(fields) => fields.iter().all(Self::is_the_drivers),
            Self::Map { is_hashed: false, key, item } => key.is_the_drivers() && item.is_the_drivers(),
            _ => false,
        }
    }

    /// An expression of this shape, from `given`: a reference to the driver's value.
    fn lent(&self, given: &str) -> String {
        match self {
            Self::Bool | Self::Float { is_narrow: false } => format!("*{given}"),
            Self::Float { .. } => format!("*{given} as f32"),
            Self::Int(name) => format!("<{name}>::try_from(*{given}).expect(\"an argument doesn't fit {name}\")"),
            Self::Char => format!("{given}.chars().next().expect(\"an argument holds no character\")"),
            Self::String | Self::Str => format!("{given}.to_string()"),
            Self::Borrowed { is_mutable: false, content } if matches!(**content, Self::Str) => {
                format!("{given}.as_str()")
            }
            Self::Borrowed { is_mutable, content } => {
                format!("&{}({})", if *is_mutable { "mut " } else { "" }, content.lent(given))
            }
            Self::Vec(item) => format!("{given}.iter().map(|x| {}).collect::<Vec<_>>()", item.lent("x")),
            Self::Option(content) | Self::Result(content) => format!("{given}.as_ref().map(|x| {})", content.lent("x")),
            Self::Tuple(fields) => {
                let fields = fields.iter().enumerate().map(|(at, field)| field.lent(&format!("(&{given}.{at})")) + ",");
                format!("({})", fields.collect::<String>())
            }
            Self::Map { is_hashed, key, item } => format!(
                "{given}.iter().map(|(k, x)| ({}, {})).collect::<std::collections::{}<_, _>>()",
                key.lent("k"),
                item.lent("x"),
                if *is_hashed { "HashMap" } else { "BTreeMap" }
            ),
        }
    }

    /// The driver's value, from `given`: an expression of this shape.
    fn taken(&self, given: &str) -> String {
        match self {
            Self::Bool => given.to_owned(),
            Self::Float { .. } => format!("f64::from({given})"),
            Self::Int(_) => format!("i64::try_from({given}).expect({:?})", Adapter::TOO_WIDE),
            Self::Char | Self::String | Self::Str => format!("{given}.to_string()"),
            Self::Borrowed { content, .. } => content.taken(&format!("(*{given}).to_owned()")),
            Self::Vec(item) => format!("{given}.into_iter().map(|x| {}).collect::<Vec<_>>()", item.taken("x")),
            Self::Option(content) => format!("{given}.map(|x| {})", content.taken("x")),
            Self::Result(content) => content.taken(&format!("{given}.ok().expect(\"it returned an error\")")),
            Self::Tuple(fields) => {
                let names = (0..fields.len()).map(|at| format!("x{at},")).collect::<String>();
                let fields = fields.iter().enumerate().map(|(at, field)| field.taken(&format!("x{at}")) + ",");
                format!("match {given} {{ ({names}) => ({}) }}", fields.collect::<String>())
            }
            Self::Map { key, item, .. } => {
                format!("{given}.into_iter().map(|(k, x)| ({}, {})).collect()", key.taken("k"), item.taken("x"))
            }
        }
    }
}
