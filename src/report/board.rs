//! Many engines' results, with a row for each engine and a column for each case.

use std::collections::HashMap;

use super::table::{Cell, Table};
use crate::model::summary::{JobResult, Solution, Summary};
use crate::support::text::Printable;
use crate::support::units::Nanos;

#[derive(Default)]
pub struct Board<'a> {
    pub title: Option<String>,
    /// The cases' ids.
    pub cases: Vec<&'a str>,
    pub rows: Vec<BoardRow<'a>>,
    /// More about the same engines. The terminal shows it only under a title.
    pub table: Option<Table>,
    /// Lines to go under it.
    pub remarks: Vec<String>,
}

pub struct BoardRow<'a> {
    pub solution: &'a Solution,
    /// What the board calls the engine.
    pub name: String,
    /// One for each case, absent where that job was not selected.
    pub cells: Vec<Option<&'a JobResult>>,
    pub score: Cell,
    /// How many rows it beats, where the count of passes does not decide that.
    pub rank: Option<usize>,
    /// Words to go after it, in place of its first failure.
    pub note: Option<String>,
    pub check: Option<Check>,
}

/// Whether an engine did what was expected of it, where that is not simply to pass.
pub struct Check {
    /// Absent if that is not known.
    pub holds: Option<bool>,
    /// Why it does not hold, or is not known.
    pub remark: Option<String>,
}

impl<'a> Board<'a> {
    pub fn of(summary: &'a Summary) -> Self {
        Self::split(summary, 1, |_| 0).remove(0)
    }

    /// This many boards. `place_of` says which of them an engine is on.
    pub fn split(
        summary: &'a Summary,
        count: usize,
        place_of: impl Fn(&Solution) -> usize,
    ) -> Vec<Self> {
        let mut boards = Vec::from_iter((0..count).map(|_| Self::default()));
        let mut row_places = HashMap::new();
        for solution in &summary.solutions {
            let place = place_of(solution);
            if let Some(board) = boards.get_mut(place) {
                row_places.insert(&solution.engine, (place, board.rows.len()));
                board.rows.push(BoardRow {
                    solution,
                    name: solution.engine.to_string(),
                    cells: Vec::new(),
                    score: Cell::default(),
                    rank: None,
                    note: None,
                    check: None,
                });
            }
        }
        let mut columns = HashMap::new();
        for result in &summary.results {
            let Some(&(place, row)) = row_places.get(&result.engine) else { continue };
            let Self { cases, rows, .. } = &mut boards[place];
            let column = *columns.entry((place, &result.id)).or_insert_with(|| {
                cases.push(&result.id);
                cases.len() - 1
            });
            let cells = &mut rows[row].cells;
            cells.resize(cells.len().max(column + 1), None);
            cells[column] = Some(result);
        }
        for Self { cases, rows, .. } in &mut boards {
            rows.iter_mut().for_each(|row| row.cells.resize(cases.len(), None));
        }
        boards
    }

    /// A case without the folders that all the cases share, and without `.in`.
    pub fn short_case(&self, id: &str) -> Printable {
        let shared = self.cases.first().zip(self.cases.last()).map_or(0, |(first, last)| {
            let same = first.bytes().zip(last.bytes()).take_while(|(a, b)| a == b).count();
            first.as_bytes()[..same]
                .iter()
                .rposition(|&byte| byte == b'/')
                .map_or(0, |slash| slash + 1)
        });
        let name =
            self.cases.first().and_then(|first| id.strip_prefix(&first[..shared])).unwrap_or(id);
        Printable::of(name.strip_suffix(".in").unwrap_or(name))
    }
}

impl<'a> BoardRow<'a> {
    pub fn results(&self) -> impl Iterator<Item = &'a JobResult> {
        self.cells.iter().flatten().copied()
    }

    /// How many of its results come from an earlier run.
    pub fn reused(&self) -> usize {
        self.results().filter(|result| result.reused).count()
    }

    pub fn passed(&self) -> usize {
        self.results().filter(|result| result.verdict.is_pass()).count()
    }

    pub fn longest_time(&self) -> Option<Nanos> {
        self.results().filter_map(JobResult::time).max()
    }

    pub fn first_failure(&self) -> Option<&'a JobResult> {
        self.results().find(|result| result.verdict.is_failure())
    }

    pub fn is_as_expected(&self) -> bool {
        self.check.as_ref().is_some_and(|check| check.holds == Some(true))
    }

    /// Why it is not as expected.
    pub fn complaint(&self) -> Option<&str> {
        self.check.as_ref().filter(|check| check.holds == Some(false))?.remark.as_deref()
    }

    /// Empty if it has no check.
    pub fn check_mark(&self) -> &'static str {
        match self.check.as_ref().map(|check| check.holds) {
            None => "",
            Some(None) => "skip",
            Some(Some(true)) => "ok",
            Some(Some(false)) => "FAIL",
        }
    }
}
