//! What `nxlab gate` does: a run, a bypass, or the check of a proof.

mod bypass;
mod check;
mod job;
mod run;

use std::path::{Path, PathBuf};

use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_core::problem::Problem;

pub use bypass::{BypassReport, BypassRequest, record_bypass};
pub use check::{ProofReport, ProofRequest, ProofStatus, ProofSummary, check_proof};
pub use job::GateReport;
pub use run::{CandidateSource, GateRequest, GeneratorRequest, run_gate};

use crate::gate::Candidate;
use crate::{state, text};

/// `function` is what the function is called in the files, if not as in the problem.
pub fn read_candidates(files: &[PathBuf], function: Option<&str>, problem: &Problem) -> Result<Vec<Candidate>> {
    files.iter().map(|file| Candidate::read(file, function, problem)).collect()
}

fn warn_of_a_read_only_lab(lab: &Path, listener: Listener) -> Result<()> {
    if let Some(folder) = state::fallback_folder(lab)? {
        listener(Event::Warning(&text::gate::read_only_lab(&folder)));
    }
    Ok(())
}
