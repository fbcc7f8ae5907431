//! What one thread does for the steps that it is given.

use std::collections::HashMap;
use std::path::PathBuf;

use super::account::{Change, Mode};
use super::freshness::Freshness;
use super::generator::Printed;
use super::installing::install;
use super::making::{Maker, Products, content_of};
use super::programs::{Programs, Task};
use super::record::CaseEntry;
use crate::features::packages::{GeneratorCommand, GeneratorOutput};
use crate::model::{Notice, Verdict};
use crate::program::{Executor, Program, Reads, Standing, Work};
use crate::support::cancel::Cancel;
use crate::support::digest::sha256_of;
use crate::support::error::{Error, Result, fail};

pub struct Worker<'a> {
    pub programs: &'a Programs<'a>,
    pub freshness: &'a Freshness<'a>,
    pub mode: Mode,
    pub cancel: &'a Cancel,
}

pub struct Made {
    pub change: Change,
    pub entry: CaseEntry,
    pub notices: Vec<Notice>,
    /// Why it is not known all that it was made from.
    pub gap: Option<String>,
}

/// A generator's run, which may serve several tasks.
type Generated = Option<Result<(Printed, Reads)>>;

/// Tasks whose inputs come from one run of a generator go together.
pub fn in_batches<'a>(tasks: &'a [Task<'a>]) -> Vec<Vec<&'a Task<'a>>> {
    let mut places = HashMap::new();
    let mut batches: Vec<Vec<&Task>> = Vec::new();
    for task in tasks {
        let place = match task.step.command() {
            Some(GeneratorCommand {
                name, arguments, output: GeneratorOutput::File(_), ..
            }) => *places.entry((name, arguments)).or_insert(batches.len()),
            _ => batches.len(),
        };
        batches.resize_with(batches.len().max(place + 1), Vec::new);
        batches[place].push(task);
    }
    batches
}

impl Worker<'_> {
    /// What came of each task, by its input. One that fails stops no other.
    pub fn run(
        &self,
        batch: &[&Task],
        executor: &mut Executor,
    ) -> Result<Vec<(PathBuf, Result<Made>)>> {
        let mut printed = None;
        let mut outcomes = Vec::new();
        for task in batch {
            match self.make(task, &mut printed, executor) {
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                outcome => outcomes.push((task.step.input().into(), outcome)),
            }
        }
        Ok(outcomes)
    }

    /// `printed` keeps the generator's run for the batch's later tasks.
    fn make(&self, task: &Task, printed: &mut Generated, executor: &mut Executor) -> Result<Made> {
        let Self { freshness, mode, cancel, .. } = *self;
        let maker = Maker { task, validators: &self.programs.validators, freshness, cancel };
        let path = freshness.input_of(task.step);
        let state = freshness.state(task.step);
        let keeps_its_source = mode == Mode::Write && state.source == Standing::Same;
        let mut products = if keeps_its_source {
            maker.kept_source_files(&path)?
        } else {
            self.source_files(&maker, printed, executor)?
        };
        let input = maker.input(&products)?;
        if mode == Mode::Check && task.generator.is_some() {
            self.require_repetition(&maker, &products, executor)?;
        }
        if !keeps_its_source {
            maker.validate(&input, executor)?;
        }
        let solution = task.solution.as_ref().map(|judge| &*judge.engine);
        let (answers, answer_reads) = observed(solution, executor, |executor| {
            maker.answer_files(&input, &products, executor)
        })?;
        let (of_source, of_answer) =
            (Vec::from_iter(products.keys().cloned()), Vec::from_iter(answers.keys().cloned()));
        products.extend(answers);
        let notices = maker.unmatched_patterns(&products)?;
        let expected = task.step.case.case.expectation.files();
        let expected =
            Vec::from_iter(expected.map(|file| freshness.project().absolute(file.path())));
        let change = install(&path, &expected, &products, mode, freshness)?;
        if mode == Mode::Check && change != Change::Unchanged && state.whole() == Standing::Same {
            fail!(
                "it comes out differently, though nothing has changed: a program does not repeat itself"
            );
        }
        let source_reads =
            printed.iter().flatten().next().filter(|_| !keeps_its_source).map(|run| &run.1);
        let keep = |reads: &Reads| (mode == Mode::Write).then(|| freshness.reads.keep(reads));
        let earlier = || freshness.record.cases.get(&path)?.source.reads.clone();
        let of_source = (of_source, source_reads.map_or_else(earlier, keep));
        let entry = freshness.entry(task.step, of_source, (of_answer, keep(&answer_reads)));
        freshness.record.note_case(&path, &entry)?;
        let gap = source_reads.into_iter().chain([&answer_reads]).find_map(Reads::why_incomplete);
        Ok(Made { change, entry, notices, gap })
    }

    fn source_files(
        &self,
        maker: &Maker,
        printed: &mut Generated,
        executor: &mut Executor,
    ) -> Result<Products> {
        let Task { step, generator, .. } = maker.task;
        let Some((generator, command)) = generator.as_ref().zip(step.command()) else {
            return maker.source_files(None);
        };
        let run = |executor: &mut Executor| generator.run(command, executor, self.cancel);
        let printed =
            printed.get_or_insert_with(|| observed(Some(&generator.program), executor, run));
        maker.source_files(Some(&printed.as_ref().map_err(Error::clone)?.0))
    }

    /// An input that is the same as the one on disk has been repeated already.
    fn require_repetition(
        &self,
        maker: &Maker,
        first: &Products,
        executor: &mut Executor,
    ) -> Result<()> {
        let path = self.freshness.input_of(maker.task.step);
        let digest_in =
            |products| content_of(&path, products).map(|content| sha256_of(&content).ok());
        let digest = digest_in(first)?;
        if digest == self.freshness.digests.of(&path) {
            return Ok(());
        }
        let second = self.source_files(maker, &mut None, executor)?;
        if digest != digest_in(&second)? {
            fail!("the generator does not repeat itself: two runs gave different inputs");
        }
        Ok(())
    }
}

/// What `engine` makes by `run`, with all that it and its build read.
fn observed<T>(
    engine: Option<&Program>,
    executor: &mut Executor,
    run: impl FnMut(&mut Executor) -> Result<T>,
) -> Result<(T, Reads)> {
    let (made, mut reads) = executor.observed(Work::Step, run, |_| Verdict::Accepted)?;
    if let Some(engine) = engine {
        reads.add(engine.dependencies.of_build.clone());
    }
    Ok((made, reads))
}
