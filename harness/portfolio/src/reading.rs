//! Reads numbers and names from a user's TOML file. A refusal points to its place in the file.

use std::ops::RangeInclusive;
use std::path::Path;

use nxlab_core::error::{Error, Result};
use nxlab_core::text::{Text, excerpt, nearest};
use toml::Spanned;

use crate::MANUAL;

pub const SHARE: RangeInclusive<f64> = 0.0..=1.0;
pub const FACTOR: RangeInclusive<f64> = 0.0..=1000.0;
pub const AMOUNT: RangeInclusive<f64> = 0.0..=1e9;
pub const POSITIVE_AMOUNT: RangeInclusive<f64> = 0.01..=1e9;
const MAX_FILE_BYTES: u64 = 1 << 20;

pub type WrittenNumber = Spanned<f64>;
pub type WrittenName = Spanned<String>;

pub fn read_file(path: &Path) -> Result<Text> {
    let refuse = |fault: &str| Error::input(path.display(), fault, format!("give a TOML file, as in {MANUAL}"));
    if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
        return Err(refuse("the file is longer than 1 MiB"));
    }
    Text::read(path)?.ok_or_else(|| refuse("there is no such file"))
}

/// Refuses a number outside `range`. `what` names it in the refusal.
pub fn number_within(text: &Text, what: &str, written: &WrittenNumber, range: RangeInclusive<f64>) -> Result<f64> {
    let number = *written.get_ref();
    if range.contains(&number) {
        // Adding zero turns −0 into 0.
        return Ok(number + 0.0);
    }
    let fault = format!("{what} is {number}, which is out of range");
    let advice = format!("give a number from {} to {}", range.start(), range.end());
    Err(Error::input(text.place(written.span()), fault, advice))
}

/// Finds a name among the `known` ones. `kind` says what they are, for a refusal.
pub fn position_among(text: &Text, kind: &str, written: &WrittenName, known: &[&str]) -> Result<usize> {
    let name = written.get_ref();
    if let Some(position) = known.iter().position(|known| known == name) {
        return Ok(position);
    }
    let fault = format!("there is no {kind} `{}`", excerpt(name, 100));
    let advice = match nearest(name, known) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if known.is_empty() => "define it in the catalogue".to_owned(),
        None => format!("choose among {}", excerpt(&known.join(", "), 1000)),
    };
    Err(Error::input(text.place(written.span()), fault, advice))
}
