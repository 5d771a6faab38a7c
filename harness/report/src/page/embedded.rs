//! Writes the page's data as JSON with no `<`, so that nothing in it can end its element or open a comment.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

struct WithoutTags;

/// Each item is written before the next is made.
pub fn write_list(out: &mut impl Write, items: impl IntoIterator<Item = impl Serialize>) -> io::Result<()> {
    let mut serializer = serde_json::Serializer::with_formatter(out, WithoutTags);
    Ok(serializer.collect_seq(items)?)
}

impl Formatter for WithoutTags {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        let mut rest = fragment;
        while let Some((before, after)) = rest.split_once('<') {
            write!(out, "{before}\\u003c")?;
            rest = after;
        }
        out.write_all(rest.as_bytes())
    }
}
