//! `--prepare` and `{case.dir}`

use crate::sandbox::*;

/// Its "compiler" copies a script, and refuses one that says `bad`.
fn compiled_cases() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.script("compile", r#"grep bad "$1" >&2 && exit 3; cp "$1" "$2"; chmod +x "$2""#);
    for number in 1..=4 {
        sandbox.write(format!("t/{number}.src"), format!("#!/bin/sh\necho {number}"));
        sandbox.write(format!("t/{number}.out"), format!("{number}\n"));
    }
    let config = r#"
cases = "t"
input = "*.src"
prepare = '"$CASERUN_ROOT/compile" {case.path} prog && sleep 0.05'
engine = "./prog"
"#;
    sandbox.write("caserun.toml", config);
    sandbox
}

#[test]
fn each_case_runs_the_program_that_was_made_for_it() {
    let sandbox = compiled_cases();
    sandbox.run("-j4 --strict").exits(0).says("4 passed").says("one at a time");
    // The last of those is still in the project.
    sandbox.run("-j4 --strict --cwd scratch").exits(0).says("4 passed").omits("one at a time");
    sandbox.run("-j4 --cwd scratch -e 'sh prog'").exits(0);
    sandbox.run("-j4 --cwd case").exits(0);
    sandbox
        .run("--cwd scratch --prepare 'cp {case.path} {case.stem}; chmod +x *' -e ./{case.stem}")
        .exits(0);
}

#[test]
fn its_failure_is_ce_and_shows_what_it_printed() {
    let sandbox = compiled_cases();
    sandbox.write("t/2.src", format!("a bad line\n{}", "\n".repeat(20)));
    let ran = sandbox.shell("GITHUB_ACTIONS=true caserun --junit j --markdown m").exits(1);
    let ran = ran.says("CE t/2.src: prepare exited with code 3").says("│ a bad line");
    assert_eq!(sandbox.column("verdict"), ["AC", "CE", "AC", "AC"]);
    assert!(sandbox.summary()["cases"][1]["cpu_ns"].is_null());
    assert!(sandbox.read("j").contains("a bad line") && sandbox.read("m").contains("a bad line"));
    assert_eq!(sandbox.rerun(ran.says("::error file=t/2.src,title=CE")), ["CE"]);
    sandbox.run("bless --known --known-failures k").exits(0).says("added CE t/2.src");
    sandbox.run("--known-failures k").exits(0);
}

#[test]
fn a_program_that_it_did_not_make_is_ce() {
    let ran = compiled_cases().run("--prepare true").exits(1);
    ran.says("CE t/1.src: prepare succeeded, but ./prog could not start");
}

#[test]
fn it_is_not_timed_and_neither_reads_nor_writes_the_program_s_streams() {
    let sandbox = Sandbox::with_case("a", "a");
    let busy = "cat; echo noise; i=0; while [ $i -lt 400000 ]; do i=$((i + 1)); done";
    sandbox.run(&format!("-e cat -t 0.1 --merge-stderr --prepare '{busy}'")).exits(0);
}

#[test]
fn bench_prepares_before_every_run_of_either_side() {
    let sandbox = Sandbox::with_case("a", "a");
    sandbox.script("eat", "cat food && rm food");
    let ran =
        sandbox.run("bench -e ./eat --base 'sh eat' --prepare 'cp {input} food' --threshold 500");
    ran.exits(0).says("1 passed");
}

#[test]
fn it_serves_built_ins_dialogues_and_arguments_too() {
    let sandbox = Sandbox::with_case("ARGS: -O2", "-O2");
    sandbox
        .run("--directives --prepare 'echo {case.args} > flags' -e 'cat flags' --strict")
        .exits(0);
    assert_eq!(sandbox.verdicts("-e disks --prepare false"), ["CE"]);
    assert_eq!(sandbox.verdicts("-e cat --interactor true --prepare false"), ["CE"]);
}

#[test]
fn a_suite_can_do_without_it() {
    let sandbox = Sandbox::with_case("a", "a");
    sandbox.write("caserun.toml", "prepare = 'false'\n[[suite]]\nmatch = 'cases'\nprepare = ''");
    sandbox.run("-e cat").exits(0);
}

#[test]
fn watch_follows_the_compiler_and_not_what_it_makes() {
    let sandbox = compiled_cases();
    sandbox.run("").exits(0);
    let _running = sandbox.start("--watch");
    wait_until(|| sandbox.read("log").contains("watching"));
    sandbox.script("compile", "exit 1");
    wait_until(|| sandbox.read("log").contains("4 failed"));
    assert_eq!(sandbox.read("log").matches("4 passed").count(), 1);
}

#[test]
fn the_case_s_folder_is_given_from_wherever_the_program_runs() {
    let sandbox = Sandbox::new();
    sandbox.case("t/a 한/1", "", "near").write("t/a 한/data", "near");
    for flags in ["", "--cwd case", "--cwd scratch", "--shell"] {
        sandbox.run(&format!("t -e 'cat {{case.dir}}/data' {flags}")).exits(0);
    }
    sandbox.run("t --cwd scratch --prepare 'cp {case.dir}/data .' -e 'cat data'").exits(0);
}

#[test]
fn a_program_that_is_left_from_before_is_never_run_in_silence() {
    let sandbox = compiled_cases();
    sandbox.run("t/1.src").exits(0);
    sandbox.run("t/1.src --cwd case").exits(0);
    sandbox.script("compile", "true");
    for cwd in [".", "scratch", "case"] {
        let ran = sandbox.run(&format!("t/1.src --strict --cwd {cwd}")).exits(1);
        ran.says("prepare names prog but did not write it");
    }
    sandbox.shell("rm prog");
    assert_eq!(sandbox.verdicts("t/1.src --cwd case"), ["CE"]);
}

#[test]
fn a_tool_that_both_steps_use_is_not_taken_for_a_product() {
    let sandbox = Sandbox::with_case("a", "a");
    sandbox.script("tool", "[ $1 = load ] || cat").write("cases/tool", "exit 1");
    sandbox.run("-e './tool run' --prepare './tool load {case.path}' --strict").exits(0);
    sandbox.run("-e 'sh tool run' --prepare true --cwd case --strict").exits(0);
}

#[test]
fn a_missing_compiler_cannot_become_a_green_gate() {
    let sandbox = compiled_cases();
    let flags = "--known-failures k --prepare no-such-compiler";
    sandbox
        .run(&format!("bless --known {flags}"))
        .exits(2)
        .says("a command in prepare was not found");
    sandbox
        .write("k", "CE t/1.src\nCE t/2.src\nCE t/3.src\nCE t/4.src")
        .run(flags)
        .exits(2)
        .says("was not found");
}

#[test]
fn watch_sees_an_edit_that_is_made_while_cases_run() {
    let sandbox = Sandbox::with_case("a", "a");
    sandbox.script("e.sh", "touch started; until [ -e go ]; do sleep 0.05; done; cat");
    let _running = sandbox.start("-e 'sh e.sh' --prepare true --watch");
    wait_until(|| sandbox.path("started").exists());
    sandbox.shell("echo 'echo b' > new; mv new e.sh; touch go");
    wait_until(|| sandbox.read("log").contains("1 failed"));
}
