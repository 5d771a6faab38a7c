//! Lets the fuzzer call a version that it has loaded as a library.

mod entry;
mod wire;

use std::panic::{self, AssertUnwindSafe};

#[no_mangle]
extern "C" fn nxlab_start() {
    panic::set_hook(Box::new(|_| {}));
}

/// Passes the answer to `take`, unless the version panics.
#[no_mangle]
unsafe extern "C" fn nxlab_answer(input: *const u8, length: usize, take: extern "C" fn(*const u8, usize)) {
    let (input, mut answer) = (std::slice::from_raw_parts(input, length), Vec::new());
    if panic::catch_unwind(AssertUnwindSafe(|| entry::answer(input, &mut answer))).is_ok() {
        take(answer.as_ptr(), answer.len());
    }
}
