//! What a finished run comes to. The exit code and every report are drawn from this.

use std::collections::HashMap;

use super::board::{Board, BoardRow};
use super::sheet::AddColumns;
use super::style::{BAD, CAUTION, GOOD, Ink, STRONG};
use super::table::Table;
use crate::model::summary::{JobResult, RunKind, Status, Summary};
use crate::model::{JobId, Notice, Verdict};
use crate::support::seams::Seams;
use crate::support::units::{counted, grouped};

const FLAKY_JOBS_NAMED: usize = 100;

/// Adds what a feature makes of a summary. A feature is asked before those that it uses.
pub struct Assessor(pub fn(&mut Assessment));

/// It is worked out from a summary alone, so a merge of shards gets that of the whole run.
pub struct Assessment<'a> {
    pub summary: &'a Summary,
    /// What all its lines are painted with.
    pub ink: Ink,
    /// Those that follow from the summary, and so are not stored in it.
    pub notices: Vec<Notice>,
    /// Faults that a board shows already.
    pub board_faults: Vec<Notice>,
    /// The failures that are news.
    pub failures: Vec<&'a JobResult>,
    /// Why each of these jobs counts as a regression, and why the run as a whole does.
    pub slower_jobs: HashMap<JobId<'a>, String>,
    pub slowdown: Option<String>,

    /// There are none unless several engines share the cases.
    pub boards: Vec<Board<'a>>,
    /// In place of the usual line for each job.
    pub listing: Option<Listing>,
    /// These and the remarks follow the failures.
    pub tables: Vec<Table>,
    pub remarks: Vec<String>,
    /// Lines for the very end.
    pub conclusion: Vec<String>,
    /// The counts that start the last line, and the fainter words that end it.
    pub counts: Vec<String>,
    pub asides: Vec<String>,
    pub engine_noun: &'static str,
    /// These are called only if such a report is written.
    pub sheet_columns: Vec<AddColumns>,
    pub page_scripts: Vec<fn(&Summary) -> PageScript>,
}

pub struct Listing {
    /// With a row for each of these jobs.
    pub table: fn(&[&JobResult]) -> Table,
    /// Whether a reader who is shown only some jobs should see this one.
    pub stands_out: fn(&JobResult) -> bool,
}

/// What a feature adds to the page.
pub struct PageScript {
    /// A JavaScript function, which is called with the data before anything is drawn.
    pub code: &'static str,
    pub data: serde_json::Value,
}

impl<'a> Assessment<'a> {
    pub fn of(summary: &'a Summary, seams: Seams, ink: Ink) -> Self {
        let mut assessment = Self {
            summary,
            ink,
            notices: Vec::new(),
            board_faults: Vec::new(),
            failures: summary.results.iter().filter(|result| result.is_new_failure()).collect(),
            slower_jobs: HashMap::new(),
            slowdown: None,
            boards: Vec::from_iter((summary.kind == RunKind::Many).then(|| Board::of(summary))),
            listing: None,
            tables: Vec::new(),
            remarks: flaky_jobs(summary, ink),
            conclusion: Vec::new(),
            counts: tally_of_jobs(summary, ink),
            asides: Vec::new(),
            engine_noun: "engine",
            sheet_columns: Vec::new(),
            page_scripts: Vec::new(),
        };
        seams.all::<Assessor>().rev().for_each(|assessor| assessor.0(&mut assessment));
        assessment
    }

    pub fn status(&self) -> Status {
        let Summary { totals, results, .. } = self.summary;
        let by_notices = Status::after(self.failing_notices(), self.summary.strict);
        let has_failed_case =
            self.summary.kind.expects_passes() && totals.passed + totals.known < totals.cases;
        if self.summary.interrupted {
            Status::Interrupted
        } else if by_notices == Status::Broken
            || self.failures.iter().any(|result| result.verdict == Verdict::JudgeError)
        {
            Status::Broken
        } else if by_notices == Status::Failed || has_failed_case {
            Status::Failed
        } else if results.is_empty() {
            // One shard of a small suite may be empty; the merge still counts the cases.
            if self.summary.shard.is_some() { Status::Passed } else { Status::NoCases }
        } else if self.slowdown.is_some() || !self.slower_jobs.is_empty() {
            Status::Slower
        } else {
            Status::Passed
        }
    }

