//! `--patch`

use crate::test_project::*;

#[test]
fn the_patch_mends_every_kind_of_answer_from_a_folder_of_the_repository() {
    let project = TestProject::new();
    let config =
        "engine = 'sh'\nexpected = '*.out'\nexpected-exit = '*.rc'\nexpected-files = '*.files/'";
    project
        .write("sub/caserun.toml", config)
        .write("sub/cases/가 1.in", r"echo 1; printf '\0a' > data; echo > old; ln -s data link");
    project.shell("cd sub && caserun bless").exits(0);
    project.write("sub/cases/가 1.in", r"printf '2\r\n\377'; printf '\0b' > data; echo > new; chmod +x new; ln -s new link; exit 4");
    project.write("sub/cases/2.in", "echo > f").commit();
    project.shell("cd sub && caserun --patch ../fix.patch").exits(1);
    project.shell("git status --porcelain sub").exits(0).omits("cases");
    project
        .shell("git apply fix.patch && cd sub && caserun --strict --patch ../fix.patch")
        .exits(0);
    assert_eq!(project.read("fix.patch"), "");
}

#[test]
fn bless_writes_the_patch_in_place_of_the_answers() {
    let project = TestProject::with_case("new\n", "old\n");
    project.run("bless -e cat --patch fix.patch").exits(0);
    assert_eq!(project.read("cases/1.out"), "old\n");
    project.shell("git apply fix.patch").exits(0);
    assert_eq!(project.read("cases/1.out"), "new\n");
    project.run("-e cat --patch cases/1.out").exits(2).says("would overwrite a case file");
}

#[test]
fn a_crash_and_a_known_failure_stay_out_of_the_patch() {
    let project = TestProject::with_case("echo new", "old\n");
    project.case("cases/2", "echo new; exit 1", "old\n").write("known.txt", "WA cases/1.in");
    project.run("-e sh --known-failures known.txt --patch fix.patch").exits(1);
    assert_eq!(project.read("fix.patch"), "");
}
