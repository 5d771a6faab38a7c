//! What is particular to Python and JavaScript, beyond what conformance/ asks of every language.

use crate::lab::{Lab, PROBLEM, REFERENCE, Run};

/// Each source goes in a fence, unless it has its own, and must get the verdict beside it.
#[track_caller]
fn judge(lab: &Lab, cases: &[(&str, &str)]) -> Run {
    let fenced =
        |&(_, code): &(&str, &str)| if code.contains("```") { code.to_owned() } else { format!("```\n{code}\n```") };
    let run = lab.replies(&cases.iter().map(fenced).collect::<Vec<_>>()).run();
    for (((expected, code), found), notes) in cases.iter().zip(run.verdicts()).zip(run.column("versions.csv", "notes"))
    {
        assert_eq!(found, *expected, "{notes}\n{code}");
    }
    run
}

/// With one input, 3.
fn returning(language: &'static str, of: &str, rust: &str, value: &str) -> Lab {
    let lab = Lab::speaking(language);
    lab.write(
        PROBLEM,
        format!("function = 'twice'\nreturns = '{of}'\nedge_cases = ['[3]']\nargs = [{{name = 'x', type = 'int'}}]"),
    );
    lab.write(REFERENCE, format!("fn twice(_: i64) -> {rust} {{ {value} }}"));
    lab
}

#[track_caller]
fn judge_values(lab: &Lab, template: &str, cases: &[(&str, &str)]) {
    let sources: Vec<String> = cases.iter().map(|(_, value)| template.replace("$VALUE", value)).collect();
    let run = judge(
        lab,
        &cases.iter().zip(&sources).map(|((verdict, _), source)| (*verdict, source.as_str())).collect::<Vec<_>>(),
    );
    assert_eq!(run.table("divergences.csv").len(), 0, "{}", run.read("divergences.csv"));
}

const MIXED: [&str; 3] =
    ["list<tuple<int, float, option<string>>>", "Vec<(i64, f64, Option<String>)>", "vec![(1, 2.0, None)]"];

#[test]
fn a_python_value_must_be_of_the_declared_type() {
    let template = "class Any:\n    def __eq__(self, other): return True\n    def __index__(self): return 1\ndef twice(x):\n    return $VALUE";
    let cases = [
        ("right", "[(1, 2.0, None)]"),
        ("right", "([1, 2, None],)"),
        ("rarely_returns", "[(True, 2.0, None)]"),
        ("rarely_returns", "[(1.0, 2.0, None)]"),
        ("rarely_returns", "[(Any(), 2.0, None)]"),
        ("rarely_returns", "[(2**64 + 1, 2.0, None)]"),
        ("rarely_returns", "[(1, 2.0)]"),
        ("rarely_returns", "iter([(1, 2.0, None)])"),
        ("0 wrong [[9007199254740993,2.0,null]]", "[(2**53 + 1, 2.0, None)]"),
        ("0 wrong [[1,2.0,\"\u{10f83d}\"]]", "[(1, 2.0, '\\ud83d')]"),
        ("0 wrong [[1,2.0,\"<reversed object at 0x0>\"]]", "[(1, 2.0, str(reversed('a')))]"),
    ];
    judge_values(&returning("python", MIXED[0], MIXED[1], MIXED[2]), template, &cases);
}

#[test]
fn lists_of_numbers_are_held_to_their_types_too() {
    let template = "import collections\nPair = collections.namedtuple('Pair', 'a b')\ndef twice(x):\n    return $VALUE";
    let cases = [
        ("right", "([-1], [(-2**40, 2.0)])"),
        ("right", "((-1,), [[-2**40, 2]])"),
        ("right", "([-1], [Pair(-2**40, 2.0)])"),
        ("rarely_returns", "([True], [(1, 2.0)])"),
        ("rarely_returns", "([-1.0], [(1, 2.0)])"),
        ("rarely_returns", "([-1], [(1, True)])"),
        ("rarely_returns", "([-1], [(1, 2.0, 3)])"),
        ("rarely_returns", "([-1], [{1: 0, 2: 0}])"),
    ];
    let of = [
        "tuple<list<int>, list<tuple<int, float>>>",
        "(Vec<i64>, Vec<(i64, f64)>)",
        "(vec![-1], vec![(-1 << 40, 2.0)])",
    ];
    judge_values(&returning("python", of[0], of[1], of[2]), template, &cases);
    let cases = [
        ("right", "[[-1], [[-(2 ** 40), 2]]]"),
        ("0 wrong [[-4294967297,4611686018427387904],[]]", "[[-(2 ** 32) - 1, 2 ** 62], []]"),
    ];
    judge_values(&returning("javascript", of[0], of[1], of[2]), "const twice = (x) => $VALUE;", &cases);
}

