//! Targets with the further types, `raises` and `effects`, in experiments, the gate and the corpus.

use serde_json::json;

use crate::lab::{Exit, Lab, PROBLEM, REFERENCE};

const ORDERS: &str = r#"
function = "twice"
returns = "Order"
raises = ["ValueError"]
edge_cases = ['[{"size": "Small", "codes": [1, 2]}, "ab"]', '[{"size": "Large", "codes": []}, [255]]']

[types]
Size = "enum<Small, Large>"
Order = "record<size: Size, codes: set<int>>"

[[args]]
name = "order"
type = "Order"
range = [0, 9]

[[args]]
name = "extra"
type = "bytes"
"#;
const ORDERS_IN_PYTHON: &str = "from dataclasses import dataclass\nfrom enum import Enum\n\
    class Size(Enum):\n    Small = 'Small'\n    Large = 'Large'\n\
    @dataclass\nclass Order:\n    size: Size\n    codes: set[int]\n\
    def twice(order, extra):\n    if not order.codes:\n        raise ValueError('empty')\n    \
    return Order(Size.Large, order.codes | set(extra))\n";
const ORDERS_IN_RUST: &str = "pub enum Size { Small, Large }
    pub struct Order { pub size: Size, pub codes: std::collections::BTreeSet<i64> }
    pub fn twice(mut order: Order, extra: Vec<u8>) -> Result<Order, String> {
        if order.codes.is_empty() { return Err(\"empty\".into()); }
        order.codes.extend(extra.into_iter().map(i64::from));
        Ok(Order { size: Size::Large, ..order })
    }";
const ORDERS_IN_JAVASCRIPT: &str = "function twice(order, extra) {
    if (!order.codes.size) throw new Error('empty');
    return { size: 'Large', codes: new Set([...order.codes, ...extra]) };\n}";
const SORTING: &str = "function = \"twice\"\nreturns = \"int\"\nedge_cases = [\"[[2, 1]]\"]\n\
                       [[args]]\nname = \"xs\"\ntype = \"list<int>\"\nlen = [1, 5]\n";
const LEAST: &str = "def twice(xs):\n    return min(xs)\n";
const LEAST_BY_SORTING: &str = "def twice(xs):\n    xs.sort()\n    return xs[0]\n";

fn lab_with(language: &'static str, problem: &str, reference: &str) -> Lab {
    let lab = Lab::speaking(language);
    std::fs::remove_file(lab.path(REFERENCE)).unwrap();
    lab.write(PROBLEM, problem).write("targets/twice/reference.py", reference).write("gate.toml", "inputs = 50\n");
    lab
}

fn verdicts(lab: &Lab, sources: &[&str]) -> Vec<String> {
    lab.replies(&sources.iter().map(|source| format!("```\n{source}\n```")).collect::<Vec<_>>()).run().verdicts()
}

#[test]
fn every_language_is_judged_on_records_sets_and_what_the_target_raises() {
    for (language, right, raising, slip) in [
        ("python", ORDERS_IN_PYTHON, "raise ValueError('empty')", "raise KeyError()"),
        ("rust", ORDERS_IN_RUST, "return Err(\"empty\".into())", "panic!()"),
        ("javascript", ORDERS_IN_JAVASCRIPT, "throw new Error('empty')", "undefinedName()"),
    ] {
        let lab = lab_with(language, ORDERS, ORDERS_IN_PYTHON);
        let silent = right.replace(raising, if language == "python" { "pass" } else { "{}" });
        let expected = ["right", "1 crash panic", r#"1 wrong {"codes":[255],"size":"Large"}"#];
        assert_eq!(verdicts(&lab, &[right, &right.replace(raising, slip), &silent]), expected, "{language}");
        assert_eq!(verdicts(lab.set("inputs", 100), &[right]), ["right"], "{language}");
    }
}

#[test]
fn prompts_declare_the_types_and_what_to_raise() {
    for (language, words) in [
        ("python", ["class Size(Enum):", "@dataclass\nclass Order:", "Raises ValueError", "extra: bytes) -> Order:"]),
        ("rust", ["pub enum Size {", "pub codes: std::collections::BTreeSet<i64>,", "Err", "-> Result<Order, String>"]),
        (
            "javascript",
            ["@typedef {\"Small\" | \"Large\"} Size", "codes: Set<number>", "Throws Error", "{Uint8Array} extra"],
        ),
    ] {
        let lab = lab_with(language, ORDERS, ORDERS_IN_PYTHON);
        lab.nxlab("prompts experiments/e --generator model --out box").expect(0, &[]);
        let files = ignore::Walk::new(lab.path("box")).flatten();
        let prompts: String = files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect();
        assert!(words.iter().all(|word| prompts.contains(word)), "{prompts}");
    }
}

#[test]
fn versions_that_raise_alike_vote_together() {
    let lab = lab_with("python", ORDERS, ORDERS_IN_PYTHON);
    let raising = |message: &str| ORDERS_IN_PYTHON.replace("if not order.codes", "if True").replace("empty", message);
    let verdicts = verdicts(&lab, &[&raising("no"), &raising("never")]);
    assert!(verdicts[0].starts_with(r#"0 wrong {"$raises":"ValueError""#), "{verdicts:?}");
    assert_eq!(verdicts[0], verdicts[1]);
}

#[test]
fn a_reference_that_raises_needs_raises() {
    let lab = lab_with("python", &ORDERS.replace("raises = [\"ValueError\"]", ""), ORDERS_IN_PYTHON);
    lab.nxlab("check targets/twice").expect(1, &["ValueError: empty", "`raises`"]);
}

#[test]
fn the_gate_and_the_corpus_know_exceptions() {
    let lab = lab_with("python", ORDERS, ORDERS_IN_PYTHON);
    lab.write("a.rs", ORDERS_IN_RUST).write("b.js", ORDERS_IN_JAVASCRIPT);
    lab.nxlab("gate targets/twice a.rs b.js --mode standard").expect(0, &["Survivors: a.rs, b.js"]);
    lab.write("c.py", ORDERS_IN_PYTHON.replace("not order.codes", "not order.codes and extra"));
    let input = r#"[{"size":"Small","codes":[]},""]"#;
    lab.nxlab(&format!("corpus add targets/twice --input {input} --why empty --fails-on c.py"))
        .expect(0, &["raises ValueError"]);
    std::fs::remove_file(lab.path("targets/twice/reference.py")).unwrap();
    lab.nxlab("gate targets/twice c.py --mode light").expect(1, &["(corpus)", "Right code raises ValueError"]);
    lab.nxlab("gate targets/twice a.rs --mode light").expect(0, &[]);
}

#[test]
fn a_target_may_have_a_private_name() {
    let lab = lab_with("python", &SORTING.replace("twice", "_least"), &LEAST.replace("twice", "_least"));
    lab.write("a.js", "const _least = (xs) => xs[0];");
    lab.nxlab("diff a.js --target targets/twice --reference --inputs 50").expect(1, &["_least(["]);
}

#[test]
fn a_candidate_that_only_raises_is_not_judged() {
    let problem = format!("raises = [\"ValueError\"]\n{SORTING}");
    let stub = "def twice(xs):\n    raise ValueError(xs)\n";
    let lab = lab_with("python", &problem, stub);
    lab.write("a.py", stub);
    for mode in ["light", "standard"] {
        lab.nxlab(&format!("gate targets/twice a.py --mode {mode}")).expect(3, &["it raised on every input"]);
    }
    let checked = lab.nxlab("check targets/twice --json").json();
    assert_eq!(checked["targets"][0]["distinct_answers"], 1);
    let validator = "def twice(xs):\n    return xs.index(1)\n";
    lab.write("a.py", validator).write("targets/twice/reference.py", validator);
    lab.nxlab("gate targets/twice a.py --mode standard").expect(0, &["a.py raised on ", " of 51 calls"]);
}

#[test]
fn a_candidate_in_the_references_language_keeps_its_names() {
    let lab = lab_with("python", ORDERS, ORDERS_IN_PYTHON);
    lab.write("a.py", ORDERS_IN_PYTHON.replace("codes", "Codes"));
    lab.nxlab("gate targets/twice a.py --mode light").expect(1, &["a.py fails"]);
    lab.write("b.rs", ORDERS_IN_RUST.replace("codes", "co_des"));
    lab.nxlab("gate targets/twice b.rs --mode light").expect(0, &[]);
}

#[test]
fn a_corpus_keeps_any_value_without_loss() {
    let problem = "function = \"twice\"\nreturns = \"any\"\n[[args]]\nname = \"x\"\ntype = \"any\"\n";
    let lab = lab_with("python", problem, "def twice(x):\n    return repr(x), x\n");
    lab.write("wrong.py", "def twice(x):\n    return 0\n");
    let input = r#"[{"$map": [["b", 123456789012345678901234567890], ["a", [1.0, "NaN", {"$float": "NaN"}, -0.0]],
        [{"$tuple": [1, {"$bytes": [255]}]}, {"$set": [{"$set": []}]}], ["$set", {"$complex": [0, 1]}]]}]"#;
    let mut add = lab.command("corpus add targets/twice --why lossless --fails-on wrong.py --input");
    Exit::of(add.arg(input)).expect(0, &[]);
    let line: serde_json::Value = serde_json::from_str(&lab.read("targets/twice/corpus.jsonl")).unwrap();
    let seen =
        "{'b': 123456789012345678901234567890, 'a': [1.0, 'NaN', nan, -0.0], (1, b'\\xff'): {frozenset()}, '$set': 1j}";
    assert_eq!((&line["expect"]["$tuple"][0], &line["format"]), (&json!(seen), &json!(3)));
    lab.nxlab("gate targets/twice targets/twice/reference.py --mode light").expect(0, &[]);
}

#[test]
fn effects_count_in_the_gate_and_in_an_experiment_only_on_request() {
    let lab = lab_with("python", SORTING, LEAST);
    lab.write("a.py", LEAST_BY_SORTING);
    assert_eq!(verdicts(&lab, &[LEAST_BY_SORTING]), ["right"]);
    lab.nxlab("gate targets/twice a.py --mode light").expect(1, &["leaves xs = [1,2]", "effects = false"]);
    lab.write(PROBLEM, format!("effects = false\n{SORTING}"))
        .nxlab("gate targets/twice a.py --mode light")
        .expect(0, &[]);
    lab.write(PROBLEM, format!("effects = true\n{SORTING}"));
    assert_eq!(
        verdicts(&lab, &[LEAST, LEAST_BY_SORTING]),
        ["right", r#"0 wrong {"$returns":1,"leaves":{"xs":[1,2]}}"#]
    );

    let in_place = lab_with("rust", &format!("effects = true\n{SORTING}"), LEAST_BY_SORTING);
    let right = "pub fn twice(xs: &mut Vec<i64>) -> i64 { xs.sort(); xs[0] }";
    assert_eq!(verdicts(&in_place, &[right, &right.replace("xs.sort(); xs[0]", "1")]), ["right", "0 wrong 1"]);
}

#[test]
fn a_check_on_effects_holds_without_the_reference() {
    let lab = lab_with("python", SORTING, LEAST);
    lab.write("a.py", LEAST_BY_SORTING).write("b.py", LEAST);
    lab.nxlab("corpus add targets/twice --input [[3,1]] --why sorts --fails-on a.py").expect(0, &[]);
    assert_eq!(verdicts(&lab, &[LEAST_BY_SORTING]), ["right"]);
    std::fs::remove_file(lab.path("targets/twice/reference.py")).unwrap();
    lab.nxlab("gate targets/twice a.py b.py --mode light").expect(0, &["a.py fails (corpus)", "b.py survives"]);
}

#[test]
fn the_gate_says_what_it_could_not_judge() {
    let lab = lab_with("python", SORTING, LEAST);
    lab.write("a.py", LEAST.replace("return", "import no_such_package\n    return"));
    lab.write("b.py", format!("import no_such_package\n{LEAST}"));
    lab.nxlab("gate targets/twice a.py b.py --mode standard")
        .expect(3, &["a.py could not be judged", "b.py could not be"]);
    lab.write("c.py", LEAST.replace("(xs):", "(xs, *, key=None):"));
    lab.nxlab("gate targets/twice c.py --mode light").expect(0, &["Never varied: `key` in c.py"]);
    lab.write("d.py", LEAST.replace("min(xs)", "float(min(xs))"));
    lab.nxlab("gate targets/twice d.py --mode light").expect(1, &["1.0, of type float, not int"]);
}

#[test]
fn a_language_that_cannot_hold_a_type_is_refused_by_name() {
    for (language, of, words) in [
        ("rust", "bigint", "Rust can't hold the type bigint"),
        ("rust", "union<int, string>", "Rust can't hold the type union<int, string>"),
        ("rust", "set<float>", "Rust can't hold the type set<float>"),
        ("javascript", "any", "JavaScript can't hold the type any"),
        ("python", "map<list<int>, int>", "Python can't hold the type map<list<int>, int>"),
    ] {
        lab_with(language, &SORTING.replace("returns = \"int\"", &format!("returns = \"{of}\"")), LEAST)
            .is_refused(&[words]);
    }
}

#[test]
fn a_target_is_made_from_a_function_with_any_of_these() {
    let lab = Lab::new();
    lab.write("a.rs", ORDERS_IN_RUST)
        .write("b.py", "def f(xs: list[int], *, by: int = 1) -> None:\n    xs.append(by)\n");
    for (file, key) in [("a.rs", "raises = "), ("b.py", "effects = true")] {
        lab.nxlab(&format!("new target from-{} --from {file}", &file[..1])).expect(0, &[]);
        let folder = format!("targets/from-{}", &file[..1]);
        assert!(lab.read(&format!("{folder}/problem.toml")).contains(key));
        lab.nxlab(&format!("gate {folder} {file} --mode standard")).expect(0, &[]);
    }
}
