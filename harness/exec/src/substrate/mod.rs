//! Where a built version runs: one trait, with a sandboxed process and wasmtime behind it.
//!
//! A [`Runtime`] turns source into a [`Program`], which runs inputs within [`Limits`]. Each input gets an [`Outcome`].

mod batch;
mod bound;
mod channel;
mod limits;
mod marshalled;
mod native;
mod outcome;
mod program;
mod runtime;
mod schedule;
mod screen;
mod script;
mod slow_time;
mod start;
mod tracing;
mod wasm;
mod watch;

pub use batch::{Batch, Budget, Stop, fuel_of, time_of};
pub use limits::{DEFAULT_FUEL, DEFAULT_SLOW_SECONDS, Limits};
pub use outcome::{Failure, Outcome, read_outcome, typed};
pub use program::{Call, Program, SubstrateAgreement};
pub use runtime::{Releases, Runtime, Setup};
pub use tracing::{Feature, Trace, TracedFile, TracedProgram};
pub use wasm::ENGINE_VERSION;

use bytes::Bytes;
use nxlab_core::error::Result;

use crate::language::{Binding, Rejection};

/// The memory that a version may use, on either substrate.
const MEMORY_BYTES: usize = 256 << 20;
/// The most that a [`Budget`] can give a script natively.
pub const MAX_MEMORY_BYTES: u64 = 4 << 30;

/// Runs the versions of one language on one platform.
trait Substrate: Sync {
    /// Builds the source if its language needs that, and readies it to be called.
    fn load(&self, source: &str, binding: &Binding) -> Result<LoadResult<'_>>;

    /// Does the same, but need not run a script's top level.
    fn load_unchecked(&self, source: &str, binding: &Binding) -> Result<LoadResult<'_>> {
        self.load(source, binding)
    }

    /// Says why nothing at all can run here, if that is so and the substrate can tell.
    fn startup_fault(&self) -> Option<String> {
        None
    }
}

/// Whether a script's top level is run once by itself, to see that it loads.
#[derive(Clone, Copy, PartialEq)]
pub enum LoadCheck {
    Made,
    /// This saves a process. A script that doesn't load then gives an error when it is called.
    Skipped,
}

impl LoadCheck {
    /// Nearly all samples load, so `work` first goes without the check. For the others the check finds the cause, and
    /// any other error comes again.
    pub fn only_after_an_error<T>(work: impl Fn(Self) -> Result<T>) -> Result<T> {
        work(Self::Skipped).or_else(|_| work(Self::Made))
    }
}

enum LoadResult<'a> {
    Ready(Box<dyn LoadedVersion + 'a>),
    Rejected(Rejection),
    /// The code builds, but needs something that this substrate lacks.
    Unloadable,
}

/// A version that one substrate is ready to call.
pub trait LoadedVersion: Send + Sync {
    /// Runs the inputs in order, starting from a fresh process or instance, and afresh after each failure.
    ///
    /// Earlier calls may have used up the memory, so a call that runs out fails only if it does so in a fresh one.
    fn run(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch>;

    /// Whether starting a process costs so much that [`Self::run_batches`] is worth a try.
    fn starts_slowly(&self) -> bool {
        false
    }

    /// Answers several batches of this size in one process, with the top level run anew for each.
    ///
    /// Returns `None` unless every call quickly gives a value. Each batch must then be run by itself.
    fn run_batches(&self, _inputs: &[&[u8]], _batch: usize, _budget: &Budget) -> Result<Option<Vec<Bytes>>> {
        Ok(None)
    }
}
