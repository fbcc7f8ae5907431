//! Whole screens and reports, pinned. `SNAPSHOTS=overwrite cargo test screens` accepts a change.

use crate::test_project::*;

/// A case for each verdict that `./sol` can get.
fn mixed() -> TestProject {
    let project = TestProject::new();
    project
        .case("cases/1-right", "1 2\n", "1 2\n")
        .case("cases/2-wrong", "a\nb 17\nc\n", "a\nb 18\nc\n")
        .case("cases/3-short", "a\nc\n", "a\nb\nc\n")
        .case("cases/4-crash", "crash\n", "")
        .write("cases/5-missing.in", "new\n")
        .write("cases/6-orphan.out", "")
        .script(
            "sol",
            "text=$(cat); [ \"$text\" = crash ] && echo oops >&2 && exit 3; echo \"$text\"",
        );
    project
}

fn stored(kind: &str) -> TestProject {
    let project = TestProject::new();
    project.shell(&format!("cp '{ROOT}/tests/fixtures/format-1-{kind}.json' old.json"));
    project
}

#[test]
fn a_run() {
    mixed().assert_screen("run", "caserun -e ./sol --strict");
}

#[test]
fn a_quiet_run() {
    mixed().assert_screen("run-quiet", "caserun -q -e ./sol --fail-fast -j 1");
}

#[test]
fn a_run_against_a_baseline() {
    let project = mixed();
    project.shell("caserun -e 'tr 7 8' --json old.json; rm cases/3-*");
    project.assert_screen("run-baseline", "caserun -e ./sol --baseline old.json --filter '[124]*'");
}

#[test]
fn a_failed_build() {
    let project = TestProject::with_case("", "");
    project.write(
        "caserun.toml",
        "[engines.mine]\nbuild = \"sh -c 'echo a.c:1: no; exit 1'\"\ncommand = 'cat'",
    );
    project.assert_screen("run-failed-build", "caserun -e mine");
}

#[test]
fn a_failed_dialogue() {
    let project = TestProject::with_case("", "");
    project
        .script("judge", "echo guess; read n; echo wrong number >&2; exit 1")
        .script("sol", "read word; echo 7");
    project.assert_screen("run-dialogue", "caserun -e ./sol --interactor ./judge");
}

#[test]
fn a_list() {
    mixed().assert_screen("list", "caserun list -e ./sol");
}

#[test]
fn a_dry_run_of_bless() {
    mixed().assert_screen("bless", "caserun bless -e ./sol --all --dry-run");
}

#[test]
fn a_stress_test() {
    let project = TestProject::new();
    project.script("gen", "echo 3; echo 5 $(($1 + 5)) 6");
    project.assert_screen("stress", "caserun stress -e 'tr 7 9' --reference cat --gen ./gen");
}

#[test]
fn a_trace_against_a_program() {
    TestProject::new()
        .write("1.in", DISKS)
        .assert_screen("trace", "caserun trace disks 1.in --against 'echo 29'");
}

#[test]
fn init() {
    TestProject::new().assert_screen("init", "caserun init");
}

#[test]
fn errors() {
    let script = "caserun; caserun nowhere; echo 'time_limt = 2' >caserun.toml; caserun";
    TestProject::new().assert_screen("errors", script);
}

#[test]
fn help() {
    TestProject::new().assert_screen("help", "caserun --help; caserun run -h");
}

#[test]
fn a_stored_run_in_colour() {
    stored("run")
        .assert_screen("report-run-colour", "caserun report old.json --color always | cat -v");
}

#[test]
fn stored_runs_in_every_format() {
    for kind in ["run", "bench"] {
        let project = stored(kind);
        project.assert_screen(
            &format!("report-{kind}-github"),
            "GITHUB_ACTIONS=true caserun report old.json",
        );
        for format in ["json", "junit", "markdown"] {
            project.assert_screen(
                &format!("report-{kind}-{format}"),
                &format!("caserun report old.json --{format} - 2>/dev/null"),
            );
        }
        let without_assets = "sed -n '/\"use strict\"/{s/\"use strict\".*//p;q};/<body>/,$p'";
        project.assert_screen(
            &format!("report-{kind}-html"),
            &format!("caserun report old.json --html - 2>/dev/null | {without_assets}"),
        );
    }
}
