//! `command` and `skip` in `[[inline]]`, `substitute`, `{scratch}` and `--args`.

use crate::test_project::*;

const CONFIG: &str = r#"
input = "*.t"
substitute = [["CHECK", "grep -q yes %s"], ["%s", "{case.path}"], ["%t", "{scratch}/t"]]
[[inline]]
pattern = '^# RUN:(.*)'
command = "$1"
[[inline]]
pattern = '^# SKIP'
skip = true
"#;

fn project_with(text: &str) -> TestProject {
    let project = TestProject::new();
    project.write("caserun.toml", CONFIG).write("cases/a.t", text);
    project
}

#[test]
fn commands_run_in_order_in_one_shell_and_their_output_is_the_cases() {
    let project = project_with(
        "# RUN: word=one\n# RUN: echo $word \\\n# RUN:   two > %t\n# RUN: cat %t; CHECK\nyes\n",
    );
    project.run("").exits(1).says("expected end of output, got 'one'");
    project.run("bless").exits(0);
    assert_eq!(project.read("cases/a.out"), "one two\n");
    project.run("--strict").exits(0);
}

#[test]
fn the_first_failure_ends_the_case_and_names_its_line() {
    let project = project_with("# RUN: true\ntext\n# RUN: false | cat\n# RUN: touch later\n");
    let ran =
        project.run("").exits(1).says("RE cases/a.t:3: exited with code 1").says("│ false | cat");
    assert!(!project.path("later").exists());
    assert_eq!(project.rerun(ran), ["RE"]);
    project.write("cases/a.t", "# RUN: false | cat\n").run("").exits(1).says("RE cases/a.t:1:");
    project.write("cases/a.t", "# RUN: false &> /dev/null\n").run("").exits(1);
    project
        .write("cases/a.t", "# RUN: true\n# RUN: while :; do :; done\n# RUN: true\n")
        .run("-t 0.1")
        .says("TLE cases/a.t:2:");
}

#[test]
fn a_case_passes_only_if_its_last_command_is_reached() {
    project_with("# RUN: exit 0\n# RUN: false\n")
        .run("")
        .exits(1)
        .says("a.t:1: exited with code 0 before its last command");
    project_with("# RUN: false\n# RUN: false\n")
        .run("--exit-code 1")
        .exits(1)
        .says("before its last command");
    project_with("# RUN: true\n# RUN: false\n").run("--exit-code 1").exits(0);
    project_with("# RUN: true\n# RUN: false \\\n")
        .run("")
        .exits(2)
        .says("cases/a.t:2: the command ends in `\\`");
}

#[test]
fn a_name_never_becomes_code_and_a_line_is_code_only_by_a_rule() {
    let project = project_with("# RUN: true\n");
    project.write(
        "cases/$(touch made); touch made '%t\".t",
        "# RUN: cat %s '%s' \"%s\" > /dev/null\n",
    );
    project.run("--strict").exits(0);
    project
        .write("caserun.toml", "input = '*.t'\ncompare = 'none'")
        .write("cases/a.t", "# RUN: touch made\n");
    project.run("-e cat").exits(0);
    assert!(!project.path("made").exists());
}

#[test]
fn a_case_with_no_command_gets_the_engine_or_else_is_missing() {
    let project = project_with("# RUN: true\n");
    project.write("cases/b.t", "");
    assert_eq!(project.verdicts(""), ["AC", "MISSING"]);
    assert_eq!(project.verdicts("-e false"), ["AC", "RE"]);
    project.run("bless --known --known-failures known.txt").exits(0);
    project.run("--strict --known-failures known.txt").exits(0);
    project.run("-e true -e false").exits(2).says("states its own commands");
}

#[test]
fn a_skipped_case_is_counted_and_is_no_stale_known_failure() {
    let project = project_with("# RUN: true\n");
    project.write("cases/b.t", "# RUN: false \\\n# SKIP\n").write("known.txt", "RE cases/b.t\n");
    project
        .run("--strict --known-failures known.txt")
        .exits(0)
        .says("1 passed, 1 excluded")
        .says("cases/b.t:2");
    project.run("--junit -").says("<skipped message=\"its line 2");
    project.run("cases/b.t").exits(4);
}

