//! Runs a version as a sandboxed process, under the CPU-time and wall-clock backstops.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use bytes::Bytes;

use super::channel::{self, Channel};
use super::{Batch, Failure, Limits, Loaded, MEMORY_BYTES, Outcome, Prepared, Substrate, script};
use crate::cache::Kept;
use crate::error::{Doing, Error, Result};
use crate::language::{Builder, Interpreter, Platform, Product, STACK_BYTES};
use crate::problem::Signature;
use crate::sandbox::{Launch, Process, Profile, Sandbox};

const TICK: Duration = Duration::from_millis(4);
/// Once a version has hit a backstop in a batch, its later calls get this much less: about what the
/// fuel budget would allow. Otherwise one that hangs on many inputs would cost minutes.
const IMPATIENCE: u32 = 40;
const CHANNEL_USE: &str = "exchange data with a version";

pub struct NativePrograms<'a> {
    pub builder: Builder<'a>,
    pub sandbox: &'a Sandbox,
}

pub struct NativeScripts<'a> {
    pub interpreter: Interpreter,
    pub sandbox: &'a Sandbox,
    /// For starting the interpreter and running a version's top level.
    pub most_loading: Duration,
}

struct Program<'a> {
    sandbox: &'a Sandbox,
    path: Kept,
}

struct Script<'a> {
    substrate: &'a NativeScripts<'a>,
    job: Vec<u8>,
}

/// What one process did.
struct Stint {
    frames: Vec<(u8, Bytes)>,
    /// Why the next input has no frame, if that is its own doing.
    failure: Option<Failure>,
    /// Of the longest call, apart from loading.
    most_busy: Duration,
}

impl Substrate for NativePrograms<'_> {
    fn prepare(&self, source: &str, signature: &Signature) -> Result<Prepared<'_>> {
        Ok(match self.builder.build(source, signature, Product::Program(Platform::Native))? {
            Ok(path) => Prepared::Ready(Box::new(Program { sandbox: self.sandbox, path })),
            Err(rejection) => Prepared::Rejected(rejection),
        })
    }
}

impl Substrate for NativeScripts<'_> {
    fn prepare(&self, source: &str, signature: &Signature) -> Result<Prepared<'_>> {
        let script = Script { substrate: self, job: script::job(source, signature) };
        let Stint { frames, failure, .. } = script.stint(&[], &Limits::LEAST, Duration::ZERO)?;
        let loading = frames.into_iter().next().ok_or(failure.unwrap_or(Failure::Exit));
        Ok(script::rejection(loading).map_or_else(|| Prepared::Ready(Box::new(script)), Prepared::Rejected))
    }
}

impl Loaded for Program<'_> {
    fn run(&self, inputs: &[&[u8]], limits: &Limits) -> Result<Batch> {
        run_in_stints(inputs, limits, limits.backstop(), channel::outcome, |rest, backstop| {
            let channel = Channel::new(rest, limits).doing(CHANNEL_USE)?;
            watch(start(self.sandbox, Command::new(&self.path), &channel, None)?, &channel, None, backstop)
        })
    }
}

impl Loaded for Script<'_> {
    fn run(&self, inputs: &[&[u8]], limits: &Limits) -> Result<Batch> {
        let batch = run_in_stints(inputs, limits, script::backstop(limits), script::outcome, |rest, backstop| {
            let mut stint = self.stint(rest, limits, backstop)?;
            if stint.frames.is_empty() {
                let fault = "a version that had loaded could not be loaded again";
                return Err(Error::lab(fault, "check that the machine has memory to spare, then run again to resume"));
            }
            stint.frames.remove(0);
            Ok(stint)
        })?;
        Ok(Batch { most_work: batch.most_work / script::SLOWDOWN, ..batch })
    }
}

impl Script<'_> {
    /// The first frame is that of loading.
    fn stint(&self, inputs: &[&[u8]], limits: &Limits, backstop: Duration) -> Result<Stint> {
        let NativeScripts { interpreter, sandbox, most_loading } = self.substrate;
        let channel = Channel::new(&[&[self.job.as_slice()], inputs].concat(), limits).doing(CHANNEL_USE)?;
        let mut command = Command::new(&interpreter.program);
        command.args(&interpreter.arguments).envs(interpreter.variables.iter().copied());
        let mut stint =
            watch(start(sandbox, command, &channel, Some(interpreter))?, &channel, Some(*most_loading), backstop)?;
        if interpreter.aborts_when_full && matches!(stint.failure, Some(Failure::Stack | Failure::Abort)) {
            stint.failure = Some(Failure::Memory);
        }
        Ok(stint)
    }
}

