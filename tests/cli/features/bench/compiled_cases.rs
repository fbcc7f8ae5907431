//! Earlier versions of a compiler, whose work is done by `prepare`.

use crate::test_project::*;

const CONFIG: &str = "input = '*.src'\nprepare = '\"$CASERUN_ROOT/mycc\" {case.path} -o prog'\nengine = './prog'\ncwd = 'scratch'\n";
const BENCH: &str = "bench --measure wall --base";

/// What it makes of a source prints that source, after this pause.
fn compiler(pause: &str) -> String {
    format!(
        "printf '#!/bin/sh\\nsleep {pause}\\necho %s\\n' \"$(cat \"$1\")\" > \"$3\"; chmod +x \"$3\""
    )
}

fn project() -> TestProject {
    let project = TestProject::new();
    project.write("cases/1.src", "7\n").write("cases/1.out", "7\n").write("caserun.toml", CONFIG);
    project.script("mycc", &compiler("0.02"));
    project
}

#[test]
fn each_side_is_compiled_by_its_own_version() {
    let project = project();
    project.commit();
    project.run("bench --save old").exits(0);
    project.script("mycc", &compiler("0.08"));
    for base in ["git:HEAD", "saved:old"] {
        let ran = project.run(&format!("{BENCH} {base}")).exits(3).omits("the same program");
        assert!(
            ran.stdout.lines().last().unwrap().starts_with("slower by wall time, though 1 passed"),
            "{}",
            ran.stdout
        );
    }
}

#[test]
fn a_revision_is_prepared_as_its_own_config_says() {
    let project = project();
    project.commit();
    project.shell("mv mycc newcc").exits(0);
    project.write("caserun.toml", CONFIG.replace("mycc", "newcc"));
    project
        .run(&format!("{BENCH} git:HEAD --threshold 400"))
        .exits(0)
        .says("1 case against git:HEAD");
}

#[test]
fn a_compiler_that_git_does_not_track_needs_a_build_step() {
    let project = project();
    project.write(".gitignore", "mycc\n").shell("cp mycc mycc.sh").exits(0);
    project.commit();
    project.script("mycc.sh", &compiler("0.08"));
    project.run(&format!("{BENCH} git:HEAD")).exits(2).says("mycc, which is not in that revision");
    let built = CONFIG.replace("'./prog'", "'compiled'")
        + "[engines.compiled]\nbuild = 'cp mycc.sh mycc'\ncommand = './prog'";
    project.write("caserun.toml", built).run(&format!("{BENCH} git:HEAD")).exits(3);
}

#[test]
fn a_step_that_would_reach_todays_compiler_is_refused() {
    let project = project();
    project.commit();
    let steps = [
        (
            format!("--prepare '{} {{case.path}} -o prog'", project.path("mycc").display()),
            "which is today's",
        ),
        ("--prepare '../mycc {case.path} -o prog' --cwd case".into(), "would run today's files"),
        ("--prepare 'cp /bin/true prog'".into(), "names no file that the revision holds"),
    ];
    for (flags, why) in steps {
        project.run(&format!("{BENCH} git:HEAD {flags}")).exits(2).says(why);
    }
}

#[test]
fn a_run_that_is_seen_to_reach_todays_compiler_is_refused() {
    let project = project();
    project.script("wrapper", "mycc \"$@\"").commit();
    for step in [
        "{case.dir}/../mycc {case.path} -o prog -I $CASERUN_ROOT",
        "$CASERUN_ROOT/wrapper {case.path} -o prog",
    ] {
        project
            .shell(&format!("PATH=$PWD:$PATH caserun {BENCH} git:HEAD --prepare '{step}'"))
            .exits(2)
            .says("mycc, which is today's");
    }
}

#[test]
fn what_an_earlier_step_left_is_not_saved_as_the_program() {
    let project = project();
    project.script("prog", "echo 7");
    project
        .run("bench --save old --prepare 'printf \"#!/bin/sh\" > prog && chmod +x prog' --compare none")
        .exits(2)
        .says("names no file that holds the program");
}
