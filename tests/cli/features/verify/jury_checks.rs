//! What `verify` checks of a package's data, its validators and its checker.

use crate::problems::*;
use crate::test_project::*;

/// It works the answer out for itself, so a wrong answer file fails no solution.
const CHECKER: &str = r#"read n <"$1"; read m; [ "$m" = $((2 * n)) ] && exit 42; exit 43"#;
const EVEN: &str = "grep -qx '[2468]' && exit 42; echo not even; exit 43";

fn with_checker() -> TestProject {
    let project = new_package();
    project.write("p/output_validator/check.sh", CHECKER);
    project
}

#[test]
fn faults_in_the_data_fail_the_verification() {
    for (name, text, fault) in [
        (
            "secret/testdata.yaml",
            "input_validator_flags: 2",
            "secret/3.in is invalid: p/input_validators/small.sh exited with code 1",
        ),
        ("invalid_input/1.in", "5\n", "1.in is filed as invalid, but no validator refuses it"),
        ("invalid_output/1.out", "2", "1.out is filed as invalid, but gets AC"),
    ] {
        let project = three_cases("");
        project.write("p/data/invalid_input/1.in", "10\n");
        project
            .write("p/data/invalid_output/1.in", "1\n")
            .write("p/data/invalid_output/1.ans", "2")
            .write("p/data/invalid_output/1.out", "3");
        project.run("verify p").exits(0);
        project.write(format!("p/data/{name}"), text).run("verify p").exits(1).says(fault);
    }
}

#[test]
fn equal_inputs_are_named() {
    let project = three_cases("");
    project.shell("cd p/data/secret && cp 2.in 4.in && cp 2.ans 4.ans && ln -s 3.in 5.in && ln -s 3.ans 5.ans").exits(0);
    project.run("verify p").exits(0).says("duplicates: p/data/secret/2.in = p/data/secret/4.in\n");
}

#[test]
fn what_solvers_are_shown_as_an_output_must_pass_the_checker() {
    assert_fault(
        with_checker().write("p/data/sample/1.ans", "3"),
        "the answer p/data/sample/1.ans gets WA",
    );
    assert_fault(
        new_package().write("p/data/sample/1.out", "3"),
        "1.out is filed as valid, but gets WA",
    );
    let project = with_checker();
    project.write("p/data/sample/1.ans", "a hint").write("p/data/sample/1.out", "2");
    project.run("verify p").exits(0);
}

#[test]
fn a_secret_answer_that_is_no_output_is_a_warning_unless_the_package_says_more() {
    let project = with_checker();
    assert_warning(
        project.write("p/data/secret/2.ans", "a hint"),
        "does not accept 1 answer as an output",
    );
    for (is_output, code) in [("false", 0), ("True", 1)] {
        project.write("p/problem.yaml", format!("{NEW_FORMAT}ans_is_output: {is_output}"));
        project.run("verify p --strict").exits(code).omits("warning");
    }
}

