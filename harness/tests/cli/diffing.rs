//! `nxlab diff`.

use serde_json::{Value, json};

use crate::lab::{Lab, PROBLEM, RIGHT};

pub fn files(files: &[(&str, &str)]) -> Lab {
    let lab = Lab::new();
    for (name, content) in files {
        lab.write(name, content);
    }
    lab
}

/// What a search with `--json` prints, given that it exits with `code`.
#[track_caller]
pub fn printed(lab: &Lab, command: &str, code: i32) -> Value {
    serde_json::from_str(&lab.nxlab(&format!("{command} --json")).expect(code, &[]).stdout).unwrap()
}

pub fn inputs_of(printed: &Value) -> Value {
    printed["findings"].as_array().unwrap().iter().map(|finding| finding["input"].clone()).collect()
}

fn answers_of(finding: &Value) -> Vec<String> {
    let said =
        |it: &Value| format!("{} {} {} {}", it["file"], it["substrate"], it["kind"], it["value"]).replace('"', "");
    finding["answers"].as_array().unwrap().iter().map(said).collect()
}

#[test]
fn each_way_of_splitting_is_one_minimal_finding_that_replays() {
    let lab = files(&[
        ("a.py", "def half(x):\n    return x // 2\n"),
        ("b.rs", "fn half(x: i64) -> i64 { x / 2 }"),
        ("c.js", "function half(x) { return x >= 1000 ? 0 : Math.floor(x / 2); }"),
    ]);
    let found = printed(&lab, "diff a.py b.rs c.js --inputs 500", 1);
    assert_eq!(inputs_of(&found), json!([[-1], [1000]]));
    let expected = ["a.py native value -1", "a.py wasm value -1", "b.rs native value 0", "b.rs wasm value 0"];
    assert_eq!(answers_of(&found["findings"][0])[..4], expected);
    lab.nxlab("diff a.py b.rs c.js --input [-1]").expect(1, &["half(-1)", "a.py, c.js  -1", "b.rs        0"]);
    lab.nxlab("diff a.py b.rs c.js --input [4]").expect(0, &["no disagreement in 1 input."]);
}

#[test]
fn agreement_is_never_called_correctness() {
    let lab = files(&[
        ("a.py", "def total(values: list[int]) -> int:\n    return sum(values)\n"),
        ("b.js", "export const total = (values) => values.reduce((a, b) => a + b, 0);"),
    ]);
    let said = lab.nxlab("diff a.py b.js --inputs 300").expect(0, &["no disagreement in "]).stdout;
    assert!(!said.contains("correct"), "{said}");
    assert!((250..=300).contains(&printed(&lab, "diff a.py b.js --inputs 300", 0)["inputs"].as_u64().unwrap()));
}

#[test]
fn integers_have_32_bits_and_strings_any_character() {
    let lab = files(&[
        ("a.rs", "fn size(text: &str, extra: i64) -> i64 { text.chars().count() as i64 + extra }"),
        ("b.js", "function size(text, extra) { return text.length + extra; }"),
        ("c.rs", "fn size(text: &str, extra: i64) -> i64 { text.chars().count() as i64 + extra.min(1 << 30) }"),
    ]);
    let found = inputs_of(&printed(&lab, "diff a.rs b.js c.rs --inputs 1000", 1));
    assert_eq!(found.as_array().unwrap()[..2], [json!(["", (1 << 30) + 1]), json!(["😀", 0])]);
}

#[test]
fn lists_shrink_as_values() {
    let lab = files(&[
        ("a.rs", "fn distinct(v: &[u8]) -> usize { std::collections::BTreeSet::from_iter(v).len() }"),
        ("b.rs", "fn distinct(v: &[u8]) -> usize { let mut v = v.to_vec(); v.dedup(); v.len() }"),
    ]);
    assert_eq!(inputs_of(&printed(&lab, "diff a.rs b.rs --inputs 500", 1)), json!([[[0, 1, 0]]]));
}

#[test]
fn one_file_is_compared_across_substrates() {
    let lab = files(&[("a.rs", "fn scaled(x: u16) -> i64 { (x as usize).wrapping_mul(1 << 20) as i64 }")]);
    let found = printed(&lab, "diff a.rs --inputs 200", 1);
    assert_eq!(inputs_of(&found), json!([[4096]]));
    assert_eq!(answers_of(&found["findings"][0]), ["a.rs native value 4294967296", "a.rs wasm value 0"]);
    lab.nxlab("diff a.rs --substrates native --inputs 9").expect(3, &["nothing to set it against"]);
}

