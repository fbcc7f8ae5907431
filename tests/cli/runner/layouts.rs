//! Finding cases in the layouts that contests use.

use crate::test_project::*;

const LAYOUTS: [(&str, &str); 31] = [
    ("a.in", "a.out"),
    ("a.in", "a.ans"),
    ("a.in", "a.expected"),
    ("kamen.in.10a", "kamen.out.10a"),
    ("kamen.dummy.in.1", "kamen.dummy.out.1"),
    ("01", "01.a"),
    ("in/sample_1.txt", "out/sample_1.txt"),
    ("in/large/a.txt", "out/large/a.txt"),
    ("in/large/a.in", "out/large/a.out"),
    ("input/01", "output/01"),
    ("input/input00.txt", "output/output00.txt"),
    ("input.txt", "output.txt"),
    ("input1.txt", "output1.txt"),
    ("in1.txt", "out1.txt"),
    ("in1.txt", "ans1.txt"),
    ("TEST01/P.IN", "TEST01/P.OUT"),
    ("TEST01/P.INP", "TEST01/P.OUT"),
    ("inputs/x.txt", "outputs/x.txt"),
    ("one/input", "one/output"),
    ("one/in", "one/out"),
    ("in1", "out1"),
    ("x.stdin", "x.stdout"),
    ("I.1", "O.1"),
    ("in/x.md", "out/x.md"),
    ("in/x.out", "out/x.out"),
    ("in/readme_case.txt", "out/readme_case.txt"),
    ("x.in", "x.golden"),
    ("x.in", "x.ok"),
    ("x.in", "x.sol"),
    ("x.in", "x.exp"),
    ("input.txt", "expected_output.txt"),
];

#[test]
fn every_layout_is_found_from_its_folder_or_its_input() {
    for (input, answer) in LAYOUTS {
        let project = TestProject::new();
        project
            .write(format!("t/{input}"), "x")
            .write(format!("t/{answer}"), "x")
            .write("t/README.md", "");
        for path in ["t".to_owned(), format!("t/{input}"), ".".into(), "\"$PWD/t\"".into()] {
            assert_eq!(
                project.run(&format!("list {path} -e cat --strict")).exits(0).stdout,
                format!("t/{input}\tt/{answer}\tcat\n")
            );
        }
        project.run("t -e cat").exits(0);
    }
}

#[test]
fn bless_names_answers_as_the_layout_would() {
    let is_usual = |answer: &str| {
        !["ans", "exp", "golden", "ok", "sol", "x.md", "x.out"]
            .iter()
            .any(|word| answer.contains(word))
    };
    for (input, answer) in LAYOUTS.into_iter().filter(|pair| is_usual(pair.1)) {
        let project = TestProject::new();
        if input.starts_with("in/large") {
            project.shell("mkdir -p t/out");
        }
        project.write(format!("t/{input}"), "x").run(&format!("bless t/{input} -e cat")).exits(0);
        assert_eq!(project.read(&format!("t/{answer}")), "x");
    }
}

#[test]
fn bless_names_an_answer_as_its_neighbours_are_named() {
    let project = TestProject::new();
    project
        .write("t/1.in", "x")
        .write("t/1.ans", "x")
        .write("t/2.in", "y")
        .run("bless t -e cat")
        .exits(0);
    assert_eq!(project.read("t/2.ans"), "y");
}

fn with_unpaired_words_in_names() -> TestProject {
    let project = TestProject::with_case("x", "x");
    project.write("cases/log_in.txt", "").write("cases/way out.txt", "");
    project
}

#[test]
fn a_word_in_a_name_does_not_count_without_a_pair() {
    let project = with_unpaired_words_in_names();
    project.run("-e cat --strict").exits(0);
    assert_eq!(project.column("id"), ["cases/1.in"]);
}

#[test]
fn an_unpaired_input_that_is_named_is_missing_its_answer() {
    let project = with_unpaired_words_in_names();
    project
        .run("cases/1.in cases/log_in.txt -e cat --strict")
        .exits(1)
        .says("MISSING cases/log_in.txt");
}

const WORD_PAIRS: [(&str, &str); 5] = [
    ("1_in.txt", "1_out.txt"),
    ("big-Input.TXT", "big-Expected.TXT"),
    ("sample_input_1.txt", "sample_output_1.txt"),
    ("test_input_out_of_range.txt", "test_output_out_of_range.txt"),
    ("예제 input.txt", "예제 output.txt"),
];

