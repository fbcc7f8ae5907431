//! What `bench` finds of a suite as a whole.

use serde::{Deserialize, Serialize};

use super::explanation::Explanation;
use super::stats;
use super::timing::{Change, Finding, Measure};
use super::values::ValueTotals;
use crate::model::summary::{JobResult, Summary};
use crate::support::text::Printable;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct BenchTotals {
    /// Absent when the engine was only timed.
    pub base: Option<Printable>,
    pub threshold_percent: f64,
    /// Absent where it is the same as for the other measures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score_threshold_percent: Option<f64>,
    /// The measures that can fail the run.
    pub gates: Vec<Measure>,
    /// The one among them that gave the suite its verdict. The fields below are by this measure.
    pub measure: Measure,
    pub compared: usize,
    pub change: Option<Change>,
    /// The geometric mean of the cases' ratios.
    pub ratio: Option<f64>,
    pub interval: Option<[f64; 2]>,
    /// Present if some cases are short, and some are not.
    pub without_short_cases: Option<Mean>,
    /// The smallest slowdown that would have been seen in one typical case, and across the suite.
    pub detectable_percent: Option<f64>,
    pub suite_detectable_percent: Option<f64>,
    /// Present if the score is among the gates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<ValueTotals>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
    /// Where there are several, the best comes first, and the fields above are those of the one
    /// whose verdict is worst.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Candidate>,
    /// How many candidates share the chance of a false alarm.
    #[serde(skip)]
    pub sharers: usize,
}

/// One of several engines that are compared with one base.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Candidate {
    pub engine: Printable,
    pub totals: BenchTotals,
}

/// The geometric mean of some cases' ratios, with its 99% interval.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Mean {
    pub cases: usize,
    pub change: Change,
    pub ratio: f64,
    pub interval: [f64; 2],
    pub detectable_percent: f64,
}

impl Default for BenchTotals {
    fn default() -> Self {
        Self {
            base: None,
            threshold_percent: 0.0,
            score_threshold_percent: None,
            gates: vec![Measure::Cpu],
            measure: Measure::Cpu,
            compared: 0,
            change: None,
            ratio: None,
            interval: None,
            without_short_cases: None,
            detectable_percent: None,
            suite_detectable_percent: None,
            score: None,
            explanation: None,
            candidates: Vec::new(),
            sharers: 1,
        }
    }
}

impl BenchTotals {
    pub fn threshold_of_scores(&self) -> f64 {
        self.score_threshold_percent.unwrap_or(self.threshold_percent)
    }

    /// Keeps the base, the threshold and the gates, and derives the rest from the summary's cases
    /// alone, so that merged shards get the verdict of a single run.
    pub fn of(self, summary: &Summary) -> Self {
        let Self { base, threshold_percent, score_threshold_percent, gates, explanation, .. } =
            self;
        let options =
            Self { base, threshold_percent, score_threshold_percent, gates, ..Self::default() };
        if !summary.kind.is_table() || options.base.is_none() {
            return Self { explanation, ..options.over(&Vec::from_iter(&summary.results)) };
        }
        let mut engines = summary.results_by_engine();
        let options = Self { sharers: engines.len(), ..options };
        engines.sort_by(|(_, a), (_, b)| options.loss(a).total_cmp(&options.loss(b)));
        let candidates = Vec::from_iter(engines.iter().map(|(engine, cases)| Candidate {
            engine: Printable::of(engine),
            totals: options.clone().over(cases),
        }));
        let compared = candidates
            .iter()
            .rev()
            .map(|candidate| &candidate.totals)
            .filter(|totals| totals.change.is_some());
        let worst = compared.min_by_key(|totals| totals.change).cloned().unwrap_or(options);
        Self { explanation, candidates, ..worst }
    }

    /// What candidates are ranked by: the log ratio by the first gate, which is larger for a worse
    /// one. A candidate that fails a case comes last, since its mean leaves that case out.
    fn loss(&self, cases: &[&JobResult]) -> f64 {
        let first = Self { gates: self.gates.iter().take(1).copied().collect(), ..self.clone() }
            .over(cases);
        let direction = cases
            .iter()
            .find_map(|case| case.objective)
            .filter(|_| first.measure == Measure::Score);
        let sign = direction.map_or(1.0, |direction| -direction.sign());
        let ratio = first.ratio.filter(|_| cases.iter().all(|case| case.is_pass_or_known()));
        ratio.map_or(f64::INFINITY, |ratio| sign * ratio.ln())
    }

