//! Raising is an answer.

use super::{compare, rewritten};

const PYTHON: &str = "def half(n: int) -> int:\n    if n % 2:\n        raise ValueError('odd')\n    return n // 2\n";
const JAVASCRIPT: &str = "function half(n) { if (n % 2) throw new RangeError('odd'); return n / 2; }";
const RUST: &str = "#[derive(Debug)] enum Fault { Odd, Other }
    fn half(n: i64) -> Result<i64, Fault> { if n % 2 != 0 { return Err(Fault::Odd); } Ok(n / 2) }";

#[test]
fn the_same_class_agrees_and_another_is_a_finding() {
    rewritten(PYTHON, "'odd'", "'not even'")
        .diff(&[])
        .expect(0, &["every file raised", "half(1) raises ValueError: odd"]);
    rewritten(PYTHON, "ValueError", "ValeuError").differ(&["half(1)", "raises ValueError: odd", "raises NameError"]);
    rewritten(RUST, "Err(Fault::Odd)", "Err(Fault::Other)").differ(&["raises Fault::Odd", "raises Fault::Other"]);
    rewritten(RUST, "return Err(Fault::Odd)", "panic!()").differ(&["half(1)", "crash"]);
    compare(&[PYTHON, JAVASCRIPT, &JAVASCRIPT.replace("Range", "Type")]).differ(&["RangeError", "TypeError"]);
}

#[test]
fn the_class_of_an_io_error_is_its_kind() {
    let source = "use std::io::{Error, ErrorKind::*};
        fn f(n: i64) -> std::io::Result<i64> { if n < 0 { Err(Error::new(InvalidInput, \"Negative\")) } else { Ok(n) } }";
    rewritten(source, "InvalidInput", "InvalidData").differ(&["io::Error::InvalidInput", "io::Error::InvalidData"]);
    rewritten(source, "new(InvalidInput, \"Negative\")", "from(InvalidInput)").agree();
}

#[test]
fn a_flag_makes_that_looser_or_stricter() {
    rewritten(PYTHON, "ValueError", "KeyError").diff(&["--exceptions", "any"]).expect(0, &[]);
    rewritten(PYTHON, "'odd'", "'not even'")
        .diff(&["--exceptions", "message"])
        .expect(1, &["--exceptions message --input"]);
}

#[test]
fn an_exception_a_throw_and_an_err_agree() {
    compare(&[PYTHON, JAVASCRIPT, RUST, &format!("async {JAVASCRIPT}")]).agree();
    compare(&[PYTHON, "const half = (n) => Math.floor(n / 2);"]).differ(&["half(1)"]);
}

#[test]
fn a_panic_against_an_exception_is_not_compared() {
    let files = compare(&[PYTHON, "fn half(n: i64) -> i64 { assert!(n % 2 == 0); n / 2 }"]);
    files.diff(&[]).expect(0, &["Not compared", "every file fails (panic), such as half(1)"]);
}

#[test]
fn raising_on_every_input_is_no_pass() {
    let always = "def f(n: int):\n    return undefined_name\n";
    compare(&[always, always]).diff(&[]).expect(3, &["no call returned", "NameError"]);
    compare(&[PYTHON, PYTHON]).diff(&["--input", "[1]"]).expect(0, &[]);
}

#[test]
fn an_exception_keeps_its_released_kind_in_json() {
    let finding = rewritten(PYTHON, "n % 2:", "n % 2 and n > 0:").first_finding(&[]);
    let answer = &finding["answers"][0];
    assert_eq!([&answer["kind"], &answer["raised"], &answer["detail"]], ["crash", "ValueError", "ValueError: odd"]);
}
