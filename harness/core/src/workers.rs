//! The threads that build and run versions.

use std::num::NonZeroUsize;

use itertools::Itertools;
use rayon::prelude::*;
use rustix::process::{Resource, getrlimit};

use crate::error::{Doing, Result};

/// Wasm runs on these threads' own stacks, and may take a quarter of this.
const STACK_BYTES: usize = 32 << 20;
/// [`in_order`] takes this many items for each thread. With fewer, threads would often wait for the slowest item.
const ITEMS_AT_ONCE: usize = 32;

/// The lab needs this much address space for itself.
const BASE_ADDRESS_BYTES: u64 = 600 << 20;
/// Each thread needs this much more, with its stack and its Wasm instance.
const THREAD_ADDRESS_BYTES: u64 = 400 << 20;

/// Returns the limit that `ulimit -v` sets, as some clusters do for each job.
pub fn address_space_limit() -> Option<u64> {
    getrlimit(Resource::As).current
}

/// Call this before any thread starts.
pub fn fit_into_the_address_space() {
    // glibc would reserve 64 MiB of addresses for each thread.
    #[cfg(target_env = "gnu")]
    if address_space_limit().is_some() {
        // SAFETY: it takes only numbers.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 2) };
    }
}

/// Returns as many threads as were asked for, or one for each core, but no more than the address space holds.
/// 0 leaves the choice to rayon.
fn thread_count(jobs: Option<NonZeroUsize>) -> usize {
    let Some(limit) = address_space_limit() else {
        return jobs.map_or(0, usize::from);
    };
    let wanted = jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
    let fitting = limit.saturating_sub(BASE_ADDRESS_BYTES) / THREAD_ADDRESS_BYTES;
    wanted.min(fitting as usize).max(1)
}

/// Runs `work` in a pool of `jobs` threads, whose stacks are large enough for Wasm.
pub fn on_workers<T: Send>(jobs: Option<NonZeroUsize>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    // glibc would give each batch's buffers back to the kernel, and fault them in again for the next.
    #[cfg(target_env = "gnu")]
    for option in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
        // SAFETY: it takes only numbers.
        unsafe { libc::mallopt(option, 16 << 20) };
    }
    let builder = rayon::ThreadPoolBuilder::new().num_threads(thread_count(jobs)).stack_size(STACK_BYTES);
    let pool = builder.build().doing("start the worker threads")?;
    pool.install(work)
}

/// Works on the items in parallel, and holds only so many results. They are taken in order, so an error is the first
/// item's at any number of jobs.
pub fn in_order<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> Result<T> + Sync,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let window_size = ITEMS_AT_ONCE * rayon::current_num_threads();
    for window in &items.into_iter().chunks(window_size) {
        let results: Vec<_> = window.collect_vec().into_par_iter().with_max_len(1).map(&work).collect();
        for result in results {
            take(result?)?;
        }
    }
    Ok(())
}
