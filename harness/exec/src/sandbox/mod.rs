//! Starts a confined, bounded process: Landlock for files, seccomp for system calls, and rlimits.
//!
//! docs/running.md says what each profile allows.

mod confinement;
mod filters;
mod fork_server;
mod launch;
mod process;

use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use nxlab_core::error::{Doing, Error, Result};
use rustix::process::{Pid, Resource, getrlimit};

use confinement::{Confinement, PassedDescriptor, landlock_rules};
use filters::SeccompFilters;
pub use fork_server::ForkServer;
pub use launch::Launch;
pub use process::{Process, ProcessGroup};

const GIB: u64 = 1 << 30;
/// The memory that a compiler may use.
pub(crate) const COMPILER_BYTES: u64 = 4 * GIB;
const SYSTEM_LIBRARIES: [&str; 5] = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache"];

/// What a process is started for, which decides what it may do.
pub enum Profile<'a> {
    /// A compiler may start other programs from `toolchain`, and writes only `folder`.
    Compiling { toolchain: &'a [PathBuf], folder: &'a Path, cpu_seconds: u64 },
    /// A version may start threads, and finds `channel` as descriptor `channel_as`. It has no file but its program,
    /// unless that is an interpreter, which may read its `runtime`. A [`ForkServer`] reads `fork_requests` as its
    /// standard input.
    Running {
        runtime: Option<&'a [PathBuf]>,
        fork_requests: Option<BorrowedFd<'a>>,
        channel: BorrowedFd<'a>,
        channel_as: i32,
        memory_bytes: u64,
        stack_bytes: u64,
    },
    /// The fuzzer is confined like an interpreter whose runtime is `libraries`, and writes only `folder`.
    Fuzzing { libraries: &'a [PathBuf], folder: &'a Path },
}

/// The means of confinement that this system has.
pub struct Sandbox {
    /// This is `None` where the system has no seccomp.
    filters: Option<SeccompFilters>,
    has_landlock: bool,
}

impl Sandbox {
    /// Fails on a system that lacks Landlock or seccomp, unless `allow_unsandboxed` is set.
    pub fn new(allow_unsandboxed: bool) -> Result<Self> {
        let has_landlock = matches!(landlock_rules(&[], None), Ok(Some(_)));
        let sandbox = Self { filters: SeccompFilters::new(), has_landlock };
        match sandbox.lacks() {
            Some(facility) if !allow_unsandboxed => Err(Error::lab(
                format!("this system has no {facility}, so model-written code can't be confined"),
                "use Linux 5.13 or later with Landlock and seccomp on (for RHEL, that is 9.6 or later), or pass \
                 --allow-unsandboxed. With `--substrates wasm` as well, versions still run confined in wasmtime, but \
                 they can read your files while they compile",
            )),
            _ => Ok(sandbox),
        }
    }

