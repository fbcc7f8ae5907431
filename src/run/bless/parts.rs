//! From a run that is fit to be blessed to a proposal for each place where its case keeps an expectation.

use super::proposal::{Blessing, NewAnswer, Proposal, Scope, left_alone};
use super::restate::Restatement;
use crate::cases::InlineExpectation;
use crate::config::MissingAnswerPolicy;
use crate::judge::{Judgement, Outcome, updated_answer};
use crate::model::summary::JobResult;
use crate::model::{Expectation, ExpectedFile, Stream, Verdict};
use crate::os::Ending;
use crate::os::FolderContents;
use crate::program::{Execution, wrong_exit};
use crate::run::job::Job;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};
use crate::support::paths::Shown;
use crate::support::project::Project;
use crate::support::text::Content;

pub struct BlessedRun<'a> {
    pub job: &'a Job,
    /// All of the case's, though the job was judged by only a part.
    pub expectation: &'a Expectation,
    /// Present if it may be written.
    pub exit_file: Option<&'a ExpectedFile>,
    pub outcome: &'a Outcome,
    pub execution: &'a Execution,
    pub project: &'a Project,
    pub scope: Scope,
}

impl BlessedRun<'_> {
    /// The inner error is the case's failure, if no change to its files would make it pass.
    pub fn proposals(&self, cancel: &Cancel) -> Result<Result<Vec<Proposal>, Box<JobResult>>> {
        let Self { job, expectation, execution, .. } = *self;
        let stated = self.stated()?;
        let is_in_a_file = |stream| {
            let is_stated = !stated.of_stream(stream).text.is_empty();
            expectation.file_of(stream).filter(|file| {
                !job.judge.rules.has_stated_answers() || file.is_found() && !is_stated
            })
        };
        let mut proposals = Vec::new();
        let mut to_state = Restatement::default();
        for stream in [Stream::Stdout, Stream::Stderr] {
            let is_wrong = self.outcome.judgement.difference_in(stream).is_some();
            match is_in_a_file(stream) {
                Some(file) => proposals.push(self.for_stream(stream, file)?),
                None if is_wrong => {
                    to_state.streams.push((stream, execution.stream(stream).clone()))
                }
                None => {}
            }
        }
        proposals.extend(
            expectation
                .folder
                .as_ref()
                .map(|folder| self.for_folder(folder, cancel))
                .transpose()?,
        );

        let code = if let Ending::Exited(code) = execution.record.ending { code } else { 0 };
        let wrong_exit = wrong_exit(code, stated.exit.map_or(expectation.exit, |(exit, _)| exit));
        let exit_account = wrong_exit.map(|message| {
            self.account(Judgement {
                input_line: stated.exit.map(|(_, line)| line),
                ..Verdict::RuntimeError.because(message).into()
            })
        });
        match (exit_account.clone(), self.exit_file.filter(|_| stated.exit.is_none())) {
            (None, _) => {}
            (account, Some(file)) => {
                let text = NewAnswer::Text(format!("{code}\n").into_bytes().into());
                proposals.push(Proposal::for_file(file, text, account, false));
            }
            (Some(_), None) if stated.exit.is_some() => to_state.exit = Some(code),
            (Some(failure), None) => return Ok(Err(failure.into())),
        }

        if !to_state.streams.is_empty() || to_state.exit.is_some() {
            let account = exit_account
                .filter(|_| to_state.streams.is_empty())
                .unwrap_or_else(|| job.result(self.outcome));
            match self.restated_input(&stated, &to_state)? {
                Ok(text) => {
                    let (blessing, new) =
                        (Blessing::Replaced(account), NewAnswer::Text(text.into()));
                    proposals.push(Proposal { path: job.case.input.clone(), blessing, new });
                }
                Err(why) => return Ok(Err(left_alone(account, why).into())),
            }
        }
        Ok(Ok(proposals))
    }

    fn stated(&self) -> Result<InlineExpectation> {
        let rules = &self.job.judge.rules;
        let input = self.outcome.input.as_ref().filter(|_| rules.has_stated_answers());
        let read = input.map(|input| InlineExpectation::read(&input.content, rules)).transpose();
        // An input with a bad line is INVALID, and does not get here.
        Ok(read.context(|| "cannot read an input")?.and_then(Result::ok).unwrap_or_default())
    }

    fn restated_input(
        &self,
        stated: &InlineExpectation,
        to_state: &Restatement,
    ) -> Result<Result<Vec<u8>, &'static str>> {
        if self.scope == Scope::Missing {
            return Ok(Err("only --all changes what an input states"));
        }
        let input = &self.job.case.input;
        if self.project.absolute(input).is_symlink() {
            return Ok(Err("it is a link, and other cases may share what it leads to"));
        }
        let restated = Content::open(&self.project.absolute(input))
            .and_then(|text| to_state.applied_to(&text, stated, &self.job.judge.rules));
        restated.context(|| format!("cannot read {}", input.shown()))
    }

    fn for_stream(&self, stream: Stream, file: &ExpectedFile) -> Result<Proposal> {
        let (rules, judgement) = (&self.job.judge.rules, &self.outcome.judgement);
        let mut text = self.execution.stream(stream).clone();
        let needs_no_file = rules.answers == MissingAnswerPolicy::Empty && text.len() == 0;
        let difference = judgement.difference_in(stream);
        if difference.is_some() || !file.is_found() {
            let old = if file.is_found() {
                Content::open(&self.project.absolute(file.path()))
            } else {
                Ok(Content::default())
            };
            let updated = old.and_then(|old| updated_answer(&rules.comparison, &old, &text));
            text = updated.context(|| format!("cannot read {}", file.path().shown()))?;
        }
        let account = difference.map(|difference| {
            self.account(Judgement {
                differences: vec![difference.clone()],
                files: Vec::new(),
                ..judgement.clone()
            })
        });
        Ok(Proposal::for_file(file, NewAnswer::Text(text), account, needs_no_file))
    }

    fn for_folder(&self, folder: &ExpectedFile, cancel: &Cancel) -> Result<Proposal> {
        let (judge, judgement) = (&self.job.judge, &self.outcome.judgement);
        let is_wrong = !judgement.files.is_empty();
        let old = is_wrong
            .then(|| FolderContents::read(&self.project.absolute(folder.path()), cancel))
            .transpose()?;
        let new = judge
            .updated_folder(&old.unwrap_or_default(), &self.execution.files)
            .context(|| "cannot read a program's files")?;
        let needs_no_file = !folder.is_found()
            && self.execution.files.files_and_links().next().is_none()
            && judge.rules.answers == MissingAnswerPolicy::Empty;
        let account = is_wrong
            .then(|| self.account(Judgement { differences: Vec::new(), ..judgement.clone() }));
        Ok(Proposal::for_file(folder, NewAnswer::Folder(new), account, needs_no_file))
    }

    /// Each file's account shows only its own diff.
    fn account(&self, judgement: Judgement) -> JobResult {
        self.job.result(&Outcome { judgement, ..self.outcome.clone() })
    }
}
