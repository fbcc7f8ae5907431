//! Whatever a package declares or holds ends as a result, a fault or a warning.

use crate::problems::*;
use crate::test_project::*;

/// The package in the newest format, after this shell code has run in it.
fn new_package_after(script: &str) -> TestProject {
    let project = new_package();
    project.shell(&format!("cd p; {script}")).exits(0);
    project
}

fn polygon_after(script: &str) -> TestProject {
    let project = polygon();
    project.shell(&format!("cd p; {script}")).exits(0);
    project
}

#[test]
fn the_unchanged_packages_have_no_warning() {
    for project in [new_package(), three_cases("name: Double"), polygon()] {
        project.run("verify p --strict").exits(0);
    }
}

#[test]
fn a_script_beside_the_folders_of_cases_is_no_warning() {
    new_package_after("echo >data/generator.sh").run("verify p --strict").exits(0);
    new_package_after("echo >data/secret/3.sh").run("verify p --strict").exits(1).says("3.sh");
}

#[test]
fn an_absent_answer_is_missing_even_with_a_checker() {
    let from_icpc = "rm data/*/*.ans; mkdir output_validator; echo exit 42 >output_validator/c.sh";
    for project in [polygon_after("rm tests/*.a"), new_package_after(from_icpc)] {
        assert_eq!(project.verdicts("p -e true"), ["MISSING"; 3]);
        assert_fault(&project, "the answer is absent for 3 cases");
        assert!(project.column("verdict").iter().all(|verdict| verdict == "MISSING"));
    }
}

#[test]
fn an_absent_test_fails_verify_and_run() {
    for (project, words) in [
        (polygon_after("rm tests/02 tests/02.a"), "1 of its 3 tests are absent"),
        (new_package_after("rm data/secret/2.in"), "p/data/secret/2.ans has no input"),
        (new_package_after("rm -r data/secret"), "p/data/secret has no cases"),
        (new_package_after("mkdir data/secret/large"), "p/data/secret/large has no cases"),
        (new_package_after("ln -s ../gone data/secret/large"), "large is a link to nothing"),
    ] {
        assert_fault(&project, words);
        project.write("right.sh", RIGHT).run("p -e right.sh").exits(1).says(words);
    }
}

#[test]
fn a_polygon_package_of_samples_alone_fails_verify() {
    assert_fault(&polygon_with("<test ", "<test sample=\"true\" "), "there is no secret test");
}

#[test]
fn a_package_with_no_accepted_solution_fails_verify() {
    let misfiled = "cd submissions; mv accepted wrong_answer; echo >wrong_answer/right.sh";
    assert_fault(&new_package_after(misfiled), "it has no accepted solution");
    assert_fault(&new_package_after("rm -r submissions"), "it has no solution to run");
    let unknown_language = "cd submissions/accepted; mv right.sh right.zz";
    assert_fault(&new_package_after(unknown_language), "no accepted solution could be run");
}

#[test]
fn a_solution_that_does_not_exist_fails_verify() {
    assert_fault(&polygon_after("rm solutions/wrong.sh"), "wrong.sh");
    assert_fault(&new_package_after("ln -s gone.sh submissions/accepted/other.sh"), "other.sh");
    assert_fault(&new_package_after("ln -s gone submissions/wrong_answer"), "wrong_answer");
}

#[test]
fn a_file_that_looks_like_a_case_and_is_not_run_is_a_warning() {
    for (path, named) in [
        ("data/secrets/9.in", "data/secrets"),
        ("data/9.in", "data/9.in"),
        ("data/secret/9.out", "data/secret/9.out"),
        ("tests/9.in", "tests"),
    ] {
        assert_warning(new_package().write(format!("p/{path}"), "9"), &format!("p/{named} "));
    }
    assert_warning(polygon().write("p/tests/04", "4"), "p/tests/04 is not in problem.xml");
}

#[test]
fn a_file_that_looks_like_a_solution_and_is_not_run_is_a_warning() {
    assert_warning(new_package().write("p/submissions/loose.sh", RIGHT), "loose.sh was not used");
    assert_warning(polygon().write("p/solutions/new.sh", RIGHT), "new.sh is not in problem.xml");
}

#[test]
fn a_checker_that_the_package_does_not_ask_for_is_a_warning() {
    let project = three_cases("name: Double");
    project.write("p/output_validators/check.sh", "exit 43");
    assert_warning(&project, "does not say `validation: custom`");
}

#[test]
fn a_pattern_that_matches_nothing_is_a_fault() {
    for (path, text, words) in [
        ("submissions/submissions.yaml", "acepted/*: {}", ":1: `acepted/*` matches no solution"),
        (
            "submissions/submissions.yaml",
            "accepted:\n  secrte:\n    permitted: [AC]",
            ":2: `secrte` matches no case or group",
        ),
        (
            "data/secret/test_group.yaml",
            "input_validator_args:\n  smal: ['2']",
            ":2: no input validator is called `smal`",
        ),
    ] {
        assert_fault(new_package().write(format!("p/{path}"), text), &format!("{path}{words}"));
    }
}

