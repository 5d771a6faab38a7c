//! What a command takes, with all the processes that it starts.

use std::fs;
use std::process::{Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

const SAMPLING: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub struct Usage {
    /// User and system.
    pub cpu_seconds: f64,
    pub seconds: f64,
    /// The most that was resident at once.
    pub mib: f64,
}

impl Usage {
    pub fn of(command: &mut Command) -> Self {
        let (start, log) = (Instant::now(), tempfile::NamedTempFile::new().unwrap());
        let id = command.stdout(Stdio::null()).stderr(log.reopen().unwrap()).spawn().unwrap().id();
        let (running, ended) = channel::<()>();
        let sampler = std::thread::spawn(move || {
            let ticks = std::iter::from_fn(|| ended.recv_timeout(SAMPLING).err());
            ticks.take_while(|why| *why == RecvTimeoutError::Timeout).map(|_| resident_kib(id)).max().unwrap_or(0)
        });
        // SAFETY: zeros are a valid `rusage`, and the call writes only to these two.
        let (status, used) = unsafe {
            let (mut status, mut used) = (-1, std::mem::zeroed::<libc::rusage>());
            libc::wait4(id as i32, &mut status, 0, &mut used);
            (status, used)
        };
        let seconds = start.elapsed().as_secs_f64();
        drop(running);
        assert_eq!(status, 0, "{command:?}: {}", fs::read_to_string(log).unwrap());
        let times = [used.ru_utime, used.ru_stime].map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6);
        let kib = sampler.join().unwrap().max(used.ru_maxrss as u64);
        Self { cpu_seconds: times.iter().sum(), seconds, mib: kib as f64 / 1024.0 }
    }
}

/// Of a process and its descendants.
fn resident_kib(process: u32) -> u64 {
    let read = |path: String| fs::read_to_string(path).unwrap_or_default();
    let status = read(format!("/proc/{process}/status"));
    let own = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim_end_matches("kB").trim().parse().ok());
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let children: String = threads.map(|thread| read(format!("{}/children", thread.path().display()))).collect();
    // Until it executes, a child that the lab starts shows the lab's own memory.
    let program = |id: u32| fs::read_link(format!("/proc/{id}/exe")).ok();
    let children = children.split_whitespace().map(|id| id.parse().unwrap());
    own.unwrap_or(0) + children.filter(|&child| program(child) != program(process)).map(resident_kib).sum::<u64>()
}
