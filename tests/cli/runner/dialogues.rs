//! Long dialogues, and how a dialogue ends.

use crate::test_project::*;

/// Counts up with the program for 30,000 rounds.
const INTERACTOR: &str = r#"
    int main(void) {
        for (int n = 0, reply; n < 30000; n++) {
            printf("%d\n", n);
            fflush(stdout);
            if (scanf("%d", &reply) != 1 || reply != n + 1) return 1;
        }
    }"#;

/// The program does `each_round` before it answers, and `at_the_end` when its input closes.
fn with_program(each_round: &str, at_the_end: &str) -> TestProject {
    let headers = "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n";
    let program = format!(
        r#"int main(void) {{
            for (int n; scanf("%d", &n) == 1; fflush(stdout)) {{ {each_round}; printf("%d\n", n + 1); }}
            {at_the_end};
        }}"#
    );
    let project = TestProject::with_case("", "");
    project
        .write("judge.c", [headers, INTERACTOR].concat())
        .write("sol.c", [headers, &program].concat());
    project
}

const RUN: &str = "-e sol.c --interactor judge.c";

#[test]
fn a_long_dialogue_passes_even_if_the_program_has_the_last_word() {
    with_program("", r#"usleep(50000); for (int i = 0; i < 500000; i++) puts("bye")"#)
        .run(RUN)
        .exits(0);
}

#[test]
fn a_late_wrong_answer_shows_the_end_of_the_dialogue() {
    with_program("if (n == 29000) n = 6", "abort()")
        .run(RUN)
        .exits(1)
        .says("WA cases/1.in")
        .says("judge:   29000")
        .says("program: 7");
}

#[test]
fn a_late_crash_is_the_programs_fault_and_shows_the_dialogue() {
    with_program("if (n == 29000) abort()", "")
        .run(RUN)
        .exits(1)
        .says("RE cases/1.in")
        .says("judge:   29000");
}

#[test]
fn a_late_deadlock_runs_out_of_time() {
    let project = with_program("if (n == 9000) continue", "");
    project.run(&format!("{RUN} -t 1")).exits(1).says("TLE cases/1.in").says("judge:   9000");
}

#[test]
fn a_rapid_dialogue_is_run_once_whether_it_passes_or_fails() {
    let count_run = r#"if (n == 0) { fputs("run\n", fopen(getenv("RUNS"), "a")); fflush(0); }"#;
    for (fault, code) in [("", 0), ("if (n == 29000) n = 6", 1)] {
        let project = with_program(&format!("{count_run} {fault}"), "");
        project.run(&format!("{RUN} --env 'RUNS={}'", project.path("runs").display())).exits(code);
        assert_eq!(project.read("runs"), "run\n");
    }
}

#[test]
fn the_declared_exit_code_is_the_clean_ending_of_a_dialogue() {
    let project = TestProject::with_case("", "");
    project.write("s.sh", "echo hi; exit 3").write("j.sh", "cat >/dev/null");
    for (code, verdict) in [("3", "AC"), ("any", "AC"), ("0", "RE"), ("4", "RE")] {
        let flags = format!("-e s.sh --interactor j.sh --exit-code {code}");
        assert_eq!(project.verdicts(&flags), [verdict], "{code}");
    }
}

#[test]
fn an_output_limit_within_reach_holds_in_a_rapid_dialogue() {
    with_program("", "")
        .run(&format!("{RUN} --output-limit 100KiB"))
        .exits(1)
        .says("OLE cases/1.in");
}
