//! From an input to a verdict: run the engine, then compare or ask the checker.

mod case_files;
mod checker;
mod compare;
mod diff;
mod evidence;
mod guard;
mod outcome;
mod protocol;
mod redact;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

pub use case_files::{files_agree, read_input};
use checker::Pass;
use compare::Both;
pub use outcome::Outcome;
use redact::redact;

use crate::config::{
    EngineRef, Judging, Limits, MissingAnswerPolicy, Protocol, ResultJudging, Rules, StderrRule,
};
use crate::engine::{Call, Document, Engine, EngineCache, Execution, Executor, broken_limit};
use crate::model::{ExpectedExit, Role, Verdict};
use crate::os::{Ending, Stderr, Usage};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result, fail};
use crate::support::text::Content;

/// The file in which an ICPC judge asks for the program to be run again, on this input.
const NEXT_PASS: &str = "nextpass.in";

/// The engine, rules and helper programs that a group of cases shares.
#[derive(Clone)]
pub struct CaseJudge {
    pub engine: Arc<Engine>,
    pub rules: Arc<Rules>,
    pub judging: Judging<Arc<Engine>>,
    pub validator: Option<Arc<Engine>>,
    /// Whether a case with no expected file is MISSING.
    pub answers: MissingAnswerPolicy,
}

/// What a program is given in one case, and how it must end.
#[derive(Clone, Copy)]
pub struct ProgramInput<'a> {
    pub input: &'a Document,
    pub arguments: &'a [String],
    /// The rules' own when absent.
    pub exit: Option<ExpectedExit>,
    /// What the case is worth, if that is declared.
    pub points: Option<f64>,
}

/// What a program must print in one case. A stream that is absent here is not judged.
pub struct Answer<'a> {
    pub stdout: Option<&'a Document>,
    pub stderr: Option<&'a Content>,
}

impl<'a> From<&'a Document> for ProgramInput<'a> {
    fn from(input: &'a Document) -> Self {
        Self { input, arguments: &[], exit: None, points: None }
    }
}

impl<'a> From<&'a Document> for Answer<'a> {
    fn from(stdout: &'a Document) -> Self {
        Self { stdout: Some(stdout), stderr: None }
    }
}

impl CaseJudge {
    /// Builds the programs that the rules name. `near` is the folder where `auto` starts looking.
    pub fn new(
        engine: Arc<Engine>,
        rules: &Arc<Rules>,
        near: &Path,
        engines: &mut EngineCache,
    ) -> Result<Self> {
        let mut helper = |named: &EngineRef, role| {
            let helper = engines.engine(named, near)?;
            if helper.solver().is_some() && role != Role::Validator {
                fail!("the built-in {} cannot be the {role}", helper.name)
            }
            Ok(helper)
        };
        Ok(Self {
            engine,
            judging: rules.judging.try_map(&mut helper)?,
            validator: rules
                .validator
                .as_ref()
                .map(|named| helper(named, Role::Validator))
                .transpose()?,
            rules: rules.clone(),
            answers: MissingAnswerPolicy::Required,
        })
    }

    pub fn with_engine(&self, engine: Arc<Engine>) -> Self {
        Self { engine, ..self.clone() }
    }

    pub fn with_limits(&self, limits: Limits) -> Self {
        Self { rules: Arc::new(Rules { limits, ..(*self.rules).clone() }), ..self.clone() }
    }

    /// The helpers that were found, and the engine.
    pub fn engines(&self) -> impl Iterator<Item = &Arc<Engine>> {
        self.judging.programs().chain(&self.validator).chain([&self.engine])
    }

    /// Why the input must not be run, if there is a validator and it does not accept it.
    pub fn validate(
        &self,
        executor: &mut Executor,
        input: &Document,
        cancel: &Cancel,
    ) -> Result<Option<Outcome>> {
        let Some(validator) = &self.validator else { return Ok(None) };
        if let Some(why) = validator.unusable() {
            return Ok(Some(
                Verdict::JudgeError
                    .because(format!("the validator cannot start: {}", why.message))
                    .into(),
            ));
        }
        let call = Call::helper(validator, input, Vec::new(), &self.rules.limits);
        let Execution { record, output, failure, .. } = executor.call(&call, cancel)?;
        let (verdict, what) =
            match (broken_limit(&record, output.len(), &call.limits), &record.ending) {
                (Some(limit), _) => {
                    (Verdict::JudgeError, format!("broke its own limit ({})", limit.message))
                }
                (None, Ending::Exited(0 | 42)) => return Ok(None),
                (None, ending @ Ending::NotStarted(_)) => (Verdict::JudgeError, ending.to_string()),
                // Many validators refuse by a failed assertion, so a signal counts as a refusal too.
                (None, _) => {
                    let how = failure.map(|failure| failure.message).unwrap_or_default();
                    (Verdict::Invalid, format!("refused the input: {how}"))
                }
            };
        let ruling = verdict.because(format!("the validator {} {what}", validator.name));
        Ok(Some(Outcome { stderr: record.stderr, ..ruling.into() }))
    }

