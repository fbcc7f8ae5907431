//! Judging a case that lives on disk, where files can be missing, odd, or change underfoot.

use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::case_judge::CaseJudge;
use super::compare::Both;
use super::inline::line_of_failed_command;
use super::originals::Originals;
use super::outcome::Outcome;
use super::program_input::{Answer, ProgramInput};
use super::validator::Validity;
use crate::config::{InputForm, MissingAnswerPolicy};
use crate::model::{Case, Comparison, ExpectedExit, ExpectedFile, Ruling, Stream, Verdict};
use crate::os::FolderContents;
use crate::program::{Document, Executor, Origin};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result, cause, is_out_of_resources};
use crate::support::locked;
use crate::support::paths::Shown;
use crate::support::project::Project;
use crate::support::text::Content;

const NOT_YET_BLESSED: &str = "does not exist; `caserun bless` would write it";

/// A case, with what one run has learned of its files. All of the case's jobs share it.
pub struct PreparedCase {
    case: Arc<Case>,
    /// The files that its program finds where it runs.
    working_files: Vec<PathBuf>,
    /// The files in which a change makes it JE.
    guarded: Vec<PathBuf>,
    /// Absent in a run that starts no program, which is then faster.
    originals: Option<Arc<Originals>>,
    validity: Mutex<Option<Validity>>,
    /// Whether `bless` is to find out the exit code, whatever is said of it.
    pub takes_any_exit: bool,
}

impl Deref for PreparedCase {
    type Target = Case;

    fn deref(&self) -> &Case {
        &self.case
    }
}

impl PreparedCase {
    pub fn unguarded(case: Arc<Case>) -> Self {
        Self {
            case,
            working_files: Vec::new(),
            guarded: Vec::new(),
            originals: None,
            validity: Mutex::default(),
            takes_any_exit: false,
        }
    }

    /// An answer that is required is guarded even if it is absent, since a program that wrote it would
    /// pass the next time.
    pub fn new(case: Arc<Case>, working_files: Vec<PathBuf>, answers: MissingAnswerPolicy) -> Self {
        let is_guarded =
            |file: &&ExpectedFile| file.is_found() || answers == MissingAnswerPolicy::Required;
        let paths = case
            .expectation
            .files()
            .filter(is_guarded)
            .map(ExpectedFile::path)
            .chain(case.given_paths());
        let guarded = paths.map(PathBuf::from).chain(working_files.iter().cloned()).collect();
        Self { working_files, guarded, ..Self::unguarded(case) }
    }

    pub fn also_guarding(mut self, files: Vec<PathBuf>) -> Self {
        self.guarded.extend(files);
        self
    }

    pub fn guarded_files(&self) -> impl Iterator<Item = PathBuf> {
        self.guarded.iter().cloned()
    }

    pub fn guarded_by(self, originals: Option<Arc<Originals>>) -> Self {
        Self { originals, ..self }
    }

    /// The same case for `bless`, which judges it by only some of its expected files.
    pub fn expecting_only(
        &self,
        is_judged: impl Fn(&ExpectedFile) -> bool,
        takes_any_exit: bool,
    ) -> Self {
        let mut case = Case::clone(self);
        case.expectation.streams.retain(|(_, file)| is_judged(file));
        case.expectation.folder.take_if(|folder| !is_judged(folder));
        Self {
            takes_any_exit,
            working_files: self.working_files.clone(),
            guarded: self.guarded.clone(),
            originals: self.originals.clone(),
            ..Self::unguarded(case.into())
        }
    }

    /// Its input, and any other files that the program is given.
    pub fn given_files(&self) -> impl Iterator<Item = &Path> {
        self.working_files.iter().map(PathBuf::as_path).chain(self.given_paths())
    }

    /// The ruling on all its jobs, if one of its files has changed. Each such file is put back.
    pub fn check_files(&self) -> Option<Ruling> {
        let originals = self.originals.as_ref()?;
        Vec::from_iter(self.guarded.iter().filter_map(|path| originals.check(path)))
            .into_iter()
            .next()
    }
}

