//! Students are told only what is known to be visible.

use proptest::prelude::*;
use proptest::sample::select;

use crate::problems::*;
use crate::test_project::*;

pub const SUITES: &str = "[[suite]]\nmatch = 'tests/open'\npoints = 40\n[[suite]]\nmatch = 'tests/secret'\npoints = 60\nhidden = true\n";

/// A course in `root`, with one wrong student and one right one. `top` starts its config.
pub fn course_in(root: &str, top: &str) -> TestProject {
    let course = TestProject::new();
    course.case(&format!("{root}/tests/open/1"), "1\n", "2\n");
    course.case(&format!("{root}/tests/secret/1"), "424242\n", "848484\n");
    course.write(format!("{root}/caserun.toml"), format!("{top}\n{SUITES}"));
    course.write(format!("{root}/dl/s1/a.sh"), "echo 2").write(format!("{root}/dl/s2/a.sh"), RIGHT);
    course
}

/// The names and the texts of all the files in this folder.
fn all_in(project: &TestProject, folder: &str) -> String {
    project.shell(&format!("ls {folder}; cat {folder}/*")).exits(0).stdout
}

#[track_caller]
fn feedback_of(course: &TestProject, arguments: &str) -> String {
    course.shell("rm -rf fb");
    course.run(&format!("{arguments} --no-sandbox --feedback fb"));
    all_in(course, "fb")
}

#[test]
fn hidden_cases_stay_hidden_from_the_folder_above() {
    let course = course_in("hw", "");
    let told = feedback_of(&course, "hw/tests --submissions hw/dl");
    assert!(told.contains("Score: 40/100") && !told.contains("848484"), "{told}");
    assert!(!feedback_of(&course, "hw --submissions hw/dl").contains("848484"));
    assert!(!feedback_of(&course, ". --submissions hw/dl").contains("848484"));
}

#[test]
fn a_hidden_suite_that_matches_nothing_is_a_fault_and_hides_what_may_be_its_cases() {
    for name in ["Secret", "private"] {
        for rest in ["", "[[suite]]\nmatch = 'tests'"] {
            let course = course_in(".", "");
            course.write("caserun.toml", format!("{SUITES}{rest}")).write("dl/s1/a.sh", "echo 3");
            course.shell(&format!("mv tests/secret tests/{name}"));
            let told = feedback_of(&course, "tests --submissions dl");
            assert!(told.contains("tests/open/1.in") && !told.contains("848484"), "{told}");
            course.run("tests -e dl/s2/a.sh").exits(1).says("`tests/secret` matches no file");
        }
    }
}

#[test]
fn a_config_that_the_search_does_not_reach_still_hides_the_cases() {
    for layout in ["mkdir hw/tests/.git; ln -s hw/tests t", "mv hw/tests t"] {
        let course = course_in("hw", "");
        course.shell(layout).exits(0);
        assert!(!feedback_of(&course, "t --submissions hw/dl").contains("848484"));
    }
    TestProject::with_case("", "")
        .run("-e cat --no-sandbox --feedback fb")
        .says("no case is hidden");
}

#[test]
fn cases_that_are_reached_by_a_link_get_their_configs_suites() {
    let course = course_in("hw", "");
    course.shell("ln -s hw/tests t; caserun t hw/dl/s2/a.sh").exits(0).says("score 100/100");
}

#[test]
fn a_link_to_a_hidden_case_is_hidden() {
    for links in ["ln -s ../secret more", "ln -s ../secret/1.in 2.in; ln -s ../secret/1.out 2.out"]
    {
        let course = course_in(".", "");
        course.shell(&format!("cd tests/open; {links}")).exits(0);
        assert!(!feedback_of(&course, "tests --submissions dl").contains("848484"));
    }
}