    /// Runs the engine and judges nothing but how it ended.
    pub fn run(
        &self,
        executor: &mut Executor,
        question: ProgramInput,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        let Execution { mut record, mut output, failure, left_file } =
            executor.call(&self.call(question), cancel)?;
        if let (Some(_), Ending::NotStarted(why)) = (self.engine.program(), &record.ending) {
            let why = format!(
                "{} could not start: {why}; if it is a script, check its #! line",
                self.engine.name
            );
            return Err(Error::NotStarted(why));
        }
        let redacted = |text: &Content| {
            redact(text, &self.rules.redactions).context(|| "cannot redact an output")
        };
        if failure.is_none() {
            output = redacted(&output)?;
            if self.rules.stderr == StderrRule::Judged {
                record.stderr.start = redacted(&record.stderr.start)?;
            }
        }
        let did_run = self.engine.can_run();
        let mut outcome = Outcome {
            usage: did_run.then_some(record.usage),
            stderr: record.stderr,
            printed: output.clone(),
            output: failure.is_none().then_some(output),
            ..failure.unwrap_or(Verdict::Accepted.because("")).into()
        };
        outcome.find_hint(&self.engine, left_file);
        if matches!(record.ending, Ending::Killed(_))
            && outcome.ruling.verdict == Verdict::RuntimeError
        {
            outcome.advise_debugging(&self.engine);
        }
        Ok(outcome)
    }

    /// Runs an engine that is taken to be right. The outcome's output is the answer to `question`.
    pub fn find_answer(
        &self,
        executor: &mut Executor,
        question: ProgramInput,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        let Some(interactor) = self.judging.interactor() else {
            return self.run(executor, question, cancel);
        };
        // There is no answer yet for the interactor to read, nor for a checker to judge RESULT by.
        let judging = Judging::Interactor(interactor.clone(), ResultJudging::Warning);
        let unchecked = Self { judging, answers: MissingAnswerPolicy::Optional, ..self.clone() };
        unchecked.judge(executor, question, &Answer::from(&Document::default()), cancel)
    }

    pub fn judge(
        &self,
        executor: &mut Executor,
        question: ProgramInput,
        answer: &Answer,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        let mut outcome = match answer.stdout {
            None => self.run(executor, question, cancel)?,
            Some(expected) if self.judging.uses_a_program() && self.engine.can_run() => {
                self.judge_in_passes(executor, question, expected, cancel)?
            }
            Some(expected) => {
                let mut outcome = self.run(executor, question, cancel)?;
                if let Some(actual) = outcome.output.clone() {
                    outcome.compare(
                        &self.rules.comparison,
                        Both { expected: expected.content.clone(), actual },
                    )?;
                }
                outcome
            }
        };
        if let Some(expected) = answer.stderr.filter(|_| outcome.output.is_some()) {
            outcome.compare_stderr(&self.rules.comparison, expected)?;
        }
        Ok(outcome)
    }

    /// Runs the program and its checker or interactor, and again for as long as that asks.
    fn judge_in_passes(
        &self,
        executor: &mut Executor,
        question: ProgramInput,
        expected: &Document,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        let feedback = executor.empty_folder("feedback")?;
        let mut input = question.input.clone();
        let mut heaviest = Usage::default();
        let mut number = 1;
        loop {
            let question = ProgramInput { input: &input, ..question };
            let pass = Pass { judge: self, question, expected, feedback: &feedback, cancel };
            let mut outcome = pass.run(executor)?;
            // Limits hold for each pass, so the figures are those of the heaviest.
            heaviest = heaviest.max(outcome.usage.unwrap_or_default());
            outcome.usage = outcome.usage.map(|_| heaviest);
            if !outcome.ruling.verdict.is_pass() {
                if number > 1 {
                    outcome.ruling.message.insert_str(0, &format!("in pass {number}, "));
                }
                return Ok(outcome);
            }
            let Some(next) = self.take_next_input(&feedback)? else { return Ok(outcome) };
            if number == self.rules.max_passes {
                let why = format!("the judge asked for another pass, and --max-passes is {number}");
                return Ok(Outcome { ruling: Verdict::JudgeError.because(why), ..outcome });
            }
            input = next.into();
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

    fn call<'a>(&'a self, question: ProgramInput<'a>) -> Call<'a> {
        Call {
            engine: &self.engine,
            input: question.input,
            case_input: question.input,
            case_arguments: question.arguments,
            arguments: Vec::new(),
            limits: self.rules.limits,
            invocation: &self.rules.invocation,
            stderr: match self.rules.stderr {
                StderrRule::Unjudged => Stderr::Sampled,
                StderrRule::Judged => Stderr::Whole,
                StderrRule::Merged => Stderr::WithStdout,
            },
            exit: question.exit.unwrap_or(self.rules.exit),
        }
    }
}
