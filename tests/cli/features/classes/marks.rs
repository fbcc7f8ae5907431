//! A class's marks are given for the right program, and are not lost to a slip or to the machine.

use crate::features::classes::class::zipped;
use crate::features::classes::leaks::{SUITES, course_in};
use crate::problems::RIGHT;
use crate::test_project::*;

const WHOLE: &str = "tests --submissions dl --no-sandbox --csv m.csv --feedback fb";

/// One column of a sheet that has no commas in the columns before it.
fn column(project: &TestProject, sheet: &str, place: usize) -> Vec<String> {
    project
        .read(sheet)
        .lines()
        .skip(1)
        .map(|row| row.split(',').nth(place).unwrap().into())
        .collect()
}

/// The case `t/1`, on which `RIGHT` is right.
fn exercise() -> TestProject {
    let project = TestProject::new();
    project.case("t/1", "4\n", "8\n");
    project
}

fn grade(project: &TestProject, flags: &str) -> Vec<String> {
    project.verdicts(&format!("t --submissions d --no-sandbox {flags}"))
}

#[test]
fn part_of_a_run_leaves_the_marks_that_the_config_names() {
    let course =
        course_in(".", "csv = 'm.csv'\nfeedback = 'fb'\nsubmissions = 'dl'\nsandbox = false");
    course.run("").exits(1);
    let before = (course.read("m.csv"), course.read("fb/s2.txt"));
    assert_eq!(column(&course, "m.csv", 2), ["40", "100"]);
    for part in [
        "tests/open/1.in", "tests/secret", "--filter open", "--shard 1/2", "--failed",
        "--fail-fast -j 1", "-e dl/s2/a.sh",
    ] {
        course.run(part).says("the marks in m.csv are kept");
        assert_eq!((course.read("m.csv"), course.read("fb/s2.txt")), before, "{part}");
    }
    course.shell("cd tests; caserun open").says("the marks in ../m.csv are kept");
    assert_eq!(column(&course, ".caserun/partial/m.csv", 0), ["dl/s2/a.sh"]);
}

#[test]
fn part_of_a_run_fails_if_it_was_told_to_replace_the_marks() {
    let course = course_in(".", "");
    course.run(WHOLE).exits(1);
    for part in ["tests --student s2", "tests/open", "tests --exclude secret"] {
        course
            .run(&format!("{part} --submissions dl --no-sandbox --csv m.csv"))
            .exits(2)
            .says("are kept");
        assert_eq!(column(&course, "m.csv", 2), ["40", "100"]);
    }
}

#[test]
fn no_mark_is_replaced_by_one_of_fewer_cases_or_by_none() {
    for config in ["", SUITES] {
        let course = course_in(".", "");
        course.write("caserun.toml", config).run(WHOLE).exits(1);
        let before = (course.read("m.csv"), course.read("fb/s2.txt"));
        for part in [
            "cd tests; caserun open --submissions ../dl --no-sandbox --csv ../m.csv --feedback ../fb",
            &format!("caserun {WHOLE} --checker no-such-checker"),
            &format!("rm -r tests/secret; ln -s gone tests/secret; caserun {WHOLE}"),
        ] {
            course.shell(part).exits(2).says("are kept");
            assert_eq!((course.read("m.csv"), course.read("fb/s2.txt")), before, "{part}");
        }
    }
}

#[test]
fn a_student_who_cannot_be_judged_holds_nobody_up() {
    let course = course_in(".", "[languages.odd]\nrun = 'no_such_interpreter {source}'");
    course.write("dl/s3/a.odd", "").run(WHOLE).exits(2);
    course.write("dl/s1/a.sh", RIGHT).run(WHOLE).exits(2).omits("are kept");
    assert_eq!(column(&course, "m.csv", 2), ["100", "100", ""]);
}

