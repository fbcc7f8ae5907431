//! The system calls on files that a warden makes for a confined program.

use std::collections::BTreeMap;

use libc::c_long;

use super::bpf::{Answer, Rule};
use super::listener::Place;

/// No call from this number on is among them.
const CALLS: c_long = libc::SYS_faccessat2 + 1;
/// `O_TMPFILE` has a second bit, which by itself only asks for a folder.
const MAKING_FLAGS: i32 = libc::O_CREAT | libc::O_TMPFILE & !libc::O_DIRECTORY;

/// Unless it says otherwise, what else it needs follows the path.
#[derive(Clone, Copy)]
pub enum FileCall {
    Open(Place),
    Stat(Place),
    Statx(Place),
    StatDisk(Place),
    Test(Place),
    ReadLink(Place),
    ReadAttributes(Place),
    MakeFolder(Place),
    /// With `Place::AfterFolder`, its flags say whether it is a folder.
    Remove(Place),
    Rename {
        from: Place,
        to: Place,
        has_flags: bool,
    },
    Link {
        from: Place,
        to: Place,
    },
    Truncate(Place),
    ChangeMode(Place),
    ChangeModeOfOpenFile,
    /// Only the program itself can enter a folder or run a file.
    EnterOrRun(Place),
    #[cfg(target_arch = "x86_64")]
    Create(Place),
    #[cfg(target_arch = "x86_64")]
    RemoveFolder(Place),
}

impl FileCall {
    pub fn of(call: c_long) -> Option<Self> {
        use FileCall::*;
        use Place::*;
        Some(match call {
            libc::SYS_openat => Open(AfterFolder(1)),
            libc::SYS_newfstatat => Stat(AfterFolder(1)),
            libc::SYS_statx => Statx(AfterFolder(1)),
            libc::SYS_faccessat | libc::SYS_faccessat2 => Test(AfterFolder(1)),
            libc::SYS_readlinkat => ReadLink(AfterFolder(1)),
            libc::SYS_getxattr
            | libc::SYS_lgetxattr
            | libc::SYS_listxattr
            | libc::SYS_llistxattr => ReadAttributes(Alone(0)),
            libc::SYS_mkdirat => MakeFolder(AfterFolder(1)),
            libc::SYS_unlinkat => Remove(AfterFolder(1)),
            libc::SYS_renameat | libc::SYS_renameat2 => Rename {
                from: AfterFolder(1),
                to: AfterFolder(3),
                has_flags: call == libc::SYS_renameat2,
            },
            libc::SYS_linkat => Link { from: AfterFolder(1), to: AfterFolder(3) },
            libc::SYS_statfs => StatDisk(Alone(0)),
            libc::SYS_truncate => Truncate(Alone(0)),
            libc::SYS_fchmodat => ChangeMode(AfterFolder(1)),
            libc::SYS_fchmod => ChangeModeOfOpenFile,
            libc::SYS_chdir | libc::SYS_execve => EnterOrRun(Alone(0)),
            #[cfg(target_arch = "x86_64")]
            _ => match call {
                libc::SYS_open => Open(Alone(0)),
                libc::SYS_creat => Create(Alone(0)),
                libc::SYS_stat | libc::SYS_lstat => Stat(Alone(0)),
                libc::SYS_access => Test(Alone(0)),
                libc::SYS_readlink => ReadLink(Alone(0)),
                libc::SYS_mkdir => MakeFolder(Alone(0)),
                libc::SYS_unlink => Remove(Alone(0)),
                libc::SYS_rmdir => RemoveFolder(Alone(0)),
                libc::SYS_rename => Rename { from: Alone(0), to: Alone(1), has_flags: false },
                libc::SYS_link => Link { from: Alone(0), to: Alone(1) },
                libc::SYS_chmod => ChangeMode(Alone(0)),
                _ => return None,
            },
            #[cfg(not(target_arch = "x86_64"))]
            _ => return None,
        })
    }

    pub fn changes_a_mode(self) -> bool {
        matches!(self, Self::ChangeMode(_) | Self::ChangeModeOfOpenFile)
    }

    /// The path at which it may make something, with the argument whose flags then say so, if one does.
    pub fn making(self) -> Option<(Place, Option<(usize, u32)>)> {
        match self {
            Self::Open(place) => Some((place, Some((place.next(), MAKING_FLAGS as u32)))),
            Self::MakeFolder(to) | Self::Rename { to, .. } | Self::Link { to, .. } => {
                Some((to, None))
            }
            #[cfg(target_arch = "x86_64")]
            Self::Create(place) => Some((place, None)),
            _ => None,
        }
    }
}

pub fn asking_about_all() -> BTreeMap<c_long, Rule> {
    rules(|_| Some(Rule::Always(Answer::AskWarden)))
}

/// Most programs make none of these, and so never wait.
pub fn asking_about_modes_and_making() -> BTreeMap<c_long, Rule> {
    rules(|call| match call.making() {
        Some((_, Some((place, bits)))) => {
            Some(Rule::IfFlagged { place, bits, then: Answer::AskWarden })
        }
        making => {
            (making.is_some() || call.changes_a_mode()).then_some(Rule::Always(Answer::AskWarden))
        }
    })
}

/// Such a mode would make a program run as its owner.
pub fn refusing_special_modes() -> BTreeMap<c_long, Rule> {
    rules(|call| {
        let place = match call {
            FileCall::ChangeMode(path) => path.next(),
            FileCall::ChangeModeOfOpenFile => 1,
            _ => return None,
        };
        Some(Rule::IfFlagged {
            place,
            bits: libc::S_ISUID | libc::S_ISGID,
            then: Answer::Return(libc::EPERM),
        })
    })
}

fn rules(rule_of: impl Fn(FileCall) -> Option<Rule>) -> BTreeMap<c_long, Rule> {
    (0..CALLS).filter_map(|call| Some((call, rule_of(FileCall::of(call)?)?))).collect()
}
