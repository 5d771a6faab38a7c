//! Works out what to advise when a file doesn't parse, or a name is misspelt.

/// A candidate must be more like a word than this, by Jaro–Winkler similarity, to be suggested for it.
const MIN_SIMILARITY: f64 = 0.8;

/// Returns the names that a message quotes in backticks, in order.
pub fn backticked(message: &str) -> impl Iterator<Item = &str> {
    message.split('`').skip(1).step_by(2)
}

/// Returns the candidate that `word` is most likely a misspelling of.
pub fn nearest<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, candidate.as_ref()), candidate))
        .filter(|(similarity, _)| *similarity > MIN_SIMILARITY)
        .max_by(|(a, _), (b, _)| a.total_cmp(b))
        .map(|(_, candidate)| candidate)
}

/// Advises on a line of TOML that doesn't parse, if a word processor or Windows may be why.
pub(super) fn typing_advice(line: &str) -> Option<&'static str> {
    if line.contains('\u{a0}') {
        Some("this line has a non-breaking space; type a plain one")
    } else if line.contains(['“', '”', '‘', '’']) {
        Some("this line has curly quotes; type straight ones")
    } else if line.contains('\\') {
        Some("put text that has a backslash, such as a Windows path, in 'single quotes'")
    } else {
        None
    }
}

/// Advises on one of serde's messages. `manual` is the page that describes this kind of file.
pub(super) fn serde_advice(message: &str, manual: &str) -> String {
    if let Some(word) = intended_word(message) {
        return format!("did you mean `{word}`?");
    }
    if message.contains("recurs") {
        return "nest it less deeply; docs/files.md has the limits".to_owned();
    }
    let remedy = if message.starts_with("invalid type: floating point") {
        "if it is a count, write it with no decimals and no thousands separator"
    } else if message.starts_with("invalid type: string") {
        "a number or `true` takes no quotes, and a list needs [brackets]"
    } else if message.starts_with("missing ") {
        "add it"
    } else {
        "correct this line"
    };
    format!("{remedy}; {manual} describes this file")
}

/// Serde quotes an unknown word first, then the ones that it knows.
fn intended_word(message: &str) -> Option<&str> {
    if !message.starts_with("unknown ") {
        return None;
    }
    let mut quoted = backticked(message);
    let unknown = quoted.next()?;
    nearest(unknown, quoted)
}
