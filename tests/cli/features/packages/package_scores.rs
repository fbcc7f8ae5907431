//! Acceptance and marks in scored packages.

use crate::problems::*;
use crate::test_project::*;

/// Accepts the right answer, and gives it the score that `table` has for its input.
fn scorer(table: &str) -> String {
    format!(
        r#"cmp -s - "$2" || exit 43; case $(cat "$1") in {table} esac >"$3/score.txt"; exit 42"#
    )
}

/// Its inputs are 1, which is the sample, 2 and 3.
fn scored_by_validator(table: &str) -> TestProject {
    let project = three_cases("type: scoring\nvalidation: custom score");
    project
        .write("p/data/testdata.yaml", "range: 0 100")
        .write("p/output_validators/v.sh", scorer(table));
    project
}

#[track_caller]
fn score_of(project: &TestProject, solution: &str) -> f64 {
    project.write("mine.sh", solution).verdicts("p -e mine.sh");
    scores(project)[0]
}

#[test]
fn a_legacy_scoring_problem_adds_up_its_groups() {
    let project = icpc("type: scoring", &["sample/1", "secret/a/2", "secret/b/3", "secret/b/4"]);
    project.write("p/data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample");
    project.write("p/data/secret/testdata.yaml", "grader_flags: accept_if_any_accepted");
    project.write("p/data/secret/a/testdata.yaml", "grader_flags: min\naccept_score: 30");
    project.write("p/data/secret/b/testdata.yaml", "grader_flags: sum\naccept_score: 35");
    project
        .write("p/submissions/partially_accepted/three.sh", WRONG_AT_3)
        .run("verify p --strict")
        .exits(0);
    assert_eq!(scores(&project), [100.0, 30.0]);
}

#[test]
fn a_new_scoring_problem_takes_shares_from_its_validator() {
    let project = icpc(
        &format!("{NEW_FORMAT}type: scoring"),
        &["sample/1", "secret/a/2", "secret/b/3", "secret/b/4"],
    );
    project.write("p/data/secret/a/test_group.yaml", "max_score: 20");
    project.write(
        "p/data/secret/b/test_group.yaml",
        "max_score: 80\nscore_aggregation: sum\nrequire_pass: secret/a",
    );
    project.write(
        "p/output_validator/check.sh",
        r#"read n; [ "$n" = $(cat "$2") ] && exit 42
           [ "$n$(cat "$1")" = 03 ] && echo 0.25 > "$3/score_multiplier.txt" && exit 42; exit 43"#,
    );
    project
        .write("p/submissions/other/three.sh", WRONG_AT_3)
        .write("p/submissions/other/two.sh", WRONG_AT_3.replace('3', "2"));
    project.write(
        "p/submissions/submissions.yaml",
        "other/three.*: {score: 70, secret/b: {score: [45, 55]}}\nother/{one, two}.sh: {score: 0}",
    );
    project.run("verify p --strict").exits(0);
    assert_eq!(scores(&project), [100.0, 70.0, 0.0]);
    project
        .write("p/submissions/submissions.yaml", "other: {score: 70}")
        .run("verify p")
        .exits(1)
        .says("it scores 0, not 70");
}

#[test]
fn a_range_bounds_a_groups_total_and_not_each_case() {
    let project = scored_by_validator("1) echo 0;; 2) echo 30;; 3) echo 70;;");
    project.run("verify p --strict").exits(0);
    assert_eq!(score_of(&project, RIGHT), 100.0);
    assert_eq!(project.column("verdict"), ["AC"; 3]);
    assert_eq!(project.summary()["cases"][1]["points"], 30.0);
}

