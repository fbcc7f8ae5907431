//! Running a folder: verdicts, exit codes, selection and the screen.

use crate::test_project::*;

#[test]
fn the_projects_own_cases_pass_in_both_forms() {
    let project = TestProject::new();
    project
        .shell(&format!("cp -R '{ROOT}/cases' '{ROOT}/config.toml' . && caserun --strict -t 60"))
        .exits(0);
    for engine in ["disks", "dust"] {
        project.run(&format!("cases/{engine} -e {engine}:naive -t 60")).exits(0);
    }
}

fn four_cases_with_different_verdicts() -> TestProject {
    let project = TestProject::new();
    project.case("cases/disks/10", DISKS, "12\n").case("cases/disks/2", DISKS, "11\n");
    project.case("cases/disks/3", "999999999 999999999", "").write("cases/disks/4.in", DISKS);
    project
}

#[test]
fn each_case_gets_its_own_verdict_in_natural_order() {
    let project = four_cases_with_different_verdicts();
    project
        .run("")
        .exits(1)
        .says("line 1, column 1: expected the number of disks")
        .says("rerun: caserun cases/disks/10.in");
    assert_eq!(project.column("verdict"), ["AC", "INVALID", "MISSING", "WA"]);
}

#[test]
fn the_summary_holds_the_figures_of_a_run() {
    let project = four_cases_with_different_verdicts();
    project.run("").exits(1);
    let summary = project.summary();
    assert_eq!(
        summary["totals"],
        serde_json::json!({ "cases": 4, "passed": 1, "failed": 3, "skipped": 0 })
    );
    assert_eq!(
        (&summary["format"], &summary["cases"][3]["mismatch"]["column"]),
        (&1.into(), &2.into())
    );
    assert!(
        summary["cases"][0]["peak_memory_bytes"].is_null()
            && summary["cases"][0]["wall_ns"].is_u64()
    );
}

#[test]
fn nothing_to_run_is_never_green() {
    let project = TestProject::new();
    project.run("").exits(4).says("caserun init");
    project.write("cases/notes.txt", "").run("").exits(4);
    project.case("cases/1", "", "").run("-e cat --filter zzz").exits(4);
}

#[test]
fn a_path_that_does_not_exist_is_named() {
    let project = TestProject::new();
    project.run("nowhere").exits(2).says("nowhere");
}

#[test]
fn a_case_with_no_engine_is_named() {
    let project = TestProject::new();
    project.case("cases/1", "", "").run("").exits(2).says("no engine for cases/1.in");
}

#[test]
fn a_misspelt_engine_gets_a_suggestion() {
    let project = TestProject::with_case("", "");
    project.run("-e dsut").exits(2).says("did you mean `dust`?");
}

#[test]
fn a_case_saved_in_any_way_gets_the_same_verdict() {
    let forms: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| {
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.replace('\n', "  \n").into(),
        |text| text.trim_end().into(),
    ];
    for saved in forms {
        let project = TestProject::new();
        project.write(
            "config.toml",
            saved("cases = \"t\"\n[[suite]]\nmatch = \"own\"\nengine = \"cat\"\n"),
        );
        project.case("t/disks/1", saved(DISKS), saved("11\n")).case(
            "t/disks/2",
            saved(DISKS),
            saved("12\n"),
        );
        project.case("t/own/1", saved("a\nb\n"), "a\nb\n").case(
            "t/stones/1",
            saved("2 2\n..\n.X\n1\n1\n"),
            saved("..\nOX\n"),
        );
        project.run("").exits(1);
        assert_eq!(project.column("verdict"), ["AC", "WA", "AC", "AC"]);
    }
}

#[test]
fn inputs_are_normalised_unless_raw_or_exact() {
    let project = TestProject::with_case("a\r\n", "2\n");
    let ran = project.case("cases/2", "b\r\n", "2\n").run("-e 'wc -c' --compare tokens").exits(0);
    assert_eq!(ran.stderr.matches("plain UTF-8").count(), 1);
    project.run("-e 'wc -c' --compare tokens --raw-input").exits(1).says("got '3'");
    TestProject::with_case("a\r\n", "a\r\n").run("-e cat --compare exact").exits(0);
}

#[test]
fn each_comparison_forgives_what_it_says() {
    let table: [(&[u8], &[u8], &str, i32); 13] = [
        (b"a \n\n", b"a", "", 0),
        (b" a", b"a", "", 1),
        (b"\na", b"a", "", 1),
        (b"a \n", b"a\n", "--compare exact", 1),
        (b"a\n b", b"a b", "--compare tokens", 0),
        (b"Yes", b"YES", "--ignore-case", 0),
        (b"1.0004", b"1.0", "--abs-tolerance 1e-3", 0),
        (b"1000.4", b"1000.0", "--abs-tolerance 1e-3", 1),
        (b"1000.4", b"1000.0", "--rel-tolerance 1e-3", 0),
        (b"0.0004 1000.4", b"0.0 1000.0", "--tolerance 1e-3", 0),
        (b"\xff\xfe\x01", b"\xff\xfe\x01", "", 0),
        (b"a\xff", b"a\xfe", "", 1),
        (b"a", b"a", "--compare exact --tolerance 1", 2),
    ];
    for (output, answer, flags, code) in table {
        TestProject::with_case(output, answer).run(&format!("-e cat {flags}")).exits(code);
    }
}

