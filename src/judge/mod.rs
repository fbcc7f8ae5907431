//! From an input to a verdict: run the engine, then compare or ask the checker.

mod checker;
mod stored;

use std::sync::Arc;

pub use stored::{StoredCase, open_input};

use crate::cancel::Cancel;
use crate::compare::Both;
use crate::config::Rules;
use crate::diff::{self, Mismatch};
use crate::engine::{Body, Call, Caller, Document, Engine, Execution};
use crate::error::{Context, Result, fail};
use crate::process::{Ending, Usage};
use crate::text::{Content, Printable, tail_lines};
use crate::verdict::{Ruling, Verdict};

const STDERR_LINES: usize = 10;

/// All that is needed to judge a case, but the case.
#[derive(Clone)]
pub struct Plan {
    pub engine: Arc<Engine>,
    pub rules: Rules,
    pub checker: Option<Judge>,
    pub interactor: Option<Judge>,
    /// A checker or interactor judges a suite that has no expected files at all.
    pub needs_no_answer: bool,
}

/// A checker or an interactor, or why it cannot start.
pub type Judge = Result<Arc<Engine>, String>;

#[derive(Clone)]
pub struct Outcome {
    pub ruling: Ruling,
    /// Absent if the engine never ran.
    pub usage: Option<Usage>,
    pub mismatch: Option<Mismatch>,
    /// The end of it.
    pub stderr: Vec<u8>,
    pub dialogue: Vec<Printable>,
    /// Present if the engine ran to its end within its limits.
    pub output: Option<Content>,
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

    /// The checker and the interactor, where they were found, and the engine.
    pub fn engines(&self) -> impl Iterator<Item = &Arc<Engine>> {
        [&self.checker, &self.interactor].into_iter().flatten().flatten().chain([&self.engine])
    }

    /// Runs the engine and judges nothing but how it ended.
    pub fn run(&self, caller: &mut Caller, input: &Document, cancel: &Cancel) -> Result<Outcome> {
        let Execution { report, output, failure } = caller.call(&self.call(input), cancel)?;
        if let (Body::Program(_), Ending::NotStarted(why)) = (&self.engine.body, &report.ending) {
            fail!(
                "{} could not start: {why}; if it is a script, check its #! line",
                self.engine.name
            );
        }
        let did_run = !matches!(self.engine.body, Body::Unbuilt(_));
        Ok(Outcome {
            usage: did_run.then_some(report.usage),
            stderr: report.stderr,
            output: failure.is_none().then_some(output),
            ..failure.unwrap_or(Verdict::Accepted.because("")).into()
        })
    }

    pub fn judge(
        &self,
        caller: &mut Caller,
        input: &Document,
        expected: &Document,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        Ok(match &self.interactor {
            Some(interactor) if !matches!(self.engine.body, Body::Unbuilt(_)) => {
                checker::interact(self, interactor, caller, input, expected, cancel)?
            }
            _ => {
                let mut outcome = self.run(caller, input, cancel)?;
                match (outcome.output.clone(), &self.checker) {
                    (Some(output), Some(judge)) => {
                        outcome.ruling = checker::check(
                            self,
                            judge,
                            caller,
                            [input, &output.into(), expected],
                            cancel,
                        )?
                    }
                    (Some(actual), None) => self.compare(
                        Both { expected: expected.content.clone(), actual },
                        &mut outcome,
                    )?,
                    (None, _) => {}
                }
                outcome
            }
        })
    }

    fn compare(&self, texts: Both<Content>, outcome: &mut Outcome) -> Result<()> {
        let explained =
            diff::explain(&self.rules.comparison, &texts).context(|| "cannot compare an output")?;
        if let Some((message, mismatch)) = explained {
            (outcome.ruling, outcome.mismatch) =
                (Verdict::WrongAnswer.because(message), Some(mismatch));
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
