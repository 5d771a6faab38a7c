//! The system calls that each profile allows.

use std::collections::BTreeMap;

use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

/// No model-written code runs in the compiler, so it is only kept from the network, from other
/// processes, and from leaving its process group.
const DENIED_WHILE_COMPILING: &[c_long] =
    &[SYS_socket, SYS_io_uring_setup, SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_setsid, SYS_setpgid];

/// Landlock before Linux 6.2 doesn't govern truncation. So these are denied too, as is opening a file to truncate it
/// without asking to write it. A filter can't see the flags of `openat2`.
const UNGOVERNED_TRUNCATION: &[c_long] = &[SYS_truncate, SYS_openat2];

/// What a compiled version needs.
const ALLOWED_WHILE_RUNNING: &[c_long] = &[
    // Memory.
    SYS_brk,
    SYS_mmap,
    SYS_munmap,
    SYS_mremap,
    SYS_mprotect,
    SYS_madvise,
    // The standard streams, which lead to /dev/null.
    SYS_read,
    SYS_readv,
    SYS_write,
    SYS_writev,
    // Threads and waiting.
    SYS_futex,
    SYS_set_tid_address,
    SYS_set_robust_list,
    SYS_rseq,
    SYS_sched_yield,
    SYS_gettid,
    SYS_rt_sigaction,
    SYS_rt_sigprocmask,
    SYS_rt_sigreturn,
    SYS_restart_syscall,
    SYS_clock_gettime,
    SYS_clock_nanosleep,
    SYS_ppoll,
    #[cfg(target_arch = "x86_64")]
    SYS_pause,
    // Starting and ending. Landlock lets it execute only its program.
    SYS_execve,
    SYS_uname,
    #[cfg(target_arch = "x86_64")]
    SYS_arch_prctl,
    SYS_exit,
    SYS_exit_group,
];

/// What an interpreter needs besides. Landlock decides which files it may read.
const ALLOWED_WHILE_INTERPRETING: &[c_long] = &[
    // Finding and reading modules.
    SYS_close,
    SYS_fstat,
    SYS_newfstatat,
    SYS_statx,
    SYS_getdents64,
    SYS_getcwd,
    SYS_readlinkat,
    SYS_lseek,
    SYS_pread64,
    #[cfg(target_arch = "x86_64")]
    SYS_readlink,
    #[cfg(target_arch = "x86_64")]
    SYS_stat,
    #[cfg(target_arch = "x86_64")]
    SYS_lstat,
    // node's writes to the channel, and its event loop.
    SYS_pwrite64,
    SYS_pwritev,
    SYS_epoll_create1,
    SYS_epoll_ctl,
    SYS_epoll_pwait,
    SYS_eventfd2,
    SYS_pipe2,
    #[cfg(target_arch = "x86_64")]
    SYS_poll,
    // Starting.
    SYS_getrandom,
    SYS_getpid,
    SYS_getuid,
    SYS_geteuid,
    SYS_getgid,
    SYS_getegid,
    SYS_clock_getres,
];
/// What libFuzzer needs on top of that, to keep its corpus. Landlock holds it to its folder.
const ALLOWED_WHILE_FUZZING: &[c_long] = &[
    SYS_unlinkat,
    #[cfg(target_arch = "x86_64")]
    SYS_unlink,
    SYS_getrusage,
];
/// What a fork server needs besides `clone`. Each copy gives these up before it runs a version.
const ALLOWED_WHILE_FORKING: &[c_long] = &[SYS_prctl, SYS_getppid];
/// The commands of `fcntl` that an interpreter may use. Others could have a signal sent to another process.
const DESCRIPTOR_COMMANDS: [c_int; 5] = [F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD_CLOEXEC];

/// System calls by their numbers. A call matches if any of its rules does, or always if it has none.
type SyscallRules = BTreeMap<c_long, Vec<SeccompRule>>;

/// One compiled filter for each kind of process.
pub struct SeccompFilters {
    pub compiling: BpfProgram,
    pub running: BpfProgram,
    pub interpreting: BpfProgram,
    pub fuzzing: BpfProgram,
    pub forking: BpfProgram,
    /// On top of `forking`, this leaves just what `interpreting` allows.
    pub after_forking: BpfProgram,
}

impl SeccompFilters {
    /// Gives `None` where the kernel or the processor has no seccomp filters.
    pub fn new() -> Option<Self> {
        let filters = Self {
            compiling: deny_only(rules_for_compiling()?)?,
            running: allow_only(rules_for_running()?)?,
            interpreting: allow_only(rules_for_interpreting()?)?,
            fuzzing: allow_only(rules_for_fuzzing()?)?,
            forking: allow_only(rules_for_forking()?)?,
            after_forking: compile(rules_after_forking()?, SeccompAction::Errno(ENOSYS as u32), SeccompAction::Allow)?,
        };
        kernel_accepts(&filters.compiling).then_some(filters)
    }
}

/// These rules match the calls that are denied.
fn rules_for_compiling() -> Option<SyscallRules> {
    let mut rules = unconditionally(DENIED_WHILE_COMPILING);
    rules.extend(unconditionally(UNGOVERNED_TRUNCATION));
    // With both of its bits set, the mode asks neither to read nor to write.
    rules.insert(SYS_openat, truncating_in_modes(2, [O_RDONLY, O_ACCMODE])?);
    #[cfg(target_arch = "x86_64")]
    rules.insert(SYS_open, truncating_in_modes(1, [O_RDONLY, O_ACCMODE])?);
    Some(rules)
}

