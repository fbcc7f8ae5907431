//! Judging a case that lives on disk, where files can be missing, odd, or change underfoot.

use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::case_judge::CaseJudge;
use super::compare::Both;
use super::guard::Guard;
use super::outcome::Outcome;
use super::program_input::{Answer, ProgramInput};
use super::validator::Validity;
use crate::config::{InputForm, MissingAnswerPolicy};
use crate::engine::placeholders::{CASE_DIR, CASE_PATH, INPUT};
use crate::engine::{Document, Executor, Origin};
use crate::model::{Case, Comparison, ExpectedFile, Ruling, Stream, Verdict};
use crate::os;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result, cause};
use crate::support::project::Project;
use crate::support::text::Content;

/// A case, with what one run has learned of its files. All of the case's jobs share it.
pub struct PreparedCase {
    case: Arc<Case>,
    /// There are none in a run that starts no program, which is then faster.
    guards: Vec<Guard>,
    validity: Mutex<Option<Validity>>,
}

impl Deref for PreparedCase {
    type Target = Case;

    fn deref(&self) -> &Case {
        &self.case
    }
}

impl PreparedCase {
    pub fn unguarded(case: Arc<Case>) -> Self {
        Self { case, guards: Vec::new(), validity: Mutex::default() }
    }

    /// From now on, a change to one of its files or to one of `more_files` makes it JE.
    pub fn guarded(
        case: Arc<Case>,
        more_files: impl Iterator<Item = PathBuf>,
        project: &Project,
    ) -> Self {
        let answers = case.expectation.files().filter(|file| file.is_found());
        let stdin = case.stdin.as_deref().filter(|path| project.root().join(path).exists());
        let paths = answers.map(ExpectedFile::path).chain([&*case.input]).chain(stdin);
        let paths = paths.map(PathBuf::from).chain(more_files);
        let guards = paths.map(|path| Guard::from_now(&path, project)).collect();
        Self { guards, ..Self::unguarded(case) }
    }

    /// The same case for `bless`, which judges it by only some of its expected files, and may have
    /// rewritten them since the run began.
    pub fn expecting_only(&self, is_judged: impl Fn(&ExpectedFile) -> bool) -> Self {
        let mut case = Case::clone(self);
        case.expectation.streams.retain(|(_, file)| is_judged(file));
        let renewed = |guard: &Guard| {
            let is_answer = self.expectation.files().any(|file| file.path() == guard.path);
            if is_answer { Guard::from_first_use(&guard.path) } else { guard.clone() }
        };
        Self { guards: self.guards.iter().map(renewed).collect(), ..Self::unguarded(case.into()) }
    }

    /// Its input, and any other files that the program is given.
    pub fn given_files(&self) -> impl Iterator<Item = &Path> {
        let is_more = |path: &&Path| self.paths().all(|own| own != *path);
        self.guards.iter().map(|guard| &*guard.path).filter(is_more).chain(self.given_paths())
    }

    /// The ruling on all its jobs, if one of its files has changed.
    pub fn check_files(&self, project: &Project) -> Option<Ruling> {
        self.guards.iter().find_map(|guard| guard.check(project))
    }
}

/// A file that a program is given.
struct Given {
    raw: Document,
    /// As the program is to see it.
    input: Document,
}

/// The files that one job has opened.
struct OpenFiles<'a> {
    case: &'a PreparedCase,
    project: Project,
    /// What each guarded file held, where that was worth copying.
    copies: Vec<(&'a Path, Content)>,
}

impl<'a> OpenFiles<'a> {
    /// The file, or the ruling if it has changed. `is_exposed` says that some program is given its
    /// path, which makes even a large file worth copying.
    fn open(&mut self, path: &'a Path, is_exposed: bool) -> io::Result<Result<Document, Ruling>> {
        let content = Content::open(&self.project.root().join(path))?;
        if let Some(guard) = self.case.guards.iter().find(|guard| guard.path == path) {
            let wants_copy = is_exposed || content.is_in_memory();
            let copy = wants_copy.then(|| content.detached()).transpose()?;
            if let Some(ruling) = guard.check_on_opening(copy.as_ref(), &self.project) {
                return Ok(Err(ruling));
            }
            self.copies.extend(copy.map(|copy| (path, copy)));
        }
        Ok(Ok(Document { content, origin: Origin::File(path.into()) }))
    }

    /// The ruling on the job, if any of the case's files has changed.
    fn check(&self) -> Result<Option<Ruling>> {
        let mut first = None;
        for guard in &self.case.guards {
            let ruling = match self.copies.iter().find(|(path, _)| *path == guard.path) {
                Some((_, copy)) => guard.check_after_use(copy, &self.project)?,
                None => guard.check(&self.project),
            };
            first = first.or(ruling);
        }
        Ok(first)
    }
}

impl CaseJudge {
    /// With `answer`, the case is judged by that and not by its expected files.
    pub fn judge_case(
        &self,
        executor: &mut Executor,
        case: &PreparedCase,
        answer: Option<&Answer>,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        let mut files = OpenFiles { case, project: executor.project().clone(), copies: Vec::new() };
        let outcome = self.judge_files(executor, &mut files, answer, cancel);
        // The outcome stands only if the files are as they were. A change also explains any error.
        files.check()?.map_or(outcome, |ruling| Ok(ruling.into()))
    }

    /// The validator runs once for a case, however many jobs it has.
    pub fn validate_case(
        &self,
        executor: &mut Executor,
        case: &PreparedCase,
        raw_input: &Document,
        cancel: &Cancel,
    ) -> Result<Validity> {
        let mut known = case.validity.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(validity) = &*known {
            return Ok(validity.clone());
        }
        Ok(known.insert(self.validate(executor, raw_input, cancel)?).clone())
    }

