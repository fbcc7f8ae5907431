//! `--retries` and `--repeat`

use crate::test_project::*;

/// Its one case is wrong in the runs of these numbers.
fn wrong_in(runs: &str) -> TestProject {
    let project = TestProject::with_case("", "right\n");
    project.write(
        "tool.sh",
        format!(
            "echo >> runs; case $(($(wc -l < runs))) in {runs}) echo wrong;; *) echo right;; esac"
        ),
    );
    project.write("caserun.toml", "engine = 'sh tool.sh'");
    project
}

#[test]
fn a_case_that_passes_when_retried_is_flaky_in_every_report() {
    let project = wrong_in("1|2");
    let flags = "--retries 3 --strict --junit j.xml --markdown m.md --html p.html --csv c.csv";
    project
        .shell(&format!("GITHUB_ACTIONS=true caserun {flags}"))
        .exits(0)
        .says("1 passed (1 flaky)")
        .says("::warning file=cases/1.in");
    assert_eq!(project.summary()["cases"][0]["flaky"], true);
    assert_eq!(project.read("runs").len(), 3);
    assert_eq!(project.read("j.xml").matches("<flakyFailure ").count(), 2);
    assert!(!project.read("j.xml").contains("<failure"));
    for report in ["m.md", "p.html"] {
        assert!(project.read(report).contains("first got WA"), "{report}");
    }
    assert!(
        project.read("c.csv").contains(",flaky\r\n") && project.read("c.csv").ends_with(",1\r\n")
    );
    project.run("report .caserun/summary.json").exits(0).says("(1 flaky)");
}

#[test]
fn a_case_that_never_passes_fails() {
    let project = wrong_in("*");
    project.run("--retries 2 --junit j.xml").exits(1).says("it failed all 3 runs").omits("flaky");
    assert_eq!(project.read("j.xml").matches("<rerunFailure ").count(), 2);
}

#[test]
fn a_repeated_case_must_pass_every_time() {
    wrong_in("4").run("--repeat 3").exits(0);
    wrong_in("3").run("--repeat 3").exits(1).says("in run 3, after 2 passed: line 1");
    wrong_in("3").run("--repeat 3 --retries 1").exits(0).says("1 of 4 runs");
}

#[test]
fn a_flaky_case_may_be_a_known_failure() {
    for (runs, entry, code) in [
        ("1", "WA", 0),
        ("*", "WA", 0),
        ("0", "WA", 1),
        ("0", "WA?", 0),
        ("*", "WA?", 0),
        ("*", "RE?", 1),
    ] {
        let project = wrong_in(runs);
        project.write("known.txt", format!("{entry} cases/1.in\n"));
        project.run("--retries 1 --strict --known-failures known.txt").exits(code);
    }
    let project = wrong_in("0");
    project
        .write("known.txt", "WA? cases/1.in\n")
        .run("bless --known --known-failures known.txt")
        .exits(0);
    assert_eq!(project.read("known.txt"), "WA? cases/1.in\n");
}

#[test]
fn bless_keeps_the_answer_of_a_flaky_case() {
    let project = wrong_in("1");
    project.run("bless --all --retries 1").exits(0);
    assert_eq!(project.read("cases/1.out"), "right\n");
    let project = wrong_in("2");
    project.run("bless --all --repeat 3").exits(1).says("changes from run to run");
    assert_eq!(project.read("cases/1.out"), "right\n");
}