    /// The facility that this system lacks, if any.
    pub fn lacks(&self) -> Option<&'static str> {
        if !self.has_landlock {
            Some("Landlock")
        } else if self.filters.is_none() {
            Some("seccomp")
        } else {
            None
        }
    }

    /// The process gets only the variables set on its command, and ends when the lab does, however that happens.
    pub fn spawn(&self, mut launch: Launch, profile: Profile) -> Result<Process> {
        launch.command.env("TZ", "UTC");
        let program = Path::new(launch.command.get_program());
        let confinement = self.confinement(&profile, program)?;

        // A compiler starts other programs, and without seccomp a version can too. Those must end with it.
        let may_fork = matches!(profile, Profile::Compiling { .. }) || self.filters.is_none();
        let group = if may_fork { Some(ProcessGroup::new()?) } else { None };
        let group_id = group.as_ref().and_then(|group| Pid::from_raw(group.id()));

        let lab_id = rustix::process::getpid();
        // SAFETY: `enter` makes only system calls, and allocates nothing.
        let started = unsafe { launch.start(&|| confinement.enter(lab_id, group_id)) };
        Ok(Process::new(started.on_file("start", program)?, group))
    }

    fn confinement(&self, profile: &Profile, program: &Path) -> Result<Confinement<'_>> {
        let filters = self.filters.as_ref();
        match *profile {
            Profile::Compiling { toolchain, folder, cpu_seconds } => Ok(Confinement {
                file_rules: self.file_rules(&with_system_libraries(toolchain), Some(folder))?,
                filter: filters.map(|filters| &filters.compiling),
                limits: vec![
                    (Resource::Cpu, cpu_seconds),
                    (Resource::Data, COMPILER_BYTES),
                    (Resource::Fsize, GIB / 8),
                    (Resource::Stack, 8 << 20),
                ],
                descriptors: Vec::new(),
            }),
            Profile::Running { runtime, fork_requests, channel, channel_as, memory_bytes, stack_bytes } => {
                // A fork server's copies may each need less than it is allowed.
                if fork_requests.is_none() {
                    require_memory(memory_bytes)?;
                }
                let is_interpreter = runtime.is_some();
                let mut readable = runtime.map(with_system_libraries).unwrap_or_default();
                readable.push(program.to_owned());
                let mut descriptors = Vec::new();
                if let Some(requests) = fork_requests {
                    descriptors.push(PassedDescriptor { in_lab: requests.as_raw_fd(), in_child: libc::STDIN_FILENO });
                }
                descriptors.push(PassedDescriptor { in_lab: channel.as_raw_fd(), in_child: channel_as });
                Ok(Confinement {
                    file_rules: self.file_rules(&readable, None)?,
                    filter: filters.map(|filters| match fork_requests {
                        Some(_) => &filters.forking,
                        None if is_interpreter => &filters.interpreting,
                        None => &filters.running,
                    }),
                    // Threads reserve far more address space than they use, so `Data` is the cap that binds.
                    limits: vec![
                        (Resource::Data, memory_bytes),
                        (Resource::As, 8 * GIB),
                        (Resource::Stack, stack_bytes),
                        // node can't map the channel, and writing to it counts as writing a file.
                        (Resource::Fsize, if is_interpreter { 8 * GIB } else { 0 }),
                    ],
                    descriptors,
                })
            }
            Profile::Fuzzing { libraries, folder } => {
                let mut readable = with_system_libraries(libraries);
                readable.push(program.to_owned());
                Ok(Confinement {
                    file_rules: self.file_rules(&readable, Some(folder))?,
                    filter: filters.map(|filters| &filters.fuzzing),
                    limits: vec![(Resource::Data, GIB), (Resource::As, 8 * GIB), (Resource::Fsize, GIB)],
                    descriptors: Vec::new(),
                })
            }
        }
    }

    /// Gives `None` only on a system that had no Landlock from the start.
    fn file_rules(&self, readable: &[PathBuf], writable: Option<&Path>) -> Result<Option<OwnedFd>> {
        if !self.has_landlock {
            return Ok(None);
        }
        let rules = landlock_rules(readable, writable).doing("set up Landlock")?;
        let rules = rules.ok_or("the kernel gave no rule set").doing("set up Landlock")?;
        Ok(Some(rules))
    }
}

fn with_system_libraries(paths: &[PathBuf]) -> Vec<PathBuf> {
    let mut paths = paths.to_vec();
    paths.extend(SYSTEM_LIBRARIES.map(PathBuf::from));
    paths
}

/// The tighter of the system's limits on a child's memory, as `ulimit -d` and `ulimit -v` set them.
pub(crate) fn memory_ceiling() -> Option<u64> {
    [Resource::Data, Resource::As].into_iter().filter_map(|resource| getrlimit(resource).maximum).min()
}

/// Under a lower ceiling, a version would be blamed for running out of memory that it was promised.
fn require_memory(bytes: u64) -> Result<()> {
    match memory_ceiling() {
        Some(ceiling) if ceiling < bytes => Err(Error::lab(
            format!("a version may use {} MiB, and this system allows a process {}", bytes >> 20, ceiling >> 20),
            "raise `ulimit -v` and `ulimit -d`, or ask the cluster for more memory",
        )),
        _ => Ok(()),
    }
}
