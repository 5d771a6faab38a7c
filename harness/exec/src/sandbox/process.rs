//! Watching child processes, and making sure that they end.

use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use nxlab_core::error::{Doing, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{Pid, PidfdFlags, Signal, WaitOptions, kill_process, pidfd_open, waitpid};

/// A process group whose members are killed when this is dropped, or when the lab dies.
///
/// Its leader waits on a pipe from the lab, which the kernel closes even after SIGKILL.
pub struct ProcessGroup(Child);

impl ProcessGroup {
    pub fn new() -> Result<Self> {
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "trap '' HUP; read _; kill -KILL 0"]).env_clear().process_group(0);
        leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        leader.spawn().doing("start /bin/sh").map(Self)
    }

    pub fn id(&self) -> i32 {
        self.0.id() as i32
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        let _ = self.0.wait();
    }
}

/// Killed when dropped.
pub struct Process {
    id: Pid,
    /// Once it has been waited for, after which its id may be another's.
    status: Option<ExitStatus>,
    handle: OwnedFd,
    _group: Option<ProcessGroup>,
}

impl Process {
    pub(super) fn new(id: Pid, group: Option<ProcessGroup>) -> Result<Self> {
        let handle = pidfd_open(id, PidfdFlags::empty()).doing("watch a process")?;
        Ok(Self { id, status: None, handle, _group: group })
    }

    /// `None` if it still runs after `patience`.
    pub fn wait(&mut self, patience: Duration) -> Result<Option<ExitStatus>> {
        let patience = Timespec::try_from(patience).doing("wait for a process")?;
        while poll(&mut [PollFd::new(&self.handle, PollFlags::IN)], Some(&patience)) == Err(Errno::INTR) {}
        if self.status.is_none() {
            let ended = waitpid(Some(self.id), WaitOptions::NOHANG).doing("wait for a process")?;
            self.status = ended.map(|(_, status)| ExitStatus::from_raw(status.as_raw()));
        }
        Ok(self.status)
    }

    /// Of all its threads.
    pub fn cpu_time(&self) -> Duration {
        let mut clock = 0;
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: both calls only write to the locals. They fail only for a process that has been waited for.
        unsafe {
            if libc::clock_getcpuclockid(self.id.as_raw_pid(), &mut clock) == 0 {
                libc::clock_gettime(clock, &mut time);
            }
        }
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }

    /// Whether every thread waits by its own choice, as against waiting for a CPU or a disk.
    pub fn is_asleep(&self) -> bool {
        let Ok(mut threads) = std::fs::read_dir(format!("/proc/{}/task", self.id.as_raw_pid())) else {
            return false;
        };
        threads.all(|thread| {
            let stat = thread.and_then(|thread| std::fs::read_to_string(thread.path().join("stat")));
            stat.is_ok_and(|stat| stat.rsplit_once(") ").is_some_and(|(_, state)| state.starts_with(['S', 'Z'])))
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.status.is_none() {
            let _ = kill_process(self.id, Signal::KILL);
            let _ = retry_on_intr(|| waitpid(Some(self.id), WaitOptions::empty()));
        }
    }
}
