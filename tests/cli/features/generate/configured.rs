//! `generate`, on a config's recipe: what is stale, and whose files may be touched.

use std::time::Duration;

use crate::test_project::*;

/// Case N has the input `10 N`, and their sum as its answer.
fn sums(count: usize) -> TestProject {
    let project = TestProject::new();
    project.write("gen.sh", "echo $1 $2\n").write("sum.sh", "read a b; echo $((a + b))\n");
    with_count(&project, count);
    project
}

fn with_count(project: &TestProject, count: usize) {
    let table = format!("[[generate]]\nto = 'tests'\ngen = 'gen.sh 10'\ncount = {count}\n");
    project.write("caserun.toml", format!("engine = 'sum.sh'\nreference = 'sum.sh'\n{table}"));
}

fn generated(count: usize) -> TestProject {
    let project = sums(count);
    project.run("generate").exits(0);
    project
}

#[test]
fn a_config_makes_inputs_from_seeds_and_answers_from_the_reference() {
    let project = sums(2);
    project.assert_screen("generate", "caserun generate");
    assert_eq!([project.read("tests/2.in"), project.read("tests/2.out")], ["10 2\n", "12\n"]);
    project.run("--strict").exits(0);
}

#[test]
fn a_run_with_no_cases_names_the_command() {
    sums(2).run("run").exits(4).says("`caserun generate` makes the cases of tests");
    let project = generated(2);
    with_count(&project, 3);
    project.run("--strict").exits(1).says("1 of its 3 cases is absent; run `caserun generate`");
}

#[test]
fn nothing_runs_where_nothing_has_changed() {
    let project = sums(2);
    project
        .write("gen.sh", format!("echo $1 $2; echo >> '{}'\n", project.path(".calls").display()));
    project.run("generate").exits(0);
    project.shell("touch gen.sh sum.sh tests/*; caserun generate").says("left 2 unchanged");
    project.write("sum.sh", "read a b; echo $((a * b))\n").run("generate").says("replaced 2");
    assert_eq!([project.read(".calls"), project.read("tests/2.out")], ["\n\n", "20\n"]);
}

#[test]
fn a_header_or_a_file_that_a_script_names_makes_cases_stale() {
    let project = sums(1);
    project
        .write("gen.sh", ". \"$(dirname \"$0\")/lib.sh\"; echo $BASE $2")
        .write("lib.sh", "BASE=1");
    project
        .write("add.c", "#include <stdio.h>\n#include \"n.h\"\nint main() { printf(\"%d\", N); }");
    project.write("n.h", "#define N 1").run("generate --reference add.c").exits(0);
    project.write("unrelated.sh", "").run("generate --reference add.c").says("left 1 unchanged");
    project.write("lib.sh", "BASE=7").write("n.h", "#define N 2");
    project.run("generate --reference add.c").exits(0);
    assert_eq!([project.read("tests/1.in"), project.read("tests/1.out")], ["7 1\n", "2"]);
}

#[test]
fn a_run_warns_of_stale_cases() {
    let project = generated(2);
    project.write("gen.sh", "echo $2 $1\n");
    project.run("--strict").exits(1).says("2 cases are stale, first tests/1.in");
    project.shell("caserun generate && caserun --strict").exits(0);
}

#[test]
fn cases_that_are_no_longer_named_go_unless_they_were_edited() {
    let project = generated(3);
    project.write("tests/3.out", "mine").case("tests/own", "1 1", "2");
    with_count(&project, 1);
    project.run("--strict").tells("stale", "2 cases");
    project.run("generate").exits(0).says("removed tests/2.in").says("tests/3.out is no longer");
    let left = project.shell("ls tests | xargs").stdout;
    assert_eq!(left, "1.in 1.out 3.in 3.out own.in own.out\n");
}

#[test]
fn an_edited_file_is_reported_and_left_with_its_case() {
    let project = generated(2);
    project.write("tests/1.out", "mine").write("gen.sh", "echo 5 $2\n");
    project.run("generate").exits(1).says("tests/1.out was edited since");
    let texts = ["tests/1.in", "tests/1.out", "tests/2.in"].map(|name| project.read(name));
    assert_eq!(texts, ["10 1\n", "mine", "5 2\n"]);
}

