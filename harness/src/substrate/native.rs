//! Runs a version as a sandboxed process, under the CPU-time and wall-clock backstops.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use super::channel::{self, Channel};
use super::{Batch, Failure, Limits, Loaded, MEMORY_BYTES, Substrate};
use crate::error::{Doing, Error, Result};
use crate::language::{Platform, STACK_BYTES};
use crate::sandbox::{Process, Profile, Sandbox};

const TICK: Duration = Duration::from_millis(4);
/// Once a version has hit a backstop in a batch, its later calls get this much less: about what the
/// fuel budget would allow. Otherwise one that hangs on many inputs would cost minutes.
const IMPATIENCE: u32 = 40;
const CHANNEL_USE: &str = "exchange data with a version";

pub struct Native<'a>(pub &'a Sandbox);

struct Program<'a> {
    sandbox: &'a Sandbox,
    path: PathBuf,
}

/// How a process ended, and on which input.
struct Ending {
    failure: Failure,
    /// For a backstop, the number of inputs done when it fired.
    stuck_after: Option<usize>,
}

impl Substrate for Native<'_> {
    fn platform(&self) -> Platform {
        Platform::Native
    }

    fn load<'a>(&'a self, program: &Path) -> Result<Option<Box<dyn Loaded + 'a>>> {
        Ok(Some(Box::new(Program { sandbox: self.0, path: program.to_owned() })))
    }
}

impl Loaded for Program<'_> {
    fn run(&self, inputs: &[&[u8]], limits: &Limits) -> Result<Batch> {
        let mut batch = Batch { outcomes: Vec::with_capacity(inputs.len()), most_work: 0 };
        let mut backstop = limits.backstop();
        while batch.outcomes.len() < inputs.len() && !limits.stops_after(&batch.outcomes) {
            let rest = &inputs[batch.outcomes.len()..];
            let channel = Channel::new(rest, limits).doing(CHANNEL_USE)?;
            let ending = watch(self.start(&channel)?, &channel, backstop, &mut batch.most_work)?;
            let outcomes = channel.outcomes().doing(CHANNEL_USE)?;
            let done = outcomes.len();
            batch.outcomes.extend(outcomes);
            // The call may have returned just as the backstop fired, and then the next one is not to blame.
            let moved_on = ending.stuck_after.is_some_and(|stuck| done > stuck);
            let paused = done > 0 && channel.is_full().doing(CHANNEL_USE)?;
            if done < rest.len() && !moved_on && !paused {
                if ending.failure.is_backstop() {
                    backstop = limits.backstop() / IMPATIENCE;
                }
                batch.outcomes.push(Err(ending.failure));
            }
        }
        Ok(batch)
    }
}

impl Program<'_> {
    fn start(&self, channel: &Channel) -> Result<Process> {
        let mut command = Command::new(&self.path);
        command.arg0("version").current_dir("/").stderr(Stdio::null());
        let profile = Profile::Running {
            channel: channel.descriptor(),
            channel_as: channel::DESCRIPTOR,
            memory_bytes: MEMORY_BYTES as u64,
            stack_bytes: STACK_BYTES as u64,
        };
        self.sandbox.spawn(command, profile)
    }
}

/// Waits until the process ends or one call reaches `backstop`. Time spent waiting for a CPU
/// counts towards neither backstop, so load doesn't decide them.
fn watch(mut process: Process, channel: &Channel, backstop: Duration, most_work: &mut u64) -> Result<Ending> {
    let (mut done, mut cpu_before, mut asleep) = (0, Duration::ZERO, Duration::ZERO);
    loop {
        if let Some(status) = process.wait(TICK)? {
            return Ok(Ending { failure: failure_of(status)?, stuck_after: None });
        }
        let (cpu, is_asleep) = (process.cpu_time(), process.is_asleep());
        let done_now = channel.done().doing(CHANNEL_USE)?;
        if done_now > done {
            (done, cpu_before, asleep) = (done_now, process.cpu_time(), Duration::ZERO);
            continue;
        }
        let busy = cpu.saturating_sub(cpu_before);
        asleep += TICK * u32::from(is_asleep);
        *most_work = (*most_work).max(busy.as_nanos() as u64);
        if busy.max(asleep) >= backstop {
            let failure = if busy >= asleep { Failure::CpuBackstop } else { Failure::WallBackstop };
            return Ok(Ending { failure, stuck_after: Some(done) });
        }
    }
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
