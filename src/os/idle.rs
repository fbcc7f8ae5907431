//! Telling a program that is stuck from one that is kept waiting.
//!
//! Plain wall time cannot do this. It also passes while a program waits for a core on a busy
//! machine, while its interactor thinks, and while the runner is suspended. So the runner looks at
//! the program now and then, and counts only the stretches in which the program itself is idle.

use std::time::{Duration, Instant};

use super::platform::own_wait_for_core;
use super::{Bounds, Overrun};

const PERIOD: Duration = Duration::from_millis(50);
/// A longer gap between two looks means that the runner itself was not running.
const LONGEST_STRETCH: Duration = Duration::from_millis(150);
/// A program that spoke this recently is still asking, not waiting for one slow answer.
const STILL_ASKING: Duration = Duration::from_millis(500);
/// A dialogue of many queries may take this many times the idle bound.
const DIALOGUE_FACTOR: u32 = 2;

/// What a program and its descendants are doing at one moment.
#[cfg_attr(
    any(not(target_os = "linux"), portable),
    allow(dead_code, reason = "only Linux tells all of these apart")
)]
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Activity {
    /// The system cannot say.
    Unknown,
    /// Waiting to read from a pipe or to write to one, as far as the system can tell.
    Blocked,
    /// Waiting in some other way, such as in `select` or for a lock, which may end by a timer.
    Waiting,
    /// Sleeping for a set time.
    Sleeping,
    /// On a core, or in the queue for one.
    Runnable,
}

/// Cuts the time that passes into stretches, each ending in one look at the programs.
pub struct Sampler {
    last_look: Instant,
    own_wait: Option<Duration>,
}

impl Sampler {
    pub fn start() -> Self {
        Self { last_look: Instant::now(), own_wait: None }
    }

    /// When a look is due: the time since the last, less what this thread spent waiting for a
    /// core, since a program with a full pipe was then waiting for this thread.
    pub fn next_stretch(&mut self) -> Option<Duration> {
        let elapsed = self.last_look.elapsed();
        if elapsed < PERIOD {
            return None;
        }
        self.last_look += elapsed;
        let waited = own_wait_for_core();
        let waited_before = self.own_wait.replace(waited).unwrap_or(waited);
        Some(elapsed.saturating_sub(waited.saturating_sub(waited_before)).min(LONGEST_STRETCH))
    }
}

/// What a program's interactor did in one stretch.
pub struct Partner {
    pub activity: Activity,
    pub cpu_used: Duration,
    /// Since the program last said something, or zero while its words are still queued.
    pub silence: Duration,
    /// How long it may itself be idle.
    pub longest_reply: Duration,
}

pub struct IdleClock {
    bound: Duration,
    /// Jobs to a core. Where activity is unknown, that many programs share each second.
    workers_per_core: u32,
    idle: Duration,
    in_dialogue: Duration,
    /// The time in which the interactor was waiting, for something that cannot be told.
    in_doubt: Duration,
}

impl IdleClock {
    pub fn new(bounds: &Bounds, workers_per_core: u32) -> Self {
        let bound = bounds.idle.duration();
        let none = Duration::ZERO;
        Self { bound, workers_per_core, idle: none, in_dialogue: none, in_doubt: none }
    }

    /// Counts one stretch, and returns the bound that the program has now passed, if any.
    pub fn count(
        &mut self,
        stretch: Duration,
        program: Activity,
        partner: Option<&Partner>,
    ) -> Option<Overrun> {
        match (program, partner) {
            (Activity::Runnable, _) => {}
            (Activity::Unknown, _) => self.idle += stretch / self.workers_per_core,
            (Activity::Sleeping, _) | (_, None) => self.idle += stretch,
            (Activity::Blocked | Activity::Waiting, Some(partner)) => {
                self.count_wait_for(partner, stretch)
            }
        }
        if self.idle > self.bound {
            Some(Overrun::Idle)
        } else if self.in_dialogue > self.bound * DIALOGUE_FACTOR {
            Some(Overrun::Dialogue)
        } else {
            None
        }
    }

    fn count_wait_for(&mut self, partner: &Partner, stretch: Duration) {
        let is_asking = partner.silence < STILL_ASKING;
        match partner.activity {
            Activity::Runnable if is_asking => self.in_dialogue += partner.cpu_used.min(stretch),
            Activity::Sleeping | Activity::Waiting if is_asking => self.in_dialogue += stretch,
            // One slow answer is the interactor's affair, and it has bounds of its own.
            Activity::Runnable | Activity::Sleeping => {}
            // It may be waiting for a timer or for the program. Only the latter goes on for ever.
            Activity::Waiting if self.in_doubt < partner.longest_reply => self.in_doubt += stretch,
            // A message is on its way from one side to the other.
            _ if partner.silence < PERIOD => self.in_dialogue += stretch,
            _ => self.idle += stretch,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::units::{ByteSize, Nanos};

    /// The bound that is passed, and after how many seconds, if a minute goes by like this.
    fn outcome(program: Activity, partner: Option<Partner>) -> Option<(Overrun, u32)> {
        let (time, size) = (Nanos::seconds(2), ByteSize(1));
        let tick = Nanos::seconds(1);
        let bounds =
            Bounds { cpu: time, idle: time, memory: size, output: size, stack: size, tick };
        let mut clock = IdleClock::new(&bounds, 4);
        (1..=60).find_map(|second| {
            Some((clock.count(Duration::from_secs(1), program, partner.as_ref())?, second))
        })
    }

    fn partner(activity: Activity, cpu_ms: u64, silence_ms: u64) -> Option<Partner> {
        let [cpu_used, silence] = [cpu_ms, silence_ms].map(Duration::from_millis);
        Some(Partner { activity, cpu_used, silence, longest_reply: Duration::from_secs(20) })
    }

    #[test]
    fn waiting_for_a_core_never_counts() {
        assert_eq!(outcome(Activity::Runnable, None), None);
        assert_eq!(outcome(Activity::Blocked, partner(Activity::Runnable, 0, 0)), None);
    }

    #[test]
    fn sleeping_and_deadlock_count() {
        assert_eq!(outcome(Activity::Sleeping, None), Some((Overrun::Idle, 3)));
        let deadlock = partner(Activity::Blocked, 0, 900);
        assert_eq!(outcome(Activity::Blocked, deadlock), Some((Overrun::Idle, 3)));
    }

    #[test]
    fn one_slow_answer_is_free_but_endless_queries_are_not() {
        for activity in [Activity::Runnable, Activity::Sleeping] {
            assert_eq!(outcome(Activity::Blocked, partner(activity, 1000, 900)), None);
            let endless = outcome(Activity::Blocked, partner(activity, 1000, 0));
            assert_eq!(endless, Some((Overrun::Dialogue, 5)));
        }
    }

    #[test]
    fn an_interactor_that_may_be_waiting_for_a_timer_gets_its_own_bound_first() {
        let in_select = partner(Activity::Waiting, 0, 900);
        assert_eq!(outcome(Activity::Blocked, in_select), Some((Overrun::Idle, 23)));
    }

    #[test]
    fn without_the_kernels_help_the_bound_stretches_with_the_jobs() {
        assert_eq!(outcome(Activity::Unknown, None), Some((Overrun::Idle, 9)));
    }
}
