//! A benchmark's figures in words, and as a table.

use super::shown;
use super::style::{self, BAD, CAUTION, FAINT, Ink, STRONG, column_width, padded};
use crate::model::summary::{BenchTotals, Change, JobResult, Summary};
use crate::support::units::counted;

pub const HEADINGS: [&str; 8] =
    ["case", "base", "new", "ratio", "95% interval", "base memory", "new memory", "change"];
const CASE_COLUMN: usize = 0;
const CHANGE_COLUMN: usize = 7;
const BASE_FAILURES_NAMED: usize = 10;

/// A job's text under each of the headings.
pub fn cells(result: &JobResult) -> [String; 8] {
    let timing = result.timing.as_deref();
    let base = timing.and_then(|timing| timing.base.as_ref());
    let outcome = match base {
        _ if !result.verdict.is_pass() => result.verdict.to_string(),
        Some(base) if !base.verdict.is_pass() => format!("base {}", base.verdict),
        _ => shown(result.change()),
    };
    [
        result.name().to_string(),
        shown(base.and_then(|base| base.cpu_ns)),
        shown(result.cpu_ns),
        shown(timing.and_then(|timing| timing.ratio).map(times)),
        shown(timing.and_then(|timing| timing.interval).map(interval)),
        shown(base.and_then(|base| base.peak_memory_bytes)),
        shown(result.peak_memory_bytes),
        outcome,
    ]
}

fn figure(ratio: f64) -> String {
    let decimals = if ratio < 0.1 { 4 } else { 2 };
    format!("{ratio:.decimals$}")
}

fn times(ratio: f64) -> String {
    format!("{}×", figure(ratio))
}

fn interval([low, high]: [f64; 2]) -> String {
    format!("{}–{}", figure(low), figure(high))
}

/// Why a job counts as a regression, if it does.
pub fn slowdown(result: &JobResult) -> Option<String> {
    (result.change() == Some(Change::Slower)).then(|| {
        let [_, base, new, ratio, interval, ..] = cells(result);
        format!("slower: {new} against {base}, {ratio} ({interval})")
    })
}

/// The slowdown of the suite as a whole, if one was confirmed.
pub fn suite_slowdown(summary: &Summary) -> Option<String> {
    let totals = summary.bench.as_ref().filter(|totals| totals.change == Some(Change::Slower))?;
    Some(format!(
        "the suite is slower: geometric mean {} ({})",
        times(totals.ratio?),
        interval(totals.interval?)
    ))
}

/// Whether a reader who is shown only some jobs should see this one.
pub fn stands_out(result: &JobResult) -> bool {
    result.change() != Some(Change::Same)
}

/// A column with nothing in it is left out.
pub fn table<'a>(results: impl Iterator<Item = &'a JobResult>, ink: Ink) -> String {
    let rows: Vec<_> = results.map(|result| (result, cells(result))).collect();
    if rows.is_empty() {
        return String::new();
    }
    let column = |at: usize| rows.iter().map(move |(_, cells)| cells[at].as_str());
    let used = (0..HEADINGS.len()).filter(|&at| column(at).any(|cell| !cell.is_empty()));
    let widths: Vec<_> =
        used.map(|at| (at, column_width(column(at).chain([HEADINGS[at]])))).collect();
    let line = |cells: [&str; 8], colour| {
        let cell = |&(at, width): &(usize, usize)| match at {
            CASE_COLUMN => format!("  {}", padded(cells[at], width)),
            CHANGE_COLUMN => format!("  {}", ink.paint(colour, cells[at])),
            _ => format!("  {:>width$}", cells[at]),
        };
        String::from_iter(widths.iter().map(cell)).trim_end().to_owned()
    };
    let mut text = ink.paint(FAINT, line(HEADINGS, FAINT)) + "\n";
    for (result, cells) in &rows {
        let uncompared = if result.verdict.is_pass() { CAUTION } else { BAD };
        text += &line(
            cells.each_ref().map(String::as_str),
            result.change().map_or(uncompared, style::of_change),
        );
        text += "\n";
    }
    text
}

/// What the base got wrong, the suite's ratio, and what the run could have seen.
pub fn conclusion(summary: &Summary, ink: Ink) -> Vec<String> {
    let Some(totals @ BenchTotals { base: Some(base), .. }) = &summary.bench else {
        return Vec::new();
    };
    let base_failures = summary.results.iter().filter_map(|result| base_failure(result, ink));
    let mut lines: Vec<_> = base_failures.take(BASE_FAILURES_NAMED).collect();
    let (Some(change), Some(ratio), Some(range)) = (totals.change, totals.ratio, totals.interval)
    else {
        lines.push(ink.paint(BAD, format!("no case could be compared with {base}")));
        return lines;
    };
    lines.push(format!(
        "{} against {base}: {}",
        counted(totals.compared, "case"),
        tally(summary, ink)
    ));
    let (ratio, change) =
        (ink.paint(STRONG, times(ratio)), ink.paint(style::of_change(change), change));
    lines.push(format!("geometric mean {ratio} (99% interval {}): {change}", interval(range)));
    lines.extend(sensitivity(summary, totals));
    lines
}

fn base_failure(result: &JobResult, ink: Ink) -> Option<String> {
    let base = result.timing.as_ref()?.base.as_ref().filter(|base| !base.verdict.is_pass())?;
    let lead = ink.paint(CAUTION, "not compared: the base got");
    Some(format!("{lead} {} on {}: {}", base.verdict, result.name(), shown(base.message.as_ref())))
}

/// `1 slower, 2 same`
fn tally(summary: &Summary, ink: Ink) -> String {
    let part = |change| {
        let count = summary.results.iter().filter(|result| result.change() == Some(change)).count();
        (count > 0).then(|| ink.paint(style::of_change(change), format!("{count} {change}")))
    };
    let changes = [Change::Slower, Change::Faster, Change::Inconclusive, Change::Same];
    Vec::from_iter(changes.into_iter().filter_map(part)).join(", ")
}

/// What the run could not have seen.
fn sensitivity(summary: &Summary, totals: &BenchTotals) -> Vec<String> {
    let threshold = totals.threshold_percent;
    let thresholds =
        summary.results.iter().filter_map(|result| result.timing.as_ref()?.threshold_percent);
    let raised = thresholds.filter(|&percent| percent > 2.0 * threshold.max(1.0)).count();
    let mut lines = Vec::new();
    if raised > 0 {
        lines.push(format!(
            "{} so short that start-up noise raises the threshold",
            counted(raised, "case")
        ));
    }
    if let (Some(case), Some(suite)) = (totals.detectable_percent, totals.suite_detectable_percent)
    {
        let seen = format!("{case:.0}% in a typical case, {suite:.0}% across the suite");
        lines.push(format!(
            "smallest change this run could have seen: {seen} (threshold {threshold}%)"
        ));
    }
    lines
}
