//! Divides the text of a CSV file into rows and fields, without any guard against formulas.

use std::borrow::Cow;
use std::io::Read;

use csv::{Reader, ReaderBuilder, StringRecord};
use nxlab_core::error::{Error, Result};
use nxlab_core::text::Text;

/// A row that holds something.
#[derive(Default)]
pub struct CsvRow {
    /// The line that it starts on.
    pub line: usize,
    record: StringRecord,
}

impl CsvRow {
    pub fn fields(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> {
        (0..self.record.len()).map(|index| read_field(&self.record[index]))
    }

    /// How many of its fields hold something.
    pub(super) fn filled(&self) -> usize {
        self.fields().filter(|field| is_filled(field)).count()
    }

    /// Becomes the next row that holds something, and says whether there is one. `reader` must start with `text`.
    fn advance(&mut self, reader: &mut Reader<impl Read>, text: &str) -> bool {
        while reader.read_record(&mut self.record).expect("text in memory, in rows of any length, always reads") {
            if self.fields().any(|field| is_filled(&field)) {
                let start = self.record.position().expect("a record that was read has a position");
                let rest = text.as_bytes().get(start.byte() as usize..).unwrap_or_default();
                // The reader's position lies before the empty lines that it skipped.
                let skipped = rest.iter().take_while(|&&byte| byte == b'\n').count();
                self.line = start.line() as usize + skipped;
                return true;
            }
        }
        false
    }
}

pub(super) fn is_filled(field: &str) -> bool {
    !field.trim().is_empty()
}

/// The rows of `text` that hold something.
pub fn filled_rows(text: &str, delimiter: u8) -> impl Iterator<Item = CsvRow> {
    let mut reader = reader(text.as_bytes(), delimiter);
    std::iter::from_fn(move || {
        let mut row = CsvRow::default();
        row.advance(&mut reader, text).then_some(row)
    })
}

/// Gives `take` each row that holds something, until it refuses one.
///
/// A quote that never closes is refused before all else, since the reader takes all that follows it as one field.
pub(super) fn for_each_row(text: &Text, delimiter: u8, mut take: impl FnMut(&CsvRow) -> Result<()>) -> Result<()> {
    // This row is added, and comes back alone only if every quote closes.
    const LAST_ROW: &str = "end";
    let mut reader = reader(text.content.as_bytes().chain(&b"\n"[..]).chain(LAST_ROW.as_bytes()), delimiter);
    let mut row = CsvRow::default();
    let mut next_row = CsvRow::default();
    let mut taken = Ok(());
    row.advance(&mut reader, &text.content);
    while next_row.advance(&mut reader, &text.content) {
        if taken.is_ok() {
            taken = take(&row);
        }
        std::mem::swap(&mut row, &mut next_row);
    }
    if !row.fields().eq([LAST_ROW]) {
        return Err(Error::input(
            format!("{}:{}", text.origin, row.line),
            "a quote opens in this row and never closes",
            "close it, and double any quote inside a field",
        ));
    }
    taken
}

fn reader<R: Read>(bytes: R, delimiter: u8) -> Reader<R> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(bytes)
}

fn read_field(raw: &str) -> Cow<'_, str> {
    let field = unguarded(raw);
    match between_late_quotes(field) {
        Some(inner) => unguarded(&inner.replace("\"\"", "\"")).to_owned().into(),
        None => field.into(),
    }
}

/// After a space, the reader takes a field's quotes for part of its text.
fn between_late_quotes(field: &str) -> Option<&str> {
    field.strip_prefix(' ')?.trim().strip_prefix('"')?.strip_suffix('"')
}

/// Whether a spreadsheet would run this field, so that it must be written after an apostrophe.
///
/// Apostrophes are skipped, so that text which begins with one of its own comes back whole.
pub fn starts_a_formula(field: &str) -> bool {
    let bare = field.trim_start_matches('\'');
    bare.starts_with(['=', '+', '-', '@', '\t', '\r']) && !bare.parse::<f64>().is_ok_and(f64::is_finite)
}

fn unguarded(field: &str) -> &str {
    match field.strip_prefix('\'') {
        Some(rest) if starts_a_formula(rest) => rest,
        _ => field,
    }
}
