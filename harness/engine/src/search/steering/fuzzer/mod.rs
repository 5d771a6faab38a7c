//! libFuzzer, steered by the versions that a job names. It takes over its process, so nxlab starts itself again for it,
//! in the sandbox and under another name.

mod guest;
mod notebook;

use std::cell::RefCell;
use std::convert::Infallible;
use std::error::Error;
use std::ffi::{CString, c_char, c_int};

use super::FuzzJob;
use guest::{Guest, Runner, Silence};
use notebook::FuzzLog;

// Named, so that libFuzzer is linked.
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

struct Fuzzer {
    job: FuzzJob,
    versions: Vec<Guest>,
    normalize: Option<Guest>,
    runner: Runner,
    notebook: FuzzLog,
}

thread_local! {
    static FUZZER: RefCell<Option<Fuzzer>> = const { RefCell::new(None) };
}

impl Fuzzer {
    fn load() -> Result<Self, Box<dyn Error>> {
        let job: FuzzJob = serde_json::from_slice(&std::fs::read(FuzzJob::FILE)?)?;
        let versions = job.libraries.iter().map(|path| Guest::load(path)).collect::<Result<_, _>>()?;
        let normalize = job.normalize.as_deref().map(Guest::load).transpose()?;
        Ok(Self { job, versions, normalize, runner: Runner::new()?, notebook: FuzzLog::open()? })
    }

    /// `None` where the input is not worth building on.
    fn test(&mut self, fuzzed: &[u8]) -> Option<()> {
        self.notebook.begin(fuzzed);
        let mut input = self.job.input(fuzzed)?;
        if let Some(normalize) = &self.normalize {
            input = self.runner.call(normalize, &input).ok()?;
        }
        let answers: Vec<_> = self.versions.iter().map(|version| self.runner.call(version, &input)).collect();
        let side = |answer: &Result<Vec<u8>, Silence>| {
            let own = answer.as_ref().map_err(|&silence| silence)?;
            Ok(answers.iter().take_while(|other| !other.as_ref().is_ok_and(|other| self.job.agree(own, other))).count())
        };
        self.notebook.end(fuzzed, answers.iter().map(side).collect());
        (!answers.contains(&Err(Silence::TooLong))).then_some(())
    }
}

extern "C" fn test(data: *const u8, length: usize) -> c_int {
    // SAFETY: libFuzzer passes a buffer of this length, which outlives the call.
    let fuzzed = unsafe { std::slice::from_raw_parts(data, length) };
    FUZZER.with_borrow_mut(|fuzzer| fuzzer.as_mut()?.test(fuzzed)).map_or(DISCARD, |()| KEEP)
}

pub fn main() -> Result<Infallible, Box<dyn Error>> {
    // Before libFuzzer starts, since it counts the libraries' edges then.
    FUZZER.set(Some(Fuzzer::load()?));
    let arguments: Vec<CString> = std::env::args().map(CString::new).collect::<Result<_, _>>()?;
    let pointers: Vec<*const c_char> = arguments.iter().map(|argument| argument.as_ptr()).collect();
    // SAFETY: the count is that of the pointers, whose strings outlive the call.
    std::process::exit(unsafe { LLVMFuzzerRunDriver(&mut (pointers.len() as c_int), &mut pointers.as_ptr(), test) })
}
