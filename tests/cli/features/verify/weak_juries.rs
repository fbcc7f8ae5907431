//! Checkers, validators and limits that let too much through, in a config as in a package.

use crate::problems::*;
use crate::test_project::*;

fn configured(keys: &str, tables: &str) -> TestProject {
    let project = TestProject::with_case("1\n", "1\n");
    let config = format!("{keys}\n[[solution]]\nengine = 'a.sh'\n{tables}");
    project.write("a.sh", "cat").write("caserun.toml", config);
    project
}

#[test]
fn junk_is_tried_on_the_checker_and_the_validator_of_a_config() {
    let project = configured("checker = 'check.sh'\nvalidator = 'valid.sh'", "");
    project.write("check.sh", "cmp -s \"$2\" \"$3\"").write("valid.sh", "[ \"$(cat)\" = 1 ]");
    project.run("verify --strict").exits(0);
    project.write("check.sh", "exit 0").run("verify --strict").exits(1).says("accepts junk");
    project.write("check.sh", "exit 1").run("verify").exits(1);
    project.write("check.sh", "cmp -s \"$2\" \"$3\"").write("valid.sh", "exit 0");
    project.run("verify --strict").exits(1).says("accepts junk");
}

#[test]
fn an_empty_output_is_tried_on_every_case() {
    let project = three_cases("validation: custom");
    let checker = "read want <\"$2\"; read got; [ \"${got:-4}\" = $want ] && exit 42; exit 43";
    project.write("p/output_validators/c.sh", checker);
    project.run("verify p").says("accepts an empty output on 1 case, first on p/data/secret/2");
}

#[test]
fn a_validator_must_read_to_the_end() {
    let project = three_cases("");
    project.run("verify p").omits("random text after it");
    project.write("p/input_validators/small.sh", "read n; [ $n -le 9 ] && exit 42");
    project.run("verify p").says("a valid input with random text after it");
}

#[test]
fn a_solution_that_fails_only_by_a_crash_of_the_checker_is_shown() {
    let project =
        configured("checker = 'check.py'", "[[solution]]\nengine = 'w.sh'\nexpect = 'WA'");
    let checker = "import sys\nif open(sys.argv[2], 'rb').read() != b'1\\n':\n    ";
    project.write("w.sh", "echo 2").write("check.py", format!("{checker}misspelt()"));
    project.run("verify --strict").exits(1).says("the checker crashed").says("NameError");
    project
        .write("check.py", format!("{checker}assert False"))
        .run("verify")
        .omits("the checker crashed");
}

#[test]
fn the_suggested_limit_keeps_a_filed_score() {
    let suites =
        "[[suite]]\nmatch = 'cases/a'\npoints = 30\n[[suite]]\nmatch = 'cases/b'\npoints = 70";
    let project = TestProject::new();
    project.case("cases/a/1", "1\n", "1\n").case("cases/b/1", "2\n", "2\n").write("a.sh", "cat");
    project.write(
        "part.py",
        "import time\nx = input()\nwhile x == '1' and time.process_time() < 1.1: pass\nprint(1)",
    );
    let solutions = "[[solution]]\nengine = 'a.sh'\n[[solution]]\nengine = 'part.py'\nscore = 30";
    project.write("caserun.toml", format!("time-limit = 9\n{suites}\n{solutions}"));
    project.run("verify").exits(0).says(", so ").omits("so 1 s");
}
