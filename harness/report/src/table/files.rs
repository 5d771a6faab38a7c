//! Writes a table as CSV or Parquet, a frame at a time.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::Path;

use nxlab_core::error::{Doing, Result};
use nxlab_core::files::write_whole_with;
use nxlab_core::workers::in_order;
use polars_core::prelude::{Column, DataFrame};
use polars_io::prelude::{CsvWriter, ParquetWriter, SerWriter};

use super::{ColumnValues, Table};

/// Dozens of batches are in memory at once, so each is small.
pub(super) const CSV_BATCH_BYTES: u64 = 128 << 10;

impl Table {
    /// Writes its CSV file.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let path = folder.join(&self.name);
        write_whole_with(&path, |file| self.write_csv(|piece| file.write_all(&piece).on_file("write", &path)))
    }

    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_csv(|mut piece| {
            bytes.append(&mut piece);
            Ok(())
        })?;
        Ok(bytes)
    }

    /// Gives `take` the bytes of its CSV file, in order. The batches are encoded in parallel.
    pub(super) fn write_csv(&self, mut take: impl FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        take(self.slice(0..0).held_csv(true)?)?;
        in_order(self.batches(CSV_BATCH_BYTES), |batch| self.batch(batch)?.held_csv(false), take)
    }

    /// The rows that it holds in memory, as CSV.
    fn held_csv(&self, with_header: bool) -> Result<Vec<u8>> {
        let mut frame = self.frame(ColumnValues::for_csv)?;
        let mut bytes = Vec::new();
        let writer = CsvWriter::new(&mut bytes).include_header(with_header).with_float_scientific(Some(false));
        // The batches already share the threads out.
        let mut writer =
            writer.n_threads(1).with_batch_size(NonZeroUsize::new(self.rows()).unwrap_or(NonZeroUsize::MIN));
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
        for batch in self.row_groups() {
            writer.write_batch(&self.batch(batch)?.frame(ColumnValues::for_parquet)?).doing(WRITING)?;
        }
        writer.finish().doing(WRITING)?;
        Ok(())
    }

    fn frame(&self, for_format: fn(&ColumnValues, &str) -> Column) -> Result<DataFrame> {
        let columns = self.columns.iter().map(|column| for_format(&column.values, &column.name)).collect();
        DataFrame::new(self.rows(), columns).doing("encode a table")
    }
}
