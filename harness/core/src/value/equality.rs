//! The one equality of answers, and the grouping of answers that it implies.

use std::collections::BTreeMap;

use itertools::Itertools;
use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};
use serde::{Deserialize, Serialize};

use super::matching::has_perfect_matching;
use super::{Exception, Float, Value};
use crate::text::caseless;

/// A target's rule for when two answers are the same.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Equality {
    /// Floats `a` and `b` are equal within `tolerance · max(1, |a|, |b|)`. Integers are always compared exactly.
    pub tolerance: Option<f64>,
    /// The outermost list is a multiset.
    pub unordered: bool,
    pub exceptions: ExceptionMatch,
    /// An integer equals the float of its value.
    pub mixes_numbers: bool,
    /// As in Python, a bool equals 0 or 1, and a complex number with no imaginary part equals its real part.
    pub mixes_all_numbers: bool,
    /// Values that JavaScript can't tell apart are equal: a tuple and a list, a record and a map.
    pub ignores_kinds: bool,
}

/// What two exceptions of one language must share. Those of two languages always agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExceptionMatch {
    Any,
    Class,
    Message,
}

impl Equality {
    pub const EXACT: Self = Self {
        tolerance: None,
        unordered: false,
        exceptions: ExceptionMatch::Class,
        mixes_numbers: false,
        mixes_all_numbers: false,
        ignores_kinds: false,
    };

    /// Python's `==` on plain data, except that NaN equals itself.
    pub const PYTHON: Self = Self { mixes_numbers: true, mixes_all_numbers: true, ..Self::EXACT };

    /// Gives one form to values that differ only in the bits of floats, or in an order that doesn't count.
    pub fn canonical(&self, mut value: Value) -> Value {
        normalize(&mut value);
        let result = if let Value::WithEffects(effects) = &mut value { &mut effects.result } else { &mut value };
        if self.unordered
            && let Value::List(items) = result
        {
            items.sort_unstable();
        }
        value
    }

    /// Both values must be canonical.
    pub fn equal(&self, a: &Value, b: &Value) -> bool {
        a == b || (self.equal_results(a.result(), b.result()) && self.equal_effects(a, b))
    }

