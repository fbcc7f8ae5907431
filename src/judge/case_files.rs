//! Judging a case that lives on disk, where files can be missing, odd, or change underfoot.

use std::io;
use std::path::Path;

use super::compare::Both;
use super::guard::Guard;
use super::{Answer, CaseJudge, Outcome, ProgramInput};
use crate::config::{InputForm, MissingAnswerPolicy, Rules};
use crate::engine::{Document, Executor, Origin, Program};
use crate::model::{Case, Comparison, ExpectedFile, Ruling, Verdict};
use crate::os;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result, cause};
use crate::support::project::Project;
use crate::support::text::Content;
use crate::support::units::ByteSize;

/// One of a case's files, opened.
#[derive(Default)]
struct CaseFile {
    raw: Document,
    /// As programs see it.
    document: Document,
    guard: Option<Guard>,
}

impl CaseJudge {
    pub fn judge_case(
        &self,
        executor: &mut Executor,
        case: &Case,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        self.with_input(executor, case, cancel, |executor, question| {
            let mut files = Vec::new();
            for expected in case.expectation.files() {
                match self.open_expected(expected, executor.project())? {
                    Ok(file) => files.push(file),
                    Err(ruling) if !expected.is_found() => {
                        return self.run_unanswered(executor, question, ruling, cancel);
                    }
                    Err(ruling) => return Ok(ruling.into()),
                }
            }
            let answer = Answer {
                stdout: case
                    .expectation
                    .stdout
                    .as_ref()
                    .and(files.first())
                    .map(|file| &file.document),
                stderr: case
                    .expectation
                    .stderr
                    .as_ref()
                    .and(files.last())
                    .map(|file| &file.raw.content),
            };
            let outcome = self.judge(executor, question, &answer, cancel);
            files
                .iter()
                .fold(outcome, |outcome, file| file.unless_changed(outcome, executor.project()))
        })
    }

    /// Runs a case that is `missing` its answer, so that the user can see what the program does.
    fn run_unanswered(
        &self,
        executor: &mut Executor,
        question: ProgramInput,
        mut missing: Ruling,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        if self.judging.interactor().is_some() {
            return Ok(missing.into());
        }
        let outcome = self.run(executor, question, cancel)?;
        if !outcome.ruling.verdict.is_pass() {
            missing.message +=
                &format!("; the run got {}: {}", outcome.ruling.verdict, outcome.ruling.message);
        }
        Ok(Outcome { ruling: missing, output: None, ..outcome })
    }

    /// Opens and validates a case's input, and does `work` with it.
    pub fn with_input(
        &self,
        executor: &mut Executor,
        case: &Case,
        cancel: &Cancel,
        work: impl FnOnce(&mut Executor, ProgramInput) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let mut programs = self.engines().filter_map(|engine| engine.program());
        let is_exposed =
            self.judging.uses_a_program() || programs.any(Program::is_given_the_input_path);
        let input =
            match self.open(&case.input, self.rules.input_form, is_exposed, executor.project()) {
                Ok(input) => input,
                Err(error) => return Ok(unreadable(Verdict::Invalid, &case.input, error)?.into()),
            };
        let question = ProgramInput {
            input: &input.document,
            arguments: &case.arguments,
            exit: Some(case.expectation.exit),
            points: case.share.map(|share| share.points),
        };
        let outcome = match self.validate(executor, &input.raw, cancel) {
            Ok(None) => work(executor, question),
            Ok(Some(refusal)) => Ok(refusal),
            Err(error) => Err(error),
        };
        let mut outcome = input.unless_changed(outcome, executor.project())?;
        if outcome.ruling.verdict == Verdict::Invalid {
            outcome.usage = None;
        }
        if outcome.usage.is_some() {
            outcome.input = Some(input.document.content.clone());
        }
        outcome.input_size = Some(ByteSize(input.document.content.len()));
        outcome.was_input_normalised = matches!(input.document.origin, Origin::Normalised(_));
        Ok(outcome)
    }

    /// `is_exposed` says that some program is given the file's path.
    fn open(
        &self,
        path: &Path,
        form: InputForm,
        is_exposed: bool,
        project: &Project,
    ) -> io::Result<CaseFile> {
        let content = Content::open(&project.root().join(path))?;
        let runs_programs = self.engines().any(|engine| engine.program().is_some());
        let guard =
            runs_programs.then(|| Guard::new(path, &content, is_exposed, project)).transpose()?;
        let raw = Document { content, origin: Origin::File(path.into()) };
        Ok(CaseFile { document: in_form(&raw, form)?, raw, guard })
    }

    /// The file, or the ruling on a case that cannot have it.
    fn open_expected(
        &self,
        expected: &ExpectedFile,
        project: &Project,
    ) -> Result<Result<CaseFile, Ruling>> {
        let path = expected.path();
        let missing =
            |why: &str| Err(Verdict::Missing.because(format!("{} {why}", path.display())));
        // A comparison decodes for itself; a checker is handed a file.
        let is_handed_over = self.judging.uses_a_program();
        let form = if is_handed_over { self.rules.input_form } else { InputForm::Raw };
        Ok(match expected {
            ExpectedFile::Absent { .. } if self.answers == MissingAnswerPolicy::Optional => {
                Ok(CaseFile::default())
            }
            ExpectedFile::Absent { possible_answer: Some(other), .. } => {
                missing(&format!("does not exist; if {} is the answer, rename it", other.display()))
            }
            ExpectedFile::Absent { .. } => {
                missing("does not exist; `caserun bless` would write it")
            }
            ExpectedFile::Found(_) => match self.open(path, form, is_handed_over, project) {
                Ok(answer) if answer.raw.content.is_compiled() => {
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
    fn unless_changed(&self, outcome: Result<Outcome>, project: &Project) -> Result<Outcome> {
        match self.guard.as_ref().map(|guard| guard.check(project)).transpose()?.flatten() {
            Some(ruling) => Ok(ruling.into()),
            None => outcome,
        }
    }
}

/// An input as a program should see it.
pub fn read_input(path: &Path, rules: &Rules, project: &Project) -> Result<Vec<u8>> {
    let read =
        || rules.input_form.of(&Content::open(&project.absolute(path))?)?.bytes().map(Vec::from);
    read().context(|| format!("cannot read {}", path.display()))
}

/// Whether two answers say the same. One that cannot be read gets its own message if it is used.
pub fn files_agree(expected: &Path, actual: &Path) -> bool {
    let texts = Both { expected, actual }.try_map(|path| Content::open(path));
    texts.and_then(|texts| Comparison::default().accepts(&texts)).unwrap_or(true)
}

fn in_form(raw: &Document, form: InputForm) -> io::Result<Document> {
    let content = form.of(&raw.content)?;
    if content.is_same(&raw.content) {
        return Ok(raw.clone());
    }
    let origin = raw.path().map_or(Origin::Generated, |path| Origin::Normalised(path.into()));
    Ok(Document { content, origin })
}

/// A verdict on the file, unless it is the machine that has run out of something.
fn unreadable(verdict: Verdict, path: &Path, error: io::Error) -> Result<Ruling> {
    let doing = format!("cannot read {}", path.display());
    if os::files::is_out_of_resources(&error) {
        return Err(error).context(|| doing);
    }
    Ok(verdict.because(format!("{doing}: {}", cause(&error))))
}
