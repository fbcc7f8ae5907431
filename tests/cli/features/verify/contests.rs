//! Working with `verify`: parts of a contest, its shards, its progress and its time limits.

use crate::problems::*;
use crate::test_project::*;

const WRONG: &str = "p/submissions/wrong_answer/three.sh";

fn with_wrong_solution() -> TestProject {
    let project = new_package();
    project.write(WRONG, WRONG_AT_3);
    project
}

/// Uses this much CPU time on the input 2, and is right.
fn burning(seconds: f64) -> String {
    format!(
        "import time\nn = int(input())\nwhile n == 2 and time.process_time() < {seconds}: pass\nprint(2 * n)"
    )
}

/// The summary's findings, without what depends on timing.
fn findings(summary: &serde_json::Value) -> Vec<String> {
    let fields = |list: &str, names: &[&str]| {
        let row = |item: &serde_json::Value| {
            String::from_iter(names.iter().map(|name| item[name].to_string()))
        };
        Vec::from_iter(summary[list].as_array().unwrap().iter().map(row))
    };
    let mut cases = fields("cases", &["id", "engine", "verdict"]);
    cases.sort();
    let solutions = fields("solutions", &["engine", "as_expected", "remark", "score"]);
    let packages =
        fields("packages", &["path", "faults", "error", "valid_inputs", "idle_cases", "split"]);
    [cases, solutions, packages].concat()
}

#[test]
fn each_package_is_shown_as_it_finishes() {
    let project = new_package();
    project.shell("cp -R p q").exits(0);
    let waits =
        format!("until [ -e '{}' ]; do sleep 0.1; done; exit 42", project.path("go").display());
    project.write("q/input_validators/waits.sh", waits);
    let _running = project.start("verify");
    wait_until(|| project.read("log").contains("verifying q, 2 of 2"));
    assert!(project.read("log").contains("ok    accepted/right.sh"));
    project.write("go", "");
    wait_until(|| project.read("log").contains("2 solutions as filed"));
    assert_eq!(project.read("log").matches("accepted/right.sh").count(), 2);
}

#[test]
fn a_filter_says_what_it_leaves_unknown() {
    let project = with_wrong_solution();
    let ran = project.run("verify p --filter sample --strict").exits(0).says("left out 2 cases");
    ran.says("three.sh may or may not be as filed").says("1 solution as filed, 1 skipped");
    let summary = project.summary();
    assert!(
        summary["partial"] == true && summary["packages"][0]["suggested_time_limit_ns"].is_null()
    );
    project.run("verify p --filter secret/3").exits(0).says("2 solutions as filed");
    project
        .write("p/submissions/accepted/three.sh", WRONG_AT_3)
        .run("verify p --filter 3")
        .exits(1);
    project.run("verify p --filter nothing").exits(4);
}

#[test]
fn a_filter_still_checks_the_groups_that_it_takes_whole() {
    let project = subtasks();
    project.write(
        "p/submissions/partially_accepted/a.sh",
        format!("# @EXPECTED_GRADES@ WA AC\n{WRONG_AT_3}"),
    );
    project.run("verify p --filter g1").exits(1).says("secret/g1 is AC, not WA");
    project.run("verify p --filter g2/4").exits(0).says("may or may not");
}

#[test]
fn a_filter_may_pick_packages_out_of_a_contest() {
    let project = new_package();
    project.shell("cp -R p q; caserun verify --filter q --strict").exits(0).omits("p · ");
    project.run("verify --filter q --filter r --strict").exits(1).tells("idle-setting", "--filter");
}

#[test]
fn only_the_solutions_that_are_named_are_verified() {
    let project = with_wrong_solution();
    project
        .write("p/submissions/accepted/broken.sh", "exit 1")
        .write("p/input_validators/no.sh", "exit 43");
    for path in [WRONG, "p/submissions/wrong_answer"] {
        project
            .run(&format!("verify {path} --strict"))
            .exits(0)
            .says("the data and 2 other solutions were not checked");
        assert_eq!(project.column("engine"), [WRONG; 3]);
    }
    project.run("verify p/submissions/accepted/broken.sh").exits(1);
    project.run(&format!("verify {WRONG} p")).exits(1).says("no.sh");
    project.write("p/mine.sh", RIGHT).run("verify p/mine.sh").tells("idle-part", "");
}

#[test]
fn a_solution_by_itself_gets_the_limit_that_the_others_set() {
    let project = three_cases("limits: {time_resolution: 3}");
    project
        .write(WRONG, WRONG_AT_3)
        .run(&format!("verify {WRONG}"))
        .exits(0)
        .says("the time limit of 3 s was derived");
    assert_eq!(project.column("engine"), [WRONG; 3]);
}

