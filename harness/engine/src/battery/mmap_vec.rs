//! Numbered strings of bytes in temporary files, so that a battery of any size takes little memory.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use memmap2::{Mmap, UncheckedAdvice};
use nxlab_core::error::{Error, Result};

const OFFSET_BYTES: usize = size_of::<usize>();
/// Reading a page brings in its neighbours too, up to this far on each side.
const READ_AROUND_BYTES: usize = 64 << 10;

/// Further vectors may keep this many bytes in memory for good, which saves reading them in for each version.
static RESIDENT_BYTES_LEFT: AtomicUsize = AtomicUsize::new(192 << 20);

/// A read-only vector of byte strings, in memory-mapped files.
pub struct MmapVec {
    bytes: Mmap,
    /// These say where each item starts, and then where the last ends.
    offsets: Mmap,
    /// Whether it is small enough never to be released.
    is_resident: bool,
}

pub struct MmapVecWriter {
    bytes: BufWriter<File>,
    offsets: BufWriter<File>,
    bytes_written: usize,
}

impl MmapVecWriter {
    pub fn new() -> Result<Self> {
        let mut writer = Self { bytes: temporary_file()?, offsets: temporary_file()?, bytes_written: 0 };
        writer.write_offset()?;
        Ok(writer)
    }

    pub fn extend(&mut self, items: &[Vec<u8>]) -> Result<()> {
        for item in items {
            self.bytes.write_all(item).map_err(unwritable)?;
            self.bytes_written += item.len();
            self.write_offset()?;
        }
        Ok(())
    }

    fn write_offset(&mut self) -> Result<()> {
        self.offsets.write_all(&self.bytes_written.to_ne_bytes()).map_err(unwritable)
    }

    pub fn finish(self) -> Result<MmapVec> {
        let bytes = map_temporary_file(self.bytes).map_err(unwritable)?;
        let offsets = map_temporary_file(self.offsets).map_err(unwritable)?;
        let size = bytes.len() + offsets.len();
        let is_resident = RESIDENT_BYTES_LEFT.try_update(Relaxed, Relaxed, |left| left.checked_sub(size)).is_ok();
        Ok(MmapVec { bytes, offsets, is_resident })
    }
}

impl MmapVec {
    pub fn len(&self) -> usize {
        self.offsets.len() / OFFSET_BYTES - 1
    }

    fn offset(&self, index: usize) -> usize {
        let (offsets, _) = self.offsets.as_chunks();
        usize::from_ne_bytes(offsets[index])
    }

    pub fn get(&self, index: usize) -> Option<&[u8]> {
        if index >= self.len() {
            return None;
        }
        Some(&self.bytes[self.offset(index)..self.offset(index + 1)])
    }

    /// Stops these items from counting as the lab's memory, until they are next read.
    pub fn release(&self, items: &Range<usize>) {
        if self.is_resident {
            return;
        }
        let start = items.start.min(self.len());
        let end = items.end.min(self.len());
        // Reading the offsets brings their pages in, so they are released last.
        release_pages(&self.bytes, self.offset(start)..self.offset(end));
        release_pages(&self.offsets, OFFSET_BYTES * start..OFFSET_BYTES * end);
    }
}

fn temporary_file() -> Result<BufWriter<File>> {
    let file = tempfile::tempfile().map_err(unwritable)?;
    Ok(BufWriter::new(file))
}

fn map_temporary_file(writer: BufWriter<File>) -> io::Result<Mmap> {
    let file = writer.into_inner()?;
    // SAFETY: the file has no name, and nothing writes to it again.
    unsafe { Mmap::map(&file) }
}

fn release_pages(map: &Mmap, bytes: Range<usize>) {
    let start = bytes.start.saturating_sub(READ_AROUND_BYTES);
    let end = map.len().min(bytes.end + READ_AROUND_BYTES);
    // SAFETY: the pages come back from the file as they were.
    let _ = unsafe { map.unchecked_advise_range(UncheckedAdvice::DontNeed, start, end - start) };
}

fn unwritable(error: io::Error) -> Error {
    let fault = format!("could not keep a battery in {}: {error}", std::env::temp_dir().display());
    Error::lab(fault, "make room there, or set TMPDIR to another folder")
}
