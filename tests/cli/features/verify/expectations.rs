//! What a package says of its solutions, and the table of subtasks that shows it.

use crate::problems::*;
use crate::test_project::*;

const PARTIAL: &str = "p/submissions/partially_accepted/part.sh";

/// The subtasks that are marked as not what was expected of the last solution.
fn marked(project: &TestProject) -> Vec<String> {
    let summary = project.summary();
    let cells =
        summary["solutions"].as_array().unwrap().last().unwrap()["subtasks"].as_array().unwrap();
    let unmet = cells.iter().filter(|cell| cell["unmet"].is_string());
    unmet.map(|cell| cell["name"].as_str().unwrap().into()).collect()
}

#[test]
fn a_folders_name_replaces_its_defaults_and_a_pattern_adds_to_them() {
    let project = three_cases(NEW_FORMAT);
    project.write("p/submissions/accepted/three.sh", WRONG_AT_3);
    for (key, code) in [("accepted", 0), ("accepted/*", 1)] {
        project
            .write("p/submissions/submissions.yaml", format!("{key}:\n  permitted: [AC, WA]"))
            .run("verify p")
            .exits(code);
    }
}

#[test]
fn a_mark_in_a_source_overrides_its_folder() {
    let project = three_cases("");
    project.write(
        "p/submissions/accepted/three.sh",
        format!("# @EXPECTED_RESULTS@: WRONG-ANSWER\n{WRONG_AT_3}"),
    );
    assert_warning(&project, "three.sh is in `accepted`, but its own comment expects WRONG-ANSWER");
    project.write(
        "p/submissions/accepted/three.sh",
        format!("# @EXPECTED_RESULTS@: CORRECT, WRONG-ANSWER\n{WRONG_AT_3}"),
    );
    project.run("verify p --strict").exits(0);
}

#[test]
fn expected_grades_have_a_verdict_for_each_secret_group() {
    let project = subtasks();
    for comment in ["# @EXPECTED_GRADES@ AC WA", "#@EXPECTED_GRADES@: AC, WA */\r"] {
        project
            .write(PARTIAL, format!("{comment}\n{WRONG_AT_3}"))
            .run("verify p --strict")
            .exits(0);
    }
    project.write(PARTIAL, format!("# @EXPECTED_GRADES@ WA TLE\n{WRONG_AT_3}"));
    assert_fault(&project, "secret/g1 is AC, not WA");
    assert_eq!(marked(&project), ["secret/g1", "secret/g2"]);
}

#[test]
fn grades_that_cannot_be_checked_are_reported() {
    let with = |comment: &str| {
        let project = subtasks();
        project.write(PARTIAL, format!("# {comment}\n{WRONG_AT_3}"));
        project
    };
    assert_fault(&with("@EXPECTED_GRADES@ AC WA WA"), "has 3 verdicts for 2 secret groups");
    assert_fault(&with("@EXPECTED_GRADE AC AC"), "`@EXPECTED_GRADE` is not checked");
    assert_fault(&with("@EXPECTED_GRADES@ AC WA WS"), "`WS` after `@EXPECTED_GRADES@` is no");
    assert_fault(&with("@EXPECTED_GRADES@"), "no list of verdicts follows it");
}

#[test]
fn a_groups_grade_is_its_first_or_its_worst_error() {
    let wrong_then_crash = "read n; [ $n = 4 ] && exit 1; echo $((n == 3 ? 0 : 2 * n))";
    for (settings, grade) in [
        ("on_reject: continue\ngrader_flags: min first_error", "WA"),
        ("on_reject: continue\ngrader_flags: min", "RTE"),
        ("on_reject: break\ngrader_flags: min", "WA"),
        ("grader_flags: min always_accept", "AC"),
    ] {
        let project = subtasks();
        project.write("p/data/secret/g2/testdata.yaml", format!("accept_score: 70\n{settings}"));
        project.write(PARTIAL, format!("# @EXPECTED_GRADES@ AC {grade}\n{wrong_then_crash}"));
        project.run("verify p --strict").exits(0);
    }
}

