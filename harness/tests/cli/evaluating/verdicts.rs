//! Which answers are right. Each case is also put to EvalPlus, in `beside_evalplus`.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{json_lines, task};
use crate::lab::Lab;

/// A problem, and the results that pass and fail all its inputs. Each result is an expression in `x`.
struct Rule {
    problem: Value,
    passing: &'static [&'static str],
    failing: &'static [&'static str],
}

const IMPORTS: &str = "import re\nfrom collections import *\nfrom decimal import Decimal\nfrom fractions import Fraction\n\
                       class Real(float): pass\n";

fn rule(problem: Value, passing: &'static [&'static str], failing: &'static [&'static str]) -> Rule {
    Rule { problem, passing, failing }
}

/// Gives the problem another function, with two parameters if `parameters` says so.
fn named(mut problem: Value, function: &str, parameters: &str) -> Value {
    problem["entry_point"] = json!(function);
    problem["prompt"] = json!(format!("def {function}({parameters}):\n"));
    problem
}

fn with_atol(mut problem: Value, atol: f64) -> Value {
    problem["atol"] = json!(atol);
    problem
}

fn rules() -> Vec<Rule> {
    let one = || json!([[1], [1]]);
    vec![
        rule(
            task("Own/number", "return x", one()),
            &["1.0", "True", "1 + 0j", "Decimal(1)", "Fraction(2, 2)", "Real(1)"],
            &["1.0000000001", "'1'", "[1]", "None", "Decimal('1.5')", "1 + 1j"],
        ),
        rule(
            task("Own/large", "return [x << 70, -x << 40, 2**53 + x]", one()),
            &["[2.0**70, -(2**40), 2**53 + 1]"],
            &["[2**70 + 1, -(2**40), 2**53 + 1]", "[2**70, 2**40, 2**53 + 1]", "[2**70, -(2**40), float(2**53)]"],
        ),
        rule(
            task("Own/list", "return [x, (2, 3)]", one()),
            &["[True, namedtuple('P', 'a b')(2, 3.0)]"],
            &["(1, (2, 3))", "[1, [2, 3]]", "iter([1, (2, 3)])", "deque([1, (2, 3)])", "(y for y in [1, (2, 3)])"],
        ),
        rule(
            task("Own/dict", "return {'a': x, 2: {3}}", one()),
            &["{2.0: frozenset([3]), 'a': 1}", "OrderedDict({2: {3: 0}.keys(), 'a': 1})"],
            &["{'a': 1, '2': {3}}", "{'a': 1, 2: [3]}", "[('a', 1), (2, {3})]"],
        ),
        rule(
            task("Own/float", "return x / 4", one()),
            &["0.2500009", "Real(0.25)", "Fraction(1, 4)"],
            &["0.250002", "Real(0.2500009)", "Decimal('0.2500009')", "[0.25]", "float('nan')"],
        ),
        rule(task("Own/relative", "return x * 1e9", one()), &["1e9 + 99", "10**9"], &["1e9 + 101", "10**9 + 1"]),
        rule(
            task("Own/floats", "return [x / 4, 0.5]", one()),
            &["[0.2500009, 0.5]"],
            &["(0.25, 0.5)", "[0.25]", "[0.25, 0.5, 0.5]", "[0.25, '0.5']"],
        ),
        rule(task("Own/mixed", "return [x / 4, 1]", one()), &["[0.25, 1.0]"], &["[0.2500009, 1]"]),
        rule(with_atol(task("Own/atol", "return [x / 4, 1]", one()), 0.01), &["[0.259, 1]"], &["[0.261, 1]"]),
        rule(
            task("Own/long", "return [0, 1.0] * 20_000", one()),
            &["[-0.0, 1] * 20_000", "[False, Fraction(1)] * 20_000"],
            &["[0.0, 1.0] * 19_999 + [0.0, -1.0]", "(0.0, 1.0) * 20_000", "[0.0, '1'] * 20_000"],
        ),
        rule(
            task("Own/nested", "return [('ab', 'c'), {2**53 + 1: {0.5, None}}] * 4000", one()),
            &["[('ab', 'c'), Counter({2**53 + 1: frozenset([None, Real(0.5)])})] * 4000"],
            &["[('a', 'bc'), {2**53 + 1: {0.5, None}}] * 4000", "[('ab', 'c'), {2.0**53: {0.5, None}}] * 4000"],
        ),
        rule(task("Own/huge", "return 7**100_000", one()), &["49**50_000"], &["7**100_000 + 1", "-(7**100_000)"]),
        rule(task("Own/text", "return 'é' * x", one()), &["'\\xe9'"], &["'e\\u0301'", "b'\\xc3\\xa9'", "'\\ud800'"]),
        rule(task("Mbpp/132", "return type(x).__name__", json!([[[1]], ["ab"]])), &["'tuple'"], &["'list'"]),
        rule(
            task("Mbpp/115", "return repr(x)", json!([[[[2, 2], []]], [[[2], {}]]])),
            &["'[{2}, {}]'"],
            &["'[[2], []]'"],
        ),
        rule(task("Mbpp/252", "return x.imag", json!([["(3-4j)"], ["-4j"]])), &["-4"], &["4"]),
        rule(
            named(task("Mbpp/769", "return [1, 2]", one()), "Diff", "x"),
            &["[2, 1, 1]", "(1, 2)", "{2.0, 1}", "iter([1, 2])"],
            &["[1]", "[[1], [2]]", "None"],
        ),
        rule(named(task("Own/Diff", "return [1, 2]", one()), "Diff", "x"), &["[1, 2]"], &["[2, 1]"]),
        rule(
            named(task("Mbpp/737", "return __import__('re').match('a', 'a')", one()), "check_str", "x"),
            &["True", "re.match('', '')", "'no'", "0"],
            &["False", "None"],
        ),
        rule(
            named(task("Mbpp/581", "return 33", json!([[3, 4], [3, 4]])), "surface_Area", "x, y"),
            &["33", "35", "35.0"],
            &["34", "34.63"],
        ),
        rule(
            named(task("Mbpp/558", "return 1", json!([[30, 2], [30, 2]])), "digit_distance_nums", "x, y"),
            &["1", "5"],
            &["3"],
        ),
        rule(named(task("Mbpp/295", "return 7", one()), "sum_div", "x"), &["7", "0"], &["1"]),
        rule(named(task("Mbpp/164", "return 7", one()), "are_equivalent", "x"), &["8"], &["1 / 0"]),
    ]
}

