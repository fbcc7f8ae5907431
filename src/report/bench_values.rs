//! What `bench --measure score` found, in words.

use super::style::{self, Ink, STRONG};
use crate::model::summary::{Change, ValueTotals};
use crate::support::units::{counted, grouped};

pub fn verdict(change: Change) -> &'static str {
    match change {
        Change::Slower => "worse",
        Change::Faster => "better",
        Change::Same => "same",
        Change::Inconclusive => "inconclusive",
    }
}

/// `1.0123× (99% interval 1.0051–1.0196)`. Scores are decided by far smaller changes than times.
pub fn mean(totals: &ValueTotals, ink: Ink) -> String {
    let range = totals.interval.map(|[low, high]| format!(" (99% interval {low:.4}–{high:.4})"));
    ink.paint(STRONG, format!("{:.4}×", totals.ratio)) + &range.unwrap_or_default()
}

pub fn conclusion(
    totals: &ValueTotals,
    base: &str,
    threshold_percent: f64,
    ink: Ink,
) -> Vec<String> {
    let ValueTotals { compared, better, worse, change, more_cases, .. } = *totals;
    let [better, worse, equal] =
        [better, worse, compared.saturating_sub(better + worse)].map(grouped);
    let verdict = ink.paint(style::of_change(change), verdict(change));
    let mut lines = vec![
        format!(
            "values of {} against {base}: {better} better, {worse} worse, {equal} equal",
            counted(compared, "case")
        ),
        format!("geometric mean {}, threshold {threshold_percent}%: {verdict}", mean(totals, ink)),
    ];
    if change == Change::Inconclusive {
        lines.push(match more_cases {
            Some(more) => {
                format!("if the mean holds, about {} would settle it", counted(more, "more case"))
            }
            None if compared < 2 => "an interval takes at least two cases".into(),
            None => "the mean lies on the threshold, so no number of cases would settle it".into(),
        });
    }
    lines
}
