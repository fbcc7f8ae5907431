//! Calling a checker on an output, or an interactor on a program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::protocol::{self, Finding, Statement};
use super::{Judge, Outcome, Plan};
use crate::cancel::Cancel;
use crate::compare::Both;
use crate::config::{Limits, Protocol};
use crate::engine::{Body, Call, Caller, Document, Engine, broken_limit};
use crate::error::Result;
use crate::process::{Ending, Report};
use crate::text::Content;
use crate::verdict::{Ruling, Verdict};

/// One run of the program on one input, with the judge that goes with it.
pub struct Pass<'a> {
    pub plan: &'a Plan,
    pub input: &'a Document,
    pub expected: &'a Document,
    /// The judge's own folder, which is kept from one pass to the next.
    pub feedback: &'a Path,
    pub cancel: &'a Cancel,
}

impl Pass<'_> {
    pub fn check(&self, judge: &Judge, caller: &mut Caller, actual: &Document) -> Result<Ruling> {
        let checker = match judge {
            Ok(checker) => checker,
            Err(why) => return Ok(Verdict::JudgeError.because(why)),
        };
        let statement = self.ask(checker, caller, actual)?;
        let mut full_marks = None;
        if matches!(statement.finding, Finding::Points(_)) && !self.plan.needs_no_answer {
            // An answer that earns nothing sets no standard: every output would reach it.
            if let Finding::Points(points) = self.ask(checker, caller, self.expected)?.finding {
                full_marks = Some(points).filter(|&points| points > 0.0);
            }
        }
        Ok(statement.ruling(full_marks))
    }

    fn ask(&self, checker: &Engine, caller: &mut Caller, actual: &Document) -> Result<Statement> {
        let rules = &self.plan.rules;
        let (input, expected) = self.files(caller)?;
        let nothing = Document::from(Vec::new());
        let (paths, stdin) = match rules.protocol {
            Protocol::Testlib => ([input, caller.file_for(actual, "actual")?, expected], &nothing),
            Protocol::Icpc => ([input, expected, self.feedback.join("")], actual),
        };
        let mut arguments = Vec::from(paths.map(OsString::from));
        arguments.extend(rules.checker_args.iter().map(OsString::from));
        let call = Call::helper(checker, stdin, arguments, &rules.limits);
        let execution = caller.call(&call, self.cancel)?;
        Ok(self.statement("checker", &execution.report, &execution.output, &call.limits))
    }

    /// Runs the program against the interactor. If a testlib interactor accepts, the outcome's
    /// output is the RESULT file that it wrote, which has not been judged.
    pub fn interact(&self, judge: &Judge, caller: &mut Caller) -> Result<Outcome> {
        let interactor = match judge {
            Ok(interactor) if matches!(interactor.body, Body::Unbuilt(_)) => {
                let why = "the interactor could not start: its build failed";
                return Ok(Verdict::JudgeError.because(why).into());
            }
            Ok(interactor) => interactor,
            Err(why) => return Ok(Verdict::JudgeError.because(why).into()),
        };
        let rules = &self.plan.rules;
        let result = self.feedback.join("result");
        let call = Call::helper(
            interactor,
            self.input,
            self.interactor_arguments(caller, &result)?,
            &rules.limits,
        );
        let acceptance = protocol::acceptance(rules.protocol);
        let (dialogue, failure) =
            caller.converse(&self.plan.call(self.input), &call, acceptance, self.cancel)?;
        let no_stdout = Vec::new().into();
        let theirs = self
            .statement("interactor", &dialogue.interactor, &no_stdout, &call.limits)
            .ruling(None);
        let is_decisive = dialogue.interactor_ended_first && !theirs.verdict.is_pass();
        let ruling = failure.filter(|_| !is_decisive).unwrap_or(theirs);
        let has_result = ruling.verdict.is_pass() && rules.protocol == Protocol::Testlib;
        Ok(Outcome {
            usage: Some(dialogue.program.usage),
            stderr: dialogue.program.stderr,
            dialogue: dialogue.last_lines,
            output: has_result.then(|| Content::open(&result).unwrap_or(no_stdout)),
            ..ruling.into()
        })
    }

    /// Judges the RESULT of an interactor where there is no checker to do so.
    pub fn compare_result(&self, result: Content, outcome: &mut Outcome) -> Result<()> {
        let is_chosen = self.plan.rules.is_comparison_chosen;
        if self.plan.needs_no_answer || result.len() == 0 && !is_chosen {
            return Ok(());
        }
        let texts = Both { expected: self.expected.content.clone(), actual: result };
        if is_chosen {
            return self.plan.compare(texts, outcome);
        }
        let mut trial = outcome.clone();
        self.plan.compare(texts, &mut trial)?;
        if !trial.ruling.verdict.is_pass() {
            let advice = "add --checker or --compare to judge it";
            outcome.warning =
                Some(format!("the interactor's RESULT differs from the answer; {advice}"));
        }
        Ok(())
    }

    fn interactor_arguments(&self, caller: &mut Caller, result: &Path) -> Result<Vec<OsString>> {
        let rules = &self.plan.rules;
        let (input, expected) = self.files(caller)?;
        Ok(match rules.protocol {
            Protocol::Testlib if self.plan.needs_no_answer => vec![input.into(), result.into()],
            Protocol::Testlib => vec![input.into(), result.into(), expected.into()],
            Protocol::Icpc => {
                let paths = [input, expected, self.feedback.join("")].map(OsString::from);
                paths.into_iter().chain(rules.checker_args.iter().map(OsString::from)).collect()
            }
        })
    }

    fn files(&self, caller: &mut Caller) -> Result<(PathBuf, PathBuf)> {
        Ok((
            caller.file_for(self.input, "checked-input")?,
            caller.file_for(self.expected, "expected")?,
        ))
    }

    fn statement(
        &self,
        role: &'static str,
        report: &Report,
        stdout: &Content,
        limits: &Limits,
    ) -> Statement {
        // A judge that went over a limit may have been cut short, whatever its exit code.
        let finding = match (broken_limit(report, stdout.len(), limits), &report.ending) {
            (Some(limit), _) => Finding::Broken(format!("broke its own limit ({})", limit.message)),
            (None, Ending::Cancelled) => Finding::Broken("was stopped before its verdict".into()),
            (None, _) => Finding::of(self.plan.rules.protocol, report),
        };
        Statement { role, finding, message: protocol::message(report, stdout, self.feedback) }
    }
}
