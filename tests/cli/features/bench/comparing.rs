//! The regression check. Differences here are so large that no noise could hide them.

use crate::test_project::*;

fn source(rounds: u32) -> String {
    format!(
        "#include <stdio.h>\nint main(void) {{ for (volatile int i = 0; i < {rounds}; i++); puts(\"ok\"); }}"
    )
}

fn project() -> TestProject {
    let project = TestProject::with_case("", "ok");
    project.write("quick.c", source(1)).write("slow.c", source(40_000_000));
    project
}

#[test]
fn a_slowdown_is_reported_with_exit_3() {
    let project = project();
    project
        .run("bench -e slow.c --base quick.c --junit j.xml")
        .exits(3)
        .says("geometric mean")
        .says("smallest change");
    let case = &project.summary()["cases"][0];
    assert!(
        case["change"] == "slower"
            && case["interval"][0].as_f64() > Some(1.05)
            && case["samples_ns"].as_array().unwrap().len() >= 8
    );
    assert!(project.read("j.xml").contains("type=\"slower\""));
    project.run("report .caserun/summary.json").exits(3).says("slower");
}

/// `old` and `new` each use 20 ms of CPU time, and `new` first does `extra`.
fn with_extra(extra: &str) -> TestProject {
    let source = |extra: &str| {
        let headers = ["stdio", "stdlib", "time", "unistd"];
        let includes = String::from_iter(headers.map(|name| format!("#include <{name}.h>\n")));
        format!("{includes}int main(void) {{ {extra}; while (clock() < 20000); puts(\"ok\"); }}")
    };
    let project = TestProject::with_case("", "ok");
    project.write("old.c", source("")).write("new.c", source(extra));
    project
}

#[test]
fn more_waiting_draws_a_remark_and_gates_only_when_asked() {
    let project = with_extra("usleep(400000)");
    let bench = "bench -e new.c --base old.c --threshold 50";
    project.run(bench).exits(0).says("wall time rose").says("--measure cpu,wall");
    project.run(&format!("{bench} --measure wall")).exits(3).says("slower by wall time");
    let case = &project.summary()["cases"][0];
    assert!(
        case["measure"] == "wall" && case["measures"]["wall"]["new"].as_u64() > Some(400_000_000)
    );
}

#[test]
fn more_memory_draws_a_remark_and_gates_only_when_asked() {
    let project = with_extra(
        "volatile char *p = malloc(8 << 20); for (int i = 0; i < 8 << 20; i += 4096) p[i] = 1",
    );
    let bench = "bench -e new.c --base old.c --threshold 100";
    project.run(bench).exits(0).says("memory rose").says("--measure cpu,memory");
    project.write("caserun.toml", "measure = ['cpu', 'memory']");
    project.run(&format!("{bench} --junit j.xml")).exits(3).says("more memory");
    assert!(project.read("j.xml").contains("more memory"));
    project.run("report .caserun/summary.json").exits(3);
}

#[test]
fn instructions_gate_on_a_change_too_small_to_time() {
    if lacks("valgrind") {
        return;
    }
    let project = project();
    project.write("old.c", source(1_000_000)).write("new.c", source(1_020_000));
    let bench = "bench --base old.c --threshold 1 --measure instructions -t 0.2 -m 16";
    project.run(&format!("{bench} -e new.c")).exits(3).says("slower by instructions");
    let count =
        |side: &str| project.summary()["cases"][0]["measures"]["instructions"][side].clone();
    // A round of the loop is a load, an add, a store, a load, a comparison and a jump.
    let extra = count("new").as_u64().unwrap() - count("base").as_u64().unwrap();
    assert!((80_000..200_000).contains(&extra), "{extra}");
    project.run(&format!("{bench} -e old.c")).exits(0).says("same by instructions");
}

