//! The library's `verify`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use nxlab_core::error::Result;
use nxlab_core::event::Listener;
use nxlab_exec::machine::Machine;

use crate::options::collecting_warnings;
use crate::workflow::stored::Moved;
use crate::workflow::verify::{Rerun, VerifyRequest};

/// Which result to verify, and how. Start from [`VerifyOptions::new`], and set the fields that should differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// The folder of a finished run or study.
    pub results: PathBuf,
    /// The experiment's folder, if it has moved.
    pub experiment: Option<PathBuf>,
    /// How many versions are built and run at once. By default it is one for each core.
    pub jobs: Option<NonZeroUsize>,
}

impl VerifyOptions {
    /// The defaults of `nxlab verify RESULTS`.
    pub fn new(results: impl Into<PathBuf>) -> Self {
        Self { results: results.into(), experiment: None, jobs: None }
    }
}

/// How a published result compares with the same experiment, run again.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    pub verdict: VerifyVerdict,
    /// The first cell that differs in each table, in words.
    pub differences: Vec<String>,
    /// The files, settings and toolchains that have changed since the result was published.
    pub changed: Vec<String>,
    pub warnings: Vec<String>,
}

/// Whether a published result holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VerifyVerdict {
    /// Every table is the same.
    Reproduced,
    /// A table differs, on the same toolchains.
    Differs,
    /// A table differs, but the result's toolchains or kind of processor could not be had. That is no pass.
    Inconclusive,
}

/// `rerun` makes the tables again. It is passed in because the studies, which make tables too, are a layer below.
pub fn verify(
    options: &VerifyOptions,
    rerun: impl FnOnce(&VerifyRequest, Listener) -> Result<Rerun>,
) -> Result<Verification> {
    let request = VerifyRequest {
        results: options.results.clone(),
        moved: Moved { experiment: options.experiment.clone(), python: None },
        machine: Machine { jobs: options.jobs, ..Machine::default() },
        quick: false,
    };
    let (rerun, warnings) = collecting_warnings(|listener| rerun(&request, listener))?;
    let comparison = rerun.compare_with(&request.results)?;
    Ok(Verification {
        verdict: comparison.verdict,
        differences: comparison.differences,
        changed: rerun.changes,
        warnings,
    })
}
