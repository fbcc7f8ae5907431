//! `--stdin`, and what becomes of an input's bytes under a declared layout.

use crate::sandbox::*;

const FLAGS: &str = "--input '*.sh' --stdin '*.in' -e 'sh {case.path}'";

fn scripts() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("t/a.sh", "tr a-z A-Z").case("t/a", "fed", "FED");
    sandbox.write("t/b.sh", "cat; echo end").write("t/b.out", "end\n");
    sandbox
}

#[test]
fn the_file_goes_to_stdin_and_without_one_stdin_is_empty() {
    let sandbox = scripts();
    sandbox.run(&format!("t {FLAGS} --strict")).exits(0).says("2 passed");
    sandbox.run(&format!("t/a.in {FLAGS}")).exits(0).says("t/a.sh");
    let ran = sandbox.write("t/a.in", "other").run(&format!("t {FLAGS}")).exits(1);
    assert_eq!(sandbox.rerun(ran), ["WA"]);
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
        .says("c.in has no input");
}

#[test]
fn one_that_cannot_be_read_is_not_taken_for_empty() {
    let sandbox = scripts();
    sandbox.shell("ln -s nowhere t/b.in");
    assert_eq!(sandbox.verdicts(&format!("t {FLAGS}")), ["AC", "INVALID"]);
}

#[test]
fn it_is_guarded_like_the_case_s_other_files() {
    let sandbox = scripts();
    sandbox.run(&format!("t {FLAGS} --json t/a.in")).exits(2);
    sandbox.write("t/a.sh", "echo FED; echo x > t/a.in");
    assert_eq!(sandbox.verdicts(&format!("t {FLAGS}")), ["JE", "AC"]);
}

#[test]
fn alone_it_goes_with_in_and_out_files_but_not_with_an_interactor() {
    let sandbox = Sandbox::with_case("unused", "fed");
    sandbox.write("cases/1.stdin", "fed").run("-e cat --stdin '*.stdin' --strict").exits(0);
    sandbox
        .run("-e cat --stdin '*.stdin' --interactor cat")
        .exits(2)
        .says("cannot go with --stdin");
}

#[test]
fn a_shrunk_case_is_saved_with_it() {
    let sandbox = scripts();
    sandbox.write("t/a.sh", "true\ngrep fed\n");
    let ran = sandbox.run(&format!("shrink t/a.sh {FLAGS} --reference true --duration 2")).exits(1);
    assert_eq!(sandbox.rerun(ran), ["WA"]);
}

#[test]
fn a_new_file_for_stdin_is_watched() {
    let sandbox = scripts();
    let _running = sandbox.start(&format!("t {FLAGS} --watch"));
    wait_until(|| sandbox.read("log").contains("watching"));
    sandbox.write("t/b.in", "more");
    wait_until(|| sandbox.read("log").contains("1 failed"));
}
