//! `--compare json`, `--compare none` and `--answers empty`

use crate::sandbox::*;

#[test]
fn json_is_compared_by_value_and_a_mismatch_has_its_path() {
    let sandbox = Sandbox::new();
    sandbox.case("t/1", r#"{"b": 1.0, "a": [2]}"#, r#"{"a": [2], "b": 1}"#);
    sandbox.case("t/2", r#"{"a": [2.001]}"#, r#"{"a": [2]}"#);
    let ran = sandbox.run("t -e cat --compare json").exits(1).says("1 passed, 1 failed");
    assert_eq!(sandbox.rerun(ran.says("at $.a[0]: expected 2, got 2.001")), ["WA"]);
    sandbox.write("caserun.toml", "compare = 'json'").run("t -e cat --tolerance 0.01").exits(0);
    assert_eq!(sandbox.verdicts("t -e cat --compare tokens"), ["WA", "WA"]);
}

#[test]
fn an_expected_file_that_is_not_json_is_an_error_with_its_place() {
    let sandbox = Sandbox::with_case("{}", "{\n  \"a\": oops\n}");
    sandbox.run("-e cat --compare json").exits(2).says("cases/1.out:2:8: the expected file is not");
    sandbox.case("cases/1", "", "").run("-e cat --compare json").exits(2).says("it is empty");
}

#[test]
fn stderr_beside_json_is_text() {
    let sandbox = Sandbox::with_case("echo '[ ]'; echo done >&2", "[]");
    sandbox
        .write("cases/1.err", "done")
        .run("-e sh --compare json --expected-stderr '*.err'")
        .exits(0);
}

#[test]
fn bless_writes_no_answer_that_is_not_json() {
    let sandbox = Sandbox::with_case("oops", "1");
    sandbox.write("cases/2.in", "oops").write("cases/3.in", "[]");
    sandbox.run("bless --all -e cat --compare json").exits(1).says("could not bless 2");
    assert!(sandbox.read("cases/1.out") == "1" && !sandbox.path("cases/2.out").exists());
    assert_eq!(sandbox.read("cases/3.out"), "[]");
}

#[test]
fn with_no_comparison_only_the_exit_code_is_judged() {
    let sandbox = Sandbox::new();
    sandbox.write("t/1.x", "echo noise; exit 1").write("t/2.x", "true");
    sandbox.write("t/3.x", "exit 1").write("t/3.out", "never printed");
    let flags = "t -e sh --input '*.x' --compare none --exit-code 1";
    assert_eq!(sandbox.verdicts(flags), ["AC", "RE", "AC"]);
    sandbox.run(&format!("list {flags} --strict")).exits(0).says("t/1.x\t(none)");
    sandbox.run(&format!("bless --all {flags}")).exits(1).says("only the exit code is judged");
    assert!(!sandbox.path("t/1.out").exists() && sandbox.read("t/3.out") == "never printed");
}

#[test]
fn a_tolerance_does_not_bring_a_comparison_back() {
    let sandbox = Sandbox::with_case("1", "2");
    sandbox.write("caserun.toml", "compare = 'none'").run("-e cat --tolerance 0.1").exits(0);
    sandbox.run("-e cat --compare lines").exits(1);
}

#[test]
fn an_absent_file_can_mean_no_output() {
    let sandbox = Sandbox::with_case("echo a", "a");
    sandbox
        .write("cases/2.in", "true")
        .write("cases/3.in", "echo a")
        .write("cases/4.in", "echo a >&2");
    let flags = "-e sh --answers empty --expected-stderr '*.err'";
    assert_eq!(sandbox.verdicts(flags), ["AC", "AC", "WA", "WA"]);
    sandbox.run(&format!("list {flags}")).says("cases/2.in\t(empty)");
    sandbox.run(&format!("bless {flags}")).exits(0).says("created 2, ");
    assert_eq!(sandbox.shell("cd cases; echo *.out *.err").stdout, "1.out 3.out 4.err\n");
    sandbox.run(&format!("{flags} --strict")).exits(0);
}

#[test]
fn bless_removes_an_answer_that_has_become_empty() {
    let sandbox = Sandbox::with_case("true", "old");
    sandbox.write("cases/2.in", "echo old").shell("ln -s 1.out cases/2.out");
    sandbox.run("bless --all -e sh --answers empty").exits(0).says("removed cases/1.out");
    assert!(!sandbox.path("cases/1.out").exists());
    assert_eq!(sandbox.shell("cat cases/2.out .caserun/replaced/*/cases/1.out").stdout, "oldold");
}

#[test]
fn no_output_can_be_expected_beside_json() {
    let sandbox = Sandbox::new();
    sandbox.write("t/1.in", "").write("t/2.in", "null");
    assert_eq!(sandbox.verdicts("t -e cat --compare json --answers empty"), ["AC", "WA"]);
}
