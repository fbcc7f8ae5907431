//! The formats of reports, and the seam for more.

use std::path::Path;

use super::assessment::Assessment;
use super::{csv, github, html, json, junit, markdown};
use crate::config::Settings;
use crate::model::Notice;
use crate::model::summary::Summary;
use crate::run::{PATCH_HEADING, Patch};
use crate::support::error::Result;
use crate::support::files::Fill;

use crate::support::seams::Seams;
use crate::support::text::Content;
use crate::support::units::counted;

pub struct Format {
    /// Its flag without the dashes, which is its key in the config too.
    pub key: &'static str,
    /// For a report that is a folder, the extension of its files.
    pub folder_of: Option<&'static str>,
    /// How it spells what GitHub would take for a command.
    pub stand_in: &'static str,
    /// It may have something to tell the user.
    pub write: fn(&Assessment, &Settings, Keep) -> Result<Option<Notice>>,
    /// Whether a file is such a report, and holds nothing that another run could not give.
    pub is_disposable: fn(&Path) -> bool,
    pub guard: Option<Guard>,
}

/// Keeps a report from being replaced by a poorer one, which is then put aside.
pub struct Guard {
    /// What messages say that it holds.
    pub contents: &'static str,
    pub reason_to_keep: fn(&Path, &Summary, &Settings) -> Option<&'static str>,
}

/// Is given each file of a report, with its name in the report's folder if the report is one.
pub type Keep<'a> = &'a dyn Fn(Option<&str>, Fill) -> Result<()>;

pub const JSON: Format = Format {
    key: "json",
    folder_of: None,
    stand_in: github::IN_JSON,
    write: |assessment, _, keep| {
        keep(None, &|out| json::write(assessment.summary, out)).map(|()| None)
    },
    is_disposable: |path| holds(path, r#""wall_ns":"#) && holds(path, r#""totals":"#),
    guard: None,
};

pub const JUNIT: Format = Format {
    key: "junit",
    stand_in: github::IN_MARKUP,
    write: |assessment, _, keep| keep(None, &|out| junit::write(assessment, out)).map(|()| None),
    is_disposable: |path| holds(path, r#"<testsuites name="caserun""#),
    ..JSON
};

pub const MARKDOWN: Format = Format {
    key: "markdown",
    stand_in: github::IN_TEXT,
    write: |assessment, _, keep| {
        keep(None, &|out| out.write_all(markdown::render(assessment, usize::MAX).as_bytes()))
            .map(|()| None)
    },
    is_disposable: |path| holds(path, "## ✅ caserun: ") || holds(path, "## ❌ caserun: "),
    ..JSON
};

pub const HTML: Format = Format {
    key: "html",
    stand_in: github::IN_MARKUP,
    write: |assessment, _, keep| keep(None, &|out| html::write(assessment, out)).map(|()| None),
    is_disposable: |path| holds(path, "<title>caserun: "),
    ..JSON
};

pub const CSV: Format = Format {
    key: "csv",
    stand_in: github::IN_TEXT,
    write: |assessment, _, keep| keep(None, &|out| csv::write(assessment, out)).map(|()| None),
    is_disposable: |path| holds(path, "engine,verdict,passed,cases"),
    ..JSON
};

pub const PATCH: Format = Format {
    key: "patch",
    stand_in: github::IN_TEXT,
    write: write_patch,
    is_disposable: |path| holds(path, PATCH_HEADING),
    ..JSON
};

/// Only a command that has run the cases has a patch.
fn write_patch(assessment: &Assessment, _: &Settings, keep: Keep) -> Result<Option<Notice>> {
    let Some(Patch { text, unmended }) = assessment.summary.extras.get() else { return Ok(None) };
    let text = text.as_ref().map_err(Clone::clone)?;
    keep(None, &|out| out.write_all(text))?;
    Ok(match unmended {
        0 if text.is_empty() => None,
        0 => {
            Some(Notice::note("if these changes are meant, `git apply` on the patch accepts them"))
        }
        _ => Some(Notice::note(format!(
            "the patch does not mend {}; `caserun bless --all --dry-run` says why",
            counted(*unmended, "failure")
        ))),
    })
}

impl Format {
    /// The core's and the features'. One of a feature takes the place of an earlier one with its key.
    pub fn all(seams: Seams) -> Vec<&'static Self> {
        let mut formats = Vec::from([&JSON, &JUNIT, &MARKDOWN, &HTML, &CSV, &PATCH]);
        for format in seams.all::<Self>() {
            formats.retain(|earlier| earlier.key != format.key);
            formats.push(format);
        }
        formats
    }

    pub fn flag(&self) -> String {
        format!("--{}", self.key)
    }
}

pub fn holds(path: &Path, sign: &str) -> bool {
    Content::open(path).and_then(|text| text.contains(sign.as_bytes())).unwrap_or(false)
}
