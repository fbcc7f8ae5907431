//! Tells a change in speed from noise. Runs are timed through [`Stopwatch`], which tests can fake.
//!
//! Every case is first screened with a few pairs of runs. A case that seems to have changed is a
//! suspect, and is then judged on many new pairs alone, so that the noise which made it a suspect
//! cannot also confirm the change.

use std::collections::HashMap;

use crate::model::summary::Change;
use crate::support::error::Result;
use crate::support::stats;
use crate::support::units::Nanos;

pub const SCREENING_PAIRS: usize = 6;
pub const CONFIRMING_PAIRS: usize = 30;
/// The chance of any false alarm, for a suite whose every case sits exactly on the threshold.
const ALPHA: f64 = 0.01;
/// The normal quantile that a suspect must pass when `ALPHA` is shared among a few suspects.
const Z_CONFIRM: f64 = 2.8;
/// The standard error of a median over that of a mean, for normally distributed values.
const MEDIAN_ERROR_FACTOR: f64 = 1.25;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Side {
    Candidate,
    Base,
}

pub trait Stopwatch {
    /// The CPU time of one run, or `None` if that run failed, which ends the case's timing.
    fn time(&mut self, case: usize, side: Side) -> Result<Option<Nanos>>;
    /// Announces the next stage and how many pairs it has.
    fn begin(&mut self, stage: &str, pairs: usize);
}

/// One case to compare.
pub struct Subject {
    pub case: usize,
    /// Differences smaller than this are start-up noise, whatever their ratio.
    pub floor: Nanos,
}

/// The timings of one case, and what they show.
#[derive(Debug, Default)]
pub struct Finding {
    pub case: usize,
    /// The candidate's time and the base's. For a suspect, only those of the confirming stage.
    pub pairs: Vec<(Nanos, Nanos)>,
    pub change: Option<Change>,
    /// The threshold for this case, as a log ratio.
    pub margin: f64,
}

impl Finding {
    pub fn log_ratios(&self) -> Vec<f64> {
        self.pairs.iter().map(|&(new, old)| stats::log_ratio(new.0, old.0)).collect()
    }

    /// The smallest slowdown that both stages would detect nine times in ten, as a log ratio.
    pub fn detectable(&self) -> f64 {
        let noise = stats::spread(&self.log_ratios());
        let screening = stats::Z_POWER * MEDIAN_ERROR_FACTOR / (SCREENING_PAIRS as f64).sqrt();
        let confirming = (Z_CONFIRM + stats::Z_POWER) / (CONFIRMING_PAIRS as f64).sqrt();
        self.margin + noise * screening.max(confirming)
    }
}

/// Times both sides on each subject and says whether its speed changed. A case whose run failed is
/// left out.
pub fn compare(
    subjects: &[Subject],
    threshold_percent: f64,
    stopwatch: &mut dyn Stopwatch,
) -> Result<Vec<Finding>> {
    let unmeasured = |case, margin| Finding { case, margin, ..Finding::default() };
    let mut screened: Vec<_> =
        subjects.iter().map(|subject| unmeasured(subject.case, 0.0)).collect();
    measure(&mut screened, "screening", SCREENING_PAIRS, stopwatch)?;
    let mut findings = Vec::new();
    let mut suspects = Vec::new();
    let floors: HashMap<_, _> =
        subjects.iter().map(|subject| (subject.case, subject.floor.0 as f64)).collect();
    for Finding { case, pairs, .. } in screened {
        let margin = margin(&pairs, threshold_percent, floors[&case]);
        let finding = Finding { case, pairs, change: Some(Change::Same), margin };
        match stats::median(&finding.log_ratios()) {
            Some(centre) if centre.abs() > margin => suspects.push(unmeasured(case, margin)),
            _ => findings.push(finding),
        }
    }
    measure(&mut suspects, "confirming", CONFIRMING_PAIRS, stopwatch)?;
    judge_suspects(&mut suspects);
    findings.extend(suspects);
    Ok(findings)
}

/// The log ratio that a change must exceed: the threshold, or more if the case is so quick that
/// start-up noise is a larger share of its time.
fn margin(pairs: &[(Nanos, Nanos)], threshold_percent: f64, floor_nanos: f64) -> f64 {
    let faster_times = Vec::from_iter(pairs.iter().map(|(new, old)| new.min(old).0.max(1) as f64));
    let usual_nanos = stats::median(&faster_times).unwrap_or(1.0);
    stats::log_of_percent(threshold_percent).max((floor_nanos / usual_nanos).ln_1p())
}

