//! Writes CSV that is safe in a spreadsheet, and reads it as people save it.

use std::borrow::Cow;
use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::{Doing, Error, Result};
use nxlab_core::text::{Text, excerpt};

use super::{Column, Kind, Table};

const DELIMITERS: [u8; 3] = *b",;\t";
/// How far down a header is looked for.
const MAX_TITLE_ROWS: usize = 20;
const MAX_COLUMNS: usize = 2000;

/// A table, and where each row stands in its file.
pub struct Sheet {
    pub table: Table,
    origin: String,
    header_line: usize,
    lines: Vec<usize>,
}

/// Apostrophes are skipped, so that text which begins with one of its own comes back whole.
fn starts_a_formula(field: &str) -> bool {
    let bare = field.trim_start_matches('\'');
    bare.starts_with(['=', '+', '-', '@', '\t', '\r']) && !bare.parse::<f64>().is_ok_and(f64::is_finite)
}

fn write_rows<'a>(rows: impl Iterator<Item = impl Iterator<Item = Cow<'a, str>>>) -> Result<Vec<u8>> {
    let write = || -> csv::Result<_> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in rows {
            for field in row {
                writer.write_field(
                    if starts_a_formula(&field) { format!("'{field}").into() } else { field }.as_bytes(),
                )?;
            }
            writer.write_record(None::<&str>)?;
        }
        Ok(writer.into_inner())
    };
    write().doing("encode a table")?.doing("encode a table")
}

fn unguarded(field: &str) -> String {
    field.strip_prefix('\'').filter(|rest| starts_a_formula(rest)).unwrap_or(field).to_owned()
}

/// After a space, the reader takes a field's quotes for part of its text.
fn unquoted(field: String) -> String {
    let inner = field.strip_prefix(' ').and_then(|rest| rest.trim().strip_prefix('"')?.strip_suffix('"'));
    inner.map(|inner| unguarded(&inner.replace("\"\"", "\""))).unwrap_or(field)
}

/// Each row that holds something, with the line that it starts on.
fn filled_rows(text: &str, delimiter: u8) -> impl Iterator<Item = (usize, Vec<String>)> {
    let bytes = text.as_bytes();
    let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(bytes);
    let rows = reader.into_records().map(|record| {
        let record = record.expect("text in memory, in rows of any length, always reads");
        let start = record.position().expect("a record that was read has a position");
        // The reader's position lies before the empty lines that it skipped.
        let skipped = bytes[start.byte() as usize..].iter().take_while(|&&byte| byte == b'\n').count();
        (start.line() as usize + skipped, record.iter().map(unguarded).map(unquoted).collect_vec())
    });
    rows.filter(|(_, fields)| fields.iter().any(|field| !field.trim().is_empty()))
}

/// Refuses a quote that never closes, since the reader takes all that follows it as one field.
fn all_rows(text: &Text, delimiter: u8) -> Result<Vec<(usize, Vec<String>)>> {
    const LAST_ROW: &str = "end";
    let mut rows = filled_rows(&format!("{}\n{LAST_ROW}", text.content), delimiter).collect_vec();
    match rows.pop() {
        Some((line, fields)) if fields != [LAST_ROW] => Err(Error::input(
            format!("{}:{line}", text.origin),
            "a quote opens in this row and never closes",
            "close it, and double any quote inside a field",
        )),
        _ => Ok(rows),
    }
}

impl Table {
    pub fn csv(&self) -> Result<Vec<u8>> {
        self.csv_pieces().process_results(|pieces| pieces.concat())
    }

    pub(super) fn csv_header(&self) -> Result<Vec<u8>> {
        write_rows([self.names().map(Cow::from)].into_iter())
    }

    /// Those that it holds.
    pub(super) fn csv_rows(&self) -> Result<Vec<u8>> {
        write_rows((0..self.rows()).map(|row| self.columns.iter().map(move |column| column.written(row))))
    }

    /// The same columns, with the rows that [`Self::csv_rows`] wrote. Any further fields are dropped.
    pub(super) fn with_rows_of(&self, rows: &[u8]) -> Result<Self> {
        let mut table = Self { parts: None, ..self.top(0) };
        for row in csv::ReaderBuilder::new().has_headers(false).from_reader(rows).into_records() {
            let row = row.doing("read a table")?;
            table.columns.iter_mut().zip(&row).for_each(|(column, field)| column.fields.push(unguarded(field)));
        }
        Ok(table)
    }

    /// Describes the first cell in which this table's file in `folder` differs from it. If the table `is_partial`, the
    /// file may have further rows.
    pub fn first_difference(&self, folder: &Path, is_partial: bool) -> Result<Option<String>> {
        let name = &self.name;
        if self.is_saved_in(folder)? {
            return Ok(None);
        }
        let Some(text) = Text::read(&folder.join(name))? else {
            return Ok(Some(format!("{name} is missing")));
        };
        let mut published = filled_rows(&text.content, b',').map(|(_, fields)| fields);
        let header = published.next().unwrap_or_default();
        if !self.names().eq(&header) {
            let (header, fresh) = (header.join(","), self.names().join(","));
            return Ok(Some(format!("{name}, line 1: the columns are `{header}`, but the run gives `{fresh}`")));
        }
        let rows = |held: Self| {
            (0..held.rows()).map(move |row| held.columns.iter().map(|column| column.written(row).into()).collect())
        };
        let published = published.take(if is_partial { self.rows() } else { usize::MAX });
        let first = self.stretches().process_results(|fresh| {
            let mut rows = published.zip_longest(fresh.flat_map(rows)).map(|pair| pair.left_and_right()).zip(2..);
            rows.find(|((published, fresh), _)| published != fresh)
        })?;
        Ok(first.map(|((published, fresh), line)| {
            let label = self.row_label(fresh.as_ref().or(published.as_ref()).expect("one of the two has this row"));
            format!("{name}, line {line} ({label}){}", self.row_difference(published, fresh))
        }))
    }

