//! What `verify` found, in reports.

use std::collections::{HashMap, HashSet};

use super::check::VERIFY;
use crate::features::packages::PackageReport;
use crate::model::summary::{Solution, Summary};
use crate::model::{JobId, Level, Location, NoticeKind};
use crate::report::assessment::Assessment;
use crate::report::board::{Board, BoardRow, Check};
use crate::report::failure::fault_line;
use crate::report::sheet::{Sheet, SheetColumn, as_text};
use crate::report::style::{BAD, CAUTION, GOOD, Ink, STRONG};
use crate::report::wording::{shown, some_of};
use crate::support::units::{Nanos, counted, grouped};

const FAULTS_SHOWN: usize = 10;
const DUPLICATES_SHOWN: usize = 3;

pub fn assess(assessment: &mut Assessment) {
    let Assessment { summary, ink, .. } = *assessment;
    if summary.kind != VERIFY {
        return;
    }
    assessment
        .board_faults
        .extend(summary.packages().iter().flat_map(PackageReport::faults).cloned());
    assessment.board_faults.extend(summary.solutions.iter().filter_map(|solution| {
        let place = Location::Setting((*solution.engine).into(), None);
        Some(place.notice(NoticeKind::NOT_AS_FILED, solution.unmet_expectation()?))
    }));
    // Most failures are meant, and only those that show a solution not to be as filed are news.
    let counterexamples: HashSet<_> = summary.solutions.iter().filter_map(counterexample).collect();
    assessment.failures.retain(|result| counterexamples.contains(&result.job()));
    assessment.boards = boards(summary, ink);
    assessment.counts = tally(summary, ink);
    assessment.asides.extend(summary.partial.then(|| "only a part was verified".into()));
    assessment.sheet_columns.push(add_columns);
}

fn counterexample(solution: &Solution) -> Option<JobId<'_>> {
    Some(JobId { engine: &solution.engine, case: solution.check()?.counterexample.as_ref()? })
}

/// One for each package.
fn boards(summary: &Summary, ink: Ink) -> Vec<Board<'_>> {
    let packages = summary.packages();
    let places: HashMap<_, usize> = packages.iter().map(|package| &package.path).zip(0..).collect();
    let place_of = |solution: &Solution| {
        solution.check().and_then(|check| places.get(&check.package)).copied().unwrap_or(0)
    };
    let mut boards = Board::split(summary, packages.len(), place_of);
    for (board, package) in boards.iter_mut().zip(packages) {
        (board.title, board.remarks) = (Some(title(package)), remarks(package, ink));
        for BoardRow { solution, name, check, .. } in &mut board.rows {
            *name = short_name(&solution.engine, package).into();
            *check = solution.check().map(|found| Check {
                holds: found.as_expected,
                remark: solution.unmet_expectation().or(found.remark.as_deref().map(String::from)),
            });
        }
    }
    boards
}

/// From the package's folder of solutions.
fn short_name<'a>(engine: &'a str, package: &PackageReport) -> &'a str {
    let name = engine
        .strip_prefix(&*package.path)
        .and_then(|rest| rest.strip_prefix('/'))
        .unwrap_or(engine);
    ["submissions/", "solutions/"]
        .iter()
        .find_map(|folder| name.strip_prefix(folder))
        .unwrap_or(name)
}

fn add_columns<'a>(_: &'a Summary, _: &[&'a str], sheet: &mut Sheet<'a>) {
    sheet.before_cases.extend([
        SheetColumn::new("expected", |solution| {
            shown(solution.check().map(|check| as_text(&check.expected)))
        }),
        SheetColumn::new("as_expected", |solution| shown(solution.as_expected())),
    ]);
}

fn title(package: &PackageReport) -> String {
    let name = if package.description.is_empty() { &package.path } else { &package.description };
    match package.valid_inputs {
        0 => name.to_string(),
        count => format!("{name} · {} valid", counted(count, "input")),
    }
}

/// The lines that go under a package's table.
fn remarks(package: &PackageReport, ink: Ink) -> Vec<String> {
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
fn tally(summary: &Summary, ink: Ink) -> Vec<String> {
    let count = |check_mark| {
        summary.solutions.iter().filter(|solution| solution.as_expected() == check_mark).count()
    };
    let wrong = count(Some(false));
    let faulty =
        summary.packages().iter().filter(|package| package.faults().next().is_some()).count();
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
