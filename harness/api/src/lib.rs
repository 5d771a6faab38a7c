//! The library's four functions and their types, which the `nxlab` crate exports and documents.
//!
//! Each is a thin layer over a [`workflow`], which the command line calls too. The types own their data and name
//! nothing of the crates above, so that those can change freely.

mod analyze;
mod diff;
mod figures;
mod options;
mod run;
mod verify;
pub mod workflow;

pub use analyze::{Analysis, AnalyzeOptions, Version, analyze, matrix_of};
pub use diff::{Answer, Diff, DiffOptions, DiffVerdict, Finding, Outcome, diff};
pub use figures::{Estimate, ModelFigures};
pub use options::Substrate;
pub use run::{Run, RunOptions, run};
pub use verify::{Verification, VerifyOptions, VerifyVerdict, verify};
