//! The method on simulated machines, where the truth is known.

use std::time::Duration;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use super::method::{Side, Stopwatch, compare};
use super::options::BenchSettings;
use super::series::Series;
use super::timing::{Change, Finding, Measure};
use super::totals::BenchTotals;
use crate::os::Usage;
use crate::support::error::Result;
use crate::support::units::Nanos;

const FLOOR: Nanos = Nanos(100_000);

/// Gives each run the milliseconds that `clock` says, from the case, the side and the runs so far.
struct Fake<F> {
    clock: F,
    runs: usize,
    elapsed: Duration,
}

impl<F: FnMut(usize, Side, usize) -> f64> Stopwatch for Fake<F> {
    fn time(&mut self, case: usize, side: Side) -> Result<Option<Usage>> {
        self.runs += 1;
        let time = Nanos(((self.clock)(case, side, self.runs) * 1e6) as u64);
        self.elapsed += time.duration();
        Ok(Some(Usage { cpu: Some(time), wall: time, peak_memory: None }))
    }

    fn begin(&mut self, _: &str, _: Option<usize>) {
        self.elapsed = Duration::ZERO;
    }

    fn elapsed(&self) -> Duration {
        self.elapsed
    }
}

struct Outcome {
    changes: Vec<Change>,
    has_open_case: bool,
    suite: Change,
    pairs: Vec<usize>,
    time_in_doubt: Duration,
}

impl Outcome {
    fn has(&self, change: Change) -> bool {
        self.suite == change || self.changes.contains(&change)
    }
}

fn bench(
    cases: usize,
    threshold_percent: f64,
    budget_seconds: Option<u64>,
    milliseconds: impl FnMut(usize, Side, usize) -> f64,
) -> Outcome {
    let budget = budget_seconds.map(Duration::from_secs);
    let settings = BenchSettings {
        score_threshold_percent: 0.0,
        threshold_percent,
        budget,
        gates: vec![Measure::Cpu],
    };
    let floor = Usage { cpu: Some(FLOOR), wall: FLOOR, peak_memory: None };
    let mut stopwatch = Fake { clock: milliseconds, runs: 0, elapsed: Duration::ZERO };
    let all = (0..cases).map(|case| Series::new(case, floor)).collect();
    let all = compare(all, &settings, &mut stopwatch).unwrap();
    let findings: Vec<Finding> = all.iter().map(|series| series.findings[&Measure::Cpu]).collect();
    let totals = BenchTotals { threshold_percent, ..BenchTotals::default() };
    Outcome {
        changes: findings.iter().map(|finding| finding.change).collect(),
        has_open_case: findings.iter().any(Finding::is_open),
        suite: totals.by_measure(Measure::Cpu, &findings).unwrap().change.unwrap(),
        pairs: all.iter().map(|series| series.pairs.len()).collect(),
        time_in_doubt: stopwatch.elapsed,
    }
}

/// A machine whose speed wanders by tens of percent, and on which one run in twenty takes up to
/// three times as long.
struct Machine {
    random: Pcg32,
    /// The most by which an ordinary run is off, as a share.
    jitter: f64,
    slowness: f64,
}

impl Machine {
    fn new(seed: u64, jitter: f64) -> Self {
        Self { random: Pcg32::seed_from_u64(seed), jitter, slowness: 1.0 }
    }

    /// From -1 to 1.
    fn draw(&mut self) -> f64 {
        f64::from(self.random.next_u32()) / f64::from(u32::MAX) * 2.0 - 1.0
    }

    fn run(&mut self, milliseconds: f64) -> f64 {
        self.slowness = (self.slowness * (1.0 + 0.01 * self.draw())).clamp(0.7, 1.5);
        let is_outlier = self.random.next_u32().is_multiple_of(20);
        let outlier = if is_outlier { 2.0 + self.draw() } else { 1.0 };
        milliseconds * self.slowness * outlier * (1.0 + self.jitter * self.draw())
    }
}

/// The base takes 20 ms, and the candidate `factor` times that.
fn work(side: Side, factor: f64) -> f64 {
    if side == Side::Candidate { 20.0 * factor } else { 20.0 }
}

