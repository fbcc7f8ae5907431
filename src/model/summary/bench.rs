//! What `bench` adds to a summary.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::JobResult;
use crate::model::Verdict;
use crate::support::stats;
use crate::support::text::Printable;
use crate::support::units::{ByteSize, Nanos};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Slower,
    Faster,
    Same,
    Inconclusive,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Timing {
    /// Absent, like the ratio, where nothing was compared.
    pub change: Option<Change>,
    /// Candidate over base.
    pub ratio: Option<f64>,
    pub interval: Option<[f64; 2]>,
    /// The smallest difference, in percent, that is put down to the program.
    pub threshold_percent: Option<f64>,
    /// The smallest slowdown, in percent, that this case's noise would have let through.
    pub detectable_percent: Option<f64>,
    /// CPU times. The nth of these and the nth of the base's were taken back to back.
    pub samples_ns: Vec<Nanos>,
    pub base: Option<BaseResult>,
}

/// How the base did on one case.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BaseResult {
    pub verdict: Verdict,
    pub message: Option<Printable>,
    pub cpu_ns: Option<Nanos>,
    pub peak_memory_bytes: Option<ByteSize>,
    pub samples_ns: Vec<Nanos>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct BenchTotals {
    /// Absent when the engine was only timed.
    pub base: Option<Printable>,
    pub threshold_percent: f64,
    pub compared: usize,
    pub change: Option<Change>,
    /// The geometric mean of the cases' ratios.
    pub ratio: Option<f64>,
    pub interval: Option<[f64; 2]>,
    /// The smallest slowdown that would have been seen in one typical case, and across the suite.
    pub detectable_percent: Option<f64>,
    pub suite_detectable_percent: Option<f64>,
}

impl Timing {
    /// The logarithm of each pair's ratio.
    pub fn log_ratios(&self) -> Vec<f64> {
        let base = self.base.iter().flat_map(|base| &base.samples_ns);
        self.samples_ns.iter().zip(base).map(|(new, old)| stats::log_ratio(new.0, old.0)).collect()
    }
}

impl BenchTotals {
    /// Derived from the cases alone, so that merged shards get the verdict of a single run.
    pub fn of(cases: &[JobResult], base: Option<Printable>, threshold_percent: f64) -> Self {
        let timings = cases.iter().filter_map(|case| case.timing.as_deref());
        let compared: Vec<_> =
            timings.filter_map(|timing| Some((timing, timing.ratio?.ln()))).collect();
        let totals = Self { base, threshold_percent, compared: compared.len(), ..Self::default() };
        if compared.is_empty() {
            return totals;
        }
        let count = compared.len() as f64;
        let mean = compared.iter().map(|(_, log_ratio)| log_ratio).sum::<f64>() / count;
        let variances =
            compared.iter().map(|(timing, _)| stats::standard_error(&timing.log_ratios()).powi(2));
        let error = variances.sum::<f64>().sqrt() / count;
        let reach = stats::Z_99 * error;
        let margins: Vec<_> = compared
            .iter()
            .map(|(timing, _)| {
                stats::log_of_percent(timing.threshold_percent.unwrap_or(threshold_percent))
            })
            .collect();
        let margin = margins.iter().sum::<f64>() / count;
        let change = match mean.abs() {
            size if size <= margin => Change::Same,
            size if size - reach <= margin => Change::Inconclusive,
            _ if mean > 0.0 => Change::Slower,
            _ => Change::Faster,
        };
        let detectable: Vec<_> =
            compared.iter().filter_map(|(timing, _)| timing.detectable_percent).collect();
        Self {
            change: Some(change),
            ratio: Some(mean.exp()),
            interval: Some([(mean - reach).exp(), (mean + reach).exp()]),
            detectable_percent: stats::median(&detectable),
            suite_detectable_percent: Some(stats::percent_of_log(
                margin + reach + stats::Z_POWER * error,
            )),
            ..totals
        }
    }
}
