//! Judging a case by what its input states, and pointing at the line that a failure is about.

use std::io;

use super::case_judge::CaseJudge;
use super::json::{self, NotJson};
use super::outcome::{Judgement, Outcome};
use super::program_input::{Answer, ProgramInput};
use crate::cases::{BadInlineLine, InlineExpectation};
use crate::config::{Rules, StderrRule};
use crate::model::{
    Case, CompareMode, Mismatch, Notice, NoticeKind, OutputForm, RowKind, Stream, Verdict,
};
use crate::os::Ending;
use crate::program::Executor;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};
use crate::support::paths::Shown;

impl CaseJudge {
    /// `files` is what the case's expected files hold, if it has any.
    pub(super) fn judge_inline(
        &self,
        executor: &mut Executor,
        given: ProgramInput,
        case: &Case,
        takes_any_exit: bool,
        files: Answer,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        let read = InlineExpectation::read(&given.input.content, &self.rules);
        let stated = match read.context(|| "cannot read an input")? {
            Ok(stated) => stated,
            Err(BadInlineLine { line, cause }) => {
                let ruling = Verdict::Invalid.because(cause);
                return Ok(Judgement { input_line: Some(line), ..ruling.into() }.into());
            }
        };
        if self.rules.compares_json()
            && let Some(judgement) = if_not_json(&stated).context(|| "cannot read an input")?
        {
            return Ok(judgement.into());
        }
        let (answer, doubt) = answer(&stated, files, &self.rules);
        let doubt = doubt.or_else(|| exit_file_passed_over(&stated, case));
        let exit = stated.exit.filter(|_| !takes_any_exit).map_or(given.exit, |(code, _)| code);
        let mut outcome = self.judge(executor, ProgramInput { exit, ..given }, &answer, cancel)?;
        outcome.judgement.input_line = broken_line(&stated, &outcome, &self.rules);
        outcome.judgement.doubt = doubt.or(outcome.judgement.doubt);
        Ok(outcome)
    }
}

/// JE at the line where the stated output stops being JSON, if it does.
fn if_not_json(stated: &InlineExpectation) -> io::Result<Option<Judgement>> {
    let stdout = stated.of_stream(Stream::Stdout);
    let Some(last_line) = stdout.input_lines.last() else { return Ok(None) };
    Ok(json::fault_in(&stdout.text.clone().into())?.map(|NotJson { line, cause, .. }| {
        let input_line = Some(*stdout.input_lines.get(line - 1).unwrap_or(last_line));
        let ruling = Verdict::JudgeError.because(format!("the stated output {cause}"));
        Judgement { input_line, ..ruling.into() }
    }))
}

fn exit_file_passed_over(stated: &InlineExpectation, case: &Case) -> Option<Notice> {
    let file = case.expectation.exit_file.as_ref().filter(|file| file.is_found())?;
    let cause =
        format!("it states another exit code than {} does; remove one", file.path().shown());
    (stated.exit?.0 != case.expectation.exit).then(|| NoticeKind::UNOBEYED.says(cause))
}

/// The input's own command at which a run ended badly, if it did.
pub fn line_of_failed_command(case: &Case, outcome: &Outcome) -> Option<u64> {
    let execution = outcome
        .execution
        .as_ref()
        .filter(|execution| execution.failure.is_some() && !execution.is_failed_preparation())?;
    let place =
        case.commands.len().checked_sub(1)?.saturating_sub(execution.commands_left.unwrap_or(0));
    // A wrong exit code at the very end is better shown by the line that states the right one.
    outcome
        .judgement
        .input_line
        .filter(|_| execution.commands_left.is_none())
        .or(Some(case.commands[place].line))
}

/// What the input states takes the place of what `files` has for the same stream. Also returns a
/// fault if a file was passed over for that.
fn answer(stated: &InlineExpectation, files: Answer, rules: &Rules) -> (Answer, Option<Notice>) {
    let stderr = (rules.stderr == StderrRule::Judged).then_some(Stream::Stderr);
    let mut answer = Answer::default();
    let mut fault = None;
    for stream in [Stream::Stdout].into_iter().chain(stderr) {
        let text = &stated.of_stream(stream).text;
        let file = files.stream(stream);
        if let Some(path) = file.and_then(|file| file.path()).filter(|_| !text.is_empty()) {
            let cause =
                format!("it states its own output, so {} is not judged; remove one", path.shown());
            fault = Some(NoticeKind::UNOBEYED.says(cause));
        }
        let file = file.filter(|_| text.is_empty()).cloned();
        answer.0.push((stream, file.unwrap_or_else(|| text.clone().into())));
    }
    (answer, fault)
}

/// The line of the input whose statement the outcome breaks. No line speaks of a crash, or of
/// output that follows all that was expected.
fn broken_line(stated: &InlineExpectation, outcome: &Outcome, rules: &Rules) -> Option<u64> {
    if outcome.verdict() == Verdict::RuntimeError {
        let has_exited = matches!(outcome.execution.as_ref()?.record.ending, Ending::Exited(_));
        return stated.exit.filter(|_| has_exited).map(|(_, line)| line);
    }
    outcome.judgement.differences.iter().find_map(|difference| {
        let line = expected_line(difference.diff.as_ref()?, difference.stream, rules)?;
        let input_lines = &stated.of_stream(difference.stream).input_lines;
        input_lines.get(usize::try_from(line).ok()?.checked_sub(1)?).copied()
    })
}

/// The line of the expected text where the first difference is.
fn expected_line(mismatch: &Mismatch, stream: Stream, rules: &Rules) -> Option<u64> {
    let is_json = stream == Stream::Stdout && rules.compares_json();
    let first_row = mismatch.rows.iter().find(|row| row.kind == RowKind::Expected);
    let is_partial = matches!(rules.comparison.form, OutputForm::Pattern | OutputForm::Contains);
    if is_json || is_partial || rules.comparison.mode == CompareMode::Tokens {
        first_row.map(|row| row.line)
    } else {
        // Up to there the two texts have the same lines.
        Some(mismatch.line)
    }
}
