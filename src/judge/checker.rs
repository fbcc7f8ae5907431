//! The testlib and ICPC protocols for checkers and interactors.

use std::ffi::OsString;
use std::path::PathBuf;

use super::{Judge, Outcome, Plan};
use crate::cancel::Cancel;
use crate::config::Protocol;
use crate::engine::{Body, Call, Caller, Document};
use crate::error::Result;
use crate::process::{Ending, Report};
use crate::text::{Content, Printable, tail_lines};
use crate::verdict::{Ruling, Verdict};

const MESSAGE_LINES: usize = 4;

pub fn check(
    plan: &Plan,
    judge: &Judge,
    caller: &mut Caller,
    [input, actual, expected]: [&Document; 3],
    cancel: &Cancel,
) -> Result<Ruling> {
    let checker = match judge {
        Ok(checker) => checker,
        Err(why) => return Ok(Verdict::JudgeError.because(why)),
    };
    let (input, expected) =
        (caller.file_for(input, "checked-input")?, caller.file_for(expected, "expected")?);
    let feedback = caller.empty_folder("feedback")?;
    let nothing = Document::from(Vec::new());
    let (paths, stdin) = match plan.rules.protocol {
        Protocol::Testlib => ([input, caller.file_for(actual, "actual")?, expected], &nothing),
        Protocol::Icpc => ([input, expected, feedback.join("")], actual),
    };
    let arguments = paths
        .map(OsString::from)
        .into_iter()
        .chain(plan.rules.checker_args.iter().map(OsString::from));
    let execution = caller
        .call(&Call::helper(checker, stdin, arguments.collect(), &plan.rules.limits), cancel)?;
    Ok(ruling(
        "checker",
        plan.rules.protocol,
        &execution.report,
        said(&execution.report, &execution.output, feedback),
    ))
}

pub fn interact(
    plan: &Plan,
    judge: &Judge,
    caller: &mut Caller,
    input: &Document,
    expected: &Document,
    cancel: &Cancel,
) -> Result<Outcome> {
    let interactor = match judge {
        Ok(interactor) if matches!(interactor.body, Body::Unbuilt(_)) => {
            return Ok(Verdict::JudgeError
                .because("the interactor could not start: its build failed")
                .into());
        }
        Ok(interactor) => interactor,
        Err(why) => return Ok(Verdict::JudgeError.because(why).into()),
    };
    let (protocol, feedback) = (plan.rules.protocol, caller.empty_folder("feedback")?);
    let (given, answer, result) = (
        caller.file_for(input, "checked-input")?,
        caller.file_for(expected, "expected")?,
        feedback.join("result"),
    );
    let mut arguments: Vec<OsString> = vec![given.into()];
    match protocol {
        Protocol::Testlib => arguments.extend(
            [result.clone().into()]
                .into_iter()
                .chain((!plan.needs_no_answer).then(|| answer.into())),
        ),
        Protocol::Icpc => {
            arguments.extend([answer.into(), feedback.join("").into()]);
            arguments.extend(plan.rules.checker_args.iter().map(OsString::from));
        }
    }
    let call = Call::helper(interactor, input, arguments, &plan.rules.limits);
    let (dialogue, failure) =
        caller.converse(&plan.call(input), &call, acceptance(protocol), cancel)?;
    let theirs = ruling(
        "interactor",
        protocol,
        &dialogue.interactor,
        said(&dialogue.interactor, &Vec::new().into(), feedback),
    );
    let ruling = match (failure, &plan.checker) {
        _ if dialogue.interactor_ended_first && !theirs.verdict.is_pass() => theirs,
        (Some(failure), _) => failure,
        (None, Some(checker)) if theirs.verdict.is_pass() && protocol == Protocol::Testlib => {
            let result = Content::open(&result).unwrap_or_else(|_| Vec::new().into());
            check(plan, checker, caller, [input, &result.into(), expected], cancel)?
        }
        (None, _) => theirs,
    };
    let Report { usage, stderr, .. } = dialogue.program;
    Ok(Outcome { usage: Some(usage), stderr, dialogue: dialogue.last_lines, ..ruling.into() })
}

fn acceptance(protocol: Protocol) -> i32 {
    match protocol {
        Protocol::Testlib => 0,
        Protocol::Icpc => 42,
    }
}

/// A judge's message, from the first place that has one. A script's crash is on stderr.
fn said(report: &Report, stdout: &Content, feedback: PathBuf) -> String {
    let start = |content: &Content| content.read(0..4096).map(Vec::from).unwrap_or_default();
    let filed = Content::open(&feedback.join("judgemessage.txt"))
        .map(|file| start(&file))
        .unwrap_or_default();
    let places =
        [&filed, &report.stderr, &start(stdout)].map(|text| tail_lines(text, MESSAGE_LINES));
    let lines: Vec<Printable> =
        places.into_iter().find(|lines| !lines.is_empty()).unwrap_or_default();
    Vec::from_iter(lines.iter().map(|line| line.trim())).join(" / ")
}

fn ruling(role: &str, protocol: Protocol, report: &Report, message: String) -> Ruling {
    let rejections: &[i32] = match protocol {
        Protocol::Testlib => &[1, 2, 4, 7, 8],
        Protocol::Icpc => &[43],
    };
    let (verdict, account) = match &report.ending {
        &Ending::Exited(code) if code == acceptance(protocol) => {
            return Verdict::Accepted.because(message);
        }
        Ending::Exited(code) if rejections.contains(code) => {
            (Verdict::WrongAnswer, "rejected the output".to_owned())
        }
        Ending::Exited(code) => {
            let name = format!("{protocol:?}").to_lowercase();
            (
                Verdict::JudgeError,
                format!(
                    "exited with code {code}, which --protocol {name} does not allow for a verdict"
                ),
            )
        }
        ending => (Verdict::JudgeError, ending.to_string()),
    };
    verdict.because(format!(
        "the {role} {account}{}{message}",
        if message.is_empty() { "" } else { ": " }
    ))
}
