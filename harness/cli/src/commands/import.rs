//! `nxlab import`

use std::path::PathBuf;

use nxlab_core::error::Result;
use nxlab_generate::{Store, exchange};
use serde_json::json;

use super::exit::Exit;
use super::print;

/// Record replies that were obtained elsewhere, unchanged
#[derive(clap::Args)]
pub struct Import {
    /// The experiment's folder
    experiment: PathBuf,
    /// JSON Lines files of replies, NAME.reply.md files, or folders of those
    #[arg(required = true)]
    replies: Vec<PathBuf>,
    /// The generator that wrote them
    #[arg(long, value_name = "NAME")]
    generator: String,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
}

impl Import {
    pub fn execute(self) -> Result<Exit> {
        let experiment = super::load_experiment(&self.experiment, true)?;
        let generator = experiment.generator(&self.generator)?;
        let mut replies = Vec::new();
        for path in &self.replies {
            replies.extend(exchange::read_replies(path)?);
        }
        let path = experiment.replies_path(generator);
        let exchange::Imported { added, already_there } =
            exchange::import(replies, experiment.prompts_of(generator), generator, &path)?;
        let missing = Store::read(&path)?.unanswered(experiment.prompts_of(generator), generator)?.len();
        if self.json {
            print(json!({"added": added, "already_there": already_there, "missing": missing}))?;
        } else {
            print(format_args!(
                "{}: {added} added, {already_there} there already, {missing} still missing.",
                path.display()
            ))?;
        }
        Ok(Exit::Done)
    }
}