#[test]
fn without_the_record_right_bytes_are_fine_and_others_are_left() {
    let project = generated(3);
    project.shell("rm -r .caserun").exits(0);
    project.write("tests/2.in", "10 2\r\n").write("tests/3.in", "mine");
    project.run("generate").exits(1).says("left 2 unchanged").says("no record of writing it");
    assert_eq!(project.read("tests/3.in"), "mine");
}

#[test]
fn a_damaged_record_costs_only_time() {
    let project = generated(2);
    project.write(".caserun/generated/caserun.toml.jsonl", b"{\"case\":[\xff");
    project.run("generate").exits(0).says("left 2 unchanged");
}

#[test]
fn a_failure_is_named_with_its_command_and_leaves_no_half_case() {
    let project = sums(4);
    project.write("gen.sh", "echo $1 $2; [ $2 != 1 ] || { echo oops >&2; exit 3; }");
    project.write("valid.sh", "read a b; [ $b != 2 ]").write("sum.sh", "read a b; [ $b != 3 ]");
    project.assert_screen("generate-faults", "caserun generate --validator valid.sh");
    assert_eq!(project.shell("ls -A tests | xargs").stdout, "4.in 4.out\n");
}

#[test]
fn a_generator_that_does_not_build_is_one_fault() {
    let project = sums(3);
    project
        .write("caserun.toml", "[[generate]]\nto = 't'\ngen = 'g.c'\ncount = 3")
        .write("g.c", "?");
    let ran = project.run("generate").exits(1).says("could not make 3").says("no `reference`");
    assert_eq!(ran.text().matches("failed to build").count(), 1);
}

#[test]
fn a_check_writes_nothing_and_fails_on_an_absent_or_stale_file() {
    let project = sums(2);
    project.run("generate --check").exits(1).says("would create tests/1.in");
    assert!(!project.path("tests").exists());
    project.shell("caserun generate && caserun generate --check").exits(0);
    project.write("gen.sh", "echo 5 $2\n").run("generate --check").exits(1).says("would replace 2");
    assert_eq!(project.read("tests/1.in"), "10 1\n");
}

#[test]
fn a_check_finds_a_generator_that_does_not_repeat_itself() {
    let project = sums(1);
    project.write("gen.sh", "echo $$ $2\n").run("generate").exits(0);
    project.run("generate --check").exits(1).says("does not repeat itself");
}

#[test]
fn a_kill_leaves_no_input_without_its_own_answer() {
    let project = sums(30);
    for round in 0..8 {
        project.write("gen.sh", format!("echo {round} $2\n"));
        let running = project.start("generate");
        std::thread::sleep(Duration::from_millis(30 + 17 * round));
        running.signal("KILL");
        for seed in (1..=30).filter(|seed| project.path(format!("tests/{seed}.in")).exists()) {
            let input = project.read(&format!("tests/{seed}.in"));
            let sum: u32 = input.split_whitespace().map(|word| word.parse::<u32>().unwrap()).sum();
            assert_eq!(project.read(&format!("tests/{seed}.out")), format!("{sum}\n"));
        }
    }
    project.shell("caserun generate && caserun generate --check").exits(0);
    assert_eq!(project.shell("ls -A tests | wc -l").stdout.trim(), "60");
}

#[test]
fn two_tables_cannot_share_a_folder() {
    let table = "[[generate]]\nto = 't'\ngen = 'g'\ncount = 1\n";
    let project = TestProject::new();
    project.write("caserun.toml", table.repeat(2));
    project
        .run("generate")
        .exits(2)
        .says("caserun.toml:5:1: the table on line 1 has the same `to`");
}

fn without_reference() -> TestProject {
    let project = sums(1);
    project.write("caserun.toml", project.read("caserun.toml").replace("reference = 'sum.sh'", ""));
    project
}

#[test]
fn answers_outlast_a_run_with_no_reference_until_their_inputs_change() {
    let project = without_reference();
    project.shell("caserun generate --reference sum.sh && caserun --strict").exits(0);
    project.write("gen.sh", "echo $1 $2 # the same\n").shell("caserun generate; caserun generate");
    assert_eq!(project.read("tests/1.out"), "11\n");
    project.write("gen.sh", "echo 5 $2\n").run("generate").exits(0);
    assert!(!project.path("tests/1.out").exists());
}

#[test]
fn an_input_is_not_replaced_beside_the_users_own_answer() {
    let project = without_reference();
    project.shell("caserun generate && caserun bless").exits(0);
    project.write("gen.sh", "echo 5 $2\n").run("generate").exits(1).says("answers the old input");
    assert_eq!(project.read("tests/1.in"), "10 1\n");
}

