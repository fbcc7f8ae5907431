//! The config file.

use crate::test_project::*;

#[test]
fn a_mistake_names_its_place_and_the_way_out() {
    let mistakes = [
        (
            "# limits\ntime_limt = 2",
            "config.toml:2:1: unknown key `time_limt`; did you mean `time-limit`?",
        ),
        (
            "[[suite]]\nmatch = 'a'\ntolerence = 1",
            "config.toml:3:1: unknown key `tolerence`; did you mean `tolerance`?",
        ),
        ("[engines.a]\ncomand = 'x'", "did you mean `command`?"),
        ("[[suite]]\nmatch = 'a'\njobs = 1", "it belongs at the top"),
        ("time-limit = 'soon'", "config.toml:1:14: `soon` is not a time"),
        ("[[suite]]\nmatch = '['", "config.toml:2:9: `[` is not a glob"),
        ("[engines.a]\nbuild = 'x'", "needs either `command` or `source`"),
        ("cases = ", "config.toml:1:"),
    ];
    for (text, message) in mistakes {
        TestProject::with_case("", "")
            .write("config.toml", text)
            .run("-e cat")
            .exits(2)
            .says(message);
    }
}

#[test]
fn another_tools_config_is_ignored_unless_it_is_named() {
    let project = TestProject::with_case("", "");
    project
        .write("config.toml", "title = 'Blog'\ntheme = 'dark'\n[params]\nx = 1")
        .run("-e cat")
        .exits(0)
        .says("another tool");
    project.run("-e cat --config config.toml").exits(2);
}

#[test]
fn the_most_specific_layer_sets_an_option() {
    let project = TestProject::new();
    project.case("cases/a/1", "1.01", "1.0").case("cases/b/1", "1.01", "1.0");
    project.write(
        "caserun.toml",
        "engine = 'cat'\ntolerance = 1e-6\n[[suite]]\nmatch = 'cases/b/**'\ntolerance = 0.1",
    );
    for (flags, verdicts) in
        [("", ["WA", "AC"]), ("--tolerance 0.5", ["AC", "AC"]), ("--compare lines", ["WA", "WA"])]
    {
        project.run(flags);
        assert_eq!(project.column("verdict"), verdicts, "{flags}");
    }
}

fn with_a_config_in_a_subfolder() -> TestProject {
    let project = TestProject::new();
    project
        .case("p/data/mine/1", "a", "b")
        .case("p/data/mine/2", "a", "b")
        .write("p/template", "tr a b");
    let engine = "[engines.mine]\nbuild = \"sh -c 'cp template sol.sh; echo x >>builds'\"\ncommand = ['sh', 'sol.sh']";
    project.write("p/c.toml", format!("cases = 'data'\njunit = 'j.xml'\n{engine}"));
    project
}

#[test]
fn the_engine_that_a_folder_names_is_built_once() {
    let project = with_a_config_in_a_subfolder();
    project.run("--config p/c.toml").exits(0);
    assert_eq!(project.read("p/builds"), "x\n");
}

#[test]
fn paths_start_from_the_config_file() {
    let project = with_a_config_in_a_subfolder();
    project.run("--config p/c.toml").exits(0);
    assert!(project.read("p/j.xml").contains("p/data/mine/1.in"));
}

#[test]
fn a_comparison_replaces_a_checker_from_a_lower_layer() {
    let project = TestProject::new();
    project.case("cases/a/1", "1.01", "1.0").case("cases/b/1", "1.01", "1.0").write(
        "caserun.toml",
        "engine = 'cat'\nchecker = 'true'\n[[suite]]\nmatch = 'b'\ncompare = 'lines'",
    );
    for (flags, verdicts) in [
        ("", ["AC", "WA"]),
        ("--ignore-case", ["AC", "WA"]),
        ("--compare tokens", ["WA", "WA"]),
        ("--abs-tolerance 1e-6", ["WA", "WA"]),
        ("--checker true", ["AC", "AC"]),
    ] {
        project.run(flags).omits("note:");
        assert_eq!(project.column("verdict"), verdicts, "{flags}");
    }
}

#[test]
fn an_option_that_does_nothing_is_pointed_out() {
    let project = TestProject::with_case("", "");
    project.run("-e cat --checker-args -x").exits(0).says("there is no checker");
    project
        .run("-e cat --checker true --tolerance 0.1")
        .exits(0)
        .says("in place of the comparison");
}

fn with_a_misspelt_suite() -> TestProject {
    let project = TestProject::with_case("", "");
    project.write("caserun.toml", "[[suite]]\nmatch = 'geomtry'\n[[suite]]\nmatch = 'geometry'");
    project.case("cases/geometry/1", "", "");
    project
}

#[test]
fn a_suite_that_gets_no_case_is_a_warning() {
    let project = with_a_misspelt_suite();
    project
        .run("-e cat --strict --filter cases/1.in")
        .exits(1)
        .tells("idle-setting", "caserun.toml:2")
        .omits("`geometry`");
}

#[test]
fn an_empty_suite_is_not_pointed_out_when_single_files_are_named() {
    let project = with_a_misspelt_suite();
    project.run("cases/1.in -e cat").exits(0).omits("gets no case");
}

#[test]
fn a_leading_dot_anchors_a_suite_or_a_filter_to_one_folder() {
    let project = TestProject::new();
    project.case("geo/1", "a", "a").case("other/geo/1", "a", "a");
    project.write("caserun.toml", "engine = 'cat'\n[[suite]]\nmatch = './geo'\nengine = 'false'");
    assert_eq!(project.verdicts("."), ["RE", "AC"]);
    assert_eq!(project.verdicts(". --filter ./geo"), ["RE"]);
}

#[test]
fn a_flag_turns_off_a_switch_that_the_config_turned_on() {
    let project = TestProject::with_case("yes", "YES");
    project.write("caserun.toml", "engine = 'cat'\nignore-case = true");
    project.run("").exits(0);
    project.run("--no-ignore-case").exits(1).says("rerun: caserun cases/1.in --no-ignore-case");
    project.run("--no-ignore-case --ignore-case").exits(0);
}

#[test]
fn flags_may_come_before_the_commands_name() {
    let project = TestProject::with_case("1", "1");
    project.write("other.toml", "engine = 'cat'");
    project.run("--color never --config other.toml list").exits(0).says("cases/1.out\tcat");
    project.run("-q -e cat run").exits(0).omits("AC");
}
