//! Checkers and interactors, under both protocols.

use crate::test_project::*;

#[test]
fn each_exit_status_means_what_its_protocol_says() {
    let project = TestProject::with_case("in", "answer");
    let testlib =
        [(0, "AC"), (1, "WA"), (2, "WA"), (3, "JE"), (4, "WA"), (7, "WA"), (8, "WA"), (42, "JE")]
            .map(|row| ("testlib", row));
    let icpc = [(42, "AC"), (43, "WA"), (0, "JE"), (1, "JE")].map(|row| ("icpc", row));
    for (protocol, (status, verdict)) in testlib.into_iter().chain(icpc) {
        project.script("check", &format!("echo my reason >&2; exit {status}"));
        let code = ["AC", "WA", "JE"].iter().position(|known| *known == verdict).unwrap() as i32;
        project
            .run(&format!("-e cat --checker ./check --protocol {protocol}"))
            .exits(code)
            .says("my reason");
        assert_eq!(project.column("verdict"), [verdict]);
    }
}

#[test]
fn each_protocol_gets_its_arguments() {
    let project = TestProject::with_case("in", "answer");
    project.script("testlib", "echo $(cat \"$1\") $(cat \"$2\") $(cat \"$3\") $4 >&2");
    project
        .run("-e 'echo out' --checker ./testlib --checker-args -x")
        .exits(0)
        .says("in out answer -x");
    project.script(
        "icpc",
        "echo $(cat \"$1\") $(cat) $(cat \"$2\") $4 $5 >\"$3\"judgemessage.txt; exit 43",
    );
    project
        .run("-e 'echo out' --checker ./icpc --protocol icpc --checker-args 'a b'")
        .exits(1)
        .says("in out answer a b");
}

#[test]
fn a_broken_checker_is_never_the_programs_fault() {
    let project = TestProject::with_case("", "");
    project.script("killed", "kill -9 $$").write("bad.c", "#error").script("flood", "exec yes");
    project.script("accepts-late", "head -c 300000000 /dev/zero; exit 0");
    for checker in ["./killed", "./absent", "bad.c", "./flood", "./accepts-late"] {
        project.run(&format!("-e cat --checker {checker}")).exits(2);
        assert_eq!(project.column("verdict"), ["JE"], "{checker}");
    }
}

#[test]
fn a_checked_suite_has_all_its_answers_or_none() {
    let project = TestProject::new();
    project.write("cases/1.in", "").write("cases/2.in", "").run("-e cat --checker true").exits(0);
    project.write("cases/1.out", "").run("-e cat --checker true").exits(1);
    assert_eq!(project.column("verdict"), ["AC", "MISSING"]);
    project.run("cases/2.in -e cat --checker true").exits(1).says("MISSING");
}

#[test]
fn each_interactive_outcome_gets_its_verdict() {
    let programs = [
        ("read n; echo $((n * 2)); read word", "AC", ""),
        ("read n; echo 0; read word; kill -SEGV $$", "WA", "program: 0"),
        ("read n; echo 0; while :; do :; done", "WA", "judge:   no"),
        ("exec awk '{ doubled = $1 * 2 } END { print doubled }'", "TLE", "blocked"),
        ("read n; echo $((n * 2)); read word; exit 3", "RE", "code 3"),
        ("kill -SEGV $$", "RE", "SIGSEGV"),
        ("true", "WA", "wanted"),
    ];
    for (protocol, accept, reject) in [("testlib", 0, 1), ("icpc", 42, 43)] {
        let project = TestProject::new();
        project.write("cases/1.in", "4\n").write("cases/2.in", "21\n");
        let judge = format!(
            "n=$(cat \"$1\"); echo $n; read reply; [ \"$reply\" = $((n * 2)) ] && echo yes && exit {accept}\necho no; echo wanted $((n * 2)) >&2; exit {reject}"
        );
        project.script("judge", &judge);
        for (program, verdict, message) in programs {
            project
                .script("sol", program)
                .run(&format!("-e ./sol --interactor ./judge --protocol {protocol} -t 0.5 -j 2"))
                .says(message);
            assert_eq!(project.column("verdict"), [verdict; 2], "{protocol}: {program}");
        }
    }
}

#[test]
fn a_checker_judges_what_a_testlib_interactor_wrote() {
    let project = TestProject::with_case("", "7\n");
    project.script("judge", "cat >\"$2\"").script("check", "cmp \"$2\" \"$3\"");
    project.run("-e 'echo 7' --interactor ./judge --checker ./check").exits(0);
    project.run("-e 'echo 8' --interactor ./judge --checker ./check").exits(1);
}

#[test]
fn a_crashing_interactor_is_a_judge_error() {
    let project = TestProject::with_case("", "7\n");
    project.script("crash", "exit 9").run("-e cat --interactor ./crash").exits(2).says("JE");
}