#[test]
fn a_new_dependency_an_argument_or_a_setting_makes_a_case_stale() {
    let project = TestProject::new();
    let config = |word: &str, value: &str| {
        let engines = format!(
            "[engines.g]\ncommand = \"sh -c 'cat words/*; echo $0' {word}\"\ndepends-on = 'words/*'"
        );
        let table = "[[generate]]\nto = 't'\ngen = 'g'\ncount = 1";
        project.write(
            "caserun.toml",
            format!("reference = 'k.sh'\nenv = {{K = '{value}'}}\n{engines}\n{table}"),
        );
        project.run("generate").exits(0);
        project.read("t/1.in") + &project.read("t/1.out")
    };
    project.write("words/a", "a").write("k.sh", "echo $K");
    assert_eq!(config("big", "1"), "abig\n1\n");
    project.write("words/b", "b");
    assert_eq!(config("big", "1"), "abbig\n1\n");
    assert_eq!(config("long", "1"), "ablong\n1\n");
    assert_eq!(config("long", "2"), "ablong\n2\n");
}

#[test]
fn an_edited_case_stays_whole_and_an_edit_can_be_undone() {
    let project = generated(2);
    project.write("tests/1.out", "mine").write("tests/2.in", "mine").write("gen.sh", "echo 5 $2");
    with_count(&project, 1);
    project.shell("caserun generate; caserun generate").exits(1).omits("no record");
    assert_eq!(project.read("tests/2.out"), "12\n");
    project.write("tests/1.out", "11\n").run("generate").exits(0).says("replaced tests/1.in");
}

#[test]
fn a_folder_outside_the_configs_is_cleaned_too() {
    let project = TestProject::new();
    for count in [2, 1] {
        let config = format!("[[generate]]\nto = '../t'\ngen = 'echo'\ncount = {count}");
        project.write("p/caserun.toml", config).shell("cd p && caserun generate").exits(0);
    }
    assert_eq!(project.shell("ls t").stdout, "1.in\n");
}

#[test]
fn a_record_of_release_3_still_says_which_files_are_generated() {
    let project = TestProject::new();
    project.write("g.sh", "echo $1\n").write("ref.sh", "cat\n").case("t/1", "1\n", "1\n");
    project.write(
        "caserun.toml",
        "reference = 'ref.sh'\n[[generate]]\nto = 't'\ngen = 'g.sh'\ncount = 1",
    );
    project.write(
        ".caserun/generated/caserun.toml.jsonl",
        include_str!("../../../fixtures/generated-1.jsonl"),
    );
    project.run("t -e cat").exits(0);
    project.write("ref.sh", "echo new").run("t -e cat").exits(1).says("stale");
    project.run("generate").exits(0).says("replaced 1");
    assert_eq!(project.read("t/1.out"), "new\n");
}

#[test]
fn a_generator_that_ignores_its_seed_is_a_warning() {
    let project = TestProject::new();
    project.write(
        "caserun.toml",
        "reference = 'a.sh'\n[[generate]]\nto = 'cases/r'\ngen = 'g.sh'\ncount = 3",
    );
    project
        .write("a.sh", "cat")
        .write("g.sh", "echo 8")
        .run("generate")
        .says("every seed gives the same input");
    project.write("g.sh", "echo $1").run("generate").exits(0).omits("every seed");
}

#[test]
fn stress_takes_the_generators_of_the_config() {
    let project = TestProject::new();
    project.write(
        "caserun.toml",
        "reference = 'a.sh'\n[[generate]]\nto = 'cases/r'\ngen = 'tools/rows.sh'\ncount = 1",
    );
    project.write("a.sh", "cat").write("w.sh", "echo 0").write("tools/rows.sh", "echo $1");
    project.run("stress -e w.sh --runs 3").exits(1);
    project.run("stress -e cat --runs 3").exits(0);
}

#[test]
fn the_reference_answers_an_input_that_was_written_by_hand() {
    let project = TestProject::new();
    project
        .write("caserun.toml", "reference = 'a.sh'")
        .write("a.sh", "tr 4 5")
        .write("cases/hand.in", "4\n");
    project.run("bless").exits(0);
    assert_eq!(project.read("cases/hand.out"), "5\n");
}
