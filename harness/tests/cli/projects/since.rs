//! `diff --since`, and `REV:path`.

use std::collections::BTreeMap;

use super::classes::{PYTHON_CACHE, forgetful};
use super::crates::CRATE;
use crate::diffing::files;
use crate::lab::{Exit, Lab};

const SINCE: &str = "diff --since main --inputs 200";
const MATH: &str = "LIMIT = 10

def _clamp(x: int) -> int:
    return min(x, LIMIT)

def score(x: int) -> int:
    return _clamp(x) + 1

def other(x: int) -> int:
    '''Negates.'''
    return -x
";

fn repository() -> Lab {
    let lab = files(&[
        ("pkg/__init__.py", "from .math import score as rate\n"),
        ("pkg/math.py", MATH),
        (
            "pkg/report.py",
            "import pkg\nfrom ._made import MARK\ndef line(x: int) -> str:\n    return MARK + str(pkg.rate(x))\n",
        ),
        ("pkg/_made.py", "MARK = '#'\n"),
        (".gitignore", "_made.py\n"),
    ]);
    lab.commit();
    lab
}

/// Returns each line's status and name, such as `same pkg/math.py::score`.
#[track_caller]
fn statuses(lab: &Lab, flags: &str, code: i32) -> Vec<String> {
    let report = lab.nxlab(&format!("{SINCE} --json {flags}")).expect(code, &[]).json();
    let line =
        |it: &serde_json::Value| format!("{} {}", it["status"].as_str().unwrap(), it["function"].as_str().unwrap());
    report["functions"].as_array().unwrap().iter().map(line).collect()
}

fn everything_in(lab: &Lab) -> BTreeMap<std::path::PathBuf, (Vec<u8>, std::time::SystemTime)> {
    let entries = ignore::WalkBuilder::new(lab.path("")).standard_filters(false).build().flatten();
    let state = |path: &std::path::Path| {
        (std::fs::read(path).unwrap_or_default(), path.metadata().unwrap().modified().unwrap())
    };
    entries.map(|entry| (entry.path().to_owned(), state(entry.path()))).collect()
}

#[test]
fn a_change_is_followed_to_its_callers_and_nothing_is_touched() {
    let lab = repository();
    lab.edit("pkg/math.py", "Negates.", "Flips the sign.").edit("pkg/math.py", "-x", "-x  # Simple.");
    lab.write("README.md", "Words.").write("tests/test_math.py", "def test_it(): pass\n");
    lab.nxlab(SINCE).expect(0, &["No function has changed"]);

    let reached = ["pkg/math.py::_clamp", "pkg/math.py::score", "pkg/report.py::line"];
    lab.edit("pkg/math.py", "min(x, LIMIT)", "x if x < LIMIT else LIMIT");
    crate::gate::git(&lab, "add pkg/math.py");
    assert_eq!(statuses(&lab, "", 0), reached.map(|name| format!("same {name}")));

    lab.write("pkg/math.py", MATH.replace("= 10", "= 11"));
    let before = everything_in(&lab);
    assert_eq!(statuses(&lab, "", 1), reached.map(|name| format!("differs {name}")));
    let said = lab.nxlab(SINCE).expect(1, &["score(11)  was: 11  now: 12; it may use LIMIT", "3 differs"]).stdout;
    assert!(before == everything_in(&lab));

    let replay = said.lines().find_map(|line| line.strip_prefix("line: To replay it: nxlab ")).unwrap();
    Exit::of(lab.command("").args(shlex::split(replay).unwrap())).expect(1, &["main:pkg/report.py  \"#11\""]);
    assert_eq!(statuses(&lab, "pkg/report.py", 1), ["differs pkg/report.py::line"]);
    assert_eq!(statuses(&lab, "targets", 0), [""; 0]);
}

#[test]
fn what_cannot_be_compared_is_skipped_with_a_remedy_and_alone_is_no_pass() {
    let lab = repository();
    lab.write("pkg/loose.py", "def untyped(x):\n    return x\ndef gone(x: int):\n    return x\nUNUSED = 1\n")
        .write("fast.c", "")
        .commit();
    lab.write("pkg/loose.py", "def untyped(x):\n    return +x\ndef fresh(x: int):\n    return 1\nUNUSED = 2\n")
        .write("fast.c", "int x;");
    let reasons =
        ["has no type hint; add type hints", "it is new", "it was removed", "(`UNUSED`)", "can't run its language"];
    lab.nxlab(SINCE).expect(3, &reasons).expect(3, &["5 skipped"]);
    lab.edit("pkg/math.py", "-x", "0 - x").nxlab(SINCE).expect(0, &["1 same, 5 skipped"]);
}

#[test]
fn code_that_no_longer_loads_or_takes_its_calls_differs() {
    for (from, to) in [
        ("    return -x", "    return -x +"),
        ("def other(x: int)", "def other(x: int, y: int)"),
        ("LIMIT = 10", "from .absent import LIMIT"),
        ("    return -x", "    from .absent import y\n    return -x"),
    ] {
        let lab = repository();
        lab.edit("pkg/math.py", from, to).nxlab(SINCE).expect(1, &["differs"]);
    }
    let lab = repository();
    lab.edit("pkg/math.py", "LIMIT = 10", "from absent import LIMIT").nxlab(SINCE).expect(3, &["`absent`", "--python"]);
}