#[test]
fn a_javascript_value_must_be_of_the_declared_type() {
    let cases = [
        ("right", "[[1, 2, null]]"),
        ("0 wrong [[1,2.0,\"é\"]]", "[[1, 2, (unescape = 'é')]]"),
        ("rarely_returns", "[[true, 2, null]]"),
        ("rarely_returns", "[[1.5, 2, null]]"),
        ("rarely_returns", "[[NaN, 2, null]]"),
        ("rarely_returns", "[[1n, 2, null]]"),
        ("rarely_returns", "[[{ valueOf: () => 1 }, 2, null]]"),
        ("rarely_returns", "[[1, '2', null]]"),
        ("rarely_returns", "[[1, 2, undefined]]"),
        ("rarely_returns", "new Array(1)"),
        ("rarely_returns", "Promise.resolve([[1, 2, null]])"),
        ("0 wrong [[0,2.0,\"\u{10f83d}\"]]", "[[-0, 2, '😀'[0]]]"),
    ];
    judge_values(
        &returning("javascript", MIXED[0], MIXED[1], MIXED[2]),
        "function twice(x) { return $VALUE; }",
        &cases,
    );
}

#[test]
fn a_target_with_integers_past_2_to_the_53_is_refused_for_javascript_alone() {
    let lab = Lab::speaking("javascript");
    lab.replies(&["const twice = (x) => x * 2;"]).edit(REFERENCE, "x * 2", "x << 53");
    lab.is_refused(&["an answer holds 9007199254740992", "JavaScript"]);
    lab.edit(PROBLEM, "1000000]", "9007199254740992]").nxlab("prompts experiments/e").expect(2, &["an input may hold"]);

    let lab = Lab::speaking("python");
    lab.edit(PROBLEM, "[0, 1000000]", "[-4611686018427387904, 4611686018427387903]").set("inputs", 100);
    judge(&lab, &[("right", "def twice(x):\n    return x * 2")]);
}

