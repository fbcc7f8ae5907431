//! `[[inline]]`

use crate::test_project::*;

const CONFIG: &str = r#"
cases = "t"
engine = "sh {case.path}"
input = "*.sh"

[[inline]]
pattern = '# not: '

[[inline]]
pattern = '# out: ?(.*)'
stdout = "$1"

[[inline]]
pattern = '# error: (?<what>.*)'
stderr = "[line {line}] ${what}"
exit-code = 65

[[inline]]
pattern = '# exits (.*)'
exit-code = "$1"
"#;

fn with_script(text: impl AsRef<[u8]>) -> TestProject {
    let project = TestProject::new();
    project.write("caserun.toml", CONFIG).write("t/a.sh", text);
    project
}

#[test]
fn comments_state_both_streams_and_the_exit_code() {
    let passing = [
        "echo 1 # out: 1\necho # out:\necho '$1 {line}' # out: $1 {line}",
        "\necho '[line 2] bad' >&2; exit 65 # error: bad",
        "exit 7 # exits 7",
        "echo '# error: a' # out: # error: a",
        "true # not: # out: 1",
    ];
    for script in passing {
        with_script(script).run("--strict").exits(0).says("1 passed");
    }
}

#[test]
fn a_failure_points_at_the_line_that_states_it() {
    let failing = [
        ("echo 1 # out: 1\n\necho 3 # out: 2", "WA t/a.sh:3: line 2"),
        ("echo 1 # out: 1\n# out: 2\necho 3 # out: 3", "WA t/a.sh:2: line 2"),
        ("echo 1 # out: 1\n\n# out: 2", "WA t/a.sh:3: "),
        ("# out: 1\necho 1; exit 65\n# error: bad", "WA t/a.sh:3: stderr"),
        ("\n# error: a\n# error: b", "RE t/a.sh:2: exited with code 0, but 65 was expected"),
        ("\n# exits 256", "INVALID t/a.sh:2: `256` is neither"),
        ("echo 1 # out: 1\necho 2", "WA t/a.sh: line 2"),
        ("echo 1 # out: 1\necho noise >&2", "WA t/a.sh: stderr"),
        ("# exits 1\nkill -9 $$", "RE t/a.sh: "),
    ];
    for (script, headline) in failing {
        with_script(script).run("").exits(1).says(headline);
    }
    let spread = with_script("echo 1 2 4\n# out: 1\n# out: 2\n# out: 3");
    spread.run("--compare tokens").exits(1).says("WA t/a.sh:4: ");
}

#[test]
fn every_report_has_the_line() {
    let project = with_script("\necho 2 # out: 1");
    let ran = project.shell("GITHUB_ACTIONS=true caserun --junit j --markdown m --html h").exits(1);
    assert_eq!(project.summary()["cases"][0]["input_line"], 2);
    for report in ["j", "m", "h"] {
        assert!(project.read(report).contains("t/a.sh:2"), "{report}");
    }
    assert_eq!(project.rerun(ran.says("::error file=t/a.sh,line=2,")), ["WA"]);
}

#[test]
fn a_case_that_states_nothing_must_print_nothing() {
    let project = with_script("echo 1 # out: 1");
    project.write("t/b.sh", "true").write("t/c.sh", "echo 1");
    assert_eq!(project.verdicts(""), ["AC", "AC", "WA"]);
    project.run("list").says("t/b.sh\t(inline)");
    project.run("--shard 2/3 --strict").exits(0);
}

#[test]
fn rules_that_never_match_are_a_warning() {
    with_script("true # expect: 1").run("--strict").exits(1).tells("nothing-compared", "");
}

#[test]
fn an_input_is_read_however_it_was_saved() {
    let text = "\u{feff}한 # out: 한\r\n";
    let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [text.as_bytes(), &utf16] {
        with_script(bytes).run("-e 'echo 한' --compare exact --strict").exits(0);
    }
}

#[test]
fn a_long_line_is_matched_whole() {
    let long = "x".repeat(3 << 20);
    let project = with_script(format!("cat long # out: {long}\n"));
    project.write("long", long).run("").exits(0);
}

