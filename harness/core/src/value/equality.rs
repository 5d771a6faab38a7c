//! The one equality of answers, and the grouping of answers that it implies.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Float, Type, Value, wire};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Equality {
    /// Floats `a` and `b` are equal within `tolerance · max(1, |a|, |b|)`. Integers never are.
    pub tolerance: Option<f64>,
    /// The outermost list is a multiset.
    pub unordered: bool,
}

impl Equality {
    /// One spelling for all values that are equal without a tolerance.
    pub fn canonical(&self, mut value: Value) -> Value {
        settle_floats(&mut value);
        if let (true, Value::List(items)) = (self.unordered, &mut value) {
            items.sort_unstable();
        }
        value
    }

    /// The canonical value, if the bytes are one of that type.
    pub fn read(&self, bytes: &[u8], returns: &Type) -> Option<Value> {
        wire::decode(bytes, returns).map(|value| self.canonical(value))
    }

    /// For answers in the wire encoding.
    pub fn agree(&self, a: &[u8], b: &[u8], returns: &Type) -> bool {
        let has_other_spellings = || self.unordered || returns.holds(&|it| matches!(it, Type::Float | Type::Map(_)));
        let read_alike = || self.read(a, returns).zip(self.read(b, returns)).is_some_and(|(a, b)| self.equal(&a, &b));
        a == b || (has_other_spellings() && read_alike())
    }

    /// Both values must be canonical.
    pub fn equal(&self, a: &Value, b: &Value) -> bool {
        let Some(tolerance) = self.tolerance else {
            return a == b;
        };
        match (a, b) {
            _ if near(a, b, tolerance) => true,
            // Nearly equal items may sort differently, so pairing them in order is not enough.
            (Value::List(a), Value::List(b)) if self.unordered => pair_off(a, b, tolerance),
            _ => false,
        }
    }

    /// Maps each canonical value to its group's leader.
    ///
    /// A tolerance isn't transitive. So that groups don't depend on who answered first, values are taken
    /// in ascending order, and each joins the first leader that it equals or else becomes one.
    pub fn leaders<'a>(&self, values: impl IntoIterator<Item = &'a Value>) -> BTreeMap<&'a Value, &'a Value> {
        let mut groups: BTreeMap<_, _> = values.into_iter().map(|value| (value, value)).collect();
        let mut leaders: Vec<&Value> = Vec::new();
        for (value, group) in groups.iter_mut().filter(|_| self.tolerance.is_some()) {
            match leaders.iter().find(|leader| self.equal(leader, value)) {
                Some(leader) => *group = leader,
                None => leaders.push(value),
            }
        }
        groups
    }
}

fn settle_floats(value: &mut Value) {
    match value {
        Value::Float(Float(number)) if number.is_nan() => *number = f64::NAN,
        Value::Float(Float(number)) if *number == 0.0 => *number = 0.0,
        Value::List(items) => items.iter_mut().for_each(settle_floats),
        Value::Map(entries) => entries.values_mut().for_each(settle_floats),
        _ => {}
    }
}

fn near(a: &Value, b: &Value, tolerance: f64) -> bool {
    match (a, b) {
        (Value::Float(Float(a)), Value::Float(Float(b))) if a.is_finite() && b.is_finite() => {
            (a - b).abs() <= tolerance * a.abs().max(b.abs()).max(1.0)
        }
        (Value::List(a), Value::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| near(a, b, tolerance)),
        (Value::Map(a), Value::Map(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| near(a, b, tolerance))
        }
        _ => a == b,
    }
}

/// Whether every item has a near partner of its own, by augmenting paths.
fn pair_off(left: &[Value], right: &[Value], tolerance: f64) -> bool {
    fn seat(
        item: usize,
        fits: &impl Fn(usize, usize) -> bool,
        partners: &mut [Option<usize>],
        tried: &mut [bool],
    ) -> bool {
        let free = (0..partners.len()).find(|&other| partners[other].is_none() && fits(item, other));
        let found = free.or_else(|| {
            (0..partners.len()).find(|&other| {
                fits(item, other)
                    && !std::mem::replace(&mut tried[other], true)
                    && partners[other].is_some_and(|displaced| seat(displaced, fits, partners, tried))
            })
        });
        found.inspect(|&other| partners[other] = Some(item)).is_some()
    }
    let fits = |a: usize, b: usize| near(&left[a], &right[b], tolerance);
    let mut partners = vec![None; right.len()];
    left.len() == right.len()
        && (0..left.len()).all(|item| seat(item, &fits, &mut partners, &mut vec![false; right.len()]))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;

    use super::*;

    const LOOSE: Equality = Equality { tolerance: Some(0.1), unordered: false };
    const BAG: Equality = Equality { tolerance: None, unordered: true };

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
        assert!(same(BAG, ints(&[1, 2, 2]), ints(&[2, 1, 2])));
        assert!(!same(BAG, ints(&[1, 2, 2]), ints(&[1, 1, 2])));
        assert!(!same(BAG, ints(&[1, 2, 2]), ints(&[1, 2])));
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