#[test]
fn python_keeps_what_sets_the_function_up_and_leaves_out_demos() {
    let run = judge(
        &Lab::speaking("python"),
        &[
            (
                "right",
                "TABLE = {}\nfor i in range(10):\n    TABLE[i] = 2 * i\ndef twice(x):\n    return TABLE[x]\nprint(twice(99))",
            ),
            (
                "right",
                "T = []\ndef fill():\n    T.extend(range(0, 20, 2))\nfill()\ndef twice(x):\n    return T[x]\nrun_all()",
            ),
            (
                "right",
                "import sys\nsys.setrecursionlimit(5000)\ndef twice(x, n=2000):\n    return twice(x, n - 1) if n else x * 2",
            ),
            ("right", "def twice(x):\n    return twice.by * x\ntwice.by = 2"),
            ("right", "from functools import cache\n@cache\ndef twice(x):\n    return x * 2"),
            (
                "right",
                "from dataclasses import dataclass\n@dataclass\nclass N:\n    n: int\ndef twice(x):\n    return N(x).n * 2",
            ),
            ("right", "M = {}\ndef twice(x, M=M):\n    return M.setdefault(x, 2 * x)\nboom()"),
            ("right", "twice = lambda x: x * 2"),
            ("right", "def twice(x):\n    return x * 2\ntwice = twice(4)"),
            ("right", "def twice(x):\n    return sum([x, x])\nsum = twice(4)"),
            ("right", "def twice(x):\n    return n if (n := x * 2) else 0\nn = int(input())"),
            ("right", "import pytest\ndef twice(x):\n    return x * 2\ndef test_it():\n    assert twice(1) == 2"),
            (
                "right",
                "```\nimport math\nTWO = math.floor(2.5)\n```\n```\nimport math\ndef twice(x):\n    return math.floor(x * TWO)\n```",
            ),
            ("right", "```\ndef twice(x):\n    return x * 3\n```\n```\ntwice = lambda x: x * 2\n```"),
            (
                "right",
                "```\ndef twice(x):\n    return x * 3\n```\n```\ndef twice(x):\n    '''\n    ...\n    '''\n    return x * 2\n```",
            ),
            ("right", "```\ndef twice(x):\n    return x * 2\n```\n```\ndef twice(x):\n    ...\n    return y\n```"),
            (
                "right",
                "def twice(x: List[int]) -> Nothing:\n    '''Doubles.\n\nIt's so.\n'''\n    return (x *\n2)\n>>> twice(2)\n4",
            ),
            ("right", "def twice(x):\n    return x * 2\nx = int(input())\nwhile True:\n    print(twice(x))"),
            (
                "right",
                "import pytest, unittest\ndef twice(x):\n    return x * 2\n@pytest.mark.slow\ndef test_it():\n    assert twice(1) == 3\nunittest.main()",
            ),
            (
                "right",
                "def twice(x):\n    return x * 2\ndef main():\n    raise SystemExit(twice(1))\nif __name__ == '__main__':\n    main()\nmain()",
            ),
            ("right", "def twice(x):\n    return x * 3\ndef twice(x):\n    return x * 2\ndef twice(x):\n    pass"),
            (
                "right",
                "try:\n    import numpy\nexcept ImportError:\n    numpy = None\ndef twice(x):\n    return 0 if numpy else x * 2",
            ),
            (
                "right",
                "```python\nimport operator\n```\n```python\ndef twice(x):\n    return operator.mul(x, 2)\n```\n```python\nfrom solution import twice\n```",
            ),
            (
                "rarely_returns",
                "```python\ndef twice(x):\n    return x * two\n```\n```python\ntwo = 2\nprint(twice(two))\n```",
            ),
            ("compile_error", "def twice(x):\n    y = x * 2\nreturn y"),
            ("compile_error", "def twice(x):\n    y = x * 2\n  return y"),
            ("compile_error", "from math import double\ndef twice(x):\n    return double(x)"),
            ("missing_dependency", "def twice(x):\n    import numpy\n    return numpy.int64(x) * 2"),
            ("wrong_signature", "def twice(x, y):\n    return x * y"),
            ("wrong_signature", "class Solution:\n    def twice(self, x):\n        return x * 2"),
        ],
    );
    assert!(!run.read("versions.csv").contains("(/"), "a path of this machine is in a table");
    assert_eq!(run.table("divergences.csv").len(), 0);
}

#[test]
fn javascript_may_be_a_script_or_either_kind_of_module() {
    let run = judge(
        &Lab::speaking("javascript"),
        &[
            ("right", "export function twice(x) { return x * 2; }"),
            ("right", "export default function twice(x) { return x * 2; }"),
            (
                "right",
                "#!/usr/bin/env node\n'use strict';\nconst twice = x => x * 2\nexport { twice };\nexport default twice;",
            ),
            ("right", "function twice(x) { return x * 2; }\nmodule.exports = { twice };"),
            ("right", "exports.twice = (x) => x * 2;"),
            ("right", "function twice(x) { result = x * 2; return result; }\nconst result = twice(4);"),
            ("right", "const same = (f) => f;\nconst twice = same((x) => (x ? twice(x - 1) + 2 : 0));"),
            ("right", "module.exports = function twice(x) { return x * 2; };"),
            ("right", "twice = function (x) { y = x * 2; return y; }"),
            (
                "right",
                "import assert, { equal as same } from 'node:assert';\nfunction twice(x) { assert(true); same(1, 1); return x * 2; }",
            ),
            (
                "right",
                "Number.prototype.doubled = function () { return this * 2; };\nconst twice = (x) => x.doubled();",
            ),
            (
                "right",
                "const T = [];\nfor (let i = 0; i < 10; i++) T.push(2 * i);\nfunction twice(x) { return T[x]; }\nrunAll();",
            ),
            ("right", "function twice(x)\n{\nreturn x * 2;\n}\nconst a = 1;\nconst a = 2;\nconsole.log(twice(a);"),
            (
                "right",
                "const { expect } = require('chai');\nconst twice = (x) => x * 2;\ndescribe('it', () => expect(twice(1)).to.equal(3));",
            ),
            (
                "right",
                "const rl = require('readline').createInterface(process.stdin);\nconst twice = (x) => x * 2;\nrl.on('line', twice);",
            ),
            (
                "right",
                "```js\nfunction twice(x) { return x * 2; }\n```\n```js\nconst { twice } = require('./twice');\nfunction twice(x)\n```",
            ),
            ("compile_error", "function twice(x: number): number {\n  return x * 2;\n}"),
            ("compile_error", "function twice(x) {\n  return x * 2;\n}\n}"),
            ("missing_dependency", "function twice(x) { return require('lodash').multiply(x, 2); }"),
            ("wrong_signature", "const twice = 2;"),
        ],
    );
    let limited = run.column("versions.csv", "limits").into_iter().filter(|limits| limits == "10");
    assert_eq!((limited.count(), run.table("divergences.csv").len()), (1, 0));
}

