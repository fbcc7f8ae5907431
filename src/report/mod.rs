//! Presentation only: each module turns data into one format.

pub mod bench;
pub mod bench_conclusion;
mod bench_values;
pub mod blessing;
pub mod console;
mod csv;
mod explanation;
pub mod failure;
pub mod generating;
pub mod github;
pub mod grid;
pub mod html;
pub mod json;
mod junit;
mod markdown;
pub mod progress;
pub mod style;
mod subtasks;
mod table;
pub mod terminal;
mod verification;
mod wording;

use std::io::{self, Write};

use crate::config::ReportFormat;
use crate::model::summary::Summary;

pub fn write(format: ReportFormat, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    match format {
        ReportFormat::Json => json::write(summary, out),
        ReportFormat::Junit => junit::write(summary, out),
        ReportFormat::Markdown => out.write_all(markdown::render(summary, usize::MAX).as_bytes()),
        ReportFormat::Html => html::write(summary, out),
        ReportFormat::Csv => csv::write(summary, out),
    }
}
