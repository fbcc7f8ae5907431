//! A benchmark's figures in words, and as a table.

use std::collections::HashMap;

use clap::ValueEnum;

use super::style::{self, BAD, CAUTION, FAINT, GOOD, Ink, STRONG, column_width, padded};
use super::wording::{shown, value_text};
use super::{bench_values, explanation};
use crate::model::summary::{BenchTotals, Candidate, Change, Finding, JobResult, Measure, Summary};
use crate::model::value::rise;
use crate::support::units::{ByteSize, Nanos, counted, grouped};

pub const HEADINGS: [&str; 8] =
    ["case", "base", "new", "ratio", "95% interval", "base memory", "new memory", "change"];
const CASE_COLUMN: usize = 0;
const CHANGE_COLUMN: usize = 7;
const BASE_FAILURES_NAMED: usize = 10;
/// Wall time that stays within this factor of the change in CPU time has only followed it.
const WALL_FOLLOWS_CPU: f64 = 1.1;

/// A job's text under each of the headings.
pub fn cells(result: &JobResult) -> [String; 8] {
    let base = result.timing.as_ref().and_then(|timing| timing.base.as_ref());
    let measure = result.deciding_measure();
    let finding = result.finding(measure);
    let outcome = match base {
        _ if !result.verdict.is_pass() => result.verdict_text(),
        Some(base) if !base.verdict.is_pass() => format!("base {}", base.verdict),
        _ => shown(result.change().map(|change| verdict(change, measure))),
    };
    if let Some((base, new)) = result.values().filter(|_| finding.is_none()) {
        let mut cells: [String; 8] = Default::default();
        let ratio = format!("{:.4}×", rise(base, new).exp());
        cells[..4].clone_from_slice(&[
            result.name().to_string(),
            value_text(base),
            value_text(new),
            ratio,
        ]);
        return cells;
    }
    [
        result.name().to_string(),
        shown(finding.map(|finding| amount(finding.base, measure))),
        finding.map_or(shown(result.cpu_ns), |finding| amount(finding.new, measure)),
        shown(finding.map(|finding| times(finding.ratio))),
        shown(finding.map(|finding| interval(finding.interval))),
        shown(base.and_then(|base| base.peak_memory_bytes)),
        shown(result.peak_memory_bytes),
        outcome,
    ]
}

fn amount(amount: u64, measure: Measure) -> String {
    match measure {
        Measure::Cpu | Measure::Wall => Nanos(amount).to_string(),
        Measure::Memory => ByteSize(amount).to_string(),
        Measure::Instructions | Measure::Score => grouped(amount),
    }
}

fn noun(measure: Measure) -> &'static str {
    match measure {
        Measure::Cpu => "CPU time",
        Measure::Wall => "wall time",
        Measure::Memory => "memory",
        Measure::Instructions => "instructions",
        Measure::Score => "score",
    }
}

/// A verdict by any measure but the usual one says which.
pub fn verdict(change: Change, measure: Measure) -> String {
    match (measure, change) {
        (Measure::Cpu, _) => change.to_string(),
        (Measure::Score, _) => bench_values::verdict(change).into(),
        (Measure::Memory, Change::Slower) => "more memory".into(),
        (Measure::Memory, Change::Faster) => "less memory".into(),
        _ => format!("{change} by {}", noun(measure)),
    }
}

fn decimals(ratio: f64) -> usize {
    if ratio < 0.1 { 4 } else { 2 }
}

fn times(ratio: f64) -> String {
    format!("{ratio:.0$}×", decimals(ratio))
}

fn interval([low, high]: [f64; 2]) -> String {
    // Two decimals cannot show on which side of a 1% threshold a narrow interval lies.
    let decimals = decimals(low).max(if high - low < 0.04 { 3 } else { 2 });
    format!("{low:.decimals$}–{high:.decimals$}")
}

/// Why a job counts as a regression, if it does.
pub fn slowdown(result: &JobResult) -> Option<String> {
    (result.change() == Some(Change::Slower)).then(|| {
        let [_, base, new, ratio, interval, .., outcome] = cells(result);
        format!("{outcome}: {new} against {base}, {ratio} ({interval})")
    })
}

/// The slowdown of the suite as a whole, if one was confirmed.
pub fn suite_slowdown(summary: &Summary) -> Option<String> {
    let totals = summary.bench.as_ref()?;
    let of_candidate =
        |own: &Candidate| Some(format!("with {}, {}", own.engine, slowdown_in(&own.totals)?));
    let named = Vec::from_iter(totals.candidates.iter().filter_map(of_candidate));
    if named.is_empty() { slowdown_in(totals) } else { Some(named.join("; ")) }
}

