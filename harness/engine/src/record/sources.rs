//! `code.jsonl`: each version's reply, the code that was taken from it, and what went wrong with that.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::files::sha256;
use nxlab_core::problem::corpus::as_of;
use nxlab_core::text::{Text, json_line};
use nxlab_exec::language::CompilerError;
use nxlab_generate::Reply;
use serde::{Deserialize, Serialize};

use super::Manifest;

pub const SOURCES: &str = "code.jsonl";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct VersionCode {
    pub version: String,
    pub code: Option<String>,
    pub errors: Option<Vec<CompilerError>>,
    pub reply: Option<String>,
    pub first_panic: Option<String>,
    /// By input, the message of a crash or the result of a wrong type. Only the inputs that the page shows have one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub messages: BTreeMap<usize, String>,
    /// The same for the input that the fuzzer found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fuzz_message: Option<String>,
    /// The first call that gave no value, if the version died because it rarely returns one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_failure: Option<FailedCall>,
}

/// A call that gave no value.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FailedCall {
    pub arguments: String,
    /// As in `failures.csv`.
    pub detail: String,
    pub message: Option<String>,
}

impl VersionCode {
    /// The sources in a run folder, by version. It is `None` where the folder has no such file.
    pub fn all_in(run: &Path) -> Result<Option<HashMap<String, Self>>> {
        let Some(text) = Text::read(&run.join(SOURCES))? else {
            return Ok(None);
        };
        let mut sources = HashMap::new();
        for (place, line) in text.filled_lines() {
            let source: Self = json_line(&place, line, "docs/files.md")?;
            sources.insert(source.version.clone(), source);
        }
        Ok(Some(sources))
    }

    /// Adds the replies that a run folder doesn't hold. They come from the experiment, if that still has what was run.
    pub fn recover_replies(sources: &mut HashMap<String, Self>, run: &Path, manifest: &Manifest) {
        if sources.values().all(|source| source.reply.is_some()) {
            return;
        }
        let experiment = run.join(&manifest.provenance.experiment_path);
        for (file, hash) in &manifest.plan.hashes {
            let Some(model) = model_of_replies(file) else { continue };
            let Some(text) = text_with_hash(&experiment.join(file), hash) else { continue };
            let replies = text.filled_lines().filter_map(|(place, line)| Reply::parse(&place, line).ok());
            for (slot, replies) in replies.into_group_map_by(Reply::slot) {
                // Beside a stale one, the run's folder can't tell which was current.
                let [only] = &replies[..] else { continue };
                if let Some(source) = sources.get_mut(&slot.version_by(model)) {
                    source.reply.get_or_insert_with(|| only.reply.clone());
                }
            }
        }
    }
}

/// The model whose replies this file of an experiment holds, if it holds any.
fn model_of_replies(file: &str) -> Option<&str> {
    file.strip_prefix("replies/")?.strip_suffix(".jsonl")
}

/// The file as it was when it had this hash, if it has only grown since.
fn text_with_hash(path: &Path, hash: &str) -> Option<Text> {
    let text = as_of(Text::read(path).ok()??, hash);
    (sha256(&text.content) == hash).then_some(text)
}