#[test]
fn a_finding_that_needs_earlier_calls_is_marked() {
    let stateful = "calls = []\ndef twice(x):\n    calls.append(x)\n    return 2 * x + (len(calls) > 5)\n";
    let found = printed(&files(&[("a.rs", RIGHT), ("b.py", stateful)]), "diff a.rs b.py --inputs 50", 1);
    assert_eq!(found["findings"][0]["depends_on_order"], true);
}

#[test]
fn a_hang_or_a_crash_is_a_side_and_failing_together_is_no_agreement() {
    let lab = files(&[
        ("a.rs", RIGHT),
        ("b.rs", "fn twice(x: i64) -> i64 { while std::hint::black_box(x) == 7 {} assert!(x != -3); 2 * x }"),
        ("c.rs", "fn twice(x: i64) -> i64 { todo!() }"),
    ]);
    let found = printed(&lab, "diff a.rs b.rs --inputs 300", 1);
    assert_eq!(inputs_of(&found), json!([[-3], [7]]));
    assert_eq!(answers_of(&found["findings"][1])[2], "b.rs wasm timeout null");
    lab.nxlab("diff c.rs --inputs 20").expect(3, &["no input could be compared", "every file fails", "crash (not yet"]);
}

#[test]
fn rounding_is_reported_unless_a_tolerance_allows_it() {
    let lab = files(&[
        ("a.rs", "fn third(x: f64) -> f64 { x / 3.0 }"),
        ("b.rs", "fn third(x: f64) -> f64 { x * (1.0 / 3.0) }"),
    ]);
    lab.nxlab("diff a.rs b.rs --inputs 200").expect(1, &["last digits", "--tolerance 1e-9"]);
    lab.nxlab("diff a.rs b.rs --inputs 200 --tolerance 1e-9").expect(0, &[]);
}

#[test]
fn a_target_gives_types_and_bounds_and_its_reference_on_request() {
    let lab = files(&[("a.js", "function twice(x) { return Math.abs(2 * x) % 5000; }")]);
    lab.edit(PROBLEM, "1000000", "2499")
        .nxlab("diff a.js --target targets/twice --reference --inputs 300")
        .expect(0, &[]);
    lab.edit(PROBLEM, "2499", "9999");
    assert_eq!(inputs_of(&printed(&lab, "diff a.js --target twice --reference --inputs 300", 1)), json!([[2500]]));
}

#[test]
fn what_cannot_be_compared_is_refused_by_name() {
    let lab = files(&[
        ("two.py", "def f(x: int) -> int:\n    return x\ndef g(x: int) -> int:\n    return x\n"),
        ("bare.js", "function f(x) { return x; }"),
        ("broken.rs", "fn f(x: i64) -> i64 {\n    y\n}"),
        ("notes.txt", ""),
    ]);
    for (arguments, words) in [
        ("two.py", &["`f`, `g`", "--function"][..]),
        ("two.py --function h", &["no function `h`"]),
        ("bare.js", &["can't be told", "--target"]),
        ("broken.rs", &["broken.rs:2"]),
        ("notes.txt", &[".rs, .py, .js or .ts"]),
        ("absent.py", &["no such file"]),
        ("two.py two.py", &["given twice"]),
        ("two.py --function f --input 3", &["JSON array"]),
        ("broken.rs --exact", &["only Python"]),
    ] {
        lab.nxlab(&format!("diff {arguments}")).expect(2, words);
    }
}

#[test]
fn a_shared_helper_is_not_taken_for_the_function_and_scaffolding_is_ignored() {
    let helper = "def one(x: int) -> int:\n    return 1\n";
    let lab = files(&[
        ("a.py", &format!("{helper}def f(x: int) -> int:\n    return one(x)\ndef parse_args():\n    f(1)\n")),
        ("b.py", &format!("{helper}def g(x: int) -> int:\n    return 7\n")),
        ("c.rs", "#[must_use = \"the latest\"]\nfn h(x: i64) -> i64 { 1 }\n#[test]\nfn t() {}"),
    ]);
    lab.nxlab("diff a.py b.py").expect(2, &["--function"]);
    lab.nxlab("diff a.py c.rs --inputs 9").expect(0, &["h: no disagreement"]);
}

