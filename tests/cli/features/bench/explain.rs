//! Counting instructions truly, `bench --explain`, and the figures that `bench` gives out.

use crate::test_project::*;

const WORK: &str = "#include <stdio.h>\n#include <unistd.h>\n#include <sys/wait.h>
#include <sys/syscall.h>\n#include <signal.h>
__attribute__((noinline)) void work(long n) {
    for (volatile long i = 0; i < n; i++) {}
}
__attribute__((noinline)) void rest(void) { for (volatile long i = 0; i < 2000000; i++) {} }";

/// The base does a million steps of work, and prints 1.
fn against_base(main: &str) -> TestProject {
    let project = TestProject::with_case("", "1");
    let source = |main: &str| format!("{WORK}\nint main() {{ rest(); {main} }}");
    project.write("old.c", source(r#"work(1000000); puts("1");"#)).write("new.c", source(main));
    project
}

const COUNT: &str = "bench -e new.c --base old.c --measure instructions";

#[test]
fn work_before_a_fork_counts_once() {
    if lacks("valgrind") {
        return;
    }
    let project = against_base(r#"work(1000000); if (!fork()) _exit(0); wait(0); puts("1");"#);
    project.run(COUNT).exits(0).says("same by instructions");
}

#[test]
fn work_before_an_exec_counts_even_in_a_chain() {
    if lacks("valgrind") {
        return;
    }
    let project = against_base(r#"work(9000000); execlp("env", "env", "echo", "1", NULL);"#);
    project.run(COUNT).exits(3).says("--explain names the functions");
}

#[test]
fn a_fork_that_cannot_be_seen_coming_is_refused() {
    if lacks("valgrind") {
        return;
    }
    let fork = r#"if (!syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)) _exit(0); wait(0); puts("1");"#;
    against_base(fork).run(COUNT).exits(2).says("count twice or not at all");
}

#[test]
fn the_guilty_function_comes_first_with_its_line() {
    if lacks("valgrind") {
        return;
    }
    let project = against_base(r#"work(5000000); puts("1");"#);
    project
        .run(&format!("{COUNT} --explain --markdown m"))
        .exits(3)
        .says("work  new.c:7")
        .omits("  rest");
    let first = &project.summary()["bench"]["explanation"]["functions"][0];
    let ratio = first["new"].as_f64().unwrap() / first["base"].as_f64().unwrap();
    assert!(first["name"] == "work" && (ratio - 5.0).abs() < 0.01);
    assert!(project.read("m").contains("new.c:7"));
}

#[test]
fn counts_that_do_not_explain_the_time_say_so() {
    if lacks("valgrind") {
        return;
    }
    let project = against_base(r#"work(1000000); usleep(200000); puts("1");"#);
    let ran = project.run("bench -e new.c --base old.c --measure wall --explain").exits(3);
    ran.says("the counts do not explain a time of");
}

#[test]
fn a_built_in_is_explained_with_no_hint_about_its_start_up() {
    if lacks("valgrind") {
        return;
    }
    let project = TestProject::new();
    project.shell("caserun gen disks --size max > 1.in && caserun bless 1.in -e disks").exits(0);
    let ran = project.run("bench 1.in -e disks:naive --base disks --explain");
    ran.says("takes the instructions from").omits("do not explain");
}

#[test]
fn explaining_needs_a_base() {
    TestProject::with_case("", "").run("bench -e cat --explain").exits(2).says("needs --base");
}

#[test]
fn the_spreadsheet_has_the_figures() {
    let project = TestProject::with_case("", "");
    project.run("bench -e 'sleep 0.1' --base true --measure wall --csv b.csv").exits(3);
    let sheet = project.read("b.csv");
    assert!(sheet.contains(",base,measure,change,ratio,low,high,cases/1.in base,cases/1.in new,"));
    assert!(sheet.contains(",true,wall,slower,") && sheet.ends_with(",slower\r\n"), "{sheet}");
}

#[test]
fn a_failure_after_passes_says_which_run_it_was() {
    let project = TestProject::with_case("", "");
    project.script("flaky", "echo >> count; [ $(wc -l < count) != 6 ]");
    project.run("bench -e ./flaky --base true").exits(1).says("only in run 6, after 5 passed");
}

#[test]
fn one_slower_candidate_among_several_fails_the_run() {
    let project = TestProject::with_case("", "");
    let bench = "bench -e 'sleep 0.2' -e true --base 'sleep 0.05' --measure wall";
    project.run(bench).exits(3).says("1. true").says("2. sleep 0.2").says("slower on 1 case");
    project.run(&format!("{bench} --save both")).exits(2).says("only one");
}

#[test]
fn a_process_that_leaves_no_count_is_refused() {
    if lacks("valgrind") {
        return;
    }
    let main = r#"int child = fork(); while (!child) {} kill(child, SIGKILL); wait(0); puts("1");"#;
    against_base(main).run(COUNT).exits(2).says("killed or left running");
}

#[test]
fn a_program_that_a_script_starts_is_explained() {
    if lacks("valgrind") {
        return;
    }
    let project = against_base(r#"work(5000000); puts("1");"#);
    project.shell("cc -O2 old.c -o old && cc -O2 new.c -o new").exits(0);
    let bench = "bench --shell -e './new; true' --base './old; true' --measure instructions";
    project.run(&format!("{bench} --explain --strict")).exits(3).says("  work");
}
