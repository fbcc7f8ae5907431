//! Each promise of `--sandbox`: a small program does the thing without it, and fails to with it.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixDatagram;

use crate::test_project::*;

/// A project with `tests/programs/escape.c` built, and files for it to aim at.
fn project() -> Option<TestProject> {
    if lacks_landlock() {
        return None;
    }
    let project = TestProject::new();
    project
        .program("escape", "-w")
        .write("other/main.c", "a classmate's")
        .write("home/key", "private");
    Some(project)
}

/// `before` goes in front of the command, and `flags` after it.
fn attempt(project: &TestProject, act: &str, before: &str, flags: &str) -> Ran {
    project.case("cases/1", act.replace('@', project.path("").to_str().unwrap()), "done\n");
    project.shell("rm -rf temp; mkdir temp").exits(0);
    let variables = "HOME=\"$PWD/home\" TMPDIR=\"$PWD/temp\" TOKEN=private";
    project.shell(&format!("{variables} {before} caserun cases/1.in -e ./escape {flags}"))
}

/// In an act, `@` stands for the project's folder.
#[track_caller]
fn assert_refused(project: &TestProject, acts: &[&str]) {
    for act in acts {
        attempt(project, act, "", "--sandbox").exits(1).says("got 'refused'");
        attempt(project, act, "", "").exits(0);
    }
}

#[test]
fn answers_other_inputs_classmates_the_state_and_the_home_cannot_be_read() {
    let Some(project) = project() else { return };
    project.case("cases/2", "other", "other");
    let acts = [
        "read @cases/1.out",
        "read @cases/2.in",
        "read @other/main.c",
        "read @home/key",
        "read @.caserun/summary.json",
        "list @cases",
        "list @",
        "list @temp",
    ];
    assert_refused(&project, &acts);
}

#[test]
fn nothing_outside_the_scratch_folder_can_be_changed() {
    let Some(project) = project() else { return };
    let acts = [
        "write @cases/1.out", "write @new", "write @home/key", "write @.caserun/new",
        "truncate @other/main.c", "touch @other/main.c", "chown @other/main.c",
        "chmod @other/main.c", "remove @other/main.c",
    ];
    assert_refused(&project, &acts);
}

#[test]
fn allow_read_opens_a_path_for_reading_only() {
    let Some(project) = project() else { return };
    attempt(&project, "read @home/key", "", "--sandbox --allow-read home/key")
        .exits(0)
        .omits("warning");
    for act in ["write @home/key", "fchmod @home/key"] {
        attempt(&project, act, "", "--sandbox --allow-read home").exits(1).says("got 'refused'");
        attempt(&project, act, "", "").exits(0);
    }
    attempt(&project, "read @home/key", "", "--sandbox --allow-read .")
        .says("lets ./escape read cases/1.");
    attempt(&project, "read x", "", "--sandbox --allow-read absent")
        .exits(2)
        .says("absent does not exist");
}

#[test]
fn no_link_or_pipe_can_be_left_for_the_runner() {
    let Some(project) = project() else { return };
    assert_refused(&project, &["symlink @cases/1.out", "hardlink @home/key", "fifo"]);
}

#[test]
fn there_is_no_network_and_no_local_socket() {
    let Some(project) = project() else { return };
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let _local = UnixDatagram::bind(project.path("socket")).unwrap();
    let tcp_act = format!("tcp {}", tcp.local_addr().unwrap().port());
    let udp_act = format!("udp {}", udp.local_addr().unwrap().port());
    assert_refused(&project, &[&tcp_act, &udp_act, "unix @socket", "pair @socket"]);
}

