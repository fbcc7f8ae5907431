//! `--exclude`

use crate::problems::*;
use crate::test_project::*;

/// `cat` passes only the first of these.
fn three_folders() -> TestProject {
    let project = TestProject::new();
    project.case("t/good/1", "a", "a").case("t/slow/1", "a", "b").case("t/deep/slow/2", "a", "b");
    project
}

#[test]
fn a_name_is_excluded_at_any_depth_and_the_last_line_counts_the_cases() {
    let project = three_folders();
    project.run("t -e cat --exclude slow --strict").exits(0).says("1 passed, 2 excluded in");
    assert_eq!(project.summary()["excluded"], 2);
    project.run("t -e cat --exclude t/slow").exits(1).says("1 passed, 1 failed, 1 excluded");
    project.run("list t --exclude slow").exits(0).omits("slow");
}

#[test]
fn an_excluded_file_draws_no_warning() {
    let project = TestProject::new();
    project.write("t/a.x", "a").write("t/a.golden", "a").write("t/a.linter.golden", "");
    let run = "t -e cat --input '*.x' --expected '*.golden' --strict";
    project.run(run).exits(1).tells("orphan", "a.linter.golden");
    project.run(&format!("{run} --exclude '*.linter.golden'")).exits(0).omits("exclude");
}

#[test]
fn flags_add_to_the_config_whose_patterns_start_from_its_own_folder() {
    let project = three_folders();
    project.write("t/c.toml", "cases = '.'\nengine = 'cat'\nexclude = 'deep/slow'");
    project.run("--config t/c.toml --exclude t/slow").exits(0).says("2 excluded");
}

#[test]
fn a_suite_excludes_only_its_own_files() {
    let project = three_folders();
    project.write("caserun.toml", "[[suite]]\nmatch = 't/deep'\nexclude = ['slow']");
    project.run("t -e cat").exits(1).says("1 failed, 1 excluded").omits("gets no case");
}

#[test]
fn to_exclude_every_case_is_no_pass() {
    three_folders().run("t -e cat --exclude '*.in'").exits(4).says("every case is excluded");
}

#[test]
fn a_pattern_that_leaves_nothing_out_is_noted() {
    three_folders().run("t/good -e cat --exclude slw").exits(0).says("`slw` leaves nothing out");
}

#[test]
fn a_bad_pattern_is_an_error_at_its_line() {
    let project = three_folders();
    project.run("t -e cat --exclude 'a['").exits(2).says("`a[` is not a glob");
    project.write("caserun.toml", "\nexclude = ['a[']");
    project.run("t -e cat").exits(2).says("caserun.toml:2:").says("`a[` is not a glob");
}

#[test]
fn an_excluded_folder_or_package_need_not_be_readable() {
    let project = new_package();
    project.write("p/problem.yaml", "limits: [").case("t/1", "a", "a").case("locked/1", "", "");
    project.chmod("locked", 0);
    let ran = project.unprivileged(". -e cat --exclude p --exclude locked --strict");
    project.chmod("locked", 0o755);
    ran.exits(0).says("1 passed");
}

#[test]
fn merged_shards_count_an_excluded_case_once() {
    let project = three_folders();
    for shard in 1..=2 {
        project.run(&format!("t -e cat --exclude slow --shard {shard}/2 --json {shard}.json"));
    }
    project.run("report 1.json 2.json").exits(0).says("1 passed, 2 excluded");
}

#[test]
fn a_flag_cannot_raise_a_score() {
    let project = three_folders();
    let suite = "[[suite]]\nmatch = 't'\npoints = 100";
    project.write("caserun.toml", suite).run("t -e cat --exclude slow").says("score ?/100");
    project.write("caserun.toml", format!("exclude = 'slow'\n{suite}"));
    project.run("t -e cat").says("score 100/100");
}