    /// Every fault, and under `--strict` the warnings.
    pub fn failing_notices(&self) -> impl Iterator<Item = &Notice> {
        self.board_faults
            .iter()
            .chain(self.faults())
            .chain(self.warnings().filter(|_| self.summary.strict))
    }

    /// Those that no board shows.
    pub fn faults(&self) -> impl Iterator<Item = &Notice> {
        self.notices.iter().chain(&self.summary.notices).filter(|notice| notice.is_fault())
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Notice> {
        self.notices.iter().chain(&self.summary.notices).filter(|notice| notice.is_warning())
    }

    pub fn rows(&self) -> impl Iterator<Item = &BoardRow<'a>> {
        self.boards.iter().flat_map(|board| &board.rows)
    }
}

fn tally_of_jobs(summary: &Summary, ink: Ink) -> Vec<String> {
    let totals = summary.totals;
    let colour = if totals.passed + totals.known == totals.cases { GOOD } else { STRONG };
    let mut parts = vec![ink.paint(colour, format!("{} passed", grouped(totals.passed)))];
    if totals.flaky > 0 {
        parts[0] += &ink.paint(CAUTION, format!(" ({} flaky)", grouped(totals.flaky)));
    }
    if totals.failed > 0 {
        parts.push(ink.paint(BAD, format!("{} failed", grouped(totals.failed))));
    }
    if totals.known > 0 {
        parts.push(ink.paint(CAUTION, counted(totals.known, "known failure")));
    }
    if totals.skipped > 0 {
        parts.push(ink.paint(CAUTION, format!("{} skipped", grouped(totals.skipped))));
    }
    parts
}

/// A line for each of the first jobs that passed only after a failure.
fn flaky_jobs(summary: &Summary, ink: Ink) -> Vec<String> {
    let line = |result: &JobResult| {
        let first = result.failed_runs.first().filter(|_| result.flaky)?;
        let engine =
            if summary.kind.is_table() { format!("{} on ", result.engine) } else { String::new() };
        Some(format!(
            "{} {engine}{} passed, but first got {}: {}",
            ink.paint(CAUTION, "flaky:"),
            result.name(),
            first.verdict,
            first.message()
        ))
    };
    summary.results.iter().filter_map(line).take(FLAKY_JOBS_NAMED).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::NoticeKind;
    use crate::model::Verdict::*;

    fn summary(verdicts: &[Verdict]) -> Summary {
        let result = |verdict: &Verdict| {
            JobResult::new(JobId { engine: "a", case: "1.in" }, &verdict.because(""))
        };
        Summary::of(verdicts.iter().map(result).collect())
    }

    fn status(summary: &Summary) -> Status {
        Assessment::of(summary, Seams::default(), Ink::Plain).status()
    }

    #[test]
    fn only_a_run_in_which_everything_passed_is_green() {
        assert_eq!(status(&summary(&[Accepted, Accepted])), Status::Passed);
        for verdict in [WrongAnswer, Missing, Skipped] {
            assert_eq!(status(&summary(&[Accepted, verdict])), Status::Failed);
        }
        assert_eq!(status(&summary(&[Accepted, JudgeError])), Status::Broken);
        assert_eq!(status(&summary(&[])), Status::NoCases);
    }

    #[test]
    fn a_warning_fails_only_a_strict_run() {
        let warned =
            Summary { notices: vec![NoticeKind::STRAY_FILE.says("odd")], ..summary(&[Accepted]) };
        assert_eq!(status(&warned), Status::Passed);
        assert_eq!(status(&Summary { strict: true, ..warned }), Status::Failed);
    }
}
