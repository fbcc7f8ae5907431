//! `--prepare` and `{case.dir}`

use crate::test_project::*;

/// Its "compiler" copies a script, and refuses one that says `bad`.
fn compiled_cases() -> TestProject {
    let project = TestProject::new();
    project.script("compile", r#"grep bad "$1" >&2 && exit 3; cp "$1" "$2"; chmod +x "$2""#);
    for number in 1..=4 {
        project.write(format!("t/{number}.src"), format!("#!/bin/sh\necho {number}"));
        project.write(format!("t/{number}.out"), format!("{number}\n"));
    }
    let config = r#"
cases = "t"
input = "*.src"
prepare = '"$CASERUN_ROOT/compile" {case.path} prog && sleep 0.05'
engine = "./prog"
"#;
    project.write("caserun.toml", config);
    project
}

#[test]
fn each_case_runs_the_program_that_was_made_for_it() {
    let project = compiled_cases();
    project.run("-j4 --strict").exits(0).says("4 passed").says("one at a time");
    // The last of those is still in the project.
    project.run("-j4 --strict --cwd scratch").exits(0).says("4 passed").omits("one at a time");
    project.run("-j4 --cwd scratch -e 'sh prog'").exits(0);
    project.run("-j4 --cwd case").exits(0);
    project
        .run("--cwd scratch --prepare 'cp {case.path} {case.stem}; chmod +x *' -e ./{case.stem}")
        .exits(0);
}

#[test]
fn its_failure_is_ce_and_shows_what_it_printed() {
    let project = compiled_cases();
    project.write("t/2.src", format!("a bad line\n{}", "\n".repeat(20)));
    let ran = project.shell("GITHUB_ACTIONS=true caserun --junit j --markdown m").exits(1);
    let ran = ran.says("CE t/2.src: prepare exited with code 3").says("│ a bad line");
    assert_eq!(project.column("verdict"), ["AC", "CE", "AC", "AC"]);
    assert!(project.summary()["cases"][1]["cpu_ns"].is_null());
    assert!(project.read("j").contains("a bad line") && project.read("m").contains("a bad line"));
    assert_eq!(project.rerun(ran.says("::error file=t/2.src,title=CE")), ["CE"]);
    project.run("bless --known --known-failures k").exits(0).says("added CE t/2.src");
    project.run("--known-failures k").exits(0);
}

#[test]
fn a_program_that_it_did_not_make_is_ce() {
    let ran = compiled_cases().run("--prepare true").exits(1);
    ran.says("CE t/1.src: prepare succeeded, but ./prog could not start");
}

#[test]
fn it_is_not_timed_and_neither_reads_nor_writes_the_program_s_streams() {
    let project = TestProject::with_case("a", "a");
    let busy = "cat; echo noise; i=0; while [ $i -lt 400000 ]; do i=$((i + 1)); done";
    project.run(&format!("-e cat -t 0.1 --merge-stderr --prepare '{busy}'")).exits(0);
}

#[test]
fn bench_prepares_before_every_run_of_either_side() {
    let project = TestProject::with_case("a", "a");
    project.script("eat", "cat food && rm food");
    let ran =
        project.run("bench -e ./eat --base 'sh eat' --prepare 'cp {input} food' --threshold 500");
    ran.exits(0).says("1 passed");
}

#[test]
fn it_serves_built_ins_dialogues_and_arguments_too() {
    let project = TestProject::with_case("ARGS: -O2", "-O2");
    project
        .run("--directives --prepare 'echo {case.args} > flags' -e 'cat flags' --strict")
        .exits(0);
    assert_eq!(project.verdicts("-e disks --prepare false"), ["CE"]);
    assert_eq!(project.verdicts("-e cat --interactor true --prepare false"), ["CE"]);
}

#[test]
fn a_suite_can_do_without_it() {
    let project = TestProject::with_case("a", "a");
    project.write("caserun.toml", "prepare = 'false'\n[[suite]]\nmatch = 'cases'\nprepare = ''");
    project.run("-e cat").exits(0);
}

#[test]
fn watch_follows_the_compiler_and_not_what_it_makes() {
    let project = compiled_cases();
    project.run("").exits(0);
    let _running = project.start("--watch");
    wait_until(|| project.read("log").contains("watching"));
    project.script("compile", "exit 1");
    wait_until(|| project.read("log").contains("4 failed"));
    assert_eq!(project.read("log").matches("4 passed").count(), 1);
}

#[test]
fn the_case_s_folder_is_given_from_wherever_the_program_runs() {
    let project = TestProject::new();
    project.case("t/a 한/1", "", "near").write("t/a 한/data", "near");
    for flags in ["", "--cwd case", "--cwd scratch", "--shell"] {
        project.run(&format!("t -e 'cat {{case.dir}}/data' {flags}")).exits(0);
    }
    project.run("t --cwd scratch --prepare 'cp {case.dir}/data .' -e 'cat data'").exits(0);
}

#[test]
fn a_program_that_is_left_from_before_is_never_run_in_silence() {
    let project = compiled_cases();
    project.run("t/1.src").exits(0);
    project.run("t/1.src --cwd case").exits(0);
    project.script("compile", "true");
    for cwd in [".", "scratch", "case"] {
        let ran = project.run(&format!("t/1.src --strict --cwd {cwd}")).exits(1);
        ran.says("prepare names prog but did not write it");
    }
    project.shell("rm prog");
    assert_eq!(project.verdicts("t/1.src --cwd case"), ["CE"]);
}

#[test]
fn a_tool_that_both_steps_use_is_not_taken_for_a_product() {
    let project = TestProject::with_case("a", "a");
    project.script("tool", "[ $1 = load ] || cat").write("cases/tool", "exit 1");
    project.run("-e './tool run' --prepare './tool load {case.path}' --strict").exits(0);
    project.run("-e 'sh tool run' --prepare true --cwd case --strict").exits(0);
}

#[test]
fn a_missing_compiler_cannot_become_a_green_gate() {
    let project = compiled_cases();
    let flags = "--known-failures k --prepare no-such-compiler";
    project
        .run(&format!("bless --known {flags}"))
        .exits(2)
        .says("a command in prepare was not found");
    project
        .write("k", "CE t/1.src\nCE t/2.src\nCE t/3.src\nCE t/4.src")
        .run(flags)
        .exits(2)
        .says("was not found");
}

#[test]
fn watch_sees_an_edit_that_is_made_while_cases_run() {
    let project = TestProject::with_case("a", "a");
    project.script("e.sh", "touch started; until [ -e go ]; do sleep 0.05; done; cat");
    let _running = project.start("-e 'sh e.sh' --prepare true --watch");
    wait_until(|| project.path("started").exists());
    project.shell("echo 'echo b' > new; mv new e.sh; touch go");
    wait_until(|| project.read("log").contains("1 failed"));
}
