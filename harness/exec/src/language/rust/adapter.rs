//! Lets the driver call a function that takes or returns other types than its own, such as `&[u32]` or `HashMap`.

use nxlab_core::problem::Domain;

use super::signature::spell;
use crate::language::function::Adapter;

/// A type as a signature writes it.
pub enum RustType {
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
        content: Box<RustType>,
    },
    /// A `Vec` or a slice.
    Vec(Box<RustType>),
    Option(Box<RustType>),
    /// An error counts as a crash, like an exception.
    Result(Box<RustType>),
    Tuple(Vec<RustType>),
    Map {
        is_hashed: bool,
        key: Box<RustType>,
        item: Box<RustType>,
    },
}

/// Returns the integers to draw for the type of this name, or `None` if it is no integer type.
///
/// `i64` and `i128` have no bounds. The other wide types get 32 bits, which is all that Wasm's `usize` has.
pub fn integer_domain(name: &str) -> Option<Domain> {
    let bounds = match name {
        "i64" | "i128" => return Some(Domain::Int(None)),
        "i8" => i8::MIN.into()..=i8::MAX.into(),
        "u8" => 0..=u8::MAX.into(),
        "i16" => i16::MIN.into()..=i16::MAX.into(),
        "u16" => 0..=u16::MAX.into(),
        "i32" | "isize" => i32::MIN.into()..=i32::MAX.into(),
        "u32" | "u64" | "u128" | "usize" => 0..=u32::MAX.into(),
        _ => return None,
    };
    Some(Domain::Int(Some(bounds)))
}

/// Returns `None` if the driver can call `function` as it is. Every type must have a domain.
pub fn adapter(function: &str, arguments: &[RustType], result: &RustType) -> Option<Adapter> {
    if arguments.iter().all(RustType::is_driver_type) && result.is_driver_type() {
        return None;
    }
    let mut parameters = Vec::new();
    let mut passed = Vec::new();
    for (index, argument) in arguments.iter().enumerate() {
        parameters.push(format!("a{index}: {}", argument.driver_type()));
        passed.push(argument.convert_argument(&format!("(&a{index})")));
    }
    // The call and its conversions are one expression, so that a result may borrow from the converted arguments.
    let answer = result.convert_result(&format!("{function}({})", passed.join(", ")));
    let head = format!("fn {}({}) -> {}", Adapter::FUNCTION, parameters.join(", "), result.driver_type());
    Some(Adapter { source: format!("\n{head} {{ let answer = {answer}; answer }}\n") })
}

impl RustType {
    /// Returns `None` for a type that has no equivalent among the lab's types.
    pub fn domain(&self) -> Option<Domain> {
        Some(match self {
            Self::Bool => Domain::Bool,
            Self::Int(name) => integer_domain(name)?,
            Self::Float { .. } => Domain::Float(None),
            Self::Char => Domain::String(None, Some(1..=1)),
            Self::String | Self::Str => Domain::String(None, None),
            Self::Borrowed { content, .. } | Self::Result(content) => content.domain()?,
            Self::Vec(item) => Domain::List(Box::new(item.domain()?), None),
            Self::Option(content) => Domain::Option(Box::new(content.domain()?)),
            Self::Tuple(fields) => Domain::Tuple(fields.iter().map(Self::domain).collect::<Option<_>>()?),
            Self::Map { key, item, .. } => {
                let key = key.domain()?;
                if !matches!(key, Domain::String(..)) {
                    return None;
                }
                Domain::Map { key: Box::new(key), item: Box::new(item.domain()?), lengths: None }
            }
        })
    }

    /// Returns the domain, if an adapter can make an argument of this type.
    pub fn argument_domain(&self) -> Option<Domain> {
        let owned = if let Self::Borrowed { content, .. } = self { content } else { self };
        if owned.can_be_made() { self.domain() } else { None }
    }

    /// Spells the type in which the driver holds such a value.
    fn driver_type(&self) -> String {
        self.domain().map(|domain| spell(&domain.type_of())).unwrap_or_default()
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

    /// Whether the driver uses this very type, so that it needs no conversion.
    fn is_driver_type(&self) -> bool {
        match self {
            Self::Bool | Self::String | Self::Float { is_narrow: false } => true,
            Self::Int(name) => name == "i64",
            Self::Vec(inner) | Self::Option(inner) => inner.is_driver_type(),
            Self::Tuple(fields) => fields.iter().all(Self::is_driver_type),
            Self::Map { is_hashed: false, key, item } => key.is_driver_type() && item.is_driver_type(),
            _ => false,
        }
    }

    /// Writes an expression of this type. `given` is an expression for a reference to the driver's value.
    fn convert_argument(&self, given: &str) -> String {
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
                let borrow = if *is_mutable { "&mut " } else { "&" };
                format!("{borrow}({})", content.convert_argument(given))
            }
            Self::Vec(item) => format!("{given}.iter().map(|x| {}).collect::<Vec<_>>()", item.convert_argument("x")),
            Self::Option(content) | Self::Result(content) => {
                format!("{given}.as_ref().map(|x| {})", content.convert_argument("x"))
            }
            Self::Tuple(fields) => {
                let mut converted = String::new();
                for (index, field) in fields.iter().enumerate() {
                    converted += &field.convert_argument(&format!("(&{given}.{index})"));
                    converted += ",";
                }
                format!("({converted})")
            }
            Self::Map { is_hashed, key, item } => format!(
                "{given}.iter().map(|(k, x)| ({}, {})).collect::<std::collections::{}<_, _>>()",
                key.convert_argument("k"),
                item.convert_argument("x"),
                if *is_hashed { "HashMap" } else { "BTreeMap" }
            ),
        }
    }

    /// Writes an expression for the driver's value. `given` is an expression of this type.
    fn convert_result(&self, given: &str) -> String {
        match self {
            Self::Bool => given.to_owned(),
            Self::Float { .. } => format!("f64::from({given})"),
            Self::Int(_) => format!("i64::try_from({given}).expect({:?})", Adapter::TOO_WIDE),
            Self::Char | Self::String | Self::Str => format!("{given}.to_string()"),
            Self::Borrowed { content, .. } => content.convert_result(&format!("(*{given}).to_owned()")),
            Self::Vec(item) => format!("{given}.into_iter().map(|x| {}).collect::<Vec<_>>()", item.convert_result("x")),
            Self::Option(content) => format!("{given}.map(|x| {})", content.convert_result("x")),
            Self::Result(content) => content.convert_result(&format!("{given}.ok().expect(\"it returned an error\")")),
            Self::Tuple(fields) => {
                let mut names = String::new();
                let mut converted = String::new();
                for (index, field) in fields.iter().enumerate() {
                    let name = format!("x{index}");
                    names += &format!("{name},");
                    converted += &format!("{},", field.convert_result(&name));
                }
                format!("match {given} {{ ({names}) => ({converted}) }}")
            }
            Self::Map { key, item, .. } => {
                format!(
                    "{given}.into_iter().map(|(k, x)| ({}, {})).collect()",
                    key.convert_result("k"),
                    item.convert_result("x")
                )
            }
        }
    }
}
