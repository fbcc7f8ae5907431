//! Selecting cases in a temporary project, which is not the current folder.

use super::SelectedCases;
use crate::config::{Flags, MissingAnswerPolicy, Settings};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::paths::Shown;
use crate::support::project::Project;

fn select(files: &[&str], config: &str) -> Result<SelectedCases> {
    let root = tempfile::tempdir().unwrap();
    std::fs::write(root.path().join("caserun.toml"), config).unwrap();
    for file in files {
        let path = root.path().join("cases").join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, "").unwrap();
    }
    SelectedCases::find(
        &Settings::load(Project::at(root.path()), &Flags::default())?,
        &Cancel::default(),
    )
}

/// Each case as `input > answer`, with a `?` after an answer that is absent.
fn pairs(selected: &SelectedCases) -> Vec<String> {
    let cases = selected.groups.iter().flat_map(|group| &group.cases);
    let pair = |case: &crate::model::Case| {
        let answer = case.expectation.files().next().unwrap();
        let mark = if answer.is_found() { "" } else { "?" };
        format!("{} > {}{mark}", case.id(), answer.path().shown()).replace("cases/", "")
    };
    cases.map(pair).collect()
}

#[test]
fn cases_come_in_natural_order_and_a_new_answer_follows_its_neighbours() {
    let selected = select(&["10.in", "2.in", "2.ans"], "").unwrap();
    assert_eq!(pairs(&selected), ["2.in > 2.ans", "10.in > 10.ans?"]);
}

#[test]
fn halves_pair_across_folders() {
    let selected = select(&["in/a/x.md", "out/a/x.md", "in/1.in", "out/1.out"], "").unwrap();
    assert_eq!(pairs(&selected), ["in/1.in > out/1.out", "in/a/x.md > out/a/x.md"]);
}

#[test]
fn an_answer_with_no_input_is_a_warning() {
    let selected = select(&["1.in", "1.out", "2.golden", "notes.txt"], "").unwrap();
    assert_eq!(
        Vec::from_iter(selected.notices.iter().map(ToString::to_string)),
        ["cases/2.golden has no input"]
    );
}

#[test]
fn a_filter_does_not_hide_that_a_suite_has_answers() {
    let selected = select(&["1.in", "1.out", "2.in"], "checker = 'true'\nfilter = '2'").unwrap();
    assert_eq!(
        (pairs(&selected).len(), selected.groups[0].rules.answers),
        (1, MissingAnswerPolicy::Required)
    );
    assert!(!selected.left_out.is_empty());
}

#[test]
fn each_suite_has_its_own_group() {
    let selected = select(&["1.in", "2.in", "3.in"], "[[suite]]\nmatch = '2.in'").unwrap();
    assert_eq!(Vec::from_iter(selected.groups.iter().map(|group| group.cases.len())), [1, 1, 1]);
}

#[test]
fn a_folder_without_cases_is_an_error() {
    let error = select(&["notes.txt"], "").err().unwrap();
    assert!(error.to_string().starts_with("no cases in cases;"));
}
