//! Reading a checker's or an interactor's verdict, under the testlib and ICPC protocols.

use std::path::Path;

use crate::config::Protocol;
use crate::model::{Marks, Role, Ruling, Verdict};
use crate::os::{Ending, RunRecord};
use crate::support::text::{Content, tail_lines};

const MESSAGE_LINES: usize = 4;
const MESSAGE_BYTES: u64 = 4096;
pub const JUDGE_MESSAGE: &str = "judgemessage.txt";
const TEAM_MESSAGE: &str = "teammessage.txt";
/// Where an ICPC validator explains itself.
const FEEDBACK_FILES: [&str; 3] = [JUDGE_MESSAGE, TEAM_MESSAGE, "judgeerror.txt"];

const ICPC_ACCEPTED: i32 = 42;
const ICPC_REJECTED: i32 = 43;
/// Wrong answer, presentation error, extra output, and unexpected end of file.
const TESTLIB_REJECTIONS: [i32; 4] = [1, 2, 4, 8];
const TESTLIB_POINTS: i32 = 7;

/// What a checker or an interactor said of one output.
pub struct CheckerReply {
    pub role: Role,
    pub decision: Decision,
    pub message: String,
    /// What the objective's pattern found in all that it printed.
    pub value: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum Decision {
    Accepted,
    Rejected,
    /// Whether that is full marks, the checker does not say.
    Points(f64),
    /// A share of the marks, below 1.
    Partial(f64),
    /// It accepted the output by the rules of a package, with these marks.
    Marked(Marks),
    /// It gave no verdict, for this reason.
    Broken(String),
}

/// The exit code with which a judge accepts.
pub fn acceptance(protocol: Protocol) -> i32 {
    match protocol {
        Protocol::Testlib | Protocol::Scorer => 0,
        Protocol::Icpc => ICPC_ACCEPTED,
    }
}

impl Decision {
    pub fn of(protocol: Protocol, record: &RunRecord) -> Self {
        let Ending::Exited(code) = record.ending else {
            return Self::Broken(record.ending.to_string());
        };
        match (protocol, code) {
            (Protocol::Testlib, _) => {
                Self::of_testlib(code, &String::from_utf8_lossy(&record.stderr.end))
            }
            (Protocol::Icpc, ICPC_ACCEPTED) | (Protocol::Scorer, 0) => Self::Accepted,
            (Protocol::Icpc, ICPC_REJECTED) | (Protocol::Scorer, _) => Self::Rejected,
            (Protocol::Icpc, _) => Self::Broken(format!(
                "exited with code {code}, which --protocol icpc does not allow for a verdict"
            )),
        }
    }

    fn of_testlib(code: i32, stderr: &str) -> Self {
        let after = |start: &str| stderr.lines().rev().find_map(|line| line.strip_prefix(start));
        // `_pc(n)` exits with n, so that only its message tells it from any other verdict.
        if let Some(rest) = after("partially correct") {
            let stated =
                rest.trim_start().strip_prefix('(').and_then(|rest| rest.split(')').next());
            let percent = stated.and_then(number).unwrap_or(code.into());
            return if percent < 100.0 {
                Self::Partial(percent / 100.0)
            } else {
                Self::Points(percent)
            };
        }
        let points = after("points ").and_then(|rest| rest.split_whitespace().next());
        match code {
            0 => Self::Accepted,
            TESTLIB_POINTS => points.and_then(number).map_or(Self::Rejected, Self::Points),
            _ if TESTLIB_REJECTIONS.contains(&code) => Self::Rejected,
            ICPC_ACCEPTED | ICPC_REJECTED => Self::Broken(format!(
                "exited with code {code}, as an ICPC validator does; if it is one, add --protocol icpc"
            )),
            _ => Self::Broken(format!(
                "exited with code {code}, which --protocol testlib does not allow for a verdict"
            )),
        }
    }
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0)
}

