//! Whatever is named on the command line or in a config ends as a result, a fault or a warning.

use crate::problems::*;
use crate::test_project::*;

/// The run passes, but not under `--strict`, and warns in these words.
#[track_caller]
fn assert_warns(project: &TestProject, arguments: &str, words: &str) {
    project.run(arguments).exits(0).says(&format!("warning: {words}"));
    project.run(&format!("{arguments} --strict")).exits(1);
}

/// Every case passes, and the run fails with this fault.
#[track_caller]
fn assert_fails(project: &TestProject, arguments: &str, words: &str) {
    project.run(arguments).exits(1).says(&format!("fault: {words}"));
}

#[test]
fn a_link_to_an_absent_folder_is_a_fault() {
    let project = plain_folder();
    project.shell("ln -s ../elsewhere t/large");
    assert_fails(&project, "t -e right.sh", "t/large is a link to nothing");
    assert_fails(&project, "t/* -e right.sh", "t/large is a link to nothing");
    assert_fails(&project, "t -e right.sh --filter 1", "t/large is a link to nothing");
}

#[test]
fn a_link_to_an_absent_folder_fails_verify() {
    let project = plain_folder();
    project.write("caserun.toml", "cases = 't'\nsolution = [{ engine = 'right.sh' }]");
    project.shell("ln -s ../elsewhere t/large; caserun verify").exits(1).says("t/large");
}

#[test]
fn a_named_folder_with_no_case_is_a_warning() {
    let project = plain_folder();
    project.write("more/notes.md", "");
    assert_warns(&project, "t more -e right.sh", "more holds no case");
}

#[test]
fn a_configured_folder_with_no_case_is_a_fault() {
    let project = plain_folder();
    project.write("more/notes.md", "").write("caserun.toml", "cases = ['t', 'more']");
    assert_fails(&project, "-e right.sh", "more holds no case");
}

#[test]
fn cases_in_a_folder_that_is_not_searched_are_a_warning() {
    let project = plain_folder();
    project.case("t/node_modules/1", "1\n", "0\n");
    assert_warns(&project, "t -e right.sh", "t/node_modules seems to hold cases");
}

#[test]
fn one_filter_of_several_that_matches_nothing_is_a_warning() {
    let arguments = "t -e right.sh --filter 1 --filter lrage";
    assert_warns(&plain_folder(), arguments, "no case matches --filter lrage");
}

#[test]
fn a_suite_whose_cases_all_go_to_an_earlier_one_is_a_warning() {
    let project = plain_folder();
    let suites = "[[suite]]\nmatch = 't'\n[[suite]]\nname = 'again'\nmatch = 't'\nengine = 'cat'";
    project.write("caserun.toml", format!("cases = 't'\nengine = 'right.sh'\n{suites}"));
    for arguments in ["run", "run t"] {
        assert_warns(&project, arguments, "caserun.toml:7: the suite `again` gets no case");
    }
}

#[test]
fn every_path_among_the_engines_is_a_row_or_a_warning() {
    let project = plain_folder();
    project.write("s/zoe.sh", RIGHT).write("s/nested/src/main.sh", RIGHT);
    project.write("s/essay/report.pdf", "x").write("s/packed.zip", "PK");
    project.shell("mkdir s/empty; cp /bin/cat s/built; ln -s nowhere s/gone");
    let ran = project.run("t s/* --strict").exits(1);
    for name in ["zoe.sh", "nested", "essay", "packed.zip", "empty", "built", "gone"] {
        assert!(ran.text().contains(&format!("s/{name} ")), "{name}:\n{}", ran.text());
    }
}

#[test]
fn a_solution_that_does_not_exist_fails_verify() {
    for mistyped in ["rigth.sh", "./rigth", "wrong/*.sh"] {
        let project = plain_folder();
        let solutions = format!("[{{ engine = 'right.sh' }}, {{ engine = '{mistyped}' }}]");
        project.write("caserun.toml", format!("cases = 't'\nsolution = {solutions}"));
        let ran = project.run("verify").says(mistyped.trim_start_matches("./"));
        assert!(matches!(ran.code, Some(1 | 2)), "{}", ran.text());
    }
}

#[test]
fn verify_fails_if_no_solution_could_be_run() {
    let project = plain_folder();
    project.write("a.zz", "").write(
        "caserun.toml",
        "cases = 't'\nsolution = [{ engine = 'a.zz' }]\nlanguages.zz.run = 'no-such-tool {source}'",
    );
    project.run("verify").exits(1).tells("bad-data", "");
}

#[test]
fn a_case_file_that_another_case_changes_is_a_judge_error() {
    for (change, victim) in [("t/2.out", 1), ("t/2.in", 1), ("t/1.out", 3)] {
        let project = plain_folder();
        project.script("vandal", &format!("read n; [ $n = {victim} ] && echo 0 >{change}; echo 0"));
        project.run("t -e ./vandal -e right.sh -j1").exits(2).says(&format!("{change} changed"));
        assert_eq!(project.column("verdict").iter().filter(|verdict| *verdict == "JE").count(), 2);
    }
}

#[test]
fn a_case_file_that_another_case_only_touches_is_no_error() {
    let project = plain_folder();
    project.script("touching", &format!("touch t/*; {RIGHT}"));
    assert_eq!(project.verdicts("t -e ./touching -j1"), ["AC", "AC"]);
}

#[test]
fn a_solution_that_is_spelled_in_two_ways_is_held_to_both_expectations() {
    let project = plain_folder();
    let solutions = "[{ engine = 'right.sh' }, { engine = 'auto', expect = 'WA' }]";
    project.write("caserun.toml", format!("solution = {solutions}"));
    project.run("verify t").exits(1).says("no case is WA");
}

#[test]
fn a_command_whose_script_does_not_exist_is_not_a_rejected_solution() {
    let project = plain_folder();
    let solutions = "[{ engine = 'right.sh' }, { engine = 'sh wrong.sh', expect = 'rejected' }]";
    project.write("caserun.toml", format!("solution = {solutions}"));
    project.run("verify t").exits(1).says("wrong.sh does not exist");
    project.write("wrong.sh", "exit 1").run("verify t --strict").exits(0);
}

#[test]
fn an_answer_with_no_input_fails_verify() {
    let project = plain_folder();
    project.write("caserun.toml", "solution = [{ engine = 'right.sh' }]").write("t/3.out", "");
    project.run("verify t").exits(1).tells("orphan", "t/3.out");
}

#[test]
fn a_stray_output_among_students_costs_nobody_a_row() {
    let project = plain_folder();
    project.write("s/ann.sh", RIGHT).write("s/bob/main.sh", "").write("s/lee.out", "");
    project.shell("caserun t s/*").exits(1).says("WA s/bob");
}

#[test]
fn a_student_with_cases_of_their_own_is_a_warning() {
    let project = plain_folder();
    project.write("s/ann.sh", RIGHT).write("s/bob.sh", RIGHT).write("s/gus/main.sh", "");
    project.case("s/gus/mine", "2\n", "4\n");
    assert_warns(&project, "t s/ann.sh s/bob.sh s/gus", "s/gus lies among the engines");
}

#[test]
fn a_ruling_path_that_leads_nowhere_is_a_warning() {
    assert_warns(&plain_folder(), "t -e right.sh --rules-of tt/1.in", "--rules-of tt/1.in");
}
