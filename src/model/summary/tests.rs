//! Exit codes, merging and baselines, on summaries made by hand.

use super::record::Totals;
use super::*;
use crate::model::JobId;
use crate::model::Verdict::{self, Accepted, WrongAnswer};
use crate::support::seams::Seams;

fn summary(jobs: &[(&str, &str, Verdict)]) -> Summary {
    let result = |&(engine, case, verdict): &(&str, &str, Verdict)| {
        JobResult::new(JobId { engine, case }, &verdict.because(""))
    };
    Summary::of(jobs.iter().map(result).collect())
}

fn merged(parts: Vec<Summary>) -> Result<Summary, String> {
    let named = parts.into_iter().enumerate().map(|(at, part)| (format!("{at}.json").into(), part));
    merge(named.collect(), Seams::default()).map_err(|error| error.to_string())
}

#[test]
fn a_merge_is_in_natural_order() {
    let parts = vec![summary(&[("a", "10.in", Accepted)]), summary(&[("a", "2.in", WrongAnswer)])];
    let whole = merged(parts).unwrap();
    assert_eq!([&whole.results[0].id, &whole.results[1].id], ["2.in", "10.in"]);
    assert_eq!(
        whole.totals,
        Totals { cases: 2, passed: 1, failed: 1, skipped: 0, known: 0, flaky: 0 }
    );
}

#[test]
fn a_merge_refuses_a_job_twice_but_takes_a_case_with_two_engines() {
    let part = |engine| summary(&[(engine, "1.in", Accepted)]);
    assert_eq!(
        merged(vec![part("a"), part("a")]).unwrap_err(),
        "1.in is in both 0.json and 1.json"
    );
    assert_eq!(merged(vec![part("a"), part("b")]).unwrap().results.len(), 2);
}

#[test]
fn a_baseline_follows_a_renamed_engine() {
    let before = summary(&[("old.cpp", "1.in", Accepted), ("old.cpp", "2.in", Accepted)]);
    let changes =
        Changes::between(&before, &summary(&[("new.cpp", "1.in", WrongAnswer)]), |_| false);
    assert_eq!([changes.newly_failing, changes.gone], [["1.in"], ["2.in"]]);
}

#[test]
fn a_baseline_keeps_several_engines_apart() {
    let before = summary(&[("a", "1.in", Accepted), ("b", "1.in", WrongAnswer)]);
    let now = summary(&[("a", "1.in", WrongAnswer), ("b", "1.in", Accepted)]);
    let changes = Changes::between(&before, &now, |_| true);
    assert_eq!([changes.newly_failing, changes.fixed], [["1.in (a)"], ["1.in (b)"]]);
}
