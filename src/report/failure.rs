//! One failure in a few lines: where, expected, got, and how to run it again.

use super::style::{self, ACTUAL, ADVICE, BAD, EXPECTED, FAINT, Ink, PLAIN, STRONG};
use crate::model::summary::{Evidence, JobResult, RunKind, SourceLine};
use crate::model::{FileDifference, Mismatch, Notice, NoticeKind, Row, RowKind, Span};
use crate::support::text::Printable;
use crate::support::units::counted;

const INDENT: &str = "    ";

pub fn whole(result: &JobResult, ink: Ink) -> String {
    headline(result, ink) + &detail(result, ink) + &rerun(result, ink)
}

pub fn headline(result: &JobResult, ink: Ink) -> String {
    headline_in(RunKind::Single, result, ink)
}

pub fn headline_in(run: RunKind, result: &JobResult, ink: Ink) -> String {
    let verdict = ink.paint(style::of_result(result), result.verdict_text());
    format!("{verdict} {}: {}\n", ink.paint(STRONG, subject(result, run)), result.message())
}

/// The case, and the engine too where the case has several.
pub fn subject(result: &JobResult, run: RunKind) -> String {
    match run {
        RunKind::Single => result.place(),
        RunKind::Many | RunKind::Special(_) => format!("{} on {}", result.engine, result.place()),
    }
}

/// All that goes under the headline but the command.
pub fn detail(result: &JobResult, ink: Ink) -> String {
    let nothing = Evidence::default();
    let evidence = result.evidence.as_deref().unwrap_or(&nothing);
    let mut text =
        result.mismatch.as_deref().map(|mismatch| diff(mismatch, ink)).unwrap_or_default();
    if let Some(mismatch) = &result.stderr_mismatch {
        text += &(faint_line("stderr:", ink) + &diff(mismatch, ink));
    }
    for FileDifference { path, message, mismatch } in &result.files {
        text += &format!("{INDENT}{} {message}\n", ink.paint(STRONG, path));
        text.extend(mismatch.iter().map(|mismatch| diff(mismatch, ink)));
    }
    if let Some(SourceLine { place, code }) = &evidence.source_line {
        text += &titled(place, std::slice::from_ref(code), ink);
    }
    text += &titled("end of the dialogue", &result.dialogue, ink);
    text += &titled("input", &evidence.input, ink);
    text += &titled("output", &evidence.output, ink);
    text += &titled("stderr", &result.stderr, ink);
    text.extend(evidence.hint.iter().map(|hint| hint_line(hint, ink)));
    if !evidence.kept.is_empty() {
        let paths = Vec::from_iter(evidence.kept.iter().map(|path| &**path));
        text += &faint_line(&format!("kept: {}", paths.join(" and ")), ink);
    }
    text
}

pub fn rerun(result: &JobResult, ink: Ink) -> String {
    result.rerun.iter().map(|command| faint_line(&format!("rerun: {command}"), ink)).collect()
}

/// Somebody else's lines, behind a bar so that none can pass for one of ours.
pub fn quoted(lines: &[Printable], ink: Ink) -> String {
    lines.iter().map(|line| format!("{INDENT}{} {line}\n", ink.paint(FAINT, "│"))).collect()
}

/// [`quoted`] under a title, or nothing if there are no lines.
pub fn titled(title: &str, lines: &[Printable], ink: Ink) -> String {
    if lines.is_empty() {
        return String::new();
    }
    faint_line(&format!("{title}:"), ink) + &quoted(lines, ink)
}

fn hint_line(hint: &str, ink: Ink) -> String {
    format!("{INDENT}{} {hint}\n", ink.paint(ADVICE, "hint:"))
}

fn faint_line(text: &str, ink: Ink) -> String {
    format!("{INDENT}{}\n", ink.paint(FAINT, text))
}

fn diff(mismatch: &Mismatch, ink: Ink) -> String {
    let digits = mismatch.rows.iter().map(|row| row.line.to_string().len()).max().unwrap_or(1);
    let mut text: String = mismatch.rows.iter().map(|row| diff_row(row, digits, ink)).collect();
    if mismatch.hidden_lines > 0 {
        text += &faint_line(
            &format!("{} not shown", counted(mismatch.hidden_lines, "more differing line")),
            ink,
        );
    }
    if let Some(hint) = &mismatch.hint {
        text += &hint_line(hint, ink);
    }
    text
}

/// `digits` is the width of the line numbers.
fn diff_row(row: &Row, digits: usize, ink: Ink) -> String {
    let (sign, colour) = match row.kind {
        RowKind::Gap => return faint_line(&format!("{:>digits$}", "⋮"), ink),
        RowKind::Context => (' ', PLAIN),
        RowKind::Expected => ('-', EXPECTED),
        RowKind::Actual => ('+', ACTUAL),
    };
    let span = |span: &Span| {
        ink.paint(if span.changed { colour.bold().invert() } else { colour }, &span.text)
    };
    let spans: String = row.spans.iter().map(span).collect();
    let number = ink.paint(FAINT, format!("{:digits$}", row.line));
    let mut text = format!("{INDENT}{number} {} {spans}\n", ink.paint(colour, sign));
    if let Some(column) = row.marker {
        let lead = " ".repeat(digits + " + ".len() + usize::from(column));
        text += &format!("{INDENT}{lead}{}\n", ink.paint(BAD, '^'));
    }
    text
}

pub fn fault_line(fault: &Notice, ink: Ink) -> String {
    let label = if fault.kind == NoticeKind::ERROR { "error:" } else { "fault:" };
    format!("{} {}", ink.paint(super::style::BAD, label), fault.text())
}
