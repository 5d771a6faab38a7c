//! Writes a table as CSV or Parquet, a frame at a time.

use std::io::Write;
use std::path::Path;

use nxlab_core::error::{Doing, Result};
use nxlab_core::files::write_whole_with;
use polars::prelude::{Column, CsvWriter, DataFrame, ParquetWriter, SerWriter};

use super::{ColumnValues, Table};

impl Table {
    pub fn save(&self, folder: &Path, as_parquet_too: bool) -> Result<()> {
        let path = folder.join(&self.name);
        write_whole_with(&path, |file| {
            for piece in self.csv_pieces() {
                file.write_all(&piece?).on_file("write", &path)?;
            }
            Ok(())
        })?;
        if as_parquet_too {
            write_whole_with(&folder.join(self.parquet_name()), |file| self.write_parquet(file))?;
        }
        Ok(())
    }

    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for piece in self.csv_pieces() {
            bytes.append(&mut piece?);
        }
        Ok(bytes)
    }

    /// The bytes of its CSV file, in order.
    pub(super) fn csv_pieces(&self) -> impl Iterator<Item = Result<Vec<u8>>> {
        let header = self.long_rows.is_some().then(|| self.held_csv(true));
        let rows = self.batches().map(|batch| batch?.held_csv(self.long_rows.is_none()));
        header.into_iter().chain(rows)
    }

    /// The rows that it holds in memory, as CSV.
    fn held_csv(&self, with_header: bool) -> Result<Vec<u8>> {
        let mut frame = self.frame(ColumnValues::for_csv)?;
        let mut bytes = Vec::new();
        let mut writer = CsvWriter::new(&mut bytes).include_header(with_header).with_float_scientific(Some(false));
        writer.finish(&mut frame).doing("encode a table")?;
        Ok(bytes)
    }

    pub(crate) fn parquet_name(&self) -> String {
        self.name.replace(".csv", ".parquet")
    }

    /// Writes the same figures as the CSV, typed, with null for undefined.
    pub(crate) fn write_parquet(&self, out: &mut dyn Write) -> Result<()> {
        const WRITING: &str = "write a table as Parquet";
        let held = self.frame(ColumnValues::for_parquet)?;
        let mut writer = ParquetWriter::new(out).batched(held.schema()).doing(WRITING)?;
        for batch in self.batches() {
            writer.write_batch(&batch?.frame(ColumnValues::for_parquet)?).doing(WRITING)?;
        }
        writer.finish().doing(WRITING)?;
        Ok(())
    }

    fn frame(&self, for_format: fn(&ColumnValues, &str) -> Column) -> Result<DataFrame> {
        let columns = self.columns.iter().map(|column| for_format(&column.values, &column.name)).collect();
        DataFrame::new(self.rows(), columns).doing("encode a table")
    }
}
