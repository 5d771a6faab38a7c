//! Values on their way to a version and back, and the comparison of answers.

use crate::lab::{Lab, PROBLEM, REFERENCE, Run};

/// Runs functions of `x` on the one input 0. The first is the reference.
fn answers(keys: &str, returns: &str, bodies: &[&str]) -> Run {
    let function = |code: &&str| format!("pub fn twice(x: i64) -> {returns} {{ {code} }}");
    let lab = Lab::with(&bodies[1..].iter().map(function).collect::<Vec<_>>());
    let problem = format!("function = 'twice'\nedge_cases = ['[0]']\nargs = [{{name = 'x', type = 'int'}}]\n{keys}");
    lab.write(PROBLEM, problem).write(REFERENCE, function(&bodies[0])).run()
}

#[test]
fn every_type_survives_both_hops() {
    let types = "(bool, i64, f64, String, Vec<Option<i64>>, std::collections::BTreeMap<String, Vec<(String,)>>)";
    let function = |code: &str| format!("pub fn twice(flag: bool, mut all: {types}) -> {types} {{ {code}; all }}");
    let spelt = "tuple<bool, int, float, string, list<option<int>>, map<list<tuple<string>>>>";
    let value = r#"[true,-9223372036854775807,0.1,"é\u0000😀\"",[null,9007199254740993],{"":[],"k":[["v"]]}]"#;
    let lab = Lab::with(&[function(""), function("all.0 = flag")]);
    lab.write(REFERENCE, function("")).set("inputs", 300).write(
        PROBLEM,
        format!(
            "function = 'twice'\nreturns = '{spelt}'\nedge_cases = ['[false,{value}]']\n\
             args = [{{name = 'flag', type = 'bool'}}, {{name = 'all', type = '{spelt}'}}]"
        ),
    );
    let run = lab.run();
    assert_eq!(run.verdicts()[0], "right");
    assert_eq!(run.column("failures.csv", "output")[0], value.replacen("true", "false", 1));
    assert_eq!(run.column("versions.csv", "divergences"), ["0", "0"]);
    let inputs = run.table("inputs.csv");
    assert!(inputs.len() > 50);
    for row in inputs {
        let json = |column: &str| serde_json::from_str::<serde_json::Value>(&row[column]).unwrap();
        assert_eq!(json("arguments")[1], json("expected"));
    }
}

#[test]
fn a_tolerance_applies_to_floats_and_never_to_integers() {
    let run = answers(
        "returns = 'tuple<int, float>'\ntolerance = 1e-6",
        "(i64, f64)",
        &["(1 << 53, 0.3)", "(1 << 53, 0.1 + 0.2)", "((1 << 53) + 1, 0.3)", "(1 << 53, 0.31)"],
    );
    assert_eq!(run.verdicts(), ["right", "0 wrong [9007199254740993,0.3]", "0 wrong [9007199254740992,0.31]"]);
}

#[test]
fn near_wrong_answers_group_the_same_in_any_order() {
    let outputs =
        |bodies| answers("returns = 'float'\ntolerance = 0.01", "f64", bodies).column("failures.csv", "output");
    assert_eq!(outputs(&["0.0", "0.5", "0.508", "0.516"]), ["0.5", "0.5", "0.516"]);
    assert_eq!(outputs(&["0.0", "0.508", "0.516", "0.5"]), ["0.5", "0.516", "0.5"]);
}

#[test]
fn nan_equals_nan_and_minus_zero_equals_zero() {
    let run = answers(
        "returns = 'list<float>'",
        "Vec<f64>",
        &["vec![f64::NAN, 0.0]", "vec![-(x as f64 / x as f64), -0.0]", "vec![-0.0, 1.0 / 0.0]", "vec![0.0, f64::NAN]"],
    );
    assert_eq!(run.verdicts(), ["right", r#"0 wrong [0.0,"Infinity"]"#, r#"0 wrong [0.0,"NaN"]"#]);
    assert_eq!(run.column("versions.csv", "divergences"), ["0"; 3]);
}

#[test]
fn unordered_compares_multisets() {
    let bodies = ["vec![1, 2, 2]", "vec![2, 1, 2]", "vec![2, 1]", "vec![1, 2, 1]", "vec![2, 1, 1]"];
    let run = answers("returns = 'list<int>'\nunordered = true", "Vec<i64>", &bodies);
    assert_eq!(run.verdicts(), ["right", "0 wrong [1,2]", "0 wrong [1,1,2]", "0 wrong [1,1,2]"]);
}

#[test]
fn a_value_of_another_type_is_no_answer() {
    let lab = Lab::with(&[
        "pub fn twice(x: i64) -> bool { true }",
        "struct Any;\nimpl PartialEq<i64> for Any { fn eq(&self, _: &i64) -> bool { true } }\npub fn twice(x: i64) -> Any { Any }",
    ]);
    assert_eq!(lab.run().verdicts(), ["wrong_signature"; 2]);

    let text = |byte: &str| {
        format!("pub fn twice(x: i64) -> String {{ unsafe {{ String::from_utf8_unchecked(vec![{byte}]) }} }}")
    };
    lab.edit(PROBLEM, "returns = \"int\"", "returns = \"string\"").write(REFERENCE, text("97"));
    assert_eq!(lab.replies(&[text("if x == 3 { 255 } else { 97 }")]).run().verdicts(), ["3 crash wrong_type"]);
}

#[test]
fn long_outputs_are_shortened_and_stay_distinct() {
    let bodies =
        ["String::new()", r#""é".repeat(999) + "a""#, r#""é".repeat(999) + "b""#, r#""é".repeat(999) + "a" + """#];
    let outputs = answers("returns = 'string'", "String", &bodies).column("failures.csv", "output");
    assert!(outputs[0].len() < 1024 && outputs[0] != outputs[1] && outputs[0] == outputs[2], "{outputs:?}");
}
