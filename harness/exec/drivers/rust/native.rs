//! Runs a version on the inputs in the shared channel.
//!
//! After a failure the driver executes itself afresh, so that nothing the failed call left behind
//! (a poisoned lock, leaked memory) costs a later input.

mod channel;
mod entry;
mod pinned;
mod wire;

use std::ffi::{c_char, c_int};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, Ordering::*};
use std::{ptr, slice};

use channel::{header, tag, DESCRIPTOR, FRAME_HEAD_BYTES};

const ENOMEM: i32 = 12;
const PROT_READ_WRITE: c_int = 3;
const MAP_SHARED: c_int = 1;

extern "C" {
    fn mmap(at: *mut u8, length: usize, protection: c_int, flags: c_int, descriptor: c_int, offset: i64) -> *mut u8;
    fn execve(path: *const c_char, arguments: *const *const c_char, environment: *const *const c_char) -> c_int;
    fn _exit(status: c_int) -> !;
    fn pause() -> c_int;
    static environ: *const *const c_char;
}

static CHANNEL: AtomicPtr<u8> = AtomicPtr::new(ptr::null_mut());

fn word(position: usize) -> &'static AtomicU64 {
    // SAFETY: the channel is mapped for good before any version code runs, and starts with the header.
    unsafe { &*CHANNEL.load(Relaxed).cast::<AtomicU64>().add(position) }
}

fn setting(position: usize) -> usize {
    word(position).load(Relaxed) as usize
}

fn input(index: usize) -> &'static [u8] {
    // SAFETY: the lab wrote an offset for each input and for their end, all inside the channel.
    unsafe {
        let channel = CHANNEL.load(Relaxed);
        let [start, end] = *channel.add(header::BYTES).cast::<u32>().add(index).cast::<[u32; 2]>();
        slice::from_raw_parts(channel.add(start as usize), (end - start) as usize)
    }
}

/// The number of inputs done, and the place of the next frame.
fn progress() -> (usize, usize) {
    let progress = setting(header::PROGRESS);
    (progress >> 32, setting(header::FRAMES_START) + (progress & 0xffff_ffff))
}

/// Whether any answer still fits. If not, the lab empties the channel and starts a new process.
fn has_room() -> bool {
    progress().1 + FRAME_HEAD_BYTES + setting(header::MAX_ANSWER_BYTES) <= setting(header::SIZE)
}

fn record(tag: u8, bytes: &[u8]) {
    let bytes = &bytes[..bytes.len().min(setting(header::MAX_ANSWER_BYTES))];
    let length = FRAME_HEAD_BYTES + bytes.len();
    // SAFETY: `has_room` held before this call of the version began.
    let frame = unsafe { slice::from_raw_parts_mut(CHANNEL.load(Relaxed).add(progress().1), length) };
    frame[0] = tag;
    frame[1..FRAME_HEAD_BYTES].copy_from_slice(&(bytes.len() as u32).to_le_bytes());
    frame[FRAME_HEAD_BYTES..].copy_from_slice(bytes);
    word(header::PROGRESS).store((setting(header::PROGRESS) + (1 << 32) + length) as u64, Release);
}

/// Whether the version is being called. Whoever clears it records the call's result.
static CALLING: AtomicBool = AtomicBool::new(false);

/// Gives this thread the right to record the current call. A thread that comes too late never returns.
fn claim_call() {
    if !CALLING.swap(false, AcqRel) {
        loop {
            // SAFETY: takes no arguments.
            unsafe { pause() };
        }
    }
}

fn fail(tag: u8, message: &str) -> ! {
    claim_call();
    record(tag, message.as_bytes());
    // SAFETY: the strings and both lists end in null. Should this fail, the lab starts a new process.
    unsafe {
        if tag != tag::OUT_OF_MEMORY {
            execve(c"/proc/self/exe".as_ptr(), [c"version".as_ptr(), ptr::null()].as_ptr(), environ);
        }
        _exit(0)
    }
}

/// Rust aborts when it can't allocate, and that is a limit rather than a fault of logic.
#[no_mangle]
extern "C" fn __wrap_abort() -> ! {
    let out_of_memory = std::io::Error::last_os_error().raw_os_error() == Some(ENOMEM);
    fail(if out_of_memory { tag::OUT_OF_MEMORY } else { tag::ABORT }, "")
}

#[no_mangle]
extern "C" fn main() -> c_int {
    for length in [|| header::BYTES, || setting(header::SIZE)] {
        // SAFETY: the lab passes the channel as this descriptor, and its header gives its size.
        CHANNEL.store(unsafe { mmap(ptr::null_mut(), length(), PROT_READ_WRITE, MAP_SHARED, DESCRIPTOR, 0) }, Relaxed);
    }
    panic::set_hook(Box::new(|_| {}));
    let mut answer = Vec::new();
    for index in (progress().0..setting(header::INPUTS)).take_while(|_| has_room()) {
        answer.clear();
        pinned::allow_sleep(setting(header::MAX_SLEEP_NANOS) as u64);
        CALLING.store(true, Release);
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| entry::answer(input(index), &mut answer))) {
            let text = payload.downcast_ref::<String>().map(String::as_str);
            fail(tag::PANIC, text.or(payload.downcast_ref::<&str>().copied()).unwrap_or(""));
        }
        claim_call();
        if answer.len() > setting(header::MAX_ANSWER_BYTES) {
            record(tag::ANSWER_TOO_LONG, &[]);
        } else {
            record(tag::VALUE, &answer);
        }
    }
    // SAFETY: skips the version's exit handlers, which could hang.
    unsafe { _exit(0) }
}
