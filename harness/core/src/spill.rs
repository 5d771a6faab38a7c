//! A file that threads append parts to, so that what grows with a run stays out of memory.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

use crate::error::{Doing, Result};

#[derive(Debug)]
pub struct SpillFile {
    file: File,
    /// Messages name the file by this path.
    path: PathBuf,
    end: AtomicU64,
}

/// The position and checksum of one part of a [`SpillFile`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SpillExtent {
    start: u64,
    length: u64,
    crc32: u32,
}

impl SpillExtent {
    pub fn bytes(&self) -> u64 {
        self.length
    }
}

impl SpillFile {
    /// It leaves nothing behind in `folder`, however the lab ends.
    pub fn temporary(folder: &Path) -> Result<Self> {
        let file = tempfile::tempfile_in(folder).on_file("write in", folder)?;
        Self::of(file, folder)
    }

    /// New parts go after all that the file holds.
    pub fn of(file: File, path: &Path) -> Result<Self> {
        let length = file.metadata().on_file("open", path)?.len();
        Ok(Self { file, path: path.to_owned(), end: AtomicU64::new(length) })
    }

    pub fn append(&self, part: &[u8]) -> Result<SpillExtent> {
        let length = part.len() as u64;
        let start = self.end.fetch_add(length, Relaxed);
        self.file.write_all_at(part, start).on_file("write to", &self.path)?;
        Ok(SpillExtent { start, length, crc32: crc32fast::hash(part) })
    }

    /// Fails unless the part is as it was written.
    pub fn read(&self, extent: &SpillExtent) -> Result<Vec<u8>> {
        // A damaged extent may claim any length.
        let length = extent.length.min(self.end.load(Relaxed));
        let mut part = vec![0; length as usize];
        self.file.read_exact_at(&mut part, extent.start).on_file("read", &self.path)?;
        if crc32fast::hash(&part) != extent.crc32 {
            return Err("it is damaged").on_file("read", &self.path);
        }
        Ok(part)
    }
}