#[test]
fn the_instructions_of_a_scripts_children_are_counted() {
    if lacks("valgrind") {
        return;
    }
    let project = project();
    project
        .write("slow.c", source(2_000_000))
        .shell("cc -o slow slow.c && cc -o quick quick.c")
        .exits(0);
    project
        .run("bench --shell -e './slow | cat' --base './quick | cat' --measure instructions")
        .exits(3);
}

#[test]
fn without_valgrind_counting_says_how_to_install_it() {
    let project = project();
    project
        .shell("PATH=/nowhere \"$(command -v caserun)\" bench -e /bin/cat --base /bin/cat --measure instructions")
        .exits(2)
        .says("apt install valgrind");
}

#[test]
fn an_unknown_measure_is_refused_with_its_place() {
    let project = project();
    project
        .run("bench -e quick.c --base quick.c --measure cpu,speed")
        .exits(2)
        .says("instructions");
    project.write("caserun.toml", "budget = 5\nmeasure = 'cpu, speed'");
    project.run("bench -e quick.c --base quick.c").exits(2).says("caserun.toml:2:11").says("speed");
}

#[test]
fn a_built_ins_memory_cannot_gate() {
    let project = TestProject::new();
    project.case("cases/disks/1", DISKS, "11");
    project.run("bench --base disks:naive --measure memory").exits(2).says("cannot gate");
}

#[test]
fn a_slowdown_that_the_budget_leaves_unconfirmed_is_inconclusive() {
    let project = project();
    project.run("bench -e slow.c --base quick.c --budget 1us").says("raise --budget");
    let case = &project.summary()["cases"][0];
    assert!(case["change"] == "inconclusive" && case["samples_ns"].as_array().unwrap().len() == 8);
}

#[test]
fn a_speed_up_exits_0() {
    let project = project();
    project.run("bench -e quick.c --base slow.c").exits(0).says("faster");
}

#[test]
fn a_wrong_answer_is_never_timed() {
    let project = project();
    project.run("bench -e 'echo no' --base 'echo ok'").exits(1);
    assert!(
        project.summary()["cases"][0]["ratio"].is_null()
            && project.summary()["cases"][0]["cpu_ns"].is_null()
    );
}

#[test]
fn a_base_that_fails_every_case_is_an_error() {
    let project = project();
    project
        .run("bench -e 'echo ok' --base false")
        .exits(2)
        .says("the base got RE")
        .says("no case could be compared");
}

#[test]
fn a_base_that_fails_one_case_does_not_fail_the_run() {
    let project = project();
    project
        .case("cases/2", "ok", "ok")
        .run("bench -e 'echo ok' --base cat --threshold 500")
        .exits(0)
        .says("base WA");
}

#[test]
fn an_unchanged_program_is_recognised_as_the_saved_one() {
    let project = project();
    project.run("bench -e quick.c --save before").exits(0);
    project.run("bench -e quick.c --base saved:before").exits(0).says("the same program");
}

#[test]
fn a_saved_program_outlives_its_source_and_the_build_cache() {
    let project = project();
    project.run("bench -e quick.c --save before").exits(0);
    project.write("quick.c", source(40_000_000)).shell("rm -r .caserun/build");
    project.run("bench -e quick.c --base saved:before").exits(3);
}

#[test]
fn a_saved_script_keeps_the_files_that_it_loads() {
    let project = project();
    project
        .script("sol", ". ./lib.sh")
        .write("lib.sh", "echo ok")
        .run("bench -e ./sol --save script")
        .exits(0);
    project.write("lib.sh", "echo new").write("cases/1.out", "new");
    project.run("bench -e ./sol --base saved:script").exits(2).says("got 'ok'");
}

#[test]
fn a_saved_python_program_keeps_its_imports() {
    if lacks("python3") {
        return;
    }
    let project = project();
    project
        .write("sol.py", "from lib import words\nprint(words.OK)")
        .write("lib/words.py", "OK = 'ok'")
        .run("bench -e sol.py --save s")
        .exits(0);
    project
        .write("lib/words.py", "OK = 'new'")
        .write("cases/1.out", "new")
        .run("bench -e sol.py --base saved:s")
        .exits(2)
        .says("got 'ok'");
}

