//! Trying generated inputs until one fails.

use std::ops::RangeInclusive;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use super::differential::{Differential, Disagreement, InputResult, blame};
use crate::config::Rules;
use crate::features::generate;
use crate::features::packages::{GeneratorCommand, Recipe, Step};
use crate::program::{Call, Document, Executor, InputFormat, Program, ProgramSource};
use crate::run::{Attempt, Observer, WorkerPool};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result, fail};
use crate::support::units::Nanos;

pub enum Generator<'a> {
    InProcess(&'a dyn InputFormat),
    /// It takes the seed as its last argument.
    Program(Arc<Program>),
    /// A recipe's commands, which take the seeds in turn. There is at least one.
    Recipe(Vec<(&'a GeneratorCommand, generate::Generator)>),
}

pub enum Searched {
    /// With the lowest seed that fails.
    Found(u64, Box<Disagreement>),
    Nothing {
        passed: u64,
        has_input_varied: bool,
        slowest: Slowest,
    },
}

#[derive(Default)]
pub struct Slowest {
    pub time: Nanos,
    pub seed: u64,
    pub input: Vec<u8>,
}

pub fn search(
    differential: &Differential,
    generator: &Generator,
    seeds: RangeInclusive<u64>,
    pool: &WorkerPool,
    cancel: &Cancel,
    observer: &mut dyn Observer,
) -> Result<Searched> {
    let first_input = OnceLock::new();
    let has_input_varied = AtomicBool::new(false);
    let slowest = Mutex::new(Slowest::default());
    let attempt = |executor: &mut Executor, turn| {
        let seed = seeds.start().checked_add(turn).filter(|seed| seeds.contains(seed));
        let Some(seed) = seed.filter(|_| !cancel.is_set()) else { return Attempt::NoMoreTurns };
        let input = generator.input(seed, &differential.judge.rules, executor, cancel);
        if input.as_ref().is_ok_and(|input| first_input.get_or_init(|| input.clone()) != input) {
            has_input_varied.store(true, Relaxed);
        }
        match input
            .and_then(|input| Ok((differential.try_input(executor, input.clone(), cancel)?, input)))
        {
            Err(Error::Cancelled) => Attempt::NoMoreTurns,
            Err(error) => Attempt::Found(Err(error)),
            Ok((InputResult::Void(why), _)) => Attempt::Found(Err(Error::Failed(why))),
            Ok((InputResult::Disagreed(found), _)) => Attempt::Found(Ok(found)),
            Ok((InputResult::Agreed(time), input)) => {
                if let Ok(mut slowest) = slowest.lock()
                    && time > slowest.time
                {
                    *slowest = Slowest { time, seed, input };
                }
                Attempt::Nothing
            }
        }
    };
    let mut passed = 0;
    let count_pass = || {
        passed += 1;
        observer.advance(1);
    };
    match pool.find_first(attempt, count_pass).map(|(turn, found)| (seeds.start() + turn, found)) {
        Some((seed, Ok(disagreement))) => Ok(Searched::Found(seed, disagreement)),
        Some((seed, Err(why))) => fail!("with seed {seed}, {why}"),
        None => Ok(Searched::Nothing {
            passed,
            has_input_varied: has_input_varied.into_inner(),
            slowest: slowest.into_inner().unwrap_or_default(),
        }),
    }
}

fn turn_of(seed: u64, commands: usize) -> usize {
    (seed % commands as u64) as usize
}

impl Generator<'_> {
    /// The words by which the recipe would call it for this seed, if it is one of the recipe's.
    pub fn words_in(&self, recipe: &Recipe, seed: u64) -> Option<Vec<String>> {
        let (name, arguments) = match self {
            Self::InProcess(_) => return None,
            Self::Recipe(commands) => {
                let (command, _) = commands[turn_of(seed, commands.len())];
                (command.name.clone(), command.with_seed(seed).words())
            }
            Self::Program(engine) => {
                let ProgramSource::File(file) = &engine.source else { return None };
                let mut commands = recipe.steps.iter().filter_map(Step::command);
                let known = commands.find(|command| command.program.path() == file.path)?;
                (known.name.clone(), [&file.arguments[..], &[seed.to_string()]].concat())
            }
        };
        Some([vec![name], arguments].concat())
    }

    fn input(
        &self,
        seed: u64,
        rules: &Rules,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Vec<u8>> {
        let engine = match self {
            Self::InProcess(format) => return format.random_input(seed).map_err(Error::Failed),
            Self::Program(engine) => engine,
            Self::Recipe(commands) => {
                let (command, generator) = &commands[turn_of(seed, commands.len())];
                let command = command.with_seed(seed);
                let input = generator.input(&command, executor, cancel);
                return input.map_err(|error| match error {
                    Error::Failed(why) => Error::Failed(format!("in `{command}`, {why}")),
                    other => other,
                });
            }
        };
        let no_input = Document::default();
        let made = executor.call(
            &Call::helper(engine, &no_input, vec![seed.to_string().into()], &rules.limits),
            cancel,
        )?;
        let fault = match made.failure {
            Some(failure) => Some(format!("failed: {}", failure.message)),
            None => (made.output.len() == 0).then(|| "printed nothing".to_owned()),
        };
        if let Some(what) = fault {
            return Err(Error::Failed(blame("generator", engine, &what, &made.record.stderr)));
        }
        let read = || rules.input_form.of(&made.output)?.bytes().map(Vec::from);
        read().context(|| "cannot read a generated input")
    }
}
