//! Golden files for any tool: declared layouts, stderr, exit codes, arguments and the shell.

use crate::test_project::*;

/// Prints its input, complains on stderr, and exits with its first argument.
fn with_tool() -> TestProject {
    let project = TestProject::new();
    project.script("tool", "cat; echo complaint >&2; exit ${1:-0}");
    project
}

fn listed(files: &[&str], flags: &str) -> String {
    let project = TestProject::new();
    files.iter().for_each(|name| _ = project.write(name, ""));
    project.run(&format!("list -e cat --strict {flags}")).exits(0).stdout.replace("\tcat\n", ";")
}

#[test]
fn a_declared_layout_pairs_at_any_depth() {
    let table: [(&[&str], &str, &str); 6] = [
        (
            &["t/a/q.sql", "t/a/q.sql.golden", "t/1.in"],
            "--input '*.sql' --expected '*.sql.golden'",
            "t/a/q.sql\tt/a/q.sql.golden;",
        ),
        (
            &["t/x/ask.json", "t/x/reply.json"],
            "--input '*/ask.json' --expected '*/reply.json'",
            "t/x/ask.json\tt/x/reply.json;",
        ),
        (
            &["t/sql/a/b.q", "t/want/a/b.txt"],
            "--input 'sql/*.q' --expected 'want/*.txt'",
            "t/sql/a/b.q\tt/want/a/b.txt;",
        ),
        (
            &["t/a.txt", "t/a.out.txt"],
            "--input '*.txt' --expected '*.out.txt'",
            "t/a.txt\tt/a.out.txt;",
        ),
        (
            &["t/a.in.txt", "t/a.txt"],
            "--input '*.in.txt' --expected '*.txt'",
            "t/a.in.txt\tt/a.txt;",
        ),
        (
            &["t/#{a}.x", "t/#{a}.out", "t/b.x"],
            "--input '*.x'",
            "t/#{a}.x\tt/#{a}.out;t/b.x\t(missing);",
        ),
    ];
    for (files, flags, cases) in table {
        assert_eq!(listed(files, &format!("t {flags}")), cases);
    }
}

#[test]
fn each_suite_has_its_own_layout_and_the_rest_keep_the_built_in_ones() {
    let project = TestProject::with_case("1", "1");
    project.write("cases/q.sql", "2").write("cases/q.sql.golden", "2");
    project.write(
        "caserun.toml",
        "[[suite]]\nmatch = '*.sql'\ninput = '*.sql'\nexpected = '*.sql.golden'",
    );
    project.run("-e cat --strict").exits(0).says("2 passed");
}

#[test]
fn a_declared_answer_without_an_input_is_a_warning() {
    let project = TestProject::new();
    project.write("t/a.x", "").write("t/a.y", "").write("t/b.y", "");
    project
        .run("t -e cat --input '*.x' --expected '*.y' --strict")
        .exits(1)
        .tells("orphan", "t/b.y");
}

#[test]
fn a_report_cannot_overwrite_a_declared_case() {
    let project = TestProject::new();
    project.write("t/a.x", "").write("t/a.json", "");
    project
        .run("t -e cat --input '*.x' --expected '*.json' --json t/a.json")
        .exits(2)
        .says("a case file");
}

#[test]
fn a_named_file_is_a_case_whatever_it_is_called() {
    assert_eq!(listed(&["t/a.bril", "t/a.out"], "t/a.bril"), "t/a.bril\tt/a.out;");
    assert_eq!(listed(&["t/a.bril", "t/a.bril.golden"], "t/*"), "t/a.bril\tt/a.bril.golden;");
    assert_eq!(listed(&["t/a.bril"], "t/a.bril"), "t/a.bril\t(missing);");
    assert_eq!(
        listed(&["t/a.x", "t/a.y"], "t/a.y --input '*.x' --expected '*.y'"),
        "t/a.x\tt/a.y;"
    );
}

#[test]
fn an_empty_search_gives_the_flags_that_would_work() {
    let project = TestProject::new();
    for name in ["t/a.sql", "t/a.sql.snap", "t/a.err", "t/b.sql", "t/b.sql.snap", "z/tests.zip"] {
        project.write(name, "");
    }
    project.run("t -e cat").exits(4).says(
        "--input '*.sql' --expected '*.sql.snap' --expected-stderr '*.err' would run 2 cases",
    );
    project.run("z -e cat").exits(4).says("z/tests.zip is an archive, so unpack it");
    project.run("z/tests.zip -e cat").exits(4).says("unpack it");
}

#[test]
fn stdout_and_stderr_each_get_their_diff() {
    let project = with_tool();
    project.case("cases/1", "a\n", "b\n").write("cases/1.err", "compliant\n");
    project.assert_screen("golden-streams", "caserun -e ./tool --expected-stderr '*.err'");
}

