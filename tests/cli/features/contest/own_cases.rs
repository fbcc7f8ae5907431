//! A source and the cases that are named for it: finding them, adding to them, and `init`.

use crate::test_project::*;

const ECHO: &str = "cat";

fn ids(project: &TestProject, arguments: &str) -> Vec<String> {
    project.run(arguments).exits(0);
    project.column("id")
}

/// Has two problems, `a` and `ab`, and a first part `a2` of a third.
fn contest() -> TestProject {
    let contest = TestProject::new();
    for stem in ["a1", "a.3", "a/1", "ab1", "a2.1", "a21"] {
        contest.case(stem, "1\n", "1\n");
    }
    contest.write("a_input0.txt", "1").write("a_output0.txt", "1");
    contest.write("a.sh", ECHO).write("ab.sh", ECHO).write("a2.sh", ECHO);
    contest
}

#[test]
fn a_source_runs_the_cases_that_are_named_for_it() {
    let contest = contest();
    let of_a = ["a/1.in", "a.3.in", "a1.in", "a21.in", "a_input0.txt"];
    assert_eq!(ids(&contest, "a.sh --strict"), of_a);
    assert_eq!(ids(&contest, "-e 'sh a.sh'"), of_a);
    assert_eq!(ids(&contest, "ab.sh"), ["ab1.in"]);
    assert_eq!(ids(&contest, "a2.sh"), ["a2.1.in"]);
    contest.write("A_slow.sh", ECHO).write("b.sh", ECHO);
    assert_eq!(ids(&contest, "A_slow.sh"), of_a);
    contest.run("a.sh ab.sh").exits(2).says("a.sh and ab.sh each have cases of their own");
    contest.run("b.sh").exits(4).says("`caserun add b.sh`").omits("init");
    contest.write("a7.out", "").run("a.sh").tells("orphan", "a7.out");
}

#[test]
fn a_usual_folder_comes_before_a_sources_own_cases() {
    let contest = contest();
    contest.case("tests/1", "", "");
    assert_eq!(ids(&contest, "a.sh --strict"), ["tests/1.in"]);
    let note = "ab1.in is named for ab.sh, but tests comes first";
    contest.run("ab.sh").says(note);
    contest.run("add ab.sh --in a1.in").says(note);
}

#[test]
fn a_run_says_when_names_leave_room_for_doubt() {
    let contest = contest();
    contest.run("a.sh").says("a2.sh takes a2.1.in, so a.sh does not");
    contest.write("ab_slow.sh", ECHO).run("ab_slow.sh").says("so it has those of `ab`");
    contest.write("a-plus-b.sh", ECHO).run("a-plus-b.sh").exits(4);
    contest.case("two-sum/1", "", "").write("two_sum.sh", ECHO);
    assert_eq!(ids(&contest, "two_sum.sh --strict"), ["two-sum/1.in"]);
    contest.write("two_sum2.out", "").run("two_sum.sh").tells("orphan", "two_sum2.out");
}

#[test]
fn add_neither_hides_a_case_nor_writes_another_problems() {
    for (source, other_source, old, new) in [
        ("a_slow.sh", "a.sh", "a", "a1"),
        ("b2.sh", "b3.sh", "b2_sample", "b2.1"),
        ("a.sh", "a3.sh", "a2", "a4"),
    ] {
        let project = TestProject::new();
        project.case(old, "", "").write(source, ECHO).write(other_source, ECHO).write("new", "");
        project.run(&format!("add {source} --in new --out new")).exits(0).omits("warning");
        let (mut found, mut both) =
            (ids(&project, source), [old, new].map(|stem| format!("{stem}.in")));
        found.sort();
        both.sort();
        assert_eq!(found, both);
    }
    for name in ["test", "cases"] {
        let project = TestProject::new();
        project.write(format!("{name}.sh"), ECHO).write("new", "");
        project.run(&format!("add {name}.sh --in new")).says(&format!("created {name}1.in"));
    }
}

#[test]
fn a_source_among_the_cases_is_blessed_as_a_case() {
    for config in ["[engines.tool]\ncommand = 'cat'", "engine = 'cat'"] {
        let project = TestProject::new();
        project.write("caserun.toml", config).case("cases/tool/new_1", "1", "1");
        project.write("cases/tool/new.sh", "echo 2").run("bless cases/tool/new.sh --all").exits(0);
        assert_eq!(project.read("cases/tool/new.out"), "echo 2");
        assert_eq!(project.read("cases/tool/new_1.out"), "1");
    }
}

#[test]
fn a_stray_file_does_not_replace_a_built_in_generator() {
    let project = TestProject::new();
    project.write("a.sh", "echo 0").write("a_gen.sh", "exit 1");
    project.run("stress a.sh --reference dust --no-shrink").exits(1).omits("a_gen");
}

