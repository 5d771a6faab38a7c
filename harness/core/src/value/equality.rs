//! The one equality of answers, and the grouping of answers that it implies.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Float, Type, Value, wire};

/// A target's rule for when two answers are the same.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Equality {
    /// Floats `a` and `b` are equal within `tolerance · max(1, |a|, |b|)`. Integers are always compared exactly.
    pub tolerance: Option<f64>,
    /// The outermost list is a multiset.
    pub unordered: bool,
}

impl Equality {
    /// Gives one form to all values that are equal without a tolerance.
    pub fn canonical(&self, mut value: Value) -> Value {
        normalize_floats(&mut value);
        if self.unordered
            && let Value::List(items) = &mut value
        {
            items.sort_unstable();
        }
        value
    }

    /// Decodes an answer to its canonical value. Returns `None` if the bytes are not of the type `returns`.
    pub fn read(&self, bytes: &[u8], returns: &Type) -> Option<Value> {
        let value = wire::decode(bytes, returns)?;
        Some(self.canonical(value))
    }

    /// Whether two answers in the wire encoding are equal. They are decoded only if their bytes can't settle it.
    pub fn agree(&self, a: &[u8], b: &[u8], returns: &Type) -> bool {
        if a == b {
            return true;
        }
        if !self.unordered && !returns.holds(&has_several_encodings) {
            return false;
        }
        match (self.read(a, returns), self.read(b, returns)) {
            (Some(a), Some(b)) => self.equal(&a, &b),
            (None, _) | (_, None) => false,
        }
    }

    /// Both values must be canonical.
    pub fn equal(&self, a: &Value, b: &Value) -> bool {
        let Some(tolerance) = self.tolerance else {
            return a == b;
        };
        if near(a, b, tolerance) {
            return true;
        }
        // Nearly equal items may sort differently, so pairing them in order is not enough.
        if self.unordered
            && let (Value::List(a), Value::List(b)) = (a, b)
        {
            return has_perfect_matching(a, b, tolerance);
        }
        false
    }

    /// Maps each canonical value to its group's leader.
    ///
    /// A tolerance isn't transitive. So that groups don't depend on who answered first, values are taken
    /// in ascending order, and each joins the first leader that it equals or else becomes one.
    pub fn leaders<'a>(&self, values: impl IntoIterator<Item = &'a Value>) -> BTreeMap<&'a Value, &'a Value> {
        let mut groups: BTreeMap<_, _> = values.into_iter().map(|value| (value, value)).collect();
        if self.tolerance.is_none() {
            return groups;
        }
        let mut leaders: Vec<&Value> = Vec::new();
        for (value, group) in &mut groups {
            match leaders.iter().find(|leader| self.equal(leader, value)) {
                Some(leader) => *group = leader,
                None => leaders.push(value),
            }
        }
        groups
    }
}

/// Whether equal values of this type can differ in their bytes, leaving aside the types that it holds.
fn has_several_encodings(of: &Type) -> bool {
    match of {
        // There are two zeros and many NaNs, and a tolerance may apply.
        Type::Float => true,
        // A version may send the entries in any order.
        Type::Map(_) => true,
        Type::Bool | Type::Int | Type::String | Type::List(_) | Type::Option(_) | Type::Tuple(_) => false,
    }
}

/// Gives every NaN the same bits, and turns `-0.0` into `0.0`.
fn normalize_floats(value: &mut Value) {
    match value {
        Value::Float(Float(number)) => {
            if number.is_nan() {
                *number = f64::NAN;
            } else if *number == 0.0 {
                *number = 0.0;
            }
        }
        Value::List(items) => items.iter_mut().for_each(normalize_floats),
        Value::Map(entries) => entries.values_mut().for_each(normalize_floats),
        Value::Null | Value::Bool(_) | Value::Int(_) | Value::String(_) => {}
    }
}

/// Whether the values are equal, item by item in order, with a tolerance for the finite floats at any depth.
fn near(a: &Value, b: &Value, tolerance: f64) -> bool {
    match a {
        Value::Null | Value::Bool(_) | Value::Int(_) | Value::String(_) => a == b,
        Value::Float(a) => {
            let Value::Float(b) = b else { return false };
            floats_are_near(*a, *b, tolerance)
        }
        Value::List(a) => {
            let Value::List(b) = b else { return false };
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| near(a, b, tolerance))
        }
        Value::Map(a) => {
            let Value::Map(b) = b else { return false };
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| near(a, b, tolerance))
        }
    }
}

fn floats_are_near(a: Float, b: Float, tolerance: f64) -> bool {
    if !a.0.is_finite() || !b.0.is_finite() {
        return a == b;
    }
    let scale = a.0.abs().max(b.0.abs()).max(1.0);
    (a.0 - b.0).abs() <= tolerance * scale
}

