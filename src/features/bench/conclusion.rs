//! The lines under a benchmark's table, which say what it found of the suite as a whole.

use std::collections::{BTreeMap, HashMap};

use clap::ValueEnum;

use super::explanation;
use super::timing::{Change, Finding, Measure, style_of};
use super::totals::{BenchTotals, Candidate};
use super::values::conclusion_on_values;
use super::wording::{amount, interval, noun, times, verdict};
use crate::model::summary::{JobResult, Summary};
use crate::report::style::{BAD, CAUTION, GOOD, Ink, STRONG, column_width, padded};
use crate::report::wording::shown;
use crate::support::units::counted;

const BASE_FAILURES_NAMED: usize = 10;
/// Wall time that stays within this factor of the change in CPU time has only followed it.
const WALL_FOLLOWS_CPU: f64 = 1.1;

/// What the base got wrong, the suite's ratio, and what the run could have seen.
pub fn lines(summary: &Summary, ink: Ink) -> Vec<String> {
    let Some(totals @ BenchTotals { base: Some(base), .. }) = summary.bench() else {
        return Vec::new();
    };
    let base_failures = summary.results.iter().filter_map(|result| base_failure(result, ink));
    let mut lines: Vec<_> = base_failures.take(BASE_FAILURES_NAMED).collect();
    if totals.change.is_none() {
        return lines;
    }
    if totals.candidates.is_empty() {
        lines.extend(conclusion_on_one(summary, totals, base, ink));
    } else {
        lines.extend(ranking(summary, totals, base, ink));
    }
    match &totals.explanation {
        Some(found) => lines.extend(explanation::lines(found, ink)),
        None if has_slowdown_to_explain(summary, totals) => {
            lines.push("--explain names the functions that changed most".into())
        }
        None => {}
    }
    lines
}

/// Instructions say nothing of memory or of a score.
fn has_slowdown_to_explain(summary: &Summary, totals: &BenchTotals) -> bool {
    let of_cases =
        summary.results.iter().map(|result| (result.change(), result.deciding_measure()));
    of_cases.chain([(totals.change, totals.measure)]).any(|(change, measure)| {
        change == Some(Change::Slower) && !matches!(measure, Measure::Memory | Measure::Score)
    })
}

fn conclusion_on_one(summary: &Summary, totals: &BenchTotals, base: &str, ink: Ink) -> Vec<String> {
    // Where the score decided, the totals are the score's, and those of the other gates are lacking.
    let timed = if totals.measure == Measure::Score {
        let mut others = BenchTotals { change: None, ..totals.clone() };
        others.gates.retain(|&gate| gate != Measure::Score);
        &others.over(&Vec::from_iter(&summary.results))
    } else {
        totals
    };
    let mut lines = conclusion_on_times(summary, timed, base, ink);
    if let Some(score) = &totals.score {
        lines.extend(conclusion_on_values(score, base, totals.threshold_of_scores(), ink));
    }
    lines
}

/// A line for each candidate.
fn ranking(summary: &Summary, totals: &BenchTotals, base: &str, ink: Ink) -> Vec<String> {
    let results: HashMap<_, _> = summary.results_by_engine().into_iter().collect();
    let width = column_width(totals.candidates.iter().map(|candidate| &*candidate.engine));
    let mut lines = vec![format!(
        "against {base}, best first by {}, with 99% intervals that hold together:",
        noun(totals.gates.first().copied().unwrap_or_default())
    )];
    for (place, Candidate { engine, totals }) in (1..).zip(&totals.candidates) {
        let cases = results.get(&**engine).map_or(&[][..], Vec::as_slice);
        let failures = cases.iter().filter(|result| result.is_new_failure()).count();
        let slower = counts_by_verdict(cases.iter().copied(), Change::Slower)
            .into_iter()
            .map(|(words, count)| format!("{words} on {}", counted(count, "case")));
        let by_gate = totals.gates.iter().flat_map(|&gate| {
            figures(
                &BenchTotals { gates: vec![gate], change: None, ..totals.clone() }.over(cases),
                ink,
            )
        });
        let counts =
            slower.chain((failures > 0).then(|| format!("fails {}", counted(failures, "case"))));
        let parts =
            Vec::from_iter(by_gate.chain(counts.map(|words| ink.paint(BAD, words)))).join("  ");
        lines.push(format!("  {place}. {}  {parts}", padded(engine, width)));
    }
    lines
}

/// `CPU time 1.0312×  (1.0100–1.0523)  slower`
fn figures(totals: &BenchTotals, ink: Ink) -> Option<String> {
    let (change, ratio, measure) = (totals.change?, totals.ratio?, totals.measure);
    let range = shown(totals.interval.map(|[low, high]| format!("  ({low:.4}–{high:.4})")));
    let verdict = ink.paint(style_of(change), verdict(change, measure));
    Some(format!("{} {ratio:.4}×{range}  {verdict}", noun(measure)))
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
    let verdict = ink.paint(style_of(change), verdict(change, totals.measure));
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
    let base = result.timing()?.base.as_ref().filter(|base| !base.verdict.is_pass())?;
    let lead = ink.paint(CAUTION, "not compared: the base got");
    Some(format!("{lead} {} on {}: {}", base.verdict, result.name(), shown(base.message.as_ref())))
}

/// `1 slower, 2 same`
fn tally(summary: &Summary, ink: Ink) -> String {
    let parts = |change| {
        counts_by_verdict(summary.results.iter(), change)
            .into_iter()
            .map(move |(words, count)| ink.paint(style_of(change), format!("{count} {words}")))
    };
    let changes = [Change::Slower, Change::Faster, Change::Inconclusive, Change::Same];
    Vec::from_iter(changes.into_iter().flat_map(parts)).join(", ")
}

/// How many of the results have this change, by what it is called. Memory is not slower or faster.
fn counts_by_verdict<'a>(
    results: impl Iterator<Item = &'a JobResult>,
    change: Change,
) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for result in results.filter(|result| result.change() == Some(change)) {
        let is_of_memory = change.is_confirmed() && result.deciding_measure() == Measure::Memory;
        *counts
            .entry(if is_of_memory { verdict(change, Measure::Memory) } else { change.to_string() })
            .or_default() += 1;
    }
    counts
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
