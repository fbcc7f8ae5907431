//! `--known-failures` and `bless --known`

use crate::test_project::*;

/// `t/ok` passes, `t/wrong` is WA and `t/crash` is RE.
fn red_suite() -> TestProject {
    let project = TestProject::new();
    project
        .case("t/ok", "echo a", "a")
        .case("t/wrong", "echo a", "b")
        .case("t/crash", "exit 3", "");
    project.write("caserun.toml", "cases = 't'\nengine = 'sh'\nknown-failures = 'known.txt'");
    project
}

fn gate() -> TestProject {
    let project = red_suite();
    project.write("known.txt", "# Bugs\nWA t/wrong.in  # rounding\nRE t/crash.in\n");
    project
}

#[test]
fn a_listed_failure_does_not_fail_the_run() {
    let project = gate();
    let ran = project.run("--strict --fail-fast -j1").exits(0);
    ran.says("1 passed, 2 known failures in").omits("rerun:");
    let summary = project.summary();
    assert_eq!(project.column("verdict"), ["RE", "AC", "WA"]);
    assert!(summary["cases"][0]["known"] == true && summary["cases"][1]["known"].is_null());
    assert!(summary["totals"]["known"] == 2 && summary["totals"]["failed"] == 0);
    project.run("--failed").exits(4);
}

#[test]
fn a_known_failure_is_explained_to_somebody_who_asks() {
    gate().run("t/wrong.in").exits(0).says("known WA t/wrong.in: line 1");
    gate().run("-v").exits(0).says("known RE t/crash.in: exited with code 3");
}

#[test]
fn an_entry_that_no_longer_holds_fails_the_run_until_it_is_blessed() {
    let edits = [
        ("echo a > t/wrong.out", "it passes", "# Bugs\n# rounding\nRE t/crash.in\n"),
        ("rm t/wrong.*", "it does not exist", "# Bugs\n# rounding\nRE t/crash.in\n"),
        (
            "echo false > t/wrong.in",
            "it gets RE",
            "# Bugs\nRE t/wrong.in  # rounding\nRE t/crash.in\n",
        ),
    ];
    for (edit, but, list) in edits {
        let project = gate();
        project.shell(edit).exits(0);
        project
            .run("")
            .exits(1)
            .says(&format!("known.txt:2: t/wrong.in is listed as WA, but {but}"));
        project.run("bless --known").exits(0);
        assert_eq!(project.read("known.txt"), list);
        project.run("--strict").exits(0);
    }
}

#[test]
fn an_entry_for_a_file_that_is_no_input_fails_the_run() {
    let project = gate();
    project.shell("echo WA t/ok.out >> known.txt; caserun").exits(1).tells("wrongly-listed", "");
}

#[test]
fn a_part_of_the_suite_leaves_the_other_entries_alone() {
    let project = gate();
    let list = project.read("known.txt");
    for part in ["t/ok.in", "--filter ok", "--exclude crash.in", "--shard 2/3"] {
        project.run(part).exits(0);
        project.run(&format!("bless --known {part}")).exits(0);
        assert_eq!(project.read("known.txt"), list);
    }
}

#[test]
fn bless_makes_the_list_that_a_run_needs() {
    let project = red_suite();
    project.run("").exits(2).says("known.txt does not exist; `caserun bless --known`");
    project.run("bless --known --dry-run").exits(0).says("would add RE t/crash.in");
    assert!(!project.path("known.txt").exists());
    project.run("bless --known").exits(0).says("added 2, changed 0, removed 0 in known.txt");
    assert_eq!(project.read("known.txt"), "RE t/crash.in\nWA t/wrong.in\n");
    assert_eq!(project.read("t/wrong.out"), "b");
}

#[test]
fn any_name_can_be_listed() {
    let project = red_suite();
    for stem in ["t/a b", "t/a #1", "t/a#2", "t/줄\n바꿈", "t/\"q\"", "t/back\\slash"] {
        project.case(stem, "false", "");
    }
    project.run("bless --known").exits(0);
    project.run("--strict").exits(0).says("8 known failures");
}

#[test]
fn the_list_is_read_as_editors_save_it_and_keeps_its_line_ends() {
    let project = red_suite();
    project.write("known.txt", "\u{feff}# Bugs\r\n\r\n  wa\t./t/wrong.in ");
    project.run("bless --known").exits(0).says("added 1, changed 0");
    assert_eq!(project.read("known.txt"), "# Bugs\r\n\r\n  wa\t./t/wrong.in \r\nRE t/crash.in\r\n");
}

