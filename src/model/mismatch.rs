//! A short account of how an output is wrong, which every report can draw.

use serde::{Deserialize, Serialize};

use crate::support::text::Printable;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mismatch {
    /// Where the output first goes wrong, counting lines and characters from 1.
    pub line: u64,
    pub column: u64,
    pub differing_lines: u64,
    /// Differing lines that are not among the rows.
    pub hidden_lines: u64,
    pub rows: Vec<Row>,
    pub hint: Option<Printable>,
}

/// One line of a diff.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub kind: RowKind,
    pub line: u64,
    pub spans: Vec<Span>,
    /// The screen columns between the row's start and its first difference.
    pub marker: Option<u16>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RowKind {
    Context,
    Expected,
    Actual,
    /// Stands for lines that are left out.
    Gap,
}

/// A stretch of a row that is all right, or all wrong.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub text: Printable,
    pub changed: bool,
}

/// One file in which a program's folder is not as expected.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileDifference {
    /// From the top of the folder.
    pub path: Printable,
    /// It goes on as a sentence about the file, such as `is absent`.
    pub message: Printable,
    pub mismatch: Option<Mismatch>,
}

/// How much of a failure is drawn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum DiffSize {
    /// Enough for somebody who can open the files.
    Brief,
    /// For a log, whose reader cannot.
    Whole,
}

impl DiffSize {
    /// The most differing lines that are drawn.
    pub fn lines(self) -> usize {
        self.choose(5, 1000)
    }

    /// The screen columns of text in a row.
    pub fn columns(self) -> usize {
        self.choose(64, 240)
    }

    pub fn choose<T>(self, brief: T, whole: T) -> T {
        if self == Self::Brief { brief } else { whole }
    }
}

impl Mismatch {
    /// Keeps its first rows, and counts the others among the hidden lines.
    pub fn cut_to(&mut self, rows: usize) {
        let dropped = self.rows.split_off(rows.min(self.rows.len()));
        let count = |kind| dropped.iter().filter(|row| row.kind == kind).count() as u64;
        self.hidden_lines += count(RowKind::Expected).max(count(RowKind::Actual));
        self.rows.shrink_to_fit();
    }
}
