//! `nxlab fuzz`

use std::path::PathBuf;

use nxlab_core::error::Result;
use nxlab_engine::search::{Corpus, fuzz};
use nxlab_report::Findings;

use super::hunting::Hunting;
use crate::commands::exit::Exit;

/// Like `diff`, guided by coverage of the Rust files' own code
#[derive(clap::Args)]
pub struct Fuzz {
    #[command(flatten)]
    hunting: Hunting,
    /// Where the inputs worth keeping are saved, for the next search to start from [default: in nxlab's cache]
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
}

impl Fuzz {
    pub fn execute(self) -> Result<Exit> {
        self.hunting.execute(false, |mut sweep, runtime, listener| {
            let mut corpus = Corpus::open(self.corpus.as_deref(), sweep.comparator.problem, listener)?;
            let fuzzing = fuzz(&mut sweep, runtime, &mut corpus, self.hunting.effort(), listener)?;
            let found = sweep.findings()?;
            let mut findings = Findings::new(sweep, &found);
            findings.fuzzing = Some(fuzzing);
            Ok(findings)
        })
    }
}
