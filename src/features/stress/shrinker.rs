//! Making a failing input as small as it will go.

use super::differential::{Differential, Disagreement, InputResult};
use super::outline::Outline;
use crate::program::Executor;
use crate::run::{Attempt, Observer, WorkerPool};
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result};
use crate::support::reduce::{Candidate, Shrinkable};

/// Candidates handed to the threads at once.
const BATCH: usize = 256;

pub struct Shrunk {
    /// Absent when nothing smaller fails in the same way.
    pub smallest: Option<Disagreement>,
    /// False when time ran out or a signal came.
    pub is_finished: bool,
    /// Whether the result is sure to keep the problem's constraints.
    pub is_known_valid: bool,
}

/// Always takes the first candidate that still fails, so the result does not depend on the threads.
pub fn shrink(
    differential: &Differential,
    original: &Disagreement,
    pool: &WorkerPool,
    cancel: &Cancel,
    observer: &mut dyn Observer,
) -> Result<Shrunk> {
    let known = differential.input_format().and_then(|format| format.shrinkable(&original.input));
    let is_known_valid = known.is_some() || differential.has_a_validator();
    let mut shrinker = Shrinker {
        differential: differential.with_tighter_limits(original),
        original,
        pool,
        cancel,
        current: known.unwrap_or_else(|| Box::new(Outline::of(&original.input))),
        smallest: None,
    };
    observer.begin("shrinking", None);
    let is_finished = match shrinker.run(observer) {
        Ok(()) => true,
        Err(Error::Cancelled) => false,
        Err(error) => return Err(error),
    };
    Ok(Shrunk { smallest: shrinker.smallest, is_finished, is_known_valid })
}

struct Shrinker<'a> {
    differential: Differential,
    original: &'a Disagreement,
    pool: &'a WorkerPool,
    cancel: &'a Cancel,
    /// The structure of the smallest input so far.
    current: Box<dyn Shrinkable>,
    smallest: Option<Disagreement>,
}

/// A candidate that still fails.
struct Improvement {
    /// Its place in its pass.
    index: usize,
    structure: Box<dyn Shrinkable>,
    disagreement: Box<Disagreement>,
}

impl Shrinker<'_> {
    /// Goes round the passes until a whole round changes nothing.
    fn run(&mut self, observer: &mut dyn Observer) -> Result<()> {
        let passes = (0..).take_while(|&pass| self.current.candidates(pass).is_some()).count();
        let mut has_improved = true;
        while has_improved {
            has_improved = false;
            for pass in 0..passes {
                // The candidates before one that worked have just failed, and mostly would again.
                let mut from = 0;
                while let Some(better) = self.first_improvement(pass, from, observer)? {
                    from = better.index;
                    self.current = better.structure;
                    self.smallest = Some(*better.disagreement);
                    has_improved = true;
                }
            }
        }
        Ok(())
    }

    fn first_improvement(
        &self,
        pass: usize,
        from: usize,
        observer: &mut dyn Observer,
    ) -> Result<Option<Improvement>> {
        let mut candidates =
            self.current.candidates(pass).into_iter().flatten().enumerate().skip(from);
        loop {
            let batch: Vec<_> = candidates.by_ref().take(BATCH).collect();
            if batch.is_empty() {
                return Ok(None);
            }
            let attempt = |executor: &mut Executor, turn| match batch.get(turn as usize) {
                Some((index, candidate)) if !self.cancel.is_set() => self
                    .try_candidate(*index, candidate, executor)
                    .transpose()
                    .map_or(Attempt::Nothing, Attempt::Found),
                _ => Attempt::NoMoreTurns,
            };
            if let Some((_, found)) = self.pool.find_first(attempt, || observer.advance(1)) {
                return found.map(Some);
            }
            self.cancel.check()?;
        }
    }

    fn try_candidate(
        &self,
        index: usize,
        candidate: &Candidate,
        executor: &mut Executor,
    ) -> Result<Option<Improvement>> {
        let current = &self.smallest.as_ref().unwrap_or(self.original).input;
        // Shorter, or as long and earlier in the alphabet: that cannot go on for ever.
        let is_simpler = |text: &Vec<u8>| (text.len(), text) < (current.len(), current);
        let Some((structure, text)) = candidate().filter(|(_, text)| is_simpler(text)) else {
            return Ok(None);
        };
        let InputResult::Disagreed(disagreement) =
            self.differential.try_input(executor, text, self.cancel)?
        else {
            return Ok(None);
        };
        let fails_alike = disagreement.outcome.verdict() == self.original.outcome.verdict();
        Ok(fails_alike.then_some(Improvement { index, structure, disagreement }))
    }
}
