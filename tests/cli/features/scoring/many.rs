//! Many engines in one table, and scores.

use crate::test_project::*;

/// Cases whose answer is twice the input, in the groups `small` (1, 2), `mid` (10) and `large` (100, 200).
fn assignment(scoring: &str) -> TestProject {
    let project = TestProject::new();
    for (group, number) in [("small", 1), ("small", 2), ("mid", 10), ("large", 100), ("large", 200)]
    {
        project.case(
            &format!("tests/{group}/{number}"),
            format!("{number}\n"),
            (2 * number).to_string(),
        );
    }
    let suite = |name: &str, rest: &str| {
        format!("[[suite]]\nname = '{name}'\nmatch = 'tests/{name}'\n{rest}\n")
    };
    let large = format!("points = 60\nscoring = '{scoring}'\nrequires = ['small']");
    project.write(
        "caserun.toml",
        [suite("small", "points = 10"), suite("mid", "points = 30"), suite("large", &large)]
            .concat(),
    );
    project
}

/// A program that is right unless the input is this one.
fn wrong_at(number: u32) -> String {
    format!("read n; [ $n = {number} ] || echo $((2 * n))")
}

fn with_two_students() -> TestProject {
    let project = assignment("each");
    project.write("ann.sh", wrong_at(0)).write("bob.sh", wrong_at(200));
    project
}

#[test]
fn a_class_of_thirty_gets_its_marks_from_one_command() {
    let project = assignment("each");
    let mut rows = Vec::new();
    let kinds = [
        (0, "AC,100,100,5,5,10,30,60,AC,AC,AC,AC,AC"),
        (200, "WA,70,100,4,5,10,30,30,AC,WA,AC,AC,AC"),
        (2, "WA,30,100,4,5,0,30,0,AC,AC,AC,AC,WA"),
    ];
    for (number, (fault, marks)) in (10..37).zip(kinds.iter().cycle()) {
        project.write(format!("students/s{number}.sh"), wrong_at(*fault));
        rows.push(format!("students/s{number}.sh,{marks}"));
    }
    for (name, text, verdict) in [
        ("x.c", "int main( {", "CE"),
        ("y.sh", "while :; do :; done", "TLE"),
        ("z.ml", "let () = ()", "CE"),
    ] {
        project.write(format!("students/{name}"), text);
        rows.push(format!(
            "students/{name},{verdict},0,100,0,5,0,0,0{}",
            format!(",{verdict}").repeat(5)
        ));
    }
    project
        .run("tests students/* -t 0.3 --csv marks.csv")
        .exits(1)
        .says("no language is known for .ml files");
    let marks = project.read("marks.csv");
    let mut lines = marks.lines();
    assert!(lines.next().unwrap().starts_with(
        "engine,verdict,score,max_score,passed,cases,small,mid,large,tests/large/100.in,"
    ));
    assert_eq!(Vec::from_iter(lines), rows);
}

#[test]
fn the_table_has_a_row_for_each_engine() {
    with_two_students().assert_screen("many", "caserun ann.sh bob.sh");
}

#[test]
fn a_wide_table_is_folded() {
    let project = TestProject::new();
    for number in 0..120 {
        project.case(&format!("tests/{}/{number}", ["even", "odd"][number % 2]), "1", "1");
        project.case(&format!("flat/{number}"), "1", if number == 119 { "2" } else { "1" });
    }
    project
        .run("tests -e cat -e true")
        .says(" even    odd")
        .says("60/60  60/60")
        .says(" 0/60   0/60");
    project
        .run("flat -e cat -e true")
        .says("2 cases to a mark")
        .says(&format!(" {}W ", ".".repeat(59)));
}

#[test]
fn each_way_of_scoring_treats_a_partial_mark_in_its_own_way() {
    for (scoring, score) in [("all", 40), ("each", 85), ("min", 70)] {
        let project = assignment(scoring);
        project.script(
            "check",
            "[ $(cat \"$1\") = 200 ] || exit 0; echo 'partially correct (50)' >&2; exit 50",
        );
        project.run("-e cat --checker ./check").exits(1).says(&format!("score {score}/100"));
    }
}

