//! `--reuse` on programs that look at random paths. Each program does what its input says, a line at a time.

use proptest::prelude::*;
use proptest::sample::select;

use crate::test_project::*;

const SHELL: &str = r#"while read -r action path; do
    case $action in
        read) cat "$path" ;;
        list) ls -A "$path" ;;
        test) test -e "$path" && echo there ;;
        exec) "./$path" < /dev/null ;;
        move) cd -P "$path" ;;
    esac 2> /dev/null || echo no
done"#;
const PYTHON: &str = r#"import os, sys
for action, path in map(str.split, sys.stdin.read().splitlines()):
    try:
        if action == "read": print(open(path).read())
        if action == "list": print(sorted(os.listdir(path)))
        if action == "test": print(os.path.exists(path))
        if action == "exec": print(os.spawnv(os.P_WAIT, path, [path]))
        if action == "move": os.chdir(path)
    except OSError:
        print("no")
    sys.stdout.flush()"#;
const C: &str = r#"#include <dirent.h>
#include <fcntl.h>
int main() {
    char action[9], path[99], text[99];
    int here = open(".", O_RDONLY);
    setbuf(stdout, 0);
    while (scanf("%s %s", action, path) == 2) {
        struct dirent **names;
        if (*action == 'r') printf("%.*s\n", abs(read(openat(here, path, O_RDONLY), memset(text, 0, 99), 98)), text);
        if (*action == 'l') for (int n = scandir(path, &names, 0, alphasort); n-- > 0;) puts(names[n]->d_name);
        if (*action == 't') printf("%d\n", faccessat(here, path, F_OK, 0));
        if (*action == 'e' && !fork()) _exit(execl(path, path, NULL));
        if (*action == 'm' && !chdir(path)) here = open(".", O_RDONLY);
        wait(0);
    }
}"#;
const ENGINES: [&str; 3] = ["sh ../act.sh", "python3 -S ../act.py", "../act"];
const ACTIONS: [&str; 5] = ["read", "list", "test", "exec", "move"];
/// From the project, which is `p`, or from any folder beside it.
const PATHS: [&str; 12] = [
    "../p/in", "../p/in/a", "../p/in/b", "../out", "../out/a", "../out/new", "../p/link",
    "../p/link/a", "../p/alias", "a", "new", "../other",
];
/// Each with the names that a case must have in its input, if it is to run again.
const CHANGES: [(&str, &[&str]); 9] = [
    ("echo echo edited >> p/in/b", &["in/b"]),
    ("echo echo edited >> out/a", &["out/a", "link/a", " a"]),
    ("cp out/a out/new", &["new", "list"]),
    ("chmod -x p/in/a", &["in/a", "alias", " a"]),
    ("ln -sfn in/b p/alias", &["alias"]),
    ("ln -sfn ../other p/link", &["link"]),
    ("rm p/in/b", &["in/b", "alias", "list"]),
    ("echo edited > out/unread", &[]),
    ("cp -p out/a copy; mv copy out/a", &[]),
];

fn any_input() -> impl Strategy<Value = String> {
    let line = (select(&ACTIONS[..]), select(&PATHS[..]))
        .prop_map(|(action, path)| format!("{action} {path}\n"));
    prop::collection::vec(line, 1..5).prop_map(|lines| lines.concat())
}

proptest! {
    #![proptest_config(seeded(1))]

    #[test]
    fn reuse_gives_a_fresh_runs_verdicts_and_reruns_only_readers(
        inputs in prop::collection::vec(any_input(), 30),
        changes in Just(CHANGES.to_vec()).prop_shuffle(),
    ) {
        for engine in ENGINES {
            let project = TestProject::new();
            project.write("act.sh", SHELL).write("act.py", PYTHON).compiled("act", C);
            project.write("out/unread", "").shell("mkdir -p p/in other; ln -s ../out p/link; ln -s in/a p/alias");
            for file in ["p/in/a", "p/in/b", "out/a", "other/a"] {
                project.script(file, &format!("echo {file}"));
            }
            for (number, input) in inputs.iter().enumerate() {
                project.write(format!("p/cases/{number}.in"), input);
            }
            let run = |command: &str| {
                project.shell(&format!("cd p; caserun {command} -e '{engine}'"));
                let summary = project.shell("cat p/.caserun/summary.json").stdout;
                serde_json::from_str::<serde_json::Value>(&summary).unwrap_or_default()["cases"].take()
            };
            run("bless --all");
            run("--reuse");
            let mut has_failed = false;
            for (change, readers) in &changes {
                project.shell(change);
                let (reusing, fresh) = (run("--reuse"), run("run"));
                for (number, input) in inputs.iter().enumerate() {
                    let what = format!("{engine} after {change} on {input}");
                    prop_assert_eq!(&reusing[number]["verdict"], &fresh[number]["verdict"], "{}", what);
                    let may_have_read = readers.iter().any(|name| input.contains(name));
                    // What a link leads to depends on the changes before.
                    let is_indirect = !readers.is_empty() && ["link", "alias"].iter().any(|name| input.contains(name));
                    prop_assert!(may_have_read || is_indirect || reusing[number]["reused"] == true, "{}", what);
                    has_failed |= fresh[number]["verdict"] == "WA";
                }
            }
            prop_assert!(has_failed, "the changes must show");
        }
    }
}
