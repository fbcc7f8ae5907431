//! Judging a case that lives on disk, where files can be missing, odd, or change underfoot.

use std::io;
use std::path::Path;

use super::{Outcome, Plan};
use crate::cancel::Cancel;
use crate::case::{Case, Expected};
use crate::config::{Input, Rules};
use crate::engine::{Body, Caller, Document};
use crate::error::{Context, Result, cause};
use crate::files::Stamp;
use crate::text::{Content, encoding};
use crate::verdict::{Ruling, Verdict};

/// A case's outcome, with what reading its input showed.
pub struct StoredCase {
    pub outcome: Outcome,
    pub input_bytes: Option<u64>,
    pub was_normalised: bool,
}

impl Plan {
    pub fn judge_case(
        &self,
        caller: &mut Caller,
        case: &Case,
        cancel: &Cancel,
    ) -> Result<StoredCase> {
        // Only a program can touch files, and only a program needs its input tidied.
        let is_program = !matches!(self.engine.body, Body::Builtin(_));
        let tidying =
            if is_program || self.rules.has_own_judge() { self.rules.input() } else { Input::Raw };
        let input = match open(&case.input, tidying) {
            Ok(input) => input,
            Err(error) => {
                let outcome = unreadable(Verdict::Invalid, &case.input, error)?.into();
                return Ok(StoredCase { outcome, input_bytes: None, was_normalised: false });
            }
        };
        let stamp = || is_program.then(|| Stamp::of(case.expected.path()));
        let before = stamp();
        let mut outcome = match self.open_expected(&case.expected)? {
            Ok(expected) => {
                let outcome = self.judge(caller, &input, &expected, cancel);
                if case.expected.is_found() && stamp() != before {
                    let path = case.expected.path().display();
                    Verdict::JudgeError.because(format!("{path} changed while the case ran; if the program writes it, use --io-files")).into()
                } else {
                    outcome?
                }
            }
            Err(ruling) => ruling.into(),
        };
        if outcome.ruling.verdict == Verdict::Invalid {
            outcome.usage = None;
        }
        Ok(StoredCase {
            outcome,
            input_bytes: Some(input.content.len()),
            was_normalised: input.path.is_none(),
        })
    }

    fn open_expected(&self, expected: &Expected) -> Result<Result<Document, Ruling>> {
        let path = expected.path();
        let missing = |why| Err(Verdict::Missing.because(format!("{} {why}", path.display())));
        // A comparison decodes for itself; a checker is handed a file.
        let tidying = if self.rules.has_own_judge() { self.rules.input() } else { Input::Raw };
        Ok(match expected {
            Expected::Absent(_) if self.needs_no_answer => Ok(Vec::new().into()),
            Expected::Absent(_) => missing("does not exist; `caserun bless` would write it"),
            Expected::Found(_) => match open(path, tidying) {
                Ok(answer) if answer.content.is_program() => {
                    missing("is a compiled program, not an answer")
                }
                Ok(answer) => Ok(answer),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    Err(unreadable(Verdict::Missing, path, error)?)
                }
                Err(error) => Err(unreadable(Verdict::JudgeError, path, error)?),
            },
        })
    }
}

/// An input as a program should see it.
pub fn open_input(path: &Path, rules: &Rules) -> Result<Document> {
    open(path, rules.input()).context(|| format!("cannot read {}", path.display()))
}

fn open(path: &Path, tidying: Input) -> io::Result<Document> {
    let content = Content::open(path)?;
    let normalised =
        if tidying == Input::Normalised { encoding::normalise(&content)? } else { None };
    Ok(normalised.map_or_else(|| Document { content, path: Some(path.into()) }, Document::from))
}

/// A verdict on the file, unless it is the machine that has run out of something.
fn unreadable(verdict: Verdict, path: &Path, error: io::Error) -> Result<Ruling> {
    let doing = format!("cannot read {}", path.display());
    match error.raw_os_error() {
        Some(libc::EMFILE | libc::ENFILE | libc::ENOMEM | libc::ENOSPC) => {
            Err(error).context(|| doing)
        }
        _ => Ok(verdict.because(format!("{doing}: {}", cause(&error)))),
    }
}
