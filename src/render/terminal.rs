//! A run's results as terminal text.

use super::console::Verbosity;
use super::style::{self, BAD, CAUTION, FAINT, GOOD, STRONG, column_width, padded, paint};
use super::{failure, shown, some_of};
use crate::summary::{CaseResult, Changes, FailedBuild, Summary};
use crate::text::Printable;
use crate::units::{counted, grouped};
use crate::verdict::Verdict;

/// Failures explained in full, and then by their headline alone.
const EXPLAINED: usize = 10;
const HEADLINED: usize = 30;

/// Lays out one line a case.
pub struct CaseLines {
    id_width: usize,
    engine_width: usize,
}

impl CaseLines {
    pub fn fitting<'a>(ids_and_engines: impl Iterator<Item = (String, &'a str)>) -> Self {
        let (ids, engines): (Vec<_>, Vec<_>) = ids_and_engines.unzip();
        Self { id_width: column_width(ids), engine_width: column_width(engines) }
    }

    pub fn line(&self, case: &CaseResult) -> String {
        let verdict = paint(style::of_verdict(case.verdict), format!("{:>7}", case.verdict));
        let (id, engine) =
            (padded(&case.name(), self.id_width), padded(&case.engine, self.engine_width));
        let figures = format!("{:>8} {:>9}", shown(case.wall_ns), shown(case.peak_memory_bytes));
        // A checker's word on a pass has no other place.
        let remark = if case.verdict.is_pass() { case.message() } else { "" };
        format!(
            "{verdict}  {id}  {}\n",
            paint(FAINT, format!("{engine} {figures}  {remark}").trim_end())
        )
    }
}

pub fn failed_builds(builds: &[FailedBuild]) -> String {
    let block = |build: &FailedBuild| {
        format!(
            "{} {} failed to build\n{}\n",
            paint(BAD, "CE"),
            paint(STRONG, &build.engine),
            failure::quoted("", &build.log)
        )
    };
    builds.iter().map(block).collect()
}

/// Failed builds, failures and changes since the baseline, each followed by a blank line.
pub fn findings(summary: &Summary, verbosity: Verbosity) -> String {
    let mut text = failed_builds(&summary.failed_builds);
    let failures: Vec<_> =
        summary.failures().filter(|case| case.verdict != Verdict::BuildFailed).collect();
    let explained = if verbosity == Verbosity::Verbose {
        failures.len()
    } else {
        EXPLAINED.min(failures.len())
    };
    text.extend(failures[..explained].iter().map(|case| failure::whole(case) + "\n"));
    if let rest @ [_, ..] = &failures[explained..] {
        text.extend(rest.iter().take(HEADLINED).map(|case| failure::headline(case)));
        text += &paint(
            FAINT,
            format!("{} not explained here; -v explains every one", counted(rest.len(), "failure")),
        );
        text += "\n\n";
    }
    if let Some(changes) = &summary.baseline {
        text.extend(since_baseline(changes).into_iter().map(|line| line + "\n"));
        text += "\n";
    }
    text
}

pub fn since_baseline(changes: &Changes) -> Vec<String> {
    let lists = [
        (BAD, "newly failing", &changes.newly_failing),
        (GOOD, "fixed", &changes.fixed),
        (STRONG, "added", &changes.added),
        (CAUTION, "gone", &changes.gone),
    ];
    let line = |(colour, label, ids): (_, _, &Vec<String>)| {
        format!(
            "{} {}",
            paint(colour, format!("{label} ({}):", grouped(ids.len()))),
            some_of(ids, 20)
        )
    };
    let mut lines: Vec<_> = lists.into_iter().filter(|list| !list.2.is_empty()).map(line).collect();
    if lines.is_empty() {
        lines.push("no verdict has changed since the baseline".into());
    }
    let drifts = changes.timing_advice.iter().map(|drift| {
        format!("{} {} → {}", Printable::of(&drift.id), drift.before_ns, drift.now_ns)
    });
    if let drifts @ [_, ..] = &Vec::from_iter(drifts)[..] {
        lines.push(format!(
            "{} {}",
            paint(FAINT, "timing, as advice only (`caserun bench` can confirm it):"),
            some_of(drifts, 5)
        ));
    }
    lines
}

/// `41 passed, 1 failed`
pub fn tally(summary: &Summary) -> String {
    let totals = summary.totals;
    let mut parts = vec![paint(
        if totals.passed == totals.cases { GOOD } else { STRONG },
        format!("{} passed", grouped(totals.passed)),
    )];
    let warnings = if summary.strict { summary.warnings.len() } else { 0 };
    let others = [(totals.failed, BAD, "failed"), (totals.skipped, CAUTION, "skipped")];
    parts.extend(
        others
            .into_iter()
            .filter(|part| part.0 > 0)
            .map(|(count, colour, word)| paint(colour, format!("{} {word}", grouped(count)))),
    );
    parts.extend(
        (warnings > 0)
            .then(|| paint(BAD, format!("{} under --strict", counted(warnings, "warning")))),
    );
    parts.extend(summary.interrupted.then(|| paint(CAUTION, "interrupted")));
    parts.join(", ")
}

pub fn last_line(summary: &Summary, saved_at: Option<&std::path::Path>) -> String {
    let slowest = summary.slowest().filter(|_| summary.cases.len() > 1 && summary.bench.is_none());
    let extras = [
        summary.shard.as_ref().map(|shard| format!("shard {}/{}", shard.index, shard.count)),
        slowest.map(|(case, time)| format!("slowest {} {time}", case.name())),
        saved_at.map(|path| format!("summary {}", path.display())),
    ];
    let extras: String = extras.into_iter().flatten().map(|extra| format!(" · {extra}")).collect();
    format!("{} in {}{}\n", tally(summary), summary.wall_ns, paint(FAINT, extras))
}
