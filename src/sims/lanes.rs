//! Helpers that the vector kernels share. `load` and `store` must be inlined, so that they are
//! compiled for their caller's instruction set.

use fearless_simd::prelude::*;

#[inline(always)]
pub fn load<S: Simd>(simd: S, cells: &[u16]) -> S::u16s {
    S::u16s::from_slice(simd, &cells[..S::u16s::LEN])
}

#[inline(always)]
pub fn store<S: Simd>(vector: S::u16s, cells: &mut [u16]) {
    vector.store_slice(&mut cells[..S::u16s::LEN]);
}

const CACHE_LINE: usize = 64;
const LINE_CELLS: usize = CACHE_LINE / size_of::<u16>();

/// Two zeroed buffers, one to read and one to write, each starting on a cache line.
pub struct AlignedBuffers {
    cells: Vec<u16>,
    len: usize,
}

impl AlignedBuffers {
    pub fn new(len: usize) -> Self {
        let len = len.next_multiple_of(LINE_CELLS);
        Self { cells: vec![0; 2 * len + LINE_CELLS], len }
    }

    pub fn halves(&mut self) -> (&mut [u16], &mut [u16]) {
        let skipped = self.cells.as_ptr().align_offset(CACHE_LINE).min(LINE_CELLS);
        self.cells[skipped..][..2 * self.len].split_at_mut(self.len)
    }
}
