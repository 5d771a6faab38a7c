//! What `nxlab gate` does: a run, a bypass, or the check of a proof.

mod bypass;
mod check;
mod job;
mod run;

use std::path::{Path, PathBuf};

use nxlab_core::error::Result;
use nxlab_core::event::{Event, Listener};
use nxlab_core::problem::Problem;
use nxlab_engine::search::read_modules;
use nxlab_exec::language::ProjectOptions;

pub use bypass::{BypassReport, BypassRequest, record_bypass};
pub use check::{ProofReport, ProofRequest, ProofStatus, ProofSummary, check_proof};
pub use job::GateReport;
pub use run::{CandidateSource, GateRequest, GeneratorRequest, run_gate};

use crate::gate::Candidate;
use crate::{state, text};

/// `function` is what the function is called in the files, if not as in the problem.
pub fn read_candidates(
    files: &[PathBuf],
    function: Option<&str>,
    project: &ProjectOptions,
    problem: &Problem,
) -> Result<Vec<Candidate>> {
    Ok(read_modules(files, project)?.iter().map(|module| Candidate::new(module, function, problem)).collect())
}

fn warn_of_a_read_only_lab(lab: &Path, listener: Listener) -> Result<()> {
    if let Some(folder) = state::fallback_folder(lab)? {
        listener(Event::Warning(&text::gate::read_only_lab(&folder)));
    }
    Ok(())
}
