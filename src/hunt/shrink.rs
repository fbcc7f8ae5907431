//! Making a failing input as small as it will go.

use super::duel::{Bout, Duel, Failure};
use super::outline::Outline;
use crate::cancel::Cancel;
use crate::engine::Caller;
use crate::error::{Error, Result};
use crate::reduce::Specimen;
use crate::runner::{Crew, Observer};

/// Candidates handed to the threads at once.
const BATCH: usize = 256;

pub struct Shrunk {
    /// Absent when nothing smaller fails in the same way.
    pub failure: Option<Failure>,
    /// False when time ran out or a signal came.
    pub is_finished: bool,
    /// Whether the result is sure to keep the problem's constraints.
    pub is_known_valid: bool,
}

/// Always takes the first candidate that still fails, so the result does not depend on the threads.
pub fn shrink(
    duel: &Duel,
    original: &Failure,
    crew: &Crew,
    cancel: &Cancel,
    observer: &mut dyn Observer,
) -> Result<Shrunk> {
    let known =
        duel.builtin().and_then(|builtin| builtin.simulation.specimen(&original.input).ok());
    let is_known_valid = known.is_some() || duel.plan.validator.is_some();
    let specimen = known.unwrap_or_else(|| Box::new(Outline::of(&original.input)));
    let mut shrinker =
        Shrinker { duel: duel.hastened(original), original, crew, cancel, specimen, best: None };
    observer.begin("shrinking", None);
    let is_finished = match shrinker.settle(observer) {
        Err(Error::Cancelled) => false,
        outcome => outcome.map(|()| true)?,
    };
    Ok(Shrunk { failure: shrinker.best, is_finished, is_known_valid })
}

struct Shrinker<'a> {
    duel: Duel,
    original: &'a Failure,
    crew: &'a Crew,
    cancel: &'a Cancel,
    specimen: Box<dyn Specimen>,
    best: Option<Failure>,
}

type Improvement = (usize, Box<dyn Specimen>, Box<Failure>);

impl Shrinker<'_> {
    /// Goes round the passes until a whole round changes nothing.
    fn settle(&mut self, observer: &mut dyn Observer) -> Result<()> {
        let passes = (0..).take_while(|&pass| self.specimen.candidates(pass).is_some()).count();
        loop {
            let mut has_improved = false;
            for pass in 0..passes {
                // The candidates before one that worked have just failed, and mostly would again.
                let mut from = 0;
                while let Some((index, specimen, failure)) =
                    self.first_improvement(pass, from, observer)?
                {
                    (from, self.specimen, self.best, has_improved) =
                        (index, specimen, Some(*failure), true);
                }
            }
            if !has_improved {
                return Ok(());
            }
        }
    }

    fn first_improvement(
        &self,
        pass: usize,
        from: usize,
        observer: &mut dyn Observer,
    ) -> Result<Option<Improvement>> {
        let current = &self.best.as_ref().unwrap_or(self.original).input;
        let mut candidates =
            self.specimen.candidates(pass).into_iter().flatten().enumerate().skip(from);
        while let batch @ [_, ..] = &Vec::from_iter(candidates.by_ref().take(BATCH))[..] {
            let attempt = |caller: &mut Caller, turn| {
                let (index, candidate) =
                    batch.get(turn as usize).filter(|_| !self.cancel.is_set())?;
                // Shorter, or as long and earlier in the alphabet: that cannot go on for ever.
                let Some((specimen, text)) =
                    candidate().filter(|(_, text)| (text.len(), text) < (current.len(), current))
                else {
                    return Some(None);
                };
                Some(match self.duel.bout(caller, text, self.cancel) {
                    Ok(Bout::Disagreed(failure))
                        if failure.outcome.ruling.verdict
                            == self.original.outcome.ruling.verdict =>
                    {
                        Some(Ok((*index, specimen, failure)))
                    }
                    Ok(_) => None,
                    Err(error) => Some(Err(error)),
                })
            };
            if let Some((_, found)) = self.crew.first(attempt, || observer.advance(1)) {
                return found.map(Some);
            }
            self.cancel.check()?;
        }
        Ok(None)
    }
}