#[test]
fn a_saved_built_in_is_timed_without_its_start_up() {
    let project = TestProject::new();
    project.case("cases/disks/1", DISKS, "11").run("bench --save b").exits(0);
    project.run("bench --base saved:b --threshold 300").exits(0).says("the same program");
    assert!(project.summary()["cases"][0]["peak_memory_bytes"].is_null());
}

#[test]
fn a_format_1_save_still_runs() {
    let project = project();
    let manifest = r#"{"format":1,"engines":[{"name":"old","builtin":false,"argv":["/bin/sh","{home}/p/sol.sh"],"roots":["{home}/p/sol.sh"],"folder":"{home}/p"}]}"#;
    project
        .write(".caserun/saved/s/manifest.json", manifest)
        .write(".caserun/saved/s/files/p/sol.sh", "echo ok");
    project
        .run("bench -e 'echo ok' --base saved:s --threshold 500")
        .exits(0)
        .says("1 case against saved:s");
}

#[test]
fn what_cannot_be_kept_is_refused() {
    let project = project();
    project
        .write("answer", "ok")
        .run("bench -e \"sh -c 'cat answer'\" --save s")
        .exits(2)
        .says("names no file");
    project
        .write(".answer", "ok")
        .script("hidden", "cat .answer")
        .run("bench -e ./hidden --save s")
        .exits(2)
        .says("away from this folder");
    project.script("rooted", &format!("cat '{}'", project.path("answer").display()));
    project.run("bench -e ./rooted --save s").exits(2).says("today's");
    project.run("bench -e quick.c --base saved:s").exits(2).says("nothing is saved");
}

fn committed_project() -> TestProject {
    let project = project();
    let engine = "[engines.mine]\nbuild = 'cc -o built sol.c'\ncommand = './built'";
    project
        .write("sol.c", "#include \"quick.c\"")
        .write("caserun.toml", engine)
        .write(".gitignore", "built")
        .commit();
    project
}

#[test]
fn a_git_revision_is_built_without_touching_the_work_tree() {
    if lacks("git") {
        return;
    }
    let project = committed_project();
    let state =
        || project.shell("git status --porcelain; git ls-files --stage; git worktree list").stdout;
    project.write("quick.c", source(40_000_000));
    let before = state();
    project.run("bench -e sol.c --base git:HEAD").exits(3);
    project.run("bench -e mine --base git:HEAD").exits(3);
    assert_eq!(state(), before);
}

#[test]
fn an_engine_that_a_revision_cannot_supply_is_refused() {
    if lacks("git") {
        return;
    }
    let project = committed_project();
    project.shell("cc -o built sol.c").exits(0);
    project.run("bench -e ./built --base git:HEAD").exits(2).says("not in that revision");
    project.run("bench -e 'echo ok' --base git:HEAD").exits(2).says("names no file");
    project.run("bench -e dust --base git:HEAD").exits(2).says("own repository");
}

#[test]
fn an_unknown_revision_is_refused() {
    if lacks("git") {
        return;
    }
    committed_project().run("bench -e sol.c --base git:nope").exits(2).says("no revision");
}

#[test]
fn a_search_path_or_a_command_that_leads_to_todays_code_is_refused() {
    if lacks("git") {
        return;
    }
    let project = project();
    let here = project.path("");
    let engine = format!(
        "[engines.made]\nbuild = ['cp', '{}/mine', 'made']\ncommand = './made'",
        here.display()
    );
    project.script("mine", "echo ok").write("caserun.toml", engine).commit();
    let attempts = [
        "CPATH=$(pwd -P) caserun bench -e quick.c --base git:HEAD",
        "caserun bench -e made --base git:HEAD",
    ];
    for attempt in attempts {
        project.shell(attempt).exits(2).says("today's");
    }
}
