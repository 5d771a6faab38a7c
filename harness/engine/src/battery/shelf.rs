//! Numbered strings of bytes in temporary files, so that a battery of any size takes little memory.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use memmap2::{Mmap, UncheckedAdvice};
use nxlab_core::error::{Error, Result};

const WORD: usize = size_of::<usize>();
/// Reading a page brings in its neighbours too.
const NEIGHBOURHOOD: usize = 64 << 10;

/// Bytes that further shelves may keep in memory for good, which saves reading them in for each version.
static ALLOWANCE: AtomicUsize = AtomicUsize::new(192 << 20);

pub struct MmapVec {
    bytes: Mmap,
    /// Where each item starts, and then where the last ends.
    bounds: Mmap,
    is_resident: bool,
}

pub struct MmapVecWriter {
    bytes: BufWriter<File>,
    bounds: BufWriter<File>,
    length: usize,
}

fn unwritable(error: io::Error) -> Error {
    let fault = format!("could not keep a battery in {}: {error}", std::env::temp_dir().display());
    Error::lab(fault, "make room there, or set TMPDIR to another folder")
}

impl MmapVecWriter {
    pub fn new() -> Result<Self> {
        let file = || tempfile::tempfile().map(BufWriter::new).map_err(unwritable);
        let mut filling = Self { bytes: file()?, bounds: file()?, length: 0 };
        filling.extend(&[Vec::new()]).map(|()| filling)
    }

    pub fn extend(&mut self, items: &[Vec<u8>]) -> Result<()> {
        let add = |item: &Vec<u8>| {
            self.length += item.len();
            self.bytes.write_all(item).and_then(|()| self.bounds.write_all(&self.length.to_ne_bytes()))
        };
        items.iter().try_for_each(add).map_err(unwritable)
    }

    pub fn finish(self) -> Result<MmapVec> {
        // SAFETY: the file has no name, and nothing writes to it again.
        let map = |file: BufWriter<File>| unsafe { Mmap::map(&file.into_inner()?) };
        let (bytes, bounds) = (map(self.bytes).map_err(unwritable)?, map(self.bounds).map_err(unwritable)?);
        let is_resident = ALLOWANCE.try_update(Relaxed, Relaxed, |left| left.checked_sub(bytes.len() + bounds.len()));
        Ok(MmapVec { bytes, bounds, is_resident: is_resident.is_ok() })
    }
}

impl MmapVec {
    pub fn len(&self) -> usize {
        self.bounds.len() / WORD - 1
    }

    fn start(&self, index: usize) -> usize {
        usize::from_ne_bytes(self.bounds.as_chunks().0[index])
    }

    pub fn get(&self, index: usize) -> Option<&[u8]> {
        (index < self.len()).then(|| &self.bytes[self.start(index)..self.start(index + 1)])
    }

    /// Stops these items from counting as the lab's memory, until they are next read.
    pub fn put_back(&self, items: &Range<usize>) {
        if self.is_resident {
            return;
        }
        let [first, end] = [items.start, items.end].map(|index| index.min(self.len()));
        for (map, start, end) in
            [(&self.bytes, self.start(first), self.start(end)), (&self.bounds, WORD * first, WORD * end)]
        {
            let (start, end) = (start.saturating_sub(NEIGHBOURHOOD), map.len().min(end + NEIGHBOURHOOD));
            // SAFETY: the pages come back from the file as they were.
            let _ = unsafe { map.unchecked_advise_range(UncheckedAdvice::DontNeed, start, end - start) };
        }
    }
}
