//! `--expected-exit`

use crate::test_project::*;

const CONFIG: &str = "engine = 'sh'\nexpected = '*.out'\nexpected-exit = '*.rc'";

#[test]
fn the_file_holds_the_code_and_absent_means_zero() {
    let project = TestProject::with_case("exit 3", "");
    project.write("caserun.toml", CONFIG).case("cases/2", "exit 0", "");
    assert_eq!(project.verdicts(""), ["RE", "AC"]);
    assert_eq!(
        project.write("cases/1.rc", "\u{feff}3\r\n").write("cases/2.rc", "3").verdicts(""),
        ["AC", "RE"]
    );
    project.write("cases/2.rc", "three").run("").exits(2).says("cases/2.rc:1: `three`");
    project.write("cases/2.rc", "0").write("cases/9.rc", "0").run("").tells("orphan", "9.rc");
}

#[test]
fn bless_writes_a_code_replaces_one_only_with_all_and_never_takes_a_signal() {
    let project = TestProject::new();
    project
        .write("caserun.toml", CONFIG)
        .write("cases/1.in", "echo no; exit 3")
        .write("cases/2.in", "");
    project.run("bless").exits(0);
    assert_eq!([project.read("cases/1.rc"), project.read("cases/1.out")], ["3\n", "no\n"]);
    assert!(!project.path("cases/2.rc").exists());
    project.write("cases/1.in", "echo no").run("bless");
    assert_eq!(project.read("cases/1.rc"), "3\n");
    project
        .run("bless --all")
        .exits(0)
        .says("replaced cases/1.rc: exited with code 0, but 3 was expected");
    project.run("--strict").exits(0);
    project.write("cases/2.in", "kill -9 $$").run("bless --all").exits(1);
    assert!(!project.path("cases/2.rc").exists());
}

#[test]
fn a_code_that_an_input_contradicts_is_a_fault() {
    let project = TestProject::with_case("exit 3 # RETURN: 3", "");
    project.write("caserun.toml", CONFIG).write("cases/1.rc", "4");
    project.run("--directives").exits(1).tells("unobeyed", "1.rc");
}
