//! Keeps the result of a slow stage in its evaluation's folder, so that the study resumes after it.

use std::path::Path;

use nxlab_core::error::{Doing, Result};
use nxlab_core::files::write_whole;
use nxlab_core::text::Text;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct StageFile<T> {
    format: u32,
    seed: u64,
    problems: Vec<T>,
}

/// A file of another format or seed is made again.
pub fn stored_or_made<T: Serialize + DeserializeOwned>(
    path: &Path,
    seed: u64,
    make: impl FnOnce() -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let stored = Text::read(path)?.and_then(|text| serde_json::from_str::<StageFile<T>>(&text.content).ok());
    if let Some(stored) = stored.filter(|stored| stored.format == FORMAT && stored.seed == seed) {
        return Ok(stored.problems);
    }
    let file = StageFile { format: FORMAT, seed, problems: make()? };
    write_whole(path, serde_json::to_vec(&file).doing("encode a stage of the study")?)?;
    Ok(file.problems)
}
