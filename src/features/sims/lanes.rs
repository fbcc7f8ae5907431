//! Helpers that the vector kernels share. `load` and `store` must be inlined, so that they are
//! compiled for their caller's instruction set.

use fearless_simd::prelude::*;
use fearless_simd::u16x16;

/// One register with AVX2, and two on narrower units.
pub const LANES: usize = 16;

#[inline(always)]
pub fn load<S: Simd>(simd: S, cells: &[u16], first: usize) -> u16x16<S> {
    u16x16::from_slice(simd, &cells[first..first + LANES])
}

#[inline(always)]
pub fn store<S: Simd>(vector: u16x16<S>, cells: &mut [u16], first: usize) {
    vector.store_slice(&mut cells[first..first + LANES]);
}

const CACHE_LINE: usize = 64;
const LINE_CELLS: usize = CACHE_LINE / size_of::<u16>();

/// Zeroed cells that start on a cache line.
pub struct AlignedCells(Vec<u16>);

impl AlignedCells {
    pub fn new(len: usize) -> Self {
        Self(vec![0; len + LINE_CELLS])
    }

    pub fn as_mut(&mut self) -> &mut [u16] {
        let len = self.0.len() - LINE_CELLS;
        let skipped = self.0.as_ptr().align_offset(CACHE_LINE).min(LINE_CELLS);
        &mut self.0[skipped..][..len]
    }
}