    /// Maps each canonical value to its group's leader.
    ///
    /// A tolerance isn't transitive. So that groups don't depend on who answered first, values are taken
    /// in ascending order, and each joins the first leader that it equals or else becomes one.
    pub fn leaders<'a>(&self, values: impl IntoIterator<Item = &'a Value>) -> BTreeMap<&'a Value, &'a Value> {
        let mut leaders: BTreeMap<_, _> = values.into_iter().map(|value| (value, value)).collect();
        let is_loose = |part: &Value| matches!(part, Value::Raised(_) | Value::Iterator { is_cut: true, .. });
        let may_equal_another = |value: &&Value| value.holds(&is_loose);
        if !self.is_loose() && !leaders.keys().any(may_equal_another) {
            return leaders;
        }
        let mut groups: Vec<Vec<&Value>> = Vec::new();
        for (&value, leader) in &mut leaders {
            match groups.iter_mut().find(|group| self.admits(group, value)) {
                Some(group) => {
                    *leader = group[0];
                    group.push(value);
                }
                None => groups.push(vec![value]),
            }
        }
        leaders
    }

    /// Whether two results can be equal without being the same.
    fn is_loose(&self) -> bool {
        self.tolerance.is_some() || self.mixes_numbers || self.ignores_kinds
    }

    /// An exception of one language equals two of another that differ, and must not hide that they do.
    fn admits(&self, group: &[&Value], value: &Value) -> bool {
        let leader_decides = self.tolerance.is_some() && value.exception().is_none();
        let members = if leader_decides { &group[..1] } else { group };
        members.iter().all(|member| self.equal(member, value))
    }

    fn equal_results(&self, a: &Value, b: &Value) -> bool {
        if self.unordered
            && let (Value::List(a), Value::List(b)) = (a, b)
        {
            return self.near_in_any_order(a, b);
        }
        self.near(a, b)
    }

    fn equal_effects(&self, a: &Value, b: &Value) -> bool {
        let a = a.changed_arguments().collect_vec();
        let b = b.changed_arguments().collect_vec();
        a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| a.0 == b.0 && self.near(a.1, b.1))
    }

    /// Whether the values are equal, with the tolerance for the finite floats at any depth.
    fn near(&self, a: &Value, b: &Value) -> bool {
        if std::mem::discriminant(a) != std::mem::discriminant(b) {
            return self.near_across_kinds(a, b) || self.near_across_kinds(b, a);
        }
        match a {
            Value::Null | Value::Bool(_) | Value::Int(_) | Value::BigInt(_) => a == b,
            Value::String(_) | Value::Bytes(_) | Value::Omitted => a == b,
            Value::Member(name) => {
                a == b || (self.ignores_kinds && matches!(b, Value::Member(other) if caseless(name) == caseless(other)))
            }
            Value::Float(a) => matches!(b, Value::Float(b) if self.floats_are_near(*a, *b)),
            Value::Complex(real, imaginary) => {
                let Value::Complex(other_real, other_imaginary) = b else { return false };
                self.floats_are_near(*real, *other_real) && self.floats_are_near(*imaginary, *other_imaginary)
            }
            Value::List(a) | Value::Tuple(a) => b.as_sequence().is_some_and(|b| self.near_in_order(a, b)),
            Value::Iterator { items, is_cut } => {
                let Value::Iterator { items: other_items, is_cut: other_is_cut } = b else { return false };
                is_cut == other_is_cut && self.near_in_order(items, other_items)
            }
            Value::Set(a) => matches!(b, Value::Set(b) if self.near_in_any_order(a, b)),
            Value::Map(a) => matches!(b, Value::Map(b) if self.entries_are_near(a, b)),
            Value::Record(a) => {
                let Value::Record(b) = b else { return false };
                let has_the_same_names = a.name == b.name && a.fields.keys().eq(b.fields.keys());
                has_the_same_names && a.fields.values().zip(b.fields.values()).all(|(a, b)| self.near(a, b))
            }
            Value::Raised(a) => matches!(b, Value::Raised(b) if self.exceptions_agree(a, b)),
            Value::WithEffects(_) => self.equal(a, b),
        }
    }

    /// Knows each pair of kinds in one order only.
    fn near_across_kinds(&self, a: &Value, b: &Value) -> bool {
        match (a, b) {
            (Value::Iterator { items, is_cut: true }, Value::List(longer)) => {
                longer.len() > items.len() && self.near_in_order(items, &longer[..items.len()])
            }
            (Value::Int(_) | Value::BigInt(_), Value::Float(float)) if self.mixes_numbers => {
                a.as_integer().is_some_and(|integer| self.integer_is_near(&integer, *float))
            }
            (Value::Bool(flag), _) if self.mixes_all_numbers => self.near(&Value::Int(i64::from(*flag)), b),
            (Value::Complex(real, imaginary), _) if self.mixes_all_numbers && imaginary.0 == 0.0 => {
                self.near(&Value::Float(*real), b)
            }
            _ if !self.ignores_kinds => false,
            (Value::List(a), Value::Tuple(b)) => self.near_in_order(a, b),
            (Value::List(items), Value::Bytes(bytes)) => {
                items.iter().cloned().eq(bytes.iter().map(|&byte| Value::Int(byte.into())))
            }
            (Value::String(text), Value::Member(member)) => caseless(text) == caseless(member),
            (Value::Map(entries), Value::Record(record)) => {
                let is_in_the_map = |(name, field): (&String, &Value)| {
                    let is_named = |key: &Value| matches!(key, Value::String(key) if caseless(key) == caseless(name));
                    entries.iter().any(|(key, item)| is_named(key) && self.near(item, field))
                };
                entries.len() == record.fields.len() && record.fields.iter().all(is_in_the_map)
            }
            _ => false,
        }
    }

    fn near_in_order(&self, a: &[Value], b: &[Value]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.near(a, b))
    }

    fn near_in_any_order(&self, a: &[Value], b: &[Value]) -> bool {
        if self.near_in_order(a, b) {
            return true;
        }
        self.may_sort_differently(a.iter().chain(b)) && has_perfect_matching(a, b, |a, b| self.near(a, b))
    }

    fn entries_are_near(&self, a: &[(Value, Value)], b: &[(Value, Value)]) -> bool {
        let are_near = |a: &(Value, Value), b: &(Value, Value)| self.near(&a.0, &b.0) && self.near(&a.1, &b.1);
        if a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_near(a, b)) {
            return true;
        }
        self.may_sort_differently(a.iter().chain(b).map(|(key, _)| key)) && has_perfect_matching(a, b, are_near)
    }

    /// Whether two of these could be near without being the same, so that pairing them in order is not enough.
    fn may_sort_differently<'a>(&self, mut values: impl Iterator<Item = &'a Value>) -> bool {
        let is_only_near_itself = |value: &Value| matches!(value, Value::Int(_) | Value::String(_));
        self.is_loose() && !values.all(is_only_near_itself)
    }

    fn floats_are_near(&self, a: Float, b: Float) -> bool {
        let Some(tolerance) = self.tolerance else { return a == b };
        if !a.0.is_finite() || !b.0.is_finite() {
            return a == b;
        }
        let scale = a.0.abs().max(b.0.abs()).max(1.0);
        (a.0 - b.0).abs() <= tolerance * scale
    }

    /// Without a tolerance the integer must not be rounded, or a float would equal its neighbours too.
    fn integer_is_near(&self, integer: &BigInt, float: Float) -> bool {
        if self.tolerance.is_none() {
            return float.0.fract() == 0.0 && BigInt::from_f64(float.0).as_ref() == Some(integer);
        }
        float.0.is_finite() && integer.to_f64().is_some_and(|rounded| self.floats_are_near(Float(rounded), float))
    }

    fn exceptions_agree(&self, a: &Exception, b: &Exception) -> bool {
        if a.language != b.language {
            return true;
        }
        match self.exceptions {
            ExceptionMatch::Any => true,
            ExceptionMatch::Class => a.class == b.class,
            ExceptionMatch::Message => a == b,
        }
    }
}

