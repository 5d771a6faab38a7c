//! Calls a version that is loaded as a library, and abandons the call if it runs too long or too deep, crashes or exits.
//!
//! Ending the process instead would cost a restart each time, and many functions hang on many inputs.

use std::cell::Cell;
use std::ffi::c_int;
use std::path::Path;
use std::ptr;

use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, Yielder};
use libloading::Library;

const STACK_BYTES: usize = 16 << 20;
/// This is left for the frames in which no step is counted.
const STACK_MARGIN: usize = 1 << 20;
/// A step is one basic block. Every call may take the minimum, and up to the maximum while there is credit.
const MIN_STEPS: u64 = 20_000;
const MAX_STEPS: u64 = 2_000_000;
/// Each call that returns earns this on top of its own steps, so that abandoned calls take under half the time.
const CREDIT_PER_CALL: u64 = 500;

type AnswerFunction = unsafe extern "C" fn(*const u8, usize, extern "C" fn(*const u8, usize));

pub struct SteeringLibrary {
    answer: AnswerFunction,
    _library: Library,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NoAnswer {
    Crash,
    TooLong,
}

pub struct LibraryCaller {
    stack: DefaultStack,
    credit: u64,
}

thread_local! {
    static STEPS_LEFT: Cell<u64> = const { Cell::new(0) };
    static STACK_END: Cell<usize> = const { Cell::new(0) };
    /// This is null between calls, and in a version's own threads.
    static YIELDER: Cell<*const Yielder<(), NoAnswer>> = const { Cell::new(ptr::null()) };
    static ANSWER: Cell<Option<Vec<u8>>> = const { Cell::new(None) };
}

impl SteeringLibrary {
    pub fn load(path: &Path) -> Result<Self, libloading::Error> {
        // SAFETY: the lab built this library round `drivers/rust/steering.rs`, which has these two functions. Whatever
        // else it does, this process is confined and nothing that it reports is trusted.
        unsafe {
            let library = Library::new(path)?;
            library.get::<extern "C" fn()>("nxlab_start")?();
            Ok(Self { answer: *library.get("nxlab_answer")?, _library: library })
        }
    }
}

impl LibraryCaller {
    pub fn new() -> std::io::Result<Self> {
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE] {
            // SAFETY: zeroes are a valid action. The handler never returns, so the signal must not stay blocked.
            let status = unsafe {
                let action = libc::sigaction {
                    sa_sigaction: __wrap_exit as *const () as usize,
                    sa_flags: libc::SA_NODEFER | libc::SA_ONSTACK,
                    ..std::mem::zeroed()
                };
                libc::sigaction(signal, &action, ptr::null_mut())
            };
            if status != 0 {
                return Err(std::io::Error::last_os_error());
            }
        }
        Ok(Self { stack: DefaultStack::new(STACK_BYTES)?, credit: 10 * MAX_STEPS })
    }

    /// What an abandoned call holds is leaked. Should that fill the memory, the lab starts the fuzzer again.
    pub fn call(&mut self, library: &SteeringLibrary, input: &[u8]) -> Result<Vec<u8>, NoAnswer> {
        let budget = self.credit.clamp(MIN_STEPS, MAX_STEPS);
        STEPS_LEFT.set(budget);
        STACK_END.set(self.stack.limit().get() + STACK_MARGIN);
        let answer = library.answer;
        let start = input.as_ptr();
        let length = input.len();
        // SAFETY: the coroutine is finished or reset before `input` and the stack are used again.
        let ending = unsafe {
            let mut call = Coroutine::with_stack_unchecked(&mut self.stack, move |yielder: &Yielder<(), _>, ()| {
                YIELDER.set(yielder);
                answer(start, length, receive_answer);
            });
            let ending = call.resume(());
            call.force_reset();
            ending
        };
        YIELDER.set(ptr::null());
        // A call that returns earns credit as a crash does, and has an answer that makes the reason moot.
        let reason = ending.as_yield().unwrap_or(NoAnswer::Crash);
        self.credit = match reason {
            NoAnswer::TooLong => self.credit.saturating_sub(budget),
            NoAnswer::Crash => self.credit + budget - STEPS_LEFT.get() + CREDIT_PER_CALL,
        };
        ANSWER.take().ok_or(reason)
    }
}

extern "C" fn receive_answer(start: *const u8, length: usize) {
    // SAFETY: the driver passes a slice of its own.
    ANSWER.set(Some(unsafe { std::slice::from_raw_parts(start, length) }.to_vec()));
}

/// A steering build calls this in every basic block.
#[unsafe(no_mangle)]
extern "C" fn __wrap___sanitizer_cov_trace_pc() {
    let left = STEPS_LEFT.get().saturating_sub(1);
    STEPS_LEFT.set(left);
    if left == 0 || (&raw const left).addr() < STACK_END.get() {
        abandon(NoAnswer::TooLong);
    }
}

#[unsafe(no_mangle)]
extern "C" fn __wrap_abort() -> ! {
    abandon(NoAnswer::Crash);
    std::process::abort()
}

#[unsafe(no_mangle)]
extern "C" fn __wrap_exit(_status: c_int) -> ! {
    __wrap_abort()
}

/// Returns only in a version's own thread.
fn abandon(reason: NoAnswer) {
    // SAFETY: it is set only while its coroutine runs, on this thread.
    if let Some(yielder) = unsafe { YIELDER.get().as_ref() } {
        yielder.suspend(reason);
    }
}
