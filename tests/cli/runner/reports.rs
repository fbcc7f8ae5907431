//! Reports, shards and baselines.

use quick_xml::events::Event;

use crate::test_project::*;

const HOSTILE: &[u8] = b"::error::x\n</script><script>document.title='owned'</script>]]>|```\n\x1b[2J\0\xff ##[error]x <!--\n";

/// One failing case, whose name and output are markup in every report format.
pub fn hostile() -> TestProject {
    let project = TestProject::new();
    project
        .case("cases/<img src=x>|@a\n::warning::##[error]", HOSTILE, "a\nb\nc\n")
        .script("sol", "tee /dev/stderr");
    project
}

fn hostile_reports() -> (TestProject, Ran) {
    let project = hostile();
    let ran = project.shell("GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=step caserun -e ./sol --json j --junit x --markdown m --html h").exits(1);
    (project, ran)
}

#[test]
fn hostile_bytes_are_escaped_in_every_format() {
    let (project, ran) = hostile_reports();
    for text in
        [ran.text(), project.read("j"), project.read("x"), project.read("m"), project.read("h")]
    {
        assert!(!text.contains(['\x1b', '\0', '\u{fffd}']), "{text}");
    }
}

#[test]
fn hostile_output_issues_no_github_command() {
    let (_sandbox, ran) = hostile_reports();
    let commands: Vec<_> = ran
        .stdout
        .lines()
        .chain(ran.stderr.lines())
        .filter(|line| line.trim_start().starts_with("::"))
        .collect();
    assert!(
        commands.len() == 1
            && commands[0].starts_with("::error file=cases/")
            && !ran.text().contains("##["),
        "{commands:?}"
    );
}

#[test]
fn hostile_output_leaves_json_valid() {
    let (project, _) = hostile_reports();
    assert_eq!(project.json("j")["totals"]["failed"], 1);
}

#[test]
fn hostile_output_leaves_junit_valid() {
    let (project, _) = hostile_reports();
    let xml = project.read("x");
    let (mut reader, mut elements) = (quick_xml::Reader::from_str(&xml), 0);
    while let event @ (Event::Decl(_)
    | Event::Start(_)
    | Event::End(_)
    | Event::Text(_)
    | Event::GeneralRef(_)) = reader.read_event().unwrap()
    {
        elements += usize::from(matches!(event, Event::Start(_)));
    }
    assert!(elements == 4 && !xml.contains("]]>") && xml.contains("failures=\"1\""), "{xml}");
}

#[test]
fn hostile_output_is_inert_in_markdown() {
    let (project, _) = hostile_reports();
    let markdown = project.read("m");
    let outside_code: String = markdown.split("````").step_by(2).collect();
    assert!(!outside_code.contains('<') && !outside_code.contains("@a"), "{markdown}");
    assert_eq!(markdown.lines().last().unwrap().replace("\\|", "").matches('|').count(), 6);
}

#[test]
fn the_step_summary_is_the_markdown_report() {
    let (project, _) = hostile_reports();
    assert_eq!(project.read("step").trim(), project.read("m").trim());
}

#[test]
fn hostile_output_closes_no_script_in_html() {
    let (project, _) = hostile_reports();
    assert_eq!(project.read("h").matches("</script>").count(), 2);
}

fn thirty_failures_on_github() -> (TestProject, Ran) {
    let project = TestProject::new();
    (0..30).for_each(|number| _ = project.case(&format!("cases/disks/{number}"), DISKS, "0"));
    project.write("step", "x".repeat((1 << 20) - 2000));
    let ran =
        project.shell("GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=step caserun --json -").exits(1);
    (project, ran)
}

#[test]
fn github_gets_no_more_annotations_than_it_will_show() {
    let (_sandbox, ran) = thirty_failures_on_github();
    let ran = ran.says("21 more failures");
    assert_eq!(ran.stderr.matches("::error ").count(), 10);
}

#[test]
fn annotations_stay_out_of_json_on_stdout() {
    let (_sandbox, ran) = thirty_failures_on_github();
    assert!(serde_json::from_str::<serde_json::Value>(&ran.stdout).is_ok());
}

#[test]
fn the_step_summary_stays_within_githubs_limit() {
    let (project, _) = thirty_failures_on_github();
    assert!(project.read("step").len() <= 1 << 20 && project.read("step").contains("30 failed"));
}

#[test]
fn a_report_never_overwrites_the_users_files() {
    let project = TestProject::with_case("in", "in");
    project
        .case("other/2", "in", "in")
        .write("caserun.toml", "")
        .write("sol.cpp", "")
        .script("sol", "touch ran; cat")
        .shell("ln -s cases/1.out link");
    for path in [
        "cases/1.in", "./cases/../cases/1.out", "other/2.out", "link", "caserun.toml", "sol.cpp",
        "sol", "cases", "a --html a",
    ] {
        project.run(&format!("-e ./sol --json {path}")).exits(2);
    }
    project.run("bench -e cat --base ./sol --json sol").exits(2);
    project.run("-e ./sol --junit .caserun/summary.json").exits(2);
    assert!(project.read("cases/1.in") == "in" && !project.path("ran").exists());
}

