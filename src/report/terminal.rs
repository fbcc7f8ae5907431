//! A run's results as terminal text.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::assessment::Assessment;
use super::style::{self, ADVICE, BAD, CAUTION, FAINT, GOOD, Ink, STRONG, column_width, padded};
use super::table::Table;
use super::wording::{short_command, shown, some_of, value_text};
use super::{failure, grid};
use crate::config::{Verbosity, is_ci};
use crate::model::summary::{Changes, FailedBuild, JobResult, RunKind, Summary, ValueChange};
use crate::model::{JobId, NoticeKind, Verdict};
use crate::support::paths::Shown;
use crate::support::text::Printable;
use crate::support::units::{Nanos, counted, grouped};

/// In a larger run only the failures are shown.
const SMALL_RUN: usize = 60;
/// Failures explained in full, and then by their headline alone.
const EXPLAINED: usize = 10;
const HEADLINED: usize = 30;
/// The reader of a log cannot ask for more.
const EXPLAINED_IN_A_LOG: usize = 100;
/// A row shows the wall time only if it is this much more than twice the CPU time.
const NOTABLE_WAIT: Nanos = Nanos(200_000_000);
const TWINS_NAMED: usize = 3;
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
            engine_width: column_width(jobs.iter().map(|job| short_command(job.engine))),
        }
    }

    pub fn line(&self, result: &JobResult, ink: Ink) -> String {
        let verdict = ink.paint(style::of_result(result), format!("{:>7}", result.verdict));
        let id = padded(&result.name(), self.id_width);
        let engine = padded(&short_command(&result.engine), self.engine_width);
        let figures = format!("{:>8} {:>9}", shown(result.time()), shown(result.peak_memory_bytes));
        // A checker's word on a pass has no other place.
        let remark = match (result.verdict, result.value) {
            (_, Some(value)) => format!("value {}", value_text(value)),
            (Verdict::Accepted, _) => result.message().into(),
            _ if result.known => "known".into(),
            _ => String::new(),
        };
        let is_far_off = |(cpu, wall): &(Nanos, Nanos)| wall.0 > 2 * cpu.0 + NOTABLE_WAIT.0;
        let wall = result
            .cpu_ns
            .zip(result.wall_ns)
            .filter(is_far_off)
            .map(|(_, wall)| format!(" (wall {wall})"));
        let reused = if result.reused { "  reused" } else { "" };
        let rest = format!("{engine} {figures}{}{reused}  {remark}", wall.unwrap_or_default());
        let stderr = if result.verdict.is_pass() {
            failure::quoted(&result.stderr, ink)
        } else {
            String::new()
        };
        format!("{verdict}  {id}  {}\n{stderr}", ink.paint(FAINT, rest.trim_end()))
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

/// What follows a run's progress: a feature's listing of its jobs, or else its boards.
pub fn overview(assessment: &Assessment, verbosity: Verbosity, width: usize) -> String {
    let Assessment { summary, ink, .. } = *assessment;
    let lists_all = lists_every_job(verbosity, summary.results.len());
    let text = match &assessment.listing {
        None if summary.kind.is_table() => return grid::render(assessment, width),
        None => String::new(),
        Some(listing) => {
            let table = |title: Option<&str>, mut results: Vec<&JobResult>| {
                results.retain(|result| lists_all || (listing.stands_out)(result));
                Table { title: title.map(String::from), ..(listing.table)(&results) }.text(
                    2,
                    usize::MAX,
                    ink,
                )
            };
            match summary.kind {
                RunKind::Single => table(None, summary.results.iter().collect()),
                _ => summary
                    .results_by_engine()
                    .into_iter()
                    .map(|(engine, results)| table(Some(engine), results))
                    .collect(),
            }
        }
    };
    if lists_all || !text.is_empty() { text + "\n" } else { text }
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

/// Failed builds and failures, each followed by a blank line, and then all else that was found.
pub fn findings(assessment: &Assessment, verbosity: Verbosity, width: usize) -> String {
    let Assessment { summary, ink, .. } = *assessment;
    let mut text = failed_builds(&summary.failed_builds, ink);
    let failures = alike_together(failures_to_explain(assessment, verbosity));
    let headline = |alike: &Vec<&JobResult>| failure::headline_in(summary.kind, alike[0], ink);
    let most = match verbosity {
        Verbosity::Verbose => usize::MAX,
        _ if is_ci() => EXPLAINED_IN_A_LOG,
        _ => EXPLAINED,
    };
    let (explained, rest) = failures.split_at(failures.len().min(most));
    for alike in explained {
        text +=
            &(headline(alike) + &failure::detail(alike[0], ink) + &failure::rerun(alike[0], ink));
        let twins = Vec::from_iter(alike[1..].iter().map(|result| result.id.clone()));
        if !twins.is_empty() {
            text += &format!(
                "    {} {}\n",
                ink.paint(STRONG, "the same in"),
                some_of(&twins, TWINS_NAMED)
            );
        }
        text += "\n";
    }
    if !rest.is_empty() {
        text.extend(rest.iter().take(HEADLINED).map(headline));
        text += &ink.paint(
            FAINT,
            format!(
                "{} not explained here; -v explains every one",
                counted(rest.iter().map(Vec::len).sum::<usize>(), "failure")
            ),
        );
        text += "\n\n";
    }
    text.extend(assessment.tables.iter().map(|table| table.text(2, width, ink) + "\n"));
    text.extend(assessment.remarks.iter().map(|line| format!("{line}\n")));
    text.extend(faults(assessment).into_iter().map(|line| line + "\n"));
    text
}

/// Crashes that say the same, such as those of one syntax error, are one failure to the user.
fn alike_together(failures: Vec<&JobResult>) -> Vec<Vec<&JobResult>> {
    let mut places = HashMap::new();
    let mut groups: Vec<Vec<&JobResult>> = Vec::new();
    for result in failures {
        let output = result
            .evidence
            .as_ref()
            .map(|evidence| &evidence.output)
            .filter(|lines| !lines.is_empty());
        let code = result
            .evidence
            .as_ref()
            .and_then(|evidence| Some(&evidence.source_line.as_ref()?.code));
        let key = (&result.engine, result.known, result.message(), &result.stderr, output, code);
        let is_crash = matches!(result.verdict, Verdict::RuntimeError | Verdict::BuildFailed)
            && result.dialogue.is_empty();
        let place =
            if is_crash { *places.entry(key).or_insert(groups.len()) } else { groups.len() };
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(result);
    }
    groups
}

/// With many engines the table has the rest, so each engine's first failure is enough. A failed
/// build is explained by its log, and a known failure only to somebody who asks about it.
pub fn failures_to_explain<'a>(
    assessment: &Assessment<'a>,
    verbosity: Verbosity,
) -> Vec<&'a JobResult> {
    let summary = assessment.summary;
    let wants_all = assessment.boards.is_empty() || verbosity == Verbosity::Verbose;
    let wants_known = verbosity == Verbosity::Verbose
        || verbosity == Verbosity::Normal && summary.results.len() == 1 && summary.shard.is_none();
    let known = summary.results.iter().filter(|result| result.known && wants_known);
    let logs = summary.build_logs();
    let mut seen = HashSet::new();
    known
        .chain(assessment.failures.iter().copied())
        .filter(|&result| (wants_all || seen.insert(&*result.engine)) && !has_log(result, &logs))
        .collect()
}