#[test]
fn a_layout_may_judge_stderr_alone() {
    let project = with_tool();
    project.write("t/a.x", "anything").write("t/a.err", "complaint\n").write("t/b.x", "");
    assert_eq!(
        project.verdicts("t -e ./tool --input '*.x' --expected-stderr '*.err'"),
        ["AC", "MISSING"]
    );
}

#[test]
fn merged_streams_are_judged_in_the_order_written() {
    let project = with_tool();
    project.case("cases/1", "a\n", "a\ncomplaint\n");
    project.run("-e ./tool --merge-stderr").exits(0);
    project.run("-e './tool 3' --merge-stderr").exits(1).says("│ complaint");
}

#[test]
fn the_exit_code_must_be_the_expected_one() {
    let project = with_tool();
    project.case("cases/1", "", "");
    project.run("-e './tool 3' --exit-code 3").exits(0);
    project.run("-e './tool 3' --exit-code any").exits(0);
    project.run("-e ./tool --exit-code 3").exits(1).says("exited with code 0, but 3 was expected");
}

#[test]
fn nonzero_is_any_code_from_1_to_125() {
    let project = with_tool();
    project.case("cases/1", "", "").script("crash", "kill -SEGV $$");
    for code in [1, 125] {
        project.run(&format!("-e './tool {code}' --exit-code nonzero")).exits(0);
    }
    for code in [0, 126] {
        let why = format!("exited with code {code}, but a code from 1 to 125 was expected");
        let flags = format!("-e './tool {code}' --exit-code nonzero");
        project.run(&flags).exits(1).says(&why).says("--exit-code nonzero");
    }
    for engine in ["./crash", "'true | ./crash' --shell", "./absent --shell"] {
        project.run(&format!("-e {engine} --exit-code nonzero")).exits(1).says("RE");
    }
}

#[test]
fn a_signal_is_never_right_nor_blessed_even_behind_a_shell() {
    let project = TestProject::new();
    project.write("cases/1.in", "").script("crash", "kill -SEGV $$");
    for engine in ["./crash", "'true | ./crash' --shell", "./absent --shell"] {
        project.run(&format!("bless -e {engine} --exit-code any")).exits(1).says("RE");
        assert!(!project.path("cases/1.out").exists());
    }
}

#[test]
fn bless_writes_both_streams_and_replaces_only_the_wrong_one() {
    let project = with_tool();
    project.write("cases/1.in", "a\n");
    let flags = "-e './tool 2' --exit-code 2 --expected-stderr '*.err'";
    project.run(&format!("bless {flags}")).exits(0).says("created 2");
    assert_eq!([project.read("cases/1.out"), project.read("cases/1.err")], ["a\n", "complaint\n"]);
    project.write("cases/1.out", "a \n").write("cases/1.err", "old");
    project.run(&format!("bless --all {flags}")).exits(0).says("replaced cases/1.err");
    assert_eq!([project.read("cases/1.out"), project.read("cases/1.err")], ["a \n", "complaint\n"]);
}

#[test]
fn a_directive_beats_the_side_file_which_beats_the_flag() {
    let project = TestProject::new();
    project.script("tool", "printf '<%s>' \"$@\"; exit $#");
    project
        .case("cases/1", "/* ARGS: 'a b' c */\r\n# RETURN: 2\r\n", "<a b><c>")
        .write("cases/1.args", "no");
    project
        .case("cases/2", "NOT_ARGS: x", "<d>")
        .write("cases/2.args", "\u{feff}d\r\nRETURN: 1\r\n");
    project.case("cases/3", "", "<>");
    project.run("-e './tool {case.args}' --directives").exits(0).omits("nothing uses");
}

#[test]
fn a_bad_directive_is_an_error_with_its_line() {
    let project = TestProject::with_case("\n# RETURN: soon\n", "");
    project.run("-e cat --directives").exits(2).says("cases/1.in:2: `soon` is neither");
}

#[test]
fn side_files_and_arguments_that_nothing_uses_are_pointed_out() {
    let project = TestProject::with_case("ARGS: x", "ARGS: x");
    project.write("cases/1.err", "").write("cases/1.args", "it's");
    project
        .run("-e cat")
        .exits(0)
        .says("nothing uses cases/1.err")
        .says("nothing uses cases/1.args");
    project.run("-e cat --directives --strict").exits(1).says("no {case.args}");
}

