//! Making a child that costs little time, and little of the memory that is counted as its own.
//!
//! A child that shares its parent's memory until exec is much quicker to make than a copy. But the
//! kernel then takes the parent's peak for the start of the child's, so the warden first gives back
//! what it can.

use std::ffi::{c_int, c_void};
use std::fs;
use std::mem::MaybeUninit;
use std::ops::Range;

use rustix::mm::{Advice, madvise};
use rustix::param::page_size;

/// `execvp` puts a script's arguments on the stack. Pages that are never touched cost nothing.
const STACK_BYTES: usize = 4 << 20;

/// The kernel pages in up to 2 MiB around each byte of code that runs, but never beyond its
/// mapping. Smaller pieces than these would save little more, and take longer to make.
const PIECE_BYTES: usize = 16 << 10;

pub struct Forker {
    stack: Box<[MaybeUninit<u128>]>,
    /// Whether the peak could be set back. Absent if the warden may have grown since that was tried.
    is_small: Option<bool>,
}

impl Forker {
    pub fn new() -> Self {
        // Where the kernel maps files in huge pages, a child's first instruction would cost it 2 MiB.
        unchanged_file_mappings()
            .into_iter()
            .for_each(|range| advise(range, Advice::LinuxNoHugepage));
        Self { stack: Box::new_uninit_slice(STACK_BYTES / size_of::<u128>()), is_small: None }
    }

    /// # Safety
    /// The process must have one thread, and `child` must not return.
    pub unsafe fn fork(&mut self, child: &dyn Fn()) -> i32 {
        // Observing a program takes memory.
        self.is_small = None;
        // SAFETY: the caller has promised that.
        unsafe { self.clone_with(0, child) }
    }

    /// The warden stands still until the child has called exec, or has ended.
    ///
    /// # Safety
    /// As for [`Self::fork`], and what `child` writes may be written to the warden's own memory.
    pub unsafe fn fork_until_exec(&mut self, child: &dyn Fn()) -> i32 {
        let is_small = *self.is_small.get_or_insert_with(shed_memory);
        // SAFETY: the caller has promised that.
        unsafe {
            self.clone_with(if is_small { libc::CLONE_VM | libc::CLONE_VFORK } else { 0 }, child)
        }
    }

    unsafe fn clone_with(&mut self, flags: c_int, child: &dyn Fn()) -> i32 {
        extern "C" fn start(child: *mut c_void) -> c_int {
            // SAFETY: it is the pointer that is made below, to a value that the child still has.
            unsafe { (*child.cast::<&dyn Fn()>())() };
            0
        }
        let top = self.stack.as_mut_ptr_range().end;
        // SAFETY: the stack is the child's alone, since the warden has a copy or else stands still.
        unsafe {
            libc::clone(
                start,
                top.cast(),
                flags | libc::SIGCHLD,
                (&raw const child).cast_mut().cast(),
            )
        }
    }
}

/// Drops the pages of code that starting up has brought in, and says whether the peak is now what is left.
fn shed_memory() -> bool {
    #[cfg(target_env = "gnu")]
    // SAFETY: it only gives back memory that has been freed.
    unsafe {
        libc::malloc_trim(0)
    };
    let (mappings, piece) = (unchanged_file_mappings(), PIECE_BYTES.max(page_size()));
    for Range { start, end } in mappings.iter().cloned() {
        // Neighbours with different advice are mappings of their own.
        (start..end)
            .step_by(2 * piece)
            .for_each(|at| advise(at..end.min(at + piece), Advice::Random));
    }
    mappings.into_iter().for_each(|range| advise(range, Advice::LinuxDontNeed));
    fs::write("/proc/self/clear_refs", "5").is_ok()
}

/// Those that cannot be written and never were, so that their pages come back from their files as they are.
fn unchanged_file_mappings() -> Vec<Range<usize>> {
    let details = fs::read("/proc/self/smaps").unwrap_or_default();
    let (mut mappings, mut current) = (Vec::new(), None);
    for line in String::from_utf8_lossy(&details).lines() {
        let mut bounds = line.split(['-', ' ']).map(|hex| usize::from_str_radix(hex, 16));
        if let (Some(Ok(start)), Some(Ok(end))) = (bounds.next(), bounds.next()) {
            current = (line.contains(" r-") && line.contains(" /")).then_some(start..end);
        } else if line.strip_prefix("Anonymous:").is_some_and(|size| size.trim() == "0 kB") {
            mappings.extend(current.take());
        }
    }
    mappings
}

/// Only for a part of those mappings.
fn advise(range: Range<usize>, advice: Advice) {
    // SAFETY: for them, advice changes only how they are paged in, and never what they hold.
    let _ = unsafe { madvise(range.start as *mut _, range.len(), advice) };
}
