//! Writing expected outputs.

use std::os::unix::fs::PermissionsExt;

use crate::test_project::*;

fn wrong_missing_and_right_answers() -> TestProject {
    let project = TestProject::with_case("new\n", "old\n");
    project.write("cases/2.in", "two\n").case("cases/3", "same\n", "same\r\n");
    project
}

#[test]
fn a_dry_run_only_shows_the_changes() {
    let project = wrong_missing_and_right_answers();
    project
        .run("bless -e cat --all --dry-run")
        .exits(0)
        .says("- old")
        .says("+ new")
        .says("would create cases/2.out");
    assert!(!project.path("cases/2.out").exists());
}

#[test]
fn without_all_only_missing_answers_are_written() {
    let project = wrong_missing_and_right_answers();
    project.run("bless -e cat").exits(0);
    assert_eq!([project.read("cases/1.out"), project.read("cases/2.out")], ["old\n", "two\n"]);
}

#[test]
fn all_replaces_only_wrong_answers() {
    let project = wrong_missing_and_right_answers();
    project.run("bless -e cat --all").exits(0).says("replaced cases/1.out");
    assert_eq!([project.read("cases/1.out"), project.read("cases/3.out")], ["new\n", "same\r\n"]);
}

#[test]
fn a_replaced_answer_is_kept() {
    let project = wrong_missing_and_right_answers();
    project.run("bless -e cat --all").exits(0);
    assert_eq!(project.shell("cat .caserun/replaced/*/cases/1.out").stdout, "old\n");
}

fn with_an_executable_a_out() -> TestProject {
    let project = TestProject::with_case("x", "old");
    project.write("cases/a.in", "x").shell("cp /bin/cat cases/a.out");
    project
}

#[test]
fn a_failed_run_is_never_blessed() {
    let project = with_an_executable_a_out();
    project.script("crash", "echo partial; exit 1");
    project.run("bless --all -e ./crash").exits(1);
    project.run("bless --all -e 'sleep 9' -t 10ms").exits(1);
    assert!(project.read("cases/1.out") == "old" && !project.path("cases/a.ans").exists());
}

#[test]
fn an_interactive_case_is_never_blessed() {
    let project = with_an_executable_a_out();
    project.run("bless --all -e cat --interactor false").exits(1).says("interactive");
    assert!(project.read("cases/1.out") == "old" && !project.path("cases/a.ans").exists());
}

#[test]
fn an_executable_named_like_an_answer_is_never_replaced() {
    let project = with_an_executable_a_out();
    project
        .shell("caserun bless --all -e cat && cmp cases/a.out /bin/cat && caserun -e cat")
        .exits(0);
}

#[test]
fn a_kill_at_any_moment_leaves_each_answer_old_or_new_with_its_mode() {
    let (project, new) = (TestProject::new(), "new\n".repeat(50_000));
    let names: Vec<_> = (0..30).map(|number| format!("cases/{number}")).collect();
    for round in 0..8 {
        for name in &names {
            project.case(name, &new, "old\n").chmod(&format!("{name}.out"), 0o640);
        }
        let running = project.start("bless --all -e cat");
        wait_until(|| project.read(&format!("cases/{}.out", round * 3)) != "old\n");
        running.signal("KILL");
        for answer in names.iter().map(|name| format!("{name}.out")) {
            assert!([&*new, "old\n"].contains(&&*project.read(&answer)));
            assert_eq!(
                project.path(answer).metadata().unwrap().permissions().mode() & 0o777,
                0o640
            );
        }
    }
}

#[test]
fn a_linked_answer_never_carries_a_change_to_another_case_file() {
    let project = TestProject::with_case("1", "7");
    project
        .write("cases/2.in", "2")
        .write("cases/3.in", "1")
        .shell("cd cases; ln -s 1.out 2.out; ln -s 3.in 3.out");
    project.shell("caserun bless --all -e 'tr 1 7' && caserun -e 'tr 1 7'").exits(0);
    assert_eq!([project.read("cases/1.out"), project.read("cases/3.in")], ["7", "1"]);
}

#[test]
fn a_checker_that_rejects_everything_blesses_nothing() {
    let project = TestProject::with_case("new", "old");
    project.run("bless --all -e cat --checker false").exits(1);
    assert_eq!(project.read("cases/1.out"), "old");
}

#[test]
fn answers_that_share_a_file_each_end_up_right() {
    let elsewhere = "echo 2 >../answer; ln -s ../answer 1.out; ln -s ../answer 2.out";
    for links in [elsewhere, "echo 2 >1.out; ln -s 1.out 2.out"] {
        for selection in ["", "cases/1.in"] {
            let project = TestProject::new();
            project
                .write("cases/1.in", "1")
                .write("cases/2.in", "2")
                .shell(&format!("cd cases; {links}"));
            project.run(&format!("bless {selection} -e cat --all")).exits(0);
            project.run("-e cat").exits(0);
        }
    }
}

#[test]
fn an_answer_that_holds_the_project_s_path_is_a_warning() {
    let project = TestProject::new();
    project.write("t/a.in", "").write("t/b.in", "");
    project.run("bless t/a.in -e pwd").exits(0).says("is in t/a.out, which no other checkout");
    project.run("bless t/b.in -e 'echo {case.path}'").exits(0).omits("warning");
}