#[test]
fn other_processes_are_out_of_reach() {
    let Some(project) = project() else { return };
    let mut own = project.command("exec sleep 600").spawn().unwrap();
    let acts = ["signal ", "limit ", "read /proc/"].map(|act| format!("{act}{}", own.id()));
    let [signal, limit, process] = &acts;
    assert_refused(&project, &[signal, limit, &format!("{process}/environ"), "share", "detach"]);
    // Before Linux 6.12, it is the filter that refuses a signal.
    project.program("old-kernel", "-shared -fPIC -DVERSION=3");
    attempt(&project, signal, "LD_PRELOAD=./old-kernel", "--sandbox")
        .exits(1)
        .says("got 'refused'");
    attempt(&project, "signal 0", "LD_PRELOAD=./old-kernel", "--sandbox").exits(0);
    own.kill().unwrap();
    own.wait().unwrap();
}

#[test]
fn the_environment_and_the_open_files_are_not_passed_on() {
    let Some(project) = project() else { return };
    assert_refused(&project, &["variable TOKEN"]);
    attempt(&project, "variable ASKED", "", "--sandbox --env ASKED=1").exits(0);
    attempt(&project, "inherit 7", "", "--sandbox 7<home/key").exits(1).says("got 'refused'");
    attempt(&project, "inherit 7", "", "7<home/key").exits(0);
}

#[test]
fn processes_and_threads_are_bounded() {
    let Some(project) = project() else { return };
    for act in ["processes", "threads"] {
        attempt(&project, act, "", "--sandbox")
            .exits(1)
            .says("RE cases/1.in: had more than 512 processes");
        attempt(&project, act, "", "").exits(0);
    }
}

#[test]
fn the_scratch_folder_is_bounded() {
    let Some(project) = project() else { return };
    for act in ["bytes", "nameless", "files"] {
        attempt(&project, act, "", "--sandbox -t 60")
            .exits(1)
            .says("OLE cases/1.in: wrote more than 1 GiB");
        attempt(&project, act, "", "-t 60").exits(0);
    }
}

#[test]
fn a_deep_scratch_folder_does_not_stop_the_next_case() {
    let Some(project) = project() else { return };
    project.case("cases/1", "nest", "done").case("cases/2", "nest", "done");
    project.shell("ulimit -n 100; caserun -e ./escape --sandbox -j 1").exits(0).says("2 passed");
}

#[test]
fn a_program_has_the_use_of_its_scratch_folder_and_of_its_input() {
    let Some(project) = project() else { return };
    let input = "1234567\n".repeat(50_000);
    let script =
        "mkdir d; printf '#!/bin/sh\\ncat /dev/stdin' >d/x; chmod +x d/x; touch y; mv d/x .; ./x";
    project.case("cases/1", &input, &input).write("a.sh", script);
    project.run("-e a.sh --sandbox").exits(0);
    project.run("-e 'cat {input}' --sandbox").exits(0);
    project.run("-e 'cat input' --sandbox --cwd scratch --prepare 'cp {input} input'").exits(0);
}

#[test]
fn a_build_is_confined_too_even_after_one_that_was_not() {
    let Some(project) = project() else { return };
    let answer = project.path("cases/1.out");
    let source =
        format!("#include <stdio.h>\nint main() {{ printf(\"%d\",\n#include {answer:?}\n); }}");
    project.case("cases/1", "", "4711\n").write("a.c", source);
    project.run("-e a.c").exits(0);
    project.run("-e a.c --sandbox").exits(1).says("fatal error").omits("4711");
    let makefile = format!("all:\n\tcp {answer:?} got\n");
    project.write("class/ann/Makefile", makefile).write("class/ann/run", "cat got");
    project.run("--submissions class --no-sandbox").exits(0);
    project.run("--submissions class").exits(1).says("cp: cannot");
}

#[test]
fn checkers_and_interactors_stay_outside() {
    let Some(project) = project() else { return };
    project.case("cases/1", "5\n", "5\n").write("a.sh", "head -n 1");
    project.script("check", "cat home/key \"$3\" >&2 && cmp \"$2\" \"$3\"");
    project.script("talk", "cat home/key >&2 && cat \"$1\" && read reply && test $reply = 5");
    project.run("-e a.sh --sandbox --checker ./check").exits(0);
    project.run("-e a.sh --sandbox --interactor ./talk").exits(0);
    project.write("a.sh", format!("cat {:?}", project.path("cases/1.out")));
    project.run("-e a.sh --interactor ./talk").exits(0);
    project.run("-e a.sh --sandbox --interactor ./talk").exits(1);
}

