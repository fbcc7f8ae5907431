//! Nothing that a person made is lost, whatever a program or a command does.

use crate::problems::*;
use crate::test_project::*;

#[test]
fn a_file_that_a_program_changes_is_put_back_whatever_its_size() {
    for lines in [1, 3_000_000] {
        for (harm, file) in [
            ("echo wrong > t/p.out", "out"),
            ("rm t/p.out", "out"),
            ("sort -r -o \"$1\" \"$1\" t/p.out", "in"),
        ] {
            let project = TestProject::new();
            let text = "right\n".repeat(lines);
            project.case("t/p", &text, &text).write("s.sh", format!("{harm}; echo wrong"));
            project
                .run("t -e 'sh s.sh {input}'")
                .exits(2)
                .says(&format!("t/p.{file} changed during the run"));
            assert!(project.read("t/p.in") == text && project.read("t/p.out") == text);
        }
    }
}

#[test]
fn a_file_is_put_back_as_often_as_it_goes_and_never_through_a_new_link() {
    for harm in ["rm -f t/1.out t/2.out", "ln -sf ../notes t/1.out; ln -sf ../notes t/2.out"] {
        let project = plain_folder();
        project.case("t/3", "", "").case("t/4", "", "").write("notes", "mine");
        project.shell("chmod 755 t/1.out; mv t/2.out shared; ln -s ../shared t/2.out");
        project.run(&format!("t -j 1 --shell -e '{harm}'")).exits(2);
        assert_eq!(project.shell("cat t/1.out t/2.out notes").stdout, "2\n6\nmine");
        project.shell("test -x t/1.out && test $(readlink t/2.out) = ../shared").exits(0);
    }
}

#[test]
fn what_was_written_over_a_file_is_kept_too() {
    let project = TestProject::with_case("1\n", "right\n");
    project.run("--shell -e 'echo wrong | tee cases/1.out'").exits(2);
    assert_eq!(project.shell("cat .caserun/rescued/*/cases/1.out").stdout, "wrong\n");
}

#[test]
fn another_cases_answer_is_put_back() {
    for command in ["run", "bless --all", "bench"] {
        for (writer, victim) in [(1, 2), (2, 1)] {
            let project = TestProject::new();
            project.case("t/1", "1\n", "1\n").case("t/2", "2\n", "2\n");
            project.write(
                "s.sh",
                format!("read n; [ $n = {writer} ] && echo 0 > t/{victim}.out; echo $n"),
            );
            project.run(&format!("{command} t -j 1 -e 'sh s.sh'")).exits(2);
            assert_eq!(
                project.read(&format!("t/{victim}.out")),
                format!("{victim}\n"),
                "{command}"
            );
        }
    }
}

#[test]
fn a_program_cannot_write_its_own_missing_answer() {
    let project = TestProject::new();
    project.write("t/1.in", "").run("t --shell -e 'echo wrong | tee t/1.out'").exits(2);
    assert!(!project.path("t/1.out").exists());
}

#[test]
fn a_program_in_a_scratch_folder_gets_a_copy_of_its_input() {
    for placeholder in ["{case.path}", "{input}"] {
        let project = TestProject::new();
        project.write("t/a.src", "x=1\n").write("t/a.golden", "x = 1\n");
        project.write("t/b.src", "y=2\n").write("t/b.golden", "y = 2\n");
        project.script("fmt", r#"text=$(sed 's/=/ = /' "$1"); echo "$text" > "$1"; cat "$1""#);
        let flags = "t --input '*.src' --expected '*.golden' --cwd scratch -j 1";
        project.run(&format!("{flags} -e './fmt {placeholder}'")).exits(0).says("2 passed");
        assert_eq!(project.read("t/a.src") + &project.read("t/b.src"), "x=1\ny=2\n");
    }
}

#[test]
fn the_copy_of_an_input_still_has_its_neighbours() {
    let project = TestProject::new();
    project.write("lib/far", "far\n").write("t/near", "near\n");
    project.write("t/a.src", "near ../lib/far").write("t/a.out", "near\nfar\n");
    project.write("t/deep/b.src", "../a.src").write("t/deep/b.out", "near ../lib/far");
    project.script("import", r#"names=$(cat "$1"); : > "$1"; cd "$(dirname "$1")"; cat $names"#);
    project
        .run("t --input '*.src' --cwd scratch -j 1 -e './import {case.path}'")
        .exits(0)
        .says("2 passed");
}

#[test]
fn generate_keeps_a_copy_of_an_answer_that_it_only_found_right() {
    let project = new_package();
    let recipe = "data:\n  sample:\n    data:\n      '1':\n        in: '1'\n  secret:\n    data:\n      made:\n        in: '8'";
    project.write("p/generators/generators.yaml", recipe).run("generate p").exits(0);
    project.write("p/submissions/accepted/right.sh", "echo 0");
    project.run("generate p").says("kept a copy of 1 file");
    assert_eq!(project.shell("find .caserun/replaced -type f -exec cat {} +").stdout, "2\n");
}

#[test]
fn bless_refuses_a_case_with_a_directive_that_it_does_not_obey() {
    for directive in ["CMD: echo right", "OUT: other.txt", "ARGS: -x"] {
        let project = TestProject::new();
        project.case("t/a", format!("# {directive}\n"), "right\n").case("t/b", "", "old\n");
        project.run("bless --all t --directives -e 'echo wrong'").exits(1).says("refused t/a.out");
        assert_eq!(project.read("t/a.out") + &project.read("t/b.out"), "right\nwrong\n");
        project.run("t/a.in --directives -e 'echo right'").exits(1).says("fault: t/a.in has");
    }
}

#[test]
fn bless_runs_commands_that_share_a_folder_one_at_a_time() {
    let project = TestProject::new();
    project
        .write("t/1.in", "1\n")
        .write("t/2.in", "2\n")
        .write("s.sh", "cat > work; sleep 0.3; cat work");
    project.run("bless t -e 'sh s.sh'").exits(0);
    assert_eq!(project.read("t/1.out") + &project.read("t/2.out"), "1\n2\n");
}

#[test]
fn two_updates_of_the_known_failures_both_reach_the_list() {
    let project = plain_folder();
    // Each has read the list by the time that its engine runs, and waits for the other to have too.
    project.write(
        "s.sh",
        "read n; touch at-$n; until [ -e at-1 -a -e at-3 ]; do sleep 0.05; done; exit 1",
    );
    let update = "caserun bless --known --known-failures k.txt -e 'sh s.sh'";
    project.shell(&format!("{update} t/1.in & {update} t/2.in && wait $!")).exits(0);
    assert_eq!(project.shell("sort k.txt").stdout, "RE t/1.in\nRE t/2.in\n");
}
