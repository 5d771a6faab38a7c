//! Undoes what prose and Markdown do to the layout of a passage's code, so that its statements can be read.

use super::Grammar;
use super::names::GlobalNames;
use super::statements::{Statement, split};
use crate::language::reply::{Fence, Passage};
use crate::language::syntax::line_start;

/// How many mentions of the function are checked for a declaration, which bounds the work on a reply of junk.
const MAX_MENTIONS: usize = 400;

/// Returns the top-level statements of a passage.
pub fn statements(passage: &Passage, function: &str, grammar: &Grammar) -> Vec<Statement> {
    let text = passage.text.trim_start_matches('\u{feff}');
    let is_indented = text.trim_start_matches('\n').starts_with([' ', '\t']);
    let mut text = if is_indented { textwrap::dedent(text) } else { text.to_owned() };
    if grammar.indentation_counts {
        text = without_stray_spaces(&text);
    }
    let statements = split(&text, grammar);
    if statements.iter().any(|statement| statement.defines(function)) {
        return statements;
    }
    match uncover(&text, function, passage.fence, grammar) {
        Some(uncovered) => split(&uncovered, grammar),
        None => statements,
    }
}

/// A model's first word often comes with a space before it. So may an import that follows a line of prose.
fn without_stray_spaces(text: &str) -> String {
    let mut tidied = String::new();
    let mut previous = None;
    for mut line in text.split_inclusive('\n') {
        if let Some(rest) = line.strip_prefix(' ')
            && !rest.starts_with(char::is_whitespace)
            && previous.is_none_or(|previous| is_top_level_import(rest, previous))
        {
            line = rest;
        }
        tidied += line;
        if !line.trim().is_empty() {
            previous = Some(line);
        }
    }
    tidied
}

/// Whether `line` is an import that the line before it gives no reason to indent.
fn is_top_level_import(line: &str, previous: &str) -> bool {
    let is_import = line.starts_with("import ") || (line.starts_with("from ") && line.contains(" import "));
    let opens_a_body = previous.starts_with(char::is_lowercase) && previous.trim_end().ends_with(':');
    let is_in_a_body = previous.starts_with(char::is_whitespace);
    is_import && !opens_a_body && !is_in_a_body
}

/// Returns the text without what stands before the function on its line: indentation under prose, or the prose itself.
fn uncover(text: &str, function: &str, fence: Fence, grammar: &Grammar) -> Option<String> {
    let start = find_declaration(text, function, grammar)?;
    let (earlier_lines, lead) = text[..start].split_at(line_start(text, start));
    if !lead.trim().is_empty() {
        return if fence == Fence::None { code_after_prose(lead, &text[start..]) } else { None };
    }
    // A function that is indented under a declaration is nested in it, and stays so.
    let outer_line = earlier_lines.lines().rfind(|line| !line.trim().is_empty() && !line.starts_with(lead));
    if outer_line.is_some_and(|line| grammar.declaration.is_match(line.trim_start())) {
        return None;
    }
    Some(text.split_inclusive('\n').map(|line| line.strip_prefix(lead).unwrap_or(line)).collect())
}

/// Returns the offset of the keyword, such as `def`, that first declares the function.
fn find_declaration(text: &str, function: &str, grammar: &Grammar) -> Option<usize> {
    for (at, _) in text.match_indices(function).take(MAX_MENTIONS) {
        let Some(before) = text[..at].strip_suffix(' ') else { continue };
        let keyword_start = before.trim_end_matches(|c: char| c.is_ascii_lowercase()).len();
        let line = text[keyword_start..].lines().next().unwrap_or_default();
        if GlobalNames::in_text(line, grammar).bound.contains(function) {
            return Some(keyword_start);
        }
    }
    None
}

/// Returns the function that starts `rest`, in the middle of a line of `prose`, unless it is only a signature.
fn code_after_prose(prose: &str, rest: &str) -> Option<String> {
    let is_inline_code = prose.ends_with('`') && !prose.ends_with("```");
    let code = if is_inline_code { rest.lines().next()?.split('`').next()? } else { rest.split("```").next()? };
    let has_a_body = code.contains("return") || code.contains("=>");
    has_a_body.then(|| code.to_owned())
}
