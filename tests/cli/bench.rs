//! The regression check. Differences here are so large that no noise could hide them.

use crate::sandbox::*;

fn source(rounds: u32) -> String {
    format!(
        "#include <stdio.h>\nint main(void) {{ for (volatile int i = 0; i < {rounds}; i++); puts(\"ok\"); }}"
    )
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_case("", "ok");
    sandbox.write("quick.c", source(1)).write("slow.c", source(40_000_000));
    sandbox
}

#[test]
fn a_slowdown_is_reported_with_exit_3() {
    let sandbox = sandbox();
    sandbox
        .run("bench -e slow.c --base quick.c --junit j.xml")
        .exits(3)
        .says("geometric mean")
        .says("smallest change");
    let case = &sandbox.summary()["cases"][0];
    assert!(
        case["change"] == "slower"
            && case["interval"][0].as_f64() > Some(1.05)
            && case["samples_ns"].as_array().unwrap().len() == 30
    );
    assert!(sandbox.read("j.xml").contains("type=\"slower\""));
    sandbox.run("report .caserun/summary.json").exits(3).says("slower");
}

#[test]
fn a_speed_up_exits_0() {
    let sandbox = sandbox();
    sandbox.run("bench -e quick.c --base slow.c").exits(0).says("faster");
}

#[test]
fn a_wrong_answer_is_never_timed() {
    let sandbox = sandbox();
    sandbox.run("bench -e 'echo no' --base 'echo ok'").exits(1);
    assert!(
        sandbox.summary()["cases"][0]["ratio"].is_null()
            && sandbox.summary()["cases"][0]["cpu_ns"].is_null()
    );
}

#[test]
fn a_base_that_fails_every_case_is_an_error() {
    let sandbox = sandbox();
    sandbox
        .run("bench -e 'echo ok' --base false")
        .exits(2)
        .says("the base got RE")
        .says("no case could be compared");
}

#[test]
fn a_base_that_fails_one_case_does_not_fail_the_run() {
    let sandbox = sandbox();
    sandbox
        .case("cases/2", "ok", "ok")
        .run("bench -e 'echo ok' --base cat --threshold 500")
        .exits(0)
        .says("base WA");
}

#[test]
fn an_unchanged_program_is_recognised_as_the_saved_one() {
    let sandbox = sandbox();
    sandbox.run("bench -e quick.c --save before").exits(0);
    sandbox.run("bench -e quick.c --base saved:before").exits(0).says("the same program");
}

#[test]
fn a_saved_program_outlives_its_source_and_the_build_cache() {
    let sandbox = sandbox();
    sandbox.run("bench -e quick.c --save before").exits(0);
    sandbox.write("quick.c", source(40_000_000)).shell("rm -r .caserun/build");
    sandbox.run("bench -e quick.c --base saved:before").exits(3);
}

#[test]
fn a_saved_script_keeps_the_files_that_it_loads() {
    let sandbox = sandbox();
    sandbox
        .script("sol", ". ./lib.sh")
        .write("lib.sh", "echo ok")
        .run("bench -e ./sol --save script")
        .exits(0);
    sandbox.write("lib.sh", "echo new").write("cases/1.out", "new");
    sandbox.run("bench -e ./sol --base saved:script").exits(2).says("got 'ok'");
}

#[test]
fn a_saved_python_program_keeps_its_imports() {
    if lacks("python3") {
        return;
    }
    let sandbox = sandbox();
    sandbox
        .write("sol.py", "from lib import words\nprint(words.OK)")
        .write("lib/words.py", "OK = 'ok'")
        .run("bench -e sol.py --save s")
        .exits(0);
    sandbox
        .write("lib/words.py", "OK = 'new'")
        .write("cases/1.out", "new")
        .run("bench -e sol.py --base saved:s")
        .exits(2)
        .says("got 'ok'");
}

#[test]
fn a_saved_built_in_is_timed_without_its_start_up() {
    let sandbox = Sandbox::new();
    sandbox.case("cases/disks/1", DISKS, "11").run("bench --save b").exits(0);
    sandbox.run("bench --base saved:b --threshold 300").exits(0).says("the same program");
    assert!(sandbox.summary()["cases"][0]["peak_memory_bytes"].is_null());
}

