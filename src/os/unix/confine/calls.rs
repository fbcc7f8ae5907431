//! The system calls that an observed program must wait at, and what each one means.

use std::collections::BTreeMap;

use libc::c_long;

use super::bpf::{Answer, Rule};
use super::listener::Place;
use crate::os::Way;

#[derive(Clone, Copy)]
pub enum Meaning {
    Uses(&'static [(Place, Way)]),
    /// Its flags follow the path.
    Opens(Place),
    /// A pointer to its flags follows the path.
    OpensByStructure(Place),
    Executes(Place),
    Lists,
    Connects,
    /// Only a stream needs a connection before it can be used.
    MakesASocket,
    Talks,
    /// After it, a path no longer means to the program what it means to the warden.
    Escapes,
    /// A ring would open files without any of these calls.
    MakesARing,
    /// A process can have only one listener.
    Filters,
    HandlesASignal,
}

/// Those that come while a program goes about its work. Every `sh` handles SIGCHLD, which seldom comes
/// at such a call, so that shows only by what the program then says.
const ROUTINE_SIGNALS: [i32; 6] =
    [libc::SIGALRM, libc::SIGVTALRM, libc::SIGPROF, libc::SIGUSR1, libc::SIGUSR2, libc::SIGIO];
const FCHMODAT2: c_long = 452;

pub fn meaning_of(call: c_long) -> Option<Meaning> {
    use Meaning::*;
    use Place::*;
    use Way::*;
    Some(match call {
        libc::SYS_openat => Opens(AfterFolder(1)),
        libc::SYS_openat2 => OpensByStructure(AfterFolder(1)),
        libc::SYS_newfstatat | libc::SYS_statx => Uses(&[(AfterFolder(1), Measured)]),
        libc::SYS_faccessat | libc::SYS_faccessat2 | libc::SYS_readlinkat => {
            Uses(&[(AfterFolder(1), Tested)])
        }
        libc::SYS_chdir | libc::SYS_statfs => Uses(&[(Alone(0), Tested)]),
        libc::SYS_getxattr | libc::SYS_lgetxattr | libc::SYS_listxattr | libc::SYS_llistxattr => {
            Uses(&[(Alone(0), Measured)])
        }
        libc::SYS_execve => Executes(Alone(0)),
        libc::SYS_execveat => Executes(AfterFolder(1)),
        libc::SYS_getdents64 => Lists,
        libc::SYS_mkdirat
        | libc::SYS_mknodat
        | libc::SYS_unlinkat
        | libc::SYS_fchmodat
        | FCHMODAT2
        | libc::SYS_fchownat
        | libc::SYS_utimensat => Uses(&[(AfterFolder(1), Written)]),
        libc::SYS_truncate => Uses(&[(Alone(0), Written)]),
        libc::SYS_renameat | libc::SYS_renameat2 => {
            Uses(&[(AfterFolder(1), Written), (AfterFolder(3), Written)])
        }
        libc::SYS_linkat => Uses(&[(AfterFolder(1), Read), (AfterFolder(3), Written)]),
        libc::SYS_symlinkat => Uses(&[(AfterFolder(2), Written)]),
        libc::SYS_connect => Connects,
        libc::SYS_socket => MakesASocket,
        libc::SYS_accept
        | libc::SYS_accept4
        | libc::SYS_shmget
        | libc::SYS_msgget
        | libc::SYS_semget
        | libc::SYS_mq_open => Talks,
        libc::SYS_chroot
        | libc::SYS_pivot_root
        | libc::SYS_mount
        | libc::SYS_move_mount
        | libc::SYS_setns
        | libc::SYS_open_by_handle_at => Escapes,
        libc::SYS_io_uring_setup => MakesARing,
        libc::SYS_seccomp => Filters,
        libc::SYS_rt_sigaction => HandlesASignal,
        #[cfg(target_arch = "x86_64")]
        _ => match call {
            libc::SYS_open => Opens(Alone(0)),
            libc::SYS_stat | libc::SYS_lstat => Uses(&[(Alone(0), Measured)]),
            libc::SYS_access | libc::SYS_readlink => Uses(&[(Alone(0), Tested)]),
            libc::SYS_getdents => Lists,
            libc::SYS_creat
            | libc::SYS_mkdir
            | libc::SYS_mknod
            | libc::SYS_rmdir
            | libc::SYS_unlink
            | libc::SYS_chmod
            | libc::SYS_chown
            | libc::SYS_lchown
            | libc::SYS_utime
            | libc::SYS_utimes => Uses(&[(Alone(0), Written)]),
            libc::SYS_rename => Uses(&[(Alone(0), Written), (Alone(1), Written)]),
            libc::SYS_link => Uses(&[(Alone(0), Read), (Alone(1), Written)]),
            libc::SYS_symlink => Uses(&[(Alone(1), Written)]),
            _ => return None,
        },
        #[cfg(not(target_arch = "x86_64"))]
        _ => return None,
    })
}

pub fn rules() -> BTreeMap<c_long, Rule> {
    let rule = |meaning| match meaning {
        Meaning::HandlesASignal => Rule::ByArgument {
            place: 0,
            values: ROUTINE_SIGNALS.map(|signal| signal as u32).into(),
            if_listed: Answer::AskWarden,
            otherwise: Answer::Allow,
        },
        _ => Rule::Always(Answer::AskWarden),
    };
    (0..=FCHMODAT2).filter_map(|call| Some((call, rule(meaning_of(call)?)))).collect()
}