/// Whether the two lists can be paired one to one, so that the items of each pair are near.
fn has_perfect_matching(left: &[Value], right: &[Value], tolerance: f64) -> bool {
    if left.len() != right.len() {
        return false;
    }
    let mut matching = BipartiteMatching {
        left,
        right,
        tolerance,
        partners: vec![None; right.len()],
        visited: vec![false; right.len()],
    };
    for left_index in 0..left.len() {
        matching.visited.fill(false);
        if !matching.augment(left_index) {
            return false;
        }
    }
    true
}

/// Pairs of near items from two lists, found by augmenting paths.
struct BipartiteMatching<'a> {
    left: &'a [Value],
    right: &'a [Value],
    tolerance: f64,
    /// For each item on the right, this holds the index of its partner on the left.
    partners: Vec<Option<usize>>,
    /// These items on the right are already on the current path.
    visited: Vec<bool>,
}

impl BipartiteMatching<'_> {
    /// Finds a partner for an item on the left, and moves earlier items to other partners if it must.
    fn augment(&mut self, left_index: usize) -> bool {
        for right_index in 0..self.right.len() {
            if self.partners[right_index].is_none() && self.are_near(left_index, right_index) {
                self.partners[right_index] = Some(left_index);
                return true;
            }
        }
        for right_index in 0..self.right.len() {
            if self.visited[right_index] || !self.are_near(left_index, right_index) {
                continue;
            }
            self.visited[right_index] = true;
            if let Some(displaced) = self.partners[right_index]
                && self.augment(displaced)
            {
                self.partners[right_index] = Some(left_index);
                return true;
            }
        }
        false
    }

    fn are_near(&self, left_index: usize, right_index: usize) -> bool {
        near(&self.left[left_index], &self.right[right_index], self.tolerance)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;

    use super::*;

    const LOOSE: Equality = Equality { tolerance: Some(0.1), unordered: false };
    const UNORDERED: Equality = Equality { tolerance: None, unordered: true };

    fn same(rule: Equality, a: Value, b: Value) -> bool {
        rule.equal(&rule.canonical(a), &rule.canonical(b))
    }

    fn ints(numbers: &[i64]) -> Value {
        Value::List(numbers.iter().copied().map(Value::Int).collect())
    }

    #[test]
    fn nan_equals_nan_and_the_zeros_are_one() {
        for rule in [Equality::default(), LOOSE] {
            assert!(same(rule, Value::float(f64::NAN), Value::float(-f64::NAN)));
            assert!(same(rule, Value::float(-0.0), Value::float(0.0)));
            assert!(!same(rule, Value::float(f64::NAN), Value::float(0.0)));
            assert!(!same(rule, Value::float(f64::INFINITY), Value::float(f64::MAX)));
        }
    }

    #[test]
    fn a_tolerance_is_for_floats_only() {
        assert!(same(LOOSE, Value::float(100.0), Value::float(101.0)));
        assert!(!same(LOOSE, Value::Int(100), Value::Int(101)));
        assert!(!same(Equality::default(), Value::float(0.1 + 0.2), Value::float(0.3)));
        assert!(!same(LOOSE, Value::Bool(true), Value::Int(1)));
    }

    #[test]
    fn unordered_compares_multisets() {
        assert!(same(UNORDERED, ints(&[1, 2, 2]), ints(&[2, 1, 2])));
        assert!(!same(UNORDERED, ints(&[1, 2, 2]), ints(&[1, 1, 2])));
        assert!(!same(UNORDERED, ints(&[1, 2, 2]), ints(&[1, 2])));
        assert!(!same(Equality::default(), ints(&[1, 2]), ints(&[2, 1])));
    }

    #[test]
    fn groups_do_not_depend_on_the_order_of_answers() {
        let chain = [0.0, 0.08, 0.16].map(Value::float);
        for order in chain.iter().permutations(3) {
            let leaders = LOOSE.leaders(order);
            assert_eq!(chain.each_ref().map(|value| leaders[value]), [&chain[0], &chain[0], &chain[2]]);
        }
    }

    fn points() -> impl Strategy<Value = Vec<Value>> {
        let near_tie = || (0..3).prop_map(|step| Value::float(f64::from(step) * 0.08));
        prop::collection::vec([near_tie(), near_tie()].prop_map(|point| Value::List(point.into())), 4)
    }

    proptest! {
        #![proptest_config(nxlab_testing::seeded(2000))]

        #[test]
        fn unordered_with_a_tolerance_finds_any_pairing(a in points(), b in points()) {
            let pairs = b.iter().permutations(4).any(|b| a.iter().zip(b).all(|(a, b)| near(a, b, 0.1)));
            let rule = Equality { unordered: true, ..LOOSE };
            prop_assert_eq!(same(rule, Value::List(a), Value::List(b)), pairs);
        }
    }
}
