//! Where a function has no hints, its examples and its project's tests give the types and the first inputs.

use super::QUICKLY;
use crate::lab::Lab;

const REPEAT: &str = "def repeat(text, times, gap=None):\n    DOC\n    return (gap or '').join([text] * (times % 5))\n";

#[test]
fn types_come_from_a_docstring_or_from_tests_however_they_pass_their_values() {
    let of_a_test = |test: &'static str| ("pass", test);
    for (doc, test) in [
        ("'''\n    >>> word = 'ab'\n    >>> repeat(word, 2, gap='-')\n    '''", ""),
        ("\"repeat('ab', 2, '-') gives 'ab-ab'\"", ""),
        of_a_test("def test_it():\n    assert a.repeat('ab', 2, '-') == 'ab-ab'\n"),
        of_a_test("CASES = [('ab', 2, '-')]\ndef test_it():\n    for t, n, g in CASES:\n        repeat(t, n, g)\n"),
        of_a_test(
            "@pytest.mark.parametrize('given, want', [(['ab', 2, '-'], x)])\ndef test_it(given, want):\n    repeat(*given)\n",
        ),
    ] {
        let lab = Lab::two_copies(&[
            ("pyproject.toml", ""),
            ("a.py", &REPEAT.replace("DOC", doc)),
            ("tests/test_a.py", test),
        ]);
        lab.edit("new/a.py", "(gap or '')", "''");
        lab.diff_copies("a.py", "--substrates native")
            .expect(1, &["repeat(\"\", -1, \"a\")", "`times` was drawn as int"]);
    }
    let lab = Lab::two_copies(&[("a.py", &REPEAT.replace("DOC", "pass"))]);
    lab.diff_copies("a.py", "").expect(2, &["`text` has no type hint", "an example to its docstring"]);
}

#[test]
fn javascript_takes_types_from_its_tests_too() {
    let lab = Lab::two_copies(&[
        ("package.json", "{}"),
        ("pad.js", "module.exports = function (text, options) { return options.wide ? ` ${text}` : text; };"),
        (
            "test/pad.js",
            "const pad = require('../pad');\n[['a', { wide: true }]].forEach(([text, options]) => pad(text, options));",
        ),
    ]);
    lab.edit("new/pad.js", "` $", "`  $").diff_copies("pad.js", "--substrates native").expect(1, &["wide=true"]);
}

#[test]
fn inputs_near_the_examples_get_past_a_parser() {
    let source = "import re\ndef minor(version: str) -> int:\n    '''\n    >>> minor('release-1.25.3')\n    '''\n    \
                  return int(re.fullmatch(r'release-\\d+\\.(\\d+)\\.\\d+', version)[1])\n";
    let lab = Lab::two_copies(&[("a.py", source)]);
    lab.edit("new/a.py", "(\\d+)", "(\\d\\d)");
    lab.nxlab("diff old/a.py new/a.py --inputs 2000 --substrates native").expect(1, &["minor(\"release-"]);
}

#[test]
fn dates_callbacks_and_a_part_of_a_union_can_be_drawn() {
    for (head, right, wrong, words) in [
        ("day: datetime.date", "day.month", "day.day", "date(day="),
        ("xs: list[int], keep: Callable[[int], bool]", "[*filter(keep, xs)]", "xs", "is_odd"),
        ("name: str | pathlib.Path", "name", "name.strip()", "only a part of its type"),
    ] {
        let source = |body| {
            format!("import datetime, pathlib\nfrom typing import Callable\ndef f({head}):\n    return {body}\n")
        };
        let lab = Lab::new();
        lab.write("a.py", source(right)).write("b.py", source(wrong));
        lab.nxlab(&format!("diff a.py b.py {QUICKLY}")).expect(1, &[words]);
    }
}
