//! What must hold for every built-in.

use crate::program::Solver;
use std::ops::ControlFlow;

use fearless_simd::Level;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sha2::{Digest, Sha256};

use super::builtin::ALL;
use super::grid::write_line;
use super::problem::{Form, Problem};
use super::random::Random;
use super::*;
use crate::os::thread_cpu_time;
use crate::program::{Budget, NoAnswer};
use crate::support::cancel::Cancel;

/// Runs the same `cases` random cases every time.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Every vector path that this processor can run.
fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![best, Level::baseline()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        best.as_avx2().map(Level::Avx2).into_iter().chain(best.as_sse4_2().map(Level::Sse4_2)),
    );
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}

fn solve(name: &str, input: &[u8]) -> Result<String, String> {
    let answer = Builtin::named(name).unwrap().solve(input.into(), &mut Budget::default());
    answer.map(|answer| String::from_utf8(answer).unwrap()).map_err(|halt| halt.to_string())
}

/// Checks that the tuned form gives the naive form's result at every vector level, and returns it.
fn assert_forms_agree(name: &str, input: &[u8]) -> Result<Vec<u8>, NoAnswer> {
    let simulation = Builtin::named(name).unwrap().simulation;
    let expected = simulation.solve(input.into(), Form::Naive, &mut Budget::default());
    for form in levels().into_iter().map(Form::Tuned) {
        assert_eq!(
            simulation.solve(input.into(), form, &mut Budget::default()),
            expected,
            "{form:?}"
        );
    }
    expected
}

/// Widths on both sides of every vector length, and the widest accepted.
fn widths() -> impl Strategy<Value = usize> {
    prop_oneof![12 => 2..70usize, 2 => 125..131usize, 1 => 998..=1000usize]
}

/// Upper bounds for cell values. Dust divides in a cheaper way up to 16,379,
/// which would be wrong at 16,384.
fn highest_values() -> impl Strategy<Value = usize> {
    prop::sample::select(vec![3, 9, 30, 1000, 16_379, 16_384, 40_000, 60_000])
}

fn disks_input(
    random: &mut Random,
    [rows, columns, turns]: [usize; 3],
    low: usize,
    high: usize,
) -> Vec<u8> {
    let mut text = Vec::new();
    write_line(&mut text, [rows, columns, turns]);
    (0..rows).for_each(|_| write_line(&mut text, (0..columns).map(|_| random.between(low, high))));
    for _ in 0..turns {
        write_line(
            &mut text,
            [random.between(1, rows + 1), random.below(2), random.below(3 * columns)],
        );
    }
    text
}

