//! The limits that the kernel enforces, and how those that the runner inherited narrow them.

use std::io;
use std::sync::LazyLock;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::Bounds;
use crate::support::units::ByteSize;

/// The file-size limit caps every file that a program writes, and runtimes write some of their own.
const SMALLEST_FILE_CAP: ByteSize = ByteSize::mib(16);
/// glibc gives every thread a stack as large as the limit, so that many must fit in `ulimit -v`.
const THREADS_THAT_MUST_FIT: u64 = 32;
const ORDINARY_STACK: ByteSize = ByteSize::mib(8);

static ADDRESS_SPACE: LazyLock<Option<u64>> = LazyLock::new(|| getrlimit(Resource::As).current);
static HARD_STACK: LazyLock<ByteSize> = LazyLock::new(|| hard_limit(Resource::Stack));

static SOFT_STACK: LazyLock<Option<u64>> = LazyLock::new(|| getrlimit(Resource::Stack).current);

fn hard_limit(resource: Resource) -> ByteSize {
    ByteSize(getrlimit(resource).maximum.unwrap_or(u64::MAX))
}

pub fn open_file_limit() -> u64 {
    getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
}

/// The stack that a program would have if the user's shell started it.
pub fn inherited_stack() -> ByteSize {
    ByteSize(SOFT_STACK.unwrap_or(u64::MAX))
}

/// As much of the `wanted` stack as the system allows.
pub fn usable_stack(wanted: ByteSize) -> ByteSize {
    wanted.min(*HARD_STACK)
}

/// Like [`usable_stack`], for a size that nobody asked for, which must leave room for threads.
pub fn usual_stack(wanted: ByteSize) -> ByteSize {
    let share = ADDRESS_SPACE.map_or(u64::MAX, |bytes| bytes / THREADS_THAT_MUST_FIT);
    usable_stack(wanted.min(ByteSize(share).max(ORDINARY_STACK)))
}

/// As much of the `wanted` heap as a virtual machine can reserve within `ulimit -v`.
pub fn usable_heap(wanted: ByteSize) -> ByteSize {
    wanted.min(ByteSize(ADDRESS_SPACE.map_or(u64::MAX, |bytes| bytes / 8)))
}

/// The largest file that a program with this output limit can write.
pub fn file_size_cap(output: ByteSize) -> ByteSize {
    output.max(SMALLEST_FILE_CAP).min(hard_limit(Resource::Fsize))
}

/// Sets limits on this process for its children to inherit, since after exec it would be too late.
/// Address space stays unlimited: Java, Node and sanitizers reserve far more than they use.
pub fn pass_on(bounds: &Bounds) -> io::Result<()> {
    // One byte more, so that a file which is cut at the cap is still over the output limit.
    let file_size = file_size_cap(bounds.output).0.saturating_add(1);
    set_soft_limit(Resource::Fsize, file_size)?;
    set_soft_limit(Resource::Stack, bounds.stack.0)?;
    set_soft_limit(Resource::Core, 0)
}

fn set_soft_limit(resource: Resource, wanted: u64) -> io::Result<()> {
    let maximum = getrlimit(resource).maximum;
    let current = Some(wanted.min(maximum.unwrap_or(u64::MAX)));
    Ok(setrlimit(resource, Rlimit { current, maximum })?)
}
