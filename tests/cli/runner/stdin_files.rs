//! `--stdin`, and what becomes of an input's bytes under a declared layout.

use crate::test_project::*;

const FLAGS: &str = "--input '*.sh' --stdin '*.in' -e 'sh {case.path}'";

fn scripts() -> TestProject {
    let project = TestProject::new();
    project.write("t/a.sh", "tr a-z A-Z").case("t/a", "fed", "FED");
    project.write("t/b.sh", "cat; echo end").write("t/b.out", "end\n");
    project
}

#[test]
fn the_file_goes_to_stdin_and_without_one_stdin_is_empty() {
    let project = scripts();
    project.run(&format!("t {FLAGS} --strict")).exits(0).says("2 passed");
    project.run(&format!("t/a.in {FLAGS}")).exits(0).says("t/a.sh");
    let ran = project.write("t/a.in", "other").run(&format!("t {FLAGS}")).exits(1);
    assert_eq!(project.rerun(ran), ["WA"]);
}

#[test]
fn the_input_is_still_the_input_for_a_placeholder() {
    scripts().run("t --input '*.sh' --stdin '*.in' -e 'sh {input}'").exits(0);
}

#[test]
fn a_file_for_stdin_with_no_case_is_a_warning() {
    scripts()
        .write("t/c.in", "")
        .run(&format!("t {FLAGS} --strict"))
        .exits(1)
        .tells("orphan", "c.in");
}

#[test]
fn one_that_cannot_be_read_is_not_taken_for_empty() {
    let project = scripts();
    project.shell("ln -s nowhere t/b.in");
    assert_eq!(project.verdicts(&format!("t {FLAGS}")), ["AC", "INVALID"]);
}

#[test]
fn it_is_guarded_like_the_case_s_other_files() {
    let project = scripts();
    project.run(&format!("t {FLAGS} --json t/a.in")).exits(2);
    project.write("t/a.sh", "echo FED; echo x > t/a.in");
    assert_eq!(project.verdicts(&format!("t {FLAGS}")), ["JE", "AC"]);
}

#[test]
fn alone_it_goes_with_in_and_out_files_but_not_with_an_interactor() {
    let project = TestProject::with_case("unused", "fed");
    project.write("cases/1.stdin", "fed").run("-e cat --stdin '*.stdin' --strict").exits(0);
    project
        .run("-e cat --stdin '*.stdin' --interactor cat")
        .exits(2)
        .says("cannot go with --stdin");
}

#[test]
fn a_shrunk_case_is_saved_with_it() {
    let project = scripts();
    project.write("t/a.sh", "true\ngrep fed\n");
    let ran = project.run(&format!("shrink t/a.sh {FLAGS} --reference true --duration 2")).exits(1);
    assert_eq!(project.rerun(ran), ["WA"]);
}

#[test]
fn a_new_file_for_stdin_is_watched() {
    let project = scripts();
    let _running = project.start(&format!("t {FLAGS} --watch"));
    wait_until(|| project.read("log").contains("watching"));
    project.write("t/b.in", "more");
    wait_until(|| project.read("log").contains("1 failed"));
}
