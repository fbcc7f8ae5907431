//! `bless --review`, on a terminal that Python provides.

use crate::test_project::*;

/// Types the next of its arguments whenever the question is asked.
const TYPIST: &str = r#"
import os, pty, sys
replies = sys.argv[2:]
child, terminal = pty.fork()
if child == 0:
    os.execvp("sh", ["sh", "-c", "exec caserun --color never " + sys.argv[1]])
screen, asked = b"", 0
try:
    while text := os.read(terminal, 4096):
        screen += text
        if screen.count(b"[q]uit: ") > asked:
            if replies[asked] == "edit":
                open("t/1.out", "w").write("edited")
                replies[asked] = "y"
            os.write(terminal, b"\x03" if replies[asked] == "^C" else replies[asked].encode() + b"\n")
            asked += 1
except OSError:
    pass
print(screen.decode().replace("\r", ""))
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"#;

/// Three wrong answers, and one that is missing.
fn outdated() -> TestProject {
    let project = TestProject::new();
    project.case("t/1", "one", "1").case("t/2", "two", "2").case("t/3", "three", "3");
    project.write("t/4.in", "four").write("typist.py", TYPIST);
    project
}

fn review(project: &TestProject, flags: &str, replies: &str) -> Ran {
    project.shell(&format!("python3 typist.py 'bless t -e cat --review {flags}' {replies}"))
}

fn answers(project: &TestProject) -> String {
    project.shell("for f in t/*.out; do cat $f; printf ' '; done").stdout
}

#[test]
fn only_the_changes_that_are_accepted_are_made() {
    if lacks("python3") {
        return;
    }
    let project = outdated();
    let ran = review(&project, "", "n what y n y").exits(0).says("1 - 2\n    1 + two");
    ran.says("would create t/4.out\n    │ four").says("created 1, replaced 1, left 2 unchanged");
    assert_eq!(answers(&project), "1 two 3 four ");
}

#[test]
fn the_rest_can_be_accepted_or_left() {
    if lacks("python3") {
        return;
    }
    let endings =
        [("n a", 0, "1 two three four "), ("y q", 0, "one 2 3 "), ("y ^C", 130, "one 2 3 ")];
    for (replies, code, expected) in endings {
        let project = outdated();
        review(&project, "", replies).exits(code);
        assert_eq!(answers(&project), expected);
    }
}

#[test]
fn known_failures_can_be_reviewed_too() {
    if lacks("python3") {
        return;
    }
    let project = outdated();
    review(&project, "--known --known-failures k.txt", "y n y q").exits(0).says("1 + three");
    assert_eq!(project.read("k.txt"), "WA t/1.in\nWA t/3.in\n");
}

#[test]
fn without_a_terminal_nothing_is_written() {
    let project = outdated();
    project.shell("yes | caserun bless t -e cat --review").exits(2).says("needs a terminal");
    assert_eq!(answers(&project), "1 2 3 ");
}

#[test]
fn an_answer_that_is_edited_at_the_question_is_kept() {
    if lacks("python3") {
        return;
    }
    let project = outdated();
    review(&project, "", "edit q").says("edited while you were asked").says("not review the rest");
    assert_eq!(answers(&project), "edited 2 3 ");
}

#[test]
fn a_long_answer_can_be_seen_whole() {
    if lacks("python3") {
        return;
    }
    let project = outdated();
    project.shell("seq 100 > t/1.in");
    review(&project, "", "s q").says("│ 100\n");
}