#[test]
fn a_format_1_save_still_runs() {
    let sandbox = sandbox();
    let manifest = r#"{"format":1,"engines":[{"name":"old","builtin":false,"argv":["/bin/sh","{home}/p/sol.sh"],"roots":["{home}/p/sol.sh"],"folder":"{home}/p"}]}"#;
    sandbox
        .write(".caserun/saved/s/manifest.json", manifest)
        .write(".caserun/saved/s/files/p/sol.sh", "echo ok");
    sandbox
        .run("bench -e 'echo ok' --base saved:s --threshold 500")
        .exits(0)
        .says("1 case against saved:s");
}

#[test]
fn what_cannot_be_kept_is_refused() {
    let sandbox = sandbox();
    sandbox
        .write("answer", "ok")
        .run("bench -e \"sh -c 'cat answer'\" --save s")
        .exits(2)
        .says("names no file");
    sandbox
        .write(".answer", "ok")
        .script("hidden", "cat .answer")
        .run("bench -e ./hidden --save s")
        .exits(2)
        .says("away from this folder");
    sandbox.script(
        "rooted",
        &format!("cat '{}'", sandbox.path("answer").canonicalize().unwrap().display()),
    );
    sandbox.run("bench -e ./rooted --save s").exits(2).says("today's");
    sandbox.run("bench -e quick.c --base saved:s").exits(2).says("nothing is saved");
}

fn committed_project() -> Sandbox {
    let sandbox = sandbox();
    let engine = "[engines.mine]\nbuild = 'cc -o built sol.c'\ncommand = './built'";
    sandbox
        .write("sol.c", "#include \"quick.c\"")
        .write("caserun.toml", engine)
        .write(".gitignore", "built")
        .commit();
    sandbox
}

#[test]
fn a_git_revision_is_built_without_touching_the_work_tree() {
    if lacks("git") {
        return;
    }
    let sandbox = committed_project();
    let state =
        || sandbox.shell("git status --porcelain; git ls-files --stage; git worktree list").stdout;
    sandbox.write("quick.c", source(40_000_000));
    let before = state();
    sandbox.run("bench -e sol.c --base git:HEAD").exits(3);
    sandbox.run("bench -e mine --base git:HEAD").exits(3);
    assert_eq!(state(), before);
}

#[test]
fn an_engine_that_a_revision_cannot_supply_is_refused() {
    if lacks("git") {
        return;
    }
    let sandbox = committed_project();
    sandbox.shell("cc -o built sol.c").exits(0);
    sandbox.run("bench -e ./built --base git:HEAD").exits(2).says("not in that revision");
    sandbox.run("bench -e 'echo ok' --base git:HEAD").exits(2).says("names no file");
    sandbox.run("bench -e dust --base git:HEAD").exits(2).says("own repository");
}

#[test]
fn an_unknown_revision_is_refused() {
    if lacks("git") {
        return;
    }
    committed_project().run("bench -e sol.c --base git:nope").exits(2).says("no revision");
}

#[test]
fn roundabout_ways_to_todays_code_are_refused() {
    if lacks("git") {
        return;
    }
    let sandbox = sandbox();
    sandbox
        .script("mine", "echo ok")
        .script("by-path", "exec mine")
        .script("by-home", "exec ~/mine");
    sandbox.write("caserun.toml", "[engines.made]\nbuild = 'sh make.sh'\ncommand = './made'");
    sandbox.shell("echo \"cp '$(pwd -P)/mine' made\" >make.sh");
    sandbox.commit();
    let attempts = [
        "PATH=$(pwd -P):$PATH caserun bench -e ./by-path --save s",
        "PATH=$(pwd -P):$PATH caserun bench -e ./by-path --base git:HEAD",
        "HOME=$(pwd -P) caserun bench -e ./by-home --save s",
        "CPATH=$(pwd -P) caserun bench -e quick.c --base git:HEAD",
        "caserun bench -e made --base git:HEAD",
    ];
    for attempt in attempts {
        sandbox.shell(attempt).exits(2).says("today's");
    }
}
