//! seccomp's part of the sandbox: the system calls that reach outside without opening a file.
//!
//! The filter is written out here, since the crates that compile one can neither hand a call to a
//! listener nor refuse all the calls that are newer than the filter.

use std::io;
use std::mem::offset_of;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::{c_long, c_ulong, seccomp_data, sock_filter};
use rustix::process::Pid;

/// The kernel's name for this processor's own way to make calls. Any other has other numbers.
const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xC000_003E } else { 0xC000_00B7 };
/// Calls from this number on came after Linux 6.5. Programs do without them on older kernels, so they
/// can here. Several of them change a file by its path.
const FIRST_UNKNOWN_CALL: u32 = 452;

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
/// These set a file's times. They succeed and do nothing, so that `touch` in a Makefile goes on.
const IGNORED: &[c_long] = &[
    libc::SYS_utimensat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utime,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utimes,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_futimesat,
];
/// The warden makes these on the program's behalf.
const CHANGING_A_MODE: &[c_long] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
];
/// Their first argument is a process, for which 0 means the caller.
const ONLY_FOR_ITSELF: &[c_long] = &[
    libc::SYS_prlimit64,
    libc::SYS_sched_setaffinity,
    libc::SYS_sched_setscheduler,
    libc::SYS_sched_setparam,
    libc::SYS_sched_setattr,
];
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

#[derive(Clone, Copy)]
enum Answer {
    Allow,
    /// With this error number, of which 0 is success.
    Return(i32),
    AskWarden,
}

const REFUSE: Answer = Answer::Return(libc::EPERM);

pub struct Filter(Vec<sock_filter>);

impl Filter {
    pub fn usual() -> Self {
        let mut filter = Self::start();
        filter.on_calls(REFUSED, REFUSE);
        filter.on_calls(UNSUPPORTED, Answer::Return(libc::EOPNOTSUPP));
        filter.on_calls(IGNORED, Answer::Return(0));
        filter.on_calls(CHANGING_A_MODE, Answer::AskWarden);
        for &call in ONLY_FOR_ITSELF {
            filter.allow_only_with(call, 0, &[0]);
        }
        // Either end of a pair for datagrams could send to any local service.
        let flags =
            [0, libc::SOCK_CLOEXEC, libc::SOCK_NONBLOCK, libc::SOCK_CLOEXEC | libc::SOCK_NONBLOCK];
        let kinds = flags.map(|flags| {
            [libc::SOCK_STREAM, libc::SOCK_SEQPACKET].map(|kind| (kind | flags) as u32)
        });
        filter.allow_only_with(libc::SYS_socketpair, 1, kinds.as_flattened());
        filter.refuse_with(libc::SYS_ioctl, 1, &[libc::FS_IOC_SETFLAGS as u32, FS_IOC_FSSETXATTR]);
        filter.answer(Answer::Allow);
        filter
    }

    /// Lets signals go only to this process, and to the group that it leads.
    pub fn for_signals_of(main: Pid) -> Self {
        let main = main.as_raw_pid();
        let mut filter = Self::start();
        for &call in SENDING_A_SIGNAL {
            filter.allow_only_with(call, 0, &[main as u32, -main as u32, 0]);
        }
        filter.on_calls(&[libc::SYS_pidfd_send_signal], REFUSE);
        filter.refuse_with(libc::SYS_fcntl, 1, &[libc::F_SETOWN as u32, F_SETOWN_EX]);
        filter.refuse_with(libc::SYS_ioctl, 1, &[FIOSETOWN, SIOCSPGRP]);
        filter.answer(Answer::Allow);
        filter
    }

    pub fn install(&self) -> io::Result<()> {
        self.install_with(0).map(drop)
    }

    pub fn install_with_listener(&self) -> io::Result<OwnedFd> {
        let listener = self.install_with(libc::SECCOMP_FILTER_FLAG_NEW_LISTENER)?;
        // SAFETY: with that flag, the call returns a new descriptor.
        Ok(unsafe { OwnedFd::from_raw_fd(listener) })
    }

