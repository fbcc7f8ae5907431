//! The paired runs of one case, and what they show at each look.
//!
//! Looking often at growing evidence would find a change in pure noise sooner or later. So a case
//! is judged only when it has one of the counts of pairs in [`LOOKS`], and each look may use only
//! its own share of the chance of an error. The shares add up to less than the whole.

use std::collections::BTreeMap;

use super::stats::{self, Centre};
use super::timing::{Change, Finding, Measure};
use crate::os::Usage;

/// Each is even, so that both sides have gone first equally often.
pub const LOOKS: [usize; 13] = [8, 12, 18, 28, 42, 64, 96, 144, 216, 324, 486, 730, 1000];
/// Without a budget, the most pairs for a case that seems to have changed.
pub const PAIRS_FOR_A_SUSPECT: usize = 64;

/// The chance left out at each end of a case's interval, over all its looks.
const INTERVAL_TAIL: f64 = 0.025;
/// A measure that does not gate is remarked on only for a change beyond this.
const CLEAR_CHANGE_PERCENT: f64 = 10.0;
/// About the normal quantile that a slowdown must pass, in a suite of some dozens of cases.
const Z_ALARM: f64 = 4.2;

pub const TIMED_MEASURES: [Measure; 3] = [Measure::Cpu, Measure::Wall, Measure::Memory];

/// What counts as a change.
pub struct Criteria<'a> {
    pub gates: &'a [Measure],
    pub threshold_percent: f64,
    /// The chance of a false alarm that one gate may take on one case, over all its looks.
    pub alarm_chance: f64,
}

pub struct Series {
    pub case: usize,
    /// Differences smaller than these are start-up noise, whatever their ratio.
    pub floor: Usage,
    /// The candidate's usage and the base's.
    pub pairs: Vec<(Usage, Usage)>,
    /// As of the last look.
    pub findings: BTreeMap<Measure, Finding>,
    looks_taken: usize,
}

/// What more runs of a case might show.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    Settled,
    /// It seems the same, but a change has not been ruled out.
    Unproven,
    /// It seems to have changed, but that is not confirmed.
    Suspect,
}

impl Series {
    pub fn new(case: usize, floor: Usage) -> Self {
        Self { case, floor, pairs: Vec::new(), findings: BTreeMap::new(), looks_taken: 0 }
    }

    /// How many pairs it must have at its next look, if it may have another.
    pub fn next_look(&self) -> Option<usize> {
        LOOKS.get(self.looks_taken).copied()
    }

    pub fn look(&mut self, criteria: &Criteria) {
        // These are 1/5, 2/15, 2/21 and so on, and would add up to 1 if they went on for ever.
        let share = 4.0 / ((self.looks_taken + 4) * (self.looks_taken + 5)) as f64;
        self.looks_taken += 1;
        for measure in TIMED_MEASURES {
            let finding = self.finding(measure, criteria, share);
            self.findings.extend(finding.map(|finding| (measure, finding)));
        }
    }

    /// Forgets the pairs that came after the last look, which no finding rests on.
    pub fn drop_unjudged_pairs(&mut self) {
        self.pairs.truncate(LOOKS[..self.looks_taken].last().copied().unwrap_or(0));
    }

    pub fn doubt(&self, gates: &[Measure]) -> Doubt {
        let gating = || self.findings.iter().filter(|(measure, _)| gates.contains(measure));
        if gating().any(|(_, finding)| finding.change == Change::Slower) {
            return Doubt::Settled;
        }
        let timed = gating().filter(|(measure, _)| TIMED_MEASURES.contains(measure));
        timed.map(|(_, finding)| doubt_in(finding)).max().unwrap_or(Doubt::Settled)
    }

    fn finding(&self, measure: Measure, criteria: &Criteria, share: f64) -> Option<Finding> {
        let amounts = |&(new, base)| amount(new, measure).zip(amount(base, measure));
        let amounts: Vec<(u64, u64)> = self.pairs.iter().map(amounts).collect::<Option<_>>()?;
        let new = median(amounts.iter().map(|&(new, _)| new))?;
        let base = median(amounts.iter().map(|&(_, base)| base))?;
        let ratios = Vec::from_iter(amounts.iter().map(|&(new, base)| stats::log_ratio(new, base)));
        let centre = Centre::of(&ratios);
        let interval = centre.interval(INTERVAL_TAIL * share)?;

        let is_gate = criteria.gates.contains(&measure);
        let least_percent = if is_gate { 0.0 } else { CLEAR_CHANGE_PERCENT };
        let threshold_percent = criteria.threshold_percent.max(least_percent);
        let floor = amount(self.floor, measure).unwrap_or(0);
        let margin_percent =
            threshold_percent.max(100.0 * floor as f64 / new.min(base).max(1) as f64);
        let margin = stats::log_of_percent(margin_percent);
        let change_within =
            |interval| Change::within(interval, stats::log_of_percent(threshold_percent), margin);
        let mut change = change_within(interval);
        if is_gate && change.is_confirmed() {
            // An alarm fails a build, so it takes more evidence than anything else does.
            let strict = centre.interval(criteria.alarm_chance * share);
            change = strict.map_or(Change::Inconclusive, change_within);
        }

        let error = stats::spread(&ratios) / (ratios.len().max(PAIRS_FOR_A_SUSPECT) as f64).sqrt();
        Some(Finding {
            change,
            base,
            new,
            ratio: centre.estimate()?.exp(),
            interval: interval.map(f64::exp),
            threshold_percent: margin_percent,
            detectable_percent: stats::percent_of_log(margin + (Z_ALARM + stats::Z_POWER) * error),
        })
    }
}

fn doubt_in(finding: &Finding) -> Doubt {
    if !finding.is_open() {
        Doubt::Settled
    } else if finding.is_beyond_threshold(finding.ratio) {
        Doubt::Suspect
    } else {
        Doubt::Unproven
    }
}

/// In nanoseconds or bytes.
pub fn amount(usage: Usage, measure: Measure) -> Option<u64> {
    match measure {
        Measure::Cpu => usage.cpu.map(|cpu| cpu.0).filter(|&cpu| cpu > 0),
        Measure::Wall => Some(usage.wall.0),
        Measure::Memory => usage.peak_memory.map(|size| size.0),
        Measure::Instructions | Measure::Score => None,
    }
}

pub fn median(amounts: impl Iterator<Item = u64>) -> Option<u64> {
    stats::median(&Vec::from_iter(amounts.map(|amount| amount as f64))).map(|middle| middle as u64)
}