impl CheckerReply {
    /// `full_marks` is what the points are out of, if that is known.
    pub fn ruling(self, full_marks: Option<f64>) -> Ruling {
        let part = |share| Marks { share: Some(share), ..Marks::NONE };
        let (verdict, marks, account) = match (self.decision, full_marks) {
            (Decision::Marked(marks @ Marks { share: Some(..1.0), .. }), _) => {
                let account = match marks.points {
                    Some(points) => format!("accepted it with only {points} points"),
                    None => "accepted it with part of the marks".into(),
                };
                (Verdict::WrongAnswer, marks, account)
            }
            (Decision::Marked(marks), _) => {
                return Ruling { marks, ..Verdict::Accepted.because(self.message) };
            }
            (Decision::Accepted, _) => return Verdict::Accepted.because(self.message),
            (Decision::Points(points), Some(full)) if points >= full => {
                return Verdict::Accepted.because(self.message);
            }
            (Decision::Points(points), Some(full)) => (
                Verdict::WrongAnswer,
                part(points / full),
                format!("gave {points} of {full} points"),
            ),
            (Decision::Points(points), None) => (
                Verdict::WrongAnswer,
                Marks::NONE,
                format!("gave {points} points, and full marks are unknown"),
            ),
            (Decision::Partial(share), _) => {
                (Verdict::WrongAnswer, part(share), "gave part of the marks".into())
            }
            (Decision::Rejected, _) => {
                (Verdict::WrongAnswer, Marks::NONE, "rejected the output".into())
            }
            (Decision::Broken(why), _) => (Verdict::JudgeError, Marks::NONE, why),
        };
        let colon = if self.message.is_empty() { "" } else { ": " };
        let message = format!("the {} {account}{colon}{}", self.role, self.message);
        Ruling { verdict, marks, message }
    }
}

/// Empty if the validator wrote none.
pub fn team_message(feedback: &Path) -> String {
    let file = Content::open(&feedback.join(TEAM_MESSAGE)).unwrap_or_default();
    let lines = tail_lines(&file.read(0..MESSAGE_BYTES).unwrap_or_default(), MESSAGE_LINES);
    Vec::from_iter(lines.iter().map(|line| line.trim())).join(" / ")
}

/// A judge's words: those in its feedback files, or else on stderr, or else on stdout.
pub fn message(record: &RunRecord, stdout: &Content, feedback: &Path) -> String {
    let start =
        |content: &Content| content.read(0..MESSAGE_BYTES).map(Vec::from).unwrap_or_default();
    let filed = FEEDBACK_FILES.iter().filter_map(|name| Content::open(&feedback.join(name)).ok());
    let mut lines: Vec<_> =
        filed.flat_map(|file| tail_lines(&start(&file), MESSAGE_LINES)).collect();
    for stream in [&record.stderr.end, &start(stdout)] {
        if lines.is_empty() {
            lines = tail_lines(stream, MESSAGE_LINES);
        }
    }
    let mut lines: Vec<&str> = lines.iter().map(|line| line.trim()).collect();
    lines.dedup();
    lines.join(" / ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn testlibs_message_tells_points_and_partial_marks_from_other_verdicts() {
        let table = [
            (0, "ok 3 numbers", Decision::Accepted),
            (0, "debug\npartially correct (0) none", Decision::Partial(0.0)),
            (1, "partially correct (1) one", Decision::Partial(0.01)),
            (90, "partially correct (40) offset by the TESTSYS base", Decision::Partial(0.4)),
            (7, "points 2.5 nearly", Decision::Points(2.5)),
            (7, "points nan", Decision::Rejected),
            (8, "unexpected eof", Decision::Rejected),
        ];
        for (code, stderr, decision) in table {
            assert_eq!(Decision::of_testlib(code, stderr), decision, "{stderr}");
        }
    }

    #[test]
    fn points_are_a_share_of_full_marks() {
        let ruling = |points, full| {
            let reply = CheckerReply {
                value: None,
                role: Role::Checker,
                decision: Decision::Points(points),
                message: String::new(),
            };
            let ruling = reply.ruling(full);
            (ruling.verdict, ruling.marks.share.unwrap())
        };
        assert_eq!(ruling(10.0, Some(10.0)), (Verdict::Accepted, 1.0));
        assert_eq!(ruling(4.0, Some(10.0)), (Verdict::WrongAnswer, 0.4));
        assert_eq!(ruling(4.0, None), (Verdict::WrongAnswer, 0.0));
    }
}
