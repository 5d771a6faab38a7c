//! What an unfinished run has done so far: a line of JSON for each step, and a second file for what is bulky.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use nxlab_core::error::{Doing, Result};
use nxlab_core::files::{lock, open_for_appending};
use nxlab_core::spill::SpillFile;
use serde::Serialize;
use serde::de::DeserializeOwned;

const LINES: &str = "journal.jsonl";
const BULK: &str = "journal.bin";
const CHECKSUM: &str = ",\"line_crc32\":";

pub struct Journal {
    folder: PathBuf,
    lines: Mutex<File>,
    pub bulk: SpillFile,
}

impl Journal {
    pub fn for_writing(folder: &Path) -> Result<Self> {
        // NFS keeps a folder's lock to one machine, but not a file's.
        let lines = lock(open_for_appending(&folder.join(LINES))?, folder)?;
        Self::with(folder, lines, File::options().read(true).write(true).create(true).truncate(false))
    }

    pub fn for_reading(folder: &Path) -> Result<Self> {
        let path = folder.join(LINES);
        Self::with(folder, File::open(&path).on_file("open", &path)?, File::options().read(true))
    }

    fn with(folder: &Path, lines: File, options: &fs::OpenOptions) -> Result<Self> {
        let path = folder.join(BULK);
        let bulk = SpillFile::of(options.open(&path).on_file("open", &path)?, &path)?;
        Ok(Self { folder: folder.to_owned(), lines: lines.into(), bulk })
    }

    /// The entries of this type. A line that is torn or altered is dropped, and its work is done again.
    pub fn recall<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let path = self.folder.join(LINES);
        let bytes = fs::read(&path).on_file("read", &path)?;
        let lines = bytes.split(|&byte| byte == b'\n').filter_map(|line| str::from_utf8(line).ok());
        Ok(lines.filter(|line| is_whole(line)).filter_map(|line| serde_json::from_str(line).ok()).collect())
    }

    /// Appends a line for `entry`, which must be a struct.
    pub fn remember(&self, entry: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(entry).doing("encode a result")?;
        let unclosed = json.strip_suffix('}').expect("an entry is an object");
        // The line break comes first, so that a torn line can't swallow this one.
        let line = format!("\n{}", close_with_checksum(unclosed));
        let mut lines = self.lines.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        lines.write_all(line.as_bytes()).on_file("write", &self.folder.join(LINES))
    }

    pub fn remove(self) -> Result<()> {
        let paths = [LINES, BULK].map(|name| self.folder.join(name));
        drop(self);
        for path in paths {
            fs::remove_file(&path).on_file("remove", &path)?;
        }
        Ok(())
    }
}

fn is_whole(line: &str) -> bool {
    match line.rsplit_once(CHECKSUM) {
        Some((unclosed, _)) => close_with_checksum(unclosed) == line.trim_end(),
        // Lines of format 1 have no checksum.
        None => true,
    }
}

/// Ends an object with the checksum of all that it holds so far.
fn close_with_checksum(unclosed: &str) -> String {
    format!("{unclosed}{CHECKSUM}{}}}", crc32fast::hash(unclosed.as_bytes()))
}
