//! Small, valid forms of one problem: print twice the number that you read.

use crate::test_project::*;

pub const RIGHT: &str = "read n; echo $((2 * n))";
pub const WRONG_AT_3: &str = "read n; echo $((n == 3 ? 0 : 2 * n))";
pub const NEW_FORMAT: &str = "problem_format_version: 2025-09\n";

/// The package `p`, whose answers are twice the inputs.
pub fn icpc(problem: &str, cases: &[&str]) -> TestProject {
    let project = TestProject::new();
    project.write("p/problem.yaml", problem).write("p/submissions/accepted/right.sh", RIGHT);
    project.write(
        "p/input_validators/small.sh",
        "read n; ! read more && [ $n -le ${1:-9} ] && exit 42",
    );
    for (index, name) in cases.iter().enumerate() {
        project.write(format!("p/data/{name}.in"), format!("{}\n", index + 1));
        project.write(format!("p/data/{name}.ans"), format!("{}\n", 2 * index + 2));
    }
    project
}

pub fn three_cases(problem: &str) -> TestProject {
    icpc(problem, &["sample/1", "secret/2", "secret/3"])
}

pub const POLYGON: &str = r#"<?xml version="1.0"?>
<problem>
  <judging input-file="" output-file="">
    <testset name="tests">
      <time-limit>500</time-limit><memory-limit>268435456</memory-limit><test-count>3</test-count>
      <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests><test group="1" points="30"/><test group="2" points="30"/><test group="2" points="40"/></tests>
      <groups>
        <group name="1" points-policy="complete-group"/>
        <group name="2" points-policy="each-test"><dependencies><dependency group="1"/></dependencies></group>
      </groups>
    </testset>
  </judging>
  <assets>
    <checker><source path="files/check.sh"/></checker>
    <validators><validator><source path="files/val.sh"/></validator></validators>
    <solutions>
      <solution tag="main"><source path="solutions/right.sh"/></solution>
      <solution tag="wrong-answer"><source path="solutions/wrong.sh"/></solution>
    </solutions>
  </assets>
</problem>"#;

pub fn polygon() -> TestProject {
    let project = TestProject::new();
    project.write("p/problem.xml", POLYGON).write("p/files/check.sh", "cmp -s \"$2\" \"$3\"");
    project.write("p/files/val.sh", "[[ $(cat) = [1-9] ]] && [ $3 = --group ]");
    project.write("p/solutions/right.sh", RIGHT).write("p/solutions/wrong.sh", WRONG_AT_3);
    project
        .write("p/files/tests/checker-tests/01", "")
        .write("p/files/tests/checker-tests/01.a", "x");
    for number in 1..=3 {
        project.write(format!("p/tests/0{number}"), format!("{number}\r\n"));
        project.write(format!("p/tests/0{number}.a"), format!("{}\r\n", 2 * number));
    }
    project
}

/// The cases `t/1` and `t/2`, and the solution `right.sh`.
pub fn plain_folder() -> TestProject {
    let project = TestProject::new();
    project.case("t/1", "1\n", "2\n").case("t/2", "3\n", "6\n").write("right.sh", RIGHT);
    project
}

/// The package `p` in the newest format, with a time limit.
pub fn new_package() -> TestProject {
    three_cases(&format!("{NEW_FORMAT}limits:\n  time_limit: 1\n"))
}

/// The package `p`, after this change to its `problem.xml`.
pub fn polygon_with(old: &str, new: &str) -> TestProject {
    assert!(POLYGON.contains(old));
    let project = polygon();
    project.write("p/problem.xml", POLYGON.replace(old, new));
    project
}

/// The legacy scoring package `p`, with the input 2 in the group `g1` and 3 and 4 in `g2`.
pub fn subtasks() -> TestProject {
    let project = icpc("type: scoring", &["sample/1", "secret/g1/2", "secret/g2/3", "secret/g2/4"]);
    let group = |points| {
        format!("on_reject: break\ngrader_flags: min\naccept_score: {points}\nrange: 0 {points}")
    };
    project
        .write("p/.timelimit", "1")
        .write(
            "p/data/testdata.yaml",
            "on_reject: continue\nrange: 0 100\ngrader_flags: ignore_sample",
        )
        .write("p/data/secret/testdata.yaml", "grader_flags: first_error accept_if_any_accepted")
        .write("p/data/secret/g1/testdata.yaml", group(30))
        .write("p/data/secret/g2/testdata.yaml", group(70));
    project
}

/// Those of the last run's solutions.
pub fn scores(project: &TestProject) -> Vec<f64> {
    let summary = project.summary();
    summary["solutions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|solution| solution["score"].as_f64().unwrap())
        .collect()
}

#[track_caller]
pub fn assert_fault(project: &TestProject, words: &str) {
    project.run("verify p").exits(1).says(words);
}

#[track_caller]
pub fn assert_warning(project: &TestProject, words: &str) {
    project.run("verify p").exits(0).says(words);
    project.run("verify p --strict").exits(1);
}