#[test]
fn grades_are_checked_in_a_problem_without_points_and_by_the_groups_numbers() {
    let project = icpc("", &["secret/g1/1", "secret/g2/2", "secret/g10/3"]);
    for (grades, code) in [("AC AC WA", 0), ("AC WA AC", 1)] {
        project.write(
            "p/submissions/other/a.sh",
            format!("# @EXPECTED_GRADES@ {grades}\n{WRONG_AT_3}"),
        );
        project.run("verify p --strict").exits(code);
    }
}

#[test]
fn polygons_tag_for_a_group_takes_the_place_of_the_solutions_own_there() {
    let tagged = |own: &str, group: &str, tag: &str| {
        let extra = format!(r#"<extra-tags><extra-tag group="{group}" tag="{tag}"/></extra-tags>"#);
        polygon_with(r#""wrong-answer">"#, &format!(r#""{own}">{extra}"#))
    };
    tagged("rejected", "1", "accepted").run("verify p --strict").exits(0);
    tagged("accepted", "2", "wrong-answer").run("verify p --strict").exits(0);
    assert_fault(&tagged("rejected", "1", "wrong-answer"), "no case in the group 1 is WA");
    assert_fault(&tagged("accepted", "1", "accepted"), "WA at p/tests/03 is not permitted");
    assert_warning(&tagged("rejected", "9", "accepted"), "this tag is for no test that is run");
    let project = tagged("rejected", "2", "accepted");
    project.run("verify p").exits(1);
    assert_eq!(marked(&project), ["2"]);
}

#[test]
fn a_message_is_looked_for_in_the_whole_judge_message_and_nowhere_else() {
    let project = new_package();
    let says = r#"{ seq 5000; echo not connected; seq 9; } >"$3/judgemessage.txt"; echo hush >&2"#;
    project
        .write("p/output_validator/v.sh", format!(r#"cmp -s - "$2" && exit 42; {says}; exit 43"#));
    project.write("p/submissions/wrong_answer/three.sh", WRONG_AT_3);
    for (keys, code) in [
        ("message: not connected", 0),
        ("secret/3: {message: not connected}", 0),
        ("sample: {message: not connected}", 1),
        ("message: rejected", 1),
        ("message: hush", 1),
    ] {
        project.write("p/submissions/submissions.yaml", format!("wrong_answer/*:\n  {keys}"));
        project.run("verify p").exits(code);
    }
}

#[test]
fn a_solution_that_bounds_the_limit_must_be_on_its_side_of_it() {
    let project = three_cases(&format!("{NEW_FORMAT}limits: {{time_limit: 0.2}}"));
    for (code, bound, words) in [
        (RIGHT, "upper", "no case is TLE"),
        ("sleep 9", "lower", "TLE at p/data/sample/1.in is not permitted"),
    ] {
        project.write("p/submissions/other/a.sh", code);
        project.write(
            "p/submissions/submissions.yaml",
            format!("other: {{use_for_time_limit: {bound}}}"),
        );
        assert_fault(&project, words);
    }
}

#[test]
fn an_accepted_solution_without_full_marks_is_a_warning() {
    let project = three_cases(&format!("{NEW_FORMAT}type: scoring"));
    let half = r#"cmp -s - "$2" || exit 43; echo 0.5 >"$3/score_multiplier.txt"; exit 42"#;
    assert_warning(
        project.write("p/output_validator/v.sh", half),
        "filed as accepted, but scores 50 of 100",
    );
}

#[test]
fn cases_after_a_timeout_that_ends_their_group_are_cut_short() {
    let project = subtasks();
    project.write("p/.timelimit", "0.5");
    project.write(
        PARTIAL,
        "# @EXPECTED_GRADES@ AC TLE\nread n; while [ $n -gt 2 ]; do :; done; echo $((2 * n))",
    );
    project.run("verify p -j 1").exits(0).says("..T-");
    assert_eq!(scores(&project), [100.0, 30.0]);
}

#[test]
fn the_subtask_table_has_each_groups_verdict_and_points() {
    let project = subtasks();
    project.write(PARTIAL, format!("# @EXPECTED_GRADES@ AC WA\n{WRONG_AT_3}"));
    project.write(
        "p/submissions/partially_accepted/rash.sh",
        format!("# @EXPECTED_GRADES@ AC AC\n{WRONG_AT_3}"),
    );
    project.assert_screen("verify-subtasks", "caserun verify p | grep -v '^margins'");
}

/// The group `02`, which has the input 3, requires `01`, which has 2.
fn with_a_required_group() -> TestProject {
    let project =
        icpc(&format!("{NEW_FORMAT}type: scoring"), &["sample/1", "secret/01/2", "secret/02/3"]);
    project.write("p/data/secret/01/test_group.yaml", "max_score: 40");
    project.write("p/data/secret/02/test_group.yaml", "max_score: 60\nrequire_pass: 01");
    project
}

#[test]
fn a_group_whose_requirement_fails_is_not_accepted() {
    let project = with_a_required_group();
    let wrong_at_2 = WRONG_AT_3.replace('3', "2");
    project.write(
        "p/submissions/wrong_answer/two.sh",
        format!("# @EXPECTED_GRADES@ WA AC\n{wrong_at_2}"),
    );
    assert_fault(&project, "secret/02 is WA, not AC");
}

#[test]
fn a_filter_that_leaves_out_a_required_group_leaves_the_grade_unknown() {
    let project = with_a_required_group();
    project.write("p/submissions/accepted/right.sh", format!("# @EXPECTED_GRADES@ AC AC\n{RIGHT}"));
    project.run("verify p --filter 02").exits(0).says("may or may not be as filed");
}

#[test]
fn prose_after_the_grades_is_not_read_as_more_of_them() {
    let comment = "# @EXPECTED_GRADES@ AC WA since it would be TLE otherwise";
    subtasks().write(PARTIAL, format!("{comment}\n{WRONG_AT_3}")).run("verify p --strict").exits(0);
}

#[test]
fn a_solution_that_is_marked_as_correct_sets_the_time_limit() {
    let project = three_cases(NEW_FORMAT);
    let marked = format!("# @EXPECTED_RESULTS@: CORRECT\n{RIGHT}");
    project
        .write("p/submissions/accepted/right.sh", marked)
        .run("verify p --strict")
        .exits(0)
        .says("so 1 s");
    project.write("p/submissions/submissions.yaml", "accepted: {use_for_time_limit: false}");
    assert_warning(&project, "no solution sets the time limit");
}

#[test]
fn an_entrypoint_that_names_no_class_is_a_fault() {
    let project = new_package();
    project.write("p/submissions/submissions.yaml", "accepted/right.sh: {entrypoint: Solver}");
    assert_fault(&project, "has no file or class `Solver`");
    project.write("p/submissions/accepted/right.sh", format!("# class Solver\n{RIGHT}"));
    project.run("verify p --strict").exits(0);
}

#[test]
fn a_slip_in_submissions_yaml_is_said_by_every_command() {
    let project = three_cases(&format!("{NEW_FORMAT}constants: {{factor: 2}}"));
    project.write("p/submissions/accepted/right.sh", "read n; echo $(({{factor}} * n))");
    project.write("p/submissions/submissions.yaml", "accepted: {permitted: [OK]}");
    project.run("p -e p/submissions/accepted/right.sh").exits(1).tells("unobeyed", "`verify`");
    project.run("bless p").exits(2).says("submissions.yaml:1: `permitted` must be");
}

#[test]
fn bless_passes_over_a_solution_that_cannot_be_run() {
    let project = new_package();
    project.write("p/submissions/accepted/a.unknown", "").shell("rm p/data/secret/3.ans");
    project.run("bless p").exits(0).says("the answers come from p/submissions/accepted/right.sh");
    assert_eq!(project.read("p/data/secret/3.ans"), "6\n");
}
