//! Calling a checker on an output, or an interactor on a program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::compare::Both;
use super::protocol::{self, CheckerReply, Decision};
use super::{CaseJudge, Outcome, ProgramInput};
use crate::config::{Judging, Limits, MissingAnswerPolicy, Protocol, ResultJudging};
use crate::engine::{Call, Document, Engine, Executor, broken_limit};
use crate::model::{Role, Ruling, Verdict};
use crate::os::{Ending, RunRecord};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::text::Content;

/// One run of the program on one input, with the checker or interactor that goes with it.
pub struct Pass<'a> {
    pub judge: &'a CaseJudge,
    pub question: ProgramInput<'a>,
    pub expected: &'a Document,
    /// The checker's own folder, which is kept from one pass to the next.
    pub feedback: &'a Path,
    pub cancel: &'a Cancel,
}

impl Pass<'_> {
    pub fn run(&self, executor: &mut Executor) -> Result<Outcome> {
        match self.judge.judging.interactor() {
            None => {
                let outcome = self.judge.run(executor, self.question, self.cancel)?;
                self.judge_output(outcome, executor)
            }
            Some(interactor) if !interactor.can_run() => {
                Ok(cannot_start(interactor, Role::Interactor).into())
            }
            Some(interactor) => {
                let outcome = self.converse(interactor, executor)?;
                self.judge_output(outcome, executor)
            }
        }
    }

    fn judge_output(&self, mut outcome: Outcome, executor: &mut Executor) -> Result<Outcome> {
        let Some(output) = outcome.output.clone() else { return Ok(outcome) };
        if let Some(checker) = self.judge.judging.checker() {
            outcome.ruling = self.check(checker, executor, &output.into())?;
        } else if self.judge.answers == MissingAnswerPolicy::Required {
            self.compare_result(output, &mut outcome)?;
        }
        Ok(outcome)
    }

    fn check(
        &self,
        checker: &Engine,
        executor: &mut Executor,
        actual: &Document,
    ) -> Result<Ruling> {
        if !checker.can_run() {
            return Ok(cannot_start(checker, Role::Checker));
        }
        let statement = self.ask(checker, executor, actual)?;
        let mut full_marks = None;
        if matches!(statement.decision, Decision::Points(_))
            && self.judge.rules.protocol == Protocol::Testlib
            && self.judge.answers == MissingAnswerPolicy::Required
            && let Decision::Points(points) = self.ask(checker, executor, self.expected)?.decision
        {
            // An answer that earns nothing sets no standard: every output would reach it.
            full_marks = Some(points).filter(|&points| points > 0.0);
        }
        Ok(statement.ruling(full_marks.or(self.declared_points())))
    }

    /// A case that is worth nothing sets no standard, since every output would reach it.
    fn declared_points(&self) -> Option<f64> {
        self.question.points.filter(|&points| points > 0.0)
    }

    fn ask(
        &self,
        checker: &Engine,
        executor: &mut Executor,
        actual: &Document,
    ) -> Result<CheckerReply> {
        let rules = &self.judge.rules;
        let (input, expected) = self.files(executor)?;
        let nothing = Document::default();
        let (paths, stdin) = match rules.protocol {
            Protocol::Testlib => {
                ([input, executor.file_for(actual, "actual")?, expected], &nothing)
            }
            Protocol::Icpc => ([input, expected, self.feedback.join("")], actual),
        };
        let call = Call::helper(checker, stdin, self.with_checker_args(paths), &rules.limits);
        let call = Call {
            case_input: self.question.input,
            case_arguments: self.question.arguments,
            ..call
        };
        let execution = executor.call(&call, self.cancel)?;
        Ok(self.statement("checker", &execution.record, &execution.output, &call.limits))
    }

    /// Runs the program against the interactor. If a testlib interactor accepts, the outcome's
    /// output is the RESULT file that it wrote, which has not been judged.
    fn converse(&self, interactor: &Engine, executor: &mut Executor) -> Result<Outcome> {
        let rules = &self.judge.rules;
        let result = self.feedback.join("result");
        let arguments = self.interactor_arguments(executor, &result)?;
        let call = Call::helper(interactor, self.question.input, arguments, &rules.limits);
        let acceptance = protocol::acceptance(rules.protocol);
        let program = self.judge.call(self.question);
        let (dialogue, failure) = executor.converse(&program, &call, acceptance, self.cancel)?;
        let theirs = self
            .statement("interactor", &dialogue.interactor, &Content::default(), &call.limits)
            .ruling(self.declared_points());
        let is_decisive = dialogue.interactor_ended_first && !theirs.verdict.is_pass();
        let ruling = failure.filter(|_| !is_decisive).unwrap_or(theirs);
        let has_result = ruling.verdict.is_pass() && rules.protocol == Protocol::Testlib;
        Ok(Outcome {
            usage: Some(dialogue.program.usage),
            stderr: dialogue.program.stderr,
            dialogue: dialogue.last_lines,
            output: has_result.then(|| Content::open(&result).unwrap_or_default()),
            ..ruling.into()
        })
    }

    /// Judges the RESULT of an interactor where there is no checker to do so.
    fn compare_result(&self, result: Content, outcome: &mut Outcome) -> Result<()> {
        let comparison = &self.judge.rules.comparison;
        let texts = Both { expected: self.expected.content.clone(), actual: result };
        if matches!(self.judge.judging, Judging::Interactor(_, ResultJudging::Comparison)) {
            return outcome.compare(comparison, texts);
        }
        if texts.actual.len() > 0 && !comparison.accepts(&texts).unwrap_or(false) {
            let advice = "add --checker or --compare to judge it";
            outcome.warning =
                Some(format!("the interactor's RESULT differs from the answer; {advice}"));
        }
        Ok(())
    }

    fn interactor_arguments(
        &self,
        executor: &mut Executor,
        result: &Path,
    ) -> Result<Vec<OsString>> {
        let (input, expected) = self.files(executor)?;
        Ok(match (self.judge.rules.protocol, self.judge.answers) {
            (Protocol::Testlib, MissingAnswerPolicy::Optional) => vec![input.into(), result.into()],
            (Protocol::Testlib, MissingAnswerPolicy::Required) => {
                vec![input.into(), result.into(), expected.into()]
            }
            (Protocol::Icpc, _) => {
                self.with_checker_args([input, expected, self.feedback.join("")])
            }
        })
    }

    fn with_checker_args(&self, paths: [PathBuf; 3]) -> Vec<OsString> {
        let extra = self.judge.rules.checker_args.iter().map(OsString::from);
        paths.into_iter().map(OsString::from).chain(extra).collect()
    }

    /// The paths of the input and of the expected file.
    fn files(&self, executor: &mut Executor) -> Result<(PathBuf, PathBuf)> {
        Ok((
            executor.file_for(self.question.input, "checked-input")?,
            executor.file_for(self.expected, "expected")?,
        ))
    }

    fn statement(
        &self,
        role: &'static str,
        record: &RunRecord,
        stdout: &Content,
        limits: &Limits,
    ) -> CheckerReply {
        // A checker that went over a limit may have been cut short, whatever its exit code.
        let decision = match (broken_limit(record, stdout.len(), limits), &record.ending) {
            (Some(limit), _) => {
                Decision::Broken(format!("broke its own limit ({})", limit.message))
            }
            (None, Ending::Cancelled) => Decision::Broken("was stopped before its verdict".into()),
            (None, _) => Decision::of(self.judge.rules.protocol, record),
        };
        let decision = match (decision, self.judge.rules.protocol) {
            (Decision::Accepted, Protocol::Icpc) => {
                Decision::of_score_files(self.feedback, self.declared_points())
            }
            (decision, _) => decision,
        };
        CheckerReply { role, decision, message: protocol::message(record, stdout, self.feedback) }
    }
}

fn cannot_start(helper: &Engine, role: Role) -> Ruling {
    Verdict::JudgeError.because(match helper.unusable() {
        Some(why) => format!("the {role} cannot start: {}", why.message),
        None => format!("the {role} could not start: its build failed"),
    })
}