#[test]
fn a_configs_solutions_and_cases_may_be_chosen_too() {
    let project = plain_folder();
    let tables = "[[solution]]\nengine = 'right.sh'\n[[solution]]\nengine = 'wrong.sh'";
    project.write("wrong.sh", WRONG_AT_3).write("caserun.toml", format!("filter = '1'\n{tables}"));
    project.run("verify t").exits(1);
    project.run("verify t right.sh").exits(0).says("1 solution as filed");
    project.run("verify t --filter 1").exits(0).says("2 solutions as filed");
}

#[test]
fn merged_shards_find_what_one_run_does() {
    let project = subtasks();
    project.write(WRONG, WRONG_AT_3).write("p/submissions/wrong_answer/misfiled.sh", RIGHT);
    let others = "cp -R p derived; rm derived/.timelimit; cp -R p none; rm -r none/submissions/accepted none/submissions/*/mis*; \
                  cp none/submissions/wrong_answer/three.sh none/submissions/wrong_answer/too.sh; \
                  cp -R p invalid; echo 99 >invalid/data/sample/1.in";
    project.shell(others).exits(0);
    project.run("verify --json whole.json").exits(1).says("it has no accepted solution");
    for count in [2, 11] {
        project.shell(&format!("rm -f s-*; for k in $(seq {count}); do caserun verify --shard $k/{count} --json s-$k.json; done"));
        project.run("report s-*.json --json merged.json").exits(1).says("AC 30  WA 0");
        assert_eq!(findings(&project.json("merged.json")), findings(&project.json("whole.json")));
    }
    project.run("report s-1.json s-2.json").exits(2).says("missing shard 3/11");
    project.run("verify p --shard 2/11 --json s-2.json");
    project.run("report s-*.json").exits(2).says("are not shards of one run");
}

#[test]
fn a_shard_without_an_accepted_solution_is_not_at_fault() {
    with_wrong_solution().run("verify p --shard 2/2 --strict").exits(0).says("other shards have");
}

#[test]
fn a_lone_shard_that_lacks_a_result_is_refused() {
    let project = with_wrong_solution();
    project.run("verify p --shard 1/1 --json s.json").exits(0);
    let mut shard = project.json("s.json");
    shard["cases"].as_array_mut().unwrap().pop();
    project.write("s.json", shard.to_string());
    project.run("report s.json").exits(2).says("the shards hold");
}

#[test]
fn an_accepted_solution_over_the_limit_runs_on_to_show_the_limit_that_it_needs() {
    if lacks("python3") {
        return;
    }
    let project = three_cases(&format!("{NEW_FORMAT}limits: {{time_limit: 0.5}}"));
    project.write("p/submissions/accepted/slow.py", burning(1.1)).run("verify p").exits(1);
    assert!(project.summary()["packages"][0]["suggested_time_limit_ns"].as_f64().unwrap() >= 2.2e9);
    project.write("p/submissions/accepted/slow.py", burning(600.0));
    project.run("verify p").exits(1).says("no time limit is suggested");
}

#[test]
fn bless_in_a_package_uses_its_main_solution() {
    let from_icpc = new_package();
    from_icpc.write("p/submissions/accepted/a.sh", "echo 0");
    from_icpc.write("p/submissions/submissions.yaml", "accepted/right.sh: {model_solution: true}");
    for (project, answer) in [(from_icpc, "p/data/secret/3.ans"), (polygon(), "p/tests/03.a")] {
        project
            .shell(&format!("rm {answer}; caserun bless p"))
            .exits(0)
            .says("the answers come from");
        assert_eq!(project.read(answer), "6\n");
    }
}

#[test]
fn merged_shards_keep_the_order_of_a_package_s_cases() {
    let project = icpc(NEW_FORMAT, &["secret/10", "secret/9", "secret/90"]);
    project.write(WRONG, "echo 0");
    for command in ["verify p", "run p -e cat"] {
        project.run(&format!("{command} --shard 1/2 --json 1.json"));
        project.run(&format!("{command} --shard 2/2 --json 2.json"));
        project.run("report 2.json 1.json --json merged.json");
        let merged = project.json("merged.json");
        let ids = merged["cases"].as_array().unwrap().iter().map(|case| &case["id"]);
        let mut ids = Vec::from_iter(ids);
        ids.dedup();
        assert_eq!(ids, ["p/data/secret/10.in", "p/data/secret/9.in", "p/data/secret/90.in"]);
    }
}
