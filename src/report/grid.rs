//! Boards as terminal text, with a mark for each case.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::assessment::Assessment;
use super::board::{Board, BoardRow};
use super::style::{self, BAD, FAINT, GOOD, Ink, column_width, padded};
use super::wording::shown;
use crate::model::Verdict;
use crate::support::text::Printable;

/// Marks always get this many columns, even if the line then wraps.
const LEAST_ROOM: usize = 10;
/// The verdict, the time, and the gaps between columns.
const FIXED_WIDTH: usize = 19;

/// The column that says whether a solution is as expected.
const CHECK_WIDTH: usize = "  FAIL  ".len();

/// How the cases' part of a row is drawn.
enum Folding {
    /// One mark stands for this many cases, and is that of the first to fail.
    Marks(usize),
    /// The count of passes in each folder, under its name.
    Folders(Vec<(String, Range<usize>)>),
}

/// Every board, for a screen of this width.
pub fn render(Assessment { boards, ink, .. }: &Assessment, width: usize) -> String {
    let block = |board: &Board| match &board.title {
        Some(title) => {
            let table = board
                .table
                .as_ref()
                .map(|table| format!("\n{}", table.text(CHECK_WIDTH, width, *ink)));
            let remarks = String::from_iter(board.remarks.iter().map(|line| format!("{line}\n")));
            format!(
                "{}\n{}{}{remarks}\n",
                ink.paint(style::STRONG, title),
                rows(board, width, *ink),
                shown(table)
            )
        }
        None => rows(board, width, *ink) + "\n",
    };
    boards.iter().map(block).collect()
}

pub fn mark(verdict: Verdict) -> char {
    match verdict {
        Verdict::Accepted => '.',
        Verdict::Missing => '?',
        Verdict::Skipped => '-',
        other => other.to_string().chars().next().unwrap_or('?'),
    }
}

fn rows(board: &Board, width: usize, ink: Ink) -> String {
    let name_width = column_width(board.rows.iter().map(|row| &row.name));
    let verdict_width =
        column_width(board.rows.iter().map(|row| row.solution.verdict.to_string())).max(3);
    let score_width = column_width(board.rows.iter().map(|row| &*row.score.text));
    let lead_width = if board.title.is_some() { CHECK_WIDTH } else { 2 };
    let left_width = lead_width + name_width + verdict_width + 4;
    let reuse_width = column_width(board.rows.iter().map(reuse_mark));
    let room = width
        .saturating_sub(reuse_width)
        .saturating_sub(lead_width + name_width + score_width + FIXED_WIDTH + verdict_width - 3)
        .max(LEAST_ROOM);
    let folding = Folding::fitting(board, room);
    let heading =
        folding.heading().map(|text| format!("{:left_width$}{}\n", "", ink.paint(FAINT, text)));
    let mut text = heading.unwrap_or_default();
    for row in &board.rows {
        let draw = |ink: Ink| {
            let check_mark = padded(&format!("  {}", row.check_mark()), lead_width);
            let tone = row
                .check
                .as_ref()
                .and_then(|check| check.holds)
                .map_or(FAINT, |is_right| if is_right { GOOD } else { BAD });
            let verdict = row.solution.verdict;
            let score = if score_width > 0 {
                format!("  {:>score_width$}", &*row.score.text)
            } else {
                String::new()
            };
            format!(
                "{}{}  {}  {}{score}  {}",
                ink.paint(tone, check_mark),
                padded(&row.name, name_width),
                ink.paint(style::of_verdict(verdict), format!("{verdict:verdict_width$}")),
                folding.cells(row, ink),
                ink.paint(FAINT, format!("{:>7}{}", shown(row.longest_time()), reuse_mark(row)))
            )
        };
        // A row's note starts at one column, with or without a time.
        let line = draw(ink);
        text += if row.note.is_some() { &line } else { line.trim_end() };
        let first = row.first_failure().filter(|result| result.verdict.blames_engine());
        let first = first.map(|result| format!("  first at {}", board.short_case(&result.id)));
        let fits = |words: &String| draw(Ink::Plain).width() + words.width() <= width;
        match row.note.as_ref().map(|words| format!("  {words}")) {
            Some(words) if fits(&words) => text += &ink.paint(FAINT, words),
            Some(words) => text += &format!("\n{:lead_width$}{}", "", ink.paint(FAINT, words)),
            None => text.extend(first.filter(fits).map(|words| ink.paint(FAINT, words))),
        }
        text += "\n";
        text.extend(
            row.complaint().map(|words| format!("{:lead_width$}{}\n", "", ink.paint(BAD, words))),
        );
    }
    text
}

fn reuse_mark(row: &BoardRow) -> String {
    match row.reused() {
        0 => String::new(),
        count if count == row.results().count() => "  reused".into(),
        count => format!("  {count} reused"),
    }
}

impl Folding {
    fn fitting(board: &Board, room: usize) -> Self {
        if board.cases.len() <= room {
            return Self::Marks(1);
        }
        let folder = |id: &&str| id.rsplit('/').nth(1).unwrap_or_default().to_owned();
        let mut folders = Vec::new();
        let mut start = 0;
        for cases in board.cases.chunk_by(|a, b| folder(a) == folder(b)) {
            let widest_count = format!("{0}/{0}", cases.len());
            folders.push((
                format!("{:>1$}", Printable::of(folder(&cases[0])), widest_count.len()),
                start..start + cases.len(),
            ));
            start += cases.len();
        }
        let fits = folders.iter().map(|(name, _)| name.width() + 2).sum::<usize>() <= room + 2;
        if fits && folders.len() > 1 {
            Self::Folders(folders)
        } else {
            Self::Marks(board.cases.len().div_ceil(room))
        }
    }

    fn heading(&self) -> Option<String> {
        match self {
            Self::Marks(1) => None,
            Self::Marks(cases) => Some(format!("{cases} cases to a mark")),
            Self::Folders(folders) => {
                Some(Vec::from_iter(folders.iter().map(|(name, _)| &**name)).join("  "))
            }
        }
    }

    fn cells(&self, row: &BoardRow, ink: Ink) -> String {
        let verdicts = |range: Range<usize>| {
            Vec::from_iter(row.cells[range].iter().flatten().map(|result| result.verdict))
        };
        let telling = |verdicts: &[Verdict]| {
            verdicts
                .iter()
                .copied()
                .min_by_key(|verdict| (!verdict.is_failure(), verdict.is_pass()))
        };
        match self {
            Self::Marks(cases) => {
                let starts = (0..row.cells.len()).step_by(*cases);
                let marks = starts
                    .map(|start| telling(&verdicts(start..row.cells.len().min(start + cases))));
                marks
                    .map(|verdict| {
                        verdict.map_or(" ".into(), |verdict| {
                            ink.paint(style::of_verdict(verdict), mark(verdict))
                        })
                    })
                    .collect()
            }
            Self::Folders(folders) => {
                let count = |(name, range): &(String, Range<usize>)| {
                    let verdicts = verdicts(range.clone());
                    let passed = verdicts.iter().filter(|verdict| verdict.is_pass()).count();
                    let text =
                        format!("{:>1$}", format!("{passed}/{}", verdicts.len()), name.width());
                    ink.paint(telling(&verdicts).map_or(FAINT, style::of_verdict), text)
                };
                Vec::from_iter(folders.iter().map(count)).join("  ")
            }
        }
    }
}