/// Gives every NaN the same bits, turns `-0.0` into `0.0`, and sorts sets and maps.
fn normalize(value: &mut Value) {
    match value {
        Value::Float(number) => normalize_float(number),
        Value::Complex(real, imaginary) => [real, imaginary].into_iter().for_each(normalize_float),
        Value::List(items) | Value::Tuple(items) => items.iter_mut().for_each(normalize),
        Value::Set(items) => {
            items.iter_mut().for_each(normalize);
            items.sort_unstable();
        }
        Value::Map(entries) => {
            entries.iter_mut().flat_map(|(key, item)| [key, item]).for_each(normalize);
            entries.sort_unstable();
        }
        Value::Record(_) | Value::Iterator { .. } | Value::WithEffects(_) => {
            value.parts_mut().into_iter().for_each(normalize);
        }
        Value::Null | Value::Bool(_) | Value::Int(_) | Value::BigInt(_) | Value::String(_) | Value::Bytes(_) => {}
        Value::Member(_) | Value::Omitted | Value::Raised(_) => {}
    }
}

fn normalize_float(Float(number): &mut Float) {
    if number.is_nan() {
        *number = f64::NAN;
    } else if *number == 0.0 {
        *number = 0.0;
    }
}

#[cfg(test)]
#[path = "equality_tests.rs"]
mod tests;
