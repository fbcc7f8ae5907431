//! A score is unknown whenever a case that bears on it was not judged.

use crate::problems::*;
use crate::test_project::*;

fn score(project: &TestProject, arguments: &str) -> Option<f64> {
    project.verdicts(arguments);
    let summary = project.summary();
    assert_eq!(summary["solutions"][0]["max_score"], 100.0);
    summary["solutions"][0]["score"].as_f64()
}

fn worth_100() -> TestProject {
    let project = plain_folder();
    project.write("caserun.toml", "[[suite]]\nmatch = 't'\npoints = 100\nscoring = 'each'");
    project
}

#[test]
fn a_wrong_answer_costs_its_marks() {
    assert_eq!(score(worth_100().write("wrong.sh", WRONG_AT_3), "t -e wrong.sh"), Some(50.0));
}

#[test]
fn a_missing_answer_leaves_the_score_unknown() {
    let project = worth_100();
    project.shell("rm t/2.out");
    assert_eq!(score(&project, "t -e right.sh"), None);
}

#[test]
fn a_judge_error_leaves_the_score_unknown() {
    assert_eq!(score(worth_100().write("c.sh", "exit 3"), "t -e right.sh --checker c.sh"), None);
}

#[test]
fn an_invalid_input_leaves_the_score_unknown() {
    assert_eq!(score(&worth_100(), "t -e right.sh --validator 'grep -q 1'"), None);
}

#[test]
fn part_of_a_suite_has_no_score() {
    let project = worth_100();
    project.case("t/more/3", "4\n", "8\n");
    for part in ["t/1.in", "t/more", "t --filter 1", "t --shard 1/2"] {
        assert_eq!(score(&project, &format!("{part} -e right.sh")), None, "{part}");
    }
    assert_eq!(score(&project, "t/1.in t/2.in t/more -e right.sh"), Some(100.0));
}

#[test]
fn cases_that_are_not_checked_out_leave_the_score_unknown() {
    let project = worth_100();
    project.shell("ln -s ../elsewhere t/large");
    assert_eq!(score(&project, "t -e right.sh"), None);
}

#[test]
fn part_of_a_package_has_no_score() {
    let project = polygon();
    assert_eq!(score(&project, "p -e p/solutions/right.sh"), Some(100.0));
    assert_eq!(score(&project, "p/tests/01 -e p/solutions/right.sh"), None);
    project.shell("rm p/tests/03 p/tests/03.a");
    assert_eq!(score(&project, "p -e p/solutions/right.sh"), None);
}

#[test]
fn an_answer_with_no_input_leaves_the_score_unknown() {
    assert_eq!(score(worth_100().write("t/3.out", "8\n"), "t -e right.sh"), None);
}