fn slowdown_in(totals: &BenchTotals) -> Option<String> {
    if totals.change != Some(Change::Slower) {
        return None;
    }
    if let Some(score) = totals.score.filter(|_| totals.measure == Measure::Score) {
        return Some(format!(
            "the values are worse: geometric mean {}",
            bench_values::mean(&score, Ink::Plain)
        ));
    }
    let (which, ratio, range) = match totals.without_short_cases {
        Some(long) if long.change == Change::Slower => {
            (" without its short cases", long.ratio, long.interval)
        }
        _ => ("", totals.ratio?, totals.interval?),
    };
    let verb = if totals.measure == Measure::Memory { "takes" } else { "is" };
    Some(format!(
        "the suite {verb} {}: geometric mean{which} {} ({})",
        verdict(Change::Slower, totals.measure),
        times(ratio),
        interval(range)
    ))
}

/// Whether a reader who is shown only some jobs should see this one.
pub fn stands_out(result: &JobResult) -> bool {
    result.change().map_or(result.values().is_none(), |change| change != Change::Same)
}

/// A column with nothing in it is left out.
fn table<'a>(results: impl Iterator<Item = &'a JobResult>, ink: Ink) -> String {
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
        let uncompared = if result.is_pass_or_known() { CAUTION } else { BAD };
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
    if totals.change.is_none() {
        lines.push(ink.paint(BAD, format!("no case could be compared with {base}")));
        return lines;
    }
    if totals.candidates.is_empty() {
        lines.extend(conclusion_on_one(summary, totals, base, ink));
    } else {
        lines.extend(ranking(summary, totals, base, ink));
    }
    let is_slower = |result: &JobResult| {
        result.change() == Some(Change::Slower) && result.deciding_measure() != Measure::Memory
    };
    match &totals.explanation {
        Some(found) => lines.extend(explanation::lines(found, ink)),
        None if summary.results.iter().any(is_slower)
            || totals.change == Some(Change::Slower)
                && ![Measure::Memory, Measure::Score].contains(&totals.measure) =>
        {
            lines.push("--explain names the functions that changed most".into())
        }
        None => {}
    }
    lines
}

fn conclusion_on_one(summary: &Summary, totals: &BenchTotals, base: &str, ink: Ink) -> Vec<String> {
    let mut lines = Vec::new();
    let mut timed = BenchTotals { change: None, ..totals.clone() };
    timed.gates.retain(|&gate| gate != Measure::Score);
    let timed = if totals.measure == Measure::Score {
        &timed.over(&Vec::from_iter(&summary.results))
    } else {
        totals
    };
    lines.extend(conclusion_on_times(summary, timed, base, ink));
    if let Some(score) = &totals.score {
        lines.extend(bench_values::conclusion(score, base, totals.threshold_percent, ink));
    }
    lines
}

/// A line for each candidate.
fn ranking(summary: &Summary, totals: &BenchTotals, base: &str, ink: Ink) -> Vec<String> {
    let results: HashMap<_, _> = summary.results_by_engine().into_iter().collect();
    let width = column_width(totals.candidates.iter().map(|own| &*own.engine));
    let mut lines = vec![format!(
        "against {base}, best first by {}, with 99% intervals that hold together:",
        noun(totals.gates.first().copied().unwrap_or_default())
    )];
    for (place, Candidate { engine, totals }) in (1..).zip(&totals.candidates) {
        let own = results.get(&**engine).map_or(&[][..], Vec::as_slice);
        let failures = own.iter().filter(|result| result.is_new_failure()).count();
        let slower = own.iter().filter(|result| result.change() == Some(Change::Slower)).count();
        let mean = totals.ratio.map(|ratio| format!("{} {ratio:.4}×", noun(totals.measure)));
        let range = totals.interval.map(|[low, high]| format!("({low:.4}–{high:.4})"));
        let change = totals
            .change
            .map(|change| ink.paint(style::of_change(change), verdict(change, totals.measure)));
        let parts = [
            mean,
            range,
            change,
            (slower > 0).then(|| ink.paint(BAD, format!("slower on {}", counted(slower, "case")))),
            (failures > 0).then(|| ink.paint(BAD, format!("fails {}", counted(failures, "case")))),
        ];
        let parts = Vec::from_iter(parts.into_iter().flatten()).join("  ");
        lines.push(format!("  {place}. {}  {parts}", padded(engine, width)));
    }
    lines
}

