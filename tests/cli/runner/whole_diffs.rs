//! What a log shows of a failure.

use crate::test_project::*;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(line).collect()
}

#[test]
fn verbose_and_ci_show_every_differing_line_whole() {
    let padding = "x".repeat(100);
    let project = TestProject::with_case(
        lines(17, |n| format!("new {padding} {n}.\n")),
        lines(17, |n| format!("old {padding} {n}.\n")),
    );
    project
        .run("-e cat --reuse")
        .says("14 more differing lines not shown")
        .says("1 wrong answer (WA)");
    for command in ["caserun -e cat -v", "CI=true caserun -e cat", "caserun -e cat -v --reuse"] {
        project.shell(command).says(&format!("17 + new {padding} 17.")).omits("not shown");
    }
}

#[test]
fn changes_far_apart_are_lined_up_with_their_true_line_numbers() {
    let actual = lines(9000, |n| match n {
        10 => "10\nadded\n".into(),
        5000 => "changed\n".into(),
        8000 => "8000\nlate\n".into(),
        _ => format!("{n}\n"),
    });
    let project = TestProject::with_case(actual, lines(9000, |n| format!("{n}\n")));
    project
        .run("-e cat -v")
        .says("11 + added")
        .says("5000 - 5000")
        .says("5001 + changed")
        .says("8002 + late")
        .omits("not shown");
}

#[test]
fn a_whole_diff_stops_at_its_limit() {
    let project = TestProject::with_case("a\n".repeat(1500), "b\n".repeat(1500));
    project.run("-e cat -v").says("500 more differing lines not shown");
}