/// Starts a process on the inputs that are left, with the backstop in force, until none are.
fn run_in_stints(
    inputs: &[&[u8]],
    limits: &Limits,
    first_backstop: Duration,
    outcome: impl Fn(u8, Bytes) -> Outcome,
    stint: impl Fn(&[&[u8]], Duration) -> Result<Stint>,
) -> Result<Batch> {
    let mut batch = Batch { outcomes: Vec::with_capacity(inputs.len()), most_work: 0 };
    let mut backstop = first_backstop;
    while batch.outcomes.len() < inputs.len() && !limits.stops_after(&batch.outcomes) {
        let Stint { frames, failure, most_busy } = stint(&inputs[batch.outcomes.len()..], backstop)?;
        if failure.as_ref().is_some_and(Failure::is_backstop) {
            backstop = first_backstop / IMPATIENCE;
        }
        batch.outcomes.extend(frames.into_iter().map(|(kind, frame)| outcome(kind, frame)).chain(failure.map(Err)));
        batch.most_work = batch.most_work.max(most_busy.as_nanos() as u64);
    }
    Ok(batch)
}

fn start(
    sandbox: &Sandbox,
    mut command: Command,
    channel: &Channel,
    interpreter: Option<&Interpreter>,
) -> Result<Process> {
    command.current_dir("/");
    let profile = Profile::Running {
        runtime: interpreter.map(|interpreter| interpreter.readable.as_slice()),
        channel: channel.descriptor(),
        channel_as: channel::DESCRIPTOR,
        memory_bytes: MEMORY_BYTES as u64 + interpreter.map_or(0, |interpreter| interpreter.spare_bytes),
        stack_bytes: STACK_BYTES as u64,
    };
    sandbox.spawn(Launch { command, name: interpreter.is_none().then_some("version"), log: None }, profile)
}

/// Waits until the process ends or one call reaches `backstop`. A script's first call is its `loading`. Time spent
/// waiting for a CPU counts towards neither backstop, so load doesn't decide them.
fn watch(mut process: Process, channel: &Channel, loading: Option<Duration>, backstop: Duration) -> Result<Stint> {
    let (mut done, mut cpu_before, mut asleep, mut most_busy) = (0, Duration::ZERO, Duration::ZERO, Duration::ZERO);
    let failure = loop {
        if let Some(status) = process.wait(TICK)? {
            break failure_of(status)?;
        }
        let (cpu, is_asleep) = (process.cpu_time(), process.is_asleep());
        let done_now = channel.progress().doing(CHANNEL_USE)?;
        if done_now > done {
            (done, cpu_before, asleep) = (done_now, process.cpu_time(), Duration::ZERO);
            continue;
        }
        let (busy, loading) = (cpu.saturating_sub(cpu_before), loading.filter(|_| done == 0));
        asleep += TICK * u32::from(is_asleep);
        most_busy = if loading.is_some() { most_busy } else { most_busy.max(busy) };
        if busy.max(asleep) >= loading.unwrap_or(backstop) {
            break if busy >= asleep { Failure::CpuBackstop } else { Failure::WallBackstop };
        }
    };
    drop(process);
    let frames = channel.frames().doing(CHANNEL_USE)?;
    // The call may have returned just as the backstop fired, and then the next one is not to blame.
    let moved_on = failure.is_backstop() && channel.progress().doing(CHANNEL_USE)? > done;
    let paused = !frames.is_empty() && channel.is_full().doing(CHANNEL_USE)?;
    let is_to_blame = frames.len() < channel.inputs && !moved_on && !paused;
    Ok(Stint { frames, failure: is_to_blame.then_some(failure), most_busy })
}

fn failure_of(status: ExitStatus) -> Result<Failure> {
    match status.signal() {
        None => Ok(Failure::Exit),
        Some(libc::SIGSEGV | libc::SIGBUS) => Ok(Failure::Stack),
        Some(libc::SIGILL | libc::SIGTRAP | libc::SIGFPE | libc::SIGABRT | libc::SIGSYS | libc::SIGXFSZ) => {
            Ok(Failure::Abort)
        }
        // A confined version can send no signal, so this one came from outside.
        Some(_) => Err(Error::lab(
            format!("a version was ended from outside the lab ({status})"),
            "check that the machine has memory to spare, then run again to resume",
        )),
    }
}
