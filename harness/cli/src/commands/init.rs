//! `nxlab init`

use std::path::PathBuf;

use nxlab_core::error::Result;
use nxlab_core::text::excerpt;
use serde_json::json;

use super::exit::Exit;
use super::print;
use crate::scaffold::{self, WrittenPaths};

/// Write a lab with the built-in targets and generators, experiments/nx and the manual. No file is replaced
#[derive(clap::Args)]
pub struct Init {
    /// The lab's folder, which need not exist
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Print what was written and kept as JSON
    #[arg(long)]
    json: bool,
}

impl Init {
    pub fn execute(self) -> Result<Exit> {
        let WrittenPaths { written, kept } = scaffold::lab(&self.dir)?;
        let dir = self.dir.to_string_lossy();
        if self.json {
            print(json!({"lab": dir, "written": written, "kept": kept}))?;
            return Ok(Exit::Done);
        }
        let names: Vec<_> = kept.iter().map(|path| path.to_string_lossy()).collect();
        let news = match (written.len(), kept.len()) {
            (0, _) => format!("{dir} is a whole lab already, and nothing was changed."),
            (_, 0) => format!("The lab is in {dir}"),
            _ => format!("The lab is in {dir}\nKept as they were: {}", excerpt(&names.join(", "), 300)),
        };
        let enter =
            if dir == "." { String::new() } else { format!("  cd {}\n", shlex::try_quote(&dir).unwrap_or_default()) };
        let next = "  nxlab run experiments/nx\n\ndocs/study.md there measures your own function with your own model.";
        print(format_args!("{news}\n\nNext:\n{enter}{next}"))?;
        Ok(Exit::Done)
    }
}