/// Sets each suspect's `change` from its confirming pairs.
fn judge_suspects(suspects: &mut [Finding]) {
    let confirmed = |sign: f64| {
        let p_value = |suspect: &Finding| {
            stats::p_above(
                &Vec::from_iter(suspect.log_ratios().iter().map(|value| sign * value)),
                suspect.margin,
            )
        };
        stats::holm(&Vec::from_iter(suspects.iter().map(p_value)), ALPHA)
    };
    let slower = confirmed(1.0);
    let faster = confirmed(-1.0);
    for (at, suspect) in suspects.iter_mut().enumerate() {
        let interval =
            stats::centre_and_interval(&suspect.log_ratios()).map(|(_, interval)| interval);
        suspect.change = Some(match interval {
            _ if slower[at] => Change::Slower,
            _ if faster[at] => Change::Faster,
            Some([low, high]) if -suspect.margin <= low && high <= suspect.margin => Change::Same,
            _ => Change::Inconclusive,
        });
    }
}

/// Times one pair of every case in each round, so that a burst of noise spoils one pair of many
/// cases and not all the pairs of one. The side that runs first alternates. A case is dropped from
/// `findings` when one of its runs fails.
fn measure(
    findings: &mut Vec<Finding>,
    stage: &str,
    pairs: usize,
    stopwatch: &mut dyn Stopwatch,
) -> Result<()> {
    stopwatch.begin(stage, pairs * findings.len());
    for round in 0..pairs {
        for finding in findings.iter_mut() {
            let mut time = |side| stopwatch.time(finding.case, side);
            let pair = match round % 2 {
                0 => time(Side::Candidate)?.zip(time(Side::Base)?),
                _ => time(Side::Base)?.zip(time(Side::Candidate)?).map(|(old, new)| (new, old)),
            };
            finding.pairs.extend(pair);
        }
        findings.retain(|finding| finding.pairs.len() > round);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use rand_pcg::Pcg32;
    use rand_pcg::rand_core::{Rng, SeedableRng};

    use super::*;

    /// Gives each run the time that `clock` says, from the case, the side and the runs so far.
    struct Fake<F> {
        clock: F,
        runs: usize,
    }

    impl<F: FnMut(usize, Side, usize) -> f64> Stopwatch for Fake<F> {
        fn time(&mut self, case: usize, side: Side) -> Result<Option<Nanos>> {
            self.runs += 1;
            Ok(Some(Nanos(((self.clock)(case, side, self.runs) * 1e6) as u64)))
        }

        fn begin(&mut self, _: &str, _: usize) {}
    }

    fn changes(cases: usize, milliseconds: impl FnMut(usize, Side, usize) -> f64) -> Vec<Change> {
        let subjects: Vec<_> =
            (0..cases).map(|case| Subject { case, floor: Nanos(1_000_000) }).collect();
        let mut findings =
            compare(&subjects, 5.0, &mut Fake { clock: milliseconds, runs: 0 }).unwrap();
        findings.sort_by_key(|finding| finding.case);
        findings.iter().map(|finding| finding.change.unwrap()).collect()
    }

    /// Up to 10% either way, and one run in twenty takes twice as long.
    fn noise(random: &mut Pcg32) -> f64 {
        (0.9 + 0.2 * f64::from(random.next_u32()) / f64::from(u32::MAX))
            * if random.next_u32().is_multiple_of(20) { 2.0 } else { 1.0 }
    }

    #[test]
    fn noise_alone_never_raises_an_alarm() {
        let mut random = Pcg32::seed_from_u64(1);
        for _ in 0..40 {
            let found = changes(50, |_, _, _| 20.0 * noise(&mut random));
            assert!(!found.contains(&Change::Slower) && !found.contains(&Change::Faster));
        }
    }

    #[test]
    fn real_changes_are_found_in_noise() {
        let mut random = Pcg32::seed_from_u64(2);
        let factor = |case, side| if side == Side::Candidate { [1.4, 1.0, 0.5][case] } else { 1.0 };
        let found = changes(3, |case, side, _| 20.0 * factor(case, side) * noise(&mut random));
        assert_eq!((found[0], found[2]), (Change::Slower, Change::Faster));
    }

    #[test]
    fn drift_and_the_advantage_of_going_second_cancel_out() {
        assert_eq!(
            changes(1, |_, _, run| (20.0 + run as f64) * [1.0, 1.3][run % 2]),
            [Change::Same]
        );
    }

    #[test]
    fn noise_in_screening_alone_is_no_change() {
        let is_unlucky = |side, run| side == Side::Candidate && run <= 2 * SCREENING_PAIRS;
        assert_eq!(
            changes(1, |_, side, run| if is_unlucky(side, run) { 40.0 } else { 20.0 }),
            [Change::Same]
        );
    }

    #[test]
    fn a_difference_under_the_floor_is_no_change() {
        assert_eq!(
            changes(1, |_, side, _| if side == Side::Candidate { 0.9 } else { 0.5 }),
            [Change::Same]
        );
    }
}
