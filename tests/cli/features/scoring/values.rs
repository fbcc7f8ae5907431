//! `--maximize` and `--minimize`

use crate::test_project::*;

const MAXIMIZE: &str = r"--maximize 'Score = (\S+)'";

/// The scorer gives an output its own number. `cat` thus gets 10, 20 and 30.
fn seeds() -> TestProject {
    let project = TestProject::new();
    for number in 1..=3 {
        project.write(format!("t/{number}.in"), format!("{number}0\n"));
    }
    project.script("vis", r#"echo "Score = $(cat "$2")""#);
    project
}

fn values(project: &TestProject) -> Vec<Option<f64>> {
    let summary = project.summary();
    summary["cases"].as_array().unwrap().iter().map(|case| case["value"].as_f64()).collect()
}

#[test]
fn one_engine_shows_each_value_and_their_mean() {
    let project = seeds();
    let ran =
        project.run(&format!("t -e cat --checker ./vis {MAXIMIZE} --strict --html h")).exits(0);
    ran.says("value 30").says("mean value 20 over 3 cases").omits("note");
    assert_eq!(values(&project), [Some(10.0), Some(20.0), Some(30.0)]);
    assert_eq!(project.summary()["solutions"][0]["mean_value"], 20.0);
    assert!(project.read("h").contains(r#""value":[30.0,"30"]"#));
}

#[test]
fn an_output_with_no_usable_value_is_wrong() {
    let failures = [
        ("true", "matches nothing in what the checker printed"),
        ("'echo junk'", "`junk` in what the checker printed is no number"),
        ("'echo inf'", "is no number"),
        ("'echo 1,5'", "is no number"),
        ("'echo 0'", "the value is 0"),
    ];
    for (engine, why) in failures {
        let project = seeds();
        let ran = project.run(&format!("t -e {engine} --checker ./vis {MAXIMIZE}")).exits(1);
        assert_eq!(project.rerun(ran.says(why)), ["WA"]);
    }
    seeds().run(&format!("t -e 'echo 0' --checker ./vis {MAXIMIZE} --allow-zero")).exits(0);
}

#[test]
fn a_checker_that_rejects_gives_no_value() {
    let project = seeds();
    project.script("vis", "echo 'Score = 5'; exit 1");
    project.run(&format!("t/1.in -e cat --checker ./vis {MAXIMIZE}")).exits(1);
    assert_eq!(values(&project), [None]);
}

#[test]
fn the_program_cannot_score_itself_past_a_checker() {
    let project = seeds();
    project.script("cheat", "echo 'Score = 99' >&2");
    project.run(&format!("t -e ./cheat --checker true {MAXIMIZE}")).exits(1);
}

#[test]
fn with_no_checker_the_last_match_in_all_of_stderr_counts() {
    let project = seeds();
    project.write("t/1.out", "an old answer");
    project.script(
        "wrapped",
        "exec >&2; echo 'Score = 1'; seq 99999; printf 'Score = -1,234.5\\r\\n'; seq 99999",
    );
    project.run(r"t/1.in -e ./wrapped --minimize '^Score = (.*)$'").exits(0).says("value -1234.5");
}

#[test]
fn an_interactor_and_testlib_s_points_give_values_too() {
    let project = seeds();
    project.script("judge", "echo 7; read reply; echo \"Score = $reply\" >&2");
    project
        .run(&format!("t/1.in -e 'head -n1' --interactor ./judge {MAXIMIZE}"))
        .exits(0)
        .says("value 7");
    project.script("check", "echo 'points 2.5' >&2; exit 7");
    project
        .run(r"t/1.in -e cat --checker ./check --maximize 'points (\S+)'")
        .exits(0)
        .says("value 2.5");
}

#[test]
fn several_engines_are_ranked_against_the_best_on_each_case() {
    let project = seeds();
    project.script("flat", "echo 20").script("shy", "grep -v 30 || echo 0");
    let run = "t -e ./shy -e cat -e ./flat --checker ./vis";
    let ranking = |summary: serde_json::Value| {
        let row = |own: &serde_json::Value| {
            format!("{} {:.3}", own["engine"].as_str().unwrap(), own["relative"].as_f64().unwrap())
        };
        Vec::from_iter(summary["solutions"].as_array().unwrap().iter().map(row))
    };
    project.run(&format!("{run} {MAXIMIZE} --csv c.csv")).exits(1).says("mean 20  relative 0.8889");
    assert_eq!(ranking(project.summary()), ["flat 0.889", "cat 0.833", "shy 0.500"]);
    assert!(project.read("c.csv").contains("cases,mean_value,relative,t/1.in"));
    let sheet = project.read("c.csv");
    assert!(sheet.contains("shy,WA,,,2,3,15,0.") && sheet.ends_with(",10,20,WA\r\n"), "{sheet}");
    for shard in 1..=2 {
        project.run(&format!(r"{run} --minimize '(\d+)' --shard {shard}/2 --json {shard}.json"));
    }
    project.run("report 1.json 2.json --json all.json");
    assert_eq!(ranking(project.json("all.json")), ["cat 0.889", "flat 0.833", "shy 0.667"]);
}

#[test]
fn a_baseline_lists_what_gained_and_lost_most() {
    let project = seeds();
    project.run(&format!("t -e cat --checker ./vis {MAXIMIZE} --json old.json"));
    let ran =
        project.run(&format!("t -e 'echo 25' --checker ./vis {MAXIMIZE} --baseline old.json"));
    ran.exits(0)
        .says("gained most: t/1.in 10 → 25, t/2.in 20 → 25")
        .says("lost most: t/3.in 30 → 25");
}

#[test]
fn a_score_that_nothing_reads_is_noted_once() {
    let ran = seeds().run("t -e cat --checker ./vis").exits(0);
    assert_eq!(ran.stderr.matches("--maximize").count(), 1);
}

#[test]
fn a_pattern_needs_a_group_and_a_flag_replaces_the_config_s_direction() {
    let project = seeds();
    project.run("t -e cat --maximize Score").exits(2).says("has no group");
    project.write("caserun.toml", "checker = './vis'\nmaximize = '(x)'");
    project.run(r"t -e cat --minimize '(\d+)'").exits(0);
    assert_eq!(project.column("objective"), ["minimize"; 3]);
}

/// Thirty seeds, on which `cat` scores from 1,010 to 1,300.
fn many_seeds() -> (TestProject, String) {
    let project = seeds();
    (1..=30).for_each(|number| {
        _ = project.write(format!("t/{number}.in"), format!("{}\n", 1000 + 10 * number))
    });
    project.script("lower", "read n; echo $((n - n / 10 % 7))");
    project.script("mixed", "read n; echo $((n + n / 10 % 2 * 21 - 10))");
    (project, "bench t --base cat --checker ./vis --measure score --threshold 0".into())
}

#[test]
fn bench_gates_on_the_values_in_their_direction() {
    let (project, bench) = many_seeds();
    let ran = project.run(&format!("{bench} -e ./lower {MAXIMIZE} --junit j --csv c")).exits(3);
    ran.says("0 better, 26 worse, 4 equal").says("threshold 0%: worse").omits("--explain");
    assert!(project.read("j").contains("the values are worse"));
    assert!(project.read("c").contains(",cat,score,slower,0.99"));
    assert_eq!(project.summary()["cases"][0]["base"]["value"], 1010.0);
    project.run(&format!(r"{bench} -e ./lower --minimize '(\d+)'")).exits(0).says("%: better");
    project.run(&format!("{bench} -e cat {MAXIMIZE}")).exits(0).says("%: same");
    project.run(&format!("{bench} -e 'echo 0' {MAXIMIZE}")).exits(1);
    project.run(&format!("{bench} -e cat")).exits(2).says("needs --maximize or --minimize");
}

#[test]
fn bench_says_how_many_more_cases_would_settle_a_doubt() {
    let (project, bench) = many_seeds();
    let ran = project.run(&format!("{bench} -e ./mixed {MAXIMIZE}")).exits(0);
    ran.says("%: inconclusive").says("more cases would settle it");
    project.run(&format!("{bench} -e ./lower {MAXIMIZE} --filter 1")).exits(0).says("at least two");
}

#[test]
fn shards_of_a_score_bench_merge_to_its_verdict() {
    let (project, bench) = many_seeds();
    for shard in 1..=2 {
        project
            .run(&format!("{bench} -e ./lower {MAXIMIZE} --shard {shard}/2 --json {shard}.json"));
    }
    project.run("report 1.json 2.json").exits(3).says("values of 30 cases");
}

#[test]
fn the_score_can_gate_beside_the_time() {
    let project = seeds();
    let bench =
        "bench t -e 'sed s/0//' --base cat --checker ./vis --measure cpu,score --threshold 500";
    project
        .run(&format!("{bench} {MAXIMIZE}"))
        .exits(3)
        .says("3 cases against cat")
        .says("%: worse");
}

#[test]
fn several_candidates_are_ranked_and_share_the_chance_of_an_alarm() {
    let (project, bench) = many_seeds();
    project.run(&format!("{bench} -e ./lower {MAXIMIZE}"));
    let alone = project.summary()["bench"]["interval"][0].as_f64().unwrap();
    let engines = "-e ./lower -e 'grep -v 1010' -e 'sed s/^/1/' -e cat";
    let ran = project.run(&format!("{bench} {engines} {MAXIMIZE} --csv c --junit j")).exits(1);
    ran.says("1. sed s/^/1/").says("2. cat").says("3. lower").says("4. grep").says("fails 1 case");
    let shared = project.summary()["bench"]["candidates"][2]["totals"]["interval"][0].as_f64();
    assert!(shared.unwrap() < alone);
    assert!(project.read("j").contains("with lower, the values are worse"));
    let sheet = project.read("c");
    assert!(
        ["faster", "same", "slower"].iter().all(|own| sheet.contains(&format!(",score,{own},")))
    );
}

#[test]
fn a_package_s_unbounded_or_minimised_points_are_values() {
    let legacy = "type: scoring\nvalidation: custom score\n";
    let packages = [
        (format!("{legacy}grading:\n  objective: min\n"), "range: 0 100", "low"),
        (legacy.to_owned(), "", "high"),
    ];
    for (problem, range, best) in packages {
        let project = crate::problems::icpc(&problem, &["secret/1", "secret/2"]);
        project.write("p/output_validators/v.sh", "cat > \"$3/score.txt\"; exit 42");
        project
            .write("p/data/testdata.yaml", range)
            .script("low", "echo 10")
            .script("high", "echo 40");
        project.run("p -e ./high -e ./low").exits(0).says("relative 0.2500");
        assert_eq!(project.summary()["solutions"][0]["engine"], best);
        let code = if best == "low" { 3 } else { 0 };
        project.run("bench p -e ./high --base ./low --measure score").exits(code);
    }
}

#[test]
fn stress_says_that_it_compares_no_values() {
    let stress = "stress -e cat --reference cat --gen echo --runs 2 --checker ./vis";
    seeds().run(&format!("{stress} {MAXIMIZE}")).exits(0).says("values are not compared");
}

#[test]
fn engines_with_only_negative_values_are_ranked_by_their_means() {
    let project = seeds();
    project.script("low", "echo -9").script("high", "echo -1");
    project.run(&format!("t -e ./low -e ./high -e cat --checker ./vis {MAXIMIZE}")).exits(0);
    assert_eq!(project.summary()["solutions"][1]["engine"], "high");
}

#[test]
fn a_baseline_with_the_other_objective_shows_no_gain() {
    let project = seeds();
    project.run(&format!("t -e cat --checker ./vis {MAXIMIZE} --json before.json")).exits(0);
    let now = r"t -e 'echo 5' --checker ./vis --minimize 'Score = (\S+)' --baseline before.json";
    project.run(now).exits(0).omits("gained");
}

#[test]
fn bench_says_when_it_leaves_the_values_uncompared() {
    let bench = format!("bench t/1.in -e cat --base cat --checker ./vis {MAXIMIZE}");
    seeds().run(&bench).says("add --measure score");
}

#[test]
fn a_ranking_shows_every_gate_for_each_candidate() {
    let both = "--base cat --measure cpu,score --checker ./vis";
    let ran = seeds().run(&format!("bench t -e 'echo 1' -e 'echo 99' {both} {MAXIMIZE}"));
    let text = ran.text();
    let ranked = text.lines().filter(|line| line.contains(". echo"));
    assert_eq!(
        ranked.filter(|line| line.contains("CPU time") && line.contains("score")).count(),
        2
    );
}

#[test]
fn a_scorer_takes_only_the_input_and_the_output() {
    let project = TestProject::new();
    project.write("in/0000.txt", "1\n");
    project.script("vis", "[ $# = 2 ] || { echo 'Usage: vis IN OUT' >&2; exit 0; }\ncmp -s \"$1\" \"$2\" && echo 'Score = 7'");
    let scored = r"in --checker ./vis --maximize 'Score = (\d+)'";
    project.run(&format!("{scored} -e cat")).exits(1).says("--protocol scorer");
    assert_eq!(project.verdicts(&format!("{scored} --protocol scorer -e cat")), ["AC"]);
    assert_eq!(project.verdicts(&format!("{scored} --protocol scorer -e 'echo 2'")), ["WA"]);
    project.run("in -e cat --checker ./vis --protocol scorer").exits(2).says("needs --maximize");
}

#[test]
fn outputs_are_kept_for_a_visualiser_but_never_in_place_of_a_case() {
    let project = TestProject::with_case("1\n", "1\n");
    for _ in 0..2 {
        project.run("-e cat --reuse").exits(0);
    }
    project.run("-e cat --reuse --keep-outputs kept").exits(0);
    assert_eq!(project.read("kept/cases/1.in.stdout"), "1\n");
    project
        .write("a.sh", "echo a")
        .write("b.sh", "echo b")
        .run("-e a.sh -e b.sh --keep-outputs kept");
    assert_eq!(project.read("kept/b.sh/cases/1.in.stdout"), "b\n");
    project.write("g/x.txt", "").write("g/x.txt.stdout", "right");
    project
        .run("g --input '*.txt' --expected '*.txt.stdout' -e a.sh --keep-outputs .")
        .exits(2)
        .says("would replace");
    assert_eq!(project.read("g/x.txt.stdout"), "right");
}
