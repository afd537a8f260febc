//! The system calls that a content process may make.

use std::collections::BTreeMap;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

const ALWAYS: &[libc::c_long] = &[
    // Open descriptors, and files as far as Landlock allows them.
    libc::SYS_read,
    libc::SYS_write,
    libc::SYS_readv,
    libc::SYS_writev,
    libc::SYS_pread64,
    libc::SYS_pwrite64,
    libc::SYS_close,
    libc::SYS_lseek,
    libc::SYS_openat,
    libc::SYS_fstat,
    libc::SYS_newfstatat,
    libc::SYS_statx,
    libc::SYS_fstatfs,
    libc::SYS_readlinkat,
    libc::SYS_getdents64,
    libc::SYS_faccessat,
    libc::SYS_faccessat2,
    libc::SYS_getcwd,
    libc::SYS_dup,
    libc::SYS_dup3,
    libc::SYS_pipe2,
    // Memory.
    libc::SYS_mmap,
    libc::SYS_munmap,
    libc::SYS_mremap,
    libc::SYS_mprotect,
    libc::SYS_madvise,
    libc::SYS_mincore,
    libc::SYS_brk,
    libc::SYS_membarrier,
    libc::SYS_memfd_create,
    libc::SYS_ftruncate,
    // Threads and signals.
    libc::SYS_futex,
    libc::SYS_set_robust_list,
    libc::SYS_rseq,
    libc::SYS_sched_yield,
    libc::SYS_sched_getaffinity,
    libc::SYS_getcpu,
    libc::SYS_exit,
    libc::SYS_exit_group,
    libc::SYS_restart_syscall,
    libc::SYS_rt_sigaction,
    libc::SYS_rt_sigprocmask,
    libc::SYS_rt_sigreturn,
    libc::SYS_sigaltstack,
    // Time.
    libc::SYS_nanosleep,
    libc::SYS_clock_nanosleep,
    libc::SYS_clock_gettime,
    libc::SYS_clock_getres,
    libc::SYS_gettimeofday,
    libc::SYS_getrusage,
    libc::SYS_times,
    // Facts about itself.
    libc::SYS_getpid,
    libc::SYS_gettid,
    libc::SYS_getuid,
    libc::SYS_geteuid,
    libc::SYS_getgid,
    libc::SYS_getegid,
    libc::SYS_uname,
    libc::SYS_sysinfo,
    libc::SYS_getrandom,
    // The channels to the browser.
    libc::SYS_ppoll,
    libc::SYS_epoll_create1,
    libc::SYS_epoll_ctl,
    libc::SYS_epoll_pwait,
    libc::SYS_eventfd2,
    libc::SYS_sendmsg,
    libc::SYS_recvmsg,
    libc::SYS_sendto,
    libc::SYS_recvfrom,
    libc::SYS_getsockopt,
    libc::SYS_setsockopt,
    libc::SYS_shutdown,
];

/// Older forms of the above, which only x86 has.
#[cfg(target_arch = "x86_64")]
const OLDER: &[libc::c_long] = &[
    libc::SYS_open,
    libc::SYS_stat,
    libc::SYS_lstat,
    libc::SYS_access,
    libc::SYS_readlink,
    libc::SYS_dup2,
    libc::SYS_poll,
    libc::SYS_epoll_wait,
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[libc::c_long] = &[];

const SOCKET_TYPE_MASK: u64 = 0xf;

pub fn is_supported() -> bool {
    // SAFETY: this request takes no pointer.
    unsafe { libc::prctl(libc::PR_GET_SECCOMP) >= 0 }
}

/// It holds for every thread, and cannot be lifted.
pub fn restrict_process() -> anyhow::Result<()> {
    if !is_supported() {
        return Ok(());
    }
    // To a call that "does not exist" libraries have a fallback, as from `clone3` to `clone`.
    let refusal = SeccompAction::Errno(libc::ENOSYS as u32);
    let filter = SeccompFilter::new(rules()?, refusal, SeccompAction::Allow, std::env::consts::ARCH.try_into()?)?;
    Ok(seccompiler::apply_filter_all_threads(&BpfProgram::try_from(filter)?)?)
}

fn rules() -> Result<BTreeMap<i64, Vec<SeccompRule>>, BackendError> {
    let one_of = |argument, test: SeccompCmpOp, values: &[i32]| {
        let rule = |value: &i32| {
            SeccompRule::new(vec![SeccompCondition::new(
                argument,
                SeccompCmpArgLen::Dword,
                test.clone(),
                *value as u64,
            )?])
        };
        values.iter().map(rule).collect::<Result<Vec<_>, _>>()
    };
    let [thread_only, by_type] = [libc::CLONE_THREAD as u64, SOCKET_TYPE_MASK].map(SeccompCmpOp::MaskedEq);
    let descriptor_flags = [libc::F_GETFD, libc::F_SETFD, libc::F_GETFL, libc::F_SETFL, libc::F_DUPFD_CLOEXEC];
    let conditional = [
        (libc::SYS_clone, one_of(0, thread_only, &[libc::CLONE_THREAD])?),
        // A pair of datagram sockets could send to any address.
        (libc::SYS_socketpair, one_of(1, by_type, &[libc::SOCK_STREAM, libc::SOCK_SEQPACKET])?),
        (libc::SYS_tgkill, one_of(0, SeccompCmpOp::Eq, &[std::process::id() as i32])?),
        (libc::SYS_prlimit64, one_of(0, SeccompCmpOp::Eq, &[0])?),
        (libc::SYS_prctl, one_of(0, SeccompCmpOp::Eq, &[libc::PR_SET_NAME, libc::PR_GET_NAME, libc::PR_SET_VMA])?),
        (libc::SYS_fcntl, one_of(1, SeccompCmpOp::Eq, &descriptor_flags)?),
        (libc::SYS_ioctl, one_of(1, SeccompCmpOp::Eq, &[libc::FIONBIO as i32, libc::FIONREAD as i32])?),
    ];
    Ok(ALWAYS.iter().chain(OLDER).map(|call| (*call, Vec::new())).chain(conditional).collect())
}