    fn judge_files(
        &self,
        executor: &mut Executor,
        files: &mut OpenFiles,
        answer: Option<&Answer>,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        let case = files.case;
        let is_used = |name| self.engines().any(|own| own.uses(name, &self.rules.invocation));
        let is_exposed =
            self.judging.uses_a_program() || [INPUT, CASE_PATH, CASE_DIR].into_iter().any(is_used);
        let Given { raw, input } = match self.open_given(&case.input, is_exposed, files)? {
            Ok(given) => given,
            Err(ruling) => return Ok(ruling.into()),
        };
        let stdin = match &case.stdin {
            None => input.clone(),
            Some(path) if files.project.root().join(path).symlink_metadata().is_err() => {
                Document::default()
            }
            Some(path) => match self.open_given(path, false, files)? {
                Ok(given) => given.input,
                Err(ruling) => return Ok(ruling.into()),
            },
        };
        let given = ProgramInput { stdin: &stdin, ..ProgramInput::of(case, &input) };
        let objection = self.validate_case(executor, case, &raw, cancel)?.objection();
        let outcome = match (objection, answer) {
            (Some(objection), _) => objection.into(),
            (None, Some(answer)) => self.judge(executor, given, answer, cancel)?,
            (None, None) => self.judge_by_expected_files(executor, given, files, cancel)?,
        };
        Ok(Outcome { input: Some(input), ..outcome })
    }

    /// A file that the program is given, or the ruling on a case that cannot have it.
    fn open_given<'a>(
        &self,
        path: &'a Path,
        is_exposed: bool,
        files: &mut OpenFiles<'a>,
    ) -> Result<Result<Given, Ruling>> {
        let opened = files.open(path, is_exposed).and_then(|raw| match raw {
            Ok(raw) => Ok(Ok(Given { input: raw.in_form(self.rules.input_form)?, raw })),
            Err(changed) => Ok(Err(changed)),
        });
        opened.or_else(|error| unreadable(Verdict::Invalid, path, error).map(Err))
    }

    fn judge_by_expected_files(
        &self,
        executor: &mut Executor,
        given: ProgramInput,
        files: &mut OpenFiles,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        let mut answer = Answer::default();
        for (stream, expected) in &files.case.expectation.streams {
            match self.open_expected(*stream, expected, files)? {
                Ok(text) => answer.0.push((*stream, text)),
                Err(ruling) if expected.is_found() => return Ok(ruling.into()),
                Err(missing) => return self.run_unanswered(executor, given, missing, cancel),
            }
        }
        if self.rules.inline.is_empty() {
            self.judge(executor, given, &answer, cancel)
        } else {
            self.judge_inline(executor, given, answer, cancel)
        }
    }

    /// Runs a case that is `missing` its answer, so that the user can see what the program does.
    fn run_unanswered(
        &self,
        executor: &mut Executor,
        given: ProgramInput,
        mut missing: Ruling,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        if self.judging.interactor().is_some() {
            return Ok(missing.into());
        }
        let outcome = self.judge(executor, given, &Answer::default(), cancel)?;
        if !outcome.verdict().is_pass() {
            missing.message +=
                &format!("; the run got {}: {}", outcome.verdict(), outcome.message());
        }
        Ok(Outcome { judgement: missing.into(), ..outcome })
    }

    /// The file, or the ruling on a case that cannot have it.
    fn open_expected<'a>(
        &self,
        stream: Stream,
        expected: &'a ExpectedFile,
        files: &mut OpenFiles<'a>,
    ) -> Result<Result<Document, Ruling>> {
        let path = expected.path();
        let missing =
            |why: &str| Err(Verdict::Missing.because(format!("{} {why}", path.display())));
        // A comparison decodes for itself; a checker is handed a file.
        let is_handed_over = stream == Stream::Stdout && self.judging.uses_a_program();
        let form = if is_handed_over { self.rules.input_form } else { InputForm::Raw };
        Ok(match expected {
            ExpectedFile::Absent { .. } if self.rules.answers != MissingAnswerPolicy::Required => {
                Ok(Document::default())
            }
            ExpectedFile::Absent { possible_answer: Some(other), .. } => {
                missing(&format!("does not exist; if {} is the answer, rename it", other.display()))
            }
            ExpectedFile::Absent { .. } => {
                missing("does not exist; `caserun bless` would write it")
            }
            ExpectedFile::Found(_) => match files.open(path, is_handed_over) {
                Ok(Ok(raw)) if raw.content.is_compiled() => {
                    missing("is a compiled program, not an answer")
                }
                Ok(Ok(raw)) => {
                    Ok(raw.in_form(form).context(|| format!("cannot read {}", path.display()))?)
                }
                Ok(Err(changed)) => Err(changed),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    Err(unreadable(Verdict::Missing, path, error)?)
                }
                Err(error) => Err(unreadable(Verdict::JudgeError, path, error)?),
            },
        })
    }
}

/// Whether two answers say the same. One that cannot be read gets its own message if it is used.
pub fn files_agree(expected: &Path, actual: &Path) -> bool {
    let texts = Both { expected, actual }.try_map(|path| Content::open(path));
    texts.and_then(|texts| Comparison::default().accepts(&texts)).unwrap_or(true)
}

/// A verdict on the file, unless it is the machine that has run out of something.
fn unreadable(verdict: Verdict, path: &Path, error: io::Error) -> Result<Ruling> {
    let doing = format!("cannot read {}", path.display());
    if os::files::is_out_of_resources(&error) {
        return Err(error).context(|| doing);
    }
    Ok(verdict.because(format!("{doing}: {}", cause(&error))))
}
