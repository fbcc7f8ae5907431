//! Many engines' results as tables, with a row for each engine and a column for each case.

use std::collections::HashMap;

use super::wording::value_text;
use crate::model::summary::{JobResult, PackageReport, Solution, Summary};
use crate::support::text::Printable;
use crate::support::units::Nanos;

/// A run has one table, and a verification has one for each package.
pub struct Table<'a> {
    pub package: Option<&'a PackageReport>,
    /// The cases' ids.
    pub cases: Vec<&'a str>,
    pub rows: Vec<TableRow<'a>>,
}

pub struct TableRow<'a> {
    pub solution: &'a Solution,
    /// One for each case, absent where that job was not selected.
    pub cells: Vec<Option<&'a JobResult>>,
}

impl<'a> Table<'a> {
    pub fn all_of(summary: &'a Summary) -> Vec<Self> {
        let packages = summary.packages.iter().filter(|_| summary.kind.has_expectations());
        let empty = |package| Self { package, cases: Vec::new(), rows: Vec::new() };
        let mut tables = Vec::from_iter(packages.clone().map(Some).map(empty));
        if !summary.kind.has_expectations() {
            tables.push(empty(None));
        }
        let table_places: HashMap<_, usize> =
            packages.map(|package| &package.path).zip(0..).collect();
        let mut row_places = HashMap::new();
        for solution in &summary.solutions {
            let own_package =
                solution.check.as_ref().and_then(|check| table_places.get(&check.package));
            let place = own_package.copied().unwrap_or(0);
            if let Some(table) = tables.get_mut(place) {
                row_places.insert(&solution.engine, (place, table.rows.len()));
                table.rows.push(TableRow { solution, cells: Vec::new() });
            }
        }
        let mut columns = HashMap::new();
        for result in &summary.results {
            let Some(&(place, row)) = row_places.get(&result.engine) else { continue };
            let Self { cases, rows, .. } = &mut tables[place];
            let column = *columns.entry((place, &result.id)).or_insert_with(|| {
                cases.push(&result.id);
                cases.len() - 1
            });
            let cells = &mut rows[row].cells;
            cells.resize(cells.len().max(column + 1), None);
            cells[column] = Some(result);
        }
        for Self { cases, rows, .. } in &mut tables {
            rows.iter_mut().for_each(|row| row.cells.resize(cases.len(), None));
        }
        tables
    }

    /// In a package, an engine is named from the folder of solutions.
    pub fn name_of(&self, row: &TableRow) -> String {
        let name = self.inside_package(&row.solution.engine);
        let in_folder =
            ["submissions/", "solutions/"].iter().find_map(|folder| name.strip_prefix(folder));
        in_folder.filter(|_| self.package.is_some()).unwrap_or(name).into()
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

    fn inside_package<'p>(&self, path: &'p str) -> &'p str {
        let inside =
            self.package.and_then(|package| path.strip_prefix(&*package.path)?.strip_prefix('/'));
        inside.unwrap_or(path)
    }
}

impl<'a> TableRow<'a> {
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
        self.results().filter_map(|result| result.cpu_ns).max()
    }

    pub fn first_failure(&self) -> Option<&'a JobResult> {
        self.results().find(|result| result.verdict.is_failure())
    }

    /// `60/100`, or the mean value with its `relative`, or nothing where there is neither.
    pub fn score(&self) -> String {
        let Solution { score, max_score, mean_value, relative, .. } = *self.solution;
        let points = self.solution.is_scored().then(|| out_of(score, max_score));
        let mean = mean_value.map(|mean| format!("mean {}", value_text(mean)));
        let relative = relative.map(|share| format!("relative {share:.4}"));
        Vec::from_iter([points, mean, relative].into_iter().flatten()).join("  ")
    }

    /// Only for a student's row.
    pub fn how_built(&self) -> Option<String> {
        let student = self.solution.student.as_ref()?;
        Some(format!("{}{}", if student.late { "late; " } else { "" }, student.built))
    }

    /// Empty outside a verification.
    pub fn check_mark(&self) -> &'static str {
        match self.solution.check.as_ref().map(|check| check.as_expected) {
            None => "",
            Some(None) => "skip",
            Some(Some(true)) => "ok",
            Some(Some(false)) => "FAIL",
        }
    }
}

/// `60/100`, or `60` where there is no bound.
pub fn out_of(score: Option<f64>, most: Option<f64>) -> String {
    match most {
        Some(_) => format!("{}/{}", points(score), points(most)),
        None => points(score),
    }
}

/// A score that is unknown, because some of its cases were not judged, is a question mark.
pub fn points(score: Option<f64>) -> String {
    score.map_or("?".into(), |score| ((score * 100.0).round() / 100.0).to_string())
}
