//! Putting one input to the engine and to a reference that is taken to be right.

use std::sync::Arc;

use crate::cases::Directives;
use crate::features::generate::{Subject, Validators};
use crate::features::packages::PackageCase;
use crate::judge::last_words::last_words;
use crate::judge::{Answer, CaseJudge, Outcome, ProgramInput, Validity};
use crate::model::{Case, Role, Stream, Verdict};
use crate::os::Captured;
use crate::program::{Document, Executor, InputFormat, Origin, Program};
use crate::run::Job;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result, fail};
use crate::support::paths::Shown;
use crate::support::project::Project;
use crate::support::text::Content;
use crate::support::units::Nanos;

/// A smaller input gets this many times the time that the original took, and at least a second.
const SHRINKING_SLACK: u64 = 10;
const REPEATS: usize = 3;

#[derive(Clone)]
pub struct Differential {
    pub judge: CaseJudge,
    reference: CaseJudge,
    /// The case that each input takes the place of.
    case: Case,
    /// What goes to stdin, where that is not the input.
    stdin: Option<Document>,
    origin: Origin,
    streams: Vec<Stream>,
    /// A package's validators, with the case whose arguments they get.
    pub package_validators: Option<(Validators, PackageCase)>,
}

/// What one input showed.
pub enum InputResult {
    /// With the engine's CPU time.
    Agreed(Nanos),
    Disagreed(Box<Disagreement>),
    /// Nothing about the engine, for this reason, which names the program at fault.
    Void(String),
}

pub struct Disagreement {
    pub input: Vec<u8>,
    /// The arguments and the exit code that went with it are this case's.
    pub case: Case,
    /// What went to stdin, if that was not the input.
    pub stdin: Option<Document>,
    /// What the reference printed.
    pub answer: Answer,
    /// The engine's.
    pub outcome: Outcome,
    reference_time: Nanos,
}

impl Differential {
    /// `streams` are those on which the two must agree. `origin` is what each input passes for.
    pub fn new(
        job: &Job,
        reference: Arc<Program>,
        streams: Vec<Stream>,
        origin: Origin,
        project: &Project,
    ) -> Result<Self> {
        let judge = CaseJudge::clone(&job.judge);
        if judge.rules.invocation.works_on_a_folder() {
            fail!(
                "a folder of files cannot be generated or shrunk; leave out expected-files, and give a file as the input"
            );
        }
        if judge.rules.has_stated_answers() || judge.rules.has_stated_commands() {
            fail!(
                "a case that is saved from here could not be rerun under [[inline]] rules; use a --config without them"
            );
        }
        let stdin = judge.rules.has_stdin_file.then(|| stdin_of(job, project)).transpose()?;
        judge.engine.require_built(Role::Engine)?;
        reference.require_built(Role::Reference)?;
        let validator = judge.validator.as_ref().map(|validator| &validator.program);
        let helpers = [
            (validator, Role::Validator),
            (judge.judging.checker(), Role::Checker),
            (judge.judging.interactor(), Role::Interactor),
        ];
        for (helper, role) in helpers {
            helper.map(|helper| helper.require_built(role)).transpose()?;
        }
        let reference = judge.with_engine(reference).with_limits(judge.rules.limits.for_helper());
        let case = Case::clone(&job.case);
        Ok(Self { judge, reference, case, stdin, origin, streams, package_validators: None })
    }

    pub fn has_a_validator(&self) -> bool {
        let of_package = self.package_validators.iter().flat_map(|(all, _)| &all.usable);
        self.judge.validator.is_some() || of_package.count() > 0
    }

    fn validate(
        &self,
        executor: &mut Executor,
        raw: &Document,
        cancel: &Cancel,
    ) -> Result<Validity> {
        let check =
            |(all, case): &(Validators, _)| all.check(raw, Subject::Input, case, executor, cancel);
        match self.package_validators.as_ref().map(check).transpose()? {
            None | Some(Validity::Valid) => self.judge.validate(executor, raw, cancel),
            Some(other) => Ok(other),
        }
    }

    /// The format of the problem's inputs, if either side knows it.
    pub fn input_format(&self) -> Option<&dyn InputFormat> {
        self.reference.engine.input_format().or(self.judge.engine.input_format())
    }

