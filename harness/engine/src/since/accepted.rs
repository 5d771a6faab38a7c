//! The file in which a repository accepts the changes that it intends.

use std::path::Path;

use nxlab_core::error::{Error, Result};
use nxlab_core::text::Text;
use serde::Deserialize;

pub const ACCEPTED_FILE: &str = "nxlab-accepted.toml";
const FORMAT: u32 = 1;
const MANUAL: &str = "docs/diff.md";

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AcceptedChanges {
    /// A file without one has format 1.
    #[serde(default, rename = "format")]
    _format: Option<u32>,
    #[serde(default)]
    accepted: Vec<AcceptedChange>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AcceptedChange {
    function: toml::Spanned<String>,
    change: String,
    why: String,
}

#[derive(Deserialize)]
struct FormatOnly {
    format: Option<u32>,
}

impl AcceptedChanges {
    /// Reads the file at the top of a repository, if there is one.
    pub fn read(top: &Path) -> Result<Self> {
        let Some(text) = Text::read(&top.join(ACCEPTED_FILE))? else { return Ok(Self::default()) };
        let text = Text { origin: ACCEPTED_FILE.to_owned(), ..text };
        if let Some(format) = text.toml::<FormatOnly>(MANUAL)?.format.filter(|format| *format > FORMAT) {
            let cause = format!("the file has format {format}, and this nxlab reads up to {FORMAT}");
            return Err(Error::input(ACCEPTED_FILE, cause, "use a newer nxlab"));
        }
        let changes: Self = text.toml(MANUAL)?;
        if let Some(entry) = changes.accepted.iter().find(|entry| entry.why.trim().is_empty()) {
            return Err(Error::input(
                text.place(entry.function.span()),
                "this entry has no `why`",
                "say why the change is intended",
            ));
        }
        Ok(changes)
    }

    /// Returns the reason for which this very change to the function is accepted.
    pub fn reason(&self, function: &str, change: &str) -> Option<&str> {
        let is_it = |entry: &&AcceptedChange| {
            entry.function.get_ref().trim() == function && entry.change.trim().eq_ignore_ascii_case(change)
        };
        self.accepted.iter().find(is_it).map(|entry| entry.why.trim())
    }
}