fn dust_input(
    random: &mut Random,
    [rows, columns, seconds]: [usize; 3],
    low: usize,
    high: usize,
) -> Vec<u8> {
    let mut text = Vec::new();
    let purifier = random.below(rows - 1);
    write_line(&mut text, [rows, columns, seconds]);
    for row in 0..rows {
        let cell = |column| {
            let is_purifier = column == 0 && (purifier..purifier + 2).contains(&row);
            if is_purifier { -1 } else { random.between(low, high) as i32 }
        };
        write_line(&mut text, (0..columns).map(cell));
    }
    text
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn tuned_stones_equal_naive_even_when_a_drop_is_blocked(
        seed: u64, rows in 1..40usize, columns in prop_oneof![1..8usize, widths()], wall_percent in 0..25usize,
    ) {
        let mut random = Random::new(seed);
        let mut text = Vec::new();
        write_line(&mut text, [rows, columns]);
        for row in 0..rows {
            text.extend((0..columns).map(|_| if row > rows / 4 && random.percent(wall_percent) { b'X' } else { b'.' }));
            text.push(b'\n');
        }
        let drops = random.below(rows * columns / 2 + 2);
        let used_columns = random.between(1, columns);
        write_line(&mut text, [drops]);
        (0..drops).for_each(|_| write_line(&mut text, [columns - random.below(used_columns)]));
        let _ = assert_forms_agree("stones", &text);
    }

    /// Both forms share the parser, so their agreement says nothing of it.
    #[test]
    fn numbers_read_in_blocks_equal_those_read_singly(seed: u64, most_digits in 1..=4u32, low in 0..2usize) {
        let mut random = Random::new(seed);
        let high = 10usize.pow(most_digits) - 2;
        let mut text = String::new();
        let invalid_index = random.between(150, 300);
        for index in 0..400 {
            let digits = random.between(1, most_digits as usize);
            let number = random.between(low, 10usize.pow(digits as u32) - 2);
            let invalid = [(high + 1).to_string(), "10000".into(), "1x".into(), "-1".into()];
            text += &if index == invalid_index { invalid[random.below(4)].clone() } else { format!("{number:0digits$}") };
            text += [" ", " ", " ", "\n", "\r\n", "   "][random.below(6)];
        }
        for level in levels() {
            let mut slots = [0; 500];
            let (count, bytes) = digits::read_run(level, text.as_bytes(), &(low..=high), &mut slots);
            let singly = text[..bytes].split_whitespace().map(|word| word.parse::<u16>().unwrap());
            prop_assert_eq!(&slots[..count], &Vec::from_iter(singly)[..]);
            prop_assert!((invalid_index - digits::BLOCK_NUMBERS..=invalid_index).contains(&count), "{level:?}");
        }
    }

    #[test]
    fn tuned_disks_equal_naive(
        seed: u64, rows in 1..20usize, columns in widths(), turns in 0..40usize, high in highest_values(), near_top: bool,
    ) {
        let low = if near_top { high - high.min(200) + 1 } else { 1 };
        let input = disks_input(&mut Random::new(seed), [rows, columns, turns], low, high);
        assert_forms_agree("disks", &input).unwrap();
    }

    #[test]
    fn tuned_dust_equals_naive(
        seed: u64, rows in 2..9usize, columns in widths(), seconds in prop_oneof![0..20usize, 120..300usize],
        high in highest_values(), near_top: bool,
    ) {
        let input = dust_input(&mut Random::new(seed), [rows, columns, seconds], if near_top { high - 2 } else { 0 }, high);
        assert_forms_agree("dust", &input).unwrap();
    }

    #[test]
    fn generated_inputs_keep_the_contest_limits_and_solve_alike(seed: u64, size in 1..30usize) {
        fn check<P: Problem>(seed: u64, size: usize) {
            let input = Builtin::named(P::NAME).unwrap().simulation.generate(seed, size, None).unwrap();
            assert!(!P::parse(&input).unwrap().contest_limits_kept().contains(&false));
            assert_forms_agree(P::NAME, &input).unwrap();
        }
        check::<stones::Stones>(seed, size * 4);
        check::<disks::Disks>(seed, size);
        check::<dust::Dust>(seed, size);
    }

    #[test]
    fn the_last_frame_of_a_trace_is_the_answer(seed: u64, size in 1..12usize, which in 0..ALL.len()) {
        let simulation = ALL[which];
        let input = simulation.generate(seed, size, None).unwrap();
        let steps = simulation.steps(&input).unwrap();
        let mut last = None;
        let mut keep = |frame: &Frame| {
            last = Some(frame.grid.clone());
            ControlFlow::Continue(())
        };
        let first_step = 1 + seed as usize % (steps + 1);
        simulation.trace(&input, first_step..=steps, &mut keep).unwrap();
        let grid = last.unwrap();
        let shown: String = match simulation.look() {
            Look::Board => grid.cells.chunks(grid.columns).flat_map(|row| row.iter().map(|&c| c as u8 as char).chain(['\n'])).collect(),
            _ => format!("{}\n", grid.cells.iter().filter(|&&cell| cell > 0).sum::<i32>()),
        };
        prop_assert_eq!(Ok(shown), solve(simulation.name(), &input));
    }
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn damaged_inputs_are_solved_or_refused_but_never_panic(seed: u64, which in 0..ALL.len()) {
        let mut random = Random::new(seed);
        let mut input = ALL[which].generate(seed, [4, 12][seed as usize % 2], None).unwrap();
        let replacements: [&[u8]; 10] = [b"", b" ", b"\n", b"0", b"9", b"-1", b"X", b"\xC2", b"\xC2\xA0", b"99999999999999999999"];
        for _ in 0..random.between(1, 3) {
            let at = random.below(input.len() + 1);
            let end = if random.percent(15) { input.len() } else { input.len().min(at + random.below(3)) };
            input.splice(at..end, replacements[random.below(replacements.len())].iter().copied());
        }
        let outcome = assert_forms_agree(ALL[which].name(), &input);
        let is_answer_or_refusal = matches!(outcome, Ok(_) | Err(NoAnswer::Refused { .. }));
        prop_assert!(is_answer_or_refusal);
    }
}

