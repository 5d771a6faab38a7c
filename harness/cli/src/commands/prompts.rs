//! `nxlab prompts`

use std::path::PathBuf;

use nxlab_core::error::Result;
use nxlab_generate::{Store, exchange};
use serde_json::json;

use super::exit::Exit;
use super::print;

/// Hand out an experiment's prompts, to get replies from a model that nxlab can't call
#[derive(clap::Args)]
pub struct Prompts {
    /// The experiment's folder
    experiment: PathBuf,
    /// Only the prompts that this generator has not answered yet
    #[arg(long, value_name = "NAME")]
    generator: Option<String>,
    /// Write one file for each prompt here, rather than JSON Lines to stdout
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print JSON Lines, which is the default
    #[arg(long, conflicts_with = "out")]
    json: bool,
}

impl Prompts {
    pub fn execute(self) -> Result<Exit> {
        let experiment = super::load_experiment(&self.experiment, true)?;
        let prompts: Vec<_> = match &self.generator {
            Some(name) => {
                let generator = experiment.generator(name)?;
                let store = Store::read(&experiment.replies_path(generator))?;
                store.unanswered(experiment.prompts_of(generator), generator)?
            }
            None => experiment.prompts.iter().collect(),
        };
        if prompts.is_empty() {
            super::tell("Every prompt has its reply already.");
        } else if let Some(folder) = &self.out {
            exchange::export(&prompts, folder)?;
            print(format_args!(
                "Wrote {} prompts to {}. Save the reply to each NAME.prompt.md as NAME.reply.md, then use `nxlab import`.",
                prompts.len(),
                folder.display()
            ))?;
        } else {
            for prompt in prompts {
                print(json!({
                    "problem": prompt.slot.problem,
                    "language": prompt.slot.language,
                    "sample": prompt.slot.sample,
                    "framing": prompt.framing,
                    "prompt_hash": prompt.hash,
                    "prompt": prompt.text,
                }))?;
            }
        }
        Ok(Exit::Done)
    }
}