#[test]
fn a_score_short_of_full_marks_fails_a_run_though_every_case_is_accepted() {
    let project = scored_by_validator("1|2) echo 0;; 3) echo 40;;");
    project
        .write("right.sh", RIGHT)
        .run("p right.sh --junit r.xml")
        .exits(1)
        .says("scores 40 of 100");
    assert!(project.read("r.xml").contains(r#"failures="1""#));
}

#[test]
fn a_score_outside_its_range_is_a_fault() {
    assert_fault(&scored_by_validator("*) echo 40;;"), "scores 120 in data, which is outside");
}

#[test]
fn an_accepted_case_with_no_marks_is_wrong_but_stops_nothing() {
    let project = subtasks();
    project.write("p/problem.yaml", "type: scoring\nvalidation: custom score");
    project.write("p/output_validators/v.sh", scorer("1|2) echo 0;; *) echo 70;;"));
    project.write("p/data/secret/testdata.yaml", "on_reject: break\ngrader_flags: sum");
    assert_eq!(score_of(&project, RIGHT), 70.0);
    assert_eq!(project.column("verdict"), ["AC", "WA", "AC", "AC"]);
    assert_eq!(project.summary()["cases"][1]["partly_accepted"], true);
}

#[test]
fn folders_and_dependencies_go_by_acceptance() {
    let project = icpc(&format!("{NEW_FORMAT}type: scoring"), &["secret/a/1", "secret/b/2"]);
    project.write("p/data/secret/a/test_group.yaml", "max_score: 40\nscore_aggregation: min");
    project.write("p/data/secret/b/test_group.yaml", "max_score: 60\nrequire_pass: secret/a");
    project.write(
        "p/output_validator/v.sh",
        r#"cmp -s - "$2" || echo 0 >"$3/score_multiplier.txt"; exit 42"#,
    );
    assert_eq!(score_of(&project, "echo 4"), 60.0);
    project.write("p/submissions/wrong_answer/zero.sh", "echo 0");
    project.run("verify p").exits(1).says("no case is WA").tells("doubtful-score", "secret/b");
}

#[test]
fn cases_and_groups_go_in_one_lexicographic_order() {
    for (cases, score) in [
        (["secret/a/1", "secret/b"], 1.0),
        (["secret/b/1", "secret/a"], 0.0),
        (["secret/10", "secret/9"], 1.0),
        (["secret/a", "secret/a-1"], 1.0),
    ] {
        let project = icpc("type: scoring", &cases);
        project.write("p/data/testdata.yaml", "grader_flags: always_accept");
        assert_eq!(score_of(&project, "echo 2"), score, "{cases:?}");
    }
}

#[test]
fn the_default_grader_follows_its_flags() {
    // The cases earn 10, a rejection and 10.
    for (settings, score) in [
        ("grader_flags: no_errors", 0.0),
        ("grader_flags: always_accept", 20.0),
        ("grader_flags: always_accept first_error", 0.0),
        ("grader_flags: accept_if_any_accepted min max", 10.0),
        ("grader_flags: always_accept min\nreject_score: 4", 4.0),
        ("grader_flags: always_accept avg\nreject_score: 1", 7.0),
    ] {
        let project = icpc("type: scoring", &["secret/1", "secret/2", "secret/3"]);
        project.write(
            "p/data/secret/testdata.yaml",
            format!("on_reject: continue\naccept_score: 10\n{settings}"),
        );
        assert_eq!(score_of(&project, &WRONG_AT_3.replace('3', "2")), score, "{settings}");
    }
}

#[test]
fn judging_that_breaks_at_a_sample_earns_nothing() {
    let project = subtasks();
    let wrong_on_the_sample = WRONG_AT_3.replace('3', "1");
    assert_eq!(score_of(&project, &wrong_on_the_sample), 100.0);
    project.write("p/data/testdata.yaml", "grader_flags: ignore_sample");
    assert_eq!(score_of(&project, &wrong_on_the_sample), 0.0);
}

#[test]
fn totals_that_do_not_add_up_are_a_warning() {
    subtasks().run("verify p --strict").exits(0);
    let group = "p/data/secret/g2/testdata.yaml";
    assert_warning(
        subtasks().write(group, "grader_flags: min\naccept_score: 60"),
        "data/testdata.yaml:2: `range` goes up to 100 points, but full marks come to 90",
    );
    assert_warning(
        subtasks().write(group, "grader_flags: sum\naccept_score: 70\nrange: 0 70"),
        "g2/testdata.yaml:3: `range` goes up to 70 points, but full marks come to 140",
    );
    let whole = r#"<group name="1" points="20""#;
    assert_warning(
        &polygon_with(r#"<group name="1""#, whole),
        "worth 20 points, but its tests come to 30",
    );
}

fn with_grader(code: &str) -> TestProject {
    let project = subtasks();
    project
        .write("p/graders/grader.sh", code)
        .write("p/data/secret/g2/testdata.yaml", "grading: custom\ngrader_flags: 35\nrange: 0 70");
    project
}

#[test]
fn a_custom_grader_gives_its_group_the_grade() {
    let project = with_grader("echo AC $(($1 * $(grep -cx 'AC 1')))");
    assert_eq!([RIGHT, WRONG_AT_3].map(|code| score_of(&project, code)), [100.0, 65.0]);
    project.write("p/submissions/partially_accepted/three.sh", WRONG_AT_3);
    project.run("verify p --strict").exits(0).says("65/100");
    project.run("report .caserun/summary.json").exits(0).says("65/100");
    assert_eq!(score_of(&with_grader("echo WA 50"), RIGHT), 30.0);
}

#[test]
fn a_grader_that_gives_no_grade_is_an_error() {
    for (code, words) in [("echo oops >&2; exit 3", "code 3 / oops"), ("echo JE", "printed `JE`")] {
        for command in ["verify p", "p -e p/submissions/accepted/right.sh"] {
            with_grader(code).run(command).exits(2).says("in secret/g2, the grader").says(words);
        }
    }
    with_grader("").shell("rm -r p/graders; caserun verify p").exits(2).says("has no grader");
    assert_warning(subtasks().write("p/graders/g.sh", ""), "p/graders is not used");
}

#[test]
fn an_unbounded_score_is_shown_without_full_marks() {
    let project = three_cases(&format!("{NEW_FORMAT}type: scoring"));
    project.write("p/data/secret/test_group.yaml", "max_score: unbounded").write("right.sh", RIGHT);
    project.run("p right.sh").exits(2).says("no output validator to give them");
    project.write("p/output_validator/v.sh", scorer("*) echo 250;;"));
    project.run("p right.sh --strict").exits(0).says("score 500: secret 500");
    project.run("report .caserun/summary.json").exits(0).says("score 500: secret 500");
    project
        .write("p/output_validator/v.sh", "exit 42")
        .run("p right.sh")
        .exits(2)
        .says("no score.txt");
}

#[test]
fn a_polygon_checker_gives_points_or_a_percentage_of_them() {
    let percent = r#"<judging treat-points-from-checker-as-percent="true""#;
    for (judging, score) in [("<judging", 30.0 + 30.0 + 35.0), (percent, 30.0 + 10.5 + 14.0)] {
        let project = polygon_with("<judging", judging);
        project.write("p/files/check.sh", r#"grep -q 1 "$1" && exit; echo points 35 >&2; exit 7"#);
        assert_eq!(score_of(&project, RIGHT), score);
    }
}

#[test]
fn points_beyond_full_marks_are_a_fault() {
    let project = three_cases("type: scoring\nvalidation: custom");
    project.write("p/output_validators/v.sh", scorer("*) echo 500;;"));
    assert_fault(&project, "right.sh scores 1500, though full marks come to 3");
}

#[test]
fn a_grader_may_reject_a_solution_that_passes_every_case() {
    let project = three_cases("type: scoring");
    project.write("p/data/testdata.yaml", "grading: custom").write("p/graders/g.sh", "echo WA 0");
    assert_fault(&project, "its grader gives it WA");
    project.write("right.sh", RIGHT).run("p right.sh --json s.json").exits(1);
    project.run("report s.json").exits(1).says("its grader gives it WA");
}

#[test]
fn cases_beside_a_legacy_packages_groups_have_a_column() {
    let project = icpc("type: scoring", &["sample/1", "secret/2", "secret/g/3"]);
    project.run("verify p").exits(0);
    let cells = project.summary()["solutions"][0]["subtasks"].clone();
    let names = Vec::from_iter(cells.as_array().unwrap().iter().map(|cell| &cell["name"]));
    assert_eq!(names, ["sample", "secret/g", "secret"]);
}

#[test]
fn a_key_about_scores_that_has_no_effect_is_a_warning() {
    let scored = format!("{NEW_FORMAT}type: scoring");
    for (problem, file, text) in [
        (&*scored, "secret/test_group.yaml", "range: 0 50"),
        (&*scored, "secret/test_group.yaml", "on_reject: break"),
        (&*scored, "test_group.yaml", "max_score: 50"),
        ("", "testdata.yaml", "grading: custom"),
        ("", "testdata.yaml", "grader_flags: ignore_sample"),
    ] {
        let key = text.split(':').next().unwrap();
        let project = three_cases(problem);
        assert_warning(
            project.write(format!("p/data/{file}"), text),
            &format!("`{key}` has no effect"),
        );
    }
    three_cases("")
        .write("p/data/testdata.yaml", "grader_flags: first_error")
        .run("verify p --strict")
        .exits(0);
}
