//! `nxlab diff`

use nxlab_core::error::Result;
use nxlab_engine::diff::{DEFAULT_DIFF_INPUTS, SearchKind};

use super::exit::Exit;
use super::search_flags::SearchFlags;

/// Find and shrink disagreements among your own implementations of one function
#[derive(clap::Args)]
pub struct Diff {
    #[command(flatten)]
    flags: SearchFlags,
    /// How many random inputs to draw
    #[arg(long, value_name = "N", default_value_t = DEFAULT_DIFF_INPUTS, value_parser = clap::value_parser!(u32).range(..=100_000_000))]
    inputs: u32,
    /// Run this input alone, as a JSON array of the arguments
    #[arg(long, value_name = "JSON", conflicts_with = "inputs")]
    input: Option<String>,
    /// Set each Python file against itself on exact fractions. That finds rounding errors, never a wrong formula
    #[arg(long, conflicts_with = "reference")]
    exact: bool,
}

impl Diff {
    pub fn execute(self) -> Result<Exit> {
        let search = match self.input {
            Some(input) => SearchKind::OneInput(input),
            None => SearchKind::Random { inputs: self.inputs as usize },
        };
        self.flags.execute(search, self.exact)
    }
}