#[test]
fn the_largest_accepted_grids_do_not_overflow() {
    let mut random = Random::new(1);
    assert_forms_agree("disks", &disks_input(&mut random, [1000, 1000, 2], 50_000, 60_000))
        .unwrap();
    assert_forms_agree("dust", &dust_input(&mut random, [1000, 1000, 2], 59_990, 60_000)).unwrap();
}

#[test]
fn a_refusal_gives_the_place_and_the_cause() {
    let refusals = [
        (
            "stones",
            "999999999 999999999",
            "line 1, column 1: expected the number of rows (1 to 1,000,000), found '999999999'",
        ),
        (
            "stones",
            "1000000 51",
            "line 1, column 9: expected the number of columns (1 to 50), found '51'",
        ),
        (
            "stones",
            "2 3\n...\n..\n0\n",
            "line 3, column 3: expected row 2 of 2, with 3 cells, found 2 cells",
        ),
        ("stones", "1 3\n.벽.\n0\n", "line 2, column 2: expected '.' or 'X' in row 1, found '벽'"),
        (
            "stones",
            "1 1\n.\n2\n1\n1\n",
            "line 5, column 1: expected a free column for stone 2, found column 1, whose top cell is occupied",
        ),
        (
            "disks",
            "1 2 1\n1 2\n1 2 1\n",
            "line 3, column 3: expected a direction d (0 to 1), found '2'",
        ),
        ("disks", "1 2 0\n1 2 3\n", "line 2, column 5: expected the end of the input, found '3'"),
        (
            "disks",
            "1 2 0\n1",
            "line 2, column 2: expected a number on a disk (1 to 60,000), found the end of the input",
        ),
        (
            "dust",
            "2 2 1\n-1 0\n-1 -1\n",
            "line 3, column 4: expected an amount of dust (0 to 60,000), found '-1'",
        ),
        (
            "dust",
            "3 2 1\n-1 0\n7 0\n-1 0\n",
            "line 3, column 1: expected -1: the purifier fills two cells of the first column, one above the other, found '7'",
        ),
    ];
    for (name, input, message) in refusals {
        assert_eq!(solve(name, input.as_bytes()), Err(message.to_owned()));
    }
}

#[test]
fn odd_spacing_and_huge_turns_are_accepted() {
    assert_eq!(
        solve("stones", "2\u{a0}2\r\n\r\n..\t\r\nx.\r\n1 1".as_bytes()).unwrap(),
        "O.\nX.\n"
    );
    // 10^30 leaves 1 when divided by 3, which brings the 5s together.
    let input = format!("2 3 1\n1 5 2\n5 3 4\n2 0 1{}\n", "0".repeat(30));
    assert_eq!(solve("disks", input.as_bytes()).unwrap(), "10\n");
}

#[test]
fn a_long_simulation_notices_its_limit_and_cancellation() {
    let input = dust_input(&mut Random::new(1), [100, 100, 1_000_000], 0, 60_000);
    for name in ["dust", "dust:naive"] {
        let builtin = Builtin::named(name).unwrap();
        let cancel = Cancel::default();
        let attempt = || {
            builtin.solve(input.as_slice().into(), &mut Budget::until(thread_cpu_time(), &cancel))
        };
        assert_eq!(attempt(), Err(NoAnswer::OutOfTime));
        cancel.request();
        assert_eq!(attempt(), Err(NoAnswer::Cancelled));
    }
}

/// Users keep seeds, so this digest may never change.
#[test]
fn a_seed_means_the_same_input_in_every_release() {
    let mut digest = Sha256::new();
    for simulation in ALL {
        for (seed, size) in (0..40).map(|seed| (seed, 1 + seed as usize)).chain([(7, usize::MAX)]) {
            digest.update(simulation.generate(seed, size, None).unwrap());
        }
    }
    assert_eq!(digest.finalize()[..8], [108, 196, 214, 184, 133, 121, 151, 224]);
}