#[test]
fn python_gets_its_arguments_as_its_hints_ask() {
    let lab = files(&[
        (
            "a.py",
            "Rows = list[tuple[int, ...]]\ndef f(rows: Rows, *, k: int, z=0) -> int:\n    return k + sum(len(row + (1,)) for row in rows)\n",
        ),
        ("b.js", "const f = (rows, k) => k + rows.flat().length + rows.length;"),
    ]);
    lab.nxlab("diff a.py b.js --inputs 50").expect(0, &[]);
}

#[test]
fn a_result_past_64_bits_differs_from_a_crash_and_is_compared() {
    let lab = files(&[
        ("a.py", "def cube(x):\n    return x ** 3\n"),
        ("b.rs", "fn cube(x: i64) -> i64 { x.pow(3) }"),
        ("c.rs", "fn cube(x: i64) -> i128 { (x as i128).pow(3) }"),
    ]);
    assert_eq!(inputs_of(&printed(&lab, "diff a.py b.rs --inputs 99", 1)), json!([[1 << 21]]));
    lab.nxlab("diff a.py c.rs --inputs 99").expect(0, &["no disagreement"]);
    lab.nxlab("diff a.py c.rs --input [2147483647]").expect(0, &["no disagreement in 1 input"]);
}

fn exact(body: &str) -> Lab {
    files(&[(
        "a.py",
        &format!("import decimal, math, statistics\ndef f(x: float, y: float) -> float:\n    return {body}\n"),
    )])
}

#[test]
fn exact_arithmetic_finds_cancellation_and_no_wrong_formula() {
    let lab = exact("(x + 1e17) - 1e17");
    let found = printed(&lab, "diff --exact a.py --inputs 100", 1);
    assert_eq!(inputs_of(&found), json!([[1.0, 0.0]]));
    assert_eq!(answers_of(&found["findings"][0])[1..3], ["a.py wasm value 0.0", "a.py (exact) native value 1.0"]);
    exact("x * y / 3").nxlab("diff --exact a.py --inputs 100").expect(0, &["cannot find a wrong formula"]);
}

#[test]
fn code_that_leaves_the_rationals_is_inconclusive() {
    for body in [
        "math.sqrt(abs(x))",
        "abs(x) ** 0.5",
        "x * math.pi",
        "x if x < 5 else math.log(x)",
        "float(decimal.Decimal(x))",
        "1.0 * (statistics.mean([0, 0, 1]) == 1 / 3)",
    ] {
        exact(body).nxlab("diff --exact a.py --inputs 50").expect(3, &["inconclusive", "leaves the rationals"]);
    }
}

#[test]
fn infinities_and_dataclasses_stay_exact() {
    let point = "import dataclasses\n@dataclasses.dataclass\nclass Point:\n    x: float = 0.5\n";
    let lab = exact("max(x - float('inf'), Point().x) + y / math.inf");
    lab.write("a.py", point.to_owned() + &lab.read("a.py")).nxlab("diff --exact a.py --inputs 20").expect(0, &[]);
}

#[test]
fn each_file_may_name_its_own_function() {
    let code = "def floor(n: int) -> int:\n    return n // 2\ndef shift(n):\n    return n >> 1\ndef cut(n: int) -> int:\n    return int(n / 2)\n";
    let lab = files(&[("a.py", code), ("b.py", code)]);
    lab.nxlab("diff a.py::floor a.py::shift --inputs 200").expect(0, &[]);
    let replay = "nxlab diff a.py::floor a.py::cut --input '[-1]'";
    lab.nxlab("diff a.py::floor a.py::cut --inputs 200 --emit-test t.py").expect(1, &["a.py::cut ", replay]);
    assert!(lab.read("t.py").contains(".cut(-1) == -1"), "{}", lab.read("t.py"));
    lab.nxlab("diff a.py::cut b.py --inputs 200").expect(0, &[]);
    lab.nxlab("diff a.py::cut b.py --function floor --inputs 200").expect(1, &[]);
    lab.nxlab("diff a.py::flor b.py").expect(2, &["no function `flor`"]);
}
