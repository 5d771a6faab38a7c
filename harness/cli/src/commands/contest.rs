//! `nxlab contest`

use std::path::PathBuf;

use nxlab_core::error::Result;
use nxlab_engine::contest::{self, ContestOutcome, ContestRequest};

use super::exit::Exit;
use super::print;
use super::progress::with_progress;
use super::spending::SpendingFlags;

/// Ask for acceptance examples under two opposed framings, and list the inputs on which the sides differ
#[derive(clap::Args)]
pub struct Contest {
    /// A target's folder, or a built-in's name. It needs no reference
    target: PathBuf,
    /// The models, each of which takes both sides [default: those with recorded replies]
    #[arg(long, alias = "generators", value_name = "NAME", value_delimiter = ',')]
    generator: Vec<String>,
    #[command(flatten)]
    spending: SpendingFlags,
    /// Where the replies are kept [default: contests/TARGET/replies in the lab]
    #[arg(long, value_name = "DIR")]
    replies: Option<PathBuf>,
    /// For recorded generators: take in the replies in DIR/NAME, and write the unanswered prompts there
    #[arg(long, value_name = "DIR")]
    exchange: Option<PathBuf>,
    /// Print the disputes as JSON
    #[arg(long)]
    json: bool,
}

impl Contest {
    pub fn execute(self) -> Result<Exit> {
        let request = ContestRequest {
            target: self.target,
            generators: self.generator,
            replies: self.replies,
            exchange: self.exchange,
            spending: self.spending.spending(),
        };
        let report = with_progress(|listener| contest::run(&request, listener))?;
        if self.json {
            print(nxlab_report::contest::json(&report))?;
        } else {
            print(nxlab_report::contest::text(&report))?;
        }
        Ok(match report.outcome() {
            ContestOutcome::Agreed => Exit::Done,
            ContestOutcome::Disputed => Exit::CheckFailed,
            ContestOutcome::Inconclusive => Exit::CouldNotFindOut,
        })
    }
}