/// The table of the cases that `is_shown` picks, or with several candidates one under each name.
pub fn tables(summary: &Summary, is_shown: impl Fn(&JobResult) -> bool, ink: Ink) -> String {
    if !summary.kind.is_table() {
        return table(summary.results.iter().filter(|result| is_shown(result)), ink);
    }
    let titled = |(engine, results): (&str, Vec<&JobResult>)| {
        let table = table(results.into_iter().filter(|result| is_shown(result)), ink);
        (!table.is_empty()).then(|| format!("{}\n{table}", ink.paint(STRONG, engine)))
    };
    summary.results_by_engine().into_iter().filter_map(titled).collect()
}

/// By any gate but the score.
fn conclusion_on_times(
    summary: &Summary,
    totals: &BenchTotals,
    base: &str,
    ink: Ink,
) -> Vec<String> {
    let (Some(change), Some(ratio), Some(range)) = (totals.change, totals.ratio, totals.interval)
    else {
        return Vec::new();
    };
    let compared = counted(totals.compared, "case");
    let mut lines = vec![format!("{compared} against {base}: {}", tally(summary, ink))];
    let mean = |ratio, range| {
        format!("{} (99% interval {})", ink.paint(STRONG, times(ratio)), interval(range))
    };
    let long = totals
        .without_short_cases
        .map(|long| format!("; without short cases {}", mean(long.ratio, long.interval)));
    let verdict = ink.paint(style::of_change(change), verdict(change, totals.measure));
    lines.push(format!("geometric mean {}{}: {verdict}", mean(ratio, range), shown(long)));
    for &measure in Measure::value_variants() {
        for change in [Change::Slower, Change::Faster] {
            lines.extend(remark(summary, totals, measure, change, ink));
        }
    }
    lines.extend(sensitivity(summary, totals));
    lines
}

/// A clear change in a measure that the table does not show, by its most striking case.
fn remark(
    summary: &Summary,
    totals: &BenchTotals,
    measure: Measure,
    change: Change,
    ink: Ink,
) -> Option<String> {
    let changed = summary.results.iter().filter_map(|result| {
        let finding = result.finding(measure).filter(|finding| finding.change == change)?;
        is_news(result, measure, &finding).then_some((result, finding))
    });
    let changed = Vec::from_iter(changed);
    let size = |finding: &Finding| finding.ratio.ln().abs();
    let (result, finding) = changed.iter().max_by(|a, b| size(&a.1).total_cmp(&size(&b.1)))?;
    let (verb, colour) = if change == Change::Slower { ("rose", CAUTION) } else { ("fell", GOOD) };
    let mut line = format!(
        "{} from {} to {} on {}",
        ink.paint(colour, format!("{} {verb}", noun(measure))),
        amount(finding.base, measure),
        amount(finding.new, measure),
        result.name()
    );
    if changed.len() > 1 {
        line += &format!(", and on {}", counted(changed.len() - 1, "other case"));
    }
    let is_gated = totals.gates.contains(&measure) || result.change() == Some(Change::Slower);
    if change == Change::Slower && !is_gated {
        let gates = Vec::from_iter(totals.gates.iter().chain([&measure]).map(Measure::to_string));
        line += &format!("; to gate on that, use --measure {}", gates.join(","));
    }
    Some(line)
}

fn is_news(result: &JobResult, measure: Measure, finding: &Finding) -> bool {
    let ratio_of = |other| result.finding(other).map_or(f64::NAN, |other| other.ratio);
    let follows = |other| (finding.ratio / ratio_of(other)).ln().abs() < WALL_FOLLOWS_CPU.ln();
    let deciding = result.deciding_measure();
    match measure {
        _ if measure == deciding => false,
        Measure::Wall => !follows(Measure::Cpu),
        Measure::Cpu => deciding != Measure::Wall || !follows(Measure::Wall),
        Measure::Memory | Measure::Instructions | Measure::Score => true,
    }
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
    let findings = || summary.results.iter().filter_map(|result| result.finding(totals.measure));
    let short = findings().filter(|finding| totals.is_short(finding)).count();
    let mut lines = Vec::new();
    if short > 0 {
        let cases = counted(short, "case");
        lines.push(format!("{cases} so short that start-up noise raises the threshold"));
    }
    if totals.measure != Measure::Instructions && findings().any(|finding| finding.is_open()) {
        lines.push("more runs may settle what is inconclusive: raise --budget".into());
    }
    if let (Some(case), Some(suite)) = (totals.detectable_percent, totals.suite_detectable_percent)
    {
        let seen = format!("{case:.1}% in a typical case, {suite:.1}% across the suite");
        lines.push(format!(
            "smallest change this run could have seen: {seen} (threshold {threshold}%)"
        ));
    }
    lines
}
