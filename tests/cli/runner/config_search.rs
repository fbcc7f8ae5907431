//! Which config is read.

use crate::test_project::*;

/// The project `hw`, whose checker rejects everything.
fn strict_project() -> TestProject {
    let project = TestProject::new();
    project.case("hw/tests/1", "1\n", "1\n").write("hw/no.sh", "exit 1").write("hw/a.sh", "cat");
    project.write("hw/caserun.toml", "checker = 'no.sh'");
    project
}

#[test]
fn the_config_is_found_above_the_current_folder_or_above_the_cases() {
    let project = strict_project();
    project.shell("cd hw; caserun -e cat").exits(1).omits("the config is");
    project
        .shell("cd hw/tests; caserun . -e cat")
        .exits(1)
        .says("note: the config is ../caserun.toml");
    project.shell("cd hw/tests; caserun -e cat").exits(1).says("the checker rejected");
    project.shell("ln -s hw/tests link");
    for arguments in ["hw/tests -e cat", "hw/tests/1.in -e cat", "hw/a.sh hw/tests", "link -e cat"]
    {
        let ran = project.run(arguments).exits(1).says("note: the config is hw/caserun.toml");
        assert_eq!(project.rerun(ran), ["WA"]);
    }
}

#[test]
fn the_config_is_found_beside_a_sources_own_cases() {
    let project = strict_project();
    project
        .case("hw/a1", "1\n", "1\n")
        .run("hw/a.sh")
        .exits(1)
        .says("hw/a1.in: the checker rejected");
}

#[test]
fn the_search_stops_at_a_repository_and_at_the_home_folder() {
    let project = strict_project();
    project.shell("cd hw/tests; HOME=$PWD caserun . -e cat").exits(0);
    project.shell("cd hw/tests; mkdir .git; caserun . -e cat").exits(0);
    project.run("hw/tests -e cat").exits(0);
}

#[test]
fn another_owners_config_is_not_taken() {
    let project = strict_project();
    if project.shell("chown 12345 hw/caserun.toml").code != Some(0) {
        return skip("only root can give a file away");
    }
    project.shell("cd hw/tests; caserun . -e cat").exits(0).says("since another user owns it");
    project.shell("cd hw; caserun -e cat").exits(1);
}

#[test]
fn another_tools_config_above_is_passed_over() {
    let project = strict_project();
    project
        .write("hw/tests/config.toml", "theme = 'dark'")
        .run("hw/tests -e cat")
        .exits(1)
        .says("the checker rejected");
}

#[test]
fn cases_of_two_configs_are_not_run_together() {
    let project = strict_project();
    project.shell("cp -R hw other");
    project.run("hw/tests other/tests -e cat").exits(2).says("run them apart");
    project.run(". -e cat").exits(1).tells("unread-config", "hw/caserun.toml");
}

#[test]
fn a_config_that_problems_share_leaves_each_its_own_cases() {
    let project = TestProject::new();
    project.write("caserun.toml", "tolerance = 0.1").case("tests/1", "", "other");
    project.case("round/a1", "1.01", "1.0").write("round/a.sh", "cat");
    project.shell("cd round; caserun a.sh").exits(0).says("a1.in");
}

#[test]
fn a_configs_command_runs_in_the_same_folder_from_anywhere() {
    let project = TestProject::new();
    project.write("caserun.toml", "input = '*.src'\nengine = 'echo {case.path}'");
    project.write("tests/a.src", "").write("tests/a.out", "tests/a.src\n");
    project.shell("caserun && cd tests && caserun && caserun a.src").exits(0);
}

#[test]
fn init_starts_a_project_of_its_own_below_another() {
    let project = strict_project();
    project
        .shell("mkdir hw/new; cd hw/new; caserun init && caserun")
        .exits(0)
        .says("created caserun.toml");
}
