//! Reading a spreadsheet that an earlier run wrote.

use std::path::Path;

use csv::StringRecord;

use crate::support::text::encoding;

const FIRST_HEADINGS: [&str; 4] = ["engine", "verdict", "score", "max_score"];

pub struct Sheet {
    header: StringRecord,
    rows: Vec<StringRecord>,
}

impl Sheet {
    /// Absent if there is no such file, or it is not one of caserun's.
    pub fn read(path: &Path) -> Option<Self> {
        let bytes = encoding::read(path).ok()?;
        let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(&*bytes);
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

    /// The most cases that any one engine had.
    pub fn most_cases(&self) -> usize {
        self.column("cases").filter_map(|count| count.parse().ok()).max().unwrap_or(0)
    }

    fn has(&self, heading: &str) -> bool {
        self.headings().any(|own| own == heading)
    }

    fn column(&self, heading: &str) -> impl Iterator<Item = &str> {
        let place = self.headings().position(|own| own == heading);
        self.rows.iter().filter_map(move |row| row.get(place?))
    }
}
