//! Reads CSV as people save it. A [`Sheet`] is only the text of a file: each reader parses it into rows of a struct.

use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::text::{Text, excerpt};

use super::FileColumn;

const DELIMITERS: [u8; 3] = *b",;\t";
/// How far down a header is looked for.
const MAX_TITLE_ROWS: usize = 20;
const MAX_COLUMNS: usize = 2000;

/// The text of a table, and where each row stands in its file.
pub struct Sheet {
    pub(super) columns: Vec<SheetColumn>,
    origin: String,
    header_line: usize,
    lines: Vec<usize>,
}

pub(super) struct SheetColumn {
    /// It is trimmed, and in lower case.
    pub name: String,
    pub fields: Vec<String>,
    /// Whether [`Sheet::take`] has moved its fields into rows.
    is_taken: bool,
}

/// The fields of one column of a [`Sheet`].
#[derive(Clone, Copy)]
pub struct Fields<'a>(Option<&'a [String]>);

/// The fields of one column, moved out of a [`Sheet`].
pub(super) struct TakenFields(Vec<String>);

/// A row that holds something.
pub struct CsvRow {
    /// The line that it starts on.
    pub line: usize,
    pub fields: Vec<String>,
}

impl Sheet {
    /// Reads the table under the first row that names `key`, which also settles the delimiter. Returns `None` where
    /// there is no such file.
    pub fn read(folder: &Path, name: &str, key: &str) -> Result<Option<Self>> {
        let Some(text) = Text::read(&folder.join(name))? else {
            return Ok(None);
        };
        let (delimiter, header) = find_header(&text, key)?;
        let mut sheet = Self::with_header(&text, &header)?;
        for row in all_rows(&text, delimiter)? {
            if row.line > header.line {
                sheet.push(row)?;
            } else if row.line < header.line && row.fields.len() >= header.filled() && row.filled() > 1 {
                let cause = format!("this row looks like data, but stands above the header on line {}", header.line);
                let advice = "move the header to the top, or remove this row if it is a title";
                return Err(Error::input(format!("{}:{}", text.origin, row.line), cause, advice));
            }
        }
        // Columns without a name are row numbers from R or pandas, or a spreadsheet's margins.
        sheet.columns.retain(|column| !column.name.is_empty());
        if let Some(repeated) = sheet.names().duplicates().next() {
            let cause = format!("two columns are called `{}`", excerpt(repeated, 100));
            return Err(Error::input(sheet.header_place(), cause, "rename or remove one"));
        }
        Ok(Some(sheet))
    }

    fn with_header(text: &Text, header: &CsvRow) -> Result<Self> {
        let column =
            |name: &String| SheetColumn { name: name.trim().to_lowercase(), fields: Vec::new(), is_taken: false };
        let columns = header.fields.iter().map(column).collect();
        let sheet = Self { columns, origin: text.origin.clone(), header_line: header.line, lines: Vec::new() };
        if header.filled() > MAX_COLUMNS {
            let cause = format!("there are over {MAX_COLUMNS} columns");
            let advice = "keep those that you group by; docs/files.md has the limits";
            return Err(Error::input(sheet.header_place(), cause, advice));
        }
        Ok(sheet)
    }