#[test]
fn a_whole_run_replaces_the_marks_and_keeps_a_copy() {
    let course = course_in(".", "");
    course.case("tests/open/2", "2\n", "4\n").run(WHOLE).exits(1);
    let before = course.read("m.csv");
    course.shell("rm tests/open/2.*; cp dl/s2/a.sh dl/s1");
    course.run(WHOLE).exits(0);
    assert_eq!(column(&course, "m.csv", 2), ["100", "100"]);
    assert_eq!(course.shell("cat .caserun/replaced/*/m.csv").stdout, before);
}

#[test]
fn late_work_does_not_replace_a_sheet_that_a_spreadsheet_has_saved() {
    let course = course_in(".", "");
    course.write("dl/s3/a.sh", RIGHT).write("late/s1/a.sh", RIGHT).run(WHOLE).exits(1);
    let before = course.read("m.csv").replace(',', ";");
    course
        .write("m.csv", &before)
        .run("tests --submissions late --no-sandbox --csv m.csv")
        .exits(2);
    assert_eq!(course.read("m.csv"), before);
}

#[test]
fn whatever_a_person_wrote_where_a_report_goes_is_copied_first() {
    let course = course_in(".", "");
    course.run(WHOLE).exits(1);
    course.shell("echo nice >> fb/s1.txt; echo book > m.csv; echo notes > r.md");
    course.run(&format!("{WHOLE} --markdown r.md")).exits(1);
    let copies = course.shell("cd .caserun/replaced; tail -qn 1 */fb/* */m.csv */r.md").stdout;
    assert_eq!(copies, "nice\nbook\nnotes\n");
}

#[test]
fn an_interrupt_leaves_the_marks() {
    let course = course_in(".", "");
    course.run(WHOLE).exits(1);
    let before = (course.read("m.csv"), course.read("fb/s1.txt"));
    course.write("dl/s1/a.sh", format!("touch '{}'; sleep 100", course.path("began").display()));
    let running = course.start(WHOLE);
    wait_until(|| course.path("began").exists());
    assert_eq!(running.signal("TERM"), Some(130));
    assert_eq!((course.read("m.csv"), course.read("fb/s1.txt")), before);
}

#[test]
fn a_full_disk_costs_no_marks() {
    let course = course_in(".", "");
    course.write(
        "dl/s3/a.c",
        "#include <stdio.h>\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", 2 * n); }",
    );
    if course.shell("mkdir small; unshare -rm mount -t tmpfs none small").code != Some(0) {
        return skip("this user cannot mount a small disk");
    }
    for room in ["0", "24k", "64k"] {
        let fill = format!(
            "mount -t tmpfs -o size=1m none small; head -c {room} /dev/zero > small/room; cat /dev/zero > small/fill; rm small/room"
        );
        course.shell("rm -rf m.csv .cache");
        let ran =
            course.shell(&format!("unshare -rm sh -c '{fill}; TMPDIR=$PWD/small caserun {WHOLE}'"));
        assert!(room != "0" || ran.code == Some(2), "{}", ran.text());
        if course.path("m.csv").exists() {
            assert!(!column(&course, "m.csv", 2).contains(&"0".into()), "{}", course.read("m.csv"));
            assert!(!column(&course, "m.csv", 1).contains(&"CE".into()));
        }
    }
}

#[test]
fn a_tool_that_is_not_installed_is_no_fault_of_the_students() {
    let project = exercise();
    project.write("d/ann/a.odd", "").write("d/bob/a.sh", RIGHT);
    project.write("d/cy/build", "#!/bin/sh\nno_such_compiler a.odd").write("d/cy/a.odd", "");
    project.write("caserun.toml", "[languages.odd]\nbuild = 'no_such_compiler {source}'");
    assert_eq!(grade(&project, ""), ["JE", "AC", "JE"]);
    assert_eq!(grade(&project, "--student bob --prepare no-such-tool"), ["JE"]);
    for key in ["run = 'sh9.9 a.sh'", "build = 'cc-99 a.sh'", "build = 'true; nosuchcc a.sh'"] {
        project.write("caserun.toml", format!("[submission]\n{key}"));
        assert_eq!(grade(&project, "--student bob"), ["JE"], "{key}");
    }
}

