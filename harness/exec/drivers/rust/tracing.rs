//! Takes the place of the entry point in a traced build, and answers with the blocks that ran for the first time.
//!
//! harness/exec/src/substrate/tracing.rs has the layout of that answer.

#[path = "entry.rs"]
mod untraced;

use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::{ptr, slice};

#[allow(unused_imports)]
use super::wire;

/// A flag says only that its block ran, which counts as once.
const RAN_ONCE: u32 = 1;

extern "C" {
    // The linker puts these round the flags, of which LLVM gives each block one.
    static __start___sancov_bools: u8;
    static __stop___sancov_bools: u8;
}

static REPORTED_FLAGS: Mutex<Vec<u8>> = Mutex::new(Vec::new());

#[no_mangle]
extern "C" fn __sanitizer_cov_bool_flag_init(_start: *const u8, _end: *const u8) {}

#[no_mangle]
extern "C" fn __sanitizer_cov_pcs_init(_start: *const usize, _end: *const usize) {}

pub fn answer(input: &[u8], out: &mut Vec<u8>) {
    let _ = panic::catch_unwind(AssertUnwindSafe(|| untraced::answer(input, &mut Vec::new())));
    let start = ptr::addr_of!(__start___sancov_bools);
    let count = ptr::addr_of!(__stop___sancov_bools) as usize - start as usize;
    // SAFETY: the flags lie between the two symbols.
    let flags = unsafe { slice::from_raw_parts(start, count) }.to_vec();
    let Ok(mut reported) = REPORTED_FLAGS.lock() else { return };
    if flags == *reported {
        return;
    }
    reported.resize(count, 0);
    let mut features = Vec::new();
    let mut block = 0;
    // An iterator would be many times slower, since this build is not optimised.
    while block < count {
        if flags[block] != reported[block] {
            features.push((block as u32) << 8 | RAN_ONCE);
        }
        block += 1;
    }
    out.extend((features.len() as u32).to_le_bytes());
    out.extend(features.into_iter().flat_map(u32::to_le_bytes));
    *reported = flags;
}
