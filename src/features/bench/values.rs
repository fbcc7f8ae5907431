//! `bench --measure score`: whether the values are worse than the base's, over all the cases.
//!
//! Each case is run once by each side, so no case decides anything alone. The cases are taken for a
//! sample of all that could have been drawn, and the interval is Student's for their mean log ratio.

use serde::{Deserialize, Serialize};

use super::stats;
use super::timing::{Change, style_of};
use crate::model::summary::JobResult;
use crate::model::value::rise;
use crate::report::style::{Ink, STRONG};
use crate::support::mean::mean;
use crate::support::units::{counted, grouped};

/// The chance that the interval misses, at either end.
const ALARM_CHANCE: f64 = 0.01;
/// An estimate beyond this says only that the candidate sits on the threshold.
const MOST_CASES_ADVISED: f64 = 1e6;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct ValueTotals {
    pub compared: usize,
    /// How many cases have a better value than the base's, and how many a worse one.
    pub better: usize,
    pub worse: usize,
    pub change: Change,
    /// The geometric mean of the candidate's values over the base's.
    pub ratio: f64,
    /// Its 99% bounds, which take at least two cases.
    pub interval: Option<[f64; 2]>,
    /// While it is inconclusive, about how many more cases would settle that.
    pub more_cases: Option<usize>,
}

impl ValueTotals {
    /// The chance of a false alarm is shared among this many `candidates`.
    pub fn over(cases: &[&JobResult], threshold_percent: f64, candidates: usize) -> Option<Self> {
        let loss = |case: &&JobResult| {
            let (base, new) = case.values()?;
            Some(-case.objective?.sign() * rise(base, new))
        };
        // Where suites differ, the ratio reads as that of the first.
        let direction = cases.iter().find_map(|case| case.objective)?;
        let losses = Vec::from_iter(cases.iter().filter_map(loss));
        Self::of_losses(&losses, -direction.sign(), threshold_percent, candidates)
    }

    /// Each loss is a log ratio that is positive for a worse value. `sign` turns it into a rise.
    fn of_losses(
        losses: &[f64],
        sign: f64,
        threshold_percent: f64,
        candidates: usize,
    ) -> Option<Self> {
        let mean = mean(losses)?;
        let count = losses.len() as f64;
        let threshold = stats::log_of_percent(threshold_percent);
        let spread = stats::standard_deviation(losses);
        let quantile = || stats::t_quantile(ALARM_CHANCE / candidates as f64, losses.len() - 1);
        let reach = spread.map(|spread| quantile() * spread / count.sqrt());
        let change = reach.map_or(Change::Inconclusive, |reach| {
            Change::within([mean - reach, mean + reach], threshold, threshold)
        });
        // The interval must shrink until it no longer reaches the threshold, nine times in ten.
        let gap = (mean.abs() - threshold).abs();
        let needed = spread.map(|spread| {
            ((stats::z_99_shared(candidates) + stats::Z_POWER) * spread / gap).powi(2)
        });
        let needed =
            needed.filter(|&number| change == Change::Inconclusive && number < MOST_CASES_ADVISED);
        Some(Self {
            compared: losses.len(),
            better: losses.iter().filter(|&&loss| loss < 0.0).count(),
            worse: losses.iter().filter(|&&loss| loss > 0.0).count(),
            change,
            ratio: (sign * mean).exp(),
            interval: reach.map(|reach| [sign * mean - reach, sign * mean + reach].map(f64::exp)),
            more_cases: needed.map(|needed| (needed - count).ceil().max(1.0) as usize),
        })
    }
}

pub fn value_verdict(change: Change) -> &'static str {
    match change {
        Change::Slower => "worse",
        Change::Faster => "better",
        Change::Same => "same",
        Change::Inconclusive => "inconclusive",
    }
}

/// `1.0123× (99% interval 1.0051–1.0196)`. Scores are decided by far smaller changes than times.
pub fn mean_in_words(totals: &ValueTotals, ink: Ink) -> String {
    let range = totals.interval.map(|[low, high]| format!(" (99% interval {low:.4}–{high:.4})"));
    ink.paint(STRONG, format!("{:.4}×", totals.ratio)) + &range.unwrap_or_default()
}

pub fn conclusion_on_values(
    totals: &ValueTotals,
    base: &str,
    threshold_percent: f64,
    ink: Ink,
) -> Vec<String> {
    let ValueTotals { compared, better, worse, change, more_cases, .. } = *totals;
    let [better, worse, equal] =
        [better, worse, compared.saturating_sub(better + worse)].map(grouped);
    let verdict = ink.paint(style_of(change), value_verdict(change));
    let mut lines = vec![
        format!(
            "values of {} against {base}: {better} better, {worse} worse, {equal} equal",
            counted(compared, "case")
        ),
        format!(
            "geometric mean {}, threshold {threshold_percent}%: {verdict}",
            mean_in_words(totals, ink)
        ),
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

#[cfg(test)]
mod tests {
    use rand_pcg::Pcg64Mcg;
    use rand_pcg::rand_core::Rng;

    use super::*;

    /// How many of 1,000 suites are called worse, if their losses scatter by 3% round this mean.
    fn alarms(cases: usize, mean_loss: f64) -> usize {
        let mut random = Pcg64Mcg::new(1);
        let mut uniform = || random.next_u64() as f64 / u64::MAX as f64;
        let mut loss = || mean_loss + 0.03 * ((0..12).map(|_| uniform()).sum::<f64>() - 6.0);
        let mut suite =
            || ValueTotals::of_losses(&Vec::from_iter((0..cases).map(|_| loss())), 1.0, 0.0, 1);
        (0..1000).filter(|_| suite().unwrap().change == Change::Slower).count()
    }

    #[test]
    fn at_most_one_suite_in_a_hundred_raises_a_false_alarm() {
        for cases in [3, 20, 200] {
            let alarms = alarms(cases, 0.0);
            println!("{cases} cases: {alarms} false alarms in 1,000 suites");
            assert!(alarms <= 10);
        }
    }

    #[test]
    fn two_hundred_cases_show_a_loss_of_one_percent() {
        let alarms = alarms(200, 0.01);
        println!("caught in {alarms} of 1,000 suites");
        assert!(alarms >= 950);
    }

    /// The mean is 0.03, its standard error is 0.01 * sqrt(0.5), and the tables give t = 4.604.
    #[test]
    fn the_interval_is_student_s() {
        let totals = ValueTotals::of_losses(&[0.01, 0.02, 0.03, 0.04, 0.05], -1.0, 0.0, 1).unwrap();
        let [low, high] = totals.interval.unwrap().map(f64::ln);
        assert!((low + 0.062555).abs() < 1e-5 && (high - 0.002555).abs() < 1e-5);
        assert!(totals.change == Change::Inconclusive && totals.more_cases.is_some());
    }

    /// The expected values are from the printed tables.
    #[test]
    fn quantiles_hold_for_any_chance_and_freedom() {
        let table = [
            (0.01, 1, 63.657),
            (0.01, 2, 9.925),
            (0.001, 3, 12.924),
            (0.01, 10, 3.169),
            (0.05, 101, 1.984),
        ];
        for (chance, freedom, quantile) in table {
            assert!((stats::t_quantile(chance, freedom) - quantile).abs() < 0.001, "{freedom}");
        }
        assert!((stats::z_99_shared(10) - 3.291).abs() < 0.002);
    }
}
