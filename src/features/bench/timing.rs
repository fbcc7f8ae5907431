//! What `bench` adds to each case of a summary.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;

use anstyle::Style;
use serde::{Deserialize, Serialize};

use super::stats;
use crate::model::Verdict;
use crate::model::summary::JobResult;
use crate::os::Usage;
use crate::report::style::{BAD, CAUTION, GOOD, PLAIN};
use crate::support::IS_WINDOWS;
use crate::support::text::Printable;
use crate::support::units::{ByteSize, Nanos};

/// What two versions of a program can be compared by.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    #[default]
    Cpu,
    Wall,
    Memory,
    Instructions,
    Score,
}

/// In order of precedence: where two verdicts must become one, it is the lesser.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Slower,
    Faster,
    Inconclusive,
    Same,
}

impl Change {
    /// All three are log ratios. A change must lie beyond `margin`, which is at least `threshold`.
    /// It is ruled out only within `threshold`.
    pub fn within([low, high]: [f64; 2], threshold: f64, margin: f64) -> Self {
        if low > margin {
            Self::Slower
        } else if high < -margin {
            Self::Faster
        } else if -threshold <= low && high <= threshold {
            Self::Same
        } else {
            Self::Inconclusive
        }
    }

    pub fn is_confirmed(self) -> bool {
        matches!(self, Self::Slower | Self::Faster)
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// What one measure shows of one case.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Finding {
    pub change: Change,
    /// Each side's median, in nanoseconds, bytes or instructions.
    pub base: u64,
    pub new: u64,
    /// Candidate over base.
    pub ratio: f64,
    pub interval: [f64; 2],
    /// The smallest difference, in percent, that is put down to the program.
    pub threshold_percent: f64,
    /// The smallest slowdown, in percent, that this case's noise would have let through.
    pub detectable_percent: f64,
}

impl Finding {
    /// Whether more runs might confirm a change or rule one out. They cannot where the whole
    /// interval lies within start-up noise.
    pub fn is_open(&self) -> bool {
        self.change == Change::Inconclusive
            && self.interval.into_iter().any(|ratio| self.is_beyond_threshold(ratio))
    }

    pub fn is_beyond_threshold(&self, ratio: f64) -> bool {
        ratio.ln().abs() > stats::log_of_percent(self.threshold_percent)
    }
}

/// Its first six fields repeat the finding that decides the case. They are absent where nothing
/// was compared.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Timing {
    pub measure: Option<Measure>,
    pub change: Option<Change>,
    pub ratio: Option<f64>,
    pub interval: Option<[f64; 2]>,
    pub threshold_percent: Option<f64>,
    pub detectable_percent: Option<f64>,
    #[serde(default)]
    pub measures: BTreeMap<Measure, Finding>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
}

impl Timing {
    /// Takes the findings, and the verdict of the gate that precedes the others.
    pub fn decide(&mut self, measures: BTreeMap<Measure, Finding>, gates: &[Measure]) {
        let gating = gates.iter().filter_map(|gate| measures.get_key_value(gate));
        if let Some((&measure, finding)) = gating.min_by_key(|(_, finding)| finding.change) {
            self.measure = Some(measure);
            self.change = Some(finding.change);
            self.ratio = Some(finding.ratio);
            self.interval = Some(finding.interval);
            self.threshold_percent = Some(finding.threshold_percent);
            self.detectable_percent = Some(finding.detectable_percent);
        }
        self.measures = measures;
    }
}

/// Windows counts CPU time in steps of 16 ms, which is too coarse for most cases.
pub const USUAL_MEASURE: Measure = if IS_WINDOWS { Measure::Wall } else { Measure::Cpu };

/// By the usual measure.
pub fn sample_of(usage: &Usage) -> Nanos {
    if USUAL_MEASURE == Measure::Wall { usage.wall } else { usage.time() }
}

impl JobResult {
    pub fn timing(&self) -> Option<&Timing> {
        self.extras.get()
    }

    pub fn change(&self) -> Option<Change> {
        self.timing()?.change
    }

    pub fn finding(&self, measure: Measure) -> Option<Finding> {
        let timing = self.timing()?;
        if timing.measure.is_some() || measure != Measure::Cpu {
            return timing.measures.get(&measure).copied();
        }
        // A summary from release 1 knows CPU time alone, and names no measure.
        Some(Finding {
            change: timing.change?,
            base: timing.base.as_ref()?.cpu_ns?.0,
            new: self.cpu_ns?.0,
            ratio: timing.ratio?,
            interval: timing.interval?,
            threshold_percent: timing.threshold_percent?,
            detectable_percent: timing.detectable_percent?,
        })
    }

    /// Which of two cases changed more. A confirmed slowdown beats any other change.
    pub fn compare_changes(&self, other: &Self) -> Ordering {
        let kind = |result: &Self| {
            result.change().map(|change| (change == Change::Slower, change.is_confirmed()))
        };
        let size = |result: &Self| {
            result.finding(result.deciding_measure()).map_or(0.0, |found| found.ratio.ln().abs())
        };
        kind(self).cmp(&kind(other)).then(size(self).total_cmp(&size(other)))
    }

    /// The base's value and its own, if both have one.
    pub fn values(&self) -> Option<(f64, f64)> {
        self.timing()?.base.as_ref()?.value.zip(self.value)
    }

    /// How its value compares with the base's. That alone confirms nothing.
    pub fn change_of_value(&self) -> Option<Change> {
        let ((base, new), direction) = self.values().zip(self.objective)?;
        Some(match direction.better_of(base, new) {
            _ if base == new => Change::Same,
            better if better == new => Change::Faster,
            _ => Change::Slower,
        })
    }

    /// The measure that gave this case its `change`.
    pub fn deciding_measure(&self) -> Measure {
        self.timing().and_then(|timing| timing.measure).unwrap_or_default()
    }
}

pub fn style_of(change: Change) -> Style {
    match change {
        Change::Slower => BAD,
        Change::Faster => GOOD,
        Change::Same => PLAIN,
        Change::Inconclusive => CAUTION,
    }
}