#[test]
fn only_a_packages_own_samples_are_visible() {
    let package = icpc("name: x", &["sample/deep/shown", "secret/sample/trap"]);
    package.write("class/s1/a.sh", "echo 0").shell("ln -s p/data/secret link");
    let told = feedback_of(&package, "p --submissions class");
    assert!(told.contains("shown") && !told.contains("trap"), "{told}");
    for paths in ["p --no-package", "link"] {
        assert!(!feedback_of(&package, &format!("{paths} --submissions class")).contains("trap"));
    }

    let package = polygon_with(r#"<test group="1""#, r#"<test sample="true" group="1""#);
    let told = feedback_of(package.write("class/s1/a.sh", "echo 0"), "p --submissions class");
    assert!(told.contains("p/tests/01: wrong") && !told.contains("tests/02"), "{told}");
}

#[test]
fn a_name_that_comes_from_a_hidden_path_is_not_shown() {
    let course = TestProject::new();
    course.case("t/overflow-trap", "7\n", "3\n").write("d/a/half.sh", "echo 4");
    course.write(
        "caserun.toml",
        "[[suite]]\nmatch = 't/overflow-trap.in'\npoints = 2\nhidden = true",
    );
    let told = feedback_of(&course, "t --submissions d --gradescope fb/r.json");
    assert!(told.contains("hidden group 1: 0/2") && !told.contains("overflow"), "{told}");

    let told = feedback_of(&subtasks(), "p -e p/submissions/accepted/right.sh");
    assert!(told.contains("hidden group 2: 70/70") && !told.contains("g2"), "{told}");
}

#[test]
fn a_validator_speaks_to_students_only_through_teammessage() {
    let package = new_package();
    let validator = "echo for-judge | tee \"$3/judgemessage.txt\" \"$3/judgeerror.txt\" >&2";
    let run = "p -e p/submissions/accepted/right.sh";
    package.write(
        "p/output_validator/v.sh",
        format!("{validator}; echo for-team > \"$3/teammessage.txt\"; exit 43"),
    );
    let told = feedback_of(&package, run);
    assert!(told.contains("for-team") && !told.contains("for-judge"), "{told}");
    for ending in ["exit 43", "exit 1"] {
        package.write("p/output_validator/v.sh", format!("{validator}; {ending}"));
        assert!(!feedback_of(&package, run).contains("for-judge"));
    }
}

#[test]
fn whatever_makes_a_report_for_students_is_confined() {
    if lacks_landlock() {
        return;
    }
    for (top, flags) in [
        ("[submission]", "-e sub --json fb/r.json"),
        ("", "-e sub/a.sh --gradescope fb/r.json"),
        ("", "-e sub/a.sh --feedback fb"),
        ("feedback = 'fb'", "-e sub/a.sh"),
    ] {
        let course = course_in(".", top);
        course.write("sub/a.sh", "echo \"[$TOKEN]\"");
        let ran = course.shell(&format!("TOKEN=made-up caserun tests {flags}")).exits(1).says("[]");
        assert!(!all_in(&course, "fb").contains("made-up"));
        course.write(
            "sub/a.sh",
            "cat '".to_owned() + course.path("tests/open/1.out").to_str().unwrap() + "'",
        );
        assert_eq!(course.rerun(ran), ["RE"]);
    }
}

#[test]
fn later_feedback_has_nothing_that_an_unconfined_program_printed() {
    let course = course_in(".", "");
    course.write("a.sh", "echo $TOKEN").shell("TOKEN=made-up caserun tests a.sh --json r.json");
    course.run("report r.json --feedback fb").says("the run had no --sandbox");
    let told = all_in(&course, "fb");
    assert!(told.contains("wrong answer") && !told.contains("made-up"), "{told}");
}

#[test]
fn no_report_holds_the_value_of_a_variable() {
    let project = TestProject::with_case("1\n", "2\n");
    let reports = "--json out/r.json --junit out/r.xml --html out/r.html --markdown out/r.md";
    let github = "GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=out/step.md";
    project
        .shell(&format!("{github} caserun -e cat --env TOKEN=made-up {reports}"))
        .says("rerun: caserun cases/1.in -e cat --env TOKEN=made-up");
    assert!(
        !(all_in(&project, "out") + &project.read(".caserun/summary.json")).contains("made-up")
    );
    assert_eq!(project.column("rerun"), ["caserun cases/1.in -e cat --env TOKEN"]);
    project.run("-e cat --env TOKEN").exits(2).says("no variable has that name");
}

#[test]
fn a_bare_name_passes_a_variable_into_the_sandbox() {
    if lacks_landlock() {
        return;
    }
    let project = TestProject::with_case("", "7");
    project.write("a.sh", "echo $SEED").shell("SEED=7 caserun a.sh --sandbox --env SEED").exits(0);
}

const SECRET: &str = "s3cr3t";

#[derive(Debug, Clone)]
struct Grading {
    /// What the folder of hidden cases is called on disk. The config says `secret`.
    hidden_folder: &'static str,
    has_a_suite_for_the_rest: bool,
    /// Shell code that makes links, in the course's folder.
    links: &'static str,
    /// The current folder, and the way from it to the course's.
    place: (&'static str, &'static str),
    /// From the course's folder.
    cases: &'static [&'static str],
    selection: &'static str,
    reports: &'static str,
    is_rendered_later: bool,
}

