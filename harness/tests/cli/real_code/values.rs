//! Values of every type are drawn, compared, shrunk and shown, and cross between the languages.

use serde_json::json;

use super::{compare, rewritten};

const PYTHON_SHAPES: &str = "
from dataclasses import dataclass
from enum import Enum
class Unit(Enum):
    METRE = 1
    FOOT = 2
@dataclass
class Length:
    whole_part: int
    unit: Unit
def longer(length: Length) -> Length:
    return Length(length.whole_part + (length.unit is Unit.FOOT), length.unit)
";
const RUST_SHAPES: &str = "
#[derive(PartialEq, Clone, Copy)] enum Unit { Foot, Metre }
struct Len { unit: Unit, whole_part: i64 }
fn longer(length: &Len) -> Len { Len { whole_part: length.whole_part + (length.unit == Unit::Foot) as i64, ..*length } }";
const JAVASCRIPT_SHAPES: &str = "
/** @typedef {{wholePart: number, unit: 'metre' | 'foot'}} Length */
/** @param {Length} length @returns {Length} */
const longer = (length) => ({ ...length, wholePart: length.wholePart + (length.unit === 'foot') });";
const TYPED_DICT_SHAPES: &str = "
from typing import Literal, TypedDict
class Length(TypedDict):
    whole_part: int
    unit: Literal['metre', 'foot']
def longer(length: Length) -> Length:
    return {**length, 'whole_part': length['whole_part'] + (length['unit'] == 'foot')}
";

#[test]
fn records_and_enums_cross_between_the_languages() {
    compare(&[PYTHON_SHAPES, RUST_SHAPES, JAVASCRIPT_SHAPES, TYPED_DICT_SHAPES]).agree();
    compare(&[PYTHON_SHAPES, JAVASCRIPT_SHAPES]).agree();
    compare(&[TYPED_DICT_SHAPES, JAVASCRIPT_SHAPES]).agree();
    let faulty = JAVASCRIPT_SHAPES.replace("=== 'foot'", "=== 'feet'");
    compare(&[RUST_SHAPES, PYTHON_SHAPES, &faulty]).differ(&["longer(Len(unit=Foot,whole_part=0))"]);
}

#[test]
fn a_dict_is_no_dataclass_and_a_string_no_member() {
    let result = "Length(length.whole_part + (length.unit is Unit.FOOT), length.unit)";
    rewritten(PYTHON_SHAPES, result, &format!("vars({result})")).differ(&["of type map"]);
    rewritten(PYTHON_SHAPES, ", length.unit)", ", length.unit.name)").differ(&["unit=\"FOOT\""]);
}

#[test]
fn names_are_exact_within_one_language() {
    let python = "from typing import TypedDict\nclass User(TypedDict):\n    user_id: int\n";
    let returning = format!("{python}def f(n: int) -> User:\n    return {{'user_id': n}}\n");
    rewritten(&returning, "user_id", "userId").differ(&["userId"]);
    rewritten(&returning, "'user_id'", "'userId'").differ(&["userId"]);
    let taking = format!("{python}def f(user: User):\n    return user['user_id']\n");
    rewritten(&taking, "user_id", "userId").differ(&["KeyError"]);
    let javascript = "/** @param {number} n @returns {{user_id: number}} */\nconst f = (n) => ({ user_id: n });";
    rewritten(javascript, "user_id", "userId").differ(&["userId"]);
    rewritten(PYTHON_SHAPES, "FOOT", "Foot").differ(&["unit=FOOT"]);
}

#[test]
fn the_fields_of_a_named_tuple_have_an_order() {
    let source = "from typing import NamedTuple\nclass P(NamedTuple):\n    x: int\n    y: int\n\
                  def f(p: P) -> P:\n    return P(x=p.y, y=p.x)\n";
    rewritten(source, "x: int\n    y: int", "y: int\n    x: int").differ(&["f(P("]);
    compare(&[source, "fn f(p: (i64, i64)) -> (i64, i64) { (p.1, p.0) }"]).agree();
}

#[test]
fn some_records_leave_out_a_field_that_has_a_default() {
    let source = "from dataclasses import dataclass, field\n@dataclass\nclass Job:\n    \
                  size: int = field(repr=False)\n    tries: int = 3\ndef f(job: Job) -> int:\n    return job.tries\n";
    rewritten(source, "= 3", "= 4").differ(&["f(Job(size=0))"]);
    compare(&[source, source]).agree();
    compare(&[source, "const f = (job) => job.tries;"]).agree();
    compare(&[source, "def f(job):\n    return job.tries\n"]).agree();
}