#[test]
fn what_is_not_read_of_a_problem_xml_is_a_fault() {
    let test_set = "</testset><testset name=\"extra\"><test-count>1</test-count></testset>";
    assert_fault(&polygon_with("</testset>", test_set), ":12: the test set `extra` is not run");
    assert_fault(&polygon_with("validators>", "valdators>"), "<valdators> is not understood");
    assert_fault(&polygon_with("points-policy", "policy"), "the attribute `policy` of <group>");
}

#[test]
fn half_a_package_in_a_contest_is_a_fault() {
    for damage in ["mv p/second/problem.yaml p/second/problem.yml", "rm p/second/problem.yaml"] {
        let project = new_package();
        project.shell(&format!("mv p a; mkdir p; cp -R a p/first; mv a p/second; {damage}"));
        assert_fault(&project, "p/second looks like a package, but has no problem.yaml");
    }
}

#[test]
fn half_a_package_is_a_warning_in_run_too() {
    let project = new_package_after("rm problem.yaml");
    project.write("right.sh", RIGHT);
    project.run("p -e right.sh --strict").exits(1).tells("half-package", "");
    project.run("p -e right.sh --strict --no-package").exits(0);
}

#[test]
fn a_setting_that_overrides_a_package_is_a_warning() {
    for (config, words) in [
        ("tolerance = 1e-6", "caserun.toml: `tolerance` overrides the judging of the package p"),
        ("[[suite]]\nmatch = 'secret'\nexit-code = 'any'", ":2: `exit-code` overrides the judging"),
        ("time-limit = 5", "`time-limit` overrides the limit of the package p"),
    ] {
        assert_warning(new_package().write("caserun.toml", config), words);
    }
    new_package()
        .run("verify p --strict --ignore-case")
        .exits(1)
        .tells("override", "--ignore-case");
}

#[test]
fn a_limit_that_is_typed_for_a_package_is_no_warning() {
    new_package().run("verify p --strict -t 5").exits(0);
}

#[test]
fn a_warning_about_judging_holds_whichever_cases_are_selected() {
    let project = new_package_after("mkdir output_validatr; echo 'exit 43' >output_validatr/a.sh");
    project.write("right.sh", RIGHT);
    for arguments in [
        "p/data",
        "p/data/secret/2.in",
        "p --filter secret",
        "shrink p/data/secret/2.in --reference right.sh",
    ] {
        project.run(&format!("{arguments} -e right.sh")).tells("misspelt", "`output_validator`");
    }
}

#[test]
fn a_program_that_is_only_a_binary_is_a_fault() {
    for folder in ["output_validator", "input_validators", "submissions/accepted"] {
        let project = new_package_after(&format!("mkdir -p {folder}; cp /bin/cat {folder}/check"));
        assert_fault(&project, "check was not run, since it is compiled");
    }
    let beside_its_source = new_package_after("cp /bin/cat submissions/accepted/right");
    beside_its_source.run("verify p --strict").exits(0);
}

#[test]
fn groups_that_do_not_come_to_the_whole_score_are_a_warning() {
    let project = icpc(&format!("{NEW_FORMAT}type: scoring"), &["secret/small/1"]);
    project.write("p/data/secret/small/test_group.yaml", "max_score: 40");
    assert_warning(&project, "p/data/secret is worth 100 points, but its groups come to 40");
    project.write("p/data/secret/test_group.yaml", "max_score: 40");
    project.run("verify p --strict").exits(0);
}

#[test]
fn a_setting_that_is_misspelled_or_misplaced_is_a_fault() {
    for (path, text, words) in [
        ("data/secret/testdata.yaml", "scoring: {scroe: 30}", "`scroe`"),
        ("data/secret/testdata.yaml", "on_reject: contnue", "`contnue`"),
        ("problem.yaml", "scoring: {objectve: min}", "`objectve`"),
        ("domjudge-problem.ini", "name = 'x'\ntimelimt = 3", "ini:2: the key `timelimt`"),
        ("submissions.yaml", "accepted: {}", "p/submissions.yaml is not read"),
    ] {
        assert_fault(three_cases("name: x").write(format!("p/{path}"), text), words);
    }
    assert_warning(three_cases("name: x").write("p/.timelimit", ""), ".timelimit is empty");
}

#[test]
fn a_package_may_be_called_target() {
    let project = new_package();
    project.shell("mkdir contest; cp -R p contest/a; mv p contest/target").exits(0);
    assert_eq!(project.verdicts("verify contest").len(), 6);
    assert_eq!(project.verdicts("contest -e cat").len(), 6);
}

#[test]
fn a_package_whose_settings_are_a_link_to_nothing_fails_a_contest() {
    let project = new_package();
    project.shell("cp -R p q; ln -sf gone q/problem.yaml").exits(0);
    project.run("verify .").exits(1).tells("absent", "q/problem.yaml");
}

#[test]
fn a_misspelled_key_is_given_the_one_that_was_meant() {
    let project = subtasks();
    project.write("p/data/secret/g1/testdata.yaml", "accept_scor: 40\n");
    project.run("verify p").tells("misspelt", "`accept_scor`");
}
