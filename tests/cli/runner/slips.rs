//! What is said of the slips that people make when they adopt a suite.

use crate::test_project::*;

#[test]
fn an_option_that_does_nothing_is_noted() {
    let project = TestProject::with_case("a", "a");
    project.run("-e cat --answers optional").exits(0).says("--answers optional does nothing");
    project.run("-e cat --answers optional --checker true").omits("does nothing");
    project.run("-e cat --max-passes 2").says("--max-passes does nothing");
    project.run("-e cat --compare none --tolerance 1e-6").says("about output do nothing");
    project.write("caserun.toml", "answers = 'optional'").run("-e cat").says("does nothing");
    project.write("caserun.toml", "[[suite]]\nmatch = 'cases'\nanswers = 'optional'");
    project.run("cases -e cat").says("does nothing");
}

#[test]
fn many_answers_with_no_input_are_one_warning() {
    let project = TestProject::with_case("a", "a");
    for number in 0..20 {
        project.write(format!("cases/{number}.lint.out"), "");
    }
    let ran = project.run("-e cat --strict").exits(1).tells("orphan", "19 more");
    ran.tells("orphan", "--input").says("--exclude '*.lint.out'").says("1 warning under");
}

#[test]
fn the_kind_of_file_that_also_stands_alone_is_taken_for_the_input() {
    for (input, answer) in [("toml", "json"), ("json", "toml")] {
        let project = TestProject::new();
        project.write(format!("t/valid/a.{input}"), "").write(format!("t/valid/a.{answer}"), "");
        project.write(format!("t/invalid/a.{input}"), "");
        project.run("list t").exits(4).says(&format!("--input '*.{input}'"));
    }
}

#[test]
fn a_long_command_is_shortened_in_the_rows() {
    let project = TestProject::with_case("a", "a");
    let command = "cat | cat | cat | cat | cat | cat | cat | cat";
    project
        .run(&format!("--shell -e '{command}'"))
        .exits(0)
        .says("cat | cat |")
        .says("…")
        .omits(command);
    assert_eq!(project.column("engine"), [command]);
}

#[test]
fn a_line_of_arguments_past_the_limit_is_refused() {
    let words = " abcdefghi".repeat(20_000);
    let project = TestProject::with_case(format!("{words}\nARGS:{words}\n"), "");
    let run = "--directives -e 'true {case.args}'";
    project.run(run).exits(2).says("cases/1.in:2: this line of arguments is longer");
    project.write("cases/1.in", &words).run(run).exits(0);
    project.write("cases/1.args", &words).run(run).exits(2).says("cases/1.args:1: ");
}

#[test]
fn a_misspelled_pattern_or_placeholder_is_noted() {
    let project = TestProject::with_case("", "");
    project
        .run("-e cat --stdin '*.inn'")
        .says("no case has a file for --stdin, such as cases/1.inn");
    project.run("-e 'true {case.stem} {case.file}'").says("{case.file} is no placeholder");
}

#[test]
fn one_chance_pair_among_many_files_is_no_layout() {
    let project = TestProject::new();
    for name in (0..30).map(|number| number.to_string()).chain(["a.x".into(), "a.y".into()]) {
        project.write(format!("t/{name}.json"), "");
    }
    project.run("list t").exits(4).omits("--input");
}

#[test]
fn a_prompt_or_an_absent_library_names_the_flag_that_mends_it() {
    let project = TestProject::with_case("1\n", "2\n");
    project
        .write("lib/two.h", "int two(void);")
        .write("lib/two.c", "int two(void) { return 2; }")
        .write("lib/two.py", "TWO = 2");
    project
        .write("asks.py", "print(int(input('Number: ')) * 2)")
        .write("wrong.py", "print(input('Number: '))");
    project.write(
        "a.c",
        "#include <stdio.h>\n#include <two.h>\nint main() { printf(\"%d\", two()); }",
    );
    project.write("b.py", "import two\nprint(two.TWO)");
    project.run("-e asks.py").says("--compare numbers would accept it");
    project.run("-e asks.py --compare numbers").exits(0);
    project.run("-e wrong.py").omits("prompt");
    project.run("-e a.c").says("if two.h lies in DIR, give --include DIR");
    project.run("-e a.c --build-flags=-Ilib").says("if a library defines two");
    project.run("-e a.c --include lib").exits(0);
    project.run("-e b.py").says("--env PYTHONPATH=DIR");
    project.run("-e b.py --env PYTHONPATH=\"$PWD/lib\"").exits(0);
}

#[test]
fn what_a_program_printed_in_place_of_its_named_file_is_shown() {
    let project = TestProject::with_case("1\n", "2\n");
    project
        .write("a.sh", "echo no such table")
        .run("-e a.sh --io-files in,out")
        .says("did not write out")
        .says("no such table");
}
