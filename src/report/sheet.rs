//! The columns that features add to the spreadsheet.

use crate::model::summary::{Solution, Summary};
use crate::support::text::Printable;

/// Spreadsheets stop at 16,384 columns, so a larger run has none for its cases.
pub const MOST_COLUMNS: usize = 16_000;

/// It is also given the ids of the cases that have a column.
pub type AddColumns = for<'a> fn(&'a Summary, &[&'a str], &mut Sheet<'a>);

#[derive(Default)]
pub struct Sheet<'a> {
    pub after_verdict: Vec<SheetColumn<'a>>,
    pub before_cases: Vec<SheetColumn<'a>>,
    pub after_cases: Vec<SheetColumn<'a>>,
}

pub struct SheetColumn<'a> {
    pub heading: String,
    /// Any text of the user's must have been through [`as_text`].
    pub field: Box<dyn Fn(&'a Solution) -> String + 'a>,
}

impl<'a> SheetColumn<'a> {
    pub fn new(heading: &str, field: impl Fn(&'a Solution) -> String + 'a) -> Self {
        Self { heading: as_text(heading), field: Box::new(field) }
    }
}

/// An apostrophe keeps a spreadsheet from taking a name for a formula, a number or a date.
pub fn as_text(name: &str) -> String {
    let name = Printable::of(name);
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@']);
    let is_figure = !name.is_empty()
        && name.chars().all(|c| c.is_ascii_digit() || ".,:/-%eE ".contains(c))
        && name.contains(char::is_numeric);
    if is_formula || is_figure { format!("'{name}") } else { name.to_string() }
}
