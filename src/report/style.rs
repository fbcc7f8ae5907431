//! Colours, named by role, and columns.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::model::Verdict;
use crate::model::summary::JobResult;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// For the one cell that is wrong among many that are merely bad.
pub const ALARM: Style = BAD.invert();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const ADVICE: Style = AnsiColor::Cyan.on_default();
pub const EXPECTED: Style = AnsiColor::Green.on_default();
pub const ACTUAL: Style = AnsiColor::Red.on_default();

/// One long entry must not push the other columns off the screen.
const WIDEST_COLUMN: usize = 56;

/// Whether text is drawn for a terminal in colour, or plain for anywhere else.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ink {
    Colour,
    Plain,
}

impl Ink {
    pub fn paint(self, style: Style, text: impl Display) -> String {
        match self {
            Self::Colour => format!("{style}{text}{style:#}"),
            Self::Plain => text.to_string(),
        }
    }
}

pub fn of_verdict(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Accepted => GOOD,
        Verdict::Skipped => FAINT,
        Verdict::Missing | Verdict::Invalid | Verdict::JudgeError => CAUTION,
        _ => BAD,
    }
}

/// Pads by screen columns, which for Korean are not characters.
pub fn padded(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// The width of a column that holds these.
pub fn column_width(entries: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
    entries.into_iter().map(|entry| entry.as_ref().width()).max().unwrap_or(0).min(WIDEST_COLUMN)
}

/// A known failure is no cause for alarm.
pub fn of_result(result: &JobResult) -> Style {
    if result.known {
        FAINT
    } else if result.flaky {
        CAUTION
    } else {
        of_verdict(result.verdict)
    }
}
