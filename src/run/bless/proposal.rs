//! What `bless` would do to each expected file of a case. Nothing is written here.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::config::MissingAnswerPolicy;
use crate::judge::{Answer, Judgement, Outcome, why_not_json};
use crate::model::summary::JobResult;
use crate::model::{ExpectedFile, Notice, Stream, Verdict};
use crate::os;
use crate::program::Executor;
use crate::run::job::Job;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};
use crate::support::paths;
use crate::support::project::Project;
use crate::support::text::{Content, Printable, head_lines};

const PREVIEW_LINES: usize = 3;
const PREVIEW_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Missing,
    /// Answers that the engine's output fails against, too.
    All,
}

/// What becomes of one expected file.
pub enum Blessing {
    /// With the first lines of the new answer.
    Created(Vec<Printable>),
    /// With how the old answer differed.
    Replaced(JobResult),
    /// The program prints nothing now, which an absent file says. With how the old answer differed.
    Removed(JobResult),
    Unchanged,
    /// Left alone on principle, for this reason.
    Spared(&'static str),
    /// Left alone for this reason, though its case cannot pass as it is.
    Refused(String),
    /// The run gave nothing fit to bless.
    Failed(JobResult),
}

pub struct Proposal {
    pub path: PathBuf,
    pub blessing: Blessing,
    /// What is to be written, if anything is.
    pub text: Content,
}

pub struct Proposer<'a> {
    pub scope: Scope,
    pub project: &'a Project,
    /// The real places of the listed inputs, since a link to a folder gives its cases other ids.
    pub known_failures: HashSet<PathBuf>,
    /// By the file that each is about.
    pub faults: HashMap<&'a Path, &'a Notice>,
}

impl Blessing {
    pub fn is_a_change(&self) -> bool {
        matches!(self, Self::Created(_) | Self::Replaced(_) | Self::Removed(_))
    }

    pub fn leaves_a_failure(&self) -> bool {
        matches!(self, Self::Refused(_) | Self::Failed(_))
    }
}