#[test]
fn a_bad_line_is_an_error_with_its_place() {
    let lines = [
        ("t/wrong.in", "expected a verdict and a case"),
        ("WA # later", "expected a verdict and a case"),
        ("FAIL t/wrong.in", "`FAIL` is no verdict"),
        ("AC t/ok.in", "`AC` is no verdict"),
        ("JE t/ok.in", "`JE` is no verdict"),
        ("WA \"t/wrong.in", "an id that starts with"),
        ("WA ./t/crash.in", "./t/crash.in is already listed, on line 1"),
    ];
    for (line, cause) in lines {
        let project = red_suite();
        project.write("known.txt", format!("RE t/crash.in\n{line}\n"));
        project.run("").exits(2).says(&format!("known.txt:2: {cause}"));
    }
}

#[test]
fn no_bless_touches_the_answer_of_a_known_failure() {
    let project = gate();
    project.run("bless --all").exits(0).says("t/wrong.out alone: a known failure keeps");
    assert_eq!(project.read("t/wrong.out"), "b");
    project.shell("rm t/wrong.out; caserun bless").exits(0);
    assert!(!project.path("t/wrong.out").exists());
}

#[test]
fn a_run_that_judged_nothing_is_not_made_known() {
    let project = gate();
    let list = project.read("known.txt");
    project.write("bad.c", "(").run("bless --known -e bad.c").exits(2).says("failed to build");
    project.run("bless --known --checker \"sh -c 'exit 3'\"").exits(2).says("is JE");
    assert_eq!(project.read("known.txt"), list);
    project.write("known.txt", "CE t/ok.in").run("t/ok.in -e bad.c").exits(1);
}

#[test]
fn the_list_and_other_files_never_replace_each_other() {
    let project = gate();
    project.run("--json known.txt").exits(2);
    project.run("bless --known --known-failures t/crash.out").exits(2).says("cannot write");
}

#[test]
fn ids_start_from_the_config_that_names_the_list() {
    let project = gate();
    project.shell("cd t && caserun --config ../caserun.toml --strict").exits(0);
    project.shell("rm known.txt; cd t && caserun bless --known --config ../caserun.toml").exits(0);
    assert_eq!(project.read("known.txt"), "RE t/crash.in\nWA t/wrong.in\n");
}

#[test]
fn every_report_tells_known_failures_from_wrong_entries() {
    let project = gate();
    project.write("t/wrong.out", "a");
    let reports = "--junit j.xml --markdown m.md --html h.html --csv c.csv";
    let ran = project.shell(&format!("GITHUB_ACTIONS=true caserun {reports}")).exits(1);
    ran.says("::error file=known.txt,line=2,").omits("::error file=t/crash.in");
    let junit = project.read("j.xml");
    assert!(junit.contains(r#"<skipped message="known failure, RE: exited with code 3"/>"#));
    assert!(junit.contains(r#"<testsuites name="caserun" tests="4" failures="1" errors="0""#));
    for report in ["m.md", "h.html"] {
        assert!(project.read(report).contains("known.txt:2: t/wrong.in is listed as WA"));
    }
    assert!(project.read("m.md").contains("| known RE |"));
    assert!(project.read("c.csv").contains("known RE"));
}

#[test]
fn shards_merge_to_the_verdict_of_one_run() {
    let project = gate();
    let merge =
        "for k in 1 2; do caserun -q --shard $k/2 --json $k.json; done; caserun report ?.json";
    project.shell(merge).exits(0).says("1 passed, 2 known failures");
    project.shell("echo WA t/gone.in >> known.txt");
    project.shell(merge).exits(1).says("1 passed, 2 known failures, 1 fault");
    project.write("known.txt", "").run("--shard 1/2 --json 1.json");
    project.run("report 1.json 2.json").exits(2).says("not shards of one run");
}

#[test]
fn bench_times_the_other_cases() {
    let project = gate();
    project.run("bench --strict --fail-fast").exits(0).says("known WA").says("2 known failures");
    assert!(project.summary()["cases"][1]["samples_ns"].as_array().unwrap().len() > 1);
}

#[test]
fn an_edit_to_the_list_is_watched() {
    let project = red_suite();
    project.write("known.txt", "oops");
    let _running = project.start("--watch");
    wait_until(|| project.read("log").contains("watching"));
    project.write("known.txt", "WA t/wrong.in\nRE t/crash.in");
    wait_until(|| project.read("log").contains("2 known failures"));
}

#[test]
fn a_known_failure_keeps_its_answer_under_another_name_too() {
    let project = gate();
    project.shell("ln -s t u; caserun bless --all u").says("u/wrong.out alone");
    assert_eq!(project.read("t/wrong.out"), "b");
}

#[test]
fn a_list_that_is_not_utf_8_is_not_rewritten() {
    red_suite()
        .write("known.txt", b"\n# caf\xe9")
        .run("bless --known")
        .exits(2)
        .says("known.txt:2: ");
}

#[test]
fn verify_does_not_read_the_list() {
    let project = TestProject::with_case("a", "a");
    let config = "known-failures = 'k'\n[[solution]]\nengine = 'cat'\nexpect = 'AC'";
    project.write("caserun.toml", config).write("k", "oops").run("verify").exits(0);
}
