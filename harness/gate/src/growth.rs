//! The names under which the study of the gate's payoff uses [`crate::corpus`].

use nxlab_core::error::Result;
use nxlab_core::problem::{Case, Problem};

use crate::corpus::CheckFailure;
pub use crate::corpus::{CorpusLog as Log, first_failure as first_showing, isolate_case as prepare_to_try};

impl Log {
    /// Calls [`Log::add_check`], and returns the check's ID and whether it is new.
    pub fn add(self, case: &Case, why: &str, failure: &CheckFailure, problem: &Problem) -> Result<(String, bool)> {
        let check = self.add_check(case, why, failure, problem)?;
        Ok((check.id, check.is_new))
    }
}