#[test]
fn a_rule_that_only_skips_leaves_the_answers_required() {
    let project = TestProject::with_case("1\n", "1\n");
    project
        .write("caserun.toml", "[[inline]]\npattern = 'SKIP'\nskip = true")
        .run("-e cat --strict")
        .exits(0);
    assert_eq!(project.write("cases/2.in", "").verdicts("-e cat"), ["AC", "MISSING"]);
}

#[test]
fn a_line_that_nearly_matches_gets_a_warning() {
    let project = project_with("# RUN: true\n# RNU: false\n");
    project.run("--strict").exits(1).tells("near-miss", "cases/a.t:2");
}

#[test]
fn substitutions_cannot_grow_without_bound() {
    let project = project_with("# RUN: x\n");
    let doubling = r#"["x", "xx"], "#.repeat(60);
    project.write(
        "caserun.toml",
        CONFIG.replace("substitute = [", &format!("substitute = [{doubling}")),
    );
    project.run("").exits(2).says("cases/a.t:1: the commands are longer than the limit");
}

#[test]
fn the_scratch_folder_is_empty_for_each_case_in_the_sandbox_too() {
    let text = "# RUN: test -z \"$(ls {scratch})\"\n# RUN: touch %t\n";
    let project = project_with(text);
    project.write("cases/b.t", text).run("-j 1").exits(0);
    if !lacks_landlock() {
        project.run("-j 1 --sandbox --cwd scratch").exits(0);
    }
}

#[test]
fn an_edit_to_a_command_or_its_tool_is_not_reused() {
    let project = project_with("# RUN: sh tool.sh\n");
    project.write("tool.sh", "true").run("--reuse").exits(0);
    project.write("tool.sh", "false").run("--reuse").exits(1);
    project.write("cases/a.t", "# RUN: ! sh tool.sh\n").run("--reuse").exits(0);
}

#[test]
fn bench_runs_each_cases_commands_on_the_earlier_tool() {
    let project = project_with("# RUN: sh tool.sh 1\n");
    project.write("cases/b.t", "# RUN: sh tool.sh 2\n").write("tool.sh", "test $1 = 1").commit();
    project.write("tool.sh", "true");
    project
        .run("bench --base git:HEAD --threshold 1000")
        .says("the base got RE on cases/b.t")
        .omits("on cases/a.t:");
    project.run("bench --save now").exits(0);
    project
        .run("bench --base saved:now --threshold 1000")
        .exits(0)
        .says("2 cases against saved:now");
}

#[test]
fn args_go_to_a_source_a_command_and_the_end_of_shell_code() {
    let project = TestProject::with_case("", "a b 1\n");
    project.write("echo.sh", "echo \"$1\" $2");
    for engine in ["-e echo.sh", "-e echo", "--shell -e 'true | echo'"] {
        project.run(&format!("{engine} --args \"'a b' {{case.stem}}\"")).exits(0);
    }
    let ran = project.run("-e echo --args '-x $(touch made)' --shell").exits(1).says("got '-x'");
    assert_eq!(project.rerun(ran), ["WA"]);
    assert!(!project.path("made").exists());
}

#[test]
fn a_program_may_change_its_input_in_place() {
    let project = TestProject::with_case("b\na\n", "a\nb\n");
    project.run("--io-files f,f -e 'sort -o f f'").exits(0);
    project.run("--io-files f,f -e true").exits(1);
    assert_eq!(project.read("cases/1.in"), "b\na\n");
}

#[test]
fn a_crash_an_absent_tool_and_bad_syntax_are_not_the_failure_that_is_expected() {
    project_with("# RUN: echo fine | grep error\n").run("--exit-code nonzero").exits(0);
    for command in ["no-such-tool | grep error", "sh -c 'kill -SEGV $$' | grep error", "true ("] {
        project_with(&format!("# RUN: {command}\n"))
            .run("--exit-code nonzero")
            .exits(1)
            .says("RE cases/a.t:1:");
    }
}

#[test]
fn a_command_means_the_same_whatever_stands_beside_it() {
    for others in ["", "# RUN: true\n", "# RUN: true | true\n"] {
        for command in ["echo -e a", "[[ a = a ]] && echo a", "cat <<< a"] {
            project_with(&format!("# RUN: {command}\n{others}"))
                .write("cases/a.out", "a\n")
                .run("")
                .exits(0);
        }
    }
}
