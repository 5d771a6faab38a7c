//! Reads CSV as people save it. A [`Sheet`] is only the text of a file: each reader parses it into rows of a struct.

use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::text::{Text, excerpt};

use super::csv_rows::{CsvRow, filled_rows, for_each_row, is_filled};
use super::text_column::TextColumnBuilder;
use super::{FileColumn, PackedColumn, PackedRows, TextColumn};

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
    pub fields: TextColumn,
    /// Whether [`Sheet::take`] has moved its fields into rows.
    is_taken: bool,
}

/// The fields of one column of a [`Sheet`].
#[derive(Clone, Copy)]
pub struct Fields<'a>(Option<&'a TextColumn>);

/// The fields of one column, moved out of a [`Sheet`].
pub(super) struct TakenFields(Option<TextColumn>);

/// The rows under a header, as they are read.
struct Body {
    /// There is one for each field of the header, as far as the last that has a name.
    columns: Vec<TextColumnBuilder>,
    lines: Vec<usize>,
}

impl Sheet {
    /// Reads the table under the first row that names `key`, which also settles the delimiter. Returns `None` where
    /// there is no such file.
    pub fn read(folder: &Path, name: &str, key: &str) -> Result<Option<Self>> {
        let Some(text) = Text::read(&folder.join(name))? else {
            return Ok(None);
        };
        let (delimiter, header) = find_header(&text, key)?;
        let names = header.fields().map(|name| name.trim().to_lowercase()).collect_vec();
        let body = Body::read(&text, delimiter, &header)?;
        let mut sheet = Self { columns: Vec::new(), origin: text.origin, header_line: header.line, lines: body.lines };
        for (name, fields) in names.into_iter().zip(body.columns) {
            // Columns without a name are row numbers from R or pandas, or a spreadsheet's margins.
            if !name.is_empty() {
                sheet.columns.push(SheetColumn { name, fields: fields.finish(), is_taken: false });
            }
        }
        if let Some(repeated) = sheet.names().duplicates().next() {
            let cause = format!("two columns are called `{}`", excerpt(repeated, 100));
            return Err(Error::input(sheet.header_place(), cause, "rename or remove one"));
        }
        Ok(Some(sheet))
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
        Fields(column.map(|column| &column.fields))
    }

    /// Like [`Self::column`], but moves the fields out, for rows to own.
    pub(super) fn take(&mut self, name: &str) -> TakenFields {
        let Some(column) = self.columns.iter_mut().find(|column| column.name == name) else {
            return TakenFields(None);
        };
        column.is_taken = true;
        TakenFields(Some(std::mem::take(&mut column.fields)))
    }

    /// The file's columns in its order, with the fields of those that were not taken.
    pub(super) fn into_layout(self) -> Vec<FileColumn> {
        let file_column = |column: SheetColumn| FileColumn {
            name: column.name,
            extra_fields: if column.is_taken { None } else { Some(column.fields) },
        };
        self.columns.into_iter().map(file_column).collect()
    }

    /// Keeps every column as it stands. The fields of `count_column` must all be counts.
    pub(super) fn into_packed(self, count_column: &str) -> PackedRows {
        let rows = self.rows();
        let packed_column = |column: SheetColumn| PackedColumn {
            holds_counts: column.name == count_column,
            name: column.name,
            fields: column.fields,
        };
        PackedRows { rows, columns: self.columns.into_iter().map(packed_column).collect() }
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
        self.0.map_or("", |fields| fields.get(row))
    }

    /// It is `None` where the file lacks the column.
    pub(super) fn present(self) -> Option<&'a TextColumn> {
        self.0
    }
}

impl TakenFields {
    /// The field, for its row to own.
    pub fn take(&self, row: usize) -> String {
        Fields(self.0.as_ref()).get(row).to_owned()
    }
}

impl Body {
    fn read(text: &Text, delimiter: u8, header: &CsvRow) -> Result<Self> {
        let place = |row: &CsvRow| format!("{}:{}", text.origin, row.line);
        if header.filled() > MAX_COLUMNS {
            let cause = format!("there are over {MAX_COLUMNS} columns");
            let advice = "keep those that you group by; docs/files.md has the limits";
            return Err(Error::input(place(header), cause, advice));
        }
        let last_named = header.fields().positions(|name| is_filled(&name)).last();
        let width = last_named.map_or(0, |last| last + 1);
        let mut body = Self { columns: (0..width).map(|_| TextColumnBuilder::default()).collect(), lines: Vec::new() };
        for_each_row(text, delimiter, |row| {
            if row.line > header.line {
                return body.push(row, &text.origin);
            }
            if row.line < header.line && row.fields().len() >= header.filled() && row.filled() > 1 {
                let cause = format!("this row looks like data, but stands above the header on line {}", header.line);
                let advice = "move the header to the top, or remove this row if it is a title";
                return Err(Error::input(place(row), cause, advice));
            }
            Ok(())
        })?;
        Ok(body)
    }

    fn push(&mut self, row: &CsvRow, origin: &str) -> Result<()> {
        let width = self.columns.len();
        let length = row.fields().len();
        let overflows = length > width && row.fields().skip(width).any(|field| is_filled(&field));
        if length < width || overflows {
            return Err(Error::input(
                format!("{origin}:{}", row.line),
                format!("this row has {length} fields, and the header has {width}"),
                "give every column a field, and put quotes round any field that holds the separator, with no space \
                 before them",
            ));
        }
        for (column, field) in self.columns.iter_mut().zip(row.fields()) {
            column.push(&field);
        }
        self.lines.push(row.line);
        Ok(())
    }
}

/// The first row that names `key`, and the delimiter under which it does.
fn find_header(text: &Text, key: &str) -> Result<(u8, CsvRow)> {
    let is_key = |field: &str| field.trim().eq_ignore_ascii_case(key);
    let is_header = |row: &CsvRow| row.fields().len() > 1 && row.fields().any(|field| is_key(&field));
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