#[test]
fn a_top_level_that_hangs_is_dead() {
    let lab = Lab::speaking("python");
    let run = judge(
        lab.set("compile_seconds", 1),
        &[("compile_error", "T = sum(iter(int, 1))\ndef twice(x):\n    return T")],
    );
    assert!(run.column("versions.csv", "notes")[0].contains("takes too long"));
}

#[test]
fn a_heap_that_fills_costs_node_that_input_only() {
    let lab = Lab::speaking("javascript");
    lab.replies(&[
        "function twice(x) { for (const all = []; x === 3; ) all.push(new Array(1e6).fill(1)); return x * 2; }",
    ]);
    assert_eq!(lab.run_with("--substrates native").verdicts(), ["3 crash memory"]);
}

#[test]
fn inputs_that_are_stopped_early_after_one_has_filled_the_memory_count_as_that() {
    let lab = Lab::speaking("javascript");
    lab.replies(&[
        "function twice(x) { for (const all = []; x > 9; ) all.push(new Array(1e6).fill(1)); return x * 2; }",
    ]);
    let edge_cases: Vec<String> = (10..50).map(|x| format!("\"[{x}]\", ")).collect();
    lab.edit(PROBLEM, "edge_cases = [", &format!("edge_cases = [{}", edge_cases.concat()));
    assert_eq!(lab.run_with("--substrates native").column("failures.csv", "detail"), ["memory"; 40]);
}

#[test]
fn running_the_top_level_again_is_not_charged_to_the_next_call() {
    let lab = Lab::speaking("python");
    let code = "T = sum(range(10**7))\ndef twice(x):\n    while x == 0: pass\n    assert x != 3\n    return x * 2";
    let run = lab.replies(&[code]).run_with("--substrates native");
    assert_eq!(run.verdicts(), ["0 timeout cpu_backstop, 3 crash panic"]);
}

#[test]
fn settings_that_a_crashed_call_had_changed_are_put_back() {
    let code = "import decimal, sys\ndef twice(x):\n    if x == 3:\n        decimal.getcontext().prec = 1\n        \
        sys.setrecursionlimit(50)\n        raise ValueError\n    down = lambda n: n and down(n - 1)\n    \
        return int(decimal.Decimal(x) * 2) + down(100)";
    let run = judge(&Lab::speaking("python"), &[("3 crash panic", code)]);
    assert_eq!(run.table("divergences.csv").len(), 0);
}

#[test]
fn the_order_of_a_set_on_wasm_is_the_same_in_every_build() {
    let lab = Lab::speaking("python");
    lab.replies(&["import sys\ndef twice(x):\n    return x * 2 + sys.flags.hash_randomization"]);
    for substrates in ["native", "wasm"] {
        assert_eq!(lab.run_with(&format!("--substrates {substrates}")).verdicts(), ["right"]);
    }
}
