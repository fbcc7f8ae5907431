//! `--reuse`

use proptest::prelude::*;
use proptest::sample::select;

use crate::test_project::*;

fn reused(project: &TestProject) -> Vec<bool> {
    let summary = project.summary();
    summary["cases"].as_array().unwrap().iter().map(|case| case["reused"] == true).collect()
}

fn with_cat() -> TestProject {
    let project = TestProject::new();
    project.case("cases/1", "a", "a").case("cases/2", "b", "c").write("cat.sh", "cat");
    project
}

#[test]
fn a_reused_result_says_so_on_the_screen_and_in_every_report() {
    let project = with_cat();
    project.run("-e cat.sh --reuse").exits(1).omits("reused");
    project.assert_screen(
        "reuse",
        "caserun -e cat.sh --reuse --junit x --markdown m --csv c --html h",
    );
    assert_eq!(reused(&project), [true, true]);
    assert_eq!(project.read("x").matches("reused from an earlier run").count(), 2);
    assert!(
        project.read("m").contains("reused WA") && project.read("h").contains("\"reused\":true")
    );
    assert!(project.read("c").contains(",reused\r\n") && project.read("c").ends_with(",2\r\n"));
}

#[test]
fn only_the_jobs_of_what_changed_run_again() {
    let project = with_cat();
    project.write("other.sh", "tee").run("cat.sh other.sh --reuse");
    project
        .write("other.sh", "tee; :")
        .write("cases/2.out", "b")
        .run("cat.sh other.sh --reuse")
        .exits(0);
    assert_eq!(reused(&project), [true, false, false, false]);
}

#[test]
fn what_depends_on_names_counts_even_if_it_is_not_read() {
    let project = with_cat();
    project.write(
        "caserun.toml",
        "reuse = true\n[engines.c]\ncommand = 'cat'\ndepends-on = 'data.txt'",
    );
    project.write("data.txt", "1").shell("caserun -e c; caserun -e c");
    assert_eq!(reused(&project), [true, true]);
    project.write("data.txt", "2").run("-e c");
    assert_eq!(reused(&project), [false, false]);
}

#[test]
fn neither_a_judge_error_nor_a_benchmark_is_reused() {
    let project = with_cat();
    project.write("broken.sh", "exit 3").write("caserun.toml", "reuse = true\nengine = 'cat.sh'");
    project.shell("caserun --checker broken.sh; caserun --checker broken.sh").says("JE");
    assert_eq!(reused(&project), [false, false]);
    project.shell("caserun; caserun bench");
    assert_eq!(reused(&project), [false, false]);
}

#[test]
fn a_result_is_not_kept_if_its_program_was_edited_during_the_run() {
    let project = with_cat();
    let script = "cat; echo '#' >> \"$0\"; exit\n";
    project.write("cat.sh", script).run("cases/1.in -e cat.sh --reuse");
    project.write("cat.sh", script).run("cases/1.in -e cat.sh --reuse");
    assert_eq!(reused(&project), [false]);
}

#[test]
fn every_file_counts_in_the_folder_where_a_program_runs() {
    let project = TestProject::with_case("", "ab");
    project.write("cat.sh", "cat .rc x/d").write("cases/.rc", "a").write("cases/x/d", "b");
    let run = || project.verdicts("-e cat.sh --cwd case --reuse");
    assert_eq!(run(), ["AC"]);
    project.write("cases/.rc", "z");
    assert_eq!(run(), ["WA"]);
    project.write("cases/.rc", "a").shell("mv cases/x cases/y");
    assert_eq!(run(), ["RE"]);
}

#[test]
fn a_damaged_store_is_harmless() {
    let project = with_cat();
    project.run("-e cat.sh --reuse");
    project.write(".caserun/results", project.read(".caserun/results").replace("\"WA\"", "\"AC\""));
    assert_eq!(project.verdicts("-e cat.sh --reuse"), ["AC", "WA"]);
    assert_eq!(reused(&project), [true, false]);
    project.write(".caserun/results", [0xFF; 99]).write(".caserun/digests.json", "[");
    assert_eq!(project.verdicts("-e cat.sh --reuse"), ["AC", "WA"]);
}

#[test]
fn runs_at_once_keep_each_others_results() {
    let project = with_cat();
    project.shell("for n in 1 2; do caserun cases/$n.in -e cat.sh --reuse & done; wait");
    project.shell("caserun -e cat.sh --reuse");
    assert_eq!(reused(&project), [true, true]);
}

