//! Reading plainly written numbers several digits at a time. Anything odd is left to the scanner.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

const BLOCK: usize = 64;
/// The most numbers that one block can hold.
pub const BLOCK_NUMBERS: usize = BLOCK / 2;

/// A number of up to seven digits and the space or LF after it: its value, and the bytes used.
#[inline(always)]
pub fn read_one(text: &[u8]) -> Option<(usize, usize)> {
    const ONES: u64 = u64::MAX / 255;
    let word = u64::from_le_bytes(*text.first_chunk()?);
    let digits = word ^ (ONES * u64::from(b'0'));
    // Adding 0x76 carries into a byte's top bit exactly when the byte is above 9.
    let others = (digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80);
    let bits = others.trailing_zeros() & !7;
    if !(8..64).contains(&bits) || !matches!((word >> bits) as u8, b' ' | b'\n') {
        return None;
    }
    let pairs = (digits << (64 - bits)).wrapping_mul(10 << 8 | 1) >> 8;
    let fours = (pairs & 0x00FF_00FF_00FF_00FF).wrapping_mul(100 << 16 | 1) >> 16;
    let value = (fours & 0xFFFF_0000_FFFF).wrapping_mul(10_000 << 32 | 1) >> 32;
    Some((value as usize, bits as usize / 8 + 1))
}

/// Fills `slots` from whole blocks of text, for as long as they hold only whitespace and numbers
/// of up to four digits within `range`. Returns how many numbers and how many bytes it read.
pub fn read_run(text: &[u8], range: &RangeInclusive<usize>, slots: &mut [u16]) -> (usize, usize) {
    if slots.len() < BLOCK_NUMBERS {
        return (0, 0);
    }
    let (low, high) = (*range.start() as u16, *range.end() as u16);
    dispatch!(Level::new(), simd => {
        let (mut numbers, mut bytes) = (0, 0);
        while let (Some(block), Some(slots)) = (text[bytes..].first_chunk(), slots[numbers..].first_chunk_mut())
            && let Some((count, used)) = read_block(simd, block, low, high, slots)
        {
            (numbers, bytes) = (numbers + count, bytes + used);
        }
        (numbers, bytes)
    })
}

/// Finds every number's place first, so that reading one need not wait for the one before.
#[inline(always)]
fn read_block<S: Simd>(
    simd: S,
    text: &[u8; BLOCK + 4],
    low: u16,
    high: u16,
    slots: &mut [u16; BLOCK_NUMBERS],
) -> Option<(usize, usize)> {
    let bytes = u8x64::from_slice(simd, &text[..BLOCK]);
    let digits = (bytes - b'0').simd_lt(10).to_bitmask();
    let spaces = (bytes.simd_eq(b' ') | bytes.simd_eq(b'\n') | bytes.simd_eq(b'\r')).to_bitmask();
    let (mut starts, mut ends) = (digits & !(digits << 1), spaces & digits << 1);
    let runs_of_five = digits & digits << 1 & digits << 2 & digits << 3 & digits << 4;
    if digits | spaces != u64::MAX || runs_of_five != 0 || ends == 0 {
        return None;
    }
    let (count, used) = (ends.count_ones() as usize, BLOCK - ends.leading_zeros() as usize);
    let mut is_off = false;
    for slot in &mut slots[..count] {
        let (start, end) =
            (starts.trailing_zeros() as usize % BLOCK, ends.trailing_zeros() as usize);
        (starts, ends) = (starts & (starts - 1), ends & (ends - 1));
        let word = u32::from_le_bytes(*text[start..].first_chunk()?)
            .wrapping_shl(8 * (start + 4 - end) as u32);
        let pairs = (word & 0x0F0F_0F0F).wrapping_mul(10 << 8 | 1) >> 8;
        *slot = ((pairs & 0x00FF_00FF).wrapping_mul(100 << 16 | 1) >> 16) as u16;
        is_off |= slot.wrapping_sub(low) > high - low;
    }
    (!is_off).then_some((count, used))
}
