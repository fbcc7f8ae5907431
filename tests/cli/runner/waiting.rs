//! Time and memory that are easy to miss, and waiting that is not the program's fault.

#![cfg(target_os = "linux")]

use crate::test_project::*;

#[test]
fn waiting_for_a_core_is_not_sleeping() {
    let project = TestProject::with_case("", "ok\n");
    // At the lowest priority beside one busy loop, 40 ms of work takes well over the deadline.
    project.compiled("burn", "int main(void) { nice(19); while (clock() < 40000); puts(\"ok\"); }");
    let core = "taskset -c $(taskset -pc $$ | sed 's/.*[ ,-]//')";
    let script = format!(
        "{core} sh -c 'while :; do :; done' & {core} caserun -e ./burn -t 0.1; s=$?; kill $!; exit $s"
    );
    project.shell(&script).exits(0);
}

#[test]
fn a_program_is_not_blamed_for_the_time_that_the_runner_was_suspended() {
    let project = TestProject::with_case("", "y\n".repeat(2_000_000));
    project.script("a", "touch began; until [ -e go ]; do sleep 0.01; done; yes | head -n 2000000");
    let script = "caserun -e ./a -t 0.2 & until [ -e began ]; do sleep 0.01; done; kill -STOP $!; touch go; sleep 2; kill -CONT $!; wait $!";
    project.shell(script).exits(0);
}

#[test]
fn waiting_for_the_interactor_is_not_sleeping() {
    let project = TestProject::with_case("", "");
    project.compiled("think", "int main(void) { while (clock() < 2200000); }");
    project
        .compiled("poll", "int main(void) { select(0, 0, 0, 0, &(struct timeval){2, 200000}); }");
    for pause in ["sleep 2.2", "./think", "./poll"] {
        project
            .script("judge", &format!("read query; {pause}; echo reply"))
            .script("a", "echo query; read reply");
        project.run("-e ./a --interactor ./judge -t 0.1").exits(0);
    }
}

#[test]
fn endless_queries_are_tle_however_slow_the_interactor() {
    let project = TestProject::with_case("", "");
    project.compiled("judge", "int main(void) { char b[99]; while (scanf(\"%90s\", b) == 1) { usleep(20000); puts(\"0\"); fflush(stdout); } return 43; }");
    for program in ["exec yes ask", "while echo ask; do read reply; done"] {
        project
            .script("a", program)
            .run("-e ./a --interactor ./judge --protocol icpc -t 0.1")
            .exits(1)
            .says("TLE")
            .says("still sending queries");
    }
}

#[test]
fn the_time_of_children_that_nobody_reaps_counts() {
    let project = TestProject::with_case("", "");
    for (children, microseconds) in [(3, 200_000), (60, 15_000)] {
        let code = format!(
            "int main(void) {{ signal(SIGCHLD, SIG_IGN); for (int i = 0; i < {children}; i++) {{ if (!fork()) {{ while (clock() < {microseconds}); _exit(0); }} wait(0); }} }}"
        );
        assert_eq!(project.compiled("a", &code).verdicts("-e ./a -t 0.3"), ["TLE"], "{children}");
    }
}

#[test]
fn memory_is_watched_after_the_main_thread_exits() {
    let project = TestProject::with_case("", "");
    let hog = "void *f(void *x) { usleep(30000); char *volatile p = malloc(100 << 20); memset(p, 1, 100 << 20); pause(); return p; }";
    project.compiled(
        "a",
        &format!(
            "{hog} int main(void) {{ pthread_t t; pthread_create(&t, 0, f, 0); pthread_exit(0); }}"
        ),
    );
    project.run("-e ./a -m 64 -t 60").exits(1).says("MLE");
    assert!(project.summary()["cases"][0]["wall_ns"].as_u64() < Some(60_000_000_000));
}

#[test]
fn threads_can_start_under_a_limit_on_address_space() {
    let project = TestProject::with_case("", "");
    let deep =
        "void *f(void *x) { volatile char room[6 << 20]; room[0] = 1; usleep(50000); return x; }";
    let main = "int main(void) { pthread_t t[12]; for (int i = 0; i < 12; i++) if (pthread_create(&t[i], 0, f, 0)) return 1; for (int i = 0; i < 12; i++) pthread_join(t[i], 0); }";
    project
        .compiled("a", &format!("{deep} {main}"))
        .shell("ulimit -v 2000000; caserun -e ./a -j 1")
        .exits(0);
}