fn stopped_at_the_first_failure() -> TestProject {
    let project = TestProject::with_case("a", "a");
    project
        .case("cases/2", "b", "x")
        .case("cases/3", "c", "x")
        .run("-e cat -j 1 --fail-fast")
        .exits(1);
    project
}

#[test]
fn fail_fast_skips_the_rest() {
    let project = stopped_at_the_first_failure();
    assert_eq!(project.column("verdict"), ["AC", "WA", "SKIPPED"]);
}

#[test]
fn failed_remembers_across_runs() {
    let project = stopped_at_the_first_failure();
    project.write("cases/2.out", "b").run("cases/2.in -e cat").exits(0);
    project.run("-e cat --failed").exits(1);
    assert_eq!(project.column("id"), ["cases/3.in"]);
    project.write("cases/3.out", "c").run("-e cat --failed").exits(0);
    project.run("-e cat --failed").exits(4);
}

#[test]
fn filters_match_names_and_folders() {
    let project = TestProject::new();
    project
        .case("cases/a/big-1", "", "")
        .case("cases/a/small", "", "")
        .case("cases/b/big-2", "", "");
    for (filter, count) in
        [("'big*'", 2), ("a", 2), ("small", 1), ("'cases/b/**'", 1), ("small --filter b", 2)]
    {
        assert_eq!(
            project.run(&format!("list --filter {filter}")).stdout.lines().count(),
            count,
            "{filter}"
        );
    }
}

#[test]
fn a_warning_fails_only_a_strict_run() {
    let project = TestProject::with_case("", "");
    project.write("cases/2.out", "").run("-e cat").exits(0).tells("orphan", "cases/2.out");
    project.run("-e cat --strict").exits(1);
}

#[test]
fn a_named_file_that_is_not_a_case_is_a_warning() {
    let project = TestProject::with_case("", "");
    project
        .write("notes.txt", "")
        .run("cases/1.in notes.txt -e cat --strict")
        .exits(1)
        .tells("stray-file", "");
}

#[test]
fn colour_is_off_in_a_pipe_unless_asked_for() {
    let project = TestProject::with_case("a", "b");
    project.run("-e cat").omits("\x1b");
    project.run("-e cat --color always").says("\x1b[");
    project.shell("CLICOLOR_FORCE=1 NO_COLOR=1 caserun -e cat").omits("\x1b");
}

#[test]
fn a_closed_pipe_does_not_change_a_runs_status() {
    let project = TestProject::with_case("a", "b");
    project
        .shell("(sleep 0.1; caserun -e cat; echo status $? >&2) | true")
        .says("status 1")
        .omits("error");
}

#[test]
fn a_closed_pipe_ends_gen_quietly() {
    let project = TestProject::new();
    project.shell("caserun gen stones --size max | head -n 1").says("30000 30").omits("error");
}

fn a_quick_and_a_slow_dust_case() -> TestProject {
    let project = TestProject::new();
    let rows = format!("-1 {0}\n-1 {0}\n{1}", "60000 ".repeat(99), "60000 ".repeat(9800));
    project.case("cases/1", "2 2 0 -1 1 -1 1", "2").case(
        "cases/2",
        format!("100 100 1000000\n{rows}"),
        "0",
    );
    project
}

#[test]
fn a_built_in_obeys_the_time_limit() {
    let project = a_quick_and_a_slow_dust_case();
    project.run("-e dust:naive -t 50ms").exits(1).says("TLE cases/2.in");
}

#[test]
fn a_built_in_obeys_ctrl_c() {
    let project = a_quick_and_a_slow_dust_case();
    let running = project.start("-e dust:naive -t 100 -j 1");
    wait_until(|| project.read("log").contains("AC"));
    assert_eq!(running.signal("INT"), Some(130));
    assert_eq!(project.column("verdict"), ["AC", "SKIPPED"]);
}

#[test]
fn init_makes_a_passing_project() {
    let project = TestProject::new();
    project.shell("caserun init && caserun --strict").exits(0).says("3 passed");
}

#[test]
fn init_overwrites_nothing() {
    let project = TestProject::new();
    project.run("init").exits(0);
    project
        .write("caserun.toml", "# mine")
        .write("cases/dust/example.in", "mine")
        .run("init")
        .exits(0)
        .omits("created");
    assert_eq!(
        [project.read("caserun.toml"), project.read("cases/dust/example.in")],
        ["# mine", "mine"]
    );
}

#[test]
fn watch_reruns_once_for_each_edit_with_failures_first() {
    let project = TestProject::with_case("a", "a");
    project.case("cases/2", "b", "x").script("sol", "tee -a order");
    let running = project.start("-e ./sol -j 1 --watch --json report.json");
    let rounds = |count| wait_until(|| project.read("log").matches("watching").count() >= count);
    rounds(1);
    project.script("next", "tee -a order # edited").shell("mv next sol");
    rounds(2);
    project.write("caserun.toml", "nonsense");
    rounds(3);
    project.write("cases/2.out", "b").write("caserun.toml", "");
    rounds(4);
    std::thread::sleep(std::time::Duration::from_millis(700));
    assert_eq!(running.signal("INT"), Some(130));
    assert_eq!(project.read("order"), "abbaba");
    assert!(project.read("log").contains("2 passed"));
}
