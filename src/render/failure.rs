//! One failure in a few lines: where, expected, got, and how to run it again.

use super::style::{self, ACTUAL, ADVICE, BAD, EXPECTED, FAINT, PLAIN, STRONG, paint};
use crate::diff::{Mismatch, Row, RowKind};
use crate::summary::CaseResult;
use crate::text::Printable;
use crate::units::counted;

pub fn headline(case: &CaseResult) -> String {
    format!(
        "{} {}: {}\n",
        paint(style::of_verdict(case.verdict), case.verdict),
        paint(STRONG, case.name()),
        case.message()
    )
}

/// All that goes under the headline but the command.
pub fn detail(case: &CaseResult) -> String {
    let diff = case.mismatch.as_deref().map(diff).unwrap_or_default();
    diff + &quoted("end of the dialogue", &case.dialogue) + &quoted("end of stderr", &case.stderr)
}

pub fn whole(case: &CaseResult) -> String {
    let rerun = paint(FAINT, format!("rerun: {}", case.rerun()));
    format!("{}{}    {rerun}\n", headline(case), detail(case))
}

/// Somebody else's lines, behind a bar so that none can pass for one of ours.
pub fn quoted(title: &str, lines: &[Printable]) -> String {
    let title = (!lines.is_empty() && !title.is_empty())
        .then(|| format!("    {}\n", paint(FAINT, format!("{title}:"))));
    title
        .into_iter()
        .chain(lines.iter().map(|line| format!("    {} {line}\n", paint(FAINT, "│"))))
        .collect()
}

fn diff(mismatch: &Mismatch) -> String {
    let digits = mismatch.rows.iter().map(|row| row.line.to_string().len()).max().unwrap_or(1);
    let mut text: String = mismatch.rows.iter().map(|row| diff_row(row, digits)).collect();
    if mismatch.hidden_lines > 0 {
        text += &format!(
            "    {}\n",
            paint(
                FAINT,
                format!("{} not shown", counted(mismatch.hidden_lines, "more differing line"))
            )
        );
    }
    text.extend(
        mismatch.hint.iter().map(|hint| format!("    {} {hint}\n", paint(ADVICE, "hint:"))),
    );
    text
}

fn diff_row(row: &Row, digits: usize) -> String {
    let (sign, colour) = match row.kind {
        RowKind::Gap => return format!("    {}\n", paint(FAINT, format!("{:>digits$}", "⋮"))),
        RowKind::Context => (' ', PLAIN),
        RowKind::Expected => ('-', EXPECTED),
        RowKind::Actual => ('+', ACTUAL),
    };
    let spans: String = row
        .spans
        .iter()
        .map(|span| paint(if span.changed { colour.bold().invert() } else { colour }, &span.text))
        .collect();
    let marker = row.marker.map(|column| {
        format!("{}{}\n", " ".repeat(digits + 7 + usize::from(column)), paint(BAD, '^'))
    });
    format!(
        "    {} {} {spans}\n{}",
        paint(FAINT, format!("{:digits$}", row.line)),
        paint(colour, sign),
        marker.unwrap_or_default()
    )
}
