//! Which texts are equal as JSON, and what is said of those that are not.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use super::*;
use crate::model::{DiffSize, Letters, Tolerance};

fn compared(comparison: Comparison, expected: &str, actual: &str) -> Result<Explanation, NotJson> {
    explain(
        &comparison,
        &Both { expected, actual }.map(|text| Vec::from(*text).into()),
        DiffSize::Brief,
    )
    .unwrap()
}

fn message(expected: &str, actual: &str) -> Option<String> {
    compared(Comparison::default(), expected, actual).unwrap().map(|(message, _)| message)
}

#[test]
fn spelling_does_not_count() {
    let equal = [
        ("\u{feff}{\"a\": 1, \"b\": [true, null]}", "{\"b\":[true,null],\r\n\"a\":1}\r\n"),
        ("[100, 0.5, 0, 1e999, 12]", "[1e2, 5E-1, -0.0, 10e+998, 12.000]"),
        (r#"{"é": "\n😀/"}"#, r#"{"\u00e9": "\u000a\ud83d\ude00\/"}"#),
        (r#"{"\ud800": "\ud800"}"#, r#"{ "\ud800":"\ud800" }"#),
    ];
    for (expected, actual) in equal {
        assert_eq!(message(expected, actual), None, "{actual}");
    }
}

#[test]
fn a_difference_has_its_path() {
    let unequal = [
        (r#"{"a":[1,{"b":2}]}"#, r#"{"a":[1,{"b":3}]}"#, "at $.a[1].b: expected 2, got 3"),
        (r#"{"a b":1}"#, "{}", r#"at $["a b"]: expected 1, got nothing"#),
        ("{}", r#"{"a":null}"#, "at $.a: expected nothing, got null"),
        (r#"{"a":2}"#, r#"{"a":2,"a":2}"#, "at $.a: expected nothing, got 2"),
        ("[1,2]", "[2,1]", "at $[0]: expected 1, got 2 (2 differences)"),
        ("[]", "{}", "at $: expected [], got {}"),
        ("1", r#""1""#, r#"at $: expected 1, got "1""#),
        ("9007199254740993", "9007199254740992", "at $: expected 9007199254740993"),
        ("0.1", "0.10000000000000000001", "at $: expected 0.1,"),
        ("-1", "1", "at $: expected -1,"),
        ("1", "1 1", "line 1, column 3: the output is not JSON: trailing characters"),
        ("1", "", "line 1, column 1: the output is not JSON: it is empty"),
    ];
    for (expected, actual, start) in unequal {
        let message = message(expected, actual).unwrap();
        assert!(message.starts_with(start), "{message}");
    }
}

#[test]
fn rows_have_the_lines_of_their_own_texts() {
    let explained = compared(Comparison::default(), "[\n\n1]", "[\n 2]").unwrap();
    let (_, mismatch) = explained.unwrap();
    assert_eq!((mismatch.line, mismatch.column), (2, 2));
    assert_eq!(Vec::from_iter(mismatch.rows.iter().map(|row| row.line)), [3, 2]);
}

#[test]
fn a_tolerance_is_for_numbers_and_letter_case_for_values() {
    let tolerance = Some(Tolerance { absolute: 0.01, relative: 0.0 });
    let loose = Comparison { tolerance, letters: Letters::AnyCase, ..Comparison::default() };
    let accepts = |expected, actual| compared(loose, expected, actual).unwrap().is_none();
    assert!(accepts(r#"[1, "yes"]"#, r#"[1.005, "YES"]"#));
    assert!(!accepts("[1]", "[1.02]"));
    assert!(!accepts(r#""1.0""#, r#""1.001""#));
    assert!(!accepts(r#"{"a":1}"#, r#"{"A":1}"#));
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth, core| format!("{}{core}{}", "[".repeat(depth), "]".repeat(depth));
    assert_eq!(message(&nested(128, r#"1,"\"[""#), &nested(128, r#"1.0,"\"[""#)), None);
    let fault = compared(Comparison::default(), &nested(129, "1"), "1").unwrap_err();
    assert_eq!((fault.line, fault.column), (1, 129));
    assert!(message("1", &nested(1_000_000, "")).unwrap().contains("deeper than the limit of 128"));
}

fn values() -> impl Strategy<Value = Value> {
    let leaves = prop_oneof![
        Just(Value::Null),
        (0..2).prop_map(Value::from),
        "[a\"]?".prop_map(Value::from)
    ];
    leaves.prop_recursive(3, 8, 2, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec(("[ab]", inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn it_agrees_with_the_equality_of_parsed_values(left in values(), right in values()) {
        prop_assert_eq!(message(&left.to_string(), &format!("{left:#}")), None);
        prop_assert_eq!(message(&left.to_string(), &format!("{right:#}")).is_none(), left == right);
    }
}
