//! Judging a case that lives on disk, where files can be missing, odd, or change underfoot.

use std::io;
use std::path::Path;

use super::guard::Guard;
use super::{Outcome, Plan};
use crate::cancel::Cancel;
use crate::case::{Case, Expected};
use crate::config::{Input, Rules};
use crate::engine::{Body, Caller, Document, Origin};
use crate::error::{Context, Result, cause};
use crate::text::{Content, encoding};
use crate::verdict::{Ruling, Verdict};

/// A case's outcome, with what reading its input showed.
pub struct StoredCase {
    pub outcome: Outcome,
    pub input_bytes: Option<u64>,
    pub was_normalised: bool,
}

/// One of a case's files, opened.
struct CaseFile {
    raw: Document,
    /// As programs see it.
    document: Document,
    guard: Option<Guard>,
}

impl Plan {
    pub fn judge_case(
        &self,
        caller: &mut Caller,
        case: &Case,
        cancel: &Cancel,
    ) -> Result<StoredCase> {
        self.with_input(caller, &case.input, cancel, |caller, input| {
            let expected = match self.open_expected(&case.expected)? {
                Ok(expected) => expected,
                Err(ruling) => return Ok(ruling.into()),
            };
            expected.guarding(self.judge(caller, input, &expected.document, cancel))
        })
    }

    /// Runs a case that has no answer yet.
    pub fn run_case(
        &self,
        caller: &mut Caller,
        case: &Case,
        cancel: &Cancel,
    ) -> Result<StoredCase> {
        self.with_input(caller, &case.input, cancel, |caller, input| {
            self.run(caller, input, cancel)
        })
    }

    /// Opens and validates an input, and does `work` with it.
    fn with_input(
        &self,
        caller: &mut Caller,
        path: &Path,
        cancel: &Cancel,
        work: impl FnOnce(&mut Caller, &Document) -> Result<Outcome>,
    ) -> Result<StoredCase> {
        // A built-in decodes for itself.
        let form = if self.runs_programs() { self.rules.input() } else { Input::Raw };
        let is_exposed = self.rules.has_own_judge()
            || self.engines().any(|engine| matches!(&engine.body, Body::Program(program) if program.is_given_the_input_path()));
        let input = match self.open(path, form, is_exposed) {
            Ok(input) => input,
            Err(error) => {
                let outcome = unreadable(Verdict::Invalid, path, error)?.into();
                return Ok(StoredCase { outcome, input_bytes: None, was_normalised: false });
            }
        };
        let outcome = self.validate(caller, &input.raw, cancel).and_then(|refusal| match refusal {
            Some(refusal) => Ok(refusal),
            None => work(caller, &input.document),
        });
        let mut outcome = input.guarding(outcome)?;
        if outcome.ruling.verdict == Verdict::Invalid {
            outcome.usage = None;
        }
        Ok(StoredCase {
            outcome,
            input_bytes: Some(input.document.content.len()),
            was_normalised: matches!(input.document.origin, Origin::Normalised(_)),
        })
    }

    fn runs_programs(&self) -> bool {
        self.engines().any(|engine| !matches!(engine.body, Body::Builtin(_)))
    }

    fn open(&self, path: &Path, form: Input, is_exposed: bool) -> io::Result<CaseFile> {
        let content = Content::open(path)?;
        let guard =
            self.runs_programs().then(|| Guard::new(path, &content, is_exposed)).transpose()?;
        let raw = Document { content, origin: Origin::File(path.into()) };
        Ok(CaseFile { document: in_form(&raw, form)?, raw, guard })
    }

    fn open_expected(&self, expected: &Expected) -> Result<Result<CaseFile, Ruling>> {
        let path = expected.path();
        let missing =
            |why: &str| Err(Verdict::Missing.because(format!("{} {why}", path.display())));
        // A comparison decodes for itself; a checker is handed a file.
        let has_judge = self.rules.has_own_judge();
        let form = if has_judge { self.rules.input() } else { Input::Raw };
        Ok(match expected {
            Expected::Absent { .. } if self.needs_no_answer => {
                let nothing = Document::from(Vec::new());
                Ok(CaseFile { raw: nothing.clone(), document: nothing, guard: None })
            }
            Expected::Absent { lookalike: Some(other), .. } => {
                missing(&format!("does not exist; if {} is the answer, rename it", other.display()))
            }
            Expected::Absent { .. } => missing("does not exist; `caserun bless` would write it"),
            Expected::Found(_) => match self.open(path, form, has_judge) {
                Ok(answer) if answer.raw.content.is_program() => {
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

impl CaseFile {
    /// The outcome stands only if the file is as it was. A change also explains any error.
    fn guarding(&self, outcome: Result<Outcome>) -> Result<Outcome> {
        match self.guard.as_ref().map(Guard::check).transpose()?.flatten() {
            Some(ruling) => Ok(ruling.into()),
            None => outcome,
        }
    }
}

/// An input as a program should see it.
pub fn open_input(path: &Path, rules: &Rules) -> Result<Content> {
    let opened = Content::open(path).and_then(|content| in_form(&content.into(), rules.input()));
    Ok(opened.context(|| format!("cannot read {}", path.display()))?.content)
}

fn in_form(raw: &Document, form: Input) -> io::Result<Document> {
    let plain = if form == Input::Normalised { encoding::normalise(&raw.content)? } else { None };
    let Some(content) = plain else { return Ok(raw.clone()) };
    let origin = raw.path().map_or(Origin::Generated, |path| Origin::Normalised(path.into()));
    Ok(Document { content, origin })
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
