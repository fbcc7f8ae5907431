//! Judging a function on cases in a temporary project.

use std::borrow::Cow;
use std::sync::Arc;

use super::*;
use crate::config::{Judging, Rules};
use crate::model::{Case, DiffSize, ExpectedFile, Stream, Verdict};
use crate::program::{Budget, Executor, NoAnswer, Program, Solver};
use crate::support::cancel::Cancel;
use crate::support::project::Project;

/// Prints its input, or panics if told to.
struct Echo;

impl Solver for Echo {
    fn solve(&self, input: Cow<[u8]>, _: &mut Budget) -> Result<Vec<u8>, NoAnswer> {
        assert!(*input != *b"panic", "told to");
        Ok(input.into())
    }
}

/// `files` are written first. `adjust` changes the usual case, which is `1.in` with `1.out`.
fn judged(files: &[(&str, &str)], adjust: impl FnOnce(&mut Case)) -> (Verdict, String) {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(root.path().join(name), text).unwrap();
    }
    let mut case = Case::new("1.in".into(), ExpectedFile::Found("1.out".into()));
    adjust(&mut case);
    let judge = CaseJudge {
        diff_size: DiffSize::Brief,
        engine: Arc::new(Program::in_process("echo", Arc::new(Echo))),
        rules: Rules::usual().into(),
        judging: Judging::Comparison,
        more_checkers: Vec::new(),
        validator: None,
    };
    let mut executor = Executor::new(&Project::without_state(root.path()), 1);
    let case = PreparedCase::unguarded(case.into());
    let outcome = judge.judge_case(&mut executor, &case, None, &Cancel::default()).unwrap();
    let ruling = outcome.judgement.ruling;
    (ruling.verdict, ruling.message)
}

#[test]
fn the_same_text_saved_in_another_way_passes() {
    assert_eq!(
        judged(&[("1.in", "\u{feff}a\r\n"), ("1.out", "a \n\n")], |_| {}).0,
        Verdict::Accepted
    );
}

#[test]
fn a_difference_is_a_wrong_answer_with_its_place() {
    let (verdict, message) = judged(&[("1.in", "a\nb"), ("1.out", "a\nc")], |_| {});
    assert!(
        verdict == Verdict::WrongAnswer && message.starts_with("line 2, column 1"),
        "{message}"
    );
}

#[test]
fn a_panic_is_a_runtime_error_with_its_message() {
    let expected = (Verdict::RuntimeError, "panicked: told to".to_owned());
    assert_eq!(judged(&[("1.in", "panic"), ("1.out", "")], |_| {}), expected);
}

#[test]
fn a_file_that_has_gone_is_blamed_and_not_the_engine() {
    assert_eq!(judged(&[("1.out", "")], |_| {}).0, Verdict::Invalid);
    assert_eq!(judged(&[("1.in", "")], |_| {}).0, Verdict::Missing);
}

#[test]
fn an_expected_stderr_is_judged_too() {
    let expect_stderr = |case: &mut Case| {
        case.expectation.streams.push((Stream::Stderr, ExpectedFile::Found("1.err".into())))
    };
    let (verdict, message) =
        judged(&[("1.in", ""), ("1.out", ""), ("1.err", "oops")], expect_stderr);
    assert!(verdict == Verdict::WrongAnswer && message.starts_with("stderr"), "{message}");
}
