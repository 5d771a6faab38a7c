//! `code.jsonl`: each version's reply, the code that was taken from it, and why that didn't build.

use std::collections::HashMap;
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
pub struct Source {
    pub version: String,
    pub code: Option<String>,
    pub errors: Option<Vec<CompilerError>>,
    pub reply: Option<String>,
    pub first_panic: Option<String>,
}

impl Source {
    /// By version. `None` where the folder has no such file.
    pub fn all_in(run: &Path) -> Result<Option<HashMap<String, Self>>> {
        let read = |(place, line): (String, &str)| {
            json_line(&place, line, "docs/run-folder.md").map(|source: Self| (source.version.clone(), source))
        };
        Text::read(&run.join(SOURCES))?.map(|text| text.filled_lines().map(read).collect()).transpose()
    }

    /// For a run folder that doesn't hold its replies. They come from the experiment, if that still has what was run.
    pub fn recover_replies(sources: &mut HashMap<String, Self>, run: &Path, manifest: &Manifest) {
        if sources.values().all(|source| source.reply.is_some()) {
            return;
        }
        let experiment = run.join(&manifest.provenance.experiment_path);
        let stores = manifest.plan.hashes.iter().filter_map(|(file, hash)| {
            let model = file.strip_prefix("replies/")?.strip_suffix(".jsonl")?;
            let text = as_of(Text::read(&experiment.join(file)).ok()??, hash);
            (sha256(&text.content) == *hash).then_some((model, text))
        });
        for (model, text) in stores {
            let replies = text.filled_lines().filter_map(|(place, line)| Reply::parse(&place, line).ok());
            for (slot, replies) in replies.into_group_map_by(Reply::slot) {
                // Beside a stale one, the run's folder can't tell which was current.
                if let (Some(source), [only]) = (sources.get_mut(&slot.version_by(model)), &replies[..]) {
                    source.reply.get_or_insert_with(|| only.reply.clone());
                }
            }
        }
    }
}
