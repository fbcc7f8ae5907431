//! A benchmark in reports.

use std::collections::HashMap;
use std::rc::Rc;

use serde_json::json;

use super::conclusion;
use super::timing::{Change, Measure, style_of};
use super::totals::{BenchTotals, Candidate};
use super::wording::{self, cells, slowdown, stands_out, suite_slowdown, verdict};
use crate::model::summary::{JobResult, Solution, Summary};
use crate::model::value::rise;
use crate::model::{JobId, Notice, NoticeKind};
use crate::report::assessment::{Assessment, Listing, PageScript};
use crate::report::sheet::{MOST_COLUMNS, Sheet, SheetColumn, as_text};
use crate::report::wording::shown;
use crate::support::text::Printable;

pub fn assess(assessment: &mut Assessment) {
    let summary = assessment.summary;
    let Some(totals) = summary.bench() else { return };
    assessment.notices.extend(empty_comparison(summary, totals));
    assessment.slower_jobs.extend(
        summary.results.iter().filter_map(|result| Some((result.job(), slowdown(result)?))),
    );
    assessment.slowdown = suite_slowdown(summary);
    if let Some((change, measure)) = overall_change(totals, summary.results.iter()) {
        let link = if change == Change::Slower { "though" } else { "and" };
        assessment.counts[0].insert_str(
            0,
            &format!(
                "{}, {link} ",
                assessment.ink.paint(style_of(change), verdict(change, measure))
            ),
        );
    }
    assessment.listing = Some(Listing { table: wording::table, stands_out });
    assessment.conclusion.extend(conclusion::lines(summary, assessment.ink));
    assessment.sheet_columns.push(add_columns);
    assessment.page_scripts.push(page_script);
}

/// An engine that fails a case has a verdict for that, which says more.
fn empty_comparison(summary: &Summary, totals: &BenchTotals) -> Option<Notice> {
    let base = totals.base.as_ref().filter(|_| totals.compared == 0)?;
    let has_passed = summary.results.iter().all(JobResult::is_pass_or_known);
    (has_passed && !summary.results.is_empty())
        .then(|| NoticeKind::ERROR.says(format!("no case could be compared with {base}")))
}

/// The figures of the suite, and then those of each case.
fn add_columns<'a>(summary: &'a Summary, cases: &[&'a str], sheet: &mut Sheet<'a>) {
    let Some(whole) = summary.bench() else { return };
    let totals_of = move |solution: &Solution| {
        let candidate =
            whole.candidates.iter().find(|candidate| candidate.engine == solution.engine);
        candidate.map_or(whole, |candidate| &candidate.totals)
    };
    type Figure = fn(&BenchTotals) -> String;
    let of_suite: [(&str, Figure); 6] = [
        ("base", |totals| as_text(&shown(totals.base.as_ref()))),
        ("measure", |totals| shown(totals.change.map(|_| totals.measure))),
        ("change", |totals| shown(totals.change)),
        ("ratio", |totals| shown(totals.ratio)),
        ("low", |totals| shown(totals.interval.map(|[low, _]| low))),
        ("high", |totals| shown(totals.interval.map(|[_, high]| high))),
    ];
    let column = |(heading, figure): (&str, Figure)| {
        SheetColumn::new(heading, move |solution| figure(totals_of(solution)))
    };
    sheet.after_cases.extend(of_suite.map(column));
    // Each case has a column for its verdict too.
    if cases.len() * (FIGURES_OF_A_CASE.len() + 1) > MOST_COLUMNS {
        return;
    }
    let results: Rc<HashMap<_, _>> =
        Rc::new(summary.results.iter().map(|result| (result.job(), result)).collect());
    for &case in cases {
        for (place, what) in FIGURES_OF_A_CASE.into_iter().enumerate() {
            let results = results.clone();
            sheet.after_cases.push(SheetColumn::new(&format!("{case} {what}"), move |solution| {
                let result = results.get(&JobId { engine: &solution.engine, case });
                shown(result.map(|result| figures_of(result, totals_of(solution))[place].clone()))
            }));
        }
    }
}

const FIGURES_OF_A_CASE: [&str; 4] = ["base", "new", "ratio", "change"];

fn figures_of(result: &JobResult, totals: &BenchTotals) -> [String; 4] {
    let finding = result.finding(totals.measure);
    let of_finding = finding.map(|finding| (finding.base as f64, finding.new as f64));
    let (base, new) =
        if totals.measure == Measure::Score { result.values() } else { of_finding }.unzip();
    let new = new.or(result.time().filter(|_| totals.base.is_none()).map(|time| time.0 as f64));
    let of_values = base.zip(new).map(|(base, new)| rise(base, new).exp());
    let ratio = finding.map(|finding| finding.ratio).or(of_values);
    [shown(base), shown(new), shown(ratio), shown(finding.map(|finding| finding.change))]
}

fn page_script(summary: &Summary) -> PageScript {
    let rows = Vec::from_iter(summary.results.iter().map(page_row));
    PageScript {
        code: include_str!("page.js"),
        data: json!({ "isComparison": summary.comparison().is_some(), "rows": rows, "engines": outcomes_of_candidates(summary) }),
    }
}

/// Each figure goes as a number to sort by and as the text that other reports show.
fn page_row(result: &JobResult) -> Option<serde_json::Value> {
    let timing = result.timing()?;
    let finding = result.finding(result.deciding_measure());
    let (base, new) = finding
        .map(|finding| (finding.base as f64, finding.new as f64))
        .or(result.values())
        .unzip();
    let of_values = result.values().map(|(base, new)| rise(base, new).exp());
    let [_, base_text, new_text, ratio, interval, _, _, outcome] = cells(result);
    Some(json!({
        "base": [base, base_text],
        "new": [new, new_text],
        "ratio": [timing.ratio.or(of_values), format!("{ratio} {interval}")],
        "interval": timing.interval,
        "threshold": timing.threshold_percent,
        "outcome": outcome,
    }))
}

/// The confirmed change of some results, if they have one. One slower case outweighs a faster suite.
fn overall_change<'a>(
    totals: &BenchTotals,
    mut results: impl Iterator<Item = &'a JobResult>,
) -> Option<(Change, Measure)> {
    match (totals.change, results.find(|result| result.change() == Some(Change::Slower))) {
        (Some(Change::Slower), _) => Some((Change::Slower, totals.measure)),
        (_, Some(case)) => Some((Change::Slower, case.deciding_measure())),
        (Some(Change::Faster), None) => Some((Change::Faster, totals.measure)),
        _ => None,
    }
}

/// Each candidate's name, with its change in words.
fn outcomes_of_candidates(summary: &Summary) -> Vec<(&Printable, String)> {
    let results: HashMap<_, _> = summary.results_by_engine().into_iter().collect();
    let candidates = summary.bench().into_iter().flat_map(|totals| &totals.candidates);
    let outcomes = candidates.filter_map(|Candidate { engine, totals }| {
        let (change, measure) = overall_change(totals, results.get(&**engine)?.iter().copied())
            .or(totals.change.map(|change| (change, totals.measure)))?;
        Some((engine, verdict(change, measure)))
    });
    outcomes.collect()
}