/// Writes `bench.jsonl` and `model.jsonl`. Returns each sample's result, and the status that it must get on both sets.
fn write_samples(lab: &Lab, rules: &[Rule]) -> Vec<(&'static str, &'static str)> {
    let mut samples = Vec::new();
    let mut expected = Vec::new();
    for Rule { problem, passing, failing } in rules {
        let passing = passing.iter().map(|result| (*result, "pass"));
        for (result, status) in passing.chain(failing.iter().map(|result| (*result, "fail"))) {
            let solution = format!("{IMPORTS}{}    return {result}\n", problem["prompt"].as_str().unwrap());
            samples.push(json!({"task_id": problem["task_id"], "solution": solution}));
            expected.push((result, status));
        }
    }
    lab.write("bench.jsonl", json_lines(&rules.iter().map(|rule| rule.problem.clone()).collect_vec()));
    lab.write("model.jsonl", json_lines(&samples));
    expected
}

pub fn lab_of_every_rule() -> Lab {
    let lab = Lab::new();
    write_samples(&lab, &rules());
    lab
}

#[track_caller]
fn assert_rules_hold(rules: &[Rule], flags: &str) {
    let lab = Lab::new();
    let expected = write_samples(&lab, rules);
    let run = lab.evaluate(flags);
    for (version, (result, status)) in run.table("versions.csv").iter().zip_eq(expected) {
        let name = &version["version"];
        assert_eq!([&version["base_status"], &version["plus_status"]], [status; 2], "{name} returns {result}");
        assert_eq!(version["failures"] == "0", status == "pass", "{name} returns {result}");
    }
    assert_eq!(run.column("divergences.csv", "version"), [""; 0]);
}

#[test]
fn an_answer_is_right_if_evalplus_would_accept_it() {
    assert_rules_hold(&rules(), "");
    assert_rules_hold(&rules(), "--substrates native,wasm");
}

#[test]
fn any_root_of_the_polynomial_is_right() {
    let problem = task("HumanEval/32", "return 2.0", json!([[[-4, 0, 1]], [[-8, 0, 2]]]));
    let problem = with_atol(named(problem, "find_zero", "x"), 0.0001);
    assert_rules_hold(&[rule(problem, &["2.0", "-2", "-2.00001"], &["2.0001", "0", "'2'", "1e200"])], "");
}

#[test]
fn the_first_float_of_a_set_turns_the_tolerance_on_for_the_rest_of_it() {
    let problem = task("Own/0", "return 0.5 if x == 2 else 10**9", json!([[0], [1], [2], [3]]));
    let is_off_at = |x: u8| format!("def f(x):\n    return 0.5 if x == 2 else 10**9 + (x == {x})\n");
    let run = Lab::of_benchmark(&problem, &[0, 1, 3].map(is_off_at)).evaluate("");
    assert_eq!(run.statuses(), ["fail pass", "pass fail", "pass pass"]);
}

#[test]
fn inputs_reach_a_sample_as_python_reads_their_json() {
    let problem = task("Own/0", "return repr(x)", json!([["INPUT"]]));
    let shown = "[-inf, 1180591620717411303424, -4294967296, 1.0, 1e+20, {'b': 1, '$int': None}, True]";
    let lab = Lab::of_benchmark(&problem, &[format!("def f(x):\n    return {shown:?}\n")]);
    let input = r#"[-Infinity, 1180591620717411303424, -4294967296, 1.0, 1e20, {"b": 1, "$int": null}, true]"#;
    lab.edit("bench.jsonl", "\"INPUT\"", input).edit("bench.jsonl", "\"plus_input\":[]", "\"plus_input\":{}");
    assert_eq!(lab.evaluate("").statuses(), ["pass pass"]);
}

#[test]
fn wrong_answers_that_python_calls_equal_agree_in_a_vote() {
    let solutions = ["1", "1.0", "True"].map(|result| format!("def f(x):\n    return {result}\n"));
    let run = Lab::of_benchmark(&task("Own/0", "return 5", json!([[0]])), &solutions).evaluate("");
    assert_eq!(run.column("models.csv", "silent"), ["1"]);
}
