//! Reads HumanEval+ and MBPP+, and the samples that people have for them, from the files of EvalPlus.

mod inputs;
mod mbpp;
mod published;
mod samples;
mod tasks;
mod unsampled;

use std::path::{Path, PathBuf};

use md5::{Digest, Md5};
use nxlab_core::error::{Error, Result};
use nxlab_core::problem::Problem;
use nxlab_core::text::Text;

pub use published::{Fetching, is_published};
pub use samples::{ModelSamples, Sample};
use tasks::Contents;

const MANUAL: &str = "docs/evaluate.md";
/// The driver sends a hash for an answer of many items, and this holds any that it sends whole.
pub(crate) const ANSWER_BYTES: usize = 8 << 20;

/// A file of problems.
pub struct Benchmark {
    /// This is the file's name without its extensions.
    pub name: String,
    pub text: Text,
    pub problems: Vec<Problem>,
}

impl Benchmark {
    /// `given` is the name of a published benchmark, or a path from `folder`.
    pub fn load(folder: &Path, given: &Path, fetching: Fetching) -> Result<Self> {
        Self::load_as(Contents::Whole, folder, given, fetching)
    }

    /// Gives problems with no reference and no inputs, but for the base ones if they are asked for.
    pub fn load_prompts(folder: &Path, given: &Path, fetching: Fetching, with_base_inputs: bool) -> Result<Self> {
        let contents = if with_base_inputs { Contents::PromptAndBaseInputs } else { Contents::Prompt };
        Self::load_as(contents, folder, given, fetching)
    }

    fn load_as(contents: Contents, folder: &Path, given: &Path, fetching: Fetching) -> Result<Self> {
        let path = match published::fetched(given, fetching)? {
            Some(path) => path,
            None => folder.join(given),
        };
        let text = read_lines(&path, "give a benchmark's file, or one of the names humaneval+ and mbpp+")?;
        Ok(Self { name: name_of(&path), problems: tasks::read_all(&text, contents)?, text })
    }

    /// The hash by which EvalPlus's results name their benchmark.
    pub fn md5(&self) -> String {
        hex::encode(Md5::digest(&self.text.content))
    }
}

/// Reads a JSON Lines file, which may be gzipped. `advice` is for a file that isn't there.
pub fn read_lines(path: &Path, advice: &str) -> Result<Text> {
    let text = if is_gzipped(path) { Text::read_gzipped(path)? } else { Text::read(path)? };
    text.ok_or_else(|| Error::input(path.display(), "there is no such file", advice))
}

fn is_gzipped(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// Takes off `.gz` and `.jsonl`, and no other ending, since a model's name may hold a dot.
fn name_of(path: &Path) -> String {
    let mut name = PathBuf::from(path.file_name().unwrap_or_default());
    for ending in ["gz", "jsonl", "json"] {
        if name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(ending)) {
            name.set_extension("");
        }
    }
    name.to_string_lossy().into_owned()
}
