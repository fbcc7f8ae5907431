//! What a search came to, for the screen and as JSON.

use serde::Serialize;

use super::history::{Commit, History};
use super::search::Found;
use crate::model::summary::Status;
use crate::report::style::{BAD, CAUTION, FAINT, Ink, STRONG};
use crate::support::error::Result;

pub struct Conclusion<'a> {
    pub ends: [&'a Commit; 2],
    /// The error says why the ends do not differ.
    pub found: Result<Found, String>,
}

#[derive(Default, Serialize)]
pub struct Record<'a> {
    good: Option<&'a Commit>,
    bad: Option<&'a Commit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_bad: Option<&'a Commit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    share: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    candidates: Vec<&'a Commit>,
}

impl Conclusion<'_> {
    pub fn status(&self) -> Status {
        match self.found {
            Ok(Found::FirstBad(..)) => Status::Passed,
            Ok(Found::Candidates(_) | Found::Unconfirmed(_)) => Status::Broken,
            Err(_) => Status::Failed,
        }
    }

    pub fn record(&self) -> Record<'_> {
        let ends =
            Record { good: Some(self.ends[0]), bad: Some(self.ends[1]), ..Record::default() };
        match &self.found {
            Ok(Found::FirstBad(commit, _, confirmation)) => {
                Record { first_bad: Some(commit), share: Some(confirmation.share), ..ends }
            }
            Ok(Found::Candidates(all)) => {
                Record { candidates: all.iter().map(|(commit, _)| commit).collect(), ..ends }
            }
            Ok(Found::Unconfirmed(_)) | Err(_) => ends,
        }
    }

    pub fn lines(&self, history: &History, ink: Ink) -> Result<Vec<String>> {
        Ok(match &self.found {
            Ok(Found::FirstBad(commit, parent, confirmation)) => {
                let mut lines = vec![
                    format!(
                        "{} {}",
                        ink.paint(BAD, "first bad commit:"),
                        ink.paint(STRONG, history.title(commit)?)
                    ),
                    ink.paint(
                        FAINT,
                        format!(
                            "  by {}; confirmed against {parent}",
                            history.author_and_date(commit)?
                        ),
                    ),
                ];
                lines.extend(confirmation.lines.iter().map(|line| format!("  {line}")));
                lines
            }
            Ok(Found::Candidates(all)) => {
                let mut lines = vec![ink.paint(
                    CAUTION,
                    format!("the first bad commit is one of these {}:", all.len()),
                )];
                for (commit, why) in all {
                    let why = why.as_deref().unwrap_or("it is bad");
                    lines.push(format!(
                        "  {} {}",
                        history.title(commit)?,
                        ink.paint(FAINT, format!("({why})"))
                    ));
                }
                lines
            }
            Ok(Found::Unconfirmed(commit)) => vec![
                ink.paint(CAUTION, "no one commit is confirmed"),
                format!(
                    "  the search ended at {}, but fresh runs do not show that to be worse than its parent",
                    history.title(commit)?
                ),
                "  the change may be spread over many commits, or may come and go from run to run"
                    .into(),
            ],
            Err(why) => vec![format!("{} {why}", ink.paint(CAUTION, "nothing to find:"))],
        })
    }
}