/// A file that a program is given.
struct Given {
    raw: Document,
    /// As the program is to see it.
    input: Document,
}

fn open(path: &Path, project: &Project) -> io::Result<Document> {
    Ok(Document {
        content: Content::open(&project.root().join(path))?,
        origin: Origin::File(path.into()),
    })
}

/// What a case's folder holds, or this verdict on a case that cannot have it.
fn open_folder(
    path: &Path,
    verdict: Verdict,
    project: &Project,
    cancel: &Cancel,
) -> Result<Result<FolderContents, Ruling>> {
    let folder = project.absolute(path);
    if !folder.is_dir() {
        return Ok(Err(verdict.because(format!("{} is not a folder", path.shown()))));
    }
    match FolderContents::read(&folder, cancel) {
        Err(Error::Failed(why)) => Ok(Err(verdict.because(project.shorten(&why)))),
        read => read.map(Ok),
    }
}

/// A program that wrote through a link in its copy could change any file of the user's.
fn open_input_folder(
    path: &Path,
    project: &Project,
    cancel: &Cancel,
) -> Result<Result<FolderContents, Ruling>> {
    Ok(open_folder(path, Verdict::Invalid, project, cancel)?.and_then(|files| {
        match files.link_leading_out(&project.absolute(path)) {
            Some(link) => Err(Verdict::Invalid.because(format!(
                "{} is a link that leads out of the case's folder",
                path.join(link).shown()
            ))),
            None => Ok(files),
        }
    }))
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
        case.originals.iter().try_for_each(|originals| originals.take(cancel))?;
        if let Some(ruling) = case.check_files() {
            return Ok(ruling.into());
        }
        let outcome = self.judge_files(executor, case, answer, cancel);
        // The outcome stands only if the files are as they were. A change also explains any error.
        case.check_files().map_or(outcome, |ruling| Ok(ruling.into()))
    }

    /// The validator runs once for a case, however many jobs it has.
    pub fn validate_case(
        &self,
        executor: &mut Executor,
        case: &PreparedCase,
        raw_input: &Document,
        cancel: &Cancel,
    ) -> Result<Validity> {
        let mut known = locked(&case.validity);
        if let Some(validity) = &*known {
            return Ok(validity.clone());
        }
        Ok(known.insert(self.validate(executor, raw_input, cancel)?).clone())
    }

    fn judge_files(
        &self,
        executor: &mut Executor,
        case: &PreparedCase,
        answer: Option<&Answer>,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        let project = executor.project();
        let files = match self
            .rules
            .invocation
            .starts_from_a_copy
            .then(|| open_input_folder(&case.input, project, cancel))
            .transpose()?
            .transpose()
        {
            Ok(files) => files,
            Err(ruling) => return Ok(ruling.into()),
        };
        let folder =
            Document { content: Content::default(), origin: Origin::Folder(case.input.clone()) };
        let opened = if files.is_some() {
            Ok(Given { raw: folder.clone(), input: folder })
        } else {
            self.open_given(&case.input, project)?
        };
        let Given { raw, input } = match opened {
            Ok(given) => given,
            Err(ruling) => return Ok(ruling.into()),
        };
        let stdin = match &case.stdin {
            None => input.clone(),
            Some(path) if project.root().join(path).symlink_metadata().is_err() => {
                Document::default()
            }
            Some(path) => match self.open_given(path, project)? {
                Ok(given) => given.input,
                Err(ruling) => return Ok(ruling.into()),
            },
        };
        let exit = if case.takes_any_exit { ExpectedExit::Any } else { case.expectation.exit };
        let given = ProgramInput {
            stdin: &stdin,
            files: files.as_ref(),
            exit,
            ..ProgramInput::of(case, &input)
        };
        let objection = self.validate_case(executor, case, &raw, cancel)?.objection();
        let mut outcome = match (objection, answer) {
            (Some(objection), _) => objection.into(),
            (None, Some(answer)) => self.judge(executor, given, answer, cancel)?,
            (None, None) => self.judge_by_expected_files(executor, given, case, cancel)?,
        };
        outcome.judgement.input_line =
            line_of_failed_command(case, &outcome).or(outcome.judgement.input_line);
        Ok(Outcome { input: files.is_none().then_some(input), ..outcome })
    }

    /// A file that the program is given, or the ruling on a case that cannot have it.
    fn open_given(&self, path: &Path, project: &Project) -> Result<Result<Given, Ruling>> {
        let opened = open(path, project)
            .and_then(|raw| Ok(Ok(Given { input: raw.in_form(self.rules.input_form)?, raw })));
        opened.or_else(|error| unreadable(Verdict::Invalid, path, error).map(Err))
    }

    fn judge_by_expected_files(
        &self,
        executor: &mut Executor,
        given: ProgramInput,
        case: &PreparedCase,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        let mut answer = Answer::default();
        for (stream, expected) in &case.expectation.streams {
            match self.open_expected(*stream, expected, executor.project())? {
                Ok(text) => answer.0.push((*stream, text)),
                Err(ruling) if expected.is_found() => return Ok(ruling.into()),
                Err(missing) => return self.run_unanswered(executor, given, missing, cancel),
            }
        }
        let folder = match &case.expectation.folder {
            None => None,
            Some(ExpectedFile::Absent { .. })
                if self.rules.answers == MissingAnswerPolicy::Empty =>
            {
                Some(FolderContents::default())
            }
            Some(ExpectedFile::Absent { path, .. }) => {
                let missing =
                    Verdict::Missing.because(format!("{} {NOT_YET_BLESSED}", path.shown()));
                return self.run_unanswered(executor, given, missing, cancel);
            }
            Some(ExpectedFile::Found(path)) => {
                match open_folder(path, Verdict::JudgeError, executor.project(), cancel)? {
                    Ok(files) => Some(files),
                    Err(ruling) => return Ok(ruling.into()),
                }
            }
        };
        let mut outcome = if self.rules.has_stated_answers() {
            self.judge_inline(executor, given, case, case.takes_any_exit, answer, cancel)?
        } else {
            self.judge(executor, given, &answer, cancel)?
        };
        if let Some((expected, execution)) = folder.as_ref().zip(outcome.finished()) {
            outcome.judgement =
                outcome.judgement.clone().and(self.judge_folder(expected, &execution.files)?);
        }
        Ok(outcome)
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

    fn as_an_answer(&self, raw: &Document, form: InputForm, path: &Path) -> io::Result<Document> {
        let answer = raw.in_form(form)?;
        let folded = self.rules.folded(&answer.content)?;
        Ok(folded.map_or(answer, |content| Document {
            content,
            origin: Origin::Normalised(path.into()),
        }))
    }

    /// The file, or the ruling on a case that cannot have it.
    fn open_expected(
        &self,
        stream: Stream,
        expected: &ExpectedFile,
        project: &Project,
    ) -> Result<Result<Document, Ruling>> {
        let path = expected.path();
        let missing = |why: &str| Err(Verdict::Missing.because(format!("{} {why}", path.shown())));
        // A comparison decodes for itself; a checker is handed a file.
        let is_handed_over = stream == Stream::Stdout && self.judging.uses_a_program();
        let form = if is_handed_over { self.rules.input_form } else { InputForm::Raw };
        Ok(match expected {
            ExpectedFile::Absent { .. } if self.rules.answers != MissingAnswerPolicy::Required => {
                Ok(Document::default())
            }
            ExpectedFile::Absent { possible_answer: Some(other), .. } => {
                missing(&format!("does not exist; if {} is the answer, rename it", other.shown()))
            }
            ExpectedFile::Absent { .. } => missing(NOT_YET_BLESSED),
            ExpectedFile::Found(_) => match open(path, project) {
                Ok(raw) if raw.content.is_compiled() => {
                    missing("is a compiled program, not an answer")
                }
                Ok(raw) => Ok(self
                    .as_an_answer(&raw, form, path)
                    .context(|| format!("cannot read {}", path.shown()))?),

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
    let doing = format!("cannot read {}", path.shown());
    if is_out_of_resources(&error) {
        return Err(error).context(|| doing);
    }
    Ok(verdict.because(format!("{doing}: {}", cause(&error))))
}