    /// With limits cut to what inputs smaller than `original` could need, so that a malformed one
    /// which sends a program into a loop costs little.
    pub fn with_tighter_limits(&self, original: &Disagreement) -> Self {
        let tighten = |judge: &mut CaseJudge, taken: Nanos| {
            let enough = Nanos(taken.0.saturating_mul(SHRINKING_SLACK)).max(Nanos::seconds(1));
            let mut limits = judge.rules.limits;
            limits.time = limits.time.min(enough);
            *judge = judge.with_limits(limits);
        };
        let mut tightened = self.clone();
        tighten(&mut tightened.reference, original.reference_time);
        if original.outcome.verdict() != Verdict::TimeLimit {
            tighten(&mut tightened.judge, original.outcome.usage().unwrap_or_default().time());
        }
        tightened
    }

    pub fn try_input(
        &self,
        executor: &mut Executor,
        input: Vec<u8>,
        cancel: &Cancel,
    ) -> Result<InputResult> {
        // As in `run`, the validator sees the input as it is, and the programs see it normalised.
        let raw = Document { content: input.into(), origin: self.origin.clone() };
        if let Some(objection) = self.validate(executor, &raw, cancel)?.objection() {
            return Ok(InputResult::Void(
                objection.ruling.message + &last_words(&objection.validator_stderr),
            ));
        }
        let cannot_read = || "cannot read an input";
        let content = self.judge.rules.input_form.of(&raw.content).context(cannot_read)?;
        let input = content.bytes().context(cannot_read)?.to_vec();
        let document = Document { content, ..raw };
        let mut case = self.case.clone();
        if self.judge.rules.reads_directives {
            match Directives::in_text(&document.content, &case.input) {
                Ok(directives) => directives.apply_to(&mut case),
                Err(error) => return Ok(InputResult::Void(error.to_string())),
            }
        }
        let stdin = self.stdin.as_ref().unwrap_or(&document);
        let given = ProgramInput { stdin, ..ProgramInput::of(&case, &document) };
        let reference = self.reference.find_answer(executor, given, cancel)?;
        let Some(execution) = reference.finished().filter(|_| reference.verdict().is_pass()) else {
            let what = format!("got {}: {}", reference.verdict(), reference.message());
            return Ok(InputResult::Void(blame(
                "reference",
                &self.reference.engine,
                &what,
                reference.stderr(),
            )));
        };
        let printed = |&stream: &Stream| (stream, execution.stream(stream).clone().into());
        let answer = Answer(self.streams.iter().map(printed).collect());
        let outcome = self.judge.judge(executor, given, &answer, cancel)?;
        let reference_time = execution.record.usage.time();
        Ok(match outcome.verdict() {
            Verdict::Accepted => InputResult::Agreed(outcome.usage().unwrap_or_default().time()),
            Verdict::JudgeError => InputResult::Void(outcome.message().into()),
            _ => InputResult::Disagreed(Box::new(Disagreement {
                input,
                case,
                stdin: self.stdin.clone(),
                answer,
                outcome,
                reference_time,
            })),
        })
    }

    /// Whether the same input fails in the same way a few more times.
    pub fn repeats(
        &self,
        executor: &mut Executor,
        first: &Disagreement,
        cancel: &Cancel,
    ) -> Result<bool> {
        let verdict = first.outcome.verdict();
        // Each repeat of a timeout costs the whole limit.
        for _ in 0..if verdict == Verdict::TimeLimit { 1 } else { REPEATS } {
            match self.try_input(executor, first.input.clone(), cancel)? {
                InputResult::Disagreed(again) if again.outcome.verdict() == verdict => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Like [`Self::try_input`], where an input that shows nothing is an error.
    pub fn disagreement_on(
        &self,
        executor: &mut Executor,
        input: Vec<u8>,
        cancel: &Cancel,
    ) -> Result<Option<Disagreement>> {
        match self.try_input(executor, input, cancel)? {
            InputResult::Agreed(_) => Ok(None),
            InputResult::Disagreed(disagreement) => Ok(Some(*disagreement)),
            InputResult::Void(why) => Err(Error::Failed(why)),
        }
    }
}

/// For a case whose stdin is not its input.
fn stdin_of(job: &Job, project: &Project) -> Result<Document> {
    let path = job.case.stdin.as_ref().filter(|path| project.absolute(path).exists());
    let Some(path) = path else { return Ok(Document::default()) };
    let text = Content::open(&project.absolute(path));
    let text = text.and_then(|raw| job.judge.rules.input_form.of(&raw));
    Ok(text.context(|| format!("cannot read {}", path.shown()))?.into())
}

/// A message that names a helper and says `what` it did wrong.
pub fn blame(role: &str, engine: &Program, what: &str, stderr: &Captured) -> String {
    format!("the {role} {} {what}{}", engine.name, last_words(stderr))
}
