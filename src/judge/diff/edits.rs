//! The shortest edits between two short lists, of lines or of characters.

use similar::DiffOp;
use similar::algorithms::{Capture, Compact, Replace, myers};

/// The edits that turn `expected` into `actual`, including the equal stretches.
pub fn between(expected: &[&[u8]], actual: &[&[u8]]) -> Vec<DiffOp> {
    // `capture_diff_slices` does the same, but has every one of its algorithms compiled.
    let mut edits = Compact::new(Replace::new(Capture::new()), expected, actual);
    let Ok(()) = myers::diff(&mut edits, expected, 0..expected.len(), actual, 0..actual.len());
    edits.into_inner().into_inner().into_ops()
}
