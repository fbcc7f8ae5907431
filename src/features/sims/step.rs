//! Finding the step of a simulation at which a program goes wrong, by cutting the input short.

use std::time::Duration;

use crate::features::stress::{Differential, Disagreement};
use crate::program::Executor;
use crate::run::{Attempt, Observer, WorkerPool};
use crate::support::cancel::Cancel;
use crate::support::error::Result;

pub struct StepSearch<'a> {
    pub differential: &'a Differential,
    /// How many the whole input has.
    pub steps: usize,
    /// Gives the input as it would be if it ended after this many steps.
    pub cut: &'a (dyn Fn(usize) -> Result<Vec<u8>> + Sync),
    pub pool: &'a WorkerPool,
    pub cancel: &'a Cancel,
}

pub struct Diagnosis {
    /// A step that disagrees while the one before it agrees.
    pub wrong: Option<(usize, Disagreement)>,
    /// Every step up to this one was tried, and agrees.
    pub checked_through: usize,
}

impl StepSearch<'_> {
    /// Bisects, which is quick but may land after an error that later steps hide, and then tries
    /// each step from the first for as long as `patience` lasts. No steps at all is taken to agree.
    pub fn first_wrong(
        &self,
        patience: Duration,
        observer: &mut dyn Observer,
    ) -> Result<Diagnosis> {
        let wrong = self.bisect(observer)?;
        let untried = wrong.as_ref().map_or(self.steps, |(step, _)| *step).saturating_sub(1);
        observer.begin("trying earlier steps", Some(untried as u64));
        // Running out of patience starts nothing new but stops nothing, so the steps tried have no gap.
        let deadline = self.cancel.child_for(patience);
        let attempt = |executor: &mut Executor, turn: u64| {
            let step = turn as usize + 1;
            if step > untried || deadline.is_set() {
                return Attempt::NoMoreTurns;
            }
            self.disagreement_after(step, executor)
                .transpose()
                .map_or(Attempt::Nothing, Attempt::Found)
        };
        let mut passed = 0;
        let count_pass = || {
            passed += 1;
            observer.advance(1);
        };
        let earlier = self.pool.find_first(attempt, count_pass);
        self.cancel.check()?;
        Ok(match earlier {
            Some((turn, found)) => Diagnosis {
                wrong: Some((turn as usize + 1, found?)),
                checked_through: turn as usize,
            },
            None if wrong.is_none() && passed == untried => {
                Diagnosis { wrong, checked_through: self.steps }
            }
            None => Diagnosis { wrong, checked_through: passed },
        })
    }

    fn bisect(&self, observer: &mut dyn Observer) -> Result<Option<(usize, Disagreement)>> {
        observer.begin("bisecting", None);
        let mut last_agreeing = 0;
        let mut wrong = None;
        let mut probe = self.steps;
        loop {
            match self.disagreement_after(probe, &mut self.pool.executor())? {
                Some(disagreement) => wrong = Some((probe, disagreement)),
                None => last_agreeing = probe,
            }
            observer.advance(1);
            match &wrong {
                Some((step, _)) if *step > last_agreeing + 1 => {
                    probe = last_agreeing.midpoint(*step)
                }
                _ => return Ok(wrong),
            }
        }
    }

    fn disagreement_after(
        &self,
        steps: usize,
        executor: &mut Executor,
    ) -> Result<Option<Disagreement>> {
        self.differential.disagreement_on(executor, (self.cut)(steps)?, self.cancel)
    }
}