    /// For the cases of one candidate.
    pub fn over(mut self, cases: &[&JobResult]) -> Self {
        let gates_score = self.gates.contains(&Measure::Score);
        self.score = ValueTotals::over(cases, self.threshold_of_scores(), self.sharers)
            .filter(|_| gates_score);
        let by_gate = self.gates.iter().filter_map(|&gate| {
            if gate == Measure::Score {
                return self.by_score();
            }
            self.by_measure(
                gate,
                &Vec::from_iter(cases.iter().filter_map(|case| case.finding(gate))),
            )
        });
        by_gate.min_by_key(|totals| totals.change).unwrap_or(self)
    }

    fn by_score(&self) -> Option<Self> {
        let ValueTotals { compared, change, ratio, interval, .. } = self.score?;
        Some(Self {
            measure: Measure::Score,
            compared,
            change: Some(change),
            ratio: Some(ratio),
            interval,
            without_short_cases: None,
            detectable_percent: None,
            suite_detectable_percent: None,
            ..self.clone()
        })
    }

    /// Whether start-up noise is a larger share of a case than the threshold is.
    pub fn is_short(&self, finding: &Finding) -> bool {
        // The allowance is for a threshold that has been through a logarithm and back.
        finding.threshold_percent > self.threshold_percent + 1e-9
    }

    pub fn by_measure(&self, measure: Measure, findings: &[Finding]) -> Option<Self> {
        let all = Mean::of(findings, self)?;
        // Short cases are mostly start-up, so they pull the mean towards 1 and raise its margin.
        let long = Vec::from_iter(findings.iter().copied().filter(|case| !self.is_short(case)));
        let long = Mean::of(&long, self).filter(|long| long.cases < all.cases);
        let detectable = Vec::from_iter(findings.iter().map(|case| case.detectable_percent));
        Some(Self {
            measure,
            compared: all.cases,
            change: Some(all.change.min(long.unwrap_or(all).change)),
            ratio: Some(all.ratio),
            interval: Some(all.interval),
            without_short_cases: long,
            detectable_percent: stats::median(&detectable),
            suite_detectable_percent: Some(
                all.detectable_percent.min(long.unwrap_or(all).detectable_percent),
            ),
            ..self.clone()
        })
    }
}

impl Mean {
    fn of(findings: &[Finding], options: &BenchTotals) -> Option<Self> {
        let BenchTotals { threshold_percent, sharers, .. } = *options;
        if findings.is_empty() {
            return None;
        }
        let count = findings.len() as f64;
        let mean_of = |value: fn(&Finding) -> f64| findings.iter().map(value).sum::<f64>() / count;
        let centre = mean_of(|case| case.ratio.ln());
        let margin = mean_of(|case| stats::log_of_percent(case.threshold_percent));
        // A case's interval allows for outliers and for repeated looks, so the error is read from it.
        let variance = mean_of(|Finding { interval: [low, high], .. }| {
            ((high / low).ln() / (2.0 * stats::Z_95)).powi(2)
        });
        let error = (variance / count).sqrt();
        let reach = stats::z_99_shared(sharers) * error;
        let interval = [centre - reach, centre + reach];
        Some(Self {
            cases: findings.len(),
            change: Change::within(interval, stats::log_of_percent(threshold_percent), margin),
            ratio: centre.exp(),
            interval: interval.map(f64::exp),
            detectable_percent: stats::percent_of_log(margin + reach + stats::Z_POWER * error),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A case whose ratio is known to within `doubt`, and whose threshold is `threshold_percent`.
    fn case(ratio: f64, doubt: f64, threshold_percent: f64) -> Finding {
        Finding {
            change: Change::Inconclusive,
            base: 1,
            new: 1,
            ratio,
            interval: [ratio / doubt, ratio * doubt],
            threshold_percent,
            detectable_percent: 0.0,
        }
    }

    fn totals(cases: &[Finding]) -> BenchTotals {
        let totals = BenchTotals { threshold_percent: 5.0, ..BenchTotals::default() };
        totals.by_measure(Measure::Cpu, cases).unwrap()
    }

    #[test]
    fn short_cases_do_not_hide_a_slowdown_of_the_others() {
        let totals =
            totals(&[vec![case(1.1, 1.06, 5.0); 5], vec![case(1.0, 1.1, 30.0); 45]].concat());
        assert_eq!(totals.change, Some(Change::Slower));
        // The tenth root of 1.1.
        assert!((totals.ratio.unwrap() - 1.009577).abs() < 1e-6);
        assert_eq!(totals.without_short_cases.unwrap().cases, 5);
    }

    #[test]
    fn a_mean_beyond_the_threshold_is_never_the_same() {
        assert_eq!(totals(&[case(1.36, 1.02, 50.0); 9]).change, Some(Change::Inconclusive));
        assert_eq!(totals(&[case(1.0, 1.2, 5.0)]).change, Some(Change::Inconclusive));
        assert_eq!(totals(&[case(1.01, 1.02, 50.0); 9]).change, Some(Change::Same));
    }
}
