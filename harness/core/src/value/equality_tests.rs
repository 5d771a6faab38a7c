use proptest::prelude::*;

use super::*;

const LOOSE: Equality = Equality { tolerance: Some(0.1), ..Equality::EXACT };
const UNORDERED: Equality = Equality { unordered: true, ..Equality::EXACT };

fn same(rule: Equality, a: Value, b: Value) -> bool {
    rule.equal(&rule.canonical(a), &rule.canonical(b))
}

fn ints(numbers: &[i64]) -> Value {
    Value::List(numbers.iter().copied().map(Value::Int).collect())
}

#[test]
fn nan_equals_nan_and_the_zeros_are_one() {
    for rule in [Equality::EXACT, LOOSE] {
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
    assert!(!same(Equality::EXACT, Value::float(0.1 + 0.2), Value::float(0.3)));
    assert!(!same(LOOSE, Value::Bool(true), Value::Int(1)));
}

#[test]
fn unordered_compares_multisets() {
    assert!(same(UNORDERED, ints(&[1, 2, 2]), ints(&[2, 1, 2])));
    assert!(!same(UNORDERED, ints(&[1, 2, 2]), ints(&[1, 1, 2])));
    assert!(!same(UNORDERED, ints(&[1, 2, 2]), ints(&[1, 2])));
    assert!(!same(Equality::EXACT, ints(&[1, 2]), ints(&[2, 1])));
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
        let pairs = b.iter().permutations(4).any(|b| a.iter().zip(b).all(|(a, b)| LOOSE.near(a, b)));
        let rule = Equality { unordered: true, ..LOOSE };
        prop_assert_eq!(same(rule, Value::List(a), Value::List(b)), pairs);
    }
}

fn any(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

#[test]
fn a_tolerance_reaches_into_every_container() {
    for shape in [
        r#"{"$set": [[X, 2], [1.01, 1]]}"#,
        r#"{"$map": [[X, "a"], [1.01, "b"]]}"#,
        r#"{"$record": "R", "fields": {"x": {"$tuple": [{"k": X}]}}}"#,
        r#"{"$complex": [0.0, X]}"#,
        r#"{"$returns": null, "leaves": {"xs": [X]}}"#,
    ] {
        let with = |number: &str| any(&shape.replace('X', number));
        assert!(same(LOOSE, with("1.0"), with("1.02")), "{shape}");
        assert!(!same(LOOSE, with("1.0"), with("1.5")), "{shape}");
        assert!(!same(Equality::EXACT, with("1.0"), with("1.02")), "{shape}");
    }
}

#[test]
fn kinds_differ_unless_they_are_ignored() {
    let across_languages = Equality { mixes_numbers: true, ignores_kinds: true, ..Equality::EXACT };
    for (a, b) in [("1", "1.0"), ("[1]", r#"{"$tuple": [1]}"#), (r#""red""#, r#"{"$enum": "RED"}"#)] {
        assert!(!same(Equality::EXACT, any(a), any(b)), "{a}");
        assert!(same(across_languages, any(a), any(b)), "{a}");
    }
    assert!(!same(across_languages, any("1"), any("true")));
    assert!(!same(across_languages, any("9007199254740993"), any("9007199254740992.0")));
}

#[test]
fn an_exception_of_another_language_hides_no_difference() {
    let raised = |language: &str, class: &str| any(&format!(r#"{{"$raises": "{class}", "language": "{language}"}}"#));
    let answers = [raised("javascript", "Error"), raised("python", "NameError"), raised("python", "ValueError")];
    for rule in [Equality::EXACT, LOOSE] {
        assert!(rule.equal(&answers[0], &answers[2]));
        let leaders = rule.leaders(&answers);
        assert_ne!(leaders[&answers[1]], leaders[&answers[2]]);
    }
}