#[test]
fn merged_streams_are_stated_in_their_order() {
    let script = "echo 1 # out: 1\necho '[line 2] a' >&2 # error: a\necho 2; exit 65 # out: 2";
    with_script(script).run("--merge-stderr").exits(0);
}

#[test]
fn an_expected_file_counts_where_the_input_states_nothing() {
    let project = with_script("echo 1 # out: 1");
    project.write("t/b.sh", "echo 2").write("t/b.out", "2\n").run("--strict").exits(0);
    project.write("t/a.out", "2").run("").exits(1).tells("unobeyed", "t/a.out");
}

#[test]
fn bless_without_all_leaves_the_case_alone() {
    let project = with_script("echo 2 # out: 1");
    project.run("bless").exits(0).says("left t/a.sh alone");

    assert_eq!(project.shell("ls t; cat t/a.sh").stdout, "a.sh\necho 2 # out: 1");
}

#[test]
fn a_suite_can_have_its_own_rules_or_none() {
    let project = with_script("echo 1 # out: 1");
    let suites = "[[suite]]\nmatch = 'own'\n[[suite.inline]]\npattern = '#> (.*)'\nstdout = '$1'
[[suite]]\nmatch = 'plain'\ninline = []";
    project.write("caserun.toml", format!("{CONFIG}{suites}"));
    project.write("t/own/a.sh", "# out: 1\necho 2 #> 2").write("t/plain/a.sh", "echo 1 # out: 1");
    assert_eq!(project.verdicts(""), ["AC", "AC", "MISSING"]);
}

#[test]
fn a_bad_rule_is_an_error_with_its_line() {
    let rules = [
        ("pattern = '('", "4:11: `(` is not a regular expression"),
        ("pattern = 'a'\nstdout = '$1'", "3:1: `a` has no group for the `$1`"),
        ("pattern = 'a'\nexit-code = 300", "3:1: `300` is neither"),
        ("pattern = 'a'\nstdot = ''", "5:1: unknown key `stdot`; did you mean `stdout`?"),
        ("stdout = 'a'", "3:1: missing field `pattern`"),
    ];
    for (rule, error) in rules {
        let project = TestProject::with_case("", "");
        project.write("caserun.toml", format!("[[inline]]\npattern = 'ok'\n[[inline]]\n{rule}"));
        project.run("-e cat").exits(2).says(&format!("caserun.toml:{error}"));
    }
}

#[test]
fn bench_judges_by_the_rules_and_shrink_refuses_them() {
    let project = with_script("echo 1 # out: 1");
    project.run("bench").exits(0);
    project.run("bench -e 'echo 2'").exits(1).says("t/a.sh:1");
    project.run("shrink t/a.sh --reference true").exits(2).says("[[inline]]");
}

#[test]
fn a_case_that_states_nothing_passes_alone_as_it_does_among_the_others() {
    let project = with_script("echo 1 # out: 1");
    project.write("t/b.sh", "true").run("t/b.sh --strict").exits(0);
    project.run("--filter b --strict").exits(0);
}

#[test]
fn an_expectation_is_not_cut_short_at_a_byte_that_is_not_utf_8() {
    with_script(b"echo caf # out: caf\xe9")
        .run("")
        .exits(1)
        .says("INVALID t/a.sh:1: the line is not");
    with_script(b": '\xe9'; echo 1 # out: 1").run("").exits(0);
}

#[test]
fn stated_output_that_is_not_json_is_an_error_at_its_line() {
    with_script("# out: [\n\n# out: oops]").run("--compare json").exits(2).says("JE t/a.sh:3: ");
}

#[test]
fn rules_about_output_that_nothing_compares_are_noted() {
    with_script("true # out: 1").run("--compare none").exits(0).says("inline rules about output");
}

#[test]
fn bench_gives_a_jobs_fault_too_and_only_once() {
    let project = with_script("echo 1 # out: 1");
    project.write("t/a.out", "2").run("bench").exits(1).tells("unobeyed", "t/a.out");
    assert_eq!(project.summary()["faults"].as_array().unwrap().len(), 1);
}
