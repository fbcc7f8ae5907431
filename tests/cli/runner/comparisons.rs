//! `--compare json`, `--compare none` and `--answers empty`

use crate::test_project::*;

#[test]
fn json_is_compared_by_value_and_a_mismatch_has_its_path() {
    let project = TestProject::new();
    project.case("t/1", r#"{"b": 1.0, "a": [2]}"#, r#"{"a": [2], "b": 1}"#);
    project.case("t/2", r#"{"a": [2.001]}"#, r#"{"a": [2]}"#);
    let ran = project.run("t -e cat --compare json").exits(1).says("1 passed, 1 failed");
    assert_eq!(project.rerun(ran.says("at $.a[0]: expected 2, got 2.001")), ["WA"]);
    project.write("caserun.toml", "compare = 'json'").run("t -e cat --tolerance 0.01").exits(0);
    assert_eq!(project.verdicts("t -e cat --compare tokens"), ["WA", "WA"]);
}

#[test]
fn an_expected_file_that_is_not_json_is_an_error_with_its_place() {
    let project = TestProject::with_case("{}", "{\n  \"a\": oops\n}");
    project.run("-e cat --compare json").exits(2).says("cases/1.out:2:8: the expected file is not");
    project.case("cases/1", "", "").run("-e cat --compare json").exits(2).says("it is empty");
}

#[test]
fn stderr_beside_json_is_text() {
    let project = TestProject::with_case("echo '[ ]'; echo done >&2", "[]");
    project
        .write("cases/1.err", "done")
        .run("-e sh --compare json --expected-stderr '*.err'")
        .exits(0);
}

#[test]
fn bless_writes_no_answer_that_is_not_json() {
    let project = TestProject::with_case("oops", "1");
    project.write("cases/2.in", "oops").write("cases/3.in", "[]");
    project.run("bless --all -e cat --compare json").exits(1).says("could not bless 2");
    assert!(project.read("cases/1.out") == "1" && !project.path("cases/2.out").exists());
    assert_eq!(project.read("cases/3.out"), "[]");
}

#[test]
fn with_no_comparison_only_the_exit_code_is_judged() {
    let project = TestProject::new();
    project.write("t/1.x", "echo noise; exit 1").write("t/2.x", "true");
    project.write("t/3.x", "exit 1").write("t/3.out", "never printed");
    let flags = "t -e sh --input '*.x' --compare none --exit-code 1";
    assert_eq!(project.verdicts(flags), ["AC", "RE", "AC"]);
    project.run(&format!("list {flags} --strict")).exits(0).says("t/1.x\t(none)");
    project.run(&format!("bless --all {flags}")).exits(1).says("only the exit code is judged");
    assert!(!project.path("t/1.out").exists() && project.read("t/3.out") == "never printed");
}

#[test]
fn a_tolerance_does_not_bring_a_comparison_back() {
    let project = TestProject::with_case("1", "2");
    project.write("caserun.toml", "compare = 'none'").run("-e cat --tolerance 0.1").exits(0);
    project.run("-e cat --compare lines").exits(1);
}

#[test]
fn an_absent_file_can_mean_no_output() {
    let project = TestProject::with_case("echo a", "a");
    project
        .write("cases/2.in", "true")
        .write("cases/3.in", "echo a")
        .write("cases/4.in", "echo a >&2");
    let flags = "-e sh --answers empty --expected-stderr '*.err'";
    assert_eq!(project.verdicts(flags), ["AC", "AC", "WA", "WA"]);
    project.run(&format!("list {flags}")).says("cases/2.in\t(empty)");
    project.run(&format!("bless {flags}")).exits(0).says("created 2, ");
    assert_eq!(project.shell("cd cases; echo *.out *.err").stdout, "1.out 3.out 4.err\n");
    project.run(&format!("{flags} --strict")).exits(0);
}

#[test]
fn bless_removes_an_answer_that_has_become_empty() {
    let project = TestProject::with_case("true", "old");
    project.write("cases/2.in", "echo old").shell("ln -s 1.out cases/2.out");
    project.run("bless --all -e sh --answers empty").exits(0).says("removed cases/1.out");
    assert!(!project.path("cases/1.out").exists());
    assert_eq!(project.shell("cat cases/2.out .caserun/replaced/*/cases/1.out").stdout, "oldold");
}

#[test]
fn no_output_can_be_expected_beside_json() {
    let project = TestProject::new();
    project.write("t/1.in", "").write("t/2.in", "null");
    assert_eq!(project.verdicts("t -e cat --compare json --answers empty"), ["AC", "WA"]);
}
