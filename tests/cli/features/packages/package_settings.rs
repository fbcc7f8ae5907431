//! A package's settings, as tools and people really write them.

use crate::problems::*;

#[test]
fn of_a_repeated_key_the_last_holds_with_a_warning() {
    let project = three_cases("");
    project
        .write("p/data/secret/testdata.yaml", "input_validator_flags: 1\ninput_validator_flags: 5");
    assert_warning(&project, "testdata.yaml:1: `input_validator_flags` is given again on line 2");
    assert_warning(&three_cases("limits:\n  memory: lots\n  memory: 300"), "300 MiB");
}

#[test]
fn a_margin_of_the_wrong_shape_is_a_fault_that_names_its_key() {
    for (limits, words) in [
        (
            "time_multipliers: 1",
            "problem.yaml:2: `time_multipliers` must be a map of keys and values, but is `1`",
        ),
        ("time_multiplier: [2]", "`time_multiplier` must be a number above 0"),
        ("time_multipliers: {ac_to_limit: 2}", "the key `ac_to_limit` is not understood"),
    ] {
        assert_fault(&three_cases(&format!("limits:\n  {limits}")), words);
    }
}

#[test]
fn a_value_that_verdicts_need_is_an_error_if_it_has_the_wrong_shape() {
    for (file, text, words) in [
        ("problem.yaml", "limits: 3", "problem.yaml:1: `limits` must be a map"),
        ("problem.yaml", "\ntype: {a: b}", "problem.yaml:2: `type` must be some words"),
        ("problem.yaml", "- a", "problem.yaml:1: this must hold lines of the form `key: value`"),
        ("problem.yaml", "a: b: c", "this cannot be read as YAML"),
        ("data/secret/2.yaml", "args: [[a]]", "2.yaml:1: `args` must be some words"),
        ("data/testdata.yaml", "\nrange: 100", "data/testdata.yaml:2: `range` must be the least"),
        ("data/testdata.yaml", "grader_flags: mean", "`mean`, which is no flag of the default"),
        ("submissions/submissions.yaml", "accepted:\n  permitted: [OK]", ":2: `permitted` must be"),
        ("submissions/submissions.yaml", "accepted: {score: [2, 1]}", "but is `[2, 1]`"),
    ] {
        let project = three_cases("type: scoring");
        project.write(format!("p/{file}"), text).run("verify p").exits(2).says(words);
    }
}

#[test]
fn a_second_time_limit_is_a_warning_if_it_differs() {
    assert_warning(
        new_package().write("p/.timelimit", "7"),
        ".timelimit:1: the time limit of 7 s is not used",
    );
    assert_warning(subtasks().write("p/domjudge-problem.ini", "timelimit='2'"), "also gives 1 s");
    new_package().write("p/.timelimit", "1.0").run("verify p --strict").exits(0);
}

#[test]
fn a_validator_gets_its_arguments_by_its_name_with_or_without_the_extension() {
    for arguments in ["{small: [2]}", "{small.sh: [2]}", "{name: small, flags: '2'}"] {
        let project = new_package();
        project
            .write("p/data/secret/test_group.yaml", format!("input_validator_args: {arguments}"));
        assert_fault(&project, "secret/3.in is invalid");
    }
}

#[test]
fn a_groups_settings_may_use_constants_anchors_and_the_legacy_map_of_flags() {
    for settings in [
        "output_validator_args: [float_tolerance, '{{eps}}']",
        "output_validator_args:\n- float_tolerance\n- {{eps}}",
        "hint: &near float_tolerance 0.5\noutput_validator_flags: *near",
        "output_validator_flags: {name: default, flags: float_tolerance 0.5}",
    ] {
        let project = icpc(&format!("{NEW_FORMAT}constants: {{eps: 0.5}}"), &["secret/1"]);
        project.write("p/data/secret/test_group.yaml", settings);
        project.run("p -e 'echo 2.1' --strict").exits(0);
    }
}

#[test]
fn a_solution_over_the_limit_on_code_is_a_warning() {
    let project = three_cases("limits: {code: 1}");
    project.write("p/submissions/accepted/long.sh", format!("{RIGHT} #{}", "-".repeat(2000)));
    assert_warning(&project, "over the problem's limit of 1 KiB");
}

#[test]
fn a_number_keeps_its_spelling() {
    let numbers = "1e9 007 1.10 123456789012345678901234567890";
    let project = icpc(NEW_FORMAT, &["secret/1"]);
    project.write(
        "p/data/secret/1.yaml",
        format!("args: [&first {}, *first]", numbers.replace(' ', ", ")),
    );
    project.write("p/data/secret/1.ans", format!("{numbers} 1e9"));
    project.write("echo.sh", r#"echo "$@""#).run("p echo.sh").exits(0);
}