#[test]
fn names_and_arguments_stay_text_however_the_shell_code_quotes_them() {
    let stem = "a b'\"$(touch pwned)`touch pwned`;\n*";
    let project = TestProject::new();
    project.case(
        &format!("cases/{stem}"),
        "in\n",
        format!("in\n<{stem}><{stem}><{stem}><{stem}><{stem}><;>"),
    );
    project.write(format!("cases/{stem}.args"), shell_words::join([stem, ";"]));
    let code = r#"cat < {case.path} # don't
        printf '<%s>' {case.stem} "{case.stem}" '{case.stem}' "$(printf %s {case.stem})" {case.args}"#;
    for config in [
        format!("shell = true\nengine = '''{code}'''"),
        format!("engine = 'x'\n[engines.x]\ncommand = ['sh', '-c', '''{code}''']"),
    ] {
        project.write("caserun.toml", config).run("").exits(0);
        assert!(!project.path("pwned").exists());
    }
}

#[test]
fn other_braces_are_text() {
    let project = TestProject::with_case("", "{name} {args} {case.other}");
    project.run("-e 'echo {name} {args} {case.other}'").exits(0);
}

#[test]
fn the_cases_path_is_relative_and_leads_to_the_untouched_file() {
    let project = TestProject::new();
    project.script("tool", "case $1 in /*) exit 1;; esac; wc -c < \"$1\"; echo $WORD");
    project.case("cases/-1", "a\r\n", "3\nx=y").write("elsewhere/x", "");
    for cwd in ["case", "scratch", "elsewhere", "."] {
        project.run(&format!("-e './tool {{case.path}}' --cwd {cwd} --env WORD=x=y")).exits(0);
    }
    project.run("-e ./tool --cwd nowhere").exits(2).says("nowhere is not a folder");
}

#[test]
fn the_rerun_command_keeps_the_golden_flags() {
    let project = with_tool();
    project.write("t/a.x", "").write("t/a.y", "wrong");
    project.run("t -e './tool 3 < {case.path}' --shell --exit-code 3 --input '*.x' --expected '*.y' --env 'A=b c' --cwd .");
    let message = project.column("message").remove(0);
    project.shell(&format!("A='b c' {}", project.column("rerun")[0])).exits(1).says(&message);
    assert_eq!(project.column("verdict"), ["WA"]);
}

#[test]
fn redactions_apply_to_both_streams_before_blessing_and_comparing() {
    let project = TestProject::new();
    project.write("cases/1.in", "").script("tool", "echo took $$ms; echo /tmp/$$/x.rs >&2");
    let redact = r"redact = [['\d+(ms)$', '[TIME]$1'], ['/tmp/\d+', '$DIR']]";
    project
        .write("caserun.toml", format!("engine = './tool'\nexpected-stderr = '*.err'\n{redact}"));
    project.run("bless").exits(0);
    assert_eq!(
        [project.read("cases/1.out"), project.read("cases/1.err")],
        ["took [TIME]ms\n", "$DIR/x.rs\n"]
    );
    project.run("").exits(0);
}

#[test]
fn a_bad_redaction_is_an_error_with_its_line() {
    let project = TestProject::with_case("", "");
    project.write("caserun.toml", "redact = [\n  ['a', 'b'],\n  ['(', 'c'],\n]");
    project.run("-e cat").exits(2).says("caserun.toml:3:").says("unclosed group");
}

#[test]
fn a_usaco_tree_runs_in_one_command_and_goes_on_past_a_tie() {
    let project = TestProject::new();
    for name in ["gift", "ride", "tie"] {
        project.case(&format!("{name}/{name}"), name, name);
        project.write(format!("{name}/{name}.sh"), format!("cp {name}.in {name}.out"));
    }
    project.write("tie/other.sh", "");
    assert_eq!(
        project.verdicts(". -e auto --io-files '{case.stem}.in,{case.stem}.out'"),
        ["AC", "AC", "CE"]
    );
    assert!(project.column("message")[2].contains("tie/other.sh, tie/tie.sh"));
}

#[test]
fn bench_runs_shell_code_against_its_saved_self() {
    let project = with_tool();
    project.write("t/a.x", "a").write("t/a.out", "a");
    let command = "bench t --input '*.x' --shell -e './tool < {case.path}'";
    project.run(&format!("{command} --save old")).exits(0);
    project.script("tool", "echo changed").write("t/a.out", "changed\n");
    project.run(&format!("{command} --base saved:old"));
    assert_eq!(project.summary()["cases"][0]["base"]["verdict"], "WA");
}

#[test]
fn watch_sees_a_change_of_arguments() {
    let project = TestProject::new();
    project.write("t/a.x", "").write("t/a.out", "new\n").write("t/a.args", "old");
    let _watching = project.start("t --input '*.x' -e 'echo {case.args}' --watch");
    wait_until(|| project.read("log").contains("watching"));
    project.write("t/a.args", "new");
    wait_until(|| project.read("log").contains("1 passed"));
}
