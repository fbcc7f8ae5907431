//! Reading plainly written numbers several digits at a time. Anything odd is left to the scanner.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x64};

const BLOCK_BYTES: usize = 64;
/// The most numbers that one block can hold.
pub const BLOCK_NUMBERS: usize = BLOCK_BYTES / 2;

/// Reads a number of up to seven digits and the space or LF after it, as one 64-bit word. Returns
/// its value and the number of bytes read.
pub fn read_one(text: &[u8]) -> Option<(usize, usize)> {
    // A 1 in every byte, so that multiplying by it repeats a byte eight times.
    const ONES: u64 = u64::MAX / 255;
    let word = u64::from_le_bytes(*text.first_chunk()?);
    let digits = word ^ (ONES * u64::from(b'0'));
    // Adding 0x76 carries into a byte's top bit exactly when the byte is above 9.
    let non_digits = (digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80);
    // Eight bits for each digit before the first byte that is not one.
    let digit_bits = non_digits.trailing_zeros() & !7;
    if !(8..64).contains(&digit_bits) || !matches!((word >> digit_bits) as u8, b' ' | b'\n') {
        return None;
    }
    // Each multiplication joins neighbouring groups of digits: into twos, fours, then eight.
    let pairs = (digits << (64 - digit_bits)).wrapping_mul(10 << 8 | 1) >> 8;
    let fours = (pairs & 0x00FF_00FF_00FF_00FF).wrapping_mul(100 << 16 | 1) >> 16;
    let value = (fours & 0xFFFF_0000_FFFF).wrapping_mul(10_000 << 32 | 1) >> 32;
    Some((value as usize, digit_bits as usize / 8 + 1))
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
            numbers += count;
            bytes += used;
        }
        (numbers, bytes)
    })
}

/// Reads the numbers that end in one block, and returns how many numbers and bytes it read.
///
/// It works out the two-digit value that ends at every byte, then gathers two such pairs for each
/// number. Slots beyond the numbers read are overwritten too.
#[inline(always)]
fn read_block<S: Simd>(
    simd: S,
    text: &[u8; BLOCK_BYTES],
    low: u16,
    high: u16,
    slots: &mut [u16; BLOCK_NUMBERS],
) -> Option<(usize, usize)> {
    let bytes = u8x64::from_slice(simd, text);
    let zero = u8x64::splat(simd, 0);
    let is_digit = (bytes - b'0').simd_lt(10);
    let digits = is_digit.to_bitmask();
    let spaces = (bytes.simd_eq(b' ') | bytes.simd_eq(b'\n') | bytes.simd_eq(b'\r')).to_bitmask();
    // These masks have one bit for each byte. An end is the whitespace just after a number.
    let ends = spaces & digits << 1;
    let runs_of_five = digits & digits << 1 & digits << 2 & digits << 3 & digits << 4;
    if digits | spaces != u64::MAX || runs_of_five != 0 || ends == 0 {
        return None;
    }
    let units = is_digit.select(bytes - b'0', zero);
    let pairs = is_digit.select(units + units.shift_elements_right::<1>(0) * 10, zero);
    // Once `pairs` is shifted by one lane, a number's last two digits lie at its end, and its
    // hundreds lie two lanes earlier. For a single digit that lane may be another number's, so it
    // uses the lane just before its end, which holds the 0 of the whitespace in front of it.
    let multi_digit_ends = ends & digits << 2;
    let single_digit_ends = ends ^ multi_digit_ends;
    let wanted =
        mask8x64::from_bitmask(simd, ends | multi_digit_ends >> 2 | single_digit_ends >> 1);
    let weights = u8x64::from_fn(simd, |lane| [100, 1][lane % 2]);
    let values = pairs.shift_elements_right::<1>(0).compress(wanted).pairwise_dot_product(weights);
    values.store_slice(slots);
    let count = ends.count_ones();
    let used = BLOCK_BYTES - ends.leading_zeros() as usize;
    let first_out_of_range = (values - low).simd_gt(high - low).to_bitmask().trailing_zeros();
    (first_out_of_range >= count).then_some((count as usize, used))
}
