//! A run's results as terminal text.

use std::path::Path;

use super::style::{self, BAD, CAUTION, FAINT, GOOD, Ink, STRONG, column_width, padded};
use super::{failure, shown};
use crate::config::Verbosity;
use crate::model::summary::{Changes, FailedBuild, JobResult, Summary};
use crate::model::{JobId, Verdict};
use crate::support::text::Printable;
use crate::support::units::{counted, grouped};

/// In a larger run only the failures are shown.
const SMALL_RUN: usize = 60;
/// Failures explained in full, and then by their headline alone.
const EXPLAINED: usize = 10;
const HEADLINED: usize = 30;
const CHANGES_NAMED: usize = 20;
const DRIFTS_NAMED: usize = 5;

/// Lays out one line a job.
pub struct JobLines {
    id_width: usize,
    engine_width: usize,
}

impl JobLines {
    pub fn fitting(jobs: &[JobId]) -> Self {
        Self {
            id_width: column_width(jobs.iter().map(|job| job.case)),
            engine_width: column_width(jobs.iter().map(|job| job.engine)),
        }
    }

    pub fn line(&self, result: &JobResult, ink: Ink) -> String {
        let verdict =
            ink.paint(style::of_verdict(result.verdict), format!("{:>7}", result.verdict));
        let id = padded(&result.name(), self.id_width);
        let engine = padded(&result.engine, self.engine_width);
        let figures =
            format!("{:>8} {:>9}", shown(result.wall_ns), shown(result.peak_memory_bytes));
        // A checker's word on a pass has no other place.
        let remark = if result.verdict.is_pass() { result.message() } else { "" };
        format!(
            "{verdict}  {id}  {}\n",
            ink.paint(FAINT, format!("{engine} {figures}  {remark}").trim_end())
        )
    }
}

pub fn lists_every_job(verbosity: Verbosity, jobs: usize) -> bool {
    match verbosity {
        Verbosity::Verbose => true,
        Verbosity::Normal => jobs <= SMALL_RUN,
        Verbosity::Quiet => false,
    }
}

/// A line for each job of a run that is over.
pub fn job_lines(summary: &Summary, ink: Ink) -> String {
    let lines = JobLines::fitting(&Vec::from_iter(summary.results.iter().map(JobResult::job)));
    summary.results.iter().map(|result| lines.line(result, ink)).collect()
}

pub fn failed_builds(builds: &[FailedBuild], ink: Ink) -> String {
    let block = |build: &FailedBuild| {
        let log = failure::quoted(&build.log, ink);
        format!(
            "{} {} failed to build\n{log}\n",
            ink.paint(BAD, "CE"),
            ink.paint(STRONG, &build.engine)
        )
    };
    builds.iter().map(block).collect()
}

/// Failed builds, failures and changes since the baseline, each followed by a blank line.
pub fn findings(summary: &Summary, verbosity: Verbosity, ink: Ink) -> String {
    let mut text = failed_builds(&summary.failed_builds, ink);
    let failures: Vec<_> =
        summary.failures().filter(|result| result.verdict != Verdict::BuildFailed).collect();
    let most = if verbosity == Verbosity::Verbose { usize::MAX } else { EXPLAINED };
    let (explained, rest) = failures.split_at(failures.len().min(most));
    text.extend(explained.iter().map(|result| failure::whole(result, ink) + "\n"));
    if !rest.is_empty() {
        text.extend(rest.iter().take(HEADLINED).map(|result| failure::headline(result, ink)));
        text += &ink.paint(
            FAINT,
            format!("{} not explained here; -v explains every one", counted(rest.len(), "failure")),
        );
        text += "\n\n";
    }
    if let Some(changes) = &summary.baseline {
        text += &(since_baseline(changes, ink).join("\n") + "\n\n");
    }
    text
}

pub fn since_baseline(changes: &Changes, ink: Ink) -> Vec<String> {
    let lists = [
        (BAD, "newly failing", &changes.newly_failing),
        (GOOD, "fixed", &changes.fixed),
        (STRONG, "added", &changes.added),
        (CAUTION, "gone", &changes.gone),
    ];
    let mut lines = Vec::new();
    for (colour, label, ids) in lists.into_iter().filter(|(_, _, ids)| !ids.is_empty()) {
        let label = ink.paint(colour, format!("{label} ({}):", grouped(ids.len())));
        lines.push(format!("{label} {}", some_of(ids, CHANGES_NAMED)));
    }
    if lines.is_empty() {
        lines.push("no verdict has changed since the baseline".into());
    }
    let drifts = changes.timing_advice.iter();
    let drifts: Vec<_> = drifts
        .map(|drift| format!("{} {} → {}", drift.id, drift.before_ns, drift.now_ns))
        .collect();
    if !drifts.is_empty() {
        let label = ink.paint(FAINT, "timing, as advice only (`caserun bench` can confirm it):");
        lines.push(format!("{label} {}", some_of(&drifts, DRIFTS_NAMED)));
    }
    lines
}

/// `a, b, c and 12 more`.
pub fn some_of(items: &[String], most: usize) -> String {
    let named: Vec<_> =
        items.iter().take(most).map(|item| Printable::of(item).to_string()).collect();
    match items.len().saturating_sub(most) {
        0 => named.join(", "),
        more => format!("{} and {} more", named.join(", "), grouped(more)),
    }
}

/// `41 passed, 1 failed`
pub fn tally(summary: &Summary, ink: Ink) -> String {
    let totals = summary.totals;
    let colour = if totals.passed == totals.cases { GOOD } else { STRONG };
    let mut parts = vec![ink.paint(colour, format!("{} passed", grouped(totals.passed)))];
    if totals.failed > 0 {
        parts.push(ink.paint(BAD, format!("{} failed", grouped(totals.failed))));
    }
    if totals.skipped > 0 {
        parts.push(ink.paint(CAUTION, format!("{} skipped", grouped(totals.skipped))));
    }
    if summary.strict && !summary.warnings.is_empty() {
        parts.push(
            ink.paint(
                BAD,
                format!("{} under --strict", counted(summary.warnings.len(), "warning")),
            ),
        );
    }
    if summary.interrupted {
        parts.push(ink.paint(CAUTION, "interrupted"));
    }
    parts.join(", ")
}

pub fn last_line(summary: &Summary, saved_at: Option<&Path>, ink: Ink) -> String {
    let slowest =
        summary.slowest().filter(|_| summary.results.len() > 1 && summary.bench.is_none());
    let extras = [
        summary.shard.as_ref().map(|shard| format!("shard {}/{}", shard.index, shard.count)),
        slowest.map(|(result, time)| format!("slowest {} {time}", result.name())),
        saved_at.map(|path| format!("summary {}", path.display())),
    ];
    let extras: String = extras.into_iter().flatten().map(|extra| format!(" · {extra}")).collect();
    format!("{} in {}{}\n", tally(summary, ink), summary.wall_ns, ink.paint(FAINT, extras))
}