/// Matches a call that opens a file in one of these modes, and truncates it. `position` is that of the flags.
fn truncating_in_modes(position: u8, modes: [c_int; 2]) -> Option<Vec<SeccompRule>> {
    modes.into_iter().map(|mode| masked_argument_is(position, O_ACCMODE | O_TRUNC, mode | O_TRUNC)).collect()
}

fn rules_for_running() -> Option<SyscallRules> {
    let mut rules = unconditionally(ALLOWED_WHILE_RUNNING);
    // A version may start a thread, but not a process.
    rules.insert(SYS_clone, vec![masked_argument_is(0, CLONE_THREAD, CLONE_THREAD)?]);
    Some(rules)
}

fn rules_for_interpreting() -> Option<SyscallRules> {
    let mut rules = unconditionally(ALLOWED_WHILE_INTERPRETING);
    rules.extend(rules_for_running()?);
    rules.insert(SYS_openat, vec![masked_argument_is(2, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY)?]);
    let commands = DESCRIPTOR_COMMANDS.iter().map(|&command| argument_is(1, command));
    rules.insert(SYS_fcntl, commands.collect::<Option<_>>()?);
    rules.insert(SYS_ioctl, vec![argument_is(1, FIOCLEX as c_int)?]);
    // The process id 0 means the caller, so it can reach no other process's limits.
    rules.insert(SYS_prlimit64, vec![argument_is(0, 0)?]);
    Some(rules)
}

fn rules_for_fuzzing() -> Option<SyscallRules> {
    let mut rules = rules_for_interpreting()?;
    rules.extend(unconditionally(ALLOWED_WHILE_FUZZING));
    // This replaces the rule that `openat` may only read. It may truncate only what Landlock lets it write.
    let mut openings = truncating_in_modes(2, [O_WRONLY, O_RDWR])?;
    openings.push(masked_argument_is(2, O_TRUNC, 0)?);
    rules.insert(SYS_openat, openings);
    Some(rules)
}

fn rules_for_forking() -> Option<SyscallRules> {
    let mut rules = rules_for_interpreting()?;
    rules.extend(unconditionally(ALLOWED_WHILE_FORKING));
    // This replaces the rule that `clone` may only start a thread.
    rules.extend(unconditionally(&[SYS_clone]));
    Some(rules)
}

/// These rules match the calls that are denied.
fn rules_after_forking() -> Option<SyscallRules> {
    let mut rules = unconditionally(ALLOWED_WHILE_FORKING);
    rules.insert(SYS_clone, vec![masked_argument_is(0, CLONE_THREAD, 0)?]);
    Some(rules)
}

fn unconditionally(calls: &[c_long]) -> SyscallRules {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

fn argument_is(position: u8, value: c_int) -> Option<SeccompRule> {
    rule(position, SeccompCmpOp::Eq, value)
}

fn masked_argument_is(position: u8, mask: c_int, value: c_int) -> Option<SeccompRule> {
    rule(position, SeccompCmpOp::MaskedEq(mask as u64), value)
}

fn rule(position: u8, comparison: SeccompCmpOp, value: c_int) -> Option<SeccompRule> {
    let condition = SeccompCondition::new(position, SeccompCmpArgLen::Dword, comparison, value as u64).ok()?;
    SeccompRule::new(vec![condition]).ok()
}

fn deny_only(rules: SyscallRules) -> Option<BpfProgram> {
    compile(rules, SeccompAction::Errno(EPERM as u32), SeccompAction::Allow)
}

/// Other calls get ENOSYS, on which the C library falls back from `clone3`, whose flags a filter can't see, to `clone`.
fn allow_only(rules: SyscallRules) -> Option<BpfProgram> {
    compile(rules, SeccompAction::Allow, SeccompAction::Errno(ENOSYS as u32))
}

fn compile(rules: SyscallRules, on_match: SeccompAction, otherwise: SeccompAction) -> Option<BpfProgram> {
    let processor = std::env::consts::ARCH.try_into().ok()?;
    let filter = SeccompFilter::new(rules, otherwise, on_match, processor).ok()?;
    filter.try_into().ok()
}

/// Tries the filter on a spare thread, since a filter binds only the thread that applies it.
fn kernel_accepts(filter: &BpfProgram) -> bool {
    let accepted = std::thread::scope(|scope| scope.spawn(|| seccompiler::apply_filter(filter).is_ok()).join());
    accepted.unwrap_or(false)
}

#[cfg(test)]
mod tests {
    use rustix::fs::{Mode, OFlags};

    use super::*;

    /// No Landlock rule applies here, as on a kernel whose Landlock doesn't govern truncation.
    #[test]
    fn no_filter_lets_a_file_be_truncated_by_one_who_only_reads_it() {
        let filters = SeccompFilters::new().unwrap();
        let file = tempfile::NamedTempFile::new().unwrap();
        let is_truncated = |filter: Option<&BpfProgram>, mode: OFlags| {
            std::fs::write(&file, "kept").unwrap();
            std::thread::scope(|scope| {
                scope.spawn(|| {
                    if let Some(filter) = filter {
                        seccompiler::apply_filter(filter).unwrap();
                    }
                    drop(rustix::fs::openat(rustix::fs::CWD, file.path(), mode | OFlags::TRUNC, Mode::empty()));
                });
            });
            std::fs::read(&file).unwrap().is_empty()
        };
        assert!(is_truncated(None, OFlags::RDONLY));
        for filter in [&filters.compiling, &filters.fuzzing] {
            assert!(is_truncated(Some(filter), OFlags::WRONLY));
            assert!(!is_truncated(Some(filter), OFlags::RDONLY) && !is_truncated(Some(filter), OFlags::ACCMODE));
        }
    }
}