    fn push(&mut self, row: CsvRow) -> Result<()> {
        let CsvRow { line, mut fields } = row;
        let last_named = self.columns.iter().rposition(|column| !column.name.is_empty());
        let width = last_named.map_or(0, |last| last + 1);
        if fields.len() < width || fields.iter().skip(width).any(|field| is_filled(field)) {
            return Err(Error::input(
                format!("{}:{line}", self.origin),
                format!("this row has {} fields, and the header has {width}", fields.len()),
                "give every column a field, and put quotes round any field that holds the separator, with no space \
                 before them",
            ));
        }
        fields.resize(self.columns.len(), String::new());
        for (column, field) in self.columns.iter_mut().zip(fields) {
            column.fields.push(field);
        }
        self.lines.push(line);
        Ok(())
    }

    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.names().any(|present| present == name)
    }

    /// A column that the file lacks is empty in every row.
    pub fn column(&self, name: &str) -> Fields<'_> {
        let column = self.columns.iter().find(|column| column.name == name);
        Fields(column.map(|column| column.fields.as_slice()))
    }

    /// Like [`Self::column`], but moves the fields out, for rows to own.
    pub(super) fn take(&mut self, name: &str) -> TakenFields {
        let Some(column) = self.columns.iter_mut().find(|column| column.name == name) else {
            return TakenFields(Vec::new());
        };
        column.is_taken = true;
        TakenFields(std::mem::take(&mut column.fields))
    }

    /// The file's columns in its order, with the fields of those that were not taken.
    pub(super) fn into_layout(self) -> Vec<FileColumn> {
        let file_column = |column: SheetColumn| FileColumn {
            name: column.name,
            extra_fields: if column.is_taken { None } else { Some(column.fields) },
        };
        self.columns.into_iter().map(file_column).collect()
    }

    pub(super) fn line(&self, row: usize) -> usize {
        self.lines[row]
    }

    /// The `file:line` of a row.
    pub fn place(&self, row: usize) -> String {
        format!("{}:{}", self.origin, self.line(row))
    }

    pub(super) fn header_place(&self) -> String {
        format!("{}:{}", self.origin, self.header_line)
    }
}

impl<'a> Fields<'a> {
    pub fn get(self, row: usize) -> &'a str {
        self.0.map_or("", |fields| &fields[row])
    }
}

impl TakenFields {
    /// Each row's field can be taken once.
    pub fn take(&mut self, row: usize) -> String {
        self.0.get_mut(row).map(std::mem::take).unwrap_or_default()
    }
}

impl CsvRow {
    /// How many of its fields hold something.
    fn filled(&self) -> usize {
        self.fields.iter().filter(|field| is_filled(field)).count()
    }
}

fn is_filled(field: &str) -> bool {
    !field.trim().is_empty()
}

/// The first row that names `key`, and the delimiter under which it does.
fn find_header(text: &Text, key: &str) -> Result<(u8, CsvRow)> {
    let is_key = |field: &String| field.trim().eq_ignore_ascii_case(key);
    let is_header = |row: &CsvRow| row.fields.len() > 1 && row.fields.iter().any(is_key);
    let mut headers = Vec::new();
    for delimiter in DELIMITERS {
        if let Some(header) = filled_rows(&text.content, delimiter).take(MAX_TITLE_ROWS).find(is_header) {
            headers.push((delimiter, header));
        }
    }
    headers.into_iter().min_by_key(|(_, header)| header.line).ok_or_else(|| {
        let advice = "start the table with its column names, separated by commas, semicolons or tabs";
        Error::input(format!("{}:1", text.origin), format!("no header names the column `{key}`"), advice)
    })
}

/// Refuses a quote that never closes, since the reader takes all that follows it as one field.
fn all_rows(text: &Text, delimiter: u8) -> Result<Vec<CsvRow>> {
    const LAST_ROW: &str = "end";
    let mut rows = filled_rows(&format!("{}\n{LAST_ROW}", text.content), delimiter).collect_vec();
    match rows.pop() {
        Some(last) if last.fields != [LAST_ROW] => Err(Error::input(
            format!("{}:{}", text.origin, last.line),
            "a quote opens in this row and never closes",
            "close it, and double any quote inside a field",
        )),
        _ => Ok(rows),
    }
}

/// The rows of `text` that hold something, without any guard against formulas.
pub fn filled_rows(text: &str, delimiter: u8) -> impl Iterator<Item = CsvRow> {
    let bytes = text.as_bytes();
    let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(bytes);
    let rows = reader.into_records().map(|record| {
        let record = record.expect("text in memory, in rows of any length, always reads");
        let start = record.position().expect("a record that was read has a position");
        // The reader's position lies before the empty lines that it skipped.
        let skipped = bytes[start.byte() as usize..].iter().take_while(|&&byte| byte == b'\n').count();
        CsvRow { line: start.line() as usize + skipped, fields: record.iter().map(read_field).collect() }
    });
    rows.filter(|row| row.fields.iter().any(|field| is_filled(field)))
}

fn read_field(raw: &str) -> String {
    let field = unguarded(raw);
    match between_late_quotes(field) {
        Some(inner) => unguarded(&inner.replace("\"\"", "\"")).to_owned(),
        None => field.to_owned(),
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
