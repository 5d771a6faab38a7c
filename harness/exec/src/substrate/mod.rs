//! Where a built version runs: one trait, with a sandboxed process and wasmtime behind it.

mod batch;
mod channel;
mod limits;
mod native;
mod outcome;
mod program;
mod runtime;
mod schedule;
mod screen;
mod script;
mod slow_time;
mod wasm;
mod watch;

pub use batch::{Batch, Budget, Stop, fuel_of};
pub use limits::{DEFAULT_FUEL, DEFAULT_SLOW_SECONDS, Limits};
pub use outcome::{Failure, Outcome, read_outcome, typed};
pub use program::{Call, Likeness, Program};
pub use runtime::{Releases, Runtime, Setup};
pub use wasm::ENGINE_VERSION;

use nxlab_core::error::Result;
use nxlab_core::problem::Signature;

use crate::language::Rejection;

pub const MEMORY_BYTES: usize = 256 << 20;

/// For one language.
pub trait Substrate: Sync {
    fn prepare(&self, source: &str, signature: &Signature) -> Result<Prepared<'_>>;
}

pub enum Prepared<'a> {
    Ready(Box<dyn Loaded + 'a>),
    Rejected(Rejection),
    /// It builds, but needs something that this substrate lacks.
    Unloadable,
}

pub trait Loaded: Send + Sync {
    /// Runs the inputs in order, starting from a fresh process or instance, and afresh after each failure.
    ///
    /// Earlier calls may have used up the memory, so a call that runs out fails only if it does so in a fresh one.
    fn run(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch>;
}
