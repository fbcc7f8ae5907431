//! Buggy programs get the right verdict, and leave nothing running.

#![cfg(target_os = "linux")]

use crate::test_project::*;

fn project() -> TestProject {
    let project = TestProject::with_case("input\n".repeat(100_000), "ok\n");
    project.program("misbehave", "").write("pids", "");
    project
}

fn survivors(project: &TestProject) -> usize {
    let is_alive = |pid: &&str| {
        std::fs::read_to_string(format!("/proc/{pid}/stat"))
            .is_ok_and(|stat| stat.contains("(misbehave)") && !stat.contains(") Z"))
    };
    project.read("pids").lines().filter(is_alive).count()
}

fn engine(mode: &str) -> String {
    format!("-e 'env MISBEHAVE_PIDS=pids ./misbehave {mode}'")
}

fn check(table: &[(&str, &str, &str, &str)]) {
    let project = project();
    for (mode, flags, verdict, message) in table {
        project.run(&format!("{} {flags}", engine(mode))).says(message).omits("\x1b");
        assert_eq!(project.column("verdict"), [*verdict], "{mode}");
        assert_eq!(survivors(&project), 0, "{mode}");
    }
}

#[test]
fn each_way_of_ending_gets_its_verdict() {
    check(&[
        ("ok", "", "AC", ""),
        ("no-read", "", "AC", ""),
        ("work", "", "AC", ""),
        ("mmap-stdin", "", "AC", ""),
        ("exit1", "", "RE", "exited with code 1"),
        ("segv", "", "RE", "SIGSEGV"),
        ("abort", "", "RE", "SIGABRT"),
        ("nonsense", "", "RE", "│   reserve"),
    ]);
}

#[test]
fn a_stray_child_is_ended_without_failing_the_case() {
    check(&[("child", "", "AC", ""), ("child-quiet", "", "AC", ""), ("session", "", "AC", "")]);
}

#[test]
fn unprintable_output_is_escaped() {
    check(&[("non-utf8", "", "WA", r"ok\xff\xfe"), ("escapes", "", "WA", r"\x1b[2J")]);
}

#[test]
fn the_time_limit_is_enforced() {
    check(&[
        ("busy", "-t 0.1", "TLE", "of CPU time"),
        ("ignore-term", "-t 0.1", "TLE", ""),
        ("close-stdout", "-t 0.1", "TLE", ""),
        ("sleep", "-t 0.1", "TLE", "sleeping or blocked"),
        ("sleep 300", "-t 0.2", "AC", ""),
        ("threads 200", "-t 0.3", "TLE", "the limit is 300 ms"),
    ]);
}

#[test]
fn the_memory_limit_counts_only_touched_pages() {
    check(&[
        ("touch", "-m 64", "MLE", "the limit is 64 MiB"),
        ("touch-hang", "-m 64", "MLE", ""),
        ("reserve", "-m 64", "AC", ""),
    ]);
}

#[test]
fn deep_recursion_passes_unless_the_stack_is_limited() {
    check(&[
        ("recurse 100", "-m 256", "AC", ""),
        ("recurse 100", "--stack-limit 8", "RE", "stack overflow"),
    ]);
}

#[test]
fn the_output_limit_counts_only_stdout() {
    check(&[
        ("flood-out", "--output-limit 20", "OLE", "20 MiB"),
        ("flood-out 1", "--output-limit 1KiB", "OLE", ""),
        ("flood-err", "--output-limit 1 -m 16", "AC", ""),
    ]);
}

#[test]
fn large_outputs_do_not_block() {
    let project = project();
    project.write("cases/1.out", format!("{}\n", "x".repeat(63)).repeat(10 << 14));
    project.run(&engine("emit 10")).exits(0);
    project.run(&engine("write-first 10")).exits(0);
}

#[test]
fn descendants_count_towards_the_time_limit() {
    let project = project();
    project
        .script("spin", "./misbehave busy; true")
        .run("-e ./spin -t 0.2")
        .says("TLE")
        .says("of CPU time; the limit");
}

#[test]
fn descendants_count_towards_the_memory_limit() {
    let project = project();
    project
        .script("hogs", "./misbehave touch-hang 40 & ./misbehave touch-hang 40")
        .run("-e ./hogs -m 64")
        .says("MLE");
}

#[test]
fn nothing_outlives_a_runner_that_is_signalled() {
    for (signal, code) in [("INT", Some(130)), ("TERM", Some(130)), ("KILL", None)] {
        let project = project();
        project.script(
            "sol",
            "export MISBEHAVE_PIDS=pids; ./misbehave session; ./misbehave ignore-term",
        );
        let running = project.start("-e ./sol");
        wait_until(|| project.read("pids").lines().count() == 3);
        assert_eq!(running.signal(signal), code);
        // Left alone, they would end themselves after 15 s.
        let began = std::time::Instant::now();
        wait_until(|| survivors(&project) == 0);
        assert!(began.elapsed().as_secs() < 10);
        assert!(code.is_none() || project.column("verdict") == ["SKIPPED"]);
    }
}

#[test]
fn peak_memory_is_the_programs_own_even_after_a_large_case() {
    if lacks("/usr/bin/time") {
        return;
    }
    let project = project();
    let modes = ["emit 100", "touch 100", "touch 1", "touch 64"];
    let suite =
        |(at, mode)| format!("[[suite]]\nmatch = '{at}.in'\nengine = './misbehave {mode}'\n");
    (0..modes.len()).for_each(|at| _ = project.case(&format!("t/{at}"), "", "ok"));
    project
        .write("caserun.toml", String::from_iter(modes.iter().enumerate().map(suite)))
        .run("t -j 1");
    for at in [2, 3] {
        let theirs: i64 = project
            .shell(&format!("/usr/bin/time -f %M ./misbehave {}", modes[at]))
            .stderr
            .trim()
            .parse()
            .unwrap();
        let ours = project.summary()["cases"][at]["peak_memory_bytes"].as_i64().unwrap() / 1024;
        assert!((ours - theirs).abs() < 2048, "{ours} KiB against {theirs} KiB");
    }
}
