//! seccomp's part of the sandbox: the system calls that reach outside without opening a file.

use std::collections::BTreeMap;

use libc::c_long;
use rustix::process::Pid;

use super::bpf::{Answer, Filter, Rule};

const REFUSED: &[c_long] = &[
    // The network, and the sockets of local services.
    libc::SYS_socket,
    libc::SYS_connect,
    libc::SYS_bind,
    // A ring makes calls that no filter sees.
    libc::SYS_io_uring_setup,
    // What is stored with these outlives the program, and is open to others.
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_semctl,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_keyctl,
    // All its processes stay in one group, which one signal ends however fast they multiply.
    libc::SYS_setsid,
    libc::SYS_setpgid,
    // These can be aimed at all the user's processes.
    libc::SYS_setpriority,
    libc::SYS_ioprio_set,
    libc::SYS_unshare,
    libc::SYS_setns,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_syslog,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lchown,
];
/// Programs expect that a file system may lack these. `fallocate` could fill a disk at a stroke.
const UNSUPPORTED: &[c_long] = &[
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    libc::SYS_fallocate,
];
/// They succeed and do nothing.
const IGNORED: &[c_long] = &[
    // Mono sets the priority of each of its threads, and complains on stdout if it cannot.
    libc::SYS_sched_setscheduler,
    libc::SYS_sched_setparam,
    // These set a file's times, as `touch` in a Makefile does.
    libc::SYS_utimensat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utime,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utimes,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_futimesat,
];

/// Their first argument is a process, for which 0 means the caller.
const ONLY_FOR_ITSELF: &[c_long] =
    &[libc::SYS_prlimit64, libc::SYS_sched_setaffinity, libc::SYS_sched_setattr];
const SENDING_A_SIGNAL: &[c_long] = &[
    libc::SYS_kill,
    libc::SYS_tkill,
    libc::SYS_tgkill,
    libc::SYS_rt_sigqueueinfo,
    libc::SYS_rt_tgsigqueueinfo,
];

const FS_IOC_FSSETXATTR: u32 = 0x401C_5820;
/// The commands of `fcntl` and of `ioctl` that name a process to be sent SIGIO.
const F_SETOWN_EX: u32 = 15;
const FIOSETOWN: u32 = 0x8901;
const SIOCSPGRP: u32 = 0x8902;

const REFUSE: Answer = Answer::Return(libc::EPERM);

pub fn usual() -> BTreeMap<c_long, Rule> {
    let mut rules = BTreeMap::new();
    for (calls, rule) in [
        (REFUSED, Rule::Always(REFUSE)),
        (UNSUPPORTED, Rule::Always(Answer::Return(libc::EOPNOTSUPP))),
        (IGNORED, Rule::Always(Answer::Return(0))),
        (ONLY_FOR_ITSELF, allowed_only_with(0, &[0])),
    ] {
        rules.extend(calls.iter().map(|&call| (call, rule.clone())));
    }
    // Either end of a pair for datagrams could send to any local service.
    let flags =
        [0, libc::SOCK_CLOEXEC, libc::SOCK_NONBLOCK, libc::SOCK_CLOEXEC | libc::SOCK_NONBLOCK];
    let kinds = flags
        .map(|flags| [libc::SOCK_STREAM, libc::SOCK_SEQPACKET].map(|kind| (kind | flags) as u32));
    rules.insert(libc::SYS_socketpair, allowed_only_with(1, kinds.as_flattened()));
    rules.insert(
        libc::SYS_ioctl,
        refused_with(1, &[libc::FS_IOC_SETFLAGS as u32, FS_IOC_FSSETXATTR]),
    );
    rules
}

/// Lets signals go only to this process, and to the group that it leads.
pub fn for_signals_of(main: Pid) -> Filter {
    let main = main.as_raw_pid();
    let to_itself = allowed_only_with(0, &[main as u32, -main as u32, 0]);
    let mut rules =
        BTreeMap::from_iter(SENDING_A_SIGNAL.iter().map(|&call| (call, to_itself.clone())));
    rules.insert(libc::SYS_pidfd_send_signal, Rule::Always(REFUSE));
    rules.insert(libc::SYS_fcntl, refused_with(1, &[libc::F_SETOWN as u32, F_SETOWN_EX]));
    rules.insert(libc::SYS_ioctl, refused_with(1, &[FIOSETOWN, SIOCSPGRP]));
    Filter::refusing_the_unknown(&rules)
}

fn allowed_only_with(place: usize, values: &[u32]) -> Rule {
    Rule::ByArgument { place, values: values.into(), if_listed: Answer::Allow, otherwise: REFUSE }
}

fn refused_with(place: usize, values: &[u32]) -> Rule {
    Rule::ByArgument { place, values: values.into(), if_listed: REFUSE, otherwise: Answer::Allow }
}