#[test]
fn a_failed_build_scores_zero_on_gradescope() {
    let project = exercise();
    project.write("caserun.toml", "[submission]").write("handed/a.c", "int main({");
    project.run("t -e handed --no-sandbox --gradescope results.json").exits(1);
    assert_eq!(project.json("results.json")["score"], 0.0);
}

#[test]
fn names_that_may_be_one_student_or_two_get_no_mark() {
    for names in [
        ["lab_3_20261234_main.sh", "lab_3_20261235_main.sh"],
        ["lab_3_20261234_ann.sh", "lab_3_20261235_bob.sh"],
        ["lab_2026_1234_main.sh", "lab_2026_1235_main.sh"],
        ["ann.sh", "Ann/main.sh"],
    ] {
        let project = exercise();
        project
            .write("d/zoe.sh", RIGHT)
            .write(format!("d/{}", names[0]), "echo 9")
            .write(format!("d/{}", names[1]), RIGHT);
        project
            .run("t --submissions d --no-sandbox")
            .exits(2)
            .says("may be from one student or from two");
        let verdicts = project.column("verdict");
        let (zoe, others) = verdicts.split_last().unwrap();
        assert!(zoe == "AC" && others.iter().all(|verdict| verdict == "JE"), "{verdicts:?}");
    }
}

#[test]
fn a_link_to_a_classmates_entry_gets_no_mark() {
    let project = exercise();
    project.write("d/ann/a.sh", RIGHT).shell("ln -s ann d/bob; ln -s ann/a.sh d/cy.sh");
    assert_eq!(grade(&project, ""), ["AC", "JE", "JE"]);
}

#[test]
fn a_damaged_entry_of_a_download_costs_one_row() {
    let project = exercise();
    let too_long = format!("bob/{}.sh", "x".repeat(300));
    let files = [
        ("ann/a.sh", RIGHT),
        (&too_long, RIGHT),
        ("cy/a", ""),
        ("cy/a/a.sh", RIGHT),
        ("di/a.sh", RIGHT),
    ];
    project.write("d.zip", zipped(&files));
    assert_eq!(project.verdicts("t --submissions d.zip --no-sandbox"), ["AC", "CE", "CE", "AC"]);
}

#[test]
fn in_a_folder_of_the_staffs_a_student_still_runs_their_own_file() {
    let project = exercise();
    project
        .write("d/ann/double.sh", "echo 0")
        .write("d/bob/double.sh", RIGHT)
        .write("given/double.sh", RIGHT);
    assert_eq!(grade(&project, "--cwd given"), ["WA", "AC"]);
    project.write("caserun.toml", "[submission]\nrun = 'sh double.sh | cat'");
    assert_eq!(grade(&project, ""), ["WA", "AC"]);
    assert_eq!(grade(&project, "--cwd given"), ["JE", "JE"]);
}

#[test]
fn a_program_of_the_system_does_not_stand_in_for_a_students() {
    let project = TestProject::new();
    project.case("t/1", "x\n", "x\n").write("caserun.toml", "[submission]\nrun = 'cat'");
    project.write("d/ann/cat", "#!/bin/sh\necho wrong").write("d/bob/notes.txt", "");
    assert_eq!(grade(&project, ""), ["WA", "CE"]);
}

#[test]
fn the_main_of_another_exercise_is_not_graded() {
    for (main, handed, verdict) in [
        ("ex1/main.sh", "ex2/main.sh", "CE"),
        ("ex1/main.sh", "Ex1/Main.sh", "AC"),
        ("ex1/main.sh", "main.sh", "AC"),
        ("ex1.sh", "ex2.sh", "CE"),
        ("sum.sh", "product.sh", "CE"),
        ("sum.sh", "sum (1).sh", "AC"),
    ] {
        let project = exercise();
        project
            .write(format!("d/ann/{handed}"), RIGHT)
            .write("caserun.toml", format!("[submission]\nmain = '{main}'"));
        assert_eq!(grade(&project, ""), [verdict], "{main} {handed}");
    }
}