    fn row_difference(&self, published: Option<Vec<String>>, fresh: Option<Vec<String>>) -> String {
        let (published, fresh) = match (published, fresh) {
            (Some(published), Some(fresh)) => (published, fresh),
            (None, _) => return ": the run gives this row, and the published table lacks it".to_owned(),
            (_, None) => return ": this row is published, and the run doesn't give it".to_owned(),
        };
        let column = published.iter().zip(&fresh).take_while(|(published, fresh)| published == fresh).count();
        let show =
            |row: &[String]| row.get(column).map_or("nothing".to_owned(), |field| format!("`{}`", excerpt(field, 200)));
        let name = self.names().nth(column).unwrap_or("past the last");
        format!(", column {name}: published {}, but the run gives {}", show(&published), show(&fresh))
    }

    fn row_label(&self, row: &[String]) -> String {
        let keys: &[&str] = match self.column("version") {
            Some(_) => &["version", "input"],
            None => &["problem", "model", "language", "input"],
        };
        let fields = self.names().zip(row).filter(|(column, _)| keys.contains(column)).collect_vec();
        let fields = if fields.is_empty() { self.names().zip(row).take(1).collect() } else { fields };
        fields.iter().map(|(column, field)| format!("{column} {}", excerpt(field, 200))).join(", ")
    }
}

impl Sheet {
    /// Reads the table under the first row that names `key`, which also settles the delimiter. Every column is text,
    /// and its name is in lower case. `None` where there is no such file.
    pub fn read(folder: &Path, name: &str, key: &str) -> Result<Option<Self>> {
        let Some(text) = Text::read(&folder.join(name))? else {
            return Ok(None);
        };
        let is_key = |field: &String| field.trim().eq_ignore_ascii_case(key);
        let headers = DELIMITERS.into_iter().filter_map(|delimiter| {
            let mut top = filled_rows(&text.content, delimiter).take(MAX_TITLE_ROWS);
            Some((delimiter, top.find(|(_, fields)| fields.len() > 1 && fields.iter().any(is_key))?))
        });
        let (delimiter, (header_line, header)) = headers.min_by_key(|(_, (line, _))| *line).ok_or_else(|| {
            let advice = "start the table with its column names, separated by commas, semicolons or tabs";
            Error::input(format!("{}:1", text.origin), format!("no header names the column `{key}`"), advice)
        })?;
        if header.iter().filter(|name| !name.trim().is_empty()).count() > MAX_COLUMNS {
            let (place, fault) =
                (format!("{}:{header_line}", text.origin), format!("there are over {MAX_COLUMNS} columns"));
            return Err(Error::input(place, fault, "keep those that you group by; docs/files.md has the limits"));
        }
        let column = |name: &String| Column { name: name.trim().to_lowercase(), kind: Kind::Text, fields: Vec::new() };
        let table = Table::new(name, header.iter().map(column).collect());
        let mut sheet = Self { table, origin: text.origin.clone(), header_line, lines: Vec::new() };
        let filled = |fields: &[String]| fields.iter().filter(|field| !field.trim().is_empty()).count();
        for (line, fields) in all_rows(&text, delimiter)? {
            if line > header_line {
                sheet.push(line, fields)?;
            } else if line < header_line && fields.len() >= filled(&header) && filled(&fields) > 1 {
                let fault = format!("this row looks like data, but stands above the header on line {header_line}");
                let advice = "move the header to the top, or remove this row if it is a title";
                return Err(Error::input(format!("{}:{line}", text.origin), fault, advice));
            }
        }
        // Row numbers from R or pandas, and a spreadsheet's margins.
        sheet.table.columns.retain(|column| !column.name.is_empty());
        if let Some(twice) = sheet.table.names().duplicates().next() {
            let fault = format!("two columns are called `{}`", excerpt(twice, 100));
            return Err(Error::input(sheet.header_place(), fault, "rename or remove one"));
        }
        Ok(Some(sheet))
    }

    fn push(&mut self, line: usize, fields: Vec<String>) -> Result<()> {
        let width = self.table.columns.len();
        let named = self.table.columns.iter().rposition(|column| !column.name.is_empty()).map_or(0, |last| last + 1);
        self.lines.push(line);
        if fields.len() < named || fields.iter().skip(named).any(|field| !field.trim().is_empty()) {
            return Err(Error::input(
                self.place(self.lines.len() - 1),
                format!("this row has {} fields, and the header has {named}", fields.len()),
                "give every column a field, and put quotes round any field that holds the separator, with no space before them",
            ));
        }
        for (column, field) in self.table.columns.iter_mut().zip(fields.into_iter().pad_using(width, |_| String::new()))
        {
            column.fields.push(field);
        }
        Ok(())
    }

    /// A table that has no file yet.
    pub fn of(table: Table) -> Self {
        Self { origin: table.name.clone(), header_line: 1, lines: (2..table.rows() + 2).collect(), table }
    }

    pub fn line(&self, row: usize) -> usize {
        self.lines[row]
    }

    /// `file:line`
    pub fn place(&self, row: usize) -> String {
        format!("{}:{}", self.origin, self.line(row))
    }

    pub fn header_place(&self) -> String {
        format!("{}:{}", self.origin, self.header_line)
    }
}
