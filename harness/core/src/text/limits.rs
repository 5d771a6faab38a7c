//! Reads a file, unless it is far larger than any of its kind should be.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use bytesize::ByteSize;

use crate::error::{Error, Result};

const VARIABLE: &str = "NXLAB_FILE_LIMIT";
/// Files with these extensions hold settings, specs and code.
const SMALL_KINDS: [&str; 7] = ["toml", "json", "md", "txt", "rs", "py", "js"];
const SMALL: ByteSize = ByteSize::mib(16);
/// Other files are tables and logs, which grow with a study.
const LARGE: ByteSize = ByteSize::gib(4);

/// Returns `None` if there is no such file.
pub fn read_bytes(path: &Path) -> Result<Option<Vec<u8>>> {
    let limit = limit(path)?;
    let unreadable = |error| Error::input(path.display(), error, "give a readable file");
    let file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        opened => opened.map_err(unreadable)?,
    };
    let stated = file.metadata().map_err(unreadable)?.len();
    let mut bytes = Vec::new();
    // A pipe states no size, so the bytes that are read are counted too.
    if stated <= limit.0 {
        bytes.reserve_exact(stated as usize);
        file.take(limit.0.saturating_add(1)).read_to_end(&mut bytes).map_err(unreadable)?;
    }
    if stated.max(bytes.len() as u64) > limit.0 {
        return Err(too_large(path, limit));
    }
    Ok(Some(bytes))
}

pub(super) fn too_large(path: &Path, limit: ByteSize) -> Error {
    let advice = format!("check that it is the right file, or raise the limit with {VARIABLE}; see docs/files.md");
    Error::input(path.display(), format!("the file is larger than the limit of {limit}"), advice)
}

/// The variable only raises a limit.
pub(super) fn limit(path: &Path) -> Result<ByteSize> {
    let extension = path.extension().unwrap_or_default();
    let is_small = SMALL_KINDS.iter().any(|kind| extension.eq_ignore_ascii_case(kind));
    let default = if is_small { SMALL } else { LARGE };
    let written = std::env::var(VARIABLE).unwrap_or_default();
    if written.is_empty() {
        return Ok(default);
    }
    match written.parse::<ByteSize>() {
        Ok(raised) => Ok(raised.max(default)),
        Err(_) => Err(Error::input(VARIABLE, "this is not a size", "give one such as 20GiB")),
    }
}
