//! What `bench` finds of two commits, and which cases show that best.

use std::collections::HashSet;
use std::time::Duration;

use super::builds::{Builds, as_base};
use super::history::Commit;
use crate::features::bench::options::BenchSettings;
use crate::features::bench::timer::bench;
use crate::features::bench::timing::{Change, Finding, Measure};
use crate::features::bench::{stats, wording};
use crate::model::rise;
use crate::model::summary::{JobResult, Summary};
use crate::program::Resolver;
use crate::run::{Observer, RunPlan};
use crate::support::error::{Result, fail};
use crate::support::mean::mean;

pub const MOST_FOLLOWED: usize = 3;
/// For a comparison that seems to show a change and is not sure of it, unless `--budget` is given.
const SECOND_BUDGET: Duration = Duration::from_secs(30);

pub fn compare(
    commits: [&Commit; 2],
    plan: &RunPlan,
    options: &BenchSettings,
    builds: &mut Builds,
    observer: &mut dyn Observer,
) -> Result<Summary> {
    let sides = builds.sides(commits, &plan.jobs, observer)?;
    let Resolver { settings, cancel, .. } = builds.cache.resolver();
    let mut run = |options: &BenchSettings| {
        let summary =
            bench(plan, &sides, Some(&as_base(commits[0])), options, settings, cancel, observer);
        cancel.check().and(summary)
    };
    let mut summary = run(options)?;
    if options.budget.is_none() && worse_by(&summary).is_none() && has_a_suspect(&summary) {
        summary = run(&BenchSettings { budget: Some(SECOND_BUDGET), ..options.clone() })?;
    }
    Ok(summary)
}

/// The mean log ratio over these cases, which is above 0 for a change for the worse.
pub fn mean_loss(summary: &Summary, measure: Measure, ids: &[String]) -> f64 {
    let ids = HashSet::<&String>::from_iter(ids);
    let losses = summary
        .results
        .iter()
        .filter(|result| ids.contains(&result.id))
        .filter_map(|result| loss_of(result, measure));
    mean(&Vec::from_iter(losses)).unwrap_or(0.0)
}

/// The measure by which a slowdown is confirmed, if one is.
pub fn worse_by(summary: &Summary) -> Option<Measure> {
    let of_cases = summary.results.iter().filter(|result| result.change() == Some(Change::Slower));
    let of_suite = summary
        .bench()
        .filter(|totals| totals.change == Some(Change::Slower))
        .map(|totals| totals.measure);
    of_cases.max_by(|a, b| a.compare_changes(b)).map(JobResult::deciding_measure).or(of_suite)
}

fn has_a_suspect(summary: &Summary) -> bool {
    let is_suspect = |finding: Finding| {
        finding.is_open() && finding.ratio > 1.0 && finding.is_beyond_threshold(finding.ratio)
    };
    summary
        .results
        .iter()
        .any(|result| result.finding(result.deciding_measure()).is_some_and(is_suspect))
}

fn loss_of(result: &JobResult, measure: Measure) -> Option<f64> {
    match measure {
        Measure::Score => result
            .values()
            .zip(result.objective)
            .map(|((base, new), direction)| -direction.sign() * rise(base, new)),
        _ => result.finding(measure).map(|finding| finding.ratio.ln()),
    }
}

/// The places of the few cases that changed most. A score has no noise but the luck of each case,
/// so the worst cases would show luck, and all are followed.
pub fn most_changed(results: &[JobResult], measure: Measure) -> Vec<usize> {
    let mut losses = Vec::from_iter(
        results
            .iter()
            .enumerate()
            .filter_map(|(place, result)| Some((place, loss_of(result, measure)?))),
    );
    if measure != Measure::Score {
        let is_slower = |place: usize| {
            results[place].finding(measure).is_some_and(|finding| finding.change == Change::Slower)
        };
        losses.sort_by(|a, b| is_slower(b.0).cmp(&is_slower(a.0)).then(b.1.total_cmp(&a.1)));
        let largest = losses.first().map_or(0.0, |(_, loss)| *loss);
        losses.retain(|(_, loss)| *loss >= largest / 2.0);
        losses.truncate(MOST_FOLLOWED);
    }
    losses.into_iter().map(|(place, _)| place).collect()
}

pub fn why_no_change(
    summary: &Summary,
    options: &BenchSettings,
    [good, bad]: [&Commit; 2],
) -> Result<String> {
    let failure = summary.results.iter().find(|result| result.is_new_failure());
    let failure = failure.map(|result| {
        format!(
            "; it gets {} on {}, and bisect with no --measure finds since when",
            result.verdict,
            result.name()
        )
    });
    let Some((change, measure)) =
        summary.bench().and_then(|totals| Some((totals.change?, totals.measure)))
    else {
        fail!("no case passes at both {good} and {bad}, so they cannot be compared");
    };
    let advice = if change == Change::Inconclusive && measure != Measure::Score {
        "; a larger --budget may settle it"
    } else {
        ""
    };
    let losses = summary
        .results
        .iter()
        .filter_map(|result| Some((result.name(), loss_of(result, measure)?)));
    let worst = losses.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(case, loss)| {
        format!(", and its worst case, {case}, changed by {:+.1}%", stats::percent_of_log(loss))
    });
    let threshold = if measure == Measure::Score {
        options.score_threshold_percent
    } else {
        options.threshold_percent
    };
    Ok(format!(
        "{bad} is not confirmed to be worse than {good} by the threshold of {threshold}%; its verdict is `{}`{}{advice}{}",
        wording::verdict(change, measure),
        worst.unwrap_or_default(),
        failure.unwrap_or_default()
    ))
}
