//! What must hold on every system. It needs Python and g++ but no shell, so it runs on Windows and macOS too.

use std::fs;
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

const ECHO: &str = "print(input())";

/// It starts with the one case `cases/1`, whose input and answer are 7.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::Builder::new().prefix("시험 ").tempdir().unwrap());
        for (name, text) in [("cases/1.in", "7\n"), ("cases/1.out", "7\n")].iter().chain(files) {
            fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_caserun"));
        command.args(arguments).current_dir(self.0.path()).stdin(Stdio::null());
        command
            .env("XDG_CACHE_HOME", self.path(".cache"))
            .env("XDG_CONFIG_HOME", self.path(".config"));
        command.env_remove("CI").env_remove("GITHUB_ACTIONS").env_remove("GITHUB_STEP_SUMMARY");
        command
    }

    /// Returns all that it printed.
    #[track_caller]
    fn run(&self, arguments: &[&str], code: i32) -> String {
        let output = self.command(arguments).output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(code), "{text}");
        text
    }

    /// One field of every case in the last run.
    fn column(&self, field: &str) -> Vec<Value> {
        let summary: Value = serde_json::from_str(&self.read(".caserun/summary.json")).unwrap();
        summary["cases"].as_array().unwrap().iter().map(|case| case[field].clone()).collect()
    }
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "no `{words}` in:\n{text}");
}

fn lacks(engine: &str, text: &str) -> bool {
    let output = Folder::with(&[(engine, text)]).command(&["-e", engine]).output().unwrap();
    let is_absent = String::from_utf8_lossy(&output.stderr).contains("which was not found");
    assert!(!is_absent || std::env::var_os("CASERUN_NO_SKIPS").is_none(), "nothing runs {engine}");
    is_absent
}

fn lacks_python() -> bool {
    lacks("a.py", ECHO)
}

fn lacks_a_compiler() -> bool {
    lacks("a.cpp", "int main() {}")
}

/// A program that has a child. Each connects to the test, and their connections last as long as they do.
struct Family {
    folder: Folder,
    listener: TcpListener,
}

impl Family {
    fn that_then(ending: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let connect = format!(
            "import socket, time; own = socket.create_connection(('127.0.0.1', {port})); own.recv(2)"
        );
        let child = format!("{connect}; print(flush=True); time.sleep(600)");
        let program = format!(
            "{connect}\nimport subprocess, sys\n\
             subprocess.Popen([sys.executable, sys.path[0] + '/child.py'], stdout=subprocess.PIPE).stdout.readline()\n{ending}"
        );
        Self { folder: Folder::with(&[("a.py", &program), ("child.py", &child)]), listener }
    }

    /// Returns caserun, once both have connected.
    fn start(&self, flags: &[&str]) -> (Child, [TcpStream; 2]) {
        let mut caserun = self
            .folder
            .command(&[&["-e", "a.py"], flags].concat())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        self.listener.set_nonblocking(true).unwrap();
        let connect = |()| loop {
            let has_ended = caserun.try_wait().unwrap().is_some();
            if let Ok((connection, _)) = self.listener.accept() {
                connection.set_nonblocking(false).unwrap();
                connection.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
                (&connection).write_all(b"go").unwrap();
                return connection;
            }
            assert!(!has_ended, "the program never connected");
            std::thread::sleep(Duration::from_millis(5));
        };
        let connections = [(); 2].map(connect);
        (caserun, connections)
    }

    fn gets(&self, verdict: &str, flags: &[&str]) {
        let (mut caserun, connections) = self.start(flags);
        caserun.wait().unwrap();
        assert_eq!(self.folder.column("verdict"), [verdict]);
        connections.into_iter().for_each(assert_ends);
    }
}

fn assert_ends(mut connection: TcpStream) {
    let outcome = connection.read(&mut [0]).map_err(|error| error.kind());
    assert!(
        matches!(outcome, Ok(0) | Err(ErrorKind::ConnectionReset)),
        "a process is left: {outcome:?}"
    );
}

#[test]
#[cfg(feature = "sims")]
fn the_projects_own_cases_pass() {
    let cases = std::path::absolute(env!("CARGO_MANIFEST_DIR")).unwrap().join("cases");
    Folder::with(&[]).run(&["run", cases.to_str().unwrap(), "--strict"], 0);
}

#[test]
fn a_program_that_sleeps_for_ever_is_ended_with_its_child() {
    if !lacks_python() {
        Family::that_then("time.sleep(600)").gets("TLE", &["-t", "5"]);
    }
}

