//! Watches a native process until it ends or must be ended, and works out which input is to blame.
//!
//! Time spent waiting for a CPU counts towards no limit, so a busy machine doesn't make a call time out.

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use bytes::Bytes;
use nxlab_core::error::{Doing, Error, Result};

use super::batch::late_crash_threshold;
use super::channel::{Channel, ChannelFrame, tag};
use super::{Budget, Failure, Stop};
use crate::sandbox::Process;

pub const CHANNEL_USE: &str = "exchange data with a version";
const POLL_INTERVAL: Duration = Duration::from_millis(4);

/// What one process did.
pub struct ProcessRun {
    /// One frame for each input that it got through. To a script, its top level is the first input.
    pub frames: Vec<TimedFrame>,
    /// Why the next input has no frame, if that input is to blame.
    pub failure: Option<Failure>,
    /// What the next input had cost when the process ended.
    pub unfinished_cost: Duration,
}

/// A frame, and what its call cost.
pub struct TimedFrame {
    pub tag: u8,
    pub bytes: Bytes,
    pub cost: Duration,
}

/// How far a process got.
struct ProcessEnd {
    /// This is `None` if the process was stopped between calls, to pause the batch.
    failure: Option<Failure>,
    /// The channel's progress at the last poll.
    progress: usize,
    /// The cost of each call that was seen to be running, by the progress at which it began.
    costs: BTreeMap<usize, Duration>,
}

/// Only a script has a `max_load_time`, which bounds each run of its top level.
pub fn watch(
    process: Process,
    channel: &Channel,
    budget: &Budget,
    max_load_time: Option<Duration>,
) -> Result<ProcessRun> {
    let is_script = max_load_time.is_some();
    let end = poll_until_the_end(process, channel, budget, max_load_time)?;
    let mut frames = channel.frames().doing(CHANNEL_USE)?;
    // After a failure a script runs its top level again, or ends so that a fresh process can.
    let is_between_calls = match frames.last() {
        Some(last) if is_script => last.is_a_failure(),
        Some(last) => last.tag == tag::OUT_OF_MEMORY,
        None => false,
    };
    frames.retain(|frame| frame.tag != tag::RELOADED);
    frames.truncate(channel.input_count);

    // The call may have returned just as the backstop fired, and then the next one is not to blame.
    let has_hit_a_backstop = end.failure.as_ref().is_some_and(Failure::is_backstop);
    let has_moved_on = has_hit_a_backstop && channel.progress().doing(CHANNEL_USE)? > end.progress;
    let is_full = !frames.is_empty() && channel.is_full().doing(CHANNEL_USE)?;
    let next_input_is_to_blame = frames.len() < channel.input_count && !has_moved_on && !is_full && !is_between_calls;

    let unfinished_cost = end.cost_of_call_at(channel.progress().doing(CHANNEL_USE)?);
    let frames = frames
        .into_iter()
        .map(|frame| TimedFrame { tag: frame.tag, bytes: frame.bytes, cost: end.cost_of_call_at(frame.start) })
        .collect();
    let failure = if next_input_is_to_blame { end.failure } else { None };
    Ok(ProcessRun { frames, failure, unfinished_cost })
}

impl ProcessEnd {
    /// A call that no poll saw running costs nothing.
    fn cost_of_call_at(&self, progress: usize) -> Duration {
        self.costs.get(&progress).copied().unwrap_or_default()
    }
}

/// The process has ended, or been killed, when this returns.
fn poll_until_the_end(
    mut process: Process,
    channel: &Channel,
    budget: &Budget,
    max_load_time: Option<Duration>,
) -> Result<ProcessEnd> {
    let mut end = ProcessEnd { failure: None, progress: 0, costs: BTreeMap::new() };
    let mut total_cost = Duration::ZERO;
    // These three are about the call in progress.
    let mut time_limit = max_load_time.unwrap_or(budget.time);
    let mut cpu_time_at_start = Duration::ZERO;
    let mut time_asleep = Duration::ZERO;
    loop {
        if let Some(status) = process.wait(POLL_INTERVAL)? {
            end.failure = Some(failure_of(status)?);
            return Ok(end);
        }
        let time_busy = process.cpu_time().saturating_sub(cpu_time_at_start);
        if process.is_asleep() {
            time_asleep += POLL_INTERVAL;
        }
        let cost = time_busy.max(time_asleep);
        let is_loading = max_load_time.is_some() && end.progress == 0;
        if !is_loading {
            end.costs.insert(end.progress, cost);
        }

        let progress = channel.progress().doing(CHANNEL_USE)?;
        let has_returned = progress > end.progress;
        if has_returned {
            if !is_loading {
                total_cost += cost;
            }
            if total_cost > budget.pause_after {
                return Ok(end);
            }
            let may_be_a_late_crash = budget.stop == Stop::AtExhaustion && cost > late_crash_threshold(budget.time);
            if may_be_a_late_crash && has_a_failure_at(end.progress, channel)? {
                return Ok(end);
            }
            end.progress = progress;
            time_limit = budget.time;
            cpu_time_at_start = process.cpu_time();
            time_asleep = Duration::ZERO;
            continue;
        }
        if cost < time_limit {
            continue;
        }

        // After a failure a script is loading again. The frames are read only now, since that takes time.
        if let Some(max_load_time) = max_load_time
            && time_limit < max_load_time
            && channel.frames().doing(CHANNEL_USE)?.last().is_some_and(ChannelFrame::is_a_failure)
        {
            time_limit = max_load_time;
            continue;
        }
        end.failure = Some(if time_busy >= time_asleep { Failure::CpuBackstop } else { Failure::WallBackstop });
        return Ok(end);
    }
}

fn has_a_failure_at(progress: usize, channel: &Channel) -> Result<bool> {
    let frames = channel.frames().doing(CHANNEL_USE)?;
    Ok(frames.iter().any(|frame| frame.start == progress && frame.is_a_failure()))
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
