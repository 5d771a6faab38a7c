//! The corpus that only grows, the gate that selects by running, and the gate's own health.

mod clock;
pub mod evidence;
pub mod gate;
pub mod growth;
pub mod health;
mod proof;
mod risk;
mod seal;
mod settings;
mod target;

use std::path::{Path, PathBuf};

pub use clock::now;
pub use proof::{Grounds, Proof};
pub use risk::Assessment;
pub use seal::seal;
pub use settings::{Mode, Risk, Settings};
pub use target::Target;

use crate::error::Result;
use crate::files::write_whole;

/// A path in the folder where a lab keeps what the gate writes.
fn in_own_folder(lab: &Path, path: &str) -> PathBuf {
    lab.join(".nxlab").join(path)
}

/// Proofs are for git. All else there is of this checkout alone.
fn create_own_folder(lab: &Path) -> Result<()> {
    let ignored = in_own_folder(lab, ".gitignore");
    if ignored.exists() { Ok(()) } else { write_whole(&ignored, "/*\n!/proofs/\n") }
}
