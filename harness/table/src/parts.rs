//! A table that may be too long to hold. Its rows wait on disk as CSV, in parts, and are only saved or compared.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::spill::{Extent, SpillFile};

use super::Table;

/// Parts are read back this many at a time, so that Parquet's row groups aren't tiny.
const PARTS_AT_ONCE: usize = 32;

#[derive(Clone, Debug)]
pub struct Parts {
    spill: Arc<SpillFile>,
    extents: Vec<Extent>,
}

impl Table {
    /// Puts its rows away as one part. `None` without any.
    pub fn put_away(&self, spill: &SpillFile) -> Result<Option<Extent>> {
        (self.rows() > 0).then(|| spill.append(&self.csv_rows()?)).transpose()
    }

    /// Follows its rows with those of tables like it.
    pub fn continued(self, spill: &Arc<SpillFile>, extents: Vec<Extent>) -> Self {
        Self { parts: Some(Parts { spill: spill.clone(), extents }), ..self }
    }

    /// The bytes of its file, in order.
    pub(super) fn csv_pieces(&self) -> impl Iterator<Item = Result<Vec<u8>>> {
        let parts = self.parts.iter().flat_map(|Parts { spill, extents }| extents.iter().map(|it| spill.read(it)));
        [self.csv_header(), self.csv_rows()].into_iter().chain(parts)
    }

    /// All its rows, as tables that are held. There is at least one.
    pub(super) fn stretches(&self) -> impl Iterator<Item = Result<Self>> {
        let stretch = |spill: &SpillFile, extents: &[Extent]| {
            let parts: Vec<Vec<u8>> = extents.iter().map(|extent| spill.read(extent)).try_collect()?;
            self.with_rows_of(&parts.concat())
        };
        let parts = self.parts.iter().flat_map(move |Parts { spill, extents }| {
            extents.chunks(PARTS_AT_ONCE).map(move |extents| stretch(spill, extents))
        });
        [Ok(Self { parts: None, ..self.clone() })].into_iter().chain(parts)
    }

    /// Whether its file in `folder` has the very bytes that it would write.
    pub(super) fn is_saved_in(&self, folder: &Path) -> Result<bool> {
        let Ok(mut file) = File::open(folder.join(&self.name)).map(BufReader::new) else {
            return Ok(false);
        };
        let comes_next = |piece: Vec<u8>| {
            let mut found = vec![0; piece.len()];
            file.read_exact(&mut found).is_ok() && found == piece
        };
        let starts_with_all = self.csv_pieces().process_results(|mut pieces| pieces.all(comes_next))?;
        Ok(starts_with_all && file.fill_buf().is_ok_and(<[u8]>::is_empty))
    }
}
