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

pub struct Filters {
    pub compiling: BpfProgram,
    pub running: BpfProgram,
}

impl Filters {
    /// `None` where the kernel or the processor has no seccomp filters.
    pub fn new() -> Option<Self> {
        let always = |calls: &[c_long]| calls.iter().map(|&call| (call, vec![])).collect::<BTreeMap<_, _>>();
        let thread = CLONE_THREAD as u64;
        let makes_a_thread =
            SeccompCondition::new(0, SeccompCmpArgLen::Qword, SeccompCmpOp::MaskedEq(thread), thread).ok()?;
        let mut allowed = always(ALLOWED_WHILE_RUNNING);
        allowed.insert(SYS_clone, vec![SeccompRule::new(vec![makes_a_thread]).ok()?]);
        let filters = Self {
            compiling: compile(
                always(DENIED_WHILE_COMPILING),
                SeccompAction::Errno(EPERM as u32),
                SeccompAction::Allow,
            )?,
            // On ENOSYS the C library falls back from `clone3`, whose flags a filter can't see, to `clone`.
            running: compile(allowed, SeccompAction::Allow, SeccompAction::Errno(ENOSYS as u32))?,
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