/// Whether it is CE because its engine failed to build, and not because its own preparation did.
pub fn has_log(result: &JobResult, logs: &HashMap<&str, &[Printable]>) -> bool {
    result.verdict == Verdict::BuildFailed && logs.contains_key(&*result.engine)
}

/// Lines on what fails the run without being a failed case. A board's faults go under that board.
pub fn faults(assessment: &Assessment) -> Vec<String> {
    let (faults, ink) = (Vec::from_iter(assessment.faults()), assessment.ink);
    let mut lines =
        Vec::from_iter(faults.iter().take(HEADLINED).map(|fault| failure::fault_line(fault, ink)));
    if faults.len() > HEADLINED {
        let more = counted(faults.len() - HEADLINED, "more fault");
        lines.push(format!("and {more}, which the summary has"));
    }
    if faults.iter().any(|fault| fault.kind == NoticeKind::WRONGLY_LISTED) {
        let hint = ink.paint(ADVICE, "hint:");
        lines.push(format!("{hint} if that is as it should be, run `caserun bless --known` with the same paths and flags; a verdict such as `WA?` lists a case that fails only at times"));
    }
    lines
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
    for (colour, label, list) in
        [(GOOD, "gained most:", &changes.gained), (BAD, "lost most:", &changes.lost)]
    {
        let text = |ValueChange { id, before, now }: &ValueChange| {
            format!("{id} {} → {}", value_text(*before), value_text(*now))
        };
        let texts = Vec::from_iter(list.iter().map(text));
        if !texts.is_empty() {
            lines.push(format!("{} {}", ink.paint(colour, label), some_of(&texts, CHANGES_NAMED)));
        }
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

/// `41 passed, 1 failed`
pub fn tally(assessment: &Assessment) -> String {
    let Assessment { summary, ink, .. } = *assessment;
    let mut parts = assessment.counts.clone();
    let reused = summary.results.iter().filter(|result| result.reused).count();
    if reused > 0 {
        parts.push(format!(
            "{} of {} reused",
            grouped(reused),
            counted(summary.results.len(), "result")
        ));
    }
    if summary.excluded > 0 {
        parts.push(format!("{} excluded", grouped(summary.excluded)));
    }
    let faults = assessment.faults().count();
    if faults > 0 {
        parts.push(ink.paint(BAD, counted(faults, "fault")));
    }
    let warnings = assessment.warnings().count();
    if summary.strict && warnings > 0 {
        parts.push(ink.paint(BAD, format!("{} under --strict", counted(warnings, "warning"))));
    }
    if summary.interrupted {
        parts.push(ink.paint(CAUTION, "interrupted"));
    }
    parts.join(", ")
}

pub fn last_line(assessment: &Assessment, saved_at: Option<&Path>) -> String {
    let Assessment { summary, ink, .. } = *assessment;
    let slowest = summary.slowest().filter(|_| {
        summary.results.len() > SMALL_RUN
            && assessment.listing.is_none()
            && assessment.boards.is_empty()
    });
    let flawless = summary.solutions.iter().filter(|solution| solution.verdict.is_pass()).count();
    let extras = [
        failures_in_words(assessment),
        (summary.kind == RunKind::Many).then(|| {
            format!(
                "{flawless} of {} passed all",
                counted(summary.solutions.len(), assessment.engine_noun)
            )
        }),
        summary.shard.as_ref().map(|shard| format!("shard {}/{}", shard.index, shard.count)),
        slowest.map(|(result, time)| format!("slowest {} {time}", result.name())),
        saved_at
            .filter(|_| summary.results.len() > SMALL_RUN)
            .map(|path| format!("summary {}", path.shown())),
    ];
    let extras: String = assessment
        .asides
        .iter()
        .cloned()
        .chain(extras.into_iter().flatten())
        .map(|extra| format!(" · {extra}"))
        .collect();
    format!("{} in {}{}\n", tally(assessment), summary.wall_ns, ink.paint(FAINT, extras))
}

/// `2 wrong answers (WA), 1 runtime error (RE)`, for readers who do not know a judge's letters.
fn failures_in_words(assessment: &Assessment) -> Option<String> {
    let mut counts: Vec<(Verdict, usize)> = Vec::new();
    for JobResult { verdict, .. } in &assessment.failures {
        match counts.iter_mut().find(|(known, _)| known == verdict) {
            Some((_, count)) => *count += 1,
            None => counts.push((*verdict, 1)),
        }
    }
    let parts =
        counts.iter().map(|(verdict, count)| format!("{} ({verdict})", verdict.in_words(*count)));
    let is_wanted = !counts.is_empty() && assessment.summary.kind.expects_passes();
    is_wanted.then(|| Vec::from_iter(parts).join(", "))
}
