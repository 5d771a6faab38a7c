//! What a child applies to itself before it executes its program.
//!
//! The child still shares the lab's memory then, so [`Confinement::enter`] may only make system calls. All that needs
//! an allocation is prepared beforehand.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::path::{Path, PathBuf};

use landlock::{ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, path_beneath_rules};
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, setrlimit};
use seccompiler::BpfProgram;

use super::launch::check;

pub struct Confinement<'a> {
    /// A Landlock rule set, where the system has Landlock.
    pub file_rules: Option<OwnedFd>,
    /// A seccomp filter, where the system has seccomp.
    pub filter: Option<&'a BpfProgram>,
    pub limits: Vec<(Resource, u64)>,
    /// They are passed in this order.
    pub descriptors: Vec<PassedDescriptor>,
}

/// The numbers of a descriptor that the lab passes on to the child.
pub struct PassedDescriptor {
    pub in_lab: RawFd,
    pub in_child: RawFd,
}

impl Confinement<'_> {
    /// Confines the calling process, which is a child of `lab`. It joins `group`, or else a new process group.
    pub fn enter(&self, lab: Pid, group: Option<Pid>) -> io::Result<()> {
        // Outside the terminal's group, Ctrl-C can't be mistaken for a version's crash.
        rustix::process::setpgid(None, group)?;
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        // The signal never comes if the lab has died already.
        if rustix::process::getppid() != Some(lab) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        for &(resource, limit) in &self.limits {
            set_limit(resource, limit)?;
        }
        set_limit(Resource::Core, 0)?;
        // SAFETY: these calls take only integers.
        unsafe {
            // Addresses are a random source too. Containers may refuse this, which costs only that.
            libc::personality(libc::ADDR_NO_RANDOMIZE as libc::c_ulong);
            // This keeps back the descriptors that the lab itself inherited. Every kernel with Landlock has the call.
            libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC);
            check(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))?;
            if let Some(file_rules) = &self.file_rules {
                check(libc::syscall(libc::SYS_landlock_restrict_self, file_rules.as_raw_fd(), 0))?;
            }
            for descriptor in &self.descriptors {
                check(libc::dup2(descriptor.in_lab, descriptor.in_child))?;
                check(libc::fcntl(descriptor.in_child, libc::F_SETFD, 0))?;
            }
        }
        // The filter comes last, since it may forbid the calls above.
        if let Some(filter) = self.filter {
            seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())?;
        }
        Ok(())
    }
}

/// Where the system's hard limit is lower than `limit`, that one stays.
fn set_limit(resource: Resource, limit: u64) -> io::Result<()> {
    // A second between the soft and the hard limit makes running out of CPU time show as SIGXCPU.
    let mut hard = if resource == Resource::Cpu { limit + 1 } else { limit };
    if let Some(allowed) = getrlimit(resource).maximum {
        hard = hard.min(allowed);
    }
    setrlimit(resource, Rlimit { current: Some(limit.min(hard)), maximum: Some(hard) })?;
    Ok(())
}

/// Builds a rule set that allows only these paths and what is beneath them. A process that may write a folder may write
/// /dev/null too. Gives `None` where the kernel has no Landlock.
pub fn landlock_rules(readable: &[PathBuf], writable: Option<&Path>) -> Result<Option<OwnedFd>, RulesetError> {
    let abi = ABI::V5;
    let writable = match writable {
        Some(folder) => vec![folder, Path::new("/dev/null")],
        None => Vec::new(),
    };
    let rules = Ruleset::default()
        .handle_access(AccessFs::from_all(abi))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules(writable, AccessFs::from_all(abi)))?;
    Ok(rules.into())
}