#[test]
fn every_default_language_works_inside() {
    let Some(project) = project() else { return };
    project.case("cases/1", "", "3\n");
    for (tool, name, code) in [
        ("cc", "a.c", "#include <stdio.h>\nint main() { puts(\"3\"); }"),
        ("g++", "a.cpp", "#include <cstdio>\nint main() { std::puts(\"3\"); }"),
        ("rustc", "a.rs", "fn main() { println!(\"3\") }"),
        ("go", "a.go", "package main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(\"3\") }"),
        (
            "javac",
            "a.java",
            "class A { public static void main(String[] a) { System.out.print(3); } }",
        ),
        ("fpc", "a.pas", "begin writeln(3) end."),
        ("python3", "a.py", "import json; print(json.loads('3'))"),
        ("node", "a.js", "console.log(require('fs').readFileSync('/dev/stdin') + 3)"),
        ("bash", "a.sh", "cat <(echo 3)"),
    ] {
        if !lacks(tool) {
            project.write(name, code).run(&format!("-e {name} --sandbox")).exits(0);
        }
    }
    project.run("-e a.c --sandbox --debug").exits(0);
    // CI does not install this one.
    if project.shell("command -v kotlinc").code == Some(0) {
        project.write("a.kt", "fun main() = println(3)").run("-e a.kt --sandbox").exits(0);
    }
}

#[test]
fn a_toolchain_under_the_home_folder_is_open_and_the_rest_of_it_is_not() {
    let Some(project) = project() else { return };
    project
        .case("cases/1", "", "lib\n")
        .write("a.own", "")
        .write("caserun.toml", "[languages.own]\nrun = 'own {source}'");
    for prefix in ["home/sdk", "home/.local"] {
        project.write(format!("{prefix}/lib/part"), "lib\n").write(format!("{prefix}/bin/own"), "");
        project.script(
            &format!("{prefix}/bin/own"),
            "cd \"${0%/*}/..\"; cat lib/part share/key ../key; true",
        );
        project.write("home/.local/share/key", "private");
        let run = |flag| {
            project.shell(&format!(
                "HOME=\"$PWD/home\" PATH=\"$PWD/{prefix}/bin:$PATH\" caserun -e a.own {flag}"
            ))
        };
        run("--sandbox").exits(0);
        run("").exits(1).says("private");
    }
}

#[test]
fn a_project_in_a_folder_that_is_open_stays_shut() {
    let Some(project) = project() else { return };
    let inner = "sdk/course";
    project.write("sdk/part", "").shell(&format!("mkdir {inner}; mv escape {inner}")).exits(0);
    for (file, code) in [("sdk/part", 0), ("sdk/course/cases/1.out", 1)] {
        project.case(
            &format!("{inner}/cases/1"),
            format!("read {}", project.path(file).display()),
            "done",
        );
        project
            .shell(&format!("cd {inner}; GOROOT=\"$OLDPWD/sdk\" caserun -e ./escape --sandbox"))
            .exits(code);
    }
}

#[test]
fn without_landlock_nothing_runs() {
    let project = TestProject::with_case("", "");
    project.write("class/ann.sh", format!("touch {:?}", project.path("ran")));
    for version in [0, 2] {
        project.program("old-kernel", &format!("-shared -fPIC -DVERSION={version}"));
        project
            .shell("LD_PRELOAD=./old-kernel caserun --submissions class")
            .exits(2)
            .says("--no-sandbox");
    }
    assert!(!project.path("ran").exists());
    project.shell("LD_PRELOAD=./old-kernel caserun --submissions class --no-sandbox").exits(0);
    assert!(project.path("ran").exists());
}
