//! Trouble with the machine ends in a clear message, and loses nothing.

use crate::test_project::*;

#[test]
#[cfg(target_os = "linux")]
fn a_report_that_cannot_be_written_exits_2_after_the_others() {
    let project = TestProject::with_case("a", "a");
    project.run("-e cat --json /dev/full --junit j.xml").exits(2).says("No space left");
    assert!(project.path("j.xml").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_screen_that_cannot_be_written_exits_2() {
    let project = TestProject::with_case("a", "a");
    project.run("-e cat >/dev/full").exits(2).says("cannot write to stdout");
}

#[test]
fn a_disk_that_fills_during_bless_keeps_the_old_answer() {
    let project = TestProject::new();
    project.case("cases/stones/1", format!("9000 1\n{}0", ".\n".repeat(9000)), "old");
    project
        .shell("ulimit -f 4; caserun bless --all")
        .exits(2)
        .says("cannot write cases/stones/1.out");
    assert_eq!(
        project.shell("ls -A cases/stones; cat cases/stones/1.out").stdout,
        "1.in\n1.out\nold"
    );
}

#[test]
fn a_full_scratch_disk_is_not_the_programs_fault() {
    let project = TestProject::with_case("", "y\n".repeat(500_000));
    project.script("a", "yes | head -n 500000");
    let with_small_disk = |command| {
        project.shell(&format!(
            "mkdir -p small; unshare -rm sh -c 'mount -t tmpfs -o size=64k none small && {command}'"
        ))
    };
    if with_small_disk("true").code != Some(0) {
        return skip("a small disk cannot be mounted here");
    }
    with_small_disk("TMPDIR=small caserun -e ./a").exits(2).says("No space left");
}

fn run_in_a_read_only_checkout(arguments: &str) -> Ran {
    let project = TestProject::with_case("", "");
    project.write("sol.c", "int main(void) { return 0; }").chmod(".", 0o555);
    let ran = project.unprivileged(arguments);
    project.chmod(".", 0o755);
    ran
}

#[test]
fn a_read_only_checkout_still_runs_a_source_file() {
    run_in_a_read_only_checkout("-e sol.c --strict").exits(0).says("will not be remembered");
}

#[test]
fn a_report_into_a_read_only_checkout_exits_2() {
    run_in_a_read_only_checkout("-e cat --json report.json")
        .exits(2)
        .says("cannot write report.json");
}

#[test]
fn an_unreadable_case_fails_alone() {
    let project = TestProject::with_case("", "");
    project.case("cases/2", "", "").chmod("cases/2.in", 0);
    project
        .unprivileged("-e cat")
        .exits(1)
        .says("INVALID cases/2.in: cannot read cases/2.in: Permission denied")
        .says("1 passed");
}

#[test]
fn an_unreadable_folder_stops_the_run() {
    let project = TestProject::with_case("", "");
    project.case("cases/locked/3", "", "").chmod("cases/locked", 0);
    let ran = project.unprivileged("-e cat");
    project.chmod("cases/locked", 0o755);
    ran.exits(2).says("cannot search cases/locked");
}

#[test]
fn files_that_vanish_dangle_or_are_pipes_get_verdicts() {
    let project = TestProject::with_case("", "");
    project.case("cases/2", "", "").case("cases/3", "", "").write("cases/6.in", "");
    project.shell("cd cases; mkfifo 4.in 6.out; ln -s nowhere 5.in; touch 4.out 5.out");
    project.run("-j 1 -e 'rm -f cases/2.in cases/3.out'").exits(2).says("not a regular file");
    assert_eq!(project.column("verdict"), ["AC", "JE", "JE", "INVALID", "INVALID", "JE"]);
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf8_run_and_stay_apart() {
    let project = TestProject::new();
    project.shell(r#"mkdir cases; for byte in '\351' '\352'; do for end in in out; do echo x >"cases/$(printf $byte).$end"; done; done"#);
    project.run("-e 'cat {input}'").exits(0);
    assert_eq!(project.column("id"), [r"cases/\xe9.in", r"cases/\xea.in"]);
}

fn with_damaged_state() -> TestProject {
    let project = TestProject::with_case("", "");
    project.write(".caserun/summary.json", "{\"form").write(".caserun/history.json", "\0");
    project
}

#[test]
fn a_damaged_summary_is_reported() {
    let project = with_damaged_state();
    project.run("report .caserun/summary.json").exits(2).says("is not a caserun summary");
}

#[test]
fn a_damaged_history_is_reported_until_a_run_replaces_it() {
    let project = with_damaged_state();
    project.run("-e cat --failed").exits(2).says("history.json is damaged");
    project.run("-e cat").exits(0);
    project.run("-e cat --failed").exits(4);
}

fn four_failing_runs_at_once() -> (TestProject, Ran) {
    let project = TestProject::new();
    (1..=4).for_each(|number| _ = project.case(&format!("cases/{number}"), "", "x"));
    let ran = project
        .write("sol.c", "int main(void) { return 0; }")
        .shell("for n in 1 2 3 4; do caserun cases/$n.in -e sol.c & done; wait");
    (project, ran)
}

#[test]
fn runs_at_once_share_one_build() {
    let (_sandbox, ran) = four_failing_runs_at_once();
    assert_eq!(
        (ran.text().matches("building").count(), ran.text().matches("got no output").count()),
        (1, 4)
    );
}

#[test]
fn runs_at_once_lose_no_failure() {
    let (project, _) = four_failing_runs_at_once();
    assert_eq!(project.run("list --failed").stdout.lines().count(), 4);
}

fn a_hundred_cases() -> TestProject {
    let project = TestProject::new();
    (0..100).for_each(|number| _ = project.case(&format!("cases/{number}"), "a", "a"));
    project
}

#[test]
fn a_low_open_file_limit_lowers_the_jobs() {
    let project = a_hundred_cases();
    project.shell("ulimit -n 24; caserun -e cat -j 64").exits(0);
}

#[test]
fn an_open_file_limit_too_low_for_one_job_exits_2() {
    let project = a_hundred_cases();
    project.shell("ulimit -n 7; caserun -e cat").exits(2).says("Too many open files");
}