#[test]
fn init_in_the_middle_of_a_contest_mixes_no_problems_and_hides_none() {
    let contest = TestProject::new();
    contest.case("a/1", "1", "1").case("b/1", "1", "2").write("a.sh", ECHO).run("init").exits(0);
    assert!(contest.read("caserun.toml").contains("such as b/1.in"));
    assert_eq!(ids(&contest, "a.sh --strict"), ["a/1.in"]);
    contest.write("b.sh", ECHO).run("--strict").exits(1).tells("stray-file", "b.sh");
}

#[test]
fn a_compiled_program_in_a_glob_is_no_case() {
    let project = TestProject::new();
    project.case("a1", "1", "1").write("a.sh", ECHO).shell("cp /bin/true a; cp a a.out");
    assert_eq!(ids(&project, "run a*"), ["a1.in"]);
}

#[test]
fn bless_and_bench_take_a_source_and_find_its_cases() {
    let project = TestProject::new();
    project.write("a1.in", "7\n").write("a.sh", ECHO).write("a_brute.sh", ECHO);
    project.run("bless a_brute.sh").exits(0).says("created a1.out");
    project.run("bench a.sh --base a_brute.sh --threshold 100000").exits(0).says("a1.in");
    // This may be a compiler's first case, and bless must not take a case for an engine.
    project
        .write("caserun.toml", "engine = 'cat'")
        .write("new.c", "text")
        .run("bless new.c")
        .exits(2)
        .says("may be an engine or a case");
    project.run("bless new.c --input '*.c'").exits(0);
    assert_eq!(project.read("new.out"), "text");
}

#[test]
fn a_case_that_is_added_while_watching_is_run() {
    let project = TestProject::new();
    project.write("a.sh", ECHO).write("seven", "7\n");
    let running = project.start("a.sh --watch");
    wait_until(|| project.read("log").contains("watching"));
    for count in 1..=2 {
        project.run("add a.sh --in seven --out seven").exits(0);
        wait_until(|| project.read("log").contains(&format!("{count} passed")));
    }
    running.signal("INT");
}

#[test]
fn add_goes_on_from_the_last_case_and_replaces_nothing() {
    for (files, created) in [
        (&[][..], "a/1.in and a/1.out"),
        (&["a"], "a1.in and a1.out"),
        (&["a.in", "a.out"], "a1.in and a1.out"),
        (&["a9.in", "a9.ans", "a10.ans"], "a11.in and a11.ans"),
        (&["a_input09.txt", "a_output09.txt"], "a_input10.txt and a_output10.txt"),
        (&["tests/big.in", "tests/big.out"], "tests/1.in and tests/1.out"),
    ] {
        let project = TestProject::new();
        files.iter().for_each(|file| _ = project.write(file, "old\n"));
        project.write("a.sh", ECHO).write("new", "new\n");
        project
            .run("add a.sh --in new --out new")
            .exits(0)
            .says(&format!("created {created}"))
            .omits("warning");
        assert!(files.iter().all(|file| project.read(file) == "old\n"));
        project.run("a.sh").exits(0).says(created.split(' ').next().unwrap());
    }
}

#[test]
fn add_takes_a_piped_input_and_refuses_an_empty_one() {
    let project = TestProject::new();
    project.write("a.sh", ECHO).shell("echo 5 | caserun add a.sh").exits(0).says("no answer yet");
    assert_eq!(project.verdicts("a.sh"), ["MISSING"]);
    project.run("add a.sh").exits(2).says("no input was given");
    project.run("add b.sh").exits(2).says("b.sh is no source file");
}

#[test]
fn add_asks_for_both_at_a_terminal() {
    if lacks("script") {
        return;
    }
    let project = TestProject::new();
    let typing = "printf '1\\n\\n2\\n\\004 3\\n\\004'";
    project
        .write("a.sh", ECHO)
        .shell(&format!("{typing} | script -qec 'caserun add a.sh' /dev/null"))
        .exits(0)
        .says("its answer");
    assert_eq!([project.read("a/1.in"), project.read("a/1.out")], ["1\n\n2\n", " 3\n"]);
}

#[test]
fn a_dash_runs_the_source_once_on_stdin_under_its_problems_limits() {
    let project = TestProject::new();
    project.write("a.sh", "read n; echo $((n * 2)); echo thinking >&2; exit $((n == 0))");
    let ran = project.shell("echo 21 | caserun a.sh -").exits(0).says("│ thinking");
    assert_eq!(ran.stdout, "42\n");
    project.shell("echo 0 | caserun a.sh -").exits(1).says("RE stdin: exited with code 1");
    project
        .write("a.sh", "while :; do :; done")
        .write("a/caserun-problem.toml", "time-limit = '50ms'");
    project.run("a.sh -").exits(1).says("the limit is 50");
    project.run("-").exits(2).says("as in `caserun a.cpp -`");
    project.write("b.c", "int main( {").run("b.c -").exits(1).says("b.c failed to build");
}