#[test]
fn only_a_json_report_may_replace_its_baseline() {
    let project = TestProject::with_case("in", "in");
    project.script("sol", "cat");
    project.run("-e ./sol --json out/report.json").exits(0);
    project.run("-e ./sol --json out/report.json --baseline out/report.json").exits(0);
    project.run("-e ./sol --html out/report.json --baseline out/report.json").exits(2);
}

fn run_whole_and_in_three_shards() -> TestProject {
    let project = TestProject::new();
    (0..11).for_each(|number| {
        _ = project.case(&format!("cases/{number}"), "a", if number % 4 == 0 { "b" } else { "a" })
    });
    project.shell("caserun -e cat --json all; for k in 1 2 3; do caserun -e cat --shard $k/3 --json $k.json; done");
    project
}

#[test]
fn shards_merge_to_the_whole_run() {
    let project = run_whole_and_in_three_shards();
    let verdicts = |name| {
        Vec::from_iter(
            project.json(name)["cases"]
                .as_array()
                .unwrap()
                .iter()
                .map(|case| format!("{} {}", case["id"], case["verdict"])),
        )
    };
    project.run("report 3.json 1.json 2.json --json merged").exits(1);
    assert_eq!(verdicts("merged"), verdicts("all"));
}

#[test]
fn a_merge_needs_each_shard_exactly_once() {
    let project = run_whole_and_in_three_shards();
    project.run("report 1.json 3.json").exits(2).says("missing shard 2/3");
    project.run("report 1.json 2.json 2.json 3.json").exits(2).says("twice");
}

#[test]
fn shards_of_different_runs_do_not_merge() {
    let project = run_whole_and_in_three_shards();
    for different in ["--shard 3/4", "--shard 3/3 -t 1", "--shard 3/3 --filter '[1-9]'"] {
        project.run(&format!("-e cat {different} --json 3.json"));
        project.run("report 1.json 2.json 3.json").exits(2).says("not shards of one run");
    }
}

#[test]
fn a_baseline_lists_what_changed() {
    let project = TestProject::with_case("a", "a");
    project.case("cases/2", "a", "b").case("cases/3", "a", "a").run("-e cat --json old.json");
    project
        .write("cases/1.out", "b")
        .write("cases/2.out", "a")
        .shell("mv cases/3.in cases/4.in; mv cases/3.out cases/4.out");
    let ran = project
        .run("-e cat --baseline old.json")
        .exits(1)
        .says("newly failing (1): cases/1.in")
        .says("fixed (1): cases/2.in");
    ran.says("added (1): cases/4.in").says("gone (1): cases/3.in");
}

#[test]
fn format_1_always_opens_whole() {
    let project = TestProject::new();
    for (name, code) in [("run", 1), ("bench", 3), ("class", 1), ("verify", 1)] {
        let fixture = format!("{ROOT}/tests/fixtures/format-1-{name}.json");
        project
            .run(&format!("report '{fixture}' --json again --junit x --markdown m --html h"))
            .exits(code);
        assert_holds(&project.json("again"), &project.json(&fixture));
    }
}

#[test]
fn feedback_from_an_older_summary_has_no_word_of_a_judges() {
    let project = TestProject::new();
    project
        .run(&format!("report '{ROOT}/tests/fixtures/format-1-class.json' --feedback fb"))
        .says("for-judge");
    let told = project.read("fb/ann.txt");
    assert!(told.contains("sample/1.in: wrong answer") && !told.contains("for-judge"), "{told}");
}

#[test]
fn a_summary_opens_with_absent_or_unknown_fields() {
    let project = TestProject::new();
    project
        .write(
            "least",
            r#"{"format":1,"later":true,"cases":[{"id":"a.in","verdict":"AC","later":1}]}"#,
        )
        .run("report least")
        .exits(0);
}

#[test]
fn a_newer_format_is_refused() {
    let project = TestProject::new();
    project
        .write("newer", r#"{"format":2,"cases":7}"#)
        .run("report newer")
        .exits(2)
        .says("format 2");
}

/// Later releases may add fields, but not lose or change one.
fn assert_holds(new: &serde_json::Value, old: &serde_json::Value) {
    use serde_json::Value::{Array, Number, Object};
    match old {
        Object(fields) => fields.iter().for_each(|(name, value)| assert_holds(&new[name], value)),
        Array(items) => {
            items.iter().enumerate().for_each(|(at, item)| assert_holds(&new[at], item))
        }
        Number(number) => assert!((new.as_f64().unwrap() - number.as_f64().unwrap()).abs() < 1e-9),
        _ => assert_eq!(new, old),
    }
}
