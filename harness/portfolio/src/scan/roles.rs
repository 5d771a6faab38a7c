//! Tells tests from source by what a file holds, and then by its name and folder.

use std::sync::LazyLock;

use nxlab_exec::language::without_inline_tests;
use regex::Regex;

use super::expression;

/// How each ecosystem's frameworks declare a test.
const DECLARATIONS: [&str; 7] = [
    r"class \w+\(.*TestCase\w*\):",
    r#"(describe|it|test|suite|context)(\.\w+)* ?\(?\s*['"`].*(=>|function|\bdo\b|\{)"#,
    r"func (Test|Fuzz)\w*\(\w+ \*testing\.",
    r"@(Test|ParameterizedTest)\b|\[(Fact|Theory|Test|TestCase|TestMethod)\b",
    r"(TEST|TEST_F|TEST_P|TEST_CASE|BOOST_AUTO_TEST_CASE)\(",
    r"RSpec\.describe|use ExUnit\.Case|(final )?class \w+ ?(<|extends|:) ?[\w:\\]*(TestCase|Minitest::Test)\b",
    r"(^|class Test(?s:.*?)\n[ \t]+)(async )?def test_\w*\(.*\n(([ \t)].*)?\n)*?[ \t]+(assert\b|with pytest\.)",
];

static DECLARES_A_TEST: LazyLock<Regex> =
    LazyLock::new(|| expression(&format!(r"(?m)^[ \t]*({})", DECLARATIONS.join("|"))));
static TEST_NAME: LazyLock<Regex> =
    LazyLock::new(|| expression(r"/(test_[^/]*|tests?|[^/]*([._-](tests?|spec)|[a-z0-9]Tests?))\.\w+$"));
static TEST_PLACE: LazyLock<Regex> = LazyLock::new(|| {
    expression(r"(?i)/(tests?|__tests__|__mocks__|spec|testdata|fixtures|e2e|benches|benchmarks)/|/conftest\.py$")
});
static NAMES_A_TEST: LazyLock<Regex> = LazyLock::new(|| expression(r"(?i)\b(test\w*|it)\s*\("));
static ASSERTS: LazyLock<Regex> = LazyLock::new(|| expression(r"(?i)assert|\bexpect\s*\(|\bshould\b"));

pub enum Role {
    Source,
    /// With its text once its own tests are cut out.
    TestedSource(String),
    Test,
    /// A helper or fixture of the tests, or an empty file.
    Support,
}

/// `path` starts with `/`.
pub fn role(path: &str, language: &str, text: &str) -> Role {
    // By its name alone, BloodTest.java would be one.
    let is_named = TEST_NAME.is_match(path) && (ASSERTS.is_match(text) || NAMES_A_TEST.is_match(text));
    let is_among_tests = TEST_PLACE.is_match(path) || is_named || path.ends_with("_test.go");
    match (language == "rust").then(|| without_inline_tests(text)).flatten() {
        Some(Some(code)) if !is_among_tests => Role::TestedSource(code),
        Some(_) => Role::Test,
        None if text.trim().is_empty() => Role::Support,
        None if language != "rust" && DECLARES_A_TEST.is_match(text) => Role::Test,
        None if !is_among_tests => Role::Source,
        None if TEST_NAME.is_match(path) || (ASSERTS.is_match(text) && !path.contains("/fixtures/")) => Role::Test,
        None => Role::Support,
    }
}
