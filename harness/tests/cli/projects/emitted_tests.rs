//! A finding or a corpus becomes a test that the language's own runner fails on the faulty code, and passes on the right.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use super::classes::{PYTHON_CACHE, RUST_CACHE, TYPESCRIPT_CACHE, forgetful};
use super::crates::CRATE;
use crate::diffing::files;
use crate::evaluating::own_python::pinned_python;
use crate::lab::{Exit, Lab};

/// A folder that holds pytest, which is installed once.
static PYTEST: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("pytest");
    if !folder.join("pytest").exists() {
        let mut pip = Command::new(pinned_python());
        Exit::of(pip.args(["-m", "pip", "install", "--quiet", "pytest==8.4.2", "--target"]).arg(&folder))
            .expect(0, &[]);
    }
    folder
});

/// Runs a file of tests, and returns whether they pass. One that doesn't even start is an error.
#[track_caller]
fn passes(lab: &Lab, test: &str) -> bool {
    let run = |command: &mut Command| Exit::of(command.current_dir(lab.path("")));
    let (exit, sign_of_a_test) = if test.ends_with(".py") {
        let mut pytest = Command::new(pinned_python());
        (run(pytest.args(["-B", "-m", "pytest", "-p", "no:cacheprovider", test]).env("PYTHONPATH", &*PYTEST)), "[100%]")
    } else if test.ends_with(".rs") {
        let mut rustc = Command::new(PathBuf::from(env!("CARGO")).with_file_name("rustc"));
        run(rustc.args(["--test", "--edition=2021", "-o", "tested", test])).expect(0, &[]);
        (run(&mut Command::new(lab.path("tested"))), "gives_the_right_answer")
    } else {
        (run(Command::new(lab.toolchain("node")).args(["--experimental-transform-types", "--test", test])), "_1")
    };
    assert!(exit.stdout.contains(sign_of_a_test), "{exit:?}\n{}", lab.read(test));
    exit.code == 0
}

#[track_caller]
fn check(extension: &str, right: &str, wrong: &str, flags: &str) {
    let (old, new, test) =
        (format!("old.{extension}"), format!("new.{extension}"), format!("tests/test_it.{extension}"));
    let lab = files(&[(&old, right), (&new, wrong)]);
    let diff = format!("diff {old} {new} --inputs 1000 --substrates native --emit-test {test} {flags}");
    lab.nxlab(&diff).expect(1, &["Wrote "]);
    assert!(!passes(&lab, &test), "{}", lab.read(&test));
    assert!(passes(lab.write(&new, right), &test), "{}", lab.read(&test));
}

#[test]
fn python_tests_tell_every_kind_of_difference() {
    let start = "import dataclasses, enum\nclass Side(enum.Enum):\n    LEFT = 1\n    RIGHT = 2\n\
                 @dataclasses.dataclass\nclass Point:\n    x: int\n    side: Side\n";
    for (head, right, wrong) in [
        ("x: int", "return x", "return float(x)"),
        ("x: int", "return (x, 1)", "return [x, 1]"),
        ("x: float", "return [float('nan')]", "return [x]"),
        ("x: int", "raise LookupError", "raise KeyError"),
        ("xs: list[int]", "return sorted(xs)", "xs.sort(); return xs"),
        ("s: str, *, n: int = 0", "return s + '\"\\0\\u2028' * (n > 0)", "return s"),
        ("p: Point", "return {p.x: Point(1, p.side)}", "return {p.x: Point(1, Side.LEFT)}"),
        ("b: bytes, t: tuple[int, set[str]]", "return (iter([x]) for x in b)", "return iter([])"),
    ] {
        let source = |body| format!("{start}def f({head}):\n    {body}\n");
        check("py", &source(right), &source(wrong), "");
    }
    check("py", PYTHON_CACHE, &forgetful(PYTHON_CACHE), "");
    let account = "class A:\n    def __init__(self, n: int):\n        self.n = n\n    def add(self, k: int):\n        self.n += k\n";
    check("py", account, &account.replace("+=", "-="), "--function A.add");
}

#[test]
fn javascript_tests_load_scripts_and_modules() {
    for (start, right, wrong) in [
        ("function f(x) {", "return new Map([['a', x]]);", "return {};"),
        ("exports.f = async (x) => {", "throw new RangeError('no');", "throw new TypeError('no');"),
        ("export function f(x) {", "return x.toReversed();", "return x.reverse();"),
    ] {
        let source = |body| format!("/** @param {{string[]}} x */\n{start} {body} }}\n");
        check("js", &source(right), &source(wrong), "");
    }
    check("ts", TYPESCRIPT_CACHE, &forgetful(TYPESCRIPT_CACHE), "");
}

#[test]
fn rust_tests_spell_their_own_types() {
    let start = "#[derive(Debug, PartialEq)]\nenum Shape { Dot, Line { length: u8 } }\n";
    for (head, right, wrong) in [
        ("(s: &str, c: char) -> Vec<(String, Option<f64>)>", "vec![(format!(\"{s}{c}\\\"\"), Some(0.5))]", "vec![]"),
        ("(x: &[u8]) -> Result<Shape, String>", "Ok(Shape::Line { length: x.len() as u8 })", "Ok(Shape::Dot)"),
        ("(x: &mut Vec<i32>) -> Result<(), String>", "x.push(1); Err(String::new())", "x.push(2); Err(String::new())"),
    ] {
        let source = |body| format!("{start}fn f{head} {{ {body} }}\n");
        check("rs", &source(right), &source(wrong), "");
    }
    check("rs", RUST_CACHE, &forgetful(RUST_CACHE), "");
}

#[test]
fn a_change_since_a_revision_becomes_a_test_of_the_crate() {
    let lab = files(&CRATE);
    lab.commit().edit("geo/src/area.rs", "* factor", "+ factor");
    lab.nxlab("diff --since main --emit-test geo/tests/found.rs").expect(1, &["Wrote 1 test"]);
    let cargo_test = || {
        let mut cargo = Command::new(env!("CARGO"));
        Exit::of(
            cargo.args(["test", "--offline", "--test", "found", "--target-dir", "target"]).current_dir(lab.path("geo")),
        )
    };
    cargo_test().expect(101, &["1 failed"]);
    lab.edit("geo/src/area.rs", "+ factor", "* factor");
    cargo_test().expect(0, &["1 passed"]);
}

#[test]
fn the_corpus_exports_the_same_way_and_no_file_is_overwritten() {
    let lab = files(&[("a.py", "def twice(x):\n    return 7 if x == 50 else 2 * x\n")]);
    lab.nxlab("corpus export targets/twice a.py --emit-test test_a.py").expect(3, &["no test to write"]);
    lab.write("targets/twice/corpus.jsonl", "{\"input\": [60], \"why\": \"two\\nlines\"}\n");
    lab.nxlab("corpus add targets/twice --input [50] --why fifty --fails-on a.py").expect(0, &[]);
    lab.nxlab("corpus export targets/twice a.py --emit-test test_a.py").expect(0, &["Wrote 2 tests"]);
    assert!(!passes(&lab, "test_a.py"));
    assert!(passes(lab.edit("a.py", "7 if", "100 if"), "test_a.py"));
    let written = lab.read("test_a.py");
    lab.nxlab("diff a.py --emit-test test_a.py").expect(2, &["the file exists"]);
    assert_eq!(lab.read("test_a.py"), written);
}
