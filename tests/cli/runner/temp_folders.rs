//! A confined program's own `/tmp` and `/dev/shm`, on systems with and without each means of giving them.

use crate::test_project::*;

const TMPFILE: &str = "#include <stdio.h>\nint main() { FILE *f = tmpfile(); fputc('2', f); rewind(f); putchar(fgetc(f)); }";
const POOL: &str = "import multiprocessing as m\nif __name__ == '__main__':\n    with m.get_context('spawn').Pool(1) as p: print(p.map(abs, [-2])[0])";
const FILE_TOOLS: &str = "set -e; d=/tmp/caserun-test-own; test ! -e $d; mkdir -p $d/a/b; echo 2222 >$d/a/x; cp $d/a/x $d/y
chmod +x $d/y; test -x $d/y; truncate -s 1 $d/y; mv $d/y $d/z; ln $d/z $d/w; rm -r $d/a; test \"$(ls $d | xargs)\" = 'w z'
realpath $d/w >/dev/null; mv $d/w kept; cd /tmp; cat caserun-test-own/z; echo left >/dev/shm/caserun-test-own";
const RUNS_FROM_TMP: &str =
    "mkdir /tmp/own; cd /tmp/own; printf '#!/bin/sh\\necho 2' >x; chmod +x x; ./x";

/// With what `deny` is to take away, for each system that this one can stand in for.
fn project() -> Option<(TestProject, Vec<&'static str>)> {
    if lacks_landlock() {
        return None;
    }
    let project = TestProject::with_case("", "2\n");
    project.case("cases/2", "", "2\n").program("deny", "");
    let has_namespaces = project.shell("unshare -Urm true").code == Some(0);
    if !has_namespaces {
        skip("this system allows no user namespace");
    }
    let lacks =
        if has_namespaces { vec!["namespace", "nothing", "listener"] } else { vec!["namespace"] };
    Some((project, lacks))
}

#[test]
fn ordinary_uses_work_and_nothing_reaches_the_next_case_or_the_system() {
    let Some((project, lacks)) = project() else { return };
    project.write("d/a.c", TMPFILE).write("d/b.py", POOL).write("d/c.sh", FILE_TOOLS);
    for lack in lacks {
        project
            .shell(&format!("rm -rf .caserun; ./deny {lack} caserun --submissions d -j 1"))
            .exits(0);
        project
            .shell("test ! -e /tmp/caserun-test-own && test ! -e /dev/shm/caserun-test-own")
            .exits(0);
    }
}

#[test]
fn what_only_a_namespace_can_give_costs_no_mark_without_one() {
    let Some((project, lacks)) = project() else { return };
    project
        .write("d/a.sh", RUNS_FROM_TMP)
        .write("caserun.toml", "[[suite]]\nmatch = 'cases'\npoints = 10");
    for lack in lacks {
        let ran =
            project.shell(&format!("./deny {lack} caserun --submissions d --feedback {lack}"));
        if lack != "namespace" {
            ran.exits(0);
            continue;
        }
        ran.exits(2).says("?/10").says("; the sandbox refused");
        assert_eq!(project.column("verdict"), ["JE", "JE"]);
        assert!(project.read("namespace/a.sh.txt").contains("the sandbox refused"));
    }
}

#[test]
fn the_folders_open_no_way_to_anything_else() {
    let Some((project, lacks)) = project() else { return };
    let answer = project.path("cases/1.out");
    let answer = answer.display();
    for lack in lacks {
        for act in [
            "cat '@'",
            "cat '/tmp/x/../..@'",
            "ln '@' /tmp/y",
            "mv '@' /tmp/y",
            "chmod 0 '@'",
            "ln -s '@' /tmp/y",
            "truncate -cs 0 '@'; test ! -s '@' -a -e '@'",
        ] {
            project.write(
                "a.sh",
                format!("mkdir /tmp/x; {} || echo refused", act.replace('@', &answer.to_string())),
            );
            project
                .shell(&format!("./deny {lack} caserun cases/1.in -e a.sh --sandbox"))
                .exits(1)
                .says("got 'refused'");
        }
    }
    project.shell("test $(stat -c %a cases/1.out) != 0 && grep -q 2 cases/1.out").exits(0);
}

#[test]
fn what_is_written_there_counts_towards_the_bound() {
    let Some((project, lacks)) = project() else { return };
    project.write("a.sh", "for n in 1 2 3 4 5 6; do truncate -s 200M /dev/shm/$n; done; sleep 5");
    for lack in lacks {
        project
            .shell(&format!("./deny {lack} caserun cases/1.in -e a.sh --sandbox"))
            .says("wrote more than 1 GiB");
    }
}

#[test]
fn with_neither_means_nothing_runs() {
    let Some((project, _)) = project() else { return };
    project
        .shell("./deny listener,namespace caserun -e cat --sandbox")
        .exits(2)
        .says("seccomp listener");
}

#[test]
fn a_signal_interrupts_nothing_and_no_mode_is_special_where_there_are_namespaces() {
    let Some((project, _)) = project().filter(|(_, lacks)| lacks.len() > 1) else { return };
    project.compiled(
        "forks",
        r#"void note(int signal) {}
        int main() {
            sigaction(SIGCHLD, &(struct sigaction){.sa_handler = note}, NULL);
            for (int n = 0; n < 300; n++) if (!fork()) _exit(0); else if (fclose(fopen("log", "a")), wait(NULL), 0) {}
            puts("2");
        }"#,
    );
    project.run("-e ./forks --sandbox --cwd scratch").exits(0);
    project.write(
        "a.sh",
        "touch x; chmod 4755 x || echo 2; mkdir k; touch k/f; chmod 300 k; sleep .2",
    );
    project.unprivileged("-e a.sh --sandbox").exits(0);
}

#[test]
fn a_manager_or_a_program_that_was_built_into_tmp_costs_no_mark() {
    let Some((project, _)) = project() else { return };
    project.write(
        "d/a.py",
        "import multiprocessing as m\nif __name__ == '__main__':\n    with m.Manager(): print(2)",
    );
    project
        .write("d/b/build", "cp /bin/echo /tmp/caserun-test-built")
        .write("d/b/run", "/tmp/caserun-test-built 2");
    project.write("d/c.py", "import multiprocessing\nprint(1 / 0)");
    assert_eq!(project.verdicts("cases/1.in --submissions d"), ["JE", "JE", "RE"]);
}
