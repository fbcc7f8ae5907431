//! `--balance`, and shards of a comparison.

use serde_json::json;

use crate::test_project::*;

/// Six cases, with a summary in which they took these many seconds.
fn timed(seconds: [u64; 6]) -> TestProject {
    let project = TestProject::new();
    (1..=6).for_each(|number| _ = project.case(&format!("t/{number}"), "", ""));
    project.run("t -e cat").exits(0);
    let mut summary = project.summary();
    for (place, time) in seconds.into_iter().enumerate() {
        summary["cases"][place]["wall_ns"] = json!(time * 1_000_000_000);
    }
    project.write("times.json", summary.to_string());
    project
}

fn shard(project: &TestProject, index: usize, flags: &str) -> String {
    project.run(&format!("t -e cat --shard {index}/2 --json {index}.json {flags}")).exits(0);
    project.column("id").join(" ")
}

#[test]
fn shards_take_equal_time_and_merge_in_order() {
    let project = timed([9, 1, 5, 1, 2, 1]);
    assert_eq!(shard(&project, 1, "--balance times.json"), "t/1.in t/6.in");
    assert_eq!(shard(&project, 2, "--balance times.json"), "t/2.in t/3.in t/4.in t/5.in");
    project.run("report 1.json 2.json --json all.json").exits(0);
    assert_eq!(project.json("all.json")["cases"][3]["id"], "t/4.in");
}

#[test]
fn a_new_case_is_dealt_too() {
    let project = timed([60, 1, 1, 1, 1, 1]);
    project.case("t/7", "", "");
    assert_eq!(shard(&project, 1, "--balance times.json"), "t/1.in");
    assert!(shard(&project, 2, "--balance times.json").ends_with("t/7.in"));
}

#[test]
fn shards_that_were_dealt_differently_do_not_merge() {
    let project = timed([9, 1, 5, 1, 2, 1]);
    shard(&project, 1, "--balance times.json");
    shard(&project, 2, "");
    project.run("report 1.json 2.json").exits(2).says("not shards of one run");
}

#[test]
fn the_timings_must_be_of_a_whole_run_and_are_not_overwritten() {
    let project = timed([1; 6]);
    shard(&project, 1, "");
    project.run("t -e cat --shard 2/2 --balance 1.json").exits(2).says("is one shard's");
    project
        .case("u/1", "", "")
        .run("u -e cat --shard 1/2 --balance times.json")
        .exits(0)
        .says("none of these cases");
    project.run("t -e cat --balance times.json").exits(2).says("needs --shard");
    project
        .run("t -e cat --shard 1/2 --balance times.json --json times.json")
        .exits(2)
        .says("would overwrite");
}

#[test]
fn verify_balances_its_solutions() {
    let project = TestProject::new();
    for (name, pause) in [("a", "0.3"), ("b", "0"), ("c", "0")] {
        project.write(format!("q/submissions/accepted/{name}.sh"), format!("sleep {pause}; cat"));
    }
    project
        .case("q/data/secret/1", "1\n", "1\n")
        .shell("mv q/data/secret/1.out q/data/secret/1.ans")
        .exits(0);
    project.write("q/problem.yaml", "name: Q\n").run("verify q -t 5 --json all.json");
    project.run("verify q -t 5 --shard 1/2 --balance all.json");
    assert_eq!(project.column("engine"), ["q/submissions/accepted/a.sh"]);
}

#[test]
fn merged_shards_give_the_verdict_on_scores_that_one_run_does() {
    let project = TestProject::new();
    (1..=12).for_each(|seed| _ = project.write(format!("t/{seed}.in"), format!("{seed}\n")));
    project.write("s.sh", "read n; echo Score = $((n * n + $1)) >&2");
    let bench = r"bench t -e 'sh s.sh 900' --base 'sh s.sh 1000' --maximize 'Score = (\d+)' --measure score";
    project.run(&format!("{bench} --json whole.json")).exits(3);
    (1..=3).for_each(|index| {
        _ = project
            .run(&format!("{bench} --shard {index}/3 --balance whole.json --json {index}.json"))
    });
    project.run("report 1.json 2.json 3.json --json merged.json").exits(3).says("12 worse");
    assert_eq!(project.json("merged.json")["bench"], project.json("whole.json")["bench"]);
}

/// Under `.ci/wine-tests`, the two shards run on different systems.
#[test]
fn shards_of_two_binaries_merge_into_one_report() {
    let project = TestProject::new();
    for number in 1..=6 {
        project.case(
            &format!("cases/깊은/{number}"),
            "1\n",
            if number < 6 { "1\n" } else { "2\n" },
        );
    }
    project.write("known.txt", "WA cases/깊은/6.in\n");
    let flags = "-e cat --known-failures known.txt";
    project.run(&format!("{flags} --shard 1/2 --json 1.json")).exits(0);
    project.shell(&format!("'{CASERUN}' {flags} --shard 2/2 --json 2.json")).exits(0);
    for caserun in ["caserun", CASERUN] {
        project
            .shell(&format!("'{caserun}' report 1.json 2.json --strict"))
            .exits(0)
            .says("5 passed, 1 known failure");
    }
}
