//! The workflows that join the engine to the report, with every option that the command line has.
//!
//! Internal to nxlab. None of them prints.

pub mod analyze;
pub mod run;
pub mod select;
pub mod stored;
pub mod verify;

use std::path::PathBuf;

/// A folder of tables, plots and a page that a workflow has written.
pub struct Written<T> {
    pub folder: PathBuf,
    pub warnings: Vec<String>,
    /// What the caller took from the report, which doesn't outlive the workflow.
    pub view: T,
}
