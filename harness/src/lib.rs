//! nxlab, an N-version differential-testing lab. docs/architecture.md maps the modules.
//!
//! The supported interface is the command line and the files that it reads and writes.

// These macros panic once their reader has gone, as `head` does.
#![cfg_attr(not(test), deny(clippy::print_stdout, clippy::print_stderr))]

#[cfg(not(target_os = "linux"))]
compile_error!("nxlab runs on Linux only: its sandbox needs Landlock and seccomp");

mod battery;
mod cache;
mod campaign;
mod cli;
mod contest;
mod error;
mod event;
mod experiment;
mod files;
mod generate;
mod git;
mod hunt;
mod lab;
mod language;
mod measure;
mod practice;
mod problem;
mod ratchet;
mod record;
mod report;
mod revival;
mod sandbox;
mod scaffold;
mod spool;
mod study;
mod substrate;
mod table;
mod text;
mod value;
mod workers;

/// For the targets in `fuzz/`. No part of the supported interface.
#[doc(hidden)]
pub mod internal {
    pub use crate::generate::Reply;
    pub use crate::language::{Ending, Language};
    pub use crate::record::Matrix;
    pub use crate::value::{Type, Value, wire};
}

/// Runs the command line on this process's arguments.
pub fn main() -> std::process::ExitCode {
    (cli::main() as u8).into()
}

/// Property tests draw the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
