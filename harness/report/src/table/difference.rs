//! Finds where a published table differs from the one that a run gives today.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::text::{Text, excerpt};
use nxlab_engine::record::filled_rows;

use super::Table;
use super::files::CSV_BATCH_BYTES;

const MAX_CHARS: usize = 200;

impl Table {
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
        let mut published_rows =
            filled_rows(&text.content, b',').map(|row| row.fields().map(String::from).collect_vec());
        let header = published_rows.next().unwrap_or_default();
        if !self.names().eq(&header) {
            let published = header.join(",");
            let fresh = self.names().join(",");
            return Ok(Some(format!("{name}, line 1: the columns are `{published}`, but the run gives `{fresh}`")));
        }
        let mut line = 2;
        for batch in self.batches(CSV_BATCH_BYTES) {
            let batch = self.batch(batch)?;
            for row in 0..batch.rows() {
                let fresh = batch.written_row(row);
                let difference = match published_rows.next() {
                    Some(published) if published == fresh => {
                        line += 1;
                        continue;
                    }
                    Some(published) => self.cell_difference(&published, &fresh),
                    None => ": the run gives this row, and the published table lacks it".to_owned(),
                };
                return Ok(Some(self.row_place(line, &fresh) + &difference));
            }
        }
        match published_rows.next() {
            Some(published) if !is_partial => {
                Ok(Some(self.row_place(line, &published) + ": this row is published, and the run doesn't give it"))
            }
            _ => Ok(None),
        }
    }

    /// Whether its file in `folder` has the very bytes that it would write.
    fn is_saved_in(&self, folder: &Path) -> Result<bool> {
        let Ok(file) = File::open(folder.join(&self.name)) else {
            return Ok(false);
        };
        let mut file = BufReader::new(file);
        let mut is_same = true;
        self.write_csv(|piece| {
            let mut found = vec![0; piece.len()];
            is_same = is_same && file.read_exact(&mut found).is_ok() && found == piece;
            Ok(())
        })?;
        Ok(is_same && file.fill_buf().is_ok_and(<[u8]>::is_empty))
    }

    fn written_row(&self, row: usize) -> Vec<String> {
        self.columns.iter().map(|column| column.values.get(row).written().into_owned()).collect()
    }

    fn cell_difference(&self, published: &[String], fresh: &[String]) -> String {
        let column = published.iter().zip(fresh).take_while(|(published, fresh)| published == fresh).count();
        let shown = |row: &[String]| match row.get(column) {
            Some(field) => format!("`{}`", excerpt(field, MAX_CHARS)),
            None => "nothing".to_owned(),
        };
        let name = self.names().nth(column).unwrap_or("past the last");
        format!(", column {name}: published {}, but the run gives {}", shown(published), shown(fresh))
    }

    /// Names a row by its line, and by the columns that identify it or else the first.
    fn row_place(&self, line: usize, row: &[String]) -> String {
        let keys: &[&str] = match self.column("version") {
            Some(_) => &["version", "input"],
            None => &["problem", "model", "language", "input"],
        };
        let mut fields = self.names().zip(row).filter(|(column, _)| keys.contains(column)).collect_vec();
        if fields.is_empty() {
            fields.extend(self.names().zip(row).next());
        }
        let label = fields.iter().map(|(column, field)| format!("{column} {}", excerpt(field, MAX_CHARS))).join(", ");
        format!("{}, line {line} ({label})", self.name)
    }
}
