//! Reads source roughly, in any language: its lines of logic, and how many functions they define.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::compiled;

/// This is assumed for a file in which no definition is recognised.
const LINES_PER_FUNCTION: f64 = 25.0;

/// Comments, docstrings and imports that start a line, and may run over several.
static NO_LOGIC: LazyLock<Regex> = LazyLock::new(|| {
    let blocks =
        r#"/\*(?s:.*?)\*/|r?"""(?s:.*?)"""|r?'''(?s:.*?)'''|(from \S+ )?import +(\([^)]*\)|(type )?\{[^}]*\}).*"#;
    let lines = r"(pub )?use [\w:]*\{[^;]*;|(//|#|-- |(import|from|use|using|package|require) ).*";
    compiled(&format!(r"(?m)^[ \t]*({blocks}|{lines})"))
});
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    let by_keyword = r"([a-z]+(\(\w+\))? +)*(fn|def|defp|func|function\*?|fun|sub) +[\w(]";
    let assigned = r"(export +)?((const|let|var) +)?[\w.]+ *= *(async +)?(function\b|(\(.*\)|\w+)(:.*)? *=>)";
    let like_c = r"(?<head>\w[\w<>\[\],.*&:?~ ]*)\([^;{}]*\)[^;{}=()]*\{";
    compiled(&format!(r"(?m)^[ \t]*({by_keyword}|{assigned}|{like_c})"))
});
/// These open blocks that look like a definition in C.
static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
    compiled(
        r"^(if|else|for|foreach|while|switch|match|when|catch|try|return|new|lock|synchronized *$|go|defer|impl)\b",
    )
});

/// The lines come without their white space, so that layout hides no copy.
pub fn lines_of_logic(text: &str) -> Vec<String> {
    let code = NO_LOGIC.replace_all(text, "");
    code.lines()
        .filter(|line| line.contains(char::is_alphanumeric))
        .map(|line| line.split_whitespace().collect())
        .collect()
}

/// Counts the definitions that are recognised.
pub fn functions(text: &str) -> usize {
    let code = NO_LOGIC.replace_all(text, "");
    let is_a_statement = |found: &Captures| found.name("head").is_some_and(|head| STATEMENT.is_match(head.as_str()));
    DEFINITION.captures_iter(&code).filter(|found| !is_a_statement(found)).count()
}

/// Guesses the number of functions from the length, for a file in which none is recognised.
pub fn assumed_functions(text: &str) -> f64 {
    lines_of_logic(text).len() as f64 / LINES_PER_FUNCTION
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_count_and_prose_and_statements_do_not() {
        for text in [
            "def a():\n    \"\"\"\n    this function adds\n    \"\"\"\nasync def b():\n    if f(1):\n        g()\n",
            "class A {\n  a(x: number): number {\n    if (x) {\n    }\n  }\n}\nconst b = (x) => x;\n",
            "/* void c() {\n*/\nstatic int a(int x,\n  int y)\n{\n  while (x) {\n  f(x);\n}\n}\nList<T> b() throws E {\n}\n",
            "pub(crate) fn a() {\n    match f(1) {\n    }\n}\nimpl A {\n    fn b() {}\n}\n",
            "func (a *A) a() {\n\tdefer func() {\n\t}()\n}\nfunc b() {}\n",
        ] {
            assert_eq!(functions(text), 2, "{text}");
        }
    }

    #[test]
    fn comments_and_imports_of_several_lines_are_no_logic() {
        let text = "/*\nlicence\n*/\nimport (\n\"a\"\n)\nuse a::{\nb,\n};\nfrom a import (\nb,\n)\n// c\nx = 1\n}\n";
        assert_eq!(lines_of_logic(text), ["x=1"]);
    }
}
