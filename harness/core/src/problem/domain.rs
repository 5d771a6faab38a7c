//! The values that an argument may take: its type, narrowed by the bounds in `problem.toml`.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::pattern::Pattern;
use crate::value::{Float, Type, Value};

/// The most items and characters that the bounds of one argument may allow in all.
const MAX_SIZE: usize = 100_000;
/// Lengths drawn where a target gives none.
pub const DEFAULT_LENGTHS: RangeInclusive<usize> = 0..=8;
/// Floats drawn where a target gives no range.
pub const DEFAULT_FLOATS: RangeInclusive<f64> = -1e9..=1e9;

pub type Lengths = Option<RangeInclusive<usize>>;

/// A bound that is `None` admits everything.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Domain {
    Bool,
    Int(Option<RangeInclusive<i64>>),
    Float(Option<RangeInclusive<f64>>),
    String(Option<Pattern>, Lengths),
    List(Box<Domain>, Lengths),
    Option(Box<Domain>),
    Tuple(Vec<Domain>),
    Map { key: Box<Domain>, item: Box<Domain>, lengths: Lengths },
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bounds {
    pub range: Option<Vec<Number>>,
    pub pattern: Option<String>,
    pub len: Option<Vec<usize>>,
    pub item: Option<Box<Bounds>>,
    pub fields: Option<Vec<Bounds>>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a number")]
pub enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    fn float(self) -> f64 {
        match self {
            Self::Int(number) => number as f64,
            Self::Float(number) => number,
        }
    }

    fn whole(self, round: fn(f64) -> f64) -> i64 {
        match self {
            Self::Int(number) => number,
            Self::Float(number) => round(number) as i64,
        }
    }
}

impl Bounds {
    /// A bound that applies to nothing is a mistake, and ignoring it would widen the battery.
    fn check_use(&self, of: &Type) -> Result<(), String> {
        let sized = |inner: &Type| matches!(inner, Type::String | Type::List(_) | Type::Map(_));
        let has_fields =
            |fields: &Vec<_>| matches!(of.without_option(), Type::Tuple(types) if types.len() == fields.len());
        let fault = if self.range.is_some() && !of.holds(&|inner| matches!(inner, Type::Int | Type::Float)) {
            "`range` bounds numbers"
        } else if self.pattern.is_some() && !of.holds(&|inner| matches!(inner, Type::String | Type::Map(_))) {
            "`pattern` bounds strings"
        } else if self.len.is_some() && !of.holds(&sized) {
            "`len` bounds a list, a map or a string"
        } else if self.item.is_some() && !matches!(of, Type::List(_) | Type::Map(_) | Type::Option(_)) {
            "`item` bounds what a list, a map or an option holds"
        } else if self.fields.as_ref().is_some_and(|fields| !has_fields(fields)) {
            "`fields` needs one table for each field of a tuple"
        } else {
            return Ok(());
        };
        Err(format!("{fault}, so it doesn't fit the type {of}"))
    }

    /// The bounds one level further in: `own`, and this level's `range` and `pattern` where it has none.
    fn inherited_by(&self, own: Option<&Bounds>, of: &Type) -> Result<Bounds, String> {
        let mut inner = own.cloned().unwrap_or_default();
        inner.check_use(of)?;
        inner.range = inner.range.or_else(|| self.range.clone());
        inner.pattern = inner.pattern.or_else(|| self.pattern.clone());
        Ok(inner)
    }

    fn lengths(&self) -> Result<Lengths, String> {
        interval("len", self.len.as_deref(), |min, max| (min, max))
    }

    fn pattern(&self) -> Result<Option<Pattern>, String> {
        self.pattern.as_deref().map(Pattern::new).transpose()
    }
}

fn interval<T: Copy, U: PartialOrd>(
    key: &str,
    ends: Option<&[T]>,
    convert: impl Fn(T, T) -> (U, U),
) -> Result<Option<RangeInclusive<U>>, String> {
    match ends {
        None => Ok(None),
        Some(&[min, max]) => match convert(min, max) {
            (min, max) if min <= max => Ok(Some(min..=max)),
            _ => Err(format!("`{key}` is empty: its minimum is above its maximum")),
        },
        Some(_) => Err(format!("`{key}` must be [min, max]")),
    }
}

impl Domain {
    pub fn new(of: &Type, bounds: &Bounds) -> Result<Self, String> {
        bounds.check_use(of)?;
        let domain = Self::narrow(of, bounds)?;
        if domain.most_size() > MAX_SIZE {
            return Err(format!("the bounds allow more than {MAX_SIZE} items in one argument"));
        }
        Ok(domain)
    }