#[test]
fn nextpass_gets_the_program_run_again() {
    let project = TestProject::with_case("first\n", "");
    let verdict = "if grep -q first \"$1\"; then echo second >\"$3/nextpass.in\"; touch \"$3/kept\"; exit 42; fi
        [ \"$got\" = second ] && [ -e \"$3/kept\" ] && exit 42; exit 43";
    project.script("checker", &format!("read got; {verdict}"));
    project.script("interactor", &format!("cat \"$1\"; read got; {verdict}"));
    for role in ["checker", "interactor"] {
        project.run(&format!("-e 'head -n 1' --{role} ./{role} --protocol icpc")).exits(0);
        project
            .run(&format!("-e 'echo rubbish' --{role} ./{role} --protocol icpc"))
            .exits(1)
            .says("in pass 2");
    }
}

#[test]
fn passes_are_bounded() {
    let project = TestProject::with_case("", "");
    project.script("again", "echo x >>passes; touch \"$3/nextpass.in\"; exit 42");
    project
        .run("-e cat --checker ./again --protocol icpc --max-passes 3")
        .exits(2)
        .says("--max-passes is 3");
    assert_eq!(project.read("passes"), "x\nx\nx\n");
}

fn judged_by_points() -> TestProject {
    let project = TestProject::with_case("", "10\n");
    project.script("judge", "echo \"points $(cat \"$2\")\" >&2; exit 7");
    project
}

#[test]
fn points_are_out_of_what_the_expected_file_earns() {
    let project = judged_by_points();
    for (points, verdict, score) in [(10, "AC", 1.0), (4, "WA", 0.4)] {
        assert_eq!(project.verdicts(&format!("-e 'echo {points}' --checker ./judge")), [verdict]);
        assert_eq!(project.summary()["cases"][0]["score"], score);
    }
}

#[test]
fn full_marks_are_unknown_when_the_expected_file_earns_nothing() {
    let project = judged_by_points();
    project
        .write("cases/1.out", "0")
        .run("-e 'echo 0' --checker ./judge")
        .exits(1)
        .says("full marks are unknown");
}

#[test]
fn partly_correct_is_wa_whatever_the_exit_code() {
    let project = TestProject::with_case("", "");
    for code in [0, 3, 50] {
        project
            .script("judge", &format!("echo 'partially correct ({code}) some' >&2; exit {code}"));
        assert_eq!(project.verdicts("-e cat --checker ./judge"), ["WA"]);
    }
}

fn with_an_interactor_that_writes_a_result() -> TestProject {
    let project = TestProject::with_case("", "3\n");
    project.script("talk", "read sum; echo $sum >\"$2\"");
    project
}

#[test]
fn a_differing_result_with_no_checker_is_wrong() {
    let project = with_an_interactor_that_writes_a_result();
    project.run("-e 'echo 3' --interactor ./talk").exits(0);
    project
        .run("-e 'echo 0' --interactor ./talk")
        .exits(1)
        .says("0 passed")
        .says("in the interactor's RESULT");
}

#[test]
fn a_result_with_no_checker_is_compared_on_request() {
    let project = with_an_interactor_that_writes_a_result();
    assert_eq!(project.verdicts("-e 'echo 0' --interactor ./talk --compare tokens"), ["WA"]);
}

#[test]
fn every_feedback_file_is_shown() {
    let project = TestProject::with_case("", "");
    for (file, code) in [("teammessage", 43), ("judgeerror", 1)] {
        project.script("judge", &format!("echo some reason >\"$3/{file}.txt\"; exit {code}"));
        project.run("-e cat --checker ./judge --protocol icpc").says("some reason");
    }
}

#[test]
fn an_icpc_validator_under_the_default_protocol_gets_a_hint() {
    TestProject::with_case("", "")
        .script("judge", "exit 43")
        .run("-e cat --checker ./judge")
        .exits(2)
        .says("add --protocol icpc");
}

#[test]
#[cfg(target_os = "linux")]
fn queries_can_be_sent_in_a_batch() {
    let project = TestProject::with_case("", "");
    project.script("judge", "head -n 100000").script("ask", "seq 100000; tail -n 1 >last");
    project.run("-e ./ask --interactor ./judge").exits(0);
    assert_eq!(project.read("last"), "100000\n");
}

#[test]
fn in_stress_the_references_result_is_the_answer() {
    let project = TestProject::new();
    project
        .script("talk", "cat \"$1\"; read got; echo $got >\"$2\"")
        .script("judge", "cmp -s \"$2\" \"$3\"");
    let stress =
        "stress --reference 'head -n 1' --gen echo --interactor ./talk --checker ./judge --runs 3";
    project.run(&format!("{stress} -e 'head -n 1'")).exits(0);
    project.run(&format!("{stress} -e 'echo 1'")).exits(1).says("WA with seed 2");
}

fn with_a_validator() -> TestProject {
    let project = TestProject::with_case("bad\n", "bad\n");
    project.case("cases/2", "good\n", "good\n").case("cases/3", "good\r\n", "good\n");
    project.write("caserun.toml", "engine = 'cat'\nvalidator = 'grep -qx good'");
    project
}

#[test]
fn a_validator_sees_the_raw_bytes_of_every_input_in_a_run() {
    let project = with_a_validator();
    assert_eq!(project.verdicts(""), ["INVALID", "AC", "INVALID"]);
}

#[test]
fn a_missing_validator_is_a_judge_error() {
    let project = with_a_validator();
    assert_eq!(project.verdicts("--validator ./absent"), ["JE"; 3]);
}
