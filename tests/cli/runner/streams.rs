//! What a program's streams, files and arguments are, and what it cannot do to the user's.

use crate::test_project::*;

#[test]
fn output_is_what_a_pipe_would_have_carried() {
    let programs = [
        ("echo DEBUG; echo 1 >/dev/stdout; echo 2", "WA"),
        ("echo 1 >/dev/stdout; echo 2 >/dev/stdout", "AC"),
        ("echo 1 >>/dev/stdout; echo 2", "AC"),
        ("echo 1; (echo 2 >/dev/fd/1)", "AC"),
    ];
    for (program, verdict) in programs {
        assert_eq!(
            TestProject::with_case("", "1\n2\n").script("a", program).verdicts("-e ./a"),
            [verdict],
            "{program}"
        );
    }
}

#[test]
fn two_outputs_that_cannot_be_decoded_are_not_equal_for_that() {
    assert_eq!(
        TestProject::with_case(b"\xFF\xFE\x01\xD8", b"\xFF\xFE\x02\xD8").verdicts("-e cat"),
        ["WA"]
    );
}

#[test]
fn writing_to_stdin_leaves_the_input_alone() {
    for input in ["short\n".to_owned(), "long\n".repeat(100_000)] {
        let project = TestProject::with_case(&input, "");
        project.script("a", "echo ruined >/dev/stdin").run("-e ./a").exits(0);
        assert!(project.read("cases/1.in") == input);
    }
}

#[test]
fn a_normalised_input_keeps_its_name_for_the_program_and_the_checker() {
    let project = TestProject::new();
    project.case("cases/seven", "1\r\n", "seven.in\r\n").run("-e 'basename {input}'").exits(0);
    project.script("check", "[ $(basename \"$1\")$(basename \"$3\") = seven.inseven.out ]");
    project.run("-e cat --checker ./check").exits(0);
}

#[test]
fn an_argument_becomes_a_path_only_if_it_names_a_file() {
    let project = TestProject::new();
    project
        .case("p/cases/1", "a.b\n", "a_b\ncases\nfrom a file\n")
        .write("p/text", "from a file\n");
    project.write(
        "p/caserun.toml",
        "engine = \"sh -c 'tr $0 _; echo $1; cat \\\"$2\\\"' . cases text\"",
    );
    project.run("--config p/caserun.toml").exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn whatever_a_program_leaves_in_its_folder_the_next_case_runs() {
    for litter in [
        "mkdir -p a/b; touch a/b/c; chmod 0 a/b a",
        "chmod 500 .",
        "d=$PWD; cd; rmdir \"$d\"; touch \"$d\"",
    ] {
        let project = TestProject::with_case("", "");
        project
            .case("cases/2", "", "")
            .write("sol.sh", format!("set -e; ls -A; touch x; rm x; {litter}"));
        project.unprivileged("-e sol.sh -j 1").exits(0);
    }
}

#[test]
fn a_file_that_is_too_large_names_the_limit_for_files() {
    let project = TestProject::with_case("", "");
    project.script("a", "exec head -c 20000000 /dev/zero >big");
    project
        .run("-e ./a --output-limit 1KiB")
        .exits(1)
        .says("OLE")
        .says("the limit for files, 16 MiB");
}
