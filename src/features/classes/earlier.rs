//! Reading the marks that an earlier run wrote, as far as it takes to tell whether they may go.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use csv::StringRecord;
use regex::Regex;

use crate::model::summary::Summary;
use crate::support::text::encoding;

const FIRST_HEADINGS: [&str; 4] = ["engine", "verdict", "score", "max_score"];

const UNJUDGED: [&str; 4] = ["JE", "MISSING", "INVALID", "SKIPPED"];

static CASES_IN_FEEDBACK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^Passed: \S+ of ([\d,]+) case").expect("the pattern is valid")
});

/// How much one student's mark is worth keeping.
#[derive(Clone, Copy)]
pub struct Mark {
    /// Whether every case that bears on it was judged.
    pub is_known: bool,
    pub cases: usize,
}

impl Mark {
    /// One for each of its solutions.
    pub fn all_of(summary: &Summary) -> impl Iterator<Item = Self> {
        let results: HashMap<_, _> = summary.results_by_engine().into_iter().collect();
        summary.solutions.iter().map(move |solution| {
            let cases = results.get(&*solution.engine).map_or(&[][..], Vec::as_slice);
            let has_its_score = !solution.score().is_scored() || solution.score().points.is_some();
            Self {
                is_known: has_its_score
                    && cases.iter().all(|result| result.verdict.is_about_the_engine()),
                cases: cases.len(),
            }
        })
    }

    /// Absent if there is no such file, or it is not feedback.
    pub fn in_feedback(path: &Path) -> Option<Self> {
        let text = String::from_utf8_lossy(&encoding::read(path).ok()?).into_owned();
        let cases = CASES_IN_FEEDBACK.captures(&text)?[1].replace(',', "").parse().ok()?;
        Some(Self {
            is_known: !text.contains("\nScore: ?") && !text.contains(": not judged\n"),
            cases,
        })
    }
}

pub struct MarkSheet {
    header: StringRecord,
    rows: Vec<StringRecord>,
}

impl MarkSheet {
    /// Absent if there is no such file, or it is not one of caserun's.
    pub fn read(path: &Path) -> Option<Self> {
        let bytes = encoding::read(path).ok()?;
        // In many countries a spreadsheet saves it with semicolons.
        let delimiter = bytes.iter().copied().find(|byte| b",;\t".contains(byte))?;
        let mut reader =
            csv::ReaderBuilder::new().delimiter(delimiter).flexible(true).from_reader(&*bytes);
        let header = StringRecord::from_byte_record_lossy(reader.byte_headers().ok()?.clone());
        let rows =
            reader.byte_records().flatten().map(StringRecord::from_byte_record_lossy).collect();
        let sheet = Self { header, rows };
        FIRST_HEADINGS.iter().all(|heading| sheet.has(heading)).then_some(sheet)
    }

    pub fn headings(&self) -> impl Iterator<Item = &str> {
        self.header.iter()
    }

    pub fn is_of_a_class(&self) -> bool {
        self.has("built")
    }

    /// Whether it is of a class, or gives several engines points outside a verification.
    pub fn has_marks(&self) -> bool {
        let has_points = self.column("max_score").any(|most| !most.is_empty());
        self.is_of_a_class() || has_points && self.rows.len() > 1 && !self.has("as_expected")
    }

    /// By the name of each row.
    pub fn marks(&self) -> HashMap<&str, Mark> {
        let field = |row: &'_ StringRecord, heading| {
            row.get(self.headings().position(|text| text == heading)?).map(str::to_owned)
        };
        let mark = |row: &StringRecord| {
            let has_its_score =
                field(row, "max_score")?.is_empty() || !field(row, "score")?.is_empty();
            let is_known = has_its_score && !row.iter().any(|cell| UNJUDGED.contains(&cell));
            Some(Mark { is_known, cases: field(row, "cases")?.parse().ok()? })
        };
        // A name that looks like a number or a formula was written with an apostrophe before it.
        self.rows
            .iter()
            .filter_map(|row| Some((row.get(0)?.trim_start_matches('\''), mark(row)?)))
            .collect()
    }

    fn has(&self, heading: &str) -> bool {
        self.headings().any(|text| text == heading)
    }

    fn column(&self, heading: &str) -> impl Iterator<Item = &str> {
        let place = self.headings().position(|text| text == heading);
        self.rows.iter().filter_map(move |row| row.get(place?))
    }
}