#[test]
fn a_program_that_floods_its_output_is_ended_with_its_child() {
    if !lacks_python() {
        Family::that_then("while True: print('x' * 9999)").gets("OLE", &["--output-limit", "1MiB"]);
    }
}

#[test]
fn a_program_that_takes_too_much_memory_is_ended_while_it_runs() {
    if !lacks_python() {
        Family::that_then("held = b'x' * (400 << 20); time.sleep(600)").gets("MLE", &["-m", "200"]);
    }
}

#[test]
fn a_child_that_is_left_behind_is_ended() {
    if !lacks_python() {
        Family::that_then(ECHO).gets("AC", &[]);
    }
}

#[test]
fn nothing_survives_the_death_of_caserun() {
    if !lacks_python() {
        let family = Family::that_then("time.sleep(600)");
        let (mut caserun, connections) = family.start(&["-t", "500"]);
        caserun.kill().and_then(|()| caserun.wait()).unwrap();
        connections.into_iter().for_each(assert_ends);
    }
}

#[test]
fn a_crash_is_named_and_the_stack_has_its_limit() {
    if lacks_a_compiler() {
        return;
    }
    let deep = "#include <cstdio>\n\
        int down(int n) { volatile char room[1000]; room[0] = 0; return n ? down(n - 1) + room[0] : 7; }\n\
        int main() { printf(\"%d\\n\", down(30000)); }";
    let folder = Folder::with(&[
        ("deep.cpp", deep),
        ("null.cpp", "int main() { return *(volatile int *)8; }"),
    ]);
    folder.run(&["-e", "deep.cpp"], 0);
    folder.run(&["-e", "deep.cpp", "--stack-limit", "2MiB"], 1);
    if cfg!(windows) {
        // In a real overflow, Wine's own handler may run out of stack, and it then loses the code.
        let raise =
            "#include <windows.h>\nint main() { RaiseException(STATUS_STACK_OVERFLOW, 0, 0, 0); }";
        assert_says(
            &Folder::with(&[("a.cpp", raise)]).run(&["-e", "a.cpp"], 1),
            "a stack overflow",
        );
    }
    let name = if cfg!(windows) { "an access violation" } else { "SIGSEGV" };
    assert_says(&folder.run(&["-e", "null.cpp"], 1), name);
}

#[test]
fn crlf_fails_no_case_unless_it_was_asked_to() {
    if lacks_python() {
        return;
    }
    let program = "import sys; sys.stdout.buffer.write(b'7\\r\\n')";
    let folder =
        Folder::with(&[("a.py", program), ("cases/2.in", "7\r\n"), ("cases/2.out", "7\r\n")]);
    folder.run(&["-e", "a.py"], 0);
    folder.run(&["-e", "a.py", "--compare", "exact"], 1);
    assert_eq!(folder.column("verdict"), ["WA", "AC"]);
    // Golden files are compared exactly with nobody asking.
    let golden = ["-e", "a.py", "--input", "*.in", "--expected", "*.out"];
    folder.run(&golden, if cfg!(windows) { 0 } else { 1 });
}

#[test]
fn a_checker_can_open_its_files_in_a_long_korean_path_and_ids_have_slashes() {
    if lacks_python() || lacks_a_compiler() {
        return;
    }
    let checker = "#include <fstream>\n\
        int number(char *path) { int n = 0; std::ifstream(path) >> n; return n; }\n\
        int main(int, char **v) { return number(v[1]) == 5 && number(v[2]) == 5 && number(v[3]) == 5 ? 0 : 1; }";
    let input = format!("deep/{}/한.in", vec!["d".repeat(60); 5].join("/"));
    let folder = Folder::with(&[(&input, "5\n"), ("풀이.py", ECHO), ("검사.cpp", checker)]);
    folder.run(&["bless", "deep", "-e", "풀이.py"], 0);
    assert_eq!(folder.read(&input.replace(".in", ".out")), "5\n");
    folder.run(&["deep", "-e", "풀이.py", "--checker", "검사.cpp"], 0);
    assert_eq!(folder.column("id"), [input]);
}

#[test]
fn a_program_talks_to_its_interactor() {
    if lacks_python() {
        return;
    }
    let interactor = "import sys\nfor n in range(50):\n    print(n, flush=True)\n    if int(input()) != 2 * n: sys.exit(1)";
    let program =
        |factor| format!("for _ in range(50): print({factor} * int(input()), flush=True)");
    let folder =
        Folder::with(&[("i.py", interactor), ("a.py", &program(2)), ("b.py", &program(3))]);
    folder.run(&["-e", "a.py", "-e", "b.py", "--interactor", "i.py"], 1);
    assert_eq!(folder.column("verdict"), ["AC", "WA"]);
}

