//! Starts a confined, bounded process: Landlock for files, seccomp for system calls, and rlimits.
//!
//! docs/sandbox.md says what each profile allows.

mod filters;
mod launch;
mod process;

use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use landlock::{ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, path_beneath_rules};
use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit};
use seccompiler::BpfProgram;

pub use launch::Launch;
use launch::check;
pub use process::{Process, ProcessGroup};

use nxlab_core::error::{Doing, Error, Result};

const GIB: u64 = 1 << 30;
pub const COMPILER_BYTES: u64 = 4 * GIB;
const SYSTEM_LIBRARIES: [&str; 5] = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache"];

pub enum Profile<'a> {
    /// May start other programs from `toolchain`, and writes only `folder`.
    Compiling { toolchain: &'a [PathBuf], folder: &'a Path, cpu_seconds: u64 },
    /// May start threads, and finds `channel` as descriptor `channel_as`. It has no file but its own program, unless
    /// that is an interpreter, which may read its `runtime`.
    Running {
        runtime: Option<&'a [PathBuf]>,
        channel: BorrowedFd<'a>,
        channel_as: i32,
        memory_bytes: u64,
        stack_bytes: u64,
    },
    /// Like an interpreter whose runtime is `libraries`, and writes only `folder`.
    Fuzzing { libraries: &'a [PathBuf], folder: &'a Path },
}

pub struct Sandbox {
    /// `None` where the system has no seccomp.
    filters: Option<filters::Filters>,
    has_landlock: bool,
}

impl Sandbox {
    pub fn new(allow_unsandboxed: bool) -> Result<Self> {
        let has_landlock = matches!(file_rules(&[], None), Ok(Some(_)));
        let sandbox = Self { filters: filters::Filters::new(), has_landlock };
        match sandbox.lacks() {
            Some(facility) if !allow_unsandboxed => Err(Error::lab(
                format!("this system has no {facility}, so model-written code can't be confined"),
                "use Linux 5.13 or later with Landlock and seccomp on, or pass --allow-unsandboxed. With \
                 `--substrates wasm` as well, versions still run confined in wasmtime, but they can read your files \
                 while they compile",
            )),
            _ => Ok(sandbox),
        }
    }

    /// The facility that this system lacks, if any.
    pub fn lacks(&self) -> Option<&'static str> {
        let seccomp = self.filters.is_none().then_some("seccomp");
        (!self.has_landlock).then_some("Landlock").or(seccomp)
    }

    /// The process gets only the variables set on its command, and ends when the lab does, however that happens.
    pub fn spawn(&self, mut launch: Launch, profile: Profile) -> Result<Process> {
        let program = PathBuf::from(launch.command.env("TZ", "UTC").get_program());
        let (group, confinement) = match profile {
            Profile::Compiling { toolchain, folder, cpu_seconds } => {
                let mut readable = toolchain.to_vec();
                readable.extend(SYSTEM_LIBRARIES.map(PathBuf::from));
                let confinement = Confinement {
                    files: self.file_rules(&readable, Some(folder))?,
                    filter: self.filters.as_ref().map(|filters| filters.compiling.clone()),
                    limits: vec![
                        (Resource::Cpu, cpu_seconds),
                        (Resource::Data, COMPILER_BYTES),
                        (Resource::Fsize, GIB / 8),
                        (Resource::Stack, 8 << 20),
                    ],
                    channel: None,
                };
                (Some(ProcessGroup::new()?), confinement)
            }
            Profile::Running { runtime, channel, channel_as, memory_bytes, stack_bytes } => {
                insist_on_memory(memory_bytes)?;
                let libraries = runtime
                    .iter()
                    .flat_map(|runtime| runtime.iter().cloned().chain(SYSTEM_LIBRARIES.map(PathBuf::from)));
                let confinement = Confinement {
                    files: self.file_rules(&Vec::from_iter(libraries.chain([program.clone()])), None)?,
                    filter: self
                        .filters
                        .as_ref()
                        .map(|filters| if runtime.is_some() { &filters.interpreting } else { &filters.running })
                        .cloned(),
                    // Threads reserve far more address space than they use, so `Data` is the cap that binds.
                    limits: vec![
                        (Resource::Data, memory_bytes),
                        (Resource::As, 8 * GIB),
                        (Resource::Stack, stack_bytes),
                        // node can't map the channel, and writing to it counts as writing a file.
                        (Resource::Fsize, if runtime.is_some() { 8 * GIB } else { 0 }),
                    ],
                    channel: Some((channel.as_raw_fd(), channel_as)),
                };
                (self.group_for_forks()?, confinement)
            }
            Profile::Fuzzing { libraries, folder } => {
                let readable =
                    [libraries, &SYSTEM_LIBRARIES.map(PathBuf::from), std::slice::from_ref(&program)].concat();
                let confinement = Confinement {
                    files: self.file_rules(&readable, Some(folder))?,
                    filter: self.filters.as_ref().map(|filters| filters.fuzzing.clone()),
                    limits: vec![(Resource::Data, GIB), (Resource::As, 8 * GIB), (Resource::Fsize, GIB)],
                    channel: None,
                };
                (self.group_for_forks()?, confinement)
            }
        };
        let (lab, group_id) = (rustix::process::getpid(), group.as_ref().and_then(|group| Pid::from_raw(group.id())));
        // SAFETY: `enter` makes only system calls, and allocates nothing.
        let started = unsafe { launch.start(&|| confinement.enter(lab, group_id)) };
        Process::new(started.on_file("start", &program)?, group)
    }

    /// Without seccomp a version can fork, and its children must end too.
    fn group_for_forks(&self) -> Result<Option<ProcessGroup>> {
        self.filters.is_none().then(ProcessGroup::new).transpose()
    }

    fn file_rules(&self, readable: &[PathBuf], writable: Option<&Path>) -> Result<Option<OwnedFd>> {
        if !self.has_landlock {
            return Ok(None);
        }
        let rules = file_rules(readable, writable).doing("set up Landlock")?;
        rules.ok_or("the kernel gave no rule set").doing("set up Landlock").map(Some)
    }
}

