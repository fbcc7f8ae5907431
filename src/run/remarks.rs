//! What a job gives cause to say, besides its verdict.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::job::Job;
use super::observer::Observer;
use crate::engine::Origin;
use crate::judge::Outcome;
use crate::support::text::Printable;

static PRINTED_SCORE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"Score = -?[0-9]").expect("the pattern is valid"));

/// Those of one run of one job.
#[derive(Default, Serialize, Deserialize)]
pub struct Remarks {
    warning: Option<String>,
    notes: Vec<Note>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Note {
    NormalisedInput,
    UnjudgedScore,
}

impl Note {
    fn text(self) -> &'static str {
        match self {
            Self::NormalisedInput => {
                "inputs with CRLF, a BOM or UTF-16 are passed on as plain UTF-8; --raw-input turns that off"
            }
            Self::UnjudgedScore => {
                r"the checker prints a score, which is not judged; give --maximize 'Score = (\d+)' or --minimize"
            }
        }
    }
}

impl Remarks {
    pub fn of(job: &Job, outcome: &Outcome) -> Self {
        let rules = &job.judge.rules;
        let prints_a_score = rules.judging.uses_a_program()
            && job.objective().is_none()
            && job.case.share.is_none()
            && PRINTED_SCORE.is_match(outcome.message());
        let origin = outcome.input.as_ref().map(|input| &input.origin);
        // Under a declared layout, normalising is a warning where it matters at all.
        let is_normalised =
            matches!(origin, Some(Origin::Normalised(_))) && !rules.warns_of_normalising;
        let notes = [(is_normalised, Note::NormalisedInput), (prints_a_score, Note::UnjudgedScore)];
        Self {
            warning: outcome.warning().map(|warning| format!("{}: {warning}", job.case.id())),
            notes: notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect(),
        }
    }
}

/// Says each note once, and keeps one warning for each job, however often it runs.
#[derive(Default)]
pub struct RemarkLog {
    notes_said: HashSet<Note>,
    warnings: BTreeMap<usize, String>,
}

impl RemarkLog {
    /// `index` is the job's place in the plan.
    pub fn add(&mut self, index: usize, remarks: Remarks, observer: &mut dyn Observer) {
        for note in remarks.notes.into_iter().filter(|note| self.notes_said.insert(*note)) {
            observer.note(note.text());
        }
        self.warnings.extend(remarks.warning.map(|warning| (index, warning)));
    }

    /// In the order of the plan.
    pub fn into_warnings(self) -> impl Iterator<Item = Printable> {
        self.warnings.into_values().map(Printable::from)
    }
}
