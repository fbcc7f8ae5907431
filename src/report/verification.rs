//! What `verify` found of a package, in words.

use super::failure::fault_line;
use super::style::{BAD, CAUTION, GOOD, Ink, STRONG};
use super::wording::some_of;
use crate::model::Level;
use crate::model::summary::{PackageReport, Summary};
use crate::support::units::{Nanos, counted, grouped};

const FAULTS_SHOWN: usize = 10;
const DUPLICATES_SHOWN: usize = 3;

pub fn title(package: &PackageReport) -> String {
    let name = if package.description.is_empty() { &package.path } else { &package.description };
    match package.valid_inputs {
        0 => name.to_string(),
        count => format!("{name} · {} valid", counted(count, "input")),
    }
}

/// The lines that go under a package's table.
pub fn remarks(package: &PackageReport, ink: Ink) -> Vec<String> {
    let faults = Vec::from_iter(package.faults());
    let mut lines =
        Vec::from_iter(faults.iter().take(FAULTS_SHOWN).map(|fault| fault_line(fault, ink)));
    if faults.len() > FAULTS_SHOWN {
        lines.push(format!(
            "and {}, which the summary has",
            counted(faults.len() - FAULTS_SHOWN, "more fault")
        ));
    }
    let notes = package.notices.iter().filter(|notice| notice.level == Level::Note);
    lines.extend(notes.map(|note| format!("note: {}", note.text())));
    lines.extend(timing(package));
    if !package.idle_cases.is_empty() {
        lines.push(format!(
            "idle: {} that no wrong solution fails",
            counted(package.idle_cases.len(), "case")
        ));
    }
    if !package.duplicates.is_empty() {
        let sets = Vec::from_iter(package.duplicates.iter().map(|ids| ids.join(" = ")));
        lines.push(format!("duplicates: {}", some_of(&sets, DUPLICATES_SHOWN)));
    }
    lines
}

fn timing(package: &PackageReport) -> Vec<String> {
    if package.split.is_some() {
        return vec![
            "note: other shards have its other solutions, so only `caserun report` can conclude"
                .into(),
        ];
    }
    let (Some(limit), Some(slowest), Some(suggested)) =
        (package.time_limit_ns, package.slowest_accepted_ns, package.suggested_time_limit_ns)
    else {
        return Vec::new();
    };
    let ratio = |larger: Nanos, smaller: Nanos| match larger.0 as f64 / smaller.0.max(1) as f64 {
        ratio @ ..10.0 => format!("{ratio:.1}×"),
        ratio => format!("{ratio:.0}×"),
    };
    let above = match package.fastest_slow_ns {
        None => "no solution is filed as slow".into(),
        Some(time) if time <= limit => format!("a slow solution takes only {time}"),
        Some(time) => format!("slow ones take at least {} the limit", ratio(time, limit)),
    };
    vec![
        format!("time limit: the slowest that must pass takes {slowest}, so {suggested}"),
        format!("margins: {limit} is {} that; {above}", ratio(limit, slowest)),
    ]
}

/// `12 as filed, 1 not, 2 skipped`
pub fn tally(summary: &Summary, ink: Ink) -> Vec<String> {
    let count = |check_mark| {
        summary.solutions.iter().filter(|solution| solution.as_expected() == check_mark).count()
    };
    let wrong = count(Some(false));
    let faulty =
        summary.packages.iter().filter(|package| package.faults().next().is_some()).count();
    let tone = if wrong + faulty == 0 { GOOD } else { STRONG };
    let mut parts =
        vec![ink.paint(tone, format!("{} as filed", counted(count(Some(true)), "solution")))];
    if wrong > 0 {
        parts.push(ink.paint(BAD, format!("{} not", grouped(wrong))));
    }
    if count(None) > 0 {
        parts.push(ink.paint(CAUTION, format!("{} skipped", grouped(count(None)))));
    }
    if faulty > 0 {
        parts.push(ink.paint(BAD, format!("{} with faults", counted(faulty, "package"))));
    }
    parts
}
