//! A target's corpus, which only grows. A check is added once it has been seen to fail, and is retired by appending
//! its release. docs/gate.md has the rules.

mod adding;
mod export;
mod log;
mod seal;

pub use adding::{
    AddCheckReport, AddCheckRequest, AddCheckStatus, CheckFailure, add_check, first_failure, isolate_case,
};
pub use export::{ExportRequest, export};
pub use log::{CorpusLog, StoredCheck};
pub use seal::{AlteredLine, seal};
pub(crate) use seal::{KnownIds, remember_ids};
