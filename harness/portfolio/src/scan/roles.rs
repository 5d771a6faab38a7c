//! Tells tests from source by what a file holds, and then by its name and folder.

use std::sync::LazyLock;

use nxlab_exec::language::{InlineTests, inline_tests};
use regex::Regex;

use super::compiled;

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
    LazyLock::new(|| compiled(&format!(r"(?m)^[ \t]*({})", DECLARATIONS.join("|"))));
static TEST_NAME: LazyLock<Regex> =
    LazyLock::new(|| compiled(r"/(test_[^/]*|tests?|[^/]*([._-](tests?|spec)|[a-z0-9]Tests?))\.\w+$"));
static TEST_PLACE: LazyLock<Regex> = LazyLock::new(|| {
    compiled(r"(?i)/(tests?|__tests__|__mocks__|spec|testdata|fixtures|e2e|benches|benchmarks)/|/conftest\.py$")
});
static NAMES_A_TEST: LazyLock<Regex> = LazyLock::new(|| compiled(r"(?i)\b(test\w*|it)\s*\("));
static ASSERTS: LazyLock<Regex> = LazyLock::new(|| compiled(r"(?i)assert|\bexpect\s*\(|\bshould\b"));

pub enum FileRole {
    Source,
    /// Source that holds tests too. The text is what remains without them.
    TestedSource(String),
    Test,
    /// A helper or fixture of the tests, or an empty file.
    Support,
}

/// `path` must start with `/`.
pub fn role(path: &str, language: &str, text: &str) -> FileRole {
    let is_rust = language == "rust";
    let is_among_tests = is_among_tests(path, text);
    if is_rust {
        match inline_tests(text) {
            InlineTests::BesideCode(code) if !is_among_tests => return FileRole::TestedSource(code),
            InlineTests::BesideCode(_) | InlineTests::OnlyTests => return FileRole::Test,
            InlineTests::NoTests => {}
        }
    }
    if text.trim().is_empty() {
        return FileRole::Support;
    }
    if !is_rust && DECLARES_A_TEST.is_match(text) {
        return FileRole::Test;
    }
    if !is_among_tests {
        return FileRole::Source;
    }
    let is_a_test = TEST_NAME.is_match(path) || (ASSERTS.is_match(text) && !path.contains("/fixtures/"));
    if is_a_test { FileRole::Test } else { FileRole::Support }
}

fn is_among_tests(path: &str, text: &str) -> bool {
    // By its name alone, BloodTest.java would be a test.
    let is_named_as_a_test = TEST_NAME.is_match(path) && (ASSERTS.is_match(text) || NAMES_A_TEST.is_match(text));
    TEST_PLACE.is_match(path) || is_named_as_a_test || path.ends_with("_test.go")
}
