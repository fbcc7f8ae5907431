//! Presentation only: each module turns data into one format.

pub mod bench;
pub mod bench_conclusion;
mod bench_values;
pub mod blessing;
pub mod console;
mod csv;
pub mod earlier;
mod explanation;
pub mod failure;
mod feedback;
pub mod github;
mod gradescope;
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

use self::feedback::{Feedback, Inputs};
use crate::config::ReportFormat;
use crate::model::summary::Summary;
use crate::support::error::Result;
use crate::support::files::Fill;
use crate::support::project::Project;

/// Is given each file of a report, with its name in the report's folder if the report is one.
pub type Keep<'a> = &'a dyn Fn(Option<&str>, Fill) -> Result<()>;

pub fn write(format: ReportFormat, summary: &Summary, project: &Project, keep: Keep) -> Result<()> {
    match format {
        ReportFormat::Json => keep(None, &|out| json::write(summary, out)),
        ReportFormat::Junit => keep(None, &|out| junit::write(summary, out)),
        ReportFormat::Markdown => {
            keep(None, &|out| out.write_all(markdown::render(summary, usize::MAX).as_bytes()))
        }
        ReportFormat::Html => keep(None, &|out| html::write(summary, out)),
        ReportFormat::Csv => keep(None, &|out| csv::write(summary, out)),
        ReportFormat::Gradescope => {
            keep(None, &|out| gradescope::write(summary, &Inputs::of(summary, project), out))
        }
        ReportFormat::Feedback => {
            let (all, inputs) = (Feedback::all_of(summary), Inputs::of(summary, project));
            let write = |(own, name): (&Feedback, String)| {
                keep(Some(&name), &|out| out.write_all(own.text(&inputs).as_bytes()))
            };
            // One file that cannot be written must not cost the other students theirs.
            Vec::from_iter(all.iter().zip(feedback::file_names(&all)).map(write))
                .into_iter()
                .collect()
        }
    }
}

pub fn feedback_file_names(summary: &Summary) -> Vec<String> {
    feedback::file_names(&Feedback::all_of(summary))
}
