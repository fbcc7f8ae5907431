//! The library, as another crate's tests use it.

use std::fs;
use std::path::Path;
use std::process::Command;

use caserun::Suite;
use tempfile::TempDir;

fn sum(input: &str) -> i64 {
    input.split_whitespace().map(|word| word.parse::<i64>().unwrap()).sum()
}

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// What `assert` panics with.
fn complaint(files: &[(&str, &str)]) -> String {
    let folder = folder_with(files);
    let cases = folder.path().to_owned();
    let panic = std::panic::catch_unwind(|| Suite::new(cases).engine("sum", sum).assert());
    *panic.unwrap_err().downcast().unwrap()
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "no `{words}` in:\n{text}");
}

#[test]
fn a_cases_folder_picks_its_engine() {
    let folder = folder_with(&[
        ("sum/1.in", "1 2"),
        ("sum/1.out", "3"),
        ("upper/deep/1.in", "ab"),
        ("upper/deep/1.out", "AB"),
    ]);
    let suite = Suite::new(folder.path()).engine("sum", sum).engine("upper", str::to_uppercase);
    let report = suite.run().unwrap();
    assert_eq!((report.passed(), report.failed()), (2, 0), "{report}");
}

#[test]
fn a_case_that_no_engine_is_named_for_is_an_error() {
    let folder = folder_with(&[("other/1.in", "1"), ("other/1.out", "1")]);
    let suite = Suite::new(folder.path()).engine("sum", sum).engine("upper", str::to_uppercase);
    assert_says(&suite.run().unwrap_err().to_string(), "other/1.in; add one with `engine`");
}

#[test]
fn a_wrong_answer_shows_its_diff() {
    let text = complaint(&[("1.in", "1 2"), ("1.out", "4")]);
    assert_says(&text, "1.in: line 1, column 1: expected '4', got '3'");
    assert_says(&text, "1 - 4\n    1 + 3");
}

#[test]
fn a_panic_fails_its_case_and_no_other() {
    let text = complaint(&[("1.in", "x"), ("1.out", "0"), ("2.in", "5"), ("2.out", "5")]);
    assert_says(&text, "1.in: panicked: called `Result::unwrap()`");
    assert_says(&text, "1 passed, 1 failed");
}

#[test]
fn a_missing_answer_says_how_to_write_it() {
    assert_says(&complaint(&[("1.in", "1")]), "1.out does not exist; CASERUN_BLESS=1 would write");
}

#[test]
fn an_empty_folder_is_no_pass() {
    assert_says(&complaint(&[]), "no cases in");
}

#[test]
fn suites_that_run_at_once_keep_their_own_rules() {
    let files = [("1.in", "1"), ("1.out", "1.001"), ("loose.toml", "tolerance = 0.01")];
    let folder = folder_with(&files);
    let suite = || Suite::new(folder.path()).engine("sum", sum);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            let loose = suite().config(folder.path().join("loose.toml"));
            scope.spawn(move || assert_eq!(loose.run().unwrap().passed(), 1));
            scope.spawn(|| assert_eq!(suite().run().unwrap().failed(), 1));
        }
    });
}

/// Runs [`the_suite_in_the_current_folder`] in a process of its own, since blessing is asked for
/// through the environment. Returns whether it passed.
fn bless(folder: &Path, how: &str) -> bool {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "the_suite_in_the_current_folder"]);
    command.current_dir(folder).env("CASERUN_BLESS", how).output().unwrap().status.success()
}

#[test]
#[ignore = "the blessing tests run it"]
fn the_suite_in_the_current_folder() {
    Suite::new("sums").engine("sum", sum).assert();
}

#[test]
fn blessing_writes_missing_answers_and_only_all_replaces_wrong_ones() {
    let folder = folder_with(&[("sums/1.in", "1 2"), ("sums/2.in", "2 2"), ("sums/2.out", "5")]);
    let answer = |name| fs::read_to_string(folder.path().join("sums").join(name)).unwrap();
    assert!(!bless(folder.path(), "1"));
    assert_eq!([answer("1.out"), answer("2.out")], ["3", "5"]);
    assert!(bless(folder.path(), "all"));
    assert_eq!(answer("2.out"), "4");
    let mut copies = fs::read_dir(folder.path().join(".caserun/replaced")).unwrap();
    let copy = copies.next().unwrap().unwrap().path().join("sums/2.out");
    assert_eq!(fs::read_to_string(copy).unwrap(), "5");
}

#[test]
fn a_configs_layout_and_redactions_apply() {
    let config = "input = '*.sum'\nexpected = '*.total'\nredact = [['^\\d+$', 'N']]";
    let folder = folder_with(&[("a.sum", "1 2"), ("a.total", "N"), ("caserun.toml", config)]);
    Suite::new(folder.path())
        .config(folder.path().join("caserun.toml"))
        .engine("sum", sum)
        .assert();
}
