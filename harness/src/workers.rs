//! The threads that build and run versions.

use std::num::NonZeroUsize;

use itertools::Itertools;
use rayon::prelude::*;

use crate::error::{Doing, Result};

/// Wasm runs on these threads' own stacks, and may take a quarter of this.
const STACK_BYTES: usize = 32 << 20;
/// For each thread. With fewer, threads would often wait for the slowest item.
const ITEMS_AT_ONCE: usize = 32;

pub fn on_workers<T: Send>(jobs: Option<NonZeroUsize>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    // glibc would give each batch's buffers back to the kernel, and fault them in again for the next.
    #[cfg(target_env = "gnu")]
    for option in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
        // SAFETY: it takes only numbers.
        unsafe { libc::mallopt(option, 16 << 20) };
    }
    let threads = rayon::ThreadPoolBuilder::new().num_threads(jobs.map_or(0, usize::from)).stack_size(STACK_BYTES);
    threads.build().doing("start the worker threads")?.install(work)
}

/// Works on the items in parallel, and holds only so many results. They are taken in order, so an error is the first
/// item's at any number of jobs.
pub fn in_order<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> Result<T> + Sync,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    for window in &items.into_iter().chunks(ITEMS_AT_ONCE * rayon::current_num_threads()) {
        let results: Vec<_> = window.collect_vec().into_par_iter().with_max_len(1).map(&work).collect();
        results.into_iter().try_for_each(|result| take(result?))?;
    }
    Ok(())
}