    fn narrow(of: &Type, bounds: &Bounds) -> Result<Self, String> {
        let range = bounds.range.as_deref();
        if range.is_some_and(|ends| ends.iter().any(|end| !end.float().is_finite())) {
            return Err("the ends of `range` must be finite".to_owned());
        }
        let item = |of: &Type| Self::narrow(of, &bounds.inherited_by(bounds.item.as_deref(), of)?).map(Box::new);
        // An option or a tuple has no length of its own, so `len` passes through it.
        let part = |own: Option<&Bounds>, of: &Type| {
            let mut inner = bounds.inherited_by(own, of)?;
            inner.len = inner.len.or_else(|| bounds.len.clone());
            Self::narrow(of, &inner)
        };
        Ok(match of {
            Type::Bool => Self::Bool,
            Type::Int => Self::Int(interval("range", range, |min, max| (min.whole(f64::ceil), max.whole(f64::floor)))?),
            Type::Float => Self::Float(interval("range", range, |min, max| (min.float(), max.float()))?),
            Type::String => Self::String(bounds.pattern()?, bounds.lengths()?),
            Type::List(of) => Self::List(item(of)?, bounds.lengths()?),
            Type::Map(of) => Self::Map {
                key: Box::new(Self::String(bounds.pattern()?, None)),
                item: item(of)?,
                lengths: bounds.lengths()?,
            },
            Type::Option(of) if matches!(**of, Type::List(_) | Type::Map(_)) || bounds.item.is_none() => {
                Self::Option(Box::new(Self::narrow(of, bounds)?))
            }
            Type::Option(of) => Self::Option(Box::new(part(bounds.item.as_deref(), of)?)),
            Type::Tuple(fields) => {
                let own = |index: usize| bounds.fields.as_ref().map(|fields| &fields[index]);
                let fields = fields.iter().enumerate().map(|(index, of)| part(own(index), of));
                Self::Tuple(fields.collect::<Result<_, _>>()?)
            }
        })
    }

    pub fn type_of(&self) -> Type {
        match self {
            Self::Bool => Type::Bool,
            Self::Int(_) => Type::Int,
            Self::Float(_) => Type::Float,
            Self::String(..) => Type::String,
            Self::List(item, _) => Type::List(Box::new(item.type_of())),
            Self::Option(content) => Type::Option(Box::new(content.type_of())),
            Self::Tuple(fields) => Type::Tuple(fields.iter().map(Self::type_of).collect()),
            Self::Map { item, .. } => Type::Map(Box::new(item.type_of())),
        }
    }

    /// The ends of the range of every integer in it.
    pub fn int_bounds(&self) -> Vec<i64> {
        match self {
            Self::Int(Some(range)) => vec![*range.start(), *range.end()],
            Self::List(inner, _) | Self::Option(inner) | Self::Map { item: inner, .. } => inner.int_bounds(),
            Self::Tuple(fields) => fields.iter().flat_map(Self::int_bounds).collect(),
            _ => vec![],
        }
    }

    fn most_size(&self) -> usize {
        let longest = |lengths: &Lengths| *lengths.as_ref().unwrap_or(&DEFAULT_LENGTHS).end();
        match self {
            Self::Bool | Self::Int(_) | Self::Float(_) => 1,
            Self::String(pattern, lengths) => longest(lengths).max(pattern.as_ref().map_or(1, Pattern::longest)),
            Self::List(item, lengths) | Self::Map { item, lengths, .. } => {
                longest(lengths).saturating_mul(item.most_size())
            }
            Self::Option(content) => content.most_size(),
            Self::Tuple(fields) => fields.iter().map(Self::most_size).fold(0, usize::saturating_add),
        }
    }

    /// Says which bound `value` breaks. It must be of this domain's type.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        match (self, value) {
            (Self::Int(range), Value::Int(number)) => within("the number", range, number, "range"),
            (Self::Float(range), Value::Float(Float(number))) => within("the number", range, number, "range"),
            (Self::String(Some(pattern), _), Value::String(text)) if !pattern.matches(text) => {
                Err(format!("{value} doesn't match `pattern`"))
            }
            (Self::String(_, lengths), Value::String(text)) => {
                within("the length", lengths, &text.chars().count(), "len")
            }
            (Self::List(item, lengths), Value::List(items)) => {
                within("the length", lengths, &items.len(), "len")?;
                items.iter().try_for_each(|value| item.check(value))
            }
            (Self::Tuple(fields), Value::List(items)) => {
                fields.iter().zip(items).try_for_each(|(field, value)| field.check(value))
            }
            (Self::Map { key, item, lengths }, Value::Map(entries)) => {
                within("the length", lengths, &entries.len(), "len")?;
                entries.keys().try_for_each(|name| key.check(&Value::String(name.clone())))?;
                entries.values().try_for_each(|value| item.check(value))
            }
            (Self::Option(content), value) if *value != Value::Null => content.check(value),
            _ => Ok(()),
        }
    }
}

fn within<T: PartialOrd + std::fmt::Debug>(
    what: &str,
    bound: &Option<RangeInclusive<T>>,
    found: &T,
    key: &str,
) -> Result<(), String> {
    match bound {
        Some(bound) if !bound.contains(found) => {
            Err(format!("{what} {found:?} is outside `{key} = [{:?}, {:?}]`", bound.start(), bound.end()))
        }
        _ => Ok(()),
    }
}
