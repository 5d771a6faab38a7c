//! The rows of a table of facts, in memory or on disk.

use std::ops::Range;
use std::sync::Arc;

use nxlab_core::error::{Doing, Result};
use nxlab_core::spill::{SpillExtent, SpillFile};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::TextColumn;

/// The rows of one table.
pub enum Rows<R> {
    Held(HeldRows<R>),
    Packed(Arc<PackedRows>),
    Spilled(SpilledRows<R>),
}

/// Rows in memory.
pub struct HeldRows<R> {
    pub rows: Vec<R>,
    /// The columns of the file that the rows were read from, in its order. It is `None` for a run's own rows.
    pub layout: Option<Vec<FileColumn>>,
}

/// A column of a file that was read.
pub struct FileColumn {
    pub name: String,
    /// The fields of a column that the lab doesn't know, which only pass through. The rows hold those of the others.
    pub extra_fields: Option<TextColumn>,
}

/// The rows of a file that may have millions. They stay in its tidy columns, where a field takes four bytes.
pub struct PackedRows {
    pub rows: usize,
    /// They are in the file's order.
    pub columns: Vec<PackedColumn>,
}

pub struct PackedColumn {
    pub name: String,
    pub fields: TextColumn,
    pub holds_counts: bool,
}

/// A run's rows that grow with the battery. They wait on disk, in parts.
#[derive(Clone)]
pub struct SpilledRows<R> {
    file: Arc<SpillFile>,
    parts: Vec<SpilledPart<R>>,
}

/// Where some rows of the type `R` lie in a spill file.
#[derive(Clone, Debug)]
pub struct SpilledPart<R> {
    extent: SpillExtent,
    row_type: std::marker::PhantomData<R>,
}

impl<R> Rows<R> {
    pub(super) fn of_run(rows: Vec<R>) -> Self {
        Self::Held(HeldRows { rows, layout: None })
    }

    pub(super) fn of_file(rows: Vec<R>, layout: Vec<FileColumn>) -> Self {
        Self::Held(HeldRows { rows, layout: Some(layout) })
    }

    pub(super) fn packed(rows: PackedRows) -> Self {
        Self::Packed(Arc::new(rows))
    }

    pub(super) fn spilled(file: &Arc<SpillFile>, parts: Vec<SpilledPart<R>>) -> Self {
        Self::Spilled(SpilledRows { file: file.clone(), parts })
    }

    pub(super) fn held(&self) -> Option<&HeldRows<R>> {
        match self {
            Self::Held(held) => Some(held),
            Self::Packed(_) | Self::Spilled(_) => None,
        }
    }
}

impl PackedRows {
    /// It is `None` where the file lacks the column.
    pub(super) fn field(&self, row: usize, column_name: &str) -> Option<&str> {
        let column = self.columns.iter().find(|column| column.name == column_name)?;
        Some(column.fields.get(row))
    }
}

impl<R: Serialize> SpilledPart<R> {
    /// Appends the rows to `file` as one part. There is no part without rows.
    pub(crate) fn write(rows: &[R], file: &SpillFile) -> Result<Option<Self>> {
        if rows.is_empty() {
            return Ok(None);
        }
        let bytes = postcard::to_stdvec(rows).doing("encode a table")?;
        Ok(Some(Self { extent: file.append(&bytes)?, row_type: std::marker::PhantomData }))
    }
}

impl<R: DeserializeOwned> SpilledPart<R> {
    pub(super) fn read(&self, file: &SpillFile) -> Result<Vec<R>> {
        postcard::from_bytes(&file.read(&self.extent)?).doing("read a table")
    }
}

impl<R: DeserializeOwned> SpilledRows<R> {
    /// Divides the parts into batches, in order. Each but the last holds at least this many bytes.
    pub fn batches(&self, min_bytes: u64) -> Vec<Range<usize>> {
        let mut batches = Vec::new();
        let mut start = 0;
        let mut bytes = 0;
        for (index, part) in self.parts.iter().enumerate() {
            bytes += part.extent.bytes();
            if bytes >= min_bytes || index + 1 == self.parts.len() {
                batches.push(start..index + 1);
                start = index + 1;
                bytes = 0;
            }
        }
        batches
    }

    /// Reads back the rows of one of the [`Self::batches`].
    pub fn read(&self, batch: Range<usize>) -> Result<Vec<R>> {
        let mut rows = Vec::new();
        for part in &self.parts[batch] {
            rows.append(&mut part.read(&self.file)?);
        }
        Ok(rows)
    }
}
