//! What a job gives cause to say, besides its verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::job::Job;
use super::observer::Observer;
use crate::judge::Outcome;
use crate::model::{Level, Location, Notice};
use crate::program::Origin;

static PRINTED_SCORE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"Score = -?[0-9]").expect("the pattern is valid"));
const NORMALISED_INPUT: &str =
    "inputs with CRLF, a BOM or UTF-16 are passed on as plain UTF-8; --raw-input turns that off";
const UNJUDGED_SCORE: &str = r"the checker prints a score, which is not judged; give --maximize 'Score = (\d+)' or --minimize";

/// Those of one run of one job.
pub fn remarks_on(job: &Job, outcome: &Outcome) -> Vec<Notice> {
    let prints_a_score = job.judge.rules.judging.uses_a_program()
        && job.objective().is_none()
        && job.case.points.is_none()
        && PRINTED_SCORE.is_match(outcome.message());
    let origin = outcome.input.as_ref().map(|input| &input.origin);
    let is_normalised = matches!(origin, Some(Origin::Normalised(_)));
    let notes = [(is_normalised, NORMALISED_INPUT), (prints_a_score, UNJUDGED_SCORE)];
    let notes = notes.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| Notice::note(text));
    let doubt = outcome.doubt().map(|doubt| Notice {
        place: Location::Setting(job.case.input.clone(), None),
        ..doubt.clone()
    });
    notes.chain(doubt).collect()
}

/// Says each note once, and keeps one doubt for each job, however often it runs.
#[derive(Default)]
pub struct RemarkLog {
    notes: BTreeSet<Notice>,
    doubts: BTreeMap<usize, Notice>,
}

impl RemarkLog {
    /// `index` is the job's place in the plan.
    pub fn add(&mut self, index: usize, remarks: Vec<Notice>, observer: &mut dyn Observer) {
        for remark in remarks {
            if remark.level > Level::Note {
                self.doubts.insert(index, remark);
            } else if self.notes.insert(remark.clone()) {
                observer.note(&remark.message);
            }
        }
    }

    /// The doubts are in the order of the plan.
    pub fn into_notices(self) -> impl Iterator<Item = Notice> {
        self.notes.into_iter().chain(self.doubts.into_values())
    }
}