impl Proposer<'_> {
    /// Runs the job if it has to. One that gives nothing to write has only one proposal.
    pub fn propose(
        &self,
        job: &Job,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Vec<Proposal>> {
        let expectation = &job.case.expectation;
        let for_the_case = |blessing| {
            let file = expectation.files().next().filter(|_| job.judge.rules.inline.is_empty());
            let path = file.map_or(&*job.case.input, ExpectedFile::path);
            Ok(vec![Proposal { path: path.into(), blessing, text: Content::default() }])
        };
        if let Some(blessing) = self.unless_writable(job, executor, cancel)? {
            return for_the_case(blessing);
        }
        // Only the files that would be replaced if they were wrong have a say.
        let is_replaceable = |file: &ExpectedFile| self.scope == Scope::All && file.is_found();
        let job = &Job { case: job.case.expecting_only(is_replaceable).into(), ..job.clone() };
        let mut outcome = job.run(executor, cancel)?;
        let mut judge_by =
            |answer: &Answer| job.judge.judge_case(executor, &job.case, Some(answer), cancel);
        let lacks_answer = expectation.file_of(Stream::Stdout).is_some_and(|file| !file.is_found());
        if lacks_answer && outcome.verdict().is_pass() {
            outcome = job.judge.to_last_pass(outcome, &mut judge_by)?;
            if !outcome.verdict().is_pass() {
                return for_the_case(Blessing::Failed(job.result(&outcome)));
            }
        }
        let (Verdict::Accepted | Verdict::WrongAnswer, Some(execution)) =
            (outcome.verdict(), outcome.finished())
        else {
            return for_the_case(Blessing::Failed(job.result(&outcome)));
        };
        if !outcome.verdict().is_pass() && outcome.judgement.differences.is_empty() {
            return for_the_case(Blessing::Failed(job.result(&outcome)));
        }
        let is_stdout_wrong = outcome.judgement.difference_in(Stream::Stdout).is_some();
        if is_stdout_wrong && job.judge.judging.checker().is_some() {
            // A checker that crashes rejects everything, so the new answer must do better than the old.
            let again = judge_by(&Answer::of_stdout(execution.output.clone()))?;
            if !again.verdict().is_pass() {
                return for_the_case(Blessing::Failed(job.result(&again)));
            }
        }
        let absence_means_empty = job.judge.rules.answers == MissingAnswerPolicy::Empty;
        let writes_stdout = (lacks_answer || is_stdout_wrong)
            && !(absence_means_empty && execution.output.len() == 0);
        if writes_stdout
            && job.judge.rules.compares_json()
            && let Some(why) =
                why_not_json(&execution.output).context(|| "cannot read an output")?
        {
            let judgement = Verdict::WrongAnswer.because(why).into();
            return for_the_case(Blessing::Failed(job.result(&Outcome { judgement, ..outcome })));
        }
        let bless_stream = |(stream, file): &(Stream, ExpectedFile)| {
            // Each file's account shows only its own diff.
            let account = outcome.judgement.difference_in(*stream).map(|difference| {
                let differences = vec![difference.clone()];
                let judgement = Judgement { differences, ..outcome.judgement.clone() };
                job.result(&Outcome { judgement, ..outcome.clone() })
            });
            Proposal::for_file(file, execution.stream(*stream), account, absence_means_empty)
        };
        Ok(expectation.streams.iter().map(bless_stream).collect())
    }

    /// What becomes of a case for which nothing is to be written, if this is one.
    fn unless_writable(
        &self,
        job: &Job,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Option<Blessing>> {
        let rules = &job.judge.rules;
        let has_its_files = job.case.expectation.files().all(ExpectedFile::is_found);
        let has_no_answer_file = if !rules.inline.is_empty() {
            Some("[[inline]] rules say what is expected")
        } else {
            (!rules.judges_output()).then_some("only the exit code is judged")
        };
        if self.scope == Scope::Missing && has_its_files && has_no_answer_file.is_none() {
            return Ok(Some(Blessing::Unchanged));
        }
        if let Some(fault) = self.faults.get(&*job.case.input) {
            return Ok(Some(Blessing::Refused(fault.to_string())));
        }
        if self.is_known_failure(job) {
            return Ok(Some(Blessing::Spared("a known failure keeps its answer")));
        }
        let Some(why) = has_no_answer_file.or_else(|| self.reason_to_spare(job)) else {
            return Ok(None);
        };
        if !has_its_files && rules.answers == MissingAnswerPolicy::Required {
            return Ok(Some(Blessing::Refused(why.into())));
        }
        if self.scope == Scope::All {
            let outcome = job.run(executor, cancel)?;
            if !outcome.verdict().is_pass() {
                let result = job.result(&outcome);
                let message =
                    Some(format!("{}; it is left alone, since {why}", result.message()).into());
                return Ok(Some(Blessing::Failed(JobResult { message, ..result })));
            }
        }
        Ok(Some(Blessing::Spared(why)))
    }

    fn is_known_failure(&self, job: &Job) -> bool {
        let real_place = || paths::real_place(&self.project.absolute(&job.case.input));
        job.known_verdict.is_some()
            || !self.known_failures.is_empty() && self.known_failures.contains(&real_place())
    }

    fn reason_to_spare(&self, job: &Job) -> Option<&'static str> {
        match job.case.expectation.file_of(Stream::Stdout) {
            _ if job.judge.judging.interactor().is_some() => {
                Some("an interactive case has no one answer")
            }
            Some(ExpectedFile::Absent { possible_answer: Some(_), .. }) => {
                Some("its answer seems to lie beside it under another name")
            }
            Some(ExpectedFile::Found(path))
                if os::files::is_program(&self.project.absolute(path)) =>
            {
                Some("that file is an executable")
            }
            _ => None,
        }
    }
}

impl Proposal {
    /// `difference` says how the file differs from `text`, if it is to be replaced.
    fn for_file(
        file: &ExpectedFile,
        text: &Content,
        difference: Option<JobResult>,
        absence_means_empty: bool,
    ) -> Self {
        let needs_no_file = absence_means_empty && text.len() == 0;
        let blessing = match difference {
            Some(difference) if needs_no_file => Blessing::Removed(difference),
            None if needs_no_file => Blessing::Unchanged,
            _ if !file.is_found() => {
                let start = text.read(0..PREVIEW_BYTES).unwrap_or_default();
                Blessing::Created(head_lines(&start, PREVIEW_LINES))
            }
            Some(difference) => Blessing::Replaced(difference),
            None => Blessing::Unchanged,
        };
        let text = if blessing.is_a_change() { text.clone() } else { Content::default() };
        Self { path: file.path().into(), blessing, text }
    }
}