    fn install_with(&self, flags: c_ulong) -> io::Result<i32> {
        let program =
            libc::sock_fprog { len: self.0.len() as u16, filter: self.0.as_ptr().cast_mut() };
        // SAFETY: the kernel only reads the instructions, which are live.
        let outcome = unsafe {
            libc::syscall(
                libc::SYS_seccomp,
                libc::SECCOMP_SET_MODE_FILTER,
                flags,
                &raw const program,
            )
        };
        if outcome < 0 { Err(io::Error::last_os_error()) } else { Ok(outcome as i32) }
    }

    /// Leaves the call's number loaded, as each later rule does for a call that is not its own.
    fn start() -> Self {
        let mut filter = Self(Vec::new());
        filter.load(offset_of!(seccomp_data, arch));
        filter.jump(libc::BPF_JEQ, ARCHITECTURE, 1, 0);
        filter.answer(Answer::Return(libc::ENOSYS));
        filter.load(offset_of!(seccomp_data, nr));
        filter.jump(libc::BPF_JGE, FIRST_UNKNOWN_CALL, 0, 1);
        filter.answer(Answer::Return(libc::ENOSYS));
        filter
    }

    fn on_calls(&mut self, calls: &[c_long], answer: Answer) {
        self.on_values(&Vec::from_iter(calls.iter().map(|&call| call as u32)), answer);
    }

    fn allow_only_with(&mut self, call: c_long, argument: usize, values: &[u32]) {
        self.on_argument(call, argument, values, [Answer::Allow, REFUSE]);
    }

    fn refuse_with(&mut self, call: c_long, argument: usize, values: &[u32]) {
        self.on_argument(call, argument, values, [REFUSE, Answer::Allow]);
    }

    /// Only the low half of the argument is looked at, which is all that these calls use.
    fn on_argument(&mut self, call: c_long, argument: usize, values: &[u32], answers: [Answer; 2]) {
        let [if_listed, otherwise] = answers;
        let mut rule = Self(Vec::new());
        rule.load(offset_of!(seccomp_data, args) + argument * size_of::<u64>());
        rule.on_values(values, if_listed);
        rule.answer(otherwise);
        self.jump(libc::BPF_JEQ, call as u32, 0, rule.0.len());
        self.0.extend(rule.0);
    }

    /// Answers if what is loaded is one of the values, and otherwise goes on.
    fn on_values(&mut self, values: &[u32], answer: Answer) {
        for (index, &value) in values.iter().enumerate() {
            let later = values.len() - 1 - index;
            self.jump(libc::BPF_JEQ, value, later, usize::from(later == 0));
        }
        self.answer(answer);
    }

    fn load(&mut self, offset: usize) {
        let code = (libc::BPF_LD | libc::BPF_W | libc::BPF_ABS) as u16;
        self.0.push(sock_filter { code, jt: 0, jf: 0, k: offset as u32 });
    }

    /// Compares what is loaded with `value`, and skips one or the other number of instructions.
    fn jump(&mut self, comparison: u32, value: u32, if_true: usize, if_false: usize) {
        let code = (libc::BPF_JMP | comparison | libc::BPF_K) as u16;
        self.0.push(sock_filter { code, jt: if_true as u8, jf: if_false as u8, k: value });
    }

    fn answer(&mut self, answer: Answer) {
        let k = match answer {
            Answer::Allow => libc::SECCOMP_RET_ALLOW,
            Answer::Return(number) => libc::SECCOMP_RET_ERRNO | number as u32,
            Answer::AskWarden => libc::SECCOMP_RET_USER_NOTIF,
        };
        self.0.push(sock_filter { code: (libc::BPF_RET | libc::BPF_K) as u16, jt: 0, jf: 0, k });
    }
}
