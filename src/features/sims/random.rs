//! Seeded choices for generators.

use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

/// Ranges are drawn here, not by a library, so that a seed means the same input in every release.
pub struct Random(Pcg32);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    /// A number in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.0.next_u32()) * bound as u64) >> 32) as usize
    }

    /// A number in `low..=high`.
    pub fn between(&mut self, low: usize, high: usize) -> usize {
        low + self.below(high - low + 1)
    }

    /// True `chance` times in a hundred.
    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    /// A dimension between half of `size` and `size`, within the contest's `low..=high`.
    /// A `size` of twice `high` or more always gives `high`.
    pub fn dimension(&mut self, size: usize, low: usize, high: usize) -> usize {
        self.between(size.div_ceil(2), size).clamp(low, high)
    }
}
