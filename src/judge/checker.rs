//! Calling a checker on an output, or an interactor on a program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::case_judge::CaseJudge;
use super::outcome::{Judgement, Outcome};
use super::program_input::ProgramInput;
use super::protocol::{self, CheckerReply, Decision, JUDGE_MESSAGE};
use super::{score_files, value};
use crate::config::{Judging, Limits, MissingAnswerPolicy, Objective, Protocol, ResultJudging};
use crate::model::{Marking, Role, Ruling, Stream, Verdict};
use crate::os::files::for_old_tools;
use crate::os::{Ending, RunRecord, Stderr};
use crate::program::{Call, Conversation, Document, Execution, Executor, Program, broken_limit};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::text::Content;

/// One run of the program on one input, with the checker or interactor that goes with it.
pub struct Pass<'a> {
    pub judge: &'a CaseJudge,
    pub given: ProgramInput<'a>,
    /// Absent while the answer itself is being found, when only an interactor has a say.
    pub expected: Option<&'a Document>,
    /// The checker's own folder, which is kept from one pass to the next.
    pub feedback: &'a Path,
    pub cancel: &'a Cancel,
}

impl Pass<'_> {
    pub fn run(&self, executor: &mut Executor) -> Result<Outcome> {
        let outcome = match self.judge.judging.interactor() {
            None => Outcome::by_ending(self.judge.execute(executor, self.given, self.cancel)?),
            Some(interactor) if interactor.can_run() => self.converse(interactor, executor)?,
            Some(interactor) => cannot_start(interactor, Role::Interactor).into(),
        };
        let is_icpc_dialogue = self.judge.judging.interactor().is_some()
            && self.judge.rules.protocol == Protocol::Icpc;
        let leaves_output = outcome.verdict().is_pass() && !is_icpc_dialogue;
        let (Some(execution), Some(_), true) = (&outcome.execution, self.expected, leaves_output)
        else {
            return Ok(outcome);
        };
        let output = execution.output.clone();
        let judgement = match self.judge.judging.checker() {
            Some(checker) => {
                let output = Document::from(output);
                let mut ruling = self.check(checker, executor, &output)?;
                for other in &self.judge.more_checkers {
                    if ruling.marks.is_accepted {
                        ruling = self.check(other, executor, &output)?;
                    }
                }
                Judgement::by_checker(ruling)
            }
            None => self.compare_result(output, outcome.judgement)?,
        };
        Ok(Outcome { judgement, ..outcome })
    }

    /// The expected file, unless cases may go without one.
    fn required_answer(&self) -> Option<&Document> {
        self.expected.filter(|_| self.judge.rules.answers != MissingAnswerPolicy::Optional)
    }

    fn check(
        &self,
        checker: &Program,
        executor: &mut Executor,
        actual: &Document,
    ) -> Result<Ruling> {
        if !checker.can_run() {
            return Ok(cannot_start(checker, Role::Checker));
        }
        let reply = self.ask(checker, executor, actual)?;
        if let Some(objective) = &self.judge.rules.objective {
            return Ok(by_value(reply, objective));
        }
        let mut full_marks = None;
        if matches!(reply.decision, Decision::Points(_))
            && self.judge.rules.protocol == Protocol::Testlib
            && !matches!(self.given.marking, Marking::OutOf(_))
            && let Some(answer) = self.required_answer()
            && let Decision::Points(points) = self.ask(checker, executor, answer)?.decision
        {
            // An answer that earns nothing sets no standard: every output would reach it.
            full_marks = Some(points).filter(|&points| points > 0.0);
        }
        Ok(reply.ruling(full_marks.or(self.declared_points())))
    }

    /// A case that is worth nothing sets no standard, since every output would reach it.
    fn declared_points(&self) -> Option<f64> {
        let points = match self.given.marking {
            Marking::OutOf(points) => Some(points),
            _ => self.given.points,
        };
        points.filter(|&points| points > 0.0)
    }

    fn ask(
        &self,
        checker: &Program,
        executor: &mut Executor,
        actual: &Document,
    ) -> Result<CheckerReply> {
        let rules = &self.judge.rules;
        let (input, expected) = self.files(executor)?;
        let nothing = Document::default();
        let (paths, stdin) = match rules.protocol {
            Protocol::Testlib => {
                (vec![input, file_for(actual, "actual", executor)?, expected], &nothing)
            }
            Protocol::Scorer => (vec![input, file_for(actual, "actual", executor)?], &nothing),
            Protocol::Icpc => (vec![input, expected, self.feedback_folder()], actual),
        };
        let call = Call::helper(checker, stdin, self.with_checker_args(paths), &rules.limits);
        let stderr = if rules.objective.is_some() { Stderr::Whole } else { call.stderr };
        let call = Call {
            case_input: self.given.input,
            case_arguments: self.given.arguments,
            stderr,
            ..call
        };
        let execution = executor.call(&call, self.cancel)?;
        self.reply(Role::Checker, &execution.record, &execution.output, &call.limits)
    }

    /// Runs the program against the interactor. If a testlib interactor accepts, the
    /// execution's output is the RESULT file that it wrote, which has not been judged.
    fn converse(&self, interactor: &Program, executor: &mut Executor) -> Result<Outcome> {
        let rules = &self.judge.rules;
        let result = self.feedback_folder().join("result");
        let arguments = self.interactor_arguments(executor, &result)?;
        let call = Call::helper(interactor, self.given.input, arguments, &rules.limits);
        let acceptance = protocol::acceptance(rules.protocol);
        let program = self.judge.call(self.given);
        let (dialogue, failure) =
            match executor.converse(&program, &call, acceptance, self.cancel)? {
                Conversation::Held(dialogue, failure) => (*dialogue, failure),
                Conversation::PreparationFailed(execution) => {
                    return Ok(Outcome::by_ending(*execution));
                }
            };
        self.judge.check_started(&dialogue.program.ending)?;
        let reply =
            self.reply(Role::Interactor, &dialogue.interactor, &Content::default(), &call.limits)?;
        let theirs =
            match rules.objective.as_ref().filter(|_| self.judge.judging.checker().is_none()) {
                Some(objective) => {
                    let stderr = Content::from(dialogue.program.stderr.end.clone());
                    let value = reply.value.clone().or(value::find(objective, &[&stderr])?);
                    by_value(CheckerReply { value, ..reply }, objective)
                }
                None => reply.ruling(self.declared_points()),
            };
        let is_decisive = dialogue.interactor_ended_first && !theirs.verdict.is_pass();
        let ruling = failure.clone().filter(|_| !is_decisive).unwrap_or(theirs);
        let has_result = ruling.verdict.is_pass() && rules.protocol == Protocol::Testlib;
        let output = has_result.then(|| Content::open(&result).ok()).flatten().unwrap_or_default();
        let execution = Execution::new(dialogue.program, output, failure);
        Ok(Outcome::of(Execution { dialogue: dialogue.last_lines, ..execution }, ruling.into()))
    }

    /// Judges the RESULT of an interactor that has `accepted`, where no checker does so.
    fn compare_result(&self, result: Content, accepted: Judgement) -> Result<Judgement> {
        let Some(answer) = self.required_answer() else { return Ok(accepted) };
        let was_asked_for =
            matches!(self.judge.judging, Judging::Interactor(_, ResultJudging::Comparison));
        if !was_asked_for && result.len() == 0 {
            return Ok(accepted);
        }
        let comparison = &self.judge.rules.comparison;
        let mut compared = Judgement::by_comparing(
            Stream::Stdout,
            answer,
            &result,
            comparison,
            self.judge.diff_size,
        )?;
        if !was_asked_for && !compared.ruling.verdict.is_pass() {
            let why = &mut compared.ruling.message;
            *why = format!(
                "in the interactor's RESULT, {why}; if that need not equal the answer, give --checker or --compare none"
            );
        }
        Ok(accepted.and(compared))
    }

    fn interactor_arguments(
        &self,
        executor: &mut Executor,
        result: &Path,
    ) -> Result<Vec<OsString>> {
        let (input, expected) = self.files(executor)?;
        Ok(match (self.judge.rules.protocol, self.required_answer()) {
            (Protocol::Testlib, None) => vec![input.into(), result.into()],
            (Protocol::Testlib, Some(_)) => vec![input.into(), result.into(), expected.into()],
            (Protocol::Icpc | Protocol::Scorer, _) => {
                self.with_checker_args(vec![input, expected, self.feedback_folder()])
            }
        })
    }

    fn with_checker_args(&self, paths: Vec<PathBuf>) -> Vec<OsString> {
        let extra = self.judge.rules.checker_args.iter().map(OsString::from);
        paths.into_iter().map(OsString::from).chain(extra).collect()
    }

    /// It ends in a separator, since checkers add a name to it.
    fn feedback_folder(&self) -> PathBuf {
        for_old_tools(self.feedback).join("")
    }

    /// The paths of the input and of the expected file.
    fn files(&self, executor: &mut Executor) -> Result<(PathBuf, PathBuf)> {
        Ok((
            file_for(self.given.input, "checked-input", executor)?,
            file_for(self.expected.unwrap_or(&Document::default()), "expected", executor)?,
        ))
    }

    fn reply(
        &self,
        role: Role,
        record: &RunRecord,
        stdout: &Content,
        limits: &Limits,
    ) -> Result<CheckerReply> {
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
                score_files::decision(self.feedback, self.given.marking, self.declared_points())
            }
            (decision, _) => decision,
        };
        let value = match &self.judge.rules.objective {
            Some(objective) => {
                let filed = Content::open(&self.feedback.join(JUDGE_MESSAGE)).unwrap_or_default();
                // Of an interactor's stderr only the two ends are kept.
                let end = (role == Role::Interactor).then(|| record.stderr.end.clone());
                let end = Content::from(end.unwrap_or_default());
                value::find(objective, &[stdout, &end, &record.stderr.start, &filed])?
            }
            None => None,
        };
        Ok(CheckerReply {
            role,
            decision,
            value,
            message: protocol::message(record, stdout, self.feedback),
        })
    }
}

/// Where there is a value there are no full marks, so any points are an acceptance.
fn by_value(mut reply: CheckerReply, objective: &Objective) -> Ruling {
    if let Decision::Points(_) = reply.decision {
        reply.decision = Decision::Accepted;
    }
    let (found, place) = (reply.value.take(), format!("what the {} printed", reply.role));
    value::give(reply.ruling(None), found.as_deref(), objective, &place)
}

fn cannot_start(helper: &Program, role: Role) -> Ruling {
    Verdict::JudgeError.because(match helper.unusable() {
        Some(why) => format!("the {role} cannot start: {}", why.message),
        None => format!("the {role} could not start: its build failed"),
    })
}

/// testlib opens its files by `fopen`, which on Windows cannot take every path.
fn file_for(document: &Document, name: &str, executor: &mut Executor) -> Result<PathBuf> {
    Ok(for_old_tools(&executor.file_for(document, name)?))
}
