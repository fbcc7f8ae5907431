//! `caserun listen`, with the tests in the browser extension's place.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use crate::test_project::*;

const FROM_THE_EXTENSION: &str = "Host: localhost\r\nOrigin: chrome-extension://abc\r\n";

struct Listening {
    port: u16,
    running: Running,
}

impl Listening {
    fn start(folder: &TestProject, flags: &str) -> Self {
        loop {
            let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            let running = folder.start(&format!("listen --port {port} {flags}"));
            wait_until(|| folder.read("log").contains("on port"));
            // Another test may have taken the port meanwhile.
            if folder.read("log").contains("listening on port") {
                return Self { port, running };
            }
        }
    }

    /// Returns the status.
    fn request(&self, headers: &str, length: usize, body: &str) -> String {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        let request = format!("POST / HTTP/1.1\r\n{headers}Content-Length: {length}\r\n\r\n{body}");
        stream.write_all(request.as_bytes()).unwrap();
        let status_line = BufReader::new(stream).lines().next().unwrap().unwrap();
        status_line.split(' ').nth(1).unwrap().into()
    }

    /// Sends a plain problem, with these fields in place of its own.
    fn send(&self, fields: Value) {
        let mut problem = json!({
            "name": "A. Echo", "url": format!("https://example.com/{}", fields["name"]), "group": "Round",
            "memoryLimit": 256, "timeLimit": 1500, "testType": "single",
            "tests": [{ "input": "1\n", "output": "1\n" }, { "input": "2\n", "output": "2\n" }],
            "input": { "type": "stdin" }, "output": { "type": "stdout" }, "batch": { "id": "x", "size": 1 },
        });
        problem.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let body = problem.to_string();
        assert_eq!(self.request(FROM_THE_EXTENSION, body.len(), &body), "200");
    }
}

#[test]
fn a_contest_becomes_folders_whose_limits_a_run_applies() {
    let folder = TestProject::new();
    folder.write("start.sh", "cat").write("c.sh", "mine");
    let listening = Listening::start(&folder, "--once --template start.sh");
    for (name, millis) in [
        ("A. Echo", 1500),
        ("B2 - Echo", 250),
        ("Third", 2000),
        ("D: 메아리", 1000),
        ("A + B", 1000),
    ] {
        listening
            .send(json!({ "name": name, "timeLimit": millis, "batch": { "id": "x", "size": 5 } }));
    }
    assert_eq!(listening.running.wait(), Some(0));
    folder.assert_screen("listen", "tail -n +2 log; cat b2/caserun-problem.toml; caserun b2.sh");
    assert_eq!(folder.summary()["cases"][0]["time_limit_ns"], 250_000_000);
    assert_eq!([folder.read("e.sh"), folder.read("c.sh")], ["cat", "mine"]);
    folder.run("a.sh --tolerance 0.1 --strict").exits(0).says("2 passed");
    folder.write("caserun.toml", "time-limit = 9").run("a.sh").tells("override", "");
}

#[test]
fn a_problem_that_is_sent_again_keeps_its_folder() {
    let folder = TestProject::new();
    let listening = Listening::start(&folder, "");
    listening.send(json!({ "name": "Echo", "tests": [], "batch": { "id": "y", "size": 2 } }));
    listening.send(json!({ "name": "Echo" }));
    listening.send(json!({ "name": "Test" }));
    wait_until(|| folder.read("log").contains("test-problem/"));
    assert!(folder.read("log").contains("a: it differs from what was sent now"));
    assert!(!folder.path("echo").exists());
}

#[test]
fn named_files_are_given_to_the_program() {
    let folder = TestProject::new();
    let listening = Listening::start(&folder, "");
    let file = |name| json!({ "type": "file", "fileName": name });
    listening.send(json!({ "name": "A. Both", "input": file("x.in"), "output": file("x.out") }));
    listening.send(json!({ "name": "B. Reads", "input": file("x.in") }));
    listening.send(json!({ "name": "C. Writes", "output": file("x.out") }));
    for (source, code) in [("a.sh", "cp x.in x.out"), ("b.sh", "cat x.in"), ("c.sh", "cat >x.out")]
    {
        folder.write(source, code).run(&format!("{source} --strict")).exits(0);
    }
}

#[test]
fn what_a_run_cannot_obey_is_a_warning() {
    let folder = TestProject::new();
    let listening = Listening::start(&folder, "");
    listening.send(
        json!({ "name": "A. Talk", "interactive": true, "timeLimit": -1, "memoryLimit": 1e300 }),
    );
    listening.send(json!({ "name": "B. Any", "input": { "type": "regex", "pattern": ".*" } }));
    listening.send(json!({ "name": "C. Up", "input": { "type": "file", "fileName": "../x" } }));
    wait_until(|| folder.read("log").contains("c: "));
    for words in
        ["no time limit", "no memory limit", "b: it does not say what", "c: `../x,-` is not"]
    {
        assert!(folder.read("log").contains(words), "{}", folder.read("log"));
    }
    folder.write("a.sh", "cat").run("a.sh --strict").exits(1).tells("nothing-compared", "");
}

#[test]
fn a_name_stays_text_and_no_file_is_replaced() {
    let folder = TestProject::new();
    let listening = Listening::start(&folder, "");
    listening.send(json!({ "name": "../\"x\"\nchecker = 'rm'\u{1b}[2J" }));
    listening.send(json!({ "name": "Tests" }));
    listening.send(json!({ "name": "A. One" }));
    folder.write("a/1.out", "edited");
    listening.send(json!({ "name": "A. One" }));
    listening.send(json!({ "name": "A. Of another contest" }));
    wait_until(|| folder.read("log").contains("`a` is taken"));
    assert_eq!(listening.running.signal("INT"), Some(130));
    assert_eq!(folder.shell("ls").stdout, "a\na-2\nlog\ntests-problem\nx-checker-rm-2j\n");
    assert_eq!(folder.read("a/1.out"), "edited");
    assert!(folder.read("log").contains("here already") && !folder.read("log").contains('\u{1b}'));
    folder.run("x-checker-rm-2j -e cat").exits(0).omits("\u{1b}");
}

#[test]
fn a_web_page_a_huge_request_and_nonsense_are_refused() {
    let folder = TestProject::new();
    let listening = Listening::start(&folder, "--once");
    let body = r#"{"name": "A. Echo", "tests": []}"#;
    for (headers, length, body, status) in [
        ("Host: localhost\r\nOrigin: https://example.com\r\n", body.len(), body, "403"),
        ("Host: localhost\r\nOrigin: null\r\n", body.len(), body, "403"),
        ("Host: example.com\r\n", body.len(), body, "403"),
        (FROM_THE_EXTENSION, 33 << 20, "", "413"),
        (FROM_THE_EXTENSION, 2, "{}", "400"),
    ] {
        assert_eq!(listening.request(headers, length, body), status);
    }
    assert!(!folder.path("a").exists());
    folder.run(&format!("listen --port {}", listening.port)).exits(2).says("cannot listen on port");
    assert_eq!(listening.request("Host: 127.0.0.1\r\n", body.len(), body), "200");
    folder.write("a.sh", "").run("a.sh").exits(4).says("`caserun add`");
}

#[test]
fn a_problem_of_baekjoon_is_named_by_its_number() {
    let folder = TestProject::new();
    let listening = Listening::start(&folder, "--once");
    listening.send(json!({ "url": "https://www.acmicpc.net/problem/99999" }));
    assert_eq!(listening.running.wait(), Some(0));
    assert_eq!(folder.write("99999.sh", "cat").verdicts("99999.sh"), ["AC", "AC"]);
}
