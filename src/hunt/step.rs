//! Finding the step of a simulation at which a program goes wrong, by cutting the input short.

use std::time::Duration;

use super::duel::{Duel, Failure};
use crate::builtin::Simulation;
use crate::cancel::Cancel;
use crate::engine::Caller;
use crate::error::{Error, Result};
use crate::runner::{Crew, Observer};

pub struct Diagnosis {
    /// A step that disagrees while the one before it agrees.
    pub wrong: Option<(usize, Failure)>,
    /// Every step up to this one was tried, and agrees.
    pub checked_through: usize,
}

/// Bisects, which is quick but may land after an error that later steps hide, and then tries each
/// step from the first for as long as `patience` lasts. No steps at all is taken to agree.
pub fn first_wrong(
    duel: &Duel,
    simulation: &dyn Simulation,
    input: &[u8],
    crew: &Crew,
    patience: Duration,
    observer: &mut dyn Observer,
) -> Result<Diagnosis> {
    let refused = |halt: crate::builtin::Halt| Error::Failed(halt.to_string());
    let failure_after = |caller: &mut Caller, steps, cancel: &Cancel| {
        duel.failure_on(caller, simulation.cut(input, steps).map_err(refused)?, cancel)
    };
    let steps = simulation.steps(input).map_err(refused)?;
    observer.begin("bisecting", None);
    let (mut agreeing, mut wrong, mut probe) = (0, None, steps);
    loop {
        match failure_after(&mut crew.caller(), probe, &Cancel::default())? {
            Some(failure) => wrong = Some((probe, failure)),
            None => agreeing = probe,
        }
        observer.advance(1);
        match &wrong {
            Some((step, _)) if *step > agreeing + 1 => probe = agreeing.midpoint(*step),
            _ => break,
        }
    }
    let untried = wrong.as_ref().map_or(steps, |(step, _)| *step).saturating_sub(1);
    observer.begin("trying earlier steps", Some(untried as u64));
    // Running out of patience starts nothing new but stops nothing, so the steps tried have no gap.
    let (deadline, cancel, mut passed) = (Cancel::after(patience), Cancel::default(), 0);
    let attempt = |caller: &mut Caller, turn: u64| {
        let step = Some(turn as usize + 1).filter(|&step| step <= untried && !deadline.is_set())?;
        Some(failure_after(caller, step, &cancel).transpose())
    };
    let count = || {
        passed += 1;
        observer.advance(1);
    };
    let earlier = crew.first(attempt, count);
    cancel.check()?;
    Ok(match earlier {
        Some((turn, found)) => {
            Diagnosis { wrong: Some((turn as usize + 1, found?)), checked_through: turn as usize }
        }
        None if wrong.is_none() && passed == untried => Diagnosis { wrong, checked_through: steps },
        None => Diagnosis { wrong, checked_through: passed },
    })
}
