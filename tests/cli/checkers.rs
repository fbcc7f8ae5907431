//! Checkers and interactors, under both protocols.

use crate::sandbox::*;

#[test]
fn each_exit_status_means_what_its_protocol_says() {
    let sandbox = Sandbox::with_case("in", "answer");
    let testlib =
        [(0, "AC"), (1, "WA"), (2, "WA"), (3, "JE"), (4, "WA"), (7, "WA"), (8, "WA"), (42, "JE")]
            .map(|row| ("testlib", row));
    let icpc = [(42, "AC"), (43, "WA"), (0, "JE"), (1, "JE")].map(|row| ("icpc", row));
    for (protocol, (status, verdict)) in testlib.into_iter().chain(icpc) {
        sandbox.script("check", &format!("echo my reason >&2; exit {status}"));
        let code = ["AC", "WA", "JE"].iter().position(|known| *known == verdict).unwrap() as i32;
        sandbox
            .run(&format!("-e cat --checker ./check --protocol {protocol}"))
            .exits(code)
            .says("my reason");
        assert_eq!(sandbox.column("verdict"), [verdict]);
    }
}

#[test]
fn each_protocol_gets_its_arguments() {
    let sandbox = Sandbox::with_case("in", "answer");
    sandbox.script("testlib", "echo $(cat \"$1\") $(cat \"$2\") $(cat \"$3\") $4 >&2");
    sandbox
        .run("-e 'echo out' --checker ./testlib --checker-args -x")
        .exits(0)
        .says("in out answer -x");
    sandbox.script(
        "icpc",
        "echo $(cat \"$1\") $(cat) $(cat \"$2\") $4 $5 >\"$3\"judgemessage.txt; exit 43",
    );
    sandbox
        .run("-e 'echo out' --checker ./icpc --protocol icpc --checker-args 'a b'")
        .exits(1)
        .says("in out answer a b");
}

#[test]
fn a_broken_checker_is_never_the_programs_fault() {
    let sandbox = Sandbox::with_case("", "");
    sandbox.script("killed", "kill -9 $$").write("bad.c", "#error").script("flood", "exec yes");
    for checker in ["./killed", "./absent", "bad.c", "./flood"] {
        sandbox.run(&format!("-e cat --checker {checker}")).exits(2);
        assert_eq!(sandbox.column("verdict"), ["JE"], "{checker}");
    }
}

#[test]
fn a_checked_suite_has_all_its_answers_or_none() {
    let sandbox = Sandbox::new();
    sandbox.write("cases/1.in", "").write("cases/2.in", "").run("-e cat --checker true").exits(0);
    sandbox.write("cases/1.out", "").run("-e cat --checker true").exits(1);
    assert_eq!(sandbox.column("verdict"), ["AC", "MISSING"]);
    sandbox.run("cases/2.in -e cat --checker true").exits(1).says("MISSING");
}

#[test]
fn interactive_outcomes() {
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
        let sandbox = Sandbox::new();
        sandbox.write("cases/1.in", "4\n").write("cases/2.in", "21\n");
        let judge = format!(
            "n=$(cat \"$1\"); echo $n; read reply; [ \"$reply\" = $((n * 2)) ] && echo yes && exit {accept}\necho no; echo wanted $((n * 2)) >&2; exit {reject}"
        );
        sandbox.script("judge", &judge);
        for (program, verdict, message) in programs {
            sandbox
                .script("sol", program)
                .run(&format!("-e ./sol --interactor ./judge --protocol {protocol} -t 0.5 -j 2"))
                .says(message);
            assert_eq!(sandbox.column("verdict"), [verdict; 2], "{protocol}: {program}");
        }
    }
}

#[test]
fn a_checker_judges_what_a_testlib_interactor_wrote() {
    let sandbox = Sandbox::with_case("", "7\n");
    sandbox.script("judge", "cat >\"$2\"").script("check", "cmp \"$2\" \"$3\"");
    sandbox.run("-e 'echo 7' --interactor ./judge --checker ./check").exits(0);
    sandbox.run("-e 'echo 8' --interactor ./judge --checker ./check").exits(1);
    sandbox.script("crash", "exit 9").run("-e cat --interactor ./crash").exits(2).says("JE");
}
