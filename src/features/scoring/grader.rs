//! Asking a package's own program for the grade of a group.

use std::ffi::OsString;
use std::sync::Arc;

use super::grades::Grade;
use crate::config::Limits;
use crate::model::Verdict;
use crate::model::Verdict::*;
use crate::program::{Call, Document, Executor, Program};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::text::{Printable, tail_lines};

const REPLY_BYTES: u64 = 200;

/// It reads a line of `VERDICT score` for each part of a group, and prints one such line.
#[derive(Clone)]
pub struct Grader {
    pub program: Arc<Program>,
}

impl Grader {
    /// The grade, or why the grader gave none.
    pub fn grade(
        &self,
        parts: &[Grade],
        arguments: &[String],
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Result<Grade, String>> {
        if let Some(ruling) = self.program.why_it_cannot_run() {
            return Ok(Err(format!("the grader cannot start: {}", ruling.message)));
        }
        let line = |part: &Grade| format!("{} {}\n", code_of(part.verdict), part.points);
        let input = Document::from(String::from_iter(parts.iter().map(line)).into_bytes());
        let arguments = arguments.iter().map(OsString::from).collect();
        let call = Call::helper(&self.program, &input, arguments, &Limits::default());
        let execution = executor.call(&call, cancel)?;
        let reply = execution.output.read(0..REPLY_BYTES).unwrap_or_default();
        let reply = String::from_utf8_lossy(&reply);
        let fault = match (execution.failure, grade_in(&reply)) {
            (None, Some(grade)) if execution.output.len() <= REPLY_BYTES => return Ok(Ok(grade)),
            (None, _) => {
                format!("printed `{}`, and not a verdict and a score", Printable::of(reply.trim()))
            }
            (Some(failure), _) => format!("failed: {}", failure.message),
        };
        let last_words = tail_lines(&execution.record.stderr.end, 1);
        let said = String::from_iter(last_words.iter().map(|line| format!(" / {}", line.trim())));
        Ok(Err(format!("the grader {} {fault}{said}", self.program.name)))
    }
}

/// A grader knows only four verdicts.
fn code_of(verdict: Verdict) -> &'static str {
    match verdict {
        Accepted => "AC",
        TimeLimit => "TLE",
        WrongAnswer | OutputLimit => "WA",
        _ => "RTE",
    }
}

fn grade_in(reply: &str) -> Option<Grade> {
    let [code, points] = Vec::from_iter(reply.split_whitespace())[..] else { return None };
    let verdicts = [Accepted, WrongAnswer, TimeLimit, RuntimeError];
    let verdict = verdicts.into_iter().find(|&verdict| code_of(verdict) == code)?;
    let points = points.parse().ok().filter(|points: &f64| points.is_finite())?;
    Some(Grade::of_group(verdict, points))
}
