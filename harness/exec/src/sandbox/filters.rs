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
    // Starting and ending. Landlock lets it execute only its own program.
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
/// What libFuzzer needs on top of that, to keep its corpus. Landlock holds it to its own folder.
const ALLOWED_WHILE_FUZZING: &[c_long] = &[
    SYS_openat,
    SYS_unlinkat,
    #[cfg(target_arch = "x86_64")]
    SYS_unlink,
    SYS_getrusage,
];
/// Others could have a signal sent to another process.
const DESCRIPTOR_COMMANDS: [c_int; 5] = [F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD_CLOEXEC];

pub struct Filters {
    pub compiling: BpfProgram,
    pub running: BpfProgram,
    pub interpreting: BpfProgram,
    pub fuzzing: BpfProgram,
}

impl Filters {
    /// `None` where the kernel or the processor has no seccomp filters.
    pub fn new() -> Option<Self> {
        let always = |calls: &[c_long]| calls.iter().map(|&call| (call, vec![])).collect::<BTreeMap<_, _>>();
        let when = |argument: u8, test: SeccompCmpOp, value: c_int| {
            SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value as u64).ok()?])
                .ok()
        };
        let masked = |mask: c_int| SeccompCmpOp::MaskedEq(mask as u64);
        let mut allowed = always(ALLOWED_WHILE_RUNNING);
        allowed.insert(SYS_clone, vec![when(0, masked(CLONE_THREAD), CLONE_THREAD)?]);
        let mut for_scripts = always(ALLOWED_WHILE_INTERPRETING);
        for_scripts.extend(allowed.clone());
        for_scripts.insert(SYS_openat, vec![when(2, masked(O_ACCMODE | O_CREAT | O_TRUNC), O_RDONLY)?]);
        let commands = DESCRIPTOR_COMMANDS.iter().map(|&command| when(1, SeccompCmpOp::Eq, command));
        for_scripts.insert(SYS_fcntl, commands.collect::<Option<_>>()?);
        for_scripts.insert(SYS_ioctl, vec![when(1, SeccompCmpOp::Eq, FIOCLEX as c_int)?]);
        // Only on itself.
        for_scripts.insert(SYS_prlimit64, vec![when(0, SeccompCmpOp::Eq, 0)?]);
        let mut for_fuzzing = for_scripts.clone();
        for_fuzzing.extend(always(ALLOWED_WHILE_FUZZING));
        let filters = Self {
            compiling: compile(
                always(DENIED_WHILE_COMPILING),
                SeccompAction::Errno(EPERM as u32),
                SeccompAction::Allow,
            )?,
            // On ENOSYS the C library falls back from `clone3`, whose flags a filter can't see, to `clone`.
            running: compile(allowed, SeccompAction::Allow, SeccompAction::Errno(ENOSYS as u32))?,
            interpreting: compile(for_scripts, SeccompAction::Allow, SeccompAction::Errno(ENOSYS as u32))?,
            fuzzing: compile(for_fuzzing, SeccompAction::Allow, SeccompAction::Errno(ENOSYS as u32))?,
        };
        // A filter binds only the thread that applies it.
        let accepted =
            std::thread::scope(|scope| scope.spawn(|| seccompiler::apply_filter(&filters.compiling).is_ok()).join());
        accepted.ok()?.then_some(filters)
    }
}

fn compile(
    calls: BTreeMap<c_long, Vec<SeccompRule>>,
    listed: SeccompAction,
    others: SeccompAction,
) -> Option<BpfProgram> {
    let processor = std::env::consts::ARCH.try_into().ok()?;
    SeccompFilter::new(calls, others, listed, processor).ok()?.try_into().ok()
}
