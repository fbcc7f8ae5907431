//! The configs that are offered for files which look like another runner's suite.

use crate::test_project::*;

#[test]
fn the_config_that_init_writes_runs_each_shape() {
    let shapes: [(&[(&str, &str)], &str); 6] = [
        (&[("tests/a.t", "1"), ("tests/a.out", "1"), ("tests/turnt.toml", "")], "-e cat"),
        (&[("tests/a.ll", "; RUN: grep -q yes %s\n")], ""),
        (&[("tests/a.in/f", "1"), ("tests/a.out/f", "1")], "-e true"),
        (
            &[
                ("tests/1.run", "cat tests/1.in; exit 2"),
                ("tests/1.in", "a"),
                ("tests/1.out", "a"),
                ("tests/1.rc", "2"),
            ],
            "",
        ),
        (&[("test/sql/a.sql", "1"), ("test/expected/a.out", "1")], "-e cat"),
        (&[("tests/a.calc", "echo 1 # expect: 1")], "-e sh"),
    ];
    for (files, engine) in shapes {
        let project = TestProject::new();
        files.iter().for_each(|(name, text)| _ = project.write(name, text));
        project.run("init").exits(0);
        project.run(&format!("--strict {engine}")).exits(0).says("1 passed");
    }
}

#[test]
fn the_error_for_no_cases_offers_the_config() {
    let project = TestProject::new();
    project.write("tests/a.ll", "; RUN: true\n").run("").exits(4).says("command = \"$1\"");
}
