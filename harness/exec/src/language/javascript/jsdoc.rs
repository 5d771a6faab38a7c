//! The tags of JSDoc comments.

/// One `@tag {type} name`.
#[derive(Clone)]
pub struct Tag<'a> {
    pub kind: &'a str,
    pub written_type: Option<String>,
    /// A field of an object has a dot in it, as in `options.limit`.
    pub name: &'a str,
    /// Whether the name is in square brackets, or the type allows `undefined`.
    pub is_optional: bool,
}

pub fn tags(comment: &str) -> Vec<Tag<'_>> {
    let is_a_start = |at: &usize| comment[..*at].ends_with([' ', '\t', '\n', '*']);
    comment.match_indices('@').map(|(at, _)| at).filter(is_a_start).map(|at| tag(&comment[at + 1..])).collect()
}

fn tag(text: &str) -> Tag<'_> {
    let (kind, rest) = text.split_at(text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len()));
    let (written_type, rest) = match braced(rest.trim_start()) {
        Some((written, rest)) => (Some(without_margins(written)), rest),
        None => (None, rest),
    };
    let rest = rest.trim_start();
    let is_optional = rest.starts_with('[') || written_type.as_deref().is_some_and(may_be_undefined);
    let is_in_a_name = |c: char| c.is_alphanumeric() || "_$.".contains(c);
    let name = rest.trim_start_matches(['[', '.']).split(|c| !is_in_a_name(c)).next().unwrap_or_default();
    Tag { kind, written_type, name, is_optional }
}

fn may_be_undefined(written: &str) -> bool {
    let written = written.replace(' ', "");
    written.ends_with('=') || written.ends_with("|undefined") || written.starts_with("undefined|")
}

/// Returns what stands in the braces at the start, and what follows them.
fn braced(text: &str) -> Option<(&str, &str)> {
    let content = text.strip_prefix('{')?;
    let mut depth = 1;
    let end = content.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    })?;
    Some((&content[..end], &content[end + 1..]))
}

/// A type may run over several lines, each of which starts with a star.
fn without_margins(written: &str) -> String {
    let mut lines = written.lines();
    let first = lines.next().unwrap_or_default().trim().to_owned();
    lines.fold(first, |text, line| text + " " + line.trim().trim_start_matches('*')).trim().to_owned()
}
