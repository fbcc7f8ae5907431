//! Judging an engine on one input, against an answer that is at hand.

use std::path::Path;

use super::case_judge::CaseJudge;
use super::checker::Pass;
use super::outcome::{Judgement, Outcome};
use super::program_input::{Answer, ProgramInput};
use super::protocol;
use super::protocol::JUDGE_MESSAGE;
use super::value;
use crate::config::{Protocol, Rules, StderrRule};
use crate::model::{Ruling, Stream, Verdict};
use crate::os::Usage;
use crate::program::{Document, Execution, Executor};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};
use crate::support::text::Content;

/// The file in which an ICPC judge asks for the program to be run again, on this input.
const NEXT_PASS: &str = "nextpass.in";

impl CaseJudge {
    pub fn judge(
        &self,
        executor: &mut Executor,
        given: ProgramInput,
        answer: &Answer,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        if let Some(ruling) =
            self.engine.why_it_cannot_run().or_else(|| self.why_not_in_its_folder())
        {
            return Ok(ruling.into());
        }
        let checked = answer.stream(Stream::Stdout).filter(|_| self.judging.uses_a_program());
        let outcome = match checked {
            Some(expected) => self.judge_in_passes(executor, given, Some(expected), cancel)?,
            None => Outcome::by_ending(self.execute(executor, given, cancel)?),
        };
        let Some(execution) = outcome.finished() else { return Ok(outcome) };
        let is_compared = |stream| stream != Stream::Stdout || checked.is_none();
        let mut judgement = outcome.judgement.clone();
        for (stream, expected) in answer.0.iter().filter(|(stream, _)| is_compared(*stream)) {
            let (actual, comparison) =
                (execution.stream(*stream), self.rules.comparison_with(expected.path()));
            judgement = judgement.and(Judgement::by_comparing(
                *stream, expected, actual, comparison, self.diff_size,
            )?);
        }
        if let Some(objective) = self.rules.objective_in_stderr() {
            let is_merged = self.rules.stderr == StderrRule::Merged;
            let stream = if is_merged { Stream::Stdout } else { Stream::Stderr };
            let found = value::find(objective, &[execution.stream(stream)])?;
            judgement.ruling = value::give(judgement.ruling, found.as_deref(), objective, "stderr");
        }
        Ok(Outcome { judgement, ..outcome })
    }

    /// In a folder of the user's, a tree's command might start somebody else's file.
    fn why_not_in_its_folder(&self) -> Option<Ruling> {
        let program = self.engine.executable().filter(|program| program.is_found_by_its_folder)?;
        let why = "its command finds the program in the current folder, so it cannot go with --cwd";
        (!program.runs_in_scratch(&self.rules.invocation)).then(|| Verdict::JudgeError.because(why))
    }

    /// Runs an engine that is taken to be right. If it passes, its streams are the answer.
    pub fn find_answer(
        &self,
        executor: &mut Executor,
        given: ProgramInput,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        if self.judging.interactor().is_some() {
            return self.judge_in_passes(executor, given, None, cancel);
        }
        let first = self.judge(executor, given, &Answer::default(), cancel)?;
        self.to_last_pass(first, |answer| self.judge(executor, given, answer, cancel))
    }

    /// Where a checker may ask for more passes, the answer is what the last one prints. Only the
    /// checker can lead there, and it needs an answer itself, so it is given the output so far.
    /// `first` is of a run without the checker.
    pub fn to_last_pass(
        &self,
        first: Outcome,
        mut judge_by: impl FnMut(&Answer) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let Rules { protocol, max_passes, .. } = *self.rules;
        if self.judging.checker().is_none() || protocol != Protocol::Icpc || max_passes == 1 {
            return Ok(first);
        }
        let mut by_own_output = |outcome: Outcome| match outcome.finished() {
            Some(execution) => judge_by(&Answer::of_stdout(execution.output.clone())),
            None => Ok(outcome),
        };
        let last = by_own_output(first)?;
        if last.verdict().is_pass() { Ok(last) } else { by_own_output(last) }
    }

    /// Runs the program and its checker or interactor, and again for as long as that asks.
    fn judge_in_passes(
        &self,
        executor: &mut Executor,
        given: ProgramInput,
        expected: Option<&Document>,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        let feedback = executor.empty_folder("feedback")?;
        let mut input = given.input.clone();
        let mut stdin = given.stdin.clone();
        let mut heaviest = Usage::default();
        let mut number = 1;
        loop {
            let given = ProgramInput { input: &input, stdin: &stdin, ..given };
            let pass = Pass { judge: self, given, expected, feedback: &feedback, cancel };
            let mut outcome = pass.run(executor)?;
            if let Some(Execution { record, .. }) = &mut outcome.execution {
                // Limits hold for each pass, so the figures are those of the heaviest.
                heaviest = heaviest.max(record.usage);
                record.usage = heaviest;
            }
            if self.rules.protocol == Protocol::Icpc {
                outcome.judge_message =
                    Some(Content::open(&feedback.join(JUDGE_MESSAGE)).unwrap_or_default());
                outcome.team_message = Some(protocol::team_message(&feedback));
            }
            if !outcome.verdict().is_pass() {
                if number > 1 {
                    outcome.judgement.ruling.message.insert_str(0, &format!("in pass {number}, "));
                }
                return Ok(outcome);
            }
            let Some(next) = self.take_next_input(&feedback)? else { return Ok(outcome) };
            if number == self.rules.max_passes {
                let why = format!("the judge asked for another pass, and --max-passes is {number}");
                return Ok(Outcome {
                    judgement: Verdict::JudgeError.because(why).into(),
                    ..outcome
                });
            }
            input = next.into();
            stdin = input.clone();
            number += 1;
        }
    }

    fn take_next_input(&self, feedback: &Path) -> Result<Option<Content>> {
        let path = feedback.join(NEXT_PASS);
        if self.rules.protocol != Protocol::Icpc || !path.exists() {
            return Ok(None);
        }
        let next = Content::open(&path).and_then(|next| std::fs::remove_file(&path).map(|()| next));
        next.map(Some).context(|| format!("cannot read the judge's {NEXT_PASS}"))
    }
}
