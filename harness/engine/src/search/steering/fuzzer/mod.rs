//! libFuzzer, steered by the versions that a job names. It takes over its process, so nxlab starts itself again for it,
//! in the sandbox and under another name.

mod library;
mod log;

use std::cell::RefCell;
use std::convert::Infallible;
use std::error::Error;
use std::ffi::{CString, c_char, c_int};

use nxlab_exec::language::Binding;

use super::FuzzJob;
use library::{LibraryCaller, NoAnswer, SteeringLibrary};
use log::FuzzLog;

// Naming the crate makes libFuzzer link.
use libfuzzer_sys as _;

pub const NAME: &str = "nxlab-fuzzer";
const KEEP: c_int = 0;
const DISCARD: c_int = -1;

unsafe extern "C" {
    fn LLVMFuzzerRunDriver(
        count: *mut c_int,
        arguments: *mut *const *const c_char,
        test: extern "C" fn(*const u8, usize) -> c_int,
    ) -> c_int;
}

type LibraryAnswer = Result<Vec<u8>, NoAnswer>;

struct FuzzerState {
    job: FuzzJob,
    versions: Vec<SteeringLibrary>,
    normalize: Option<SteeringLibrary>,
    caller: LibraryCaller,
    log: FuzzLog,
}

thread_local! {
    static FUZZER: RefCell<Option<FuzzerState>> = const { RefCell::new(None) };
}

impl FuzzerState {
    fn load() -> Result<Self, Box<dyn Error>> {
        let job: FuzzJob = serde_json::from_slice(&std::fs::read(FuzzJob::FILE)?)?;
        let versions =
            job.libraries.iter().map(|library| SteeringLibrary::load(&library.path)).collect::<Result<_, _>>()?;
        let normalize = job.normalize.as_ref().map(|library| SteeringLibrary::load(&library.path)).transpose()?;
        Ok(Self { job, versions, normalize, caller: LibraryCaller::new()?, log: FuzzLog::open()? })
    }

    /// Returns whether the input is worth building on.
    fn test(&mut self, fuzzed: &[u8]) -> bool {
        self.log.begin(fuzzed);
        let Some(input) = self.valid_input(fuzzed) else {
            return false;
        };
        let versions = self.versions.iter().zip(&self.job.libraries);
        let answers: Vec<_> =
            versions.map(|(version, bound)| call(&mut self.caller, version, &bound.binding, &input)).collect();
        let split = answers.iter().map(|answer| self.first_alike(answer, &answers)).collect();
        self.log.end(fuzzed, split);
        !answers.contains(&Err(NoAnswer::TooLong))
    }

    /// The input that the fuzzer's bytes stand for, in the wire encoding.
    fn valid_input(&mut self, fuzzed: &[u8]) -> Option<Vec<u8>> {
        let input = self.job.input(fuzzed)?;
        match self.normalize.as_ref().zip(self.job.normalize.as_ref()) {
            Some((normalize, bound)) => call(&mut self.caller, normalize, &bound.binding, &input).ok(),
            None => Some(input),
        }
    }

    /// The position of the first answer that agrees with this one. It only picks inputs for the judge to see.
    fn first_alike(&self, answer: &LibraryAnswer, answers: &[LibraryAnswer]) -> Result<usize, NoAnswer> {
        let value = answer.as_ref().map_err(|&reason| reason)?;
        let agrees = |other: &LibraryAnswer| other.as_ref().is_ok_and(|other| self.job.agree(value, other));
        Ok(answers.iter().take_while(|other| !agrees(other)).count())
    }
}

fn call(caller: &mut LibraryCaller, library: &SteeringLibrary, binding: &Binding, input: &[u8]) -> LibraryAnswer {
    if binding.is_typed {
        return caller.call(library, input);
    }
    let given = caller.call(library, &binding.input_for_the_driver(input))?;
    binding.outcome(input, Ok(given.into())).map(Vec::from).map_err(|_| NoAnswer::Crash)
}

extern "C" fn test(data: *const u8, length: usize) -> c_int {
    // SAFETY: libFuzzer passes a buffer of this length, which outlives the call.
    let fuzzed = unsafe { std::slice::from_raw_parts(data, length) };
    let is_worth_keeping = FUZZER.with_borrow_mut(|fuzzer| fuzzer.as_mut().is_some_and(|fuzzer| fuzzer.test(fuzzed)));
    if is_worth_keeping { KEEP } else { DISCARD }
}

pub fn main() -> Result<Infallible, Box<dyn Error>> {
    // The libraries load before libFuzzer starts, since it counts the libraries' edges then.
    FUZZER.set(Some(FuzzerState::load()?));
    let arguments: Vec<CString> = std::env::args().map(CString::new).collect::<Result<_, _>>()?;
    let pointers: Vec<*const c_char> = arguments.iter().map(|argument| argument.as_ptr()).collect();
    // SAFETY: the count is that of the pointers, whose strings outlive the call.
    std::process::exit(unsafe { LLVMFuzzerRunDriver(&mut (pointers.len() as c_int), &mut pointers.as_ptr(), test) })
}
