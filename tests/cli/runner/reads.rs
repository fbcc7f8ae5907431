//! Nothing is kept once what it came from has changed, and nothing is redone for what it did not read.

use crate::test_project::*;

const PRINT_K: &str =
    "#include <stdio.h>\n#include \"../lib/k.h\"\nint main() { printf(\"%d\", K); }";
const RECIPE: &str = "[[generate]]\nto = 'cases'\ngen = 'g.sh'\ncount = 1";

/// The project is `p`, and its one case expects 1.
fn project(files: &[(&str, &str)]) -> TestProject {
    let project = TestProject::new();
    project.case("p/cases/1", "", "1");
    files.iter().for_each(|(name, text)| _ = project.write(name, text));
    project
}

fn in_project(project: &TestProject, script: &str) -> Ran {
    project.shell(&format!("cd p && {script}"))
}

/// The result is reused, until `change` makes the case fail.
#[track_caller]
fn assert_sees(project: &TestProject, engine: &str, change: &str) {
    let run = || in_project(project, &format!("caserun --reuse {engine}"));
    run().exits(0);
    run().exits(0).says("1 of 1 result reused");
    project.shell(change).exits(0);
    run().exits(1);
}

/// The build is kept, until `change` makes the case fail.
#[track_caller]
fn assert_rebuilds(project: &TestProject, command: &str, change: &str) {
    in_project(project, command).exits(0).says("building");
    in_project(project, command).exits(0).omits("building");
    project.shell(change).exits(0);
    in_project(project, command).exits(1).says("WA");
}

#[test]
fn a_header_counts_whatever_the_flags() {
    let project = project(&[("lib/k.h", "#define K 1"), ("p/s.c", PRINT_K)]);
    assert_rebuilds(&project, "caserun s.c --build-flags=-MMD", "echo '#define K 2' > lib/k.h");
}

#[test]
fn a_pascal_unit_counts() {
    if lacks("fpc") {
        return;
    }
    let unit = "unit u; interface const K = 1; implementation end.";
    let project = project(&[
        ("lib/u.pp", unit),
        ("p/s.pas", "{$UNITPATH ../lib}\nuses u; begin write(K) end."),
    ]);
    assert_rebuilds(&project, "caserun s.pas", "sed -i s/1/2/ lib/u.pp");
}

#[test]
fn a_file_that_the_assembler_embeds_counts() {
    let source = r#"#include <stdio.h>
        __asm__(".section .rodata\nk: .incbin \"../k.txt\"\n.byte 0\n.text");
        extern const char k[];
        int main() { puts(k); }"#;
    let project = project(&[("k.txt", "1"), ("p/s.c", source)]);
    assert_rebuilds(&project, "caserun s.c", "echo 2 > k.txt");
}

