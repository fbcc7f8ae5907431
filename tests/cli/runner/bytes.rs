//! What is converted and what is not, in contest cases and in golden files.

use crate::problems::*;
use crate::test_project::*;

const GOLDEN: &str = "t --input '*.src' --expected '*.golden'";

fn golden(input: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) -> TestProject {
    let project = TestProject::new();
    project.write("t/a.src", input).write("t/a.golden", answer);
    project
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn an_input_that_is_not_text_reaches_the_program_unchanged() {
    let inputs: [&[u8]; 4] =
        [b"\x89\r\x91\x1a", b"\x01\r\n\x02", b"\xff\xfe\x00\xd8\r\n", b"\xef\xbb\xbf\xff\r\n"];
    for input in inputs {
        let project = TestProject::with_case(input, "");
        project.run("-e 'cmp - cases/1.in'").exits(0);
    }
}

#[test]
fn an_output_is_never_converted() {
    for output in [utf16("42\n"), "\u{feff}42\n".into(), "42\n\x1a".into()] {
        for mode in ["lines", "tokens", "json"] {
            let project = TestProject::with_case("", "42\n");
            assert_eq!(
                project
                    .write("printed", &output)
                    .verdicts(&format!("-e 'cat printed' --compare {mode}")),
                ["WA"]
            );
        }
    }
    let project = TestProject::with_case("", "42\n");
    project
        .write("printed", utf16("42\n"))
        .run("-e 'cat printed'")
        .says("starts with a byte-order mark");
}

#[test]
fn an_output_with_the_very_bytes_of_its_answer_passes() {
    TestProject::with_case("", utf16("42\r\n")).run("-e 'cat cases/1.out'").exits(0);
}

#[test]
fn a_golden_file_is_exact_and_names_the_way_out() {
    for (input, answer) in [("x  \n\n\n", "x\n"), ("x\n", "x"), ("x\n", "x\r\n")] {
        let project = golden(input, answer);
        project.run(&format!("{GOLDEN} -e 'cat {{case.path}}'")).exits(1).says("--compare lines");
        project.run(&format!("{GOLDEN} -e 'cat {{case.path}}' --compare lines")).exits(0);
    }
}

#[test]
fn a_golden_input_is_raw_however_it_is_compared() {
    let project = golden("\u{feff}a\r\n", "6\n");
    project.run(&format!("{GOLDEN} -e 'wc -c' --compare tokens")).exits(0);
    project
        .write("t/a.golden", "2\n")
        .run(&format!("{GOLDEN} -e 'wc -c' --compare tokens"))
        .exits(1)
        .says("--no-raw-input");
    project.run(&format!("{GOLDEN} -e 'wc -c' --compare tokens --no-raw-input")).exits(0);
}

#[test]
fn what_an_input_states_is_compared_by_lines_and_its_file_exactly() {
    let project = TestProject::new();
    project.write("caserun.toml", "input = '*.t'\nengine = 'printf \"1 \\r\\n\"'\n[[inline]]\npattern = '# out: (.*)'\nstdout = '$1'");
    project.write("tests/a.t", "# out: 1\r\n").write("tests/b.t", "").write("tests/b.out", "1\n");
    assert_eq!(project.verdicts(""), ["AC", "WA"]);
}

#[test]
fn a_golden_case_has_the_users_own_stack() {
    let project = golden("", "3000\n");
    project.write("s.sh", "ulimit -s");
    project.shell(&format!("ulimit -S -s 3000; caserun {GOLDEN} s.sh")).exits(0);
    project.write("t/a.golden", "4096\n").run(&format!("{GOLDEN} s.sh --stack-limit 4")).exits(0);
}

#[test]
fn a_golden_case_is_not_told_that_it_is_on_a_judge() {
    let project = golden("", "free\n");
    project
        .case("contest/1", "", "judge\n")
        .write("s.sh", "[ -n \"$ONLINE_JUDGE\" ] && echo judge || echo free");
    project.write("s.c", "#include <stdio.h>\nint main() {\n#ifdef ONLINE_JUDGE\nputs(\"judge\");\n#else\nputs(\"free\");\n#endif\n}");
    for source in ["s.sh", "s.c"] {
        project.run(&format!("{GOLDEN} {source}")).exits(0);
        project.run(&format!("contest {source}")).exits(0);
    }
    project.run(&format!("{GOLDEN} s.c --build-flags -DONLINE_JUDGE")).exits(1);
}

#[test]
fn a_packages_input_is_given_as_its_judge_would() {
    let project = new_package();
    project.write("p/input_validators/small.sh", "exit 42").write("p/data/secret/3.in", "3\r\n");
    assert_fault(&project, "its input has CRLF");
    // Polygon's tests are made on Windows, and its judges read them as text.
    polygon().run("verify p").exits(0);
}
