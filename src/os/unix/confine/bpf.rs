//! Turning rules about system calls into a seccomp filter, and installing it.
//!
//! The crates that do this can neither hand a call to a listener, nor refuse all the calls that are
//! newer than the filter.

use std::collections::BTreeMap;
use std::io;
use std::mem::offset_of;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::{BPF_JEQ, BPF_JGE, BPF_JSET, c_long, c_ulong, seccomp_data, sock_filter};

/// The kernel's name for this processor's own way to make calls. Any other has other numbers.
pub const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xC000_003E } else { 0xC000_00B7 };
/// Calls from this number on came after Linux 6.5. Programs do without them on older kernels, so they
/// can here. Several of them change a file by its path.
const FIRST_UNKNOWN_CALL: u32 = 452;

#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Allow,
    /// With this error number, of which 0 is success.
    Return(i32),
    AskWarden,
}

#[derive(Clone, PartialEq)]
pub enum Rule {
    Always(Answer),
    /// Only the low half of the argument is looked at.
    ByArgument {
        place: usize,
        values: Vec<u32>,
        if_listed: Answer,
        otherwise: Answer,
    },
    /// The call is allowed unless the argument has one of these bits.
    IfFlagged {
        place: usize,
        bits: u32,
        then: Answer,
    },
}

pub struct Filter(Vec<sock_filter>);

impl Filter {
    pub fn refusing_the_unknown(rules: &BTreeMap<c_long, Rule>) -> Self {
        let mut known = rules.clone();
        known.retain(|&call, _| call < FIRST_UNKNOWN_CALL.into());
        Self::of(&known, Answer::Return(libc::ENOSYS), Answer::Return(libc::ENOSYS))
    }

    /// A known call that has no rule is allowed. `foreign` is for a program of another architecture.
    pub fn of(rules: &BTreeMap<c_long, Rule>, unknown: Answer, foreign: Answer) -> Self {
        let rule_of = |call: u32| match rules.get(&call.into()) {
            Some(rule) => rule.clone(),
            None if call >= FIRST_UNKNOWN_CALL => Rule::Always(unknown),
            None => Rule::Always(Answer::Allow),
        };
        let mut ranges =
            Vec::from_iter((0..=FIRST_UNKNOWN_CALL + 1).map(|call| (call, rule_of(call))));
        ranges.dedup_by(|later, earlier| later.1 == earlier.1);
        let start = [
            load(offset_of!(seccomp_data, arch)),
            jump(BPF_JEQ, ARCHITECTURE, 1, 0),
            answer(foreign),
            load(offset_of!(seccomp_data, nr)),
        ];
        Self([&start[..], &search(&ranges)].concat())
    }

    pub fn install(&self) -> io::Result<()> {
        self.install_with(0).map(drop)
    }

    pub fn install_with_listener(&self) -> io::Result<OwnedFd> {
        // The second flag is of no use here, but no kernel that knows it is too old to let a call go on.
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_TSYNC_ESRCH;
        let install = || {
            // From Linux 5.19, a signal no longer interrupts a call that the warden has taken.
            let steady = self.install_with(flags | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV);
            steady.or_else(|_| self.install_with(flags))
        };
        // Only root may have a filter and yet gain privileges.
        let listener = install().or_else(|_| {
            rustix::thread::set_no_new_privs(true)?;
            install()
        })?;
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
}

/// Finds the call by halving. Each range is its first call, with the rule for all of them. The kernel
/// runs a new filter on every call, so a plain list would slow the start of each program.
fn search(ranges: &[(u32, Rule)]) -> Vec<sock_filter> {
    if let [(_, rule)] = ranges {
        return apply(rule);
    }
    let (lower, upper) = ranges.split_at(ranges.len() / 2);
    let if_lower = search(lower);
    [vec![jump(BPF_JGE, upper[0].0, if_lower.len(), 0)], if_lower, search(upper)].concat()
}

fn apply(rule: &Rule) -> Vec<sock_filter> {
    match rule {
        Rule::Always(always) => vec![answer(*always)],
        Rule::ByArgument { place, values, if_listed, otherwise } => {
            let mut code = vec![load_argument(*place)];
            let test = |(index, &value)| jump(BPF_JEQ, value, values.len() - index, 0);
            code.extend(values.iter().enumerate().map(test));
            code.extend([answer(*otherwise), answer(*if_listed)]);
            code
        }
        Rule::IfFlagged { place, bits, then } => vec![
            load_argument(*place),
            jump(BPF_JSET, *bits, 0, 1),
            answer(*then),
            answer(Answer::Allow),
        ],
    }
}

fn load_argument(place: usize) -> sock_filter {
    load(offset_of!(seccomp_data, args) + place * size_of::<u64>())
}

fn load(offset: usize) -> sock_filter {
    let code = (libc::BPF_LD | libc::BPF_W | libc::BPF_ABS) as u16;
    sock_filter { code, jt: 0, jf: 0, k: offset as u32 }
}

/// Compares what is loaded with `value`, and skips one or the other number of instructions.
fn jump(comparison: u32, value: u32, if_true: usize, if_false: usize) -> sock_filter {
    let code = (libc::BPF_JMP | comparison | libc::BPF_K) as u16;
    let [jt, jf] = [if_true, if_false].map(|skip| skip.try_into().expect("the filter is short"));
    sock_filter { code, jt, jf, k: value }
}

fn answer(answer: Answer) -> sock_filter {
    let k = match answer {
        Answer::Allow => libc::SECCOMP_RET_ALLOW,
        Answer::Return(number) => libc::SECCOMP_RET_ERRNO | number as u32,
        Answer::AskWarden => libc::SECCOMP_RET_USER_NOTIF,
    };
    sock_filter { code: (libc::BPF_RET | libc::BPF_K) as u16, jt: 0, jf: 0, k }
}