#[test]
fn stress_finds_its_helpers_and_says_how_to_keep_what_it_finds() {
    let project = TestProject::new();
    project
        .write("a.sh", "read n; echo $((n < 300 ? n : 0))")
        .write("a_gen.sh", "echo $(($1 * 200))");
    project.run("stress a.sh").exits(2).says("call it a_brute.py");
    project.write("a_brute.sh", "read n; echo $n");
    project.assert_screen("stress_by_name", "caserun stress a.sh");
    let ran = project.run("stress a.sh --no-shrink").exits(1).says("│ 400").omits("shrunk");
    project.shell(ran.stdout.split("keep it:").nth(1).unwrap()).exits(0);
    assert_eq!([project.read("a/1.in"), project.read("a/1.out")], ["400\n", "400\n"]);
    project.write("a_gen.c", "").run("stress a.sh").exits(2).says("could each be the generator");
}

#[test]
fn init_gives_each_source_of_a_contest_its_own_cases() {
    let contest = contest();
    contest.write("a_gen.sh", "").write("a_v2.sh", "").run("init").exits(0).says("found 7 cases");
    assert!(!contest.path("cases").exists());
    contest.run("--strict").exits(0);
    let engines = ["a.sh", "a.sh", "a.sh", "a2.sh", "a.sh", "a.sh", "ab.sh"];
    assert_eq!(contest.column("engine"), engines);
    assert_eq!(ids(&contest, "ab.sh --strict"), ["ab1.in"]);
}

#[test]
fn init_names_the_folders_and_the_solution_that_it_finds() {
    for (sources, engines) in [
        (&["answer.sh", "gen.sh"][..], ["answer.sh", "answer.sh"]),
        (&["x/one.sh", "y/two.sh"], ["x/one.sh", "y/two.sh"]),
    ] {
        let project = TestProject::new();
        project.case("x/t/1", "", "").case("y/1", "", "");
        sources.iter().for_each(|source| _ = project.write(source, ECHO));
        project.shell("caserun init && caserun --strict").exits(0);
        assert_eq!(project.column("engine"), engines);
    }
}

#[test]
fn a_mistyped_command_gets_a_suggestion_and_a_folder_does_not() {
    let project = TestProject::new();
    for (word, meant) in [
        ("benhc --base x", "bench"),
        ("-q stres", "stress"),
        ("test", "run"),
        ("comp", "completions"),
    ] {
        project.run(word).exits(2).says(&format!("did you mean `caserun {meant}`?"));
    }
    for folder in ["stres", "comp"] {
        project.case(&format!("{folder}/1"), "", "").run(&format!("{folder} -e cat")).exits(0);
    }
}

#[test]
fn the_short_help_of_run_fits_a_small_screen() {
    let help = TestProject::new().run("run -h").exits(0).stdout;
    assert!(help.lines().count() <= 24 && help.lines().all(|line| line.len() <= 80), "{help}");
}

#[test]
fn a_source_in_a_folder_of_its_own_takes_the_tests_beside_it() {
    let project = TestProject::new();
    project
        .case("a/test/sample-1", "1\n", "1\n")
        .case("b/test/sample-1", "1\n", "2\n")
        .write("a/main.sh", "cat");
    assert_eq!(project.verdicts("a/main.sh"), ["AC"]);
    project.write("b/x.sh", "cat").write("b/y.sh", "cat").run("b/x.sh").exits(4);
}

#[test]
fn a_failure_that_follows_from_freopen_names_the_flag_that_mends_it() {
    let project = TestProject::with_case("1\n", "2\n");
    let code = "#include <stdio.h>\nint main() { int x = 0; freopen(\"input.txt\", \"r\", stdin); scanf(\"%d\", &x); printf(\"%d\\n\", 2 * x); }";
    project.write("a.c", code).run("a.c").exits(1).says("--io-files input.txt,-");
    project.run("a.c --io-files input.txt,-").exits(0);
}

#[test]
fn a_dash_lets_a_person_answer_an_interactive_solution() {
    let project = TestProject::new();
    project.write("a/caserun-problem.toml", "interactive = true");
    project.write("a.sh", "read n; echo \"? $((n / 2))\"; read reply; echo \"! $reply$reply\"");
    let judge = "echo 10; for _ in $(seq 400); do grep -qs '? 5' seen && echo less && break; sleep 0.05; done";
    project
        .shell(&format!("({judge}; sleep 1) | script -qfec 'caserun a.sh -' seen"))
        .exits(0)
        .says("! lessless");
}

#[test]
fn stress_offers_the_built_in_for_a_problems_number() {
    let project = TestProject::new();
    project.write("17144.sh", "echo 0").run("stress 17144.sh").exits(2).says("--reference dust,");
    project.write("171440.sh", "echo 0").run("stress 171440.sh").exits(2).omits("dust");
}

#[test]
fn stress_keeps_the_slowest_input() {
    let project = TestProject::new();
    let slow =
        "import time\nn = input()\nwhile n == '2' and time.process_time() < 0.9: pass\nprint(n)";
    project.write("a.py", slow).write("g.sh", "echo $1");
    project
        .run("stress a.py --reference cat --gen g.sh --runs 3")
        .exits(0)
        .says("with seed 2: .caserun/slowest.in");
    assert_eq!(project.read(".caserun/slowest.in"), "2\n");
}
