//! What a diff says, for outputs whose faults are known.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::model::{DiffSize, RowKind, Tolerance};

fn explained(comparison: Comparison, expected: &[u8], actual: &[u8]) -> Option<(String, Mismatch)> {
    explain(
        &comparison,
        &Both { expected, actual }.map(|text| text.to_vec().into()),
        DiffSize::Brief,
    )
    .unwrap()
}

/// The message, then each row with its changed spans in brackets, then any hint.
fn diff_as_text(comparison: Comparison, expected: &str, actual: &str) -> Vec<String> {
    let (message, mismatch) =
        explained(comparison, expected.as_bytes(), actual.as_bytes()).unwrap();
    let row = |row: &Row| {
        let spans = row
            .spans
            .iter()
            .map(|s| if s.changed { format!("[{}]", s.text) } else { s.text.to_string() });
        format!(
            "{}{}{}",
            row.line,
            [" ", "-", "+", "~"][row.kind as usize],
            String::from_iter(spans)
        )
    };
    [message]
        .into_iter()
        .chain(mismatch.rows.iter().map(row))
        .chain(mismatch.hint.map(|hint| hint.to_string()))
        .collect()
}

fn default_diff(expected: &str, actual: &str) -> Vec<String> {
    diff_as_text(Comparison::default(), expected, actual)
}

/// A text with one number on each line.
fn numbered(numbers: impl Iterator<Item = u32>) -> String {
    numbers.map(|number| format!("{number}\n")).collect()
}

#[test]
fn one_wrong_cell_in_a_tall_grid_is_pinpointed() {
    let expected = "..OO..\n".repeat(30_000);
    let mut actual = expected.clone();
    actual.replace_range(17_344 * 7 + 3..17_344 * 7 + 4, ".");
    let message =
        "line 17345, column 4: expected '..OO..', got '..O...' (1 of 30,000 lines differs)";
    assert_eq!(
        default_diff(&expected, &actual),
        [message, "17344 ..OO..", "17345-..O[O]..", "17345+..O[.].."]
    );
}

#[test]
fn equal_line_counts_are_never_shifted() {
    let (_, mismatch) =
        explained(Comparison::default(), numbered(0..100).as_bytes(), numbered(1..101).as_bytes())
            .unwrap();
    assert_eq!((mismatch.differing_lines, mismatch.hidden_lines), (100, 97));
}

#[test]
fn a_missing_line_is_one_difference_however_long_the_text() {
    let (expected, actual) = (numbered(1..50_000), numbered((1..50_000).filter(|&n| n != 7)));
    let message = "line 7, column 1: expected '7', got '8' (expected 49,999 lines, got 49,998)";
    assert_eq!(default_diff(&expected, &actual), [message, "6 6", "7-7"]);
    assert_eq!(
        explained(Comparison::default(), expected.as_bytes(), actual.as_bytes())
            .unwrap()
            .1
            .differing_lines,
        1
    );
}

#[test]
fn output_that_stops_early_or_runs_on_points_at_the_line_concerned() {
    let short = "line 3, column 1: expected 'c', got end of output (expected 3 lines, got 2)";
    assert_eq!(default_diff("a\nb\nc\n", "a\nb\n"), [short, "2 b", "3-c"]);
    let long = "line 2, column 1: expected end of output, got 'debug' (expected 1 line, got 2)";
    assert_eq!(default_diff("a\n", "a\ndebug\n"), [long, "1 a", "2+debug"]);
    assert_eq!(
        default_diff("7\n", ""),
        ["line 1, column 1: expected '7', got no output (expected 1 line, got 0)", "1-7"]
    );
}

#[test]
fn a_long_line_is_cut_around_the_difference() {
    let side = "x".repeat(500_000);
    let shown = default_diff(&format!("{side}a{side}"), &format!("{side}b{side}"));
    let quoted =
        format!("line 1, column 500001: expected '…{}a{}…', got '…", &side[..20], &side[..19]);
    assert!(shown[0].starts_with(&quoted), "{}", shown[0]);
    assert_eq!(shown[2], format!("1+…{}[b]{}…", &side[..32], &side[..30]));
}

#[test]
fn chance_matches_do_not_split_the_emphasis() {
    assert_eq!(default_diff("x 91827", "x 3145")[1..], ["1-x [91827]", "1+x [3145]"]);
}

#[test]
fn columns_count_characters_and_the_marker_counts_screen_cells() {
    let (_, mismatch) =
        explained(Comparison::default(), "정답 가".as_bytes(), "정답 각".as_bytes()).unwrap();
    assert_eq!((mismatch.column, mismatch.rows[1].marker), (4, Some(5)));
}

#[test]
fn near_misses_name_the_flag_and_show_the_whitespace() {
    assert_eq!(
        default_diff("1 2", "1  2")[2..],
        ["1+1 [·]2", "only whitespace differs; --compare tokens would accept it"]
    );
    assert_eq!(
        default_diff("YES", "Yes")[3],
        "only letter case differs; --ignore-case would accept it"
    );
    let exact = Comparison { mode: CompareMode::Exact, ..Comparison::default() };
    assert_eq!(diff_as_text(exact, "1\n", "1\r\n")[2], r"1+1[\r]");
    assert_eq!(diff_as_text(exact, "1\n", "1")[1..3], [r"1-1[\n]", "1+1"]);
    assert!(diff_as_text(exact, "1\n", "1")[3].ends_with("--compare lines would accept it"));
}

#[test]
fn a_tolerance_points_at_the_token_and_gives_the_error() {
    let tolerance = Some(Tolerance { absolute: 1e-3, relative: 0.0 });
    let comparison = Comparison { mode: CompareMode::Tokens, tolerance, ..Comparison::default() };
    let message = "line 1, column 8: expected '2.0', got '2.5'; absolute error 5.00e-1, relative 2.50e-1 (1 token differs)";
    assert_eq!(
        diff_as_text(comparison, "1.0 2.0 3", "1.0001 2.5 3"),
        [message, "1-1.0 [2.0] 3", "1+1.0001 [2.5] 3"]
    );
}

proptest! {
    #![proptest_config(Config { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_difference_gets_a_short_diff_with_a_changed_row(
        texts in [0, 1].map(|_| prop::collection::vec(prop::sample::select(&b"ab \n\n\r\xEA\xB0\x80\xFF"[..]), 0..14)),
        mode in prop::sample::select(&[CompareMode::Lines, CompareMode::Exact, CompareMode::Tokens][..]),
    ) {
        if let Some((_, mismatch)) = explained(Comparison { mode, ..Comparison::default() }, &texts[0], &texts[1]) {
            prop_assert!(mismatch.rows.iter().any(|row| matches!(row.kind, RowKind::Expected | RowKind::Actual)));
            prop_assert!(mismatch.rows.len() < 20 && mismatch.differing_lines > 0);
        }
    }
}

#[test]
fn an_output_that_ends_early_does_not_show_its_line_twice() {
    let icpc = crate::config::icpc_comparison(&[]).unwrap();
    let rows = diff_as_text(icpc, "one two\n", "three\n");
    assert_eq!(rows.len(), 1 + 2, "{rows:?}");
}
