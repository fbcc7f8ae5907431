//! How long a solution may run on one case.
//!
//! One that must break the limit runs up to the package's margin. Once it has gone that far on one
//! case, its other cases get only a short time, enough to show a wrong answer or a crash.
//! One that must keep to the limit runs well past it, so that a limit can be suggested that holds it.

use crate::support::units::Nanos;

/// The least time that a slow solution gets for a case, as a share of the limit.
const SHORT_SHARE: f64 = 0.1;
/// It also gets this many times what the slowest accepted solution took.
const SHORT_MULTIPLE: f64 = 2.0;

/// A solution that must keep to the limit may run on for this many times that, or for the least time.
const RUN_ON_MULTIPLE: f64 = 4.0;
const LEAST_RUN_ON: Nanos = Nanos(5_000_000_000);

pub struct Pacing {
    pub limit: Nanos,
    /// How many times the limit a slow solution must take.
    pub margin: f64,
    pub slowest_accepted: Nanos,
}

/// What is known of a job as it starts.
#[derive(Clone, Copy)]
pub struct JobFacts {
    pub must_be_slow: bool,
    /// Whether its true time is wanted, even if that is over the limit.
    pub runs_on: bool,
    /// Whether the solution has been far too slow on another case.
    pub is_proven_slow: bool,
    /// Whether its verdict matters even then, as it does to a score.
    pub needs_true_verdict: bool,
}

/// What a run that ended in TLE shows.
#[derive(Debug, PartialEq)]
pub enum Timeout {
    /// It was stopped within the limit, so it has no verdict.
    CutShort,
    /// It ended by itself, before it would have been stopped.
    WithinMargin,
    ProvesSlow,
}

impl JobFacts {
    fn may_be_cut_short(self) -> bool {
        self.is_proven_slow && !self.needs_true_verdict
    }
}

impl Pacing {
    /// The CPU time at which the job is stopped.
    pub fn stop_at(&self, facts: JobFacts) -> Nanos {
        if facts.may_be_cut_short() {
            let short =
                self.limit.times(SHORT_SHARE).max(self.slowest_accepted.times(SHORT_MULTIPLE));
            short.min(self.limit)
        } else if facts.must_be_slow && !facts.is_proven_slow {
            self.limit.times(self.margin)
        } else if facts.runs_on && !facts.is_proven_slow {
            self.limit.times(RUN_ON_MULTIPLE).max(LEAST_RUN_ON)
        } else {
            self.limit
        }
    }

    pub fn timeout(&self, facts: JobFacts, cpu: Nanos) -> Timeout {
        // With less CPU time than the limit, it was cut short, or it slept until the clock stopped it.
        if cpu < self.limit && facts.may_be_cut_short() {
            Timeout::CutShort
        } else if (self.limit..self.stop_at(facts)).contains(&cpu) {
            Timeout::WithinMargin
        } else {
            Timeout::ProvesSlow
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SLOW: JobFacts = JobFacts {
        must_be_slow: true,
        runs_on: false,
        is_proven_slow: false,
        needs_true_verdict: false,
    };
    const PROVEN: JobFacts = JobFacts { is_proven_slow: true, ..SLOW };

    fn ms(count: u64) -> Nanos {
        Nanos(count * 1_000_000)
    }

    fn pacing(slowest_accepted: u64) -> Pacing {
        Pacing { limit: ms(1000), margin: 1.5, slowest_accepted: ms(slowest_accepted) }
    }

    #[test]
    fn only_a_slow_solution_runs_past_the_limit() {
        assert_eq!(pacing(0).stop_at(SLOW), ms(1500));
        assert_eq!(pacing(0).stop_at(JobFacts { must_be_slow: false, ..SLOW }), ms(1000));
    }

    #[test]
    fn a_solution_that_must_pass_runs_on_until_it_has_been_stopped_once() {
        let fast = JobFacts { must_be_slow: false, runs_on: true, ..SLOW };
        assert_eq!(pacing(0).stop_at(fast), ms(5000));
        assert_eq!(pacing(0).timeout(fast, ms(4000)), Timeout::WithinMargin);
        assert_eq!(pacing(0).stop_at(JobFacts { is_proven_slow: true, ..fast }), ms(100));
    }

    #[test]
    fn a_proven_solution_gets_a_tenth_of_the_limit_or_twice_the_accepted_time() {
        assert_eq!(
            [10, 300, 900].map(|accepted| pacing(accepted).stop_at(PROVEN)),
            [100, 600, 1000].map(ms)
        );
    }

    #[test]
    fn a_case_whose_verdict_matters_gets_the_whole_limit() {
        let scored = JobFacts { needs_true_verdict: true, ..PROVEN };
        assert_eq!(pacing(10).stop_at(scored), ms(1000));
        assert_eq!(pacing(10).timeout(scored, ms(5)), Timeout::ProvesSlow);
    }

    #[test]
    fn only_the_whole_margin_or_sleeping_proves_a_solution_slow() {
        let timeouts = [1200, 1500, 3].map(|cpu| pacing(0).timeout(SLOW, ms(cpu)));
        assert_eq!(timeouts, [Timeout::WithinMargin, Timeout::ProvesSlow, Timeout::ProvesSlow]);
        assert_eq!(pacing(0).timeout(PROVEN, ms(100)), Timeout::CutShort);
    }
}