/// The tighter of the system's limits on a child's memory, as `ulimit -d` and `ulimit -v` set them.
pub fn memory_ceiling() -> Option<u64> {
    [Resource::Data, Resource::As].into_iter().filter_map(|resource| getrlimit(resource).maximum).min()
}

/// Under a lower ceiling, a version would be blamed for running out of memory that it was promised.
fn insist_on_memory(bytes: u64) -> Result<()> {
    match memory_ceiling() {
        Some(ceiling) if ceiling < bytes => Err(Error::lab(
            format!("a version may use {} MiB, and this system allows a process {}", bytes >> 20, ceiling >> 20),
            "raise `ulimit -v` and `ulimit -d`, or ask the cluster for more memory",
        )),
        _ => Ok(()),
    }
}

/// `None` where the kernel has no Landlock.
fn file_rules(readable: &[PathBuf], writable: Option<&Path>) -> Result<Option<OwnedFd>, RulesetError> {
    let abi = ABI::V5;
    let writable = writable.into_iter().flat_map(|folder| [folder, Path::new("/dev/null")]);
    let rules = Ruleset::default()
        .handle_access(AccessFs::from_all(abi))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules(writable, AccessFs::from_all(abi)))?;
    Ok(rules.into())
}

/// Everything that the child applies to itself before it executes.
struct Confinement {
    files: Option<OwnedFd>,
    filter: Option<BpfProgram>,
    limits: Vec<(Resource, u64)>,
    /// The descriptor to pass on, and its number in the child.
    channel: Option<(i32, i32)>,
}

impl Confinement {
    fn enter(&self, lab: Pid, group: Option<Pid>) -> io::Result<()> {
        // Outside the terminal's group, Ctrl-C can't be mistaken for a version's crash.
        rustix::process::setpgid(None, group)?;
        rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
        if rustix::process::getppid() != Some(lab) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        for &(resource, limit) in self.limits.iter().chain(&[(Resource::Core, 0)]) {
            // A second between the limits, so that running out of CPU time shows as SIGXCPU.
            let hard = limit + u64::from(resource == Resource::Cpu);
            let hard = getrlimit(resource).maximum.map_or(hard, |allowed| allowed.min(hard));
            setrlimit(resource, Rlimit { current: Some(limit.min(hard)), maximum: Some(hard) })?;
        }
        // SAFETY: these calls take only integers.
        unsafe {
            // Addresses are a random source too. Containers may refuse this, which costs only that.
            libc::personality(libc::ADDR_NO_RANDOMIZE as libc::c_ulong);
            // Descriptors that the lab itself inherited. Every kernel with Landlock has this call.
            libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC);
            check(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))?;
            if let Some(files) = &self.files {
                check(libc::syscall(libc::SYS_landlock_restrict_self, files.as_raw_fd(), 0))?;
            }
            if let Some((from, to)) = self.channel {
                check(libc::dup2(from, to))?;
                check(libc::fcntl(to, libc::F_SETFD, 0))?;
            }
        }
        self.filter
            .iter()
            .try_for_each(|filter| seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error()))
    }
}
