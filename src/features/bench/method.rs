//! Spends runs where there is doubt. They are timed through [`Stopwatch`], which tests can fake.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use super::options::BenchSettings;
use super::series::{Criteria, Doubt, LOOKS, PAIRS_FOR_A_SUSPECT, Series, amount};
use super::timing::Measure;
use crate::os::Usage;
use crate::support::error::{Result, fail};

/// The chance that any case raises a false alarm, if every one sits exactly on the threshold.
const ALARM_CHANCE: f64 = 0.01;
/// Without a budget, the most pairs for a case that does not seem to have changed.
const PAIRS_FOR_ANY_DOUBT: usize = 12;
/// A suspect gets this many times the runs of another case in doubt.
const SUSPECTS_SHARE: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Side {
    Candidate,
    Base,
}

pub trait Stopwatch {
    /// What one run used, or `None` if that run failed, which ends the case's timing.
    fn time(&mut self, case: usize, side: Side) -> Result<Option<Usage>>;
    /// Announces the next stage and how many pairs it has, if that is known.
    fn begin(&mut self, stage: &str, pairs: Option<usize>);
    /// The time since the stage began.
    fn elapsed(&self) -> Duration;
}

/// Runs both sides of each case until its verdict is clear, or no more runs are allowed. A case
/// whose run failed is left out.
pub fn compare(
    mut cases: Vec<Series>,
    settings: &BenchSettings,
    stopwatch: &mut dyn Stopwatch,
) -> Result<Vec<Series>> {
    let criteria = Criteria {
        gates: &settings.gates,
        threshold_percent: settings.threshold_percent,
        alarm_chance: ALARM_CHANCE / (cases.len() * settings.gates.len()).max(1) as f64,
    };
    stopwatch.begin("timing", Some(LOOKS[0] * cases.len()));
    // One pair of every case in each round, so that a burst of noise spoils one pair of many cases
    // and not all the pairs of one.
    for round in 1..=LOOKS[0] {
        for series in &mut cases {
            add_pair(series, stopwatch)?;
        }
        cases.retain(|series| series.pairs.len() == round);
    }
    cases.iter_mut().for_each(|series| series.look(&criteria));
    stopwatch.begin("timing cases in doubt", None);
    resolve_doubts(&mut cases, &criteria, settings.budget, stopwatch)?;
    cases.retain(|series| !series.pairs.is_empty());
    let mut runs =
        cases.iter().flat_map(|series| &series.pairs).flat_map(|&(new, base)| [new, base]);
    if settings.gates.contains(&Measure::Cpu)
        && runs.any(|usage| amount(usage, Measure::Cpu).is_none())
    {
        fail!("this system gave no CPU time for some runs; give --measure wall");
    }
    Ok(cases)
}

/// Takes the most deserving case to its next look, again and again. A case whose run fails is left
/// with no pairs.
fn resolve_doubts(
    cases: &mut [Series],
    criteria: &Criteria,
    budget: Option<Duration>,
    stopwatch: &mut dyn Stopwatch,
) -> Result<()> {
    let turn_of = |at: usize, series: &Series| {
        let pairs = series.next_look()?;
        let (most_pairs, rank) = match series.doubt(criteria.gates) {
            Doubt::Settled => return None,
            Doubt::Unproven => (PAIRS_FOR_ANY_DOUBT, pairs * SUSPECTS_SHARE),
            Doubt::Suspect => (PAIRS_FOR_A_SUSPECT, pairs),
        };
        (budget.is_some() || pairs <= most_pairs).then_some(Reverse((rank, at, pairs)))
    };
    let turns = cases.iter().enumerate().filter_map(|(at, series)| turn_of(at, series));
    let mut queue = BinaryHeap::from_iter(turns);
    'turns: while let Some(Reverse((_, at, pairs))) = queue.pop() {
        let series = &mut cases[at];
        while series.pairs.len() < pairs {
            if budget.is_some_and(|budget| stopwatch.elapsed() >= budget) {
                series.drop_unjudged_pairs();
                return Ok(());
            }
            if !add_pair(series, stopwatch)? {
                series.pairs.clear();
                continue 'turns;
            }
        }
        series.look(criteria);
        queue.extend(turn_of(at, series));
    }
    Ok(())
}

/// Returns whether both runs passed. The side that goes first alternates.
fn add_pair(series: &mut Series, stopwatch: &mut dyn Stopwatch) -> Result<bool> {
    let mut time = |side| stopwatch.time(series.case, side);
    let pair = if series.pairs.len().is_multiple_of(2) {
        time(Side::Candidate)?.zip(time(Side::Base)?)
    } else {
        time(Side::Base)?.zip(time(Side::Candidate)?).map(|(base, new)| (new, base))
    };
    series.pairs.extend(pair);
    Ok(pair.is_some())
}