#[test]
fn a_verification_reuses_its_validators_its_probes_and_its_slow_solutions() {
    let project = TestProject::new();
    project
        .write("problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 0.2}")
        .write("input_validators/v.sh", "grep -aqx '[0-9]' && exit 42; exit 43")
        .write("output_validator/c.sh", "cmp -s - \"$2\" && exit 42; exit 43")
        .write("submissions/accepted/a.sh", "cat")
        .write("submissions/time_limit_exceeded/t.sh", "while :; do :; done")
        .write("data/invalid_input/x.in", "x\n");
    for name in ["sample/1", "secret/2", "secret/3", "secret/4"] {
        project.write(format!("data/{name}.in"), "1\n").write(format!("data/{name}.ans"), "1\n");
    }
    project.run("verify --reuse").exits(0);
    let kept = project.read(".caserun/results");
    project.run("verify --reuse").exits(0).says("checks of the data").omits("not kept");
    assert_eq!(project.read(".caserun/results"), kept, "nothing ran, so nothing was added");
    project.write("data/invalid_input/x.in", "5\n").run("verify --reuse").exits(1);
}

/// Each of these, once switched, changes the verdict of some case.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Part {
    Source,
    Header,
    ScriptLibrary,
    Input,
    Answer,
    Checker,
    Limit,
    BuildFlag,
    EnvFlag,
    InheritedVariable,
}

const PARTS: [Part; 10] = {
    use Part::*;
    [
        Source, Header, ScriptLibrary, Input, Answer, Checker, Limit, BuildFlag, EnvFlag,
        InheritedVariable,
    ]
};

const PROGRAM: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include "header.h"
int main() {
    int n;
    scanf("%d", &n);
    printf("%d%99s", n + SOURCE + HEADER + FLAG + atoi(getenv("OWN")) + atoi(getenv("OUTER")), "");
}"#;

/// Writes the job with these parts switched, and returns its command.
fn write_job(project: &TestProject, switched: &[Part]) -> String {
    let bit = |part| switched.iter().filter(|&&own| own == part).count() % 2;
    let (limit, input) = ([1000, 50][bit(Part::Limit)], bit(Part::Input));
    let checker = r#". "$(dirname "$0")/lib.sh"; [ $(cat "$2") = $(($(cat "$3") + SHIFT + "#;
    project
        .write("a.c", PROGRAM.replace("SOURCE", &bit(Part::Source).to_string()))
        .write("header.h", format!("#define HEADER {}", bit(Part::Header)))
        .write("lib.sh", format!("SHIFT={}", bit(Part::ScriptLibrary)))
        .write("check.sh", format!("{checker}{})) ]", bit(Part::Checker)));
    // Whatever the program adds up to, exactly one of these answers is right.
    for number in 0..10 {
        let answer = number + bit(Part::Answer);
        project.case(&format!("cases/{number}"), format!("{}", 3 + input), format!("{answer}"));
    }
    format!(
        "OUTER={} caserun -e a.c --checker check.sh --output-limit {limit}B --build-flags=-DFLAG={} --env OWN={}",
        bit(Part::InheritedVariable),
        bit(Part::BuildFlag),
        bit(Part::EnvFlag)
    )
}

proptest! {
    #![proptest_config(seeded(2))]

    #[test]
    fn reuse_gives_a_fresh_runs_verdicts_after_any_one_change(
        all in Just(PARTS.to_vec()).prop_shuffle(),
        more in prop::collection::vec(select(&PARTS[..]), 3),
    ) {
        let project = TestProject::new();
        // A broken limit would hide every other change, so that is switched back at once.
        let twice = |part| vec![part; if part == Part::Limit { 2 } else { 1 }];
        let changes = Vec::from_iter(all.into_iter().chain(more).flat_map(twice));
        let mut before = Vec::new();
        for count in 0..=changes.len() {
            let command = write_job(&project, &changes[..count]);
            project.shell(&command).exits(1);
            let fresh = project.column("verdict");
            prop_assert_ne!(&fresh, &before, "the change must show");
            for _ in 0..2 {
                project.shell(&format!("{command} --reuse")).exits(1);
                prop_assert_eq!(&project.column("verdict"), &fresh, "after {:?}", &changes[..count]);
            }
            prop_assert_eq!(reused(&project), [true; 10]);
            before = fresh;
        }
    }
}