fn grading() -> impl Strategy<Value = Grading> {
    let links = [
        "",
        "ln -s ../$HIDDEN tests/open/more",
        "for end in in out; do ln -s ../$HIDDEN/s3cr3t-name.$end tests/open/2.$end; done",
        "cp tests/open/1.in tests/open/2.in; ln -s ../$HIDDEN/s3cr3t-name.out tests/open/2.out",
    ];
    let places =
        [("hw", "."), (".", "hw"), ("hw/tests/open", "../.."), ("other", "../hw"), (".", "alias")];
    let cases: [&[&str]; 4] = [
        &["tests"],
        &["."],
        &["tests/open", "tests/$HIDDEN"],
        &["tests/open/1.in", "tests/$HIDDEN/*.in"],
    ];
    let selections = [
        "",
        "--filter '*1*' --filter '*name*'",
        "--shard 1/2",
        "--shard 2/2",
        "--student spy",
        "--fail-fast",
        "-v",
    ];
    let reports = [
        "--feedback \"$OUT\"",
        "--feedback \"$OUT\" --csv \"$TOP/m.csv\" --html \"$TOP/r.html\"",
        "--student spy --gradescope \"$OUT/results.json\"",
    ];
    let hidden_folders = select(&["secret", "Secret", "SECRET"][..]);
    (
        hidden_folders,
        any::<bool>(),
        select(links.to_vec()),
        select(places.to_vec()),
        select(cases.to_vec()),
        select(selections.to_vec()),
        select(reports.to_vec()),
        any::<bool>(),
    )
        .prop_map(
            |(
                hidden_folder,
                has_a_suite_for_the_rest,
                links,
                place,
                cases,
                selection,
                reports,
                is_rendered_later,
            )| Grading {
                hidden_folder,
                has_a_suite_for_the_rest,
                links,
                place,
                cases,
                selection,
                reports,
                is_rendered_later,
            },
        )
}

/// Returns all that the students are given.
fn told_after(grading: &Grading) -> String {
    let Grading { hidden_folder, links, place: (folder, way), selection, reports, .. } = grading;
    let course = TestProject::new();
    let hidden = format!("hw/tests/{hidden_folder}/{SECRET}-name");
    course.case("hw/tests/open/1", "open-input\n", "open-answer\n").write("other/.keep", "");
    course.case(&hidden, format!("{SECRET}-input\n"), format!("{SECRET}-answer\n"));
    let rest = if grading.has_a_suite_for_the_rest { "[[suite]]\nmatch = 'tests'" } else { "" };
    course.write("hw/caserun.toml", format!("{SUITES}{rest}"));
    let files = course.path(format!("hw/tests/{hidden_folder}"));
    course.write("hw/dl/echo/a.sh", "tee /dev/stderr").write("hw/dl/crash/a.sh", "cat >&2; exit 3");
    course.write(
        "hw/dl/spy/a.sh",
        format!("echo $TOKEN; env >&2; cat; cat '{}'/*; true", files.display()),
    );
    let cases = Vec::from_iter(grading.cases.iter().map(|path| format!("{way}/{path}"))).join(" ");
    let run = format!("caserun {cases} --submissions {way}/dl {selection}");
    let commands = if grading.is_rendered_later
        && !selection.contains("shard")
        && !reports.contains("student")
    {
        format!("{run} --json \"$TOP/s.json\"; cd \"$TOP\"; caserun report s.json {reports}")
    } else {
        format!("{run} {reports}")
    };
    let ran = course.shell(&format!(
        "export TOKEN={SECRET}-variable; TOP=$PWD OUT=$PWD/out HIDDEN={hidden_folder}
         ln -s hw alias; (cd hw; {links}
         ); cd {folder}; {commands}"
    ));
    assert!(course.path("out").exists(), "{}", ran.text());
    all_in(&course, "out")
}

#[test]
fn no_file_for_students_ever_holds_a_secret() {
    if lacks_landlock() {
        return;
    }
    proptest!(seeded(60), |(grading in grading())| {
        let told = told_after(&grading);
        prop_assert!(!told.contains(SECRET), "{told}");
        prop_assert!(told.contains("Passed: 0 of"), "{told}");
        let has_the_open_case_first = grading.selection.is_empty() && grading.cases.len() > 1;
        prop_assert!(!has_the_open_case_first || told.contains("open-answer"), "{told}");
    });
}
