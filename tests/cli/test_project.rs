//! A temporary project, and what a command did in it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use tempfile::TempDir;

pub const CASERUN: &str = env!("CARGO_BIN_EXE_caserun");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A disks case whose answer is 11: the nines go, and 1 and 10 remain.
pub const DISKS: &str = "2 2 1\n1 10\n9 9\n2 0 1\n";

pub struct TestProject(TempDir);

impl TestProject {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("시험 ").tempdir().unwrap())
    }

    /// With the one case `cases/1`.
    pub fn with_case(input: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) -> Self {
        let project = Self::new();
        project.case("cases/1", input, answer);
        project
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn case(&self, stem: &str, input: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) -> &Self {
        self.write(format!("{stem}.in"), input).write(format!("{stem}.out"), answer)
    }

    /// Made by `cp`, since a file that this process has open for writing cannot be run by a sibling thread's child.
    pub fn script(&self, name: &str, body: &str) -> &Self {
        self.write(".script", format!("#!/bin/sh\n{body}\n"));
        self.shell(&format!("rm -f '{name}'; cp .script '{name}' && chmod +x '{name}'")).exits(0);
        self
    }

    /// Builds one of `tests/programs` under its name, with these compiler flags.
    pub fn program(&self, name: &str, flags: &str) -> &Self {
        self.shell(&format!("cc -O1 -pthread {flags} -o {name} '{ROOT}/tests/programs/{name}.c'"))
            .exits(0);
        self
    }

    /// Builds a few lines of C, with the usual headers, under this name.
    pub fn compiled(&self, name: &str, code: &str) -> &Self {
        let headers =
            ["pthread", "signal", "stdio", "stdlib", "string", "sys/wait", "time", "unistd"];
        let includes = headers.map(|header| format!("#include <{header}.h>\n")).concat();
        self.write(".code.c", includes + code)
            .shell(&format!("cc -O1 -pthread -o {name} .code.c"))
            .exits(0);
        self
    }

    pub fn chmod(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(
            &fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}")),
        )
        .into()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn summary(&self) -> Value {
        self.json(".caserun/summary.json")
    }

    /// One field of every case in the last run.
    pub fn column(&self, field: &str) -> Vec<String> {
        self.summary()["cases"]
            .as_array()
            .unwrap()
            .iter()
            .map(|case| case[field].as_str().unwrap_or_default().into())
            .collect()
    }

    /// A shell in the sandbox, with caserun on its path and nothing of this run's CI.
    pub fn command(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        let folder = wine_folder().unwrap_or_else(|| Path::new(CASERUN).parent().unwrap().into());
        let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
        command
            .args(["-c", script])
            .current_dir(self.0.path())
            .env("PATH", path)
            .env("XDG_CACHE_HOME", self.path(".cache"))
            .env("XDG_CONFIG_HOME", self.path(".config"))
            .stdin(Stdio::null());
        for name in [
            "CI", "GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "GITHUB_WORKSPACE", "NO_COLOR",
            "CLICOLOR_FORCE", "GIT_DIR", "GIT_INDEX_FILE",
        ] {
            command.env_remove(name);
        }
        command
    }

    pub fn shell(&self, script: &str) -> Ran {
        let ran = Ran::from(self.command(script).output().unwrap());
        let has_notices =
            ["warning:", "fault:", "error:"].iter().any(|label| ran.text().contains(label));
        let summary =
            has_notices.then(|| fs::read(self.path(".caserun/summary.json")).ok()).flatten();
        Ran { summary: summary.unwrap_or_default(), ..ran }
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.shell(&format!("exec caserun {arguments}"))
    }

    #[track_caller]
    pub fn verdicts(&self, arguments: &str) -> Vec<String> {
        let _ = fs::remove_file(self.path(".caserun/summary.json"));
        let ran = self.run(arguments);
        assert!(self.path(".caserun/summary.json").exists(), "{}", ran.text());
        self.column("verdict")
    }

    /// Pastes the first rerun command into bash, and returns its verdicts.
    pub fn rerun(&self, ran: Ran) -> Vec<String> {
        let command = ran.stdout.lines().find_map(|line| line.trim().strip_prefix("rerun:"));
        self.write(".rerun", command.unwrap()).shell("rm -f .caserun/summary.json; bash .rerun");
        self.column("verdict")
    }

    /// Runs as somebody whom permissions bind, which root is not.
    pub fn unprivileged(&self, arguments: &str) -> Ran {
        let drop_rights =
            "$([ $(id -u) = 0 ] && echo setpriv --bounding-set=-dac_override,-dac_read_search)";
        self.shell(&format!("{drop_rights} caserun {arguments}"))
    }

    /// Starts caserun with all its output going to the file `log`.
    pub fn start(&self, arguments: &str) -> Running {
        self.write("log", "");
        Running(self.command(&format!("exec caserun {arguments} >log 2>&1")).spawn().unwrap())
    }

    /// Compares all that `script` prints with `tests/screens/NAME.txt`.
    #[track_caller]
    pub fn assert_screen(&self, name: &str, script: &str) {
        let ran = self.shell(script);
        let code = ran.code.unwrap();
        let mut screen = format!(
            "$ {script}\nexit {code}\n--- stdout\n{}--- stderr\n{}",
            ran.stdout, ran.stderr
        );
        // A stored summary has the same figures every time, and a live run does not.
        if !script.contains("caserun report") {
            for (figure, stand_in) in [
                (r" \(wall [^)]*\)", ""),
                (r" +[0-9.]+ (ns|µs|ms|s)\b", " [TIME]"),
                (r" +[0-9.]+ [KM]iB\b", " [SIZE]"),
                (r"· slowest \S+", "· slowest [CASE]"),
            ] {
                screen = regex::Regex::new(figure).unwrap().replace_all(&screen, stand_in).into();
            }
        }
        let path = Path::new(ROOT).join(format!("tests/screens/{name}.txt"));
        let mut snapshot = snapbox::Data::read_from(&path, None);
        if wine_folder().is_some() {
            let without_memory = |text: &str| text.replace("[TIME] [SIZE]", "[TIME]");
            screen = without_memory(&screen);
            snapshot = snapbox::Data::text(without_memory(&fs::read_to_string(path).unwrap()));
        }
        snapbox::Assert::new().action_env("SNAPSHOTS").eq(screen, snapshot.raw());
    }

    pub fn commit(&self) {
        self.shell("git init -q . && git add -A && git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm test").exits(0);
    }
}

