use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::update::updated_pattern;
use super::*;
use crate::judge::compare::Both;
use crate::model::{Comparison, DiffSize, OutputForm};

fn message(form: OutputForm, answer: &str, output: &str) -> Option<String> {
    let texts = Both { expected: answer, actual: output }.map(|text| Vec::from(*text).into());
    let comparison = Comparison { form, ..Comparison::EXACT };
    explain(&comparison, &texts, DiffSize::Brief).unwrap().map(|(message, _)| message)
}

#[test]
fn a_pattern_is_exact_but_for_its_wildcards() {
    for (pattern, output, is_right) in [
        ("took [..] ms\n", "took 12 ms\n", true),
        ("took [..] ms\n", "took 1\n2 ms\n", false),
        ("[..]\n", "\n", true),
        ("[..][..]\n", "ab\n", true),
        ("ab[..]ba\n", "aba\n", false),
        ("a.*\n", "ab\n", false),
        ("a\n", "a \n", false),
        ("a\n", "a", false),
        ("a\n", "a\n\n", false),
        ("a\n", "a\r\n", false),
        ("a\n...\nb\n", "a\nb\n", true),
        ("a\n...\nb\n", "a\nb\nx\nb\n", true),
        ("a\n...\nb\n", "a\nb\nx\n", false),
        ("a\n...\na\n", "a\n", false),
        ("a\n...\n", "a\nb", true),
        ("...\n", "", true),
        ("a ...\n", "a b\n", false),
    ] {
        assert_eq!(
            message(OutputForm::Pattern, pattern, output).is_none(),
            is_right,
            "{pattern:?} {output:?}"
        );
    }
}

#[test]
fn a_failure_names_the_first_line_that_found_no_match() {
    let of = |pattern, output| message(OutputForm::Pattern, pattern, output).unwrap();
    assert_eq!(of("a\nb[..]\nc\n", "a\nx\nc\n"), "line 2: expected 'b[..]', got 'x'");
    assert_eq!(of("a\n...\nb\n...\n", "a\nx\n"), "from line 2 on, nothing matches 'b'");
    assert_eq!(of("...\nb\nc\n...\n", "a\nb\nx\n"), "line 3: expected 'c', got 'x'");
    assert_eq!(of("a\n", "a\nb\n"), "line 2: expected end of output, got 'b'");
    assert_eq!(
        message(OutputForm::Contains, "b\na\n", "a\nb\n").unwrap(),
        "from line 2 on, nothing matches 'a'"
    );
}

#[test]
fn a_block_of_many_lines_is_found_among_its_own_beginnings() {
    let block = format!("{}b\n", "a[..]\n".repeat(200));
    let output = format!("{}b\nc\n", "a\n".repeat(1000));
    assert_eq!(message(OutputForm::Pattern, &format!("...\n{block}...\n"), &output), None);
    assert!(
        message(OutputForm::Pattern, &format!("...\n{block}...\n"), &output[2 * 801..]).is_some()
    );
}

#[test]
fn contains_takes_only_whole_words_and_numbers() {
    for (answer, output, is_right) in [
        ("5\n7\n", "sum: 5, product: 7.\n", true),
        ("7\n5\n", "5 7\n", false),
        ("5\n5\n", "5\n", false),
        ("5\n", "15 50 5.5 -5 .5 5,000 x5 5_\n", false),
        ("5\n", "15 3-5\n", true),
        ("-5\n", "x -5\n", true),
        ("ok\n", "broken\n", false),
        ("a b\n", "aa b a b\n", true),
        ("합\n", "합계\n", false),
        ("5\n", "합은 5입니다\n", true),
        ("\u{feff}  a \r\n\r\nb\r\n", "a\nb\n", true),
        ("", "a\n", false),
        ("error\n", "\x1b[1;31merror\x1b[0m\n", true),
    ] {
        assert_eq!(
            message(OutputForm::Contains, answer, output).is_none(),
            is_right,
            "{answer:?} {output:?}"
        );
    }
}

#[test]
fn an_updated_pattern_keeps_the_wildcards_that_still_match() {
    for (old, output, new) in [
        ("v1\ntook [..]\n", "v2\nnew\ntook 3\n", "v2\nnew\ntook [..]\n"),
        ("v1\n...\nend [..]\n", "v2\nx\ny\nend 1\n", "v2\n...\nend [..]\n"),
        ("took [..] s\nb\n", "failed\nb\n", "failed\nb\n"),
        ("v1\n...\n", "v2\nx\n", "v2\n...\n"),
        ("", "...\na[..]\n", "..[..].\na[.[..].]\n"),
        ("...\nkey 1\n...\n", "a\nkey 2\nb\n", "a\nkey 2\nb\n"),
    ] {
        assert_eq!(
            String::from_utf8(updated_pattern(old.as_bytes(), output.as_bytes())).unwrap(),
            new
        );
    }
}

fn text(lines: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(lines), 0..7).prop_map(|lines| lines.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_pattern_means_what_its_regular_expression_does(
        pattern in text(&["a\n", "b\n", "a[..]\n", "[..]b[..]a\n", "[..]\n", "...\n"]),
        output in text(&["a\n", "b\n", "aba\n", "ab\n"]),
    ) {

        let expression = format!("^{}$", pattern.replace("...\n", "(?:.*\n)*").replace("[..]", ".*"));
        let is_right = regex::Regex::new(&expression).unwrap().is_match(&output);
        prop_assert_eq!(pattern::first_miss(pattern.as_bytes(), output.as_bytes()).is_none(), is_right);
        let updated = updated_pattern(pattern.as_bytes(), output.as_bytes());
        prop_assert_eq!(pattern::first_miss(&updated, output.as_bytes()), None);
    }
}
