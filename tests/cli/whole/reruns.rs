//! A printed rerun command gives the same verdict, and a run's record is true wherever it is read.

use crate::test_project::*;

#[test]
fn any_file_name_can_be_rerun() {
    for stem in
        ["it's here/카드 1", "-dash", "new\nline", r"back\x41slash", "$(touch x)", "##[error]"]
    {
        let project = TestProject::new();
        let ran =
            project.case(stem, "a", "b").run(". -e 'tr a c' -t 2.5 --output-limit 1500B").exits(1);
        assert_eq!(project.rerun(ran), ["WA"], "{stem}");
    }
}

#[test]
fn a_rerun_runs_its_case_whatever_the_config_selects() {
    for (selection, flags) in
        [("shard = '2/2'", ""), ("filter = '1'", "--filter 2"), ("failed = true", "--no-failed")]
    {
        let project = TestProject::with_case("a", "b");
        project
            .case("cases/2", "a", "b")
            .write("caserun.toml", format!("engine = 'cat'\n{selection}"));
        let ran = project.run(flags).exits(1);
        project.shell("rm .caserun/history.json");
        assert_eq!(project.rerun(ran), ["WA"], "{selection}");
    }
}

#[test]
fn a_missing_answer_is_still_missing_in_its_rerun() {
    let project = TestProject::new();
    let ran = project.write("p/a/1.in", "").case("p/b/1", "", "").run("p -e cat --checker true");
    assert_eq!(project.column("verdict"), ["MISSING", "AC"]);
    assert_eq!(project.rerun(ran), ["MISSING"]);
}

#[test]
fn each_failure_of_a_merge_keeps_its_own_flags() {
    let project = TestProject::new();
    project.case("a/1", "x", "y").case("b/1", "x", "y");
    project.shell("caserun a -e cat --json a.json; caserun b -e 'tr x y' --json b.json");
    assert_eq!(project.rerun(project.run("report a.json b.json")), ["WA"]);
}

#[test]
fn a_shrunk_input_keeps_its_suite_and_its_auto_source() {
    for (config, flags) in [("[[suite]]\nmatch = 'geo'\nengine = 'tr 2 9'", ""), ("", "-e auto")] {
        let project = TestProject::new();
        project
            .write("cases/geo/1.in", "3\n1 2 3\n")
            .write("cases/geo/sol.sh", "tr 2 9")
            .write("caserun.toml", config);
        let ran = project.run(&format!("shrink cases/geo/1.in --reference cat {flags}")).exits(1);
        assert_eq!(project.rerun(ran), ["WA"], "{flags}");
    }
}

#[test]
fn another_engines_pass_does_not_clear_a_failure() {
    let project = TestProject::with_case("a", "b");
    project.case("cases/2", "c", "c").shell("caserun -e cat; caserun -e 'tr ac bx'");
    for (engine, failed) in [("cat", "cases/1.in"), ("'tr ac bx'", "cases/2.in")] {
        project.run(&format!("-e {engine} --failed")).exits(1);
        assert_eq!(project.column("id"), [failed]);
    }
}

#[test]
fn shards_merge_wherever_each_was_checked_out() {
    let project = TestProject::new();
    for shard in [1, 2] {
        project.case(&format!("m{shard}/cases/1"), "a", "a").case(
            &format!("m{shard}/cases/2"),
            "a",
            "a",
        );
        project
            .write(format!("m{shard}/caserun.toml"), "checker = 'true'")
            .write(format!("m{shard}/a.sh"), "cat");
        let flags = "--config \"$PWD/caserun.toml\" -e \"$PWD/a.sh\"";
        project
            .shell(&format!(
                "cd m{shard}; caserun {flags} --shard {shard}/2 --json ../{shard}.json"
            ))
            .exits(0);
    }
    project.run("report 1.json 2.json").exits(0);
}

#[test]
fn a_case_that_was_not_selected_is_not_gone() {
    let project = TestProject::with_case("a", "a");
    project.case("cases/2", "a", "a").case("cases/3", "a", "a").run("-e cat --json old.json");
    project.shell("rm cases/3.*");
    for selection in ["--filter 1", "cases/1.in", "--shard 1/2"] {
        project.run(&format!("-e cat {selection} --baseline old.json")).exits(0);
        assert_eq!(project.summary()["baseline"]["gone"], serde_json::json!(["cases/3.in"]));
    }
}

#[test]
fn a_merged_annotation_points_into_the_folder_where_its_run_was_made() {
    let project = TestProject::new();
    project.case("p/cases/1", "a", "b").case("q/cases/2", "a", "b");
    let runs = "for folder in p q; do (cd $folder; caserun -e cat --json ../$folder.json >/dev/null); done";
    let script = format!(
        "export GITHUB_WORKSPACE=$PWD; {runs}; GITHUB_ACTIONS=true caserun report p.json q.json"
    );
    project
        .shell(&script)
        .exits(1)
        .says("::error file=p/cases/1.in,")
        .says("::error file=q/cases/2.in,");
}

#[test]
fn junit_has_only_the_attributes_that_the_jenkins_schema_allows() {
    let project = TestProject::with_case("a", "b");
    project.run("-e cat --junit j.xml").exits(1);
    let xml = project.read("j.xml");
    let attributes = |element: &str| -> Vec<(String, String)> {
        let tag = xml.split(&format!("<{element} ")).nth(1).unwrap().split('>').next().unwrap();
        let parts: Vec<&str> = tag.split('"').collect();
        parts
            .chunks_exact(2)
            .map(|pair| (pair[0].trim().replace('=', ""), pair[1].into()))
            .collect()
    };
    let names = |element| Vec::from_iter(attributes(element).into_iter().map(|(name, _)| name));
    assert_eq!(names("testsuites"), ["name", "tests", "failures", "errors", "time"]);
    assert_eq!(names("testcase"), ["classname", "name", "time"]);
    let (_, time) = attributes("testsuite").pop().unwrap();
    assert_eq!(time.split_once('.').unwrap().1.len(), 3);
}