#[test]
fn a_script_gets_its_keys_in_any_order() {
    let source = "def f(d: dict[str, int], **more: int):\n    return list(d), list(more)\n";
    let files = rewritten(source, "list(d)", "sorted(d)");
    files.differ(&[r#"f({"a":0,"":0})"#]);
    files.diff(&["--input", r#"[{"b": 1, "a": 2}, {}]"#]).expect(1, &[r#"["b","a"]"#]);
    files.diff(&["--input", r#"[{"a": 2, "b": 1}, {}]"#]).expect(0, &[]);
    rewritten(source, "list(more)", "sorted(more)").differ(&["option_b"]);
    let plain = "def f(d: dict[str, int]) -> list[str]:\n    return list(d)\n";
    rewritten(plain, "list(d)", "sorted(d)").differ(&[r#"f({"a":0,"":0})"#]);
    let rust = "fn f(d: std::collections::BTreeMap<String, i64>) -> Vec<String> { d.into_keys().collect() }";
    compare(&[plain, rust]).agree();
}

#[test]
fn long_answers_are_shown_where_they_differ() {
    let source = "def f(n: int):\n    return [0] * 3000 + ['old']\n";
    rewritten(source, "old", "new").differ(&["a.py  …", "0,\"old\"]", "0,\"new\"]"]);
}

#[test]
fn integers_have_any_size() {
    let exact = "import math\ndef f(n: int) -> int:\n    return math.factorial(n % 30)\n";
    rewritten(exact, "math.factorial(n % 30)", "int(float(math.factorial(n % 30)))").differ(&["f(-1)"]);
    compare(&[
        exact,
        "fn f(n: i64) -> u128 { (1..=n.rem_euclid(30) as u128).product() }",
        "function f(n) { let all = 1n; for (let k = ((n % 30) + 30) % 30; k > 1; k--) all *= BigInt(k); return all; }",
    ])
    .agree();
    let big = "/** @param {bigint} n */\nconst f = (n) => n + 1n;";
    let finding = rewritten(big, "n + 1n", "(n > 2n ** 64n ? n : n + 1n)").first_finding(&[]);
    assert_eq!(finding["input"], json!([{"$int": "18446744073709551617"}]));
}

#[test]
fn sets_maps_and_bytes_cross_and_shrink() {
    let rust = "use std::collections::*;
        fn f(keys: &HashSet<u8>, data: &[u8], old: HashMap<i32, bool>) -> BTreeMap<u8, usize> {
            keys.iter().map(|&key| (key, data.iter().filter(|&&byte| byte == key).count() + old.len())).collect()
        }";
    let python = "def f(keys: frozenset[int], data: bytes, old: dict[int, bool]) -> dict[int, int]:\n    \
                  return {key: data.count(bytes([key])) + len(old) for key in keys}\n";
    let javascript = "function f(keys, data, old) {
        return new Map([...keys].map((key) => [key, data.filter((byte) => byte === key).length + old.size])); }";
    compare(&[rust, python, javascript]).agree();
    rewritten(python, "len(old)", "sum(old.values())").differ(&["f({0}, b\"\", {0:false})", "{0:1}"]);
    rewritten(python, "for key in keys}", "for key in keys if 255 not in data}").differ(&["f({0}, b\"\\xff\", {})"]);
}

#[test]
fn any_holds_plain_data_and_tells_its_kinds_apart() {
    let same = "from typing import Any\ndef f(x: Any):\n    return x\n";
    rewritten(same, "return x", "import copy; return copy.deepcopy(x)").agree();
    for (kind, into, call) in [
        ("tuple", "list(x)", "f(())"),
        ("set", "list(x)", "f(set())"),
        ("bytes", "x.decode('latin-1')", "f(b\"\")"),
        ("bool", "int(x)", "f(false)"),
        ("complex", "x.real", "f(complex(0.0,0.0))"),
    ] {
        rewritten(same, "return x", &format!("return {into} if type(x) is {kind} else x")).differ(&[call]);
    }
}

#[test]
fn a_tolerance_reaches_into_sets_records_and_keys() {
    let source = "import dataclasses\n@dataclasses.dataclass\nclass R:\n    thirds: set\n\
                  def f(xs: list[float]):\n    return {7.0 / 3: R({(abs(x) // 1 / 3,) for x in xs})}\n";
    let files = rewritten(source, "/ 3", "* (1 / 3)");
    files.diff(&[]).expect(1, &["last digits"]);
    files.diff(&["--tolerance", "1e-9"]).expect(0, &[]);
}

#[test]
fn enums_with_data_and_types_that_hold_themselves_are_drawn() {
    let tree = "enum Tree { Leaf(i16), Fork { left: Box<Tree>, right: Box<Tree> } }
        fn mirror(tree: Tree) -> Tree {
            match tree { Tree::Fork { left, right } => Tree::Fork { left: mirror(*right).into(), right: mirror(*left).into() }, leaf => leaf }
        }";
    rewritten(tree, "leaf => leaf", "Tree::Leaf(n) => Tree::Leaf(n)").agree();
    rewritten(tree, "mirror(*left).into()", "left").differ(&["mirror(Fork(left=Fork("]);
    let list = "from __future__ import annotations\nfrom typing import NamedTuple\n\
                class Node(NamedTuple):\n    head: int\n    tail: Node | None\n\
                def size(node: Node | None) -> int:\n    return 1 + size(node.tail) if node else 0\n";
    rewritten(list, "size(node.tail)", "bool(node.tail)").differ(&["tail=Node(head=0,tail=Node(head=0,tail=null))"]);
}

#[test]
fn objects_are_compared_by_their_state() {
    let source = "import datetime, fractions\nclass Box:\n    def __init__(self, x):\n        self.x = x\n\
                  def f(n: int):\n    return Box([fractions.Fraction(n, 2), datetime.timedelta(0, n)])\n";
    rewritten(source, "(n, 2)", "(2 * n, 4)").agree();
    rewritten(source, "(0, n)", "(0, abs(n))").differ(&["f(-1)", "timedelta(seconds=1)"]);
    rewritten("import re\ndef f(n: int):\n    return re.match('(a)b', 'ab')\n", "(a)b", "a(b)").differ(&["groups"]);
}

#[test]
fn a_value_that_contains_itself_or_is_too_deep_is_refused() {
    for (source, reason) in [
        ("def f(n: int):\n    xs = [n]\n    xs.append(xs)\n    return xs\n", "contains itself"),
        ("/** @param {number} n */\nfunction f(n) { const it = { n }; it.it = it; return it; }", "contains itself"),
        ("def f(n: int):\n    for _ in range(101):\n        n = [n]\n    return n\n", "nested more than 100 deep"),
        (
            "class C { #n; shown = 1; constructor(n) { this.#n = n; } }\nconst f = (n = 0) => new C(n);",
            "private fields",
        ),
        ("def f(n: int):\n    return lambda: n\n", "holds a function"),
    ] {
        compare(&[source, source]).diff(&[]).expect(3, &["inconclusive", reason]);
    }
    let same = compare(&["def f(x: object):\n    return x\n"]);
    let nested = |depth| format!("[{}{}]", "[".repeat(depth), "]".repeat(depth));
    same.diff(&["--input", &nested(33)]).expect(0, &[]);
    same.diff(&["--input", &nested(34)]).expect(2, &["nested more than 32 deep"]);
    same.diff(&["--input", r#"[{"$set": [[1]]}]"#]).expect(2, &["can't be a key"]);
}

#[test]
fn a_language_that_cannot_hold_a_type_says_so() {
    let rust = "fn f(rows: std::collections::BTreeSet<Vec<i64>>) -> usize { rows.len() }";
    compare(&[rust, "def f(rows):\n    return len(rows)\n"])
        .diff(&[])
        .expect(2, &["Python can't hold the type set<list<int>>"]);
    let complex = compare(&["def f(z: complex):\n    return 1\n", "const f = (z) => 1;"]);
    complex.diff(&[]).expect(2, &["JavaScript can't hold the type complex"]);
}

#[test]
fn coverage_steers_through_records_enums_and_bytes() {
    let source = "#[derive(PartialEq)] enum Kind { Plain, Odd }
        struct Packet { kind: Kind, code: u32, tags: std::collections::BTreeSet<u16> }
        fn f(packet: Packet) -> bool { packet.kind == Kind::Odd && packet.code == 0x5EED_1234 && packet.tags.is_empty() }";
    let files = rewritten(source, "packet.tags.is_empty()", "false");
    let found = files.lab.nxlab("fuzz a.rs b.rs --stop-at-first --corpus kept --json").expect(1, &[]).json();
    assert_eq!(found["findings"][0]["input"], json!([{"kind": "Odd", "code": 0x5EED_1234, "tags": []}]));
}
