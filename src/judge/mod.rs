//! From an input to a verdict: run the engine, then compare or ask the checker.

mod checker;
mod guard;
mod protocol;
mod stored;

use std::path::Path;
use std::sync::Arc;

use checker::Pass;
pub use stored::{StoredCase, open_input};

use crate::cancel::Cancel;
use crate::compare::Both;
use crate::config::{Protocol, Rules};
use crate::diff::{self, Mismatch};
use crate::engine::{Body, Call, Caller, Document, Engine, Execution, broken_limit};
use crate::error::{Context, Result, fail};
use crate::process::{Ending, Usage};
use crate::text::{Content, Printable, tail_lines};
use crate::verdict::{Ruling, Verdict};

const STDERR_LINES: usize = 10;
/// The file in which an ICPC judge asks for the program to be run again, on this input.
const NEXT_PASS: &str = "nextpass.in";

/// All that is needed to judge a case, but the case.
#[derive(Clone)]
pub struct Plan {
    pub engine: Arc<Engine>,
    pub rules: Rules,
    pub checker: Option<Judge>,
    pub interactor: Option<Judge>,
    pub validator: Option<Judge>,
    /// A checker or interactor judges a suite that has no expected files at all.
    pub needs_no_answer: bool,
}

/// A checker, an interactor or a validator, or why it cannot start.
pub type Judge = Result<Arc<Engine>, String>;

#[derive(Clone)]
pub struct Outcome {
    pub ruling: Ruling,
    /// Absent if the engine never ran.
    pub usage: Option<Usage>,
    pub mismatch: Option<Mismatch>,
    /// The last 4 KiB that the program wrote to stderr.
    pub stderr: Vec<u8>,
    pub dialogue: Vec<Printable>,
    /// Present if the engine ran to its end within its limits.
    pub output: Option<Content>,
    /// A reason to doubt a pass.
    pub warning: Option<String>,
}

impl From<Ruling> for Outcome {
    fn from(ruling: Ruling) -> Self {
        Self {
            ruling,
            usage: None,
            mismatch: None,
            stderr: Vec::new(),
            dialogue: Vec::new(),
            output: None,
            warning: None,
        }
    }
}

impl Outcome {
    pub fn stderr_lines(&self) -> Vec<Printable> {
        tail_lines(&self.stderr, STDERR_LINES)
    }
}

impl Plan {
    pub fn with_engine(&self, engine: Arc<Engine>) -> Self {
        Self { engine, ..self.clone() }
    }

    /// The checker, the interactor and the validator, where they were found, and the engine.
    pub fn engines(&self) -> impl Iterator<Item = &Arc<Engine>> {
        let judges = [&self.checker, &self.interactor, &self.validator];
        judges.into_iter().flatten().flatten().chain([&self.engine])
    }

    /// Why the input must not be run, if there is a validator and it does not accept it.
    pub fn validate(
        &self,
        caller: &mut Caller,
        input: &Document,
        cancel: &Cancel,
    ) -> Result<Option<Outcome>> {
        let validator = match &self.validator {
            None => return Ok(None),
            Some(Ok(validator)) => validator,
            Some(Err(why)) => return Ok(Some(Verdict::JudgeError.because(why).into())),
        };
        let call = Call::helper(validator, input, Vec::new(), &self.rules.limits);
        let Execution { report, output, failure } = caller.call(&call, cancel)?;
        let name = &validator.name;
        let ruling = match (broken_limit(&report, output.len(), &call.limits), &report.ending) {
            (Some(limit), _) => Verdict::JudgeError
                .because(format!("the validator {name} broke its own limit ({})", limit.message)),
            (None, Ending::Exited(0 | 42)) => return Ok(None),
            (None, ending @ Ending::NotStarted(_)) => {
                Verdict::JudgeError.because(format!("the validator {name} {ending}"))
            }
            // Many validators refuse by a failed assertion, so a signal counts as a refusal too.
            (None, ending) => {
                let how = failure.map_or(ending.to_string(), |failure| failure.message);
                Verdict::Invalid.because(format!("the validator {name} refused the input: {how}"))
            }
        };
        Ok(Some(Outcome { stderr: report.stderr, ..ruling.into() }))
    }

