//! Finds the examples in a prompt: the inputs that it shows, and the answers that it states.

use std::sync::LazyLock;

use itertools::Itertools;
use nxlab_core::value::Value;
use nxlab_exec::language::{leading_arguments, leading_literal, regex};
use regex::Regex;

/// What stands between a call and its answer, as in `f(1) == 2` and `f(1) should return 2`.
static ARROW: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^[ \t]*(?:#[ \t]*)?(?:==>|==|=>|->|➞|=|returns|should return)\s*"));
/// What starts an example that has no call, as in `Input: n = 5` and `For n = 5`.
static INPUT_LABEL: LazyLock<Regex> = LazyLock::new(|| regex(r"\bInput\s*:|\bFor\s"));
static OUTPUT_LABEL: LazyLock<Regex> = LazyLock::new(|| regex(r"(?:\bOutput\s*:|\b(?:output|result) should be)\s*"));
static ARGUMENT_START: LazyLock<Regex> = LazyLock::new(|| regex(r"^[\s,]*(\w+\s*[=:]\s*)?"));

#[derive(Debug, PartialEq)]
pub struct Example {
    pub arguments: Vec<Value>,
    /// It is `None` where the prompt states none that can be read.
    pub answer: Option<Value>,
}

/// Calls of the function come first. Only a prompt without any is searched for labelled inputs.
pub fn examples_in(prompt: &str, function: &str) -> Vec<Example> {
    // What stands before the function's own head is about its helpers.
    let head = format!("def {function}(");
    let text = prompt.rfind(&head).map_or(prompt, |start| &prompt[start + head.len()..]);
    let calls = calls_in(text, function);
    if calls.is_empty() { labelled_in(text) } else { calls }
}

fn calls_in(text: &str, function: &str) -> Vec<Example> {
    let mut examples = Vec::new();
    for (start, _) in text.match_indices(function) {
        let line_before = text[..start].rsplit('\n').next().unwrap_or_default();
        let after = text[start + function.len()..].trim_start_matches(' ');
        if line_before.ends_with(|c: char| c.is_alphanumeric() || c == '_') || !after.starts_with('(') {
            continue;
        }
        if let Some((arguments, rest)) = leading_arguments(after) {
            examples.push(Example { arguments, answer: stated_answer(line_before, rest) });
        }
    }
    examples
}

/// `before` is the line up to the call, and `after` all the text that follows the call.
fn stated_answer(before: &str, after: &str) -> Option<Value> {
    // Inside any other call, what follows is that call's answer.
    let is_wrapped = before.ends_with(" (") || before.ends_with(" set(");
    let after = if is_wrapped { after.strip_prefix(')')? } else { after };
    if let Some(arrow) = ARROW.find(after) {
        return whole_literal(&after[arrow.end()..]);
    }
    let (rest_of_the_line, next_lines) = after.split_once('\n')?;
    if before.trim() != ">>>" || !rest_of_the_line.trim().is_empty() {
        return None;
    }
    whole_literal(next_lines.trim_start_matches([' ', '\t']))
}

/// Returns `None` for a literal that only starts an expression, as in `f(2) = 1 + 1`.
fn whole_literal(text: &str) -> Option<Value> {
    let (value, rest) = leading_literal(text)?;
    let has_an_operator = rest.trim_start_matches(' ').starts_with(['+', '-', '*', '/', '%', '=', '<', '>']);
    let goes_on = has_an_operator || rest.starts_with(char::is_alphanumeric);
    if goes_on { None } else { Some(value) }
}

fn labelled_in(text: &str) -> Vec<Example> {
    let labels = INPUT_LABEL.find_iter(text).collect_vec();
    let mut examples = Vec::new();
    for (index, label) in labels.iter().enumerate() {
        let end = labels.get(index + 1).map_or(text.len(), |next| next.start());
        let may_be_unnamed = label.as_str().starts_with("Input");
        let (arguments, rest) = leading_assignments(&text[label.end()..end], may_be_unnamed);
        if !arguments.is_empty() {
            let answer = OUTPUT_LABEL.find(rest).and_then(|output| whole_literal(&rest[output.end()..]));
            examples.push(Example { arguments, answer });
        }
    }
    examples
}

/// Reads arguments such as `arr = [1, 2], k = 3`, and returns them with the text that follows.
fn leading_assignments(mut text: &str, may_be_unnamed: bool) -> (Vec<Value>, &str) {
    let mut arguments = Vec::new();
    while let Some(start) = ARGUMENT_START.captures(text) {
        let is_an_argument = match start.get(1) {
            Some(name) => !name.as_str().starts_with("Output"),
            None => may_be_unnamed,
        };
        match leading_literal(&text[start[0].len()..]) {
            Some((value, rest)) if is_an_argument => {
                arguments.push(value);
                text = rest;
            }
            _ => break,
        }
    }
    (arguments, text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn examples_are_read_as_prompts_write_them() {
        let cases = [
            (
                ">>> f([1, -2.5], 'a')\n    (True, None)\n    >>> f([], \"\")\n\n    2",
                "[1,-2.5],\"a\" → (true,null); [],\"\" → ?",
            ),
            ("f(1) ➞ 2\nf (2) should return -3.\nf(3) # => [4]\nf(4) ==> false", "1 → 2; 2 → -3; 3 → [4]; 4 → false"),
            ("assert f({'a': (1,)}, k=2j)=={1, 2}", "{\"a\":(1,)},complex(0.0,2.0) → {1,2}"),
            ("assert set(f(1)) == set((5, 4))\nassert (f(2)) == 3\nassert len(f(3)) == 4", "1 → {4,5}; 2 → 3; 3 → ?"),
            (
                "f(1) == \"\"a\"\nf(2) = 1 + 1\nf(n) = f(n - 1)\nelf(3) == 4\nf(')') == 'it\\'s'\nf([1",
                "1 → ?; 2 → ?; \")\" → \"it's\"",
            ),
            ("def g(x):\n    'f(1) == 2'\ndef f(x=3):\n    'f(4) == 5'", "4 → 5"),
            (
                "Input: a = [1], k = 3\n  Output: [2]\nInput:\n  a : []\n  k : 0\n  Output: 1 # one",
                "[1],3 → [2]; [],0 → 1",
            ),
            (
                "For 3 days. For s = \"ab\", the sum is 6 the output should be 1.\nInput: 12\nInput: x",
                "\"ab\" → 1; 12 → ?",
            ),
        ];
        for (prompt, expected) in cases {
            let shown = |example: &Example| {
                let answer = example.answer.as_ref().map_or("?".to_owned(), Value::to_string);
                format!("{} → {answer}", example.arguments.iter().join(","))
            };
            assert_eq!(examples_in(prompt, "f").iter().map(shown).join("; "), expected, "{prompt}");
        }
    }
}