#[test]
fn a_polygon_answer_must_pass_the_checker() {
    let project = polygon();
    project.write("p/files/check.sh", r#"[ "$(cat "$2")" = $((2 * $(cat "$1"))) ]"#);
    project.run("verify p --strict").exits(0);
    assert_fault(project.write("p/tests/02.a", "5\r\n"), "the answer p/tests/02.a gets WA");
}

#[test]
fn answer_validators_get_the_answer_the_input_and_their_arguments() {
    let project = new_package();
    project.write(
        "p/answer_validators/even.sh",
        format!(r#"[ -f "$1" -a "$2" != fussy ] || exit 43; {EVEN}"#),
    );
    project.run("verify p --strict").exits(0);
    project.write("p/data/secret/3.yaml", "answer_validator_args: {even: [fussy]}");
    assert_fault(&project, "p/data/secret/3.ans is invalid: p/answer_validators/even.sh");
}

#[test]
fn an_answer_that_is_filed_as_invalid_must_be_refused() {
    let project = new_package();
    project
        .write("p/data/invalid_answer/odd.in", "1\n")
        .write("p/data/invalid_answer/odd.ans", "3\n");
    assert_fault(&project, "odd.ans is filed as invalid, but no validator refuses it");
    project.write("p/answer_validators/even.sh", EVEN).run("verify p --strict").exits(0);
    project.shell("rm -r p/answer_validators").exits(0);
    project.write("p/output_validator/check.sh", CHECKER).run("verify p --strict").exits(0);
}

#[test]
fn a_program_that_accepts_junk_is_a_warning() {
    for (path, code, words) in [
        (
            "input_validators/lax.sh",
            "exit 42",
            "lax.sh accepts junk: nothing at all, random text, random bytes",
        ),
        (
            "input_validators/lax.sh",
            "grep -qv '^[0-9]$' || exit 42",
            "lax.sh accepts junk: nothing at all\n",
        ),
        (
            "answer_validators/lax.sh",
            "grep -q . && exit 42",
            "lax.sh accepts junk: random text, random bytes",
        ),
        ("output_validator/lax.sh", "exit 42", "the checker of p accepts junk"),
    ] {
        assert_warning(new_package().write(format!("p/{path}"), code), words);
    }
    assert_warning(polygon().write("p/files/val.sh", "true"), "p/files/val.sh accepts junk");
}

#[test]
fn an_empty_file_is_no_junk_where_a_case_has_one() {
    let project = new_package();
    project.write("p/input_validators/small.sh", "grep -aqv '^[0-9]$' || exit 42");
    project.write("p/data/secret/0.in", "").write("p/data/secret/0.ans", "0");
    project.run("verify p --strict").exits(0);
}

#[test]
fn a_checker_that_crashes_on_junk_is_noted() {
    let project = new_package();
    project.write("p/output_validator/check.sh", CHECKER.replace("exit 43", "exit 1"));
    project.run("verify p").exits(0).says("note: an output of nothing at all would get JE");
}

#[test]
fn all_that_a_validator_prints_is_shown() {
    let project = new_package();
    project.write("p/input_validators/no.sh", "echo too large; echo line 1 >&2; exit 43");
    assert_fault(&project, "exited with code 43 / too large / line 1");
    project.run("p -e cat --validator p/input_validators/no.sh").exits(1).says("too large");
}

#[test]
fn an_input_validator_finds_the_files_of_its_case() {
    let project = icpc(NEW_FORMAT, &["secret/1"]);
    project.write(
        "p/input_validators/small.sh",
        "read n; ! read more && echo $n | grep -qxf valid.txt && exit 42",
    );
    project.write("p/data/secret/1.files/valid.txt", "1").run("verify p --strict").exits(0);
}

#[test]
fn a_grammar_runs_through_pyctd_with_no_arguments() {
    let project = new_package();
    project
        .write("p/input_validators/range.ctd", "[12]")
        .write("p/data/secret/test_group.yaml", "input_validator_args: [5]");
    project.shell("mkdir bin").exits(0);
    project.script("bin/pyctd", r#"[ $# = 1 ] && grep -qxf "$1""#);
    let ran = project.shell(r#"PATH="$PWD/bin:$PATH" caserun verify p"#).exits(1);
    ran.tells("bad-data", "secret/3.in").omits("2.in is invalid");
}

/// The package `p`, in which the program whose element has this end tag has one test.
fn polygon_with_test(end_tag: &str, verdict: &str) -> TestProject {
    let pattern = |name: &str, ending: &str| {
        format!("<{name}-path-pattern>own/%02d{ending}</{name}-path-pattern>")
    };
    let patterns = pattern("input", "") + &pattern("output", ".o") + &pattern("answer", ".a");
    let test = format!(r#"<tests><test verdict="{verdict}" testset="tests" group="1"/></tests>"#);
    polygon_with(
        end_tag,
        &format!("<testset><test-count>1</test-count>{patterns}{test}</testset>{end_tag}"),
    )
}

#[test]
fn polygons_tests_of_its_validator_are_run() {
    for (verdict, input, code) in
        [("valid", "7\r\n", 0), ("valid", "77", 1), ("invalid", "77", 0), ("invalid", "7", 1)]
    {
        let project = polygon_with_test("</validator>", verdict);
        project.write("p/own/01", input).run("verify p --strict").exits(code).omits("warning");
    }
    assert_fault(&polygon_with_test("</validator>", "valid"), "p/own/01 does not exist");
}

#[test]
fn polygons_tests_of_its_checker_are_run() {
    for (verdict, output, code) in
        [("ok", "x\r\n", 0), ("ok", "y", 1), ("wrong-answer", "y", 0), ("crashed", "y", 1)]
    {
        let project = polygon_with_test("</checker>", verdict);
        project
            .write("p/own/01", "not valid")
            .write("p/own/01.a", "x\r\n")
            .write("p/own/01.o", output);
        project.run("verify p --strict").exits(code).omits("warning");
    }
    assert_fault(&polygon_with_test("</checker>", "odd"), "the verdict `odd` is not understood");
}

#[test]
fn a_polygon_answer_must_earn_full_marks() {
    let project = polygon();
    assert_fault(
        project.write("p/files/check.sh", "echo points 1 >&2; exit 7"),
        "the answer p/tests/01.a gets WA",
    );
}

#[test]
fn a_validator_that_gives_no_verdict_on_junk_gets_a_note() {
    let project = three_cases(NEW_FORMAT);
    project.write("p/input_validators/small.sh", "grep -qx '[1-9]' && exit 42; yes");
    project
        .run("verify p")
        .exits(0)
        .says("given nothing at all, the validator p/input_validators/small.sh broke");
}
