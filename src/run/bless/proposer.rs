//! Deciding whether a case can be blessed, and running it for that.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::parts::BlessedRun;
use super::proposal::{Blessing, NewAnswer, Proposal, Scope, left_alone};
use crate::config::{MissingAnswerPolicy, Rules};
use crate::judge::{Answer, Outcome, why_not_json};
use crate::model::summary::JobResult;
use crate::model::{Expectation, ExpectedFile, Notice, Stream, Verdict};
use crate::os;
use crate::program::Executor;
use crate::run::job::Job;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};
use crate::support::paths;
use crate::support::project::Project;

const KNOWN_FAILURE: &str = "a known failure keeps its answer";

pub struct Proposer<'a> {
    pub scope: Scope,
    pub project: &'a Project,
    /// The real places of the listed inputs, since a link to a folder gives its cases other ids.
    pub known_failures: HashSet<PathBuf>,
    /// By the file that each is about.
    pub faults: HashMap<&'a Path, &'a Notice>,
    /// The inputs of the cases that run only because later ones may build on them.
    pub only_to_run: HashSet<&'a Path>,
}

impl Proposer<'_> {
    /// Runs the job if it has to. One that gives nothing to write has only one proposal.
    pub fn propose(
        &self,
        job: &Job,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Vec<Proposal>> {
        let (expectation, rules) = (&job.case.expectation, &job.judge.rules);
        let for_the_case = |blessing| {
            let file = expectation.files().next().filter(|_| !rules.has_stated_answers());
            Ok(vec![Proposal::without_text(
                file.map_or(&*job.case.input, ExpectedFile::path),
                blessing,
            )])
        };
        if let Some(blessing) = self.unless_writable(job) {
            return for_the_case(self.tried_if_need_be(blessing, job, executor, cancel)?);
        }
        // Only the files that would be replaced if they were wrong have a say.
        let is_replaceable = |file: &ExpectedFile| self.scope == Scope::All && file.is_found();
        let takes_any_exit = self.writable_exit_file(job).is_some()
            || self.scope == Scope::All && rules.has_stated_answers();
        let job = &Job {
            case: job.case.expecting_only(is_replaceable, takes_any_exit).into(),
            ..job.clone()
        };
        let mut outcome = job.run(executor, cancel)?;
        let mut judge_by =
            |answer: &Answer| job.judge.judge_case(executor, &job.case, Some(answer), cancel);
        let lacks_answer = !rules.has_stated_answers()
            && expectation.file_of(Stream::Stdout).is_some_and(|file| !file.is_found());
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
        if !outcome.verdict().is_pass()
            && outcome.judgement.differences.is_empty()
            && outcome.judgement.files.is_empty()
        {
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
        let absence_means_empty = rules.answers == MissingAnswerPolicy::Empty;
        let writes_stdout = (lacks_answer || is_stdout_wrong)
            && !(absence_means_empty && execution.output.len() == 0);
        if writes_stdout
            && rules.compares_json()
            && let Some(why) =
                why_not_json(&execution.output).context(|| "cannot read an output")?
        {
            let judgement = Verdict::WrongAnswer.because(why).into();
            return for_the_case(Blessing::Failed(job.result(&Outcome { judgement, ..outcome })));
        }
        let exit_file = self.writable_exit_file(job);
        let run = BlessedRun {
            job,
            expectation,
            exit_file,
            outcome: &outcome,
            execution,
            project: self.project,
            scope: self.scope,
        };
        match run.proposals(cancel)? {
            Ok(proposals) if proposals.is_empty() => for_the_case(Blessing::Unchanged),
            Ok(proposals) => {
                match if_output_varies(job, expectation, &proposals, executor, cancel)? {
                    Some(failure) => for_the_case(Blessing::Failed(failure)),
                    None => Ok(proposals),
                }
            }
            Err(failure) => for_the_case(Blessing::Failed(*failure)),
        }
    }

    fn writable_exit_file<'j>(&self, job: &'j Job) -> Option<&'j ExpectedFile> {
        job.case
            .expectation
            .exit_file
            .as_ref()
            .filter(|file| self.scope == Scope::All || !file.is_found())
    }

    /// What becomes of a case for which nothing is to be written, if this is one.
    fn unless_writable(&self, job: &Job) -> Option<Blessing> {
        let (expectation, rules) = (&job.case.expectation, &job.judge.rules);
        let has_its_files = expectation.files().all(ExpectedFile::is_found);
        let lacks_another_file =
            expectation.folder.iter().chain(&expectation.exit_file).any(|file| !file.is_found());
        let has_no_answer_file = if rules.has_stated_answers() {
            (self.scope == Scope::Missing && !lacks_another_file)
                .then_some("[[inline]] rules say what is expected")
        } else {
            (!rules.judges_output() && expectation.files().next().is_none())
                .then_some("only the exit code is judged")
        };
        let is_complete =
            self.scope == Scope::Missing && has_its_files && has_no_answer_file.is_none();
        if is_complete || self.only_to_run.contains(&*job.case.input) {
            return Some(Blessing::Unchanged);
        }
        if let Some(fault) = self.faults.get(&*job.case.input) {
            return Some(Blessing::Refused(fault.to_string()));
        }
        if self.is_known_failure(job) {
            return Some(Blessing::Spared(KNOWN_FAILURE));
        }
        let why = has_no_answer_file.or_else(|| self.reason_to_spare(job))?;
        let is_incomplete = !has_its_files && rules.answers == MissingAnswerPolicy::Required;
        Some(if is_incomplete { Blessing::Refused(why.into()) } else { Blessing::Spared(why) })
    }

    /// A case that is left alone still runs if `--all` must say whether it passes, or if later cases may build on it.
    fn tried_if_need_be(
        &self,
        blessing: Blessing,
        job: &Job,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Blessing> {
        let why_it_must_pass = match blessing {
            Blessing::Spared(why) if self.scope == Scope::All && why != KNOWN_FAILURE => Some(why),
            _ => None,
        };
        if why_it_must_pass.is_none() && job.judge.rules.invocation.serial_suite().is_none() {
            return Ok(blessing);
        }
        let outcome = job.run(executor, cancel)?;
        Ok(match why_it_must_pass.filter(|_| !outcome.verdict().is_pass()) {
            Some(why) => Blessing::Failed(left_alone(job.result(&outcome), why)),
            None => blessing,
        })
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

/// Whoever gives `--retries` or `--repeat` doubts that each run is the same, so a new answer must hold in further runs.
fn if_output_varies(
    job: &Job,
    expectation: &Expectation,
    proposals: &[Proposal],
    executor: &mut Executor,
    cancel: &Cancel,
) -> Result<Option<JobResult>> {
    let new_answer = |(stream, file): &(Stream, ExpectedFile)| match proposals
        .iter()
        .find(|proposal| proposal.path == file.path() && proposal.blessing.is_a_change())?
    {
        Proposal { new: NewAnswer::Text(text), .. } => Some((*stream, text.clone().into())),
        _ => None,
    };
    let answer = Answer(expectation.streams.iter().filter_map(new_answer).collect());
    let Rules { retries, passes_needed, .. } = *job.judge.rules;
    let runs =
        if answer.0.is_empty() { 0 } else { (passes_needed - 1).max(u32::from(retries > 0)) };
    for _ in 0..runs {
        let again = job.judge.judge_case(executor, &job.case, Some(&answer), cancel)?;
        if !again.verdict().is_pass() {
            return Ok(Some(left_alone(job.result(&again), "its output changes from run to run")));
        }
    }
    Ok(None)
}
