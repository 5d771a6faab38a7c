//! Reads a gzipped text file.

use std::io::Read;
use std::path::Path;

use flate2::read::MultiGzDecoder;

use super::limits::{limit, too_large};
use super::{Text, read_bytes};
use crate::error::{Error, Result};

impl Text {
    /// Returns `None` if there is no such file. The limit on a file's size holds for the text too.
    pub fn read_gzipped(path: &Path) -> Result<Option<Self>> {
        let Some(packed) = read_bytes(path)? else {
            return Ok(None);
        };
        let limit = limit(path)?;
        let mut bytes = Vec::new();
        let unpacked = MultiGzDecoder::new(packed.as_slice()).take(limit.0.saturating_add(1)).read_to_end(&mut bytes);
        if let Err(error) = unpacked {
            let line = 1 + bytes.iter().filter(|&&byte| byte == b'\n').count();
            return Err(Error::input(
                format!("{}:{line}", path.display()),
                format!("the gzip data is cut short or damaged here: {error}"),
                "copy or download the file again. If it has been unpacked already, take `.gz` off its name",
            ));
        }
        if bytes.len() as u64 > limit.0 {
            return Err(too_large(path, limit));
        }
        Self::new(path.display().to_string(), &bytes).map(Some)
    }
}
