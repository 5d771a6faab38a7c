//! Where a built version runs: one trait, with a sandboxed process and wasmtime behind it.

mod bench;
mod channel;
mod native;
mod outcome;
mod program;
mod script;
mod wasm;

use std::time::Duration;

pub use bench::{Bench, Releases, Setup};
pub use outcome::{Failure, Outcome, read_outcome, typed};
pub use program::{Call, Likeness, Program};
pub use wasm::ENGINE_VERSION;

use crate::error::Result;
use crate::language::Rejection;
use crate::problem::Signature;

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
    fn run(&self, inputs: &[&[u8]], limits: &Limits) -> Result<Batch>;
}

pub struct Batch {
    /// One for each input, unless `stop_at_failure` cut the batch short.
    pub outcomes: Vec<Outcome>,
    /// The most that one call took: fuel on Wasm, and about as many nanoseconds natively. A script's is
    /// scaled down to what compiled code would take.
    pub most_work: u64,
}

/// For one call.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub fuel: u64,
    pub answer_bytes: usize,
    pub stop_at_failure: bool,
}

impl Limits {
    /// What every version gets, however little its reference needs.
    pub const LEAST: Self = Self { fuel: 50_000_000, answer_bytes: 64 << 10, stop_at_failure: false };

    /// A unit of fuel takes under a nanosecond, so a call that fuel has passed stays far below this.
    pub fn backstop(&self) -> Duration {
        Duration::from_nanos(self.fuel * 20)
    }

    fn stops_after(&self, outcomes: &[Outcome]) -> bool {
        self.stop_at_failure && outcomes.iter().any(Result::is_err)
    }
}
