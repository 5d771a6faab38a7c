//! Signatures as people write them.

use super::{compare, rewritten};

#[test]
fn keyword_only_and_variadic_parameters_are_passed() {
    let order = "def order(xs: list[int], *, down=False):\n    return sorted(xs, reverse=down)\n";
    rewritten(order, "reverse=down", "").differ(&["order([0,1], down=true)"]);
    rewritten(order, ", *, down=False):\n", "):\n    down = False\n").differ(&["unexpected keyword argument 'down'"]);
    rewritten("def total(first: int, *rest: int):\n    return first + sum(rest)\n", "sum(rest)", "0")
        .differ(&["total(0, *[1])"]);
    let options = "def f(x: int, **options: int):\n    return x + options.get('step', 0)\n";
    rewritten(options, "options.get('step', 0)", "0").differ(&["f(0, **{\"step\":1})"]);
}

#[test]
fn keywords_are_matched_by_name() {
    let gap = "def gap(*, a: int, b: int) -> int:\n    return a - b\n";
    let swapped = gap.replace("a: int, b: int", "b: int, a: int");
    compare(&[gap, &swapped.replace("a - b", "b - a")]).differ(&["gap(a=0, b=1)"]);
    compare(&[gap, &swapped, "const gap = (b, a) => a - b;", "const gap = ({ b, a } = {}) => a - b;"]).agree();
    compare(&[gap, "fn gap(b: i64, a: i64) -> i64 { a - b }"]).agree();
}