#[test]
#[cfg(feature = "bench")]
fn bisect_and_bench_run_earlier_commits() {
    if lacks_python() {
        return;
    }
    let folder = Folder::with(&[]);
    let git = |words: &[&str]| {
        let mut git = Command::new("git");
        git.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "commit.gpgsign=false",
        ]);
        git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE");
        assert!(git.args(words).current_dir(folder.path("")).output().unwrap().status.success());
    };
    git(&["init"]);
    for (subject, answer) in [("First", 7), ("Second", 7), ("Guilty", 8), ("Last", 8)] {
        fs::write(folder.path("a.py"), format!("print({answer}) # {subject}")).unwrap();
        git(&["add", "a.py"]);
        git(&["commit", "-m", subject]);
    }
    let found = folder.run(&["bisect", "-e", "a.py", "--good", "HEAD~3"], 0);
    assert!(
        found.lines().any(|line| line.starts_with("first bad commit") && line.contains("Guilty")),
        "{found}"
    );
    fs::write(folder.path("a.py"), format!("import time; time.sleep(1); {ECHO}")).unwrap();
    folder.run(&["bench", "-e", "a.py", "--base", "git:HEAD~3", "--measure", "wall"], 3);
}

#[test]
fn watch_runs_again_after_an_edit() {
    if lacks_python() {
        return;
    }
    let folder = Folder::with(&[("a.py", "print(8)")]);
    let mut command = folder.command(&["-e", "a.py", "--watch"]);
    let mut caserun = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(caserun.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut rounds =
        lines.filter(|line| line.contains("watching")).map(|_| folder.column("verdict"));
    let before = rounds.next();
    fs::write(folder.path("a.py"), ECHO).unwrap();
    let after = rounds.next();
    caserun.kill().and_then(|()| caserun.wait()).unwrap();
    assert_eq!([before.unwrap(), after.unwrap()], [["WA"], ["AC"]]);
}

#[test]
fn a_figure_is_never_0() {
    if !lacks_python() {
        let folder = Folder::with(&[("a.py", ECHO)]);
        folder.run(&["-e", "a.py"], 0);
        for field in ["cpu_ns", "wall_ns", "peak_memory_bytes"] {
            assert_ne!(folder.column(field), [0]);
        }
    }
}

#[test]
#[cfg(windows)]
fn backslashes_drives_and_wildcards_name_files() {
    let folder = Folder::with(&[("src/a.py", ECHO), ("cases/2.in", "1\n"), ("cases/2.out", "1\n")]);
    folder.run(&[r"cases\*.in", "-e", r"python3 .\src\a.py"], 0);
    assert_eq!(folder.column("id"), ["cases/1.in", "cases/2.in"]);
    folder.run(&[folder.path(r"cases\2.in").to_str().unwrap(), "-e", r"src\a.py"], 0);
    assert_eq!(folder.column("id"), ["cases/2.in"]);
    folder.run(&["cases/1.in", "-e", r"src\*.py"], 0);
    assert_eq!(folder.column("engine"), ["src/a.py"]);
    assert_says(&folder.run(&[r"none\*.in", "-e", r"src\a.py"], 2), "nothing matches");
}

#[test]
#[cfg(windows)]
fn a_name_stays_text_in_powershell() {
    let folder = Folder::with(&[
        ("a.py", ECHO),
        ("cases/it's $(x).in", "1\n"),
        ("cases/it's $(x).out", "2\n"),
    ]);
    assert_says(&folder.run(&["-e", "a.py"], 1), "rerun: caserun 'cases/it''s $(x).in' -e a.py");
}

#[test]
#[cfg(not(target_os = "linux"))]
fn what_only_linux_can_do_takes_the_safe_side() {
    let folder = Folder::with(&[
        ("a.py", "import sys; print(open(sys.path[0] + '/answer').read())"),
        ("answer", "7"),
    ]);
    assert_says(&folder.run(&["-e", "a.py", "--sandbox"], 2), "needs Linux");
    folder.run(&["-e", "a.py", "--reuse"], 0);
    fs::write(folder.path("answer"), "8").unwrap();
    folder.run(&["-e", "a.py", "--reuse"], 1);
}
