//! Putting one input to the engine and to a reference that is taken to be right.

use std::sync::Arc;

use crate::engine::{Document, Engine, Executor, InputFormat};
use crate::judge::{Answer, CaseJudge, Outcome, ProgramInput};
use crate::model::{Role, Verdict};
use crate::os::Captured;
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result};
use crate::support::text::{Content, tail_lines};
use crate::support::units::Nanos;

/// A smaller input gets this many times the time that the original took, and at least a second.
const SHRINKING_SLACK: u64 = 10;
const REPEATS: usize = 3;
const LAST_WORDS_LINES: usize = 5;

#[derive(Clone)]
pub struct Differential {
    pub judge: CaseJudge,
    reference: CaseJudge,
}

/// What one input showed.
pub enum InputResult {
    Agreed,
    Disagreed(Box<Disagreement>),
    /// Nothing about the engine, for this reason, which names the program at fault.
    Void(String),
}

pub struct Disagreement {
    pub input: Vec<u8>,
    /// The reference's output.
    pub answer: Content,
    /// The engine's.
    pub outcome: Outcome,
    reference_time: Nanos,
}

impl Differential {
    pub fn new(judge: CaseJudge, reference: Arc<Engine>) -> Result<Self> {
        judge.engine.require_built(Role::Engine)?;
        reference.require_built(Role::Reference)?;
        for (helper, role) in
            [(judge.validator.as_ref(), Role::Validator), (judge.judging.checker(), Role::Checker)]
        {
            if let Some(helper) = helper {
                helper.require_built(role)?;
            }
        }
        let reference = judge.with_engine(reference).with_limits(judge.rules.limits.for_helper());
        Ok(Self { judge, reference })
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
            let limits = &mut Arc::make_mut(&mut judge.rules).limits;
            limits.time = limits.time.min(enough);
        };
        let mut tightened = self.clone();
        tighten(&mut tightened.reference, original.reference_time);
        if original.outcome.ruling.verdict != Verdict::TimeLimit {
            tighten(&mut tightened.judge, original.outcome.usage.unwrap_or_default().cpu);
        }
        tightened
    }

    pub fn try_input(
        &self,
        executor: &mut Executor,
        input: Vec<u8>,
        cancel: &Cancel,
    ) -> Result<InputResult> {
        let document = Document::from(input.clone());
        if let Some(refusal) = self.judge.validate(executor, &document, cancel)? {
            return Ok(InputResult::Void(refusal.ruling.message + &last_words(&refusal.stderr)));
        }
        let question = ProgramInput::from(&document);
        let reference = self.reference.find_answer(executor, question, cancel)?;
        if !reference.ruling.verdict.is_pass() {
            let what = format!("got {}: {}", reference.ruling.verdict, reference.ruling.message);
            return Ok(InputResult::Void(blame(
                "reference",
                &self.reference.engine,
                &what,
                &reference.stderr,
            )));
        }
        let answer = reference.output.unwrap_or_default();
        let outcome =
            self.judge.judge(executor, question, &Answer::from(&answer.clone().into()), cancel)?;
        let reference_time = reference.usage.unwrap_or_default().cpu;
        Ok(match outcome.ruling.verdict {
            Verdict::Accepted => InputResult::Agreed,
            Verdict::JudgeError => InputResult::Void(outcome.ruling.message),
            _ => InputResult::Disagreed(Box::new(Disagreement {
                input,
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
        let verdict = first.outcome.ruling.verdict;
        // Each repeat of a timeout costs the whole limit.
        for _ in 0..if verdict == Verdict::TimeLimit { 1 } else { REPEATS } {
            match self.try_input(executor, first.input.clone(), cancel)? {
                InputResult::Disagreed(again) if again.outcome.ruling.verdict == verdict => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Like [`Self::trial`], where an input that shows nothing is an error.
    pub fn disagreement_on(
        &self,
        executor: &mut Executor,
        input: Vec<u8>,
        cancel: &Cancel,
    ) -> Result<Option<Disagreement>> {
        match self.try_input(executor, input, cancel)? {
            InputResult::Agreed => Ok(None),
            InputResult::Disagreed(disagreement) => Ok(Some(*disagreement)),
            InputResult::Void(why) => Err(Error::Failed(why)),
        }
    }
}

/// A message that names a helper and says `what` it did wrong.
pub fn blame(role: &str, engine: &Engine, what: &str, stderr: &Captured) -> String {
    format!("the {role} {} {what}{}", engine.name, last_words(stderr))
}

fn last_words(stderr: &Captured) -> String {
    tail_lines(&stderr.end, LAST_WORDS_LINES).iter().map(|line| format!("\n{line}")).collect()
}
