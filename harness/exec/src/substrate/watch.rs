//! Watches a native process until it ends or must be ended, and works out which input is to blame.
//!
//! Time spent waiting for a CPU counts towards no limit, so a busy machine doesn't make a call time out.

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use nxlab_core::error::{Doing, Error, Result};

use super::batch::late_for_a_crash;
use super::channel::{Channel, Frame, tag};
use super::{Budget, Failure, Stop};
use crate::sandbox::Process;

pub const CHANNEL_USE: &str = "exchange data with a version";
const TICK: Duration = Duration::from_millis(4);

/// What one process did.
pub struct Stint {
    /// One for each input that it got through, with its cost. To a script, its top level is the first input.
    pub frames: Vec<(Frame, Duration)>,
    /// Why the next input has no frame, if that is its own doing, and what it had cost by then.
    pub failure: Option<(Failure, Duration)>,
}

/// How far a process got.
struct Ending {
    /// `None` for a pause.
    failure: Option<Failure>,
    /// The channel's progress at the last look.
    progress: usize,
    /// The cost of each call that was seen to be running, by the progress at which it began.
    costs: BTreeMap<usize, Duration>,
}

/// A script has a `loading` limit for each run of its top level.
pub fn watch(process: Process, channel: &Channel, budget: &Budget, loading: Option<Duration>) -> Result<Stint> {
    let ending = wait(process, channel, budget, loading)?;
    let mut frames = channel.frames().doing(CHANNEL_USE)?;
    // After a failure a script runs its top level again, or ends so that a fresh process can.
    let is_between_calls = match frames.last() {
        Some(last) if loading.is_some() => is_a_failure(last),
        Some(last) => last.kind == tag::OUT_OF_MEMORY,
        None => false,
    };
    frames.retain(|frame| frame.kind != tag::RELOADED);
    frames.truncate(channel.inputs);

    // The call may have returned just as the backstop fired, and then the next one is not to blame.
    let has_moved_on = ending.failure.as_ref().is_some_and(Failure::is_backstop)
        && channel.progress().doing(CHANNEL_USE)? > ending.progress;
    let is_full = !frames.is_empty() && channel.is_full().doing(CHANNEL_USE)?;
    let is_to_blame = frames.len() < channel.inputs && !has_moved_on && !is_full && !is_between_calls;

    let cost_from = |start: usize| ending.costs.get(&start).copied().unwrap_or_default();
    let last_cost = cost_from(channel.progress().doing(CHANNEL_USE)?);
    let with_its_cost = |frame: Frame| {
        let cost = cost_from(frame.start);
        (frame, cost)
    };
    Ok(Stint {
        frames: frames.into_iter().map(with_its_cost).collect(),
        failure: ending.failure.filter(|_| is_to_blame).map(|failure| (failure, last_cost)),
    })
}

/// The process has ended when this returns.
fn wait(mut process: Process, channel: &Channel, budget: &Budget, loading: Option<Duration>) -> Result<Ending> {
    let mut ending = Ending { failure: None, progress: 0, costs: BTreeMap::new() };
    let mut limit = loading.unwrap_or(budget.time);
    let mut cpu_before = Duration::ZERO;
    let mut asleep = Duration::ZERO;
    let mut total_cost = Duration::ZERO;
    loop {
        if let Some(status) = process.wait(TICK)? {
            ending.failure = Some(failure_of(status)?);
            return Ok(ending);
        }
        let busy = process.cpu_time().saturating_sub(cpu_before);
        asleep += TICK * u32::from(process.is_asleep());
        let cost = busy.max(asleep);
        let is_starting = loading.is_some() && ending.progress == 0;
        if !is_starting {
            ending.costs.insert(ending.progress, cost);
        }
        let progress = channel.progress().doing(CHANNEL_USE)?;
        if progress > ending.progress {
            total_cost += if is_starting { Duration::ZERO } else { cost };
            if total_cost > budget.pause_after {
                return Ok(ending);
            }
            let may_be_a_late_crash = budget.stop == Stop::AtExhaustion && cost > late_for_a_crash(budget.time);
            if may_be_a_late_crash && is_a_failure_at(ending.progress, channel)? {
                return Ok(ending);
            }
            ending.progress = progress;
            limit = budget.time;
            cpu_before = process.cpu_time();
            asleep = Duration::ZERO;
            continue;
        }
        if cost < limit {
            continue;
        }
        // The frames are read only now, since that takes time.
        if let Some(loading) = loading.filter(|&loading| limit < loading)
            && channel.frames().doing(CHANNEL_USE)?.last().is_some_and(is_a_failure)
        {
            limit = loading;
            continue;
        }
        ending.failure = Some(if busy >= asleep { Failure::CpuBackstop } else { Failure::WallBackstop });
        return Ok(ending);
    }
}

fn is_a_failure_at(start: usize, channel: &Channel) -> Result<bool> {
    let frames = channel.frames().doing(CHANNEL_USE)?;
    Ok(frames.iter().any(|frame| frame.start == start && is_a_failure(frame)))
}

fn is_a_failure(frame: &Frame) -> bool {
    !matches!(frame.kind, tag::VALUE | tag::RELOADED)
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
