//! `nxlab fuzz`

use std::path::PathBuf;

use nxlab_core::error::Result;
use nxlab_engine::diff::SearchKind;

use super::exit::Exit;
use super::search_flags::SearchFlags;

/// Like `diff`, but until the time is up, and from the inputs that earlier searches kept
#[derive(clap::Args)]
pub struct Fuzz {
    /// The implementations: .rs, .py, .js or .ts files, or REV:path. One alone is compared across substrates
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    flags: SearchFlags,
    /// Where the inputs worth keeping are saved, for the next search to start from [default: in nxlab's cache]
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
}

impl Fuzz {
    pub fn execute(self) -> Result<Exit> {
        self.flags.execute(&self.flags.request(self.files, SearchKind::Fuzz { corpus: self.corpus }))
    }
}
