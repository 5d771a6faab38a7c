//! The lines that a pass never ran.

use serde_json::{Value, json};

use crate::diffing::{files, printed};
use crate::lab::{Lab, REFERENCE};

const FLAGS: &str = "--inputs 400 --substrates native";
const PYTHON: &str = "def twice(x: int) -> int:
    '''Doubles.'''
    if x != x:
        x += 1
        return unused(x)
    if x == 3: return 6
    return 2 * x if x == x else 0

def unused(x):
    return x
";

/// Returns the `never_ran` of a function against a copy of itself.
#[track_caller]
fn never_ran(extension: &str, source: &str) -> Value {
    let (old, new) = (format!("old.{extension}"), format!("new.{extension}"));
    let lab = files(&[(&old, source), (&new, source)]);
    let report = printed(&lab, &format!("diff {old} {new} --function twice {FLAGS}"), 0);
    assert_eq!(report["coverage"][1]["file"], new);
    report["coverage"][1]["never_ran"].clone()
}

#[test]
fn a_pass_names_the_lines_that_never_ran_in_every_language() {
    assert_eq!(never_ran("py", PYTHON), json!([{"file": "new.py", "lines": [[4, 5]], "parts_of_lines": [7]}]));
    let body = "{\n  'use strict'\n  if (x !== x) {\n    x += 1\n    return x\n  }\n  if (x === x) return 2 * x; else return 0\n}";
    for (extension, head) in [("js", "/** @param {number} x */ function twice(x)"), ("ts", "function twice(x: number)")]
    {
        let expected = json!([{"file": format!("new.{extension}"), "lines": [[4, 5]], "parts_of_lines": [7]}]);
        assert_eq!(never_ran(extension, &format!("{head} {body}")), expected);
    }
    let rust = "fn twice(x: u8) -> i64 {\n    let x = i64::from(x);\n    if x > 300 {\n        let y = x + 1;\n        return y;\n    }\n    2 * x\n}";
    assert_eq!(never_ran("rs", rust), json!([{"file": "new.rs", "lines": [[4, 5]], "parts_of_lines": []}]));
}

#[test]
fn lines_before_a_failure_have_run_and_so_have_those_of_a_generator_or_a_promise() {
    let python = "def twice(x: int):\n    if x == 7:\n        x = None\n        yield x + 1\n    yield x\n";
    let javascript =
        "/** @param {number} x */\nasync function twice(x) {\n  await null;\n  if (x === 7) x.y.z;\n  return x;\n}";
    let rust = "fn twice(x: u8) -> u8 {\n    if x == 7 {\n        panic!(\"seven\");\n    }\n    x\n}";
    for (extension, source) in [("py", python), ("js", javascript), ("rs", rust)] {
        assert_eq!(never_ran(extension, source), json!([]), "{extension}");
    }
}

#[test]
fn lines_before_an_exit_have_run() {
    let source = "import os\ndef twice(x: int) -> int:\n    if x == 0:\n        os._exit(1)\n    return x\n";
    assert_eq!(never_ran("py", source), json!([]));
}

#[test]
fn a_function_that_runs_only_as_its_file_loads_is_left_out() {
    let source = "def table(n):\n    if n < 0:\n        return []\n    return [2]\n\n\
                  FACTOR = table(1)[0]\ndef twice(x: int) -> int:\n    return FACTOR * x\n";
    assert_eq!(never_ran("py", source), json!([]));
}

#[test]
fn the_text_says_what_never_ran_and_never_takes_unknown_for_all() {
    let lab =
        files(&[("a.py", PYTHON), ("b.py", "def twice(x):\n    return x + x\n"), ("c.py", "twice = lambda x: 2 * x")]);
    let diff = |rest: &str| lab.nxlab(&format!("diff --function twice --inputs 200 {rest}"));
    diff("a.py b.py").expect(0, &["inputs; lines 4–5 and part of line 7 of a.py never ran."]);
    lab.write("a.py", "def twice(x: int):\n    return 2 * x\n");
    diff("a.py b.py").expect(0, &["Every line ran in the called functions of a.py and b.py."]);
    diff("a.py b.py --substrates wasm").expect(0, &["Which lines of a.py and b.py ran is not known"]);
    assert_eq!(diff("a.py b.py --substrates wasm --json").json()["coverage"][0]["never_ran"], Value::Null);
}

#[test]
fn the_files_that_a_function_imports_are_traced_too() {
    let python = [
        ("p/__init__.py", ""),
        ("p/a.py", "from .b import twice as double\ndef f(x: int):\n    return double(x)\n"),
        ("p/b.py", PYTHON),
    ];
    let javascript = [
        ("package.json", "{}"),
        ("src/a.ts", "import { twice } from '../b';\nexport const f = (x: number) => twice(x);"),
        ("b.ts", "export function twice(x: number) {\n  if (x !== x)\n    return 0;\n  return 2 * x;\n}"),
    ];
    let rust = [
        ("Cargo.toml", "[package]\nname = 'p'\nversion = '0.1.0'\nedition = '2021'\n"),
        ("src/lib.rs", "mod b;\npub fn f(x: u8) -> i64 { b::twice(x.into()) }"),
        ("src/b.rs", "pub fn twice(x: i64) -> i64 {\n    if x < 0 {\n        return 0;\n    }\n    2 * x\n}"),
    ];
    for (project, expected) in [
        (python, "lines 4–5 and part of line 7 of old/p/b.py and new/p/b.py never ran"),
        (javascript, "line 3 of old/b.ts and new/b.ts never ran"),
        (rust, "line 3 of old/src/b.rs and new/src/b.rs never ran"),
    ] {
        Lab::two_copies(&project).diff_copies(project[1].0, "--function f --substrates native").expect(0, &[expected]);
    }
}

#[test]
fn since_leads_with_the_changed_lines_that_no_function_ran() {
    let lab = files(&[("m.py", PYTHON)]);
    lab.commit();
    lab.edit("m.py", "return 6", "return 2 * 3");
    let since = || lab.nxlab("diff --since main --inputs 200").expect(0, &["same"]).stdout;
    assert!(!since().contains("Changed code"));
    lab.edit("m.py", "x += 1", "# Why.\n        x += 2");
    assert_eq!(since().lines().next(), Some("Changed code never ran: line 5 of m.py."));
    let report = printed(&lab, "diff --since main --inputs 200", 0);
    assert_eq!(report["changed_lines_never_ran"], json!([{"file": "m.py", "lines": [[5, 5]], "parts_of_lines": []}]));
}

#[test]
fn the_gate_and_check_say_what_their_inputs_never_ran() {
    let needle = "pub fn twice(x: i64) -> i64 {\n    if x == 654_321 {\n        return 1_308_642;\n    }\n    x * 2\n}";
    let lab = files(&[("a.rs", needle), (REFERENCE, needle)]);
    lab.nxlab("gate targets/twice a.rs --mode light").expect(0, &["10 inputs; line 3 of a.rs never ran. Survivor"]);
    lab.nxlab("gate targets/twice a.rs --mode standard")
        .expect(0, &["Every line ran in the called functions of a.rs."]);
    lab.nxlab("check targets/twice").expect(0, &["weak battery: line 3 of targets/twice/reference.rs never ran"]);
}