/// `.ci/wine-tests` names a folder whose `caserun` starts the Windows one. Wine seldom gives a figure for memory.
pub fn wine_folder() -> Option<PathBuf> {
    std::env::var_os("CASERUN_WINE_FOLDER").map(PathBuf::from)
}

pub struct Running(pub Child);

impl Running {
    pub fn wait(mut self) -> Option<i32> {
        self.0.wait().unwrap().code()
    }

    pub fn signal(mut self, name: &str) -> Option<i32> {
        Command::new("sh")
            .args(["-c", &format!("kill -s {name} {}", self.0.id())])
            .status()
            .unwrap();
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// Read only if the command showed a notice.
    summary: Vec<u8>,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
            summary: Vec::new(),
        }
    }
}

impl Ran {
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.text());
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.text().contains(words), "no `{words}` in:\n{}", self.text());
        self
    }

    /// It showed a notice of this kind that names `subject`, in whatever words.
    #[track_caller]
    pub fn tells(self, kind: &str, subject: &str) -> Self {
        let is_it =
            |(its_kind, text): &(String, String)| its_kind == kind && text.contains(subject);
        assert!(
            self.notices().iter().any(is_it),
            "no {kind} about `{subject}` in:\n{}",
            self.text()
        );
        self
    }

    /// The kind and the text of each notice that is both in the summary and on the screen.
    fn notices(&self) -> Vec<(String, String)> {
        let summary: Value = serde_json::from_slice(&self.summary).unwrap_or_default();
        let packages = summary["packages"].as_array().into_iter().flatten();
        let notices =
            packages.chain([&summary]).flat_map(|part| part["notices"].as_array()).flatten();
        let describe = |notice: &Value| {
            let message = notice["message"].as_str()?;
            let line = self.text().lines().find(|line| line.ends_with(message))?.to_owned();
            Some((notice["kind"].as_str()?.to_owned(), line))
        };
        notices.filter_map(describe).collect()
    }

    #[track_caller]
    pub fn omits(self, words: &str) -> Self {
        assert!(!self.text().contains(words), "`{words}` in:\n{}", self.text());
        self
    }
}

#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Says that the test is skipped if `tool` is absent. With `CASERUN_NO_SKIPS` set, that is a failure.
pub fn lacks(tool: &str) -> bool {
    let is_absent = !Command::new("sh")
        .args(["-c", &format!("command -v {tool}")])
        .output()
        .unwrap()
        .status
        .success();
    if is_absent {
        assert!(std::env::var_os("CASERUN_NO_SKIPS").is_none(), "{tool} is not installed");
        skip(&format!("{tool} is not installed"));
    }
    is_absent
}

/// Writes past the test harness's capture, so that a skip is seen.
pub fn skip(reason: &str) {
    use std::io::Write;
    let line = format!("skipped {}: {reason}\n", std::thread::current().name().unwrap());
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

/// The same examples every time, unless `PROPTEST_CASES` asks for more.
pub fn seeded(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |count| count.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Says that the test is skipped if the kernel is too old to confine a program, once it has seen
/// that caserun then refuses to try.
pub fn lacks_landlock() -> bool {
    let ran = TestProject::with_case("", "").run("-e cat --sandbox");
    let is_absent = ran.stderr.contains("the sandbox does not work here: it needs Linux");
    if is_absent {
        ran.exits(2);
        skip("this kernel has no Landlock, or one that is too old");
    }
    is_absent
}
