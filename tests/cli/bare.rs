//! What a build with no feature does. These are the only tests of the binary that such a build runs.

use crate::test_project::*;

#[test]
fn a_wrong_output_is_shown_with_its_diff_and_in_every_report() {
    let project = TestProject::with_case("a < b\n", "a > b\n");
    let reports = "--json r.json --junit r.xml --markdown r.md --html r.html --csv r.csv";
    project.run(&format!("-e cat {reports}")).exits(1).says("- a > b").says("+ a < b");
    assert_eq!(project.json("r.json")["cases"][0]["verdict"], "WA");
    assert!(project.read("r.xml").contains("+ a &lt; b"));
    assert!(project.read("r.md").contains("+ a < b"));
    assert!(project.read("r.html").contains("<title>caserun: 0 passed, 1 failed"));
    assert!(project.read("r.csv").contains("cat,WA,"));
    project.run("report r.json").exits(1).says("- a > b");
}

#[test]
fn bless_writes_the_answer_that_a_run_then_accepts() {
    let project = TestProject::new();
    project.write("cases/1.in", "x\n");
    project.run("bless -e cat").exits(0);
    assert_eq!(project.read("cases/1.out"), "x\n");
    project.run("-e cat").exits(0);
}

#[test]
fn watch_runs_again_after_an_edit() {
    let project = TestProject::with_case("x\n", "x\n");
    let watching = project.start("-e cat --watch");
    let has_verdict = |verdict: &str| {
        let summary = std::fs::read_to_string(project.path(".caserun/summary.json"));
        summary.is_ok_and(|text| text.contains(&format!(r#""verdict":"{verdict}""#)))
    };
    wait_until(|| has_verdict("AC"));
    project.write("cases/1.out", "other\n");
    wait_until(|| has_verdict("WA"));
    assert_eq!(watching.signal("INT"), Some(130));
}

#[cfg(not(feature = "bench"))]
#[test]
fn a_summary_or_a_config_that_needs_an_absent_feature_is_refused() {
    let project = TestProject::with_case("x\n", "x\n");
    project
        .write("slow.json", r#"{"format":1,"bench":{"base":"old","change":"slower"},"cases":[]}"#);
    project.run("report slow.json").exits(2).says("`bench`");
    project.write("caserun.toml", "threshold = 1");
    project.run("-e cat").exits(2).says("`threshold`");
}

#[cfg(not(feature = "packages"))]
#[test]
fn a_package_is_refused_without_its_reader() {
    let project = TestProject::new();
    project.write("p/problem.yaml", "name: p\n");
    project.write("p/data/secret/1.in", "x\n");
    project.write("p/data/secret/1.ans", "x\n");
    project.run("p -e cat").exits(2).says("built without `packages`");
}

#[test]
fn a_summary_of_an_unknown_kind_of_run_is_refused() {
    let project = TestProject::with_case("x\n", "y\n");
    project.run("-e cat --json r.json").exits(1);
    let mut summary = project.json("r.json");
    summary["kind"] = "Single".into();
    project.write("r.json", summary.to_string());
    project.run("report r.json").exits(2).says("`Single`");
}
