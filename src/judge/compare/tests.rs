//! Checks the streaming comparisons against simple definitions that hold everything in memory.

use std::io::Write;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::model::Tolerance;

fn both(expected: &str, actual: &str) -> Both<Content> {
    Both { expected, actual }.map(|text| text.as_bytes().to_vec().into())
}

fn mode(mode: CompareMode) -> Comparison {
    Comparison { mode, ..Comparison::default() }
}

fn lines_of(text: &str) -> Vec<&str> {
    text.trim_end().split('\n').map(str::trim_end).collect()
}

fn on_disk(text: &str) -> Content {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    Content::on_disk(file, text.len() as u64)
}

fn check_against_definitions(texts: &Both<Content>, expected: &str, actual: &str) {
    let accepts = |comparison: Comparison| comparison.accepts(texts).unwrap();
    assert_eq!(accepts(mode(CompareMode::Exact)), expected == actual);
    assert_eq!(accepts(mode(CompareMode::Lines)), lines_of(expected) == lines_of(actual));
    assert_eq!(
        accepts(mode(CompareMode::Tokens)),
        expected.split_whitespace().eq(actual.split_whitespace())
    );
    let any_case = Comparison { letters: Letters::AnyCase, ..Comparison::default() };
    assert_eq!(
        accepts(any_case),
        lines_of(&expected.to_lowercase()) == lines_of(&actual.to_lowercase())
    );
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_mode_matches_its_definition(expected in "(a|A| |\n|\r\n){0,6}", actual in "(a|A| |\n|\r\n){0,6}") {
        check_against_definitions(&both(&expected, &actual), &expected, &actual);
        let expected_lines = lines_of(&expected);
        let actual_lines = lines_of(&actual);
        let differing = (0..expected_lines.len().max(actual_lines.len()))
            .filter(|&at| expected_lines.get(at) != actual_lines.get(at));
        let prepared = mode(CompareMode::Lines).prepare(&both(&expected, &actual)).unwrap();
        prop_assert_eq!(mode(CompareMode::Lines).differences(&prepared, Extent::Everything { spots: 0 }).unwrap().count, differing.count() as u64);
    }
}

#[test]
fn differences_at_the_edge_of_a_chunk_are_judged_like_any_other() {
    let endings = ["a b\n", "ab\n", "a  b", "a \nb", "a\nb", "a b c", "A b"];
    // These lengths lie around the size of a token piece and the size of a chunk read from disk.
    for len in [4095, 4096, (128 << 10) - 2, (128 << 10) - 1, 128 << 10] {
        for (left, right) in endings.iter().flat_map(|left| endings.map(|right| (left, right))) {
            let expected = "x".repeat(len) + left;
            let actual = "x".repeat(len) + right;
            check_against_definitions(
                &Both { expected: on_disk(&expected), actual: on_disk(&actual) },
                &expected,
                &actual,
            );
        }
    }
}

#[test]
fn a_tolerance_forgives_only_what_it_should() {
    let table = [
        ("1.0", "1.1", (0.1, 0.0), true),
        ("1.0", "1.1001", (0.1, 0.0), false),
        ("1000.0", "1000.9", (0.0, 1e-3), true),
        ("1000.0", "1000.9", (1e-3, 0.0), false),
        ("1.0", "2.0", (0.0, 0.5), false),
        ("2", "2.0000001", (1e-6, 0.0), true),
        ("1e3", "1000", (1e-6, 0.0), true),
        ("1000000000", "1000000001", (0.0, 1e-6), false),
        ("123456789012345678901234567890", "123456789012345678901234567891", (1.0, 1.0), false),
        ("0", "-0", (1e-6, 0.0), true),
        ("nan", "NaN", (1e-6, 1e-6), true),
        ("1.0", "nan", (1e9, 1e9), false),
        ("inf", "1e308", (1.0, 1.0), false),
        ("inf", "-inf", (1.0, 1.0), false),
        ("inf", "1e999", (1.0, 1.0), false),
        ("1.0", "1.0x", (1.0, 1.0), false),
    ];
    for (expected, actual, (absolute, relative), passes) in table {
        let comparison = Comparison {
            tolerance: Some(Tolerance { absolute, relative }),
            ..mode(CompareMode::Tokens)
        };
        assert_eq!(
            comparison.accepts(&both(expected, actual)).unwrap(),
            passes,
            "{expected} {actual}"
        );
    }
}
