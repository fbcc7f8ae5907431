//! Trying generated inputs until one fails.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::duel::{Duel, Failure, blame};
use crate::builtin::Builtin;
use crate::cancel::Cancel;
use crate::config::Input;
use crate::engine::{Call, Caller, Engine};
use crate::error::{Context, Error, Result, fail};
use crate::runner::{Crew, Observer};
use crate::text::encoding;

/// Sizes grow over this many seeds and then start again.
const CYCLE: u64 = 1000;
/// The largest size that a naive form solves in a moment.
const NAIVE_SIZE: usize = 2000;

pub enum Generator {
    Builtin(Builtin),
    Program(Arc<Engine>),
}

pub enum Search {
    /// With the lowest seed that fails.
    Found(u64, Box<Failure>),
    /// With the number of inputs that passed.
    Nothing(u64),
}

pub fn search(
    duel: &Duel,
    generator: &Generator,
    seeds: RangeInclusive<u64>,
    crew: &Crew,
    cancel: &Cancel,
    observer: &mut dyn Observer,
) -> Result<Search> {
    let attempt = |caller: &mut Caller, turn| {
        let seed = seeds
            .start()
            .checked_add(turn)
            .filter(|seed| seeds.contains(seed) && !cancel.is_set())?;
        match generator
            .input(seed, duel, caller, cancel)
            .and_then(|input| duel.failure_on(caller, input, cancel))
        {
            Err(Error::Cancelled) => None,
            outcome => Some(outcome.transpose()),
        }
    };
    let mut passed = 0;
    let count = || {
        passed += 1;
        observer.advance(1);
    };
    match crew.first(attempt, count).map(|(turn, found)| (seeds.start() + turn, found)) {
        Some((seed, Ok(failure))) => Ok(Search::Found(seed, Box::new(failure))),
        Some((seed, Err(why))) => fail!("with seed {seed}, {why}"),
        None => Ok(Search::Nothing(passed)),
    }
}

impl Generator {
    fn input(
        &self,
        seed: u64,
        duel: &Duel,
        caller: &mut Caller,
        cancel: &Cancel,
    ) -> Result<Vec<u8>> {
        let engine = match self {
            Self::Program(engine) => engine,
            Self::Builtin(builtin) => {
                let largest = builtin.simulation.max_size().min(if builtin.is_naive() {
                    NAIVE_SIZE
                } else {
                    usize::MAX
                });
                return builtin
                    .simulation
                    .generate(seed, size_for(seed, largest), None)
                    .map_err(Error::Failed);
            }
        };
        let (nothing, rules) = (Vec::new().into(), &duel.plan.rules);
        let made = caller.call(
            &Call::helper(engine, &nothing, vec![seed.to_string().into()], &rules.limits),
            cancel,
        )?;
        if let Some(failure) = made.failure {
            fail!(
                "{}",
                blame(
                    "generator",
                    engine,
                    &format!("failed: {}", failure.message),
                    &made.report.stderr
                )
            );
        }
        if made.output.len() == 0 {
            fail!("{}", blame("generator", engine, "printed nothing", &made.report.stderr));
        }
        let read = || {
            let plain = if rules.input() == Input::Normalised {
                encoding::normalise(&made.output)?
            } else {
                None
            };
            plain.as_ref().unwrap_or(&made.output).bytes().map(Vec::from)
        };
        read().context(|| "cannot read a generated input")
    }
}

/// Depends on the seed alone, so that one seed reproduces a failure. Most bugs show in tiny
/// inputs, so sizes creep up to 12 and only the last of a cycle race to the contest's limit.
fn size_for(seed: u64, largest: usize) -> usize {
    const CREEP: u64 = CYCLE * 7 / 10;
    match seed.saturating_sub(1) % CYCLE {
        early @ ..CREEP => 2 + (early * 11 / CREEP) as usize,
        late => {
            let progress = ((late - CREEP) as f64 / (CYCLE - CREEP - 5) as f64).min(1.0);
            12 + (progress * progress * progress * progress * (largest - 12) as f64) as usize
        }
    }
}
