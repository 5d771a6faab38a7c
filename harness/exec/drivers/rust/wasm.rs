//! Lets the lab call a version in a Wasm instance, one input at a time.

mod entry;
mod wire;

use std::cell::RefCell;

thread_local! {
    static INPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static ANSWER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[link(wasm_import_module = "nxlab")]
extern "C" {
    /// Never returns.
    fn panicked(message: *const u8, length: usize, in_platform_layer: u32);
}

#[no_mangle]
extern "C" fn nxlab_start() {
    std::panic::set_hook(Box::new(|panic| {
        let text = panic.payload().downcast_ref::<String>().map(String::as_str);
        let message = text.or(panic.payload().downcast_ref::<&str>().copied()).unwrap_or("");
        let in_platform_layer = panic.location().is_some_and(|place| place.file().contains("std/src/sys/"));
        // SAFETY: the lab only reads the message.
        unsafe { panicked(message.as_ptr(), message.len(), u32::from(in_platform_layer)) }
    }));
}

/// Returns where the lab is to write inputs of up to `length` bytes.
#[no_mangle]
extern "C" fn nxlab_reserve(length: usize) -> *mut u8 {
    INPUT.with_borrow_mut(|input| {
        input.resize(length, 0);
        input.as_mut_ptr()
    })
}

/// Returns the answer's address in the high half, and its length in the low half.
#[no_mangle]
extern "C" fn nxlab_answer() -> u64 {
    ANSWER.with_borrow_mut(|answer| {
        answer.clear();
        INPUT.with_borrow(|input| entry::answer(input, answer));
        ((answer.as_ptr() as u64) << 32) | answer.len() as u64
    })
}
