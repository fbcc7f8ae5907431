//! The reports that hold marks.

use super::earlier::MarkSheet;
use super::feedback::{self, Feedback, Inputs};
use super::gradescope;
use super::marks::{reason_to_keep_feedback, reason_to_keep_sheet};
use super::options::{FEEDBACK_KEY, FeedbackOptions, GRADESCOPE_KEY};
use crate::config::Settings;
use crate::model::Notice;
use crate::model::summary::Summary;
use crate::report::assessment::Assessment;
use crate::report::format::{CSV, Format, Guard, Keep, holds};
use crate::report::github;
use crate::support::error::Result;

/// The core's spreadsheet, which is no longer disposable once it holds marks.
pub const SHEET: Format = Format {
    is_disposable: |path| MarkSheet::read(path).is_some_and(|sheet| !sheet.has_marks()),
    guard: Some(Guard { contents: "marks", reason_to_keep: reason_to_keep_sheet }),
    ..CSV
};

pub const FEEDBACK: Format = Format {
    key: FEEDBACK_KEY,
    folder_of: Some("txt"),
    stand_in: github::IN_TEXT,
    write: write_feedback,
    is_disposable: |_| false,
    guard: Some(Guard { contents: "marks", reason_to_keep: reason_to_keep_feedback }),
};

pub const GRADESCOPE: Format = Format {
    key: GRADESCOPE_KEY,
    folder_of: None,
    stand_in: github::IN_JSON,
    write: |Assessment { summary, .. }, settings, keep| {
        let release =
            settings.options::<FeedbackOptions>().value(|options| options.gradescope_hidden);
        let inputs = Inputs::of(summary, &settings.project);
        keep(None, &|out| gradescope::write(summary, &inputs, release.unwrap_or_default(), out))?;
        Ok(lack_of_text(summary))
    },
    is_disposable: |path| holds(path, r#""test_name_format""#),
    guard: None,
};

fn write_feedback(
    Assessment { summary, .. }: &Assessment,
    Settings { project, .. }: &Settings,
    keep: Keep,
) -> Result<Option<Notice>> {
    let (all, inputs) = (Feedback::all_of(summary), Inputs::of(summary, project));
    let write = |(feedback, name): (&Feedback, String)| {
        keep(Some(&name), &|out| out.write_all(feedback.text(&inputs).as_bytes()))
    };
    // One file that cannot be written must not cost the other students theirs.
    let outcomes = Vec::from_iter(all.iter().zip(feedback::file_names(&all)).map(write));
    outcomes.into_iter().collect::<Result<()>>()?;
    Ok(lack_of_text(summary))
}

fn lack_of_text(summary: &Summary) -> Option<Notice> {
    let note = "the run had no --sandbox, so students are shown nothing that its programs printed";
    (!summary.coverage().for_students && !summary.is_of_a_class()).then(|| Notice::note(note))
}