#[test]
fn a_function_that_moved_or_a_data_file_that_changed_is_compared() {
    let lab = repository();
    let reader = "import pathlib\nWORD = (pathlib.Path(__file__).parent / 'word.txt').read_text()\ndef greet(x: str) -> str:\n    return WORD + x\n";
    lab.write("pkg/words.py", reader)
        .write("pkg/word.txt", "a")
        .write("pkg/old.py", "def moved(x: int) -> int:\n    return x\n")
        .commit();
    std::fs::remove_file(lab.path("pkg/old.py")).unwrap();
    lab.write("pkg/word.txt", "b").write("pkg/new.py", "def moved(x: int) -> int:\n    return abs(x)\n");
    assert_eq!(statuses(&lab, "", 1), ["differs pkg/new.py::moved", "differs pkg/words.py::greet"]);
}

#[test]
fn an_accepted_change_passes_until_its_code_changes_again() {
    let lab = repository();
    let said = lab.edit("pkg/math.py", "-x", "-2 * x").nxlab(SINCE).expect(1, &["nxlab-accepted.toml"]).stdout;
    let entry = &said[said.find("[[accepted]]").unwrap()..said.find("Since main").unwrap()];
    lab.write("nxlab-accepted.toml", entry).nxlab(SINCE).expect(2, &["nxlab-accepted.toml:2", "no `why`"]);
    lab.write("nxlab-accepted.toml", entry.replace("\"\"", "\"It <doubles> now.\""));
    lab.nxlab(&format!("{SINCE} --junit out/report.xml"))
        .expect(0, &["accepted  pkg/math.py::other  It <doubles> now."]);
    assert!(lab.read("out/report.xml").contains("<skipped message=\"It &lt;doubles&gt; now.\"/>"));

    lab.edit("pkg/math.py", "-2 * x", "-3 * x").nxlab(&format!("{SINCE} --junit out/report.xml")).expect(1, &[]);
    let report = lab.read("out/report.xml");
    assert!(
        report.contains("tests=\"1\" failures=\"1\"") && report.contains("<failure message=\"other(1)"),
        "{report}"
    );
    lab.write("nxlab-accepted.toml", "format = 2\nnovel = 1\n").nxlab(SINCE).expect(2, &["format 2"]);
}

#[test]
fn a_changed_method_is_compared_in_sequences_too() {
    let lab = files(&[("cache.py", PYTHON_CACHE)]);
    lab.commit().write("cache.py", forgetful(PYTHON_CACHE));
    lab.nxlab("diff --since main").expect(1, &["differs   cache.py::Cache ", "it = Cache(2)"]);
}

#[test]
fn javascript_borrows_the_working_trees_packages_and_rust_its_crate() {
    let lab = files(&[
        (".gitignore", "node_modules/\n"),
        ("package.json", "{}"),
        ("node_modules/triple/index.js", "module.exports = (x) => 3 * x;"),
        ("packages/own/index.js", "/** @param {integer} x */\nmodule.exports = (x) => require('triple')(x);"),
        (
            "a.js",
            "const own = require('own');\nconst b = require('./b');\n/** @param {integer} x */\nexports.f = (x) => own(x) + b(x);",
        ),
        ("b.js", "/** @param {integer} x */\nmodule.exports = (x) => x;"),
    ]);
    std::os::unix::fs::symlink("../packages/own", lab.path("node_modules/own")).unwrap();
    for (name, content) in CRATE {
        lab.write(name, content);
    }
    lab.commit().edit("b.js", "=> x", "=> x + 0").edit("packages/own/index.js", "(x);", "(x + 1);");
    lab.edit("geo/src/area.rs", "* factor", "+ factor");
    let expected = [
        "differs a.js::f",
        "same b.js::exports",
        "differs geo/src/area.rs::area",
        "skipped geo/src/area.rs::scaled",
        "differs packages/own/index.js::exports",
    ];
    assert_eq!(statuses(&lab, "", 1), expected);
}

#[test]
fn a_revision_or_a_path_that_is_not_there_is_refused() {
    let lab = repository();
    lab.nxlab("diff --since mian").expect(2, &["mian: git knows no such revision"]);
    lab.nxlab("diff --since main pgk").expect(2, &["no such file or folder"]);
    lab.nxlab("diff main:pkg/absent.py pkg/math.py").expect(2, &["main has no such file"]);
    lab.nxlab("diff --since=--output=made").expect(2, &["no such revision"]);
    Lab::new().nxlab("diff --since main").expect(2, &["no git repository"]);
    let mut from_inside = lab.command("diff main:math.py math.py --function other --inputs 50 --substrates native");
    Exit::of(from_inside.current_dir(lab.path("pkg"))).expect(0, &["no disagreement"]);
}