fn with_pair(input: &str, answer: &str) -> TestProject {
    let project = TestProject::new();
    project.write(format!("t/{input}"), "x").write(format!("t/{answer}"), "x");
    project.write("t/gen_input.py", "").write("t/gen_output.py", "");
    project
}

#[test]
fn a_word_anywhere_in_a_name_counts_once_two_names_make_a_pair() {
    for (input, answer) in WORD_PAIRS {
        let project = with_pair(input, answer);
        for path in ["t".to_owned(), format!("'t/{input}'")] {
            let listed = project.run(&format!("list {path} -e cat --strict")).exits(0).stdout;
            assert_eq!(listed, format!("t/{input}\tt/{answer}\tcat\n"));
        }
    }
}

#[test]
fn a_report_never_overwrites_an_answer_paired_by_a_word() {
    for (input, answer) in WORD_PAIRS {
        let project = with_pair(input, answer);
        project.run(&format!("t -e cat --json 't/{answer}'")).exits(2).says("a case file");
    }
}

#[test]
fn a_lone_input_beside_a_word_pair_is_missing_its_answer_until_blessed() {
    for (input, answer) in WORD_PAIRS {
        let project = with_pair(input, answer);
        project.write("t/9_in.txt", "y").run("t -e cat").exits(1).says("MISSING t/9_in.txt");
        project.run("bless t -e cat").exits(0);
        assert_eq!(project.read("t/9_out.txt"), "y");
    }
}

#[test]
fn the_judges_answer_beats_the_users_own_output() {
    let project = TestProject::with_case("right", "wrong");
    project
        .write("cases/1.ans", "right")
        .run("-e cat")
        .exits(0)
        .says("cases/1.ans and cases/1.out disagree");
}

#[test]
fn programs_and_other_tools_folders_are_not_cases() {
    let project = TestProject::new();
    project.write("t/a.in", "").write("t/target/CACHEDIR.TAG", "").case("t/.git/1", "", "");
    project.case("t/target/debug/1", "", "").case("t/node_modules/parser/1", "", "");
    project.shell("cp /bin/cat t/a.out; cp /bin/cat t/1000; cp /bin/cat t/sol.out");
    assert_eq!(project.run("list t -e cat --strict").exits(0).stdout, "t/a.in\t(missing)\tcat\n");
}

#[test]
fn links_are_followed_but_not_round_a_loop() {
    let project = TestProject::with_case("x", "x");
    project
        .case("elsewhere/2", "y", "y")
        .shell("ln -s ../elsewhere cases/more; ln -s . cases/again; ln -s knot cases/knot");
    project.run("-e cat").exits(1).tells("absent", "cases/knot");
    assert_eq!(project.column("id"), ["cases/1.in", "cases/more/2.in"]);
}

#[test]
fn whatever_looks_like_half_a_case_is_a_warning() {
    for leftover in ["2.golden", "2.stdout", "output2", "sample_input_2.txt", "input", "in/2.md"] {
        let project = TestProject::with_case("", "");
        project
            .write("cases/in/1.md", "")
            .write("cases/out/1.md", "")
            .write(format!("cases/{leftover}"), "");
        project.run("-e cat").exits(0).says(&format!("warning: cases/{leftover}"));
        project.run("-e cat --strict").exits(1);
    }
}

#[test]
fn a_weak_name_is_missing_its_answer_once_its_neighbours_make_a_pair() {
    let project = TestProject::new();
    project.write("cases/one/input", "").write("cases/one/output", "").write("cases/two/input", "");
    assert_eq!(project.verdicts("-e cat"), ["AC", "MISSING"]);
}

#[test]
fn bless_is_never_advised_when_the_answer_lies_beside_its_input() {
    for (input, answer) in
        [("x.in", "x.result"), ("input3.txt", "result3.txt"), ("in/1.txt", "gold/1.txt")]
    {
        let project = TestProject::new();
        project.write(format!("cases/{input}"), "").write(format!("cases/{answer}"), "");
        project.run("-e cat").exits(1).says(&format!("cases/{answer}")).omits("bless");
        project.run("bless -e cat").says("created 0");
    }
}
