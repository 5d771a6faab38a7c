//! Watching child processes, and making sure that they end.

use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use nxlab_core::error::{Doing, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{Pid, PidfdFlags, Signal, WaitOptions, kill_process, pidfd_open, waitpid};

const PAUSE_WITHOUT_PIDFD: Duration = Duration::from_millis(1);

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

/// A confined child, which is killed when this is dropped.
pub struct Process {
    id: Pid,
    /// This is set once the process has been waited for, after which its id may be another's.
    status: Option<ExitStatus>,
    /// Linux before 5.3 has none, and some containers refuse it.
    pidfd: Option<OwnedFd>,
    _group: Option<ProcessGroup>,
}

impl Process {
    pub(super) fn new(id: Pid, group: Option<ProcessGroup>) -> Self {
        Self { id, status: None, pidfd: pidfd_open(id, PidfdFlags::empty()).ok(), _group: group }
    }

    /// Waits for the process to end. Gives `None` if it still runs after `timeout`.
    pub fn wait(&mut self, timeout: Duration) -> Result<Option<ExitStatus>> {
        let Some(pidfd) = &self.pidfd else {
            let start = Instant::now();
            while self.reap()?.is_none() && start.elapsed() < timeout {
                std::thread::sleep(PAUSE_WITHOUT_PIDFD);
            }
            return Ok(self.status);
        };
        let timeout = Timespec::try_from(timeout).doing("wait for a process")?;
        while poll(&mut [PollFd::new(pidfd, PollFlags::IN)], Some(&timeout)) == Err(Errno::INTR) {}
        self.reap()
    }

    /// Gives the status of the process if it has ended, without waiting.
    fn reap(&mut self) -> Result<Option<ExitStatus>> {
        if self.status.is_none() {
            let ended = waitpid(Some(self.id), WaitOptions::NOHANG).doing("wait for a process")?;
            self.status = ended.map(|(_, status)| ExitStatus::from_raw(status.as_raw()));
        }
        Ok(self.status)
    }

    /// The CPU time that all its threads have used.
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

    /// Whether every thread waits by choice, as against waiting for a CPU or a disk.
    pub fn is_asleep(&self) -> bool {
        let Ok(mut threads) = std::fs::read_dir(format!("/proc/{}/task", self.id.as_raw_pid())) else {
            return false;
        };
        threads.all(|thread| thread.is_ok_and(|thread| thread_is_asleep(&thread.path())))
    }
}

/// `folder` is the thread's folder in /proc. A thread that has ended counts as asleep.
fn thread_is_asleep(folder: &Path) -> bool {
    let Ok(stat) = std::fs::read_to_string(folder.join("stat")) else { return false };
    // The state follows the thread's name, which is in parentheses and may hold any character.
    let Some((_, state)) = stat.rsplit_once(") ") else { return false };
    state.starts_with(['S', 'Z'])
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.status.is_none() {
            let _ = kill_process(self.id, Signal::KILL);
            let _ = retry_on_intr(|| waitpid(Some(self.id), WaitOptions::empty()));
        }
    }
}
