//! Every command runs and judges a job in the same way.

use crate::problems::*;
use crate::test_project::*;

const FIRST_WORD_CHECKER: &str =
    r#"read n <"$1"; read word rest; [ "$word" = $((2 * n)) ] && exit 42; exit 43"#;

fn with_two_sets_of_build_flags() -> TestProject {
    let project = TestProject::new();
    project.case("a/1", "\n", "1\n").case("b/1", "\n", "2\n");
    project.write("s.c", "#include <stdio.h>\nint main() { printf(\"%d\", N); }").write(
        "caserun.toml",
        "cases = ['a', 'b']\n\
         suite = [{ match = 'a', build-flags = '-DN=1' }, { match = 'b', build-flags = '-DN=2' }]\n\
         solution = [{ engine = 's.c' }]",
    );
    project
}

#[test]
fn bench_builds_a_source_for_each_suite() {
    let project = with_two_sets_of_build_flags();
    assert_eq!(project.verdicts("bench -e s.c"), ["AC", "AC"]);
    project.run("bench -e s.c --base s.c --threshold 900").exits(0).omits("not compared");
}

#[test]
fn verify_builds_a_source_for_each_suite() {
    assert_eq!(with_two_sets_of_build_flags().verdicts("verify"), ["AC", "AC"]);
}

#[test]
fn bless_builds_a_source_for_each_suite() {
    let project = with_two_sets_of_build_flags();
    project.shell("rm a/1.out b/1.out; caserun bless -e s.c").exits(0);
    assert_eq!([project.read("a/1.out"), project.read("b/1.out")], ["1", "2"]);
}

#[test]
fn stress_asks_the_checker_of_the_package_that_it_is_in() {
    let project = new_package();
    project.write("p/output_validator/check.sh", FIRST_WORD_CHECKER);
    project.write("p/wordy.sh", "read n; echo $((2 * n)) indeed").write("p/gen.sh", "echo $1");
    let stress = "cd p; caserun stress -e wordy.sh --reference submissions/accepted/right.sh \
                  --gen gen.sh --runs 3";
    project.shell(stress).exits(0);
    project.shell(&format!("{stress} --no-package")).exits(1).says("WA with seed 1");
}

#[test]
fn shrink_judges_stderr_where_run_does() {
    let project = TestProject::with_case("1 2\n", "x\n");
    project.write("cases/1.err", "bad\n").write("caserun.toml", "expected-stderr = '*.err'");
    project.write("new.sh", "echo x; echo worse >&2").write("old.sh", "echo x; echo bad >&2");
    let ran = project.run("shrink cases/1.in -e new.sh --reference old.sh").exits(1).says("stderr");
    assert_eq!(project.rerun(ran), ["WA"]);
}

#[test]
fn a_validator_that_cannot_start_is_a_judge_error_in_verify_as_in_run() {
    let project = new_package();
    project.write("p/input_validators/other/run", "#!/no/such\n");
    project.chmod("p/input_validators/other/run", 0o755);
    project.run("verify p").exits(2).omits("is invalid");
    project.run("p -e cat --validator p/input_validators/other").exits(2);
}

#[test]
fn a_validator_that_crashes_does_not_count_as_refusing_an_invalid_sample() {
    let project = new_package();
    project.write("p/data/invalid_input/large.in", "10\n");
    project.run("verify p --strict").exits(0);
    project.write("p/input_validators/small.sh", "read n; [ $n -le 9 ] && exit 42; exec yes");
    project.run("verify p").exits(2);
}

#[test]
fn verify_keeps_the_output_of_a_failure() {
    let project = new_package();
    project.write("p/submissions/accepted/bad.sh", "echo 1234");
    let ran = project.run("verify p").exits(1);
    let kept = ran.stdout.lines().find_map(|line| line.trim().strip_prefix("kept: ")).unwrap();
    assert_eq!(project.read(kept), "1234\n");
}

#[test]
fn the_heading_of_a_package_names_what_really_judges() {
    let project = new_package();
    project.write("p/output_validator/check.sh", FIRST_WORD_CHECKER);
    project.run("verify p").exits(0).says("checker check.sh");
    project
        .run("verify p --tolerance 1e-6")
        .exits(0)
        .says("caserun's comparison")
        .omits("check.sh");
}

#[test]
fn an_args_file_gives_the_exit_code_of_a_command_that_takes_no_arguments() {
    let project = TestProject::with_case("1\n", "1\n");
    project.write("cases/1.args", "RETURN: 5\n").write("five.sh", "echo 1; exit 5");
    assert_eq!(project.verdicts("-e five.sh --directives"), ["AC"]);
    assert_eq!(project.verdicts("-e cat --directives"), ["RE"]);
}

/// The program is run on its own output, and so the answer to 1 is 4.
fn in_two_passes() -> TestProject {
    let project = icpc(&format!("{NEW_FORMAT}type: multi-pass"), &["secret/1"]);
    project.write("p/data/secret/1.ans", "4\n").write(
        "p/output_validator/check.sh",
        r#"if [ -e "$3/once" ]; then cmp -s - "$2" || exit 43
           else touch "$3/once"; cat >"$3/nextpass.in"; fi; exit 42"#,
    );
    project.write("right.sh", RIGHT);
    project
}

#[test]
fn shrink_takes_the_answer_from_the_last_pass() {
    let project = in_two_passes();
    project.run("shrink p/data/secret/1.in -e right.sh --reference right.sh").exits(0);
    project.run("shrink p/data/secret/1.in -e cat --reference right.sh").exits(1);
}

#[test]
fn bless_takes_the_answer_from_the_last_pass() {
    let project = in_two_passes();
    project.shell("rm p/data/secret/1.ans; caserun bless p -e right.sh").exits(0);
    assert_eq!(project.read("p/data/secret/1.ans"), "4\n");
}

#[test]
fn shrink_validates_an_input_as_it_is_stored() {
    let project = TestProject::with_case("1\r\n", "1\n");
    let flags = "cases/1.in -e cat --validator valid.sh";
    assert_eq!(project.write("valid.sh", "grep -qx 1").verdicts(flags), ["INVALID"]);
    project.run(&format!("shrink {flags} --reference cat")).exits(2).says("valid.sh");
}

#[test]
fn a_base_that_was_saved_for_another_suite_is_a_warning() {
    let project = with_two_sets_of_build_flags();
    project.write("b/1.out", "1").run("bench a -e s.c --save old").exits(0);
    let warning = "saved:old was built with `-DN=1`";
    project.run("bench a -e s.c --base saved:old --threshold 900").omits(warning);
    project.run("bench b -e s.c --base saved:old --threshold 900").says(warning);
}
