//! The files that are built into the program, so that it needs no checkout.

use include_dir::{Dir, include_dir};
use nxlab_core::lab::BuiltIns;

pub static TARGETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/targets");
pub static GENERATORS: Dir = include_dir!("$CARGO_MANIFEST_DIR/generators");
pub static NX: Dir = include_dir!("$CARGO_MANIFEST_DIR/experiments/nx");
/// Error messages point to its pages.
pub static MANUAL: Dir = include_dir!("$CARGO_MANIFEST_DIR/docs");
pub static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples");

/// Lets the crates below find the built-in targets and generators. Every entry point calls this first.
pub fn register() {
    BuiltIns { targets: &TARGETS, generators: &GENERATORS }.register();
}
