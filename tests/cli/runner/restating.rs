//! `bless --all` on what an input states.

use crate::test_project::*;

const CONFIG: &str = r#"
engine = "sh"
input = "*.t"
[[inline]]
pattern = 'RUN: (.*)'
command = "$1"
[[inline]]
pattern = '# out: (.*)'
stdout = "$1"
[[inline]]
pattern = '# err: (.*)'
stderr = "error: $1"
[[inline]]
pattern = '# exit: (\d+)'
exit-code = "$1"
"#;

fn blessed(text: &str) -> (Ran, String) {
    let project = TestProject::new();
    let ran = project.write("caserun.toml", CONFIG).write("cases/a.t", text).run("bless --all");
    project.run("").exits(ran.code.unwrap());
    (ran, project.read("cases/a.t"))
}

#[test]
fn only_the_stated_text_changes() {
    for (old, new) in [
        ("echo 1 # out: 1\necho 3 # out: 2\n", "echo 1 # out: 1\necho 3 # out: 3\n"),
        ("\u{feff}# out: a\r\n# RUN: echo b\r\n", "\u{feff}# out: b\r\n# RUN: echo b\r\n"),
        ("seq 4\n  # out: 2\n  # out: 3", "seq 4\n  # out: 1\n  # out: 2\n  # out: 3\n  # out: 4"),
        ("# out: 1\n# out: 2\n# out: 3\necho 2\n", "# out: 2\necho 2\n"),
        (
            "echo error: b >&2; exit 4\n# err: a\n# exit: 3\n",
            "echo error: b >&2; exit 4\n# err: b\n# exit: 4\n",
        ),
    ] {
        let (ran, text) = blessed(old);
        ran.exits(0).says("replaced cases/a.t");
        assert_eq!(text, new);
    }
}

#[test]
fn an_input_is_left_alone_where_the_place_is_not_plain() {
    for old in [
        "seq 2 # out: 1\n",
        "echo 1\n",
        "echo warning >&2 # err: a\n",
        "echo 2; exit 1 # out: 1\n",
        "printf 'RU%s: rm x\\n' N\n# out: 1\n",
    ] {
        let (ran, text) = blessed(old);
        ran.exits(1);
        assert_eq!(text, old);
    }
}
