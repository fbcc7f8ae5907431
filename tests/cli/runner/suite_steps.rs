//! `serial`, `setup` and `teardown` in a `[[suite]]`.

use crate::test_project::*;

const SERVER: &str = r#"
engine = "sh"
[[suite]]
match = "db"
serial = true
setup = "echo up >> steps; (while echo tick; do sleep 0.01; done) & echo $! > pid"
teardown = "kill -0 $(cat pid) && echo down >> steps"
"#;

fn project_with_a_server() -> TestProject {
    let project = TestProject::new();
    project.write("caserun.toml", SERVER).case("cases/plain", "", "");
    for (number, pause) in [(1, 0.1), (2, 0.05), (10, 0.0)] {
        project.case(
            &format!("cases/db/{number}"),
            format!("sleep {pause}; kill -0 $(cat pid) && echo {number} >> steps"),
            "",
        );
    }
    project
}

fn has_no_server(project: &TestProject) -> bool {
    project.shell("kill -0 $(cat pid)").code != Some(0)
}

#[test]
fn cases_run_in_order_while_what_setup_started_lives() {
    for command in
        ["-j 4", "bless", "bless --all", "--reuse", "bless --known --known-failures k.txt"]
    {
        let project = project_with_a_server();
        project.run(command).exits(0);
        assert_eq!(project.read("steps"), "up\n1\n2\n10\ndown\n", "{command}");
        assert!(has_no_server(&project));
    }
}

#[test]
fn a_suite_with_no_selected_case_is_not_set_up_and_a_rerun_is() {
    let project = project_with_a_server();
    project.run("cases/plain.in").exits(0);
    assert!(!project.path("steps").exists());
    project.run("cases/db/2.in").exits(0);
    assert_eq!(project.read("steps"), "up\n2\ndown\n");
}

#[test]
fn bench_sets_up_once() {
    let project = project_with_a_server();
    project.run("bench cases/db/10.in").exits(0);
    assert_eq!(project.read("steps").replace("10\n", ""), "up\ndown\n");
}

#[test]
fn a_serial_suite_stays_in_one_shard_and_the_merge_keeps_the_order() {
    let project = project_with_a_server();
    (1..=2).for_each(|shard| {
        drop(project.run(&format!("--shard {shard}/2 --json {shard}.json")).exits(0))
    });
    assert_eq!(project.read("steps"), "up\n1\n2\n10\ndown\n");
    project.run("report 2.json 1.json --json .caserun/summary.json").exits(0);
    assert_eq!(
        project.column("id"),
        ["cases/db/1.in", "cases/db/2.in", "cases/db/10.in", "cases/plain.in"]
    );
}

#[test]
fn a_failed_setup_judges_nothing_of_its_suite_and_is_still_torn_down() {
    let project = project_with_a_server();
    project.write("caserun.toml", SERVER.replace("> pid\"", "> pid; echo no port; exit 7\""));
    project.run("").exits(2).tells("error", "no port").says("exited with code 7");
    assert_eq!(project.column("verdict"), ["SKIPPED", "SKIPPED", "SKIPPED", "AC"]);
    assert_eq!(project.read("steps"), "up\ndown\n");
    project.run("bless --all").exits(2);
}

#[test]
fn a_failed_teardown_is_a_warning() {
    let project = project_with_a_server();
    project.write("caserun.toml", SERVER.replace("kill -0 $(cat pid) && echo down", "false"));
    project.run("--strict").exits(1).tells("housekeeping", "teardown");
}

#[test]
fn ctrl_c_tears_down_and_a_kill_leaves_no_process() {
    for (signal, steps) in [("INT", "up\ndown\n"), ("KILL", "up\n")] {
        let project = project_with_a_server();
        project.write("cases/db/1.in", "touch begun; sleep 60");
        let running = project.start("");
        wait_until(|| project.path("begun").exists());
        running.signal(signal);
        assert_eq!(project.read("steps"), steps);
        wait_until(|| has_no_server(&project));
    }
}

#[test]
fn setup_may_build_the_engine_and_watch_takes_that_for_no_edit() {
    let project = TestProject::with_case("a\n", "a\n");
    let config = "engine = './tool'\n[[suite]]\nmatch = '*'\nsetup = 'cp tool.sh tool; chmod +x tool; echo >> runs'";
    project.write("caserun.toml", config).write("tool.sh", "#!/bin/sh\ncat");
    let _running = project.start("--watch");
    wait_until(|| project.read("log").contains("watching"));
    project.write("tool.sh", "#!/bin/sh\necho b");
    wait_until(|| project.read("log").contains("1 failed"));
    std::thread::sleep(std::time::Duration::from_millis(600));
    assert_eq!(project.read("runs").len(), 2);
}

#[test]
fn a_failure_is_rerun_after_the_cases_that_it_builds_on_and_only_it_is_patched() {
    let project = TestProject::with_case("echo >> state; wc -l < state", "1\n");
    project.case("cases/2", "test -e state && echo spoiled; true", "").case("cases/3", "", "");
    project.write(
        "caserun.toml",
        "engine = 'sh'\ncompare = 'tokens'\n[[suite]]\nmatch = '*'\nserial = true",
    );
    let ran = project.run("--patch fix.patch").exits(1);
    assert!(
        project.read("fix.patch").contains("2.out") && !project.read("fix.patch").contains("1.out")
    );
    project.shell("rm state");
    assert_eq!(project.verdicts("--failed"), ["AC", "WA"]);
    project.shell("rm state");
    assert_eq!(project.rerun(ran), ["AC", "WA"]);
}