#[test]
fn a_checkers_points_are_out_of_the_declared_ones_where_there_is_no_answer() {
    let project = TestProject::new();
    project.write("tests/1.in", "").script("check", "echo points 5 >&2; exit 7");
    project.write("caserun.toml", "[[suite]]\nmatch = 'tests'\npoints = 20\nscoring = 'each'");
    project.run("-e cat --checker ./check").exits(1).says("score 5/20");
}

#[test]
fn a_score_is_absent_unless_all_its_cases_ran() {
    let project = with_two_students();
    project
        .run("ann.sh --filter small --filter 100")
        .says("score ?/100: small 10/10, mid ?/30, large ?/60");
    assert!(project.summary()["solutions"][0]["score"].is_null());
}

#[test]
fn a_bad_prerequisite_is_an_error_with_its_line() {
    let project = TestProject::with_case("", "");
    for (required, why) in [("b", "no suite has that name"), ("a", "requires itself")] {
        project.write(
            "caserun.toml",
            format!("[[suite]]\nmatch = 'a'\npoints = 1\nrequires = '{required}'"),
        );
        project.run("-e cat").exits(2).says("caserun.toml:2:").says(why);
    }
}

#[test]
fn shards_of_many_engines_merge_into_the_whole_table() {
    let project = with_two_students();
    for shard in 1..=3 {
        project.run(&format!("ann.sh bob.sh --shard {shard}/3 --json {shard}.json"));
    }
    project
        .run("report 1.json 2.json 3.json")
        .exits(1)
        .says("100/100")
        .says("70/100")
        .says(".W...");
}

#[test]
fn failed_and_baseline_go_by_engine_and_case() {
    let project = with_two_students();
    project.run("ann.sh bob.sh --json old.json").exits(1);
    project.write("bob.sh", wrong_at(0));
    project
        .run("ann.sh bob.sh --failed --baseline old.json")
        .exits(0)
        .says("fixed (1): tests/large/200.in (bob.sh)");
    assert_eq!(project.column("engine"), ["bob.sh"]);
}

#[test]
fn watch_sees_an_edit_to_any_engine() {
    let project = with_two_students();
    let _watching = project.start("ann.sh bob.sh --watch");
    wait_until(|| project.read("log").contains("watching"));
    project.write("bob.sh", wrong_at(0));
    wait_until(|| project.read("log").contains("2 of 2 engines passed all"));
}

#[test]
fn every_report_tells_the_engines_apart() {
    let project = with_two_students();
    project.run("ann.sh bob.sh --markdown r.md --junit r.xml").exits(1);
    assert!(project.read("r.md").contains("bob.sh  WA   .W...   70/100"));
    assert!(project.read("r.xml").contains(r#"<testsuite name="bob.sh" tests="5" failures="1""#));
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let project = TestProject::with_case("1", "1");
    project.write("=1+1.sh", "cat").write("김,\"a\".sh", "cat").run("*.sh --csv m.csv").exits(0);
    let marks = project.read("m.csv");
    assert!(
        marks.starts_with('\u{feff}')
            && marks.contains("\n'=1+1.sh,AC")
            && marks.contains("\n\"김,\"\"a\"\".sh\",AC"),
        "{marks}"
    );
}

#[test]
fn a_folder_is_one_program() {
    let project = TestProject::with_case("", "7");
    project.write("sol/a.c", "int seven(void) { return 7; }");
    project.write(
        "sol/b.c",
        "#include <stdio.h>\nint seven(void); int main() { printf(\"%d\", seven()); }",
    );
    project.run("-e sol").exits(0);
    project
        .write("sol/a.c", "int seven(void) { return 8; }")
        .run("-e sol")
        .exits(1)
        .says("got '8'");
}

#[test]
fn a_source_with_its_answer_beside_it_is_a_case_and_no_engine() {
    let project = TestProject::new();
    project.write("t/a.c", "x").write("t/a.out", "x").run("t/a.c -e cat").exits(0).says("1 passed");
}

#[test]
fn other_commands_refuse_several_engines() {
    for command in ["bless", "stress --reference cat"] {
        TestProject::with_case("", "")
            .run(&format!("{command} -e cat -e true"))
            .exits(2)
            .says("only `run`, `list` and `bench`");
    }
}
