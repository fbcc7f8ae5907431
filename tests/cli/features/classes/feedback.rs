//! `--feedback` and `--gradescope`: all that a student needs, and nothing that is not theirs to see.

use serde_json::json;

use crate::features::classes::class::course;
use crate::test_project::*;

/// It tries every way to carry its input out.
const LEAKER: &str = "read a b; echo $a; echo $a $b >&2; exit $((b == 1110 ? 77 : 0))";

#[test]
fn a_students_file_has_the_score_and_the_visible_failures() {
    let course = course();
    course.write(
        "class/Ann Lee_41_assignsubmission_file/a.sh",
        "read a b; echo $((a < 20 ? a + b : 7))",
    );
    course.write("class/Bo_42_assignsubmission_file/a.rar", "");
    course.run("--submissions class --no-sandbox --feedback out").exits(1);
    course.assert_screen("feedback", "cat 'out/Ann Lee_41.txt' out/Bo_42.txt");
    course.assert_screen("class", "caserun --submissions class --no-sandbox");
}

#[test]
fn nothing_of_a_hidden_case_or_of_a_classmate_is_in_any_file_for_students() {
    let course = course();
    course
        .write("class/leaker.sh", LEAKER)
        .write("class/neighbour.c", "int main() { return oops; }");
    course.script("check", "echo wanted $(cat \"$3\") >&2; exit 1");
    for flags in ["", "--checker ./check", "-v"] {
        course.run(&format!("--submissions class --no-sandbox --feedback out {flags}")).exits(1);
        course
            .run(&format!("-e class/leaker.sh --gradescope results.json {flags}"))
            .exits(1)
            .says("7001");
        for file in ["out/leaker.sh.txt", "results.json"] {
            let text = course.read(file);
            assert!(text.contains("20 22") && text.contains("hidden case 2 (secret)"), "{text}");
            for secret in ["700", "111", "77", "negative", "neighbour", "oops", ".caserun"] {
                assert!(!text.contains(secret), "{secret} in {text}");
            }
        }
    }
    let text = course.read("out/neighbour.c.txt");
    assert!(text.contains("│ neighbour.c:1:") && text.contains("oops"), "{text}");
}

#[test]
fn feedback_shows_the_start_of_a_long_input_and_can_be_written_later() {
    let course = TestProject::with_case("first line\n".to_owned() + &"x\n".repeat(100), "");
    course.run("-e cat -e 'head -n 1'").exits(1);
    course.run("report .caserun/summary.json --feedback out").exits(1);
    let text = course.read("out/head -n 1.txt");
    assert!(
        text.contains("input:\n    │ first line") && text.contains("and 71 lines more"),
        "{text}"
    );
}

#[test]
fn feedback_replaces_no_file_of_a_case_and_no_other_students() {
    let course = TestProject::new();
    course.write("tests/input1.txt", "").write("tests/output1.txt", "");
    course.write("class/a:b.sh", "").write("class/A?b.sh", "");
    course
        .run("--submissions class --no-sandbox --feedback tests")
        .exits(2)
        .says("could overwrite tests/");
    course.run("--submissions class --no-sandbox --feedback out").exits(0);
    assert_eq!(course.path("out").read_dir().unwrap().count(), 2);
}

#[test]
fn gradescopes_file_has_the_score_a_test_for_each_suite_and_one_for_each_case() {
    let course = course();
    course
        .write("a.sh", "read a b; echo $((a < 0 ? 0 : a + b))")
        .run("-e a.sh --gradescope r.json")
        .exits(1);
    let results = course.json("r.json");
    assert_eq!(
        (&results["score"], &results["stdout_visibility"]),
        (&json!(70.0), &json!("hidden"))
    );
    assert_eq!(results["tests"][1], json!({ "name": "secret", "score": 30.0, "max_score": 60.0 }));
    let name = "hidden case 2 (secret)";
    assert_eq!(
        results["tests"][5],
        json!({ "name": name, "status": "failed", "output": format!("{name}: wrong answer\n") })
    );
    course.write("caserun.toml", "").run("-e a.sh --gradescope r.json").exits(1);
    assert_eq!(course.json("r.json")["score"], 3.0);
    course.run("-e a.sh --gradescope r.json --checker 'sh -c \"exit 3\"'").exits(2);
    assert!(course.json("r.json").get("score").is_none());
    course.run("-e a.sh -e cat --gradescope r.json").exits(2).says("is for one engine");
}

#[test]
fn a_case_is_hidden_by_any_suite_that_matches_it_and_by_its_package() {
    let course = TestProject::new();
    course.case("p/data/sample/1", "open\n", "").case("p/data/secret/1", "shut\n", "");
    course.shell("for group in p/data/*; do mv $group/1.out $group/1.ans; done");
    let suites = "[[suite]]\nmatch = 'data'\n[[suite]]\nmatch = 'secret'\nhidden = true";
    for (file, text) in [("caserun.toml", suites), ("p/problem.yaml", "name: P")] {
        course
            .write("caserun.toml", "")
            .write(file, text)
            .run("p -e cat --no-sandbox --feedback out")
            .exits(1);
        let text = course.read("out/cat.txt");
        assert!(text.contains("│ open") && !text.contains("shut"), "{text}");
    }
}

#[test]
fn no_hidden_case_runs_beside_a_visible_one_in_the_sandbox() {
    if lacks_landlock() {
        return;
    }
    let course = course();
    course.write(
        "caserun.toml",
        "[[suite]]\nmatch = 'open'\nhidden = true\n[[suite]]\nmatch = 'secret'",
    );
    course
        .script("check", "echo \"$1\" >>order")
        .run("-e cat --sandbox --checker ./check -j 1")
        .exits(0);
    let is_hidden =
        Vec::from_iter(course.read("order").lines().map(|input| input.contains("/open/")));
    assert_eq!(is_hidden, [false, false, true, true]);
}

#[test]
fn gradescope_gets_no_score_from_a_part_of_the_cases() {
    let course = course();
    course.write("caserun.toml", "").run("-e cat --filter open --gradescope r.json").exits(1);
    assert!(!course.read("r.json").contains("score\""));
}

#[test]
fn bench_leaves_the_configured_feedback_alone() {
    let project = TestProject::with_case("x\n", "x\n");
    project.write("caserun.toml", "feedback = 'out'");
    project.run("bench -e cat").exits(0);
    assert!(!project.path("out").exists());
}

#[test]
fn gradescope_can_hold_back_all_that_tells_of_a_hidden_case() {
    let course = course();
    course.write("class/leaker.sh", LEAKER);
    course
        .run("-e class/leaker.sh --gradescope results.json --gradescope-hidden after-published")
        .exits(1);
    let results = course.json("results.json");
    for test in results["tests"].as_array().unwrap() {
        let is_open = test["name"].as_str().unwrap().ends_with(".in");
        assert_eq!(
            test["visibility"],
            if is_open { json!(null) } else { json!("after_published") },
            "{test}"
        );
    }
    let heading = results["output"].as_str().unwrap();
    assert!(
        results["score"].is_number() && !heading.contains("Score") && !heading.contains("Passed")
    );
}
