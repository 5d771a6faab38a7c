//! A pass means what it says.

use serde_json::json;

use super::{compare, rewritten};
use crate::lab::PROBLEM;

#[test]
fn a_pass_names_the_parameters_that_never_varied() {
    let source = "from typing import Callable\n\
                  def f(n: int, key: Callable | None = None, step=1, *, log=None):\n    return n + step\n";
    let files = rewritten(source, "log=None", "log=None, extra=2");
    files.diff(&[]).expect(0, &["`key`", "`log` in a.py, b.py, since `log` has no type hint", "`extra` in b.py"]);
    assert_eq!(files.diff(&["--json"]).json()["never_varied"], json!(["key", "log", "extra"]));
    rewritten(source, "+ step", "+ 1").differ(&["f(0, step=0)"]);
    let with_a_default = compare(&["fn f(n: i64, by: i64) -> i64 { n + by }", "def f(n, by=1):\n    return n + by\n"]);
    with_a_default.diff(&[]).expect(0, &["Never left out: `by` in b.py"]);
}

#[test]
fn a_pass_names_a_renamed_parameter_and_an_import_that_may_fail() {
    rewritten("def f(width: int):\n    return width\n", "width", "w")
        .diff(&[])
        .expect(0, &["Never passed by name: `w` in b.py", "`width=`"]);
    compare(&[
        "try:\n    import yaml as y\nexcept ImportError:\n    y = None\ndef f(n: int):\n    return n\n",
        "try { require('left-pad'); } catch {}\nconst f = (n) => n;",
    ])
    .diff(&[])
    .expect(0, &["a.py imports `yaml` inside a `try`", "b.js imports `left-pad`"]);
}

#[test]
fn a_pass_names_the_inputs_that_were_not_compared() {
    let source =
        "import sys\ndef f(n: int):\n    if n == 3:\n        sys.exit()\n    return f(n) if n in (4, 5) else n\n";
    let files = compare(&[source, source]);
    files.diff(&[]).expect(0, &["1 input on which every file fails (exit), such as f(3)", "2 inputs", "f(4)"]);
    let mut groups = files.diff(&["--json"]).json()["not_compared"].as_array().unwrap().clone();
    groups.sort_by_key(|group| group["count"].as_u64());
    assert_eq!(groups[0], json!({"reason": "on which every file fails (exit)", "count": 1, "inputs": [[3]]}));
}

#[test]
fn what_the_sandbox_lacks_is_inconclusive() {
    let python = "def f(n: int) -> int:\n    if n > 5:\n        NEEDS\n    return n\n";
    for (statement, reason) in [
        ("import no_such_package", "No module named 'no_such_package'"),
        ("open('/etc/hostname').read()", "Errno"),
        (
            "try: import no_such_package\n        except ImportError: raise RuntimeError('install it')",
            "no_such_package",
        ),
    ] {
        let needy = python.replace("NEEDS", statement);
        rewritten(&needy, "return n", "return min(n, 6)").diff(&[]).expect(3, &["inconclusive", reason, "f(6)"]);
        compare(&[&python.replace("NEEDS", "pass"), &needy]).diff(&[]).expect(3, &["f(6) in b.py"]);
    }
    let plain = python.replace("NEEDS", "pass");
    for needy in [
        "const f = (n) => (n > 5 ? require('no-such-package')(n) : n);",
        "const f = (n) => (n > 5 ? require('fs').readFileSync('/etc/hostname') && n : n);",
        "fn f(n: i64) -> i64 { if n > 5 { std::fs::read(\"/etc/hostname\").unwrap(); } n }",
        "import no_such_package\ndef f(n):\n    return n\n",
        "mod elsewhere;\nfn f(n: i64) -> i64 { n }",
        "use no_such_crate::Thing;\nfn f(n: i64) -> i64 { n }",
    ] {
        compare(&[&plain, needy]).diff(&[]).expect(3, &["inconclusive", "the sandbox lacks"]);
    }
    compare(&[&plain, "fn f(n: i64) -> i64 { m }\n#[cfg(test)] mod tests { use no_such_crate::Thing; }"])
        .diff(&[])
        .expect(2, &["cannot find value `m`"]);
    rewritten(&plain, "pass", "raise PermissionError('not yours')").differ(&["raises PermissionError"]);
}

#[test]
fn a_value_of_the_wrong_type_is_shown_with_its_type() {
    let source = "def double(n: int) -> int:\n    return n * 2\n";
    rewritten(source, "n * 2", "n * 2.0").differ(&["0.0, of type float, not int"]);
    compare(&["fn double(n: i64) -> i64 { n * 2 }", "const double = (n) => `${n * 2}`;"])
        .differ(&["\"0\", of type string"]);
    rewritten(&source.replace("n * 2", "str(n)"), "(n)", "(-n)")
        .differ(&["\"1\", of type string", "\"-1\", of type string"]);
}

#[test]
fn a_script_that_differs_only_on_wasm_gets_a_note() {
    let source = "def distinct(xs: list[str]) -> list[str]:\n    return list(set(xs))\n";
    let files = compare(&[source, source]);
    files.diff(&[]).expect(0, &["no disagreement", "a.py differs on Wasm"]);
    files.diff(&["--substrates", "native,wasm"]).expect(1, &["a.py (wasm)", "--substrates 'native,wasm' --input"]);
    compare(&[source]).diff(&[]).expect(1, &["a.py (wasm)"]);
}

#[test]
fn an_answer_too_long_for_the_lab_is_no_finding() {
    let source = "def twice(x):\n    return 'a' * (x * 150_000)\n";
    let files = compare(&[source, source]);
    files.lab.edit(PROBLEM, "returns = \"int\"", "returns = \"string\"");
    files
        .lab
        .nxlab("diff a.py b.py --target targets/twice --inputs 0")
        .expect(3, &["longer than the lab allows", "twice(7)"]);
}
