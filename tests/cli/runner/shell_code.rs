//! Placeholders in the corners of shell code.

use crate::test_project::*;

/// The case's stem is `a  $b'`.
fn with_code(code: &str, answer: &str) -> TestProject {
    let project = TestProject::new();
    let config = format!("cases = 't'\nshell = true\nengine = {}", serde_json::Value::from(code));
    project.case("t/a  $b'", "", answer).write("caserun.toml", config);
    project
}

#[test]
fn where_no_reference_is_safe_the_variable_is_named() {
    let codes = [
        "cat <<E\n{case.stem}\nE",
        "cat <<-'E' # it's\n\tx\n\t{case.stem}\n\tE",
        "cat <<A <<\"B\"\nA\n{case.stem}\nB",
        "echo $(( (1) + {case.stem} ))",
        "echo $'\\'{case.stem}'",
    ];
    for code in codes {
        with_code(code, "").run("").exits(2).says("use $CASERUN_CASE_STEM instead");
    }
    let project = TestProject::with_case("", "");
    project.run("-e cat --prepare 'echo $(({input}))'").exits(2).says("use $CASERUN_INPUT");
}

#[test]
fn everywhere_else_the_value_arrives_whole() {
    let codes = [
        "cat <<E\n$CASERUN_CASE_STEM\nE",
        "cat <<E >/dev/null\nit's \"\nE\necho {case.stem}",
        "cat <<E; echo {case.stem}\nE",
        ": $((1 << 2))\necho {case.stem}",
        "echo \"`echo {case.stem}`\"",
        "echo \"$(echo '{case.stem}')\"",
        "echo \"$(case a in (b) ;; a) echo {case.stem};; esac)\"",
        "basename \"$CASERUN_CASE_PATH\" .in",
    ];
    for code in codes {
        with_code(code, "a  $b'").run("").exits(0);
    }
    with_code("echo $(( {stack_kib} / 1024 ))", "8").run("--stack-limit 8").exits(0);
}

#[test]
fn a_program_is_told_of_its_case_only_if_its_command_asks() {
    with_code("env | grep -c ^CASERUN_C; true", "0").run("").exits(0);
}