#[test]
fn some_calls_leave_out_what_has_a_default() {
    let join = "def join(words: list[str], sep=' ', end: str = ''):\n    return sep.join(words) + end\n";
    rewritten(join, "sep=' '", "sep='-'").differ(&["join([\"\",\"\"])"]);
    compare(&[join, "const join = (words, sep = ' ', end = '') => words.join(sep) + end;"]).agree();
    compare(&[join, "const join = (words, sep = ',', end = '') => words.join(sep) + end;"]).differ(&["\",\""]);
    rewritten(join, ", end: str = ''):\n", "):\n    end = ''\n").differ(&["raises TypeError"]);
    rewritten(join, "sep=' ',", "sep=' ', *,").differ(&["raises TypeError"]);
    let files = rewritten(join, "end: str = ''", "end: str = '.'");
    files.diff(&["--input", r#"[["a", "b"], {"$default": true}, "!"]"#]).expect(0, &[]);
    files.diff(&["--input", r#"[["a", "b"], "+"]"#]).expect(1, &["\"a+b.\""]);
}

#[test]
fn hints_are_read_as_people_write_them() {
    let head = "from typing import *\nimport collections\nId = NewType('Id', int)\nT = TypeVar('T')\nS = TypeVar('S', bound=str)\n";
    for (hint, faulty_if, call) in [
        ("Literal['up', \"it's\", -1]", "x == -1", "f(-1)"),
        ("Id", "x > 4", "f(5)"),
        ("Annotated[int, 'a note']", "x > 4", "f(5)"),
        ("'list[T]'", "x", "f([0])"),
        ("Sequence[S]", "x", "f([\"\"])"),
        ("list", "any(type(it) is str for it in x)", "f([\"\"])"),
        ("dict", "x", "f({"),
        ("int | float", "type(x) is float", "f(0.0)"),
        ("Optional[Union[str, bytes]]", "x == b''", "f(b\"\")"),
        ("list[int] | tuple[int, ...]", "x == ()", "f(())"),
        ("tuple[int, ...]", "type(x) is tuple and len(x) > 12", "f([0,0,0,0,0,0,0,0,0,0,0,0,0])"),
        ("Iterator[int]", "next(x, 0)", "f([1])"),
        ("collections.deque[int]", "x.maxlen is None and x", "f([0])"),
    ] {
        let source = format!("{head}def f(x: {hint}):\n    return 0\n");
        let files = rewritten(&source, "return 0", &format!("return 1 if {faulty_if} else 0"));
        files.diff(&["--substrates", "native"]).expect(1, &[call]);
    }
    let generic = "def first[T: str](xs: list[T]) -> T | None:\n    return xs[0] if xs else None\n";
    rewritten(generic, "xs[0]", "xs[0].strip()").differ(&["first([\" \"])"]);
}

#[test]
fn jsdoc_gives_types() {
    let source = "/**\n * @typedef {Object} Item\n * @property {string} name\n * @property {number} [count]\n */\n\n\
                  /**\n * @param {Array.<Item>} items - The items.\n * @param {?number} floor\n * @param {...boolean} flags\n \
                  * @returns {number}\n */\n\
                  export function total(items, floor, ...flags) {\n\
                  return items.reduce((sum, it) => sum + (it.count ?? 1), floor ?? 0) + flags.length; }";
    rewritten(source, "it.count ?? 1", "it.count === undefined ? 1 : it.count").agree();
    rewritten(source, "it.count ?? 1", "it.count || 1").differ(&["total([Item(count=0,name=\"\")], null)"]);
    rewritten(source, "flags.length", "0").differ(&["total([], null, *[false])"]);
}

#[test]
fn an_argument_that_may_be_undefined_is_left_out_and_never_null() {
    let source = "/** @param {number | undefined} n @param {{by: string | undefined}} it */\n\
                  const f = (n, it) => [n === undefined, it.by === undefined];";
    rewritten(source, "===", "==").agree();
    rewritten(source, "n === undefined", "false").differ(&["f(it="]);
    rewritten(source, "it.by === undefined", "false").differ(&["Object()"]);
}

#[test]
fn a_function_that_needs_other_arguments_is_refused_with_both_lists() {
    let source = "def f(width: int, height: int):\n    return width\n";
    rewritten(source, ", height: int", "")
        .diff(&[])
        .expect(2, &["takes (width), but it is called with (width, height)"]);
    compare(&["fn f(width: i64) -> i64 { width }", source]).diff(&[]).expect(2, &["b.py: `f` takes (width, height)"]);
}

#[test]
fn rust_takes_its_own_types() {
    let source = "use std::time::Duration;
        struct Millis(u32);
        fn wait<T: AsRef<str>>(names: &[&str], unit: T, pair: [u8; 2], each: Option<&Millis>) -> Result<Duration, String> {
            let each = each.ok_or(\"no time\")?.0 as u64 + pair[1] as u64;
            Ok(Duration::from_millis(each * names.len() as u64 + unit.as_ref().len() as u64))
        }";
    rewritten(source, "from_millis(", "from_millis(0 + ").agree();
    rewritten(source, "pair[1]", "pair[0]").differ(&["wait([\"\"], \"\", [0,1], 0)", "Duration(nanos=1000000,secs=0)"]);
}

#[test]
fn rust_is_called_or_its_type_is_named() {
    let borrowing = "fn f(xs: &mut [i32]) -> Option<&mut i32> { xs.first_mut() }";
    rewritten(borrowing, "first_mut", "last_mut").differ(&["f([0,1])"]);
    rewritten("fn f<T: From<f32>>(x: T, y: T) -> T { x }", "{ x }", "{ y }").differ(&["f(0.0, 1.0)"]);
    for (source, of) in [
        ("fn f(x: Option<&mut i32>) -> bool { x.is_some() }", "`&mut i32`"),
        ("fn f<'a, T>(x: &'a T) -> usize where &'a T: IntoIterator { x.into_iter().count() }", "`T`"),
    ] {
        compare(&[source, source]).diff(&[]).expect(2, &["can't draw the type", of]);
    }
}

#[test]
fn work_for_a_thread_is_done_on_every_call() {
    let source = "import asyncio\nasync def f(n: int) -> int:\n    return await asyncio.to_thread(abs, n)\n";
    let files = compare(&[source, "def f(n):\n    return abs(n)\n"]);
    let said = files.lab.nxlab("diff a.py b.py --inputs 2000 --substrates native").expect(0, &[]).stdout;
    assert!(!said.contains("Not compared"), "{said}");
}

#[test]
fn iterators_are_drained_within_a_bound() {
    let list = "from typing import Iterable\ndef f(n: int) -> Iterable[int]:\n    return list(range(n % 50))\n";
    compare(&[
        list,
        &list.replace("list(range(n % 50))", "range(n % 50)"),
        &list.replace("return list", "yield from "),
        "function* f(n) { for (let k = 0; k < ((n % 50) + 50) % 50; k++) yield k; }",
        "fn f(n: i64) -> impl Iterator<Item = i64> { 0..n.rem_euclid(50) }",
    ])
    .agree();
    rewritten(&list.replace("Iterable[", "list["), "return list", "return iter")
        .differ(&["of type iterator, not list<int>"]);
    let endless = "import itertools\ndef f(n: int):\n    return itertools.count(n)\n";
    compare(&[endless, endless]).diff(&[]).expect(0, &["only for its first 1000 items"]);
    rewritten(endless, "count(n)", "count(n, 2)").differ(&["f(0)"]);
    rewritten(list, "list(range(n % 50))", "range(5000)")
        .lab
        .write("a.py", list.replace("n % 50", "5000"))
        .nxlab("diff a.py b.py --inputs 5")
        .expect(0, &["first 1000 items"]);
}

#[test]
fn coroutines_and_promises_are_awaited() {
    let plain = "def f(n: int) -> int:\n    return n + 1\n";
    let promised = "async function f(n) { await new Promise((done) => setTimeout(done, 5000)); return (await n) + 1; }";
    compare(&[plain, &format!("async {plain}"), promised, "async fn f(n: i64) -> i64 { n + 1 }"]).agree();
    compare(&[plain, &promised.replace("+ 1", "+ 2")]).differ(&["f(0)"]);
    let with_asyncio = "import asyncio\nasync def next_of(n):\n    await asyncio.sleep(0.5)\n    return n + 1\n\
                        async def both(n):\n    return min(await asyncio.gather(next_of(n), asyncio.to_thread(abs, n * n + 2)))\n\
                        def f(n: int) -> int:\n    return asyncio.run(both(n))\n";
    let awaiting = with_asyncio.replace("def f(", "async def f(").replace("asyncio.run(", "await (");
    let said = compare(&[plain, with_asyncio, &awaiting]).diff(&[]).expect(0, &[]).stdout;
    assert!(!said.contains("Not compared"), "{said}");
}

#[test]
fn undefined_is_none() {
    compare(&["def f(xs: list[int]) -> int | None:\n    return xs[0] if xs else None\n", "const f = (xs) => xs[0];"])
        .agree();
}

#[test]
fn a_signature_on_the_command_line_gives_the_types() {
    let files =
        compare(&["def pad(n, s):\n    return s.rjust(n % 5)\n", "const pad = (n, s) => s.padStart(Math.abs(n % 5));"]);
    files.diff(&[]).expect(2, &["can't be told", "--signature"]);
    let replay = "--signature '(n: int, s: str) -> str' --input '[-1,\"\"]'";
    files.diff(&["--signature", "(n: int, s: str) -> str"]).expect(1, &["pad(-1, \"\")", replay]);
    files.diff(&["--signature", "(n: int, s: Thing)"]).expect(2, &["--signature", "`Thing`"]);
    files.diff(&["--signature", "n: int"]).expect(2, &["not a Python signature"]);
}
