//! Reading plainly written numbers several digits at a time. Anything odd is left to the scanner.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x64};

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
pub fn read_run(
    level: Level,
    text: &[u8],
    range: &RangeInclusive<usize>,
    slots: &mut [u16],
) -> (usize, usize) {
    if slots.len() < BLOCK_NUMBERS {
        return (0, 0);
    }
    let (low, high) = (*range.start() as u16, *range.end() as u16);
    dispatch!(level, simd => {
        let (mut numbers, mut bytes) = (0, 0);
        while let (Some(block), Some(slots)) = (text[bytes..].first_chunk(), slots[numbers..].first_chunk_mut())
            && let Some((count, used)) = read_block(simd, block, low, high, slots)
        {
            (numbers, bytes) = (numbers + count, bytes + used);
        }
        (numbers, bytes)
    })
}

/// Works out the two digits that end at every byte, then gathers two such pairs for each number.
/// Slots beyond the numbers read are overwritten too.
#[inline(always)]
fn read_block<S: Simd>(
    simd: S,
    text: &[u8; BLOCK],
    low: u16,
    high: u16,
    slots: &mut [u16; BLOCK_NUMBERS],
) -> Option<(usize, usize)> {
    let (bytes, zero) = (u8x64::from_slice(simd, text), u8x64::splat(simd, 0));
    let is_digit = (bytes - b'0').simd_lt(10);
    let digits = is_digit.to_bitmask();
    let spaces = (bytes.simd_eq(b' ') | bytes.simd_eq(b'\n') | bytes.simd_eq(b'\r')).to_bitmask();
    let ends = spaces & digits << 1;
    let runs_of_five = digits & digits << 1 & digits << 2 & digits << 3 & digits << 4;
    if digits | spaces != u64::MAX || runs_of_five != 0 || ends == 0 {
        return None;
    }
    let units = is_digit.select(bytes - b'0', zero);
    let pairs = is_digit.select(units + units.shift_elements_right::<1>(0) * 10, zero);
    // Shifted by one, a number's last pair lies at its end, and its hundreds two lanes earlier. A
    // short number takes its hundreds from the space before it, which is 0 and is no other's.
    let long = ends & digits << 2;
    let wanted = mask8x64::from_bitmask(simd, ends | long >> 2 | (ends ^ long) >> 1);
    let weights = u8x64::from_fn(simd, |lane| [100, 1][lane % 2]);
    let values = pairs.shift_elements_right::<1>(0).compress(wanted).pairwise_dot_product(weights);
    values.store_slice(slots);
    let (count, used) = (ends.count_ones(), BLOCK - ends.leading_zeros() as usize);
    let first_off = (values - low).simd_gt(high - low).to_bitmask().trailing_zeros();
    (first_off >= count).then_some((count as usize, used))
}
