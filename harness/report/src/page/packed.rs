//! The page's data is compressed, so that the page stays small and the browser unpacks only what is opened.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use nxlab_core::error::{Doing, Result};

/// Compresses with gzip, and gives base64, in which nothing can end an HTML element.
pub fn packed(bytes: &[u8]) -> Result<String> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    let compressed = encoder.write_all(bytes).and_then(|()| encoder.finish()).doing("compress the page's data")?;
    Ok(BASE64_STANDARD.encode(compressed))
}