    /// Runs the engine and judges nothing but how it ended.
    pub fn run(&self, caller: &mut Caller, input: &Document, cancel: &Cancel) -> Result<Outcome> {
        let Execution { report, output, failure } = caller.call(&self.call(input), cancel)?;
        if let (Body::Program(_), Ending::NotStarted(why)) = (&self.engine.body, &report.ending) {
            let name = &self.engine.name;
            fail!("{name} could not start: {why}; if it is a script, check its #! line");
        }
        let did_run = !matches!(self.engine.body, Body::Unbuilt(_));
        Ok(Outcome {
            usage: did_run.then_some(report.usage),
            stderr: report.stderr,
            output: failure.is_none().then_some(output),
            ..failure.unwrap_or(Verdict::Accepted.because("")).into()
        })
    }

    /// Runs an engine that is taken to be right. The outcome's output is the answer to `input`.
    pub fn answer(
        &self,
        caller: &mut Caller,
        input: &Document,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        if self.interactor.is_none() {
            return self.run(caller, input, cancel);
        }
        // There is no answer yet for the interactor to read, nor for a checker to judge RESULT by.
        let unchecked = Self { checker: None, needs_no_answer: true, ..self.clone() };
        unchecked.judge(caller, input, &Vec::new().into(), cancel)
    }

    pub fn judge(
        &self,
        caller: &mut Caller,
        input: &Document,
        expected: &Document,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        if !self.rules.has_own_judge() || matches!(self.engine.body, Body::Unbuilt(_)) {
            let mut outcome = self.run(caller, input, cancel)?;
            if let Some(actual) = outcome.output.clone() {
                self.compare(Both { expected: expected.content.clone(), actual }, &mut outcome)?;
            }
            return Ok(outcome);
        }
        let feedback = caller.empty_folder("feedback")?;
        let mut input = input.clone();
        let mut heaviest = Usage::default();
        let mut number = 1;
        loop {
            let pass = Pass { plan: self, input: &input, expected, feedback: &feedback, cancel };
            let mut outcome = self.judge_pass(&pass, caller)?;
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
            if number == self.rules.max_passes() {
                let why = format!("the judge asked for another pass, and --max-passes is {number}");
                return Ok(Outcome { ruling: Verdict::JudgeError.because(why), ..outcome });
            }
            input = next.into();
            number += 1;
        }
    }

    fn judge_pass(&self, pass: &Pass, caller: &mut Caller) -> Result<Outcome> {
        let mut outcome = match &self.interactor {
            Some(interactor) => pass.interact(interactor, caller)?,
            None => self.run(caller, pass.input, pass.cancel)?,
        };
        match (outcome.output.clone(), &self.checker) {
            (Some(output), Some(checker)) => {
                outcome.ruling = pass.check(checker, caller, &output.into())?
            }
            (Some(result), None) => pass.compare_result(result, &mut outcome)?,
            (None, _) => {}
        }
        Ok(outcome)
    }

    fn take_next_input(&self, feedback: &Path) -> Result<Option<Content>> {
        let path = feedback.join(NEXT_PASS);
        if self.rules.protocol != Protocol::Icpc || !path.exists() {
            return Ok(None);
        }
        let next = Content::open(&path).and_then(|next| std::fs::remove_file(&path).map(|()| next));
        next.map(Some).context(|| format!("cannot read the judge's {NEXT_PASS}"))
    }

    fn compare(&self, texts: Both<Content>, outcome: &mut Outcome) -> Result<()> {
        let explained =
            diff::explain(&self.rules.comparison, &texts).context(|| "cannot compare an output")?;
        if let Some((message, mismatch)) = explained {
            outcome.ruling = Verdict::WrongAnswer.because(message);
            outcome.mismatch = Some(mismatch);
        }
        Ok(())
    }

    fn call<'a>(&'a self, input: &'a Document) -> Call<'a> {
        Call {
            engine: &self.engine,
            input,
            arguments: Vec::new(),
            limits: self.rules.limits,
            io_files: self.rules.io_files.as_ref(),
        }
    }
}