fn suites_with(change: Change, suites: usize, mut run: impl FnMut() -> Outcome) -> usize {
    (0..suites).filter(|_| run().has(change)).count()
}

#[test]
fn drift_and_outliers_raise_at_most_one_false_alarm_in_a_hundred() {
    // With no threshold at all, only the test itself stands between noise and an alarm.
    let mut machine = Machine::new(1, 0.05);
    let alarms =
        suites_with(Change::Slower, 1000, || bench(10, 0.0, Some(10), |_, _, _| machine.run(20.0)));
    println!("{alarms} false alarms in 1,000 suites with no change and no threshold");
    assert!(alarms <= 10);
}

#[test]
fn repeated_looks_at_cases_on_the_threshold_keep_that_rate() {
    let mut machine = Machine::new(2, 0.05);
    let alarms = suites_with(Change::Slower, 1000, || {
        bench(10, 1.0, Some(10), |_, side, _| machine.run(work(side, 1.01)))
    });
    println!("{alarms} false alarms in 1,000 suites with every case on the threshold");
    assert!(alarms <= 10);
}

#[test]
fn a_budget_finds_three_percent_in_one_case() {
    let mut machine = Machine::new(3, 0.04);
    let factor = |case| if case == 7 { 1.03 } else { 1.0 };
    let caught = suites_with(Change::Slower, 20, || {
        bench(10, 1.0, Some(30), |case, side, _| machine.run(work(side, factor(case))))
    });
    assert!(caught >= 18, "{caught}");
}

#[test]
fn large_changes_are_found_without_a_budget() {
    let mut machine = Machine::new(4, 0.1);
    let found = bench(3, 5.0, None, |case, side, _| machine.run(work(side, [1.4, 1.0, 0.5][case])));
    assert_eq!((found.changes[0], found.changes[2]), (Change::Slower, Change::Faster));
}

#[test]
fn a_change_beyond_the_threshold_is_hardly_ever_called_the_same() {
    let mut machine = Machine::new(5, 0.1);
    let found = bench(200, 5.0, None, |_, side, _| machine.run(work(side, 1.06)));
    assert!(found.changes.iter().filter(|&&change| change == Change::Same).count() <= 5);
}

#[test]
fn runs_go_where_the_doubt_is_and_stop_with_the_budget() {
    let mut machine = Machine::new(6, 0.5);
    let found =
        bench(2, 1.0, Some(3), |case, _, _| if case == 0 { 20.0 } else { machine.run(20.0) });
    assert_eq!(found.changes, [Change::Same, Change::Inconclusive]);
    assert!(found.pairs[0] == 8 && found.pairs[1] >= 28);
    assert!((3000..3300).contains(&found.time_in_doubt.as_millis()));
}

#[test]
fn without_a_budget_an_unchanged_case_gets_twelve_pairs_at_most() {
    let mut machine = Machine::new(7, 0.03);
    let found = bench(50, 5.0, None, |_, _, _| machine.run(20.0));
    assert!(found.pairs.iter().sum::<usize>() <= 12 * 50);
}

#[test]
fn drift_and_the_advantage_of_going_second_cancel_out() {
    let found =
        bench(1, 5.0, Some(60), |_, _, run| (20.0 + run as f64 / 10.0) * [1.0, 1.3][run % 2]);
    assert_eq!(found.changes, [Change::Same]);
}

#[test]
fn a_difference_under_the_floor_is_neither_an_alarm_nor_the_same() {
    let found = bench(1, 5.0, Some(60), |_, side, _| work(side, 1.15) / 40.0);
    assert_eq!((found.changes[0], found.pairs[0]), (Change::Inconclusive, 8));
    assert!(!found.has_open_case);
}

#[test]
fn a_short_case_that_is_far_slower_stays_open_when_the_budget_ends() {
    let found = bench(1, 5.0, Some(0), |_, side, _| work(side, 40.0) / 40.0);
    assert_eq!((found.changes[0], found.has_open_case), (Change::Inconclusive, true));
}