#[test]
fn any_variable_counts_for_a_build_script_but_not_for_a_known_compiler() {
    let config = "[languages.c]\nbuild = 'sh b.sh {exe} {source}'";
    let project = project(&[
        ("lib/k.h", ""),
        ("p/s.c", PRINT_K),
        ("p/b.sh", r#"cc $CFLAGS -o "$1" "$2""#),
        ("p/own.toml", config),
    ]);
    in_project(&project, "CFLAGS=-DK=1 caserun s.c --config own.toml").exits(0);
    in_project(&project, "CFLAGS=-DK=2 caserun s.c --config own.toml").exits(1).says("WA");
    in_project(&project, "A=1 caserun s.c --build-flags=-DK=1").says("building");
    in_project(&project, "A=2 caserun s.c --build-flags=-DK=1").exits(0).omits("building");
}

#[test]
fn a_build_that_fails_is_made_once() {
    let project = project(&[
        ("p/s.c", "oops"),
        ("p/caserun.toml", "[languages.c]\nbuild = '../cc -o {exe} {source}'"),
    ]);
    project.script("cc", "echo >> ../calls; exec cc \"$@\"");
    in_project(&project, "caserun s.c").exits(1).says("CE");
    assert_eq!(project.read("calls"), "\n");
}

#[test]
fn a_library_beside_the_project_counts_and_its_compiled_copy_does_not() {
    let script = "import sys\nsys.path.insert(0, '../lib')\nfrom m import K\nprint(K)";
    let project = project(&[("lib/m.py", "K = 1"), ("p/s.py", script)]);
    assert_sees(&project, "-e 'python3 s.py'", "echo K = 22 > lib/m.py");
}

#[test]
fn whatever_a_program_looks_at_counts() {
    for (code, change) in [
        ("cat .params", "echo 2 > p/.params"),
        ("test -e ../absent || echo 1", "touch absent"),
        ("test -x .params || echo 1", "chmod +x p/.params"),
        ("ls ../a | wc -l", "touch a/other"),
        ("cd ../link && cat k", "ln -sfn b link"),
        ("cat ../link/k", "ln -sfn b link"),
        ("readlink ../dangling", "ln -sfn 2 dangling"),
        ("cd ..; cat /proc/self/cwd/a/k", "echo 2 > a/k"),
        (r#"d=$(mktemp -d); ln -s "$PWD/../a" $d/l; cat $d/l/k; rm -r $d"#, "echo 2 > a/k"),
        ("mkdir ../lock && rmdir ../lock && echo 1", "mkdir lock"),
        ("../by-interpreter", "sed -i s/1/2/ interpreter"),
    ] {
        let project = project(&[("p/.params", "1"), ("a/k", "1"), ("b/k", "2"), ("p/s.sh", code)]);
        project.script("interpreter", "echo 1");
        project.shell("ln -s a link; ln -s 1 dangling; echo '#!../interpreter' > by-interpreter; chmod +x by-*");
        assert_sees(&project, "-e 'sh s.sh'", change);
    }
}

#[test]
fn what_is_reached_from_a_scratch_folder_counts() {
    for (code, change) in [
        (r#"cat "$(dirname "$1")/k""#, "echo 2 > p/cases/k"),
        (r#"test -e "$(dirname "$1")/new" || echo 1"#, "touch p/cases/new"),
        (r#"ln -s "$(dirname "$0")/cases" l; cat l/k; rm l"#, "echo 2 > p/cases/k"),
    ] {
        let project = project(&[("p/cases/k", "1"), ("p/s.sh", code)]);
        assert_sees(&project, "-e 's.sh {input}'", change);
    }
}

#[test]
fn what_a_prepare_step_reads_counts() {
    let project = project(&[("k", "1")]);
    let engine = "-e 'cat made' --cwd scratch --prepare 'cp \"$CASERUN_ROOT\"/../k made'";
    assert_sees(&project, engine, "echo 2 > k");
}

#[test]
fn a_confined_program_is_observed() {
    if lacks_landlock() {
        return;
    }
    let project = project(&[("data/k", "1")]);
    project.write(
        "p/s.sh",
        format!("touch f; chmod +x f; test -x f && cat '{}'", project.path("data/k").display()),
    );
    assert_sees(&project, "s.sh --sandbox --allow-read ../data", "echo 2 > data/k");
}

#[test]
fn a_result_is_not_kept_if_its_list_has_a_gap() {
    let talk = "import socket\ns = socket.create_server(('127.0.0.1', 0))\nsocket.create_connection(s.getsockname())\nprint(1)";
    let project = project(&[("p/talk.py", talk), ("k", "1")]);
    for (engine, why) in [
        ("python3 talk.py", "talked to another process"),
        ("sh -c \"echo 1 | tee ../log\"", "wrote"),
    ] {
        let command = format!("caserun --reuse -e '{engine}'");
        in_project(&project, &command).exits(0);
        in_project(&project, &command).exits(0).says(why).omits("result reused");
    }
    // The edit comes once the program has opened the file and has told the editor so.
    project.write("p/edit.py", "k = open('../k').read()\nopen('../ready', 'w').close()\nimport os\nwhile os.path.exists('../ready'): pass\nprint(k)");
    let editor = "{ (until [ -e ../ready ]; do sleep 0.01; done; echo 2 > ../k; rm ../ready) >&- 2>&- & } &&";
    in_project(&project, &format!("{editor} caserun --reuse -t 30 -e 'python3 edit.py'"))
        .exits(0)
        .says("k, which changed meanwhile");
}

#[test]
fn a_program_that_fails_only_under_observation_passes() {
    let project = project(&[]);
    project.program("unobserved", "");
    in_project(&project, "caserun --reuse -e '../unobserved echo 1'")
        .exits(0)
        .says("without being observed");
    let slowed = "#include <sys/stat.h>
        int main() {
            char status[4096] = \"\";
            fread(status, 1, 4095, fopen(\"/proc/self/status\", \"r\"));
            char *filters = strstr(status, \"Seccomp_filters:\");
            while (atoi(filters + 16) > atoi(getenv(\"FILTERS\"))) {}
            puts(\"1\");
        }";
    project.compiled("slowed", slowed);
    let filters = "FILTERS=$(awk '/^Seccomp_filters/ { print $2 }' /proc/self/status)";
    in_project(&project, &format!("{filters} caserun --reuse -e ../slowed -t 0.2"))
        .exits(0)
        .says("without being observed");
}

#[test]
fn where_the_system_reports_nothing_the_toolchain_or_the_user_must() {
    let config = "[engines.told]\ncommand = 'cat ../k'\ndepends-on = '../k'";
    let project = project(&[
        ("lib/k.h", "#define K 1"),
        ("p/s.c", PRINT_K),
        ("k", "1"),
        ("p/caserun.toml", config),
    ]);
    project.program("unobserved", "");
    let run = |arguments| in_project(&project, &format!("../unobserved caserun {arguments}"));
    for _ in 0..2 {
        run("s.c -v --build-flags=-MMD")
            .exits(0)
            .says("building")
            .says("does not report what it reads");
        run("--reuse -e 'cat ../k'").exits(0).says("no `depends-on`").omits("result reused");
    }
    assert_rebuilds(&project, "../unobserved caserun s.c", "echo '#define K 2' > lib/k.h");
    run("--reuse -e told").exits(0);
    run("--reuse -e told").says("1 of 1 result reused");
    project.write("k", "2");
    run("--reuse -e told").exits(1);
}

#[test]
fn generate_follows_the_modules_of_a_command() {
    let project = TestProject::new();
    project.write("ref/__main__.py", "print(int(input()) * 2)").write("g.sh", "echo $1");
    project.write("caserun.toml", format!("reference = 'python3 -m ref'\n{RECIPE}"));
    project.run("generate").exits(0);
    project.write("ref/__main__.py", "print(int(input()) * 30)");
    project.run("-e cat").exits(1).says("stale");
    project.run("generate").exits(0);
    assert_eq!(project.read("cases/1.out"), "30\n");
}

#[test]
fn generate_redoes_what_is_in_doubt_and_a_run_accepts_it() {
    let project = TestProject::new();
    project.write("g.sh", "echo $N").write("caserun.toml", format!("reference = 'cat'\n{RECIPE}"));
    project.shell("N=5 caserun generate && caserun -e cat && N=6 caserun generate").exits(0);
    assert_eq!(project.read("cases/1.in"), "6\n");
}

fn package_with(generator: (&str, &str), command: &str) -> TestProject {
    let project = TestProject::new();
    project
        .write("a/problem.yaml", "name: Echo")
        .write("a/submissions/accepted/a.sh", "cat")
        .write(format!("a/generators/{}", generator.0), generator.1)
        .write(
            "a/generators/generators.yaml",
            format!("data:\n  secret:\n    data:\n      - a: {command}"),
        );
    project
}

#[test]
fn a_word_in_a_script_names_no_file() {
    let project = package_with(("g.py", "print(max(1, 5))"), "g.py");
    project.write("b/max.py", "print(1)").run("generate a").exits(0);
    project.write("b/max.py", "print(2)").run("list a").omits("stale");
}

#[test]
fn a_built_program_runs_under_its_own_name() {
    let source =
        "#include <stdio.h>\nint main(int count, char **words) { fputs(words[0], stdout); }";
    for (file, command) in [("tree.c", "tree.c"), ("tree/main.c", "tree")] {
        let project = package_with((file, source), command);
        project.run("generate a").exits(0);
        let path = project.shell("cat a/data/secret/*.in").stdout;
        assert!(path.trim_end().ends_with("/generators/tree"), "{path}");
    }
}

#[test]
fn a_folder_that_runs_as_a_students_runs_as_an_engine() {
    let main = "#include <stdio.h>\n#include \"k.h\"\nint main() { printf(\"%d\", K); }";
    for files in [
        &[("app.py", "import util\nprint(util.K)"), ("util.py", "K = 1")][..],
        &[("app.py", "print(open('k.txt').read())"), ("k.txt", "1")],
        &[
            ("app/__init__.py", ""),
            ("app/k.py", "K = 1"),
            ("app/__main__.py", "from .k import K\nprint(K)"),
        ],
        &[("src/a.c", main), ("include/k.h", "#define K 1"), ("tests/t.c", "int main() {}")],
        &[("a.c", main), ("k.h", ""), ("Makefile", "a: a.c\n\tcc -DK=1 -o a a.c")],
    ] {
        let project = TestProject::with_case("", "1");
        files.iter().for_each(|(name, text)| _ = project.write(format!("class/ann/{name}"), text));
        project.write("class/bob/b.sh", "echo 1");
        assert_eq!(project.verdicts("--submissions class --no-sandbox"), ["AC", "AC"], "{files:?}");
        assert_eq!(project.verdicts("-e class/ann"), ["AC"], "{files:?}");
    }
}

#[test]
fn watch_follows_what_a_script_read_outside_the_project() {
    let project = TestProject::with_case("", "1");
    let outside = TestProject::new();
    outside.write("k", "2");
    project.write("s.sh", format!("cat '{}'", outside.path("k").display()));
    let _running = project.start("s.sh --watch");
    wait_until(|| project.read("log").contains("watching"));
    outside.write("k", "1");
    wait_until(|| project.read("log").contains("1 passed"));
}

#[test]
fn a_saved_script_takes_along_what_it_read() {
    let project =
        project(&[("lib/k.sh", "echo 1"), ("p/src/s.sh", r#". "$(dirname "$0")/../../lib/k.sh""#)]);
    in_project(&project, "caserun bench -e src/s.sh --save old").exits(0);
    project.write("lib/k.sh", "echo 2").write("p/src/s.sh", "echo 1");
    in_project(
        &project,
        "caserun stress -e src/s.sh --reference saved:old --gen 'echo x' --runs 1",
    )
    .exits(0);
}

#[test]
fn a_failure_that_observing_cannot_explain_gets_no_second_chance() {
    let first_is_slow = "test -e ../cache || { : > ../cache; while :; do :; done; }; echo 1";
    let project = project(&[("p/s.sh", first_is_slow)]);
    in_project(&project, "caserun --reuse -e 'sh s.sh' -t 0.2").exits(1).says("TLE");
}

#[test]
fn a_case_that_is_made_from_another_follows_it() {
    let project = TestProject::new();
    let second = "[[generate]]\nto = 'cases/b'\ngen = 'h.sh'\ncount = 1";
    project.write("caserun.toml", format!("reference = 'cat'\n{second}\n{RECIPE}"));
    project.write("h.sh", r#"cat "$(dirname "$0")/cases/1.in"; echo more"#);
    for number in [1, 2] {
        project.write("g.sh", format!("echo {number}")).run("generate -j 1").exits(0);
        assert_eq!(project.read("cases/b/1.in"), format!("{number}\nmore\n"));
        project.run("-e cat").exits(0);
    }
}

#[test]
fn what_a_watched_program_writes_is_no_edit() {
    let project = TestProject::with_case("", "1");
    project.write("real/n", "").write("s.sh", "cat real/n > /dev/null; echo >> link/n; echo 1");
    project.shell("ln -s real link");
    let _running = project.start("-e 'sh s.sh' --watch");
    wait_until(|| project.read("log").contains("watching"));
    std::thread::sleep(std::time::Duration::from_millis(500));
    assert_eq!(project.read("real/n"), "\n");
}

#[test]
fn a_start_is_not_passed_over_because_its_own_parts_refer_to_it() {
    let project = TestProject::with_case("", "1");
    project.write("f/app.py", "import part\nprint(1)").write("f/part.py", "import app");
    project.write("f/tool.py", "print(2)").run("-e f").exits(2).says("app.py, tool.py");
}

#[test]
fn a_generator_that_builds_itself_is_not_run_again() {
    let project = package_with(("g/build", "cp text run; chmod +x run"), "g");
    project
        .write("a/generators/g/text", "#!/bin/sh\necho 1")
        .run("generate a")
        .exits(0)
        .says("building");
    project.run("generate a").exits(0).omits("building");
}

#[test]
fn a_full_store_keeps_its_newest_lists_and_a_damaged_one_is_harmless() {
    let project = TestProject::with_case("", "1");
    project.write("k", "1").run("--reuse -e 'cat k'").exits(0);
    let old = String::from_iter((0..17).map(|name| format!("\n{name} {}", "x".repeat(1 << 20))));
    project.write(".caserun/reads", old + &project.read(".caserun/reads"));
    project.run("--reuse -e 'cat k'").says("1 of 1 result reused");
    assert!(project.read(".caserun/reads").len() < 10 << 20);
    // With this, the list would be about a file that never changes.
    project.write(".caserun/reads", project.read(".caserun/reads").replace("\"k\"", "\"j\""));
    project.shell("mv k j; echo 2 > k; caserun --reuse -e 'cat k'").exits(1);
}

#[test]
fn auto_tells_a_program_from_its_modules() {
    let project = TestProject::with_case("", "1");
    project.write("app.py", "import util\nprint(util.K)").write("util.py", "K = 1");
    assert_eq!(project.verdicts("-e auto"), ["AC"]);
    project.write("other.py", "print(2)").run("-e auto").says("cannot choose");
}

#[test]
fn what_the_system_saw_of_a_build_counts_even_if_its_list_has_a_gap() {
    let project = project(&[
        ("lib/k.h", ""),
        ("k", "1"),
        ("p/s.c", PRINT_K),
        ("p/caserun.toml", "[languages.c]\nbuild = '../gcc -o {exe} {source}'"),
    ]);
    project.compiled(
        "talk",
        "#include <sys/socket.h>\nint main() { socket(AF_UNIX, SOCK_DGRAM, 0); }",
    );
    project.script("gcc", "../talk; exec cc -DK=$(cat ../k) \"$@\"");
    assert_rebuilds(&project, "caserun s.c", "echo 2 > k");
}
