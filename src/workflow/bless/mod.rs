//! Writing expected outputs.

mod writer;

use std::path::PathBuf;

use writer::AnswerWriter;

use crate::engine::{EngineCache, Executor, Resolver};
use crate::judge::{Answer, Judgement, Outcome};
use crate::model::summary::JobResult;
use crate::model::{ExpectedFile, Stream, Verdict};
use crate::os;
use crate::run::{Job, Observer, RunPlan, WorkerPool};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::files::{self, Creation};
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

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Write,
    DryRun,
}

/// What became of one expected file.
pub enum Blessing {
    /// With the first lines of the new answer.
    Created(Vec<Printable>),
    /// With how the old answer differed.
    Replaced(JobResult),
    Unchanged,
    /// Left alone on principle, for this reason.
    Spared(&'static str),
    /// The run gave nothing fit to bless.
    Failed(JobResult),
}

pub struct Blessed {
    /// In the jobs' order. A job that gave nothing to write has only its first file here.
    pub files: Vec<(PathBuf, Blessing)>,
    /// Where replaced answers are kept, if the project keeps anything.
    pub backups: Option<PathBuf>,
}

pub struct Blesser<'a> {
    scope: Scope,
    effect: Effect,
    jobs: &'a [Job],
    project: &'a Project,
    writer: AnswerWriter<'a>,
    cancel: Cancel,
}

impl<'a> Blesser<'a> {
    /// Fails, before anything is written, if an answer would replace some other file of the run.
    pub fn new(
        scope: Scope,
        effect: Effect,
        plan: &'a RunPlan,
        engines: &EngineCache<'a>,
    ) -> Result<Self> {
        let Resolver { settings, cancel, .. } = engines.resolver();
        let may_write = |file: &ExpectedFile| scope == Scope::All || !file.is_found();
        let writer = AnswerWriter::new(plan, may_write, engines)?;
        let (jobs, project) = (&plan.jobs, &settings.project);
        Ok(Self { scope, effect, jobs, project, writer, cancel: cancel.child() })
    }

    pub fn bless_all(self, pool: &WorkerPool, observer: &mut dyn Observer) -> Result<Blessed> {
        let jobs = self.jobs;
        let mut cases = Vec::new();
        observer.begin("blessing", Some(jobs.len() as u64));
        let work = |executor: &mut Executor, index: usize| {
            Ok((index, self.bless(&jobs[index], executor)?))
        };
        pool.try_each(jobs.len(), &self.cancel, work, |case| {
            observer.advance(1);
            cases.push(case);
        })?;
        cases.sort_by_key(|(index, _)| *index);
        let files = cases.into_iter().flat_map(|(_, files)| files).collect();
        Ok(Blessed {
            files,
            backups: self.writer.backups.map(|folder| self.project.relative(folder)),
        })
    }

    fn bless(&self, job: &Job, executor: &mut Executor) -> Result<Vec<(PathBuf, Blessing)>> {
        let expectation = &job.case.expectation;
        let for_the_case = |blessing| {
            let first = expectation.files().next().map(|file| file.path().to_owned());
            Ok(vec![(first.unwrap_or_default(), blessing)])
        };
        if self.scope == Scope::Missing && expectation.files().all(ExpectedFile::is_found) {
            return for_the_case(Blessing::Unchanged);
        }
        if let Some(why) = self.reason_to_spare(job) {
            return for_the_case(Blessing::Spared(why));
        }
        // Only the files that would be replaced if they were wrong have a say.
        let is_replaceable = |file: &ExpectedFile| self.scope == Scope::All && file.is_found();
        let job = &Job { case: job.case.expecting_only(is_replaceable).into(), ..job.clone() };
        let mut outcome = job.run(executor, &self.cancel)?;
        let mut judge_by =
            |answer: &Answer| job.judge.judge_case(executor, &job.case, Some(answer), &self.cancel);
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
        let is_stdout_wrong = outcome.judgement.difference_in(Stream::Stdout).is_some();
        if is_stdout_wrong && job.judge.judging.checker().is_some() {
            // A checker that crashes rejects everything, so the new answer must do better than the old.
            let again = judge_by(&Answer::of_stdout(execution.output.clone()))?;
            if !again.verdict().is_pass() {
                return for_the_case(Blessing::Failed(job.result(&again)));
            }
        }
        let bless_stream = |(stream, file): &(Stream, ExpectedFile)| {
            // Each file's account shows only its own diff.
            let account = outcome.judgement.difference_in(*stream).map(|difference| {
                let differences = vec![difference.clone()];
                let judgement = Judgement { differences, ..outcome.judgement.clone() };
                job.result(&Outcome { judgement, ..outcome.clone() })
            });
            self.write(file, execution.stream(*stream), account)
        };
        expectation.streams.iter().map(bless_stream).collect()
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

    /// `difference` says how the file differs from `text`, if it is to be replaced.
    fn write(
        &self,
        file: &ExpectedFile,
        text: &Content,
        difference: Option<JobResult>,
    ) -> Result<(PathBuf, Blessing)> {
        let path = self.project.absolute(file.path());
        let writes = self.effect == Effect::Write;
        let blessing = if !file.is_found() {
            if writes && files::create(&path, &|out| text.write_to(out))? == Creation::AlreadyThere
            {
                Blessing::Spared("something else has that name")
            } else {
                Blessing::Created(head_lines(
                    &text.read(0..PREVIEW_BYTES).unwrap_or_default(),
                    PREVIEW_LINES,
                ))
            }
        } else if let Some(difference) = difference {
            if writes {
                self.writer.replace(&path, text, &self.cancel)?;
            }
            Blessing::Replaced(difference)
        } else {
            Blessing::Unchanged
        };
        Ok((file.path().into(), blessing))
    }
}
