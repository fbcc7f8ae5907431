//! Cases that are folders, and `--expected-files`.

use crate::test_project::*;

const CONFIG: &str = "engine = 'sh tool.sh'\ninput = '*.in/'\nexpected-files = '*.out/'";

fn project_with(tool: &str) -> TestProject {
    let project = TestProject::new();
    project
        .write("caserun.toml", CONFIG)
        .write("tool.sh", tool)
        .write("cases/a.in/src/x.in", "b\na\n");
    project
}

#[test]
fn the_program_works_in_a_copy_and_bless_keeps_what_it_leaves() {
    let project = project_with("sort -o src/x.in src/x.in; echo chatter");
    assert_eq!(project.verdicts(""), ["MISSING"]);
    project.run("bless").exits(0);
    assert_eq!(
        [project.read("cases/a.in/src/x.in"), project.read("cases/a.out/src/x.in")],
        ["b\na\n", "a\nb\n"]
    );
    project.run("--strict").exits(0).says("1 passed");
    let ran = project.write("tool.sh", "").run("").exits(1).says("src/x.in differs: line 1");
    assert_eq!(project.rerun(ran), ["WA"]);
    project.run("cases/a.out").exits(1);
}

#[test]
fn every_kind_of_difference_is_named_and_bless_all_mends_it() {
    let project = project_with(
        r"echo 1 > gone; printf '\0a' > data; echo > run; ln -s src link; mkdir kind; echo > kind/f",
    );
    project.run("bless").exits(0);
    project.write("tool.sh", r"echo 1 > new; printf '\0b' > data; echo > run; chmod +x run; ln -s data link; echo > kind; mkdir empty");
    let mut ran = project.run("").exits(1).omits("empty");
    for words in [
        "gone is absent",
        "new is extra",
        "data differs from byte 2",
        "run should not be executable",
        "link is a link to data, but should be a link to src",
        "kind is a file, but should be a folder",
    ] {
        ran = ran.says(words);
    }
    project.run("bless --all").exits(0);
    project.run("--strict").exits(0);
    project.shell("cat .caserun/replaced/*/cases/a.out/gone").exits(0);
}

#[test]
fn no_link_leads_the_copy_or_bless_out_of_its_folder() {
    let project = project_with("echo changed > src/out");
    project.write("outside/file", "mine");
    for target in ["\"$PWD/outside/file\"", "../../../outside/file", "../up/../x"] {
        project
            .shell(&format!("ln -sfn . cases/a.in/up; ln -sfn {target} cases/a.in/src/out"))
            .exits(0);
        project.run("").exits(1).says("INVALID").says("leads out of the case's folder");
    }
    project.shell("rm cases/a.in/src/out cases/a.in/up; mkdir cases/a.out; ln -s ../../outside cases/a.out/d").exits(0);
    project
        .write("tool.sh", "mkdir d; echo changed > d/file; ln -s / top")
        .run("bless --all")
        .exits(0);
    project.run("").exits(0);
    project.shell("rm -r cases/a.out; ln -s ../outside cases/a.out").exits(0);
    project.run("bless --all").exits(0);
    assert_eq!(project.read("outside/file"), "mine");
    assert!(project.path("cases/a.out/top").is_symlink());
}

#[test]
fn a_name_among_the_arguments_is_the_copys_file_and_not_the_projects() {
    let project = project_with("echo new > $1; echo new > $2");
    project.write("src/x.in", "mine").write("README", "mine");
    project.run("bless --args 'src/x.in README'").exits(0);
    assert_eq!(
        [project.read("src/x.in"), project.read("README"), project.read("cases/a.out/README")],
        ["mine", "mine", "new\n"]
    );
    project.run("bless --all -e 'cp src/x.in README'").exits(0);
    assert_eq!(project.read("README"), "mine");
}

#[test]
fn a_folder_past_the_limit_or_with_a_pipe_is_refused() {
    let project = project_with("mkfifo pipe");
    project
        .write("cases/a.out/x", "")
        .run("")
        .exits(1)
        .says("pipe is neither a file, a folder nor a link");
    project
        .write("tool.sh", "seq 10001 | xargs touch")
        .run("")
        .exits(1)
        .says("more than the limit of 10,000");
}

#[test]
fn a_change_inside_either_folder_is_not_reused() {
    let project = project_with("");
    project.run("bless").exits(0);
    for change in [
        "chmod +x cases/a.in/src/x.in",
        "chmod +x cases/a.out/src/x.in",
        "touch cases/a.out/new",
        "touch cases/a.in/new",
    ] {
        let before = project.verdicts("--reuse");
        project.shell(change).exits(0);
        assert_ne!(project.verdicts("--reuse"), before, "{change}");
    }
}

#[test]
fn watch_notices_an_edit_deep_in_a_folder() {
    let project = project_with("");
    project.run("bless").exits(0);
    let _running = project.start("--watch");
    wait_until(|| project.read("log").contains("watching"));
    project.write("cases/a.out/src/x.in", "other\n");
    wait_until(|| project.read("log").contains("1 failed"));
}

#[test]
fn a_file_can_be_the_input_and_patterns_in_the_folder_outlast_bless() {
    let project = TestProject::new();
    project
        .write("cases/1.in", "echo at $$ > log; echo 1 > value")
        .write("cases/1.out/log", "at [..]\n")
        .write("cases/1.out/value", "0\n");
    let flags = "-e sh --expected-files '*.out/' --compare pattern";
    project.run(flags).exits(1).says("value differs").omits("log differs");
    project.run(&format!("bless --all {flags}")).exits(0);
    assert_eq!(
        [project.read("cases/1.out/log"), project.read("cases/1.out/value")],
        ["at [..]\n", "1\n"]
    );
}

#[test]
fn a_programs_own_files_neither_replace_the_cases_nor_count_as_its_work() {
    let project = TestProject::new();
    project
        .write("cases/a.in/f", "old")
        .write("cases/a.out/f", "new\n")
        .write("cases/a.out/g", "new\n");
    project
        .write("class/ann/main.py", "for name in 'fg': open(name, 'w').write('new\\n')")
        .write("class/ann/g", "new\n");
    project
        .write("class/bob/main.py", "")
        .write("class/bob/f", "new\n")
        .write("class/bob/g", "new\n");
    assert_eq!(
        project
            .verdicts("cases --input '*.in/' --expected-files '*.out/' -e class/ann -e class/bob"),
        ["AC", "WA"]
    );
    assert_eq!(project.column("message")[1], "among its files, f differs, g is absent");
}

#[test]
fn a_folder_that_is_to_be_empty_survives_git() {
    let project = project_with("rm -r src");
    project.run("bless").exits(0);
    project.commit();
    project.shell("git clone -q . clone && cd clone && caserun --strict").exits(0);
}
